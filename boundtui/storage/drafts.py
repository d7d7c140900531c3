"""Where a file is written before it is renamed into place, so that a kill leaves nothing in a worktree.

The verdict knows nothing of drafts. A file in a worktree counts whatever its name, so none can hide as one.
"""

import errno
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from boundtui.storage.locations import state_home, worktree_folder

MakeDraft = Callable[[Path], None]

_DRAFTS = ".boundtui-*.tmp"
_ABANDONED_AFTER_SECONDS = 3600


def replace_from_outside(path: Path, make: MakeDraft) -> None:
    """Have `make` create a draft outside the worktree that holds `path`, and rename that to `path`."""
    root = _worktree_above(path)
    if root is None:
        replace_from_beside(path, make)
        return
    remove_leftover_drafts(root)
    for folder in _folders_outside(root):
        if _try_replace_from(folder, path, make):
            return
    _replace_with_pointer(root, path, make)


def replace_from_beside(path: Path, make: MakeDraft) -> None:
    """As `replace_from_outside`, for a folder in which a leftover does no harm."""
    _replace(path.with_name(_new_name()), path, make)


def remove_leftover_drafts(root: Path) -> None:
    """Delete the drafts that a kill left in a worktree: only those that were noted before they were made."""
    for pointer in _pointers_folder(root).glob(_DRAFTS):
        with suppress(OSError):
            draft = pointer.readlink()
            if draft.name == pointer.name:
                draft.unlink(missing_ok=True)
            pointer.unlink()


def _new_name() -> str:
    return _DRAFTS.replace("*", os.urandom(6).hex())


def _replace(draft: Path, path: Path, make: MakeDraft) -> None:
    try:
        make(draft)
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _worktree_above(path: Path) -> Path | None:
    for folder in Path(os.path.realpath(path.parent), path.name).parents:
        if _git_folder(folder):
            return folder
    return None


def _git_folder(root: Path) -> Path | None:
    """In a linked worktree or a submodule, `.git` is a file that names the folder."""
    folder = root / ".git"
    if os.path.isfile(folder):
        with suppress(OSError):
            named = folder.read_bytes().removeprefix(b"gitdir: ").rstrip(b"\r\n")
            folder = root / os.fsdecode(named)
    return folder if os.path.isfile(folder / "HEAD") else None


def _folders_outside(root: Path) -> Iterator[Path]:
    """Git's folder is first: a file made there most likely gets the group and the access rules of the worktree."""
    if git_folder := _git_folder(root):
        yield git_folder
    with suppress(OSError):
        _make_private_folder(worktree_folder(root))
    yield worktree_folder(root)


def _try_replace_from(folder: Path, path: Path, make: MakeDraft) -> bool:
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
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if time.time() - draft.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()


def _replace_with_pointer(root: Path, path: Path, make: MakeDraft) -> None:
    """The worktree has a file system to itself, so the draft must lie in it. A link in the state folder says where."""
    draft = path.absolute().with_name(_new_name())
    pointer = _pointers_folder(root) / draft.name
    with suppress(OSError):  # a state folder that cannot be written must not stop an install
        _make_private_folder(pointer.parent)
        pointer.symlink_to(draft)
    try:
        _replace(draft, path, make)
    finally:
        with suppress(OSError):
            pointer.unlink()


def _pointers_folder(root: Path) -> Path:
    return worktree_folder(root) / "drafts"


def _make_private_folder(folder: Path) -> None:
    state_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
