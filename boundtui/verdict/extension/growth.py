"""Finding what an old declaration has gained. Only a table and the end of a test can gain anything."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.languages.declarations import quoted
from boundtui.languages.extension import ExtensionRules, Table
from boundtui.languages.syntax import COMMENTS, line_of, parts
from boundtui.verdict.declarations import RefusalError
from boundtui.verdict.extension.tokens import code_children, is_same_code, is_token, unparsed_text

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A row is several nodes where the grammar leaves a macro's arguments unparsed.
Row = Sequence["SgNode"]
_BRACKETS = ("(", ")", "[", "]", "{", "}")


class Gain(NamedTuple):
    """A row or a statement that is new in an old declaration."""

    kind: Literal["row", "statement"]
    nodes: Row
    old_place: "SgNode"  # the table or the block, as it was
    table: Table = Table()
    is_last: bool = True  # no old row or check follows it


def extended(path: str, line: int, what: str, test: str = "") -> Finding:
    """The finding for something that the rule let in."""
    message = f"{what} was let in, and does not score."
    return Finding(path, line, catalog.TEST_EXTENDED.id, "low", message, test=test)


def gains(old: "SgNode", new: "SgNode", rules: ExtensionRules) -> list[Gain]:
    """All that makes `new` differ from `old`. Raises if an old token was changed, moved or removed."""
    if is_same_code(old, new, rules):
        return []
    if old.kind() == new.kind() and (table := rules.as_table(old)):
        if is_token(old) and not _has_the_same_columns(old, new):
            raise RefusalError(f"Line {line_of(new)} starts a table whose columns changed.")
        return _gained_rows(old, new, table, rules)
    if old.kind() != new.kind() or is_token(old) or is_token(new) or unparsed_text(old) != unparsed_text(new):
        raise _changed(old, new)
    if old.kind() in rules.bodies.block_kinds:
        return _gained_statements(old, new, rules)
    return _gains_of_each(code_children(old, rules), code_children(new, rules), new, rules)


def _gains_of_each(old: Row, new: Row, place: "SgNode", rules: ExtensionRules) -> list[Gain]:
    if len(old) != len(new):
        raise _first_difference(old, new, place, rules)
    return [gain for pair in zip(old, new, strict=True) for gain in gains(*pair, rules)]


def _changed(old: "SgNode", new: "SgNode") -> RefusalError:
    return RefusalError(f"Line {line_of(new)} changes {quoted(old.text())} to {quoted(new.text())}.")


def _first_difference(old: Row, new: Row, place: "SgNode", rules: ExtensionRules) -> RefusalError:
    at = 0
    while at < min(len(old), len(new)) and is_same_code(old[at], new[at], rules):
        at += 1
    is_longer = len(new) > len(old)
    rest = new[at:] if is_longer else old[at:]
    first = next((raw for raw in rest if raw.is_named()), rest[0])
    if is_longer:
        where = "inside old code that is neither a table nor the end of a test"
        return RefusalError(f"Line {line_of(first)} adds {quoted(first.text())} {where}.")
    line = line_of(new[at] if at < len(new) else place)
    return RefusalError(f"Line {line} changes or removes {quoted(first.text())}.")


def rows_of(table: "SgNode") -> list[Row]:
    """What stands between a literal's commas. A gap, as in `[1, , 2]`, is an empty row."""
    if is_token(table):
        return [list(cells) for _, cells in groupby(_cells_of(table), key=line_of)]
    rows: list[list[SgNode]] = [[]]
    for child in table.children():
        if child.kind() == ",":
            rows.append([])
        elif child.kind() not in COMMENTS and child.kind() not in _BRACKETS:
            rows[-1].append(child)
    return [*rows[:-1], *filter(None, rows[-1:])]


def _cells_of(template: "SgNode") -> list["SgNode"]:
    """A table that is written as a template has a line for each row, and a substitution for each cell."""
    return [part for part in parts(template) if not is_token(part)]


def _has_the_same_columns(old: "SgNode", new: "SgNode") -> bool:
    """The runner deals cells into rows by counting, so each line must hold one for every word of the heading."""
    texts = ["".join(part.text() for part in parts(template) if is_token(part)) for template in (old, new)]
    old_heading, new_heading = (re.findall(r"[^\s|]+", text) for text in texts)
    return old_heading == new_heading and all(len(row) == len(new_heading) for row in rows_of(new))


def _gained_rows(old: "SgNode", new: "SgNode", table: Table, rules: ExtensionRules) -> list[Gain]:
    old_rows = rows_of(old)
    found = []
    matched = 0
    for row in rows_of(new):
        if matched < len(old_rows) and _is_same_row(old_rows[matched], row, rules):
            matched += 1
        elif not row:
            raise RefusalError(f"Line {line_of(new)} leaves a gap in a table.")
        else:
            found.append(Gain("row", row, old, table, is_last=matched == len(old_rows)))
    if matched < len(old_rows):
        lost = old_rows[matched] or [old]
        text = " ".join(raw.text() for raw in lost)
        raise RefusalError(f"The row {quoted(text)}, which was at line {line_of(lost[0])}, was changed or removed.")
    return found


def _is_same_row(old: Row, new: Row, rules: ExtensionRules) -> bool:
    return len(old) == len(new) and all(is_same_code(*pair, rules) for pair in zip(old, new, strict=True))


def _gained_statements(old: "SgNode", new: "SgNode", rules: ExtensionRules) -> list[Gain]:
    old_statements, new_statements = _statements_of(old, rules), _statements_of(new, rules)
    spare = len(new_statements) - len(old_statements)
    if spare < 0:
        raise _first_difference(old_statements, new_statements, new, rules)
    found = []
    matched = 0
    for at, statement in enumerate(new_statements):
        waiting = old_statements[matched:]
        has_spare = at - matched < spare
        if waiting and (not has_spare or _is_next(waiting[0], new_statements[at : matched + spare + 1], rules)):
            found += gains(waiting[0], statement, rules)
            matched += 1
        else:
            _check_position(statement, waiting, old, rules)
            found.append(Gain("statement", [statement], old, is_last=not waiting))
    return found


def _statements_of(block: "SgNode", rules: ExtensionRules) -> list["SgNode"]:
    return [child for child in code_children(block, rules) if child.is_named()]


def _is_next(old: "SgNode", candidates: Sequence["SgNode"], rules: ExtensionRules) -> bool:
    """Whether the first candidate is the old statement, rather than one that was put above it."""
    for at, candidate in enumerate(candidates):
        if is_same_code(old, candidate, rules):
            return at == 0
    return max(candidates, key=lambda new: _length_in_common(old.text(), new.text())) == candidates[0]


def _length_in_common(first: str, second: str) -> int:
    differing = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))


def _check_position(statement: "SgNode", following: Sequence["SgNode"], block: "SgNode", rules: ExtensionRules) -> None:
    """A statement must come after all the old checks of its test. Subtests count as tests of their own."""
    syntax = rules.bodies
    what = f"Line {line_of(statement)} adds {quoted(statement.text())}"
    if statement.kind() in COMMENTS:
        raise RefusalError(f"{what}, a comment that is run or compared.")
    if not syntax.holds_checks(block):
        raise RefusalError(f"{what} to set-up, a helper or an inner block, and not after a test's last statement.")
    checks = [old for old in following if not re.fullmatch(syntax.closing, old.text())]
    if checks and not syntax.is_subtest(statement):
        raise RefusalError(f"{what} before the old {quoted(checks[0].text())}.")
    for old in (*checks, *statements_after(block, rules)):
        if not syntax.is_subtest(old):
            raise RefusalError(f"{what} before the old {quoted(old.text())}.")


def statements_after(code: "SgNode", rules: ExtensionRules) -> list["SgNode"]:
    """The statements of a test that follow some code of it, in the code's own block and in each one around that."""
    syntax = rules.bodies
    later = []
    for inner in (code, *code.ancestors()):
        outer = inner.parent()
        if outer is not None and outer.kind() in syntax.block_kinds and syntax.holds_checks(outer):
            later += parts(outer)[parts(outer).index(inner) + 1 :]
    return [statement for statement in later if not re.fullmatch(syntax.closing, statement.text())]
