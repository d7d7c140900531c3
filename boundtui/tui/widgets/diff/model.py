"""A diff between two versions of a file, and the positions in it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from boundtui.line_diff import LineEdit, edits
from boundtui.tui.widgets.diff.decoding import comparable_texts

MAX_BYTES = 16_000_000
MAX_LINES = 400_000
UNENDED = "\n"  # ends a last line that has no newline: no other line can hold one, so the two differ
_FURTHEST_MOVE = 500  # lines


class LinePosition(NamedTuple):
    """A line, counted from 0. Unchanged lines are always named by their new side."""

    side: Literal["old", "new"]
    line: int


class ReadingPosition(NamedTuple):
    """Where the reader was, in terms that outlive a new layout or a new version of the file."""

    place: LinePosition
    text: str = ""  # of the line, to find it again if it has moved
    y: int | None = None  # in the pane
    opened: tuple[range, ...] = ()  # the new lines that were unfolded by hand
    folded: bool = False  # whether the cursor was on the fold that hides the line


class LineAnnotation(NamedTuple):
    """Words beside a line, or above the whole file when `place` is None."""

    place: LinePosition | None
    label: str
    text: str
    hue: str  # a key of the palette's hues, or "" for plain
    before: str = ""  # code to quote, as it was and as it is
    after: str = ""
    moved_lines: int = 0  # so many lines, from `place` on, have only moved; the words then stand above them


@dataclass(frozen=True, eq=False)
class Diff:
    """The lines of both sides, and the edits that turn the old into the new."""

    old: Sequence[str] = ()
    new: Sequence[str] = ()
    edits: Sequence[LineEdit] = ()
    remarks: tuple[str, ...] = ()  # what the lines cannot say, or why there are none
    is_rendered: bool = False  # the lines are made from the file, and so are not numbered as its own are

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Lines added and removed."""
        added = sum(edit.new_end - edit.new_start for edit in self.edits)
        return added, added + len(self.old) - len(self.new)

    @cached_property
    def removed_lines(self) -> list[str]:
        return [line for edit in self.edits for line in self.old[edit.old_start : edit.old_end]]

    def lines(self, side: str) -> Sequence[str]:
        return self.old if side == "old" else self.new

    def by_place(self, annotations: Iterable[LineAnnotation]) -> dict[LinePosition | None, list[LineAnnotation]]:
        """The annotations under each line. Those about the whole file are under None."""
        found: dict[LinePosition | None, list[LineAnnotation]] = {}
        for annotation in annotations:
            place = self.settle(annotation.place) if annotation.place else None
            found.setdefault(place, []).append(annotation)
        return found

    def settle(self, place: LinePosition) -> LinePosition | None:
        """The position by which this diff knows a line: the last if it is past the end, None if there are none."""
        if not self.old and not self.new:
            return None
        if not self.lines(place.side):
            return LinePosition("new" if self.new else "old", 0)
        line = max(0, min(place.line, len(self.lines(place.side)) - 1))
        if place.side == "new":
            return LinePosition("new", line)
        edit = self._edit_above(line)
        if line < edit.old_end:
            return LinePosition("old", line)
        return LinePosition("new", line - edit.old_end + edit.new_end)

    def follow(self, place: LinePosition, text: str) -> LinePosition:
        """Where a line with this text is now, if an edit above it has moved it from `place`."""
        if not text:
            return place
        lines = self.lines(place.side)
        for distance in range(_FURTHEST_MOVE):
            for line in (place.line + distance, place.line - distance):
                if 0 <= line < len(lines) and lines[line] == text:
                    return LinePosition(place.side, line)
        return place

    def order(self, place: LinePosition) -> tuple[int, ...]:
        """A key that sorts positions as a unified diff shows them. Its first number is the nearest new line."""
        if place.side == "new":
            return place.line, 1, 0
        return self._edit_above(place.line).new_start, 0, place.line

    def _edit_above(self, old_line: int) -> LineEdit:
        index = bisect_right(self.edits, old_line, key=lambda edit: edit.old_start)
        return self.edits[index - 1] if index else LineEdit(0, 0, 0, 0)

    def find(self, query: str) -> list[LinePosition]:
        """Every line that holds the text, folded ones too, in order."""
        holds = pattern(query).search
        places = [LinePosition("new", at) for at, line in enumerate(self.new) if holds(line)]
        for edit in self.edits:
            places += [LinePosition("old", at) for at in range(edit.old_start, edit.old_end) if holds(self.old[at])]
        return sorted(places, key=self.order)


def pattern(query: str) -> re.Pattern[str]:
    """A literal search, in which case matters only once a capital is typed."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


def compare(before: bytes | None, after: bytes | None) -> Diff:
    """The diff between two versions of a file. None is a side on which the file does not exist."""
    sizes = " → ".join(format_size(len(side)) for side in (before, after) if side is not None)
    old_data = before or b""
    new_data = after or b""
    if _is_too_large(old_data) or _is_too_large(new_data):
        return Diff(remarks=(f"Too large to draw: {sizes}.",))
    texts = comparable_texts(old_data, new_data, sizes)
    if texts is None:
        return Diff(remarks=(f"Binary file, {sizes}.",))
    old = _split_lines(texts.old)
    new = _split_lines(texts.new)
    if old:  # equal lines share their memory
        known = {line: line for line in old}
        new = [known.get(line, line) for line in new]
    return Diff(old, new, edits(old, new), texts.remarks)


def compare_notebooks(before: bytes | None, after: bytes | None) -> Diff:
    """The diff between the cells of two notebooks; or between their lines, if either cannot be read as one."""
    from boundtui.tui.widgets.diff.notebooks import hidden_changes, notebook_text

    old = notebook_text(before or b"")
    new = notebook_text(after or b"")
    if old is None or new is None or not (old.text or new.text):
        return compare(before, after)
    diff = compare(*(side.text.encode(errors="backslashreplace") for side in (old, new)))
    return replace(diff, remarks=(*hidden_changes(old, new), *diff.remarks), is_rendered=True)


def _is_too_large(data: bytes) -> bool:
    return len(data) > MAX_BYTES or data.count(b"\n") > MAX_LINES


def _split_lines(text: str) -> list[str]:
    lines = text.split("\n")
    if last := lines.pop():
        lines.append(last + UNENDED)
    return lines


def format_size(number: int) -> str:
    """A number of bytes, with its unit."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if number >= scale:
            return f"{number / scale:.1f} {unit}"
    return f"{number} B"


def ignoring_whitespace(diff: Diff) -> Diff:
    """The same diff, with lines that differ only in whitespace counted as unchanged."""
    if not diff.edits:
        return diff
    found = edits(_without_whitespace(diff.old), _without_whitespace(diff.new))
    if found == diff.edits:
        return diff
    remark = "Changes of whitespace alone are hidden." if found else "Only whitespace changed, and that is hidden."
    return replace(diff, edits=found, remarks=(*diff.remarks, remark))


def _without_whitespace(lines: Sequence[str]) -> list[str]:
    return ["".join(line.split()) for line in lines]
