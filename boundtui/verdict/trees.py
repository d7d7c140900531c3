"""The start of a review, with some of its changes, as a git tree."""

from collections.abc import Sequence

from boundtui.errors import BoundError
from boundtui.repo.attributes.convert import to_blob
from boundtui.repo.attributes.rules import Conversion, conversions_under
from boundtui.repo.git import Repo
from boundtui.repo.objects import OTHER, SUBMODULE, TreeEntry, blob_id
from boundtui.repo.worktree.files import read_file
from boundtui.repo.writing import write_blob, write_tree
from boundtui.verdict.review import Change, Review


def tree_with(review: Review, changes: Sequence[Change], writer: Repo, *, earlier_edits: bool = True) -> str:
    """Write the start's tree with these changes, and return its id. New objects go wherever `writer` puts them.

    Secrets stay as they were committed. With `earlier_edits`, what was uncommitted at the seal goes in too.
    A file under a filter, such as LFS, goes in as it is on disk, since no filter is ever run.
    """
    start = review.basis.start
    differences = {change.path: change.difference for change in changes if not change.withheld}
    earlier = {}
    if earlier_edits:
        for path, layers in start.earlier.items():
            if path not in differences and not review.bounds.is_secret(path):
                earlier[path] = layers.file_entry
    conversions = conversions_under(review.contents.repo, start.rules, [*differences, *earlier])

    edits: dict[str, TreeEntry | None] = {}
    for path, entry in earlier.items():
        if path in start.absent:
            edits[path] = entry
        else:
            edits[path] = store_reviewed_file(writer, path, entry, conversions[path], review.contents.kept(path))
    for path, difference in differences.items():
        after = difference.after
        if difference.where == "file" or (after and after.mode == OTHER):
            edits[path] = store_reviewed_file(writer, path, after, conversions[path])
        else:
            edits[path] = after
    return write_tree(writer, start.tree, edits)


def store_reviewed_file(
    writer: Repo, path: str, entry: TreeEntry | None, conversion: Conversion, copy: bytes | None = None
) -> TreeEntry | None:
    """Write the blob of a file that was reviewed as `entry`, from the seal's `copy` or else from the disk."""
    if entry is None or entry.mode == OTHER:
        return None
    if entry.mode == SUBMODULE:
        return TreeEntry(SUBMODULE, entry.submodule_commit)
    if not entry.is_file:
        conversion = Conversion()
    try:
        data = read_file(writer.root, path) if copy is None else copy
    except OSError:
        raise _changed_since_review(path) from None
    blob = to_blob(data, conversion)
    id_is_known = not conversion.filter and not entry.is_unread
    if id_is_known and blob_id(writer, blob) != entry.id:
        raise _changed_since_review(path)
    return TreeEntry(entry.mode, write_blob(writer, blob))


def _changed_since_review(path: str) -> BoundError:
    return BoundError(
        f"{path} is no longer what was reviewed, and no copy of it was kept.",
        "Wait until nothing is writing to the worktree, then try again.",
    )
