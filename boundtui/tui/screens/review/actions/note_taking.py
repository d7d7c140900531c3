"""Writing and resolving notes."""

from dataclasses import replace
from functools import partial

from boundtui.session.reviewing.placing import PlacedNote
from boundtui.session.reviewing.record import Note
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.model.state import ReviewModel
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.screens.review.panes.note_places import lines_of_note


class NoteTaker:
    """The keys for notes. What is typed is saved unless the prompt is cancelled."""

    def __init__(self, pane: DiffPane, model: ReviewModel) -> None:
        self._pane = pane
        self._model = model
        self._notebook = model.notebook

    def write_here(self) -> None:
        """A new note on the selected lines; or else the open note at the cursor, or a new one on its line."""
        file = self._model.files.open_file
        if file is None or self._pane.open_diff is None:
            say(self._pane, "Open a file to write a note on it.")
            return
        here = [placed for placed in self._at_cursor() if not placed.note.resolved]
        if here and not self._pane.is_selecting:
            self._edit(here[-1])
            return
        side, lines = self._pane.selected_lines()
        quote = tuple(self._pane.diff.lines(side)[line].rstrip("\r\n") for line in lines)
        if self._pane.diff.is_rendered:  # only its quote says where the note is
            lines = range(0)
        note = Note("", file.path, lines.start + 1 if lines else 0, lines.stop, side, quote)
        self._edit(PlacedNote.as_written(note))

    def write_on_whole_change(self) -> None:
        written = [placed for placed in self._notebook.notes_on("") if not placed.note.resolved]
        self._edit(written[0] if written else PlacedNote.as_written(Note("")))

    def resolve_here(self) -> None:
        """Resolve the note at the cursor, or open it again. With none there, go to the file's first open note."""
        review = self._model.live.review
        still_open = [placed for placed in self._in_open_file() if not placed.note.resolved]
        above_the_file = [placed for placed in still_open if not lines_of_note(placed, self._pane.diff)]
        here = self._at_cursor() or above_the_file
        if review and here:
            note = min((placed.note for placed in here), key=lambda note: note.resolved)
            self._notebook.resolve_note(review, note, resolved=not note.resolved)
        elif still_open:
            self._move_to(still_open[0])
            say(self._pane, f"Press {key_label(self._pane, 'review.resolve')} again to resolve this note.")
        else:
            say(self._pane, f"This file has no open note. {key_label(self._pane, 'review.notes')} lists them all.")

    def list_all(self) -> None:
        from boundtui.tui.screens.review.notes_dialog import NotesDialog

        review = self._model.live.review
        if review and self._notebook.standing.notes:
            self._pane.app.push_screen(NotesDialog(review, self._notebook), self._open)
        else:
            say(self._pane, f"There are no notes yet. {key_label(self._pane, 'review.note')} writes one.")

    def _open(self, placed: PlacedNote | None) -> None:
        if placed is None:
            return
        if not placed.path:
            self._edit(placed)
            return
        self._model.files.jump_to(placed.path)
        self._pane.when_shown(partial(self._move_to, placed))
        if not placed.line:  # no cursor can reach it
            self._edit(placed)

    def _move_to(self, placed: PlacedNote) -> None:
        if lines := lines_of_note(placed, self._pane.diff):
            self._pane.go_to(lines[-1])

    def _in_open_file(self) -> list[PlacedNote]:
        file = self._model.files.open_file
        return self._notebook.notes_on(file.path) if file and self._pane.open_diff else []

    def _at_cursor(self) -> list[PlacedNote]:
        """In a diff with no lines, as of a binary file, that is all of them."""
        diff = self._pane.diff
        if not diff.old and not diff.new:
            return self._in_open_file()
        places = {self._pane.place, *self._pane.rows[self._pane.cursor].places}
        return [placed for placed in self._in_open_file() if places & set(lines_of_note(placed, diff))]

    def _edit(self, placed: PlacedNote) -> None:
        from boundtui.tui.widgets.text_prompt import TextPrompt

        review = self._model.live.review
        note = placed.note
        if review is None:
            say(self._pane, "There is no change to write a note on yet.")
            return

        def done(text: str | None) -> None:
            self._pane.end_selection()
            if text is None or text == note.text:
                return
            if note.text:
                self._notebook.reword_note(review, note, text)
            elif text.strip():
                self._notebook.add_note(review, replace(note, text=text))

        self._pane.screen.mount(TextPrompt(f"Note on {_subject(placed)}", note.text, done))


def _subject(placed: PlacedNote) -> str:
    if not placed.line:
        return "this file" if placed.path else "the whole change"
    lines = f"lines {placed.line}-{placed.last_line}" if placed.last_line > placed.line else f"line {placed.line}"
    return f"removed {lines}" if placed.side == "old" else lines
