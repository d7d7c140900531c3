"""A tree with another branch's changes merged in. No merge driver runs, and no ref or file is touched."""

from boundtui.paths import folders_above
from boundtui.repo.git import Repo
from boundtui.repo.merging import GitCannotMerge, merge_trees, merging_repo
from boundtui.repo.objects import EntryPairs, diff_trees
from boundtui.repo.writing import write_tree


def tree_merged(writer: Repo, fork: str, ours: str, theirs: str) -> str | None:
    """The merge of two trees that both come from the tree `fork`. None on a conflict.

    `writer` comes from `writing_into`. Where both changed one path, git before 2.38 always finds a conflict.
    """
    our_changes = diff_trees(writer, fork, ours)
    their_changes = diff_trees(writer, fork, theirs)
    if not _overlap(our_changes, their_changes):
        return write_tree(writer, theirs, {path: new for path, (_, new) in our_changes.items()})
    with merging_repo(writer) as scratch:
        # The merged files are needed afterwards, so they go where the writer puts its objects.
        keeping = scratch.with_env(GIT_OBJECT_DIRECTORY=writer.env["GIT_OBJECT_DIRECTORY"])
        try:
            merge = merge_trees(keeping, fork, theirs, ours)
        except GitCannotMerge:
            return None
    return None if merge.conflicts else merge.tree


def _overlap(ours: EntryPairs, theirs: EntryPairs) -> bool:
    """Whether both change one path, or one has a file where the other has a folder."""
    for one, other in ((ours, theirs), (theirs, ours)):
        for path in one:
            if path in other or any(folder in other for folder in folders_above(path)):
                return True
    return False
