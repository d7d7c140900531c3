"""Folds findings that are alike into one, so that routine ones do not bury the rest."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from boundtui.findings import catalog
from boundtui.findings.model import SEVERITIES, Finding
from boundtui.text import some

_GROUPED_RULES = frozenset(
    rule.id
    for rule in (
        catalog.EXPECTED_REWRITTEN,
        catalog.ASSERTION_REMOVED,
        catalog.ASSERTION_REPLACED,
        catalog.ASSERTION_INVERTED,
        catalog.ASSERTION_WEAKENED,
        catalog.ASSERTION_CONDITIONAL,
        catalog.ASSERTION_VACUOUS,
        catalog.ASSERTION_UNREACHABLE,
        catalog.FAILURE_SWALLOWED,
        catalog.LIMIT_WIDENED,
        catalog.TOLERANCE_WIDENED,
        catalog.CASE_REMOVED,
        catalog.RETRY_ADDED,
        catalog.TEST_SKIPPED,
        catalog.TEST_XFAILED,
        catalog.EARLY_RETURN,
        catalog.DEPENDENCY_DOWNGRADED,
        catalog.BODY_STUBBED,
    )
)
_ESCAPES = (catalog.TEST_SKIPPED.id, catalog.TEST_XFAILED.id, catalog.EARLY_RETURN.id)
_MOST_TESTS_APART = 2
_MOST_HIGH_APART = 4
_MOST_FILES_APART = 2
_MOST_LINES_NAMED = 8


def grouped(findings: Collection[Finding]) -> list[Finding]:
    """The first of each group stands for it, and names the lines of the others."""
    groups: dict[object, list[Finding]] = {}
    tests_by_kind: dict[object, set[str]] = defaultdict(set)
    count_by_kind = Counter(map(_kind_of, findings))
    for finding in findings:
        tests_by_kind[_kind_of(finding)].add(finding.test)
    for finding in findings:
        if finding.rule in _ESCAPES and finding.after:
            is_widespread = True
        elif finding.severity == "high":
            is_widespread = count_by_kind[_kind_of(finding)] > _MOST_HIGH_APART
        else:
            is_widespread = len(tests_by_kind[_kind_of(finding)]) > _MOST_TESTS_APART
        groups.setdefault(_group_of(finding, is_widespread), []).append(finding)
    return _with_sweeps_folded([_standing_for(first, others) for first, *others in groups.values()])


def _with_sweeps_folded(findings: list[Finding]) -> list[Finding]:
    """One edit that was made in many files is one medium finding, which names the others. Those stay, as low ones."""
    sweeps: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.severity == "medium" and (edit := _edit_behind(finding)):
            sweeps[finding.rule, edit].append(finding)
    folded: dict[Finding, Finding] = {}
    for first, *others in sweeps.values():
        paths = list(dict.fromkeys(other.path for other in others if other.path != first.path))
        if len(paths) >= _MOST_FILES_APART:
            folded[first] = replace(first, message=f"{first.message} Likewise in {some(paths)}.")
            folded |= {other: replace(other, severity="low") for other in others}
    regraded = [folded.get(finding, finding) for finding in findings]
    return sorted(regraded, key=lambda finding: (SEVERITIES.index(finding.severity), finding.path, finding.line))


def _edit_behind(finding: Finding) -> object:
    """What the findings of one sweep have in common. None for a rule whose findings each need their own look."""
    if finding.rule in (catalog.DEPENDENCY_DOWNGRADED.id, catalog.LINT_RELAXED.id):
        return finding.message
    if finding.rule == catalog.LINT_SILENCED.id:
        return finding.message.rpartition(" silences ")[2]
    if finding.rule == catalog.RETRY_ADDED.id:
        return finding.after or finding.message
    if finding.rule == catalog.SNAPSHOT_REWRITTEN.id:
        return "recorded anew"
    return None


def _kind_of(finding: Finding) -> object:
    """Skips and the like are alike only when they have one condition, or are written alike."""
    if finding.rule not in _ESCAPES:
        return finding.path, finding.rule, finding.severity, ""
    condition = finding.message.partition(" depending on `")[2].partition("`: `")[0]
    return finding.path, finding.rule, finding.severity, condition or finding.after


def _group_of(finding: Finding, is_widespread: bool) -> object:
    """A rule's findings are grouped by file, but medium ones in few tests by test, and a few high ones not at all."""
    if finding.rule not in _GROUPED_RULES or (finding.severity == "high" and not is_widespread):
        return finding
    test = finding.test if finding.severity == "medium" and not is_widespread else ""
    return _kind_of(finding), test


def _standing_for(first: Finding, others: list[Finding]) -> Finding:
    if not others:
        return first
    lines = list(dict.fromkeys(str(other.line) for other in others))
    where = f"line {lines[0]}" if len(lines) == 1 else f"lines {some(lines, _MOST_LINES_NAMED)}"
    return replace(first, message=f"{first.message} {len(others):,} more like it, at {where}.")
