"""Signing a draft onto a new branch."""

import re
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.writing import free_branch_name
from boundtui.session.declare_flags import BranchFlags
from boundtui.session.repo_files import RepoFiles
from boundtui.session.signed_ticket import TicketPlan, plan_ticket
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.model import Sets
from boundtui.signing.keys import needs_terminal

_LONGEST_NAME = 60


class PlannedSigning(NamedTuple):
    """A ticket that is ready to sign."""

    plan: TicketPlan
    prompts: bool  # whether its key will ask for a passphrase

    def describe(self) -> str:
        plan = self.plan
        base = plan.commit[:7]
        if plan.base_ref:
            base = f"{revisions.short_ref(plan.base_ref)} ({base})"
        asks = ", which will ask to be unlocked" if self.prompts else ""
        return (
            f"Signing makes the branch {plan.branch}: {base} plus one commit with the ticket. "
            f"Nothing is sealed, and your checkout stays as it is.\nThe key is {plan.key}{asks}."
        )


def plan_signing(files: RepoFiles, sets: Sets, flags: BranchFlags) -> PlannedSigning:
    """With no branch named, one is named after the ticket."""
    branch = flags.branch or free_branch_name(files.repo, branch_name_for(sets.ticket))
    plan = plan_ticket(files.repo, sets, branch, base=flags.base, key=flags.key)
    if plan.own.team != sets.team:
        raise BoundError(f"{TEAM_SETS_FILE} changed while this screen was open.", "Quit, and declare again.")
    if no := plan.answers.first_no:
        raise BoundError(f"{plan.answers.verdict} in {plan.commit[:7]}: {no.detail}", no.action)
    return PlannedSigning(plan, needs_terminal(plan.key))


def branch_name_for(ticket: str) -> str:
    words = re.findall(r"\w+", ticket.lower())
    return "agent/" + ("-".join(words)[:_LONGEST_NAME] or "ticket")
