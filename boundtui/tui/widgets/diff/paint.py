"""A row of a diff as lines on the screen. All text from the repository passes through `visible` here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, zip_longest

from rich.cells import cell_len, get_character_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from boundtui.text import count, visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.model import UNENDED, LineAnnotation, LinePosition, enclosing, size
from boundtui.tui.widgets.diff.rows import DiffRow, DiffRows
from boundtui.tui.widgets.diff.words import changed_words

LONGEST_LINE = 2000
MORE = "»"  # ends a line that runs on out of sight
_LEAD_IN = 40  # characters kept before the first difference in a longer line
_ARROW = {ord(" "): "·", ord("\t"): "→   "}

_Layer = tuple[int, int, Style]


@dataclass
class Painter:
    rows: DiffRows
    colours: SyntaxColours
    palette: Palette
    base: Style
    width: int
    wrap: bool = True
    shift: int = 0  # columns scrolled off to the left, when not wrapping
    search: re.Pattern[str] | None = None
    annotations: dict[LinePosition | None, list[LineAnnotation]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        diff = self.rows.diff
        self._digits = max(2, len(str(max(len(diff.old), len(diff.new)))))
        # A narrow pane, or a file with one side, spends its columns on code.
        self._both_numbers = bool(not self.rows.split and self.width >= 64 and diff.old and diff.new)

    def paint(self, index: int, cursor: Style | None = None) -> list[Strip]:
        row = self.rows[index]
        if row.kind == "head":
            lines = self._head()
        elif row.kind == "fold":
            lines = [self._fold(index, row, cursor)]
        elif self.rows.split:
            lines = self._halves(row, cursor)
        else:
            lines = self._code(row, row.places[0].side, self.width, cursor)
        for place in reversed(row.places):
            for annotation in self.annotations.get(place, ()):
                lines += self._annotation(annotation, indent=self._digits + 2)
        return [Strip(Segment.simplify(_filled(line, self.width, self.base)), self.width) for line in lines]

    def _head(self) -> list[list[Segment]]:
        lines = [line for annotation in self.annotations.get(None, ()) for line in self._annotation(annotation)]
        for remark in self.rows.diff.remarks:
            lines += self._annotation(LineAnnotation(None, "", remark, ""))
        return lines

    def _annotation(self, annotation: LineAnnotation, indent: int = 0) -> list[list[Segment]]:
        palette = self.palette
        hue = palette.hues.get(annotation.hue, palette.muted)
        first, *rest = annotation.text.split("\n")
        label = [Segment(visible(annotation.label) + " ", hue + palette.strong)] if annotation.label else []
        paragraphs = [label + _prose(first, hue), *(_prose(text, hue) for text in rest)]
        for name, text in (("was ", annotation.before), ("now ", annotation.after)):
            if text:
                paragraphs.append([Segment(name, palette.muted), Segment(visible(" ".join(text.split())[:200]), hue)])
        edge = [Segment(" " * indent, Style()), Segment("▌", hue + palette.band)]
        room = self.width - indent - 1
        return [
            edge + _filled([Segment(" "), *line], room, palette.band)
            for paragraph in paragraphs
            for line in _wrapped(paragraph, room - 2)
        ]

    def _fold(self, index: int, row: DiffRow, cursor: Style | None) -> list[Segment]:
        palette, diff = self.palette, self.rows.diff
        name = ""
        if edit := self.rows.edit_below(index):
            removes = edit.old_end > edit.old_start
            name = enclosing(diff.old, edit.old_start) if removes else enclosing(diff.new, edit.new_start)
        hidden = f" ··· {count(row.hidden, 'line')} "
        title = [Segment("▸" if cursor else " ", palette.accent), Segment("@@ " + visible(name), palette.accent)]
        ground = cursor or palette.band
        return _filled(title, self.width - len(hidden), ground) + _filled([Segment(hidden, palette.muted)], 0, ground)

    def _halves(self, row: DiffRow, cursor: Style | None) -> list[list[Segment]]:
        left = (self.width - 1) // 2
        right = self.width - 1 - left
        olds = [] if row.old is None else self._code(row, "old", left, cursor)
        news = [] if row.new is None else self._code(row, "new", right, cursor)
        return [
            [
                *(old or _filled([], left, self._ground(row, "old"))),
                Segment("│", self.palette.faint),
                *(new or _filled([], right, self._ground(row, "new"))),
            ]
            for old, new in zip_longest(olds, news)
        ]

    def _ground(self, row: DiffRow, side: str) -> Style:
        if row.kind == "same":
            return Style()
        if (row.old if side == "old" else row.new) is None:
            return self.palette.band
        return self.palette.removed if side == "old" else self.palette.added

    def _code(self, row: DiffRow, side: str, width: int, cursor: Style | None) -> list[list[Segment]]:
        palette = self.palette
        own = row.old if side == "old" else row.new
        assert own is not None
        ground = self._ground(row, side)
        numbers = " ".join(
            ("" if line is None else str(line + 1)).rjust(self._digits)
            for line in ((row.old, row.new) if self._both_numbers else (own,))
        )
        sign, hue = (
            (" ", palette.faint) if row.kind == "same" else ("-", palette.bad) if side == "old" else ("+", palette.good)
        )
        margin = ground + (hue + cursor if cursor else hue)
        if cursor and row.kind == "same":
            margin, ground = cursor, palette.band
        room = max(4, width - len(numbers) - 4)
        body = self._body(row, side, own)
        if self.wrap:
            lines = _wrapped(body, room, hang=True)
        else:
            whole = Strip(body)
            lines = [list(whole.crop(self.shift, self.shift + room))]
            if whole.cell_length > self.shift + room:
                lines = [[*whole.crop(self.shift, self.shift + room - 1), Segment(MORE, palette.warning)]]
        return [
            [
                Segment(f" {' ' * len(numbers)} " if at else f"{'▸' if cursor else ' '}{numbers} ", margin),
                *_filled([Segment("  " if at else sign + " ", hue), *line], room + 2, ground),
            ]
            for at, line in enumerate(lines)
        ]

    def _body(self, row: DiffRow, side: str, line: int) -> list[Segment]:
        palette, diff = self.palette, self.rows.diff
        whole = diff.lines(side)[line]
        text = whole.removesuffix(UNENDED)
        partner = (row.new if side == "old" else row.old) if self.rows.split else row.partner
        other = None
        if row.kind == "edit" and partner is not None:
            other = diff.lines("new" if side == "old" else "old")[partner].removesuffix(UNENDED)
        start, length = 0, len(text)
        if max(length, len(other or "")) > LONGEST_LINE:
            shown = _LEAD_IN * 6
            start = max(0, _shared_start(text, other or "") - _LEAD_IN)
            text, other = text[start : start + shown], other and other[start : start + shown]
        layers: list[_Layer] = []
        if not start:
            twin = row.kind == "same" and diff.new[row.new or 0] == whole  # so only one side need be lexed
            coloured = self.colours.of("new", row.new or 0) if twin else self.colours.of(side, line)
            layers += [(begin, end, palette.hues.get(hue, palette.muted)) for begin, end, hue in coloured]
        blanks = []
        if other is not None:
            spans = changed_words(text, other)[0] if side == "old" else changed_words(other, text)[1]
            layers += [(*span, palette.removed_word if side == "old" else palette.added_word) for span in spans]
            blanks = [span for span in spans if text[span[0] : span[1]].isspace() and text.split() == other.split()]
        if self.search:
            layers += [(*match.span(), palette.match) for match in self.search.finditer(text)]
        body = _layered(text, layers, blanks, palette.warning_badge)
        if start:
            body.insert(0, Segment(f"[column {start + 1:,}] ", palette.warning))
        if start + len(text) < length:
            body.append(Segment(f" [cut: a line of {size(length)}]", palette.warning))
        if whole.endswith(UNENDED):
            body.append(Segment(" [no final newline]", palette.warning if row.kind == "edit" else palette.faint))
        return body


def _prose(text: str, code: Style) -> list[Segment]:
    """What stands between backticks is coloured."""
    parts = re.split("(`[^`]+`)", visible(text))
    return [Segment(part, code if at % 2 else Style()) for at, part in enumerate(parts)]


def _shared_start(one: str, other: str) -> int:
    at, step = 0, 1 << 16
    while step:
        if len(piece := one[at : at + step]) == step and other.startswith(piece, at):
            at += step
        else:
            step //= 2
    return at


def _layered(text: str, layers: list[_Layer], blanks: Sequence[tuple[int, int]], alarm: Style) -> list[Segment]:
    """The text under its styles, later layers on top. `blanks` are spans whose spaces are the change."""
    cuts = sorted({0, len(text), *(min(at, len(text)) for layer in layers for at in layer[:2])})
    index = {at: number for number, at in enumerate(cuts)}
    styles = [Style()] * len(cuts)
    for start, end, style in layers:
        for number in range(index[min(start, len(text))], index[min(end, len(text))]):
            styles[number] += style
    segments = []
    for (start, end), style in zip(pairwise(cuts), styles, strict=False):
        piece = text[start:end]
        if any(begin <= start < stop for begin, stop in blanks):
            piece = piece.translate(_ARROW)
        piece = piece.replace("\t", "    ")
        if visible(piece) == piece:
            segments.append(Segment(piece, style))
        else:
            for plain, chars in groupby(piece, lambda char: visible(char) == char):
                segments.append(Segment(visible("".join(chars)), style if plain else alarm))
    return segments


def _filled(segments: Iterable[Segment], width: int, ground: Style) -> list[Segment]:
    """On a ground, and cut or padded to a width (0 keeps its own)."""
    line = [Segment(text, ground + style) for text, style, _ in segments]
    return Segment.adjust_line_length(line, width, ground) if width > 0 else line


def _wrapped(segments: list[Segment], width: int, *, hang: bool = False) -> list[list[Segment]]:
    """Broken after a near space or punctuation, with nothing dropped. With `hang`, the rest is indented like code."""
    text, width = "".join(segment.text for segment in segments), max(width, 4)
    if cell_len(text) <= width:
        return [segments]
    indent = min(len(text) - len(text.lstrip(" ")) + 2, width // 3) if hang else 0
    cuts, start = [], 0
    while start < len(text):
        end, used = start, indent if start else 0
        while end < len(text) and (used := used + get_character_cell_size(text[end])) <= width:
            end += 1
        if end < len(text):
            breaks = (text.rfind(char, (start + end) // 2, end) + 1 for char in " (,[./")
            end = next(filter(None, breaks), end)
        cuts.append(start := end)
    lines = [[Segment(" " * indent)] if at else [] for at in range(len(cuts))]
    at = line = 0
    for piece, style, _ in segments:
        while piece:
            part, piece = piece[: cuts[line] - at], piece[cuts[line] - at :]
            lines[line].append(Segment(part, style))
            at += len(part)
            line += at == cuts[line]
    return lines
