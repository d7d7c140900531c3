"""A reviewed file, carried over to a newer base. Its diff to the file now is the author's new work, and no more."""

import io
from collections import defaultdict
from collections.abc import Sequence

from boundtui.line_diff import LineEdit, edits
from boundtui.text import decode, encode, is_binary

Lines = Sequence[str]


def carried_over(old_base: bytes, reviewed: bytes, new_base: bytes, now: bytes) -> bytes | None:
    """What `now` would be if its author had only moved to the new base. None if that cannot be told.

    It never conflicts. Where the base and the author changed the same lines, both versions are there, so the diff
    shows whichever the author dropped.
    """
    if old_base == new_base:
        return reviewed
    if new_base == reviewed:
        return new_base
    if any(map(is_binary, (old_base, reviewed, new_base, now))):
        return None
    merged = _carried_over(*map(_split, (old_base, reviewed, new_base, now)))
    ended = [line if line.endswith("\n") else f"{line}\n" for line in merged[:-1]]
    return encode("".join([*ended, *merged[-1:]]))


def _split(data: bytes) -> list[str]:
    return [decode(line) for line in io.BytesIO(data)]


def _carried_over(old_base: Lines, reviewed: Lines, new_base: Lines, now: Lines) -> list[str]:
    by_author = edits(old_base, reviewed)
    by_base = edits(old_base, new_base)
    by_author = [edit for edit in by_author if not _base_made_it_too(edit, reviewed, by_base, new_base)]

    def merge(base_first: bool, left_out: set[int]) -> list[str]:
        added: dict[int, list[str]] = defaultdict(list)  # by the line of the old base that they stand before
        for edit in by_author:
            added[edit.old_start].extend(reviewed[edit.new_start : edit.new_end])
        for edit in by_base:
            lines = [new_base[at] for at in range(edit.new_start, edit.new_end) if at not in left_out]
            others = added[edit.old_start]
            added[edit.old_start] = lines + others if base_first else others + lines
        removed = {at for edit in (*by_author, *by_base) for at in range(edit.old_start, edit.old_end)}
        merged: list[str] = []
        for at, line in enumerate(old_base):
            merged.extend(added.get(at, ()))
            if at not in removed:
                merged.append(line)
        return merged + added[len(old_base)]

    # Where both added lines at one place, the author chose their order. They may even be mixed.
    kept = _kept_lines(new_base, now)
    from_base = {at for edit in by_base for at in range(edit.new_start, edit.new_end) if at in kept}
    mixed = _with_lines_of(merge(True, from_base), now, {kept[at] for at in from_base})
    candidates = (merge(True, set()), merge(False, set()), mixed)
    return max(candidates, key=lambda lines: 2 * len(_kept_lines(lines, now)) - len(lines))


def _base_made_it_too(edit: LineEdit, reviewed: Lines, by_base: Sequence[LineEdit], new_base: Lines) -> bool:
    """Whether an edit of the author's lies within one of the base's, as it does once a part of the work is merged."""
    added = "".join(reviewed[edit.new_start : edit.new_end])
    for other in by_base:
        covers = other.old_start <= edit.old_start and edit.old_end <= other.old_end
        if covers and f"\n{added}" in "\n" + "".join(new_base[other.new_start : other.new_end]):
            return True
    return False


def _kept_lines(old: Lines, new: Lines) -> dict[int, int]:
    """For each old line that is still there, its new index."""
    kept: dict[int, int] = {}
    old_at = new_at = 0
    for edit in (*edits(old, new), LineEdit(len(old), len(old), len(new), len(new))):
        kept.update(zip(range(old_at, edit.old_start), range(new_at, edit.new_start), strict=True))
        old_at, new_at = edit.old_end, edit.new_end
    return kept


def _with_lines_of(lines: Lines, now: Lines, wanted: set[int]) -> list[str]:
    """Put the `wanted` lines of `now` among the lines, each after the same neighbour as it has there."""
    others = [at for at in range(len(now)) if at not in wanted]
    neighbours = {others[new]: old for old, new in _kept_lines(lines, [now[at] for at in others]).items()}
    result: list[str] = []
    taken = 0
    for at, line in enumerate(now):
        if at in wanted:
            result.append(line)
        elif at in neighbours:
            result.extend(lines[taken : neighbours[at] + 1])
            taken = neighbours[at] + 1
    return [*result, *lines[taken:]]
