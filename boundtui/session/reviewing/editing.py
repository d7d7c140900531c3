"""Marking files, writing notes and deciding. Each function saves at once, and returns all that is now saved."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from boundtui.repo.changes.compare import PathVersion
from boundtui.session.reviewing.copies import (
    LARGEST_COPY,
    drop_copies,
    drop_old_copies,
    hand_copies_on,
    keep_copies,
    keep_versions,
)
from boundtui.session.reviewing.placing import find_quote, lines_of
from boundtui.session.reviewing.record import (
    SEEN_WITHDRAWN,
    Decision,
    DecisionKind,
    Note,
    ReviewRecord,
    change_digest,
    seen_files,
    snapshot_of,
)
from boundtui.session.reviewing.rounds import files_since
from boundtui.session.reviewing.store import load_record, save_record
from boundtui.storage.lock import worktree_lock
from boundtui.verdict.review import Change, Review

_MOST_UNMARKED_COPIES = 300  # files
_LARGEST_UNMARKED_COPY = 300_000


def set_reviewed(review: Review, paths: Collection[str], reviewed: bool) -> ReviewRecord:
    """Mark or unmark files. Marking one that was withdrawn accepts that it is gone."""

    def edit(record: ReviewRecord) -> ReviewRecord:
        marks = {path: file for path, file in record.marks.items() if path not in paths}
        if reviewed:
            keep_copies(review, _with_old_ends(review, paths))
            seen = seen_files(review)
            marks |= {path: seen.get(path, SEEN_WITHDRAWN) for path in paths}
        return replace(record, marks=marks)

    return _update(review, edit)


def add_note(review: Review, note: Note) -> ReviewRecord:
    """Add a note whose lines count in this review. The version of its file is kept, so that it can follow its code."""

    def edit(record: ReviewRecord) -> ReviewRecord:
        return replace(record, notes=(*record.notes, _anchored(review, note)))

    return _update(review, edit)


def reword_note(review: Review, note: Note, text: str) -> ReviewRecord:
    """Replace a note's text, or with a blank one remove the note."""

    def edit(record: ReviewRecord) -> ReviewRecord:
        notes = {other.id: other for other in record.notes}
        if text.strip():
            notes[note.id] = replace(notes.get(note.id, note), text=text)  # another window may have removed it
        else:
            notes.pop(note.id, None)
        return replace(record, notes=tuple(notes.values()))

    return _update(review, edit)


def resolve_note(review: Review, note: Note, resolved: bool) -> ReviewRecord:
    def edit(record: ReviewRecord) -> ReviewRecord:
        notes = [replace(other, resolved=resolved) if other.id == note.id else other for other in record.notes]
        return replace(record, notes=tuple(notes))

    return _update(review, edit)


def dismiss_finding(review: Review, key: str, dismissed: bool) -> ReviewRecord:
    """Put a finding out of the reviewer's sight, or bring it back. No verdict and no report changes."""

    def edit(record: ReviewRecord) -> ReviewRecord:
        return replace(record, dismissed=record.dismissed | {key} if dismissed else record.dismissed - {key})

    return _update(review, edit)


def decide(review: Review, kind: DecisionKind | None, message: str = "") -> ReviewRecord:
    """Record a decision on the change as it is in this review. None takes the decision back."""
    decision = new_decision(review, kind, message) if kind else None
    return _update(review, lambda record: replace(record, decision=decision))


def new_decision(review: Review, kind: DecisionKind, message: str) -> Decision:
    return Decision(kind, message.strip(), change_digest(review), review.basis.head, int(time.time()))


def copy_record_to_branch(review: Review, branch: str) -> None:
    """Give a branch that carries the same work on this review's record, unless it has its own."""
    copy_record(review, replace(review, basis=replace(review.basis, head_name=branch)))


def copy_record(review: Review, to: Review) -> None:
    """Give the same work, under another branch or ticket, this review's record, unless it has its own."""
    with worktree_lock(review.repo.root, "notes", "saving notes", wait=5):
        record = load_record(review)
        if record != ReviewRecord() and load_record(to) == ReviewRecord():
            hand_copies_on(review, to, record.blobs())
            save_record(to, record)


def _update(review: Review, edit: Callable[[ReviewRecord], ReviewRecord]) -> ReviewRecord:
    """Read, edit and save under a lock, so that two windows on one review keep each other's notes."""
    with worktree_lock(review.repo.root, "notes", "saving notes", wait=5):
        record = _with_snapshot(review, edit(load_record(review)))
        save_record(review, record)
        drop_copies(review, but=record.blobs())
    return record


def _with_snapshot(review: Review, record: ReviewRecord) -> ReviewRecord:
    """Remember the change as it is now. If its author has worked on it since the last time, a new round begins."""
    keep_copies(review, review.work[:_MOST_UNMARKED_COPIES], _LARGEST_UNMARKED_COPY)
    latest = record.latest
    if latest is None:
        drop_old_copies(review)
        return replace(record, latest=snapshot_of(review, 1))
    if files_since(review, latest.files, work_only=True).size:
        return replace(record, latest=snapshot_of(review, latest.round + 1), earlier=latest)
    if not review.analysed and latest.findings is not None:
        return record
    return replace(record, latest=snapshot_of(review, latest.round))


def _with_old_ends(review: Review, paths: Collection[str]) -> Sequence[Change]:
    return [change for change in review.changes if change.path in paths or change.new_path in paths]


def _anchored(review: Review, note: Note) -> Note:
    if not note.path:
        return note
    seen = seen_files(review).get(note.path)
    if note.side == "old" and note.quote:
        note = _on_lines_of_base(review, note)
    if seen:
        keep_copies(review, _with_old_ends(review, [note.path]))
        entry = seen.before if note.side == "old" else seen.after
        blob = entry.id if entry and not seen.withheld else ""
        return replace(note, signature=seen.signature, blob=blob)
    entry = review.contents.entry_at_start(note.path)
    if entry is None or review.bounds.is_secret(note.path):
        return note
    keep_versions(review, [(note.path, PathVersion("commit", entry))])
    return replace(note, blob=entry.id)


def _on_lines_of_base(review: Review, note: Note) -> Note:
    """In a diff since a review, a removed line has another number than in the base, or was never there."""
    sides = review.sides([change for change in review.changes if change.path == note.path], LARGEST_COPY)
    lines = lines_of(sides[0][0].data or b"") if sides else []
    if tuple(lines[note.line - 1 : note.last_line]) == note.quote:
        return note
    starts = find_quote(note.quote, lines)
    if not starts:
        return replace(note, line=0, last_line=0)
    start = min(starts, key=lambda at: abs(at + 1 - note.line))
    return replace(note, line=start + 1, last_line=start + len(note.quote))
