"""Where workspaces are made, and how those of a killed boundtui are cleared away."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.storage.locations import is_state_inside, state_home, user_cache_folder

# The names of the files and folders that are made in a workspace's parent folder.
_BESIDE_A_WORKSPACE = re.compile(r"python.*|env-.*|objects|prompt\.md|ask\.md")


@dataclass(frozen=True)
class ScratchFolder:
    """A locked folder for the workspaces of one verification or one run."""

    folder: Path
    lock: int  # a descriptor: the folder is in use while any process holds it open

    def remove(self) -> None:
        remove_folder(self.folder)
        os.close(self.lock)


def require_workspace_support(repo: Repo) -> None:
    """Raise an error unless checks and agents can be run here."""
    if os.name != "posix":
        raise BoundError("Running checks and agents needs Linux or macOS.", "On Windows, use boundtui under WSL.")
    if is_state_inside(repo.root):
        raise BoundError(
            f"The state folder, {state_home()}, lies inside the repository, where the model could forge a receipt.",
            "Set XDG_STATE_HOME to a folder outside it.",
        )


def workspace_name(checkout: Path) -> str:
    """The checkout's own name, which some tools go by, if a shell can take it unquoted."""
    letters = checkout.name.replace("-", "").replace("_", "").replace(".", "")
    is_reserved = _BESIDE_A_WORKSPACE.fullmatch(checkout.name)
    if letters.isascii() and letters.isalnum() and not is_reserved:
        return checkout.name
    return "repo"


def new_scratch(repo: Repo, kind: Literal["checks", "agent"]) -> ScratchFolder:
    """Make a scratch folder, and remove those that checks left behind. An agent's holds work, and is left alone."""
    home = _workspaces_home(repo)
    home_lock = lock_folder(home, wait=True)  # so that no other process sees the new folder before it is locked
    assert home_lock is not None
    try:
        abandoned = _lock_abandoned(home)
        folder = home / f"{kind}-{os.urandom(4).hex()}"
        folder.mkdir(mode=0o700)
        lock = lock_folder(folder)
        assert lock is not None
    finally:
        os.close(home_lock)
    for scratch in abandoned:
        scratch.remove()
    return ScratchFolder(folder, lock)


@contextmanager
def scratch_for_checks(repo: Repo) -> Iterator[ScratchFolder]:
    """A scratch folder that is removed afterwards."""
    scratch = new_scratch(repo, "checks")
    try:
        yield scratch
    finally:
        scratch.remove()


def lock_folder(folder: Path, *, wait: bool = False) -> int | None:
    """Lock a folder and return the descriptor, or None if it is locked already. A lock ends with its last holder."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def make_folders_accessible(top: Path) -> None:
    """Give the owner full rights to every folder: a program may leave some that cannot even be read."""
    pending = [str(top)]
    while pending:
        folder = pending.pop()
        with suppress(OSError):
            mode = os.lstat(folder).st_mode
            if not stat.S_ISDIR(mode):
                continue
            if mode & stat.S_IRWXU != stat.S_IRWXU:
                os.chmod(folder, mode | stat.S_IRWXU)
            with os.scandir(folder) as entries:
                pending += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]


def remove_folder(folder: Path) -> None:
    """Remove as much of a folder as can be removed, and raise no error."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        make_folders_accessible(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _workspaces_home(repo: Repo) -> Path:
    """The folder that holds all scratch folders.

    The user's cache is preferred: it outlasts a restart, and is usually on the checkout's disk, where links are cheap.
    """
    in_cache = user_cache_folder() / "boundtui" / "workspaces"
    in_temp = Path(tempfile.gettempdir(), f"boundtui-{os.getuid()}")
    for candidate in (in_cache, in_temp):
        home = Path(os.path.realpath(candidate))
        if home.is_relative_to(repo.root):
            continue
        with suppress(OSError):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if home.stat().st_uid == os.getuid() and os.access(home, os.W_OK):
                return home
    raise BoundError("There is nowhere to make a workspace.", "Set XDG_CACHE_HOME to a folder outside the repository.")


def _lock_abandoned(home: Path) -> list[ScratchFolder]:
    """Lock and return the checks' folders that no process holds."""
    abandoned = []
    for folder in home.glob("checks-*"):
        with suppress(OSError):
            lock = lock_folder(folder)
            if lock is not None:
                abandoned.append(ScratchFolder(folder, lock))
    return abandoned
