"""Copying installed dependencies into a workspace, with every path to the checkout redirected to the workspace.

A symlink to `.venv` or `node_modules` would be quicker, and wrong: an editable install or a workspace package in them
leads back to the checkout. So each is rebuilt file by file, and the few files that hold a path are rewritten.
"""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from boundtui.workspace.dependencies import SharedDependency
from boundtui.workspace.path_map import PathMap

# In node_modules. They may hold the checkout's code, compiled.
_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})
_SCRIPT_FOLDERS = frozenset({"bin", ".bin"})
_HOLDS_PATHS = re.compile(r".*\.(pth|egg-link)|_.*\.py|direct_url\.json|pyvenv\.cfg|RECORD")
_LARGEST_SCRIPT = 4 * 2**20
_LONGEST_SHEBANG = 127

# Given a source and a target, puts one of the user's files in a workspace.
CopyFunction = Callable[[str, str], object]


def link_or_copy(source: str, target: str) -> None:
    """Hard-link a file if possible. A write to the link changes the source, so the source must be safe from that."""
    try:
        os.link(source, target)
    except OSError:  # another disk, or another owner
        shutil.copy2(source, target)


class _FileStamp(NamedTuple):
    """Enough of a file's status to notice a write."""

    mode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: str) -> "_FileStamp":
        status = os.stat(path)
        return cls(status.st_mode, status.st_size, status.st_mtime_ns)


class CopyPool:
    """Copies each file once, however many workspaces need it; and again if one of them wrote to it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._copy_of: dict[str, str] = {}
        self._stamp_of: dict[str, _FileStamp] = {}  # of every copy made, by its path

    def share(self, source: str, target: str) -> None:
        """Link `target` to an unchanged copy of `source`."""
        copy = self._copy_of.get(source)
        if copy is None or _FileStamp.of(copy) != self._stamp_of[copy]:
            copy = f"{self._folder}/{len(self._stamp_of) + 1}"
            shutil.copy2(source, copy)
            self._copy_of[source] = copy
            self._stamp_of[copy] = _FileStamp.of(copy)
        link_or_copy(copy, target)


def share_dependencies(
    dependencies: Sequence[SharedDependency],
    checkouts: Sequence[Path],
    workspace: Path,
    *,
    is_secret: Callable[[str], bool],
    copy_file: CopyFunction,
) -> tuple[PathMap, list[Path]]:
    """Copy the dependencies. Returns the map from the user's folders to the workspace's, and the folders made."""
    targets = _target_folders(dependencies, workspace)
    pairs = dict.fromkeys(checkouts, workspace)
    for source, target in targets.items():
        pairs[source] = target
        pairs[Path(os.path.realpath(source))] = target
    path_map = PathMap(pairs)

    copier = _FolderCopier(str(workspace), path_map, is_secret, copy_file)
    made = []
    for source, target in targets.items():
        if not os.path.lexists(target):
            copier.copy(os.path.realpath(source), str(target))
            made.append(target)
    return path_map, made


def _target_folders(dependencies: Sequence[SharedDependency], workspace: Path) -> dict[Path, Path]:
    """Where the copy of each dependency goes, by its source."""
    targets = {}
    for number, dependency in enumerate(dependencies):
        target = workspace / dependency.path if dependency.path else workspace.parent / f"env-{number}"
        if Path(os.path.realpath(target)) == target:  # or a symlink in the tree could lead out of the workspace
            targets[dependency.source] = target
    return targets


@dataclass(frozen=True)
class _FolderCopier:
    """Copies folders for one workspace, leaving out secrets and caches, and redirecting the paths in them."""

    workspace: str
    path_map: PathMap
    is_secret: Callable[[str], bool]  # given a path from the workspace's root
    copy_file: CopyFunction

    def copy(self, source: str, target: str) -> None:
        pending = [(source, target)]
        while pending:
            old_folder, new_folder = pending.pop()
            os.makedirs(new_folder)
            with os.scandir(old_folder) as entries:
                for entry in entries:
                    new_path = f"{new_folder}/{entry.name}"
                    if self._is_left_out(new_path):
                        continue
                    if entry.is_symlink():
                        os.symlink(self._link_target(entry.path, new_path, target), new_path)
                    elif entry.is_dir() and not _is_cache(new_folder, entry.name):
                        pending.append((entry.path, new_path))
                    elif entry.is_file() and _may_hold_paths(old_folder, entry):
                        self._rewrite(entry.path, new_path)
                    elif entry.is_file():
                        self.copy_file(entry.path, new_path)

    def _is_left_out(self, new_path: str) -> bool:
        prefix = f"{self.workspace}/"
        return new_path.startswith(prefix) and self.is_secret(new_path.removeprefix(prefix))

    def _link_target(self, old_link: str, new_link: str, copied_folder: str) -> str:
        """A relative symlink is kept if it stays in the workspace or in the copy. Any other is redirected."""
        target = os.readlink(old_link)
        if not os.path.isabs(target):
            reached = os.path.normpath(os.path.join(os.path.dirname(new_link), target))
            if f"{reached}/".startswith((f"{self.workspace}/", f"{copied_folder}/")):
                return target
        return self.path_map.redirect_path(os.path.normpath(os.path.join(os.path.dirname(old_link), target)))

    def _rewrite(self, source: str, target: str) -> None:
        """Copy a file, with the paths in it redirected unless it is binary."""
        data = Path(source).read_bytes()
        if b"\0" not in data:
            text = os.fsdecode(data)  # as paths are decoded, and so that every other byte is written back as it was
            if source.endswith((".pth", ".egg-link")):
                text = "\n".join(self.path_map.redirect_path(line) for line in text.split("\n"))
            data = os.fsencode(_with_working_shebang(text, self.path_map.redirect_text(text)))
        Path(target).write_bytes(data)
        shutil.copymode(source, target)


def _is_cache(parent: str, name: str) -> bool:
    return name in _CACHES and os.path.basename(parent) == "node_modules"


def _may_hold_paths(folder: str, file: os.DirEntry[str]) -> bool:
    folder_name = os.path.basename(folder)
    if folder_name in _SCRIPT_FOLDERS:
        return file.stat().st_size <= _LARGEST_SCRIPT
    if file.name.endswith(".py") and folder_name != "site-packages":
        return False
    return bool(_HOLDS_PATHS.fullmatch(file.name))


def _with_working_shebang(original: str, redirected: str) -> str:
    """Start a Python script through the shell if its new `#!` line would fail.

    The system cuts that line when it is long, and splits it at a space.
    """
    shebang, _, rest = redirected.partition("\n")
    had_space = " " in original.partition("\n")[0]
    would_fail = " " in shebang or len(shebang) > _LONGEST_SHEBANG
    if shebang.startswith("#!") and "python" in shebang and would_fail and not had_space:
        return f"#!/bin/sh\n'''exec' \"{shebang[2:]}\" \"$0\" \"$@\"\n' '''\n{rest}"
    return redirected
