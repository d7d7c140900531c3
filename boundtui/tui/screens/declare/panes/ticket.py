"""The pane with the ticket's goal, setup, checks and writable files."""

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll

from boundtui.reports.declare import inherited_rows
from boundtui.sets.bounds import SET_LETTERS
from boundtui.sets.ticket_edits import lets_tests_grow
from boundtui.text import visible
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.screens.declare.panes.panel import TextPanel
from boundtui.tui.widgets.listing import tail

_MOST_LISTED = 60


class TicketPane(VerticalScroll):
    """The ticket at a glance. The styles hide it on a short terminal."""

    BORDER_TITLE = "Ticket"

    def __init__(self, model: DeclareModel) -> None:
        super().__init__(id="ticket")
        self._model = model
        self._panel = TextPanel()

    def compose(self) -> ComposeResult:
        yield self._panel

    def redraw(self) -> None:
        palette = palette_of(self.app)
        self._panel.show(Group(self._details(palette), *self._writable_files(palette)), self.size.height)

    def _details(self, palette: Palette) -> Table:
        sets = self._model.sets.merged
        table = Table.grid(padding=(0, 1))
        table.add_column(style=palette.muted, no_wrap=True)
        table.add_column(overflow="fold")
        if sets.goal:
            table.add_row("goal", Text(visible(sets.goal)))
        else:
            table.add_row("goal", Text(f"none yet: {key_label(self, 'declare.ticket')} to edit", palette.faint))
        if sets.setup:
            table.add_row("setup", Text(visible(sets.setup)))
        for name, command in sets.checks.items():
            table.add_row("check", Text(visible(f"{name}: {command}")))
        if lets_tests_grow(sets, "extend_tests"):
            table.add_row("tests", "may grow")
        elif lets_tests_grow(sets, "new_tests"):
            table.add_row("tests", "may gain new cases")
        if team := self._model.sets.team:
            keys = ", ".join(dict.fromkeys(key for key, _ in inherited_rows(team)))
            table.add_row("inherits", Text(f"{keys or 'nothing'} ({key_label(self, 'declare.entries')} lists)"))
        return table

    def _writable_files(self, palette: Palette) -> list[Text]:
        if self._model.last_answered is None:
            return []
        survey = self._model.last_answered.survey
        width = max(20, self.size.width - 1)
        lines = [_file_line(path, "", width, palette) for path in survey.writable[:_MOST_LISTED]]
        lines += [_file_line(path, " new", width, palette) for path in survey.planned]
        if len(survey.writable) > _MOST_LISTED:
            lines.append(Text(f"and {len(survey.writable) - _MOST_LISTED:,} more", palette.muted))
        return lines


def _file_line(path: str, note: str, width: int, palette: Palette) -> Text:
    shortened = tail(visible(path), width - 2 - len(note))
    return Text.assemble((f"{SET_LETTERS['write']} {shortened}", palette.sets["write"]), (note, palette.muted))
