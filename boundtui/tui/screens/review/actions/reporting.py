"""Copying and saving the Markdown report."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.widget import Widget

from boundtui.errors import BoundError
from boundtui.storage.files import write_atomically
from boundtui.text import count
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.actions.prompting import prompt
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.notebook import Notebook


class Reporter:
    """Makes the report of a current verdict, once the notes are saved and the findings are in."""

    def __init__(self, node: Widget, live: LiveReview, notebook: Notebook) -> None:
        self._node = node
        self._live = live
        self._notebook = notebook

    def copy(self) -> None:
        from boundtui.tui.common.external import copy_with_tool

        self._make_report(copy_with_tool, self._copied)

    def copy_feedback(self) -> None:
        from boundtui.tui.common.external import copy_with_tool

        review = self._live.current
        if review is None:
            say(self._node, "There is no current verdict to give feedback on.")
            return

        def work() -> str:
            from boundtui.run.feedback import feedback

            if text := feedback(review):
                copy_with_tool(text)
            return text

        self._notebook.after_saving(work, self._feedback_copied)

    def _feedback_copied(self, text: str) -> None:
        if text:
            self._node.app.copy_to_clipboard(text)
            say(self._node, "Copied the prompt for the agent. `boundtui feedback` prints it too.")
        else:
            say(self._node, "There is nothing to act on: no open note, leak, finding or failed check.")

    def ask_where_to_save(self) -> None:
        ticket = self._live.review.ticket if self._live.review else ""
        prompt(self._node, "Save the report as", f"~/{_unused_name(ticket)}", self._save_as)

    def _copied(self, report: str) -> None:
        self._node.app.copy_to_clipboard(report)
        notes = self._notebook.standing.open_notes
        copied = f"Copied the report, with {count(len(notes), 'note')}." if notes else "Copied the report."
        say(self._node, f"{copied} If your terminal blocks that, {key_label(self._node, 'review.save')} saves it.")

    def _save_as(self, typed: str | None) -> None:
        if typed and is_open(self._node):
            file = Path(os.path.abspath(os.path.expanduser(typed)))
            self._make_report(partial(self._write, file), lambda _: say(self._node, f"Saved the report as {file}."))

    def _write(self, file: Path, report: str) -> None:
        if file.resolve().is_relative_to(self._live.repo.root) and not self._live.request.head:
            raise BoundError("Inside the repository, the report would itself be a change.", "Save it elsewhere.")
        if os.path.lexists(file):
            raise BoundError(f"{file} exists, and was left as it is.", "Choose another name.")
        write_atomically(file, report.encode())

    def _make_report(self, deliver: Callable[[str], object], done: Callable[[str], object]) -> None:
        """Both are given the report: `deliver` in the background, and then `done` on the screen's thread."""
        review = self._live.current
        if review is None:
            say(self._node, "There is no current verdict to report.")
            return

        def work() -> str:
            from boundtui.reports.markdown import render
            from boundtui.verdict.findings import with_findings

            report = render(with_findings(review))
            deliver(report)
            return report

        self._notebook.after_saving(work, done)


def _unused_name(ticket: str) -> str:
    """A name for the report that no file in the home folder has."""
    stem = "-".join(["review", *re.findall(r"\w+", ticket, re.ASCII)])
    name = f"{stem}.md"
    number = 1
    while (Path.home() / name).exists():
        number += 1
        name = f"{stem}-{number}.md"
    return name
