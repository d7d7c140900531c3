"""The rows of a diff, unified or side by side. Only runs of rows are kept; a row is worked out when asked for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Literal, NamedTuple

from boundtui.tui.widgets.diff.lines import LineEdit
from boundtui.tui.widgets.diff.model import Diff, LinePosition
from boundtui.tui.widgets.diff.words import align

Kind = Literal["head", "fold", "same", "edit"]


class DiffRow(NamedTuple):
    kind: Kind
    old: int | None = None  # the line shown from each side; for a fold, the first that it hides
    new: int | None = None
    hidden: int = 0
    partner: int | None = None  # for a unified edit, the line on the other side to compare words with

    @property
    def places(self) -> list[LinePosition]:
        """The lines in this row, the new one first."""
        if self.kind in ("head", "fold"):
            return []
        new = [] if self.new is None else [LinePosition("new", self.new)]
        return new if self.old is None or self.kind == "same" else [*new, LinePosition("old", self.old)]


_Run = tuple[Kind, int, int, int, int]  # the kind, then as an Edit


class DiffRows:
    """Row 0 is the file's head. `opened` are ranges of new lines to show however far they are from an edit."""

    def __init__(self, diff: Diff, *, split: bool = False, context: int = 3, opened: Iterable[range] = ()) -> None:
        self.diff = diff
        self.split = split
        self.hunks: list[int] = []  # the first changed row of each group of edits
        self._runs: list[_Run] = [("head", 0, 0, 0, 0)]
        self._starts = [0]
        self._aligned = lru_cache(maxsize=64)(self._align)
        ranges = sorted(opened, key=lambda lines: lines.start)
        runs, starts = self._runs, self._starts
        count, old_at, new_at = 1, 0, 0
        for edit in [*diff.edits, None]:
            gap = (edit.new_start if edit else len(diff.new)) - new_at
            after, before = context if self.hunks else 0, context if edit else 0
            if gap > after + before + 1:
                for kind, start, end in _folded(new_at, new_at + gap, after, before, ranges):
                    runs.append((kind, start + old_at - new_at, end + old_at - new_at, start, end))
                    starts.append(count)
                    count += 1 if kind == "fold" else end - start
            elif gap:
                runs.append(("same", old_at, old_at + gap, new_at, new_at + gap))
                starts.append(count)
                count += gap
            if edit:
                old_start, old_at, new_start, new_at = edit
                if gap > 2 or not self.hunks:
                    self.hunks.append(count)
                runs.append(("edit", old_start, old_at, new_start, new_at))
                starts.append(count)
                removed, added = old_at - old_start, new_at - new_start
                count += max(removed, added) if split else removed + added
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> DiffRow:
        run = bisect_right(self._starts, index) - 1
        offset = index - self._starts[run]
        kind, old_start, old_end, new_start, new_end = self._runs[run]
        if kind == "head":
            return DiffRow(kind)
        if kind != "edit":
            return DiffRow(kind, old_start + offset, new_start + offset, new_end - new_start if kind == "fold" else 0)
        removed = old_end - old_start
        if self.split and removed > new_end - new_start:
            return DiffRow(kind, old_start + offset, self._partner(run, "old", offset))
        if self.split:
            return DiffRow(kind, self._partner(run, "new", offset), new_start + offset)
        if offset < removed:
            return DiffRow(kind, old=old_start + offset, partner=self._partner(run, "old", offset))
        return DiffRow(kind, new=new_start + offset - removed, partner=self._partner(run, "new", offset - removed))

    def index(self, place: LinePosition) -> int:
        """The row that shows a settled place, or the fold that hides it."""
        run = bisect_right(self._runs, place.line, key=itemgetter(1 if place.side == "old" else 3)) - 1
        kind, old_start, old_end, new_start, _ = self._runs[run]
        offset = place.line - (old_start if place.side == "old" else new_start)
        if kind in ("head", "fold"):
            offset = 0
        elif kind == "edit" and self.split:
            short, places = self._aligned(run)
            offset = places[offset] if short == place.side else offset
        elif kind == "edit" and place.side == "new":
            offset += old_end - old_start
        return self._starts[run] + offset

    def edit_below(self, index: int) -> LineEdit | None:
        """The first edit after a row, unless a fold comes first."""
        run = bisect_right(self._starts, index)
        for kind, *lines in self._runs[run : run + 2]:
            if kind != "same":
                return LineEdit(*lines) if kind == "edit" else None
        return None

    def _align(self, run: int) -> tuple[str, Sequence[int]]:
        _, old_start, old_end, new_start, new_end = self._runs[run]
        old, new = self.diff.old[old_start:old_end], self.diff.new[new_start:new_end]
        return ("new", align(new, old)) if len(old) > len(new) else ("old", align(old, new))

    def _partner(self, run: int, side: str, offset: int) -> int | None:
        short, places = self._aligned(run)
        start = self._runs[run][3] if side == "old" else self._runs[run][1]
        if side == short:
            return start + places[offset]
        at = bisect_left(places, offset)
        return start + at if at < len(places) and places[at] == offset else None


def _folded(start: int, end: int, after: int, before: int, opened: list[range]) -> Iterator[tuple[Kind, int, int]]:
    """Unchanged lines as shown and folded stretches. A fold never stands for a single line."""
    shown_from, shown_to = start, start + after
    inside = [lines for lines in opened if lines.start < end - before and lines.stop > start]
    for lines in [*inside, range(end - before, end)]:
        if lines.start > shown_to + 1:
            if shown_to > shown_from:
                yield "same", shown_from, shown_to
            yield "fold", shown_to, lines.start
            shown_from = lines.start
        shown_to = min(end, max(shown_to, lines.stop))
    if end > shown_from:
        yield "same", shown_from, end
