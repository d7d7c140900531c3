"""What the import graph asks of a language, and what a language may ask in return."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from boundtui.languages.outline import Import, Outline

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class ProjectFiles(Protocol):
    """What a resolver may ask about the repository's files."""

    @property
    def paths(self) -> Collection[str]: ...

    def __contains__(self, path: object) -> bool: ...

    def named(self, name: str) -> Sequence[str]:
        """The files with this name, in any folder."""

    def inside(self, folder: str) -> Sequence[str]:
        """The files directly in a folder."""

    def under(self, folder: str) -> Sequence[str]:
        """The files in a folder, at any depth."""

    def settings(self, *paths: str) -> dict[str, str]:
        """The text of small files such as go.mod. It is empty for a file that cannot be read."""

    def outline(self, path: str) -> Outline:
        """A file's outline, which is empty if the file cannot be read."""

    def outlines(self, paths: Iterable[str]) -> dict[str, Outline]:
        """The outlines of those files that can be read."""


class ImportTarget(NamedTuple):
    """A file, and the name wanted from it: empty for the file itself, `*` for any."""

    path: str
    name: str = ""


@dataclass(frozen=True)
class SearchHints:
    """Where the users of a file can be: each holds one of `words`, or is one of `paths`."""

    words: Collection[str] = ()
    paths: Collection[str] = ()


class ImportResolver(ABC):
    """Reads one language's imports, and finds the files that they mean. One is made for each state of a repository.

    Where a method takes `among`, that only saves work: files outside it need not be found. None is no limit.
    """

    # Text that a file must hold to re-export another file's names; None if the language has no way to.
    reexport_pattern: ClassVar[re.Pattern[str] | None] = None
    # Whether a type's methods may be defined in files that its users never import.
    methods_in_any_file: ClassVar[bool] = False

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        self.files = files
        self.suffixes = suffixes

    @staticmethod
    @abstractmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        """What a parsed file imports, defines and mentions."""

    @abstractmethod
    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        """The files that one of the imports of `path` means."""

    @abstractmethod
    def search_hints(self, path: str) -> SearchHints:
        """How to find every file that may use `path`, without parsing them all."""

    def user_pattern(self, paths: Collection[str], words: Collection[str]) -> str:
        """A regular expression that matches the text of every user of the paths. `words` are from `search_hints`."""
        return rf"\b{any_of(words)}\b"

    def implicit_uses(self, path: str, outline: Outline, among: Collection[str] | None) -> Iterable[ImportTarget]:
        """What a file uses with no import, from its own package."""
        return ()

    def may_reexport(self, path: str) -> bool:
        """Whether a file, going by its name, is worth reading for re-exports."""
        return self.reexport_pattern is not None


def any_of(words: Iterable[str], depth: int = 8) -> str:
    """A regular expression for any of the words. Shared beginnings are factored out: `re` tries each choice in turn."""
    ordered = sorted(set(words), reverse=True)  # so that a word is tried before its own beginning
    if not ordered:
        return "(?!)"
    if len(ordered) <= 8 or not depth:
        return "(?:" + "|".join(map(re.escape, ordered)) + ")"
    branches = []
    for _, grouped in groupby(ordered, key=lambda word: word[:1]):
        group = list(grouped)
        start = commonprefix(group)  # noqa: RUF071 - words, not paths
        endings = [word[len(start) :] for word in group]
        branches.append(re.escape(start) + any_of(endings, depth - 1))
    return "(?:" + "|".join(branches) + ")"


def table_in(document: Mapping[str, Any], key: str) -> dict[str, Any]:
    """A table of a parsed manifest, which is empty if the key is missing or holds anything else."""
    value = document.get(key)
    return value if isinstance(value, dict) else {}
