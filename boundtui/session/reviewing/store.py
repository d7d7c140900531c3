"""Loading and saving a review's record, in the state folder."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from boundtui.repo.revisions import twin_name
from boundtui.session.reviewing.record import (
    DECISION_WORDS,
    Decision,
    Note,
    ReviewRecord,
    RoundSnapshot,
    SeenFile,
    SeenFinding,
)
from boundtui.session.stored_entry import entry_from_json, entry_to_json
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat, digest
from boundtui.text import encode
from boundtui.verdict.review import Review

_SIDE_OF_SIGNATURE = re.compile(r"\((?:'([^']*)', '([^']*)')?\)")


def load_record(review: Review) -> ReviewRecord:
    return _FORMAT.load(record_file(review)) or ReviewRecord()


def save_record(review: Review, record: ReviewRecord) -> None:
    _FORMAT.save(record_file(review), record)


def record_file(review: Review) -> Path:
    """One file for each branch and ticket, so that notes outlive new commits, a rebase and `close`.

    A branch and its twin on origin share the file of whichever was reviewed first.
    """
    branch = review.basis.judged_branch
    own = _file_for(review, branch)
    if branch is None or own.exists():
        return own
    twins = _file_for(review, twin_name(branch))
    return twins if twins.exists() else own


def _file_for(review: Review, branch: str | None) -> Path:
    key = f"{branch}\0{_ticket_key(review)}"
    name = hashlib.sha256(encode(key)).hexdigest()[:24]
    return worktree_folder(review.repo.root) / "notes" / f"{name}.json"


def _ticket_key(review: Review) -> str:
    """The ticket's name, or what tells this work from other work on the branch when there is none."""
    basis = review.basis
    if review.ticket:
        return review.ticket
    if basis.seal:
        return basis.seal.id
    if basis.judged_branch and basis.mode == "range":
        return ""  # the branch is enough, and the merge base would move with a rebase
    return basis.base


def _to_fields(record: ReviewRecord) -> Fields:
    return {
        "marks": _files_to_fields(record.marks),
        "notes": [_note_to_fields(note) for note in record.notes],
        "decision": record.decision and _decision_to_fields(record.decision),
        "latest": record.latest and _snapshot_to_fields(record.latest),
        "earlier": record.earlier and _snapshot_to_fields(record.earlier),
        "dismissed": sorted(record.dismissed),
    }


def _from_fields(fields: Fields) -> ReviewRecord:
    return ReviewRecord(
        marks=_files_from_fields(fields["marks"]),
        notes=tuple(_note_from_fields(note) for note in fields["notes"]),
        decision=_decision_from_fields(fields["decision"]) if fields["decision"] else None,
        latest=_snapshot_from_fields(fields["latest"]) if fields["latest"] else None,
        earlier=_snapshot_from_fields(fields["earlier"]) if fields["earlier"] else None,
        dismissed=frozenset(fields.get("dismissed", ())),  # the first files of version 2 lack it
    )


def _files_to_fields(files: Mapping[str, SeenFile]) -> Fields:
    return {
        path: {
            "signature": file.signature,
            "before": entry_to_json(file.before),
            "after": entry_to_json(file.after),
            "withheld": file.withheld,
        }
        for path, file in files.items()
    }


def _files_from_fields(fields: Fields) -> dict[str, SeenFile]:
    return {
        path: SeenFile(
            file["signature"], entry_from_json(file["before"]), entry_from_json(file["after"]), file["withheld"]
        )
        for path, file in fields.items()
    }


def _note_to_fields(note: Note) -> Fields:
    return {
        "id": note.id,
        "text": note.text,
        "path": note.path,
        "line": note.line,
        "last_line": note.last_line,
        "side": note.side,
        "quote": note.quote,
        "blob": note.blob,
        "signature": note.signature,
        "resolved": note.resolved,
    }


def _note_from_fields(fields: Fields) -> Note:
    return Note(
        id=fields["id"],
        text=fields["text"],
        path=fields["path"],
        line=int(fields["line"]),
        last_line=int(fields["last_line"]),
        side=fields["side"],
        quote=tuple(fields["quote"]),
        blob=fields["blob"],
        signature=fields["signature"],
        resolved=fields["resolved"],
    )


def _decision_to_fields(decision: Decision) -> Fields:
    return {
        "kind": decision.kind,
        "message": decision.message,
        "change": decision.change,
        "head": decision.head,
        "time": decision.time,
    }


def _decision_from_fields(fields: Fields) -> Decision:
    if fields["kind"] not in DECISION_WORDS:
        raise ValueError("no such decision")
    return Decision(fields["kind"], fields["message"], fields["change"], fields["head"], fields["time"])


def _snapshot_to_fields(snapshot: RoundSnapshot) -> Fields:
    findings = None
    if snapshot.findings is not None:
        findings = [
            {"path": finding.path, "rule": finding.rule, "test": finding.test, "severity": finding.severity}
            for finding in snapshot.findings
        ]
    return {
        "round": snapshot.round,
        "files": _files_to_fields(snapshot.files),
        "verdict": snapshot.verdict,
        "leaks": sorted(snapshot.leaks),
        "findings": findings,
    }


def _snapshot_from_fields(fields: Fields) -> RoundSnapshot:
    findings = None
    if fields["findings"] is not None:
        findings = tuple(
            SeenFinding(finding["path"], finding["rule"], finding["test"], finding["severity"])
            for finding in fields["findings"]
        )
    files = _files_from_fields(fields["files"])
    return RoundSnapshot(int(fields["round"]), files, fields["verdict"], frozenset(fields["leaks"]), findings)


def _from_version_1(fields: Fields) -> Fields:
    """Version 1 had marks, and notes on one line. Its signatures spell out the two versions of each file."""
    marks = {}
    for path, signature in fields["marks"].items():
        before, after = _entries_in(signature)
        marks[path] = {"signature": signature, "before": before, "after": after, "withheld": False}
    notes = []
    for note in fields["notes"]:
        before, after = _entries_in(note["signature"] or "()()")
        entry = before if note["side"] == "old" else after
        blob = entry[1] if entry else ""
        added = {"id": digest(note)[:32], "last_line": note["line"], "quote": [], "blob": blob, "resolved": False}
        notes.append(note | added)
    return {"marks": marks, "notes": notes, "decision": None, "latest": None, "earlier": None, "dismissed": []}


def _entries_in(signature: str) -> list[list[str] | None]:
    return [[mode, id] if mode else None for mode, id in _SIDE_OF_SIGNATURE.findall(signature)]


_FORMAT = RecordFormat(
    title="The file of review notes",
    remedy="Fix or move that file; it is left as it is.",
    to_fields=_to_fields,
    from_fields=_from_fields,
    migrations=[_from_version_1],
)
