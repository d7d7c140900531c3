"""The notes of a review: what a reader should know beside the verdict."""

from collections.abc import Iterable, Iterator, Sequence

from boundtui.repo import revisions
from boundtui.repo.agents.fingerprints import has_guard
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.storage.guard_times import last_guard_calls
from boundtui.text import count, some
from boundtui.verdict.basis import Basis
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, TrustedSets, TrustedTeam

FINISH_THE_MERGE = (
    "A merge is in progress, and what it brings counts as part of this change until it is committed. "
    "Commit it and check again, before anything is put back or signed off."
)


def notes_on_change(basis: Basis, trusted: Sequence[TrustedSets], changes: Sequence[Change]) -> Iterator[str]:
    """Signs that this is not the change, or not the sets, that the reader expects."""
    if basis.mode == "range" and basis.head == basis.base:
        yield f"Nothing changed at all: {basis.base_name} already has every commit of {basis.head_name}."
    elif all(change.is_signed_file for change in changes) and basis.mode != "none":
        yield "Nothing changed at all. If you expected a change, this is the wrong base, branch or worktree."
    if len(trusted) > 1:
        sources = ", and ".join(sets.source for sets in trusted)
        yield f"The change must pass {'two' if len(trusted) == 2 else 'three'} sets of bounds: {sources}."
    if basis.seal and basis.seal.branch != basis.judged_branch:
        sealed_on = basis.seal.branch or "a detached HEAD"
        now_on = basis.judged_branch or "a detached HEAD"
        yield (
            f"The seal was made on {sealed_on}, and this is {now_on}. To judge this branch by itself, give --base REV; "
            "to end that session, run `boundtui close`."
        )


def notes_on_origin(repo: Repo, basis: Basis, head: str | None) -> Iterator[str]:
    """A pull request merges origin's branch, so a verdict on an older local one says little."""
    branch = basis.judged_branch
    if basis.mode == "range" and branch and head and revisions.is_origin_ahead(repo, branch, head):
        yield f"origin/{branch} has commits that were not judged. To judge them, give --head origin/{branch}."


def notes_on_team(repo: Repo, request: Request, basis: Basis, team: TrustedTeam | None) -> Iterator[str]:
    """In a stack the base is the agent's too, and could have added a signer or dropped a frozen path."""
    if request.base is None or request.team_from is not None or not team or not team.commit:
        return
    default = revisions.default_base(repo)
    if default is None:
        return
    name = revisions.short_ref(default)
    if basis.base_name in (name, name.removeprefix("origin/")):
        return
    in_force, agreed = (Tree(repo, commit).under(TEAM_SETS_FILE) for commit in (team.commit, default))
    if in_force != agreed and not revisions.is_ancestor(repo, team.commit, default):
        yield (
            f"The team sets come from {basis.base_name}, and differ from those of {name}. "
            f"If an agent can write to {basis.base_name}, give --team-from {name}."
        )


def is_mid_merge(repo: Repo, basis: Basis) -> bool:
    """Until a merge is committed, what it brings from the base passes for the branch's own work."""
    return basis.mode == "range" and basis.head is None and revisions.has_commit(repo, "MERGE_HEAD")


def notes_on_history(
    request: Request, basis: Basis, head: str | None, pulled: Iterable[str], changes: Sequence[Change]
) -> Iterator[str]:
    """What --upstream excused, or that it might excuse something."""
    if request.upstream is not None:
        excused = some(sorted(pulled), 8) or "nothing"
        yield f"On your word, what came from {request.upstream} is not counted: {excused}."
    elif basis.seal and head != basis.base and any(change.is_unsigned_leak and change.committed for change in changes):
        yield (
            "HEAD has moved since the seal. Pulled commits count like any other change; "
            "if some are not the model's, say so with `check --upstream REV`."
        )


def notes_on_guard(repo: Repo, basis: Basis, changes: Sequence[Change]) -> Iterator[str]:
    """Agents skip a hook in silence, in several ordinary set-ups."""
    seal = basis.seal
    if not seal or basis.head or not changes or not has_guard(seal.agent_programs):
        return
    if all(called < seal.time for called in last_guard_calls(repo.root).values()):
        yield (
            "A guard is installed, but it never fired in this session. If an agent made these changes, it was not "
            "guarded: run `boundtui doctor`."
        )


def notes_on_worktree(repo: Repo, basis: Basis, changes: Sequence[Change]) -> Iterator[str]:
    """Local settings that bear on a worktree which is judged with no seal."""
    if basis.seal or basis.head:
        return
    start = basis.start
    if sparse := sorted(start.absent.difference(start.submodules)):
        yield f"A sparse checkout leaves out {count(len(sparse), 'file')}, not counted as deleted: {some(sparse)}."
    if not start.rules.modes:
        yield "This file system keeps no executable bits, so modes are compared only in the index and HEAD."
    if filtered := _uncommitted_leaks_under_a_filter(repo, basis, changes):
        yield (
            f"Checking runs no git filter, so these may differ only by theirs: {some(filtered)}. "
            "Judge the commits alone with --head HEAD, or seal the session."
        )


def _uncommitted_leaks_under_a_filter(repo: Repo, basis: Basis, changes: Sequence[Change]) -> list[str]:
    paths = [
        change.path
        for change in changes
        if change.is_unsigned_leak and change.status == "modified" and not change.committed
    ]
    if not paths:
        return []
    conversions = conversions_under(repo, basis.start.rules, paths)
    return [path for path in paths if conversions[path].has_custom_filter]
