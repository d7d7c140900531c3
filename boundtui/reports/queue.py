"""The queue as JSON, for programs."""

import json
from collections.abc import Callable, Sequence

from boundtui.findings.model import SEVERITIES
from boundtui.repo.revisions import Branch
from boundtui.session.queue.rows import QueueRow
from boundtui.session.queue.tickets import ticket_named_like

VERSION = 1


def render(rows: Sequence[QueueRow], more: Callable[[Branch], dict[str, object]] = lambda _: {}) -> str:
    """`more` gives the keys that a kind of branch adds or replaces, as a pull request does."""
    branches = [_fields(row) | more(row.branch) for row in rows]
    return json.dumps({"version": VERSION, "branches": branches}, indent=2) + "\n"


def _fields(row: QueueRow) -> dict[str, object]:
    standing = row.standing
    added, removed = row.lines or (None, None)
    severities = [finding.severity for finding in row.findings]
    return {
        "branch": row.branch.name,
        "ticket": row.ticket,
        "verdict": row.verdict or None,
        "state": row.state,
        "decision": standing.decision.kind if standing.decision else None,
        "head": row.branch.commit,
        "subject": row.subject or row.branch.subject,
        "goal": row.goal,
        "suggested_sets": ticket_named_like(row.branch.label, row.choices) if row.needs_ticket else None,
        "stacked_on": row.stacked_on,
        "files": len(row.paths),
        "added": added,
        "removed": removed,
        "leaks": row.leaks,
        "findings": {severity: severities.count(severity) for severity in SEVERITIES},
        "round": standing.round,
        "notes": len(standing.open_notes),
        "error": str(row.problem) if row.problem else None,
    }
