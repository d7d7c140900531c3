"""Deciding, for each changed path, whether it is a leak. as_merged.py asks the same of a trial merge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from boundtui.findings.model import MAX_ANALYSED_BYTES, Finding, NewTestsResult
from boundtui.languages.old_files import OldFiles
from boundtui.languages.testfiles import is_test_code
from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.renames import find_renames
from boundtui.repo.changes.secret_copies import identifying_ids
from boundtui.repo.worktree.files import LARGE
from boundtui.sets.bounds import WRITABLE
from boundtui.verdict.review import NO_SETS, Change, CombinedBounds
from boundtui.verdict.symlinks import unwritable_target


class _Rule(NamedTuple):
    """How a frozen file may change."""

    check: Callable[[str, bytes | None, bytes | None], NewTestsResult]  # given its path, and its content on each side
    may: str  # to follow "it may only"
    did: str  # to follow "it only"


_GROUP_OF_SET = {
    "secret": "LEAK: SECRET",
    "frozen": "LEAK: FROZEN",
    "none": "LEAK: OUT OF SCOPE",
    "read": "LEAK: READ ONLY",
    "write": "WRITE SET",
    "companion": "COMPANIONS",
}
_NOT_ON_DISK = {"index": "changed in the index, not on disk", "commit": "changed in HEAD, not on disk"}


def classify_changes(
    differences: Sequence[Difference],
    contents: ContentReader,
    bounds: CombinedBounds,
    secret_ids: set[str],
    *,
    declared: bool,
    to_now: bool,
) -> tuple[list[Change], list[Finding]]:
    """A change for each difference, and a finding for each new test that was let in.

    With no sets `declared`, nothing is called a leak. `to_now` says that the worktree was compared, not a commit.
    """
    by_path = {difference.path: difference for difference in differences}
    renames = find_renames(contents, differences)
    withheld = _secrets_and_copies(differences, contents, bounds, secret_ids)
    withheld.update([new for new, old in renames.items() if old in withheld])
    old_paths = {new: old for new, old in renames.items() if new not in withheld}
    new_paths = {old: new for new, old in old_paths.items()}

    old_files = OldFiles(lambda: contents.paths, partial(_texts_at_start, contents, bounds), is_test_code)
    readable = {path: difference for path, difference in by_path.items() if path not in withheld}
    changed_files = OldFiles(lambda: list(readable), partial(_texts_after, contents, readable), is_test_code)

    changes = []
    findings: list[Finding] = []
    for path, difference in by_path.items():
        change = _placed_in_its_set(difference, bounds, withheld=path in withheld)
        if not declared:
            change = replace(change, leak=False, group="CHANGED", reason=NO_SETS, scoring=False)
        elif not change.leak:
            change = _leak_if_it_links_out(change, contents, by_path, bounds)
        elif change.set == "frozen" and bounds.may_gain_tests(path):
            rule = _rule_for(path, bounds, old_files, changed_files)
            change, new_tests = _no_leak_if_it_only_gained_tests(change, contents, rule)
            findings += new_tests
        reason = _full_reason(change, to_now=to_now)
        changes.append(replace(change, reason=reason, old_path=old_paths.get(path), new_path=new_paths.get(path)))
    return changes, findings


def _secrets_and_copies(
    differences: Sequence[Difference], contents: ContentReader, bounds: CombinedBounds, secret_ids: set[str]
) -> set[str]:
    """The changed paths whose content must never be read."""
    secrets = [difference for difference in differences if bounds.is_secret(difference.path)]
    ids = identifying_ids(contents.repo, secret_ids | {secret.after.id for secret in secrets if secret.after})
    copies = [difference for difference in differences if difference.after and difference.after.id in ids]
    return {difference.path for difference in secrets + copies}


def _placed_in_its_set(difference: Difference, bounds: CombinedBounds, *, withheld: bool) -> Change:
    placement = bounds.place(difference.path)
    return Change(
        difference=difference,
        set=placement.set,
        leak=placement.set not in WRITABLE,
        reason=placement.reason,
        group=_GROUP_OF_SET[placement.set],
        scoring=difference.before is not None and bounds.scores(difference.path),
        withheld=withheld,
    )


def _leak_if_it_links_out(
    change: Change, contents: ContentReader, changed: Mapping[str, Difference], bounds: CombinedBounds
) -> Change:
    for version in change.difference.versions:
        if target := unwritable_target(change.path, version, contents, changed, bounds):
            reason = f"{change.reason}, but it links to {target}, which is not"
            return replace(change, leak=True, group="LEAK: LINK OUT OF THE WRITE SET", reason=reason)
    return change


def _rule_for(path: str, bounds: CombinedBounds, old_files: OldFiles, changed_files: OldFiles) -> _Rule:
    if bounds.may_extend_tests(path):
        from boundtui.verdict.extension.rule import check_extended_tests

        return _Rule(partial(check_extended_tests, files=old_files, changed_files=changed_files), "grow", "grew")
    from boundtui.verdict.new_tests import check_new_tests

    return _Rule(partial(check_new_tests, files=old_files), "gain tests", "gained tests")


def _no_leak_if_it_only_gained_tests(
    change: Change, contents: ContentReader, rule: _Rule
) -> tuple[Change, Sequence[Finding]]:
    result = _check_every_version(change, contents, rule)
    if result.refusal:
        return replace(change, reason=f"{change.reason}; it may only {rule.may}: {result.refusal.rstrip('.')}"), ()
    let_in = replace(change, leak=False, group="NEW TESTS", reason=f"{change.reason}; it only {rule.did}")
    return let_in, result.findings


def _check_every_version(change: Change, contents: ContentReader, rule: _Rule) -> NewTestsResult:
    """The file, the index and HEAD must each pass: a harmless file could cover for a commit that is not."""
    if change.withheld:
        return NewTestsResult("It is a copy of a secret.")
    before = change.difference.before
    for _, entry in change.difference.versions:
        if not entry or not entry.is_file or (before and before.mode != entry.mode):
            return NewTestsResult("It was deleted, or its mode or type changed.")

    versions = [PathVersion("commit", before), *change.difference.versions]
    read = contents.read([(change.path, version) for version in versions], MAX_ANALYSED_BYTES)
    for content in read:
        if content.unread:
            return NewTestsResult(f"It is {content.unread}.")

    old, *new = [content.data for content in read]
    results = [rule.check(change.path, old, data) for data in dict.fromkeys(new)]
    return next((result for result in results if result.refusal), results[0])


def _texts_at_start(contents: ContentReader, bounds: CombinedBounds, paths: Sequence[str]) -> dict[str, str]:
    """The text of files that a new test could replace part of. A secret is not read, and counts as empty."""
    from boundtui.verdict.new_tests import UnreadableFileError

    texts = dict.fromkeys(paths, "")
    readable = [path for path in paths if not bounds.is_secret(path)]
    entries = [contents.start.layers(path, contents.tree.entries.get(path)).file_entry for path in readable]
    wanted = [(path, PathVersion("commit", entry)) for path, entry in zip(readable, entries, strict=True)]
    for path, content in zip(readable, contents.read(wanted, LARGE), strict=True):
        if content.unread:
            raise UnreadableFileError(f"`{path}` is {content.unread}, so what the new test replaces there is unknown.")
        texts[path] = (content.data or b"").decode(errors="replace")
    return texts


def _texts_after(contents: ContentReader, changed: Mapping[str, Difference], paths: Sequence[str]) -> dict[str, str]:
    """The text of changed files. Where the file, the index and HEAD differ, it is all three, one after another."""
    from boundtui.verdict.new_tests import UnreadableFileError

    texts = dict.fromkeys(paths, "")
    wanted = [(path, version) for path in paths for version in changed[path].versions]
    for (path, _), content in zip(wanted, contents.read(wanted, LARGE), strict=True):
        if content.unread:
            raise UnreadableFileError(f"`{path}` is {content.unread}, so what a test imports from it is unknown.")
        texts[path] += (content.data or b"").decode(errors="replace") + "\n"
    return texts


def _full_reason(change: Change, *, to_now: bool) -> str:
    reasons = [change.reason]
    if change.scoring:
        reasons.append("a scoring test")
    if to_now and change.difference.where in _NOT_ON_DISK:
        reasons.append(_NOT_ON_DISK[change.difference.where])
    return "; ".join(reasons)
