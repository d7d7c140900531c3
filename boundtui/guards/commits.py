"""The guard for a commit. It judges what the commit would add, so one that takes a leak back out goes through."""

from typing import NamedTuple

from boundtui.guards.judging import judge_session
from boundtui.guards.sessions import OpenSession
from boundtui.text import some
from boundtui.verdict.remarks import is_mid_merge
from boundtui.verdict.review import Change, Review


class CommitDecision(NamedTuple):
    """Whether a commit may go ahead, and what to tell the user."""

    allowed: bool
    lines: list[str]


def judge_commit(session: OpenSession) -> CommitDecision:
    """Judge what is staged."""
    review = judge_session(session)
    if is_mid_merge(review.repo, review.basis):
        return CommitDecision(allowed=True, lines=["boundtui: a merge is not judged here. Run `boundtui check` next."])
    in_commit = [change for change in review.changes if _is_in_the_commit(change)]

    leaks = [change for change in in_commit if change.is_unsigned_leak]
    if leaks:
        lines = [
            f"boundtui: {review.verdict}. This commit changes files outside the write set:",
            *(f"  {leak.path}  {leak.reason}" for leak in leaks),
            "Next: take them out with `git restore --staged`, or review the session with `boundtui`. "
            "If they are right, a signer signs them off, and this commit then goes through.",
        ]
        return CommitDecision(allowed=False, lines=lines)

    if in_commit and not review.passed and review.verdict != "D_LEAK":
        lines = [f"boundtui: {review.verdict}. {review.summary}", f"Next: {review.next_action}"]
        return CommitDecision(allowed=False, lines=lines)

    # A leak that only HEAD holds is being taken out by this very commit.
    remaining = [leak.path for leak in review.unsigned_leaks if leak.difference.where != "commit"]
    if remaining:
        warning = f"boundtui: this commit is in bounds, but the session has leaks: {some(remaining)}."
        if any(one.is_void and set(one.record.paths) & set(remaining) for one in review.sign_offs):
            warning += " Their sign-off is void, since the change is no longer what was signed."
        return CommitDecision(allowed=True, lines=[warning])
    if any(change.signed_off for change in in_commit) and (unstaged := _unstaged_sign_offs(review)):
        warning = f"boundtui: this commit lacks its sign-off, which CI will need: git add {' '.join(unstaged)}"
        return CommitDecision(allowed=True, lines=[warning])
    return CommitDecision(allowed=True, lines=[])


def _unstaged_sign_offs(review: Review) -> list[str]:
    in_force = {sign_off.path for sign_off in review.sign_offs if not sign_off.is_void}
    files = [change.difference for change in review.changes if change.path in in_force]
    return [f":/{file.path}" for file in files if all(version.where == "file" for version in file.versions)]


def _is_in_the_commit(change: Change) -> bool:
    """Whether its index entry is new since the seal, and is not HEAD's."""
    changed = {version.where: version.entry for version in change.difference.versions}
    if "index" not in changed:
        return False
    return "commit" not in changed or changed["commit"] != changed["index"]
