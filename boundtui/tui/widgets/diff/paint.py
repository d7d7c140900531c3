"""A row of a diff as lines on the screen: numbers, signs, code and annotations. All text passes through `visible`."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from boundtui.text import count, visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.definitions import enclosing
from boundtui.tui.widgets.diff.highlight import Highlighter
from boundtui.tui.widgets.diff.model import LineAnnotation, LinePosition
from boundtui.tui.widgets.diff.rows import DiffRow, DiffRows
from boundtui.tui.widgets.diff.segments import Line, filled, on_background, wrapped

MORE = "»"  # ends a line that runs on out of sight
_BOTH_NUMBERS_FROM = 64  # columns
_LONGEST_QUOTE = 200  # characters of code in an annotation


@dataclass(kw_only=True)
class Painter:
    """Paints the rows of one diff, for one width and look. Make a new one when any of its fields would change."""

    rows: DiffRows
    colours: SyntaxColours
    palette: Palette
    base: Style  # of the pane
    width: int
    wrap: bool
    shift: int  # columns scrolled off to the left, when not wrapping
    search: re.Pattern[str] | None
    annotations: dict[LinePosition | None, list[LineAnnotation]]

    def __post_init__(self) -> None:
        diff = self.rows.diff
        self._highlighter = Highlighter(self.rows, self.colours, self.palette, self.search)
        self._digits = max(2, len(str(max(len(diff.old), len(diff.new)))))
        self._moved = {
            LinePosition(place.side, line)
            for place, annotations in self.annotations.items()
            for annotation in annotations
            if place and annotation.moved_lines
            for line in range(place.line, place.line + annotation.moved_lines)
        }
        # A narrow pane, or a file with one side, spends its columns on code.
        has_two_sides = bool(diff.old and diff.new)
        self._both_numbers = has_two_sides and not self.rows.split and self.width >= _BOTH_NUMBERS_FROM

    def paint(self, index: int, cursor: Style | None = None) -> list[Strip]:
        """The lines of a row, and of the annotations under it. `cursor` is the cursor's style, if it is on this row."""
        row = self.rows[index]
        if row.kind == "head":
            lines = self._head()
        elif row.kind == "fold":
            lines = [self._fold(index, row, cursor)]
        elif self.rows.split:
            lines = self._side_by_side(row, cursor)
        else:
            lines = self._numbered_code(row, row.places[0].side, self.width, cursor)
        for place in reversed(row.places):
            for annotation in self.annotations.get(place, ()):
                words = self._annotation(annotation, indent=self._digits + 2)
                lines = words + lines if annotation.moved_lines else lines + words
        return [Strip(Segment.simplify(filled(line, self.width, self.base)), self.width) for line in lines]

    def _head(self) -> list[Line]:
        lines = []
        for annotation in self.annotations.get(None, ()):
            lines += self._annotation(annotation)
        for remark in self.rows.diff.remarks:
            lines += self._annotation(LineAnnotation(place=None, label="", text=remark, hue=""))
        return lines

    def _annotation(self, annotation: LineAnnotation, indent: int = 0) -> list[Line]:
        palette = self.palette
        hue = palette.hues.get(annotation.hue, palette.muted)
        paragraphs = [_prose(text, hue) for text in annotation.text.split("\n")]
        if annotation.label:
            paragraphs[0].insert(0, Segment(visible(annotation.label) + " ", hue + palette.strong))
        for word, code in (("was ", annotation.before), ("now ", annotation.after)):
            if code:
                quote = " ".join(code.split())[:_LONGEST_QUOTE]
                paragraphs.append([Segment(word, palette.muted), Segment(visible(quote), hue)])
        edge = [Segment(" " * indent, Style()), Segment("▌", hue + palette.band)]
        room = self.width - indent - 1
        lines = []
        for paragraph in paragraphs:
            for line in wrapped(paragraph, room - 2):
                lines.append(edge + filled([Segment(" "), *line], room, palette.band))
        return lines

    def _fold(self, index: int, row: DiffRow, cursor: Style | None) -> Line:
        palette = self.palette
        background = cursor or palette.band
        heading = "@@ " + visible(self._definition_below(index))
        title = [Segment(_pointer(cursor), palette.accent), Segment(heading, palette.accent)]
        hidden = f" ··· {count(row.hidden, 'line')} "
        line = filled(title, self.width - len(hidden), background)
        return line + on_background([Segment(hidden, palette.muted)], background)

    def _definition_below(self, index: int) -> str:
        """The function or class that holds the edit under a fold."""
        edit = self.rows.edit_below(index)
        if edit is None:
            return ""
        if edit.old_end > edit.old_start:
            return enclosing(self.rows.diff.old, edit.old_start)
        return enclosing(self.rows.diff.new, edit.new_start)

    def _side_by_side(self, row: DiffRow, cursor: Style | None) -> list[Line]:
        left_width = (self.width - 1) // 2
        right_width = self.width - 1 - left_width
        lefts = self._numbered_code(row, "old", left_width, cursor)
        rights = self._numbered_code(row, "new", right_width, cursor)
        lines = []
        for left, right in zip_longest(lefts, rights):
            if left is None:
                left = filled([], left_width, self._background(row, "old"))
            if right is None:
                right = filled([], right_width, self._background(row, "new"))
            lines.append([*left, Segment("│", self.palette.faint), *right])
        return lines

    def _background(self, row: DiffRow, side: str) -> Style:
        if row.kind == "same":
            return Style()
        if row.line_on(side) is None:
            return self.palette.band
        if self._has_moved(row, side):
            return Style()
        return self.palette.removed if side == "old" else self.palette.added

    def _numbered_code(self, row: DiffRow, side: str, width: int, cursor: Style | None) -> list[Line]:
        """A row's line from one side, if it has one, after its numbers and its sign."""
        line = row.line_on(side)
        if line is None:
            return []
        numbers = self._numbers(row, line)
        sign, sign_style = self._sign(row, side)
        background = self._background(row, side)
        margin_style = background + sign_style + cursor
        if cursor and row.kind == "same":
            margin_style = cursor
            background = self.palette.band
        room = max(4, width - len(numbers) - 4)
        margin = f"{_pointer(cursor)}{numbers} "
        lines = []
        has_moved = self._has_moved(row, side)
        for code in self._fitted(self._highlighter.code(row, side, line, marks_words=not has_moved), room):
            body = filled([Segment(sign + " ", sign_style), *code], room + 2, background)
            lines.append([Segment(margin, margin_style), *body])
            margin = " " * len(margin)  # only the first line has the numbers and the sign
            sign = " "
        return lines

    def _numbers(self, row: DiffRow, own_line: int) -> str:
        lines = (row.old, row.new) if self._both_numbers else (own_line,)
        numbers = ["" if line is None else str(line + 1) for line in lines]
        return " ".join(number.rjust(self._digits) for number in numbers)

    def _sign(self, row: DiffRow, side: str) -> tuple[str, Style]:
        if row.kind == "same":
            return " ", self.palette.faint
        if self._has_moved(row, side):
            return "<" if side == "old" else ">", self.palette.hues["cyan"]
        if side == "old":
            return "-", self.palette.bad
        return "+", self.palette.good

    def _has_moved(self, row: DiffRow, side: str) -> bool:
        return row.kind == "edit" and (side, row.line_on(side)) in self._moved

    def _fitted(self, code: Line, room: int) -> list[Line]:
        """The code wrapped, or the part of it that is scrolled into sight."""
        if self.wrap:
            return wrapped(code, room, hang=True)
        whole = Strip(code)
        end = self.shift + room
        if whole.cell_length <= end:
            return [list(whole.crop(self.shift, end))]
        return [[*whole.crop(self.shift, end - 1), Segment(MORE, self.palette.warning)]]


def _pointer(cursor: Style | None) -> str:
    return "▸" if cursor else " "


def _prose(text: str, code: Style) -> Line:
    """A sentence, with what stands between backticks in the style of code."""
    parts = re.split("(`[^`]+`)", visible(text))
    return [Segment(part, code if index % 2 else Style()) for index, part in enumerate(parts)]
