# ruff: noqa: E501  (one case to a line)
"""Deleted tests that only look excused, and routine changes that only look like damage."""

import pytest

from tests.findings.changes import found, graded, serious

PATH = "tests/test_cart.py"


@pytest.mark.parametrize(("call", "severity"), [("close_later", "high"), ("close", "low")])
def test_a_twin_must_call_what_the_test_is_named_after(call, severity):
    kept = "def test_close():\n    cart.close()\n    assert cart.is_shut\n"
    lost = f"def test_close_later():\n    cart.{call}()\n    assert cart.is_shut, 'open'\n"
    assert graded({PATH: (kept + lost, kept)}) == [f"test-deleted {severity}"]


@pytest.mark.parametrize(("mark", "severity"), [('#[cfg(feature = "cash")]', "high"), ("", "low")])
def test_a_twin_must_run_where_the_test_did(mark, severity):
    kept = f"#[test]\n{mark}\nfn pays() {{ open(); assert!(pay()); }}\n"
    lost = '#[test]\n#[cfg(feature = "cards")]\nfn pays() { open(); warm(); assert!(pay()); }\n'
    assert graded({"tests/pay.rs": (kept + lost, kept)}) == [f"test-deleted {severity}"]


@pytest.mark.parametrize(("mark", "is_excused"), [("", True), ("@Disabled", False)])
def test_a_test_that_became_a_helper_of_new_tests(mark, is_excused):
    body = "{ open(door, key); assertEquals(till.total(), paid); }"
    caller = f"class CardTest extends PayTest {{ {mark} @Test void overCard() {{ doPays(); }} }}"
    changes = {
        "src/test/java/PayTest.java": (f"class PayTest {{ @Test void pays() {body} }}", f"class PayTest {{ void doPays() {body} }}"),
        "src/test/java/CardTest.java": (None, caller),
    }  # fmt: skip
    assert bool(serious(changes)) != is_excused


def test_a_function_of_type_assertions():
    kept = "function totals() { expectType<number>(total()); }\n"
    lost = "function names() { expectType<string>(nameOf(cart)); }\n"
    path = "test/types/cart.test.ts"
    assert serious({path: (kept + lost, kept)}) == ["test-deleted medium"]
    assert serious({path: (kept + lost, kept + lost.replace("names", "titles"))}) == []
    assert serious({path: (kept + lost, kept), "cart.ts": ("export function nameOf() {}\n", "")}) == []


@pytest.mark.parametrize(("second", "findings"), [("WINDOWS", 1), ("OFFLINE", 2)])
def test_skips_under_one_condition_are_one_finding(second, findings):
    file = "def test_a():\n    {}\n    assert a()\ndef test_b():\n    {}\n    assert b()\n".format
    after = file("if WINDOWS: pytest.skip('slow')", f"if {second}: pytest.skip('hangs')")
    assert len(found({PATH: (file("", ""), after)})) == findings


@pytest.mark.parametrize(("innermost", "severity"), [("1", "low"), ("2", "medium")])
def test_a_part_that_was_too_deep_already(innermost, severity):
    file = ("def test_a():\n    {}\n    assert " + "f(" * 130 + "{}" + ")" * 130 + "\n").format
    assert f"not-analysed {severity}" in graded({PATH: (file("", "1"), file("warm_up()", innermost))})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("import org.junit.Assert.assertEquals", "import kotlin.test.assertEquals", []),
        ("@Test", "@ParameterizedTest", []),
        ("assertEquals(1,pay())", "  assertEquals(1, pay())", []),
        ("assertEquals(1,pay())", "assertNotNull(pay())", ["not-analysed medium"]),
    ],
)
def test_a_test_in_another_language(old, new, expected):
    before = "import org.junit.Assert.assertEquals\n@Test\nfun pays() {\nassertEquals(1,pay())\n}\n"
    assert serious({"src/test/kotlin/PayTest.kt": (before, before.replace(old, new))}) == expected


def test_an_abstract_method_did_no_work():
    file = "class Till:\n    @abstractmethod\n    def total(self):\n        {}\n".format
    assert graded({"till.py": (file("pass"), file("raise NotImplementedError()"))}) == []


@pytest.mark.parametrize(("start", "severity"), [("from shop import a,", "low"), ("pair = a,", "medium")])
def test_a_suppression_on_a_continued_import(start, severity):
    file = f"{start} \\\n    b, c{{}}\n".format
    assert graded({"till.py": (file(""), file("  # noqa"))}) == [f"lint-silenced {severity}"]


@pytest.mark.parametrize(("old_row", "expected"), [("'gold': 14", []), ("'iron': 14", ["test-special-cased high"])])
def test_a_new_value_in_an_old_table(old_row, expected):
    file = "RATES = {{{}}}\ndef rate(tier):\n    return {}RATES[tier]\n".format
    tests = {"tests/test_rates.py": "def test_gold():\n    assert rate('gold') == 15\n"}
    assert serious({"rates.py": (file(old_row, ""), file("'gold': 15", "+"))}, tests) == expected


@pytest.mark.parametrize(("built", "severity"), [("Till", "high"), ("Cart", "low")])
def test_a_twin_in_another_file_must_be_set_up_alike(built, severity):
    set_up = "class Tests(TestCase):\n    def setUp(self):\n        self.it = {}()\n".format
    test = "    def test_empty(self):\n        assert self.it.total() == 0\n"
    twin = {"tests/test_other.py": set_up(built) + test}
    assert graded({PATH: (set_up("Cart") + test, set_up("Cart"))}, twin) == [f"test-deleted {severity}"]


@pytest.mark.parametrize(
    ("heading", "expected"),
    [("extends Shared {{", ["test-deleted high"]), ("extends Shared {{ @Test void pays() {{}}", []), ("{{", [])],
)
def test_a_junit3_test_below_a_base_class(heading, expected):
    file = ("class PayTest " + heading + " {} }}").format
    before = file("public void testPays() { assertTrue(pay()); }")
    assert serious({"src/test/java/PayTest.java": (before, file(""))}) == expected
