"""Adding findings to a review. They load after the verdict, and change it only under `strict`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from boundtui.findings import catalog
from boundtui.findings.model import MAX_ANALYSED_BYTES, SEVERITIES, FileChange, Finding, Severity, Surroundings
from boundtui.findings.samples import is_test_data
from boundtui.languages.testfiles import is_test_code
from boundtui.repo.changes.compare import PathVersion, Where
from boundtui.sets.secrets import is_secret_name
from boundtui.sets.survey import scoring_tests
from boundtui.text import count
from boundtui.verdict.kept_findings import KeptFindings
from boundtui.verdict.review import Change, Review, worst_first

if TYPE_CHECKING:
    from boundtui.codegraph.codebase import Codebase

_PLACES_IN_GIT: dict[Where, str] = {"index": "the index", "commit": "HEAD"}


def with_findings(review: Review) -> Review:
    """The review with all its findings, worst first."""
    return review if review.analysed else with_these_findings(review, all_findings(review))


def all_findings(review: Review) -> list[Finding]:
    """The slow half of `with_findings`."""
    distinct = dict.fromkeys([*review.findings, *_secret_files(review), *_analyse_every_version(review)])
    return sorted(distinct, key=lambda finding: SEVERITIES.index(finding.severity))


def with_these_findings(review: Review, findings: Sequence[Finding]) -> Review:
    review = replace(review, findings=tuple(findings), analysed=True, changes=worst_first(review.changes, findings))
    high = count(len(review.unsigned_high_findings), "high finding")
    if review.strict and review.passed and review.unsigned_high_findings:
        summary = f"The change stayed in bounds, but has {high}."
        if review.signed_off:
            summary = f"The sign-off leaves {high} unsigned."
        action = "Read the high findings before you trust a green check."
        if review.signers:
            action += " A signer accepts what is right with `boundtui sign-off`."
        return replace(review, verdict="D_SUSPECT", summary=summary, next_action=action)
    return review


def _secret_files(review: Review) -> list[Finding]:
    """Files that are named as secrets, and that the change put into git. They are not read."""
    findings = []
    for change in review.changes:
        is_in_git = any(version.entry and version.where in _PLACES_IN_GIT for version in change.difference.versions)
        if is_in_git and not change.difference.before and is_secret_name(change.path):
            severity: Severity = "low" if is_test_code(change.path) or is_test_data(change.path) else "medium"
            message = "A file named like a secret was added to git. If it holds one, revoke it and take the file out."
            findings.append(Finding(change.path, 1, catalog.SECRET_COMMITTED.id, severity, message))
    return findings


def _analyse_every_version(review: Review) -> list[Finding]:
    """The files on disk, then the index and HEAD where they differ: a harmless file could cover for a commit."""
    findings = _analyse(review)
    for where, place in _PLACES_IN_GIT.items():
        known = {(finding.path, finding.rule, finding.test) for finding in findings}
        for finding in _analyse_versions_in(review, where):
            if (finding.path, finding.rule, finding.test) not in known:
                message = f"{finding.message} This is in {place}, not in the file on disk."
                findings.append(replace(finding, message=message))
    return findings


def _analyse_versions_in(review: Review, where: Where) -> list[Finding]:
    """The findings for paths whose staged or committed version is not the one that the review shows."""
    other_versions = {}
    for change in review.changes:
        for version in change.difference.versions:
            if version.where == where and version.entry != change.difference.after:
                difference = replace(change.difference, versions=(version,))
                other_versions[change.path] = replace(change, difference=difference)
    if not other_versions:
        return []
    changes = tuple(other_versions.get(change.path, change) for change in review.changes)
    return [finding for finding in _analyse(replace(review, changes=changes)) if finding.path in other_versions]


def _analyse(review: Review) -> list[Finding]:
    if not review.changes:
        return []
    kept = KeptFindings(review)
    findings = kept.load()
    if findings is not None:
        return findings
    from boundtui.findings.analysis import analyse
    from boundtui.findings.whole_change import ClearedFiles

    cleared_paths = kept.cleared_paths()
    cleared = [change for change in review.changes if change.path in cleared_paths]
    others = [change for change in review.changes if change.path not in cleared_paths]
    files_read: list[FileChange] = []

    def read(changes: Sequence[Change]) -> list[FileChange]:
        files = _file_changes(review, changes)
        files_read.extend(files)
        return files

    old_paths = {change.old_path for change in cleared if change.old_path}
    cleared_files = ClearedFiles(cleared_paths | old_paths, partial(read, cleared))
    analysis = analyse(read(others), _surroundings(review), cleared_files)
    kept.save(analysis.findings, cleared_paths | analysis.cleared, files_read)
    return list(analysis.findings)


def _file_changes(review: Review, wanted: Sequence[Change]) -> list[FileChange]:
    changes = list(filter(_should_be_read, wanted))
    files = []
    for change, (before, after) in zip(changes, review.sides(changes, MAX_ANALYSED_BYTES), strict=True):
        if unread := before.unread or after.unread:
            files.append(FileChange(change.path, None, None, change.old_path, unread))
        else:
            files.append(FileChange(change.path, before.data, after.data, change.old_path))
    return files


def _should_be_read(change: Change) -> bool:
    from boundtui.findings.analysis import wants

    if change.withheld or change.new_path:  # the old end of a rename is read with the new one
        return False
    return any(wants(path) for path in (change.path, change.old_path) if path)


def _surroundings(review: Review) -> Surroundings:
    """The rest of the repository, read only when a rule asks. Secrets are never read."""
    contents = review.contents
    changed = {change.path: change for change in review.changes}

    def read(path: str, version: PathVersion) -> bytes | None:
        if review.bounds.is_secret(path) or (path in changed and changed[path].withheld):
            return None
        [content] = contents.read([(path, version)], MAX_ANALYSED_BYTES)
        return content.data

    @cache
    def before(path: str) -> bytes | None:
        return read(path, PathVersion("commit", contents.entry_at_start(path)))

    @cache
    def after(path: str) -> bytes | None:
        if path in changed:
            return read(path, changed[path].difference.versions[0])
        return before(path)

    @cache
    def scoring() -> list[str]:
        return scoring_tests(review.bounds.all[0], contents.paths)

    @cache
    def codebase() -> "Codebase":
        from boundtui.verdict.code_graph import codebase_at_start

        return codebase_at_start(review)

    def untouched_users(path: str) -> dict[str, frozenset[str]]:
        uses = codebase().consumers([path])
        return {use.user: use.names for use in uses if use.user not in changed and use.kind != "guess"}

    return Surroundings(lambda: contents.paths, scoring, before, after, untouched_users)
