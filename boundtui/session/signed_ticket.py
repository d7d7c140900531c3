"""Making the branch of a signed ticket. It is planned first, which writes nothing."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.writing import commit_files, create_branches, require_new_branch_name
from boundtui.session.declare import ask_first_questions
from boundtui.session.declare_flags import BranchFlags
from boundtui.session.ticket_title import ticket_title
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.file import validate_sets
from boundtui.sets.model import Sets, TeamSets
from boundtui.sets.survey import Survey
from boundtui.sets.team import team_sets_on_disk
from boundtui.signing.keys import SigningKey, choose_key, require_signers
from boundtui.signing.signed_file import SignedFile, new_id, sign_file, verified_signer
from boundtui.signing.ticket import unsigned_ticket
from boundtui.verdict.committed_sets import CommittedSets
from boundtui.verdict.file_facts import facts_of_tree
from boundtui.verdict.questions import Answers
from boundtui.verdict.ticket_bases import TicketBase, load_ticket_bases, save_ticket_base


@dataclass(frozen=True)
class TicketPlan:
    """A ticket that is ready to sign, unless one of questions 1-3 said no."""

    own: Sets  # the ticket's own keys, on the team sets of `commit`
    branch: str
    commit: str  # the one that it is declared on
    base_ref: str | None  # the local branch that names that commit
    key: SigningKey
    signers: tuple[str, ...]
    answers: Answers
    survey: Survey

    @property
    def sets(self) -> Sets:
        """With the team's merged in."""
        return self.own.merged


@dataclass(frozen=True)
class SignedBranch:
    """A branch with the ticket that was just signed."""

    branch: str
    commit: str
    path: str
    expires: datetime
    signer: str
    notes: tuple[str, ...] = ()

    @classmethod
    def holding(cls, file: SignedFile, branch: str, commit: str, signers: tuple[str, ...]) -> "SignedBranch":
        assert file.expires
        return cls(branch, commit, file.path, file.expires, verified_signer(file, signers))

    def lines(self) -> list[str]:
        """What to tell the user."""
        name = shlex.quote(self.branch)
        return [
            f"Signed by {self.signer}, until {self.expires:%Y-%m-%d}, on the branch {self.branch}.",
            *(f"Note: {note}" for note in self.notes),
            f"For an agent here: git switch {name}",
            f"For an agent elsewhere: git push -u origin {name}",
        ]


def team_for_branch(repo: Repo, flags: BranchFlags) -> TeamSets:
    """The base's team sets. Whatever would stop any ticket is raised here, before one is drafted."""
    team = _committed_team(repo, base_commit(repo, flags.base), flags.base or "HEAD")
    if flags.branch is not None:
        require_new_branch_name(repo, flags.branch)
    choose_key(repo, team.signers, flags.key)
    return team


def base_commit(repo: Repo, base: str | None) -> str:
    return revisions.require_head(repo) if base is None else revisions.resolve(repo, base)


def plan_ticket(
    repo: Repo, sets: Sets | Mapping[str, Any], branch: str, *, base: str | None = None, key: str | None = None
) -> TicketPlan:
    """Ask questions 1-3 of the commit `base`. `sets` are the ticket's own keys, and `key` is --key."""
    commit = base_commit(repo, base)
    team = _committed_team(repo, commit, base or "HEAD")
    own = validate_sets(sets.plain() if isinstance(sets, Sets) else sets, team=team)
    if not own.ticket.strip():
        raise BoundError("A signed ticket needs a name, which every report shows.", "Give it one with --ticket NAME.")
    require_new_branch_name(repo, branch)
    signing_key = choose_key(repo, team.signers, key)

    tree = Tree(repo, commit)
    facts = facts_of_tree(tree, own.bounds())
    asked = ask_first_questions(own, None, sorted(tree.paths), facts, first_reply="Once signed.")
    base_ref = revisions.local_branch_ref(repo, base or "HEAD")
    return TicketPlan(own, branch, commit, base_ref, signing_key, team.signers, asked.answers, asked.survey)


def sign_ticket(repo: Repo, plan: TicketPlan, *, may_prompt: bool | None = None) -> SignedBranch:
    """Sign, and make the branch: the plan's commit plus one that holds the ticket. The checkout is left alone."""
    return sign_tickets(repo, [plan], may_prompt=may_prompt)[0]


def sign_tickets(repo: Repo, plans: Sequence[TicketPlan], *, may_prompt: bool | None = None) -> list[SignedBranch]:
    """As `sign_ticket`, for several. All of the branches appear, or none does."""
    for plan in plans:
        if no := plan.answers.first_no:
            raise BoundError(f"Nothing was signed. {no.detail}", no.action)
    signed = [_commit_ticket(repo, plan, may_prompt) for plan in plans]
    create_branches(repo, {made.branch: made.commit for made in signed})
    return signed


def _commit_ticket(repo: Repo, plan: TicketPlan, may_prompt: bool | None) -> SignedBranch:
    """All but the branch itself."""
    unsigned = unsigned_ticket(new_id(), plan.own.plain(), plan.commit, plan.branch)
    file = sign_file(unsigned, plan.key, plan.signers, may_prompt=may_prompt)
    commit = commit_files(repo, plan.commit, {file.path: file.data}, f"Declare {ticket_title(plan.own)}\n")
    default = revisions.default_base(repo)
    is_in_default = default is not None and revisions.is_ancestor(repo, plan.commit, default)
    save_ticket_base(repo, plan.branch, None if is_in_default else _base_to_remember(repo, plan, default))

    signed = SignedBranch.holding(file, plan.branch, commit, plan.signers)
    if default and not is_in_default:
        name = revisions.short_ref(default)
        note = f"{name} lacks {plan.commit[:7]}, which it was declared on. It counts only against a base that has it."
        return replace(signed, notes=(note, *_notes_on_stale_base(repo, plan)))
    return signed


def _notes_on_stale_base(repo: Repo, plan: TicketPlan) -> list[str]:
    """A lead's copy of an agent's branch often holds the ticket alone."""
    if plan.base_ref is None:
        return []
    name = revisions.short_ref(plan.base_ref)
    if not revisions.has_commits_beyond(repo, f"refs/remotes/origin/{name}", plan.commit):
        return []
    return [f"origin/{name} has commits that {name} lacks. If the work needs them, merge it into {plan.branch}."]


def _committed_team(repo: Repo, commit: str, name: str) -> TeamSets:
    """The team sets of the commit, which have signers and are the ones that the user sees."""
    team = _team_in(repo, commit)
    on_disk = team_sets_on_disk(repo.root)
    differs = on_disk is not None and on_disk != team
    if differs and (team is None or on_disk != _team_in(repo, revisions.require_head(repo))):
        raise BoundError(
            f"{TEAM_SETS_FILE} is not committed in {name} as it is on disk, and only the committed one counts.",
            "Commit it to the base branch, then declare again.",
        )
    require_signers(team.signers if team else ())
    assert team
    return team


def _team_in(repo: Repo, commit: str) -> TeamSets | None:
    committed = CommittedSets(repo).team(commit)
    return committed.sets if committed else None


def _base_to_remember(repo: Repo, plan: TicketPlan, default: str | None) -> TicketBase | None:
    """Only a trunk is remembered. Any other branch may be finished work, which a ticket on top must not excuse."""
    if plan.base_ref is None:
        return None
    name = revisions.short_ref(plan.base_ref)
    if default and name != revisions.local_name(default):
        return None
    return load_ticket_bases(repo).get(name) or TicketBase(plan.base_ref, plan.commit)
