"""Ways out of a test that its escapes do not show, and escapes that none of its old rows take."""

import re
from collections.abc import Iterator

from boundtui.findings.expressions import names, operands
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.escapes import NewEscape, asks_about_machine
from boundtui.findings.testmodel.checks import Escape
from boundtui.languages.tree import Node, statements

_ASKS_FOR_A_PREREQUISITE = r"(?i)version|\b(?:which|lookpath|gete?uid|short)\("
_ADMITS_TO_SKIPPING = r"(?i)\bskip|(?:not |un)support"


def unread_exits(old: CaseVersion, new: CaseVersion) -> Iterator[NewEscape]:
    """New exits that stand for a skip, from a callback or from a test whose checks cannot be read."""
    was = list(_exits_of(old))
    now = list(_exits_of(new))
    if len(now) + _count_skips(new) <= len(was) + _count_skips(old):
        return
    old_conditions = {node.kids[0].key for node in old.block.walk() if node.kind == "if"}
    old_conditions |= {guard.key for escape in was for guard in escape.guards}
    judged = {escape.node for escape in new.body.escapes if new.body.checks}
    skipped = {guard.key for escape in new.escapes if escape.kind != "return" for guard in escape.guards}
    for escape in now:
        if escape.node not in judged and not any(guard.key in old_conditions | skipped for guard in escape.guards):
            yield NewEscape(escape, "medium" if escape.guards else "high")


def _count_skips(test: CaseVersion) -> int:
    return sum(escape.kind == "skip" for escape in test.escapes)


def _exits_of(test: CaseVersion) -> Iterator[Escape]:
    steps = statements(test.block)
    opening = steps[0] if len(steps) > 1 else None
    if opening and _is_bare_exit(opening):
        yield Escape("return", (), opening)
    checks = {check.node for check in test.body.checks}
    for node in test.block.walk():
        if node.kind != "if" or not statements(node.kids[1]):
            continue
        leaving = statements(node.kids[1])[-1]
        if _is_bare_exit(leaving) and (node is opening or _stands_for_a_skip(node)) and checks.isdisjoint(node.walk()):
            yield Escape("return", (node.kids[0],), leaving)


def _is_bare_exit(step: Node) -> bool:
    return step.kind == "return" and all(kid.key == "Ok(())" for kid in step.kids)


def _stands_for_a_skip(branch: Node) -> bool:
    condition, then, _ = branch.kids
    if asks_about_machine(condition) or re.search(_ASKS_FOR_A_PREREQUISITE, condition.key):
        return True
    return bool(re.search(_ADMITS_TO_SKIPPING, then.text))


def is_for_new_rows(escape: Escape, old: CaseVersion, new: CaseVersion) -> bool:
    """Whether it is taken only where a field is set that no old row has, and all those rows stay as they were."""
    old_rows = {row.key for row in old.rows}
    if not escape.guards or not old_rows or not old_rows < {row.key for row in new.rows}:
        return False
    new_fields = _fields_of(new) - _fields_of(old) - names(old.block)
    terms = [term for guard in escape.guards for term in operands(guard, "and")]
    return any(term.kind == "attr" and term.value in new_fields for term in terms)


def _fields_of(test: CaseVersion) -> set[str]:
    return {cell.value for row in test.rows for cell in row.kids if cell.kind == "kw"}
