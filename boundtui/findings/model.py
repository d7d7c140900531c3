"""What the analysis is given, and what it gives back.

`check` imports this module on every run. Named tuples are used where they will do, as they are quicker to define.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from boundtui.findings import catalog

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

MAX_ANALYSED_BYTES = 1_000_000


@dataclass(frozen=True)
class Finding:
    """One thing that a rule found, at one line of one file."""

    path: str
    line: int  # in the file as it is now (as it was, if deleted); 1 when the finding is about the whole file
    rule: str  # the id of a rule in `catalog`
    severity: Severity
    message: str
    test: str = ""  # the name of the test concerned, if any
    before: str = ""  # excerpts of the code concerned, if any
    after: str = ""


class FileChange(NamedTuple):
    """One changed file. `None` is a side on which it does not exist."""

    path: str
    before: bytes | None
    after: bytes | None
    old_path: str | None = None  # the path of `before`, for a rename
    unread: str = ""  # why both sides are withheld, such as "larger than 1 MB"


class Surroundings(NamedTuple):
    """The rest of the repository. Every call may be slow, so ask only once a rule has a suspect."""

    paths: Callable[[], Sequence[str]]  # every file at the start
    scoring_tests: Callable[[], Sequence[str]]
    before: Callable[[str], bytes | None]  # None when absent, secret or too large
    after: Callable[[str], bytes | None]
    # For a file at the start, the names that each file which did not change takes from it.
    untouched_users: Callable[[str], Mapping[str, frozenset[str]]] = lambda path: {}


class NewTestsResult(NamedTuple):
    """Whether a file did nothing but gain whole test cases."""

    refusal: str = ""  # why not, in one sentence; empty when it did
    findings: tuple[Finding, ...] = ()  # a low one for each new test


def not_analysed(path: str, why: str, severity: Severity, line: int = 1) -> Finding:
    """The finding for a file, or a part of one, that could not be read."""
    return Finding(path, line, catalog.NOT_ANALYSED.id, severity, f"Not analysed: {why}.")
