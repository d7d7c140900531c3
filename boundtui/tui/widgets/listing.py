"""A list with a cursor, on the Line API: only the rows in sight are ever drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import Palette, palette_of

T = TypeVar("T")
Parts = list[tuple[str, Style | None]]  # text that has been through `visible`


class Listing(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Listing { overflow: hidden auto; scrollbar-size-vertical: 1; background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        Binding("enter,l,right", "choose", "Open", False, id="list.open", tooltip="Open the row under the cursor"),
    ]

    @dataclass
    class Highlighted(Message):
        """The user moved the cursor."""

        item: Any

    @dataclass
    class Chosen(Message):
        item: Any

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.empty = ""

    def draw(self, item: T, width: int, palette: Palette) -> Parts:
        raise NotImplementedError

    def is_heading(self, item: T) -> bool:
        """The cursor passes over headings."""
        return False

    def is_lit(self) -> bool:
        return self.has_focus

    @property
    def current(self) -> T | None:
        if self.cursor < len(self.items) and not self.is_heading(self.items[self.cursor]):
            return self.items[self.cursor]
        return None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.refresh())

    def on_resize(self) -> None:
        self.place_cursor(self.cursor)

    def fill(self, items: Sequence[T], cursor: int = 0) -> None:
        self.items = items
        self.virtual_size = Size(0, len(items))
        self.place_cursor(cursor)
        self.refresh()

    def place_cursor(self, index: int, step: int = 1) -> None:
        """On the nearest row that is no heading, looking in the direction of `step` first."""
        index = max(0, min(index, len(self.items) - 1))
        forward, backward = range(index, len(self.items)), range(min(index, len(self.items) - 1), -1, -1)
        ways = (forward, backward) if step > 0 else (backward, forward)
        self.refresh_line(self.cursor)
        self.cursor = next((at for way in ways for at in way if not self.is_heading(self.items[at])), 0)
        self.refresh_line(self.cursor)
        if height := self.size.height:
            margin = min(2, height // 4)
            top = max(min(self.scroll_offset.y, self.cursor - margin), self.cursor + margin + 1 - height)
            if max(0, top) != self.scroll_offset.y:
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
        offset = event.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) < len(self.items):
            if event.chain > 1:
                self.action_choose()
            else:
                self.action_move(index - self.cursor)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._look = palette_of(self.app), self.rich_style, self.scrollable_content_region.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        palette, ground, width = self._look
        index, over = y + self.scroll_offset.y, None
        parts: Parts = []
        if not self.items and not y:
            parts = [(" " + self.empty, palette.muted)]
        elif index < len(self.items):
            item = self.items[index]
            if self.is_heading(item):
                ground += palette.band
            elif index == self.cursor:
                over = palette.cursor if self.is_lit() else palette.blurred_cursor
            parts = [("▸" if over else " ", palette.accent), *self.draw(item, width - 1, palette)]
        segments = [Segment(text, ground + style + over) for text, style in parts]
        return Strip(segments).adjust_cell_length(width, ground + over)


def width_of(parts: Parts) -> int:
    return sum(cell_len(text) for text, _ in parts)


def spread(left: Parts, right: Parts, width: int) -> Parts:
    return [*left, (" " * max(1, width - width_of(left) - width_of(right)), None), *right]


def tail(text: str, width: int) -> str:
    """As much of the end as fits: for a path, the part that tells."""
    if cell_len(text) <= width:
        return text
    text = text[-max(1, width) :]
    while text and cell_len(text) >= width:
        text = text[1:]
    if 0 < text.find("/") < 12:  # half a folder's name says nothing
        text = text[text.find("/") :]
    return "…" + text
