"""Judging many branches, with none checked out."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch, branches, default_base, short_ref
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

# None is a branch that could not be judged.
_WORST_FIRST = (
    "D_LEAK",
    "D_SUSPECT",
    None,
    "B_FREEZE_TESTS",
    "A_DECLARE_SETS",
    "C_SPLIT_TICKET",
    "D_SIGNED_OFF",
    "D_BOUND_OK",
)


@dataclass(frozen=True)
class JudgedBranch:
    """A branch with its review, or with the error that kept it from having one."""

    branch: Branch
    review: Review | None = None
    problem: BoundError | None = None  # a ChooseSets when the reviewer must pick the ticket

    @property
    def rank(self) -> tuple[int, ...]:
        """A sort key that puts the worst branch first."""
        review = self.review
        if review is None:
            return (_WORST_FIRST.index(None), 0)
        high_findings = len(review.unsigned_high_findings)
        leaks_scoring_test = any(change.scoring for change in review.unsigned_leaks)
        return (
            _WORST_FIRST.index(review.verdict),
            -leaks_scoring_test,
            -high_findings,
            -len(review.unsigned_leaks),
            -len(review.findings),
        )


def matching_branches(repo: Repo, pattern: str, request: Request) -> list[Branch]:
    """The branches that match, newest first, without the base.

    A remote branch also matches without its remote's name, unless a local branch has that name and commit.
    """
    base = request.base or short_ref(default_base(repo) or "")
    all_branches = branches(repo)
    local = {(branch.name, branch.commit) for branch in all_branches if branch.ref.startswith("refs/heads/")}

    def matches(branch: Branch) -> bool:
        short_name = _without_remote(branch)
        if base in (branch.name, short_name, f"origin/{short_name}"):
            return False
        if fnmatchcase(branch.name, pattern):
            return True
        return fnmatchcase(short_name, pattern) and (short_name, branch.commit) not in local

    found = [branch for branch in all_branches if matches(branch)]
    if not found:
        raise BoundError(
            f"No branch matches {pattern}.", "Fetch first, quote the pattern, and compare with `git branch --all`."
        )
    return found


def _without_remote(branch: Branch) -> str:
    if branch.ref.startswith("refs/remotes/"):
        return branch.name.partition("/")[2]
    return branch.name


def request_for(repo: Repo, branch: Branch, request: Request) -> Request:
    """The request for one branch. It is always a range, so that this worktree's session is not taken for its own."""
    return replace(request, base=request.base or default_base(repo), head=branch.ref)


def judge_branch(repo: Repo, branch: Branch, request: Request) -> JudgedBranch:
    """Judge a branch, findings included. An error is returned, so that one branch cannot stop the queue."""
    try:
        review = judge(repo, request_for(repo, branch, request))
        return JudgedBranch(branch, with_findings(review))
    except BoundError as error:
        return JudgedBranch(branch, problem=error)
