"""What the graph asks of a language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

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
    # Text that a file must hold to pass on another file's names.
    forwarding: ClassVar[re.Pattern[str] | None] = None
    # A type's methods may be defined in files that its users never import.
    open_types: ClassVar[bool] = False

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        self.files = files
        self.suffixes = suffixes

    @staticmethod
    @abstractmethod
    def outline(root: "SgNode", grammar: str) -> Outline: ...

    @abstractmethod
    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        """The files that an import means. `among` only saves work: files outside it need not be found."""

    @abstractmethod
    def leads(self, path: str) -> SearchHints: ...

    def unimported(self, path: str, outline: Outline, among: Collection[str] | None) -> Iterable[ImportTarget]:
        """What a file uses with no import, from its own package."""
        return ()

    def may_forward(self, path: str) -> bool:
        return self.forwarding is not None

    def worth(self, paths: Collection[str], words: Collection[str]) -> str:
        """A regular expression that the text of every user of the paths matches."""
        return rf"\b{any_of(words)}\b"


def any_of(words: Iterable[str], depth: int = 8) -> str:
    """A regular expression, with shared beginnings factored out: `re` tries plain alternatives one by one."""
    ordered = sorted(set(words), reverse=True)
    if len(ordered) <= 8 or not depth:
        return "(?:" + ("|".join(map(re.escape, ordered)) if ordered else "(?!)") + ")"
    branches = []
    for _, grouped in groupby(ordered, key=lambda word: word[:1]):
        group = list(grouped)
        start = commonprefix(group)  # noqa: RUF071 - words, not paths
        branches.append(re.escape(start) + any_of((word[len(start) :] for word in group), depth - 1))
    return "(?:" + "|".join(branches) + ")"
