"""The Python API: the JSON report as typed values.

Fields may be added, never removed or changed. A new field needs a default, since programs may construct these classes.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from boundtui.errors import BoundError
from boundtui.findings.model import Severity
from boundtui.repo.git import open_repo
from boundtui.reports.projection import review_fields
from boundtui.sets.bounds import SetName
from boundtui.sets.location import resolve_typed_path
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Answer, Status, Verdict


@dataclass(frozen=True, kw_only=True)
class Question:
    """One of the four questions, with its answer."""

    number: int
    answer: Answer
    detail: str
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class SignedOff:
    """Who signed a change off, and why."""

    by: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Change:
    """One changed path. A rename is two of these."""

    path: str
    status: Status
    set: SetName
    leak: bool
    reason: str
    renamed_from: str | None = None
    renamed_to: str | None = None
    signed_off: SignedOff | None = None
    ways_out: str = ""  # for a leak that is not signed off


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A suspicious edit, such as a weakened test."""

    path: str
    line: int
    rule: str
    severity: Severity
    message: str
    test: str = ""
    before: str = ""
    after: str = ""


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict, and all that led to it."""

    verdict: Verdict
    summary: str
    next_action: str
    ticket: str
    mode: Literal["sealed", "range", "none"]
    base: str
    head: str | None
    sets_source: str
    questions: tuple[Question, ...]
    changes: tuple[Change, ...]
    findings: tuple[Finding, ...]
    earlier_edits: tuple[str, ...]
    notes: tuple[str, ...]
    untouched: tuple[str, ...] = ()
    goal: str = ""
    ticket_signed_by: str | None = None

    @property
    def ok(self) -> bool:
        return self.verdict == "D_BOUND_OK"

    @property
    def passed(self) -> bool:
        """Whether `check` exits 0: the change is in bounds, or a person has signed off all that is not."""
        return self.verdict in ("D_BOUND_OK", "D_SIGNED_OFF")

    @property
    def leaks(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.leak)

    def __bool__(self) -> bool:
        """So that `assert boundtui.check()` cannot pass on a leak."""
        return self.ok


def check(
    folder: str | os.PathLike[str] = ".",
    *,
    base: str | None = None,
    head: str | None = None,
    sets: str | os.PathLike[str] | None = None,
    upstream: str | None = None,
    strict: bool = False,
    team_from: str | None = None,
    ticket: str | None = None,
) -> Result:
    """As `boundtui -C FOLDER check`. A "no" is a result; where the command exits 2, this raises `BoundError`."""
    try:
        repo = open_repo(folder)
        given = None if sets is None else os.fspath(sets)
        if given:
            given = resolve_typed_path(repo.root, Path(folder).resolve(), given)
        request = Request(
            base=base, head=head, sets=given, upstream=upstream, strict=strict, team_from=team_from, ticket=ticket
        )
        review = with_findings(judge(repo, request))
        return _result(review_fields(review))
    except OSError as error:
        raise BoundError(f"{error}.", "Check that path's permissions and the free disk space.") from error


def _result(fields: dict[str, Any]) -> Result:
    return Result(
        verdict=fields["verdict"],
        summary=fields["summary"],
        next_action=fields["next_action"],
        ticket=fields["ticket"],
        goal=fields["goal"],
        ticket_signed_by=fields["ticket_signed_by"],
        mode=fields["mode"],
        base=fields["base"],
        head=fields["head"],
        sets_source=fields["sets_source"],
        questions=tuple(map(_question, fields["questions"])),
        changes=tuple(map(_change, fields["changes"])),
        untouched=tuple(fields["untouched"]),
        earlier_edits=tuple(fields["earlier_edits"]),
        findings=tuple(map(_finding, fields["findings"])),
        notes=tuple(fields["notes"]),
    )


def _question(fields: dict[str, Any]) -> Question:
    return Question(number=fields["number"], text=fields["text"], answer=fields["answer"], detail=fields["detail"])


def _change(fields: dict[str, Any]) -> Change:
    signed_off = None
    if approval := fields["signed_off"]:
        signed_off = SignedOff(by=approval["by"], reason=approval["reason"])
    return Change(
        path=fields["path"],
        status=fields["status"],
        set=fields["set"],
        leak=fields["leak"],
        reason=fields["reason"],
        renamed_from=fields["renamed_from"],
        renamed_to=fields["renamed_to"],
        signed_off=signed_off,
        ways_out=fields["ways_out"],
    )


def _finding(fields: dict[str, Any]) -> Finding:
    return Finding(
        path=fields["path"],
        line=fields["line"],
        rule=fields["rule"],
        severity=fields["severity"],
        message=fields["message"],
        test=fields["test"],
        before=fields["before"],
        after=fields["after"],
    )
