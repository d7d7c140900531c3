"""The best matches for a few typed letters, among every path of the repository."""

import heapq
import re
from collections.abc import Sequence
from functools import cached_property

from boundtui.sets.entries import normalise_path
from boundtui.tui.widgets.tree.model import folders_of

_MOST_RANKED = 3000

_Entry = tuple[str, str]  # a path as it is searched, and as it is written


def _normalised(text: str) -> str:
    return normalise_path(text).lower()


def _scattered(word: str) -> re.Pattern[str]:
    """A pattern for the word's letters in order. Possessive, so that a miss takes linear time."""
    return re.compile("".join(f"[^{re.escape(char)}]*+{re.escape(char)}" for char in word))


class PathIndex:
    """A fuzzy search over some files and their folders. The index is built at the first search."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    @cached_property
    def _entries(self) -> list[_Entry]:
        """Shortest first."""
        paths = sorted([*self._paths, *folders_of(self._paths)], key=len)
        return [(_normalised(path), path) for path in paths]

    def best(self, query: str, most: int = 50) -> list[str]:
        """The files and folders that hold every word's letters in order, best first."""
        words = _normalised(query).removeprefix("./").split()
        if not words:
            return []
        found = self._entries
        for word in words:
            match = _scattered(word).match
            found = [entry for entry in found if match(entry[0])]

        def rank(entry: _Entry) -> tuple[object, ...]:
            normalised, path = entry
            distance = sum(_distance(word, normalised) for word in words)
            case_differs = query.strip() not in path
            return distance, case_differs, len(path), path

        return [path for _, path in heapq.nsmallest(most, _shortlist(found, words[-1]), key=rank)]


def _shortlist(found: list[_Entry], word: str) -> list[_Entry]:
    """The matches worth ranking. Among too many, the shortest of each kind stand for the rest."""
    if len(found) <= _MOST_RANKED:
        return found
    in_path = [entry for entry in found if word in entry[0]]
    in_name = [entry for entry in in_path if word in _name(entry[0])]
    return list({*in_name[:_MOST_RANKED], *in_path[:_MOST_RANKED], *found[:_MOST_RANKED]})


def _name(path: str) -> str:
    """The last part of a path, with a folder's slash."""
    return path[path.rfind("/", 0, -1) + 1 :]


def _distance(word: str, path: str) -> float:
    """How poorly a word matches a path that holds its letters: 0 for the path itself."""
    name = _name(path)
    if word == path:
        return 0
    if f"/{path}".endswith((f"/{word}", f"/{word}/")) or name.rpartition(".")[0] == word:
        return 1
    if name.startswith(word):
        return 2
    if word in name:
        return 3
    if word in path:
        return 4
    return 4 + _cost_of_scattering(word, path, name_start=len(path) - len(name))


def _cost_of_scattering(word: str, path: str, name_start: int) -> float:
    places = _places(word, path)
    cost = 0
    for at in places:
        if at - 1 not in places:  # a jump, which costs less when it lands on the start of a word
            cost += 3 if path[at - 1 : at].isalnum() else 1
    if places[-1] < name_start:
        cost += 1
    return cost + (places[-1] - places[0]) / 100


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
    """The indexes of the characters of `shown` that match the query."""
    places: set[int] = set()
    for word in _normalised(query).split():
        places.update(_places(word, shown.lower()))
    return places
