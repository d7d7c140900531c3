"""A few lines to type in, in place of the key hints."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import TextArea

from boundtui.text import visible
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.prompt import BottomField


class TextPrompt(BottomField):
    """As `Prompt`, for a text that may have several lines. It grows as they are typed."""

    DEFAULT_CSS = """
    TextPrompt { height: auto; }
    TextPrompt > TextArea, TextPrompt > TextArea:focus { height: auto; max-height: 8; background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("prompt.accept", "enter", "accept", "Save", "Save what was typed", priority=True),
        bind("prompt.new_line", "ctrl+j,shift+enter", "new_line", "New line", "Start another line", priority=True),
    ]

    def __init__(self, label: str, text: str, done: Callable[[str | None], object]) -> None:
        self._area = TextArea(text, compact=True, highlight_cursor_line=False)
        super().__init__(self._area, done)
        self._label = label

    @property
    def text(self) -> str:
        return self._area.text

    def compose(self) -> ComposeResult:
        palette = palette_of(self.app)
        keys = {"prompt.accept": "save", "prompt.new_line": "new line", "prompt.cancel": "cancel"}
        hints = "".join(f"   {key_label(self, id)} {words}" for id, words in keys.items())
        yield Static(Text.assemble((visible(self._label), palette.accent + palette.strong), (hints, palette.muted)))
        yield self._area

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)

    def action_new_line(self) -> None:
        self._area.insert("\n")
