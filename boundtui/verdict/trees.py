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
    """Secrets stay as they were committed. New objects go wherever `writer` puts them.

    A file under a filter, such as LFS, goes in as it is on disk, since no filter is ever run.
    """
    start, root = review.basis.start, review.repo.root
    taken = {change.path: change.difference for change in changes if not change.withheld}
    earlier = {
        path: was.file
        for path, was in (start.earlier.items() if earlier_edits else ())
        if path not in taken and not review.judges.is_secret(path)
    }
    conversions = conversions_under(review.contents.repo, start.rules, [*taken, *earlier])

    def stored(path: str, entry: TreeEntry | None, data: bytes | None) -> TreeEntry | None:
        if entry is None or entry.mode == OTHER:
            return None
        if entry.mode == SUBMODULE:
            return TreeEntry(SUBMODULE, entry.submodule_commit)
        conversion = conversions[path] if entry.is_file else Conversion()
        try:
            blob = to_blob(read_file(root, path) if data is None else data, conversion)
        except OSError:
            raise _moved_on(path) from None
        if not conversion.filter and not entry.is_unread and blob_id(writer, blob) != entry.id:
            raise _moved_on(path)
        return TreeEntry(entry.mode, write_blob(writer, blob))

    edits: dict[str, TreeEntry | None] = {}
    for path, file in earlier.items():
        if file and path in start.absent:
            edits[path] = file.entry
        else:
            edits[path] = stored(path, file and file.entry, review.contents.kept(path))
    for path, difference in taken.items():
        on_disk = difference.where == "file" or (difference.after and difference.after.mode == OTHER)
        edits[path] = stored(path, difference.after, None) if on_disk else difference.after
    return write_tree(writer, start.tree, edits)


def _moved_on(path: str) -> BoundError:
    return BoundError(
        f"{path} is no longer what was reviewed, and no copy of it was kept.",
        "Wait until nothing is writing to the worktree, then try again.",
    )
