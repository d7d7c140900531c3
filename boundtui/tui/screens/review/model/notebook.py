"""The reviewer's marks, notes and decision."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from boundtui.session.reviewing import editing
from boundtui.session.reviewing.placing import PlacedNote, in_order
from boundtui.session.reviewing.record import DecisionKind, Note, ReviewRecord
from boundtui.session.reviewing.rounds import Standing, standing_of
from boundtui.session.reviewing.store import load_record
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.verdict.review import Review

T = TypeVar("T")


class Notebook:
    """Where the review stands. An edit shows at once, and is saved in the background, in order, even on quitting."""

    def __init__(self, jobs: Jobs) -> None:
        self.standing = Standing()
        self.on_change: list[Callable[[], object]] = []
        self.on_loaded: list[Callable[[Review, Standing], object]] = []  # with what is stored, before `on_change`
        self._jobs = jobs
        self._withdrawn: set[str] = set()  # one stays listed until the change moves, even once it is marked
        self._review: Review | None = None
        self._signatures: dict[str, str] = {}  # of each changed file
        self._signed_files: set[str] = set()  # records that boundtui has checked, and nobody needs to read
        self._requests = 0  # how many loads and saves have been started

    def use_review(self, review: Review) -> None:
        signatures = {change.path: change.signature for change in review.changes}
        if signatures != self._signatures:  # until the record is read again, only what has not moved is known
            same = {path for path in self.standing.marks.same if signatures.get(path) == self._signatures.get(path)}
            marks = replace(self.standing.marks, same=frozenset(same))
            self.standing = self.standing._replace(marks=marks, decision=None)
            self._withdrawn = set()
        self._review = review
        self._signatures = signatures
        self._signed_files = {change.path for change in review.changes if change.is_signed_file}
        self._sync(partial(load_record, review))

    def is_reviewed(self, path: str) -> bool:
        return path in (self.standing.marks.same if path in self._signatures else self.standing.accepted)

    def awaits_review(self, file: ReviewFile) -> bool:
        return file.has_diff and file.path not in self._signed_files and not self.is_reviewed(file.path)

    def progress(self) -> str:
        """Such as "2/5 reviewed"."""
        total = len(self._signatures) - len(self._signed_files) + len(self._withdrawn)
        reviewed = len(self.standing.marks.same - self._signed_files) + len(self._withdrawn & self.standing.accepted)
        return f"{reviewed:,}/{total:,} reviewed" if total else ""

    def notes_on(self, path: str) -> list[PlacedNote]:
        return [placed for placed in self.standing.notes if placed.path == path]

    def mark(self, review: Review, paths: Collection[str], *, reviewed: bool) -> None:
        self._sync(partial(editing.set_reviewed, review, paths, reviewed))
        same = self.standing.marks.same.difference(paths)
        accepted = self.standing.accepted.difference(paths)
        if reviewed:
            same = same.union(self._signatures.keys() & paths)
            accepted = accepted.union(self._withdrawn.intersection(paths))
        self._show(self.standing._replace(marks=replace(self.standing.marks, same=same), accepted=accepted))

    def add_note(self, review: Review, note: Note) -> None:
        """Add a note that was begun while `review` was shown."""
        self._sync(partial(editing.add_note, review, note))
        self._show_notes([*self.standing.notes, PlacedNote.as_written(note)])

    def reword_note(self, review: Review, note: Note, text: str) -> None:
        """A blank text removes the note."""
        self._sync(partial(editing.reword_note, review, note, text))
        self._show_edited(replace(note, text=text))

    def resolve_note(self, review: Review, note: Note, *, resolved: bool) -> None:
        self._sync(partial(editing.resolve_note, review, note, resolved))
        self._show_edited(replace(note, resolved=resolved))

    def dismiss(self, review: Review, key: str, *, dismissed: bool) -> None:
        self._sync(partial(editing.dismiss_finding, review, key, dismissed))
        keys = self.standing.dismissed
        self._show(self.standing._replace(dismissed=keys | {key} if dismissed else keys - {key}))

    def decide(self, review: Review, kind: DecisionKind | None, message: str) -> None:
        self._sync(partial(editing.decide, review, kind, message))
        self._show(self.standing._replace(decision=editing.new_decision(review, kind, message) if kind else None))

    def after_saving(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Start a job that waits until every edit so far is saved."""
        self._jobs.start(work, done, kind="notes")

    def _sync(self, load_or_save: Callable[[], ReviewRecord]) -> None:
        """Show what is stored once the job is done. That includes the notes of another window."""
        self._requests += 1
        request = self._requests
        shown = self._review

        def work() -> Standing | None:
            load_or_save()
            return standing_of(shown) if shown and request == self._requests else None

        self._jobs.start(work, partial(self._synced, request), kind="notes")

    def _synced(self, request: int, standing: Standing | None) -> None:
        if standing and self._review and request == self._requests:  # an earlier answer lacks the edits made since
            self.standing = standing
            self._withdrawn.update(standing.withdrawn)
            for callback in self.on_loaded:
                callback(self._review, standing)
            self._show(standing)

    def _show_edited(self, note: Note) -> None:
        notes = [placed._replace(note=note) if placed.note.id == note.id else placed for placed in self.standing.notes]
        self._show_notes(placed for placed in notes if placed.note.text.strip())

    def _show_notes(self, notes: Iterable[PlacedNote]) -> None:
        self._show(self.standing._replace(notes=tuple(in_order(list(notes)))))

    def _show(self, standing: Standing) -> None:
        self.standing = standing
        for callback in self.on_change:
            callback()
