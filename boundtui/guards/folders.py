"""The files that a search would go through, as far as a guard has time to look."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

_MOST_NAMES = 5000
_LEFT_OUT = (".git", "node_modules", ".venv", "__pycache__")  # search tools pass over them, unless aimed at one


class FolderListing:
    """The files below a folder, nearest first, as paths from it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.is_cut_short = False

    def __iter__(self) -> Iterator[str]:
        waiting = deque([""])
        seen = 0
        while waiting:
            prefix = waiting.popleft()
            for entry in _entries(os.path.join(self._folder, prefix)):
                seen += 1
                if seen > _MOST_NAMES:
                    self.is_cut_short = True
                    return
                if not entry.is_dir(follow_symlinks=False):
                    yield prefix + entry.name
                elif entry.name not in _LEFT_OUT:
                    waiting.append(f"{prefix}{entry.name}/")


def passes_filter(path: str, globs: Sequence[str]) -> bool:
    """Whether a search with these filters might open the file. Tools differ, so a filter may match at any depth."""
    if not globs:
        return True
    loose = [glob.removeprefix("./").replace("**/", "*").lstrip("/") for glob in globs]
    return any(fnmatchcase(f"/{path}", f"*/{glob}") for glob in loose)


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except OSError:  # nor can the agent list it
        return
