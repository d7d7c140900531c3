"""A review for programs. Keys may be added, never removed or changed."""

import json
from dataclasses import asdict
from typing import Any

from boundtui.verdict.review import Review

VERSION = 1


def as_dict(review: Review) -> dict[str, Any]:
    return {
        "version": VERSION,
        "verdict": review.verdict,
        "summary": review.summary,
        "next_action": review.next_action,
        "ticket": review.ticket,
        "mode": review.basis.mode,
        "base": review.basis.base,
        "head": review.basis.head,
        "sets_source": review.sets_source,
        "questions": [asdict(question) for question in review.questions],
        "changes": [
            {
                "path": change.path,
                "status": change.status,
                "set": change.set,
                "leak": change.leak,
                "reason": change.reason,
                "renamed_from": change.old_path,
                "renamed_to": change.new_path,
            }
            for change in review.changes
        ],
        "untouched": list(review.untouched),
        "earlier_edits": list(review.earlier_edits),
        "findings": [asdict(finding) for finding in review.findings],
        "notes": [*review.notes, *(f"Edited before the seal, and not blamed: {path}" for path in review.earlier_edits)],
    }


def render(review: Review) -> str:
    """ASCII only, so a name that is not UTF-8 survives, as lone surrogates."""
    return json.dumps(as_dict(review), indent=2) + "\n"
