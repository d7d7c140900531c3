"""Everything behind the verdict, in full."""

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult

from boundtui.text import some, visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.dialogs import TextDialog
from boundtui.tui.widgets.fitting import Static
from boundtui.verdict.review import Review

_MOST_FINDINGS = 200


class Details(TextDialog):
    CSS_PATH = "../../dialogs.tcss"

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review

    def compose(self) -> ComposeResult:
        with self.box:
            self.box.border_title, self.box.border_subtitle = self._review.verdict, "j k scroll   esc back"
            yield Static(_grid(self._review, palette_of(self.app)))


def _grid(review: Review, palette: Palette) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    goal = review.sets.goal if review.sets else ""
    for label, text in (
        ("Verdict", review.summary),
        ("Next", review.next_action),
        ("Ticket", ": ".join(filter(None, (review.ticket, goal)))),
        ("Change", review.basis.describe()),
        ("Sets", review.sets_source),
        ("Untouched", some(review.untouched, 40)),
        ("Not blamed", review.earlier_edits and "Edited before the seal: " + some(review.earlier_edits, 200)),
        *(("Note", note) for note in review.notes),
    ):
        if text:
            grid.add_row(Text(label, palette.accent), Text(visible(text)))
    grid.add_row()
    styles = {"yes": palette.good, "no": palette.leak, "not_reached": palette.faint}
    for question in review.questions:
        answer = Text(f"{question.number} {question.answer.replace('not_reached', '-')}", styles[question.answer])
        grid.add_row(answer, Text.assemble(question.text, " ", (visible(question.detail), palette.muted)))
    if review.findings:
        grid.add_row()
    for finding in review.findings[:_MOST_FINDINGS]:
        mark = Text(f"{SEVERITY_MARKS[finding.severity]} {finding.severity}", palette.severities[finding.severity])
        place = visible(f"{finding.path}:{finding.line} ")
        grid.add_row(mark, Text.assemble((place, palette.muted), visible(finding.message)))
    if len(review.findings) > _MOST_FINDINGS:
        grid.add_row("", f"and {len(review.findings) - _MOST_FINDINGS:,} more, each beside its line in the diff")
    return grid
