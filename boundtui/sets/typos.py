"""What was probably meant by an entry that matches nothing."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundtui.paths import name_of
from boundtui.sets.entries import SetEntry, entry_for
from boundtui.text import some

_MOST_AT_SAME_DEPTH = 2000  # names that `nearest_name` compares
_MOST_WITH_SAME_NAME = 200
_MOST_ALTERNATIVES = 32

_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}|[@+]?\(([^()]*\|[^()]*)\)")
_SEPARATOR = re.compile(r"\s*[,;|\n]\s*")
_CLASS = re.compile(r"\[[^\]/]+\]")


class _Reading(NamedTuple):
    """Another way to read an entry's text."""

    cause: str
    texts: list[str]
    is_plain: bool  # it is a mistake even if what was meant matches nothing either


def describe_typo(entry: SetEntry, names: Sequence[str]) -> str | None:
    """The mistake in an entry that matches none of the names, and what to write instead. None if none is seen."""
    cleaned = _cleaned(entry.text)
    sign = "!" if cleaned.startswith("!") else ""
    for reading in _readings(entry, cleaned.removeprefix("!"), names):
        texts = [text if text.startswith("!") else sign + text for text in map(_cleaned, reading.texts) if text]
        if texts and texts != [entry.text] and (reading.is_plain or _any_matches(texts, names)):
            quoted = [f'"{text}"' for text in dict.fromkeys(texts)]
            return f"{reading.cause}: write {some(quoted, 6)}."
    return None


def _readings(entry: SetEntry, body: str, names: Sequence[str]) -> Iterator[_Reading]:
    if _ALTERNATIVES.search(body):
        texts = [part for text in _expanded(body) for part in _SEPARATOR.split(text)]
        yield _Reading("Braces and alternatives are not expanded", texts, is_plain=len(texts) > 1)
    if _SEPARATOR.search(body):
        is_plain = not entry.literal or ", " in body or body.endswith(",")
        yield _Reading("One entry is one path or pattern", _SEPARATOR.split(body), is_plain)
    if _CLASS.search(body):
        yield _Reading("Brackets are literal, never a class", _matches_as_class(body, names), is_plain=False)
    if body != entry.text.removeprefix("!"):
        yield _Reading("Spaces, quotes and invisible characters count as part of the name", [body], is_plain=True)
    if " #" in body:
        yield _Reading("An entry cannot hold a comment", [body.partition(" #")[0]], is_plain=False)
    if " " in body and all(_any_matches([part], names) for part in body.split()):
        yield _Reading("One entry is one path or pattern", body.split(), is_plain=False)
    if body.startswith("^") or body.endswith("$") or "\\." in body:
        as_pattern = body.removeprefix("^").removesuffix("$").replace(".*", "*").replace("\\.", ".")
        yield _Reading("An entry is no regular expression", [as_pattern], is_plain=False)


def _cleaned(text: str) -> str:
    """Without what is hard to see, and without spaces or quotes at either end or after the `!`."""
    seen = "".join(char for char in text if unicodedata.category(char) != "Cf")
    spaced = re.sub(r"[^\S\n]", " ", seen).replace("\uff01", "!")
    stripped = spaced.strip(" \n" + _QUOTES)
    if stripped.startswith("!"):
        return "!" + stripped.lstrip("! \n" + _QUOTES)
    return stripped


def _expanded(text: str) -> list[str]:
    """As a shell expands braces."""
    done: list[str] = []
    ahead = [text]
    while ahead and len(done) < _MOST_ALTERNATIVES:
        text = ahead.pop(0)
        if match := _ALTERNATIVES.search(text):
            choices = re.split(r"[,|]", match[1] or match[2] or "")
            ahead[:0] = [text[: match.start()] + choice.strip() + text[match.end() :] for choice in choices]
        else:
            done.append(text)
    return done


def _matches_as_class(body: str, names: Sequence[str]) -> list[str]:
    """Entries for what the text would match if its brackets were classes."""
    pattern = body.strip("/").replace("**/", "*")
    regex = re.compile(f"{fnmatch.translate(pattern)}|{fnmatch.translate(pattern + '/*')}")
    at_any_depth = "/" not in body
    return [entry_for(name) for name in names if regex.match(name_of(name) if at_any_depth else name)]


def _any_matches(texts: Sequence[str], names: Sequence[str]) -> bool:
    for text in texts:
        try:
            entry = SetEntry(text)
        except ValueError:
            continue
        if entry.matches_any(names):
            return True
    return False


def nearest_name(wanted: str, names: Sequence[str]) -> str | None:
    """The file or folder most like `wanted`. For speed, only names that share its start or its end are compared."""
    import difflib

    folded = wanted.strip().casefold()
    same_name = _with_same_name(name_of(folded), names)
    same_depth = _at_same_depth(folded, names)
    compared = same_depth[:_MOST_AT_SAME_DEPTH] + same_name[:_MOST_WITH_SAME_NAME]
    by_folded_name = {name.casefold(): name for name in compared}
    if close := difflib.get_close_matches(folded, by_folded_name, n=1, cutoff=0.7):
        return by_folded_name[close[0]]
    return same_name[0] if same_name else None


def _with_same_name(folded_name: str, names: Sequence[str]) -> list[str]:
    """The files of that name, in any folder."""
    ending = slice(-len(folded_name), None)  # comparing this first is much quicker than splitting every path
    return [name for name in names if name[ending].casefold() == folded_name and name_of(name) == name[ending]]


def _at_same_depth(folded: str, names: Sequence[str]) -> list[str]:
    """The files and folders with the same first letter and depth, those nearest in length first."""
    depth = folded.count("/") + 1
    found = {"/".join(name.split("/", depth)[:depth]) for name in names if name[:1].casefold() == folded[:1]}
    return sorted(found, key=lambda name: (abs(len(name) - len(folded)), name))
