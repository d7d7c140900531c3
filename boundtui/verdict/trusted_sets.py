"""The sets in force. They never come from the change under review."""

import shlex
from typing import TYPE_CHECKING, NamedTuple

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER, Bounds
from boundtui.sets.file import load_sets
from boundtui.sets.location import ChooseSets, SetsLocation, locate_sets_file, ticket_files
from boundtui.sets.model import Sets, TeamSets, is_known_format
from boundtui.storage.records import NewerRecord
from boundtui.verdict.basis import Basis
from boundtui.verdict.committed_sets import CommittedSets
from boundtui.verdict.request import Request
from boundtui.verdict.review import NoSets, TrustedSets, TrustedTeam
from boundtui.verdict.seal import Seal

if TYPE_CHECKING:
    from boundtui.verdict.signed_tickets import FoundTicket

_DECLARE = "Declare the sets with `boundtui declare` before the agent starts."


class FoundSets(NamedTuple):
    """The team's sets, and on top of them every ticket that the change must pass."""

    team: TrustedTeam | None
    trusted: list[TrustedSets]
    refusal: NoSets | None = None  # why question 1 is "no"; a seal or --sets may be trusted all the same
    signed: "FoundTicket | None" = None  # None where no signed ticket was looked for


def find_sets(repo: Repo, request: Request, basis: Basis, given: TrustedSets | None = None) -> FoundSets:
    """`given` is for a caller that read the sets before the change existed."""
    if given:
        return FoundSets(_team_beneath(given), [given])
    named = None if request.sets is None else locate_sets_file(repo.root, request.sets)
    committed = CommittedSets(repo, named.repo_path if named else None)
    team = _find_team(committed, request, basis)
    try:
        unsigned = _unsigned_sets(committed, basis, named, team.sets if team else None)
    except ChooseSets:
        if not request.ticket_unknown:
            raise
        unsigned = NoSets(
            "The base holds several tickets, and a branch never chooses its own.",
            "Pick its ticket in the queue, or name it with --sets PATH.",
        )
    found = FoundSets(team, [], unsigned) if isinstance(unsigned, NoSets) else FoundSets(team, unsigned)
    if team and team.sets.signers and basis.mode != "none":
        found = _with_signed_ticket(repo, request, basis, team, found)
    return _insisting_on(request.ticket, found)


def sealed_sets(seal: Seal) -> TrustedSets:
    """The sets that a seal holds. They were validated before they were sealed, and its checksum covers them."""
    source = f"the seal of {seal.sets_path}" if seal.sets_path else "the seal"
    own = seal.own_sets or seal.sets
    if not all(map(is_known_format, (own, seal.team_sets or {}))):
        raise NewerRecord("The seal's sets are from a newer boundtui.", "Upgrade boundtui.")
    team = TeamSets.from_valid(seal.team_sets) if seal.team_sets else None
    return TrustedSets(Sets.from_valid(own, team), source, seal.sets_path)


def _with_signed_ticket(repo: Repo, request: Request, basis: Basis, team: TrustedTeam, found: FoundSets) -> FoundSets:
    """A signed ticket stands alone, or binds the change as well as a seal or `--sets`."""
    from boundtui.verdict.signed_tickets import find_ticket, sets_of_ticket

    signed = find_ticket(repo, request, basis, team)
    found = found._replace(signed=signed)
    stands_alone = basis.seal is None and request.sets is None
    if found.refusal and not stands_alone:
        return found
    if signed.in_force:
        return found._replace(trusted=[*found.trusted, sets_of_ticket(repo, signed.in_force, team)], refusal=None)
    if signed.refusal and (signed.ticket or stands_alone):
        return found._replace(refusal=signed.refusal)
    return found


def _insisting_on(name: str | None, found: FoundSets) -> FoundSets:
    """An agent names its own branch, so the branch could carry another open ticket."""
    if name is None or found.refusal:
        return found
    signed = [trusted for trusted in found.trusted if trusted.signed]
    carried = (signed or found.trusted)[0].sets.ticket
    if carried == name:
        return found
    refusal = NoSets(
        f"The change is under the ticket {carried or 'with no name'}, not {name}.",
        f"Move the work onto the branch of {name}, or correct --ticket.",
    )
    return found._replace(refusal=refusal)


def _team_beneath(trusted: TrustedSets) -> TrustedTeam | None:
    return TrustedTeam(trusted.own.team, trusted.source) if trusted.own.team else None


def _find_team(committed: CommittedSets, request: Request, basis: Basis) -> TrustedTeam | None:
    """Never from the merge base: the agent chooses where it forks, and a removed signer must stop counting at once."""
    if basis.seal and request.team_from is not None:
        raise BoundError(
            "A session is open, and its team sets are those in the seal.",
            "Leave --team-from out, or judge a range with --base REV.",
        )
    if basis.seal:
        return _team_beneath(sealed_sets(basis.seal))
    if request.team_from is not None:
        return committed.team(revisions.resolve(committed.repo, request.team_from))
    return committed.team(basis.tip or basis.base)


def _unsigned_sets(
    committed: CommittedSets, basis: Basis, named: SetsLocation | None, team: TeamSets | None
) -> list[TrustedSets] | NoSets:
    """The sets from the seal, the base or `--sets`: one, or two that differ."""
    named_path = named.repo_path if named else None
    outside = None  # a file outside the repository is trusted as given
    if named and named_path is None:
        outside = TrustedSets(load_sets(named.file, team, root=committed.repo.root), str(named))
    if basis.seal:
        return _sets_of_session(basis.seal, named_path, outside)
    if basis.tip is None:
        return NoSets(
            "No session is sealed here, and there is no base to compare with.",
            f"{_DECLARE} To judge finished work, give --base REV.",
        )
    if outside:
        return [outside]
    if team and team.signers and not named:
        return _no_signed_ticket(committed, basis.tip)
    return _sets_of_range(committed, basis, basis.tip, named_path, team)


def _sets_of_session(seal: Seal, named_path: str | None, outside: TrustedSets | None) -> list[TrustedSets]:
    if named_path and named_path != seal.sets_path:
        raise BoundError(
            f"The open session was sealed with {seal.sets_path or 'other sets'}, not {named_path}.",
            "Leave --sets out, judge a range with --base REV, or end the session with `boundtui close`.",
        )
    sealed = sealed_sets(seal)
    if outside and outside.sets != sealed.sets:
        return [sealed, outside]
    return [sealed]


def _no_signed_ticket(committed: CommittedSets, tip: str) -> NoSets:
    """An agent could drop its signed ticket, so it must not be able to fall back on an old sets file."""
    why = "The change carries no signed ticket."
    if DEFAULT_SETS_FILE in committed.entries(tip):
        why += f" The team has signers, so {DEFAULT_SETS_FILE} counts only when --sets names it."
    return NoSets(
        why, "Start the work from a signed ticket (`boundtui declare --branch NAME`), or name a sets file with --sets."
    )


def _sets_of_range(
    committed: CommittedSets, basis: Basis, tip: str, named_path: str | None, team: TeamSets | None
) -> list[TrustedSets] | NoSets:
    """The sets at the merge base, and those at the base's tip if they differ."""
    path = named_path or DEFAULT_SETS_FILE
    entry = committed.entries(basis.base).get(path)
    if entry is None:
        if named_path is None and (choices := _open_tickets(committed, basis.base, tip)):
            raise ChooseSets(choices)
        return _why_no_sets(committed, basis, tip, path, named=named_path is not None)
    tip_entry = committed.entries(tip).get(path)
    if tip_entry is None or (entry.is_file and not tip_entry.is_file):
        return _withdrawn(basis, tip, path)
    at_merge_base = committed.ticket(basis.base, path, team)
    if tip_entry != entry:
        at_tip = committed.ticket(tip, path, team, revisions.tree_of(committed.repo, tip))
        if at_tip.sets != at_merge_base.sets:
            return [at_merge_base, at_tip]
    return [at_merge_base]


def _open_tickets(committed: CommittedSets, merge_base: str, tip: str) -> list[str]:
    """The tickets at the merge base that the base's tip still has."""
    return [path for path in ticket_files(committed.entries(merge_base)) if path in committed.entries(tip)]


def _withdrawn(basis: Basis, tip: str, path: str) -> NoSets:
    """The agent chooses where it forks, so sets that the base has since dropped must stop counting."""
    base = basis.base_name
    return NoSets(
        f"{path} is at the merge base, but {base} ({tip[:7]}) has since deleted it, moved it or made it a link.",
        f"If the ticket is still open, commit its sets to {base} again. If they moved, rebase and give --sets.",
    )


def _why_no_sets(committed: CommittedSets, basis: Basis, tip: str, path: str, *, named: bool) -> NoSets:
    repo = committed.repo
    why = f"There is no {path} at the merge base, {basis.base[:7]}."
    if path in committed.entries(tip):
        return NoSets(
            f"{why} It reached {basis.base_name} only after this change had left it.",
            f"If those sets are meant for this change, rebase it onto {basis.base_name}.",
        )
    head = basis.head or revisions.require_head(repo)
    added_in = revisions.first_commit_adding(repo, basis.base, head, path)
    if not added_in and not named:
        added_in = revisions.first_commit_adding(repo, basis.base, head, SESSIONS_FOLDER)
    if added_in:
        return _added_inside_range(repo, basis, added_in, path, named=named)
    if (repo.root / path).is_file() and basis.head is None:
        why += " The copy in the worktree is not trusted: the model could write it."
    return NoSets(why, _DECLARE)


def _added_inside_range(repo: Repo, basis: Basis, commit: str, path: str, *, named: bool) -> NoSets:
    """That commit is offered as a base only if nothing but sets files changed up to it."""
    why = f"The sets first appear inside the range, in commit {commit[:12]}, where the model could write them."
    bounds = Bounds({}, path)
    if not all(map(bounds.is_sets_file, revisions.paths_touched(repo, basis.base, commit))):
        return NoSets(why, f"Commit the sets to {basis.base_name} first, then start the work from there.")
    flag = f" --sets {shlex.quote(path)}" if named else ""
    return NoSets(why, f"If a person made that commit, judge from it: --base {commit[:12]}{flag}")
