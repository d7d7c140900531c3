"""The screen before the seal: the file that will be written and the agent's brief; then the seal, and what is next."""

from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.signal import Signal
from textual.widgets import ProgressBar

from boundtui.errors import BoundError
from boundtui.reports.declare import changing_tests_note, inherited_lines
from boundtui.session.brief import brief
from boundtui.session.declare import STEPS
from boundtui.sets.file import dump_sets
from boundtui.text import count, decode, visible, visible_lines
from boundtui.tui.app import BoundApp
from boundtui.tui.common.external import copy_with_tool
from boundtui.tui.common.jobs import Jobs, current_job
from boundtui.tui.common.keys import MOVES, bind, key_label
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.model.sealing import ChangedOnDisk, SealSummary, seal_draft
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.title import TitleBar

AfterSeal = Literal["sealed", "review"]  # leave the app, or go on to review the open session

_SEAL_JOB = "seal"
_MOST_NOTES = 3
_MOST_WARNINGS = 6  # more would push the panes off 24 rows


class SealPreview(Screen[AfterSeal | None]):
    """Show what sealing will do, and seal. It closes with None if the user goes back instead.

    The brief names the consumers of the write set, so it is drawn again whenever `neighbours_found` is published.
    """

    CSS_PATH = "declare.tcss"
    AUTO_FOCUS = "#file"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("seal.confirm", "enter", "seal", "Write and seal", "Write the sets file and seal it", show=True),
        bind("seal.done", "enter", "leave('sealed')", "Done", "Once sealed, leave boundtui", show=True),
        bind("seal.copy", "y", "copy", "Copy the brief", "Copy the brief for the agent", show=True),
        bind("seal.watch", "v", "leave('review')", "Watch", "Once sealed, watch the agent's change", show=True),
        bind("seal.other_pane", "tab", "app.focus_next", "Other pane", "Scroll the other pane", show=True),
        bind("seal.back", "escape", "back", "Back", "Back to the tree, with nothing written", show=True),
        *MOVES,
    ]

    def __init__(self, model: DeclareModel, neighbours_found: Signal[None]) -> None:
        super().__init__()
        self._model = model
        self._neighbours_found = neighbours_found
        self._jobs = Jobs(self)
        self._is_sealed = False
        self._title_bar = TitleBar("declare")
        self._summary = Static(id="summary")
        self._progress = ProgressBar(len(STEPS), show_eta=False, show_percentage=False)
        self._brief_view = Static()

    @property
    def brief(self) -> str:
        return brief(self._model.sets.merged, self._model.neighbours.consumers)

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._summary
        yield self._progress
        with Horizontal(id="panes"):
            with VerticalScroll(id="file") as pane:
                pane.border_title = Text(visible(str(self._model.files.location)))
                yield Static(self._file_text())
            with VerticalScroll(id="brief") as pane:
                pane.border_title = "The brief for the agent"
                yield self._brief_view
        yield Hints()

    def on_mount(self) -> None:
        self._title_bar.describe(self._model.sets.ticket, "preview, not sealed")
        self._summary.update(self._what_sealing_does())
        self._draw_brief()
        self._neighbours_found.subscribe(self, lambda _: self._draw_brief())

    def on_unmount(self) -> None:
        self._jobs.wait(_SEAL_JOB)  # so that the exit code and the closing message tell how a seal under way ended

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

    def _what_sealing_does(self) -> Text:
        model = self._model
        warning = palette_of(self.app).warning
        if model.draft.base is None:
            verb = "writes"
        elif model.draft.base.plain() == model.sets.plain():
            verb = "keeps"
        else:
            verb = "rewrites"
        lines = [Text(f"Sealing {verb} the sets file, and records every file as it is now.")]
        if not model.sets.write:
            lines.append(Text("The write set is empty: any change at all will be a leak.", warning))
        if model.answered and (note := changing_tests_note(model.bounds, model.answered.survey.writable)):
            lines.append(Text(visible(note), warning))
        notes = model.answered.survey.notes if model.answered else []
        warnings = model.answered.survey.warnings if model.answered else []
        shown = max(_MOST_NOTES, len(warnings[:_MOST_WARNINGS]))
        lines += [Text(visible(note), warning) for note in notes[:shown]]
        if len(notes) > shown:
            lines.append(Text(f"And {count(len(notes) - shown, 'more note')}."))
        return Text("\n").join(lines)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("seal", "back"):
            return not self._is_sealed and not self._jobs.is_running(_SEAL_JOB)
        if action == "leave":
            return self._is_sealed
        return True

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

    def action_back(self) -> None:
        self.dismiss(None)

    def action_leave(self, outcome: AfterSeal) -> None:
        self.dismiss(outcome)

    def action_seal(self) -> None:
        self._jobs.start(partial(self._seal, self.app), self._sealed, self._not_sealed, kind=_SEAL_JOB)
        self._show_step(STEPS[0])
        self._progress.display = True
        self.refresh_bindings()

    def _seal(self, app: object) -> SealSummary:
        """The job. It tells the app of the seal itself, since its callback is never called if the user quits."""

        def report(step: str) -> None:
            current_job().report(partial(self._show_step, step))

        summary = seal_draft(self._model.files, self._model.draft, report)
        if isinstance(app, BoundApp):
            app.sealed = True
            app.exit_messages += [summary.headline, *summary.lines, summary.advice]
        return summary

    def _show_step(self, step: str) -> None:
        self._summary.update(f"{step}…")
        self._progress.update(progress=STEPS.index(step) + 0.5)

    def _sealed(self, summary: SealSummary) -> None:
        palette = palette_of(self.app)
        self._is_sealed = True
        self._title_bar.describe(self._model.sets.ticket, "sealed")
        headline = summary.headline.removeprefix("Sealed ")  # the badge says it
        first = Text.assemble((" SEALED ", palette.good_badge), " ", (headline, palette.strong))
        self._show_result(first, *map(Text, summary.lines), Text(summary.advice, palette.muted))

    def _not_sealed(self, error: BoundError) -> None:
        palette = palette_of(self.app)
        remedy = error.remedy
        if isinstance(error, ChangedOnDisk):
            self._model.draft.rebase(error.on_disk)
            seal_key = key_label(self, "seal.confirm")
            undo_key = self._model.key_label("declare.undo")
            remedy = f"Press {seal_key} to replace it; or go back and press {undo_key} to take its sets."
        first = Text.assemble((" NOT SEALED ", palette.bad_badge), " ", (visible(error.message), palette.strong))
        self._show_result(first, Text(visible(remedy)))

    def _show_result(self, *lines: Text) -> None:
        self._summary.update(Text("\n").join(lines))
        self._progress.display = False
        self.refresh_bindings()
