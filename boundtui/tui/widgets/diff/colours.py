"""Syntax colours, worked out a stretch of lines at a time and only for what is looked at."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from textual.cache import LRUCache

from boundtui.tui.widgets.diff.definitions import is_definition
from boundtui.tui.widgets.diff.model import Diff

if TYPE_CHECKING:
    from pygments.lexer import Lexer


class ColouredSpan(NamedTuple):
    """Some characters of a line, and the name of their hue in the palette."""

    start: int
    end: int
    hue: str


Coloured = Sequence[ColouredSpan]  # one line
Stretch = tuple[str, int]  # a side, and the number of a stretch of its lines

_STRETCH = 80  # lines
_RUN_UP = 240  # how many lines before a stretch its lexing may start
_LONGEST_LINE = 500  # some lexers take quadratic time in a line
_HUES = {
    "Comment.Preproc": "violet",
    "Comment": "muted",
    "Literal.String.Doc": "muted",
    "Keyword.Type": "cyan",
    "Keyword.Constant": "orange",
    "Keyword": "violet",
    "Operator.Word": "violet",
    "Name.Function": "blue",
    "Name.Class": "blue",
    "Name.Tag": "blue",
    "Name.Attribute": "cyan",
    "Name.Builtin": "cyan",
    "Name.Exception": "cyan",
    "Name.Decorator": "pink",
    "Literal.String": "yellow",
    "Literal.Number": "orange",
    "Generic.Heading": "blue",
    "Generic.Subheading": "blue",
}
_READ_AS = {
    "uv.lock": ".toml",
    "Cargo.lock": ".toml",
    "poetry.lock": ".toml",
    "composer.lock": ".json",
    "CMakeLists.txt": ".cmake",
}


class SyntaxColours:
    """The colours of one diff. `of` never waits: it notes what it lacks in `wanted`, for a job to `lex` and `keep`."""

    def __init__(self, path: str, diff: Diff) -> None:
        self._name = "cells.py" if diff.is_rendered else path.rpartition("/")[2]  # most notebooks are in Python
        self._diff = diff
        self._known: LRUCache[Stretch, list[Coloured]] = LRUCache(128)
        self.wanted: set[Stretch] = set()
        self.missed = False  # some line went without its colours

    def expect(self, side: str, line: int) -> None:
        """Ask for the colours of a line that may soon be in sight."""
        stretch = side, line // _STRETCH
        if 0 <= line < len(self._diff.lines(side)) and stretch not in self._known:
            self.wanted.add(stretch)

    def of(self, side: str, line: int) -> Coloured:
        """A line's colours, or none if they are not known yet."""
        number, offset = divmod(line, _STRETCH)
        lines = self._known.get((side, number))
        if lines is None:
            self.wanted.add((side, number))
            self.missed = True
        return lines[offset] if lines else ()

    def keep(self, stretch: Stretch, lines: list[Coloured]) -> None:
        self._known[stretch] = lines
        self.wanted.discard(stretch)

    def lex(self, stretch: Stretch) -> list[Coloured]:
        """The colours of each line in a stretch. It is slow and changes nothing, so that a job can run it."""
        side, number = stretch
        _, dot, suffix = self._name.rpartition(".")
        lexer = _lexer(_READ_AS.get(self._name, dot + suffix))
        return _lex(lexer, self._diff.lines(side), number * _STRETCH) if lexer else []


def _lex(lexer: "Lexer", lines: Sequence[str], first: int) -> list[Coloured]:
    start = _safe_start(lines, first)
    source = "".join(map(_as_source, lines[start : first + 2 * _STRETCH]))
    found: list[list[ColouredSpan]] = [[] for _ in range(_STRETCH)]
    row = start - first  # negative during the run-up
    column = 0
    for _, token, text in lexer.get_tokens_unprocessed(source):
        hue = _hue(token)
        for index, part in enumerate(text.split("\n")):
            if index:
                row += 1
                column = 0
            if part and hue and 0 <= row < _STRETCH:
                found[row].append(ColouredSpan(column, column + len(part), hue))
            column += len(part)
        if row >= _STRETCH:
            break
    return list(found)


def _safe_start(lines: Sequence[str], first: int) -> int:
    """A line that is likely to lie outside any string or comment: the top if that is near, or else a definition."""
    if first <= _RUN_UP:
        return 0
    return next((at for at in range(first, first - _RUN_UP, -1) if is_definition(lines[at])), first)


def _as_source(line: str) -> str:
    return line.rstrip("\n") + "\n" if len(line) <= _LONGEST_LINE else "\n"


@lru_cache(maxsize=256)
def _hue(token: tuple[str, ...]) -> str:
    name = ".".join(token)
    return next((hue for prefix, hue in _HUES.items() if name.startswith(prefix)), "")


@lru_cache(maxsize=64)
def _lexer(suffix_or_name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_for_filename

    kind = find_lexer_class_for_filename(suffix_or_name)
    return kind() if kind else None
