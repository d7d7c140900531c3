"""One state of a repository's files, read and parsed only on demand."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from boundtui.codegraph.cache import OutlineCache
from boundtui.languages.outline import Outline
from boundtui.languages.parsing import outline_of
from boundtui.languages.registry import grammar_of, has_readable_imports
from boundtui.paths import folder_of, name_of
from boundtui.text import file_text, is_binary

MOST_BYTES = 1_000_000
_BATCH = 250

# Called with the step, how much of it is done, and its size (0 when unknown). It may raise, to cancel the work.
ProgressCallback = Callable[[str, int, int], None]


def no_progress(step: str, done: int, total: int) -> None:
    """Ignores the progress."""


@dataclass(frozen=True)
class FileSource:
    """Where a codebase's files come from."""

    # Each path's blob id. It is empty for a file with no content to read: planned, secret or a link.
    blobs: Mapping[str, str]
    # The content of those of the paths that can be read.
    read: Callable[[Sequence[str]], Mapping[str, bytes]]
    # Given words, suffixes and whether to ignore case: the paths that may hold one of the words. Too many is fine.
    search: Callable[[Collection[str], Collection[str], bool], Iterable[str]]


class SourceFiles:
    """The files of a codebase, with their texts and outlines. It is the `ProjectFiles` that resolvers are given."""

    def __init__(self, source: FileSource, progress: ProgressCallback = no_progress) -> None:
        self.source = source
        self.progress = progress
        self.cache = OutlineCache()
        self.parsed = 0  # how many files had to be parsed
        self._blobs = source.blobs
        self._outlines: dict[str, Outline] = {}
        self._settings: dict[str, str] = {}

    @property
    def paths(self) -> Collection[str]:
        return self._blobs

    def __contains__(self, path: object) -> bool:
        return path in self._blobs

    def named(self, name: str) -> Sequence[str]:
        """The files with this name, in any folder."""
        return self._by_name.get(name, ())

    def inside(self, folder: str) -> Sequence[str]:
        """The files directly in a folder."""
        return self._by_folder.get(folder, ())

    def under(self, folder: str) -> list[str]:
        """The files in a folder, at any depth."""
        prefix = f"{folder}/" if folder else ""
        return [path for path in self._blobs if path.startswith(prefix)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self._blobs, name_of)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped(self._blobs, folder_of)

    def search(self, words: Collection[str], suffixes: Collection[str], *, any_case: bool = False) -> Iterable[str]:
        """The files with these suffixes that may hold one of the words."""
        return self.source.search(words, suffixes, any_case)

    def texts(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each readable file among the paths, with its text. Only a batch is in memory at a time."""
        readable = [path for path in paths if self._blobs.get(path)]
        for start in range(0, len(readable), _BATCH):
            for path, data in self.source.read(readable[start : start + _BATCH]).items():
                if len(data) <= MOST_BYTES and not is_binary(data):
                    yield path, file_text(data)

    def settings(self, *paths: str) -> dict[str, str]:
        """The text of small files such as go.mod, which are read once. It is empty for a file that cannot be read."""
        unread = [path for path in paths if path not in self._settings]
        texts = dict(self.texts(unread))
        for path in unread:
            self._settings[path] = texts.get(path, "")
        return {path: self._settings[path] for path in paths}

    def outline(self, path: str) -> Outline:
        """A file's outline, which is empty if the file cannot be read."""
        if path in self._outlines:
            return self._outlines[path]
        return self.outlines([path]).get(path, Outline())

    def outlines(self, paths: Iterable[str], *required: re.Pattern[str]) -> dict[str, Outline]:
        """The outlines of those files that can be read.

        A file that would have to be parsed is left out unless its text matches all the `required` patterns.
        """
        readable = [path for path in dict.fromkeys(paths) if has_readable_imports(path) and self._blobs.get(path)]
        missing = [path for path in readable if path not in self._outlines]
        if missing:
            self._load_from_cache(missing)
            self._parse([path for path in missing if path not in self._outlines], required)
        return {path: self._outlines[path] for path in readable if path in self._outlines}

    def _load_from_cache(self, paths: Sequence[str]) -> None:
        keys = {path: self._cache_key(path) for path in paths}
        cached = self.cache.get(list(keys.values()))
        self._outlines.update((path, cached[key]) for path, key in keys.items() if key in cached)

    def _parse(self, paths: Sequence[str], required: Sequence[re.Pattern[str]]) -> None:
        parsed: dict[str, Outline] = {}
        try:
            for done, (path, text) in enumerate(self.texts(paths)):
                self.progress("Reading imports", done, len(paths))
                if not all(pattern.search(text) for pattern in required):
                    continue
                if outline := outline_of(text, grammar_of(path) or ""):
                    self._outlines[path] = outline
                    parsed[self._cache_key(path)] = outline
                    self.parsed += 1
        finally:
            self.cache.put(parsed)  # even if the work is cancelled

    def _cache_key(self, path: str) -> str:
        return f"{self._blobs[path]}.{grammar_of(path)}"


def is_among(path: str, among: Collection[str] | None) -> bool:
    """Whether a path is within a limit on the files to look at. None is no limit."""
    return among is None or path in among


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups
