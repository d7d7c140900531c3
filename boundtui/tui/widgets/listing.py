"""A list with a cursor, on the Line API: only the rows in sight are ever drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Generic, TypeVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from boundtui.tui.common.keys import MOVES, bind
from boundtui.tui.common.palette import Palette, palette_of

T = TypeVar("T")
Parts = list[tuple[str, Style | None]]  # a row's pieces of text, each already through `visible`, with their styles


class Listing(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """A list of items, one to a row. A subclass implements `draw`; its user calls `fill`."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Listing { overflow: hidden auto; scrollbar-size-vertical: 1; background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        bind("list.open", "enter,l,right", "choose", "Open", "Open the row under the cursor"),
    ]

    @dataclass
    class Highlighted(Message):
        """The user moved the cursor."""

        item: Any

    @dataclass
    class Chosen(Message):
        """The user opened the row under the cursor."""

        item: Any

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.empty = ""  # shown when there are no items

    def draw(self, item: T, width: int, palette: Palette) -> Parts:
        """One item's row, which is cut off after `width` cells."""
        raise NotImplementedError

    def is_heading(self, item: T) -> bool:
        """Whether the item is a heading, which the cursor passes over."""
        return False

    def is_lit(self) -> bool:
        """Whether the cursor is drawn at full strength."""
        return self.has_focus

    @property
    def current(self) -> T | None:
        """The item under the cursor."""
        if self.cursor < len(self.items) and not self.is_heading(self.items[self.cursor]):
            return self.items[self.cursor]
        return None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.refresh())

    def on_resize(self) -> None:
        self.place_cursor(self.cursor)

    def fill(self, items: Sequence[T], cursor: int = 0) -> None:
        """Replace the items, and put the cursor on a row."""
        self.items = items
        self.virtual_size = Size(0, len(items))
        self.place_cursor(cursor)
        self.refresh()

    def place_cursor(self, index: int, step: int = 1) -> None:
        """Put the cursor on the nearest row that is no heading, looking in the direction of `step` first."""
        self.refresh_line(self.cursor)
        self.cursor = self._nearest_item(index, step)
        self.refresh_line(self.cursor)
        self._scroll_to_cursor()

    def _nearest_item(self, index: int, step: int) -> int:
        if not self.items:
            return 0
        index = max(0, min(index, len(self.items) - 1))
        below = range(index, len(self.items))
        above = range(index, -1, -1)
        candidates = chain(below, above) if step > 0 else chain(above, below)
        return next((row for row in candidates if not self.is_heading(self.items[row])), 0)

    def _scroll_to_cursor(self) -> None:
        height = self.size.height
        if not height:
            return
        margin = min(2, height // 4)
        top = min(self.scroll_offset.y, self.cursor - margin)
        top = max(top, self.cursor + margin + 1 - height, 0)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)

    def action_move(self, step: int) -> None:
        before = self.cursor
        self.place_cursor(before + step, step)
        if self.cursor != before:
            self.post_message(self.Highlighted(self.current))

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.size.height * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * len(self.items))

    def action_choose(self) -> None:
        if self.current is not None:
            self.post_message(self.Chosen(self.current))

    def on_click(self, event: events.Click) -> None:
        index = self.clicked_row(event)
        if index is None:
            return
        if event.chain > 1:
            self.action_choose()
        else:
            self.action_move(index - self.cursor)

    def clicked_row(self, event: events.Click) -> int | None:
        """The index of the item under the mouse, if there is one."""
        offset = event.get_content_offset(self)
        if offset is None:
            return None
        index = offset.y + self.scroll_offset.y
        return index if index < len(self.items) else None

    def render_lines(self, crop: Region) -> list[Strip]:
        # Looked up once for the frame, not for each row.
        self._frame_palette = palette_of(self.app)
        self._frame_style = self.rich_style
        self._frame_width = self.scrollable_content_region.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        palette = self._frame_palette
        background = self._frame_style
        highlight = None
        index = y + self.scroll_offset.y
        parts: Parts = []
        if not self.items and y == 0:
            parts = [(" " + self.empty, palette.muted)]
        elif index < len(self.items):
            item = self.items[index]
            if self.is_heading(item):
                background += palette.band
            elif index == self.cursor:
                highlight = palette.cursor if self.is_lit() else palette.blurred_cursor
            pointer = "▸" if highlight else " "
            parts = [(pointer, palette.accent), *self.draw(item, self._frame_width - 1, palette)]
        segments = [Segment(text, background + style + highlight) for text, style in parts]
        return Strip(segments).adjust_cell_length(self._frame_width, background + highlight)


def width_of(parts: Parts) -> int:
    """How many cells the parts take on the screen."""
    return sum(cell_len(text) for text, _ in parts)


def spread(left: Parts, right: Parts, width: int) -> Parts:
    """A row with some parts at each end."""
    gap = max(1, width - width_of(left) - width_of(right))
    return [*left, (" " * gap, None), *right]


def tail(text: str, width: int) -> str:
    """As much of the end of a text as fits, since the end of a path says the most."""
    if cell_len(text) <= width:
        return text
    text = text[-max(1, width) :]
    while text and cell_len(text) >= width:
        text = text[1:]
    if 0 < text.find("/") < 12:  # half a folder's name says nothing
        text = text[text.find("/") :]
    return "…" + text
