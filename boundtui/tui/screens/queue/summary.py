"""A few lines about the branch under the cursor."""

from collections.abc import Iterator

from rich.text import Text
from textual.widget import Widget

from boundtui.github.pulls import PullRequest
from boundtui.session.queue.rows import QueueRow
from boundtui.session.queue.tickets import ticket_name, ticket_named_like
from boundtui.text import count, some, visible
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.screens.queue.table import BranchTable


class BranchSummary(Widget):
    """The ticket and its goal, the verdict in a sentence, what is new, and the leaks, findings and files."""

    def __init__(self, table: BranchTable) -> None:
        super().__init__()
        self._table = table

    def render(self) -> Text:
        palette = palette_of(self.app)
        row = self._table.current
        if row is None:
            return Text(self._table.empty, palette.muted)
        if row.waiting:
            return Text("Not judged yet.", palette.muted)
        if row.problem:
            return Text(visible(str(row.problem)), palette.strong)
        lines = [*self._about_verdict(row, palette), *_about_files(row, palette)]
        if isinstance(row.branch, PullRequest) and row.branch.description.strip():
            lines.append(Text(visible(" ".join(row.branch.description[:1000].split())), palette.muted))
        if row.verdict == "A_DECLARE_SETS" and row.state != "merged" and not row.needs_ticket:
            lines.append(Text(visible(row.summary), palette.muted))
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join(lines)

    def _about_verdict(self, row: QueueRow, palette: Palette) -> Iterator[Text]:
        if row.ticket or row.goal:
            picked = " (your pick)" if row.picked else ""
            yield Text.assemble((visible(row.ticket), palette.accent), f"{picked}  {visible(row.goal)}")
        if row.stacked_on:
            yield Text(visible(f"Merge {row.stacked_on} first: this is only what is stacked on it."), palette.warning)
        if row.state == "merged":
            yield Text("The base has all of this change.", palette.strong)
        elif row.needs_ticket:
            alike = ticket_named_like(row.branch.label, row.choices)
            question = f"Was it made for {visible(ticket_name(alike))}?" if alike else "Its ticket is not known."
            yield Text(f"{question} Press {key_label(self, 'queue.ticket')} to pick one.", palette.strong)
        elif row.verdict != "A_DECLARE_SETS":
            yield Text(visible(row.summary), palette.strong)
        standing = row.standing
        if standing.decision and standing.decision.message:
            yield Text.assemble(("You wrote: ", palette.muted), visible(" ".join(standing.decision.message.split())))
        elif standing.news and not standing.decision:
            yield Text.assemble(("Since you looked: ", palette.muted), ", ".join(standing.news))


def _about_files(row: QueueRow, palette: Palette) -> Iterator[Text]:
    if row.leaks:
        yield Text.assemble(("LEAK ", palette.leak), visible(some(row.leaks)))
    elif row.paths:
        yield Text.assemble((f"{count(len(row.paths), 'file')}: ", palette.muted), visible(some(row.paths, 8)))
    for finding in row.findings[:2]:
        mark = (SEVERITY_MARKS[finding.severity] + " ", palette.severities[finding.severity])
        yield Text.assemble(mark, (visible(finding.path) + " ", palette.muted), visible(finding.message))
