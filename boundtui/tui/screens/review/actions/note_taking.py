"""Marking a file as reviewed, and writing a note on a line."""

from dataclasses import replace

from textual.widget import Widget

from boundtui.session.reviewing.record import Note
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.actions.prompting import prompt
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.widgets.diff.model import LinePosition
from boundtui.verdict.review import Review


def toggle_mark(node: Widget, files: FileSelection, notebook: Notebook, review: Review | None) -> None:
    """Mark the open file and go on to the next unmarked one, or take its mark off."""
    change = files.open_change
    if review is None or change is None:
        say(node, "Only a changed file can be marked as reviewed.")
        return
    if notebook.is_reviewed(change.path):
        notebook.mark(review, [change.path], reviewed=False)
        return
    notebook.mark(review, [change.path], reviewed=True)
    if unmarked := files.next_file(1, notebook.awaits_review):
        files.jump_to(unmarked.path)
    else:
        say(node, f"Every file listed is reviewed. Press {key_label(node, 'review.copy')} to copy the report.")


def edit_note(pane: DiffPane, files: FileSelection, notebook: Notebook, review: Review | None) -> None:
    """Ask for the text of the note under the cursor. What is typed is saved unless the prompt is cancelled."""
    if review is None or files.open_file is None or pane.open_diff is None:
        say(pane, "Open a file to write a note on it.")
        return
    note = _note_under_cursor(pane, notebook, files.open_file.path)

    def done(text: str | None) -> None:
        if text is not None and note.text:
            notebook.reword_note(review, note, text)
        elif text and text.strip():
            notebook.add_note(review, replace(note, text=text))

    line = "removed line" if note.side == "old" else "line"
    prompt(pane, f"Note on {line} {note.line}", note.text, done)


def _note_under_cursor(pane: DiffPane, notebook: Notebook, path: str) -> Note:
    """The note that is shown at the cursor's row, or else a blank one for that row."""
    places = pane.rows[pane.cursor].places or [pane.place or LinePosition("new", 0)]
    for placed in notebook.notes_on(path):
        shown_at = pane.diff.settle(LinePosition(placed.side, placed.last_line - 1))
        if shown_at is None or shown_at in places:  # None when the diff has no lines, as for a binary file
            return placed.note
    side, line = places[0]
    return Note("", path, line + 1, line + 1, side, tuple(pane.diff.lines(side)[line : line + 1]))
