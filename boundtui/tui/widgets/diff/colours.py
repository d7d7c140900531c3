"""Syntax colours, worked out a stretch of lines at a time and only for what is looked at."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from textual.cache import LRUCache

from boundtui.tui.widgets.diff.model import Diff, is_definition

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Coloured = Sequence[tuple[int, int, str]]  # start, end and hue
Stretch = tuple[str, int]  # a side, and which stretch of it

_STRETCH = 80
_RUN_UP = 240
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
    """`of` never waits: it notes what it lacks in `wanted`, for a worker to `lex` and the screen to `keep`."""

    def __init__(self, path: str, diff: Diff) -> None:
        self._name = path.rpartition("/")[2]
        self._diff = diff
        self._known: LRUCache[Stretch, list[Coloured]] = LRUCache(128)
        self.wanted: set[Stretch] = set()
        self.missed = False  # some line went without its colours

    def expect(self, side: str, line: int) -> None:
        """Want a line that may soon be in sight."""
        stretch = side, line // _STRETCH
        if 0 <= line < len(self._diff.lines(side)) and stretch not in self._known:
            self.wanted.add(stretch)

    def of(self, side: str, line: int) -> Coloured:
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
        _, dot, suffix = self._name.rpartition(".")
        lexer = _lexer(_READ_AS.get(self._name, dot + suffix))
        return _lex(lexer, self._diff.lines(stretch[0]), stretch[1] * _STRETCH) if lexer else []


def _lex(lexer: "Lexer", lines: Sequence[str], first: int) -> list[Coloured]:
    # A lexer must start outside any string or comment: at the top if that is near, or else at a definition.
    run_up = range(first, first - _RUN_UP, -1)
    start = 0 if first <= _RUN_UP else next((at for at in run_up if is_definition(lines[at])), first)
    source = "".join(
        (line.rstrip("\n") if len(line) <= _LONGEST_LINE else "") + "\n" for line in lines[start : first + 2 * _STRETCH]
    )
    found: list[list[tuple[int, int, str]]] = [[] for _ in range(_STRETCH)]
    row, column = start - first, 0
    for _, token, text in lexer.get_tokens_unprocessed(source):
        for index, part in enumerate(text.split("\n")):
            if index:
                row, column = row + 1, 0
            if part and 0 <= row < _STRETCH and (hue := _hue(token)):
                found[row].append((column, column + len(part), hue))
            column += len(part)
        if row >= _STRETCH:
            break
    return list(found)


@lru_cache(maxsize=256)
def _hue(token: tuple[str, ...]) -> str:
    name = ".".join(token)
    return next((hue for prefix, hue in _HUES.items() if name.startswith(prefix)), "")


@lru_cache(maxsize=64)
def _lexer(suffix_or_name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_for_filename

    kind = find_lexer_class_for_filename(suffix_or_name)
    return kind() if kind else None
