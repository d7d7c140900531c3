"""Trees, blobs and the differences between trees."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.git import Repo, RunningGit, split_nul
from boundtui.text import decode

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
OTHER = "other"  # what git cannot hold: a pipe, a device, something unreadable, an unmerged index entry

_PATHS_PER_COMMAND = 100

RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")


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


EntryPairs = dict[str, tuple[TreeEntry | None, TreeEntry | None]]


class Tree:
    """Every file of one tree, listed at the first question."""

    def __init__(self, repo: Repo, id: str) -> None:
        self.repo = repo
        self.id = id

    @cached_property
    def paths(self) -> list[str]:
        return split_nul(self.repo.git("ls-tree", "-r", "-z", "--name-only", self.id))

    @cached_property
    def entries(self) -> dict[str, TreeEntry]:
        return _entries(split_nul(self.repo.git("ls-tree", "-r", "-z", self.id)))

    def holding(self, *texts: str) -> dict[str, TreeEntry]:
        """The entries whose line in `ls-tree` holds one of the texts. Only those are parsed."""
        listing = self.repo.git("ls-tree", "-r", "-z", self.id)
        hits = (hit.start() for text in texts for hit in re.finditer(re.escape(text.encode()), listing))
        return _entries(decode(listing[listing.rfind(b"\0", 0, at) + 1 : listing.index(b"\0", at)]) for at in hits)

    def under(self, *paths: str) -> dict[str, TreeEntry]:
        """The files at these paths, or below them, without listing the rest."""
        rows = []
        for at in range(0, len(paths), _PATHS_PER_COMMAND):
            literals = (f":(literal){path}" for path in paths[at : at + _PATHS_PER_COMMAND])
            rows += split_nul(self.repo.git("ls-tree", "-r", "-z", self.id, "--", *literals))
        return _entries(rows)


def _entries(rows: Iterable[str]) -> dict[str, TreeEntry]:
    parts = (row.partition("\t") for row in rows)
    return {path: TreeEntry(about[:6], about.rpartition(" ")[2]) for about, _, path in parts}


def blob_id(repo: Repo, data: bytes) -> str:
    digest = blob_hasher(repo, len(data))
    digest.update(data)
    return str(digest.hexdigest())


def blob_hasher(repo: Repo, size: int) -> Any:
    return hashlib.new(repo.object_format, b"blob %d\0" % size)


def empty_tree(repo: Repo) -> str:
    return hashlib.new(repo.object_format, b"tree 0\0").hexdigest()


def blob_sizes(repo: Repo, ids: Iterable[str]) -> dict[str, int]:
    """A blob that the repository lacks is left out."""
    asked = "".join(f"{id}\n" for id in set(ids)).encode()
    if not asked:
        return {}
    rows = (line.split() for line in repo.line("cat-file", "--batch-check", stdin=asked).splitlines())
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}


def read_blobs(repo: Repo, ids: Iterable[str], limit: int | None = None) -> dict[str, bytes]:
    """A blob that is missing, or larger than `limit`, is left out."""
    wanted = set(ids) if limit is None else {id for id, size in blob_sizes(repo, ids).items() if size <= limit}
    output = repo.git("cat-file", "--batch", stdin="".join(f"{id}\n" for id in wanted).encode()) if wanted else b""
    blobs, at = {}, 0
    while at < len(output):
        end = output.index(b"\n", at)
        id, kind, *size = output[at:end].decode().split()
        at = end + 1
        if not size:
            continue
        data = output[at : at + int(size[0])]
        at += len(data) + 1
        if kind == "blob":
            if blob_id(repo, data) != id:  # git hands over a rewritten object file without a word
                raise BoundError(f"Object {id} does not hold what its id says.", "Run `git fsck`, or clone afresh.")
            blobs[id] = data
    return blobs


def begin_tree_diff(repo: Repo, old: str, new: str) -> RunningGit:
    return repo.start("diff-tree", "-r", *RAW_DIFF, "--ignore-submodules=none", old, new)


def diff_trees(repo: Repo, old: str, new: str) -> EntryPairs:
    return parse_raw(begin_tree_diff(repo, old, new).result())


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
