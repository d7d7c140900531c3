"""The Python API: the verdict as plain values. Fields may be added, never removed or changed."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from boundtui.errors import BoundError
from boundtui.findings.model import Severity
from boundtui.repo.git import open_repo
from boundtui.sets.bounds import SetName
from boundtui.sets.location import resolve_typed_path
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Answer, Review, Status, Verdict


@dataclass(frozen=True, kw_only=True)
class Question:
    number: int
    answer: Answer
    detail: str


@dataclass(frozen=True, kw_only=True)
class Change:
    path: str
    status: Status
    set: SetName
    leak: bool
    reason: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    path: str
    line: int
    rule: str
    severity: Severity
    message: str


@dataclass(frozen=True, kw_only=True)
class Result:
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

    @property
    def ok(self) -> bool:
        return self.verdict == "D_BOUND_OK"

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
) -> Result:
    """As `boundtui -C FOLDER check`. A "no" is a result; where the command exits 2, this raises `BoundError`."""
    try:
        repo = open_repo(folder)
        given = None if sets is None else os.fspath(sets)
        if given:
            given = resolve_typed_path(repo.root, Path(folder).resolve(), given)
        return _result(with_findings(judge(repo, Request(base, head, given, upstream, strict))))
    except OSError as error:
        raise BoundError(f"{error}.", "Check that path's permissions and the free disk space.") from error


def _result(review: Review) -> Result:
    return Result(
        verdict=review.verdict,
        summary=review.summary,
        next_action=review.next_action,
        ticket=review.ticket,
        mode=review.basis.mode,
        base=review.basis.base,
        head=review.basis.head,
        sets_source=review.sets_source,
        questions=tuple(Question(number=one.number, answer=one.answer, detail=one.detail) for one in review.questions),
        changes=tuple(
            Change(path=one.path, status=one.status, set=one.set, leak=one.leak, reason=one.reason)
            for one in review.changes
        ),
        findings=tuple(
            Finding(path=one.path, line=one.line, rule=one.rule, severity=one.severity, message=one.message)
            for one in review.findings
        ),
        earlier_edits=review.earlier_edits,
        notes=review.notes,
    )
