"""Posting a review. Nothing here changes the reviewer's notes or decision, so a failure loses neither."""

from boundtui.errors import BoundError
from boundtui.github.client import REPOSITORY, GitHub, GitHubRefused, unexpected_answer
from boundtui.github.comments import read_patches
from boundtui.github.draft import EarlierReview, ReviewDraft, draft_review
from boundtui.github.posted import remember_posted
from boundtui.github.pulls import PullRequest, read_pull
from boundtui.session.reviewing.rounds import Standing, standing_of
from boundtui.storage.lock import worktree_lock
from boundtui.verdict.review import Review


class HeadMoved(BoundError):
    """The pull request has commits that the reviewer has not seen."""


def prepare_post(github: GitHub, number: int, review: Review) -> ReviewDraft | None:
    """What a post would send now, or None if GitHub has all of it. It changes nothing there."""
    return _prepare(github, number, review, standing_of(review))


def _prepare(github: GitHub, number: int, review: Review, standing: Standing) -> ReviewDraft | None:
    if not standing.decision and not standing.open_notes:
        raise BoundError("There is nothing to post.", "Decide, or write a note, first.")
    login = _login(github)
    earlier = _own_reviews(github, number, login)
    has_line_notes = any(placed.line for placed in standing.open_notes)
    files = github.get_all(f"{REPOSITORY}/pulls/{number}/files") if has_line_notes else []
    pull = read_pull(github, number)  # last, so that the files are known to be this commit's
    try:
        patches = read_patches(files)
    except (LookupError, TypeError, AttributeError) as error:
        raise unexpected_answer() from error
    draft = draft_review(review, standing, patches, earlier, is_own=login == pull.author)
    if draft:
        _require_postable(pull, review, earlier)
    else:
        remember_posted(review.repo, number, standing, review.basis.head or "")
    return draft


def post_review(github: GitHub, number: int, review: Review, previewed: ReviewDraft) -> str | None:
    """Send what was previewed, in one request. Returns the review's address, or None if GitHub had it already."""
    with worktree_lock(review.repo.root, "posting", "posting a review", wait=5):
        standing = standing_of(review)
        draft = _prepare(github, number, review, standing)
        if draft is None:
            return None
        if draft.payload() != previewed.payload():
            raise BoundError("The review has changed since its preview, and was not posted.", "Preview it again.")
        try:
            posted = github.post(f"{REPOSITORY}/pulls/{number}/reviews", draft.payload())
        except BoundError as error:
            raise BoundError(
                error.message, f"{error.remedy} Your notes and decision are kept, and nothing is posted twice."
            ) from error
        remember_posted(review.repo, number, standing, draft.commit)
    return str(posted.get("html_url", "")) if isinstance(posted, dict) else ""


def _login(github: GitHub) -> str | None:
    """None for the token of an app, which is no user."""
    try:
        return str(github.get("user")["login"])
    except GitHubRefused as refusal:
        if refusal.status != 403:
            raise
        return None
    except (LookupError, TypeError) as error:
        raise unexpected_answer() from error


def _own_reviews(github: GitHub, number: int, login: str | None) -> list[EarlierReview]:
    """Anyone can copy a review's hidden line, so only the reviewer's own count."""
    try:
        return [
            EarlierReview(posted.get("body") or "", posted.get("state", ""))
            for posted in github.get_all(f"{REPOSITORY}/pulls/{number}/reviews")
            if login in (None, (posted.get("user") or {}).get("login"))
        ]
    except AttributeError as error:
        raise unexpected_answer() from error


def _require_postable(pull: PullRequest, review: Review, earlier: list[EarlierReview]) -> None:
    if pull.commit != review.basis.head:
        raise HeadMoved(
            f"{pull.name} has moved to {pull.commit[:7]} since it was fetched, so nothing was posted.",
            "Read what is new, and post again. Your notes are kept.",
        )
    if not pull.is_open:
        raise BoundError(f"{pull.name} is no longer open, so nothing was posted.", "Your notes are kept.")
    if any(posted.state == "PENDING" for posted in earlier):
        raise BoundError(
            f"You have begun another review of {pull.name} on GitHub, which allows only one at a time.",
            "Submit or discard it there, then post again.",
        )
