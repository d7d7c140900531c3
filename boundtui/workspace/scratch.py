"""Where workspaces are made, and how those of a killed boundtui are cleared away."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.storage.locations import state_home, user_cache_folder


@dataclass(frozen=True)
class ScratchFolder:
    folder: Path
    lock: int  # a descriptor: the folder is in use while any process holds it open


def require_workspace_support(repo: Repo) -> None:
    if os.name != "posix":
        raise BoundError("Running checks and agents needs Linux or macOS.", "On Windows, use boundtui under WSL.")
    if Path(os.path.realpath(state_home())).is_relative_to(repo.root):
        raise BoundError(
            f"The state folder, {state_home()}, lies inside the repository, where the model could forge a receipt.",
            "Set XDG_STATE_HOME to a folder outside it.",
        )


def workspaces_home(repo: Repo) -> Path:
    """In the user's cache, which outlasts a restart and is usually on the checkout's disk, so that links are cheap."""
    for wanted in (
        user_cache_folder() / "boundtui" / "workspaces",
        Path(tempfile.gettempdir(), f"boundtui-{os.getuid()}"),
    ):
        home = Path(os.path.realpath(wanted))
        with suppress(OSError):
            if not home.is_relative_to(repo.root):
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                if home.stat().st_uid == os.getuid() and os.access(home, os.W_OK):
                    return home
    raise BoundError("There is nowhere to make a workspace.", "Set XDG_CACHE_HOME to a folder outside the repository.")


def lock_folder(folder: Path, *, wait: bool = False) -> int | None:
    """Lock a folder, unless another process has. The system drops the lock when its last holder dies."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def new_scratch(repo: Repo, kind: str) -> ScratchFolder:
    """Those of kind "checks" that nobody holds are removed first. An agent's holds work, and is never swept."""
    home = workspaces_home(repo)
    abandoned = []
    door = lock_folder(home, wait=True)  # so that no sweep sees a new folder before it is locked
    assert door is not None
    try:
        for old in home.glob("checks-*"):
            with suppress(OSError):
                abandoned.append((old, lock_folder(old)))
        folder = home / f"{kind}-{os.urandom(4).hex()}"
        folder.mkdir(mode=0o700)
        lock = lock_folder(folder)
        assert lock is not None
    finally:
        os.close(door)
    for old, held in abandoned:
        if held is not None:
            remove_folder(old)
            os.close(held)
    return ScratchFolder(folder, lock)


@contextmanager
def scratch_for_checks(repo: Repo) -> Iterator[ScratchFolder]:
    scratch = new_scratch(repo, "checks")
    try:
        yield scratch
    finally:
        remove_folder(scratch.folder)
        os.close(scratch.lock)


def unlock_folders(top: Path) -> None:
    """A program may leave folders that even their owner cannot read."""
    stack = [str(top)]
    while stack:
        with suppress(OSError):
            mode = os.lstat(folder := stack.pop()).st_mode
            if stat.S_ISDIR(mode):
                if mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(folder, mode | stat.S_IRWXU)
                with os.scandir(folder) as entries:
                    stack += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        unlock_folders(folder)
        shutil.rmtree(folder, ignore_errors=True)
