"""The queue's table. Its columns are as wide as their content, and the least needed give way on a narrow screen."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.binding import BindingType
from textual.widget import Widget

from boundtui.session.queue.rows import QueueRow
from boundtui.tui.common.keys import bind
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.queue import cells
from boundtui.tui.widgets.listing import Listing, Parts, tail, width_of

_GAP = 2


class QueueColumn(NamedTuple):
    """A column. It is shown if there is room for `least` cells of it, and widens up to `most`."""

    heading: str
    cell: Callable[[QueueRow, Palette], Parts]
    least: int = 20
    most: int = 20


_VERDICT = QueueColumn("Verdict", cells.verdict)
_NAME = QueueColumn("Branch", cells.name, 10, 40)
_TICKET = QueueColumn("Ticket", cells.ticket, 10, 24)
_SUBJECT = QueueColumn("Change", cells.subject, 16, 72)
_GOAL = QueueColumn("Goal", cells.goal, 16, 100)
_SIZE = QueueColumn("Size", cells.size)
_FILES = QueueColumn("Files", cells.files)
_LEAKS = QueueColumn("Leaks", cells.leaks)
_RISK = QueueColumn("Risk", cells.risk)
_AGE = QueueColumn("Age", cells.last_commit)
_PROGRESS = QueueColumn("You", cells.progress, 20, 40)

_LEFT_TO_RIGHT = (_VERDICT, _NAME, _TICKET, _SUBJECT, _GOAL, _SIZE, _FILES, _LEAKS, _RISK, _AGE, _PROGRESS)
# Each step gives a column this many cells, if it needs them and they are free. None is its `least`.
_BY_NEED = (
    *((column, None) for column in (_VERDICT, _PROGRESS, _SUBJECT, _SIZE, _RISK, _NAME, _TICKET)),
    (_SUBJECT, 24),
    (_GOAL, None),
    (_NAME, 18),
    (_GOAL, 24),
    (_SUBJECT, 36),
    (_PROGRESS, 30),
    *((column, None) for column in (_LEAKS, _FILES, _AGE)),
    *((column, column.most) for column in (_NAME, _SUBJECT, _PROGRESS, _TICKET, _GOAL)),
)


def column_widths(rows: Sequence[QueueRow], width: int, palette: Palette) -> dict[QueueColumn, int]:
    """The columns that fit, from left to right. One with nothing to say is left out."""
    needed = {}
    for column in _LEFT_TO_RIGHT:
        if content := max((width_of(column.cell(row, palette)) for row in rows), default=0):
            needed[column] = max(content, len(column.heading))
    if len({row.goal for row in rows}) == 1:  # it tells no row apart, and the summary shows it
        needed.pop(_GOAL, None)
    widths: dict[QueueColumn, int] = {}
    free = width + _GAP
    for column, wanted in _BY_NEED:
        if wanted is None and column in needed and min(column.least, needed[column]) + _GAP <= free:
            widths[column] = min(column.least, needed[column])
            free -= widths[column] + _GAP
        elif wanted and column in widths:
            more = max(0, min(free, min(wanted, needed[column]) - widths[column]))
            widths[column] += more
            free -= more
    return {column: widths[column] for column in _LEFT_TO_RIGHT if column in widths}


def _fitted(parts: Parts, width: int) -> Parts:
    """Exactly `width` cells."""
    fitted: Parts = []
    for text, style in parts:
        room = width - width_of(fitted)
        if cell_len(text) > room:
            return [*fitted, (set_cell_size(text, room - 1) + "…" if room else "", style)]
        fitted.append((text, style))
    return [*fitted, (" " * (width - width_of(fitted)), None)]


class BranchTable(Listing[QueueRow]):
    """The branches, each with its verdict, its claim and what is left to do."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("queue.open", "enter,l,right", "choose", "Open", "Review the branch, without checking it out", show=True)
    ]
    name_heading = _NAME.heading
    _measured_for = 0  # the width that `_widths` were made for
    _widths: dict[QueueColumn, int]

    def fill(self, items: Sequence[QueueRow], cursor: int = 0) -> None:
        self._measured_for = 0
        super().fill(items, cursor)

    def _columns(self) -> dict[QueueColumn, int]:
        width = max(1, self.scrollable_content_region.width - 1)
        if width != self._measured_for:
            self._widths = column_widths(self.items, width, palette_of(self.app))
            self._measured_for = width
        return self._widths

    def headings(self) -> str:
        """The names of the columns, lined up with the rows."""
        line = " "
        for column, width in self._columns().items():
            line += (self.name_heading if column is _NAME else column.heading).ljust(width + _GAP)
        return line.rstrip()

    def draw(self, item: QueueRow, width: int, palette: Palette) -> Parts:
        parts: Parts = []
        for column, cells_wide in self._columns().items():
            cell = column.cell(item, palette)
            if column is _NAME:
                cell = [(tail(text, cells_wide), style) for text, style in cell]
            parts += [*_fitted(cell, cells_wide), (" " * _GAP, None)]
        return parts


class BranchHeadings(Widget):
    """The line above the table, which stays as the table scrolls."""

    def __init__(self, table: BranchTable) -> None:
        super().__init__()
        self._table = table

    def render(self) -> Text:
        return Text(self._table.headings(), palette_of(self.app).muted, no_wrap=True)
