"""The Split screen's small questions."""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from boundtui.text import visible
from boundtui.tui.dialogs import TextDialog
from boundtui.tui.widgets.fitting import Static


class Notice(TextDialog):
    """Text to read. It closes with one of `answers` (a key and its meaning), or with None on escape."""

    CSS_PATH = "../../dialogs.tcss"

    def __init__(self, title: str, body: Text, answers: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._heading, self._body, self._answers = title, body, answers or {}

    def compose(self) -> ComposeResult:
        with self.box:
            self.box.border_title = Text(visible(self._heading))
            links = (f"[@click=screen.dismiss('{key}')]{key} {meaning}[/]" for key, meaning in self._answers.items())
            self.box.border_subtitle = "   ".join([*links, "[@click=screen.dismiss]esc back[/]"])
            yield Static(self._body)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.dismiss(event.key)


class Line(ModalScreen[str | None]):
    """One line to type."""

    CSS_PATH = "../../dialogs.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Cancel", id="split.line.cancel", tooltip="Change nothing")
    ]

    def __init__(self, title: str, value: str = "") -> None:
        super().__init__(classes="dialog")
        self._heading, self._value = title, value

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = Text(visible(self._heading))
            box.border_subtitle = "enter accept   esc cancel"
            yield Input(self._value, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
