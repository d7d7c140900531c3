"""What a changed path held at the start, on disk and in the index."""

import stat
from collections.abc import Sequence

from boundtui.repo.attributes.convert import lfs_object, to_file
from boundtui.repo.attributes.rules import Conversion, conversions_under
from boundtui.repo.git import Repo
from boundtui.repo.objects import EXECUTABLE, SYMLINK, TreeEntry, read_blobs
from boundtui.repo.worktree.files import stat_paths
from boundtui.session.backup import FileContent
from boundtui.verdict.review import Change, Review


def original_index_entry(review: Review, change: Change) -> TreeEntry | None:
    """The user may have had something staged at the seal. Otherwise the index held the committed file."""
    at_seal = review.basis.start.earlier.get(change.path)
    if at_seal is not None:
        return at_seal.staged
    return change.difference.before


def original_files(review: Review, changes: Sequence[Change]) -> dict[str, FileContent]:
    """The files as they were on disk, by path. It leaves out new files, secrets, and what cannot be rebuilt."""
    entries: dict[str, TreeEntry] = {}
    for change in changes:
        if change.difference.before is not None and not change.withheld:
            entries[change.path] = change.difference.before
    blobs = read_blobs(review.repo, [entry.id for entry in entries.values()])
    conversions = conversions_under(review.contents.repo, review.basis.start.rules, list(entries))

    files = {}
    for path, entry in entries.items():
        data = review.contents.kept(path)  # the seal's copy, if the user had an uncommitted edit
        if data is None and entry.id in blobs:
            data = _as_checked_out(review.repo, entry, blobs[entry.id], conversions[path])
        if data is not None:
            files[path] = FileContent(data, _permissions(review, path, entry))
    return files


def _as_checked_out(repo: Repo, entry: TreeEntry, blob: bytes, conversion: Conversion) -> bytes | None:
    """What a checkout would write for a blob. None if that takes a filter program, which boundtui never runs."""
    if not entry.is_file:
        return blob
    if conversion.filter == "lfs":
        if lfs_id := lfs_object(blob):
            return _read_lfs_object(repo, lfs_id)
    elif conversion.filter:
        return None
    return to_file(blob, conversion)


def _read_lfs_object(repo: Repo, lfs_id: str) -> bytes | None:
    """None if it was never downloaded."""
    file = repo.common_dir / "lfs" / "objects" / lfs_id[:2] / lfs_id[2:4] / lfs_id
    return file.read_bytes() if file.is_file() else None


def _permissions(review: Review, path: str, entry: TreeEntry) -> int | None:
    """Those that a checkout would ask for, except that a file that is private now, or was at the seal, stays so."""
    if entry.mode == SYMLINK:
        return None
    wanted = 0o777 if entry.mode == EXECUTABLE else 0o666
    if path in review.basis.start.private:
        wanted &= 0o700
    now = stat_paths(review.repo.root, [path]).get(path)
    if now is None or not stat.S_ISREG(now.st_mode):
        return wanted
    execute_for_readers = (now.st_mode & 0o444) >> 2  # so that a script that lost its x bits gets them back
    return wanted & (now.st_mode | execute_for_readers)
