"""Giving a signed ticket a later expiry. It is planned first, which writes nothing."""

from dataclasses import dataclass, replace
from datetime import timedelta

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.moving import clean_checkout_of
from boundtui.session.sign_off_places import OnBranch, branch_for
from boundtui.sets.file import dump_sets
from boundtui.sets.model import Sets
from boundtui.signing.keys import SigningKey, choose_key, require_signers
from boundtui.signing.signed_file import sign_file, verified_signer
from boundtui.signing.ticket import SignedTicket, unsigned_ticket
from boundtui.text import decode, visible
from boundtui.verdict.basis import choose_basis, trunk_of
from boundtui.verdict.committed_sets import CommittedSets
from boundtui.verdict.request import Request
from boundtui.verdict.review import TrustedTeam
from boundtui.verdict.signed_tickets import find_ticket, sets_of_ticket


@dataclass(frozen=True)
class RenewalPlan:
    """A ticket whose signature still holds, and where its renewal goes."""

    ticket: SignedTicket
    own: Sets
    place: OnBranch
    key: SigningKey
    signers: tuple[str, ...]

    def lines(self) -> list[str]:
        """What the signer is to read first."""
        heading = f"{self.ticket.name}, signed by {self.ticket.signer} until {self.ticket.expires:%Y-%m-%d}:"
        lines = [heading, *decode(dump_sets(self.own)).rstrip().split("\n"), self.place.describe()]
        if remote := self.place.remote_ahead():
            lines.append(
                f"{remote} has commits that {self.place.branch} lacks. To renew there, give --branch {remote}."
            )
        return lines


def plan_renewal(repo: Repo, branch: str | None, *, base: str | None = None, key: str | None = None) -> RenewalPlan:
    """For the ticket on `branch`, or on the one checked out. Nothing but its expiry may be wrong with it."""
    revision = _revision_of(repo, branch)
    name = revisions.short_ref(revision)
    head = revisions.resolve(repo, revision)
    trunk = trunk_of(repo, name, head)
    if base is None and trunk is None:
        raise BoundError(f"There is no default branch to compare {name} with.", "Name its base with --base REV.")
    request = Request(base=trunk if base is None else base, head=revision)
    basis = choose_basis(repo, request)
    # In a stack the base is the agent's too, and renewing must not make a signer's ticket of one that it signed itself.
    team = _team_with_signers(repo, revisions.resolve(repo, trunk) if trunk else basis.tip or basis.base)
    found = find_ticket(repo, request, basis, team)
    ticket = found.ticket
    if ticket is None and found.refusal:
        raise BoundError(f"Nothing was renewed. {found.refusal.why}", found.refusal.action)
    if ticket is None:
        raise BoundError(f"{name} carries no open signed ticket.", "Name the ticket's branch with --branch NAME.")
    if not revisions.is_ancestor(repo, ticket.declared_on, basis.tip or basis.base):
        assert found.refusal
        raise BoundError(f"Nothing was renewed. {found.refusal.why}", found.refusal.action)
    place = branch_for(repo, revision, head)
    if not place.is_new:
        clean_checkout_of(repo, place.branch)
    signers = team.sets.signers
    return RenewalPlan(ticket, sets_of_ticket(repo, ticket, team).own, place, choose_key(repo, signers, key), signers)


def renew(plan: RenewalPlan, *, may_prompt: bool | None = None) -> list[str]:
    """Sign, and commit the new file in place of the old. Returns what to tell the user."""
    old = plan.ticket
    unsigned = unsigned_ticket(old.id, old.sets, old.declared_on, old.branch)
    assert unsigned.expires
    expires = max(unsigned.expires, old.expires + timedelta(seconds=1))  # of two copies, the later one counts
    file = sign_file(replace(unsigned, expires=expires), plan.key, plan.signers, may_prompt=may_prompt)
    lines = plan.place.put(file, f"Renew {visible(old.name)[:100]}\n", replaces=old.path)
    return [f"Renewed by {verified_signer(file, plan.signers)}, until {expires:%Y-%m-%d}.", *lines]


def _revision_of(repo: Repo, branch: str | None) -> str:
    """A branch on origin may be named without `origin/`, if it is only there or the local one is merely behind it."""
    name = revisions.current_branch(repo) if branch is None else branch
    tips = {found.ref: found.commit for found in revisions.branches(repo)}
    local, on_origin = f"refs/heads/{name}", f"refs/remotes/origin/{name}"
    if local in tips and on_origin in tips and tips[local] != tips[on_origin]:
        return on_origin if revisions.is_ancestor(repo, tips[local], tips[on_origin]) else local
    for ref in (local, f"refs/remotes/{name}", on_origin):
        if name and ref in tips:
            return ref
    problem = f"There is no branch {name}." if name else "No branch is checked out."
    raise BoundError(problem, "Name the ticket's branch with --branch NAME, and fetch it if it is elsewhere.")


def _team_with_signers(repo: Repo, commit: str) -> TrustedTeam:
    team = CommittedSets(repo).team(commit)
    require_signers(team.sets.signers if team else ())
    assert team
    return team
