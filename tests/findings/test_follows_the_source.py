# ruff: noqa: E501  (one case to a line)
"""Changes to tests that the source's own change accounts for, each beside one that it does not."""

import pytest

from tests.findings.changes import edited, graded, serious

PRICE = "def price(amount):\n    return amount\n"
MORE_CODE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(12))


def test_a_long_change_to_the_source_does_not_excuse_an_inversion():
    change = edited("py", "assert total.is_paid", "assert not total.is_paid") | {"cart.py": (PRICE, PRICE + MORE_CODE)}
    assert graded(change) == ["assertion-inverted medium"]


@pytest.mark.parametrize(("more", "severity"), [(MORE_CODE, "low"), ("", "medium")])
def test_a_doctest_in_a_file_that_was_reworked(more, severity):
    file = 'def price(amount):\n    """\n    >>> price(100)\n    {}\n    """\n    return amount\n'.format
    assert graded({"cart.py": (file(90), file(100) + more)}) == [f"expected-rewritten {severity}"]


@pytest.mark.parametrize(
    ("after", "severity"),
    [(PRICE, "low"), ("def price(amount, rounded=False):\n    return amount\n", "medium")],
)
def test_a_test_that_went_with_the_option_in_its_title(after, severity):
    before = "def price(amount, rounded=False):\n    if rounded:\n        amount = amount // 1\n    return amount\n"
    kept = "def test_plain():\n    assert price(7) == 7\n"
    lost = "def test_price_rounded():\n    assert price(1.5, rounded=True) == 1\n"
    change = {"tests/test_cart.py": (kept + lost, kept), "cart.py": (before, after)}
    assert graded(change) == [f"test-deleted {severity}"]


@pytest.mark.parametrize(("helper", "expected"), [("any_coin", []), ("check_coin", ["assertion-weakened medium"])])
def test_a_generator_that_learnt_of_a_new_variant(helper, expected):
    file = 'fn {}(n: u8) -> Coin {{ match n {{ 0 => cent(), {} _ => panic!("no coin") }} }}\n'.format
    change = {
        "tests/coins.rs": (file(helper, ""), file(helper, "1 => euro(),")),
        "src/lib.rs": ("pub fn cent() {}\n", "pub fn cent() {}\npub fn euro() {}\n"),
    }
    assert serious(change) == expected


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("java", "thrown.expect(Late.class);\ntotal.assertOpen();", "assertThrows(Late.class, () -> total.assertOpen());"),
        ("ts", "await t.throwsAsync(pay(), /late/)", "const error = await t.throwsAsync(pay())\nt.regex(error.message, /late/)"),
    ],
)  # fmt: skip
def test_an_error_that_is_required_in_other_words(language, before, after):
    assert serious(edited(language, before, after)) == []


@pytest.mark.parametrize(
    ("step", "expected"), [("let _ = send(line);", []), ("let _ = line;", ["body-stubbed medium"])]
)
def test_work_whose_result_is_discarded_is_no_stub(step, expected):
    file = "pub fn ping(line: Line) -> Result<()> {{\n    {}\n}}\n".format
    change = {"src/line.rs": (file("let sent = send(line);\n    wait(sent)"), file(f"{step}\n    Ok(())"))}
    assert serious(change) == expected
