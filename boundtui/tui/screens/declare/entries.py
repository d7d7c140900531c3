"""The lists as they are written: adding an entry, and looking through or removing those there."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from boundtui.errors import BoundError
from boundtui.sets.editing import parse_entry, remove_entry
from boundtui.sets.entries import SetEntry
from boundtui.text import count, some, visible
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.dialogs import Choice, Choices
from boundtui.tui.screens.declare.board import Board
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.listing import Listing, Parts, tail

# Each list, the set whose colour it takes, and what it means.
_LISTS = {
    "write": ("write", "the model may change it"),
    "read": ("read", "the model may only read it"),
    "frozen": ("frozen", "readable, never writable"),
    "companions": ("companion", "writable and not counted: files, or prose"),
    "new_tests": ("frozen", "frozen, but may gain whole test cases"),
    "scoring_tests": ("frozen", "these score, in place of every test file"),
    "secrets": ("secret", "never readable; !entry takes one out"),
}


class AddEntry(ModalScreen[tuple[str, str] | None]):
    """Closes with a list's key and a valid entry."""

    CSS_PATH = "../../dialogs.tcss"
    DEFAULT_CSS = f"AddEntry Choices {{ height: {len(_LISTS)}; }} AddEntry #matches {{ height: 3; }}"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,tab", "move(1)", "Down", id="add.down", tooltip="The next list"),
        Binding("up,shift+tab", "move(-1)", "Up", id="add.up", tooltip="The previous list"),
        Binding("escape", "dismiss", "Cancel", id="add.cancel", tooltip="Add nothing"),
    ]

    def __init__(self, folder: str, names: Sequence[str]) -> None:
        super().__init__(classes="dialog")
        self._names = names
        self.input = Input(folder, "shop/new_file.py, docs/ or *.snap", compact=True, select_on_focus=False)
        self.lists = Choices()

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = "Add a path or pattern"
            box.border_subtitle = "↑ ↓ list   ctrl+u clear   enter add   esc cancel"
            yield self.input
            yield Static(id="matches")
            yield self.lists

    def on_mount(self) -> None:
        self.lists.column = max(map(len, _LISTS))
        self.lists.fill([Choice(key, key, meaning) for key, (_, meaning) in _LISTS.items()])
        self.on_input_changed()

    def on_input_changed(self) -> None:
        palette, text = palette_of(self.app), self.input.value.strip()
        try:
            words = Text(visible(self._matches(parse_entry(text))) if text else "", palette.muted)
        except BoundError as error:
            words = Text(visible(str(error)), palette.bad)
        self.query_one("#matches", Static).update(words)

    def _matches(self, entry: SetEntry) -> str:
        if found := list(entry.among(self._names)):
            return f"Matches {count(len(found), 'file')}: {some(found)}."
        return "Matches nothing yet. In write, it plans a new file." if entry.literal else "Matches nothing."

    def on_input_submitted(self) -> None:
        self.lists.action_choose()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        try:
            self.dismiss((event.item.value, parse_entry(self.input.value.strip()).text))
        except BoundError as error:
            self.query_one("#matches", Static).update(Text(visible(str(error)), palette_of(self.app).bad))

    def action_move(self, step: int) -> None:
        self.lists.action_move(step)


class Listed(NamedTuple):
    key: str
    at: int  # -1 for the list's heading
    text: str


class EntryRows(Listing[Listed]):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self._names = board.ground.names
        self._reasons = {(one.set, one.entry): one.reason for one in board.ground.suggestions}
        self._counts: dict[str, int] = {}
        self.empty = "Every list is empty."

    def is_heading(self, item: Listed) -> bool:
        return item.at < 0

    def draw(self, item: Listed, width: int, palette: Palette) -> Parts:
        colour, meaning = _LISTS[item.key]
        if item.at < 0:
            return [(item.key, palette.sets[colour] + palette.strong), (f"  {meaning}", palette.muted)]
        if item.text not in self._counts:
            self._counts[item.text] = sum(1 for _ in SetEntry(item.text).among(self._names))
        number, column = self._counts[item.text], width // 2
        return [
            (f" {tail(visible(item.text), column):{column}}", palette.sets[colour]),
            (f"{count(number, 'file') if number else 'no file':>13}  ", palette.muted if number else palette.warning),
            (next((self._reasons[key] for key in self._reasons if key == (item.key, item.text)), ""), palette.muted),
        ]


class Entries(ModalScreen[None]):
    CSS_PATH = "../../dialogs.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x,delete", "remove", "Remove", id="entries.remove", tooltip="Remove this entry from its list"),
        Binding("u", "undo", "Undo", id="entries.undo", tooltip="Take back the last edit"),
        Binding("escape,q,p", "dismiss", "Back", id="entries.back", tooltip="Back to the tree"),
    ]

    def __init__(self, board: Board) -> None:
        super().__init__(classes="dialog")
        self._board, self.rows = board, EntryRows(board)

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = "Entries: in each list, the last match wins"
            box.border_subtitle = "x remove   u undo   esc back"
            yield self.rows

    def on_mount(self) -> None:
        self._fill()

    def _fill(self) -> None:
        items = []
        for key in _LISTS:
            if texts := getattr(self._board.sets, key):
                items += [Listed(key, -1, ""), *(Listed(key, at, text) for at, text in enumerate(texts))]
        self.rows.styles.height = max(1, min(len(items), self.app.size.height * 9 // 10 - 2))
        self.rows.fill(items, self.rows.cursor)

    def action_remove(self) -> None:
        if item := self.rows.current:
            self._board.edit(
                partial(remove_entry, key=item.key, index=item.at), f'Removed "{item.text}" from {item.key}.'
            )
            self._fill()

    async def action_undo(self) -> None:
        await self._board.run_action("undo")
        self._fill()
