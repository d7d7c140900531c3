"""Folders over a sorted list of paths. A folder is a slice of that list, so nothing is built until it is opened.

A folder's path ends in `/`; the root is the empty string.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class TreeRow(NamedTuple):
    """A file or a folder, as one row of the tree."""

    path: str
    name: str  # several names when folders hold nothing but each other: src/main/java/
    depth: int

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


def span(paths: Sequence[str], folder: str) -> range:
    """The indexes of the files below a folder."""
    if not folder:
        return range(len(paths))
    return range(bisect_left(paths, folder), bisect_left(paths, folder[:-1] + "0"))  # "0" follows "/"


def parents(path: str) -> list[str]:
    """The folders that hold a file or folder, outermost first."""
    return [path[: at + 1] for at, char in enumerate(path[:-1]) if char == "/"]


def children(paths: Sequence[str], folder: str, depth: int) -> list[TreeRow]:
    """The rows directly inside a folder: folders first, then files."""
    folders = []
    files = []
    below = span(paths, folder)
    name_start = len(folder)
    at = below.start
    while at < below.stop:
        path = paths[at]
        name_end = path.find("/", name_start) + 1
        if name_end:
            at = span(paths, path[:name_end]).stop
            subfolder = _shared_folder(path, paths[at - 1], name_end)
            folders.append(TreeRow(subfolder, subfolder[name_start:], depth))
        else:
            files.append(TreeRow(path, path[name_start:], depth))
            at += 1
    return folders + files


def _shared_folder(first: str, last: str, known: int) -> str:
    """The deepest folder that holds both paths, which are known to share a folder of so many characters."""
    while True:
        deeper = first.find("/", known) + 1
        if not deeper or not last.startswith(first[:deeper]):
            return first[:known]
        known = deeper


def rows(paths: Sequence[str], opened: set[str], folder: str = "", depth: int = 0) -> list[TreeRow]:
    """The rows below a folder, from top to bottom, with those inside each folder that is `opened`."""
    found = []
    waiting = children(paths, folder, depth)[::-1]
    while waiting:
        row = waiting.pop()
        found.append(row)
        if row.path in opened:
            waiting += children(paths, row.path, row.depth + 1)[::-1]
    return found


def folders_of(paths: Iterable[str]) -> list[str]:
    """Every folder that holds one of the files, sorted."""
    deepest = {path[: path.rfind("/") + 1] for path in paths} - {""}
    return sorted(deepest.union(*map(parents, deepest)))
