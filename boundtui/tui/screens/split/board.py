"""The parts side by side. Only the columns and rows in sight are drawn."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from boundtui.split.plan import SplitPlan
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.split.column import FRAME_ROWS, PartColumn
from boundtui.tui.widgets.short_paths import ShortPaths

_NARROWEST = 26  # the width of a column, in cells
_COMFORTABLE = 38


class PartsBoard(Widget, can_focus=True):
    """A column for each part of a plan, with a cursor on one file: `part` and `row`, both counted from 0."""

    class Moved(Message):
        """The cursor is on another file or part."""

    @dataclass
    class Dropped(Message):
        """The mouse dragged the file under the cursor to another part."""

        part: int

    def __init__(self) -> None:
        super().__init__()
        self.plan: SplitPlan | None = None
        self.part = 0
        self.row = 0
        self._first_part = 0  # in sight
        self._first_row = 0  # in sight, in the cursor's column; the others do not scroll
        self._short_paths = ShortPaths(())
        self._dragged: str | None = None
        self._lines: list[Strip] | None = None  # None when they must be drawn again

    @property
    def path(self) -> str | None:
        """The file under the cursor."""
        files = self.plan.parts[self.part].files if self.plan else ()
        return files[self.row] if files else None

    @property
    def page(self) -> int:
        """How many files a column shows."""
        return max(1, (self.size.height - FRAME_ROWS) // self._rows_per_file)

    @property
    def _columns(self) -> int:
        """How many parts are in sight: all if they fit, or else fewer and wider."""
        parts = len(self.plan.parts) if self.plan else 1
        most = self.size.width // _NARROWEST
        if parts <= most:
            return max(1, parts)
        return max(1, min(3, most), self.size.width // _COMFORTABLE)

    @property
    def _rows_per_file(self) -> int:
        """Two where there is room for each file's reason under it."""
        if self.plan and 2 * self.plan.facts.cap <= self.size.height - FRAME_ROWS:
            return 2
        return 1

    def show(self, plan: SplitPlan, part: int, row: int) -> None:
        self.plan = plan
        self._short_paths = ShortPaths(plan.part_of)
        self.go(part, row)

    def go(self, part: int, row: int) -> None:
        """Put the cursor on a row, or on the nearest that exists."""
        if self.plan:
            self.part = max(0, min(part, len(self.plan.parts) - 1))
            self.row = max(0, min(row, len(self.plan.parts[self.part].files) - 1))
            self._redraw()
            self.post_message(self.Moved())

    def _redraw(self) -> None:
        self._lines = None
        self.refresh()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._redraw())

    def on_resize(self) -> None:
        self._redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.plan is None:
            return
        part = self._part_at(event.x)
        row = (event.y - 1) // self._rows_per_file
        if part == self.part:
            row += self._first_row
        self.go(part, row)
        self._dragged = self.path if self.row == row else None

    def on_mouse_up(self, event: events.MouseUp) -> None:
        part = self._part_at(event.x)
        if self._dragged and part != self.part:
            self.post_message(self.Dropped(part))
        self._dragged = None

    def on_mouse_scroll_down(self) -> None:
        self.go(self.part, self.row + 1)

    def on_mouse_scroll_up(self) -> None:
        self.go(self.part, self.row - 1)

    def _part_at(self, x: int) -> int:
        column_width = max(1, self.size.width // self._columns)
        return self._first_part + min(self._columns - 1, x // column_width)

    def render_line(self, y: int) -> Strip:
        if self._lines is None:
            self._lines = self._draw()
        line = self._lines[y] if y < len(self._lines) else Strip.blank(self.size.width)
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _draw(self) -> list[Strip]:
        plan = self.plan
        if plan is None or not self.size.width:
            return []
        self._first_part = _scrolled(self._first_part, self.part, shown=self._columns, total=len(plan.parts))
        files = len(plan.parts[self.part].files)
        self._first_row = _scrolled(self._first_row, self.row, shown=self.page, total=files)
        in_sight = range(self._first_part, self._first_part + self._columns)
        columns = [self._column(plan, index, in_sight).draw() for index in in_sight]
        return [Strip(Text().join(row).render(self.app.console)) for row in zip(*columns, strict=True)]

    def _column(self, plan: SplitPlan, index: int, in_sight: range) -> PartColumn:
        width, left_over = divmod(self.size.width, len(in_sight))
        if index == in_sight[-1]:
            width += left_over
        has_cursor = index == self.part
        first_row = self._first_row if has_cursor else 0
        return PartColumn(
            plan=plan,
            index=index,
            parts_in_sight=in_sight,
            files_in_sight=range(first_row, first_row + self.page),
            cursor=self.row if has_cursor else None,
            width=max(8, width),
            height=self.size.height,
            with_reasons=self._rows_per_file == 2,
            move_keys=f"{key_label(self, 'split.move_left')} or {key_label(self, 'split.move_right')}",
            short_paths=self._short_paths,
            palette=palette_of(self.app),
        )


def _scrolled(first: int, cursor: int, *, shown: int, total: int) -> int:
    """The first item in sight, moved as little as will show the cursor and leave no gap at the end."""
    first = min(first, cursor, total - shown)
    return max(first, cursor - shown + 1, 0)
