"""The tree's search dialog: a few letters, and enter goes to the best match."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import visible
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.dialogs import Dialog
from boundtui.tui.widgets.listing import Listing, Parts, tail
from boundtui.tui.widgets.tree.fuzzy import PathIndex, matched

_INVITATION = "Type a few letters of a file or folder."


class PathMatches(Listing[str], can_focus=False):
    """The paths that match `typed`, each after the letter of its set."""

    def __init__(self, set_of: Callable[[str], str]) -> None:
        super().__init__()
        self._set_of = set_of
        self.typed = ""
        self.empty = _INVITATION

    def show(self, typed: str, paths: list[str]) -> None:
        self.typed = typed
        self.empty = "Nothing matches." if typed.strip() else _INVITATION
        self.fill(paths)

    def is_lit(self) -> bool:
        return True

    def draw(self, item: str, width: int, palette: Palette) -> Parts:
        parts: Parts = []
        if item.endswith("/"):
            parts.append(("+ ", palette.muted))
        else:
            set_name = self._set_of(item)
            parts.append((f"{SET_LETTERS[set_name]} ", palette.sets[set_name]))
        shown = tail(visible(item), width - 2)
        hits = matched(self.typed, shown)
        hit_style = palette.accent + palette.strong
        return parts + [(char, hit_style if at in hits else None) for at, char in enumerate(shown)]


class PathFinder(Dialog[str | None]):
    """Closes with the chosen file or folder, or with None."""

    DEFAULT_CSS = "PathFinder PathMatches { height: 12; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("find.down", "down,ctrl+n", "move(1)", "Down", "The next match"),
        bind("find.up", "up", "move(-1)", "Up", "The previous match"),
        bind("find.cancel", "escape", "dismiss", "Cancel", "Stay where you were"),
    ]
    HINTS = "{find.up} {find.down} move   enter go   {find.cancel} cancel"

    def __init__(self, index: PathIndex, set_of: Callable[[str], str]) -> None:
        super().__init__("Find")
        self._index = index
        self._jobs = Jobs(self)
        self.matches = PathMatches(set_of)

    def compose_body(self) -> ComposeResult:
        yield Input(compact=True)
        yield self.matches

    def on_input_changed(self, event: Input.Changed) -> None:
        search = partial(self._index.best, event.value)
        show = partial(self.matches.show, event.value)
        self._jobs.start(search, show, kind="search", newest_only=True, droppable=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value != self.matches.typed:  # enter came before the results
            self.matches.show(event.value, self._index.best(event.value))
        if self.matches.current:
            self.dismiss(self.matches.current)

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        event.stop()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        event.stop()
        self.dismiss(event.item)

    def action_move(self, step: int) -> None:
        self.matches.action_move(step)
