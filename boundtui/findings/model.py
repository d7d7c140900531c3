"""What the analysis is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

MAX_ANALYSED_BYTES = 1_000_000


@dataclass(frozen=True)
class Finding:
    path: str
    line: int  # in the file as it is now (as it was, if deleted); 1 when the finding is about the whole file
    rule: str
    severity: Severity
    message: str
    test: str = ""
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class FileChange:
    """One changed file. `None` is a side on which it does not exist."""

    path: str
    before: bytes | None
    after: bytes | None
    old_path: str | None = None  # where `before` stood, for a rename
    unread: str = ""  # why both sides are withheld, such as "larger than 1 MB"


@dataclass(frozen=True)
class Surroundings:
    """The rest of the repository. Every call may be slow, so ask only once a rule has a suspect."""

    paths: Callable[[], Sequence[str]]  # every file at the start
    scoring_tests: Callable[[], Sequence[str]]
    before: Callable[[str], bytes | None]  # None when absent, secret or too large
    after: Callable[[str], bytes | None]


@dataclass(frozen=True)
class NewTestsResult:
    """Whether a file did nothing but gain whole test cases."""

    refusal: str = ""  # why not, in one sentence; empty when it did
    findings: tuple[Finding, ...] = ()  # a low one for each new test


def not_analysed(path: str, why: str, severity: Severity, line: int = 1) -> Finding:
    return Finding(path, line, "not-analysed", severity, f"Not analysed: {why}.")
