"""A line to type in, in place of the key hints."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from boundtui.text import visible
from boundtui.tui.common.keys import bind
from boundtui.tui.widgets.fitting import Static


class Prompt(Horizontal):
    """A labelled field on the bottom line. Mount it on a screen; it takes the focus, and removes itself.

    `done` gets the text however the prompt ends, even by quitting, and None only when it is cancelled.
    `typed` gets the text at each change.
    """

    DEFAULT_CSS = """
    Prompt { dock: bottom; height: 1; padding: 0 1; background: $panel; }
    Prompt > Static { width: auto; margin-right: 1; color: $text-accent; text-style: bold; }
    Prompt > Input, Prompt > Input:focus { width: 1fr; background: $panel; background-tint: transparent; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("prompt.cancel", "escape", "cancel", "Cancel", "Close the line and drop what was typed", show=True),
    ]

    def __init__(
        self, label: str, text: str, done: Callable[[str | None], object], typed: Callable[[str], object] | None = None
    ) -> None:
        super().__init__()
        self._label = label
        self._typed = typed
        self._done: Callable[[str | None], object] | None = done  # None once it has been called
        self.input = Input(text, compact=True, select_on_focus=False)

    def compose(self) -> ComposeResult:
        yield Static(Text(visible(self._label)))
        yield self.input

    def on_mount(self) -> None:
        self._focused_before = self.screen.focused
        self.screen.set_focus(self.input)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._typed and self._done:
            self._typed(event.value)

    def on_input_submitted(self) -> None:
        self._close(self.input.value)

    def on_input_blurred(self) -> None:
        if self.app.app_focus and self.screen.focused is not self.input:
            self._close(self.input.value)

    def action_cancel(self) -> None:
        self._close(None)

    def on_unmount(self) -> None:
        self._finish(self.input.value)

    def _close(self, text: str | None) -> None:
        if self._done:
            if self.screen.focused is self.input:
                self.screen.set_focus(self._focused_before)
            self._finish(text)
            self.remove()

    def _finish(self, text: str | None) -> None:
        if done := self._done:
            self._done = None
            done(text)
