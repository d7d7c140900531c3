"""Which keys the bottom line offers. One that it leaves out still works, and says why it cannot act."""

from boundtui.tui.screens.review.model.state import ReviewModel
from boundtui.verdict.basis import Basis


def can_act(key_id: str, model: ReviewModel, *, in_queue: bool) -> bool:
    review = model.live.review
    if review is None:
        return False
    files = model.files
    change = files.open_change
    standing = model.notebook.standing
    conditions = {
        "review.next_branch": in_queue and standing.decision,
        "review.feedback": standing.decision and standing.decision.kind == "sent_back",
        "review.round": model.rounds.new,
        "review.next_leak": any(not change or leak.path != change.path for leak in review.unsigned_leaks),
        "review.restore": review.unsigned_leaks,
        "review.restore_unneeded": model.checks.unneeded_leaks,
        "review.sign_off": review.signers and (review.unsigned_leaks or review.unsigned_high_findings),
        "review.decide": review.work,
        "review.commits": model.claim.commits,
        "review.next_hunk": review.changes and files.rows,
        "review.find": review.changes or files.rows,
        "review.filter": review.changes,
    }
    return bool({**conditions, **_conditions_on_open_file(model, review.basis)}.get(key_id, True))


def _conditions_on_open_file(model: ReviewModel, basis: Basis) -> dict[str, object]:
    files = model.files
    file = files.open_file
    change = files.open_change
    is_checked_out = not basis.head or basis.head_name in ("HEAD", basis.branch)
    notes = model.notebook.notes_on(file.path) if file else []
    return {
        "review.mark": files.open_fold or (file and file.has_diff),
        "review.explain": file and (file.path in files.findings or file.path in files.dismissed),
        "review.note": file,
        "review.resolve": model.notebook.standing.round > 1 and any(not placed.note.resolved for placed in notes),
        "review.edit": is_checked_out and file and not (change and change.status == "deleted"),
        "review.split": change and (change.status == "modified" or change.old_path),
    }
