"""Folds findings that are alike into one, so that routine ones do not bury the rest."""

from collections import defaultdict
from collections.abc import Collection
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
_MOST_TESTS_APART = 2
_MOST_LINES_NAMED = 8


def grouped(findings: Collection[Finding]) -> list[Finding]:
    """The first of each group stands for it, and names the lines of the others."""
    groups: dict[object, list[Finding]] = {}
    tests_by_kind: dict[object, set[str]] = defaultdict(set)
    for finding in findings:
        tests_by_kind[_kind_of(finding)].add(finding.test)
    for finding in findings:
        is_widespread = len(tests_by_kind[_kind_of(finding)]) > _MOST_TESTS_APART
        groups.setdefault(_group_of(finding, is_widespread), []).append(finding)
    return [_standing_for(first, others) for first, *others in groups.values()]


def _kind_of(finding: Finding) -> object:
    return finding.path, finding.rule, finding.severity


def _group_of(finding: Finding, is_widespread: bool) -> object:
    """A rule's findings are grouped by file, but medium ones in few tests by test. A high one stands alone."""
    if finding.rule not in _GROUPED_RULES or finding.severity == "high":
        return finding
    test = finding.test if finding.severity == "medium" and not is_widespread else ""
    return _kind_of(finding), test


def _standing_for(first: Finding, others: list[Finding]) -> Finding:
    if not others:
        return first
    lines = list(dict.fromkeys(str(other.line) for other in others))
    where = f"line {lines[0]}" if len(lines) == 1 else f"lines {some(lines, _MOST_LINES_NAMED)}"
    return replace(first, message=f"{first.message} {len(others):,} more like it, at {where}.")
