"""Source text cut into passages, one for each definition, with its names split into words.

It goes by each language's keywords and parses nothing, since a whole repository must take seconds.
Raise `VERSION` in codegraph/text_index.py when the same text gets other passages.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from boundtui.languages.imports import any_of
from boundtui.languages.registry import LANGUAGES, language_of

# In characters. Shorter definitions share a passage, and longer ones are cut.
_SHORTEST = 600
_LONGEST = 4000
_CAPITALISED_WORD = re.compile(r"([A-Z](?:[a-z]+|[A-Z]*(?![a-z])))")
_ANY_KEYWORDS = tuple(keyword for language in LANGUAGES for keyword in language.definition_keywords)


class SourcePassage(NamedTuple):
    """One definition, or a few short ones."""

    names: list[str]  # that it defines
    words: str


def split_names(text: str) -> str:
    """The text with `applyDiscount` as two words. The index splits `apply_discount` by itself."""
    return " ".join(_CAPITALISED_WORD.split(text))


def passages_of(path: str, text: str) -> Iterator[SourcePassage]:
    """There is always one, so that an empty file is found by its path."""
    language = language_of(path)
    definition = _definition_pattern(language.definition_keywords if language else ())
    text = "\n" + text
    start = 0
    while start < len(text):
        end = _end_of_passage(text, start, definition)
        body = text[start:end]
        yield SourcePassage(definition.findall(body), split_names(body))
        start = end


def _end_of_passage(text: str, start: int, definition: re.Pattern[str]) -> int:
    """Before the next definition; failing that, at the end of a line."""
    earliest, latest = start + _SHORTEST, start + _LONGEST
    if following := definition.search(text, earliest, latest):
        return following.start()
    line_end = text.rfind("\n", earliest, latest)
    return line_end if line_end > 0 and latest < len(text) else latest


@cache
def _definition_pattern(keywords: tuple[str, ...]) -> re.Pattern[str]:
    """The start of a line that defines something, at the top level or in a class. The group is the name."""
    keyword = any_of(keywords or _ANY_KEYWORDS)
    modifiers = r"(?:[a-z()]{3,12} ){0,3}"  # export default, pub(crate) async
    receiver = r"(?:\([^()\n]{1,80}\) )?"  # in Go
    result_type = r"(?:(?:[\w<>\[\],.?]{1,60} ){1,5}(?=\w+\())?"  # in Java
    return re.compile(rf"\n(?: {{0,4}}+|\t){modifiers}{keyword} {receiver}{result_type}(\w+)")
