"""Which set a path is in, and why. Light enough for a guard that runs on every edit: no pydantic."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from boundtui.sets.entries import EntryList, SetEntry, normalise_path
from boundtui.sets.prose import PROSE, is_prose, why_not_prose
from boundtui.sets.secrets import is_secret_name, possible_secrets

SetName = Literal["secret", "frozen", "write", "companion", "read", "none"]
WRITABLE: tuple[SetName, ...] = ("write", "companion")
SET_LETTERS = {"write": "W", "companion": "C", "read": "R", "frozen": "F", "secret": "S", "none": "."}

DEFAULT_SETS_FILE = "review/session_sets.json"
SESSIONS_FOLDER = "review/sessions"
TEAM_SETS_FILE = "review/team_sets.json"
SIGNED_FOLDER = "review/signed"

_REASON_BY_ENTRY = {
    "secret": "Secret",
    "frozen": "Frozen",
    "write": "Writable",
    "companion": "A companion",
    "read": "Read only",
}
_REASON_WITHOUT_ENTRY = {
    "secret": "Secret by its name",
    "frozen": "Always frozen: a sets file",
    "none": "Out of scope: in no set",
}


def is_in_signed_folder(path: str) -> bool:
    return path == SIGNED_FOLDER or path.startswith(f"{SIGNED_FOLDER}/")


class Placement(NamedTuple):
    """A path's set, and the rule that put it there."""

    set: SetName
    reason: str


class Bounds:
    """The lists of a sets file, ready to be asked about a path.

    `lists` is a valid sets file as plain JSON; `sets_path` is where it lies in the repository, if it does.
    """

    def __init__(self, lists: Mapping[str, Any], sets_path: str | None = None) -> None:
        self.read = EntryList(lists.get("read", ()))
        self.write = EntryList(lists.get("write", ()))
        self.frozen = EntryList(lists.get("frozen", ()))
        self.companions = EntryList(lists.get("companions", ()))
        self.secrets = EntryList(lists.get("secrets", ()))
        self.new_tests = EntryList(lists.get("new_tests", ()))
        self.extend_tests = EntryList(lists.get("extend_tests", ()))
        named = lists.get("scoring_tests")
        self.scoring_tests = None if named is None else EntryList(named)
        self.sets_files = {DEFAULT_SETS_FILE, SESSIONS_FOLDER, TEAM_SETS_FILE, SIGNED_FOLDER}
        if sets_path:
            self.sets_files.add(normalise_path(sets_path))

    def set_of(self, path: str) -> SetName:
        return self._decide(normalise_path(path))[0]

    def place(self, path: str) -> Placement:
        name, entry = self._decide(normalise_path(path))
        reason = f'{_REASON_BY_ENTRY[name]} by "{entry.text}"' if entry else _REASON_WITHOUT_ENTRY[name]
        if name in ("read", "none"):
            reason += self._why_no_companion(normalise_path(path))
        return Placement(name, reason)

    def _why_no_companion(self, path: str) -> str:
        """What to add to the reason of a file that a companion pattern matches in vain."""
        entry = self.companions.holder(path)
        if entry is None or entry.literal or not path.endswith(PROSE):
            return ""
        return f'; "{entry.text}" takes only prose, and this is {why_not_prose(path)}, which needs a literal entry'

    def is_writable(self, path: str) -> bool:
        return self.set_of(path) in WRITABLE

    def is_secret(self, path: str) -> bool:
        """By an entry, or else by its name. A folder, ending in /, is a secret only by an entry."""
        entry = self.secrets.last_match(normalise_path(path))
        return not entry.negated if entry else is_secret_name(path)

    def secrets_among(self, paths: Iterable[str]) -> list[str]:
        candidates = paths if self.secrets.entries else possible_secrets(paths)
        return list(filter(self.is_secret, candidates))

    def is_sets_file(self, path: str) -> bool:
        return normalise_path(path) in self.sets_files or path.startswith((f"{SESSIONS_FOLDER}/", f"{SIGNED_FOLDER}/"))

    def scores(self, path: str) -> bool:
        """Whether a file, if it was there at the start, is a scoring test."""
        if self.scoring_tests is not None:
            return bool(self.scoring_tests.holder(normalise_path(path)))
        if not self._is_test_file(path):
            return False
        from boundtui.languages.testfiles import has_doubtful_name

        # Question 2 reads such a file, and lets it be writable only if it holds no test.
        return not (has_doubtful_name(path) and self.is_writable(path))

    @cached_property
    def _is_test_file(self) -> Callable[[str], bool]:
        from boundtui.languages.testfiles import is_test_file  # it loads every language, which a guard never needs

        return is_test_file

    def may_gain_tests(self, path: str) -> bool:
        """Whether a frozen path may gain whole test cases, as `new_tests` and `extend_tests` both allow."""
        return self._is_frozen_and_in(self.new_tests, path) or self.may_extend_tests(path)

    def may_extend_tests(self, path: str) -> bool:
        """Whether a frozen path may grow in all the ways that `extend_tests` allows."""
        return self._is_frozen_and_in(self.extend_tests, path)

    def _is_frozen_and_in(self, entries: EntryList, path: str) -> bool:
        return (
            bool(entries.holder(normalise_path(path))) and self.set_of(path) == "frozen" and not self.is_sets_file(path)
        )

    def companion(self, path: str) -> SetEntry | None:
        """The entry that makes a path a companion. Companions are not counted, so none stands for a folder."""
        entry = self.companions.holder(path)
        if entry is None:
            return None
        if not entry.literal and is_prose(path):
            return entry
        for earlier in reversed(self.companions.entries):  # a later pattern does not undo a literal entry
            if earlier.negated and earlier.matches(path):
                return None
            if earlier.literal and earlier.path == path:
                return earlier
        return None

    def _decide(self, path: str) -> tuple[SetName, SetEntry | None]:
        """The first set, in order of precedence, that holds a normalised path; and the entry, if one put it there."""
        if self.is_secret(path):
            return "secret", self.secrets.holder(path)
        if self.is_sets_file(path):
            return "frozen", None
        if entry := self.frozen.holder(path):
            return "frozen", entry
        if entry := self.write.holder(path):
            return "write", entry
        if entry := self.companion(path):
            return "companion", entry
        if entry := self.read.holder(path):
            return "read", entry
        return "none", None
