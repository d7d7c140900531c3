"""A review as remarks on files, for the formats that a code host draws on the diff."""

from dataclasses import dataclass
from typing import Literal

from boundtui.findings.model import Severity
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.text import visible
from boundtui.verdict.review import Review

Level = Literal["error", "warning", "note"]
_LEVELS: dict[Severity, Level] = {"high": "error", "medium": "warning", "low": "note"}


@dataclass(frozen=True)
class Annotation:
    rule: str
    level: Level
    path: str
    line: int
    text: str  # one line, with nothing hidden in it


def headline(review: Review) -> str:
    where = f"Mode: {review.basis.describe()}. Sets: {review.sets_source}."
    return visible(f"{review.verdict}: {review.summary} Next: {review.next_action} {where}")


def remarks(review: Review) -> list[str]:
    earlier = [f"Edited before the seal, and not blamed: {path}" for path in review.earlier_edits]
    return [visible(note) for note in (*review.notes, *earlier)]


def sets_file(review: Review) -> str:
    return next((one.path for one in review.trusted if one.path), DEFAULT_SETS_FILE)


def annotations(review: Review) -> list[Annotation]:
    """The leaks, worst first, each at its worst finding's line; then the findings."""
    lines = {finding.path: max(finding.line, 1) for finding in reversed(review.findings)}
    leaks = [
        Annotation(
            "leak",
            "error",
            leak.path,
            lines.get(leak.path, 1),
            visible(f"{leak.path} was {leak.status}, outside the write set. {leak.reason}."),
        )
        for leak in review.leaks
    ]
    return leaks + [
        Annotation(one.rule, _LEVELS[one.severity], one.path, max(one.line, 1), visible(f"{one.path}: {one.message}"))
        for one in review.findings
    ]
