"""`/`: a few letters, and enter goes to the best match."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.listing import Listing, Parts, tail
from boundtui.tui.widgets.tree.fuzzy import PathIndex, matched


class Matches(Listing[str], can_focus=False):
    def __init__(self, set_of: Callable[[str], str]) -> None:
        super().__init__()
        self._set_of = set_of
        self.typed = ""

    def is_lit(self) -> bool:
        return True

    def draw(self, item: str, width: int, palette: Palette) -> Parts:
        name = None if item.endswith("/") else self._set_of(item)
        shown = tail(visible(item), width - 2)
        hits, hit = matched(self.typed, shown), palette.accent + palette.strong
        letter = (f"{SET_LETTERS[name]} ", palette.sets[name]) if name else ("+ ", palette.muted)
        return [letter, *((char, hit if at in hits else None) for at, char in enumerate(shown))]


class Finder(ModalScreen[str | None]):
    CSS_PATH = "../../dialogs.tcss"
    DEFAULT_CSS = "Finder Matches { height: 12; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "move(1)", "Down", id="find.down", tooltip="The next match"),
        Binding("up", "move(-1)", "Up", id="find.up", tooltip="The previous match"),
        Binding("escape", "dismiss", "Cancel", id="find.cancel", tooltip="Stay where you were"),
    ]

    @dataclass
    class Found(Message, bubble=False):
        typed: str
        paths: list[str]

    def __init__(self, index: PathIndex, set_of: Callable[[str], str]) -> None:
        super().__init__(classes="dialog")
        self._index = index
        self._searching = False
        self.matches = Matches(set_of)
        self.matches.empty = "Type a few letters of a file or folder."

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = "Find"
            box.border_subtitle = "↑ ↓ move   enter go   esc cancel"
            yield Input(compact=True)
            yield self.matches

    def on_input_changed(self) -> None:
        """One search at a time: letters typed meanwhile share the next."""
        typed = self.query_one(Input).value
        if not self._searching and typed != self.matches.typed:
            self._searching = True
            self.run_worker(lambda: self.post_message(self.Found(typed, self._index.best(typed))), thread=True)

    def on_finder_found(self, event: Found) -> None:
        self._searching = False
        self.matches.typed = event.typed
        self.matches.empty = "Nothing matches." if event.typed.strip() else "Type a few letters of a file or folder."
        self.matches.fill(event.paths)
        self.on_input_changed()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value != self.matches.typed:  # enter came before the results
            self.on_finder_found(self.Found(event.value, self._index.best(event.value)))
        if self.matches.current:
            self.dismiss(self.matches.current)

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        event.stop()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        event.stop()
        self.dismiss(event.item)

    def action_move(self, step: int) -> None:
        self.matches.action_move(step)
