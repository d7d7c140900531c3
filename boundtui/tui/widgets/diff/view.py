"""The diff pane. It scrolls by rows and paints only those in sight, so wrapping costs nothing in a long file."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import ClassVar, Literal

from textual import events
from textual.binding import BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from boundtui.tui.common.keys import MOVES, bind
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import palette_of
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.lexing import BackgroundLexer
from boundtui.tui.widgets.diff.model import Diff, LineAnnotation, LinePosition, ReadingPosition, pattern
from boundtui.tui.widgets.diff.paint import MORE, Painter
from boundtui.tui.widgets.diff.painted import TOP, PaintedRows, ScreenLine
from boundtui.tui.widgets.diff.rows import DiffRows, ends_to_unfold

SPLIT_FROM = 160  # columns of the whole terminal
CONTEXTS = (0, 3, 10, 30, 10**9)  # the choices of how many unchanged lines to show around an edit
_MARGIN = 3  # lines kept in sight around the cursor
_SIDESTEP = 12  # columns scrolled by one key


class DiffView(ScrollView, can_focus=True, inherit_bindings=False):
    """One file's diff, with a cursor on a row. Give it a diff with `show`."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "DiffView { overflow: hidden scroll; scrollbar-size-vertical: 1; background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        bind("diff.left", "h,left", "shift(-1)", "Left", "Scroll left when lines do not wrap"),
        bind("diff.right", "l,right", "shift(1)", "Right", "Scroll right when lines do not wrap"),
        bind("diff.unfold", "enter", "unfold", "Unfold", "Show more of the lines folded here"),
    ]

    class Moved(Message):
        """The cursor is on another row."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.diff = Diff()
        self.rows = DiffRows(self.diff)
        self.cursor = 0
        self.wrap = True
        self.context = CONTEXTS[1]
        self.split: bool | None = None  # None follows the width
        self.query_text = ""
        self.shift = 0  # columns scrolled off to the left
        self._lexer = BackgroundLexer(self, SyntaxColours("", self.diff), self._recolour)
        self._annotations: dict[LinePosition | None, list[LineAnnotation]] = {}
        self._opened: list[range] = []  # the new lines that were unfolded by hand
        self._selection_start: LinePosition | None = None  # the selection runs from here to the cursor
        self._height = 1
        self._top = TOP  # the first line in sight
        self._last_top = TOP  # the first line in sight at the end of the diff
        self._painted = PaintedRows(len(self.rows), lambda row, cursor: [])
        self._frame: list[Strip] = []
        self._blank = Strip.blank(0)
        self._unsized = True  # laid out while it had no size, so only `_asked` says where the reader is
        self._asked: ReadingPosition | None = None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._repaint))

    def show(
        self,
        diff: Diff,
        colours: SyntaxColours,
        annotations: Iterable[LineAnnotation],
        position: ReadingPosition | None = None,
    ) -> None:
        """Show a diff. Without a position to go back to, the cursor starts on the first change."""
        self.diff = diff
        self._lexer.shown = colours
        self._selection_start = None
        self._opened = list(position.opened) if position else []
        if position is None:
            self.shift = 0
        self._annotations = diff.by_place(annotations)
        self._arrange(position)

    def annotate(self, annotations: Iterable[LineAnnotation]) -> None:
        """Replace the annotations, and keep the reader's place."""
        position = self.reading_position
        previous = self._annotations
        self._annotations = self.diff.by_place(annotations)
        if self._annotations != previous:
            self._arrange(position)

    def restyle(self) -> None:
        """Lay the rows out again after `wrap` or `split` was set."""
        self._arrange(self.reading_position)

    def set_context(self, lines: int) -> None:
        """Show so many unchanged lines around each edit. Fewer also folds again what was unfolded by hand."""
        if lines < self.context and self.diff.edits:
            self._opened.clear()
        self.context = lines
        self.restyle()

    def highlight(self, query: str) -> None:
        """Mark each match of a search; an empty one clears the marks."""
        self.query_text = query
        self._repaint()

    @property
    def place(self) -> LinePosition | None:
        """The line under the cursor, or the first of those folded there."""
        row = self.rows[self.cursor]
        if row.places:
            return row.places[0]
        return None if row.new is None else LinePosition("new", row.new)

    @property
    def reading_position(self) -> ReadingPosition | None:
        """Where the reader is, for a later `show` to go back to."""
        if self._unsized:
            return self._asked
        place = self.place
        if place is None:
            return None
        y = next((y for y, line in enumerate(self._in_sight()) if line == (self.cursor, 0)), None)
        if self._top == TOP:
            y = self._height  # at the top, stay at the top when more arrives above
        text = self.diff.lines(place.side)[place.line]
        return ReadingPosition(place, text, y, tuple(self._opened), folded=self.rows[self.cursor].kind == "fold")

    @property
    def is_selecting(self) -> bool:
        return self._selection_start is not None

    def start_selection(self) -> None:
        self._selection_start = self._selection_start or self.place

    def end_selection(self) -> None:
        self._selection_start = None
        self.refresh()

    def selected_lines(self) -> tuple[Literal["old", "new"], range]:
        """The lines of the selection, or else of the cursor's row."""
        return self.rows.lines_in(self._selected_rows)

    @property
    def _selected_rows(self) -> range:
        start = self.rows.index(self._selection_start) if self._selection_start else self.cursor
        return range(min(start, self.cursor), max(start, self.cursor) + 1)

    def go_to(self, place: LinePosition) -> None:
        """Put the cursor on a line, unfolding it if need be."""
        settled = self.diff.settle(place)
        if settled is None:
            return
        row = self.rows.index(settled)
        if self.rows[row].kind == "fold":
            self._opened.append(range(settled.line - _MARGIN, settled.line + _MARGIN + 1))
            self._arrange(ReadingPosition(settled))
        else:
            self._jump(row)

    def jump_hunk(self, step: int) -> bool:
        """Go to the next or the previous hunk. False if there is none that way."""
        hunks = self.rows.hunks
        at = bisect_right(hunks, self.cursor) if step > 0 else bisect_left(hunks, self.cursor) - 1
        if not 0 <= at < len(hunks):
            return False
        self._jump(hunks[at])
        return True

    def jump_to_end_hunk(self, step: int) -> None:
        """Go to the last hunk, or to the first if `step` is negative."""
        if hunks := self.rows.hunks:
            self._jump(hunks[-1] if step > 0 else hunks[0])

    @property
    def hunk(self) -> int:
        """Which hunk the cursor is in or after, from 1."""
        return max(1, bisect_right(self.rows.hunks, self.cursor))

    def action_move(self, step: int) -> None:
        if self._cursor_row_runs_on(step):
            self._scroll(self._painted.walk(self._top, step))  # a row taller than the pane is read to its end first
        else:
            self._set_cursor(self.cursor + step)
            self._scroll_to_cursor()

    def _cursor_row_runs_on(self, step: int) -> bool:
        """Whether the cursor's row has more lines beyond the bottom of the pane, or the top if `step` is negative."""
        in_sight = self._in_sight()
        if not in_sight:
            return False
        row, part = in_sight[-1] if step > 0 else in_sight[0]
        return row == self.cursor and 0 <= part + step < self._painted.height(row)

    def action_page(self, pages: float) -> None:
        lines = int(self._height * pages)
        cursor, _ = self._painted.walk(max((self.cursor, 0), self._top), lines)
        self._scroll(self._painted.walk(self._top, lines))
        self._set_cursor(cursor)
        self._keep_cursor_in_sight()

    def action_end(self, step: int) -> None:
        self._set_cursor(len(self.rows) if step > 0 else 0)
        self._scroll(self._last_top if step > 0 else TOP)

    def action_shift(self, step: int) -> None:
        if self.wrap:
            say(self, "Lines are wrapped, so nothing lies to the side.")
        elif step < 0 or any(MORE in strip.text for strip in self._draw()):
            self.shift = max(0, self.shift + step * _SIDESTEP)
            self._repaint()

    def action_unfold(self) -> None:
        row = self.rows[self.cursor]
        if row.kind != "fold" or row.new is None:
            say(self, "Nothing is folded here. Move to a row that starts with @@.")
            return
        hidden = range(row.new, row.new + row.hidden)
        self._opened += ends_to_unfold(hidden, len(self.diff.new))
        position = self.reading_position
        middle = LinePosition("new", (hidden.start + hidden.stop) // 2)
        self._arrange(ReadingPosition(middle, y=position.y if position else None, folded=True))

    def slide(self, lines: int) -> None:
        """Scroll, and let the cursor follow only if it would leave the pane."""
        self._scroll(self._painted.walk(self._top, lines))
        self._keep_cursor_in_sight()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.prevent_default().stop()
        self.slide(_MARGIN)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.prevent_default().stop()
        self.slide(-_MARGIN)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        in_sight = self._in_sight()
        if offset is not None and offset.y < len(in_sight):
            row, _ = in_sight[offset.y]
            self._set_cursor(row)
            if self.rows[row].kind == "fold":
                self.action_unfold()

    def on_resize(self) -> None:
        if self._unsized or self._splits != self.rows.split:
            self._arrange(self.reading_position)
        else:
            self._repaint()
            self._scroll_to_cursor()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if round(new_value) != _scrollbar_position(self._top):  # the scrollbar was dragged
            self._top = min((round(new_value), 0), self._last_top)
            self._keep_cursor_in_sight()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._unsized:  # Textual draws a screen's first frame before it sends any Resize
            self.on_resize()
        self._frame = self._draw()
        self._lexer.follow(self.rows[self._top[0]], self._height)
        return super().render_lines(crop)

    def _draw(self) -> list[Strip]:
        palette = palette_of(self.app)
        cursor = palette.cursor if self.has_focus else palette.blurred_cursor
        strips = self._painted.strips
        selected = self._selected_rows
        cursor = palette.cursor if self.is_selecting else cursor
        return [strips(row, cursor if row in selected else None)[part] for row, part in self._in_sight()]

    def _refresh_row(self, row: int) -> None:
        if lines := [y for y, line in enumerate(self._in_sight()) if line[0] == row]:
            self.refresh(Region(0, lines[0], self.size.width, len(lines)))

    def render_line(self, y: int) -> Strip:
        return self._frame[y] if y < len(self._frame) else self._blank

    def prepare(self, diff: Diff, colours: SyntaxColours) -> None:
        """Colour the start of a diff that is likely to be shown next, so that it does not flash plain."""
        self._lexer.prepare(diff, colours, self.context)

    def _recolour(self) -> None:
        self._painted.forget()
        self.refresh()

    @property
    def wants_split(self) -> bool:
        """Whether the user, or else the terminal's width, asks for side by side."""
        return self.app.size.width >= SPLIT_FROM if self.split is None else self.split

    @property
    def _splits(self) -> bool:
        return bool(self.wants_split and self.diff.old and self.diff.new and self.diff.edits)

    def _arrange(self, position: ReadingPosition | None) -> None:
        """Work the rows out again, with the cursor at the position or else on the first change."""
        self._unsized = not self.size
        self._asked = position
        place = self.diff.settle(self.diff.follow(position.place, position.text)) if position else None
        unfolded = list(self._annotations)
        if position and not position.folded:
            unfolded.append(place)
        opened = [range(at.line, at.line + 1) for at in unfolded if at and at.side == "new"]
        self.rows = DiffRows(self.diff, split=self._splits, context=self.context, opened=self._opened + opened)
        self._top = TOP
        self.cursor = 0
        self._repaint()
        first_change = self.rows.hunks[0] if self.rows.hunks else 0
        self._set_cursor(self.rows.index(place) if place else first_change)
        self._scroll(self._painted.walk((self.cursor, 0), -self._lines_above_cursor(position)))
        self._scroll_to_cursor(margin=0)

    def _lines_above_cursor(self, position: ReadingPosition | None) -> int:
        if position and position.y is not None:
            return position.y
        if position is None and self.context <= CONTEXTS[1]:
            return self._height  # as many as fit, to show the file's head
        return self._height // 3

    def _repaint(self) -> None:
        """Paint the same rows afresh, after the size, the theme or a setting has changed."""
        self._height = max(1, self.size.height)
        width = max(16, self.size.width - 1)
        painter = Painter(
            rows=self.rows,
            colours=self._lexer.shown,
            palette=palette_of(self.app),
            base=self.rich_style,
            width=width,
            wrap=self.wrap,
            shift=self.shift,
            search=pattern(self.query_text) if self.query_text else None,
            annotations=self._annotations,
        )
        self._painted = PaintedRows(len(self.rows), painter.paint)
        self._blank = Strip.blank(width, self.rich_style)
        self._last_top = self._painted.walk(self._painted.last_line(), 1 - self._height)
        row, part = self._top
        self._top = top = min(self._painted.walk((row, 0), part), self._last_top)  # the row may now have fewer lines
        self.set_scroll(None, _scrollbar_position(top))
        self.virtual_size = Size(width, _scrollbar_position(self._last_top) + self._height)
        self._scroll(top)
        self.refresh()

    def _in_sight(self) -> list[ScreenLine]:
        return self._painted.lines_from(self._top, self._height)

    def _scroll(self, top: ScreenLine) -> None:
        before = self._top
        self._top = min(top, self._last_top)
        self.scroll_target_y = bar = _scrollbar_position(self._top)
        self.set_scroll(None, bar)
        self.vertical_scrollbar.position = bar
        if self._top != before:
            self.refresh()

    def _set_cursor(self, row: int) -> None:
        self._refresh_row(self.cursor)
        self.cursor = min(max(1, row), len(self.rows) - 1)
        self._refresh_row(self.cursor)
        if self.is_selecting:
            self.refresh()
        self.post_message(self.Moved())

    def _jump(self, row: int) -> None:
        """Put the cursor on a row. Unless it is in the upper part of the pane, scroll it a third of the way down."""
        self._set_cursor(row)
        if (row, 0) not in self._in_sight()[: self._height * 2 // 3]:
            self._scroll(self._painted.walk((row, 0), -(self._height // 3)))
        self._scroll_to_cursor()

    def _scroll_to_cursor(self, margin: int = _MARGIN) -> None:
        """Scroll as little as will show the cursor's row with a margin around it; or its start, if it is too tall."""
        margin = min(margin, self._height // 4)
        start = self.cursor, 0
        lowest = self._painted.walk(start, self._painted.height(self.cursor) - 1 + margin)
        top = min(self._top, self._painted.walk(start, -margin))
        top = max(top, self._painted.walk(lowest, 1 - self._height))
        self._scroll(min(top, start))

    def _keep_cursor_in_sight(self) -> None:
        """Move the cursor to the nearest row in sight."""
        if in_sight := self._in_sight():
            first_row, _ = in_sight[0]
            last_row, _ = in_sight[-1]
            self._set_cursor(max(first_row, min(self.cursor, last_row)))


def _scrollbar_position(top: ScreenLine) -> int:
    """The scrollbar counts rows, so a row that is partly out of sight counts as passed."""
    row, part = top
    return row + 1 if part else row
