"""Reads the rows of a parametrised or table-driven test."""

import re
from collections.abc import Iterator, Mapping

from boundtui.findings.expressions import literals
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node

_ROW_MARK = r"case(\.\w+)?|test_case"  # Rust's rstest and test-case give each row a mark of its own
_MARKS_WITH_TABLE_FIRST = ("each", "for", "CsvSource", "ValueSource", "expand", "parameters")
_MARKS_OF_PROVIDERS = ("Parameters", "DataProvider")
_ASSERTING = (
    r"[aA]ssert|[eE]xpect|raises|\.Equals?\(t,|\b(?:check|verify)|\bt\.(?:Run|Error|equal|same|strict)|require\.(?!NoError)"
    r"|\b(?:want|got)\b"
)


def rows_of(case: Case, constants: Mapping[str, Node]) -> list[Node]:
    """The rows that a test runs over, whether they come from its marks or from a loop in its body."""
    rows = [Node("seq", "", mark.args, mark) for mark in case.marks if re.fullmatch(_ROW_MARK, mark.path)]
    if not case.is_test:
        rows += _provided_rows(case)
    for written in [*_tables_in_marks(case), *_tables_in_loops(case)]:
        table = written.kids[0] if written.kind == "kw" else constants.get(written.key, written)
        if table.kind == "seq":
            rows += table.kids
    return rows


def _provided_rows(helper: Case) -> list[Node]:
    """The rows that a function hands to a test, as those of JUnit and TestNG do."""
    if any(mark.last in _MARKS_OF_PROVIDERS for mark in helper.function.marks):
        tables = [node for node in helper.function.kids[1].walk() if node.kind == "seq"]
        return [row for table in tables[:1] for row in table.kids]
    if "rguments" not in helper.function.text:
        return []
    return [node for node in helper.function.walk() if node.args and node.path in ("Arguments.of", "arguments")]


def _tables_in_marks(case: Case) -> Iterator[Node]:
    for mark in case.marks:
        if mark.last == "parametrize":
            yield from mark.args[1:2]  # after the names of the parameters
        elif mark.last == "fixture":
            yield from [argument for argument in mark.args if argument.kind == "kw" and argument.value == "params"]
        elif mark.last in _MARKS_WITH_TABLE_FIRST:
            yield from mark.args[:1]


def _tables_in_loops(case: Case) -> Iterator[Node]:
    """What the test loops over in order to assert, as opposed to set something up."""
    if "for" not in case.function.text:
        return
    local_tables: dict[str, Node] = {}
    for node in case.function.walk():
        if node.kind == "assign" and node.kids[0].kind == "name" and node.kids[1].kind == "seq":
            local_tables[node.kids[0].value] = node.kids[1]
        elif node.kind == "loop" and len(node.kids) > 2 and re.search(_ASSERTING, node.kids[-1].text):
            iterated = node.kids[1]
            yield local_tables.get(iterated.key, iterated)
        elif node.args and node.last == "forEach" and node.kids[0].kind == "attr" and re.search(_ASSERTING, node.text):
            iterated = node.kids[0].kids[0]
            yield local_tables.get(iterated.key, iterated)


def cells_of(row: Node) -> set[str]:
    """A row's literals. A row of `@CsvSource` is one string, whose cells may be numbers or strings."""
    found = literals(row)
    if row.kind == "str":
        for written in row.value.split(","):
            cell = written.strip(" '")
            found |= {cell, f'"{cell}"'}
    return found


def label_of(row: Node) -> str:
    """What identifies a row: its first string, or else all of it."""
    return next((node.key for node in row.walk() if node.kind == "str"), row.key)
