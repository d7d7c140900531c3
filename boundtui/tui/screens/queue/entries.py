"""What the queue keeps of each branch: a few numbers, since a whole review may hold the name of every file."""

from contextlib import suppress
from dataclasses import dataclass

from boundtui.errors import BoundError
from boundtui.findings.model import Finding
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch
from boundtui.session.notes import load_notes
from boundtui.session.queue import judge_branch
from boundtui.verdict.request import Request

_WAITING = (99,)


@dataclass(frozen=True)
class QueueRow:
    branch: Branch
    request: Request
    rank: tuple[int, ...] = _WAITING
    problem: BoundError | None = None
    verdict: str = ""
    summary: str = ""
    ticket: str = ""
    files: int = 0
    reviewed: int = 0
    leaks: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def waiting(self) -> bool:
        return self.rank == _WAITING


def judge_entry(repo: Repo, branch: Branch, request: Request) -> QueueRow:
    judged = judge_branch(repo, branch, request)
    if (review := judged.review) is None:
        return QueueRow(branch, request, judged.rank, judged.problem)
    reviewed = 0
    with suppress(BoundError):  # damaged notes are reported when the branch is opened
        reviewed = sum(map(load_notes(review).is_reviewed, review.changes))
    return QueueRow(
        branch,
        request,
        judged.rank,
        verdict=review.verdict,
        summary=review.summary,
        ticket=review.ticket,
        files=len(review.changes),
        reviewed=reviewed,
        leaks=tuple(change.path for change in review.leaks),
        findings=review.findings,
    )
