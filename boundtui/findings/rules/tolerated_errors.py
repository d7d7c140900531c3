"""Calls that used to fail a test by failing, and whose error is now let pass."""

import re
from collections import defaultdict
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.failures import failing_statement, ignores_rejection
from boundtui.findings.testmodel.parts import handlers_of
from boundtui.languages.tree import Node, brief, statements

TIDIES_UP = r"(?i)close|clean|remove|unlink|rm|delete|kill|terminate|stop|shutdown|cancel|destroy|dispose|sleep|join"
_ONLY_REPORTS = r"(?i)print\w*|log\w*|warn\w*|debug|info"
_EXPECTED_INTERRUPTION = r"Cancel|Interrupt|StopIteration|Import|ModuleNotFound"


def newly_tolerated_errors(test: CaseChange) -> Iterator[Finding]:
    """At most one finding. An assertion whose failure is caught is reported with the other assertions."""
    if finding := _silenced_callback(test):
        yield finding
        return
    if not test.new.case.is_test:
        return
    had_to_succeed = {node.key for node in test.old.block.walk() if node.kind == "call"}
    for code in _guarded_code(test.old):
        had_to_succeed -= {node.key for node in code.walk()}
    for call, handler in _tolerated_calls(test.new.block):
        if call.key in had_to_succeed and not re.match(TIDIES_UP, call.last):
            severity: Severity = "low" if test.source.source_changed else "medium"
            what = f"an error from `{brief(call.text)}` no longer fails the test"
            yield test.finding(
                catalog.FAILURE_SWALLOWED, severity, what, line=handler.line, before=call.text, after=handler.text
            )
            return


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


def _guarded_code(test: CaseVersion) -> Iterator[Node]:
    """The code whose errors something already dealt with, other than by failing the test."""
    language = test.suite.language
    for node in test.block.walk():
        handlers = handlers_of(node) if node.kind == "try" else []
        is_try = any(not failing_statement(each.kids[1], language, in_callback=True) for each in handlers)
        heading = node.kids[0].key if node.kind == "with" else node.last
        if is_try or re.search(r"(?i)raises|suppress|catch|throw|reject", heading):
            yield node


def _tolerated_calls(block: Node) -> Iterator[tuple[Node, Node]]:
    """Each call whose error is dropped, with what drops it."""
    for node in block.walk(into_functions=False):
        if node.kind == "try":
            for handler in filter(_drops_error, node.kids):
                yield from ((call, handler) for call in calls_made_by(node.kids[0]))
        elif node.kind == "with" and _suppresses_errors(node.kids[0]):
            yield from ((call, node.kids[0]) for call in calls_made_by(node.kids[1]))
        elif ignores_rejection(node) and node.kids[0].kind == "attr" and _does_nothing(node.args[0].kids[1]):
            yield node.kids[0].kids[0], node


def _drops_error(part: Node) -> bool:
    if part.kind != "catch":
        return False
    types, block = part.kids
    return _does_nothing(block) and not re.search(_EXPECTED_INTERRUPTION, types.key)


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
