"""A row for each branch, and a few lines about the one under the cursor."""

from typing import ClassVar

from rich.cells import set_cell_size
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget

from boundtui.findings.model import SEVERITIES
from boundtui.sets.location import ChooseSets
from boundtui.text import some, visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.screens.queue.entries import QueueRow
from boundtui.tui.screens.review.choosing import age
from boundtui.tui.widgets.listing import Listing, Parts, tail, width_of

_VERDICT, _FINDINGS, _NUMBERS = 17, 10, 20


class Branches(Listing[QueueRow]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter,l,right", "choose", "Open", id="queue.open", tooltip="Review the branch, without checking it out"
        )
    ]
    longest = 0  # of the names

    def _name_width(self, width: int) -> int:
        return max(10, min(self.longest, width - _VERDICT - _FINDINGS - _NUMBERS - 3))

    def heading(self) -> str:
        name = "Branch".ljust(self._name_width(self.scrollable_content_region.width - 1))
        return f"  {'Verdict':<{_VERDICT - 1}}{name}{'Leaks':>7}  {'Findings':<{_FINDINGS}}{'Files':>7}{'Age':>5}"

    def draw(self, item: QueueRow, width: int, palette: Palette) -> Parts:
        if item.verdict:
            verdict = item.verdict, palette.good if item.verdict == "D_BOUND_OK" else palette.warning
            verdict = (item.verdict, palette.leak) if item.verdict in ("D_LEAK", "D_SUSPECT") else verdict
        elif item.problem:
            verdict = "pick a ticket" if isinstance(item.problem, ChooseSets) else "no verdict", palette.warning
        else:
            verdict = "judging…", palette.faint
        severities = [finding.severity for finding in item.findings]
        findings: Parts = [
            (f"{SEVERITY_MARKS[name]}{severities.count(name)} ", palette.severities[name])
            for name in SEVERITIES
            if name in severities
        ]
        while width_of(findings) > _FINDINGS + 1:
            findings.pop()
        files = f"{item.reviewed}/{item.files}" if item.reviewed else str(item.files) if item.verdict else ""
        room = self._name_width(width)
        return [
            (f" {verdict[0]}".ljust(_VERDICT), verdict[1]),
            (set_cell_size(tail(visible(item.branch.name), room), room), None),
            (f"{len(item.leaks) or '':>7}  ", palette.leak),
            *findings,
            (
                files.rjust(_FINDINGS + 7 - width_of(findings)),
                palette.good if item.reviewed == item.files > 0 else None,
            ),
            (f"{age(item.branch.time):>5}  ", palette.muted),
            (visible(item.branch.subject) if width - room > 62 else "", palette.muted),
        ]


class Columns(Widget):
    def __init__(self, branches: Branches) -> None:
        super().__init__()
        self._branches = branches

    def render(self) -> Text:
        return Text(self._branches.heading(), palette_of(self.app).muted, no_wrap=True)


class About(Widget):
    def __init__(self, branches: Branches) -> None:
        super().__init__()
        self._branches = branches

    def render(self) -> Text:
        palette, entry = palette_of(self.app), self._branches.current
        if entry is None or entry.waiting:
            return Text(self._branches.empty if entry is None else "Not judged yet.", palette.muted)
        if isinstance(entry.problem, ChooseSets):
            return Text("There are several tickets, and a branch never chooses its own. Open it to pick one.")
        lines = [Text(visible(str(entry.problem or entry.summary)), palette.strong)]
        for finding in entry.findings[:2]:
            mark = (SEVERITY_MARKS[finding.severity] + " ", palette.severities[finding.severity])
            lines.append(Text.assemble(mark, (visible(finding.path) + " ", palette.muted), visible(finding.message)))
        if entry.leaks:
            lines.append(Text.assemble(("LEAK ", palette.leak), visible(some(entry.leaks))))
        for line in lines[1:]:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join(lines)
