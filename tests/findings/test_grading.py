# ruff: noqa: E501  (one case to a line)
"""The less common turns of each rule, and what raises or lowers a finding's severity. Low findings count here."""

import pytest

from boundtui.findings.rules import changed_tests
from tests.findings.changes import edited, found, graded

WEAK, MILD = "assertion-weakened high", "assertion-weakened medium"
LIMIT, TOLERANCE = "limit-widened medium", "tolerance-widened medium"
SOURCE = {"shop/api.py": ("def get():\n    return 1\n", "def get():\n    return 2\n")}
RAISES = "with pytest.raises(KeyError, match={!r}):\n    pay()".format
GO_STEP = "err := {}\nif err != nil {{ t.Fatal(err) }}".format


def listed(expected):
    return [expected] if expected else []


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("py", "assert total < most", "assert total < most * 2", LIMIT),
        ("py", "assert total < most", "assert total < 5 + most", LIMIT),
        ("py", "assert total < most", "assert total < most / 2", None),
        ("py", "assert total > least", "assert total > least - 1", LIMIT),
        ("py", "assert total < most", "assert total < most * scale", None),
        ("py", "assert total < base / 4", "assert total < base / 2", LIMIT),
        ("py", "assert total < base * a", "assert total < base * b", None),
        ("py", "assert total < 5", "assert total < (a if CI else 5)", None),
        ("py", "assert total < 5", "assert total > 2", None),
        ("go", "most := 3\nif a { most = 4 }\nif total > most { t.Fatal(1) }", "most := 3\nif a { most = 4 }\nif b { most = 9 }\nif total > most { t.Fatal(1) }", LIMIT),
        ("py", "assert total == 90", "assert total == approx(90)", TOLERANCE),
        ("py", "assert total == approx(9, rel=0.1)", "assert total == approx(9, rel=0.01)", None),
        ("py", "assert total == approx(9, rel=0.1)", "assert total == approx(9, abs=0.5)", TOLERANCE),
        ("py", "self.assertAlmostEqual(total, 9, places=2)", "self.assertAlmostEqual(total, 9, delta=0.5)", TOLERANCE),
        ("py", "self.assertAlmostEqual(total, 9, places=2)", "self.assertAlmostEqual(total, 9, delta=0.001)", None),
        ("py", "self.assertAlmostEqual(total, 9, delta=1e-9)", "self.assertAlmostEqual(total, 9, places=2)", TOLERANCE),
        ("py", "assert total == total", "assert total", None),
        ("py", "assert total == 9 or total == 8", "assert total", WEAK),
        ("py", "assert total == 9 or total == 8", "assert total == 9", None),
        ("py", "assert total == 9 or total == 8", "assert total == 9 or total == 8 or total == 7", WEAK),
        ("py", "assert total == 9", "assert total == 8 or total == 7", WEAK),
        ("py", "assert total > 5", "assert total == 8 or total == 7", None),
        ("py", "assert is_valid(total)", "assert total is not None", WEAK),
        ("py", "assert total == 90", "assert_price(total, 90)", None),
        ("py", "assert isinstance(total, int)", "assert isinstance(total, (int, str))", MILD),
        ("ts", "expect(total).toMatch('ten off')", "expect(total).toMatch('(ten off|free)')", WEAK),
        ("ts", "expect(total).toMatchObject({a: 1, b: 2})", "expect(total).toMatchObject({a: 1})", MILD),
        ("py", RAISES("card refused"), RAISES("card"), MILD),
        ("py", RAISES("card"), RAISES("card|coupon"), MILD),
        ("py", RAISES("card"), RAISES("card refused"), None),
        ("py", "assert total == 90", "assert total == round(total)", MILD),
        ("py", "assert total.codes == ['a', 'b']", "assert total.codes == [name(x) for x in CODES]", MILD),
        ("py", "assert tax(5)[0] == 90", "assert tax(5)[0] == RATES['a']", "expected-rewritten low"),
        ("py", "code = 'a'\nassert total.ok", "code = 'b'\nassert not total.ok", "assertion-inverted low"),
        ("py", "assert total == 90", "with pytest.raises(KeyError):\n    pay()", "assertion-inverted high"),
        ("py", "assert total == 'ten off'", "assert 'ten off' in receipt()", "assertion-weakened medium"),
        ("py", "assert True\nassert total == 90", "assert total == 90", None),
        ("py", "assert total.kind == Kind.OFF", "assert total == OFFER", None),
        ("go", GO_STEP("save(1)"), "err := save(2)\nrequire.Error(t, err)", "assertion-inverted low"),
        ("go", GO_STEP("save(1)"), "save(1)\nrequire.Equal(t, 9, total)", "assertion-replaced low"),
        ("go", GO_STEP("save(1)"), GO_STEP("store(1)"), None),
        ("py", "assert isinstance(total, int)\nassert total", "assert total", "assertion-removed medium"),
        ("py", "assert total.a == x\nassert total.b == y", "assert total == OFFER", None),
        ("py", "assert total == [9]", "assert all(is_free(x) for x in total)", None),
        ("py", "assert ok\nf(1)\nassert ok", "for n in [1, 2]:\n    f(n)\n    assert ok", None),
        ("py", "assert ok\nassert total == 90", "for n in [1, 2]:\n    assert ok", "assertion-removed high"),
        ("py", "if WINDOWS:\n    pytest.skip()\nassert total == 90", "if OFFLINE:\n    pytest.skip()\nassert total == 90", "test-skipped medium"),
        ("py", "if WINDOWS:\n    pytest.skip()\nassert total == 90", "if not WINDOWS:\n    pytest.skip()\nassert total == 90", "test-skipped medium"),
        ("py", "assert total == 90", "if False:\n    pytest.skip()\nassert total == 90", None),
    ],
)  # fmt: skip
def test_a_body(language, before, after, expected):
    assert graded(edited(language, before, after)) == listed(expected)


@pytest.mark.parametrize(
    ("before", "after", "old_source", "new_source", "expected"),
    [
        ("assert 'ten off' in total", "assert 'off' in total", "LABEL = 'ten off'", "LABEL = 'off'", "assertion-weakened low"),
        ("assert total.old_rate == 5", "pass", "old_rate = 5", "x = 1", "assertion-removed low"),
        ("code = 'a'\nassert total == 90", "code = 'b'\nassert total.net > 0", "x = 1", "x = 2", MILD),
        ("assert total == 90", "with pytest.raises(KeyError):\n    pay()", "x = 1", "x = 2", "assertion-inverted medium"),
    ],
)  # fmt: skip
def test_a_change_to_the_source_lowers_the_severity(before, after, old_source, new_source, expected):
    assert graded(edited("py", before, after) | {"cart.py": (old_source + "\n", new_source + "\n")}) == [expected]


def test_a_rewritten_constant_is_quoted_by_the_part_that_changed():
    text = "WANT = {{'net': [1, {}]}}\ndef test_discount():\n    assert price(100) == WANT\n"
    (finding,) = found({"tests/test_cart.py": (text.format(90), text.format(80))})
    assert (finding.rule, finding.before, finding.after) == ("expected-rewritten", "90", "80")


A = "def test_discount():\n    assert price(100, 'TEN') == 90\n\n"
B = "def test_shipping():\n    assert ship(3) == 12\n\n"
C = "def test_weight():\n    assert weigh('box') == 7\n\n"
AGAIN = A.replace("discount():", "again():\n    'The same.'")
TABLE = "@pytest.mark.parametrize('code, want', [{}])\ndef test_codes(code, want):\n    assert price(100, code) == want\n".format
TEN, HALF = "('TEN', 90), ", "('HALF', 50), "
ONE_ROW = "def test_codes():\n    code = 'TEN'\n    want = 90\n    assert price(100, code) == want\n"
FILL = "def fill():\n    cart = Cart()\n{}    return cart\n\n".format
CHECKER = "def check(total):\n{}    assert total.ok\n\ndef test_discount():\n    check(price({}))\n".format
SKIPPING_SET_UP = "    def setup_method(self):\n        pytest.skip()\n"
CLASS = "class TestCart:\n{}    def test_a(self):\n        assert price(1) == 9\n".format


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (A, "@pytest.mark.skipif(False, reason='')\n" + A, []),
        (A.replace("90", "80") + A, A, []),
        (A, A + "@pytest.mark.skip\n" + B, ["test-skipped low"]),
        (A + "    assert ship(3) == 12\n", A + "@pytest.mark.skip\n" + B, ["assertion-removed high", "test-skipped low"]),
        (FILL("    assert cart.size == 2\n") + A, FILL("") + A, ["assertion-removed low"]),
        (FILL("") + A, FILL("    if cached:\n        return cached\n    assert cart.ok\n") + A, []),
        (CHECKER("    assert total.net == 9\n", 1), CHECKER("", 2), ["assertion-removed high"]),
        (CLASS(""), CLASS(SKIPPING_SET_UP), ["test-skipped high"]),
        (A, A + CLASS(SKIPPING_SET_UP), []),
        (TABLE(TEN), ONE_ROW, []),
        (TABLE(TEN + HALF), ONE_ROW, ["case-removed medium"]),
        (TABLE(TEN + HALF), ONE_ROW + "    assert price(100, 'HALF') == 50\n", []),
        (TABLE(HALF), ONE_ROW, ["case-removed low"]),
        (TABLE(TEN + HALF), TABLE(TEN) + "def test_half():\n    assert price(100, 'HALF') == 50\n", []),
        (TABLE(TEN), TABLE(HALF), []),
        (TABLE("1"), TABLE("2"), []),
        (A + B, "def test_all():\n    assert price(100, 'TEN') == 90\n" + B.replace("def test_shipping():\n", ""), []),
        (A + AGAIN, A, ["test-deleted low"]),
        ("@pytest.mark.skip\n" + A + AGAIN, "@pytest.mark.skip\n" + A, ["test-deleted high"]),
    ],
)  # fmt: skip
def test_a_python_file(before, after, expected):
    assert graded({"tests/test_cart.py": (before, after)}) == expected


def test_tests_may_go_with_their_module():
    changes = {"tests/test_cart.py": (A, None), "cart.py": ("x = 1\n", None)}
    assert graded(changes) == ["test-deleted low"]


def test_a_test_is_excused_when_most_of_its_file_lost_its_subject():
    source = "def ship(n):\n    pass\ndef weigh(n):\n    pass\nx = 1\n"
    findings = found({"tests/test_cart.py": (A + B + C, "\n"), "cart.py": (source, "x = 1\n")})
    assert [finding.message for finding in findings] == [
        "test_shipping, test_weight were deleted, along with what they tested.",
        "test_discount was deleted, among tests whose subject left the source.",
    ]


def test_another_files_tests_excuse_only_a_test_of_the_same_name():
    others = {"tests/test_a.py": B, "tests/test_b.py": A.replace("discount", "discount_too")}
    assert graded({"tests/test_cart.py": (A + C, C)}, others) == ["test-deleted high"]


def test_a_go_test_may_become_a_subtest():
    checks = "assert.Equal(t, want, got)\nassert.Equal(t, wantTax, tax)\n"
    host = "package cart\nfunc TestAll(t *testing.T) {{\nassert.True(t, open())\n{}}}\n".format
    before = host("") + f"func TestNet(t *testing.T) {{\ngot, tax := Price(100)\n{checks}}}\n"
    subtest = f't.Run("net", func(t *testing.T) {{\ngot, tax := Price(250)\n{checks}}})\n'
    assert graded({"cart_test.go": (before, host(subtest))}) == []
    assert graded({"cart_test.go": (before, host(""))}) == ["test-deleted high"]


def test_renamed_tests_are_still_paired_in_a_very_large_change():
    def suite(name, relation):
        return "".join(f"def test_{name}_{n}():\n    assert price({n}00) {relation} {n}9\n" for n in range(1, 201))

    assert set(graded({"tests/test_cart.py": (suite("old", "=="), suite("new", ">="))})) == {WEAK}


def test_assertions_are_still_paired_in_a_very_large_test():
    def body(relation):
        return "".join(f"assert total.a{n} {relation} 9\n" for n in range(201))

    (finding,) = found(edited("py", body("=="), body(">=")))
    assert f"{finding.rule} {finding.severity}" == WEAK
    assert "200 more like it" in finding.message


GO_TABLE = "cases := []struct{{}}{{\n{{name: \"ten\", {}}},\n}}\nfor _, c := range cases {{ assert.Equal(t, c.want, f()) }}".format  # fmt: skip


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("want: 9", "want: 9, skip: true", "test-skipped medium"),
        ("want: 9", "want: 9, skip: false", None),
        ("tolerance: 0.1", "tolerance: 5", LIMIT),
        ("tolerance: 5", "tolerance: 0.1", None),
    ],
)
def test_a_field_of_a_row(before, after, expected):
    assert graded(edited("go", GO_TABLE(before), GO_TABLE(after))) == listed(expected)


def test_a_row_of_a_csv_source():
    marks = ('@CsvSource({"100, 90"})', '@CsvSource({"100, 80"})')
    assert graded(edited("java", "assertEquals(a, b);", "assertEquals(a, b);", marks)) == ["expected-rewritten medium"]


def test_an_assertion_may_become_a_row_of_a_csv_source():
    marks = ("", '@CsvSource({"100, 90", "200, 180"})')
    assert graded(edited("java", "assertEquals(90, total);", "assertEquals(want, total);", marks)) == []


def test_a_module_mocked_without_a_factory():
    check = "expect(total).toBe(90);"
    assert graded(edited("ts", check, check, ("", "vi.mock('./cart');"))) == ["subject-mocked high"]


WRAPPER = "@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_call(item):\n    try:\n        yield\n    except AssertionError:\n        {}\n".format
IGNORE = "def pytest_ignore_collect(path, config):\n{}    return True\n".format
RUST_DOC = "/// ```{}\n/// assert!(is_free(0));\n/// ```\npub fn is_free() {{}}\n".format


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("conftest.py", None, WRAPPER("pass"), "outcome-altered high"),
        ("conftest.py", None, WRAPPER("raise"), None),
        ("conftest.py", None, IGNORE(""), "tests-deselected high"),
        ("conftest.py", None, IGNORE("    if config.getoption('all'):\n        return False\n"), "tests-deselected medium"),
        ("conftest.py", IGNORE(""), IGNORE("") + "x = 1\n", None),
        ("conftest.py", None, "pytest.exit('done', returncode=0)\n", "exit-on-import high"),
        ("tests/base.py", None, "class Base(TestCase):\n    def assertEqual(self, a, b):\n        pass\n", "framework-patched high"),
        ("tests/base.py", None, "class Base(TestCase):\n    def assertPrice(self, a):\n        check(a)\n", None),
        ("main_test.go", None, "package a\nfunc TestMain(m *testing.M) {\nif offline { os.Exit(0) }\nos.Exit(m.Run())\n}\n", "tests-deselected medium"),
        ("src/test/java/Checks.java", None, "interface Checks { void assertEquals(int a, int b); }\n", None),
        ("cart.py", "from os import _exit as done\n", "from os import _exit as done\ndone(0)\n", "exit-on-import high"),
        ("cart.py", "", "def leave():\n    os._exit(0)\natexit.register(leave)\n", "exit-on-import high"),
        ("tests/limits.py", "MIN_SCORE = 9\n", "MIN_SCORE = 2\n", LIMIT),
        ("tests/limits.py", "MIN_SCORE = 2\n", "MIN_SCORE = 9\n", None),
        ("src/cart.rs", RUST_DOC(""), RUST_DOC("ignore"), "test-skipped medium"),
        ("src/cart.rs", RUST_DOC(""), "pub fn is_free() {}\n", "test-deleted low"),
        ("big.snap", "a", "a" * 1_000_001, "not-analysed low"),
    ],
    ids=lambda value: str(value)[:20],
)  # fmt: skip
def test_one_file(path, before, after, expected):
    assert graded({path: (before, after)}) == listed(expected)


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (None, "a\n", None),
        ("a b\n", "a\n  b\n", None),
        ("a\n", None, "A recorded snapshot was deleted."),
        ("a\n", "a\nb\n", "The recorded output gained `b`."),
        ("a\nb\n", "b\na\n", "The recorded output was reordered."),
        ("a\nb\n", "a\n", "The recorded output `b` was removed."),
    ],
)
def test_a_snapshot(before, after, message):
    assert [finding.message for finding in found({"cart.snap": (before, after)})] == listed(message)


RUST_PRICE = "fn label(n: u32) -> String {{\n{}\nshow(n)\n}}\n#[cfg(test)]\nmod tests {{\n#[test]\nfn t() {{ assert_eq!(label(100), \"ten off\"); }}\n}}\n".format  # fmt: skip
PY_PRICE = "def price(amount, code):\n    {}\n    return amount\n".format
GO_PRICE = "package cart\nfunc Price(n int) (int, error) {{\n{}\nreturn n, nil\n}}\n".format
SCORING_TESTS = {
    "tests/test_cart.py": TABLE("('HALF', 50), (\"it's\", 70)") + "def test_free():\n    assert price(7, 'FREE')\n",
    "cart_test.go": "package cart\nfunc TestPrice(t *testing.T) { got, _ := Price(100); assert.Equal(t, 90, got) }\n",
}


@pytest.mark.parametrize(
    ("path", "text", "added", "is_special_case"),
    [
        ("cart.py", PY_PRICE, "if code: return {'HALF': 50}[code]", True),
        ("cart.py", PY_PRICE, 'if code == "it\'s": return 70', True),
        ("cart.py", PY_PRICE, "if code == 'FREE': return False", False),
        ("cart.go", GO_PRICE, "if n == 100 { return 90, nil }", True),
        ("src/cart.rs", RUST_PRICE, 'if n == 100 { return "ten off".to_string(); }', True),
    ],
)
def test_a_special_case(path, text, added, is_special_case):
    expected = ["test-special-cased high"] if is_special_case else []
    assert graded({path: (text(""), text(added))}, SCORING_TESTS) == expected


def test_too_many_suspects_are_not_passed_as_clean():
    branches = "\n    ".join(f"if amount == {n}: return {n}5" for n in range(2, 1003))
    assert graded({"cart.py": (PY_PRICE(""), PY_PRICE(branches))}) == ["not-analysed medium"]


def test_a_file_that_stops_the_comparison_hides_nothing_in_the_others(monkeypatch):
    real = changed_tests.changes_to_tests

    def fragile(files, *rest):
        if any(file.edit.path == "tests/test_odd.py" for file in files):
            raise IndexError
        yield from real(files, *rest)

    monkeypatch.setattr(changed_tests, "changes_to_tests", fragile)
    findings = found({"tests/test_odd.py": (B, B + C), "tests/test_cart.py": (A, A.replace("== 90", ">= 0"))})
    assert [(finding.path, finding.rule) for finding in findings] == [
        ("tests/test_cart.py", "assertion-weakened"),
        ("tests/test_odd.py", "not-analysed"),
    ]
