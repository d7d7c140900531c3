"""Long text, wrapped, of which only the visible lines are drawn."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import chop_cells
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.binding import BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from boundtui.reports.outcome import plain_output
from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import palette_of


class Passage(NamedTuple):
    text: str
    style: str = ""  # the name of one in the palette; a program's own output has none


class Output(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [*MOVES]

    def __init__(self) -> None:
        super().__init__(id="output")
        self.lines: list[Passage] = []
        self._passages: Sequence[Passage] = ()
        self._live = False

    def show(self, passages: Sequence[Passage], *, live: bool = False) -> None:
        """Live text keeps its end in view, unless the user has scrolled away from it."""
        if passages != self._passages:
            follow = not self._live or self.scroll_y >= self.max_scroll_y
            self._passages, self._live = passages, live
            self._lay_out()
            if follow or not live:
                self.scroll_to(y=self.max_scroll_y if live else 0, animate=False, immediate=True)

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        width = max(20, self.size.width - 1)
        self.lines = [Passage(line, one.style) for one in self._passages for line in self._wrapped(one, width)]
        self.virtual_size = Size(1, len(self.lines))
        self.refresh()

    def _wrapped(self, passage: Passage, width: int) -> Iterator[str]:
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
        at = self.scroll_offset.y + y
        text, name = self.lines[at] if at < len(self.lines) else Passage("")
        style = self.rich_style + (getattr(palette_of(self.app), name) if name else Style())
        return Strip([Segment(text, style)]).crop_extend(0, self.size.width, self.rich_style)

    def action_move(self, step: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + step, animate=False, immediate=True)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.size.height * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * len(self.lines))
