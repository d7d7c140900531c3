"""A tree with another branch's changes merged in. No merge driver runs, and no ref or file is touched."""

from boundtui.paths import folders_above
from boundtui.repo.git import Repo
from boundtui.repo.objects import EntryPairs, diff_trees
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.writing import commit_tree, write_tree

_CONFLICT = 1
_NO_WRITE_TREE = (128, 129)  # git before 2.38 does not know the flag


def tree_merged(writer: Repo, fork: str, ours: str, theirs: str) -> str | None:
    """The merge of two trees that both come from the tree `fork`. None on a conflict.

    `writer` comes from `writing_into`. Where both changed one path, git before 2.38 always finds a conflict.
    """
    our_changes = diff_trees(writer, fork, ours)
    their_changes = diff_trees(writer, fork, theirs)
    if not _overlap(our_changes, their_changes):
        return write_tree(writer, theirs, {path: new for path, (_, new) in our_changes.items()})
    with shadow_repo(writer) as shadow:
        root = commit_tree(shadow, fork, [], "fork")
        sides = [commit_tree(shadow, tree, [root], "side") for tree in (ours, theirs)]
        output = shadow.line("merge-tree", "--write-tree", "--name-only", *sides, ok=(0, _CONFLICT, *_NO_WRITE_TREE))
    tree, _, conflicts = output.partition("\n")
    return tree if tree and not conflicts else None


def _overlap(ours: EntryPairs, theirs: EntryPairs) -> bool:
    """Whether both change one path, or one has a file where the other has a folder."""
    for one, other in ((ours, theirs), (theirs, ours)):
        for path in one:
            if path in other or any(folder in other for folder in folders_above(path)):
                return True
    return False
