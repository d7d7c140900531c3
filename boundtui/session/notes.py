"""A reviewer's marks and line notes, saved on each action outside the repository."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from boundtui.errors import BoundError
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.text import encode
from boundtui.verdict.review import Change, Review

VERSION = 1
Side = Literal["old", "new"]


@dataclass(frozen=True)
class Note:
    path: str
    line: int
    side: Side  # the file that `line` counts in
    text: str
    signature: str  # of the change as it was then


@dataclass(frozen=True)
class ReviewNotes:
    marks: dict[str, str]  # the signature of each change when it was marked
    notes: tuple[Note, ...]

    def is_reviewed(self, change: Change) -> bool:
        """A mark clears when its file changes."""
        return self.marks.get(change.path) == change.signature

    def notes_on(self, path: str) -> list[Note]:
        return [note for note in self.notes if note.path == path]


def load_notes(review: Review) -> ReviewNotes:
    file = _file(review)
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] == VERSION:
            return ReviewNotes(dict(stored["marks"]), tuple(Note(**note) for note in stored["notes"]))
    except (FileNotFoundError, NotADirectoryError):
        return ReviewNotes({}, ())
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise BoundError(
        f"The review notes in {file} are damaged, unreadable or from a newer boundtui.",
        "Upgrade boundtui, or mend or move that file; it is left as it is.",
    )


def set_reviewed(review: Review, change: Change, reviewed: bool) -> ReviewNotes:
    def edit(desk: ReviewNotes) -> ReviewNotes:
        others = {path: signature for path, signature in desk.marks.items() if path != change.path}
        return ReviewNotes(others | ({change.path: change.signature} if reviewed else {}), desk.notes)

    return _edit(review, edit)


def set_note(review: Review, change: Change | str, line: int, side: Side, text: str) -> ReviewNotes:
    """Replaces the note on that line. Empty text removes it. A path stands for a file that did not change."""
    path, signature = (change, "") if isinstance(change, str) else (change.path, change.signature)

    def edit(desk: ReviewNotes) -> ReviewNotes:
        notes = [note for note in desk.notes if (note.path, note.line, note.side) != (path, line, side)]
        notes += [Note(path, line, side, text, signature)] if text.strip() else []
        return ReviewNotes(desk.marks, tuple(sorted(notes, key=lambda note: (note.path, note.line))))

    return _edit(review, edit)


def _edit(review: Review, edit: Callable[[ReviewNotes], ReviewNotes]) -> ReviewNotes:
    # Read again under a lock, so that two windows on one review keep each other's notes.
    with worktree_lock(review.repo.root, "notes", "saving notes", wait=5):
        desk = edit(load_notes(review))
        write_state(_file(review), json.dumps({"version": VERSION} | asdict(desk), indent=1).encode())
    return desk


def _file(review: Review) -> Path:
    """One per branch and ticket, so notes outlive new commits, a rebase and `close`."""
    basis = review.basis
    branch = basis.judged_branch
    unnamed = basis.seal.id if basis.seal else "" if branch and basis.mode == "range" else basis.base
    key = hashlib.sha256(encode(f"{branch}\0{review.ticket or unnamed}")).hexdigest()[:24]
    return worktree_folder(review.repo.root) / "notes" / f"{key}.json"
