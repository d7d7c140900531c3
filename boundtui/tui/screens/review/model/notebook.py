"""The reviewer's marks and line notes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from boundtui.session.notes import Note, ReviewNotes, load_notes, set_note, set_reviewed
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.widgets.diff.model import LinePosition
from boundtui.verdict.review import Change, Review

T = TypeVar("T")


def place_of_note(note: Note) -> LinePosition:
    return LinePosition(note.side, note.line - 1)


class Notebook:
    """Marks and notes. An edit shows at once, and is saved in the background, in order, even if the app quits."""

    def __init__(self, jobs: Jobs) -> None:
        self.contents = ReviewNotes({}, ())
        self.on_change: list[Callable[[], object]] = []
        self._jobs = jobs
        self._changes: dict[str, Change] = {}
        self._reviewed: set[str] = set()
        self._requests = 0  # how many loads and saves have been started

    def use_review(self, review: Review) -> None:
        self._changes = {change.path: change for change in review.changes}
        self._find_reviewed()
        self._sync(partial(load_notes, review))

    def is_reviewed(self, path: str) -> bool:
        return path in self._reviewed

    def awaits_review(self, file: ReviewFile) -> bool:
        return file.is_changed and not self.is_reviewed(file.path)

    def progress(self) -> str:
        """Such as "2/5 reviewed"."""
        return f"{len(self._reviewed):,}/{len(self._changes):,} reviewed" if self._changes else ""

    def notes_on(self, path: str) -> list[Note]:
        return self.contents.notes_on(path)

    def is_outdated(self, note: Note) -> bool:
        """Whether its file has changed since it was written."""
        change = self._changes.get(note.path)
        return note.signature != (change.signature if change else "")

    def mark(self, review: Review, change: Change, *, reviewed: bool) -> None:
        self._sync(partial(set_reviewed, review, change, reviewed))
        marks = self.contents.marks | {change.path: change.signature if reviewed else ""}
        self._show(replace(self.contents, marks=marks))

    def write(self, review: Review, note: Note) -> None:
        """Put a note, written while `review` was shown, in place of any on its line. A blank one only removes."""
        subject = next((change for change in review.changes if change.path == note.path), note.path)
        self._sync(partial(set_note, review, subject, note.line, note.side, note.text))
        place = (note.path, note.line, note.side)
        notes = [other for other in self.contents.notes if (other.path, other.line, other.side) != place]
        if note.text.strip():
            notes.append(note)
        self._show(replace(self.contents, notes=tuple(notes)))

    def after_saving(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Start a job that waits until every edit so far is saved."""
        self._jobs.start(work, done, kind="notes")

    def _sync(self, load_or_save: Callable[[], ReviewNotes]) -> None:
        """Show what is stored once the job is done. That includes the notes of another window."""
        self._requests += 1
        self._jobs.start(load_or_save, partial(self._synced, self._requests), kind="notes")

    def _synced(self, request: int, stored: ReviewNotes) -> None:
        if request == self._requests:  # an earlier answer lacks the edits made since
            self._show(stored)

    def _show(self, contents: ReviewNotes) -> None:
        self.contents = contents
        self._find_reviewed()
        for callback in self.on_change:
            callback()

    def _find_reviewed(self) -> None:
        marked = (self._changes[path] for path in self.contents.marks if path in self._changes)
        self._reviewed = {change.path for change in marked if self.contents.is_reviewed(change)}
