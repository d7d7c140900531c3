"""A ticket's sets and the team's, as values. `sets/file.py` makes them from JSON that is not yet known to be valid."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from boundtui.sets.bounds import Bounds

VERSION = 1
DEFAULT_CAP = 8

_LISTS = ("read", "frozen", "scoring_tests", "companions", "new_tests", "extend_tests", "secrets")
_NOT_INHERITED = ("$schema", "strict", "signers")
# As a file is written.
_KEYS_IN_ORDER = (
    *("version", "$schema", "ticket", "goal", "read", "write", "frozen", "scoring_tests", "max_write_files"),
    *("companions", "new_tests", "extend_tests", "secrets", "setup", "checks", "budget", "strict", "signers"),
)


class RunBudget(NamedTuple):
    """What `boundtui run` may spend."""

    attempts: int = 1
    minutes: float = 30


@dataclass(frozen=True, kw_only=True)
class SharedKeys:
    """The keys that a ticket's sets and the team's sets both take. `sets/schema.py` says what each means."""

    given: Mapping[str, Any] = field(compare=False, repr=False)  # the keys that the file has, as JSON
    json_schema: str = ""
    read: tuple[str, ...] = ()
    frozen: tuple[str, ...] = ()
    scoring_tests: tuple[str, ...] | None = None
    max_write_files: int = DEFAULT_CAP
    companions: tuple[str, ...] = ()
    new_tests: tuple[str, ...] = ()
    extend_tests: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    setup: str = ""
    checks: Mapping[str, str] = field(default_factory=dict)
    budget: RunBudget = field(default_factory=RunBudget)

    def plain(self) -> dict[str, Any]:
        """As JSON, without the keys that were never given."""
        given = {**self.given, "version": VERSION}
        return {key: copy(given[key]) for key in _KEYS_IN_ORDER if key in given}


@dataclass(frozen=True, kw_only=True)
class TeamSets(SharedKeys):
    """What every ticket of a repository shares."""

    strict: bool = False
    signers: tuple[str, ...] = ()

    @classmethod
    def from_valid(cls, plain: Mapping[str, Any]) -> Self:
        """`plain` must be as `plain()` once gave it: nothing is checked."""
        return cls(**_fields(plain))

    def bounds(self) -> Bounds:
        return Bounds(self.given)

    def beneath(self, ticket: Mapping[str, Any]) -> dict[str, Any]:
        """A ticket's plain sets on top of these: its lists follow the team's, and its other keys override."""
        inherited = {key: value for key, value in self.plain().items() if key not in _NOT_INHERITED}
        merged = {"frozen": [], **inherited, **ticket}
        for key in _LISTS:
            if key in inherited and key in ticket:
                merged[key] = [*inherited[key], *ticket[key]]
        return merged


@dataclass(frozen=True, kw_only=True)
class Sets(SharedKeys):
    """What a model may read and change for one ticket.

    The fields and `plain` hold the ticket's own keys, which are what is edited and saved. `merged` and `bounds` add
    the team's.
    """

    ticket: str = ""
    goal: str = ""
    write: tuple[str, ...]
    team: TeamSets | None = None  # the team sets that it inherits from

    @classmethod
    def from_valid(cls, plain: Mapping[str, Any], team: TeamSets | None = None) -> Self:
        """`plain` must be as `plain()` once gave it, on top of that team: nothing is checked."""
        return cls(**_fields(plain), team=team)

    @cached_property
    def merged(self) -> "Sets":
        """The sets in force: the team's and the ticket's own, as one file that needs no team."""
        return Sets.from_valid(self.team.beneath(self.plain())) if self.team else self

    def bounds(self, sets_path: str | None = None) -> Bounds:
        return Bounds(self.merged.given, sets_path)


def is_known_format(plain: Mapping[str, Any]) -> bool:
    """False for sets that were valid only to a later release."""
    keys_are_known = plain.keys() <= set(_KEYS_IN_ORDER) and plain.get("budget", {}).keys() <= set(RunBudget._fields)
    return keys_are_known and bool(plain.get("version", VERSION) <= VERSION)


def _fields(plain: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {"given": plain}
    for key, value in plain.items():
        if key == "$schema":
            fields["json_schema"] = value
        elif key == "budget":
            fields[key] = RunBudget(**value)
        elif key != "version":
            fields[key] = tuple(value) if isinstance(value, list) else value
    return fields
