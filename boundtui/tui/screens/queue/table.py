"""The queue's widgets: a row for each branch, and a few lines about the one under the cursor."""

from typing import ClassVar

from rich.cells import set_cell_size
from rich.style import Style
from rich.text import Text
from textual.binding import BindingType
from textual.widget import Widget

from boundtui.findings.model import SEVERITIES
from boundtui.sets.location import ChooseSets
from boundtui.text import some, visible
from boundtui.tui.common.keys import bind
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.screens.queue.rows import QueueRow
from boundtui.tui.screens.review.choosing import age
from boundtui.tui.widgets.listing import Listing, Parts, tail, width_of

# The widths of the columns. The branch's name takes what is left.
_VERDICT = 17
_LEAKS = 7
_FINDINGS = 10
_FILES = 7
_AGE = 5
_ALL_BUT_THE_NAME = _VERDICT + _LEAKS + _FINDINGS + _FILES + _AGE + 4  # with the gaps between them
_SUBJECT_FROM = 13  # spare cells, from which the last commit's subject is shown too


class BranchTable(Listing[QueueRow]):
    """The branches, each with its verdict and its numbers."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("queue.open", "enter,l,right", "choose", "Open", "Review the branch, without checking it out", show=True)
    ]
    longest_name = 0

    def _name_width(self, width: int) -> int:
        return max(10, min(self.longest_name, width - _ALL_BUT_THE_NAME))

    def headings(self) -> str:
        """The names of the columns, lined up with the rows."""
        verdict = "  Verdict".ljust(_VERDICT + 1)
        name = "Branch".ljust(self._name_width(self.scrollable_content_region.width - 1))
        return f"{verdict}{name}{'Leaks':>{_LEAKS}}  {'Findings':<{_FINDINGS}}{'Files':>{_FILES}}{'Age':>{_AGE}}"

    def draw(self, item: QueueRow, width: int, palette: Palette) -> Parts:
        verdict, verdict_style = _verdict_cell(item, palette)
        name_width = self._name_width(width)
        findings = _findings_cell(item, palette)
        files, files_style = _files_cell(item, palette)
        parts: Parts = [
            (f" {verdict}".ljust(_VERDICT), verdict_style),
            (set_cell_size(tail(visible(item.branch.name), name_width), name_width), None),
            (f"{len(item.leaks) or '':>{_LEAKS}}  ", palette.leak),
            *findings,
            (files.rjust(_FINDINGS + _FILES - width_of(findings)), files_style),
            (f"{age(item.branch.time):>{_AGE}}  ", palette.muted),
        ]
        if width - name_width - _ALL_BUT_THE_NAME >= _SUBJECT_FROM:
            parts.append((visible(item.branch.subject), palette.muted))
        return parts


def _verdict_cell(row: QueueRow, palette: Palette) -> tuple[str, Style]:
    if row.verdict in ("D_BOUND_OK", "D_SIGNED_OFF"):
        return row.verdict, palette.good
    if row.verdict in ("D_LEAK", "D_SUSPECT"):
        return row.verdict, palette.leak
    if row.verdict:
        return row.verdict, palette.warning
    if isinstance(row.problem, ChooseSets):
        return "pick a ticket", palette.warning
    if row.problem:
        return "no verdict", palette.warning
    return "judging…", palette.faint


def _findings_cell(row: QueueRow, palette: Palette) -> Parts:
    """How many findings there are of each severity, for as many severities as fit."""
    severities = [finding.severity for finding in row.findings]
    parts: Parts = []
    for severity in SEVERITIES:
        if number := severities.count(severity):
            parts.append((f"{SEVERITY_MARKS[severity]}{number} ", palette.severities[severity]))
    while width_of(parts) > _FINDINGS + 1:
        parts.pop()
    return parts


def _files_cell(row: QueueRow, palette: Palette) -> tuple[str, Style | None]:
    if row.reviewed:
        return f"{row.reviewed}/{row.files}", palette.good if row.reviewed == row.files else None
    return str(row.files) if row.verdict else "", None


class BranchHeadings(Widget):
    """The line above the table, which stays as the table scrolls."""

    def __init__(self, table: BranchTable) -> None:
        super().__init__()
        self._table = table

    def render(self) -> Text:
        return Text(self._table.headings(), palette_of(self.app).muted, no_wrap=True)


class BranchSummary(Widget):
    """The verdict on the branch under the cursor in a sentence, its first findings, and its leaks."""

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
        if isinstance(row.problem, ChooseSets):
            return Text("There are several tickets, and a branch never chooses its own. Open it to pick one.")
        details = []
        for finding in row.findings[:2]:
            mark = (SEVERITY_MARKS[finding.severity] + " ", palette.severities[finding.severity])
            details.append(Text.assemble(mark, (visible(finding.path) + " ", palette.muted), visible(finding.message)))
        if row.leaks:
            details.append(Text.assemble(("LEAK ", palette.leak), visible(some(row.leaks))))
        for line in details:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join([Text(visible(str(row.problem or row.summary)), palette.strong), *details])
