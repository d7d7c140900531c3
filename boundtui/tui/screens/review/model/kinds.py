"""With no sets to group them by, files are grouped by what they are."""

from collections.abc import Mapping, Sequence

from boundtui.findings.generated import is_generated, is_lock_file
from boundtui.findings.model import SEVERITIES, Finding
from boundtui.findings.roles import role_of
from boundtui.languages.testfiles import is_test_code
from boundtui.sets.prose import is_prose
from boundtui.verdict.review import Change

_KINDS = ("TESTS", "RUNNER", "SOURCE", "OTHER", "DOCS", "LOCK FILES", "MOVED", "GENERATED", "DELETED")
_KIND_OF_ROLE = {
    "test": "TESTS",
    "foreign-test": "TESTS",
    "snapshot": "TESTS",
    "runner": "RUNNER",
    "source": "SOURCE",
    "foreign-source": "SOURCE",
}


def by_kind(changes: Sequence[Change], findings: Mapping[str, Sequence[Finding]]) -> dict[str, list[Change]]:
    """The kinds with the worst findings come first. A low finding, such as a new test, does not count."""
    by_path = {change.path: change for change in changes}
    kinds: dict[str, list[Change]] = {kind: [] for kind in _KINDS}
    for change in changes:
        kinds[_kind_of(change, by_path, has_findings=change.path in findings)].append(change)

    def worst(kind: str) -> int:
        severities = [finding.severity for change in kinds[kind] for finding in findings.get(change.path, ())]
        return min(map(SEVERITIES.index, [*severities, "low"]))

    return {kind: kinds[kind] for kind in sorted(kinds, key=worst) if kinds[kind]}


def _kind_of(change: Change, by_path: Mapping[str, Change], *, has_findings: bool) -> str:
    """Nothing is folded that has a finding, is a secret, or could change the scoring by going away."""
    kind = _kind_of_path(change.path)
    if has_findings or change.withheld or kind in ("TESTS", "RUNNER"):
        return kind
    if change.new_path:  # its new end shows the same diff
        return "MOVED"
    old_end = by_path.get(change.old_path or "")
    if old_end and old_end.difference.before == change.difference.after:
        return "MOVED"
    if change.status == "deleted":
        return "DELETED"
    return "GENERATED" if is_generated(change.path) else kind


def _kind_of_path(path: str) -> str:
    if is_lock_file(path):
        return "LOCK FILES"
    if kind := _KIND_OF_ROLE.get(role_of(path) or ""):
        return kind
    if is_prose(path):
        return "DOCS"
    return "TESTS" if is_test_code(path) or "tests" in path.split("/") else "OTHER"
