"""One line of code with its colours, changed words and search hits. Its text passes through `visible` here."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from boundtui.text import visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.model import UNENDED, format_size
from boundtui.tui.widgets.diff.rows import DiffRow, DiffRows
from boundtui.tui.widgets.diff.segments import Line
from boundtui.tui.widgets.diff.words import Span, changed_words

_LONGEST_LINE = 2000  # characters; of a longer line only an excerpt is shown
_EXCERPT = 240
_LEAD_IN = 40  # how much of the excerpt comes before the first difference
_WHITESPACE_SIGNS = {ord(" "): "·", ord("\t"): "→   "}


class _Layer(NamedTuple):
    """A style over some characters of a line."""

    start: int
    end: int
    style: Style


class _Excerpt(NamedTuple):
    """What is shown of a line, and the same columns of the line that it is compared with."""

    start: int
    text: str
    partner: str | None


class Highlighter(NamedTuple):
    """Styles the code in the rows of one diff."""

    rows: DiffRows
    colours: SyntaxColours
    palette: Palette
    search: re.Pattern[str] | None

    def code(self, row: DiffRow, side: str, line: int, *, marks_words: bool = True) -> Line:
        """The line that a row shows from one side, with notes on what was cut from it."""
        palette = self.palette
        stored = self.rows.diff.lines(side)[line]
        text = stored.removesuffix(UNENDED)
        excerpt = _excerpt(text, self._partner_text(row, side) if marks_words else None)
        segments = []
        layers = []
        if excerpt.start:
            segments.append(Segment(f"[column {excerpt.start + 1:,}] ", palette.warning))
        else:
            layers = self._syntax_layers(row, side, line)
        segments += self._styled(excerpt, side, layers)
        if excerpt.start + len(excerpt.text) < len(text):
            segments.append(Segment(f" [cut: a line of {format_size(len(text))}]", palette.warning))
        if stored.endswith(UNENDED):
            segments.append(Segment(" [no final newline]", palette.warning if row.kind == "edit" else palette.faint))
        return segments

    def _partner_text(self, row: DiffRow, side: str) -> str | None:
        """The line on the other side that a changed line is compared with, word by word."""
        if row.kind != "edit":
            return None
        other_side = "new" if side == "old" else "old"
        partner = row.line_on(other_side) if self.rows.split else row.partner
        if partner is None:
            return None
        return self.rows.diff.lines(other_side)[partner].removesuffix(UNENDED)

    def _syntax_layers(self, row: DiffRow, side: str, line: int) -> list[_Layer]:
        diff = self.rows.diff
        if row.kind == "same" and row.new is not None and diff.new[row.new] == diff.lines(side)[line]:
            side, line = "new", row.new  # so that only one side need be lexed
        hues = self.palette.hues
        return [
            _Layer(start, end, hues.get(hue, self.palette.muted)) for start, end, hue in self.colours.of(side, line)
        ]

    def _styled(self, excerpt: _Excerpt, side: str, syntax: list[_Layer]) -> Line:
        """The excerpt, with its changed words over the syntax colours, and the search hits over both."""
        palette = self.palette
        text = excerpt.text
        changed = _changed_spans(excerpt, side)
        word_style = palette.removed_word if side == "old" else palette.added_word
        layers = syntax + [_Layer(start, end, word_style) for start, end in changed]
        if self.search:
            layers += [_Layer(hit.start(), hit.end(), palette.match) for hit in self.search.finditer(text)]
        changed_whitespace = []
        if excerpt.partner is not None and text.split() == excerpt.partner.split():
            changed_whitespace = [(start, end) for start, end in changed if text[start:end].isspace()]
        return _layered(text, layers, changed_whitespace, palette.warning_badge)


def _excerpt(text: str, partner: str | None) -> _Excerpt:
    """The whole line; or, if it or its partner is very long, a little around their first difference."""
    if max(len(text), len(partner or "")) <= _LONGEST_LINE:
        return _Excerpt(0, text, partner)
    start = max(0, _shared_prefix_length(text, partner or "") - _LEAD_IN)
    columns = slice(start, start + _EXCERPT)
    return _Excerpt(start, text[columns], None if partner is None else partner[columns])


def _shared_prefix_length(text: str, other: str) -> int:
    """It compares in shrinking blocks, since a line may be megabytes long."""
    length = 0
    step = 1 << 16
    while step:
        block = text[length : length + step]
        if len(block) == step and other.startswith(block, length):
            length += step
        else:
            step //= 2
    return length


def _changed_spans(excerpt: _Excerpt, side: str) -> list[Span]:
    if excerpt.partner is None:
        return []
    if side == "old":
        return changed_words(excerpt.text, excerpt.partner)[0]
    return changed_words(excerpt.partner, excerpt.text)[1]


def _layered(text: str, layers: list[_Layer], changed_whitespace: Sequence[Span], alarm: Style) -> Line:
    """The text under its styles, later layers on top. Whitespace that is itself the change is drawn as signs."""
    edges = {0, len(text)}
    for start, end, _ in layers:
        edges.update((min(start, len(text)), min(end, len(text))))
    cuts = sorted(edges)
    piece_at = {cut: number for number, cut in enumerate(cuts)}
    styles = [Style()] * (len(cuts) - 1)  # of each piece between two cuts
    for start, end, style in layers:
        for number in range(piece_at[min(start, len(text))], piece_at[min(end, len(text))]):
            styles[number] += style
    segments = []
    for (start, end), style in zip(pairwise(cuts), styles, strict=True):
        piece = text[start:end]
        if any(first <= start < stop for first, stop in changed_whitespace):
            piece = piece.translate(_WHITESPACE_SIGNS)
        segments += _sanitised(piece.replace("\t", "    "), style, alarm)
    return segments


def _sanitised(text: str, style: Style, alarm: Style) -> Line:
    """The text in its style, with whatever must be spelled out in the alarm's."""
    if visible(text) == text:
        return [Segment(text, style)]
    runs = groupby(text, lambda char: visible(char) == char)
    return [Segment(visible("".join(chars)), style if is_plain else alarm) for is_plain, chars in runs]
