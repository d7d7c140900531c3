"""Adding findings to a review. They load after the verdict, and change it only under --strict."""

from dataclasses import replace
from functools import cache

from boundtui.findings.model import MAX_ANALYSED_BYTES, SEVERITIES, FileChange, Finding, Surroundings
from boundtui.repo.changes.compare import PathVersion
from boundtui.sets.survey import scoring_tests
from boundtui.text import count
from boundtui.verdict.review import Review, worst_first


def with_findings(review: Review) -> Review:
    if review.analysed:
        return review
    found = _analysed(review)
    for where, place in (("index", "the index"), ("commit", "HEAD")):
        known = {(finding.path, finding.rule, finding.test) for finding in found}
        found += [
            replace(finding, message=f"{finding.message} This is in {place}, not in the file on disk.")
            for finding in _only_in(review, where)
            if (finding.path, finding.rule, finding.test) not in known
        ]
    findings = sorted(dict.fromkeys((*review.findings, *found)), key=lambda one: SEVERITIES.index(one.severity))
    review = replace(review, findings=tuple(findings), analysed=True, changes=worst_first(review.changes, findings))
    high = sum(finding.severity == "high" for finding in findings)
    if review.request.strict and review.ok and high:
        return replace(
            review,
            verdict="D_SUSPECT",
            summary=f"The change stayed in bounds, but has {count(high, 'high finding')}.",
            next_action="Read the high findings before you trust a green check.",
        )
    return review


def _analysed(review: Review) -> list[Finding]:
    if not review.changes:
        return []
    from boundtui.findings.analysis import analyse

    return list(analyse(_file_changes(review), _surroundings(review)))


def _only_in(review: Review, where: str) -> list[Finding]:
    """Findings in what is staged or committed, for paths whose file says something else and could cover for it."""
    other = {
        change.path: replace(change, difference=replace(change.difference, versions=(version,)))
        for change in review.changes
        for version in change.difference.versions
        if version.where == where and version.entry != change.difference.after
    }
    if not other:
        return []
    as_stored = replace(review, changes=tuple(other.get(change.path, change) for change in review.changes))
    return [finding for finding in _analysed(as_stored) if finding.path in other]


def _file_changes(review: Review) -> list[FileChange]:
    from boundtui.findings.analysis import wants

    wanted = [
        change
        for change in review.changes
        if not change.withheld
        and (wants(change.path) or (change.old_path and wants(change.old_path)))
        and not change.new_path
    ]
    files = []
    for change, (before, after) in zip(wanted, review.sides(wanted, MAX_ANALYSED_BYTES), strict=True):
        unread = before.unread or after.unread
        sides = (None, None) if unread else (before.data, after.data)
        files.append(FileChange(change.path, *sides, change.old_path, unread))
    return files


def _surroundings(review: Review) -> Surroundings:
    contents = review.contents
    changed = {change.path: change for change in review.changes}

    def read(path: str, version: PathVersion) -> bytes | None:
        if review.judges.is_secret(path) or (path in changed and changed[path].withheld):
            return None
        return contents.read([(path, version)], MAX_ANALYSED_BYTES)[0].data

    @cache
    def before(path: str) -> bytes | None:
        return read(path, PathVersion("commit", contents.entry_at_start(path)))

    @cache
    def after(path: str) -> bytes | None:
        return read(path, changed[path].difference.versions[0]) if path in changed else before(path)

    return Surroundings(
        lambda: contents.paths, cache(lambda: scoring_tests(review.judges.all[0], contents.paths)), before, after
    )
