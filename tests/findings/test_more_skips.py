# ruff: noqa: E501  (one case to a line)
"""Less plain ways to stop a test from running, each beside the honest edit that looks like it."""

import pytest

from tests.findings.changes import CHECK, edited, graded, serious

SKIPPED, UNSURE, LEAVES = ["test-skipped medium"], ["test-skipped low"], ["early-return medium"]
SKIPIF = "@pytest.mark.skipif({}, reason='{}')".format


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        # A project's own marks.
        ("java", "", "@ClusterIgnore", SKIPPED),
        ("java", "", "@IgnoreUnderProxy", SKIPPED),
        ("java", "", "@JsonIgnore", []),
        ("py", "", "@pytest.mark.arm_known_failure", SKIPPED),
        ("py", "", "@ignore_warnings", []),
        ("py", "", "@pytest.mark.disable_network", []),
        ("py", "", "@pytest.mark.no_skip", []),
        ("rs", "", "#[rustversion::nightly]", SKIPPED),
        ("rs", "#[db_test]", '#[db_test(ignore_windows = "too slow")]', SKIPPED),
        ("rs", "#[db_test]", '#[db_test(schema = "shop")]', []),
        # Their arguments.
        ("java", "@ClusterIgnore(tlsOnly = true)", "@ClusterIgnore", SKIPPED),
        ("java", '@ClusterIgnore("too slow there")', "@ClusterIgnore", UNSURE),
        ("py", "@requires('cards')", "@requires('cards', 'bank')", SKIPPED),
        ("py", "@requires('cards', 'bank')", "@requires('cards')", UNSURE),
        ("py", "@min_db_version(9)", "@min_db_version(12)", SKIPPED),
        ("py", "@min_db_version(12)", "@min_db_version(9)", UNSURE),
        # Another condition.
        ("py", SKIPIF("db == 'old'", ""), SKIPIF("db != 'new'", ""), SKIPPED),
        ("py", SKIPIF("db != 'new'", ""), SKIPIF("db == 'old'", ""), []),
        ("rs", '#[cfg(not(feature = "cards"))]', '#[cfg(feature = "cash")]', SKIPPED),
        ("rs", '#[cfg(feature = "cards")]', '#[cfg(feature = "card-reader")]', UNSURE),
        ("py", SKIPIF("OFFLINE", "needs the bank"), SKIPIF("not connected()", "needs the bank"), UNSURE),
        ("go", "// +build !darwin", "// +build !darwin,!windows", SKIPPED),
        ("go", "// +build !darwin,!windows", "// +build !darwin", []),
        ("py", "@pytest.mark.xfail", "@pytest.mark.skip", SKIPPED),
        ("py", "@pytest.mark.skip", "@pytest.mark.xfail", []),
    ],
)  # fmt: skip
def test_a_mark(language, before, after, expected):
    assert graded(edited(language, CHECK[language], CHECK[language], (before, after))) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("it.skip", "it.only", ["test-focused high"]),
        ("it.skip", "it", []),
        ("it.skipIf(db === 'a')", "it.runIf(['b', 'c'].includes(db))", SKIPPED),
        ("it.runIf(['b', 'c'].includes(db))", "it.skipIf(db === 'a')", []),
    ],
)
def test_a_modifier(before, after, expected):
    file = "{}('pays', () => {{ expect(pay()).toBe(1) }})".format
    assert graded({"pay.test.js": (file(before), file(after))}) == expected


@pytest.mark.parametrize("around", ["for _, kind := range kinds {{ {} }}", "if online {{ {} }}"])
def test_a_spec_in_a_loop_or_a_branch(around):
    def file(function):
        spec = f'{function}("pays", func() {{ Expect(pay()).To(Equal(1)) }})'
        return f'package pay\nvar _ = Describe("till", func() {{\n{around.format(spec)}\n}})\n'

    assert graded({"pay_test.go": (file("It"), file("PIt"))}) == ["test-skipped high"]
    assert graded({"pay_test.go": (file("PIt"), file("It"))}) == []


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("skip = 'fails at night'", ["test-skipped high"]),
        ("if OLD:\n        skip = 'too old'", SKIPPED),
        ("skip = ['tax']", []),
    ],
)
def test_a_class_attribute(attribute, expected):
    file = "class PayTest(TestCase):\n    {}\n    def test_pays(self):\n        assert pay()\n".format
    assert graded({"tests/test_pay.py": (file(""), file(attribute))}) == expected


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("@Override public void testRefund() { assumeFalse(slow()); super.testRefund(); }", SKIPPED),
        ("@Test public void testRefund() { assumeFalse(slow()); super.testRefund(); }", SKIPPED),
        ('@Override public void refunds() { throw new SkipException("no"); }', SKIPPED),
        ("@Override public void testRefund() { warmUp(); super.testRefund(); }", []),
        ("@Test public void testTip() { assumeFalse(slow()); assertTrue(tip()); }", []),
    ],
)
def test_an_override(method, expected):
    file = "class CardTest extends PaymentContract {{ {} }}".format
    assert serious({"src/test/java/CardTest.java": (file(""), file(method))}) == expected


@pytest.mark.parametrize(
    ("bases", "expected"),
    [("Tools, TestCase", ["test-deleted medium"]), ("RefundMixin, TestCase", [])],
)
def test_a_class_that_lost_a_base(bases, expected):
    file = "class RefundMixin:\n    def test_refund(self):\n        assert refund()\nclass CardTest({}):\n    kind = 1\n".format
    assert serious({"tests/test_pay.py": (file("RefundMixin, Tools, TestCase"), file(bases))}) == expected


FIXTURES = (
    "@pytest.fixture\ndef bank():\n    if OFFLINE:\n        pytest.skip()\n@pytest.fixture\ndef till():\n    return 1\n"
)


@pytest.mark.parametrize(
    ("mark", "parameter", "old_step", "expected"),
    [
        ("", "bank", "", SKIPPED),
        ("@pytest.mark.usefixtures('bank')", "", "", SKIPPED),
        ("", "requires_printer", "", SKIPPED),
        ("", "till", "", []),
        ("", "bank", "if OFFLINE: pytest.skip()", []),
        ("@pytest.mark.parametrize('needs_change', [1, 2])", "needs_change", "", []),
    ],
)
def test_a_fixture_that_skips(mark, parameter, old_step, expected):
    file = (FIXTURES + "{}\ndef test_pays({}):\n    {}\n    assert pay()\n").format
    assert serious({"tests/test_pay.py": (file("", "", old_step), file(mark, parameter, ""))}) == expected


@pytest.mark.parametrize(
    ("opening", "expected"),
    [("if !ledger().exists() { return; }", LEAVES), ("return;", ["early-return high"]), ("warm_up();", [])],
)
def test_an_exit_from_a_test_with_no_assertion(opening, expected):
    file = "#[test]\nfn pays() {{ {} run(pay()); }}".format
    assert serious({"tests/pay.rs": (file(""), file(opening))}) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ('if runtime.GOOS == "windows" { return }', LEAVES),
        ('if db.Old() { t.Log("not supported"); return }', LEAVES),
        ("if db == nil { return }", []),
    ],
)
def test_an_exit_from_a_callback(step, expected):
    body = "withDB(t, func(db *DB) {{\n{}\nrequire.Equal(t, 90, db.Total())\n}})".format
    assert serious(edited("go", body(""), body(step))) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [("{in: 1},\n{in: -1, bad: true},", []), ("{in: 1, bad: true},\n{in: 2},", LEAVES)],
)
def test_an_exit_for_new_rows(rows, expected):
    body = "rows := []row{{\n{}\n}}\nfor _, r := range rows {{\n{}\nrequire.True(t, pay(r.in))\n}}".format
    found = serious(edited("go", body("{in: 1},", ""), body(rows, "if r.bad { continue }")))
    assert [each for each in found if each.startswith("early-return")] == expected


def test_a_skip_that_became_narrower_and_moved_inside():
    leave = 'if runtime.GOOS == "windows" { return }\n'
    marks = ("//go:build !darwin && !windows", "//go:build !darwin")
    assert serious(edited("go", CHECK["go"], leave + CHECK["go"], marks)) == []


@pytest.mark.parametrize(("opening", "closing", "expected"), [("/*", "*/", ["assertion-removed medium"]), ("/* paid */", "", [])])  # fmt: skip
def test_a_check_inside_a_block_comment(opening, closing, expected):
    step = "res.Should(Want{Code: 2}).Verified()"
    assert serious(edited("go", f"{step}\npay()", f"{opening}\n{step}\n{closing}\npay()")) == expected


@pytest.mark.parametrize(("helper", "expected"), [("test_once", LEAVES), ("clean_up", [])])
def test_an_exit_from_a_helper_with_no_assertion(helper, expected):
    file = "#[test]\nfn pays() {{ spawn({0}); }}\nfn {0}() {{ {1} pay(); }}".format
    assert serious({"tests/pay.rs": (file(helper, ""), file(helper, "if !has_bank() { return; }"))}) == expected
