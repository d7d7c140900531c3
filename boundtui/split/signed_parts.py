"""A ticket's parts as signed tickets, each on a branch of its own from the same base."""

import shlex
from collections.abc import Sequence

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.errors import BoundError
from boundtui.session.repo_files import load_committed_files
from boundtui.session.signed_ticket import SignedBranch, TicketPlan, plan_ticket
from boundtui.session.write_set_warnings import WriteSetAdviser, WriteSetWarnings
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.sets.location import SetsLocation
from boundtui.split.plan import SplitPlan
from boundtui.split.ticket import OversizedTicket
from boundtui.text import count, some


def plan_signed_parts(
    ticket: OversizedTicket, plan: SplitPlan, name: str, progress: ProgressCallback = no_progress
) -> list[TicketPlan]:
    """The tickets for the branches NAME-1, NAME-2 and so on. Raises an error unless each passes questions 1-3."""
    if not name:
        raise BoundError("The branches need a name.", "Give one, such as agent/cart-150.")
    plan.require_within_cap()
    flags = ticket.signing
    parts = []
    for index in range(len(plan.parts)):
        progress("Checking the parts", index, len(plan.parts))
        sets = ticket.sets_of(plan, index)
        part = plan_ticket(ticket.repo, sets, f"{name}-{index + 1}", base=flags.base, key=flags.key)
        if no := part.answers.first_no:
            raise BoundError(f"Nothing was signed. In part {index + 1}: {no.detail}", no.action)
        parts.append(part)
    return parts


def overlaps_of(ticket: OversizedTicket, parts: Sequence[TicketPlan]) -> WriteSetWarnings:
    """The open tickets that may write the same files. Ask before signing, or the parts are among them."""
    first = parts[0]
    assert first.own.team
    location = SetsLocation.inside(ticket.repo.root, ticket.sets_path or DEFAULT_SETS_FILE)
    files = load_committed_files(ticket.repo, first.commit, location, first.own.team)
    return WriteSetAdviser(files, first.commit).warnings(ticket.sets, writable=())


def advice_for_signed(plan: SplitPlan, signed: Sequence[SignedBranch]) -> list[str]:
    """What was signed, in one line; and then in which order to hand the parts out."""
    first = signed[0]
    lines = [f"{first.signer} signed {count(len(signed), 'ticket')}, good until {first.expires:%Y-%m-%d}."]
    waiting = False
    for index, made in enumerate(signed):
        earlier = [signed[other].branch for other in plan.needs(index) if other < index]
        waiting = waiting or bool(earlier)
        lines.append(f"  {made.branch}: after {some(earlier)}" if earlier else f"  {made.branch}: can start now")
    if waiting:
        lines.append("When a part's turn comes, merge the base into its branch, and then start its agent.")
    lines += [f"Note: {note}" for note in first.notes]
    branches = shlex.join(made.branch for made in signed)
    return [*lines, f"For agents elsewhere: git push -u origin {branches}"]
