"""The user's folders, by the XDG conventions, and boundtui's place in them."""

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


def _xdg_folder(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "")
    if os.path.isabs(given):
        return Path(given)
    return Path.home() / default
