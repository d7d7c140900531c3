"""Finding the signed ticket that a change carries, and whether it authorises that change."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.git import Repo
from boundtui.repo.history import changes_along
from boundtui.repo.objects import Tree, TreeEntry, read_blobs
from boundtui.sets.bounds import SIGNED_FOLDER, is_in_signed_folder
from boundtui.sets.file import validate_sets
from boundtui.signing.signed_file import (
    MOST_SIGNED_BYTES,
    BadSignedFile,
    parse_signed_file,
)
from boundtui.signing.spent import spent_ids
from boundtui.signing.ticket import KIND, SignedTicket, ticket_in
from boundtui.verdict.basis import Basis, trunk_of
from boundtui.verdict.request import Request
from boundtui.verdict.review import NoSets, TrustedSets, TrustedTeam
from boundtui.verdict.seal import Seal
from boundtui.verdict.signed_folder import SignedFolder

_NEW_TICKET = "Ask a signer for a new ticket (`boundtui declare --branch NAME`), and move the work onto its branch."


class SeveralTickets(BoundError):
    """A change has one ticket. With several, the agent could pick the one that suits it."""

    def __init__(self, tickets: list[SignedTicket]) -> None:
        self.tickets = tickets
        listed = ", ".join(f"{ticket.name} ({ticket.path})" for ticket in tickets)
        super().__init__(
            f"The change carries {len(tickets)} unspent signed tickets: {listed}.",
            "For a stack, set --base to the part below; to judge it, also set --team-from to the default branch. "
            "Otherwise delete all but one.",
        )


class FoundTicket(NamedTuple):
    """What the signed files say about a change."""

    folder: SignedFolder
    ticket: SignedTicket | None = None  # the unspent one
    refusal: NoSets | None = None  # why that one authorises nothing; or with none, why other files are no ticket

    @property
    def in_force(self) -> SignedTicket | None:
        return None if self.refusal else self.ticket


def without_ticket(repo: Repo, request: Request, basis: Basis, team: TrustedTeam | None) -> FoundTicket:
    """For a change whose ticket is not looked for, but which has signed files to judge."""
    tips = _base_tips(repo, request, basis, team)
    if basis.seal:
        tips.append(basis.base)
    signers = team.sets.signers if team else ()
    return FoundTicket(SignedFolder(repo, signers, tips, sealed=basis.seal is not None))


def find_ticket(repo: Repo, request: Request, basis: Basis, team: TrustedTeam) -> FoundTicket:
    """Only a committed ticket counts. Several unspent ones are an error."""
    contents = ContentReader(repo, basis.start)
    at_start = Tree(repo, basis.base).under(SIGNED_FOLDER)
    at_head = Tree(repo, basis.head or revisions.require_head(repo)).under(SIGNED_FOLDER)
    added = {path: entry for path, entry in at_head.items() if entry != at_start.get(path)}

    tips = _base_tips(repo, request, basis, team)
    sealed = _tickets_of_sealed_branch(repo, basis.seal, at_start, tips) if basis.seal else {}
    if basis.seal and not sealed:
        tips.append(basis.base)
    folder = SignedFolder(repo, team.sets.signers, tips, sealed=basis.seal is not None)

    unspent: dict[str, SignedTicket] = {}
    refusal = None
    for path, entry in (sealed | added).items():
        try:
            verified = folder.verify(path, PathVersion("commit", entry), contents)
        except BadSignedFile as problem:
            refusal = NoSets(f"{path} is no ticket: {problem}.", _NEW_TICKET)
            continue
        if verified.file.kind != KIND:
            continue
        ticket = ticket_in(verified.file, verified.signer)
        if _is_spent(repo, folder.tips, ticket):
            refusal = refusal or _spent(ticket, basis)
        elif ticket.id not in unspent or unspent[ticket.id].expires < ticket.expires:  # a renewal keeps the id
            unspent[ticket.id] = ticket

    tickets = [ticket for ticket in unspent.values() if ticket.path in at_head or not ticket.is_expired]
    if len(tickets) > 1:
        raise SeveralTickets(sorted(tickets, key=lambda ticket: ticket.name))
    if not tickets:
        return FoundTicket(folder, None, refusal)
    return FoundTicket(folder, tickets[0], _why_it_authorises_nothing(folder, tickets[0], basis))


def sets_of_ticket(repo: Repo, ticket: SignedTicket, team: TrustedTeam) -> TrustedSets:
    source = f"the ticket that {ticket.signer} signed on {ticket.declared_on[:7]}"
    return TrustedSets(validate_sets(ticket.sets, ticket.path, team.sets, root=repo.root), source, signed=ticket)


def part_below_the_top(repo: Repo, tickets: Sequence[SignedTicket], branch: str | None) -> str | None:
    """What holds all the tickets of a `branch` but one: a lower branch's ref, or else the commit of a declaration."""
    lower = {ticket.branch for ticket in tickets} - {(branch or "").removeprefix("origin/")}
    names = lower | {f"origin/{name}" for name in lower}
    tips = [other for other in revisions.branches(repo) if other.name in names]
    # The lead's own copy of a branch may hold only its ticket, while the work is on the remote.
    candidates = [tip.ref for tip in tips if not _is_behind_its_copy(repo, tip, tips)]
    candidates += [ticket.declared_on for ticket in tickets if revisions.has_commit(repo, ticket.declared_on)]
    for candidate in candidates:
        held = Tree(repo, revisions.resolve(repo, candidate)).under(SIGNED_FOLDER)
        if sum(ticket.path not in held for ticket in tickets) == 1:
            return candidate
    return None


def _is_behind_its_copy(repo: Repo, branch: revisions.Branch, others: Sequence[revisions.Branch]) -> bool:
    name = revisions.local_name(branch.ref)
    copies = [other.commit for other in others if revisions.local_name(other.ref) == name]
    return any(revisions.is_behind(repo, branch.commit, copy) for copy in copies)


def _base_tips(repo: Repo, request: Request, basis: Basis, team: TrustedTeam | None) -> list[str]:
    """The commits whose history spends a signed file."""
    if not basis.seal:
        tips = [basis.tip or basis.base]
        if team and team.commit:
            tips.append(team.commit)
        return tips
    tips = []
    if request.upstream is not None:
        tips.append(revisions.resolve(repo, request.upstream))
    sealed_on = basis.seal.branch
    if trunk := trunk_of(repo, sealed_on, basis.base):
        if revisions.local_name(trunk) == sealed_on:
            tips.append(basis.base)
        if trunk != f"refs/heads/{sealed_on}":  # that one moves with the session's own commits
            tips.append(revisions.resolve(repo, trunk))
    return tips


def _tickets_of_sealed_branch(
    repo: Repo, seal: Seal, at_start: dict[str, TreeEntry], tips: Sequence[str]
) -> dict[str, TreeEntry]:
    """The tickets that were checked out for the session, as opposed to those of work merged long ago.

    A branch of any name has the one that is still open. Of a stack's several, it has its own: the one that names
    it, or else the last that was declared on it.
    """
    if not at_start:
        return {}
    last_commit = revisions.paths_of_commit(repo, seal.commit)
    just_declared = last_commit if all(map(is_in_signed_folder, last_commit)) else []
    tickets = _unverified_tickets(repo, at_start)
    chosen = [ticket for ticket in tickets if ticket.path in just_declared or ticket.branch == seal.branch]
    if tips:
        merged = {path for tip in tips for path in Tree(repo, tip).under(SIGNED_FOLDER)}
        still_open = [ticket for ticket in tickets if ticket.path not in merged and not _is_spent(repo, tips, ticket)]
        if len({ticket.id for ticket in still_open}) == 1:
            chosen += still_open
        elif still_open and not chosen:
            chosen = _last_declared(repo, tips[-1], seal.commit, still_open)
    return {ticket.path: at_start[ticket.path] for ticket in chosen}


def _last_declared(repo: Repo, trunk: str, commit: str, tickets: Sequence[SignedTicket]) -> list[SignedTicket]:
    """On the branch's own line. A branch that only gathers finished tickets, by merges or squashes, has none."""
    for adding in reversed(changes_along(repo, trunk, commit, [ticket.path for ticket in tickets])):
        paths = revisions.paths_of_commit(repo, adding)
        declared = [ticket for ticket in tickets if ticket.path in paths]
        if len(declared) == 1 and all(map(is_in_signed_folder, paths)):
            return declared
    return []


def _unverified_tickets(repo: Repo, entries: dict[str, TreeEntry]) -> list[SignedTicket]:
    blobs = read_blobs(repo, [entry.id for entry in entries.values()], MOST_SIGNED_BYTES)
    tickets = []
    for path, entry in entries.items():
        with suppress(BadSignedFile):
            file = parse_signed_file(path, blobs.get(entry.id, b""))
            if file.kind == KIND:
                tickets.append(ticket_in(file, signer=""))
    return tickets


def _is_spent(repo: Repo, tips: Sequence[str], ticket: SignedTicket) -> bool:
    since = ticket.declared_on if revisions.has_commit(repo, ticket.declared_on) else None
    return ticket.id in spent_ids(repo, tips, since=since)


def _spent(ticket: SignedTicket, basis: Basis) -> NoSets:
    base = basis.base_name or "the base"
    return NoSets(f"The signed ticket {ticket.name} is spent: it has already been merged into {base}.", _NEW_TICKET)


def _why_it_authorises_nothing(folder: SignedFolder, ticket: SignedTicket, basis: Basis) -> NoSets | None:
    tips = [basis.tip] if basis.tip else [basis.base, *folder.tips]
    if not any(revisions.is_ancestor(folder.repo, ticket.declared_on, tip) for tip in tips):
        revisions.require_history(folder.repo, tips, "whether the ticket was declared on the base")
        base = basis.base_name or "the base"
        return NoSets(
            f"The signed ticket {ticket.name} was declared on {ticket.declared_on[:7]}, which is not in {base}, "
            "so the work may be older than its sets.",
            f"If that commit belongs there, push or fetch {base}; if it is another base, give --base. "
            f"Otherwise ask a signer for a new ticket, declared on {base}.",
        )
    if ticket.is_expired:
        names = {branch.name for branch in revisions.branches(folder.repo)}
        branch = shlex.quote(basis.judged_branch if basis.judged_branch in names else ticket.branch)  # CI has a commit
        return NoSets(
            f"The signed ticket {ticket.name} expired on {ticket.expires:%Y-%m-%d}.",
            f"Ask a signer to run `boundtui declare --renew --branch {branch}`.",
        )
    return None
