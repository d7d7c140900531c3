"""One list of a sets file, and which paths it holds."""

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

MOST_WILDCARDS = 8
MOST_WILDCARDS_IN_A_NAME = 4  # matching time grows with the name's length to this power
LONGEST_ENTRY = 1024

_STARS = re.compile(r"\*+")
_NEWLINE = "\0"  # stands in for one, which pathspec's regexes mishandle; no path holds a NUL


def normalise_path(path: str) -> str:
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def entry_for(path: str) -> str:
    """The entry that names this path (a folder ends in /). What no entry can spell becomes `?`."""
    spelled = re.sub(r"[*?\\\udc80-\udcff]", "?", path)
    return f"/{spelled}" if "?" in spelled or path.startswith("!") else spelled


class SetEntry:
    """Raises ValueError, with the likely mend, for text that is no entry."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.negated = text.startswith("!")
        body = normalise_path(text.removeprefix("!")).replace("\\", "/")
        if not body.strip() or "\0" in body:
            raise ValueError("is empty" if not body.strip() else "holds a NUL character")
        if len(body) > LONGEST_ENTRY:
            raise ValueError(f"is longer than {LONGEST_ENTRY} characters")
        self.literal = "*" not in body and "?" not in body
        self.folder = body.endswith("/")
        path = posixpath.normpath(body.lstrip("/") or ".")
        if path.split("/")[0] == ".." or re.match(r"[A-Za-z]:/|~/", body):
            raise ValueError("lies outside the repository; write it from the repository's root")
        if not self.literal and ".." in body.split("/"):
            raise ValueError('has ".." in a pattern; write it from the repository\'s root')
        stars = [len(_STARS.findall(name)) for name in path.split("/")]
        if sum(stars) > MOST_WILDCARDS or max(stars) > MOST_WILDCARDS_IN_A_NAME:
            raise ValueError(
                f"has too many wildcards (the limit is {MOST_WILDCARDS}, and {MOST_WILDCARDS_IN_A_NAME} between "
                "two slashes); split it into simpler entries"
            )
        self.path = "" if path == "." else path
        self._anchored = body.startswith(("/", "./")) or "/" in path
        # Text that every match holds, which spares most paths the regex.
        self.clue = max(re.split(r"/?\*\*+/?|[*?]", self.path), key=len)

    def matches(self, path: str) -> bool:
        """Against a normalised path and its parent folders."""
        if self.literal:
            return not self.path or path == self.path or path.startswith(self.path + "/")
        if self.clue not in path:
            return False
        subject = path.rpartition("/")[0] if self.folder else path
        return bool(subject and self._search(subject.replace("\n", _NEWLINE)))

    def among(self, paths: Sequence[str]) -> Iterator[str]:
        """Its matches among sorted, normalised paths."""
        if not self.literal or not self.path:
            return (path for path in paths if self.clue in path and self.matches(path))
        at = bisect_left(paths, self.path)
        exact = [self.path] if at < len(paths) and paths[at] == self.path else []
        return iter([*exact, *paths[bisect_left(paths, self.path + "/") : bisect_left(paths, self.path + "0")]])

    @cached_property
    def _search(self) -> Callable[[str], object]:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        names = ["**" if set(name) == {"*"} and name != "*" else _STARS.sub("*", name) for name in self.path.split("/")]
        escaped = re.sub(r"[\[\]!# ]", r"\\\g<0>", "/".join(names).replace("\n", _NEWLINE))
        regex, _ = GitIgnoreBasicPattern.pattern_to_regex(("/" if self._anchored else "") + escaped)
        search = re.compile(regex or "(?!)").search

        def with_parents(path: str) -> bool:
            while path and not search(path):  # pathspec takes in what lies below a match, except after a last `*`
                path = path.rpartition("/")[0] if names[-1] == "*" else ""
            return bool(path)

        return with_parents


class EntryList:
    def __init__(self, texts: Iterable[str]) -> None:
        self.entries = [SetEntry(text) for text in texts]
        self._literals = {entry.path: at for at, entry in enumerate(self.entries) if entry.literal}
        self._patterns = [(at, entry) for at, entry in enumerate(self.entries) if not entry.literal][::-1]

    def last_match(self, path: str) -> SetEntry | None:
        """The entry that decides a normalised path; it may be a negated one."""
        best = self._literals.get("", -1)
        place = path if self._literals else ""
        while place:
            best = max(best, self._literals.get(place, -1))
            place = place.rpartition("/")[0]
        for at, entry in self._patterns:
            if at < best:
                break
            if entry.clue in path and entry.matches(path):
                return entry
        return self.entries[best] if best >= 0 else None

    def holder(self, path: str) -> SetEntry | None:
        """The entry that puts a normalised path in this list."""
        entry = self.last_match(path)
        return entry if entry and not entry.negated else None

    def among(self, paths: Sequence[str]) -> list[str]:
        """Its members among sorted, normalised paths."""
        found: set[str] = set()
        for entry in self.entries:
            (found.difference_update if entry.negated else found.update)(entry.among(paths))
        return sorted(found)

    def literals(self) -> list[SetEntry]:
        """The literal entries that no later one takes back."""
        return [entry for entry in self.entries if entry.literal and not entry.negated and self.holder(entry.path)]
