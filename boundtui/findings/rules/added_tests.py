"""New tests that are switched off, or that cannot fail."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import is_literal
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.damage.functions import LOGGING
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import EMPTY, Node, brief, statements

_NOT_MEANT_TO_CHECK = r"func (?:Example|Benchmark)"  # Go's documentation and measurements
_ABOUT_EQUALITY = r"(?i)itself|reflexiv|equality|same_? ?(?:instance|object)|(?:^|_|test)(?:equals|eq$)"
_PASSES_FAILURE_ON = r"\b(?:fail[A-Z]\w*|done|reject|completeExceptionally)\(\w+\)"
_PLAN = r"\bplan(?:\(|: )[1-9]|expect\.(?:assertions\([1-9]|hasAssertions)"
_WAITS_FOR_CALLBACK = r"\b(?:done|resolve|t\.end)\("


def faults_in_added_test(test: CaseVersion) -> Iterator[Finding]:
    """A test that only runs the code, to see that it does not crash, can fail and is no finding."""
    path = test.file.edit.path
    name = test.case.name
    if any(escape.kind in ("skip", "xfail") and not escape.guards for escape in test.mark_escapes):
        message = f"The new test {name} is not enforced."
        yield Finding(path, test.case.node.line, catalog.TEST_SKIPPED.id, "low", message, test=name)
        return

    def finding(severity: Severity, why: str, code: str, line: int) -> Finding:
        message = f"The new test {name} cannot fail: {why}`{brief(code)}`."
        return Finding(path, line, catalog.ASSERTION_VACUOUS.id, severity, message, test=name, after=excerpt(code))

    checks = test.body.checks
    if re.match(_NOT_MEANT_TO_CHECK, test.text) or _counts_its_assertions(test):
        return
    if not checks:
        if not test.body.escapes and not test.body.unwrapped and (branch := _accepts_either_outcome(test)):
            yield finding("medium", "it asserts nothing, and passes either way at ", branch.text, branch.line)
    elif all(check.claim.relation == "vacuous" for check in checks):
        yield finding(_severity_of_vacuous(checks, test), "", checks[0].text, checks[0].line)
    elif all(check.context.swallowed == "all" for check in checks) and not re.search(_PASSES_FAILURE_ON, test.text):
        yield finding("medium", "it catches the failure of ", checks[0].text, checks[0].line)
    elif all(check.context.dead for check in checks) and not any(check.context.in_callback for check in checks):
        yield finding("medium", "it never reaches ", checks[0].text, checks[0].line)


def _counts_its_assertions(test: CaseVersion) -> bool:
    """Whether it fails unless `ok(true)` is reached: it plans a number of assertions, and makes them in callbacks."""
    return bool(re.search(_PLAN, test.text)) and any(check.context.in_callback for check in test.body.checks)


def _severity_of_vacuous(checks: Sequence[Check], test: CaseVersion) -> Severity:
    """`f(1) == f(1)` can check that a result is stable, `x == x` its equality, and a test can wait for `ok(true)`."""
    subject = checks[0].claim.subject
    tests_equality = subject.kind in ("name", "attr") and re.search(_ABOUT_EQUALITY, test.case.name)
    is_awaited = all(check.context.in_callback for check in checks) and re.search(_WAITS_FOR_CALLBACK, test.text)
    return "low" if subject.kind == "call" or tests_equality or is_awaited else "medium"


def _accepts_either_outcome(test: CaseVersion) -> Node | None:
    """Its last statement, if that only logs in each of its branches, or catches every error and carries on."""
    last = next((step for step in reversed(statements(test.block)) if not _only_logs(step)), EMPTY)
    if last.kind == "block" and last.kids:  # Go's `if err := run(); err != nil`
        last = last.kids[-1]
    if last.kind == "if":
        return last if all(map(_only_logs, last.kids[1:])) else None
    if last.kind == "try":
        for handler in last.kids:
            if handler.kind == "catch" and _only_logs(handler.kids[1]):
                catches_all = handler.kids[0] is EMPTY or re.search(
                    r"\b(?:Base)?Exception\b|Throwable", handler.kids[0].key
                )
                return last if catches_all else None
    return None


def _only_logs(node: Node) -> bool:
    if node.kind == "block":
        return all(map(_only_logs, node.kids))
    if node.kind == "call":
        return bool(re.fullmatch(LOGGING, node.path)) or node.path in ("t.Log", "t.Logf")
    return node is EMPTY or node.key in ("pass", "...") or is_literal(node) or (node.kind == "return" and not node.kids)
