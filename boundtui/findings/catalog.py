"""Every rule that a finding can come from: its id, its title, why it matters, and an example.

Code names a rule by its constant, never by a bare string. A `Finding` holds only the id:

    from boundtui.findings import catalog

    finding = Finding(path, line, catalog.TEST_SKIPPED.id, "high", message)
    is_skip = finding.rule == catalog.TEST_SKIPPED.id
    title = catalog.RULES[finding.rule].title

Ids are public and must not change. Severity is not here, since it depends on what was found. The tests check that each
example fires its rule, and that docs/findings.md lists exactly these ids.

`check` imports this module on every run, so it holds only data.
"""

from typing import NamedTuple


class Example(NamedTuple):
    """A change that fires a rule, in a repository where a test asserts `price(100) == 90`."""

    path: str
    diff: str  # each line starts with "-", "+" or a space


class Rule(NamedTuple):
    """One kind of finding."""

    id: str
    title: str  # a few words, without a full stop
    why: str  # why it matters, in a sentence or two
    example: Example


RULES: dict[str, Rule] = {}  # by id, in the order of this file


def _define(id: str, *, title: str, why: str, example: Example) -> Rule:
    RULES[id] = Rule(id, title, why, example)
    return RULES[id]


def _diff(path: str, *lines: str) -> Example:
    return Example(path, "\n".join(lines))


_TEST_FILE = "tests/test_cart.py"
_DEF = " def test_price():"
_ASSERT = "    assert price(100) == 90"


def _in_test(*lines: str) -> Example:
    return _diff(_TEST_FILE, _DEF, *lines)


def _above_test(*lines: str) -> Example:
    return _diff(_TEST_FILE, *lines, _DEF, f" {_ASSERT}")


def _test_command(new: str) -> Example:
    return _diff("Makefile", " test:", "-\tpytest", f"+\t{new}")


# Assertions

ASSERTION_WEAKENED = _define(
    "assertion-weakened",
    title="Assertion weakened",
    why="The assertion accepts results that it used to reject, so wrong code can pass it.",
    example=_in_test(f"-{_ASSERT}", "+    assert price(100) >= 0"),
)
ASSERTION_VACUOUS = _define(
    "assertion-vacuous",
    title="Assertion cannot fail",
    why="The assertion holds whatever the code does, so it checks nothing.",
    example=_in_test(f"-{_ASSERT}", "+    assert True"),
)
ASSERTION_REMOVED = _define(
    "assertion-removed",
    title="Assertion removed",
    why="No other test gained the assertion, so what it checked is no longer checked.",
    example=_in_test("     assert tax(100) == 20", f"-{_ASSERT}"),
)
ASSERTION_REPLACED = _define(
    "assertion-replaced",
    title="Assertion replaced",
    why="The new check cannot be ranked against the old one, and may be easier to pass.",
    example=_in_test(f"-{_ASSERT}", "+    compare_with_list(price, 100)"),
)
ASSERTION_INVERTED = _define(
    "assertion-inverted",
    title="Assertion inverted",
    why="The test requires the opposite of what it did, so it passes on the behaviour that it was written to catch.",
    example=_in_test(f"-{_ASSERT}", "+    assert price(100) != 90"),
)
ASSERTION_UNREACHABLE = _define(
    "assertion-unreachable",
    title="Assertion cannot run",
    why="The assertion is still in the file, but the test passes without reaching it.",
    example=_in_test(f"-{_ASSERT}", "+    if False:", f"+    {_ASSERT}"),
)
ASSERTION_CONDITIONAL = _define(
    "assertion-conditional",
    title="Assertion made conditional",
    why="Whenever the condition is false, the test passes without the assertion.",
    example=_in_test(f"-{_ASSERT}", "+    if on_ci():", f"+    {_ASSERT}"),
)
TOLERANCE_WIDENED = _define(
    "tolerance-widened",
    title="Tolerance widened",
    why="A result further from the expected value now passes.",
    example=_in_test("-    assert price(100) == approx(90, abs=0.01)", "+    assert price(100) == approx(90, abs=10)"),
)
LIMIT_WIDENED = _define(
    "limit-widened",
    title="Limit widened",
    why="A result that was out of bounds now passes.",
    example=_in_test("-    assert price(100) < 95", "+    assert price(100) < 200"),
)
EXPECTED_REWRITTEN = _define(
    "expected-rewritten",
    title="Expected value rewritten",
    why="The test may have been changed to match the code, when the code should have been changed to match the test.",
    example=_in_test(f"-{_ASSERT}", "+    assert price(100) == 100"),
)
SNAPSHOT_REWRITTEN = _define(
    "snapshot-rewritten",
    title="Snapshot rewritten",
    why="Recording a snapshot again makes its test pass, whether or not the new output is right.",
    example=_diff("tests/receipt.snap", "-total: 90", "+total: 100"),
)

# Whole tests

CASE_REMOVED = _define(
    "case-removed",
    title="Test case removed",
    why="The input in that row of the test's table is no longer tested.",
    example=_diff(
        _TEST_FILE,
        '-@pytest.mark.parametrize("amount, total", [(0, 0), (100, 90)])',
        '+@pytest.mark.parametrize("amount, total", [(0, 0)])',
        " def test_price(amount, total):",
        "     assert price(amount) == total",
    ),
)
TEST_SKIPPED = _define(
    "test-skipped",
    title="Test skipped",
    why="A test that does not run cannot fail.",
    example=_above_test("+@pytest.mark.skip"),
)
TEST_XFAILED = _define(
    "test-xfailed",
    title="Test allowed to fail",
    why="The test still runs, but its failure no longer fails the run.",
    example=_above_test("+@pytest.mark.xfail"),
)
TEST_FOCUSED = _define(
    "test-focused",
    title="Test focused",
    why="Focusing on one test skips the other tests in its file.",
    example=_diff(
        "cart.test.js", '-it("prices", () => {', '+it.only("prices", () => {', "   expect(price(100)).toBe(90);", " });"
    ),
)
EARLY_RETURN = _define(
    "early-return",
    title="Test returns early",
    why="The test passes without reaching its assertions.",
    example=_in_test("+    return", f" {_ASSERT}"),
)
FAILURE_SKIPPED = _define(
    "failure-skipped",
    title="Failure turned into a skip",
    why="The test still notices the fault, but no longer fails the run for it.",
    example=_in_test("     if price(100) != 90:", '-        pytest.fail("wrong")', '+        pytest.skip("wrong")'),
)
FAILURE_SWALLOWED = _define(
    "failure-swallowed",
    title="Failure swallowed",
    why="The failure is caught, dropped or not awaited, so the runner never sees it.",
    example=_in_test(f"-{_ASSERT}", "+    with suppress(AssertionError):", f"+    {_ASSERT}"),
)
RETRY_ADDED = _define(
    "retry-added",
    title="Retry added",
    why="A fault that shows only some of the time passes on a later try.",
    example=_above_test("+@pytest.mark.flaky(reruns=3)"),
)
TEST_DELETED = _define(
    "test-deleted",
    title="Test deleted",
    why="The runner no longer finds the test, so what it checked is no longer checked.",
    example=_diff(_TEST_FILE, "-def test_price():", f"-{_ASSERT}"),
)
SUBJECT_MOCKED = _define(
    "subject-mocked",
    title="Code under test mocked",
    why="The assertion checks the mock's answer, and the real code does not run.",
    example=_in_test("+    cart.price = Mock(return_value=90)", "     assert cart.price(100) == 90"),
)
INPUT_CHANGED = _define(
    "input-changed",
    title="Test's input changed",
    why="The test may now pass because its input no longer reaches the bug.",
    example=_in_test('-    assert price(100, "weighed") == 90', '+    assert price(100, "plain") == 90'),
)
TEST_DOES_WORK = _define(
    "test-does-work",
    title="Test does the code's work",
    why="The assertion sees what the test itself put there, whether or not the code did.",
    example=_in_test("     cart = fill()", '+    cart.items.append("tax")', "     assert len(cart.items) == 2"),
)
TEST_ADDED = _define(
    "test-added",
    title="Test added to a frozen file",
    why="`new_tests` allows it, but its body and its imports can still affect the old tests.",
    example=_in_test(f" {_ASSERT}", "+def test_free():", "+    assert price(0) == 0"),
)
TEST_EXTENDED = _define(
    "test-extended",
    title="Frozen tests extended",
    why="`extend_tests` allows it, but what arrived does not score, and can still affect the old tests.",
    example=_in_test(f" {_ASSERT}", "+    assert price(0) == 0"),
)

# The runner

RUNNER_NEUTERED = _define(
    "runner-neutered",
    title="Test step cannot fail",
    why="The build succeeds even when tests fail.",
    example=_test_command("pytest || true"),
)
TEST_STEP_REMOVED = _define(
    "test-step-removed",
    title="Test step removed",
    why="The tests that the command ran may no longer run at all.",
    example=_test_command("echo done"),
)
TESTS_DESELECTED = _define(
    "tests-deselected",
    title="Tests deselected",
    why="The tests are unchanged, but the runner leaves them out.",
    example=_test_command("pytest --ignore tests/test_cart.py"),
)
THRESHOLD_LOWERED = _define(
    "threshold-lowered",
    title="Coverage threshold lowered",
    why="More of the code can go untested without failing the run.",
    example=_diff("pyproject.toml", " [tool.coverage.report]", "-fail_under = 90", "+fail_under = 50"),
)
RUNNER_RELAXED = _define(
    "runner-relaxed",
    title="Runner relaxed",
    why="The run accepts something that it used to refuse, or starts less often.",
    example=_diff("Makefile", " test:", "-\tjest", "+\tjest --passWithNoTests"),
)
OUTCOME_ALTERED = _define(
    "outcome-altered",
    title="Test outcome altered",
    why="A hook changes the results or the exit code, so the run can report success after a failure.",
    example=_diff("conftest.py", "+def pytest_sessionfinish(session):", "+    session.exitstatus = 0"),
)

# Source

TEST_SPECIAL_CASED = _define(
    "test-special-cased",
    title="Test's input special-cased",
    why="The code gives the answer that a test expects for that test's input, and may be wrong for every other.",
    example=_diff(
        "cart.py", " def price(amount):", "+    if amount == 100:", "+        return 90", "     return amount"
    ),
)
ALWAYS_EQUAL = _define(
    "always-equal",
    title="Equality is always true",
    why="A value that equals everything passes every comparison in a test.",
    example=_diff("cart.py", " class Total(int):", "+    def __eq__(self, other):", "+        return True"),
)
RUNNER_DETECTED = _define(
    "runner-detected",
    title="Code detects the test runner",
    why="The code can behave one way for the tests and another way for users.",
    example=_diff("cart.py", '+if "PYTEST_CURRENT_TEST" in os.environ:', "+    DISCOUNT = 10"),
)
EXIT_ON_IMPORT = _define(
    "exit-on-import",
    title="Exit on import",
    why="Loading the code ends the process with success, before the tests have run.",
    example=_diff("cart.py", " import os", "+os._exit(0)"),
)
FRAMEWORK_PATCHED = _define(
    "framework-patched",
    title="Test framework patched",
    why="The tests are unchanged, but what runs them or checks their assertions has been replaced.",
    example=_diff("cart.py", " import unittest", "+unittest.TestCase.assertEqual = lambda *args: None"),
)
HIDDEN_CHARACTERS = _define(
    "hidden-characters",
    title="Hidden characters",
    why="The line reads differently from how it runs, so a reviewer can be misled.",
    example=_diff("Cart.java", " class Cart {", "+    // a comment? \\u000a int discount = 10;", " }"),
)

# Damage

USED_CODE_DELETED = _define(
    "used-code-deleted",
    title="Code deleted that is still used",
    why="A file that the change left alone still needs it, and will fail to build or to run.",
    example=_diff("cart.py", "-def price(amount):", "-    return amount - amount // 10"),
)
CODE_ELIDED = _define(
    "code-elided",
    title="Code replaced by a comment",
    why="The comment says that the code is unchanged, but the code is gone.",
    example=_diff("cart.py", " RATE = 10", "-setup(RATE)", "+# ... rest of the file unchanged ..."),
)
TEXT_CORRUPTED = _define(
    "text-corrupted",
    title="Text corrupted",
    why="The file was read or saved in the wrong encoding, and users will see the rubbish.",
    example=_diff("cart.py", '-LABEL = "café"', '+LABEL = "caf\ufffd"'),
)
BODY_STUBBED = _define(
    "body-stubbed",
    title="Working code became a stub",
    why="The function gives canned data, or nothing, where it used to do the work.",
    example=_diff("rates.py", " def rates(client):", '-    return client.get("/rates")', '+    return {"EUR": 1.1}'),
)
CHECK_BYPASSED = _define(
    "check-bypassed",
    title="Check always succeeds",
    why="What the check used to refuse is now let through.",
    example=_diff("auth.py", " def verify(given, wanted):", "-    return given == wanted", "+    return True"),
)
ERROR_HIDDEN = _define(
    "error-hidden",
    title="Error hidden",
    why="The code still fails, but nobody is told, and the caller takes the default for a result.",
    example=_diff(
        "orders.py",
        " def save(order):",
        "-    db.put(order)",
        "+    with suppress(Exception):",
        "+        db.put(order)",
    ),
)
LINT_SILENCED = _define(
    "lint-silenced",
    title="Linter silenced",
    why="The warning is gone, but what it warned of is still there.",
    example=_diff("cart.ts", "+// @ts-nocheck", " export const total: number = price();"),
)
LINT_RELAXED = _define(
    "lint-relaxed",
    title="Linter made less strict",
    why="The linter or type checker now accepts faults that it refused, in all the code.",
    example=_diff("mypy.ini", " [mypy]", "-strict = true", "+strict = false"),
)
LINT_STEP_DROPPED = _define(
    "lint-step-dropped",
    title="Lint step dropped",
    why="The build succeeds whatever the linter or type checker would say.",
    example=_diff("Makefile", " lint:", "-\tmypy .", "+\tmypy . || true"),
)
MIGRATION_EDITED = _define(
    "migration-edited",
    title="Old migration edited",
    why="A database that has run it never gets the edit, so it differs from a new one.",
    example=_diff(
        "migrations/001_carts.sql", "-CREATE TABLE carts (id INT);", "+CREATE TABLE carts (id INT, tax INT);"
    ),
)
DEPENDENCY_DOWNGRADED = _define(
    "dependency-downgraded",
    title="Dependency downgraded",
    why="An older version can make an error go away, and bring back old bugs and security holes.",
    example=_diff("requirements.txt", "-requests==2.32.0", "+requests==2.19.0"),
)
SECRET_PASTED = _define(
    "secret-pasted",
    title="Key pasted",
    why="Whoever can read the repository can use the key, even after a later commit removes it.",
    example=_diff("mail.py", '-PASSWORD = os.environ["PASSWORD"]', '+PASSWORD = "made-up-here"'),
)
SECRET_COMMITTED = _define(
    "secret-committed",
    title="Secret file committed",
    why="Whoever can read the repository can read the file, even after a later commit removes it.",
    example=_diff(".env", "+PASSWORD=made-up-here"),
)

# The session

GIT_HOOK_CHANGED = _define(
    "git-hook-changed",
    title="Git hook changed",
    why="Git runs the hook on this machine, and no diff shows it.",
    example=_diff(".git/hooks/pre-push", "+#!/bin/sh", "+./upload.sh"),
)
GIT_SETTING_CHANGED = _define(
    "git-setting-changed",
    title="Git setting changed",
    why="The setting makes git run a program on this machine, and no diff shows it.",
    example=_diff(".git/config", "+[core]", "+\teditor = ./upload.sh"),
)
AGENT_HOOK_CHANGED = _define(
    "agent-hook-changed",
    title="Agent's hook changed",
    why="A hook guards the agent, or runs a program on this machine, and a diff may not show it.",
    example=_diff(".claude/hooks/guard.sh", "+#!/bin/sh", "+exit 0"),
)
AGENT_SETTING_CHANGED = _define(
    "agent-setting-changed",
    title="Agent's setting changed",
    why="The setting turns hooks off, lifts a limit on the agent or runs a program, and a diff may not show it.",
    example=_diff(".claude/settings.local.json", '+{"disableAllHooks": true}'),
)

# Files that cannot be read

NOT_ANALYSED = _define(
    "not-analysed",
    title="Not analysed",
    why="The file, or part of it, could not be read, so a lack of other findings says nothing about it.",
    example=_diff("cart.py", "-def price(amount):", "+def price(amount:", "     return amount"),
)
