"""The user's folders, by the XDG conventions, boundtui's place in them, and a worktree's git folder."""

import hashlib
import os
from pathlib import Path


def state_home() -> Path:
    """boundtui's own folder, for all that it stores."""
    return _xdg_folder("XDG_STATE_HOME", ".local/state") / "boundtui"


def user_config_folder() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", ".config")


def user_cache_folder() -> Path:
    return _xdg_folder("XDG_CACHE_HOME", ".cache")


def worktree_folder(root: Path) -> Path:
    """The folder for all that is stored about one worktree. It may not exist yet."""
    key = hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:24]
    return state_home() / "worktrees" / key


def is_state_inside(root: Path) -> bool:
    """Whether the state folder lies in this worktree, where an agent could write it."""
    return Path(os.path.realpath(state_home())).is_relative_to(root)


def git_folder_of(root: Path) -> Path:
    """Found with no git. In a linked worktree or a submodule, `.git` is a file that names the folder."""
    return _pointed_to(root / ".git", b"gitdir: ") or root / ".git"


def common_folder_of(git_folder: Path) -> Path:
    """The git folder that all the worktrees of a repository share."""
    return _pointed_to(git_folder / "commondir", b"") or git_folder


def _pointed_to(file: Path, prefix: bytes) -> Path | None:
    """The folder named in one of git's pointer files."""
    if not os.path.isfile(file):
        return None
    target = file.read_bytes().removeprefix(prefix).rstrip(b"\r\n")
    return Path(os.path.realpath(file.parent / os.fsdecode(target)))


def _xdg_folder(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "")
    if os.path.isabs(given):
        return Path(given)
    return Path.home() / default
