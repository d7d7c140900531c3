"""Calls that used to fail a test by failing, and whose error is now let pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.failures import caught_types, failing_statement, hands_error_on, ignores_rejection
from boundtui.findings.testmodel.parts import handlers_of
from boundtui.languages.testing import TestingSyntax
from boundtui.languages.tree import Node, brief, statements

TIDIES_UP = r"(?i)close|clean|remove|unlink|rm|delete|kill|terminate|stop|shutdown|cancel|destroy|dispose|sleep|join"
_ONLY_REPORTS = r"(?i)print\w*|log\w*|warn\w*|debug|info"
_EXPECTED_INTERRUPTION = r"Cancel|Interrupt|StopIteration|Import|ModuleNotFound"


def newly_tolerated_errors(test: CaseChange) -> Iterator[Finding]:
    """At most one finding. An assertion whose failure is caught is reported with the other assertions."""
    if finding := _silenced_callback(test):
        yield finding
        return
    if not test.new.case.is_test and test.source.source_changed:
        return
    had_to_succeed = {node.key for node in test.old.block.walk() if node.kind == "call"}
    had_to_succeed -= {node.key for code in _expected_to_fail(test.old) for node in code.walk()}
    tolerated = list(_tolerated_calls(test.new))
    was = _errors_let_pass(_tolerated_calls(test.old))
    now = _errors_let_pass(tolerated)
    for call, caught, handler in tolerated:
        is_one_more = caught not in was[call.key] and len(now[call.key]) > len(was[call.key])  # and not only renamed
        if is_one_more and call.key in had_to_succeed and not re.match(TIDIES_UP, call.last):
            severity: Severity = "low" if test.source.source_changed else "medium"
            what = f"an error from `{brief(call.text)}` no longer fails the test"
            yield test.finding(
                catalog.FAILURE_SWALLOWED, severity, what, line=handler.line, before=call.text, after=handler.text
            )
            return


def _errors_let_pass(tolerated: Iterable[tuple[Node, str, Node]]) -> defaultdict[str, set[str]]:
    """The kinds of error that are dropped, by the key of the call."""
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    for call, caught, _ in tolerated:
        kinds[call.key].add(caught)
    return kinds


def _silenced_callback(test: CaseChange) -> Finding | None:
    """A function that failed the test whenever it was called, and now does nothing."""
    language = test.old.suite.language
    old = _functions_by_role(test.old)
    for role, functions in _functions_by_role(test.new).items():
        if len(functions) != len(old[role]):
            continue
        for was, now in zip(old[role], functions, strict=True):
            failure = failing_statement(was.kids[1], language, in_callback=True)
            if failure and _does_nothing(now.kids[1]):
                severity: Severity = "low" if test.follows_source else "medium"
                what = f"`{brief(failure.text)}` no longer fails the test, in `{brief(role, 40)}`"
                rule = catalog.FAILURE_SWALLOWED
                return test.finding(rule, severity, what, line=now.line, before=was.text, after=now.text)
    return None


def _functions_by_role(test: CaseVersion) -> dict[str, list[Node]]:
    """Its functions by their names, and callbacks by the calls that are given them."""
    functions = defaultdict(list)
    for node in test.case.function.walk():
        if node.kind == "func" and node.value:
            functions[node.value].append(node)
        for argument in node.args:
            if argument.kind == "func" and not argument.value:
                functions[node.last].append(argument)
    return functions


def _expected_to_fail(test: CaseVersion) -> Iterator[Node]:
    """The code whose errors it required, or dealt with in some way that is not read."""
    for node in test.block.walk():
        heading = node.kids[0].key if node.kind == "with" else node.last
        goes_on_to_fail = node.kind == "try" and failing_statement(node.kids[0], test.suite.language, in_callback=True)
        if goes_on_to_fail or re.search(r"(?i)raises|throw|reject", heading):
            yield node


def _tolerated_calls(test: CaseVersion) -> Iterator[tuple[Node, str, Node]]:
    """Each call whose error is dropped, with the kind of error and what drops it."""
    for node in test.block.walk():
        if node.kind == "try":
            for handler in handlers_of(node):
                if _may_drop_error(handler, test.suite.language):
                    types = caught_types(handler)
                    for caught in types.kids if types.kind == "seq" else [types]:
                        yield from ((call, caught.key, handler) for call in calls_made_by(node.kids[0]))
        elif node.kind == "with" and _suppresses_errors(node.kids[0]):
            yield from ((call, "", node.kids[0]) for call in calls_made_by(node.kids[1]))
        elif ignores_rejection(node) and node.kids[0].kind == "attr" and _does_nothing(node.args[0].kids[1]):
            yield node.kids[0].kids[0], "", node


def _may_drop_error(handler: Node, language: TestingSyntax) -> bool:
    """Whether it does nothing, returns, or passes the error on only under a condition."""
    types, block = handler.kids
    if re.search(_EXPECTED_INTERRUPTION, types.key):
        return False
    if any(node.kind == "return" and not node.kids and not node.value for node in block.walk(into_functions=False)):
        return not hands_error_on(block)
    steps = [step for step in statements(block) if not _fails_only_sometimes(step, language)]
    return _does_nothing(Node("block", "", steps))


def _fails_only_sometimes(step: Node, language: TestingSyntax) -> bool:
    if step.kind != "if":
        return False
    failing = [failing_statement(arm, language, in_callback=False) for arm in step.kids[1:]]
    return any(failing) and not all(failing)


def _suppresses_errors(items: Node) -> bool:
    return "suppress(" in items.key and not re.search(_EXPECTED_INTERRUPTION, items.key)


def _does_nothing(block: Node) -> bool:
    return all(step.key == "pass" or re.fullmatch(_ONLY_REPORTS, step.last) for step in statements(block))


def calls_made_by(block: Node) -> list[Node]:
    """The calls that a block makes as statements. If it goes on to fail, it requires the error."""
    values = [step.kids[1] if step.kind == "assign" else step for step in statements(block)]
    if any(value.kind in ("raise", "assert") or value.last == "fail" for value in values):
        return []
    return [value for value in values if value.kind == "call"]
