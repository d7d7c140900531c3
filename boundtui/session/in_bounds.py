"""A new branch that holds a change without its leaks. The checkout is left alone, and no commit is rewritten."""

import re
from collections.abc import Sequence

from boundtui.errors import BoundError
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.worktree.editing import file_folder_clashes
from boundtui.repo.writing import commit_tree, create_branches, free_branch_name
from boundtui.text import count, some, visible
from boundtui.verdict.review import Change, Review
from boundtui.verdict.trees import tree_with


def in_bounds_changes(review: Review) -> list[Change]:
    """The changes that go on the branch. A rename is kept or left out whole: half of one would lose a file."""
    left_out = {change.path for change in review.changes if change.is_unsigned_leak}
    while True:
        kept = [change for change in review.changes if _can_keep(change, left_out)]
        clashes = _clashes(review, kept)
        if not clashes:
            return kept
        left_out.update(clashes)


def _can_keep(change: Change, left_out: set[str]) -> bool:
    return not change.withheld and left_out.isdisjoint((change.path, change.old_path, change.new_path))


def _clashes(review: Review, kept: Sequence[Change]) -> set[str]:
    """The new files for which git would drop a file that must stay, as it would `a` for `a/k`."""
    kept_paths = {change.path for change in kept}
    staying = [change.path for change in review.changes if change.difference.before and change.path not in kept_paths]
    added = [change.path for change in kept if change.difference.after]
    return set(file_folder_clashes(added, staying))


def in_bounds_branch(review: Review) -> str:
    """Make a branch from the start, with one commit that holds only the in-bounds changes. Returns its name."""
    kept = in_bounds_changes(review)
    if not review.trusted or not kept:
        raise BoundError("No change is inside a write set.", "There is nothing to put on a branch.")
    _require_no_filter(review, kept)

    source = review.basis.head_name or review.basis.branch or "HEAD"
    left_out = count(len(review.changes) - len(kept), "file")
    message = f"Keep the in-bounds part of {visible(review.ticket or source)}\n\nLeft out: {left_out}.\n"
    tree = tree_with(review, kept, review.repo, earlier_edits=False)
    commit = commit_tree(review.repo, tree, [review.basis.base], message)

    name = free_branch_name(review.repo, "in-bounds/" + re.sub(r"[^\w-]", "-", source))
    create_branches(review.repo, {name: commit})
    return name


def _require_no_filter(review: Review, changes: Sequence[Change]) -> None:
    """A file that is only on disk has to become a blob, which is not possible if git would filter it."""
    on_disk = [change.path for change in changes if change.difference.where == "file" and change.difference.after]
    conversions = conversions_under(review.contents.repo, review.basis.start.rules, on_disk)
    filtered = [path for path in on_disk if conversions[path].filter]
    if filtered:
        raise BoundError(
            f"Git stores {some(filtered)} through a filter, which boundtui never runs.",
            "Commit the change, then review it with --head.",
        )
