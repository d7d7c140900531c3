"""When each agent last called its guard in a worktree: the time of an empty file. No verdict rests on it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder


def record_guard_call(root: Path, agent_name: str) -> None:
    marker = _markers(root) / agent_name
    now = time.time()  # a file system's own clock can lag, and put the call before the seal
    with suppress(BoundError, OSError):  # an agent's own sandbox may keep its hooks out of the state folder
        if not marker.exists():
            write_state(marker, b"", durable=False)
        os.utime(marker, (now, now))


def last_guard_calls(root: Path) -> dict[str, float]:
    """By the agent's name."""
    try:
        return {marker.name: marker.stat().st_mtime for marker in _markers(root).iterdir()}
    except OSError:
        return {}


def _markers(root: Path) -> Path:
    return worktree_folder(root) / "guard-calls"
