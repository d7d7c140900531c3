"""What is remembered of the review of one branch and ticket."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from uuid import uuid4

from boundtui.findings.model import Finding
from boundtui.repo.objects import TreeEntry
from boundtui.storage.records import digest
from boundtui.verdict.review import Change, Review

Side = Literal["old", "new"]
DecisionKind = Literal["approved", "sent_back", "rejected"]
DECISION_WORDS: dict[DecisionKind, str] = {"approved": "approved", "sent_back": "sent back", "rejected": "rejected"}


@dataclass(frozen=True)
class Note:
    """A reviewer's comment, as it was written. `placing.py` says where its code is now."""

    text: str
    path: str = ""  # empty for a note on the whole change
    line: int = 0  # from 1; 0 for a note on no line of the file
    last_line: int = 0
    side: Side = "new"  # the version of the file that the lines count in
    quote: tuple[str, ...] = ()  # the code that it is about
    blob: str = ""  # the id of that version of the file, if it is known
    signature: str = ""  # of the file's change; empty if the file had not changed
    resolved: bool = False
    id: str = field(default_factory=lambda: uuid4().hex)


class SeenFile(NamedTuple):
    """A changed file, as the reviewer saw it. The new end of a rename has the old file as `before`."""

    signature: str
    before: TreeEntry | None
    after: TreeEntry | None
    withheld: bool = False


# The mark on a withdrawn file: the reviewer has seen that it is no longer in the change.
SEEN_WITHDRAWN = SeenFile("", None, None)


class SeenFinding(NamedTuple):
    """What tells a finding from the others, wherever its line has moved."""

    path: str
    rule: str
    test: str
    severity: str


@dataclass(frozen=True)
class RoundSnapshot:
    """The change and its judgement, as they were when the reviewer last acted in one round."""

    round: int
    files: Mapping[str, SeenFile]
    verdict: str
    leaks: frozenset[str]  # the unsigned ones
    findings: tuple[SeenFinding, ...] | None  # None if they had not loaded


@dataclass(frozen=True)
class Decision:
    """What the reviewer decided about one state of the change."""

    kind: DecisionKind
    message: str
    change: str  # its `change_digest`
    head: str | None  # the commit; None for the files on disk
    time: int  # in seconds since 1970

    def holds_for(self, review: Review) -> bool:
        """Until the change moves. Merging it leaves no change, and is no move."""
        if not review.work and self.head is not None:
            return self.head == review.basis.head
        return self.change == change_digest(review)


@dataclass(frozen=True)
class ReviewRecord:
    """The marks, notes and decision of one review, and the last two rounds."""

    marks: Mapping[str, SeenFile] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    decision: Decision | None = None  # the last one, which may no longer hold
    latest: RoundSnapshot | None = None
    earlier: RoundSnapshot | None = None  # of the round before `latest`
    dismissed: frozenset[str] = frozenset()  # the `finding_key` of each finding that the reviewer has put out of sight

    def decision_on(self, review: Review) -> Decision | None:
        return self.decision if self.decision and self.decision.holds_for(review) else None

    def blobs(self) -> set[str]:
        """The id of every version of a file that a later round may need."""
        files = [*self.marks.values()]
        for snapshot in (self.latest, self.earlier):
            if snapshot:
                files.extend(snapshot.files.values())
        ids = {note.blob for note in self.notes if note.blob}
        for file in files:
            ids.update(entry.id for entry in (file.before, file.after) if entry)
        return ids


def change_digest(review: Review) -> str:
    """Equal while every changed file is the same, before and after. A sign-off or a new message leaves it alone."""
    return digest({change.path: change.signature for change in review.work})


def finding_key(finding: Finding, change: Change) -> str:
    """Equal until the finding's file changes again, so that a dismissal never hides what came later."""
    return digest([change.signature, finding.path, finding.line, finding.rule, finding.severity, finding.message])


def without_dismissed(review: Review, dismissed: frozenset[str]) -> list[Finding]:
    changes = {change.path: change for change in review.changes} if dismissed else {}
    return [
        finding
        for finding in review.findings
        if finding.path not in changes or finding_key(finding, changes[finding.path]) not in dismissed
    ]


def seen_files(review: Review) -> dict[str, SeenFile]:
    """Each changed file as it is now."""
    by_path = {change.path: change for change in review.changes}

    def seen(change: Change) -> SeenFile:
        old_end = by_path.get(change.old_path or "", change)
        withheld = change.withheld or old_end.withheld
        return SeenFile(change.signature, old_end.difference.before, change.difference.after, withheld)

    return {path: seen(change) for path, change in by_path.items()}


def snapshot_of(review: Review, round: int) -> RoundSnapshot:
    findings = None
    if review.analysed:
        findings = tuple(SeenFinding(found.path, found.rule, found.test, found.severity) for found in review.findings)
    work = {change.path for change in review.work}
    files = {path: file for path, file in seen_files(review).items() if path in work}
    leaks = frozenset(change.path for change in review.unsigned_leaks)
    return RoundSnapshot(round, files, review.verdict, leaks, findings)
