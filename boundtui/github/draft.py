"""A decision and its notes, as one GitHub review.

A hidden line at the end of each review names the decision and the notes that it holds. GitHub's own list of reviews is
therefore the record of what was posted, and it is right even when the answer to a post never arrived.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.github.comments import Patches, inline_position
from boundtui.reports.markdown import code
from boundtui.session.reviewing.placing import PlacedNote
from boundtui.session.reviewing.record import DECISION_WORDS, Decision
from boundtui.session.reviewing.rounds import Standing
from boundtui.storage.records import digest
from boundtui.text import fenced, visible
from boundtui.verdict.review import Review

_EVENTS = {"approved": "APPROVE", "sent_back": "REQUEST_CHANGES", "rejected": "REQUEST_CHANGES"}
_MARKER_VERSION = 1  # one that names no version is version 1 too
_MARKER = re.compile(r"<!-- boundtui (?:version=1 )?decision=(\w*) notes=([\w,]*) -->\s*$")
_LONGEST_BODY = 65_536  # characters; GitHub's limit, for a comment too
_MOST_LINES_QUOTED = 12


class EarlierReview(NamedTuple):
    """One of the reviewer's own reviews on GitHub."""

    body: str
    state: str


class InlineComment(NamedTuple):
    """A note that GitHub shows beside its lines."""

    where: str
    position: dict[str, object]
    text: str


@dataclass(frozen=True)
class ReviewDraft:
    """Exactly what would be posted."""

    commit: str
    event: str
    body: str
    comments: tuple[InlineComment, ...]
    marker: str
    is_own: bool  # the reviewer opened the pull request, so the decision can only be a comment
    posted_before: int  # how many open notes are left out for that reason
    in_body: int  # how many notes on files or lines have no place in GitHub's diff

    def payload(self) -> dict[str, object]:
        return {
            "commit_id": self.commit,
            "event": self.event,
            "body": f"{self.body}\n\n{self.marker}",
            "comments": [comment.position | {"body": comment.text} for comment in self.comments],
        }


def draft_review(
    review: Review, standing: Standing, patches: Patches, earlier: Sequence[EarlierReview], *, is_own: bool
) -> ReviewDraft | None:
    """The decision and the open notes that GitHub does not have yet. None if it has them all."""
    commit = review.basis.head or ""
    last_decision, posted_notes = _already_posted(earlier)
    decision = standing.decision
    if decision and _decision_key(decision, commit) == last_decision:
        decision = None
    notes = [placed for placed in standing.open_notes if _note_key(placed) not in posted_notes]
    if not decision and not notes:
        return None

    comments = []
    elsewhere = []
    for placed in notes:
        if position := inline_position(placed, patches):
            comments.append(InlineComment(placed.where, position, placed.note.text.strip()))
        else:
            elsewhere.append(placed)
    blocks = [*_about_decision(decision), *map(_note_in_body, elsewhere), _about_verdict(review)]
    decision_key = _decision_key(decision, commit) if decision else ""
    note_keys = ",".join(map(_note_key, notes))
    draft = ReviewDraft(
        commit=commit,
        event=_EVENTS[decision.kind] if decision and not is_own else "COMMENT",
        body="\n\n".join(blocks),
        comments=tuple(comments),
        marker=f"<!-- boundtui version={_MARKER_VERSION} decision={decision_key} notes={note_keys} -->",
        is_own=is_own and decision is not None,
        posted_before=len(standing.open_notes) - len(notes),
        in_body=sum(bool(placed.path) for placed in elsewhere),
    )
    _require_short_enough(draft)
    return draft


def keys_of(standing: Standing, commit: str) -> frozenset[str]:
    """A key for each thing that there is to post."""
    keys = set(map(_note_key, standing.open_notes))
    if standing.decision:
        keys.add(_decision_key(standing.decision, commit))
    return frozenset(keys)


def _already_posted(earlier: Sequence[EarlierReview]) -> tuple[str, set[str]]:
    """The key of the decision that stands on GitHub, and those of all the notes there. `earlier` is oldest first."""
    decision = ""
    notes: set[str] = set()
    for posted in earlier:
        marker = _MARKER.search(posted.body)
        if marker:
            notes.update(marker[2].split(","))
        if posted.state in ("APPROVED", "CHANGES_REQUESTED", "DISMISSED") or (marker and marker[1]):
            decision = marker[1] if marker and posted.state != "DISMISSED" else ""
    return decision, notes


def _decision_key(decision: Decision, commit: str) -> str:
    return digest([decision.kind, decision.message, commit])[:12]


def _note_key(placed: PlacedNote) -> str:
    """A reworded note is a new one."""
    return digest([placed.note.id, placed.note.text.strip()])[:12]


def _about_decision(decision: Decision | None) -> list[str]:
    if decision is None:
        return []
    heading = f"**{DECISION_WORDS[decision.kind].capitalize()}.**"
    return [heading, decision.message] if decision.message else [heading]


def _note_in_body(placed: PlacedNote) -> str:
    """The reviewer's words stay Markdown. The repository's stay text."""
    blocks = []
    if placed.path:
        caveats = f" ({'; '.join(placed.caveats)})" if placed.caveats else ""
        blocks.append(f"On {code(placed.where)}{caveats}:")
    if placed.quote:
        quoted = "\n".join(visible(line.expandtabs(4)) for line in placed.quote[:_MOST_LINES_QUOTED])
        blocks.append(fenced(quoted))
    return "\n\n".join([*blocks, placed.note.text.strip()])


def _about_verdict(review: Review) -> str:
    ticket = f" for {code(review.ticket)}" if review.ticket else ""
    return f"boundtui: `{review.verdict}`{ticket}" if review.trusted or review.leaks else "Reviewed with boundtui."


def _require_short_enough(draft: ReviewDraft) -> None:
    texts = [f"{draft.body}\n\n{draft.marker}", *(comment.text for comment in draft.comments)]
    if max(map(len, texts)) > _LONGEST_BODY:
        raise BoundError(
            f"The review's text, or one of its comments, is over GitHub's limit of {_LONGEST_BODY:,} characters.",
            "Shorten or resolve some notes.",
        )
