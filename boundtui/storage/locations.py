"""The user's state folder, and writes that a kill cannot leave half done."""

import hashlib
import os
from pathlib import Path


def state_home() -> Path:
    given = os.environ.get("XDG_STATE_HOME", "")
    return (Path(given) if os.path.isabs(given) else Path.home() / ".local" / "state") / "boundtui"


def worktree_folder(root: Path) -> Path:
    """The folder for all that is kept about one worktree. It may not exist yet."""
    key = hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:24]
    return state_home() / "worktrees" / key
