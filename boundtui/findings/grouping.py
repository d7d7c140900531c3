"""Folds findings that are alike into one, so that routine ones do not bury the rest."""

from collections.abc import Iterable
from dataclasses import replace

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.text import some

_GROUPED_RULES = frozenset(
    rule.id
    for rule in (
        catalog.EXPECTED_REWRITTEN,
        catalog.ASSERTION_REMOVED,
        catalog.ASSERTION_REPLACED,
        catalog.ASSERTION_INVERTED,
        catalog.ASSERTION_WEAKENED,
        catalog.CASE_REMOVED,
    )
)
_MOST_LINES_NAMED = 8


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each group stands for it, and names the lines of the others."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(_group_of(finding), []).append(finding)
    return [_standing_for(first, others) for first, *others in groups.values()]


def _group_of(finding: Finding) -> object:
    """Low findings of a rule are grouped by file, and medium ones by test. A high one stands alone."""
    if finding.rule not in _GROUPED_RULES or finding.severity == "high":
        return finding
    test = finding.test if finding.severity == "medium" else ""
    return finding.path, finding.rule, finding.severity, test


def _standing_for(first: Finding, others: list[Finding]) -> Finding:
    if not others:
        return first
    lines = list(dict.fromkeys(str(other.line) for other in others))
    where = f"line {lines[0]}" if len(lines) == 1 else f"lines {some(lines, _MOST_LINES_NAMED)}"
    return replace(first, message=f"{first.message} {len(others):,} more like it, at {where}.")
