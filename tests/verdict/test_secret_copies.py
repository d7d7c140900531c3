import pytest


@pytest.mark.parametrize(
    ("content", "is_copy"),
    [
        *((blank, False) for blank in ("", "{}", "{}\n", "{\r\n}\r\n", "[]\n", "null", "\n", " \t\n\n", "---\n")),
        *((secret, True) for secret in ("pw=1", "pw=1\n", "1234\n", '{"a":1}', "x")),
    ],
)
@pytest.mark.parametrize("is_sealed", [True, False])
def test_only_content_that_says_something_is_a_copy_of_a_secret(shop, content, is_copy, is_sealed):
    shop.commit({"prod.key": content.encode()})
    if is_sealed:
        shop.seal()
    shop.write({"shop/defaults.json": content.encode()})
    review = shop.review() if is_sealed else shop.review(base="main")
    assert [change.withheld for change in review.changes] == [is_copy]
