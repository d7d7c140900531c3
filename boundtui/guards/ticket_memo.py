"""What the guards last learnt of a worktree's signed ticket.

Finding the ticket takes git, pydantic and ssh-keygen, which is too slow for every edit. So the answer is kept for a
minute, or until HEAD moves. No verdict ever reads it.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.errors import BoundError
from boundtui.sets.bounds import SIGNED_FOLDER, TEAM_SETS_FILE
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat

_SECONDS_KEPT = 60
# In a git folder, whatever moves HEAD rewrites at least one of these.
_MOVED_WITH_HEAD = ("HEAD", "logs/HEAD", "reftable/tables.list")


class _Memo(NamedTuple):
    stamp: str
    time: float
    sets: dict[str, Any] | None


def sets_of_signed_ticket(root: Path, git_folder: Path) -> dict[str, Any] | None:
    """As plain JSON, with the team's merged in. None unless a ticket's branch is checked out."""
    if not os.path.lexists(root / TEAM_SETS_FILE) and not os.path.lexists(root / SIGNED_FOLDER):
        return None
    stamp = _stamp(root, git_folder)
    file = worktree_folder(root) / "ticket-memo.json"
    with suppress(BoundError):
        memo = _FORMAT.load(file)
        if memo and memo.stamp == stamp and 0 <= time.time() - memo.time < _SECONDS_KEPT:
            return memo.sets
    sets = _look_up(root)
    with suppress(BoundError):  # an agent's own sandbox may keep its hooks out of the state folder
        _FORMAT.save(file, _Memo(stamp, time.time(), sets))
    return sets


def _look_up(root: Path) -> dict[str, Any] | None:
    from boundtui.repo.git import open_repo
    from boundtui.verdict.checked_out_ticket import checked_out_ticket

    ticket = checked_out_ticket(open_repo(root))
    return ticket.trusted.sets.plain() if ticket else None


def _stamp(root: Path, git_folder: Path) -> str:
    parts = []
    for file in (root / SIGNED_FOLDER, *(git_folder / name for name in _MOVED_WITH_HEAD)):
        with suppress(OSError):
            status = file.stat()
            parts.append(f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}")
    return " ".join(parts)


def _to_fields(memo: _Memo) -> Fields:
    return {"stamp": memo.stamp, "time": memo.time, "sets": memo.sets}


def _from_fields(fields: Fields) -> _Memo:
    return _Memo(fields["stamp"], fields["time"], fields["sets"])


_FORMAT = RecordFormat(
    title="The guards' memo of the signed ticket",
    remedy="Delete it.",
    to_fields=_to_fields,
    from_fields=_from_fields,
    checksum_key="memo",
    durable=False,
)
