"""The screen before the seal: the file that will be written and the agent's brief; then the seal, and what is next."""

from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual.binding import BindingType
from textual.signal import Signal

from boundtui.errors import BoundError
from boundtui.session.declare import STEPS
from boundtui.text import visible
from boundtui.tui.app import BoundApp
from boundtui.tui.common.jobs import current_job
from boundtui.tui.common.keys import MOVES, bind, key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.model.sealing import ChangedOnDisk, SealSummary, seal_draft
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.screens.declare.ticket_preview import COPY_BRIEF, OTHER_PANE, TicketPreview

AfterSeal = Literal["sealed", "review"]  # leave the app, or go on to review the open session

_SEAL_JOB = "seal"


class SealPreview(TicketPreview[AfterSeal | None]):
    """Show what sealing will do, and seal. It closes with None if the user goes back instead."""

    SEALS = True
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("seal.confirm", "enter", "seal", "Write and seal", "Write the sets file and seal it", show=True),
        bind("seal.done", "enter", "leave('sealed')", "Done", "Once sealed, leave boundtui", show=True),
        COPY_BRIEF,
        bind("seal.watch", "v", "leave('review')", "Watch", "Once sealed, watch the agent's change", show=True),
        OTHER_PANE,
        bind("seal.back", "escape", "back", "Back", "Back to the tree, with nothing written", show=True),
        *MOVES,
    ]

    def __init__(self, model: DeclareModel, neighbours_found: Signal[None]) -> None:
        super().__init__(model, neighbours_found, str(model.files.location), len(STEPS))
        self._is_sealed = False

    def on_mount(self) -> None:
        self._title_bar.describe(self._model.sets.ticket, "preview, not sealed")
        self._show_proposal(self._what_sealing_does())

    def on_unmount(self) -> None:
        self._jobs.wait(_SEAL_JOB)  # so that the exit code and the closing message tell how a seal under way ended

    def _what_sealing_does(self) -> Text:
        model = self._model
        if model.draft.base is None:
            verb = "writes"
        elif model.draft.base.plain() == model.sets.plain():
            verb = "keeps"
        else:
            verb = "rewrites"
        return Text(f"Sealing {verb} the sets file, and records every file as it is now.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("seal", "back"):
            return not self._is_sealed and not self._jobs.is_running(_SEAL_JOB)
        if action == "leave":
            return self._is_sealed
        return True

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
        self._proposal = None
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
