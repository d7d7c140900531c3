"""Which lines differ. Patience diff, with a windowed longest common subsequence where no line is unique.

Both steps cost about the length of the file, whatever is in it. The result is always correct, and nearly minimal.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WINDOW = 2048
_DEEPEST = 4
_LONGEST_SLIDE = 100

_Run = tuple[int, int, int]  # where equal lines start on each side, and how many there are


class LineEdit(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def edits(old: Sequence[str], new: Sequence[str]) -> list[LineEdit]:
    if not old or not new:
        return [LineEdit(0, len(old), 0, len(new))] if old or new else []
    runs = list(_runs(old, new, 0, 0, _DEEPEST))
    # One unique line that moved past many repeated ones misleads patience: ask for a second opinion.
    kept = _length(runs)
    changed = len(old) + len(new) - 2 * kept
    if changed > 8 and 8 * ((Counter(old) & Counter(new)).total() - kept) > changed:
        other = list(_runs(old, new, 0, 0, 0))
        if 8 * (_length(other) - kept) > changed:
            runs = other
    found = []
    old_at = new_at = 0
    for old_start, new_start, length in [*runs, (len(old), len(new), 0)]:
        if old_start > old_at or new_start > new_at:
            found.append(LineEdit(old_at, old_start, new_at, new_start))
        old_at, new_at = old_start + length, new_start + length
    return _settled(found, old, new)


def _length(runs: list[_Run]) -> int:
    return sum(run[2] for run in runs)


def _runs(old: Sequence[str], new: Sequence[str], old_at: int, new_at: int, depth: int) -> Iterator[_Run]:
    head, tail, most = 0, 0, min(len(old), len(new))
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    if head:
        yield old_at, new_at, head
    if head + tail < most:
        middles = old[head : len(old) - tail], new[head : len(new) - tail]
        yield from _inner_runs(*middles, old_at + head, new_at + head, depth)
    if tail:
        yield old_at + len(old) - tail, new_at + len(new) - tail, tail


def _inner_runs(old: Sequence[str], new: Sequence[str], old_at: int, new_at: int, depth: int) -> Iterator[_Run]:
    shared = set(old).intersection(new)
    if not shared:
        return
    anchors = _anchors(old, new) if depth else []
    if not anchors:
        olds = [at for at, line in enumerate(old) if line in shared]
        news = [at for at, line in enumerate(new) if line in shared]
        for left, right in common([old[at] for at in olds], [new[at] for at in news]):
            yield old_at + olds[left], new_at + news[right], 1
        return
    left = right = length = 0  # the end of the run so far, and its length
    for old_anchor, new_anchor in anchors:
        if old_anchor > left or new_anchor > right:
            yield old_at + left - length, new_at + right - length, length
            yield from _runs(old[left:old_anchor], new[right:new_anchor], old_at + left, new_at + right, depth - 1)
            length = 0
        left, right, length = old_anchor + 1, new_anchor + 1, length + 1
    yield old_at + left - length, new_at + right - length, length
    yield from _runs(old[left:], new[right:], old_at + left, new_at + right, depth - 1)


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest chain, in order on both sides, of lines that each side has once."""
    olds, news = _unique(old), _unique(new)
    lefts = [at for line, at in olds.items() if at >= 0 and news.get(line, -1) >= 0]
    rights = [news[old[at]] for at in lefts]
    tops: list[int] = []
    piles = []
    for right in rights:
        pile = bisect_left(tops, right)
        tops[pile : pile + 1] = (right,)
        piles.append(pile)
    chain = []
    wanted = len(tops) - 1
    for index in reversed(range(len(rights))):
        if piles[index] == wanted:
            chain.append((lefts[index], rights[index]))
            wanted -= 1
    return chain[::-1]


def _unique(lines: Sequence[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, line in enumerate(lines):
        places[line] = -1 if line in places else at
    return places


def common(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Index pairs of a common subsequence: the longest when both fit one window, else found a window at a time."""
    left = right = 0
    while left < len(old) and right < len(new):
        if old[left] == new[right]:
            yield left, right
            left, right = left + 1, right + 1
            continue
        old_end, new_end = min(left + _WINDOW, len(old)), min(right + _WINDOW, len(new))
        table = _table(old[left:old_end][::-1], new[right:new_end][::-1])
        # The far half of a window is bent by where it was cut, so it is decided again in the next.
        old_stop = old_end if old_end == len(old) else left + _WINDOW // 2
        new_stop = new_end if new_end == len(new) else right + _WINDOW // 2
        while left < old_stop and right < new_stop:
            if old[left] == new[right]:
                yield left, right
                left, right = left + 1, right + 1
            elif table[new_end - right] >> (old_end - left - 1) & 1:
                left += 1
            else:
                right += 1


def _table(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """Bit-parallel LCS: bit `i` of row `j` is set when `old[i]` adds nothing to the LCS with `new[:j]`."""
    masks: dict[str, int] = {}
    for at, line in enumerate(old):
        masks[line] = masks.get(line, 0) | 1 << at
    row = full = (1 << len(old)) - 1
    table = [row]
    for line in new:
        hits = row & masks.get(line, 0)
        row = ((row + hits) | (row - hits)) & full
        table.append(row)
    return table


def _settled(found: list[LineEdit], old: Sequence[str], new: Sequence[str]) -> list[LineEdit]:
    """Slide each pure addition or removal: into a neighbour if it can reach one, else to where it reads best."""
    settled: list[LineEdit] = []
    for index, edit in enumerate(found):
        if edit.old_start == edit.old_end or edit.new_start == edit.new_end:
            above = edit.old_start - (settled[-1].old_end if settled else 0)
            last = index + 1 == len(found)
            below = (len(old) if last else found[index + 1].old_start) - edit.old_end
            added = edit.old_start == edit.old_end
            lines, start, end = (new, *edit[2:]) if added else (old, *edit[:2])
            up = down = 0
            while up < min(above, _LONGEST_SLIDE) and lines[start - up - 1] == lines[end - up - 1]:
                up += 1
            while down < min(below, _LONGEST_SLIDE) and lines[start + down] == lines[end + down]:
                down += 1
            if settled and up == above:
                shift = -up
            elif not last and down == below:
                shift = down
            else:
                shift = min(range(down, -up - 1, -1), key=lambda by: _awkwardness(lines, start + by, end + by))
            edit = LineEdit(*(at + shift for at in edit))
        if settled and settled[-1].old_end == edit.old_start:
            previous = settled.pop()
            edit = LineEdit(previous.old_start, edit.old_end, previous.new_start, edit.new_end)
        settled.append(edit)
    return settled


def _awkwardness(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    """A block reads best when blank lines or the file's ends bound it, and it starts at the outermost level."""
    first = lines[start]
    cuts = sum(0 < at < len(lines) and bool(lines[at - 1].strip() and lines[at].strip()) for at in (start, end))
    return cuts, len(first) - len(first.lstrip())
