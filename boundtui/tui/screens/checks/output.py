"""Long text, wrapped, of which only the visible lines are drawn."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import chop_cells
from rich.segment import Segment
from rich.text import Text
from textual.binding import BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from boundtui.reports.outcome import plain_output
from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import palette_of


class Passage(NamedTuple):
    """Some lines of text in one style."""

    text: str
    style: str = ""  # the name of one in the palette; a program's own output has none


class OutputPane(ScrollView, can_focus=True):
    """Shows a command's output or a transcript, with control characters made harmless."""

    BINDINGS: ClassVar[list[BindingType]] = [*MOVES]

    def __init__(self) -> None:
        super().__init__(id="output")
        self._lines: list[Passage] = []
        self._passages: Sequence[Passage] = ()
        self._live = False

    def show(self, passages: Sequence[Passage], *, live: bool = False) -> None:
        """Live text keeps its end in view, unless the user has scrolled away from it."""
        if passages == self._passages:
            return
        scrolled_away = self._live and self.scroll_y < self.max_scroll_y
        self._passages = passages
        self._live = live
        self._lay_out()
        if not live:
            self.scroll_to(y=0, animate=False, immediate=True)
        elif not scrolled_away:
            self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True)

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        width = max(20, self.size.width - 1)
        self._lines = []
        for passage in self._passages:
            self._lines.extend(Passage(line, passage.style) for line in self._wrapped(passage, width))
        self.virtual_size = Size(1, len(self._lines))
        self.refresh()

    def _wrapped(self, passage: Passage, width: int) -> Iterator[str]:
        """Our own text is wrapped at spaces; a program's is cut at the edge, which is quicker."""
        for line in plain_output(passage.text).split("\n"):
            if len(line) <= width and line.isascii():
                yield line
            elif passage.style:
                yield from (part.plain for part in Text(line).wrap(self.app.console, width))
            elif line.isascii():
                yield from (line[at : at + width] for at in range(0, len(line), width))
            else:
                yield from chop_cells(line, width)

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        line = self._lines[index] if index < len(self._lines) else Passage("")
        style = self.rich_style
        if line.style:
            style += getattr(palette_of(self.app), line.style)
        return Strip([Segment(line.text, style)]).crop_extend(0, self.size.width, self.rich_style)

    def action_move(self, step: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + step, animate=False, immediate=True)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.size.height * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * len(self._lines))
