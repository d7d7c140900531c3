"""The rows of a diff, unified or side by side. Only runs of rows are kept; a row is worked out when asked for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Literal, NamedTuple

from boundtui.line_diff import LineEdit
from boundtui.tui.widgets.diff.model import Diff, LinePosition
from boundtui.tui.widgets.diff.words import align

Kind = Literal["head", "fold", "same", "edit"]
_UNFOLD = 15  # lines opened at each end of a fold


class DiffRow(NamedTuple):
    """One row: the file's head, a fold of unchanged lines, an unchanged line, or a changed one."""

    kind: Kind
    old: int | None = None  # the line shown from each side; for a fold, the first that it hides
    new: int | None = None
    hidden: int = 0  # how many lines a fold hides
    partner: int | None = None  # for a unified edit, the line on the other side to compare words with

    def line_on(self, side: str) -> int | None:
        return self.old if side == "old" else self.new

    @property
    def places(self) -> list[LinePosition]:
        """The lines in this row, the new one first."""
        if self.kind in ("head", "fold"):
            return []
        places = []
        if self.new is not None:
            places.append(LinePosition("new", self.new))
        if self.old is not None and self.kind != "same":
            places.append(LinePosition("old", self.old))
        return places


# Rows of one kind: the kind, then the fields of a LineEdit. A long diff has tens of thousands, made while the user
# waits, so it is a plain tuple, which is much quicker to make than a named one.
_Run = tuple[Kind, int, int, int, int]
_START_FIELD = {"old": 1, "new": 3}  # where a run holds its first line on each side
_JOINED_GAP = 2  # edits with no more unchanged lines than this between them are one hunk


class DiffRows:
    """The rows of a diff, as a sequence. Row 0 is the file's head.

    `context` unchanged lines are shown on each side of an edit, and so are the ranges of new lines in `opened`.
    """

    def __init__(self, diff: Diff, *, split: bool = False, context: int = 3, opened: Iterable[range] = ()) -> None:
        self.diff = diff
        self.split = split
        self.hunks: list[int] = []  # the first changed row of each group of edits
        self._opened = sorted(opened, key=lambda lines: lines.start)
        self._runs: list[_Run] = [("head", 0, 0, 0, 0)]
        self._starts = [0]  # the first row of each run
        self._count = 1
        self._aligned = lru_cache(maxsize=64)(self._align)
        self._add_runs(context)

    def _add_runs(self, context: int) -> None:
        old_at = new_at = 0  # the end of the last edit
        after_last_edit = 0  # lines of context
        for old_start, old_end, new_start, new_end in self.diff.edits:
            self._add_unchanged(old_at, new_at, new_start, after_last_edit, context)
            if new_start - new_at > _JOINED_GAP or not self.hunks:
                self.hunks.append(self._count)
            self._runs.append(("edit", old_start, old_end, new_start, new_end))
            self._starts.append(self._count)
            removed, added = old_end - old_start, new_end - new_start
            self._count += max(removed, added) if self.split else removed + added
            old_at, new_at = old_end, new_end
            after_last_edit = context
        self._add_unchanged(old_at, new_at, len(self.diff.new), after_last_edit, 0)

    def _add_unchanged(self, old_start: int, new_start: int, new_end: int, head: int, tail: int) -> None:
        """Add the lines between two edits, folded but for `head` lines at the start and `tail` at the end."""
        length = new_end - new_start
        if length > head + tail + 1:
            to_old = old_start - new_start
            for kind, start, end in _folded(range(new_start, new_end), head, tail, self._opened):
                self._runs.append((kind, start + to_old, end + to_old, start, end))
                self._starts.append(self._count)
                self._count += 1 if kind == "fold" else end - start
        elif length:
            self._runs.append(("same", old_start, old_start + length, new_start, new_end))
            self._starts.append(self._count)
            self._count += length

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> DiffRow:
        run = bisect_right(self._starts, index) - 1
        offset = index - self._starts[run]
        kind, old_start, old_end, new_start, new_end = self._runs[run]
        if kind == "head":
            return DiffRow(kind)
        if kind == "fold":
            return DiffRow(kind, old_start, new_start, hidden=new_end - new_start)
        if kind == "same":
            return DiffRow(kind, old_start + offset, new_start + offset)
        removed = old_end - old_start
        if self.split and removed > new_end - new_start:
            return DiffRow(kind, old_start + offset, self._partner(run, "old", offset))
        if self.split:
            return DiffRow(kind, self._partner(run, "new", offset), new_start + offset)
        if offset < removed:
            return DiffRow(kind, old=old_start + offset, partner=self._partner(run, "old", offset))
        return DiffRow(kind, new=new_start + offset - removed, partner=self._partner(run, "new", offset - removed))

    def index(self, place: LinePosition) -> int:
        """The row that shows a position from `Diff.settle`, or the fold that hides it."""
        run = bisect_right(self._runs, place.line, key=itemgetter(_START_FIELD[place.side])) - 1
        kind, old_start, old_end, new_start, _ = self._runs[run]
        offset = place.line - (old_start if place.side == "old" else new_start)
        if kind in ("head", "fold"):
            offset = 0
        elif kind == "edit" and self.split:
            short, places = self._aligned(run)
            if short == place.side:
                offset = places[offset]
        elif kind == "edit" and place.side == "new":
            offset += old_end - old_start
        return self._starts[run] + offset

    def lines_in(self, indexes: range) -> tuple[Literal["old", "new"], range]:
        """From the first line in these rows to the last: on the new side, unless their only edits are removals."""
        rows = [self[index] for index in indexes]
        edited = [row for row in rows if row.kind == "edit"]
        side: Literal["old", "new"] = "old" if edited and all(row.new is None for row in edited) else "new"
        lines = [line for row in rows if (line := row.line_on(side)) is not None]
        return side, range(min(lines), max(lines) + 1) if lines else range(0)

    def edit_below(self, index: int) -> LineEdit | None:
        """The first edit after a row, unless a fold comes first."""
        run = bisect_right(self._starts, index)
        for kind, *lines in self._runs[run : run + 2]:
            if kind != "same":
                return LineEdit(*lines) if kind == "edit" else None
        return None

    def _align(self, run: int) -> tuple[str, Sequence[int]]:
        """An edit's shorter side, and for each of its lines the offset of its partner in the longer."""
        _, old_start, old_end, new_start, new_end = self._runs[run]
        old, new = self.diff.old[old_start:old_end], self.diff.new[new_start:new_end]
        return ("new", align(new, old)) if len(old) > len(new) else ("old", align(old, new))

    def _partner(self, run: int, side: str, offset: int) -> int | None:
        """The line on the other side of an edit that goes with this one, if any does."""
        short, places = self._aligned(run)
        _, old_start, _, new_start, _ = self._runs[run]
        start = new_start if side == "old" else old_start
        if side == short:
            return start + places[offset]
        at = bisect_left(places, offset)
        return start + at if at < len(places) and places[at] == offset else None


def _folded(unchanged: range, head: int, tail: int, opened: list[range]) -> Iterator[tuple[Kind, int, int]]:
    """Unchanged lines as shown and folded stretches: each one's kind, start and end. No fold hides a single line."""
    start, end = unchanged.start, unchanged.stop
    shown_from, shown_to = start, start + head
    inside = [lines for lines in opened if lines.start < end - tail and lines.stop > start]
    for lines in [*inside, range(end - tail, end)]:
        if lines.start > shown_to + 1:
            if shown_to > shown_from:
                yield "same", shown_from, shown_to
            yield "fold", shown_to, lines.start
            shown_from = lines.start
        shown_to = min(end, max(shown_to, lines.stop))
    if end > shown_from:
        yield "same", shown_from, end


def ends_to_unfold(hidden: range, file_length: int) -> list[range]:
    """A fold opens at each end that borders on lines in sight."""
    ends = []
    if hidden.start:
        ends.append(hidden[:_UNFOLD])
    if hidden.stop < file_length or not hidden.start:
        ends.append(hidden[-_UNFOLD:])
    return ends
