"""A line to type in, in place of the key hints."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widget import Widget
from textual.widgets import Input

from boundtui.text import visible
from boundtui.tui.common.keys import bind
from boundtui.tui.widgets.fitting import Static


class BottomField(Widget):
    """The base of a field at the bottom. Mount it on a screen; it takes the focus, and removes itself.

    `done` gets the text however the prompt ends, even by quitting, and None only when it is cancelled.
    """

    DEFAULT_CSS = "BottomField { dock: bottom; padding: 0 1; background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("prompt.cancel", "escape", "cancel", "Cancel", "Close the line and drop what was typed", show=True),
    ]

    def __init__(self, field: Widget, done: Callable[[str | None], object]) -> None:
        super().__init__()
        self._field = field
        self._done: Callable[[str | None], object] | None = done  # None once it has been called

    @property
    def text(self) -> str:
        raise NotImplementedError

    def on_mount(self) -> None:
        self._focused_before = self.screen.focused
        self.screen.set_focus(self._field)

    def on_descendant_blur(self) -> None:
        if self.app.app_focus and self.screen.focused is not self._field:
            self._close(self.text)

    def action_accept(self) -> None:
        self._close(self.text)

    def action_cancel(self) -> None:
        self._close(None)

    def on_unmount(self) -> None:
        self._finish(self.text)

    def _close(self, text: str | None) -> None:
        if self._done:
            if self.screen.focused is self._field:
                self.screen.set_focus(self._focused_before)
            self._finish(text)
            self.remove()

    def _finish(self, text: str | None) -> None:
        if done := self._done:
            self._done = None
            done(text)


class Prompt(BottomField):
    """A labelled line. `typed` gets the text at each change."""

    DEFAULT_CSS = """
    Prompt { layout: horizontal; height: 1; }
    Prompt > Static { width: auto; margin-right: 1; color: $text-accent; text-style: bold; }
    Prompt > Input, Prompt > Input:focus { width: 1fr; background: $panel; background-tint: transparent; }
    """

    def __init__(
        self, label: str, text: str, done: Callable[[str | None], object], typed: Callable[[str], object] | None = None
    ) -> None:
        self.input = Input(text, compact=True, select_on_focus=False)
        super().__init__(self.input, done)
        self._label = label
        self._typed = typed

    @property
    def text(self) -> str:
        return self.input.value

    def compose(self) -> ComposeResult:
        yield Static(Text(visible(self._label)))
        yield self.input

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._typed and self._done:
            self._typed(event.value)

    def on_input_submitted(self) -> None:
        self.action_accept()
