"""The rows of parametrised and table-driven tests."""

import re
from collections.abc import Iterator, Sequence, Set

from boundtui.findings.expressions import amount, is_literal, literals
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions import CaseChange
from boundtui.findings.rules.tables import label_of
from boundtui.languages.tree import Node, brief

_EXPECTED = re.compile(r"(?i)want|expect|out|result")


def changes_to_rows(
    was: Sequence[Node], now: Sequence[Node], moved: Set[str], revision: CaseChange
) -> Iterator[Finding]:
    known, kept = {row.key for row in was}, {row.key for row in now}
    lost = [row for row in was if row.key not in kept]
    gained = [row for row in now if row.key not in known]
    if len(lost) > len(gained):
        present = {label_of(row) for row in gained} | moved | (set() if now else literals(revision.new_node))
        lost = [row for row in lost if label_of(row) not in present]
        if lost and (now or len(revision.new.checks) <= len(revision.old.checks)):
            more = f" (with {len(lost) - 1} more)" if len(lost) > 1 else ""
            what = f"the case `{brief(lost[0].text)}`{more} was removed"
            excused = (not now and len(was) < 2) or any(revision.facts.went_from_source(row.text) for row in lost)
            unseen = not now and revision.new_node.text.count("for") >= revision.old_node.text.count("for") > 0
            yield revision.finding(
                revision.line, "case-removed", "low" if excused or unseen else "medium", what, lost[0].text, ""
            )
    elif len(lost) == len(gained):
        for before, after in zip(lost, gained, strict=True):
            yield from _edited(before, after, revision)


def _edited(before: Node, after: Node, revision: CaseChange) -> Iterator[Finding]:
    if before.kind == after.kind == "str" and "," in before.value:
        before, after = (
            Node("seq", "", [Node("str", cell.strip(), at=row) for cell in row.value.split(",")], row)
            for row in (before, after)
        )
    if before.kind not in ("seq", "call") or len(before.kids) < 2:
        return
    for cell in after.kids:
        if (
            cell.kind == "kw"
            and re.match(r"(?i)skip|xfail", cell.value)
            and cell.key not in before.key
            and cell.kids[0].key != "false"
        ):
            what = f"the case `{brief(before.text, 60)}` is now skipped"
            yield revision.finding(cell.line, "test-skipped", "medium", what, before.text, after.text)
    changed = [(old, new) for old, new in zip(before.kids, after.kids, strict=False) if old.key != new.key]
    if len(before.kids) != len(after.kids) or len(changed) != 1:
        return
    old, new = changed[0]
    sizes = [amount(cell.kids[0]) if cell.kind == "kw" else None for cell in (old, new)]
    if (
        sizes[0] is not None
        and sizes[1] is not None
        and sizes[1] > sizes[0]
        and re.match(r"(?i)tol|eps|delta|max", old.value)
    ):
        yield revision.finding(
            new.line, "limit-widened", "medium", f"`{brief(old.text)}` became `{brief(new.text)}`", old.text, new.text
        )
    elif (
        is_literal(old)
        and is_literal(new)
        and (_EXPECTED.match(old.value) if old.kind == "kw" else old is before.kids[-1])
    ):
        severity: Severity = "low" if revision.facts.explains(old.key, new.key) else "medium"
        what = f"the case `{brief(before.text)}` now expects `{brief(new.text, 60)}`"
        yield revision.finding(new.line, "expected-rewritten", severity, what, before.text, after.text)
