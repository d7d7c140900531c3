"""Which lines differ. Patience diff, with a windowed longest common subsequence where no line is unique.

Both steps cost about the length of the file, whatever is in it. The result is always correct, and nearly minimal.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WINDOW = 2048
_DEEPEST = 4  # rounds of patience, each between the unique lines of the last
_LONGEST_SLIDE = 100

# Equal lines: where they start on each side, and how many there are. There may be one for each line of a long file,
# so it is a plain tuple, which is much quicker to make than a named one.
_Run = tuple[int, int, int]


class LineEdit(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def edits(old: Sequence[str], new: Sequence[str]) -> list[LineEdit]:
    """The edits that turn the old lines into the new, in order."""
    if not old and not new:
        return []
    if not old or not new:
        return [LineEdit(0, len(old), 0, len(new))]
    runs = _best_runs(old, new)
    found = []
    old_at = new_at = 0
    for old_start, new_start, length in [*runs, (len(old), len(new), 0)]:
        if old_start > old_at or new_start > new_at:
            found.append(LineEdit(old_at, old_start, new_at, new_start))
        old_at, new_at = old_start + length, new_start + length
    return _slid(found, old, new)


def _best_runs(old: Sequence[str], new: Sequence[str]) -> list[_Run]:
    """Patience's runs, unless it was misled by one unique line that moved past many repeated ones."""
    runs = list(_runs(old, new, 0, 0, depth=_DEEPEST))
    kept = _total_length(runs)
    changed = len(old) + len(new) - 2 * kept
    if changed <= 8:
        return runs
    worthwhile_gain = changed / 8
    most_that_could_be_kept = (Counter(old) & Counter(new)).total()
    if most_that_could_be_kept - kept <= worthwhile_gain:
        return runs
    without_patience = list(_runs(old, new, 0, 0, depth=0))
    return without_patience if _total_length(without_patience) - kept > worthwhile_gain else runs


def _total_length(runs: list[_Run]) -> int:
    return sum(length for _, _, length in runs)


def _runs(old: Sequence[str], new: Sequence[str], old_at: int, new_at: int, depth: int) -> Iterator[_Run]:
    """The runs of equal lines in two slices, which start at `old_at` and `new_at` in the whole texts."""
    head = tail = 0
    most = min(len(old), len(new))
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    if head:
        yield old_at, new_at, head
    if head + tail < most:
        old_middle = old[head : len(old) - tail]
        new_middle = new[head : len(new) - tail]
        yield from _inner_runs(old_middle, new_middle, old_at + head, new_at + head, depth)
    if tail:
        yield old_at + len(old) - tail, new_at + len(new) - tail, tail


def _inner_runs(old: Sequence[str], new: Sequence[str], old_at: int, new_at: int, depth: int) -> Iterator[_Run]:
    """As `_runs`, for slices that differ at both ends."""
    shared = set(old).intersection(new)
    if not shared:
        return
    anchors = _anchors(old, new) if depth else []
    if not anchors:
        for left, right in _common_among(shared, old, new):
            yield old_at + left, new_at + right, 1
        return
    left = right = length = 0  # the end of the run so far, and its length
    for old_anchor, new_anchor in anchors:
        if old_anchor > left or new_anchor > right:
            yield old_at + left - length, new_at + right - length, length
            yield from _runs(old[left:old_anchor], new[right:new_anchor], old_at + left, new_at + right, depth - 1)
            length = 0
        left, right = old_anchor + 1, new_anchor + 1
        length += 1
    yield old_at + left - length, new_at + right - length, length
    yield from _runs(old[left:], new[right:], old_at + left, new_at + right, depth - 1)


def _common_among(shared: set[str], old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """As `common`, looking only at the lines that both sides have, so that a window reaches further."""
    olds = [at for at, line in enumerate(old) if line in shared]
    news = [at for at, line in enumerate(new) if line in shared]
    pairs = common([old[at] for at in olds], [new[at] for at in news])
    return [(olds[left], news[right]) for left, right in pairs]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest chain, in order on both sides, of lines that each side has once."""
    olds, news = _unique(old), _unique(new)
    lefts = [at for line, at in olds.items() if at >= 0 and news.get(line, -1) >= 0]
    rights = [news[old[at]] for at in lefts]
    tops: list[int] = []  # patience sorting: the top card of each pile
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
    """Each line's index, or -1 if it is there more than once."""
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


def _slid(found: list[LineEdit], old: Sequence[str], new: Sequence[str]) -> list[LineEdit]:
    """The edits, with each pure addition or removal slid to its best place, and those that then touch joined."""
    result: list[LineEdit] = []
    for index, edit in enumerate(found):
        if edit.old_start == edit.old_end or edit.new_start == edit.new_end:
            previous = result[-1] if result else None
            following = found[index + 1] if index + 1 < len(found) else None
            shift = _best_shift(edit, previous, following, old, new)
            edit = LineEdit(*(at + shift for at in edit))
        if result and result[-1].old_end == edit.old_start:
            touching = result.pop()
            edit = LineEdit(touching.old_start, edit.old_end, touching.new_start, edit.new_end)
        result.append(edit)
    return result


def _best_shift(
    edit: LineEdit, previous: LineEdit | None, following: LineEdit | None, old: Sequence[str], new: Sequence[str]
) -> int:
    """How far to slide an addition or removal: up to a neighbour if it can reach one, else to where it reads best."""
    if edit.old_start == edit.old_end:
        lines, start, end = new, edit.new_start, edit.new_end
    else:
        lines, start, end = old, edit.old_start, edit.old_end
    room_above = edit.old_start - (previous.old_end if previous else 0)
    room_below = (following.old_start if following else len(old)) - edit.old_end
    up = down = 0
    while up < min(room_above, _LONGEST_SLIDE) and lines[start - up - 1] == lines[end - up - 1]:
        up += 1
    while down < min(room_below, _LONGEST_SLIDE) and lines[start + down] == lines[end + down]:
        down += 1
    if previous and up == room_above:
        return -up
    if following and down == room_below:
        return down
    return min(range(down, -up - 1, -1), key=lambda shift: _awkwardness(lines, start + shift, end + shift))


def _awkwardness(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    """A block reads best when blank lines or the file's ends bound it, and it starts at the outermost level."""
    cuts = _cuts_a_paragraph(lines, start) + _cuts_a_paragraph(lines, end)
    indent = len(lines[start]) - len(lines[start].lstrip())
    return cuts, indent


def _cuts_a_paragraph(lines: Sequence[str], at: int) -> bool:
    return 0 < at < len(lines) and bool(lines[at - 1].strip()) and bool(lines[at].strip())
