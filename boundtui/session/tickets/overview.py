"""Every ticket with its overlaps, for `boundtui tickets` and its screen."""

from typing import NamedTuple

from boundtui.repo.git import Repo
from boundtui.repo.history import tracked_files
from boundtui.session.tickets.listing import list_tickets
from boundtui.session.tickets.model import ListedTicket
from boundtui.session.tickets.overlaps import Overlap, OverlapFinder
from boundtui.sets.editing import sorted_names


class TicketRow(NamedTuple):
    """A ticket, and the open ones that may write the same files."""

    ticket: ListedTicket
    overlaps: list[Overlap]

    @property
    def overlapping_names(self) -> list[str]:
        return list(dict.fromkeys(overlap.ticket.name for overlap in self.overlaps))


class TicketOverview(NamedTuple):
    """The rows, and what could not be read."""

    rows: list[TicketRow]
    problems: list[str]


def ticket_overview(repo: Repo) -> TicketOverview:
    listed = list_tickets(repo)
    finder = OverlapFinder(listed.tickets, sorted_names(tracked_files(repo)))
    return TicketOverview([TicketRow(ticket, finder.of_ticket(ticket)) for ticket in listed.tickets], listed.problems)
