"""Putting uncommitted leaks back as they were at the start. No commit is ever rewritten.

`plan_restore` decides and changes nothing. `restore` carries the plan out, behind a backup.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from boundtui.errors import BoundError
from boundtui.paths import name_of
from boundtui.repo.attributes.rules import ignored_under
from boundtui.repo.objects import TreeEntry, blob_sizes
from boundtui.repo.worktree import virtualenvs
from boundtui.repo.worktree.editing import index_obstacles
from boundtui.session.backup import Backup, FileContent, find_obstacle, replace_with_backup
from boundtui.session.originals import original_files, original_index_entry
from boundtui.verdict.remarks import is_mid_merge
from boundtui.verdict.review import Change, Review

_SECRET = "a secret is never copied, so there could be no backup"
_NOT_A_FILE = "a submodule, a conflict or a special file; use git for it"
_NO_ORIGINAL = "the original needs a git filter to rebuild, or was not kept"
_MID_MERGE = "it may have come with the merge in progress; commit or abort that first"
_VERBS = {"added": "remove", "deleted": "bring back", "modified": "put back"}


@dataclass(frozen=True)
class RestorePlan:
    """What a restore would do, for the preview."""

    review: Review
    steps: dict[str, str]  # what will be done, in words, by path
    committed: tuple[str, ...]  # leaks that are in a commit; for these, offer `in_bounds_branch`
    refused: dict[str, str]  # why not, by path
    files: dict[str, FileContent | None]  # to write on disk; None removes the file
    staged: dict[str, TreeEntry | None]  # to write in the index; None removes the entry


@dataclass(frozen=True)
class _PathPlan:
    """Where one path has to be put back, and to what."""

    change: Change
    on_disk: bool
    in_index: bool
    original_file: FileContent | None  # None if there was no file, or if it cannot be rebuilt
    original_entry: TreeEntry | None  # None if the index had no entry

    @property
    def path(self) -> str:
        return self.change.path

    def describe(self) -> str:
        if not self.on_disk:
            return "unstage"
        verb = _VERBS[self.change.status]
        return f"{verb} and unstage" if self.in_index else verb


def plan_restore(review: Review, changes: Sequence[Change]) -> RestorePlan:
    """Plan for the leaks among `changes`."""
    leaks = _leaks_among(review, changes)
    path_plans = _plan_paths(review, _changes_to_put_back(review, leaks))
    path_plans = [plan for plan in path_plans if not _would_break_virtualenv(review, plan, path_plans)]
    refused = _refusals(review, path_plans)

    steps: dict[str, str] = {}
    files: dict[str, FileContent | None] = {}
    staged: dict[str, TreeEntry | None] = {}
    for plan in path_plans:
        if plan.path in refused:
            continue
        steps[plan.path] = plan.describe()
        if plan.on_disk:
            files[plan.path] = plan.original_file
        if plan.in_index:
            staged[plan.path] = plan.original_entry

    committed = tuple(leak.path for leak in leaks if leak.committed)
    return RestorePlan(review=review, steps=steps, committed=committed, refused=refused, files=files, staged=staged)


def restore(plan: RestorePlan) -> Backup:
    """Carry out the plan. `backup.undo` takes it back."""
    if not plan.steps:
        raise BoundError(
            "There is nothing here that can be restored.", "For a committed leak, make an in-bounds branch."
        )
    return replace_with_backup(plan.review.repo, plan.files, plan.staged)


def _leaks_among(review: Review, changes: Sequence[Change]) -> list[Change]:
    """To ask for one end of a rename is to ask for both."""
    asked: set[str | None] = set()
    for change in changes:
        asked.update((change.path, change.old_path, change.new_path))
    return [leak for leak in review.unsigned_leaks if leak.path in asked]


def _changes_to_put_back(review: Review, leaks: Sequence[Change]) -> list[Change]:
    """The uncommitted leaks, each with the old end of its rename: to remove only the new end would lose the file."""
    paths: set[str | None] = set()
    for leak in leaks:
        if not leak.committed:
            paths.update((leak.path, leak.old_path))
    return [change for change in review.changes if change.path in paths and not change.committed]


def _would_break_virtualenv(review: Review, plan: _PathPlan, plans: Sequence[_PathPlan]) -> bool:
    """Its `pyvenv.cfg` leaks only while code is planted in it. Without that file, all the rest would leak instead."""
    if name_of(plan.path) != virtualenvs.CONFIG or plan.change.status != "added" or plan.in_index:
        return False
    folder = plan.path.removesuffix(virtualenvs.CONFIG)
    root = review.repo.root
    if not folder or not virtualenvs.has_interpreter(root, folder):
        return False
    strays = set(virtualenvs.strays_in_virtualenv(root, folder))
    removed = {other.path for other in plans if other.on_disk and other.change.status == "added"}
    is_litter_otherwise = all(path in strays for path in removed if path.startswith(folder))
    return plan.path in strays and strays <= removed and is_litter_otherwise


def _plan_paths(review: Review, changes: Sequence[Change]) -> list[_PathPlan]:
    originals = original_files(review, changes)
    added = [change.path for change in changes if change.status == "added"]
    ignored = ignored_under(review.contents.repo, review.basis.start.rules, added)

    plans = []
    for change in changes:
        places = {version.where for version in change.difference.versions}
        on_disk = "file" in places
        in_index = "index" in places
        if in_index and change.path in ignored:
            # The start has no record of ignored files, so this one may well be the user's. Only unstage it.
            on_disk = False
        plan = _PathPlan(
            change=change,
            on_disk=on_disk,
            in_index=in_index,
            original_file=originals.get(change.path),
            original_entry=original_index_entry(review, change),
        )
        plans.append(plan)
    return plans


def _refusals(review: Review, plans: Sequence[_PathPlan]) -> dict[str, str]:
    """The paths that must be left alone, each with the reason."""
    if is_mid_merge(review.repo, review.basis):
        return {plan.path: _MID_MERGE for plan in plans}
    refused = {}
    for plan in plans:
        if reason := _why_not_restorable(review, plan):
            refused[plan.path] = reason

    # A path that stays may be in the way of the next.
    while blocked := _blocked(review, [plan for plan in plans if plan.path not in refused], refused):
        refused.update(blocked)
    return refused


def _blocked(review: Review, plans: Sequence[_PathPlan], refused: Collection[str]) -> dict[str, str]:
    """Those of the plans that cannot be carried out while the refused paths stay as they are."""
    blocked = {}
    staged = {plan.path: plan.original_entry for plan in plans if plan.in_index}
    for path, entry in index_obstacles(review.repo, staged).items():
        blocked[path] = f"{entry} is staged, and in the way"

    removed = {plan.path for plan in plans if plan.on_disk and plan.original_file is None}
    for plan in plans:
        if plan.change.old_path in refused:
            blocked[plan.path] = f"it was renamed from {plan.change.old_path}, which cannot be brought back"
        is_written = plan.on_disk and plan.path not in removed
        if is_written and (obstacle := find_obstacle(review.repo.root, plan.path, removed)):
            blocked[plan.path] = f"{obstacle} is in the way"
    return blocked


def _why_not_restorable(review: Review, plan: _PathPlan) -> str | None:
    if plan.change.withheld:
        return _SECRET
    if not _is_file_or_symlink_everywhere(plan.change):
        return _NOT_A_FILE
    existed = plan.change.difference.before is not None
    if plan.on_disk and existed and plan.original_file is None:
        return _NO_ORIGINAL
    if plan.in_index and plan.original_entry and not _git_has(review, plan.original_entry):
        return _NO_ORIGINAL
    return None


def _is_file_or_symlink_everywhere(change: Change) -> bool:
    """At the start, on disk and in the index, wherever the path exists at all."""
    entries = [version.entry for version in change.difference.versions]
    entries.append(change.difference.before)
    return all(entry.is_blob for entry in entries if entry is not None)


def _git_has(review: Review, entry: TreeEntry) -> bool:
    """A blob that was only ever staged is dropped by `git gc` once it leaves the index."""
    return entry.id in blob_sizes(review.repo, [entry.id])
