"""A review for a terminal or a log."""

from collections.abc import Sequence
from typing import NamedTuple

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import count, some, visible
from boundtui.verdict.review import Change, Question, Review
from boundtui.verdict.ways_out import paths_by_ways_out
from boundtui.verify.stored_roles import stored_roles

_ANSWERS = {"yes": "yes", "no": "NO ", "not_reached": " - "}
_WIDEST_PATH_COLUMN = 48

_PLAIN = ""
_BOLD = "1"
_RED = "1;31"
_GREEN = "1;32"
_YELLOW = "33"


class _StyledLine(NamedTuple):
    """A line of the report, with its ANSI style."""

    text: str
    style: str = _PLAIN

    def render(self, colour: bool) -> str:
        if colour and self.style:
            return f"\x1b[{self.style}m{visible(self.text)}\x1b[0m\n"
        return f"{visible(self.text)}\n"


_Paragraph = list[_StyledLine]


def render(review: Review, *, colour: bool = False) -> str:
    paragraphs = [
        [_StyledLine(line, _BOLD) for line in signed_ticket_lines(review)],
        _verdict(review),
        _context(review),
        [_StyledLine(line) for line in question_lines(review.questions)],
        _findings(review),
        *_change_groups(review),
        _untouched(review),
        _earlier_edits(review),
        [_StyledLine(f"Note: {note}") for note in review.notes],
    ]
    rendered = []
    for paragraph in paragraphs:
        if paragraph:
            rendered.append("".join(line.render(colour) for line in paragraph))
    return "\n".join(rendered)


def question_lines(questions: Sequence[Question]) -> list[str]:
    """A line for each question, with its answer."""
    lines = []
    for question in questions:
        line = f"  {question.number} {_ANSWERS[question.answer]}  {question.text}"
        if question.answer != "not_reached":
            line += f" {question.detail}"
        lines.append(line)
    return lines


def signed_ticket_lines(review: Review) -> list[str]:
    """What a report leads with: an agent names its own branch, so the branch could carry another open ticket."""
    return [f"Ticket {review.ticket_and_goal}"] if review.signed_ticket else []


def _verdict(review: Review) -> _Paragraph:
    return [
        _StyledLine(f"{review.verdict}  {review.summary}", _GREEN if review.passed else _RED),
        _StyledLine(f"Next: {review.next_action}"),
    ]


def _context(review: Review) -> _Paragraph:
    lines = []
    if review.ticket and not review.signed_ticket:
        lines.append(_StyledLine(f"  Ticket  {review.ticket_and_goal}"))
    lines.append(_StyledLine(f"  Mode    {review.basis.describe()}"))
    lines.append(_StyledLine(f"  Sets    {review.sets_source}"))
    return lines


def _findings(review: Review) -> _Paragraph:
    if not review.findings:
        return []
    lines = [_StyledLine(f"FINDINGS ({len(review.findings)})", _BOLD)]
    for finding in review.findings:
        text = f"  {finding.severity:<6}  {finding.path}:{finding.line}  {finding.message} [{finding.rule}]"
        lines.append(_StyledLine(text, _YELLOW if finding.severity == "high" else _PLAIN))
    return lines


def _change_groups(review: Review) -> list[_Paragraph]:
    groups: dict[str, list[Change]] = {}
    for change in review.changes:
        groups.setdefault(change.group, []).append(change)
    longest_path = max((len(change.path) for change in review.changes), default=0)
    width = min(longest_path, _WIDEST_PATH_COLUMN)

    roles = {path: leak.role for path, leak in stored_roles(review).items()}

    paragraphs = []
    for group, changes in groups.items():
        heading = _StyledLine(f"{group} ({len(changes)})", _RED if changes[0].is_unsigned_leak else _BOLD)
        rows = [_change_row(change, width, roles.get(change.path)) for change in changes]
        paragraphs.append([heading, *rows, *_ways_out(review, changes)])
    return paragraphs


def _change_row(change: Change, path_width: int, role: str | None) -> _StyledLine:
    details = []
    if change.group not in ("CHANGED", "WRITE SET"):
        details.append(change.reason)
    if role:
        details.append(f"role: {role}")
    if change.old_path:
        details.append(f"renamed from {change.old_path}")
    if change.new_path:
        details.append(f"renamed to {change.new_path}")
    if change.signed_off:
        details.append(change.signed_off.describe())
    row = f"  {SET_LETTERS[change.set]} {change.status:<8}  {change.path:<{path_width}}  {'; '.join(details)}"
    return _StyledLine(row.rstrip())


def _ways_out(review: Review, changes: Sequence[Change]) -> _Paragraph:
    paths_by_advice = paths_by_ways_out(changes, review.bounds)
    return [_StyledLine(f"  For {some(paths, 2)}: {advice}") for advice, paths in paths_by_advice.items()]


def _untouched(review: Review) -> _Paragraph:
    if not review.untouched or not review.work:
        return []
    return [_StyledLine(f"Writable, but untouched: {some(review.untouched, 12)}")]


def _earlier_edits(review: Review) -> _Paragraph:
    if not review.earlier_edits:
        return []
    heading = _StyledLine(f"Edited before the seal, and not blamed ({count(len(review.earlier_edits), 'file')}):")
    return [heading, *(_StyledLine(f"  {path}") for path in review.earlier_edits)]
