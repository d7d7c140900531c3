"""The checks down the side, the three subjects across, and a cursor on one receipt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from boundtui.reports.outcome import cell
from boundtui.text import visible
from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.widgets.fitting import Fitting
from boundtui.verify.receipts import SUBJECTS, Receipt

_MOST_SHOWN = 5
_CELL = 13


@dataclass(frozen=True)
class Row:
    name: str
    receipts: Sequence[Receipt | None]  # by subject
    running: int | None = None  # the column
    remark: str = ""
    hue: str = ""
    setup: bool = False


class Grid(Fitting, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        Binding(
            "l,right", "across(1)", "Next subject", id="checks.right", tooltip="Show the receipt of the next subject"
        ),
        Binding("h,left", "across(-1)", "Previous subject", False, id="checks.left", tooltip="Show the subject before"),
    ]

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__(id="grid")
        self.rows: Sequence[Row] = ()
        self.row, self.column = 0, 1
        self.faded = False  # stale receipts earn no colour

    def fill(self, rows: Sequence[Row], *, faded: bool) -> None:
        if (rows, faded) != (self.rows, self.faded):
            self.rows, self.faded, self.row = rows, faded, max(0, min(self.row, len(rows) - 1))
            self.refresh(layout=True)

    def place(self, row: int, column: int) -> None:
        self.row, self.column = max(0, min(row, len(self.rows) - 1)), max(0, min(column, len(SUBJECTS) - 1))
        self.refresh()

    def action_move(self, step: int) -> None:
        self._go(self.row + step, self.column)

    def action_across(self, step: int) -> None:
        self._go(self.row, self.column + step)

    def action_page(self, pages: float) -> None:
        self.action_move(int(_MOST_SHOWN * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * len(self.rows))

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and at.y:
            self._go(self._top + at.y - 1, (at.x - self._name_width) // _CELL)

    def _go(self, row: int, column: int) -> None:
        self.place(row, column)
        self.post_message(self.Moved())

    @property
    def position(self) -> str:
        return f"{self.row + 1}/{len(self.rows)}" if len(self.rows) > _MOST_SHOWN else ""

    @property
    def _top(self) -> int:
        return max(0, min(self.row - _MOST_SHOWN // 2, len(self.rows) - _MOST_SHOWN))

    @property
    def _name_width(self) -> int:
        return min(max((Text(visible(row.name)).cell_len for row in self.rows), default=0), 18) + 2

    def render(self) -> Text:
        palette, width = palette_of(self.app), self._name_width
        lines = [Text(" " * width + "".join(f" {subject}".ljust(_CELL) for subject in SUBJECTS), palette.muted)]
        for at, row in [*enumerate(self.rows)][self._top : self._top + _MOST_SHOWN]:
            line = Text.assemble((visible(row.name), palette.muted if row.setup else palette.strong))
            line.truncate(width - 1, overflow="ellipsis", pad=True)
            line.append(" ")
            for column, receipt in enumerate(row.receipts):
                words = "running…" if column == row.running else cell(receipt) if receipt else "-"
                style = palette.warning if column == row.running else self._style(receipt, palette)
                if (at, column) == (self.row, self.column):
                    style += palette.cursor if self.has_focus else palette.blurred_cursor
                line.append(f" {words}".ljust(_CELL - 1), style).append(" ")
            lines.append(line.append(row.remark, palette.hues[row.hue] if row.hue else palette.muted))
        for line in lines:
            line.truncate(max(1, self.app.size.width - 4), overflow="ellipsis")
        return Text("\n").join(lines)

    def _style(self, receipt: Receipt | None, palette: Palette) -> Style:
        if receipt is None or self.faded:
            return palette.faint
        return palette.good if receipt.passed else palette.leak if receipt.failed else palette.warning
