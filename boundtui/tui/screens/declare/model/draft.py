"""The sets being edited, with their undo history and a copy in the state folder that outlives the app."""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boundtui.errors import BoundError
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets, TeamSets
from boundtui.storage.files import writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat
from boundtui.text import encode
from boundtui.tui.common.history import History, HistoryStep


@dataclass(frozen=True)
class StoredDraft:
    """A draft as the state folder holds it."""

    sets: Sets
    base: dict[str, Any] | None  # what the sets file held when the draft was last edited


def _to_fields(draft: StoredDraft) -> Fields:
    return {"base": draft.base, "sets": draft.sets.plain()}


def _format(team: TeamSets | None) -> RecordFormat[StoredDraft]:
    """Only the ticket's own keys are stored, and they are read on top of the team sets of the day."""

    def from_fields(fields: Fields) -> StoredDraft:
        return StoredDraft(sets=validate_sets(fields["sets"], team=team), base=fields["base"])

    return RecordFormat(
        title="Your last draft", remedy="Delete it.", to_fields=_to_fields, from_fields=from_fields, durable=False
    )


def draft_file(root: Path, location: SetsLocation) -> Path:
    """Where the draft of one sets file is stored."""
    name = hashlib.sha256(encode(str(location))).hexdigest()[:16]
    return worktree_folder(root) / "drafts" / f"{name}.json"


def load_draft(file: Path, team: TeamSets | None = None) -> StoredDraft | None:
    """The stored draft, if there is one. One that cannot be read is moved aside, so that no edit overwrites it."""
    try:
        return _format(team).load(file)
    except BoundError as error:
        with writing_state():
            moved = file.rename(file.with_name(f"unreadable-{time.time_ns()}.json"))
        raise BoundError("Your last draft is damaged, or from a newer boundtui.", f"It is kept as {moved}.") from error


class Draft:
    """The sets being edited. `base` is the sets file as it was last read, if there is one."""

    def __init__(self, file: Path, base: Sets | None, sets: Sets) -> None:
        self.file = file
        self.base = base
        self.sets = sets
        self.is_stored = False  # whether the state folder holds these sets
        self._history: History[Sets] = History()

    def change(self, sets: Sets, description: str, *, amend: bool = False) -> bool:
        """Replace the sets, and return whether they differ. With `amend`, it is undone with the last edit."""
        if sets.plain() == self.sets.plain():
            return False
        self._history.record(self.sets, description, amend=amend)
        self.sets = sets
        return True

    def undo(self) -> str | None:
        """Take back the last edit, and return its description; None if there is none."""
        return self._go_to(self._history.undo(self.sets))

    def redo(self) -> str | None:
        """Make the last undone edit again, and return its description; None if there is none."""
        return self._go_to(self._history.redo(self.sets))

    def _go_to(self, step: HistoryStep[Sets] | None) -> str | None:
        if step is None:
            return None
        self.sets = step.state
        return step.description

    def rebase(self, on_disk: Sets) -> None:
        """Note that the sets file has changed. The draft stays as it is, and one undo goes to the new file."""
        drafted = self.sets
        self.base = on_disk
        self.change(on_disk, "Took the file as it is on disk.")
        self.change(drafted, "Your draft, in place of the file on disk.")

    def save(self) -> None:
        self.is_stored = False
        _format(self.sets.team).save(self.file, StoredDraft(self.sets, self.base.plain() if self.base else None))
        self.is_stored = True

    def discard(self) -> None:
        """Delete the stored copy."""
        self.is_stored = False
        self.file.unlink(missing_ok=True)
