"""The seal's record. Reading it needs neither git nor pydantic, so a guard can do so on every edit."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.errors import BoundError
from boundtui.sets.bounds import Bounds
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder

VERSION = 1


class DamagedSeal(BoundError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"The seal is damaged ({path}), so the session cannot be judged.",
            "Judge it with --base REV, or run `boundtui close` to set the seal aside and declare again.",
        )


class Seal(NamedTuple):  # not a dataclass: importing those would cost the guard a tenth of its time
    id: str
    time: float
    commit: str
    branch: str | None
    sets: dict[str, Any]  # as plain JSON
    sets_path: str | None  # in the repository
    programs: dict[str, str]  # fingerprints of hooks and settings
    start_checksum: str

    def bounds(self) -> Bounds:
        return Bounds(self.sets, self.sets_path)


def seal_file(root: Path) -> Path:
    return worktree_folder(root) / "seal.json"


def store_folder(root: Path, seal_id: str) -> Path:
    return worktree_folder(root) / f"seal-{seal_id}"


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _canonical(record: object) -> bytes:
    return json.dumps(record, sort_keys=True).encode()


def save_seal(root: Path, seal: Seal) -> None:
    record = seal._asdict()
    stored = {"version": VERSION, "checksum": checksum(_canonical(record)), "seal": record}
    write_state(seal_file(root), json.dumps(stored, indent=1).encode())


def load_seal(root: Path) -> Seal | None:
    """None when no session is open in the worktree."""
    path = seal_file(root)
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise BoundError(f"The seal ({path}) was made by a newer boundtui.", "Upgrade boundtui.")
        if stored["version"] != VERSION or stored["checksum"] != checksum(_canonical(stored["seal"])):
            raise DamagedSeal(path)
        return Seal(**stored["seal"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except PermissionError as error:
        raise BoundError(f"Cannot read {path}.", "Make it readable, or judge a range with --base REV.") from error
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise DamagedSeal(path) from error
