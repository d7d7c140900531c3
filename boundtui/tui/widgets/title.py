"""The top line: the job on the left, and what it is about on the right."""

from rich.text import Text
from textual.widget import Widget

from boundtui.text import visible
from boundtui.tui.common.palette import palette_of


class TitleBar(Widget):
    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; background: $panel; }"

    def __init__(self, job: str) -> None:
        super().__init__()
        self._job = job
        self._subject = self._about = ""

    def describe(self, subject: str, about: str) -> None:
        self._subject, self._about = visible(subject), visible(about)
        self.refresh()

    def render(self) -> Text:
        palette = palette_of(self.app)
        left = Text.assemble(("boundtui", palette.accent + palette.strong), f"  {self._job}  ", no_wrap=True)
        right = Text.assemble(
            (self._subject + "  " * bool(self._subject), palette.strong), (self._about, palette.muted)
        )
        right.truncate(max(1, self.size.width - left.cell_len), overflow="ellipsis")
        return left + " " * (self.size.width - left.cell_len - right.cell_len) + right
