"""Which files may differ from a tree.

The repository's own index is the model's to write, so its record of clean files proves nothing. A private index, one
per tree, vouches only for files that git has read here, byte for byte, with no filter.
"""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.git import GitError, Repo, join_nul, split_nul
from boundtui.repo.objects import RAW_DIFF, TreeEntry, parse_raw
from boundtui.storage.answer_cache import cache_folder, newest_first
from boundtui.storage.files import writing_state

FIRST_READING = "Reading every file, once for this worktree:"
_MOST_INDEXES = 4
# Git may compare whole seconds, so a file changed this recently could change again and keep its times.
YOUNG_SECONDS = 2


class ScanResult(NamedTuple):
    maybe_changed: dict[str, TreeEntry]  # the tree's entries that the private index does not vouch for
    untracked: list[str]  # the top-most paths that are not in the tree; folders end in /


class StatScan:
    """Starts git on the worktree at once; `finish` collects what it saw."""

    def __init__(self, shadow: Repo, tree: str) -> None:
        self._tree = tree
        self._git = replace(shadow, index_file=_writable_folder(shadow) / f"index-{tree}")
        if not self._git.index_file.exists():
            self.refresh()
        self._begin()

    def finish(self) -> ScanResult:
        """Wait for git. A damaged private index is built again."""
        try:
            return self._collect()
        except GitError:
            self._build(None)
            self._begin()
            return self._collect()

    def refresh(self) -> None:
        """Read the files that are not vouched for, so that later scans need not."""
        index = self._git.index_file
        earlier = newest_first(index.parent, "index-*")
        seed = index if index in earlier else next(iter(earlier), None)
        try:
            self._build(seed)
        except (GitError, FileNotFoundError):
            self._build(None)
        for old in earlier[_MOST_INDEXES:]:
            if old != index:
                old.unlink(missing_ok=True)

    def _begin(self) -> None:
        self._others = self._git.start("ls-files", "-z", "--others", "--directory")
        self._differing = self._git.start("diff-files", *RAW_DIFF, "--ignore-submodules=all")
        self._differing.lower_priority()  # its twenty threads would starve `ls-files`, which has one and ends last

    def _collect(self) -> ScanResult:
        # Git only warns of a folder that it cannot read, and takes a missing index for an empty one.
        differing = parse_raw(self._differing.result(silent=True))
        others = split_nul(self._others.result(silent=True))
        if not self._git.index_file.exists():
            raise GitError("diff-files", "its private index was removed")
        return ScanResult({path: old for path, (old, _) in differing.items() if old}, others)

    def _build(self, seed: Path | None) -> None:
        """Write the private index. Files that the index `seed` vouches for are not read again."""
        index = self._git.index_file
        draft = replace(self._git, index_file=index.with_name(f"draft-{os.urandom(6).hex()}"))
        try:
            if seed:
                shutil.copy2(seed, draft.index_file)
            began = time.time()
            draft.git("read-tree", "--reset", "-i", self._tree)
            draft.git("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))
            rows = split_nul(draft.git("ls-files", "-z", "--stage"))
            young = [row for row in rows if _is_young(draft.root, row, began)]
            if young:  # entering them again clears their times, so that nothing vouches for them
                draft.git("update-index", "-z", "--index-info", stdin=join_nul(young))
            os.replace(draft.index_file, index)
        finally:
            draft.index_file.unlink(missing_ok=True)


def has_been_read(root: Path) -> bool:
    """Whether a private index spares the next scan from reading every file."""
    folder = cache_folder(root)
    return folder is not None and any(folder.glob("index-*"))


def _is_young(root: Path, index_row: str, now: float) -> bool:
    _, _, path = index_row.partition("\t")
    try:
        return os.lstat(f"{root}/{path}").st_ctime > now - YOUNG_SECONDS
    except OSError:
        return True


def _writable_folder(shadow: Repo) -> Path:
    """The cache folder, or the throwaway one: a range can be checked with no state folder at all."""
    if folder := cache_folder(shadow.root):
        with suppress(BoundError), writing_state():
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return shadow.git_dir
