"""Many branches, judged with none checked out."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch, branches, default_base, short_ref
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

_WORST_FIRST = ("D_LEAK", "D_SUSPECT", None, "B_FREEZE_TESTS", "A_DECLARE_SETS", "C_SPLIT_TICKET", "D_BOUND_OK")


@dataclass(frozen=True)
class JudgedBranch:
    branch: Branch
    review: Review | None = None
    problem: BoundError | None = None  # why there is no verdict; a ChooseSets when the reviewer must pick the ticket

    @property
    def rank(self) -> tuple[int, ...]:
        """Sorts worst first."""
        review = self.review
        if review is None:
            return (_WORST_FIRST.index(None), 0)
        high = sum(finding.severity == "high" for finding in review.findings)
        scoring = any(change.scoring for change in review.leaks)
        return (_WORST_FIRST.index(review.verdict), -scoring, -high, -len(review.leaks), -len(review.findings))


def matching_branches(repo: Repo, pattern: str, request: Request) -> list[Branch]:
    """Newest first, without the base. A remote branch matches without its remote's name too, unless it is here."""
    base = request.base or short_ref(default_base(repo) or "")
    every = branches(repo)
    local = {(branch.name, branch.commit) for branch in every if branch.ref.startswith("refs/heads/")}

    def matches(branch: Branch) -> bool:
        bare = branch.name.partition("/")[2] if branch.ref.startswith("refs/remotes/") else branch.name
        if base in (branch.name, bare, f"origin/{bare}"):
            return False
        return fnmatchcase(branch.name, pattern) or (fnmatchcase(bare, pattern) and (bare, branch.commit) not in local)

    found = list(filter(matches, every))
    if not found:
        raise BoundError(
            f"No branch matches {pattern}.", "Fetch first, quote the pattern, and compare with `git branch --all`."
        )
    return found


def request_for(repo: Repo, branch: Branch, request: Request) -> Request:
    """Always a range, so that a session open in this worktree is not taken for the branch's."""
    return replace(request, base=request.base or default_base(repo), head=branch.ref)


def judge_branch(repo: Repo, branch: Branch, request: Request) -> JudgedBranch:
    """With findings. One branch's trouble does not stop the queue."""
    try:
        return JudgedBranch(branch, with_findings(judge(repo, request_for(repo, branch, request))))
    except BoundError as error:
        return JudgedBranch(branch, problem=error)
