"""The screen before a signature: the ticket and the agent's brief; then the new branch, and what is next."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual.binding import BindingType
from textual.signal import Signal

from boundtui.errors import BoundError
from boundtui.session.signed_ticket import SignedBranch, TicketPlan, sign_ticket
from boundtui.text import visible, visible_lines
from boundtui.tui.app import BoundApp
from boundtui.tui.common.keys import MOVES, bind
from boundtui.tui.common.palette import palette_of
from boundtui.tui.common.signing import SIGNING_JOB, start_signing
from boundtui.tui.screens.declare.model.signing import PlannedSigning, branch_name_for, plan_signing
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.screens.declare.ticket_preview import COPY_BRIEF, OTHER_PANE, TicketPreview
from boundtui.tui.widgets.dialogs import LineDialog

AfterSigning = Literal["signed", "next"]  # leave the app, or draft another ticket

_PLAN_JOB = "plan"


class SignPreview(TicketPreview[AfterSigning | None]):
    """Show what signing will do, and sign. It closes with None if the user goes back instead."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("sign.confirm", "enter", "sign", "Sign", "Sign the ticket, and make its branch", show=True),
        bind("sign.done", "enter", "leave('signed')", "Done", "Once signed, leave boundtui", show=True),
        bind("sign.next", "N", "leave('next')", "Next ticket", "Once signed, draft another ticket", show=True),
        bind("sign.branch", "b", "name_branch", "Branch name", "Give the branch another name", show=True),
        COPY_BRIEF,
        bind("sign.back", "escape", "back", "Back", "Back to the tree, with nothing signed", show=True),
        OTHER_PANE,
        *MOVES,
    ]

    def __init__(self, model: DeclareModel, neighbours_found: Signal[None]) -> None:
        super().__init__(model, neighbours_found, "The ticket", steps=None)
        self._flags = model.signing
        self._planned: PlannedSigning | None = None
        self._is_signed = False

    def on_mount(self) -> None:
        self._title_bar.describe(self._model.sets.ticket, "preview, not signed")
        if isinstance(self.app, BoundApp) and self._flags.branch in self.app.signed_branches:
            self._flags = replace(self._flags, branch=None)  # --branch was for the first ticket
        self._plan()

    def on_unmount(self) -> None:
        self._jobs.wait(SIGNING_JOB)  # so that the exit code and the closing message tell how it ended

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_open = not self._is_signed and not self._jobs.is_running(SIGNING_JOB)
        if action == "sign":
            return is_open and self._planned is not None
        if action in ("back", "name_branch"):
            return is_open
        if action == "leave":
            return self._is_signed
        return True

    def _plan(self) -> None:
        self._planned = None
        self._show_result(Text("Asking the questions of the base…"))
        work = partial(plan_signing, self._model.files, self._model.sets, self._flags)
        self._jobs.start(work, self._show_plan, self._not_signed, kind=_PLAN_JOB, newest_only=True, droppable=True)

    def _show_plan(self, planned: PlannedSigning) -> None:
        if not self._jobs.is_running(_PLAN_JOB):
            self._planned = planned
            self._show_proposal(Text(visible_lines(planned.describe())))

    def action_name_branch(self) -> None:
        def named(name: str | None) -> None:
            if name and name.strip():
                self._flags = replace(self._flags, branch=name.strip())
                self._plan()

        name = self._planned.plan.branch if self._planned else self._flags.branch
        self.app.push_screen(LineDialog("The new branch", name or branch_name_for(self._model.sets.ticket)), named)

    def action_back(self) -> None:
        self.dismiss(None)

    def action_leave(self, outcome: AfterSigning) -> None:
        self.dismiss(outcome)

    def action_sign(self) -> None:
        assert self._planned
        self._show_result(Text("Signing…"))
        work = partial(self._sign, self.app, self._planned.plan)
        start_signing(self, self._jobs, work, self._signed, self._not_signed, prompts=self._planned.prompts)
        self.refresh_bindings()

    def _sign(self, app: object, plan: TicketPlan, *, may_prompt: bool) -> SignedBranch:
        """The job. It tells the app of the branch itself, since its callback is never called if the user quits."""
        signed = sign_ticket(self._model.files.repo, plan, may_prompt=may_prompt)
        with suppress(OSError):
            self._model.draft.discard()
        if isinstance(app, BoundApp):
            app.signed_branches.append(signed.branch)
            app.exit_messages += map(visible, signed.lines())
        return signed

    def _signed(self, signed: SignedBranch) -> None:
        palette = palette_of(self.app)
        self._is_signed = True
        self._title_bar.describe(self._model.sets.ticket, "signed")
        headline, *lines = map(visible, signed.lines())
        headline = headline.removeprefix("Signed ")  # the badge says it
        first = Text.assemble((" SIGNED ", palette.good_badge), " ", (headline, palette.strong))
        self._show_result(first, *map(Text, lines))

    def _not_signed(self, error: BoundError) -> None:
        palette = palette_of(self.app)
        first = Text.assemble((" NOT SIGNED ", palette.bad_badge), " ", (visible(error.message), palette.strong))
        self._show_result(first, Text(visible(error.remedy)))
