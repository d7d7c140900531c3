"""Trees, blobs and the differences between trees."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.git import Repo, RunningGit, split_nul
from boundtui.text import decode

FILE = "100644"
EXECUTABLE = "100755"
SYMLINK = "120000"
SUBMODULE = "160000"
OTHER = "other"  # what git cannot hold: a pipe, a device, something unreadable, an unmerged index entry

PATHS_PER_COMMAND = 100

RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")
_ROW = re.compile(b"[^\0]+")
_TREE_DIFF = ("diff-tree", "-r", *RAW_DIFF, "--ignore-submodules=none")


class TreeEntry(NamedTuple):
    """A mode and an object id, as in a git tree.

    Three things on disk have no object id. Their stand-ins are stored in seals and notes, so only this class spells
    them: a file that was not read, a submodule with uncommitted work, and an unmerged index entry.
    """

    mode: str
    id: str

    @classmethod
    def unread(cls, mode: str, status: os.stat_result) -> "TreeEntry":
        """A file known only by its size and times."""
        return cls(mode, f"stat:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}")

    @classmethod
    def dirty_submodule(cls, commit: str, digest_of_work: str) -> "TreeEntry":
        return cls(SUBMODULE, f"{commit}+{digest_of_work}")

    @classmethod
    def unmerged(cls) -> "TreeEntry":
        return cls(OTHER, "unmerged")

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)

    @property
    def is_blob(self) -> bool:
        return self.mode in (FILE, EXECUTABLE, SYMLINK)

    @property
    def is_unread(self) -> bool:
        return self.id.startswith("stat:")

    @property
    def is_unmerged(self) -> bool:
        return self == self.unmerged()

    @property
    def is_dirty_submodule(self) -> bool:
        return self.mode == SUBMODULE and "+" in self.id

    @property
    def submodule_commit(self) -> str:
        return self.id.partition("+")[0]

    @property
    def can_be_committed(self) -> bool:
        return self.mode != OTHER and not self.is_dirty_submodule


EntryPairs = dict[str, tuple[TreeEntry | None, TreeEntry | None]]  # the old and the new entry, by path


class Tree:
    """Every file of one tree, listed when first needed."""

    def __init__(self, repo: Repo, id: str) -> None:
        self.repo = repo
        self.id = id

    def __reduce__(self) -> tuple[type["Tree"], tuple[Repo, str]]:
        """Another process gets none of the listings."""
        return Tree, (self.repo, self.id)

    @cached_property
    def paths(self) -> list[str]:
        return split_nul(self.repo.git("ls-tree", "-r", "-z", "--name-only", self.id))

    @cached_property
    def entries(self) -> dict[str, TreeEntry]:
        return dict(self.each_entry())

    def each_entry(self) -> Iterator[tuple[str, TreeEntry]]:
        """One path at a time, for a caller that keeps less than `entries` would."""
        for row in _ROW.finditer(self.repo.git("ls-tree", "-r", "-z", self.id)):
            yield _parse_tree_row(decode(row[0]))

    def holding(self, *texts: str) -> dict[str, TreeEntry]:
        """The entries whose row in `ls-tree` holds one of the texts. Only those rows are parsed."""
        listing = self.repo.git("ls-tree", "-r", "-z", self.id)
        rows = []
        for text in texts:
            for match in re.finditer(re.escape(text.encode()), listing):
                row_start = listing.rfind(b"\0", 0, match.start()) + 1
                row_end = listing.index(b"\0", match.start())
                rows.append(decode(listing[row_start:row_end]))
        return dict(map(_parse_tree_row, rows))

    def under(self, *paths: str) -> dict[str, TreeEntry]:
        """The files at these paths, or below them, without listing the rest."""
        rows = []
        for at in range(0, len(paths), PATHS_PER_COMMAND):
            literals = [f":(literal){path}" for path in paths[at : at + PATHS_PER_COMMAND]]
            rows += split_nul(self.repo.git("ls-tree", "-r", "-z", self.id, "--", *literals))
        return dict(map(_parse_tree_row, rows))


def _parse_tree_row(row: str) -> tuple[str, TreeEntry]:
    about, _, path = row.partition("\t")
    mode, _, id = about.split(" ")
    return path, TreeEntry(sys.intern(mode), id)


def blob_id(repo: Repo, data: bytes) -> str:
    digest = blob_hasher(repo, len(data))
    digest.update(data)
    return str(digest.hexdigest())


def blob_hasher(repo: Repo, size: int) -> Any:
    """A hash that gives a blob's id, once it has been fed the blob's `size` bytes."""
    return hashlib.new(repo.object_format, b"blob %d\0" % size)


def empty_tree(repo: Repo) -> str:
    return hashlib.new(repo.object_format, b"tree 0\0").hexdigest()


def blob_sizes(repo: Repo, ids: Iterable[str]) -> dict[str, int]:
    """The size of each blob. One that the repository lacks is left out."""
    wanted = set(ids)
    if not wanted:
        return {}
    sizes = {}
    for line in repo.line("cat-file", "--batch-check", stdin=_one_to_a_line(wanted)).splitlines():
        id, kind, *size = line.split()
        if kind == "blob":
            sizes[id] = int(size[0])
    return sizes


def folder_ids(repo: Repo, commits: Iterable[str], folder: str) -> dict[str, str]:
    """The id of a folder's tree, for each of the commits that has it."""
    distinct = sorted(set(commits))
    if not distinct:
        return {}
    names = "".join(f"{commit}:{folder}\n" for commit in distinct)
    rows = map(str.split, repo.line("cat-file", "--batch-check", stdin=names.encode()).splitlines())
    return {commit: row[0] for commit, row in zip(distinct, rows, strict=True) if row[1] == "tree"}


def read_blobs(repo: Repo, ids: Iterable[str], limit: int | None = None) -> dict[str, bytes]:
    """The content of each blob. One that is missing, or larger than `limit`, is left out."""
    wanted = set(ids)
    if limit is not None:
        wanted = {id for id, size in blob_sizes(repo, wanted).items() if size <= limit}
    if not wanted:
        return {}
    output = io.BytesIO(repo.git("cat-file", "--batch", stdin=_one_to_a_line(wanted)))
    blobs = {}
    while header := output.readline():
        id, kind, *size = header.decode().split()
        if not size:  # it is missing
            continue
        data = output.read(int(size[0]))
        output.read(1)  # the newline after each object
        if kind != "blob":
            continue
        if blob_id(repo, data) != id:  # git hands over a rewritten object file without a word
            raise BoundError(f"Object {id} does not hold what its id says.", "Run `git fsck`, or clone afresh.")
        blobs[id] = data
    return blobs


def _one_to_a_line(ids: Iterable[str]) -> bytes:
    return "".join(f"{id}\n" for id in ids).encode()


def begin_tree_diff(repo: Repo, old: str, new: str) -> RunningGit:
    """Start git on `diff_trees`. Its result goes to `parse_raw`."""
    return repo.start(*_TREE_DIFF, old, new)


def diff_trees(repo: Repo, old: str, new: str) -> EntryPairs:
    return parse_raw(repo.git(*_TREE_DIFF, old, new))


def parse_raw(output: bytes) -> EntryPairs:
    """The old and new entry of each path in git's raw diff format."""
    fields = split_nul(output)
    pairs: EntryPairs = {}
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = about[1:].split()
        new = TreeEntry.unmerged() if status == "U" else _entry(new_mode, new_id)
        pairs[path] = (_entry(old_mode, old_id), new)
    return pairs


def _entry(mode: str, id: str) -> TreeEntry | None:
    return None if mode == "000000" else TreeEntry(mode, id)
