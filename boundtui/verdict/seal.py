"""The seal's record. Reading it needs neither git nor pydantic, so a guard can do so on every edit."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.sets.bounds import Bounds
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import DamagedRecord, Fields, RecordFormat

DAMAGED_SEAL_REMEDY = "Judge it with --base REV, or run `boundtui close` to set the seal aside and declare again."


class DamagedSeal(DamagedRecord):
    """Either half of the seal, or the objects kept with it, cannot be read."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"The seal is damaged ({path}), so the session cannot be judged.", DAMAGED_SEAL_REMEDY)


class Seal(NamedTuple):  # not a dataclass: importing those would cost the guard a tenth of its time
    """The open session of a worktree: its sets, and where they were declared."""

    id: str
    time: float
    commit: str
    branch: str | None
    sets: dict[str, Any]  # as plain JSON, with the team's merged in
    sets_path: str | None  # in the repository
    programs: dict[str, str]  # fingerprints of the hooks and settings of git and of agents
    start_checksum: str  # of the seal's other half: see sealed_start.py
    # With team sets, the two halves of `sets`.
    team_sets: dict[str, Any] | None = None
    own_sets: dict[str, Any] | None = None

    @property
    def git_programs(self) -> dict[str, str]:
        return {key: digest for key, digest in self.programs.items() if not key.startswith("agent")}

    @property
    def agent_programs(self) -> dict[str, str]:
        """Empty in a seal from boundtui 0.1, which did not watch agents."""
        return {key: digest for key, digest in self.programs.items() if key.startswith("agent")}

    def bounds(self) -> Bounds:
        return Bounds(self.sets, self.sets_path)


def seal_file(root: Path) -> Path:
    return worktree_folder(root) / "seal.json"


def store_folder(root: Path, seal_id: str) -> Path:
    """The folder for a seal's other half, and for its copies of trees and files."""
    return worktree_folder(root) / f"seal-{seal_id}"


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def save_seal(root: Path, seal: Seal) -> None:
    _FORMAT.save(seal_file(root), seal)


def load_seal(root: Path) -> Seal | None:
    """None when no session is open in the worktree."""
    path = seal_file(root)
    try:
        return _FORMAT.load(path)
    except DamagedRecord as error:
        raise DamagedSeal(path) from error


def _to_fields(seal: Seal) -> Fields:
    fields: Fields = {
        "id": seal.id,
        "time": seal.time,
        "commit": seal.commit,
        "branch": seal.branch,
        "sets": seal.sets,
        "sets_path": seal.sets_path,
        "programs": seal.git_programs,
        # A key of their own, which boundtui 0.1 passes over. Among git's, it would report them all as removed.
        "agents": seal.agent_programs,
        "start_checksum": seal.start_checksum,
    }
    if seal.team_sets:
        fields |= {"team_sets": seal.team_sets, "own_sets": seal.own_sets}
    return fields


def _from_fields(fields: Fields) -> Seal:
    return Seal(
        id=fields["id"],
        time=fields["time"],
        commit=fields["commit"],
        branch=fields["branch"],
        sets=fields["sets"],
        sets_path=fields["sets_path"],
        programs=fields["programs"] | fields.get("agents", {}),
        start_checksum=fields["start_checksum"],
        team_sets=fields.get("team_sets"),
        own_sets=fields.get("own_sets"),
    )


_FORMAT = RecordFormat(
    title="The seal", remedy=DAMAGED_SEAL_REMEDY, to_fields=_to_fields, from_fields=_from_fields, checksum_key="seal"
)
