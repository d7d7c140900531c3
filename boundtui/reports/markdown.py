"""A review to paste into a pull request, or to hand back to the agent."""

import re
from collections.abc import Iterator, Sequence

from boundtui.errors import BoundError
from boundtui.session.notes import load_notes
from boundtui.text import count, visible
from boundtui.verdict.review import Change, Review

_ANSWERS = {"yes": "yes", "no": "**no**", "not_reached": "not reached"}
# Any word but a plain one could be markup, a link, a mention or an emoji.
_PLAIN_WORD = re.compile(r"""[("']?[A-Za-z0-9]+(?:[-',][A-Za-z0-9]+)*["')]*[.,:;?]?|""")


def code(text: str) -> str:
    """A code span, inside which nothing is markup."""
    shown = visible(text)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    pad = " " if shown.strip("` ") != shown else ""
    return f"{fence}{pad}{shown}{pad}{fence}" if shown else ""


def prose(text: str) -> str:
    """A sentence that may quote the repository. Its code spans stay; other words that are not plain join them."""

    def word(found: re.Match[str]) -> str:
        if _PLAIN_WORD.fullmatch(found[0]):
            return found[0]
        quoted = re.fullmatch(r"`([^`]+)`([.,:;]?)|(.+?)([.,:;]?)", found[0])
        return code(quoted[1] or quoted[3]) + (quoted[2] or quoted[4] or "") if quoted else ""

    return re.sub(r"`[^`]+`[.,:;]?(?= |$)|[^ ]+", word, visible(text))


def render(review: Review) -> str:
    return "\n\n".join(_blocks(review)) + "\n"


def _blocks(review: Review) -> Iterator[str]:
    yield f"## boundtui: `{review.verdict}`" + (f" for {code(review.ticket)}" if review.ticket else "")
    yield f"{prose(review.summary)}\n\n**Next:** {prose(review.next_action)}"
    yield f"Mode: {prose(review.basis.describe())}. Sets: {prose(review.sets_source)}."
    yield "\n".join(
        f"{one.number}. {one.text} {_ANSWERS[one.answer]}" + (f": {prose(one.detail)}" * (one.answer != "not_reached"))
        for one in review.questions
    )
    yield from _section("Leaks", [f"{_change(change)}. {prose(change.reason)}" for change in review.leaks])
    yield from _section(
        "Findings",
        [
            f"**{one.severity}** {code(f'{one.path}:{one.line}')} {prose(one.message)} ({code(one.rule)})"
            for one in review.findings
        ],
    )
    notes = list(review.notes)
    try:
        yield from _section("Reviewer's notes", _reviewers_notes(review))
    except BoundError as error:
        notes.append(str(error))
    others = [_change(change) for change in review.changes if not change.leak]
    yield from _section("In bounds" if review.trusted else "Changed", others)
    yield from _section("Writable, but untouched", [code(path) for path in review.untouched])
    yield from _section("Edited before the seal, and not blamed", [code(path) for path in review.earlier_edits])
    yield from _section("Notes", [prose(note) for note in notes])
    if not review.analysed:
        yield f"The findings for these {count(len(review.changes), 'file')} had not loaded yet."


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield f"### {title} ({len(items):,})"
        yield "\n".join(f"- {item}" for item in items)


def _change(change: Change) -> str:
    if change.old_path or change.new_path:
        other = f"from {code(change.old_path)}" if change.old_path else f"to {code(change.new_path or '')}"
        return f"{code(change.path)} renamed {other}"
    return f"{code(change.path)} {change.status}"


def _reviewers_notes(review: Review) -> list[str]:
    """The reviewer's own words are Markdown, as they would be in a comment."""
    signatures = {change.path: change.signature for change in review.changes}
    items = []
    for note in load_notes(review).notes:
        remarks = ["removed line"] * (note.side == "old")
        remarks += ["the file has changed since"] * (signatures.get(note.path, "") != note.signature)
        where = code(f"{note.path}:{note.line}") + (f" ({'; '.join(remarks)})" if remarks else "")
        items.append(f"{where} " + "\n  ".join(map(visible, note.text.strip().split("\n"))))
    return items
