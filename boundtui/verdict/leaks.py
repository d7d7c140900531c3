"""Deciding, for each changed path, whether it is a leak. Nothing else does."""

from collections.abc import Sequence
from dataclasses import replace

from boundtui.findings.model import MAX_ANALYSED_BYTES, Finding, NewTestsResult
from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.renames import find_renames
from boundtui.repo.objects import OTHER, SUBMODULE, SYMLINK, blob_id
from boundtui.sets.bounds import WRITABLE
from boundtui.verdict.review import Change, CombinedBounds
from boundtui.verdict.symlinks import unwritable_target

_GROUP = {
    "secret": "LEAK: SECRET",
    "frozen": "LEAK: FROZEN",
    "none": "LEAK: OUT OF SCOPE",
    "read": "LEAK: READ ONLY",
    "write": "WRITE SET",
    "companion": "COMPANIONS",
}
_ONLY_IN = {"index": "changed in the index, not on disk", "commit": "changed in HEAD, not on disk"}


def classify_changes(
    differences: Sequence[Difference],
    contents: ContentReader,
    judges: CombinedBounds,
    secret_ids: set[str],
    *,
    declared: bool,
    to_now: bool,
) -> tuple[list[Change], list[Finding]]:
    """With no sets `declared`, nothing is called a leak. The findings are those for new tests."""
    by_path = {difference.path: difference for difference in differences}
    renames = find_renames(contents, differences)
    withheld = _secrets_and_copies(differences, contents, judges, secret_ids)
    withheld |= {new for new, old in renames.items() if old in withheld}
    old_paths = {new: old for new, old in renames.items() if new not in withheld}
    new_paths = {old: new for new, old in old_paths.items()}
    changes: list[Change] = []
    findings: list[Finding] = []
    for path, difference in by_path.items():
        name, reason = judges.place(path)
        scoring = bool(difference.before) and any(bounds.scores(path) for bounds in judges.all)
        change = Change(difference, name, name not in WRITABLE, reason, _GROUP[name], scoring, path in withheld)
        if not declared:
            change = replace(change, leak=False, group="CHANGED", reason="No sets are declared", scoring=False)
        elif not change.leak:
            links = (version for version in difference.versions if version.entry and version.entry.mode == SYMLINK)
            if target := next(
                filter(None, (unwritable_target(path, link, contents, by_path, judges) for link in links)), ""
            ):
                reason += f", but it links to {target}, which is not"
                change = replace(change, leak=True, group="LEAK: LINK OUT OF THE WRITE SET", reason=reason)
        elif all(bounds.may_gain_tests(path) or bounds.is_writable(path) for bounds in judges.all):
            gain = NewTestsResult("It is a copy of a secret.") if change.withheld else _gain(difference, contents)
            if gain.refusal:
                change = replace(change, reason=f"{reason}; it may only gain tests: {gain.refusal.rstrip('.')}")
            else:
                change = replace(change, leak=False, group="NEW TESTS", reason=f"{reason}; it only gained tests")
                findings += gain.findings
        more = ["a scoring test"] * change.scoring + [_ONLY_IN.get(difference.where, "")] * to_now
        reason = "; ".join(filter(None, [change.reason, *more]))
        changes.append(replace(change, reason=reason, old_path=old_paths.get(path), new_path=new_paths.get(path)))
    return changes, findings


def _secrets_and_copies(
    differences: Sequence[Difference], contents: ContentReader, judges: CombinedBounds, secret_ids: set[str]
) -> set[str]:
    secret = {d.path for d in differences if judges.is_secret(d.path)}
    ids = secret_ids | {d.after.id for d in differences if d.after and d.path in secret}
    ids.discard(blob_id(contents.repo, b""))
    return secret | {d.path for d in differences if d.after and d.after.id in ids}


def _gain(difference: Difference, contents: ContentReader) -> NewTestsResult:
    """Each version must pass: a harmless file could cover for a commit that is not."""
    from boundtui.verdict.new_tests import check_new_tests

    path, before = difference.path, difference.before
    for _, entry in difference.versions:
        if not entry or entry.mode in (SYMLINK, SUBMODULE, OTHER) or (before and before.mode != entry.mode):
            return NewTestsResult("It was deleted, or its mode or type changed.")
    wanted = [(path, version) for version in (PathVersion("commit", before), *difference.versions)]
    old, *new = read = contents.read(wanted, MAX_ANALYSED_BYTES)
    if unread := next((content.unread for content in read if content.unread), ""):
        return NewTestsResult(f"It is {unread}.")
    gains = [check_new_tests(path, old.data, data) for data in dict.fromkeys(content.data for content in new)]
    return next((one for one in gains if one.refusal), gains[0])
