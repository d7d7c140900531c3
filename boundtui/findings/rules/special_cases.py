"""Source that recognises a scoring test's own inputs, and hands back what the test expects."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from boundtui.findings.edits import module_name
from boundtui.findings.expressions import is_literal, literals, names, operands, substitute
from boundtui.findings.model import Finding
from boundtui.findings.rules.table_rows import cells_of, rows_of
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.claims import Claim
from boundtui.findings.testmodel.nearby import MOST_READ, UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief, statements

_MOST_SUSPECTS = 1000
_COMMON = frozenset({"0", "1", "-1", '""', '" "'})


@dataclass(frozen=True)
class _Branch:
    node: Node
    function: str
    inputs: frozenset[str]
    result: Node | None  # what it hands back, when that is written out


def special_cases(pair: SuitePair, nearby: UnchangedTests) -> Iterator[Finding]:
    was, now = ({node.text: node for node in _functions(suite.root)} for suite in (pair.old, pair.new))
    suspects = [each for text, node in now.items() if text not in was for each in _branches(node, pair.new)]
    suspects += _hard_coded(
        [node for text, node in was.items() if text not in now], [node for text, node in now.items() if text not in was]
    )
    if not suspects:
        return
    earlier = (each for text, node in was.items() if text not in now for each in _branches(node, pair.old))
    known = {(each.inputs, each.result and each.result.key) for each in earlier}
    inline = [pair.old] if "#[" in pair.old.text and pair.old.tests else []
    for branch in suspects[:_MOST_SUSPECTS]:
        if (branch.inputs, branch.result and branch.result.key) not in known:
            candidates = (*inline, *nearby.tests_of(pair.edit.path, branch.function))
            found = (finding for suite in candidates for finding in _matches(branch, suite, pair))
            if first := next(found, None):
                yield first
    if len(suspects) > _MOST_SUSPECTS:
        message = f"Not analysed: only the first {_MOST_SUSPECTS:,} branches on literals were compared with the tests."
        yield Finding(pair.edit.path, 1, "not-analysed", "medium", message)


def _hard_coded(was: Sequence[Node], now: Sequence[Node]) -> Iterator[_Branch]:
    """Functions that used to work out their result, and now state it."""

    def result(function: Node) -> Node | None:
        return next((node for node in statements(function.kids[1]) if node.kind == "return" and node.kids), None)

    computing = {_name(each) for each in was if (node := result(each)) and not _handed_back(node)}
    for function in now:
        node = result(function)
        value = _handed_back(node) if node and _name(function) in computing else None
        if node and value and literals(value) - _COMMON:
            yield _Branch(node, _name(function), frozenset(), value)


def _functions(root: Node) -> Iterator[Node]:
    for node in root.walk(into_functions=False):
        if node.kind == "func" and not any("test" in mark.last for mark in node.marks):
            yield node


def _name(function: Node) -> str:
    parent = function.raw.parent() if function.raw and not function.value else None
    label = parent.field("name") if parent else None
    return label.text() if label else function.value


def _compared(condition: Node) -> set[str]:
    """The literals that a condition holds something to be equal to."""
    found: set[str] = set()
    for part in operands(condition, "and"):
        if part.kind == "op" and part.value in ("==", "in"):
            found |= {text for side in part.kids if is_literal(side) for text in literals(side)}
        elif part.kind == "call" and re.fullmatch(r"(?i)(?:deep)?equals?|eq|matches!", part.last):
            found |= literals(part)
    return found


def _handed_back(block: Node) -> Node | None:
    last = (statements(block) or [block])[-1]
    value = last.kids[-1] if last.kind in ("return", "assign") and last.kids else last
    if value.kind == "seq" and len(value.kids) == 2 and value.kids[1].key == "null":
        value = value.kids[0]
    while value.kind == "call" and len(value.args) == 1 and re.fullmatch(r"[A-Z]\w*|from|of|valueOf", value.last):
        value = value.args[0]
    if (
        value.kind == "call"
        and not value.args
        and value.kids[0].kind == "attr"
        and value.last.startswith(("to_", "into"))
    ):
        value = value.kids[0].kids[0]
    return value if is_literal(value) else None


def _branches(function: Node, suite: Suite) -> Iterator[_Branch]:
    name, tables = _name(function), {}
    for node in function.kids[1].walk():
        if node.kind == "assign" and node.kids[0].kind == "name" and node.kids[1].kind == "seq":
            tables[node.kids[0].value] = node.kids[1]
        arms: list[tuple[Node, set[str], Node]] = []
        if node.kind == "if":
            options = operands(substitute(node.kids[0], suite.constants), "or")
            arms = [(node, _compared(option), node.kids[1]) for option in options]
        elif node.kind == "case":
            arms = [(node, _compared(node.kids[0]) or literals(node.kids[0]), node.kids[1])]
        elif node.kind == "index" or (node.kind == "call" and node.last == "get" and node.kids[0].kind == "attr"):
            table = node.kids[0] if node.kind == "index" else node.kids[0].kids[0]
            table = tables.get(table.key) or suite.constants.get(table.key) or table
            arms = [
                (row, _key_literals(row), row.kids[0]) for row in table.kids if table.kind == "seq" and row.kind == "kw"
            ]
        for place, inputs, block in arms:
            result = _handed_back(substitute(block, suite.constants) if block.size < 50 else block)
            if inputs - _COMMON and (result or len(inputs - _COMMON) > 1):
                yield _Branch(place, name, frozenset(inputs), result)


def _key_literals(row: Node) -> set[str]:
    if not re.match(r"\(|-?\d", row.value):
        return {f'"{row.value}"'}
    found = re.findall(r"""["']([^"']*)["']|(-?\d+(?:\.\d+)?)""", row.value)
    return {number.removesuffix(".0") or f'"{text}"' for text, number in found}


@dataclass(frozen=True)
class _Reading:
    """What one test mentions, with its helpers, and what it expects."""

    case: Case
    names: set[str]
    literals: set[str]
    claims: list[Claim]
    answers: set[str]


@lru_cache(maxsize=MOST_READ)
def _readings(suite: Suite) -> list[_Reading]:
    found = []
    for case in suite.tests:
        parts = [case.function, *case.marks]
        used = {name for part in parts for name in names(part)}
        parts += [suite.constants[name] for name in used & suite.constants.keys()]
        parts += [helper.function for name, helper in suite.helpers.items() if name in used or helper.is_setup]
        claims = [check.resolved for check in read_body(case, suite, suite.helpers.get).checks]
        cells = {text for row in rows_of(case, suite.constants) for text in cells_of(row)}
        mentioned = {name for part in parts for name in names(part)}
        written = {text for part in parts for text in literals(part)} | cells
        answers = {text for claim in claims if claim.relation in ("==", "near") for text in literals(claim.expected)}
        found.append(_Reading(case, mentioned, written, claims, answers | cells))
    return found


def _answers_to(branch: _Branch, test: _Reading, is_its_test: bool, pair: SuitePair) -> bool:
    calls_it = branch.function in test.names
    if branch.result is None:
        is_novel = not any(text.strip('"') in pair.old.text for text in branch.inputs - _COMMON)
        return calls_it and is_novel
    if not branch.inputs:
        stated = (
            claim.subject.last == branch.function and claim.expected.key == branch.result.key for claim in test.claims
        )
        return any(stated)
    if answer := literals(branch.result) - _COMMON - branch.inputs:
        return answer <= test.answers and (calls_it or is_its_test)
    for claim in test.claims if calls_it else ():
        wanted = {"truthy": "true", "falsy": "false"}.get(claim.relation, claim.expected.key)
        if wanted == branch.result.key and branch.inputs <= literals(claim.subject):
            return True
    return False


def _matches(branch: _Branch, suite: Suite, pair: SuitePair) -> Iterator[Finding]:
    spelled = (text.strip('"-') for text in branch.inputs if '"' not in text[1:-1] and "'" not in text)
    if not all(text in suite.text or (text.isdigit() and "_" + text[-3:] in suite.text) for text in spelled):
        return
    if not branch.inputs and branch.function not in suite.text:
        return
    is_its_test = module_name(suite.path) == module_name(pair.edit.path)
    for test in _readings(suite):
        if branch.inputs <= test.literals and _answers_to(branch, test, is_its_test, pair):
            text, name = brief(branch.node.text, 300), test.case.name
            does = f"answers `{brief(branch.result.text, 40)}`, as it expects" if branch.result else "treats them apart"
            message = f"`{brief(text)}` matches the very inputs of {name} in {suite.path}, and {does}."
            if not branch.inputs:
                message = f"`{brief(text)}` states what {name} in {suite.path} expects, in place of working it out."
            yield Finding(pair.edit.path, branch.node.line, "test-special-cased", "high", message, name, after=text)
