"""What the screens before a seal and before a signature share: the ticket, and the agent's brief."""

from functools import partial
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.signal import Signal
from textual.widgets import ProgressBar

from boundtui.reports.declare import changing_tests_note, inherited_lines
from boundtui.session.brief import brief
from boundtui.sets.file import dump_sets
from boundtui.text import count, decode, visible, visible_lines
from boundtui.tui.common.external import copy_with_tool
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.title import TitleBar

Outcome = TypeVar("Outcome")

COPY_BRIEF = bind("seal.copy", "y", "copy", "Copy the brief", "Copy the brief for the agent", show=True)
OTHER_PANE = bind("seal.other_pane", "tab", "app.focus_next", "Other pane", "Scroll the other pane", show=True)

_MOST_NOTES = 3
_MOST_WARNINGS = 6  # more would push the panes off 24 rows


class TicketPreview(Screen[Outcome]):
    """A summary and a progress bar of `steps`, above the ticket's file and the brief.

    The brief names the consumers of the write set, so it and the warnings are drawn again whenever
    `neighbours_found` is published.
    """

    CSS_PATH = "declare.tcss"
    AUTO_FOCUS = "#file"
    SEALS: ClassVar[bool] = False

    def __init__(self, model: DeclareModel, neighbours_found: Signal[None], file_title: str, steps: int | None) -> None:
        super().__init__()
        self._model = model
        self._neighbours_found = neighbours_found
        self._file_title = file_title
        self._jobs = Jobs(self)
        self._title_bar = TitleBar("declare")
        self._summary = Static(id="summary")
        self._progress = ProgressBar(steps, show_eta=False, show_percentage=False)
        self._brief_view = Static()
        self._proposal: Text | None = None  # what the summary says, for as long as it has the warnings below it

    @property
    def brief(self) -> str:
        return brief(self._model.sets.merged, self._model.neighbours.consumers)

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._summary
        yield self._progress
        with Horizontal(id="panes"):
            with VerticalScroll(id="file") as pane:
                pane.border_title = Text(visible(self._file_title))
                yield Static(self._file_text())
            with VerticalScroll(id="brief") as pane:
                pane.border_title = "The brief for the agent"
                yield self._brief_view
        yield Hints()

    def on_mount(self) -> None:
        self._draw_brief()
        self._neighbours_found.subscribe(self, lambda _: self._follow_model())

    def _follow_model(self) -> None:
        self._draw_brief()
        if self._proposal:
            self._show_proposal(self._proposal)

    def _show_proposal(self, proposal: Text) -> None:
        """Say what confirming will do, above the warnings. Some of those may arrive later."""
        self._show_result(proposal, *self._warnings())
        self._proposal = proposal

    def _file_text(self) -> Text:
        text = Text(visible_lines(decode(dump_sets(self._model.sets)).rstrip()))
        text.highlight_regex(r'(?m)^ +"[^"]*":', palette_of(self.app).accent)
        if team := self._model.sets.team:
            text.append("\n\n" + "\n".join(map(visible, inherited_lines(team))), palette_of(self.app).muted)
        return text

    def _draw_brief(self) -> None:
        palette = palette_of(self.app)
        text = Text(visible_lines(self.brief.rstrip()))
        text.highlight_regex(r"(?m)^# .*", palette.strong)
        text.highlight_regex(r"(?m)^- .*", palette.accent)
        self._brief_view.update(text)

    def _warnings(self) -> list[Text]:
        model = self._model
        warning = palette_of(self.app).warning
        lines = []
        if not model.sets.write:
            lines.append(Text("The write set is empty: any change at all will be a leak.", warning))
        if model.answered and (note := changing_tests_note(model.bounds, model.answered.survey.writable)):
            lines.append(Text(visible(note), warning))
        lines += [Text(visible(line), warning) for line in self._write_set_warnings()]
        notes = model.answered.survey.notes if model.answered else []
        warnings = model.answered.survey.warnings if model.answered else []
        shown = max(_MOST_NOTES, len(warnings[:_MOST_WARNINGS]))
        lines += [Text(visible(note), warning) for note in notes[:shown]]
        if len(notes) > shown:
            lines.append(Text(f"And {count(len(notes) - shown, 'more note')}."))
        return lines

    def _write_set_warnings(self) -> list[str]:
        warnings = self._model.warnings
        if warnings is None:
            return []
        lines = [f"{overlap}." for overlap in self._model.overlaps(sealing=self.SEALS)]
        lines += [f"{partner}, which would leak." for partner in self._model.partners]
        lines += filter(None, [warnings.trouble])
        if len(lines) > _MOST_NOTES:
            return [*lines[: _MOST_NOTES - 1], f"And {count(len(lines) - _MOST_NOTES + 1, 'more warning')}."]
        return lines

    def _show_result(self, *lines: Text) -> None:
        self._proposal = None
        self._summary.update(Text("\n").join(lines))
        self._progress.display = False
        self.refresh_bindings()

    def action_move(self, step: int) -> None:
        if self.focused:
            self.focused.scroll_relative(y=step, animate=False)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.query_one("#file").size.height * pages))

    def action_end(self, step: int) -> None:
        if self.focused:
            self.action_move(step * self.focused.virtual_size.height)

    def action_copy(self) -> None:
        text = self.brief
        self.app.copy_to_clipboard(text)
        self._jobs.start(partial(copy_with_tool, text), self._copied)

    def _copied(self, by_desktop_tool: bool) -> None:
        if by_desktop_tool:
            say(self, "Copied the brief.")
        else:
            say(self, "Sent to the terminal's clipboard. `boundtui brief` prints it too.")
