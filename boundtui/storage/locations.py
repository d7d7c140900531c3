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
    dot_git = root / ".git"
    if not os.path.isfile(dot_git):
        return dot_git
    named = dot_git.read_bytes().removeprefix(b"gitdir: ").rstrip(b"\r\n")
    return root / os.fsdecode(named)


def _xdg_folder(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "")
    if os.path.isabs(given):
        return Path(given)
    return Path.home() / default
