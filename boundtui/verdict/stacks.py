"""Stacks: a branch that carries several signed tickets, because it was built on the branches of the others."""

import shlex
from dataclasses import replace

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.merging import trial_merge_commit
from boundtui.verdict.basis import Basis, choose_basis
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verdict.signed_tickets import SeveralTickets, part_below_the_top


def judge_top_part(repo: Repo, request: Request, name: str | None = None) -> Review:
    """As `judge`, but a stack's branch is judged against the part below it. `name` is the branch's, if not its head's.

    The agent chooses what lies below, and a merge would bring that too. So there is a verdict only if all of it passes.
    """
    try:
        return judge(repo, request)
    except SeveralTickets as several:
        whole = choose_basis(repo, request)
        below = part_below_the_top(repo, several.tickets, name or whole.judged_branch)
        if below is None or whole.tip is None or whole.head is None:
            raise
    team_from = request.team_from or request.base or whole.base_name
    top = judge(repo, replace(request, base=below, team_from=team_from))
    _require_sound_footing(repo, replace(request, base=request.base or whole.base_name), whole, top)
    return top


def _require_sound_footing(repo: Repo, request: Request, whole: Basis, top: Review) -> None:
    """It judges the lower part as this branch holds it, since that part's own branch may have mended a leak since."""
    fork = top.basis.base
    lower = top.basis.base_name
    flags = ["--base", str(lower), "--head", str(whole.head_name), "--team-from", str(whole.base_name)]
    alone = f"To read this part alone: {shlex.join(['boundtui', 'review', *flags])}"
    update = f"Merge {whole.base_name} into {lower}, and that into this branch. {alone}"
    if fork == whole.head or not revisions.is_ancestor(repo, whole.base, fork):
        # What it took from the base since, and perhaps undid, would be in neither part's diff.
        raise BoundError(
            f"It is stacked on {lower}, but has commits of {whole.base_name} that it did not get from there.",
            update,
        )
    held = judge_top_part(repo, replace(request, head=fork, ticket=None), lower)
    if not held.passed:
        raise BoundError(
            f"It is stacked on {lower}, and what it has of that part is {held.verdict}: {held.summary}",
            f"Settle that part, and merge it into this branch. {alone}",
        )
    if top.passed and whole.has_base_moved and (verdict := _verdict_once_lower_is_merged(top, whole)):
        raise BoundError(f"It is stacked on {lower}, and would be {verdict} once that is in {whole.base_name}.", update)


def _verdict_once_lower_is_merged(top: Review, whole: Basis) -> str | None:
    """None if it would still pass. The base may have renamed or frozen what the top part edits."""
    with trial_merge_commit(top.repo, whole.base, whole.tip or whole.base, top.basis.base) as (repo, merged):
        later = judge(repo, replace(top.request, base=merged))
    return None if later.passed else later.verdict
