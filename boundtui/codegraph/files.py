"""One state of a repository's files, read and parsed only on demand."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from boundtui.codegraph.cache import OutlineCache
from boundtui.languages.outline import Outline
from boundtui.languages.parsing import outline_of
from boundtui.languages.registry import grammar_of
from boundtui.paths import folder_of, name_of
from boundtui.text import is_binary

MOST_BYTES = 1_000_000
_BATCH = 250

# Called with the step, how much of it is done, and its size (0 when unknown). It may raise, to cancel the work.
ProgressCallback = Callable[[str, int, int], None]


def no_progress(step: str, done: int, total: int) -> None:
    """The progress that nobody watches."""


@dataclass(frozen=True)
class FileSource:
    """Where files come from. An empty blob id is a file with no content to read: planned, secret or a link.

    `search(words, suffixes, any_case)` gives the paths that may hold one of the words. Too many is fine.
    """

    blobs: Mapping[str, str]
    read: Callable[[Sequence[str]], Mapping[str, bytes]]
    search: Callable[[Collection[str], Collection[str], bool], Iterable[str]]


class SourceFiles:
    def __init__(self, source: FileSource, progress: ProgressCallback = no_progress) -> None:
        self.source = source
        self.blobs = source.blobs
        self.progress = progress
        self.cache = OutlineCache()
        self.parsed = 0
        self._outlines: dict[str, Outline] = {}
        self._texts: dict[str, str] = {}

    @property
    def paths(self) -> Collection[str]:
        return self.blobs

    def __contains__(self, path: object) -> bool:
        return path in self.blobs

    def named(self, name: str) -> Sequence[str]:
        return self._by_name.get(name, ())

    def inside(self, folder: str) -> Sequence[str]:
        """The files directly in a folder."""
        return self._by_folder.get(folder, ())

    def under(self, folder: str) -> list[str]:
        prefix = folder and folder + "/"
        return [path for path in self.blobs if path.startswith(prefix)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self.blobs, name_of)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped(self.blobs, folder_of)

    def texts(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The readable ones among the paths, a batch in memory at a time."""
        wanted = [path for path in paths if self.blobs.get(path)]
        for start in range(0, len(wanted), _BATCH):
            for path, data in self.source.read(wanted[start : start + _BATCH]).items():
                if len(data) <= MOST_BYTES and not is_binary(data):
                    yield path, data.decode("utf-8-sig", "replace")

    def settings(self, *paths: str) -> dict[str, str]:
        """Small files that steer resolution, such as go.mod, read once."""
        if missing := [path for path in paths if path not in self._texts]:
            self._texts.update(dict.fromkeys(missing, "") | dict(self.texts(missing)))
        return {path: self._texts[path] for path in paths}

    def outline(self, path: str) -> Outline:
        return self._outlines.get(path) or self.outlines([path]).get(path) or Outline()

    def outlines(self, paths: Iterable[str], *worth: re.Pattern[str]) -> dict[str, Outline]:
        """With `worth`, a file that would have to be parsed is left out unless its text matches them all."""
        wanted = {path: grammar for path in paths if (grammar := grammar_of(path)) and self.blobs.get(path)}
        keys = {path: f"{self.blobs[path]}.{grammar}" for path, grammar in wanted.items() if path not in self._outlines}
        cached = self.cache.get(list(keys.values()))
        self._outlines.update((path, cached[key]) for path, key in keys.items() if key in cached)
        unread = [path for path, key in keys.items() if key not in cached]
        fresh: dict[str, Outline] = {}
        try:
            for done, (path, text) in enumerate(self.texts(unread)):
                self.progress("Reading imports", done, len(unread))
                if all(pattern.search(text) for pattern in worth) and (outline := outline_of(text, wanted[path])):
                    self._outlines[path] = fresh[keys[path]] = outline
                    self.parsed += 1
        finally:
            self.cache.put(fresh)
        return {path: self._outlines[path] for path in wanted if path in self._outlines}


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups
