"""Where a review stands, and what is new since the reviewer last looked."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from boundtui.findings.roles import role_of
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.objects import TreeEntry
from boundtui.session.reviewing.copies import LARGEST_COPY, read_copies
from boundtui.session.reviewing.interdiff import carried_over
from boundtui.session.reviewing.placing import PlacedNote, place_notes
from boundtui.session.reviewing.record import (
    SEEN_WITHDRAWN,
    Decision,
    ReviewRecord,
    RoundSnapshot,
    SeenFile,
    seen_files,
    snapshot_of,
)
from boundtui.session.reviewing.store import load_record
from boundtui.text import count
from boundtui.verdict.review import Change, Review


@dataclass(frozen=True)
class FilesSince:
    """How the files differ from those that were seen. What came from the base is no difference."""

    same: frozenset[str] = frozenset()
    changed: Mapping[str, SeenFile] = field(default_factory=dict)  # each as it was seen
    withdrawn: Mapping[str, SeenFile] = field(default_factory=dict)  # no longer in the change
    unseen: frozenset[str] = frozenset()

    @property
    def size(self) -> int:
        """How many files differ."""
        return len(self.changed) + len(self.withdrawn) + len(self.unseen)


class Standing(NamedTuple):
    """Where the review of a change stands. By default, nobody has looked at it."""

    round: int = 1
    decision: Decision | None = None  # one that still holds
    notes: tuple[PlacedNote, ...] = ()  # the resolved ones too
    marks: FilesSince = FilesSince()  # `marks.same` is the files that count as reviewed
    since: FilesSince = FilesSince()  # against the round before; empty in the first
    news: tuple[str, ...] = ()  # what changed since that round, such as "1 leak gone"
    is_started: bool = False  # the reviewer has marked, noted or decided something in this round
    accepted: frozenset[str] = frozenset()  # the withdrawn files that are marked as reviewed
    dismissed: frozenset[str] = frozenset()  # findings, each by its `finding_key`
    was_decided: bool = False  # a decision was taken on an earlier state of the change

    @property
    def withdrawn(self) -> dict[str, SeenFile]:
        """The files that were marked, or were there in the round before, and are no longer in the change."""
        return {**self.since.withdrawn, **self.marks.withdrawn}

    @property
    def has_files_to_read(self) -> bool:
        return bool(self.marks.size or self.since.withdrawn.keys() - self.accepted)

    @property
    def open_notes(self) -> list[PlacedNote]:
        return [placed for placed in self.notes if not placed.note.resolved]


def standing_of(review: Review, record: ReviewRecord | None = None) -> Standing:
    """For a change that nobody has reviewed, it runs no git command."""
    record = load_record(review) if record is None else record
    notes = tuple(place_notes(review, record.notes))
    accepted = frozenset(path for path, file in record.marks.items() if file == SEEN_WITHDRAWN)
    marks = files_since(review, {path: file for path, file in record.marks.items() if path not in accepted})
    decision = record.decision_on(review)
    if record.latest is None:
        return Standing(1, decision, notes, marks, is_started=bool(record.marks or notes))
    previous: RoundSnapshot | None = record.latest
    since = files_since(review, record.latest.files, work_only=True)
    is_started = not since.size
    if is_started:
        previous = record.earlier
        since = files_since(review, previous.files, work_only=True) if previous else FilesSince()
    if previous is None:
        return Standing(1, decision, notes, marks, is_started=True, accepted=accepted, dismissed=record.dismissed)
    news = (*_about_judgement(previous, snapshot_of(review, 0)), *_about_files(since), *_about_notes(notes))
    return Standing(
        round=previous.round + 1,
        decision=decision,
        notes=notes,
        marks=marks,
        since=since,
        news=news,
        is_started=is_started,
        accepted=accepted,
        dismissed=record.dismissed,
        was_decided=record.decision is not None and decision is None,
    )


def files_since(review: Review, seen: Mapping[str, SeenFile], *, work_only: bool = False) -> FilesSince:
    now = seen_files(review)
    same = set()
    changed = {}
    unseen = set()
    for change in review.work if work_only else review.changes:
        then = seen.get(change.path) or _before_rename(seen, change)
        if then is None:
            unseen.add(change.path)
        elif change.path in seen and _has_nothing_new(review, change.path, then, now[change.path]):
            same.add(change.path)
        else:
            changed[change.path] = then
    gone = [path for path in seen if path not in now]
    at_start = review.contents.entries_at_start(gone)
    withdrawn = {path: seen[path] for path in gone if not _is_in_base(review, path, seen[path], at_start[path])}
    return FilesSince(frozenset(same), changed, withdrawn, frozenset(unseen))


def sides_since(review: Review, path: str, seen: SeenFile) -> tuple[bytes, bytes] | None:
    """The file as it was seen, carried over to today's base, and as it is now. None if either cannot be had."""
    change = next((change for change in review.changes if change.path == path), None)
    if seen.withheld or review.bounds.is_secret(path):
        return None
    if change:
        [(before, after)] = review.sides([change], LARGEST_COPY)
    else:
        version = PathVersion("commit", review.contents.entry_at_start(path))
        [before] = [after] = review.contents.read([(path, version)], LARGEST_COPY)
    ids = [entry.id for entry in (seen.before, seen.after) if entry]
    copies = read_copies(review, ids)
    if before.unread or after.unread or any(id not in copies for id in ids):
        return None
    old_base, reviewed = (copies[entry.id] if entry else b"" for entry in (seen.before, seen.after))
    now = after.data or b""
    carried = carried_over(old_base, reviewed, before.data or b"", now)
    return None if carried is None else (carried, now)


def _before_rename(seen: Mapping[str, SeenFile], change: Change) -> SeenFile | None:
    """The file under its old name, if it was seen before it was renamed."""
    old_end = seen.get(change.old_path or "")
    return old_end if old_end and old_end.after else None


def _has_nothing_new(review: Review, path: str, then: SeenFile, now: SeenFile) -> bool:
    """Whether a file is as it was seen, but for what its base has gained."""
    if then.signature == now.signature:
        return True
    if then.before == now.before or _modes(then) != _modes(now):
        return False
    sides = sides_since(review, path, then)
    return sides is not None and sides[0] == sides[1]


def _modes(file: SeenFile) -> list[str | None]:
    return [entry.mode if entry else None for entry in (file.before, file.after)]


def _is_in_base(review: Review, path: str, seen: SeenFile, entry: TreeEntry | None) -> bool:
    """Whether a file left the change because the base, which holds `entry`, now has its edits."""
    if entry == seen.after:
        return True
    if entry == seen.before or entry is None:
        return False
    sides = sides_since(review, path, seen)
    return sides is not None and sides[0] == sides[1]


def _about_judgement(then: RoundSnapshot, now: RoundSnapshot) -> Iterator[str]:
    if then.verdict != now.verdict and then.findings is not None and now.findings is not None:
        yield f"was {then.verdict}"
    if arrived := len(now.leaks - then.leaks):
        yield count(arrived, "new leak")
    if settled := len(then.leaks - now.leaks):
        yield f"{count(settled, 'leak')} gone"
    if then.findings is not None and now.findings is not None:
        before, after = (
            Counter(finding for finding in findings if finding.severity != "low")
            for findings in (then.findings, now.findings)
        )
        if arrived := (after - before).total():
            yield count(arrived, "new finding")
        if settled := (before - after).total():
            yield f"{count(settled, 'finding')} gone"


def _about_files(since: FilesSince) -> Iterator[str]:
    if since.changed:
        yield f"{count(len(since.changed), 'file')} changed"
    if since.unseen:
        yield f"{count(len(since.unseen), 'file')} new"
    tests = [
        path for path, file in since.withdrawn.items() if not file.before and role_of(path) in ("test", "foreign-test")
    ]
    if tests:
        yield f"{count(len(tests), 'new test')} withdrawn"
    if others := len(since.withdrawn) - len(tests):
        yield f"{count(others, 'file')} withdrawn"


def _about_notes(notes: tuple[PlacedNote, ...]) -> Iterator[str]:
    on_code = [placed for placed in notes if placed.path and not placed.note.resolved]
    if untouched := sum(not placed.code_changed for placed in on_code):
        yield f"{untouched} of {count(len(on_code), 'note')} untouched"
