"""The diff pane. It scrolls by rows and paints only those in sight, so wrapping costs nothing in a long file."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import palette_of
from boundtui.tui.widgets.diff.colours import Coloured, Stretch, SyntaxColours
from boundtui.tui.widgets.diff.model import Diff, LineAnnotation, LinePosition, pattern
from boundtui.tui.widgets.diff.paint import MORE, Painter
from boundtui.tui.widgets.diff.rows import DiffRows

SPLIT_FROM = 160  # columns of the whole terminal
CONTEXTS = (0, 3, 10, 30, 10**9)
_UNFOLD = 15
_MARGIN = 3
_SIDESTEP = 12

_Line = tuple[int, int]  # a row, and which of its lines on the screen


@dataclass(frozen=True)
class ReadingPosition:
    """Where the reader was, in terms that outlive a new layout or a new version of the file."""

    place: LinePosition
    text: str = ""
    y: int | None = None  # on the screen
    opened: tuple[range, ...] = ()
    folded: bool = False


class DiffView(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False
    DEFAULT_CSS = "DiffView { overflow: hidden scroll; scrollbar-size-vertical: 1; background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        Binding("h,left", "shift(-1)", "Left", False, id="diff.left", tooltip="Scroll left when lines do not wrap"),
        Binding("l,right", "shift(1)", "Right", False, id="diff.right", tooltip="Scroll right when lines do not wrap"),
        Binding("enter", "unfold", "Unfold", False, id="diff.unfold", tooltip="Show more of the lines folded here"),
    ]

    class Moved(Message):
        """The cursor is on another row."""

    @dataclass
    class Lexed(Message, bubble=False):
        colours: SyntaxColours
        stretches: dict[Stretch, list[Coloured]]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.diff = Diff()
        self.rows = DiffRows(self.diff)
        self.cursor = 0
        self.wrap = True
        self.context = CONTEXTS[1]
        self.split: bool | None = None  # None follows the width
        self.query_text = ""
        self.shift = 0
        self._colours = self._next_colours = SyntaxColours("", self.diff)
        self._annotations: dict[LinePosition | None, list[LineAnnotation]] = {}
        self._opened: list[range] = []
        self._height = 1
        self._top: _Line = (0, 0)
        self._last_top: _Line = (0, 0)
        self._painter: Painter | None = None
        self._painted: LRUCache[tuple[int, Style | None], list[Strip]] = LRUCache(256)
        self._frame: list[Strip] = []
        self._blank = Strip.blank(0)
        self._lexing = False
        self._unsized = True  # laid out while it had no size, so only `_asked` says where the reader is
        self._asked: ReadingPosition | None = None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._repaint))

    def show(
        self,
        diff: Diff,
        colours: SyntaxColours,
        annotations: Iterable[LineAnnotation],
        spot: ReadingPosition | None = None,
    ) -> None:
        """Without a spot, the cursor starts on the first change."""
        self.diff, self._colours = diff, colours
        self._opened = list(spot.opened) if spot else []
        self.shift = self.shift if spot else 0
        self._index_annotations(annotations)
        self._arrange(spot)

    def annotate(self, annotations: Iterable[LineAnnotation]) -> None:
        spot, previous = self.spot, self._annotations
        self._index_annotations(annotations)
        if self._annotations != previous:
            self._arrange(spot)

    def _index_annotations(self, annotations: Iterable[LineAnnotation]) -> None:
        self._annotations = {}
        for annotation in annotations:
            place = annotation.place and self.diff.settle(annotation.place)
            self._annotations.setdefault(place, []).append(annotation)

    def restyle(self) -> None:
        """Lay the rows out again after `wrap` or `split` was set."""
        self._arrange(self.spot)

    def set_context(self, lines: int) -> None:
        """Less context also folds again what was unfolded by hand."""
        if lines < self.context and self.diff.edits:
            self._opened.clear()
        self.context = lines
        self.restyle()

    def highlight(self, query: str) -> None:
        self.query_text = query
        self._repaint()

    @property
    def place(self) -> LinePosition | None:
        """The line under the cursor, or the first of those folded there."""
        row = self.rows[self.cursor]
        return row.places[0] if row.places else None if row.new is None else LinePosition("new", row.new)

    @property
    def spot(self) -> ReadingPosition | None:
        if self._unsized or (place := self.place) is None:
            return self._asked if self._unsized else None
        y = next((y for y, line in enumerate(self._sight()) if line == (self.cursor, 0)), None)
        if self._top == (0, 0):
            y = self._height  # at the top, stay at the top when more arrives above
        text = self.diff.lines(place.side)[place.line]
        return ReadingPosition(place, text, y, tuple(self._opened), self.rows[self.cursor].kind == "fold")

    def go_to(self, place: LinePosition) -> None:
        """Put the cursor on a line, unfolding it if need be."""
        if settled := self.diff.settle(place):
            if self.rows[self.rows.index(settled)].kind == "fold":
                self._opened.append(range(settled.line - _MARGIN, settled.line + _MARGIN + 1))
                self._arrange(ReadingPosition(settled))
            else:
                self._jump(self.rows.index(settled))

    def jump_hunk(self, step: int) -> bool:
        """False when there is no further hunk that way."""
        hunks = self.rows.hunks
        at = bisect_right(hunks, self.cursor) if step > 0 else bisect_left(hunks, self.cursor) - 1
        if 0 <= at < len(hunks):
            self._jump(hunks[at])
        return 0 <= at < len(hunks)

    def jump_to_end_hunk(self, step: int) -> None:
        for row in self.rows.hunks[-1:] if step > 0 else self.rows.hunks[:1]:
            self._jump(row)

    @property
    def hunk(self) -> int:
        """Which hunk the cursor is in or after, from 1."""
        return max(1, bisect_right(self.rows.hunks, self.cursor))

    def action_move(self, step: int) -> None:
        sight = self._sight()
        row, part = sight[-1 if step > 0 else 0] if sight else (-1, 0)
        if row == self.cursor and 0 <= part + step < len(self._strips(row)):
            self._scroll(self._walk(self._top, step))  # a row taller than the pane is read to its end first
        else:
            self._set_cursor(self.cursor + step)
            self._reveal()

    def action_page(self, pages: float) -> None:
        lines = int(self._height * pages)
        cursor = self._walk(max((self.cursor, 0), self._top), lines)[0]
        self._scroll(self._walk(self._top, lines))
        self._set_cursor(cursor)
        self._bring_cursor()

    def action_end(self, step: int) -> None:
        self._set_cursor(len(self.rows) if step > 0 else 0)
        self._scroll(self._last_top if step > 0 else (0, 0))

    def action_shift(self, step: int) -> None:
        if self.wrap:
            self.notify("Lines are wrapped, so nothing lies to the side.")
        elif step < 0 or any(MORE in strip.text for strip in self._draw()):
            self.shift = max(0, self.shift + step * _SIDESTEP)
            self._repaint()

    def action_unfold(self) -> None:
        row = self.rows[self.cursor]
        if row.kind != "fold" or row.new is None:
            self.notify("Nothing is folded here. Move to a row that starts with @@.")
            return
        start, end = row.new, row.new + row.hidden
        if start:
            self._opened.append(range(start, min(end, start + _UNFOLD)))
        if end < len(self.diff.new) or not start:
            self._opened.append(range(max(start, end - _UNFOLD), end))
        spot = self.spot
        self._arrange(ReadingPosition(LinePosition("new", (start + end) // 2), y=spot.y if spot else None, folded=True))

    def slide(self, lines: int) -> None:
        """Scroll, and let the cursor follow only if it would leave the pane."""
        self._scroll(self._walk(self._top, lines))
        self._bring_cursor()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.prevent_default().stop()
        self.slide(_MARGIN)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.prevent_default().stop()
        self.slide(-_MARGIN)

    def on_click(self, event: events.Click) -> None:
        offset, sight = event.get_content_offset(self), self._sight()
        if offset is not None and offset.y < len(sight):
            self._set_cursor(sight[offset.y][0])
            if self.rows[sight[offset.y][0]].kind == "fold":
                self.action_unfold()

    def on_resize(self) -> None:
        if self._unsized or self._splits != self.rows.split:
            self._arrange(self.spot)
        else:
            self._repaint()
            self._reveal()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if round(new_value) != self._bar(self._top):  # the scrollbar was dragged
            self._top = min((round(new_value), 0), self._last_top)
            self._bring_cursor()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._frame = self._draw()
        row = self.rows[self._top[0]]
        for side, line in (("old", row.old), ("new", row.new)):
            if line is not None:
                self._colours.expect(side, line - self._height)
                self._colours.expect(side, line + 2 * self._height)
        self._lex()
        return super().render_lines(crop)

    def _draw(self) -> list[Strip]:
        palette = palette_of(self.app)
        cursor = palette.cursor if self.has_focus else palette.blurred_cursor
        return [self._strips(row, cursor if row == self.cursor else None)[part] for row, part in self._sight()]

    def _refresh_row(self, row: int) -> None:
        if lines := [y for y, line in enumerate(self._sight()) if line[0] == row]:
            self.refresh(Region(0, lines[0], self.size.width, len(lines)))

    def render_line(self, y: int) -> Strip:
        return self._frame[y] if y < len(self._frame) else self._blank

    def prepare(self, diff: Diff, colours: SyntaxColours) -> None:
        """Colour the start of a diff that is likely to be shown next, so that it does not flash plain."""
        for edit in diff.edits[:3]:
            colours.expect("old", edit.old_start)
            colours.expect("new", max(0, edit.new_start - self.context))
            colours.expect("new", edit.new_end)
        self._next_colours = colours
        self._lex()

    def _lex(self) -> None:
        colours = self._colours if self._colours.wanted else self._next_colours
        if colours.wanted and not self._lexing:
            self._lexing = True
            work = partial(self._lex_aside, colours, list(colours.wanted))
            self.call_after_refresh(self.run_worker, work, "colours", thread=True)

    def _lex_aside(self, colours: SyntaxColours, wanted: list[Stretch]) -> None:
        self.post_message(self.Lexed(colours, {stretch: colours.lex(stretch) for stretch in wanted}))

    def on_diff_view_lexed(self, event: Lexed) -> None:
        self._lexing = False
        for stretch, lines in event.stretches.items():
            event.colours.keep(stretch, lines)
        if event.colours is self._colours and event.colours.missed:
            event.colours.missed = False
            self._painted.clear()
            self.refresh()
        else:
            self._lex()

    @property
    def wants_split(self) -> bool:
        return self.app.size.width >= SPLIT_FROM if self.split is None else self.split

    @property
    def _splits(self) -> bool:
        return bool(self.wants_split and self.diff.old and self.diff.new and self.diff.edits)

    def _arrange(self, spot: ReadingPosition | None) -> None:
        self._unsized, self._asked = not self.size, spot
        place = spot and self.diff.settle(self._found_again(spot))
        marked = [*self._annotations, None if spot is None or spot.folded else place]
        opened = [range(at.line, at.line + 1) for at in marked if at and at.side == "new"]
        self.rows = DiffRows(self.diff, split=self._splits, context=self.context, opened=self._opened + opened)
        self._top, self.cursor = (0, 0), 0
        self._repaint()
        self._set_cursor(self.rows.index(place) if place else self.rows.hunks[0] if self.rows.hunks else 0)
        y = spot.y if spot else self._height if self.context <= CONTEXTS[1] else None
        self._scroll(self._walk((self.cursor, 0), -(self._height // 3 if y is None else y)))
        self._reveal(margin=0)

    def _found_again(self, spot: ReadingPosition) -> LinePosition:
        """The spot's line, wherever an edit above it has pushed it."""
        side, line = spot.place
        lines = self.diff.lines(side)
        for distance in range(500 if spot.text else 0):
            for at in (line + distance, line - distance):
                if 0 <= at < len(lines) and lines[at] == spot.text:
                    return LinePosition(side, at)
        return spot.place

    def _repaint(self) -> None:
        self._painted.clear()
        self._height = max(1, self.size.height)
        width = max(16, self.size.width - 1)
        search = pattern(self.query_text) if self.query_text else None
        look = palette_of(self.app), self.rich_style, width, self.wrap, self.shift, search
        self._painter = Painter(self.rows, self._colours, *look, self._annotations)
        self._blank = Strip.blank(width, self.rich_style)
        last = len(self.rows) - 1
        self._last_top = self._walk((last, max(0, len(self._strips(last)) - 1)), 1 - self._height)
        self._top = top = min(self._walk((self._top[0], 0), self._top[1]), self._last_top)
        self.set_scroll(None, self._bar(top))
        self.virtual_size = Size(width, self._bar(self._last_top) + self._height)
        self._scroll(top)
        self.refresh()

    def _strips(self, row: int, cursor: Style | None = None) -> list[Strip]:
        strips = self._painted.get((row, cursor))
        if strips is None:
            strips = self._painted[row, cursor] = self._painter.paint(row, cursor) if self._painter else []
        return strips

    def _walk(self, start: _Line, lines: int) -> _Line:
        """So many lines of the screen further on, stopping at either end."""
        row, part = start[0], start[1] + lines
        while part < 0 and row > 0:
            row -= 1
            part += len(self._strips(row))
        while part >= len(self._strips(row)) and part > 0 and row + 1 < len(self.rows):
            part -= len(self._strips(row))
            row += 1
        return row, max(0, min(part, len(self._strips(row)) - 1))

    def _sight(self) -> list[_Line]:
        lines: list[_Line] = []
        row, first = self._top
        while row < len(self.rows) and len(lines) < self._height:
            lines += [(row, part) for part in range(first, len(self._strips(row)))]
            row, first = row + 1, 0
        return lines[: self._height]

    @staticmethod
    def _bar(top: _Line) -> int:
        return top[0] + bool(top[1])

    def _scroll(self, top: _Line) -> None:
        before, self._top = self._top, min(top, self._last_top)
        self.scroll_target_y = bar = self._bar(self._top)
        self.set_scroll(None, bar)
        self.vertical_scrollbar.position = bar
        if self._top != before:
            self.refresh()

    def _set_cursor(self, row: int) -> None:
        self._refresh_row(self.cursor)
        self.cursor = min(max(1, row), len(self.rows) - 1)
        self._refresh_row(self.cursor)
        self.post_message(self.Moved())

    def _jump(self, row: int) -> None:
        self._set_cursor(row)
        if (row, 0) not in self._sight()[: self._height * 2 // 3]:
            self._scroll(self._walk((row, 0), -(self._height // 3)))
        self._reveal()

    def _reveal(self, margin: int = _MARGIN) -> None:
        margin = min(margin, self._height // 4)
        start = self.cursor, 0
        lowest = self._walk(start, len(self._strips(self.cursor)) - 1 + margin)
        top = max(min(self._top, self._walk(start, -margin)), self._walk(lowest, 1 - self._height))
        self._scroll(min(top, start))

    def _bring_cursor(self) -> None:
        if sight := self._sight():
            self._set_cursor(max(sight[0][0], min(self.cursor, sight[-1][0])))
