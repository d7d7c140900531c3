"""Reading files on disk without following links, and identifying them by content."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from boundtui.paths import folder_of
from boundtui.repo.attributes.convert import lfs_pointer, to_blob
from boundtui.repo.attributes.rules import Conversion, GitRuleMatcher
from boundtui.repo.git import Repo
from boundtui.repo.objects import EXECUTABLE, FILE, OTHER, SYMLINK, TreeEntry, blob_hasher, blob_id
from boundtui.repo.worktree.stat_cache import YOUNG_SECONDS
from boundtui.storage.answer_cache import cache_answer, cached_answer

LARGE = 16 * 2**20
_WORTH_CACHING = 4 * 2**20  # bytes read
_LEAST_COST = 8192  # opening a file costs as much as reading this many bytes


class FileIdentity(NamedTuple):
    """A file's mode and content."""

    mode: str
    raw: str  # the blob id of the bytes on disk
    clean: str  # the id that git would give them, after converting line endings and the like

    @classmethod
    def of(cls, entry: TreeEntry | None) -> "FileIdentity | None":
        return cls(entry.mode, entry.id, entry.id) if entry else None

    @property
    def entry(self) -> TreeEntry:
        return TreeEntry(self.mode, self.clean)


def same_file(one: FileIdentity | None, other: FileIdentity | None) -> bool:
    """Whether two files have the same mode and content, before or after git's conversions. None is no file."""
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and not {one.raw, one.clean}.isdisjoint((other.raw, other.clean))


def stat_paths(root: Path, paths: Collection[str]) -> dict[str, os.stat_result]:
    """The status of each path that exists. One that is reached through a symlink does not."""

    @cache
    def is_real_folder(folder: str) -> bool:
        return not folder or (is_real_folder(folder_of(folder)) and not os.path.islink(f"{root}/{folder}"))

    found = {}
    for path in paths:
        try:
            if is_real_folder(folder_of(path)):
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


def first_bytes(root: Path, path: str, most: int) -> bytes:
    """The start of a regular file. Empty for anything else, and for one that cannot be read."""
    try:
        with open(f"{root}/{path}", "rb", opener=_open_plain) as file:
            return file.read(most) or b""
    except OSError:
        return b""


def _open_plain(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def list_folder(root: Path, folder: str) -> list[str]:
    """The files, links and folders in a folder, except `.git`. Folders end in /, and the root is the empty string."""
    paths = []
    try:
        with os.scandir(root / folder) as entries:
            for entry in entries:
                if entry.name == ".git":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    paths.append(f"{folder}{entry.name}/")
                elif entry.is_symlink() or entry.is_file():
                    paths.append(f"{folder}{entry.name}")
    except (FileNotFoundError, NotADirectoryError):
        return []
    return paths


def children(root: Path, folder: str) -> list[str]:
    """As `list_folder`. A folder that cannot be read could hold anything, so it counts as one unreadable file."""
    try:
        return list_folder(root, folder)
    except PermissionError:
        return [folder.removesuffix("/")]


def files_below(root: Path, folder: str, skip: Callable[[str], bool] = lambda path: False) -> Iterator[str]:
    """The files and links in a folder, at any depth."""
    stack = [folder]
    while stack:
        for path in children(root, stack.pop()):
            if skip(path):
                continue
            if path.endswith("/"):
                stack.append(path)
            else:
                yield path


def identify_files(
    repo: Repo, matcher: GitRuleMatcher, stats: dict[str, os.stat_result], new: Collection[str]
) -> dict[str, FileIdentity]:
    """Identify files by content. A large one among `new` has nothing to be compared with, and is not read."""
    conversions = matcher.conversions(stats)
    cached: dict[str, list[str]] = cached_answer(repo.root, "files", repo.object_format) or {}
    to_cache: dict[str, list[str]] = {}
    old_enough = time.time() - YOUNG_SECONDS
    cost = 0
    identities = {}
    for path, status in stats.items():
        mode = mode_of(status)
        stamp = TreeEntry.unread(mode, status).id
        key = f"{stamp}:{conversions[path]}"
        cached_key, *ids = cached.get(path, [""])
        if cached_key == key:
            identities[path] = FileIdentity(mode, *ids)
            to_cache[path] = cached[path]
            continue
        if mode == OTHER or (status.st_size > LARGE and path in new):
            identities[path] = FileIdentity(mode, stamp, stamp)
            continue
        try:
            raw, clean = _blob_ids(repo, path, status, conversions[path])
        except OSError:  # unreadable, or replaced this instant: either way, not known to be the same
            identities[path] = FileIdentity(OTHER, stamp, stamp)
            continue
        identities[path] = FileIdentity(mode, raw, clean)
        if status.st_ctime < old_enough:
            to_cache[path] = [key, raw, clean]
            cost += max(status.st_size, _LEAST_COST)
    if cost > _WORTH_CACHING:
        cache_answer(repo.root, "files", repo.object_format, to_cache)
    return identities


def mode_of(status: os.stat_result) -> str:
    """The mode that git would give a file."""
    if stat.S_ISREG(status.st_mode):
        return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE
    return SYMLINK if stat.S_ISLNK(status.st_mode) else OTHER


def read_chunks(root: Path, path: str, size: int) -> Iterator[bytes]:
    """A regular file of about that size, at most a megabyte at a time."""
    with open(f"{root}/{path}", "rb", buffering=0, opener=_open_plain) as file:
        while chunk := file.read(min(size + 1, 2**20)):
            yield chunk


def _blob_ids(repo: Repo, path: str, status: os.stat_result, conversion: Conversion) -> tuple[str, str]:
    """The id of a file's bytes, and the id that git would give them."""
    if stat.S_ISLNK(status.st_mode):
        target_id = blob_id(repo, read_file(repo.root, path))
        return target_id, target_id
    raw_hash = blob_hasher(repo, status.st_size)
    lfs_hash = hashlib.sha256()
    has_carriage_return = False
    for chunk in read_chunks(repo.root, path, status.st_size):
        raw_hash.update(chunk)
        if conversion.filter == "lfs":
            lfs_hash.update(chunk)
        if conversion.eol and b"\r" in chunk:
            has_carriage_return = True
    raw = raw_hash.hexdigest()
    if conversion.filter == "lfs" and status.st_size:
        return raw, blob_id(repo, lfs_pointer(lfs_hash.hexdigest(), status.st_size))
    if has_carriage_return or conversion.ident or conversion.encoding:
        return raw, blob_id(repo, to_blob(read_file(repo.root, path), conversion))
    return raw, raw
