"""Taking a finished ticket off the list. No branch and no file of the repository is touched."""

import shlex
from collections.abc import Sequence

from boundtui.errors import BoundError
from boundtui.repo.git import Repo, open_repo
from boundtui.session.close import close
from boundtui.session.tickets.model import ListedTicket
from boundtui.session.tickets.retired import add_retired
from boundtui.text import some
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.seal import load_seal


def ticket_named(tickets: Sequence[ListedTicket], name: str) -> ListedTicket:
    """By its name, or by where it is."""
    found = [ticket for ticket in tickets if name in (ticket.name, ticket.where)]
    if not found:
        listed = some([ticket.name for ticket in tickets], 8) or "none"
        raise BoundError(f"No ticket is called {name}.", f"`boundtui tickets` lists them: {listed}.")
    if len(found) > 1:
        places = ", ".join(shlex.quote(ticket.where) for ticket in found)
        raise BoundError(f"{len(found)} tickets go by {name}.", f"Give its place ({places}), or use the screen.")
    return found[0]


def what_retiring_does(ticket: ListedTicket) -> list[str]:
    if ticket.worktree:
        effect = "Retiring closes that session, as `boundtui close` does. An agent still at work there is then unbound."
        return [f"{ticket.name}: {ticket.about}", effect]
    effect = "Retiring takes it off this clone's list, and out of the warnings. No file or branch is changed."
    return [f"{ticket.name}: {ticket.about}", effect, *_what_is_left(ticket)]


def retire(repo: Repo, ticket: ListedTicket) -> list[str]:
    """Returns what to tell the user."""
    if ticket.worktree is None:
        add_retired(repo, ticket.id)
        return [f"{ticket.name} is retired.", *_what_is_left(ticket)]
    seal = load_seal(ticket.worktree)
    if seal is None or seal.id != ticket.id:
        raise BoundError(f"The session in {ticket.where} has changed meanwhile.", "List the tickets again.")
    worktree = open_repo(ticket.worktree)
    if leaks := judge(worktree, Request()).unsigned_leaks:
        command = shlex.join(["boundtui", "-C", str(ticket.worktree), "close"])
        raise BoundError(
            f"{ticket.name} is not finished: it leaks {some([leak.path for leak in leaks])}.",
            f"Review it first; or, to end it as it is, run `{command}`.",
        )
    closed = close(worktree)
    lines = [f"The session of {ticket.name} is closed."]
    if closed.review:
        lines.append(f"{closed.review.verdict}: {closed.review.summary}")
    return lines + closed.notes


def _what_is_left(ticket: ListedTicket) -> list[str]:
    """What the ticket still authorises, for everyone."""
    if ticket.kind == "committed" and ticket.path:
        return [f"It authorises changes until its file is gone from the base: git rm {shlex.quote(ticket.path)}"]
    if ticket.is_open:
        return [f"Its signature holds, on the branch {ticket.where} and on any copy, until it is merged or expires."]
    return []
