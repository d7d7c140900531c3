"""The dialogs: pick a choice, type a line, read a text, answer a question; and the base of any other dialog.

A screen passes a callback for the answer, and a route awaits it:

    self.app.push_screen(Confirm("Undo the restore", "Bring back 3 files?"), self._answered)
    path = await app.push_screen_wait(Picker("Ticket", choices))
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.types import CSSPathType
from textual.widget import Widget
from textual.widgets import Input

from boundtui.text import visible, visible_lines
from boundtui.tui.common.keys import MOVES, bind, key_label
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.listing import Listing, Parts, tail

Result = TypeVar("Result")

DIALOG_CSS = Path(__file__).with_name("dialogs.tcss")
_MOST_CHOICES_SHOWN = 12


class Dialog(ModalScreen[Result]):
    """A box over the screen, with a title above and key hints below.

    A subclass yields its widgets from `compose_body`. In `HINTS`, a binding's id in braces stands for its key as the
    user has mapped it; a key that cannot be remapped, such as enter in a field, is written out.

        class AddEntry(Dialog[str | None]):
            BINDINGS = [bind("add.cancel", "escape", "dismiss", "Cancel", "Add nothing")]
            HINTS = "enter add   {add.cancel} cancel"

    For a body that scrolls, pass a `VerticalScroll` as `box`. For more styles, set `CSS_PATH = [DIALOG_CSS, "x.tcss"]`.
    """

    CSS_PATH: ClassVar[CSSPathType | None] = DIALOG_CSS
    HINTS: ClassVar[str] = ""

    def __init__(self, title: str, box: Widget | None = None) -> None:
        super().__init__(classes="dialog")
        self._heading = title
        self.box = Vertical() if box is None else box

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.box:
            self.box.border_title = Content(visible(self._heading))
            yield from self.compose_body()

    def on_mount(self) -> None:
        self.box.border_subtitle = self.key_hints()

    def key_hints(self) -> Content:
        """The text in the bottom border."""
        return Content(re.sub(r"\{([\w.]+)\}", lambda match: key_label(self, match[1]), self.HINTS))


@dataclass(frozen=True)
class Choice:
    """One row of a `Picker`, which closes with its `value`."""

    value: str
    label: str
    detail: str = ""


class Choices(Listing[Choice], can_focus=False):
    """A list of choices that is steered from a text field, which keeps the focus."""

    column = 0  # the width of the labels

    def is_lit(self) -> bool:
        return True

    def draw(self, item: Choice, width: int, palette: Palette) -> Parts:
        column = min(self.column, width * 2 // 3)
        label = tail(visible(item.label), column).ljust(column + 2)
        return [(label, None), (visible(item.detail), palette.muted)]


class Picker(Dialog[str | None]):
    """Pick one of some choices, which typing narrows. It closes with the choice's value, or with None.

    `why` stands above the choices. With `free`, what is typed is a choice too, and `free` describes it.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("pick.down", "down", "move(1)", "Down", "The next choice"),
        bind("pick.up", "up", "move(-1)", "Up", "The previous choice"),
        bind("pick.cancel", "escape", "dismiss", "Cancel", "Choose nothing"),
    ]
    HINTS = "{pick.up} {pick.down} move   enter choose   {pick.cancel} cancel"

    def __init__(self, title: str, choices: Sequence[Choice], *, why: str = "", free: str = "") -> None:
        super().__init__(title)
        self._offered = choices
        self._why = why
        self._free = free
        self.choices = Choices()

    def compose_body(self) -> ComposeResult:
        if self._why:
            yield Static(Text(visible_lines(self._why)), classes="why")
        placeholder = f"Type to narrow, or type {self._free}" if self._free else "Type to narrow"
        yield Input(placeholder=placeholder, compact=True)
        yield self.choices

    def on_mount(self) -> None:
        rows = len(self._offered) + 1 if self._free else len(self._offered)
        self.choices.empty = "Nothing matches."
        self.choices.styles.height = max(1, min(rows, _MOST_CHOICES_SHOWN))
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        kept = [choice for choice in self._offered if typed.lower() in f"{choice.label} {choice.detail}".lower()]
        if self._free and typed and all(choice.label != typed for choice in kept):
            kept.append(Choice(typed, typed, self._free))
        kept.sort(key=lambda choice: choice.label != typed)  # an exact match first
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


class LineDialog(Dialog[str | None]):
    """Type one line. It closes with the text, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("split.line.cancel", "escape", "dismiss", "Cancel", "Change nothing")]
    HINTS = "enter accept   {split.line.cancel} cancel"

    def __init__(self, title: str, text: str = "") -> None:
        super().__init__(title)
        self._text = text

    def compose_body(self) -> ComposeResult:
        yield Input(self._text, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class TextDialog(Dialog[str | None]):
    """The base of a dialog that is only read. Its body scrolls with the keys that move everywhere else."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        bind("dialog.back", "escape,q", "dismiss", "Back", "Close this, and do nothing"),
    ]
    HINTS = "{move.down} {move.up} scroll   {dialog.back} back"

    def __init__(self, title: str) -> None:
        super().__init__(title, VerticalScroll())

    def action_move(self, step: int) -> None:
        self.box.scroll_relative(y=step, animate=False)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.box.size.height * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * self.box.virtual_size.height)


class Notice(TextDialog):
    """Read a text, and perhaps answer it. `answers` maps a key to its meaning; it closes with that key, or with None.

    The caller sanitises `body`. The keys of the answers have no ids, and cannot be remapped.
    """

    def __init__(self, title: str, body: Text, answers: Mapping[str, str] | None = None) -> None:
        super().__init__(title)
        self._body = body
        self._answers = answers or {}

    def compose_body(self) -> ComposeResult:
        yield Static(self._body)

    def key_hints(self) -> Content:
        links = [_link(f"{key} {meaning}", f"screen.dismiss('{key}')") for key, meaning in self._answers.items()]
        links.append(_link(f"{key_label(self, 'dialog.back')} back", "screen.dismiss"))
        return Content("   ").join(links)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.dismiss(event.key)


def _link(text: str, action: str) -> Content:
    """Text that runs an action when it is clicked."""
    return Content(text).stylize(f"@click={action}")


class Confirm(Dialog[bool]):
    """A question that closes with True for yes."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("confirm.yes", "y", "dismiss(True)", "Yes", "Go ahead"),
        bind("confirm.no", "escape,n", "dismiss(False)", "Cancel", "Leave everything as it is"),
    ]
    HINTS = "{confirm.yes} yes   {confirm.no} cancel"

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title, VerticalScroll())
        self._question = question

    def compose_body(self) -> ComposeResult:
        yield Static(Text(visible_lines(self._question)))
