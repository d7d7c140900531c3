"""Where a file is written before it is renamed into place, so that a kill leaves nothing in a worktree.

The verdict knows nothing of temporary files. One in a worktree counts whatever its name, so nothing can hide as one.
"""

import errno
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from boundtui.storage.locations import git_folder_of, state_home, worktree_folder

MakeFile = Callable[[Path], None]

_NAME_PATTERN = ".boundtui-*.tmp"
_ABANDONED_AFTER_SECONDS = 3600


def replace_from_outside(path: Path, make: MakeFile) -> None:
    """Have `make` create a file outside the worktree that holds `path`, and rename that to `path`."""
    root = _worktree_above(path)
    if root is None:
        replace_from_beside(path, make)
        return
    remove_leftover_temp_files(root)
    for folder in _folders_outside(root):
        if _try_replace_from(folder, path, make):
            return
    _replace_with_pointer(root, path, make)


def replace_from_beside(path: Path, make: MakeFile) -> None:
    """As `replace_from_outside`, for a folder in which a leftover does no harm."""
    _replace(path.with_name(_new_name()), path, make)


def remove_leftover_temp_files(root: Path) -> None:
    """Delete those that a kill left in a worktree, and only if they were noted before they were made."""
    for pointer in _pointers_folder(root).glob(_NAME_PATTERN):
        with suppress(OSError):
            temp_file = pointer.readlink()
            if temp_file.name == pointer.name:
                temp_file.unlink(missing_ok=True)
            pointer.unlink()


def _new_name() -> str:
    return _NAME_PATTERN.replace("*", os.urandom(6).hex())


def _replace(temp_file: Path, path: Path, make: MakeFile) -> None:
    try:
        make(temp_file)
        os.replace(temp_file, path)
    finally:
        with suppress(OSError):
            temp_file.unlink()


def _worktree_above(path: Path) -> Path | None:
    for folder in Path(os.path.realpath(path.parent), path.name).parents:
        if _git_folder(folder):
            return folder
    return None


def _git_folder(root: Path) -> Path | None:
    """None unless `root` is the root of a worktree."""
    try:
        folder = git_folder_of(root)
    except OSError:
        return None
    return folder if os.path.isfile(folder / "HEAD") else None


def _folders_outside(root: Path) -> Iterator[Path]:
    """Git's folder is first: a file made there most likely gets the group and the access rules of the worktree."""
    if git_folder := _git_folder(root):
        yield git_folder
    with suppress(OSError):
        _make_private_folder(worktree_folder(root))
    yield worktree_folder(root)


def _try_replace_from(folder: Path, path: Path, make: MakeFile) -> bool:
    """False if no rename leads from the folder to the path."""
    if not os.access(folder, os.W_OK) or folder.stat().st_dev != path.parent.stat().st_dev:
        return False
    _remove_abandoned(folder)
    try:
        _replace(folder / _new_name(), path, make)
    except OSError as error:
        if error.errno == errno.EXDEV:  # two mounts of one device
            return False
        raise
    return True


def _remove_abandoned(folder: Path) -> None:
    for temp_file in folder.glob(_NAME_PATTERN):
        with suppress(OSError):
            if time.time() - temp_file.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                temp_file.unlink()


def _replace_with_pointer(root: Path, path: Path, make: MakeFile) -> None:
    """The worktree has a file system to itself, so the file must lie in it. A link in the state folder says where."""
    temp_file = path.absolute().with_name(_new_name())
    pointer = _pointers_folder(root) / temp_file.name
    with suppress(OSError):  # a state folder that cannot be written must not stop an install
        _make_private_folder(pointer.parent)
        pointer.symlink_to(temp_file)
    try:
        _replace(temp_file, path, make)
    finally:
        with suppress(OSError):
            pointer.unlink()


def _pointers_folder(root: Path) -> Path:
    return worktree_folder(root) / "drafts"


def _make_private_folder(folder: Path) -> None:
    state_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
