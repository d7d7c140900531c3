"""A review as annotations on files, for the formats that a code host draws on the diff."""

from dataclasses import dataclass
from typing import Literal

from boundtui.findings.model import Finding, Severity
from boundtui.reports.projection import all_notes
from boundtui.text import visible
from boundtui.verdict.review import Approval, Change, Review
from boundtui.verdict.ways_out import ways_out

Level = Literal["error", "warning", "note"]
_LEVELS: dict[Severity, Level] = {"high": "error", "medium": "warning", "low": "note"}


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """A message about one line of a file."""

    rule: str
    level: Level
    path: str
    line: int
    text: str  # one line, with control characters spelled out


def headline(review: Review) -> str:
    """The verdict, the next action and what was judged, on one line."""
    where = f"Mode: {review.basis.describe()}. Sets: {review.sets_source}."
    ticket = f"Ticket {review.ticket_and_goal.rstrip('.')}. " if review.signed_ticket else ""
    return visible(f"{ticket}{review.verdict}: {review.summary} Next: {review.next_action} {where}")


def general_notes(review: Review) -> list[str]:
    """What is said about the review as a whole, a line each."""
    return [visible(note) for note in all_notes(review)]


def annotations(review: Review) -> list[Annotation]:
    """The leaks, worst first, each at its worst finding's line; then what is signed off; then the findings."""
    approvals = {change.path: change.signed_off for change in review.changes if change.signed_off}
    findings = [_finding_annotation(finding, approvals.get(finding.path)) for finding in review.findings]
    worst_line: dict[str, int] = {}
    for finding in findings:  # they come worst first
        worst_line.setdefault(finding.path, finding.line)
    leaks = [_leak_annotation(review, leak, worst_line.get(leak.path, 1)) for leak in review.unsigned_leaks]
    signed = [_sign_off_annotation(path, approval, worst_line.get(path, 1)) for path, approval in approvals.items()]
    return leaks + signed + findings


def _leak_annotation(review: Review, leak: Change, line: int) -> Annotation:
    text = f"{leak.path} was {leak.status}, outside the write set. {leak.reason}."
    text = f"{text.rstrip('.')}. {ways_out(leak, review.bounds)}"
    return Annotation(rule="leak", level="error", path=leak.path, line=line, text=visible(text))


def _sign_off_annotation(path: str, approval: Approval, line: int) -> Annotation:
    text = f"{path} was {approval.describe()}"
    return Annotation(rule="signed-off", level="note", path=path, line=line, text=visible(text))


def _finding_annotation(finding: Finding, approval: Approval | None) -> Annotation:
    """On a file that is signed off it is only a note: an error would fail a code host's own check."""
    return Annotation(
        rule=finding.rule,
        level="note" if approval else _LEVELS[finding.severity],
        path=finding.path,
        line=max(finding.line, 1),
        text=visible(f"{finding.path}: {finding.message}"),
    )
