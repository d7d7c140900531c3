"""The prompt for an agent's next round: what it must act on, and nothing else."""

from collections.abc import Collection, Iterator, Sequence

from boundtui.run.launch import is_hidden_from_agent
from boundtui.run.prompt import describe_failures
from boundtui.session.reviewing.placing import PlacedNote
from boundtui.session.reviewing.record import DECISION_WORDS, without_dismissed
from boundtui.session.reviewing.rounds import standing_of
from boundtui.text import fenced, visible, visible_lines
from boundtui.verdict.findings import with_findings
from boundtui.verdict.review import MERGE_LEAKS, Change, Review
from boundtui.verify.checks import earlier_verification

_MOST_LISTED = 50  # leaks, and findings
_MOST_QUOTED = 40  # lines
_LONGEST_QUOTED_LINE = 400


def feedback(review: Review, *, put_back: Collection[str] | None = None) -> str:
    """The prompt, in Markdown. It is empty when there is nothing to act on. No check is run.

    `put_back` is for a round under `run`: the paths that are already as they were at the start. Such a round is
    shown no code that the sets hide from it.
    """
    review = with_findings(review)
    standing = standing_of(review)
    paragraphs = []
    decision = standing.decision
    if decision and decision.kind != "approved" and decision.message:
        paragraphs += [f"## Why it was {DECISION_WORDS[decision.kind]}", visible_lines(decision.message)]
    if standing.open_notes:
        paragraphs.append("## The reviewer's notes")
    for placed in standing.open_notes:
        is_hidden = put_back is not None and is_hidden_from_agent(review.bounds.all[0], placed.path)
        paragraphs += _note(placed, with_quote=not is_hidden)
    paragraphs += _leaks(review, put_back or ())
    if review.verdict == "C_SPLIT_TICKET":
        paragraphs += ["## Too many files", visible(review.summary)]
    paragraphs += _findings(review, standing.dismissed, put_back or ())
    verification = earlier_verification(review)
    if verification and verification.proof and not verification.stale:
        paragraphs += describe_failures(verification.proof)
    if not paragraphs:
        return ""
    title = ": ".join(filter(None, ("# Feedback on your change", visible(review.ticket_and_goal))))
    opening = "Act on each point below, and change nothing else. If you disagree with one, say why."
    return "\n\n".join([title, opening, *paragraphs]) + "\n"


def _note(placed: PlacedNote, *, with_quote: bool) -> Iterator[str]:
    heading = visible(placed.where) or "On the whole change"
    yield f"### {heading} ({'; '.join(placed.caveats)})" if placed.caveats else f"### {heading}"
    if with_quote and any(placed.quote):
        lines = [visible_lines(line[:_LONGEST_QUOTED_LINE]) for line in placed.quote]
        yield fenced("\n".join(_at_most(lines, _MOST_QUOTED)))
    yield visible_lines(placed.note.text.strip())


def _leaks(review: Review, put_back: Collection[str]) -> Iterator[str]:
    """A leak that is signed off is settled."""
    if put_back:
        yield "## Outside your bounds"
        yield "Your changes to these files were undone. Do the task without them, or stop and say why you cannot."
        yield _list([_leak(change) for change in review.changes if change.path in put_back])
    elif review.unsigned_leaks:
        yield "## Outside your bounds"
        yield f"Put each back as it was at {review.basis.base[:12]}. If the task needs one, stop and say why."
        yield _list([_leak(change) for change in review.unsigned_leaks])


def _leak(change: Change) -> str:
    line = f"{change.path} ({change.status}): {change.reason}."
    return f"{line} Rebase onto the base first." if change.group == MERGE_LEAKS else line


def _findings(review: Review, dismissed: frozenset[str], put_back: Collection[str]) -> Iterator[str]:
    """A low finding, such as a new test, is only for the reviewer to know."""
    settled = {*put_back, *(change.path for change in review.signed_off)}
    standing_findings = without_dismissed(review, dismissed)
    findings = [finding for finding in standing_findings if finding.severity != "low" and finding.path not in settled]
    if findings:
        yield "## Findings"
        yield "A tool flagged these. Fix each, or say why it is right."
        yield _list([f"{one.path}:{one.line} ({one.severity}): {one.message}" for one in findings])


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {visible(item)}" for item in _at_most(items, _MOST_LISTED))


def _at_most(items: Sequence[str], most: int) -> Sequence[str]:
    return items if len(items) <= most else [*items[:most], f"… and {len(items) - most:,} more"]
