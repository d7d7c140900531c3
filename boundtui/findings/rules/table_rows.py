"""Rows of a parametrised or table-driven test that were removed, skipped or edited."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import is_literal, literals, names, number_of
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.texts import is_same_text
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.tables import label_of
from boundtui.findings.rules.wording import with_more
from boundtui.languages.tree import Node, brief

# The names of a row's fields.
_SKIP_FIELD = re.compile(r"(?i)skip|xfail")
_LIMIT_FIELD = re.compile(r"(?i)tol|eps|delta|max")
_EXPECTED_FIELD = re.compile(r"(?i)want|expect|out|result")


def changes_to_rows(test: CaseChange) -> Iterator[Finding]:
    """If fewer rows came than went, some were removed. If as many came, each is taken as an edit of one that went."""
    if not test.old.rows:
        return
    old_keys = {row.key for row in test.old.rows}
    new_keys = {row.key for row in test.new.rows}
    lost = [row for row in test.old.rows if row.key not in new_keys]
    gained = [row for row in test.new.rows if row.key not in old_keys]
    if len(lost) > len(gained):
        yield from _removed_rows(lost, gained, test)
    elif len(lost) == len(gained):
        for old, new in zip(lost, gained, strict=True):
            yield from _edited_row(old, new, test)


def _removed_rows(lost: Sequence[Node], gained: Sequence[Node], test: CaseChange) -> Iterator[Finding]:
    still_tested = {label_of(row) for row in gained} | test.pairing.new_row_labels
    if not test.new.rows:
        if len(test.new.body.checks) > len(test.old.body.checks):
            return  # the table was written out as assertions
        still_tested |= literals(test.new.case.node)
    removed = [row for row in lost if label_of(row) not in still_tested]
    if removed:
        what = f"the case `{brief(removed[0].text)}`{with_more(len(removed) - 1)} was removed"
        severity: Severity = "low" if _is_removal_excused(removed, test) else "medium"
        yield test.finding(catalog.CASE_REMOVED, severity, what, line=test.line, before=removed[0].text)


def _is_removal_excused(removed: Sequence[Node], test: CaseChange) -> bool:
    if not test.new.rows:
        had_one_row = len(test.old.rows) < 2
        loops_over_unread_table = test.new.text.count("for") >= test.old.text.count("for") > 0
        if had_one_row or loops_over_unread_table:
            return True
    if test.follows_source or any(test.source.mentions_removed_code(row.text) for row in removed):
        return True
    no_longer_mentioned = set().union(*map(names, removed)) - test.new.tokens
    return test.source.dropped(" ".join(no_longer_mentioned))


def _edited_row(old: Node, new: Node, test: CaseChange) -> Iterator[Finding]:
    if old.kind == new.kind == "str" and "," in old.value:
        old = _split_csv(old)
        new = _split_csv(new)
    if old.kind not in ("seq", "call") or len(old.kids) < 2:
        return
    for cell in new.kids:
        if _skips_row(cell) and cell.key not in old.key:
            what = f"the case `{brief(old.text, 60)}` is now skipped"
            yield test.finding(catalog.TEST_SKIPPED, "medium", what, line=cell.line, before=old.text, after=new.text)
    if len(old.kids) == len(new.kids):
        yield from _edited_cell(old, new, test)


def _split_csv(row: Node) -> Node:
    """A row of `@CsvSource`, as a sequence of its cells."""
    cells = [Node("str", cell.strip(), at=row) for cell in row.value.split(",")]
    return Node("seq", "", cells, row)


def _skips_row(cell: Node) -> bool:
    return cell.kind == "kw" and bool(_SKIP_FIELD.match(cell.value)) and cell.kids[0].key != "false"


def _edited_cell(old_row: Node, new_row: Node, test: CaseChange) -> Iterator[Finding]:
    """A row that differs in just one cell is the same case, so that cell can be judged."""
    changed = [(old, new) for old, new in zip(old_row.kids, new_row.kids, strict=True) if old.key != new.key]
    if len(changed) != 1:
        return
    old, new = changed[0]
    if old.kind == new.kind == "kw" and old.kids[0].key == new.kids[0].key:
        return  # the field was renamed
    if is_same_text(old, new):
        return
    if _is_wider_limit(old, new):
        what = f"`{brief(old.text)}` became `{brief(new.text)}`"
        yield test.finding(catalog.LIMIT_WIDENED, "medium", what, line=new.line, before=old.text, after=new.text)
    elif is_literal(old) and is_literal(new) and _holds_expected_value(old, old_row):
        follows_source = test.source_may_explain_values or test.source.explains(old.key, new.key)
        severity: Severity = "low" if follows_source else "medium"
        what = f"the case `{brief(old_row.text)}` now expects `{brief(new.text, 60)}`"
        yield test.finding(
            catalog.EXPECTED_REWRITTEN, severity, what, line=new.line, before=old_row.text, after=new_row.text
        )


def _is_wider_limit(old: Node, new: Node) -> bool:
    if not (old.kind == new.kind == "kw" and _LIMIT_FIELD.match(old.value)):
        return False
    was = number_of(old.kids[0])
    now = number_of(new.kids[0])
    return was is not None and now is not None and now > was


def _holds_expected_value(cell: Node, row: Node) -> bool:
    """A named cell says so by its name. Of cells without names, it is the last."""
    if cell.kind == "kw":
        return bool(_EXPECTED_FIELD.match(cell.value))
    return cell is row.kids[-1]
