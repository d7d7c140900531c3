"""The sets being edited: their history, and a copy in the state folder that outlives the app."""

import hashlib
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boundtui.errors import BoundError
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets
from boundtui.storage.files import write_state, writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.text import encode

VERSION = 1


@dataclass(frozen=True)
class Kept:
    sets: Sets
    base: dict[str, Any] | None  # the sets file when the draft was last edited


def draft_file(root: Path, place: SetsLocation) -> Path:
    return worktree_folder(root) / "drafts" / f"{hashlib.sha256(encode(str(place))).hexdigest()[:16]}.json"


def load_draft(file: Path) -> Kept | None:
    """One that cannot be read is moved aside, so that the next edit does not overwrite it."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] == VERSION and isinstance(stored["sets"], dict):
            return Kept(validate_sets(stored["sets"]), stored["base"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError, RecursionError, BoundError):
        pass
    with writing_state():
        aside = file.rename(file.with_name(f"unreadable-{time.time_ns()}.json"))
    raise BoundError("Your last draft is damaged, or from a newer boundtui.", f"It is kept as {aside}.")


class Draft:
    """`base` is the sets file as it was read, if there is one."""

    def __init__(self, file: Path, base: Sets | None, sets: Sets) -> None:
        self.file, self.base, self.sets = file, base, sets
        self.kept = False  # whether the state folder holds these sets
        self._past: list[tuple[Sets, str]] = []
        self._future: list[tuple[Sets, str]] = []

    def change(self, sets: Sets, what: str, *, amend: bool = False) -> bool:
        """False if that is no change. With `amend`, it is undone together with the last one."""
        if sets.plain() == self.sets.plain():
            return False
        if not amend:
            self._past.append((self.sets, what))
        self._future.clear()
        self.sets = sets
        return True

    def undo(self) -> str | None:
        return self._travel(self._past, self._future)

    def redo(self) -> str | None:
        return self._travel(self._future, self._past)

    def _travel(self, source: list[tuple[Sets, str]], sink: list[tuple[Sets, str]]) -> str | None:
        if not source:
            return None
        sink.append((self.sets, source[-1][1]))
        self.sets, what = source.pop()
        return what

    def keep(self) -> None:
        stored = {"version": VERSION, "base": self.base and self.base.plain(), "sets": self.sets.plain()}
        self.kept = False
        write_state(self.file, json.dumps(stored).encode(), durable=False)
        self.kept = True

    def discard(self) -> None:
        self.kept = False
        self.file.unlink(missing_ok=True)
