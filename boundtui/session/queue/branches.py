"""Which branches are in the queue, and the review of each."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch, branches, default_base, is_behind, resolve, short_ref
from boundtui.session.queue.tickets import picked_ticket, save_picked_ticket
from boundtui.session.reviewing.editing import copy_record
from boundtui.sets.location import ChooseSets
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verdict.stacks import judge_top_part


@dataclass(frozen=True)
class JudgedBranch:
    """A branch's review, or the error that kept it from having one."""

    review: Review | None = None
    problem: BoundError | None = None
    choices: tuple[str, ...] = ()  # the tickets' paths, where the base holds several
    picked: str | None = None  # one of them
    stacked_on: str | None = None  # the lower part of a stack, which the review then has as its base


def matching_branches(repo: Repo, pattern: str, request: Request) -> list[Branch]:
    """The branches that match, newest first, without the base.

    A remote branch also matches without its remote's name, unless a local branch has that name and commit.
    A local branch that has only fallen behind origin's is left out: `declare --branch` leaves one for every ticket.
    """
    base = request.base or short_ref(default_base(repo) or "")
    if not base:
        raise BoundError("There is no default branch to compare the branches with.", "Name one with --base REV.")
    if request.base:
        resolve(repo, request.base)  # a mistake is told once, not on every row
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
    commits = {branch.ref: branch.commit for branch in found}

    def is_behind_origin(branch: Branch) -> bool:
        pushed = commits.get(f"refs/remotes/origin/{branch.name}", branch.commit)
        return is_behind(repo, branch.commit, pushed)

    return [branch for branch in found if not is_behind_origin(branch)]


def _without_remote(branch: Branch) -> str:
    if branch.ref.startswith("refs/remotes/"):
        return branch.name.partition("/")[2]
    return branch.name


def request_for(repo: Repo, branch: Branch, request: Request) -> Request:
    """The request for one branch. It is always a range, so that this worktree's session is not taken for its own."""
    return replace(request, base=request.base or default_base(repo), head=branch.ref)


def judge_branch(repo: Repo, branch: Branch, request: Request) -> JudgedBranch:
    """Judge a branch, findings included. An error is returned, so that one branch cannot stop the queue.

    Of several tickets only the reviewer's pick counts. Until there is one, the branch is judged with no sets.
    """
    judged = JudgedBranch()
    is_pull_request = branch.ref.startswith("refs/pull/")  # it names its own base, and CI judges it by that
    try:
        request = request_for(repo, branch, request)
        try:
            review = judge(repo, request) if is_pull_request else judge_top_part(repo, request)
            if review.request.base != request.base:
                judged = JudgedBranch(stacked_on=review.basis.base_name)
        except ChooseSets as several:
            picked = picked_ticket(repo, branch.ref)
            judged = JudgedBranch(choices=tuple(several.choices), picked=picked if picked in several.choices else None)
            review = judge(repo, _under_ticket(repo, request, judged.picked))
        return replace(judged, review=with_findings(review))
    except BoundError as error:
        return replace(judged, problem=error)


def judge_as_picked(repo: Repo, request: Request) -> Review:
    """As the queue judges: a stack by its top part, and one of several committed tickets by the reviewer's pick."""
    try:
        return judge_top_part(repo, request)
    except ChooseSets as several:
        refs = [branch.ref for branch in branches(repo) if request.head in (branch.ref, branch.name)]
        picked = picked_ticket(repo, refs[0]) if refs else None
        if picked not in several.choices:
            raise
        return judge(repo, _under_ticket(repo, request, picked))


def pick_ticket(repo: Repo, branch: Branch, request: Request, path: str | None) -> None:
    """Remember which ticket a branch was made for; None forgets it. Marks and notes go along to the new ticket."""
    before = judge_branch(repo, branch, request).review
    after = judge(repo, _under_ticket(repo, request_for(repo, branch, request), path))
    save_picked_ticket(repo, branch.ref, path)
    if before:
        copy_record(before, after)


def _under_ticket(repo: Repo, request: Request, path: str | None) -> Request:
    if path is None:
        return replace(request, ticket_unknown=True)
    return replace(request, sets=str(repo.root / path))
