"""A ticket as it is listed, wherever it is kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from boundtui.sets.model import Sets

TicketKind = Literal["sealed", "committed", "signed"]
# An open ticket's state is its kind.
TicketState = Literal["sealed", "committed", "signed", "closed", "spent", "expired", "invalid"]
NO_NAME = "(no name)"


@dataclass(frozen=True)
class ListedTicket:
    """One seal, committed sets file or signed ticket."""

    id: str  # the seal's, the signed ticket's, or the sets file's path and blob
    kind: TicketKind
    state: TicketState
    sets: Sets
    where: str  # for a person: the worktree, the sets file or the branch
    about: str  # a sentence on its state
    path: str | None = None  # of its file in the repository
    worktree: Path | None = None  # of a seal
    head: str | None = None  # the ref that carries a signed ticket
    base: str | None = None  # the ref that this is to be merged into

    @property
    def name(self) -> str:
        return self.sets.ticket or NO_NAME

    @property
    def is_open(self) -> bool:
        return self.state == self.kind

    def is_same_work(self, name: str, path: str | None) -> bool:
        """Whether it is a copy of the ticket with this name and sets file, as when a committed ticket is sealed."""
        return self.sets.ticket == name and bool(name or (path and path == self.path))


@dataclass(frozen=True)
class TicketList:
    """The tickets, open ones first, and what could not be read."""

    tickets: list[ListedTicket]
    problems: list[str]
