"""Whether a branch is merged already, would merge cleanly, or would conflict."""

from typing import Literal

from boundtui.repo.git import Repo
from boundtui.repo.history import changes_along
from boundtui.repo.merging import merge_trees, merging_repo, removed_paths
from boundtui.repo.objects import EntryPairs, TreeEntry, diff_trees
from boundtui.repo.revisions import tree_of
from boundtui.verdict.as_merged import folders_clash
from boundtui.verdict.review import Review

MergeState = Literal["open", "conflicts", "merged"]

_MOST_SQUASHES_TRIED = 4


def merge_state(review: Review) -> MergeState:
    """Of a range of commits. A squash or a rebase counts as a merge, also once the base has edited those lines."""
    repo, basis = review.repo, review.basis
    if basis.tip is None or basis.head is None:
        return "open"
    if basis.head == basis.base:
        return "merged"
    if not basis.has_base_moved or not review.changes:
        return "open"
    fork = basis.start.tree
    tip = tree_of(repo, basis.tip)
    moved = diff_trees(repo, fork, tip)
    ours = diff_trees(repo, fork, basis.head)
    if moved.keys().isdisjoint(ours) and not folders_clash(review.changes, moved, removed_paths(repo, fork, tip)):
        return "open"
    head = tree_of(repo, basis.head)
    with merging_repo(repo) as scratch:
        merged = merge_trees(scratch, fork, tip, head)
        if merged.tree == tip and not merged.conflicts:
            return "merged"
        if _was_taken_in(scratch, fork, head, ours, changes_along(repo, basis.base, basis.tip, list(ours))):
            return "merged"
    return "conflicts" if merged.conflicts else "open"


def _was_taken_in(scratch: Repo, fork: str, head: str, ours: EntryPairs, history: dict[str, EntryPairs]) -> bool:
    """Whether some commit in the base's `history` held all of the branch's edits."""
    entries: dict[str, TreeEntry | None] = {}
    squashes = []
    for commit, changed in history.items():
        entries.update({path: new for path, (_, new) in changed.items() if path in ours})
        if entries == {path: new for path, (_, new) in ours.items()}:
            return True
        if changed.keys() >= ours.keys():
            squashes.append(commit)
    for commit in squashes[:_MOST_SQUASHES_TRIED]:
        tree = tree_of(scratch, commit)
        merged = merge_trees(scratch, fork, tree, head)
        if merged.tree == tree and not merged.conflicts:
            return True
    return False
