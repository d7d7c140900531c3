"""Reviewed marks, line notes and the report."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count as counting
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.session import notes
from boundtui.session.notes import Note, ReviewNotes
from boundtui.storage.files import write_atomically
from boundtui.text import count
from boundtui.tui.screens.review.files import Facts
from boundtui.tui.screens.review.items import Item
from boundtui.tui.screens.review.reading import Reading
from boundtui.tui.widgets.diff.model import LineAnnotation, LinePosition
from boundtui.tui.widgets.hints import key_for
from boundtui.verdict.findings import with_findings
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review


class Noting(Reading):
    def __init__(self, repo: Repo, request: Request, review: Review | None = None) -> None:
        super().__init__(repo, request, review)
        self.desk = ReviewNotes({}, ())
        self._reviewed = 0
        self._clerk = ThreadPoolExecutor(1)  # in order, and finished even if the app quits
        self._errands = 0
        self.annotators.append(self._noted)
        self.listeners.append(lambda review: self._errand(partial(notes.load_notes, review)))

    def facts(self, item: Item) -> Facts:
        reviewed = item.path in self.changes and self.desk.is_reviewed(self.changes[item.path])
        return super().facts(item)._replace(reviewed=reviewed, noted=bool(self.desk.notes_on(item.path)))

    def progress(self) -> str:
        return f"{self._reviewed:,}/{len(self.changes):,} reviewed" if self.changes else ""

    def _noted(self, item: Item) -> Iterator[LineAnnotation]:
        for note in self.desk.notes_on(item.path):
            fresh = note.signature == (self.changes[item.path].signature if item.path in self.changes else "")
            label = "✎ note" if fresh else "✎ note, on an earlier version:"
            yield LineAnnotation(LinePosition(note.side, note.line - 1), label, note.text, "violet")

    def _errand(self, work: Callable[[], ReviewNotes]) -> None:
        def done(desk: ReviewNotes) -> None:
            if errand == self._errands:  # or it lacks what was done since
                self._use(desk)

        self._errands = errand = self._errands + 1
        self.aside(self._clerk.submit(work).result, done)

    def _use(self, desk: ReviewNotes) -> None:
        self.desk = desk
        self._reviewed = sum(self.desk.is_reviewed(self.changes[path]) for path in desk.marks if path in self.changes)
        if self.is_open:
            self.annotate()

    def action_mark(self) -> None:
        change = self.changes.get(self.item.path) if self.item else None
        if self.review is None or change is None:
            self.say("Only a changed file can be marked as reviewed.")
            return
        reviewed = not self.desk.is_reviewed(change)
        self._use(replace(self.desk, marks=self.desk.marks | {change.path: change.signature if reviewed else ""}))
        self._errand(partial(notes.set_reviewed, self.review, change, reviewed))
        if not reviewed:
            return
        if left := self.following(1, lambda item: item.change is not None and not self.facts(item).reviewed):
            self.select(left.path)
        else:
            self.say(f"Every file listed is reviewed. Press {key_for(self, 'copy')} to copy the report.")

    def action_note(self) -> None:
        review, item, diff = self.review, self.item, self.diff
        if review is None or item is None or diff is None:
            self.say("Open a file to write a note on it.")
            return
        here = self.view.rows[self.view.cursor].places or [self.view.place or LinePosition("new", 0)]
        mine = self.desk.notes_on(item.path)
        old = next(
            (note for note in mine if (diff.settle(LinePosition(note.side, note.line - 1)) or here[0]) in here), None
        )
        side, line = (old.side, old.line) if old else (here[0].side, here[0].line + 1)
        change = self.changes.get(item.path)

        def done(text: str | None) -> None:
            if text is not None and text != (old.text if old else ""):
                new = [Note(item.path, line, side, text, change.signature if change else "")] if text.strip() else []
                self._errand(partial(notes.set_note, review, change or item.path, line, side, text))
                self._use(replace(self.desk, notes=(*(note for note in self.desk.notes if note != old), *new)))

        self.ask(f"Note on {'removed ' * (side == 'old')}line {line}", old.text if old else "", done)

    def _with_report(self, use: Callable[[str], object], then: Callable[[str], object]) -> None:
        """`use` runs away from the screen, once the notes are saved and the findings are in."""
        review = self.review
        if review is None or self.banner.error or self.banner.stale:
            self.say("There is no current verdict to report.")
            return

        def work() -> str:
            from boundtui.reports.markdown import render

            use(report := render(with_findings(review)))
            return report

        self.aside(self._clerk.submit(work).result, then)

    def action_copy(self) -> None:
        from boundtui.tui.common.external import copy_with_tool

        def copied(report: str) -> None:
            self.app.copy_to_clipboard(report)
            held = f", with {count(len(self.desk.notes), 'note')}" if self.desk.notes else ""
            self.say(f"Copied the report{held}. If your terminal blocks that, {key_for(self, 'save')} saves it.")

        self._with_report(copy_with_tool, copied)

    def action_save(self) -> None:
        def done(typed: str | None) -> None:
            if typed and self.is_open:
                file = Path(os.path.abspath(os.path.expanduser(typed)))
                self._with_report(partial(self._save, file), lambda _: self.say(f"Saved the report as {file}."))

        stem = "-".join(["review", *re.findall(r"\w+", self.review.ticket if self.review else "", re.ASCII)])
        names = (f"{stem}{f'-{number}' if number > 1 else ''}.md" for number in counting(1))
        self.ask("Save the report as", "~/" + next(name for name in names if not (Path.home() / name).exists()), done)

    def _save(self, file: Path, report: str) -> None:
        if file.resolve().is_relative_to(self.repo.root) and not self.request.head:
            raise BoundError("Inside the repository, the report would itself be a change.", "Save it elsewhere.")
        if os.path.lexists(file):
            raise BoundError(f"{file} exists, and was left as it is.", "Choose another name.")
        write_atomically(file, report.encode())
