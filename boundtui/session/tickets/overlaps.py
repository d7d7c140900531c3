"""Which open tickets may write the same files."""

from collections.abc import Sequence
from typing import NamedTuple

from boundtui.session.tickets.model import ListedTicket
from boundtui.sets.bounds import Bounds
from boundtui.sets.model import Sets
from boundtui.text import some


class Overlap(NamedTuple):
    """Another open ticket, and what both may write."""

    ticket: ListedTicket
    paths: list[str]

    def __str__(self) -> str:
        other = self.ticket
        return f"{other.name} may also write {some(self.paths)} ({other.state}: {other.where})"


class OverlapFinder:
    """Compares write sets over `names`, the repository's files as entries match them, and over planned files."""

    def __init__(self, tickets: Sequence[ListedTicket], names: Sequence[str]) -> None:
        self._names = names
        self._open = [(ticket, _WriteSet(ticket.sets, names)) for ticket in tickets if ticket.is_open]

    def of_ticket(self, ticket: ListedTicket) -> list[Overlap]:
        """A ticket that is not open overlaps none."""
        own = next((write_set for other, write_set in self._open if other is ticket), None)
        if own is None:
            return []
        # Two seals with no name are different work, though both come from the default sets file.
        path = None if ticket.kind == "sealed" else ticket.path
        return [overlap for overlap in self._overlaps(own, ticket.sets.ticket, path) if overlap.ticket is not ticket]

    def of_draft(self, sets: Sets, path: str | None) -> list[Overlap]:
        return self._overlaps(_WriteSet(sets, self._names), sets.ticket, path)

    def _overlaps(self, own: "_WriteSet", name: str, path: str | None) -> list[Overlap]:
        overlaps = []
        for ticket, write_set in self._open:
            is_same_work = ticket.is_same_work(name, None if ticket.kind == "sealed" else path)
            if not is_same_work and (shared := own.shared_with(write_set)):
                overlaps.append(Overlap(ticket, shared))
        return overlaps


class _WriteSet:
    """The files that a ticket may write, companions aside: every ticket shares those."""

    def __init__(self, sets: Sets, names: Sequence[str]) -> None:
        self._bounds: Bounds = sets.bounds()
        write = self._bounds.write
        self._files = set(filter(self._holds, write.among(names)))
        self._planned = [entry.path for entry in write.literals() if not entry.matches_any(names)]
        self._patterns = {entry.text for entry in write.entries if not entry.literal and not entry.negated}

    def _holds(self, path: str) -> bool:
        return self._bounds.set_of(path) == "write"

    def shared_with(self, other: "_WriteSet") -> list[str]:
        planned = [path for path in (*self._planned, *other._planned) if self._holds(path) and other._holds(path)]
        shared = (self._files & other._files).union(planned)
        return sorted(shared or self._patterns & other._patterns)
