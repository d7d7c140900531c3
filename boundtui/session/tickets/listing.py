"""Finding the tickets: the seal of each worktree, the committed sets files, and the signed tickets on branches."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.export.tree import worktree_roots
from boundtui.repo.git import Repo, open_repo
from boundtui.session.last_session import load_last_session
from boundtui.session.tickets.model import ListedTicket, TicketList
from boundtui.session.tickets.retired import load_retired
from boundtui.session.tickets.signed import signed_tickets
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.sets.location import ticket_files
from boundtui.verdict.committed_sets import CommittedSets
from boundtui.verdict.seal import load_seal
from boundtui.verdict.trusted_sets import sealed_sets


def list_tickets(repo: Repo) -> TicketList:
    """One that cannot be read is a problem in the list, and hides no other."""
    problems: list[str] = []
    trunks = _trunks(repo)
    sealed = _sealed_tickets(repo, problems)
    signed: list[ListedTicket] = []
    with _noting(problems):
        signed = signed_tickets(repo, trunks, problems)
    committed = [
        ticket
        for ticket in _committed_tickets(repo, trunks, problems)
        if not any(other.is_same_work(ticket.sets.ticket, ticket.path) for other in (*sealed, *signed))
    ]
    retired = load_retired(repo)
    tickets = [ticket for ticket in (*sealed, *signed, *committed) if ticket.id not in retired]
    tickets.sort(key=lambda ticket: (not ticket.is_open, ticket.name, ticket.where))
    return TicketList(tickets, list(dict.fromkeys(problems)))


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except BoundError as error:
        problems.append(str(error))


def _trunks(repo: Repo) -> list[str]:
    """The default branch, and its local copy, which may be ahead. Empty if git knows of none."""
    default = revisions.default_base(repo)
    if default is None:
        return []
    local = "refs/heads/" + revisions.local_name(default)
    return [local, default] if local != default and revisions.has_commit(repo, local) else [default]


def _sealed_tickets(repo: Repo, problems: list[str]) -> list[ListedTicket]:
    tickets = []
    for root in worktree_roots(repo):
        with _noting(problems):
            if seal := load_seal(root):
                where = "this worktree" if root == repo.root else str(root)
                about = f"Sealed on {datetime.fromtimestamp(seal.time):%Y-%m-%d at %H:%M}, in {where}."
                sets = sealed_sets(seal).own
                tickets.append(ListedTicket(seal.id, "sealed", "sealed", sets, where, about, seal.sets_path, root))
    return tickets


def _committed_tickets(repo: Repo, trunks: list[str], problems: list[str]) -> list[ListedTicket]:
    """Those of HEAD and of the trunks. Of several versions of one ticket, HEAD's is listed."""
    committed = CommittedSets(repo)
    closed = _closed_in_bounds(repo)
    tickets: dict[tuple[str, str], ListedTicket] = {}
    for commit in dict.fromkeys(revisions.resolve(repo, revision) for revision in ("HEAD", *trunks)):
        entries = committed.entries(commit)
        paths = [path for path in (DEFAULT_SETS_FILE, *ticket_files(entries)) if path in entries]
        for path in paths:
            with _noting(problems):
                team = committed.team(commit)
                sets = committed.ticket(commit, path, team.sets if team else None).own
                id = f"{path}@{entries[path].id}"
                if verdict := closed.get(sets.ticket):
                    about = f"Its last session was closed with {verdict}."
                    ticket = ListedTicket(id, "committed", "closed", sets, path, about, path)
                else:
                    ticket = ListedTicket(id, "committed", "committed", sets, path, f"Committed as {path}.", path)
                tickets.setdefault((path, sets.ticket), ticket)
    return list(tickets.values())


def _closed_in_bounds(repo: Repo) -> dict[str, str]:
    """The verdict of each named ticket that a worktree last closed, if it passed."""
    closed = {}
    for root in worktree_roots(repo):
        with suppress(BoundError):  # the ticket then stays open, which is the safe side
            last = load_last_session(open_repo(root))
            if last and last.ticket and last.verdict in ("D_BOUND_OK", "D_SIGNED_OFF"):
                closed[last.ticket] = last.verdict
    return closed
