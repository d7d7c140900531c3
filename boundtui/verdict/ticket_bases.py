"""Which local branch each ticket's branch was declared on, for when git knows no default branch that holds it.

It is kept in the state folder, since nothing on the agent's branch may choose that branch's base.
"""

from pathlib import Path
from typing import NamedTuple

from boundtui.repo.git import Repo
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat

_MOST_BRANCHES = 500


class TicketBase(NamedTuple):
    """Where a ticket was declared."""

    ref: str
    commit: str


def load_ticket_bases(repo: Repo) -> dict[str, TicketBase]:
    """By the name of the ticket's branch."""
    return _FORMAT.load(_file(repo)) or {}


def save_ticket_base(repo: Repo, branch: str, base: TicketBase | None) -> None:
    """None forgets what an earlier branch of that name left."""
    bases = load_ticket_bases(repo)
    earlier = bases.pop(branch, None)
    if base:
        bases[branch] = base
    if base or earlier:
        _FORMAT.save(_file(repo), dict(list(bases.items())[-_MOST_BRANCHES:]))


def _file(repo: Repo) -> Path:
    return worktree_folder(repo.common_dir) / "ticket-bases.json"  # one for all linked worktrees


def _to_fields(bases: dict[str, TicketBase]) -> Fields:
    return {"bases": {branch: {"ref": base.ref, "commit": base.commit} for branch, base in bases.items()}}


def _from_fields(fields: Fields) -> dict[str, TicketBase]:
    return {branch: TicketBase(base["ref"], base["commit"]) for branch, base in fields["bases"].items()}


_FORMAT = RecordFormat(
    title="The list of where tickets were declared",
    remedy="Delete it, and give --base REV for a ticket that was declared on no default branch.",
    to_fields=_to_fields,
    from_fields=_from_fields,
)
