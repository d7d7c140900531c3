"""The rows of a diff as they lie on the screen, where a row may take several lines or none."""

from collections.abc import Callable

from rich.style import Style
from textual.cache import LRUCache
from textual.strip import Strip

ScreenLine = tuple[int, int]  # a row, and which of its lines; these sort from top to bottom
TOP: ScreenLine = (0, 0)


class PaintedRows:
    """Paints rows when they are asked for, and keeps the last few. It never measures more rows than it walks over."""

    def __init__(self, count: int, paint: Callable[[int, Style | None], list[Strip]]) -> None:
        self._count = count
        self._paint = paint
        self._cache: LRUCache[tuple[int, Style | None], list[Strip]] = LRUCache(256)

    def forget(self) -> None:
        """Paint every row again when it is next asked for."""
        self._cache.clear()

    def strips(self, row: int, cursor: Style | None = None) -> list[Strip]:
        strips = self._cache.get((row, cursor))
        if strips is None:
            strips = self._cache[row, cursor] = self._paint(row, cursor)
        return strips

    def height(self, row: int) -> int:
        return len(self.strips(row))

    def last_line(self) -> ScreenLine:
        row = self._count - 1
        return row, max(0, self.height(row) - 1)

    def walk(self, start: ScreenLine, lines: int) -> ScreenLine:
        """The line that is so many further down, or up if `lines` is negative. It stops at either end."""
        row, part = start
        part += lines
        while part < 0 and row > 0:
            row -= 1
            part += self.height(row)
        while part >= self.height(row) and part > 0 and row + 1 < self._count:
            part -= self.height(row)
            row += 1
        return row, max(0, min(part, self.height(row) - 1))

    def lines_from(self, top: ScreenLine, most: int) -> list[ScreenLine]:
        lines: list[ScreenLine] = []
        row, first = top
        while row < self._count and len(lines) < most:
            lines += [(row, part) for part in range(first, self.height(row))]
            row += 1
            first = 0
        return lines[:most]
