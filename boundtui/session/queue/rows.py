"""What the queue keeps of each branch: a few facts, since a whole review may hold the name of every file."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeVar

from boundtui.errors import BoundError
from boundtui.findings.model import Finding
from boundtui.repo.git import Repo
from boundtui.repo.history import first_subject, lines_changed
from boundtui.repo.revisions import Branch
from boundtui.session.queue.branches import judge_branch
from boundtui.session.queue.merge_state import MergeState, merge_state
from boundtui.session.reviewing.rounds import Standing, standing_of
from boundtui.sets.bounds import SIGNED_FOLDER
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

_Branch = TypeVar("_Branch", bound=Branch)
Stage = Literal["to read", "sent back", "done"]
STAGES: tuple[Stage, ...] = ("to read", "sent back", "done")

# More than half of a judgement is waiting for git. More threads than this only wait for the interpreter.
AT_ONCE = min(4, (os.cpu_count() or 1) + 1)

# The empty verdict is a branch that could not be judged.
_WORST_FIRST = (
    "D_LEAK",
    "D_SUSPECT",
    "",
    "B_FREEZE_TESTS",
    "A_DECLARE_SETS",
    "C_SPLIT_TICKET",
    "D_SIGNED_OFF",
    "D_BOUND_OK",
)


@dataclass(frozen=True)
class QueueRow:
    """One branch in the queue. Until it is judged, only `branch` is set."""

    branch: Branch
    request: Request | None = None  # the one that gives this verdict, with any ticket that was picked
    problem: BoundError | None = None  # why there is no verdict
    verdict: str = ""
    summary: str = ""
    subject: str = ""
    ticket: str = ""
    goal: str = ""
    choices: tuple[str, ...] = ()  # the tickets' paths, where the base holds several
    picked: str | None = None
    stacked_on: str | None = None  # the lower part of a stack, if the row is only about what this adds to it
    state: MergeState = "open"
    paths: tuple[str, ...] = ()  # changed, worst first
    lines: tuple[int, int] | None = None  # added and removed
    leaks: tuple[str, ...] = ()
    leaks_scoring_test: bool = False
    findings: tuple[Finding, ...] = ()  # without those that are signed off
    standing: Standing = Standing()  # noqa: RUF009 - it is frozen
    awaits_post: bool = False  # a pull request that is decided on here, but not yet on GitHub

    @property
    def waiting(self) -> bool:
        return not self.verdict and not self.problem

    @property
    def needs_ticket(self) -> bool:
        return bool(self.choices) and not self.picked

    @property
    def stage(self) -> Stage:
        decision = self.standing.decision
        if self.state == "merged":
            return "done"
        if decision is None:
            return "to read"
        return "sent back" if decision.kind == "sent_back" else "done"

    @property
    def rank(self) -> tuple[int, ...]:
        """A sort key: what is left to read, worst first. A low finding is only a remark, so it moves no branch."""
        severities = [finding.severity for finding in self.findings]
        return (
            self.waiting,
            STAGES.index(self.stage),
            self.state == "merged",
            _WORST_FIRST.index(self.verdict),
            -self.leaks_scoring_test,
            -severities.count("high"),
            -len(self.leaks),
            -severities.count("medium"),
        )


def judge_row(repo: Repo, branch: Branch, request: Request) -> QueueRow:
    """Judge a branch, and keep what the queue shows of it."""
    judged = judge_branch(repo, branch, request)
    review = judged.review
    if review is None:
        return QueueRow(branch, problem=judged.problem, choices=judged.choices, picked=judged.picked)
    standing = Standing()
    with suppress(BoundError):  # damaged notes are reported when the branch is opened
        standing = standing_of(review)
    state: MergeState = "open"
    with suppress(BoundError):  # an old git cannot try a merge, and a partial clone may lack the files
        state = "merged" if branch.is_known_merged else merge_state(review)
    signed_off = {change.path for change in review.signed_off}
    return QueueRow(
        branch,
        review.request,
        verdict=review.verdict,
        summary=review.summary,
        subject=branch.title or _subject(review) or branch.subject,
        ticket=review.ticket,
        goal=review.short_goal,
        choices=judged.choices,
        picked=judged.picked,
        stacked_on=judged.stacked_on,
        state=state,
        paths=tuple(change.path for change in review.work),
        lines=_lines(review),
        leaks=tuple(change.path for change in review.unsigned_leaks),
        leaks_scoring_test=any(change.scoring for change in review.unsigned_leaks),
        findings=tuple(finding for finding in review.findings if finding.path not in signed_off),
        standing=standing,
    )


def _subject(review: Review) -> str:
    return first_subject(review.repo, review.basis.base, review.basis.head or "HEAD", outside=SIGNED_FOLDER)


def _lines(review: Review) -> tuple[int, int] | None:
    with suppress(BoundError):
        return lines_changed(review.repo, review.basis.base, review.basis.head or "HEAD", outside=SIGNED_FOLDER)
    return None


def judge_rows(repo: Repo, branches: Sequence[_Branch], request_of: Callable[[_Branch], Request]) -> list[QueueRow]:
    """The whole queue, in its order. The first branch goes alone, since the others reuse what git told it."""
    repo = repo.remembering()

    def row_of(branch: _Branch) -> QueueRow:
        try:
            return judge_row(repo, branch, request_of(branch))
        except BoundError as error:
            return QueueRow(branch, problem=error)

    rows = list(map(row_of, branches[:1]))
    with ThreadPoolExecutor(AT_ONCE) as threads:
        rows += threads.map(row_of, branches[1:])
    return sorted(rows, key=lambda row: row.rank)
