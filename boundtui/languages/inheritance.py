"""Which types share their methods, across files: a method that one gains can replace another's."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple


class TypeOutline(NamedTuple):
    """A class, or part of what is known about a type."""

    path: str
    name: str
    bases: frozenset[str]  # what it inherits from or embeds
    names: frozenset[str]  # its members, and whatever else a new inherited member could be mistaken for


class Hierarchy:
    """The types in some files. A file is parsed only once a name that it mentions is asked about."""

    def __init__(self, texts: Mapping[str, str], read_types: Callable[[str, str], Iterable[TypeOutline]]) -> None:
        self._texts = texts
        self._read_types = read_types
        self._types: dict[str, list[TypeOutline]] = {}

    def named(self, name: str) -> list[TypeOutline]:
        return [outline for outline in self._near(name) if outline.name == name]

    def relatives(self, own: Iterable[TypeOutline]) -> list[TypeOutline]:
        """What the types inherit from, what inherits from them, and what else that inherits from."""
        own = list(own)
        heirs = _closure(own, self._heirs)
        return [outline for outline in _closure(heirs, self._parents) if outline not in own]

    def _heirs(self, parent: TypeOutline) -> list[TypeOutline]:
        return [outline for outline in self._near(parent.name) if parent.name in outline.bases]

    def _parents(self, heir: TypeOutline) -> list[TypeOutline]:
        return [outline for base in sorted(heir.bases) for outline in self.named(base)]

    def _near(self, name: str) -> Iterator[TypeOutline]:
        word = name.rpartition(".")[2]
        for path, text in self._texts.items():
            if word and word in text and mentions(text, word):
                if path not in self._types:
                    self._types[path] = list(self._read_types(path, text))
                yield from self._types[path]


def _closure(start: list[TypeOutline], step: Callable[[TypeOutline], list[TypeOutline]]) -> list[TypeOutline]:
    found = list(start)
    for outline in found:  # grows as it is read
        found += [other for other in step(outline) if other not in found]
    return found


def mentions(text: str, word: str) -> bool:
    return bool(re.search(rf"\b{re.escape(word)}\b", text))


def replaced_member(name: str, relatives: Iterable[TypeOutline]) -> str:
    """The objection to a new member that one of the relatives has too, or an empty string."""
    for outline in relatives:
        if name in outline.names:
            return f"`{name}`, which can replace the one in `{outline.path}`; give it another name"
    return ""
