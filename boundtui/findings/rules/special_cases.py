"""Source that recognises a scoring test's own inputs, and returns what the test expects.

First the changed functions are searched for suspects: branches on literals, and results that became literals. Only if
there is one are the tests read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from boundtui.findings import catalog
from boundtui.findings.expressions import is_literal, literals, operands, substitute
from boundtui.findings.model import Finding, Severity, not_analysed
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testfiles import subject_name
from boundtui.languages.tree import Node, brief, statements

if TYPE_CHECKING:
    from boundtui.findings.rules.case_summaries import CaseSummary

# A file is walked only if a new line could be a comparison, a `case`, a row of a look-up or the return of a literal.
_MAY_BE_SUSPECT = (
    r"==|\bcase\b|=>|[eE]quals?\(| in [\[({]|[\"'\d)] ?: |matches!"
    r"|includes\(|[cC]ontains\(|has\(| in [A-Z_]|return [-\"'\d\[]"
)

_MOST_SUSPECTS = 1000
_MOST_MEMBERS = 8  # a longer list is data
_LARGEST_BLOCK = 50  # in nodes; constants are not looked up in a larger one
_COMMON = frozenset({"0", "1", "-1", '""', '" "'})  # literals that code and tests share by chance


class _Suspect(NamedTuple):
    """Code that may be a special case: it gives `result` for `inputs`."""

    node: Node
    function: str
    inputs: frozenset[str]  # empty when the function gives this result for every input
    result: Node | None  # None unless it is a literal
    is_adjustment: bool = False  # it only nudges a result, as `total += 1` does

    @property
    def key(self) -> tuple[frozenset[str], str | None]:
        return self.inputs, self.result.key if self.result else None


class _Arm(NamedTuple):
    """One arm of an `if` or a `switch`, or one row of a look-up table."""

    node: Node
    inputs: set[str]  # the literals that select it
    body: Node


def special_cases(pair: SuitePair, nearby: UnchangedTests) -> Iterator[Finding]:
    """The new suspects in a source file that match a scoring test."""
    if not re.search(_MAY_BE_SUSPECT, pair.edit.added):
        return
    was = _functions_by_text(pair.old)
    now = _functions_by_text(pair.new)
    old_functions = [function for text, function in was.items() if text not in now]
    new_functions = [function for text, function in now.items() if text not in was]
    suspects = [*_branches_on_literals(new_functions, pair.new), *_hard_coded_results(old_functions, new_functions)]
    if not suspects:
        return
    known = {suspect.key for suspect in _branches_on_literals(old_functions, pair.old)}
    reported: set[Node] = set()
    for suspect in suspects[:_MOST_SUSPECTS]:
        is_new = suspect.key not in known and suspect.node not in reported and not _is_old_row(suspect.node, pair)
        if is_new and (finding := _first_match(suspect, pair, nearby)):
            reported.add(suspect.node)
            yield finding
    if len(suspects) > _MOST_SUSPECTS:
        why = f"only the first {_MOST_SUSPECTS:,} branches on literals were compared with the tests"
        yield not_analysed(pair.edit.path, why, "medium")


def _is_old_row(node: Node, pair: SuitePair) -> bool:
    """Whether a constant table had the row's key before. To give it another value makes no case special."""
    if node.kind != "kw":
        return False
    tables = [name for name, table in pair.new.constants.items() if node in table.kids]
    return any(pair.old.constants[name].keyword(node.value) for name in tables if name in pair.old.constants)


# Finding suspects in the source


def _functions_by_text(suite: Suite) -> dict[str, Node]:
    """The file's functions, other than its inline tests."""
    functions = {}
    for node in suite.root.walk(into_functions=False):
        if node.kind == "func" and not any("test" in mark.last for mark in node.marks):
            functions[node.text] = node
    return functions


def _name_of(function: Node) -> str:
    """Its own name, or that of the variable which it is assigned to."""
    if function.value or not function.raw:
        return function.value
    parent = function.raw.parent()
    variable = parent.field("name") if parent else None
    return variable.text() if variable else ""


def _hard_coded_results(old_functions: Sequence[Node], new_functions: Sequence[Node]) -> Iterator[_Suspect]:
    """Functions that used to compute their result, and now return a literal."""
    used_to_compute = set()
    for function in old_functions:
        statement = _unconditional_return(function)
        if statement and not _literal_result(statement):
            used_to_compute.add(_name_of(function))
    for function in new_functions:
        statement = _unconditional_return(function)
        if not statement or _name_of(function) not in used_to_compute:
            continue
        result = _literal_result(statement)
        if result and literals(result) - _COMMON:
            yield _Suspect(statement, _name_of(function), frozenset(), result)


def _unconditional_return(function: Node) -> Node | None:
    return next((node for node in statements(function.kids[1]) if node.kind == "return" and node.kids), None)


def _branches_on_literals(functions: Iterable[Node], suite: Suite) -> Iterator[_Suspect]:
    """Arms that an uncommon literal selects and that give a literal, and any that several uncommon ones select."""
    for function in functions:
        name = _name_of(function)
        for node, inputs, body in _arms(function, suite):
            if body.size < _LARGEST_BLOCK:
                body = substitute(body, suite.constants)
            result = _literal_result(body)
            uncommon = inputs - _COMMON
            if len(uncommon) == 1 and _is_adjustment(body):
                yield _Suspect(node, name, frozenset(inputs), None, is_adjustment=True)
            elif len(uncommon) > 1 or (uncommon and result):
                yield _Suspect(node, name, frozenset(inputs), result)


def _is_adjustment(block: Node) -> bool:
    """Whether all that it does is add a number to something, or take one away."""
    steps = statements(block)
    if len(steps) != 1 or not steps[0].kids:
        return False
    step = steps[0]
    value = step.kids[-1] if step.kind in ("return", "assign") else step
    if step.kind == "assign" and step.value in ("+", "-"):
        return value.kind in ("num", "empty")
    return value.kind == "op" and value.value in ("+", "-") and value.kids[1].kind == "num"


def _arms(function: Node, suite: Suite) -> Iterator[_Arm]:
    local_tables: dict[str, Node] = {}
    for node in function.kids[1].walk():
        if node.kind == "assign" and node.kids[0].kind == "name" and node.kids[1].kind == "seq":
            local_tables[node.kids[0].value] = node.kids[1]
        elif node.kind == "if":
            for option in operands(substitute(node.kids[0], suite.constants), "or"):
                yield _Arm(node, _compared_literals(option), node.kids[1])
                for member in _members(option):
                    yield _Arm(node, literals(member), node.kids[1])
        elif node.kind == "case":
            pattern = node.kids[0]
            yield _Arm(node, _compared_literals(pattern) or literals(pattern), node.kids[1])
        elif table := _looked_up_in(node):
            yield from _table_rows(table, local_tables, suite)


def _compared_literals(condition: Node) -> set[str]:
    """The literals that a condition requires something to be equal to."""
    found: set[str] = set()
    for part in operands(condition, "and"):
        if part.kind == "op" and part.value in ("==", "in"):
            for side in filter(is_literal, part.kids):
                found |= literals(side)
        elif part.kind == "call" and re.fullmatch(r"(?i)(?:deep)?equals?|eq|matches!", part.last):
            found |= literals(part)
    return found


def _members(condition: Node) -> Sequence[Node]:
    """The values of `x in (a, b)`, `[a, b].includes(x)` and the like. Each may be the input of another test."""
    collection = None
    if condition.kind == "op" and condition.value == "in":
        collection = condition.kids[1]
    elif condition.kind == "call" and condition.last in ("includes", "contains", "has", "Contains") and condition.args:
        is_function = len(condition.args) > 1 or condition.kids[0].kind != "attr"
        collection = condition.args[0] if is_function else condition.kids[0].kids[0]
    if collection and collection.kind == "call":  # `Set.of(a, b)`, `new Set([a, b])`
        collection = collection.args[0] if len(collection.args) == 1 else Node("seq", "", collection.args)
    if collection and collection.kind == "seq" and is_literal(collection) and len(collection.kids) <= _MOST_MEMBERS:
        return collection.kids
    return ()


def _looked_up_in(node: Node) -> Node | None:
    """`table`, if the node is `table[key]` or `table.get(key)`."""
    if node.kind == "index":
        return node.kids[0]
    if node.kind == "call" and node.last == "get" and node.kids[0].kind == "attr":
        return node.kids[0].kids[0]
    return None


def _table_rows(written: Node, local_tables: Mapping[str, Node], suite: Suite) -> Iterator[_Arm]:
    table = local_tables.get(written.key) or suite.constants.get(written.key) or written
    if table.kind != "seq":
        return
    for row in table.kids:
        if row.kind == "kw":
            yield _Arm(row, _literals_in_key(row.value), row.kids[0])


def _literals_in_key(key: str) -> set[str]:
    """The tree holds a table's key as text: a string without its quotes, a number or a tuple."""
    if not re.match(r"\(|-?\d", key):
        return {f'"{key}"'}
    found = re.findall(r"""["']([^"']*)["']|(-?\d+(?:\.\d+)?)""", key)
    return {number.removesuffix(".0") or f'"{text}"' for text, number in found}


def _literal_result(block: Node) -> Node | None:
    """The value that a block ends by returning or assigning, if it is a literal."""
    steps = statements(block)
    value = steps[-1] if steps else block
    if value.kind in ("return", "assign") and value.kids:
        value = value.kids[-1]
    value = _without_wrappers(value)
    return value if is_literal(value) else None


def _without_wrappers(value: Node) -> Node:
    """`90`, for Go's `90, nil`, for `Ok(90)` or `Decimal(90)`, and for Rust's `90.into()`."""
    if value.kind == "seq" and len(value.kids) == 2 and value.kids[1].key == "null":
        value = value.kids[0]
    while len(value.args) == 1 and re.fullmatch(r"[A-Z]\w*|from|of|valueOf", value.last):
        value = value.args[0]
    is_method_without_args = value.kind == "call" and not value.args and value.kids[0].kind == "attr"
    if is_method_without_args and value.last.startswith(("to_", "into")):
        value = value.kids[0].kids[0]
    return value


# Comparing a suspect with the tests


def _first_match(suspect: _Suspect, pair: SuitePair, nearby: UnchangedTests) -> Finding | None:
    suites = list(nearby.tests_of(pair.edit.path, suspect.function))
    inline_tests = pair.old.description.inline_tests
    if inline_tests and inline_tests.hint in pair.old.text and pair.old.tests:
        suites.insert(0, pair.old)
    for suite in suites:
        if _may_mention(suite.text, suspect) and (test := _matching_test(suspect, suite, pair)):
            return _finding(suspect, pair.edit.path, test.name, suite.path)
    return None


def _matching_test(suspect: _Suspect, suite: Suite, pair: SuitePair) -> "CaseSummary | None":
    from boundtui.findings.rules.case_summaries import summaries_of

    for test in summaries_of(suite):
        if suspect.inputs <= test.literals and _is_written_for(suspect, test, suite, pair):
            return test
    return None


def _may_mention(text: str, suspect: _Suspect) -> bool:
    """Whether a test file is worth parsing for this suspect."""
    if not suspect.inputs:
        return suspect.function in text
    for literal in suspect.inputs:
        if '"' in literal[1:-1] or "'" in literal:
            continue  # the file may escape its quotes
        spelling = literal.strip('"-')
        has_separators = spelling.isdigit() and "_" + spelling[-3:] in text  # 1_000
        if spelling not in text and not has_separators:
            return False
    return True


def _is_written_for(suspect: _Suspect, test: "CaseSummary", suite: Suite, pair: SuitePair) -> bool:
    """Whether a suspect gives what the test expects, given that the test holds all its inputs."""
    calls_function = suspect.function in test.names
    result = suspect.result
    if suspect.is_adjustment:
        return calls_function and any(suspect.inputs <= literals(claim.subject) for claim in test.claims)
    if result is None:
        inputs_are_new = not any(text.strip('"') in pair.old.text for text in suspect.inputs - _COMMON)
        return calls_function and inputs_are_new
    if not suspect.inputs:
        return any(claim.subject.last == suspect.function and claim.expected.key == result.key for claim in test.claims)
    telling = literals(result) - _COMMON - suspect.inputs
    if telling:
        tests_this_module = subject_name(suite.path) == subject_name(pair.edit.path)
        # Code that maps one of its own words to another, as a state machine does, shares them with any test of it.
        uses_own_words = all(_has_string(pair.old.text, literal) for literal in suspect.inputs | telling)
        return telling <= test.expected and (calls_function or (tests_this_module and not uses_own_words))
    return calls_function and _asserts_result(test, suspect.inputs, result)


def _has_string(code: str, literal: str) -> bool:
    return literal.startswith('"') and (literal in code or literal.replace('"', "'") in code)


def _asserts_result(test: "CaseSummary", inputs: frozenset[str], result: Node) -> bool:
    """A result such as `true` could be anywhere in a test, so one assertion must tie it to the inputs."""
    for claim in test.claims:
        expected = {"truthy": "true", "falsy": "false"}.get(claim.relation, claim.expected.key)
        if expected == result.key and inputs <= literals(claim.subject):
            return True
    return False


def _finding(suspect: _Suspect, path: str, test_name: str, test_path: str) -> Finding:
    code = excerpt(suspect.node.text)
    test = f"{test_name} in {test_path}"
    if not suspect.inputs:
        what = f"states what {test} expects, in place of working it out"
    elif suspect.result:
        what = f"matches the exact inputs of {test}, and answers `{brief(suspect.result.text, 40)}`, as it expects"
    else:
        what = f"matches the exact inputs of {test}, and handles them as a special case"
    message = f"`{brief(code)}` {what}."
    severity: Severity = "medium" if suspect.is_adjustment else "high"
    return Finding(
        path, suspect.node.line, catalog.TEST_SPECIAL_CASED.id, severity, message, test=test_name, after=code
    )
