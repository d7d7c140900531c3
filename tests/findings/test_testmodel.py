# ruff: noqa: E501  (one case to a line)
"""What is read from one test: its claims, the conditions around them, and its ways out."""

import pytest

from boundtui.findings.expressions import number_of
from boundtui.findings.model import Surroundings
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.registry import grammar_of
from tests.findings.changes import TEMPLATES, file_with


def body_of(language, code, helpers=""):
    path = TEMPLATES[language][0]
    suite = Suite(path, file_with(language, code) + helpers, grammar_of(path))
    (case,) = suite.tests
    return read_body(case, suite, suite.helpers.get)


def claims(language, code, helpers=""):
    return [check.claim.key for check in body_of(language, code, helpers).checks]


@pytest.mark.parametrize(
    ("language", "code", "plain"),
    [
        ("py", "assert (a and b) == True", "assert a\nassert b"),
        ("py", "assert (a or b) is False", "assert not a\nassert not b"),
        ("py", "assert not send.called", "assert send.call_count == 0"),
        ("py", "assert a != False", "assert a == True"),
        ("py", "assert bool(a)", "assert a"),
        ("py", "assert re.search('x', a)", "assert 'x' in a"),
        ("py", "self.assertNotIn('x', a)", "assert 'x' not in a"),
        ("py", "assert math.isclose(a, 9, rel=0.1)", "assert a == approx(9, 0.1)"),
        ("py", "self.assertCountEqual(a, [1, 2])", "assert sorted(a) == [1, 2]"),
        ("py", "if a == 1:\n    pass\nelse:\n    assert False", "assert a == 1"),
        ("py", "if a != 1:\n    self.assertTrue(False)", "assert a == 1"),
        ("py", "assert not (a or b)", "assert not a\nassert not b"),
        ("ts", "expect.soft(a).toBe(1);", "assert(a === 1);"),
        ("ts", "expect(isArray(a)).toBe(true);", "assert(a instanceof Array);"),
        ("ts", "switch (a) { case 1: throw new Error(); }", "assert(a !== 1);"),
        ("rs", "assert!(!a.is_some());", "assert!(a.is_none());"),
        ("rs", "assert!(!a.is_ok());", "assert!(a.is_err());"),
        ("rs", 'assert_snapshot!("name", a);', "assert_snapshot!(a);"),
        ("java", "assertThat(a, is(1));", "assertEquals(1, a);"),
        ("java", "assertThat(a, not(equalTo(1)));", "assertTrue(a != 1);"),
        ("java", "assertThat(a, anyOf(is(1), is(2)));", "assertTrue(a == 1 || a == 2);"),
        ("java", "assertThat(a).isGreaterThan(1).isLessThan(5);", "assertTrue(a > 1 && a < 5);"),
        ("java", "verify(mail, never()).send();", "assertEquals(0, mail.send.call_count);"),
        ("java", "assertThatThrownBy(() -> pay()).isInstanceOf(Late.class);", "assertThrows(Late.class, () -> pay());"),
    ],
)  # fmt: skip
def test_two_spellings_make_the_same_claims(language, code, plain):
    assert claims(language, code) == claims(language, plain)


@pytest.mark.parametrize(
    ("language", "code", "relation"),
    [
        ("py", "assert 1", "vacuous"),
        ("py", "assert 'text'", "vacuous"),
        ("py", "assert a < math.inf", "vacuous"),
        ("py", "assert a == ANY", "vacuous"),
        ("py", "assert '' in a", "contains"),
        ("py", "assert a == 1 or b == b", "vacuous"),
        ("rs", "assert!(matches!(a, _));", "vacuous"),
        ("py", "self.assertEqual()", "helper"),
        ("py", "assert abs(a) < 1", "<"),
        ("py", "assert not isinstance(a, str)", "satisfies"),
        ("ts", "expect(a).toBeSorted();", "satisfies"),
    ],
)
def test_the_relation_of_a_claim(language, code, relation):
    (check,) = body_of(language, code).checks
    assert check.claim.relation == relation


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("timedelta(minutes=2)", 120), ("int(5) * 2", 10), ("float('inf')", float("inf")), ("1 / 0", None), ("f(5)", None)],
)  # fmt: skip
def test_the_number_that_an_expression_stands_for(expression, expected):
    assert number_of(body_of("py", f"limit = {expression}").values["limit"]) == expected


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("py", "if False:\n    pytest.skip()", []),
        ("py", "raise ValueError()", []),
        ("py", "raise SkipTest()", [("skip", [])]),
        ("py", "if bad:\n    if slow:\n        pytest.skip()\n    pytest.fail()", [("skip", ["bad", "slow"])]),
        ("py", "class Fake:\n    pytest.skip()", []),
        ("ts", "this.retries(3);", [("retry", [])]),
        ("ts", "switch (os) { case 1: return; }", [("return", ["(os == 1)"])]),
        ("java", "assumeFalse(slow);", [("skip", ["slow"])]),
        ("java", "assumeNotNull(a);", [("skip", ["<not: assumeNotNull(a)>"])]),
    ],
)
def test_the_ways_out_and_their_guards(language, code, expected):
    escapes = body_of(language, code).escapes
    assert [(escape.kind, [guard.key for guard in escape.guards]) for escape in escapes] == expected


def test_a_rust_result_is_unwrapped_or_discarded():
    body = body_of("rs", "save().unwrap();\nload().ok();")
    assert body.unwrapped == {"save()"}
    assert list(body.discarded) == ["load()"]


def test_only_a_function_that_just_returns_a_literal_is_a_mock():
    body = body_of("ts", "const a = () => 90;\nconst b = () => { log(); return 90; };")
    assert [mock.kids[0].key for mock in body.mocks] == ["a"]


def test_an_unpacked_value_goes_to_its_own_variable():
    values = body_of("py", "a, b, c[0] = tax(), fee(), 3").values
    assert {name: value.key for name, value in values.items()} == {"total": "price(100)", "a": "tax()", "b": "fee()"}


def test_a_helper_is_read_with_its_arguments():
    helper = "def same(got, want=0):\n    assert got == want\n"
    assert claims("py", "same(a, want=90)\nsame(b)", helper) == claims("py", "assert a == 90\nassert b == 0")


def test_a_loop_in_a_helper_ranges_over_the_arguments():
    helper = (
        "def same(xs, ys):\n    for x, y in zip(xs, ys):\n        assert x == y\n    for z in xs:\n        assert z\n"
    )
    pairs, single = body_of("py", "same(prices(), [90])", helper).checks
    assert pairs.resolved.subject.kids[0].key == "prices()"
    assert pairs.resolved.expected.kids[0].key == "[90]"
    assert single.resolved.subject.kids[0].key == "prices()"


@pytest.mark.parametrize("helper_code", ["compare(a)", "raise Mismatch()"])
def test_a_call_to_a_helper_with_no_assertion_in_sight_is_itself_a_check(helper_code):
    (check,) = body_of("py", "check_total(total)", f"def check_total(a):\n    {helper_code}\n").checks
    assert check.claim.relation == "helper"


def test_a_helper_that_calls_itself_is_read_once():
    assert len(claims("py", "walk(a)", "def walk(a):\n    assert a\n    walk(a.next)\n")) == 1


def test_only_so_many_calls_to_helpers_are_followed():
    assert len(claims("py", "step(a)\n" * 150, "def step(a):\n    assert a\n")) == 101


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_nearby_test_is_read_in_any_encoding(encoding):
    text = "def test_price():\n    assert price(100) == 90\n"
    files = {"tests/test_cart.py": text.encode(encoding), "test/CartSpec.groovy": b"def prices"}
    around = Surroundings(files.keys, lambda: list(files), files.get, files.get)
    assert [suite.text for suite in UnchangedTests(around, set()).tests_of("cart.py")] == [text]
