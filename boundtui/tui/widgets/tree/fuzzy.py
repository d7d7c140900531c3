"""The best matches for a few typed letters, among every path of the repository."""

import heapq
import re
from collections.abc import Sequence
from functools import cached_property

from boundtui.sets.entries import normalise_path
from boundtui.tui.widgets.tree.model import folders_of

_MOST_RANKED = 3000


def _fold(text: str) -> str:
    return normalise_path(text).lower()


def _scattered(word: str) -> re.Pattern[str]:
    """Its letters in order. Possessive, so that a miss takes linear time."""
    return re.compile("".join(f"[^{re.escape(char)}]*+{re.escape(char)}" for char in word))


class PathIndex:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    @cached_property
    def _entries(self) -> list[tuple[str, str]]:
        return [(_fold(path), path) for path in sorted([*self._paths, *folders_of(self._paths)], key=len)]

    def best(self, query: str, most: int = 50) -> list[str]:
        """Files and folders that hold every word's letters in order."""
        words = _fold(query).removeprefix("./").split()
        if not words:
            return []
        found = self._entries
        for word in words:
            match = _scattered(word).match
            found = [entry for entry in found if match(entry[0])]
        if len(found) > _MOST_RANKED:  # the shortest of each kind stand for the rest
            whole = [entry for entry in found if words[-1] in entry[0]]
            named = [entry for entry in whole if words[-1] in _name(entry[0])]
            found = list({*named[:_MOST_RANKED], *whole[:_MOST_RANKED], *found[:_MOST_RANKED]})

        def rank(entry: tuple[str, str]) -> tuple[float, bool, int, str]:
            folded, path = entry
            return sum(_distance(word, folded) for word in words), query.strip() not in path, len(path), path

        return [path for _, path in heapq.nsmallest(most, found, key=rank)]


def _name(path: str) -> str:
    return path[path.rfind("/", 0, -1) + 1 :]


def _distance(word: str, path: str) -> float:
    name = _name(path)
    if word == path:
        return 0
    if f"/{path}".endswith((f"/{word}", f"/{word}/")) or name.rpartition(".")[0] == word:
        return 1
    if word in path:
        return 2 if name.startswith(word) else 3 if word in name else 4
    places = _places(word, path)
    # A jump costs less when it lands on the start of a word.
    jumps = sum(1 + 2 * path[at - 1 : at].isalnum() for at in places if at - 1 not in places)
    return 4 + jumps + (places[-1] < len(path) - len(name)) + (places[-1] - places[0]) / 100


def _places(word: str, path: str) -> list[int]:
    """Where the letters lie: together if they can, else as late in the path and as close as they can."""
    if (start := path.rfind(word)) >= 0:
        return list(range(start, start + len(word)))
    at = len(path)
    for char in reversed(word):
        at = path.rfind(char, 0, at)
        if at < 0:
            return []
    places = [at]
    for char in word[1:]:
        places.append(path.index(char, places[-1] + 1))
    return places


def matched(query: str, shown: str) -> set[int]:
    """The characters of `shown` to highlight."""
    return {at for word in _fold(query).split() for at in _places(word, shown.lower())}
