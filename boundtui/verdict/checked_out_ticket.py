"""The signed ticket of the branch that is checked out, for work that has no seal and names no base."""

from dataclasses import replace
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.sets.bounds import SIGNED_FOLDER
from boundtui.verdict.basis import choose_basis, implied_base
from boundtui.verdict.request import Request
from boundtui.verdict.review import TrustedSets
from boundtui.verdict.trusted_sets import FoundSets, find_sets


class UnusableTicket(BoundError):
    """The branch has a ticket, but it authorises nothing."""


class CheckedOutTicket(NamedTuple):
    """A ticket in force, and the commits to judge its work by."""

    trusted: TrustedSets
    base: str
    team_from: str | None = None  # the trunk, when the base is a lower part of a stack

    @property
    def request(self) -> Request:
        return Request(base=self.base, team_from=self.team_from)


def checked_out_ticket(repo: Repo) -> CheckedOutTicket | None:
    """None on the trunk, and on a branch that has no unspent ticket. In a stack, it is the top part's."""
    head = revisions.head_commit(repo)
    signed_files = Tree(repo, head).under(SIGNED_FOLDER) if head else {}
    if not head or not signed_files:
        return None
    trunk = implied_base(repo, Request(), revisions.current_branch(repo), head)
    if trunk is None:
        return None
    tip = revisions.resolve(repo, trunk)
    if signed_files.keys() <= Tree(repo, tip).under(SIGNED_FOLDER).keys():
        return None

    request, found = _sets_of_top_part(repo, Request(base=tip, head=head))
    if not found.signed or not found.signed.ticket:
        return None
    if found.refusal:
        raise UnusableTicket(found.refusal.why, found.refusal.action)
    return CheckedOutTicket(found.trusted[0], request.base or tip, request.team_from)


def _sets_of_top_part(repo: Repo, request: Request) -> tuple[Request, FoundSets]:
    # Slow to import, and most branches never get here.
    from boundtui.verdict.signed_tickets import SeveralTickets, part_below_the_top

    try:
        return request, _find_sets(repo, request)
    except SeveralTickets as several:
        below = part_below_the_top(repo, several.tickets, revisions.current_branch(repo))
        if below is None:
            raise
    request = replace(request, base=revisions.resolve(repo, below), team_from=request.base)
    return request, _find_sets(repo, request)


def _find_sets(repo: Repo, request: Request) -> FoundSets:
    """It names the ends as the user knows them, since a refusal may quote them."""
    basis = choose_basis(repo, request)
    return find_sets(repo, request, replace(basis, base_name=None, head_name="HEAD"))
