"""A review as Markdown, to paste into a pull request or to hand back to the agent."""

import re
from collections.abc import Sequence

from boundtui.errors import BoundError
from boundtui.findings.model import Finding
from boundtui.session.reviewing.placing import PlacedNote, place_notes
from boundtui.session.reviewing.store import load_record
from boundtui.text import count, visible
from boundtui.verdict.review import Change, Question, Review
from boundtui.verdict.ways_out import ways_out
from boundtui.verify.stored_roles import stored_roles

_ANSWERS = {"yes": "yes", "no": "**no**", "not_reached": "not reached"}

_SPAN_OR_WORD = re.compile(r"`[^`]+`[.,:;]?(?= |$)|[^ ]+")
# Any word but a plain one could be markup, a link, a mention or an emoji.
_PLAIN_WORD = re.compile(r"""[("']?[A-Za-z0-9]+(?:[-',][A-Za-z0-9]+)*["')]*[.,:;?]?""")
_SPAN_AND_PUNCTUATION = re.compile(r"`([^`]+)`([.,:;]?)")
# A run of marks, as in `:::` or `...`, is not the sentence's punctuation, and stays whole.
_WORD_AND_PUNCTUATION = re.compile(r"(.+?)((?<![.,:;])[.,:;]|)")


def render(review: Review) -> str:
    notes = list(review.notes)
    try:
        reviewers_notes = _reviewers_notes(review)
    except BoundError as error:
        reviewers_notes = []
        notes.append(str(error))
    roles = {path: prose(leak.describe()) for path, leak in stored_roles(review).items()}
    the_rest = [change for change in review.changes if not change.leak and not change.signed_off]

    blocks = [
        _title(review),
        *_goal(review),
        prose(review.summary),
        f"**Next:** {prose(review.next_action)}",
        f"Mode: {prose(review.basis.describe())}. Sets: {prose(review.sets_source)}.",
        "\n".join(_question(question) for question in review.questions),
        *_section("Leaks", [_leak(review, leak, roles.get(leak.path, "")) for leak in review.unsigned_leaks]),
        *_section("Signed off", _signed_off(review)),
        *_section("Findings", [_finding(finding) for finding in review.findings]),
        *_section("Reviewer's notes", reviewers_notes),
        *_section("In bounds" if review.trusted else "Changed", [_change(change) for change in the_rest]),
        *_section("Writable, but untouched", [code(path) for path in review.untouched]),
        *_section("Edited before the seal, and not blamed", [code(path) for path in review.earlier_edits]),
        *_section("Notes", [prose(note) for note in notes]),
    ]
    if not review.analysed:
        blocks.append(f"The findings for these {count(len(review.changes), 'file')} had not loaded yet.")
    return "\n\n".join(blocks) + "\n"


def code(text: str) -> str:
    """A code span, inside which nothing is markup."""
    shown = visible(text)
    if not shown:
        return ""
    longest_run = max((len(run) for run in re.findall("`+", shown)), default=0)
    fence = "`" * (longest_run + 1)
    # A backtick would join the fence, and Markdown strips one space from each end, unless there is nothing else.
    if shown.strip("` ") != shown and shown.strip(" "):
        shown = f" {shown} "
    return f"{fence}{shown}{fence}"


def prose(text: str) -> str:
    """A sentence that may quote the repository. Its code spans stay, and each word that is not plain becomes one."""
    return _SPAN_OR_WORD.sub(lambda found: _safe_word(found[0]), visible(text))


def _safe_word(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    for pattern in (_SPAN_AND_PUNCTUATION, _WORD_AND_PUNCTUATION):
        if found := pattern.fullmatch(word):
            content, punctuation = found.groups()
            return f"{code(content)}{punctuation}"
    return ""


def _title(review: Review) -> str:
    title = f"## boundtui: `{review.verdict}`"
    if review.ticket:
        title += f" for {code(review.ticket)}"
    return title


def _goal(review: Review) -> list[str]:
    return [f"**Goal:** {prose(review.short_goal)}"] if review.short_goal else []


def _section(title: str, items: Sequence[str]) -> list[str]:
    """The blocks of a heading and its list; none if the list is empty."""
    if not items:
        return []
    return [f"### {title} ({len(items):,})", "\n".join(f"- {item}" for item in items)]


def _question(question: Question) -> str:
    line = f"{question.number}. {question.text} {_ANSWERS[question.answer]}"
    if question.answer != "not_reached":
        line += f": {prose(question.detail)}"
    return line


def _change(change: Change) -> str:
    if change.old_path:
        return f"{code(change.path)} renamed from {code(change.old_path)}"
    if change.new_path:
        return f"{code(change.path)} renamed to {code(change.new_path)}"
    return f"{code(change.path)} {change.status}"


def _leak(review: Review, leak: Change, role: str) -> str:
    sentences = [f"{_change(leak)}. {prose(leak.reason)}.", role, prose(ways_out(leak, review.bounds))]
    return " ".join(filter(None, sentences))


def _signed_off(review: Review) -> list[str]:
    items = []
    for change in review.changes:
        if approval := change.signed_off:
            signed = f"Signed off by {code(approval.by)}: {prose(approval.reason)}"
            items.append(f"{_change(change)}. {prose(change.reason)}. {signed}")
    return items


def _finding(finding: Finding) -> str:
    where = code(f"{finding.path}:{finding.line}")
    return f"**{finding.severity}** {where} {prose(finding.message)} ({code(finding.rule)})"


def _reviewers_notes(review: Review) -> list[str]:
    notes = [note for note in load_record(review).notes if not note.resolved]
    return [_reviewers_note(placed) for placed in place_notes(review, notes)]


def _reviewers_note(placed: PlacedNote) -> str:
    """The reviewer's own words stay Markdown, as they would in a comment."""
    where = code(placed.where) or "On the whole change:"
    if placed.caveats:
        where += f" ({'; '.join(placed.caveats)})"
    lines = [visible(line) for line in placed.note.text.strip().split("\n")]
    return f"{where} " + "\n  ".join(lines)
