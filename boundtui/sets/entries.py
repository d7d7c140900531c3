"""One list of a sets file, and which paths it holds."""

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from boundtui.paths import folder_of, name_of

MOST_WILDCARDS = 8
MOST_WILDCARDS_IN_A_NAME = 4  # matching time grows with the name's length to this power
LONGEST_ENTRY = 1024

_STARS = re.compile(r"\*+")
_OUTSIDE = r"[A-Za-z]:/|~/"  # a folder that is really named so needs a / in front
_MATCHES_NOTHING = "(?!)"
_NEWLINE = "\0"  # stands in for one, which pathspec's regexes mishandle; no path holds a NUL


def normalise_path(path: str) -> str:
    """A path in Unicode's composed form, which is how entries are matched."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def entry_for(path: str) -> str:
    """The entry that names this path (a folder ends in /). What no entry can spell becomes `?`."""
    spelled = re.sub(r"[*?\\\udc80-\udcff]", "?", path)
    needs_anchor = "?" in spelled or path.startswith("!") or re.match(_OUTSIDE, path)
    return f"/{spelled}" if needs_anchor else spelled


class SetEntry:
    """One entry of a list: a literal file or folder, or a pattern.

    Text that is no entry raises ValueError, with a message that follows "has an entry that" and ends in the fix.
    """

    def __init__(self, text: str) -> None:
        body = normalise_path(text.removeprefix("!")).replace("\\", "/")
        self.text = text
        self.negated = text.startswith("!")
        self.literal = "*" not in body and "?" not in body
        self.folder = body.endswith("/")
        self.path = _checked_path(body, literal=self.literal)  # the empty string is the whole repository
        self._anchored = body.startswith(("/", "./")) or "/" in self.path
        # Text that every match holds, which spares most paths the regex.
        self.clue = max(re.split(r"/?\*\*+/?|[*?]", self.path), key=len)

    @property
    def path_with_slash(self) -> str:
        """Its path, ending in / if it was written as a folder."""
        return f"{self.path}/" if self.folder else self.path

    def matches(self, path: str) -> bool:
        """Whether it matches a normalised path, or one of that path's folders."""
        if self.literal:
            return not self.path or path == self.path or path.startswith(self.path + "/")
        if self.clue not in path:
            return False
        subject = folder_of(path) if self.folder else path
        subject = subject.replace("\n", _NEWLINE)
        while subject:
            if self._regex.search(subject):
                return True
            if not self._ends_in_lone_star:  # otherwise pathspec's regex takes in what lies below a match
                return False
            subject = folder_of(subject)
        return False

    def among(self, paths: Sequence[str]) -> Iterator[str]:
        """Its matches among sorted, normalised paths."""
        if not self.literal or not self.path:
            return (path for path in paths if self.clue in path and self.matches(path))
        at = bisect_left(paths, self.path)
        itself = [path for path in paths[at : at + 1] if path == self.path]
        first_below = bisect_left(paths, self.path + "/")
        past_below = bisect_left(paths, self.path + "0")  # "0" is the character after "/"
        return iter([*itself, *paths[first_below:past_below]])

    def matches_any(self, paths: Sequence[str]) -> bool:
        return next(self.among(paths), None) is not None

    @cached_property
    def _ends_in_lone_star(self) -> bool:
        return name_of(self.path) == "*"

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        pattern = "/".join(map(_without_repeated_stars, self.path.split("/")))
        pattern = re.sub(r"[\[\]!# ]", r"\\\g<0>", pattern.replace("\n", _NEWLINE))
        if self._anchored:
            pattern = f"/{pattern}"
        regex, _ = GitIgnoreBasicPattern.pattern_to_regex(pattern)
        return re.compile(regex or _MATCHES_NOTHING)


def _checked_path(body: str, *, literal: bool) -> str:
    """An entry's path from the repository's root, with no `.`, `..` or outer slash."""
    if not body.strip():
        raise ValueError("is empty")
    if "\0" in body:
        raise ValueError("holds a NUL character")
    if len(body) > LONGEST_ENTRY:
        raise ValueError(f"is longer than {LONGEST_ENTRY} characters")
    path = posixpath.normpath(body.lstrip("/") or ".")
    names = path.split("/")
    if names[0] == ".." or re.match(_OUTSIDE, body):
        raise ValueError("lies outside the repository; write it from the repository's root")
    if not literal and ".." in body.split("/"):
        raise ValueError('has ".." in a pattern; write it from the repository\'s root')
    stars = [len(_STARS.findall(name)) for name in names]
    if sum(stars) > MOST_WILDCARDS or max(stars) > MOST_WILDCARDS_IN_A_NAME:
        raise ValueError(
            f"has too many wildcards (the limit is {MOST_WILDCARDS}, and {MOST_WILDCARDS_IN_A_NAME} between "
            "two slashes); split it into simpler entries"
        )
    return "" if path == "." else path


def _without_repeated_stars(name: str) -> str:
    """`**` means any folders only where it stands alone. Elsewhere a run of stars is one, and would only be slow."""
    if len(name) > 1 and not name.strip("*"):
        return "**"
    return _STARS.sub("*", name)


class EntryList:
    """A list of entries, in which the last one that matches a path decides."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.entries = [SetEntry(text) for text in texts]
        numbered = list(enumerate(self.entries))
        self._literal_positions = {entry.path: at for at, entry in numbered if entry.literal}
        self._patterns_last_first = [(at, entry) for at, entry in reversed(numbered) if not entry.literal]

    def last_match(self, path: str) -> SetEntry | None:
        """The entry that decides a normalised path; it may be a negated one."""
        last_literal = -1
        if self._literal_positions:
            last_literal = self._last_literal_position(path)
        for at, entry in self._patterns_last_first:
            if at < last_literal:
                break
            if entry.clue in path and entry.matches(path):
                return entry
        return self.entries[last_literal] if last_literal >= 0 else None

    def _last_literal_position(self, path: str) -> int:
        """Of the entries that name the path or one of its folders. -1 if none does."""
        last = self._literal_positions.get("", -1)
        while path:
            last = max(last, self._literal_positions.get(path, -1))
            path = path.rpartition("/")[0]
        return last

    def holder(self, path: str) -> SetEntry | None:
        """The entry that puts a normalised path in this list."""
        entry = self.last_match(path)
        return entry if entry and not entry.negated else None

    def among(self, paths: Sequence[str]) -> list[str]:
        """Its members among sorted, normalised paths."""
        found: set[str] = set()
        for entry in self.entries:
            if entry.negated:
                found.difference_update(entry.among(paths))
            else:
                found.update(entry.among(paths))
        return sorted(found)

    def literals(self) -> list[SetEntry]:
        """The literal entries that no later one takes back."""
        return [entry for entry in self.entries if entry.literal and not entry.negated and self.holder(entry.path)]
