"""Which keys the bottom line offers. One that it leaves out still works, and says why it cannot act."""

from boundtui.tui.screens.review.model.state import ReviewModel


def can_act(key_id: str, model: ReviewModel, *, in_queue: bool) -> bool:
    review = model.live.review
    if review is None:
        return False
    files = model.files
    file = files.open_file
    change = files.open_change
    basis = review.basis
    standing = model.notebook.standing
    is_checked_out = not basis.head or basis.head_name in ("HEAD", basis.branch)
    is_on_disk = is_checked_out and file and not (change and change.status == "deleted")
    notes_here = model.notebook.notes_on(file.path) if file else []
    conditions = {
        "review.next_branch": in_queue and standing.decision,
        "review.feedback": standing.decision and standing.decision.kind == "sent_back",
        "review.round": model.rounds.new,
        "review.next_leak": any(not change or leak.path != change.path for leak in review.unsigned_leaks),
        "review.restore": review.unsigned_leaks,
        "review.restore_unneeded": model.checks.unneeded_leaks,
        "review.sign_off": review.signers and (review.unsigned_leaks or review.unsigned_high_findings),
        "review.mark": files.open_fold or (file and file.has_diff),
        "review.explain": file and (file.path in files.findings or file.path in files.dismissed),
        "review.note": file,
        "review.resolve": standing.round > 1 and any(not placed.note.resolved for placed in notes_here),
        "review.decide": review.work,
        "review.commits": model.claim.commits,
        "review.next_hunk": review.changes and files.rows,
        "review.edit": is_on_disk,
        "review.split": change and (change.status == "modified" or change.old_path),
        "review.find": review.changes or files.rows,
        "review.filter": review.changes,
    }
    return bool(conditions.get(key_id, True))
