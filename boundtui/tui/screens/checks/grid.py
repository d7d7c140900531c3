"""The checks down the side, the three subjects across, and a cursor on one receipt."""

from collections.abc import Sequence
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.message import Message

from boundtui.reports.outcome import receipt_label
from boundtui.text import visible
from boundtui.tui.common.keys import MOVES, bind
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.checks.rows import ReceiptRow
from boundtui.tui.widgets.fitting import Fitting
from boundtui.verify.check_outcome import CheckOutcome
from boundtui.verify.receipts import SUBJECTS, Receipt

_MOST_SHOWN = 5
_CELL_WIDTH = 13
_LONGEST_NAME = 18
_REMARKS = {  # for each kind of outcome: words, and their hue
    "self_scoring": ("scored itself", "red"),
    "regression": ("a regression", "red"),
    "failing": ("still failing", "red"),
    "flaky": ("flaky", "orange"),
    "alters_tests": ("alters old tests", "orange"),
    "needs_leak": ("needs a leak", "orange"),
    "proved": ("proved by its tests", "green"),
    "unproved": ("no result", "orange"),
    "fixed": ("fixed", "green"),
    "green": ("green", "green"),
    "already_green": ("was green before", "orange"),
}


class ReceiptGrid(Fitting, can_focus=True):
    """A few rows of receipts, around the cursor."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        bind("checks.right", "l,right", "across(1)", "Next subject", "Show the receipt of the next subject", show=True),
        bind("checks.left", "h,left", "across(-1)", "Previous subject", "Show the subject before"),
    ]

    class Moved(Message):
        """The user moved the cursor."""

    def __init__(self) -> None:
        super().__init__(id="grid")
        self.rows: Sequence[ReceiptRow] = ()
        self.row = 0
        self.column = SUBJECTS.index("delivered")
        self._stale = False  # stale receipts are drawn without colour

    def fill(self, rows: Sequence[ReceiptRow], *, stale: bool) -> None:
        self.border_title = "Receipts, stale" if stale else "Receipts"
        if rows != self.rows or stale != self._stale:
            self.rows = rows
            self._stale = stale
            self.place_cursor(self.row, self.column)
            self.refresh(layout=True)

    def place_cursor(self, row: int, column: int) -> None:
        self.row = max(0, min(row, len(self.rows) - 1))
        self.column = max(0, min(column, len(SUBJECTS) - 1))
        self.border_subtitle = f"{self.row + 1}/{len(self.rows)}" if len(self.rows) > _MOST_SHOWN else ""
        self.refresh()

    def go_to_running(self) -> None:
        for index, row in enumerate(self.rows):
            if row.running_column is not None:
                self.place_cursor(index, row.running_column)

    def go_to_evidence(self, outcome: CheckOutcome) -> None:
        """Put the cursor on the receipt that shows an outcome best. If there is none, the first row may say why."""
        index = next(index for index, row in enumerate(self.rows) if row.name == outcome.check and not row.is_setup)
        column = SUBJECTS.index("bounded" if outcome.kind == "self_scoring" else "delivered")
        self.place_cursor(0 if self.rows[index].receipts[column] is None else index, column)

    def action_move(self, step: int) -> None:
        self._move_to(self.row + step, self.column)

    def action_across(self, step: int) -> None:
        self._move_to(self.row, self.column + step)

    def action_page(self, pages: float) -> None:
        self.action_move(int(_MOST_SHOWN * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * len(self.rows))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y:  # the first line is the heading
            self._move_to(self._top_row + offset.y - 1, (offset.x - self._name_width) // _CELL_WIDTH)

    def _move_to(self, row: int, column: int) -> None:
        self.place_cursor(row, column)
        self.post_message(self.Moved())

    @property
    def _top_row(self) -> int:
        return max(0, min(self.row - _MOST_SHOWN // 2, len(self.rows) - _MOST_SHOWN))

    @property
    def _name_width(self) -> int:
        longest = max((Text(visible(row.name)).cell_len for row in self.rows), default=0)
        return min(longest, _LONGEST_NAME) + 2

    def render(self) -> Text:
        palette = palette_of(self.app)
        heading = " " * self._name_width + "".join(f" {subject}".ljust(_CELL_WIDTH) for subject in SUBJECTS)
        shown = range(self._top_row, min(self._top_row + _MOST_SHOWN, len(self.rows)))
        lines = [Text(heading, palette.muted), *(self._draw_row(index, palette) for index in shown)]
        for line in lines:
            line.truncate(max(1, self.app.size.width - 4), overflow="ellipsis")
        return Text("\n").join(lines)

    def _draw_row(self, index: int, palette: Palette) -> Text:
        row = self.rows[index]
        line = Text.assemble((visible(row.name), palette.muted if row.is_setup else palette.strong))
        line.truncate(self._name_width - 1, overflow="ellipsis", pad=True)
        line.append(" ")
        for column, receipt in enumerate(row.receipts):
            if column == row.running_column:
                words = "running…"
                style = palette.warning
            else:
                words = receipt_label(receipt) if receipt else "-"
                style = self._style_of(receipt, palette)
            if (index, column) == (self.row, self.column):
                style += palette.cursor if self.has_focus else palette.blurred_cursor
            line.append(f" {words}".ljust(_CELL_WIDTH - 1), style).append(" ")
        if row.outcome:
            remark, hue = _REMARKS[row.outcome.kind]
            line.append(remark, palette.hues[hue])
        return line

    def _style_of(self, receipt: Receipt | None, palette: Palette) -> Style:
        if receipt is None or self._stale:
            return palette.faint
        if receipt.passed:
            return palette.good
        return palette.leak if receipt.failed else palette.warning
