"""A review for a terminal or a log."""

from collections.abc import Iterator, Sequence

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import count, some, visible
from boundtui.verdict.review import Change, Question, Review

_ANSWERS = {"yes": "yes", "no": "NO ", "not_reached": " - "}
_RED, _GREEN, _YELLOW, _BOLD = "1;31", "1;32", "33", "1"


def render(review: Review, *, colour: bool = False) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{visible(text)}\x1b[0m" if colour and style else visible(text)

    return "".join(paint(text, style) + "\n" for text, style in _lines(review))


def question_lines(questions: Sequence[Question]) -> list[str]:
    return [
        f"  {one.number} {_ANSWERS[one.answer]}  {one.text}" + ("" if one.answer == "not_reached" else f" {one.detail}")
        for one in questions
    ]


def _lines(review: Review) -> Iterator[tuple[str, str]]:
    yield f"{review.verdict}  {review.summary}", _GREEN if review.ok else _RED
    yield f"Next: {review.next_action}", ""
    yield "", ""
    if review.ticket:
        yield f"  Ticket  {review.ticket}", ""
    yield f"  Mode    {review.basis.describe()}", ""
    yield f"  Sets    {review.sets_source}", ""
    yield "", ""
    yield from ((line, "") for line in question_lines(review.questions))
    if review.findings:
        yield from _heading(f"FINDINGS ({len(review.findings)})", _BOLD)
    for finding in review.findings:
        line = f"  {finding.severity:<6}  {finding.path}:{finding.line}  {finding.message} [{finding.rule}]"
        yield line, _YELLOW if finding.severity == "high" else ""
    groups: dict[str, list[Change]] = {}
    for change in review.changes:
        groups.setdefault(change.group, []).append(change)
    width = min(max((len(change.path) for change in review.changes), default=0), 48)
    for group, changes in groups.items():
        yield from _heading(f"{group} ({len(changes)})", _RED if changes[0].leak else _BOLD)
        for change in changes:
            row = f"  {SET_LETTERS[change.set]} {change.status:<8}  {change.path:<{width}}  {_about(change)}"
            yield row.rstrip(), ""
    if review.untouched and review.changes:
        yield from _heading(f"Writable, but untouched: {some(review.untouched, 12)}", "")
    if review.earlier_edits:
        yield from _heading(f"Edited before the seal, and not blamed ({count(len(review.earlier_edits), 'file')}):", "")
        yield from ((f"  {path}", "") for path in review.earlier_edits)
    if review.notes:
        yield "", ""
        yield from ((f"Note: {note}", "") for note in review.notes)


def _heading(text: str, style: str) -> list[tuple[str, str]]:
    return [("", ""), (text, style)]


def _about(change: Change) -> str:
    parts = [change.reason] if change.group not in ("CHANGED", "WRITE SET") else []
    parts += [f"renamed from {change.old_path}"] if change.old_path else []
    parts += [f"renamed to {change.new_path}"] if change.new_path else []
    return "; ".join(parts)
