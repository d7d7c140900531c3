"""A review as plain data: the one source of both `check --format json` and the Python API.

These keys are public. Keys may be added, never removed or changed.
"""

from typing import Any

from boundtui.findings.model import Finding
from boundtui.verdict.review import Approval, Change, Question, Review
from boundtui.verdict.ways_out import ways_out


def review_fields(review: Review) -> dict[str, Any]:
    return {
        "verdict": review.verdict,
        "summary": review.summary,
        "next_action": review.next_action,
        "ticket": review.ticket,
        "goal": review.goal,
        "ticket_signed_by": review.signed_ticket.signer if review.signed_ticket else None,
        "mode": review.basis.mode,
        "base": review.basis.base,
        "head": review.basis.head,
        "sets_source": review.sets_source,
        "questions": [_question_fields(question) for question in review.questions],
        "changes": [_change_fields(review, change) for change in review.changes],
        "untouched": list(review.untouched),
        "earlier_edits": list(review.earlier_edits),
        "findings": [finding_fields(finding) for finding in review.findings],
        "notes": all_notes(review),
    }


def all_notes(review: Review) -> list[str]:
    """The review's own notes, then one for each file that was edited before the seal."""
    earlier = [f"Edited before the seal, and not blamed: {path}" for path in review.earlier_edits]
    return [*review.notes, *earlier]


def _question_fields(question: Question) -> dict[str, Any]:
    return {
        "number": question.number,
        "text": question.text,
        "answer": question.answer,
        "detail": question.detail,
    }


def _change_fields(review: Review, change: Change) -> dict[str, Any]:
    return {
        "path": change.path,
        "status": change.status,
        "set": change.set,
        "leak": change.leak,
        "reason": change.reason,
        "renamed_from": change.old_path,
        "renamed_to": change.new_path,
        "signed_off": _approval_fields(change.signed_off),
        "ways_out": ways_out(change, review.bounds),
    }


def _approval_fields(approval: Approval | None) -> dict[str, str] | None:
    if approval is None:
        return None
    return {"by": approval.by, "reason": approval.reason}


def finding_fields(finding: Finding) -> dict[str, Any]:
    return {
        "path": finding.path,
        "line": finding.line,
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "test": finding.test,
        "before": finding.before,
        "after": finding.after,
    }
