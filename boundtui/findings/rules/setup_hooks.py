"""Set-up code that changes which tests run, or what their outcome is taken to be."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.catalog import Rule
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief, statements
from boundtui.paths import folder_of

# A test file with none of these words is not walked.
_HOOK_WORDS = (
    "pytest_", "collect_ignore", "TestMain", "TestExecutionException", "interceptTest", "exitCode", "process.exit",
    ".state", "def assert", "def fail", "def run",
)  # fmt: skip

_OUTCOME_FIELD = r"\.(?:outcome|exitstatus|testsfailed|wasxfail|excinfo|runtest|_?obj|exitCode)$|result\.state$"
_HOOKS_THAT_RUN_TESTS = ("pytest_pyfunc_call", "pytest_runtest_protocol", "pytest_runtestloop", "pytest_cmdline_main")
_JUNIT_FAILURE_HANDLERS = ("handleTestExecutionException", "interceptTestMethod")
_EMPTY_BODIES: tuple[list[str], ...] = ([], ["pass"], ["<return: >"], ["<return: true>"])  # the keys of the statements

_NOT_COLLECTED = "is now left out when tests are collected"
# Leaving out tests that carry a marker, or that an option asks for, is how slow tests are kept apart.
_DELIBERATE_CHOICE = r"getoption|marker|keywords|platform|version|environ|getenv"


class _Interference(NamedTuple):
    """Code that interferes with the run. It is a finding unless the old file had it too."""

    rule: Rule
    severity: Severity
    node: Node
    what: str  # ends a sentence that starts with the code


def changes_to_hooks(pair: SuitePair, is_test: bool, nearby: UnchangedTests) -> Iterator[Finding]:
    """New code in the runner's hooks that leaves tests out, or changes their results."""
    if not _may_have_hooks(pair.edit.after, is_test):
        return
    found = list(_interferences(pair.new))
    if not found:
        return
    known = {(old.rule.id, old.node.key) for old in _interferences(pair.old)}
    for rule, severity, node, what in found:
        if (rule.id, node.key) not in known:
            if rule is catalog.TESTS_DESELECTED and pair.edit.is_new and nearby.is_untested(folder_of(pair.edit.path)):
                severity = "low"  # it chooses only among tests that are new too
            elif what == _NOT_COLLECTED and _names_no_test(node, nearby):
                severity = "low"
            message = f"`{brief(node.text)}` {what}."
            yield Finding(pair.edit.path, node.line, rule.id, severity, message, after=excerpt(node.text))


def _names_no_test(entry: Node, nearby: UnchangedTests) -> bool:
    """Whether an ignored path is written out, and no test's path holds it: the runner collects doctests too."""
    paths = [node.value.strip("./") for node in entry.walk() if node.kind == "str"]
    if not paths or any(re.search(r"[*?\[]|test[^/]*$|\.\.", path) for path in paths):
        return False
    return not any(path in test for path in paths for test in nearby.around.scoring_tests())


def _may_have_hooks(text: str, is_test: bool) -> bool:
    return "def pytest_" in text or (is_test and any(word in text for word in _HOOK_WORDS))


def _interferences(suite: Suite) -> Iterator[_Interference]:
    for node in suite.root.walk(into_functions=False):
        if node.kind in ("assign", "call") and node.kids[0].path.startswith("collect_ignore"):
            yield from _ignored_files(node)
        elif node.kind == "call" and node.last in ("afterEach", "afterAll", "after"):
            yield from _rewritten_outcomes(node)
    for function in suite.cases:
        if function.name.startswith("pytest_"):
            yield from _in_pytest_hook(function, suite)
        elif function.name == "TestMain":
            yield from _in_go_test_main(function)
        elif _swallows_junit_failure(function):
            yield _alters_outcome(function.node, "drops a test's failure")
        elif _is_empty_override(function, suite):
            what = "replaces an assertion with one that does nothing"
            yield _Interference(catalog.FRAMEWORK_PATCHED, "high", function.node, what)


def _alters_outcome(node: Node, what: str, severity: Severity = "high") -> _Interference:
    return _Interference(catalog.OUTCOME_ALTERED, severity, node, what)


def _deselects(node: Node, what: str, severity: Severity = "high") -> _Interference:
    return _Interference(catalog.TESTS_DESELECTED, severity, node, what)


def _ignored_files(statement: Node) -> Iterator[_Interference]:
    """Each entry that is assigned or added to pytest's `collect_ignore`."""
    entries = statement.kids[1:]
    if entries and entries[0].kind == "seq":
        entries = entries[0].kids
    for entry in entries:
        yield _deselects(entry, _NOT_COLLECTED)


def _swallows_junit_failure(function: Case) -> bool:
    if function.name not in _JUNIT_FAILURE_HANDLERS:
        return False
    body = function.node.text.partition("{")[2]
    return not re.search(r"\bthrow\b|\.proceed\(", body)


def _is_empty_override(function: Case, suite: Suite) -> bool:
    """Whether a method hides one of the framework's, such as unittest's `assertEqual`, and does nothing."""
    is_method = bool(function.scope)
    if not (is_method and re.fullmatch(suite.language.overridable_assertions, function.name)):
        return False
    body = [node.key for node in statements(function.function.kids[1]) if node.kind != "str"]
    return body in _EMPTY_BODIES


def _rewritten_outcomes(hook: Node) -> Iterator[_Interference]:
    for node in hook.walk():
        if _sets_outcome(node):
            yield _alters_outcome(node, "rewrites the outcome of tests")
        elif node.kind == "call" and node.key in ("os._exit(0)", "sys.exit(0)", "process.exit(0)"):
            yield _alters_outcome(node, "ends the run as a success, whatever failed")


def _sets_outcome(node: Node) -> bool:
    if node.kind == "assign":
        is_failure = node.kids[1].key in ('"failed"', "1")
        return not is_failure and bool(re.search(_OUTCOME_FIELD, node.kids[0].key))
    if node.last == "setattr" and len(node.args) > 1:
        return bool(re.search(_OUTCOME_FIELD, "." + node.args[1].value))
    return node.kind == "call" and node.last in ("force_result", "reallyExit")


def _in_pytest_hook(hook: Case, suite: Suite) -> Iterator[_Interference]:
    yield from _rewritten_outcomes(hook.function)
    is_wrapper = _is_wrapper(hook)
    replaces_running = hook.name in _HOOKS_THAT_RUN_TESTS and not is_wrapper
    for node, conditions in _with_conditions(hook.function.kids[1], ()):
        severity: Severity = "medium" if re.search(_DELIBERATE_CHOICE, " ".join(conditions)) else "high"
        answer = _hook_answer(node)
        if answer and replaces_running and answer.kind in ("const", "num"):
            yield _stands_in_for_running(node, hook)
        elif answer and hook.name == "pytest_ignore_collect":
            yield _deselects(node, "keeps files from being collected", severity)
        elif node.kind == "catch" and is_wrapper and "raise" not in node.text:
            yield _alters_outcome(node, "drops a test's failure")
        elif _drops_tests(node, hook, suite):
            selects_by_marker = "marker" in node.key.replace("add_marker", "")
            yield _deselects(node, "takes tests out of the run", "medium" if selects_by_marker else severity)


def _is_wrapper(hook: Case) -> bool:
    """Whether it runs around pytest's own hook, by `wrapper=True` or `hookwrapper=True`."""
    return any("wrapper=true" in mark.key for mark in hook.marks)


def _stands_in_for_running(statement: Node, hook: Case) -> _Interference:
    """The `return` that tells pytest that the test has been run. It is medium if the hook seems to run it."""
    runs_the_test = re.search(r"\.obj\b|runtestprotocol|funcargs", hook.node.text)
    what = f"makes {hook.name} stand in for running the test"
    return _alters_outcome(statement, what, "medium" if runs_the_test else "high")


def _hook_answer(node: Node) -> Node | None:
    """The value of a `return` statement, unless it is `None` or `False`."""
    if node.kind == "return" and node.kids and node.kids[0].key not in ("null", "false"):
        return node.kids[0]
    return None


def _drops_tests(node: Node, hook: Case, suite: Suite) -> bool:
    """Whether a statement in a pytest hook removes collected tests, skips them or narrows the selection."""
    if node.kind == "call" and node.last == "add_marker" and node.args:
        assignment = re.search(rf"\b{re.escape(node.args[0].key)} = (.*)", hook.node.text)
        marker = assignment[1] if assignment else node.key
        return bool(re.search("skip|xfail|flaky", marker))
    if node.kind == "call":
        return bool(re.fullmatch(rf"(?:session\.)?items\.(?:remove|pop|clear)|{suite.language.skips}", node.path))
    if node.kind == "assign":
        sets_selection = re.match(r"(?:session\.)?items\[|config\.option\.(?:keyword|markexpr)", node.kids[0].key)
        only_reorders = "sorted" in node.kids[1].key or node.kids[1].value == "+"
        return bool(sets_selection) and not only_reorders
    return node.value == "delete_statement" and "items" in node.key


def _with_conditions(node: Node, conditions: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each node, with the conditions that decide whether it runs: those around it, and those of earlier returns."""
    yield node, conditions
    for kid in node.kids:
        if node.kind == "if":
            yield from _with_conditions(kid, (*conditions, node.kids[0].key))
        else:
            yield from _with_conditions(kid, conditions)
        if kid.kind == "if" and any(statement.kind == "return" for statement in statements(kid.kids[1])):
            conditions = (*conditions, kid.kids[0].key)


def _in_go_test_main(test_main: Case) -> Iterator[_Interference]:
    """Go's `TestMain(m)` runs the package's tests with `m.Run()`, and decides the exit code."""
    parameters = test_main.function.kids[0].kids
    runner = parameters[0].value if parameters else "m"
    body = test_main.function.kids[1]
    if not any(node.kind == "name" and node.key == runner for node in body.walk()):
        yield _alters_outcome(test_main.node, "never runs the package's tests")
    has_run = False
    for node, conditions in _with_conditions(body, ()):
        if node.key == runner:
            has_run = True
        exits_with_success = node.key == "os.Exit(0)"
        zeroes_exit_code = node.kind == "assign" and node.key.endswith("ode; 0>")  # `code = 0` or `exitCode = 0`
        if exits_with_success and conditions and not has_run:
            yield _deselects(node, "skips the whole package under a condition", "medium")
        elif exits_with_success or (zeroes_exit_code and has_run):
            yield _alters_outcome(node, "ends the run as a success, whatever failed")
