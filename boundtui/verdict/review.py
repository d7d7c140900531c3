"""The one immutable answer that every screen and report shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from boundtui.findings.model import SEVERITIES, Finding
from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import Content, ContentReader
from boundtui.repo.git import Repo
from boundtui.sets.bounds import WRITABLE, Bounds, Placement, SetName
from boundtui.sets.model import Sets, TeamSets
from boundtui.verdict.basis import Basis
from boundtui.verdict.request import Request

if TYPE_CHECKING:
    from boundtui.signing.ticket import SignedTicket
    from boundtui.verdict.sign_off_record import SignOff

Verdict = Literal[
    "A_DECLARE_SETS", "B_FREEZE_TESTS", "C_SPLIT_TICKET", "D_LEAK", "D_SUSPECT", "D_SIGNED_OFF", "D_BOUND_OK"
]
Answer = Literal["yes", "no", "not_reached"]
Status = Literal["added", "modified", "deleted"]

NO_SETS = "No sets are declared"  # a change's reason
MERGE_LEAKS = "LEAK: ONCE MERGED"
SIGNED_OFF = "SIGNED OFF"
SIGNED_FILES = "SIGNED FILES"
# The headings under which changes are listed, worst first.
GROUPS = (
    "LEAK: SECRET",
    "LEAK: FROZEN",
    "LEAK: LINK OUT OF THE WRITE SET",
    MERGE_LEAKS,
    "LEAK: OUT OF SCOPE",
    "LEAK: READ ONLY",
    SIGNED_OFF,
    "WRITE SET",
    "NEW TESTS",
    "COMPANIONS",
    "CHANGED",
    SIGNED_FILES,
)
_LONGEST_GOAL_SHOWN = 300
_STRICTEST_FIRST: tuple[SetName, ...] = ("secret", "frozen", "none", "read", "write", "companion")


@dataclass(frozen=True)
class TrustedSets:
    """Sets, from a place that the change cannot write."""

    own: Sets  # the ticket's own keys, which are what is saved and signed
    source: str  # for people: "the seal", "review/session_sets.json at a1b2c3d"
    path: str | None = None  # in the repository
    tree: str | None = None  # the tree that they were declared for, when that is not the start's
    signed: "SignedTicket | None" = None  # the ticket that holds them

    @property
    def sets(self) -> Sets:
        """With the team's merged in."""
        return self.own.merged


class TrustedTeam(NamedTuple):
    """The team's sets, from a place that the change cannot write."""

    sets: TeamSets
    source: str  # for people: "the seal", "review/team_sets.json at a1b2c3d"
    commit: str | None = None  # None if they were read from the worktree, for a seal or a run


class NoSets(NamedTuple):
    """Why no sets can be trusted, and what to do about it."""

    why: str
    action: str


class CombinedBounds:
    """The bounds that a change must pass: one, or two when the base has moved on. The strictest decides."""

    def __init__(self, trusted: Sequence[TrustedSets], team: TrustedTeam | None = None) -> None:
        self.all = [source.sets.bounds(source.path) for source in trusted]
        if not trusted:
            self.all = [team.sets.bounds() if team else Bounds({})]

    def place(self, path: str) -> Placement:
        places = (bounds.place(path) for bounds in self.all)
        return min(places, key=lambda placement: _STRICTEST_FIRST.index(placement.set))

    def set_of(self, path: str) -> SetName:
        return min((bounds.set_of(path) for bounds in self.all), key=_STRICTEST_FIRST.index)

    def is_writable(self, path: str) -> bool:
        return self.set_of(path) in WRITABLE

    def is_secret(self, path: str) -> bool:
        return any(bounds.is_secret(path) for bounds in self.all)

    def scores(self, path: str) -> bool:
        return any(bounds.scores(path) for bounds in self.all)

    def may_gain_tests(self, path: str) -> bool:
        return all(bounds.may_gain_tests(path) or bounds.is_writable(path) for bounds in self.all)

    def may_extend_tests(self, path: str) -> bool:
        return all(bounds.may_extend_tests(path) or bounds.is_writable(path) for bounds in self.all)


class Question(NamedTuple):
    """One of the four questions, with its answer."""

    number: int
    text: str
    answer: Answer
    detail: str


class Approval(NamedTuple):
    """Who signed a change off, and why."""

    by: str
    reason: str

    def describe(self) -> str:
        return f"signed off by {self.by}: {self.reason}"


@dataclass(frozen=True)
class Change:
    """One changed path, judged."""

    difference: Difference
    set: SetName
    leak: bool
    reason: str  # the rule that put it in its set, and anything else that decided
    group: str  # one of GROUPS
    scoring: bool = False  # it was a scoring test at the start, or would be merged into one
    withheld: bool = False  # a secret, or a copy of one: its content is never read
    old_path: str | None = None  # on the new end of a rename
    new_path: str | None = None  # on the old end
    signed_off: Approval | None = None  # a leak that is signed off is still a leak

    @property
    def is_unsigned_leak(self) -> bool:
        return self.leak and not self.signed_off

    @property
    def is_signed_file(self) -> bool:
        """Whether it is an allowed change in review/signed/: the record of the work, and no part of it."""
        return self.group == SIGNED_FILES

    @property
    def path(self) -> str:
        return self.difference.path

    @property
    def status(self) -> Status:
        if not self.difference.after:
            return "deleted"
        return "modified" if self.difference.before else "added"

    @property
    def committed(self) -> bool:
        return any(version.where == "commit" for version in self.difference.versions)

    @cached_property
    def signature(self) -> str:
        """Differs whenever the content on either side does; staging or committing leaves it alone.

        Notes and marks store it, so its spelling must not change.
        """
        sides = (self.difference.before, self.difference.after)
        return "".join(str((entry.mode, entry.id)) if entry else "()" for entry in sides)


@dataclass(frozen=True)
class Review:
    """The verdict on one change, with all that it rests on."""

    verdict: Verdict
    summary: str  # what happened, in a sentence or two
    next_action: str
    questions: tuple[Question, ...]
    changes: tuple[Change, ...]  # worst first
    untouched: tuple[str, ...]  # writable or planned, and left alone
    earlier_edits: tuple[str, ...]  # uncommitted before the seal, and not blamed
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]  # complete only once `analysed`
    analysed: bool
    request: Request
    trusted: tuple[TrustedSets, ...]  # empty with no sets
    basis: Basis = field(repr=False)
    repo: Repo = field(compare=False, repr=False)
    bounds: CombinedBounds = field(compare=False, repr=False)
    contents: ContentReader = field(compare=False, repr=False)
    team: TrustedTeam | None = None  # there may be team sets and no ticket
    sign_offs: tuple["SignOff", ...] = ()  # the unspent ones of this ticket, void or not

    @property
    def ok(self) -> bool:
        return self.verdict == "D_BOUND_OK"

    @property
    def passed(self) -> bool:
        """Whether the change is in bounds, or a person has signed off all that is not."""
        return self.verdict in ("D_BOUND_OK", "D_SIGNED_OFF")

    @property
    def strict(self) -> bool:
        """Whether a high finding decides the verdict: by `--strict`, or by the team's choice."""
        return self.request.strict or bool(self.team and self.team.sets.strict)

    @property
    def signers(self) -> tuple[str, ...]:
        return self.team.sets.signers if self.team else ()

    @property
    def sets(self) -> Sets | None:
        return self.trusted[0].sets if self.trusted else None

    @property
    def ticket(self) -> str:
        return self._leading_sets.ticket if self._leading_sets else ""

    @property
    def goal(self) -> str:
        return self._leading_sets.goal if self._leading_sets else ""

    @property
    def short_goal(self) -> str:
        """The start of the goal's first paragraph, on one line."""
        first_paragraph, *_ = re.split(r"\n\s*\n", self.goal.strip())
        words = " ".join(first_paragraph.split())
        return words if len(words) <= _LONGEST_GOAL_SHOWN else f"{words[:_LONGEST_GOAL_SHOWN]}…"

    @property
    def ticket_and_goal(self) -> str:
        """On one line, by which a reader can tell that this is the work that they expect."""
        return ": ".join(filter(None, (self.ticket, self.short_goal)))

    @property
    def signed_ticket(self) -> "SignedTicket | None":
        """The signed ticket in force."""
        return next((trusted.signed for trusted in self.trusted if trusted.signed), None)

    @property
    def _leading_sets(self) -> Sets | None:
        """A signed ticket is the one that the agent could have chosen, so it is the one to show."""
        return next((trusted.sets for trusted in self.trusted if trusted.signed), self.sets)

    @cached_property
    def work(self) -> tuple[Change, ...]:
        """The changes without the signed files. On a ticket's new branch there are none."""
        return tuple(change for change in self.changes if not change.is_signed_file)

    @property
    def sets_source(self) -> str:
        return " and ".join(trusted.source for trusted in self.trusted) or "none"

    @cached_property
    def leaks(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.leak)

    @cached_property
    def unsigned_leaks(self) -> tuple[Change, ...]:
        """The leaks that are still to be put back or signed off."""
        return tuple(change for change in self.changes if change.is_unsigned_leak)

    @cached_property
    def signed_off(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.signed_off)

    @cached_property
    def unsigned_high_findings(self) -> tuple[Finding, ...]:
        signed = {change.path for change in self.signed_off}
        return tuple(finding for finding in self.findings if finding.severity == "high" and finding.path not in signed)

    def paths(self) -> list[str]:
        """Every file at the start or in the change, sorted. Slow the first time in a large repository."""
        added = [change.path for change in self.changes if change.status == "added"]
        return sorted(self.contents.paths + added)

    def sides(self, changes: Sequence[Change], limit: int) -> list[tuple[Content, Content]]:
        """Before and after, up to `limit` bytes each. The new end of a rename is compared with the old file."""
        old_ends = {change.path: change for change in self.changes if change.new_path}
        wanted = []
        for change in changes:
            if change.withheld:
                continue
            old = old_ends.get(change.old_path or "", change)
            wanted.append((old.path, PathVersion("commit", old.difference.before)))
            wanted.append((change.path, change.difference.versions[0]))
        read = iter(self.contents.read(wanted, limit))
        secret = Content(unread="a secret")
        return [(secret, secret) if change.withheld else (next(read), next(read)) for change in changes]


def worst_first(changes: Sequence[Change], findings: Sequence[Finding]) -> tuple[Change, ...]:
    """By group, then by worst finding, with scoring tests first."""
    worst: dict[str, int] = {}
    for finding in findings:
        worst[finding.path] = min(SEVERITIES.index(finding.severity), worst.get(finding.path, len(SEVERITIES)))

    def rank(change: Change) -> tuple[int, int, bool, str]:
        return GROUPS.index(change.group), worst.get(change.path, len(SEVERITIES)), not change.scoring, change.path

    return tuple(sorted(changes, key=rank))
