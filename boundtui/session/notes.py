"""A reviewer's marks and line notes, saved on each action outside the repository."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.storage.records import Fields, RecordFormat
from boundtui.text import encode
from boundtui.verdict.review import Change, Review

Side = Literal["old", "new"]


@dataclass(frozen=True)
class Note:
    """A reviewer's comment on one line."""

    path: str
    line: int
    side: Side  # the version of the file that `line` counts in
    text: str
    signature: str  # of the change, when the note was written


@dataclass(frozen=True)
class ReviewNotes:
    """The files marked as reviewed, and the notes, of one review."""

    marks: dict[str, str]  # by path, the signature of the change when it was marked
    notes: tuple[Note, ...]

    def is_reviewed(self, change: Change) -> bool:
        """A mark clears when its file changes."""
        return self.marks.get(change.path) == change.signature

    def notes_on(self, path: str) -> list[Note]:
        return [note for note in self.notes if note.path == path]


def _to_fields(saved: ReviewNotes) -> Fields:
    notes = [
        {"path": note.path, "line": note.line, "side": note.side, "text": note.text, "signature": note.signature}
        for note in saved.notes
    ]
    return {"marks": saved.marks, "notes": notes}


def _from_fields(fields: Fields) -> ReviewNotes:
    notes = tuple(
        Note(path=note["path"], line=note["line"], side=note["side"], text=note["text"], signature=note["signature"])
        for note in fields["notes"]
    )
    return ReviewNotes(marks=dict(fields["marks"]), notes=notes)


_FORMAT = RecordFormat(
    title="The file of review notes",
    remedy="Fix or move that file; it is left as it is.",
    to_fields=_to_fields,
    from_fields=_from_fields,
)


def load_notes(review: Review) -> ReviewNotes:
    return _FORMAT.load(_notes_file(review)) or ReviewNotes(marks={}, notes=())


def set_reviewed(review: Review, change: Change, reviewed: bool) -> ReviewNotes:
    """Mark or unmark a change, and return all that is now saved."""

    def edit(saved: ReviewNotes) -> ReviewNotes:
        marks = dict(saved.marks)
        marks.pop(change.path, None)
        if reviewed:
            marks[change.path] = change.signature
        return replace(saved, marks=marks)

    return _update(review, edit)


def set_note(review: Review, change: Change | str, line: int, side: Side, text: str) -> ReviewNotes:
    """Replace the note on a line, or with empty text remove it. For a file that did not change, give its path."""
    if isinstance(change, str):
        new = Note(path=change, line=line, side=side, text=text, signature="")
    else:
        new = Note(path=change.path, line=line, side=side, text=text, signature=change.signature)

    def edit(saved: ReviewNotes) -> ReviewNotes:
        notes = [note for note in saved.notes if (note.path, note.line, note.side) != (new.path, line, side)]
        if text.strip():
            notes.append(new)
        notes.sort(key=lambda note: (note.path, note.line))
        return replace(saved, notes=tuple(notes))

    return _update(review, edit)


def copy_notes_to_branch(review: Review, branch: str) -> None:
    """Give a branch that carries the same change on the marks and notes, unless it has its own."""
    notes = load_notes(review)
    if notes.marks or notes.notes:
        on_branch = replace(review, basis=replace(review.basis, head_name=branch))
        _update(on_branch, lambda saved: saved if saved.marks or saved.notes else notes)


def _update(review: Review, edit: Callable[[ReviewNotes], ReviewNotes]) -> ReviewNotes:
    """Read, edit and save under a lock, so that two windows on one review keep each other's notes."""
    with worktree_lock(review.repo.root, "notes", "saving notes", wait=5):
        edited = edit(load_notes(review))
        _FORMAT.save(_notes_file(review), edited)
    return edited


def _notes_file(review: Review) -> Path:
    """One file for each branch and ticket, so that notes outlive new commits, a rebase and `close`."""
    key = f"{review.basis.judged_branch}\0{_ticket_key(review)}"
    name = hashlib.sha256(encode(key)).hexdigest()[:24]
    return worktree_folder(review.repo.root) / "notes" / f"{name}.json"


def _ticket_key(review: Review) -> str:
    """The ticket's name, or what tells this work from other work on the branch when there is none."""
    basis = review.basis
    if review.ticket:
        return review.ticket
    if basis.seal:
        return basis.seal.id
    if basis.judged_branch and basis.mode == "range":
        return ""  # the branch is enough, and the merge base would move with a rebase
    return basis.base
