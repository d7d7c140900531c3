"""A block of text that is cheap to update on every key."""

from rich.console import Group, RenderableType
from rich.segment import Segment

from boundtui.tui.widgets.fitting import Static

_WIDTH_BEFORE_LAYOUT = 40


class TextPanel(Static):
    """Text that asks for a layout only when its height changes, since a layout costs ten times a repaint."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[list[Segment]] | None = None
        self._rows = 0

    def show(self, content: RenderableType, min_rows: int = 0) -> None:
        """Replace the text. Up to `min_rows`, its height does not matter: the styles stretch the panel to that."""
        console = self.app.console
        options = console.options.update_width(self.size.width or _WIDTH_BEFORE_LAYOUT)
        lines = console.render_lines(content, options, pad=False)
        if lines == self._lines:
            return
        rows = max(len(lines), min_rows)
        self.update(Group(content), layout=rows != self._rows)
        self._lines = lines
        self._rows = rows
