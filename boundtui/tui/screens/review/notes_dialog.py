"""Every note of a review, in one list."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from boundtui.session.reviewing.placing import PlacedNote
from boundtui.text import visible
from boundtui.tui.common.keys import bind
from boundtui.tui.common.palette import Palette
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.widgets.dialogs import Dialog
from boundtui.tui.widgets.listing import Listing, Parts, tail
from boundtui.verdict.review import Review

_MOST_ROWS = 16


class NoteList(Listing[PlacedNote]):
    """A row for each note: its place, whether its code has changed, and the start of its text."""

    def draw(self, item: PlacedNote, width: int, palette: Palette) -> Parts:
        resolved = item.note.resolved
        where = tail(visible(item.where), width // 3) or "the whole change"
        return [
            ("✓ ", palette.good) if resolved else ("✎ ", palette.accent),
            (f"{where}  ", palette.muted),
            ("changed  " if item.code_changed and not resolved else "", palette.warning),
            (visible(" ".join(item.note.text.split())), palette.muted if resolved else None),
        ]


class NotesDialog(Dialog[PlacedNote | None]):
    """It closes with the note to go to, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("notes.resolve", "x", "resolve", "Resolve", "Resolve the note, or open it again"),
        bind("notes.back", "escape,q", "dismiss", "Back", "Close the list"),
    ]
    HINTS = "enter go there   {notes.resolve} resolve or reopen   {notes.back} back"

    def __init__(self, review: Review, notebook: Notebook) -> None:
        super().__init__("Notes")
        self._review = review
        self._notebook = notebook
        self._list = NoteList()

    def compose_body(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        notes = self._notebook.standing.notes
        self._list.styles.height = min(len(notes), _MOST_ROWS)
        self._list.fill(notes)

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        self.dismiss(event.item)

    def action_resolve(self) -> None:
        if placed := self._list.current:
            self._notebook.resolve_note(self._review, placed.note, resolved=not placed.note.resolved)
            self._list.fill(self._notebook.standing.notes, self._list.cursor)
