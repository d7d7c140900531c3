"""Everything behind the verdict, in full."""

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult

from boundtui.findings import catalog
from boundtui.text import some, visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.widgets.dialogs import TextDialog
from boundtui.tui.widgets.fitting import Static
from boundtui.verdict.review import Approval, Review
from boundtui.verdict.ways_out import paths_by_ways_out

_MOST_FINDINGS = 200


class VerdictDetails(TextDialog):
    """What was judged, the four answers, and the findings."""

    def __init__(self, review: Review) -> None:
        super().__init__(review.verdict)
        self._review = review

    def compose_body(self) -> ComposeResult:
        palette = palette_of(self.app)
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        _add_overview(table, self._review, palette)
        table.add_row()
        _add_answers(table, self._review, palette)
        if self._review.findings:
            table.add_row()
            _add_findings(table, self._review, palette)
        yield Static(table)


def _add_overview(table: Table, review: Review, palette: Palette) -> None:
    rows = [
        ("Verdict", review.summary),
        ("Next", review.next_action),
        ("Ticket", ": ".join(filter(None, (review.ticket, review.goal)))),
        ("Change", review.basis.describe()),
        ("Sets", review.sets_source),
        ("Untouched", some(review.untouched, 40)),
    ]
    paths_by_approval: dict[Approval, list[str]] = {}
    for change in review.changes:
        if change.signed_off:
            paths_by_approval.setdefault(change.signed_off, []).append(change.path)
    if review.earlier_edits:
        rows.append(("Not blamed", f"Edited before the seal: {some(review.earlier_edits, 200)}"))
    for advice, paths in paths_by_ways_out(review.changes, review.bounds).items():
        rows.append(("Ways out", f"For {some(paths, 2)}: {advice}"))
    for approval, paths in paths_by_approval.items():
        rows.append(("Signed off", f"{some(paths, 40)}, by {approval.by}: {approval.reason}"))
    rows.extend(("Note", note) for note in review.notes)
    for label, text in rows:
        if text:
            table.add_row(Text(label, palette.accent), Text(visible(text)))


def _add_answers(table: Table, review: Review, palette: Palette) -> None:
    styles = {"yes": palette.good, "no": palette.leak, "not_reached": palette.faint}
    for question in review.questions:
        word = "-" if question.answer == "not_reached" else question.answer
        answer = Text(f"{question.number} {word}", styles[question.answer])
        table.add_row(answer, Text.assemble(question.text, " ", (visible(question.detail), palette.muted)))


def _add_findings(table: Table, review: Review, palette: Palette) -> None:
    """Each finding, and under the first of each rule, why that rule matters."""
    explained = set()
    for finding in review.findings[:_MOST_FINDINGS]:
        mark = Text(f"{SEVERITY_MARKS[finding.severity]} {finding.severity}", palette.severities[finding.severity])
        place = visible(f"{finding.path}:{finding.line} ")
        table.add_row(mark, Text.assemble((place, palette.muted), visible(finding.message)))
        if finding.rule not in explained:
            explained.add(finding.rule)
            rule = catalog.RULES[finding.rule]
            table.add_row("", Text(f"{rule.title}. {rule.why}", palette.muted))
    if len(review.findings) > _MOST_FINDINGS:
        table.add_row("", f"and {len(review.findings) - _MOST_FINDINGS:,} more, each beside its line in the diff")
