"""Paths made short enough for a list, each keeping what tells it from the others."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise, takewhile
from operator import eq

from rich.cells import cell_len

from boundtui.paths import name_of
from boundtui.text import visible
from boundtui.tui.widgets.listing import tail

_SHORTEST_NAME = 9  # columns
_MOST_COMPARED = 50  # paths with one name
_WORD_LENGTH = 4  # characters kept on each side of the one where two names differ


class ShortPaths:
    """Shortens any of some paths. The result has been through `visible`."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[name_of(path)].append(path)
        backwards = sorted(name[::-1] for name in self._by_name)
        self._shared_ending: dict[str, int] = defaultdict(int)  # the most characters that a name shares with another
        for one, other in pairwise(backwards):
            shared = sum(takewhile(bool, map(eq, one, other)))
            for name in (one[::-1], other[::-1]):
                self._shared_ending[name] = max(self._shared_ending[name], shared)

    def least_of(self, path: str) -> str:
        """The shortest form that loses nothing which tells."""
        return self._telling_folders(path) + visible(name_of(path))

    def shorten(self, path: str, width: int) -> str:
        shown = visible(path)
        if cell_len(shown) <= width:
            return shown
        name = name_of(path)
        folders = self._telling_folders(path)
        if not folders:
            return tail(shown, width) if cell_len(visible(name)) + 2 <= width else self._short_name(name, width)
        short_name = self._short_name(name, max(_SHORTEST_NAME, width - cell_len(folders)))
        return tail(folders, max(2, width - cell_len(short_name))) + short_name

    def _telling_folders(self, path: str) -> str:
        """The folders that some other file of this name is not in, such as `client/…/`."""
        namesakes = [other.split("/")[:-1] for other in self._by_name[name_of(path)][:_MOST_COMPARED] if other != path]
        folders = path.split("/")[:-1]
        if not namesakes or not folders:
            return ""
        shared = set(folders).intersection(*namesakes)
        if shared.issuperset(folders):  # it differs by the folders that it lacks, so its last one tells
            shared.discard(folders[-1])
        runs = groupby(folders, shared.__contains__)
        return visible("".join("…/" if is_shared else "/".join(run) + "/" for is_shared, run in runs)).removeprefix(
            "…/"
        )

    def _short_name(self, name: str, width: int) -> str:
        """Its start and its end; or, if another name ends alike, the word where they differ and the end."""
        shown = visible(name)
        if cell_len(shown) <= width:
            return shown
        half = (width - 1) // 2
        differs_at = len(name) - self._shared_ending[name] - 1
        start = shown[:half]
        if half <= differs_at < len(name) - half:
            end = differs_at + _WORD_LENGTH
            start = tail(visible(name[:end]), half + 1)
        start = tail(start, half + 1)  # wide characters take two columns each
        return start + tail(shown, width - cell_len(start))
