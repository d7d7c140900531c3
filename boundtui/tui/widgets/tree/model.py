"""Folders over a sorted list of paths. A folder is a slice of that list, so nothing is built until it is opened.

A folder's path ends in `/`; the root is the empty string.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class TreeRow(NamedTuple):
    path: str
    name: str  # several names when folders hold nothing but each other: src/main/java/
    depth: int

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


def span(paths: Sequence[str], folder: str) -> range:
    """Where the files below a folder lie."""
    if not folder:
        return range(len(paths))
    return range(bisect_left(paths, folder), bisect_left(paths, folder[:-1] + "0"))  # "0" follows "/"


def parents(path: str) -> list[str]:
    """Outermost first."""
    return [path[: at + 1] for at, char in enumerate(path[:-1]) if char == "/"]


def children(paths: Sequence[str], folder: str, depth: int) -> list[TreeRow]:
    """Folders first, then files."""
    folders, files = [], []
    below = span(paths, folder)
    at, cut = below.start, len(folder)
    while at < below.stop:
        path = paths[at]
        end = path.find("/", cut) + 1
        if not end:
            files.append(TreeRow(path, path[cut:], depth))
            at += 1
            continue
        at = span(paths, path[:end]).stop
        while (further := path.find("/", end) + 1) and paths[at - 1].startswith(path[:further]):
            end = further
        folders.append(TreeRow(path[:end], path[cut:end], depth))
    return folders + files


def rows(paths: Sequence[str], opened: set[str], folder: str = "", depth: int = 0) -> list[TreeRow]:
    found = []
    waiting = children(paths, folder, depth)[::-1]
    while waiting:
        row = waiting.pop()
        found.append(row)
        if row.path in opened:
            waiting += children(paths, row.path, row.depth + 1)[::-1]
    return found


def folders_of(paths: Iterable[str]) -> list[str]:
    deepest = {path[: path.rfind("/") + 1] for path in paths} - {""}
    return sorted(deepest.union(*map(parents, deepest)))
