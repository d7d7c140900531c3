"""What the queue keeps of each branch: a few numbers, since a whole review may hold the name of every file."""

from contextlib import suppress
from dataclasses import dataclass

from boundtui.errors import BoundError
from boundtui.findings.model import Finding
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch
from boundtui.session.queue import judge_branch
from boundtui.session.reviewing.rounds import standing_of
from boundtui.verdict.request import Request

# Rows are sorted by rank, and the ranks of judged branches lie between these two.
FAILED_RANK = (0,)
_WAITING_RANK = (99,)


@dataclass(frozen=True)
class QueueRow:
    """One branch in the queue. Until it is judged, only `branch` and `request` are set."""

    branch: Branch
    request: Request
    rank: tuple[int, ...] = _WAITING_RANK
    problem: BoundError | None = None  # why there is no verdict
    verdict: str = ""
    summary: str = ""
    ticket: str = ""
    files: int = 0
    reviewed: int = 0
    leaks: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def waiting(self) -> bool:
        return self.rank == _WAITING_RANK


def judge_row(repo: Repo, branch: Branch, request: Request) -> QueueRow:
    """Judge a branch, and keep what the queue shows of it."""
    judged = judge_branch(repo, branch, request)
    review = judged.review
    if review is None:
        return QueueRow(branch, request, judged.rank, judged.problem)
    reviewed = 0
    with suppress(BoundError):  # damaged notes are reported when the branch is opened
        reviewed = len(standing_of(review).marks.same.intersection(change.path for change in review.work))
    return QueueRow(
        branch,
        request,
        judged.rank,
        verdict=review.verdict,
        summary=review.summary,
        ticket=review.ticket,
        files=len(review.work),
        reviewed=reviewed,
        leaks=tuple(change.path for change in review.unsigned_leaks),
        findings=review.findings,
    )
