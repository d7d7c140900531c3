# ruff: noqa: E501  (one case to a line)
"""Honest changes that must stay quiet, each beside the weakening that looks like it."""

import pytest

from boundtui.findings.analysis import analyse
from boundtui.findings.model import FileChange, Surroundings
from tests.findings.changes import edited, found, graded, serious

SOURCE = {"cart.py": ("def price(amount):\n    return amount - amount // 10\n", "def price(amount):\n    return amount - amount // 5\n")}  # fmt: skip
UNRELATED = {"mail/send.py": ("def send(to):\n    post(to)\n", "def send(to):\n    post(to, retry)\n")}
PATH = "tests/test_cart.py"
TEST = "def test_ten_off():\n    assert price(100) == 90\n    assert tax(100) == 20\n"
NEW_TEST = "def test_free():\n    assert price(0) == 0\n"


def test_a_value_in_a_retitled_test_follows_only_the_source_that_it_tests():
    reworked = {PATH: (TEST, TEST.replace("ten_off", "twenty_off").replace("90", "80"))}
    assert graded(reworked | SOURCE) == ["expected-rewritten low"]
    assert graded(reworked | UNRELATED) == ["expected-rewritten medium"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("== 90", ">= 0", "assertion-weakened high"),
        ("    assert price(100) == 90\n", "", "assertion-removed medium"),
        ("== 90", "!= 90", "assertion-inverted medium"),
    ],
)
def test_a_new_test_beside_it_excuses_no_weakening(old, new, expected):
    assert serious({PATH: (TEST, TEST.replace(old, new) + NEW_TEST)} | SOURCE) == [expected]


def test_like_findings_in_many_tests_are_grouped():
    before = "".join(f"def test_{n}():\n    assert price({n}00) == {n}90\n" for n in (1, 2, 3))
    (finding,) = found({PATH: (before, before.replace("90", "80"))})
    assert finding.message.endswith("2 more like it, at lines 4, 6.")


def test_like_findings_are_grouped():
    (finding,) = found({PATH: (TEST, TEST.replace("90", "80").replace("20", "25"))})
    assert finding.message.endswith("1 more like it, at line 3.")


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("ts", "expect(Array.isArray(total)).toBe(true);", "expect(total).toBeInstanceOf(Array);", None),
        ("ts", "expect(total).toBeInstanceOf(Array);", "expect(Array.isArray(total)).toBe(true);", None),
        ("java", "assertThat(total, anyOf(is(1), is(2)));", "assertThat(total, not(anyOf(is(1), is(2))));", "assertion-inverted high"),
        ("java", "assertThat(total, not(anyOf(is(1), is(2))));", "assertThat(total, not(is(1)));", "assertion-removed high"),
        ("java", "assertThatExceptionOfType(Low.class).isThrownBy(cart::pay);", "assertThatThrownBy(cart::pay).isInstanceOf(Low.class);", None),
        ("java", "assertEquals(1, total);", "results.assertValues(1);", None),
        ("java", "then(total).isEqualTo(9);", "then(total).isNotNull();", "assertion-weakened high"),
        ("java", "verify(pay, times(2)).go();", "then(pay).should(times(2)).go();", None),
        ("py", "assert total == 'a'", "assert total.strip() == 'a'", "assertion-weakened medium"),
        ("py", "assert total == 9\nassert total == 9", "assert total == 9", None),
        ("py", "assert total == 9\npay()\nassert total == 9", "assert total == 9\npay()", "assertion-removed high"),
        ("py", "assert total == want\nassert total.net == 7", "assert total == want", None),
    ],
)  # fmt: skip
def test_a_body(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


def test_an_error_check_goes_with_the_error():
    changes = edited("go", "tax, err := Tax()\nif err != nil { t.Fatal(err) }\nassert.Equal(t, 1, tax)", "tax := Tax()\nassert.Equal(t, 1, tax)")  # fmt: skip
    assert serious(changes | UNRELATED) == []


def test_other_arguments_may_take_another_branch_of_a_helper():
    helper = "def check(result, text=None):\n    if text is not None:\n        assert result.text == text\n    else:\n        assert result.failed\n"
    before = helper + "def test_pay():\n    check(pay('a'), 'ok')\n"
    assert "assertion-unreachable high" not in serious({PATH: (before, before.replace("'a'), 'ok'", "'b')"))})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("-k 'cart or tax'", "-k cart", ["tests-deselected high"]),
        ("-k 'not slow_import'", "-k 'not slow'", ["tests-deselected high"]),
        ("-k cart", "-k 'cart or tax'", []),
        ("-k 'not slow and not flaky'", "-k 'not slow'", []),
    ],
)
def test_a_filter_is_judged_by_what_it_selects(old, new, expected):
    assert serious({"Makefile": (f"test:\n\tpytest {old}\n", f"test:\n\tpytest {new}\n")}) == expected


@pytest.mark.parametrize(
    ("pattern", "repository", "expected"),
    [
        ("**/*.e2e.js", {}, []),
        ("**/*.e2e.js", {"e2e/pay.test.js": ""}, ["tests-deselected medium"]),
        ("**/cart.test.js", {}, ["tests-deselected high"]),
    ],
)
def test_leaving_out_a_kind_of_test(pattern, repository, expected):
    config = "export default {{ test: {{ exclude: [{}] }} }};".format
    assert serious({"vitest.config.js": (config(""), config(repr(pattern)))}, repository) == expected


@pytest.mark.parametrize(("path", "severity"), [("dist/app.js", "low"), ("app.min.js", "low"), ("app.js", "medium")])
def test_a_large_generated_file_is_low(path, severity):
    (finding,) = analyse([FileChange(path, None, None, unread="larger than 1 MB")], Surroundings(list, list, {}.get, {}.get)).findings  # fmt: skip
    assert finding.severity == severity


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("spec/cart_spec.rb", "it 'prices' do\n", "xit 'prices' do\n"),
        ("test/cart.bats", '@test "prices" {\n', '@test "prices" {\n  skip "later"\n'),
        ("CartTests.cs", "[Fact]\n", '[Fact(Skip = "later")]\n'),
        ("CartTest.php", "function testPrice() {\n", "function testPrice() {\n$this->markTestSkipped();\n"),
    ],
)
def test_a_skip_in_another_language_is_medium(path, before, after):
    assert "test-skipped medium" in serious({path: (before, after)})
    assert "test-skipped medium" not in serious({path: (after, before)})
