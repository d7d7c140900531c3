"""What stands at a path in the worktree."""

import hashlib
import os
import stat
import time
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from boundtui.repo import answer_cache
from boundtui.repo.attributes.convert import lfs_pointer, to_blob
from boundtui.repo.attributes.rules import Conversion, GitRuleMatcher
from boundtui.repo.git import Repo
from boundtui.repo.objects import EXECUTABLE, FILE, OTHER, SYMLINK, TreeEntry, blob_hasher, blob_id
from boundtui.repo.worktree.stat_cache import YOUNG_SECONDS

LARGE = 16 * 2**20
_WORTH_REMEMBERING = 4 * 2**20  # bytes read, with each file counted as 8 KB at the least


class FileIdentity(NamedTuple):
    mode: str
    raw: str  # the blob id of the bytes on disk
    clean: str  # the id that git would give them

    @classmethod
    def of(cls, entry: TreeEntry | None) -> "FileIdentity | None":
        return cls(entry.mode, entry.id, entry.id) if entry else None

    @property
    def entry(self) -> TreeEntry:
        return TreeEntry(self.mode, self.clean)


def same_file(one: FileIdentity | None, other: FileIdentity | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and not {one.raw, one.clean}.isdisjoint((other.raw, other.clean))


def stat_paths(root: Path, paths: Collection[str]) -> dict[str, os.stat_result]:
    """Those of the paths that exist. One that is reached through a symlink does not."""

    @cache
    def is_real_folder(folder: str) -> bool:
        return not folder or (is_real_folder(folder.rpartition("/")[0]) and not os.path.islink(f"{root}/{folder}"))

    found = {}
    for path in paths:
        try:
            if is_real_folder(path.rpartition("/")[0]):
                found[path] = os.lstat(f"{root}/{path}")
        except (FileNotFoundError, NotADirectoryError):
            continue
    return found


def read_file(root: Path, path: str) -> bytes:
    """A file's bytes or a symlink's target. Never follows a link, nor waits on a pipe."""
    full = f"{root}/{path}"
    if os.path.islink(full):
        return os.fsencode(os.readlink(full))
    with open(full, "rb", opener=_open_plain) as file:
        return file.read() or b""


def _open_plain(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def identify_files(
    repo: Repo, book: GitRuleMatcher, stats: dict[str, os.stat_result], new: Collection[str]
) -> dict[str, FileIdentity]:
    """Identify files by content. A large one among `new` has nothing to be compared with, and is not read."""
    conversions = book.conversions(stats)
    known: dict[str, list[str]] = answer_cache.cached_answer(repo, "files", repo.object_format) or {}
    settled: dict[str, list[str]] = {}
    seen, work, began = {}, 0, time.time()
    for path, status in stats.items():
        stamp = TreeEntry.unread(_mode(status), status).id
        mode, key = _mode(status), f"{stamp}:{conversions[path]}"
        ids = [stamp, stamp]
        if known.get(path, [""])[0] == key:
            settled[path] = known[path]
            ids = known[path][1:]
        elif mode != OTHER and not (status.st_size > LARGE and path in new):
            try:
                ids = _ids(repo, path, status, conversions[path])
            except OSError:  # unreadable, or replaced this instant: either way, not known to be the same
                mode = OTHER
            else:
                if status.st_ctime < began - YOUNG_SECONDS:
                    settled[path] = [key, *ids]
                    work += max(status.st_size, 8192)
        seen[path] = FileIdentity(mode, *ids)
    if work > _WORTH_REMEMBERING:
        answer_cache.cache_answer(repo, "files", repo.object_format, settled)
    return seen


def _mode(status: os.stat_result) -> str:
    if stat.S_ISREG(status.st_mode):
        return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE
    return SYMLINK if stat.S_ISLNK(status.st_mode) else OTHER


def _ids(repo: Repo, path: str, status: os.stat_result, conversion: Conversion) -> list[str]:
    if stat.S_ISLNK(status.st_mode):
        return [blob_id(repo, read_file(repo.root, path))] * 2
    raw, lfs, has_cr = blob_hasher(repo, status.st_size), hashlib.sha256(), False
    with open(f"{repo.root}/{path}", "rb", buffering=0, opener=_open_plain) as file:
        while chunk := file.read(min(status.st_size + 1, 2**20)):
            raw.update(chunk)
            if conversion.filter == "lfs":
                lfs.update(chunk)
            has_cr = has_cr or (bool(conversion.eol) and b"\r" in chunk)
    if conversion.filter == "lfs" and status.st_size:
        return [raw.hexdigest(), blob_id(repo, lfs_pointer(lfs.hexdigest(), status.st_size))]
    if has_cr or conversion.ident or conversion.encoding:
        return [raw.hexdigest(), blob_id(repo, to_blob(read_file(repo.root, path), conversion))]
    return [raw.hexdigest()] * 2
