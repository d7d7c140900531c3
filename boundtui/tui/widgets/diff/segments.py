"""Padding and wrapping for lines of styled text."""

from collections.abc import Iterable

from rich.cells import cell_len, get_character_cell_size
from rich.segment import Segment
from rich.style import Style

Line = list[Segment]

_BREAK_AFTER = " (,[./"  # best first


def on_background(segments: Iterable[Segment], background: Style) -> Line:
    return [Segment(text, background + style) for text, style, _ in segments]


def filled(segments: Iterable[Segment], width: int, background: Style) -> Line:
    """The segments on a background, cut or padded to a width if that is positive."""
    line = on_background(segments, background)
    return Segment.adjust_line_length(line, width, background) if width > 0 else line


def wrapped(segments: Line, width: int, *, hang: bool = False) -> list[Line]:
    """Lines broken after a near space or punctuation, with nothing dropped. `hang` indents all but the first."""
    text = "".join(segment.text for segment in segments)
    width = max(width, 4)
    if cell_len(text) <= width:
        return [segments]
    indent = 0
    if hang:
        own_indent = len(text) - len(text.lstrip(" "))
        indent = min(own_indent + 2, width // 3)
    ends = [_end_of_line(text, 0, width)]
    while ends[-1] < len(text):
        ends.append(_end_of_line(text, ends[-1], width - indent))
    first, *rest = _cut_at(segments, ends)
    return [first, *([Segment(" " * indent), *line] for line in rest)]


def _end_of_line(text: str, start: int, room: int) -> int:
    """Where to end a line that has so many cells: at a break in its second half, or else where it is full."""
    end = start
    while end < len(text):
        room -= get_character_cell_size(text[end])
        if room < 0:
            break
        end += 1
    if end == len(text):
        return end
    for char in _BREAK_AFTER:
        found = text.rfind(char, (start + end) // 2, end)
        if found >= 0:
            return found + 1
    return end


def _cut_at(segments: Line, ends: list[int]) -> list[Line]:
    """Cut segments into lines that end after so many characters."""
    lines: list[Line] = [[] for _ in ends]
    at = line = 0
    for text, style, _ in segments:
        while text:
            part = text[: ends[line] - at]
            lines[line].append(Segment(part, style))
            text = text[len(part) :]
            at += len(part)
            if at == ends[line]:
                line += 1
    return lines
