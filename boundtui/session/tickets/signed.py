"""The signed tickets that the branches carry, local and remote, and whether each is still open."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree, folder_ids, read_blobs
from boundtui.session.tickets.model import ListedTicket, TicketState
from boundtui.sets.bounds import SIGNED_FOLDER
from boundtui.sets.file import validate_sets
from boundtui.sets.model import TeamSets
from boundtui.signing.signed_file import (
    MOST_SIGNED_BYTES,
    BadSignedFile,
    SignedFile,
    parse_signed_file,
    verified_signer,
)
from boundtui.signing.spent import spent_ids
from boundtui.signing.ticket import KIND, SignedTicket, ticket_in
from boundtui.verdict.committed_sets import CommittedSets
from boundtui.verdict.ticket_bases import load_ticket_bases


def signed_tickets(repo: Repo, trunks: Sequence[str], problems: list[str]) -> list[ListedTicket]:
    """`trunks` are the refs that spend a ticket. What cannot be read is added to `problems`."""
    branches = revisions.branches(repo)
    refs = {branch.ref for branch in branches}
    trunks = trunks or sorted(refs & {base.ref for base in load_ticket_bases(repo).values()})
    carriers = _carriers(repo, branches)
    if not carriers:
        return []
    tips = [revisions.resolve(repo, trunk) for trunk in trunks]
    team = _team_of(repo, [*tips, revisions.require_head(repo)])
    tickets = []
    for file, holders in _newest_ticket_files(repo, carriers, problems):
        try:
            ticket = ticket_in(file, signer="")
            sets = validate_sets(ticket.sets, ticket.path, team)
        except (BadSignedFile, BoundError) as error:
            problems.append(f"{file.path} is no usable ticket: {error}")
            continue
        merged_into = [ref for ref in trunks if ref in holders]
        state, about = _state_of(repo, file, ticket, team, tips, is_on_trunk=bool(merged_into))
        head = _own_branch(ticket, merged_into or holders, holders)
        base = trunks[0] if trunks else None
        where = revisions.short_ref(head)
        tickets.append(ListedTicket(ticket.id, "signed", state, sets, where, about, ticket.path, head=head, base=base))
    return tickets


def _carriers(repo: Repo, branches: Sequence[revisions.Branch]) -> dict[tuple[str, str], list[str]]:
    """For each signed file's path and blob, the refs that hold it. Most branches have the same folder as another."""
    folders = folder_ids(repo, [branch.commit for branch in branches], SIGNED_FOLDER)
    refs_by_folder: dict[str, list[str]] = {}
    for branch in branches:
        if branch.commit in folders:
            refs_by_folder.setdefault(folders[branch.commit], []).append(branch.ref)
    carriers: dict[tuple[str, str], list[str]] = {}
    for folder, refs in refs_by_folder.items():
        for name, entry in Tree(repo, folder).entries.items():
            if entry.is_file:
                carriers.setdefault((f"{SIGNED_FOLDER}/{name}", entry.id), []).extend(refs)
    return carriers


def _newest_ticket_files(
    repo: Repo, carriers: dict[tuple[str, str], list[str]], problems: list[str]
) -> Iterator[tuple[SignedFile, list[str]]]:
    """One file for each ticket, since a renewal keeps the id, with the refs that hold it."""
    blobs = read_blobs(repo, [blob for _, blob in carriers], MOST_SIGNED_BYTES)
    versions: dict[str, list[tuple[SignedFile, list[str]]]] = {}
    for (path, blob), refs in carriers.items():
        try:
            file = parse_signed_file(path, blobs.get(blob, b""))
        except BadSignedFile as error:
            problems.append(f"{path} on {revisions.short_ref(refs[0])} counts for nothing: {error}.")
            continue
        if file.kind == KIND and file.expires:
            versions.setdefault(file.id, []).append((file, refs))
    for files in versions.values():
        yield max(files, key=lambda version: str(version[0].expires))


def _team_of(repo: Repo, commits: Sequence[str]) -> TeamSets | None:
    """Those of the first commit that has any."""
    committed = CommittedSets(repo)
    return next((team.sets for team in map(committed.team, commits) if team), None)


def _state_of(
    repo: Repo, file: SignedFile, ticket: SignedTicket, team: TeamSets | None, tips: Sequence[str], *, is_on_trunk: bool
) -> tuple[TicketState, str]:
    if is_on_trunk or _was_merged(repo, ticket, tips):
        return "spent", "It has been merged, and authorises nothing more."
    try:
        signer = verified_signer(file, team.signers if team else ())
    except BadSignedFile as error:
        return "invalid", f"It authorises nothing: {error}."
    if ticket.is_expired:
        return "expired", f"It expired on {ticket.expires:%Y-%m-%d}; `boundtui declare --renew` extends it."
    return "signed", f"Signed by {signer}, until {ticket.expires:%Y-%m-%d}."


def _was_merged(repo: Repo, ticket: SignedTicket, tips: Sequence[str]) -> bool:
    since = ticket.declared_on if revisions.has_commit(repo, ticket.declared_on) else None
    with suppress(BoundError):  # a shallow clone cannot tell, and the ticket then stays open
        return ticket.id in spent_ids(repo, tips, since=since)
    return False


def _own_branch(ticket: SignedTicket, others: Sequence[str], holders: Sequence[str]) -> str:
    """The branch that was made for the ticket, local before remote; failing that, one of the `others`."""
    for ref in sorted(holders):
        remote_name = ref.removeprefix("refs/remotes/").partition("/")[2]
        if ref == f"refs/heads/{ticket.branch}" or (ref.startswith("refs/remotes/") and remote_name == ticket.branch):
            return ref
    return min(others)
