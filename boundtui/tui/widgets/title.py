"""The top line: the screen's name on the left, and what it is about on the right."""

from rich.text import Text
from textual.widget import Widget

from boundtui.text import visible
from boundtui.tui.common.palette import palette_of


class TitleBar(Widget):
    """The top line of a screen."""

    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; background: $panel; }"

    def __init__(self, screen_name: str) -> None:
        super().__init__()
        self._screen_name = screen_name
        self._subject = ""
        self._about = ""

    def describe(self, subject: str, about: str) -> None:
        """Set the right side: a subject in bold, such as the ticket, and a few words about it."""
        self._subject = visible(subject)
        self._about = visible(about)
        self.refresh()

    def render(self) -> Text:
        palette = palette_of(self.app)
        left = Text.assemble(("boundtui", palette.accent + palette.strong), f"  {self._screen_name}  ", no_wrap=True)
        right = Text()
        if self._subject:
            right.append(f"{self._subject}  ", palette.strong)
        right.append(self._about, palette.muted)
        right.truncate(max(1, self.size.width - left.cell_len), overflow="ellipsis")
        return left + " " * (self.size.width - left.cell_len - right.cell_len) + right
