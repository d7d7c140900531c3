"""Launching an agent on a branch that was reviewed. The new branch is judged whole, from the same base."""

from dataclasses import replace

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.writing import commit_tree, write_tree
from boundtui.run.feedback import feedback
from boundtui.run.launch import Launch, NextRound, named_but_ignored, secret_ids_of
from boundtui.run.records import SignedRange, delivered_runs, request_for
from boundtui.session.in_bounds import in_bounds_changes
from boundtui.session.queue.branches import judge_as_picked
from boundtui.text import some, visible
from boundtui.verdict.basis import trunk_of
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, Review, TrustedSets
from boundtui.verdict.watch_list import watch_list_for


def plan_next_round(repo: Repo, branch: str, base: str | None, sets_file: str | None) -> Launch:
    """The launch. It starts from the branch, with any leak that is not signed off put back. No ref is written."""
    review = judge_as_picked(repo, _request(repo, branch, base, sets_file))
    trusted = _sets_in_force(review)
    kept = set(in_bounds_changes(review))
    put_back = [change for change in review.changes if change not in kept]
    prompt = feedback(review, put_back={change.path for change in put_back})
    if not prompt:
        raise BoundError(
            f"Nothing was launched: {branch} has no open note, leak, finding or failed check.",
            f"Write a note in `boundtui review --head {branch}`, or run its checks with `boundtui verify`.",
        )
    bounds = trusted.sets.bounds(trusted.path)
    start = review.basis.start
    commit = _without(review, put_back)
    notes = [f"Put back before this round, and still on {branch}: {some([change.path for change in put_back])}."]
    on_disk = snapshot(repo, watch_list_for(bounds))
    signed_range = None
    if review.signed_ticket:
        team_from = review.team.commit if review.team else None
        signed_range = SignedRange(review.basis.tip or start.commit, team_from, has_other_sets=not trusted.signed)
    return Launch(
        trusted=replace(trusted, path=None) if signed_range else trusted,
        start=start,
        secret_ids=secret_ids_of(repo, on_disk, Tree(repo, start.tree), bounds),
        notes=tuple(notes) if put_back else (),
        ignored=tuple(sorted(named_but_ignored(repo, bounds, start).difference(Tree(repo, commit).paths))),
        signed_range=signed_range,
        next_round=NextRound(review, commit, prompt),
    )


def _request(repo: Repo, branch: str, base: str | None, sets_file: str | None) -> Request:
    """A run's own branch is judged as that run was. Any other is a range, even while a session is sealed."""
    name = revisions.short_ref(branch)
    head = revisions.resolve(repo, branch)
    run = next((run for run in delivered_runs(repo.root) if run.branch == name), None)
    if run and base is None and revisions.is_ancestor(repo, run.commit, head):
        request = request_for(repo.root, run)
        return replace(request, sets=sets_file or request.sets)
    base = base or trunk_of(repo, name, head)
    if base is None:
        raise BoundError(f"There is no default branch to compare {branch} with.", "Name one with --base REV.")
    return Request(base, branch, sets_file)


def _sets_in_force(review: Review) -> TrustedSets:
    """Questions 1-3 are asked of the sets alone: a round may be needed just because too many files changed."""
    if not review.trusted:
        raise BoundError(f"Nothing was launched. {review.summary}", review.next_action)
    trusted = min(review.trusted, key=lambda sets: sets.signed is not None)  # a signed ticket binds by itself
    base = review.basis.base
    unchanged = judge(review.repo, Request(base, base), given=trusted)
    if not unchanged.passed:
        raise BoundError(f"Nothing was launched. {unchanged.summary}", unchanged.next_action)
    return trusted


def _without(review: Review, changes: list[Change]) -> str:
    """The branch's head, or a commit on top of it that undoes these changes: the agent may not touch their files."""
    repo = review.repo
    head = review.basis.head or revisions.require_head(repo)
    if not changes:
        return head
    tree = write_tree(repo, head, {change.path: change.difference.before for change in changes})
    listed = "".join(f"- {visible(change.path)}\n" for change in changes)
    return commit_tree(repo, tree, [head], f"Put back what was outside the bounds\n\n{listed}")
