"""Blocks of code that were removed in one place and added in another, in the same file or not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from boundtui.line_diff import LineEdit
from boundtui.tui.widgets.diff.model import Diff

_FEWEST_LINES = 3  # that are not blank
_FEWEST_LETTERS = 40  # a shorter block may well be written twice by chance
_MOST_PLACES = 20  # a line that is removed more often starts no block


class MovedBlock(NamedTuple):
    """Lines that are the same at both places, or are all indented alike by more or less."""

    old_path: str
    old_lines: range
    new_path: str
    new_lines: range
    is_reindented: bool


class _Removal(NamedTuple):
    """One removed line."""

    path: str
    edit: LineEdit
    line: int


def find_moves(diffs: Mapping[str, Diff]) -> list[MovedBlock]:
    """The longest blocks, from the top. A removed line moves once at most, so a second copy shows as new."""
    removals: dict[str, list[_Removal]] = defaultdict(list)
    for path, diff in diffs.items():
        for edit in diff.edits:
            for line in range(edit.old_start, edit.old_end):
                removals[diff.old[line].strip()].append(_Removal(path, edit, line))
    removals.pop("", None)
    finder = _MoveFinder(diffs, removals)
    return [move for path, diff in diffs.items() for edit in diff.edits for move in finder.moves_into(path, edit)]


class _MoveFinder:
    """Remembers which removed lines have been matched."""

    def __init__(self, diffs: Mapping[str, Diff], removals: Mapping[str, list[_Removal]]) -> None:
        self._diffs = diffs
        self._removals = removals
        self._taken: set[tuple[str, int]] = set()

    def moves_into(self, path: str, edit: LineEdit) -> Iterator[MovedBlock]:
        new = self._diffs[path].new
        line = edit.new_start
        while line < edit.new_end:
            places = self._removals.get(new[line].strip(), [])
            elsewhere = [place for place in places[:_MOST_PLACES] if (place.path, place.edit) != (path, edit)]
            blocks = [self._block(place, path, range(line, edit.new_end)) for place in elsewhere]
            block = max(blocks, key=lambda block: len(block.new_lines), default=None)
            if block and _is_substantial([new[at] for at in block.new_lines]):
                self._taken.update((block.old_path, at) for at in block.old_lines)
                yield block
                line = block.new_lines.stop
            else:
                line += 1

    def _block(self, start: _Removal, path: str, added: range) -> MovedBlock:
        old = self._diffs[start.path].old
        new = self._diffs[path].new
        old_indent, new_indent = _indents_that_differ(old[start.line], new[added.start])
        length = 0
        for old_at, new_at, number in zip(range(start.line, start.edit.old_end), added, count(1)):
            is_blank = not old[old_at].strip() and not new[new_at].strip()
            is_same = new_indent + old[old_at] == old_indent + new[new_at]
            if (start.path, old_at) in self._taken or not (is_blank or is_same):
                break
            length = number
        old_lines = range(start.line, start.line + length)
        return MovedBlock(start.path, old_lines, path, added[:length], old_indent != new_indent)


def _indents_that_differ(old: str, new: str) -> tuple[str, str]:
    """The indentation that each line has beyond the other's."""
    old_indent, new_indent = (line[: len(line) - len(line.lstrip())] for line in (old, new))
    shared = min(len(old_indent), len(new_indent))
    return old_indent[shared:], new_indent[shared:]


def _is_substantial(lines: list[str]) -> bool:
    has_lines = sum(bool(line.strip()) for line in lines) >= _FEWEST_LINES
    return has_lines and sum(map(str.isalnum, "".join(lines))) >= _FEWEST_LETTERS
