"""Small questions: pick one of some choices, or type one line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input

from boundtui.text import visible, visible_lines
from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.listing import Listing, Parts, tail


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    detail: str = ""


class Choices(Listing[Choice], can_focus=False):
    column = 0

    def is_lit(self) -> bool:
        return True

    def draw(self, item: Choice, width: int, palette: Palette) -> Parts:
        column = min(self.column, width * 2 // 3)
        return [(tail(visible(item.label), column).ljust(column + 2), None), (visible(item.detail), palette.muted)]


class Picker(ModalScreen[str | None]):
    """Typing narrows the choices. With `free`, what is typed is a choice too, described by that text."""

    CSS_PATH = "dialogs.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "Down", id="pick.down", tooltip="The next choice"),
        Binding("up", "move(-1)", "Up", id="pick.up", tooltip="The previous choice"),
        Binding("escape", "dismiss", "Cancel", id="pick.cancel", tooltip="Choose nothing"),
    ]

    def __init__(self, title: str, choices: Sequence[Choice], *, why: str = "", free: str = "") -> None:
        super().__init__(classes="dialog")
        self._heading, self._choices, self._why, self._free = title, choices, why, free
        self.choices = Choices()

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = Text(visible(self._heading))
            box.border_subtitle = "↑ ↓ move   enter choose   esc cancel"
            if self._why:
                yield Static(Text(visible_lines(self._why)), classes="why")
            yield Input(placeholder=f"Type to narrow{', or type ' + self._free if self._free else ''}", compact=True)
            yield self.choices

    def on_mount(self) -> None:
        self.choices.empty = "Nothing matches."
        self.choices.styles.height = min(12, len(self._choices) + bool(self._free)) or 1
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        kept = [choice for choice in self._choices if typed.lower() in f"{choice.label} {choice.detail}".lower()]
        if self._free and typed and all(choice.label != typed for choice in kept):
            kept.append(Choice(typed, typed, self._free))
        kept.sort(key=lambda choice: choice.label != typed)
        self.choices.column = max((len(visible(choice.label)) for choice in kept), default=0)
        self.choices.fill(kept)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value.strip())

    def on_input_submitted(self) -> None:
        self.choices.action_choose()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        self.dismiss(event.item.value)

    def action_move(self, step: int) -> None:
        self.choices.action_move(step)


class TextDialog(ModalScreen[str | None]):
    """A dialog whose text scrolls with the keys that move everywhere else."""

    CSS_PATH = "dialogs.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        Binding("escape,q", "dismiss", "Back", id="dialog.back", tooltip="Close this, and do nothing"),
    ]

    def __init__(self) -> None:
        super().__init__(classes="dialog")
        self.box = VerticalScroll()

    def action_move(self, step: int) -> None:
        self.box.scroll_relative(y=step, animate=False)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.box.size.height * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * self.box.virtual_size.height)
