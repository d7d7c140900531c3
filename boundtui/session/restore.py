"""Putting leaks back as they were at the start, or leaving them behind on a new branch. No commit is ever rewritten."""

import stat
from collections.abc import Sequence
from dataclasses import dataclass

from boundtui.errors import BoundError
from boundtui.repo.attributes.convert import lfs_object, to_file
from boundtui.repo.attributes.rules import Conversion, conversions_under, ignored_under
from boundtui.repo.objects import EXECUTABLE, SYMLINK, TreeEntry, blob_sizes, read_blobs
from boundtui.repo.worktree.files import stat_paths
from boundtui.repo.writing import commit_tree, create_branches, free_branch_name
from boundtui.session.backup import Backup, FileContent, obstacle, replace_with_backup
from boundtui.text import count, some, visible
from boundtui.verdict.review import Change, Review
from boundtui.verdict.trees import tree_with


@dataclass(frozen=True)
class RestorePlan:
    """For the preview. Making one changes nothing."""

    review: Review
    steps: dict[str, str]  # what will be done, by path
    committed: tuple[str, ...]  # for these, offer `in_bounds_branch`
    refused: dict[str, str]  # why not, by path
    files: dict[str, FileContent | None]
    staged: dict[str, TreeEntry | None]


def plan_restore(review: Review, changes: Sequence[Change]) -> RestorePlan:
    """Only the leaks among `changes` are planned for, each with the old end of its rename, lest a file be lost."""
    asked = {path for change in changes for path in (change.path, change.old_path, change.new_path)}
    leaks = [change for change in review.leaks if change.path in asked]
    old_ends = {change.old_path for change in leaks if not change.committed}
    loose = [c for c in review.changes if not c.committed and ((c.leak and c.path in asked) or c.path in old_ends)]
    start = review.basis.start
    conversions = conversions_under(review.contents.repo, start.rules, [change.path for change in loose])
    blobs = read_blobs(review.repo, [c.difference.before.id for c in loose if c.difference.before and not c.withheld])
    # The start knows nothing of what it ignored, so such a file may well be the user's: it is only unstaged.
    users = ignored_under(review.contents.repo, start.rules, [c.path for c in loose if c.status == "added"])
    files: dict[str, FileContent | None] = {}
    staged: dict[str, TreeEntry | None] = {}
    refused = {}
    for change in loose:
        path, before = change.path, change.difference.before
        places = {version.where for version in change.difference.versions}
        if path in users and "index" in places:
            places.discard("file")
        entries = [before, *(version.entry for version in change.difference.versions)]
        was = start.earlier.get(path)
        entry = was.staged if was else before
        old = before and not change.withheld and _at_start(review, path, before, blobs, conversions[path])
        if change.withheld:
            refused[path] = "a secret is never copied, so there could be no backup"
        elif not all(one.is_blob for one in entries if one):
            refused[path] = "a submodule, a conflict or a special file; use git for it"
        elif ("file" in places and before and not old) or (
            "index" in places and entry and not blob_sizes(review.repo, [entry.id])
        ):
            refused[path] = "its content at the start is not to be had without a filter, or was not kept"
        else:
            files |= {path: old or None} if "file" in places else {}
            staged |= {path: entry} if "index" in places else {}
    removed = {path for path, file in files.items() if file is None}
    for path, file in list(files.items()):
        if file and (blocker := obstacle(review.repo.root, path, removed)):
            refused[path] = f"{blocker} is in the way"
            del files[path]
            staged.pop(path, None)
    steps = {
        change.path: _step(change, change.path in files, change.path in staged)
        for change in loose
        if change.path not in refused
    }
    return RestorePlan(review, steps, tuple(c.path for c in leaks if c.committed), refused, files, staged)


def restore(plan: RestorePlan) -> Backup:
    """`backup.undo` takes it back."""
    if not plan.steps:
        raise BoundError(
            "There is nothing here that can be restored.", "For a committed leak, make an in-bounds branch."
        )
    return replace_with_backup(plan.review.repo, plan.files, plan.staged)


def in_bounds_changes(review: Review) -> list[Change]:
    """A rename is kept or left whole: half of one would lose a file."""
    leaked = {change.path for change in review.leaks}
    return [c for c in review.changes if not c.withheld and leaked.isdisjoint((c.path, c.old_path, c.new_path))]


def in_bounds_branch(review: Review) -> str:
    """A new branch from the start, with one commit that holds only the in-bounds changes. Returns its name."""
    repo, basis, kept = review.repo, review.basis, in_bounds_changes(review)
    if not review.trusted or not kept:
        raise BoundError("No change is inside a write set.", "There is nothing to put on a branch.")
    on_disk = [change.path for change in kept if change.difference.where == "file" and change.difference.after]
    conversions = conversions_under(review.contents.repo, basis.start.rules, on_disk)
    if filtered := [path for path in on_disk if conversions[path].filter]:
        raise BoundError(
            f"Git stores {some(filtered)} through a filter, which boundtui never runs.",
            "Commit the change, then review it with --head.",
        )
    source = basis.head_name or basis.branch or "HEAD"
    left = len(review.changes) - len(kept)
    message = f"Keep the in-bounds part of {visible(review.ticket or source)}\n\nLeft out: {count(left, 'file')}.\n"
    commit = commit_tree(repo, tree_with(review, kept, repo, earlier_edits=False), [basis.base], message)
    spelled = "".join(char if char.isalnum() or char in "_-" else "-" for char in source)
    name = free_branch_name(repo, f"in-bounds/{spelled}")
    create_branches(repo, {name: commit})
    return name


def _at_start(
    review: Review, path: str, entry: TreeEntry, blobs: dict[str, bytes], conversion: Conversion
) -> FileContent | None:
    permissions = None if entry.mode == SYMLINK else 0o777 if entry.mode == EXECUTABLE else 0o666
    now = stat_paths(review.repo.root, [path]).get(path)
    if permissions and now and stat.S_ISREG(now.st_mode):  # a private file stays private
        permissions &= now.st_mode | (now.st_mode & 0o444) >> 2
    data = review.contents.kept(path) if path in review.basis.start.earlier else None
    if data is None and entry.id in blobs:
        data = blobs[entry.id]
        if entry.is_file and conversion.filter == "lfs" and (id := lfs_object(data)):
            stored = review.repo.common_dir / "lfs" / "objects" / id[:2] / id[2:4] / id
            data = stored.read_bytes() if stored.is_file() else None
        elif entry.is_file:
            data = None if conversion.filter not in ("", "lfs") else to_file(data, conversion)
    return None if data is None else FileContent(data, permissions)


def _step(change: Change, on_disk: bool, in_index: bool) -> str:
    if not on_disk:
        return "unstage"
    verb = {"added": "remove", "deleted": "bring back", "modified": "put back"}[change.status]
    return verb + " and unstage" * in_index
