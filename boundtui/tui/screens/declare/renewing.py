"""Renewing a signed ticket: pick its branch, read it, and sign."""

from functools import partial
from typing import Any

from rich.text import Text
from textual.screen import Screen

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.session.renewal import RenewalPlan, plan_renewal, renew
from boundtui.signing.keys import needs_terminal
from boundtui.text import visible
from boundtui.tui.app import BoundApp
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.signing import start_signing
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.dialogs import Choice, Notice, Picker

_RENEW = "r"  # not enter, which has just chosen the branch


class RenewalFlow:
    """Each step is a dialog over the Declare screen, and the draft stays as it is."""

    def __init__(self, screen: Screen[Any], model: DeclareModel, jobs: Jobs) -> None:
        self._screen = screen
        self._model = model
        self._jobs = jobs

    def start(self) -> None:
        self._jobs.start(partial(revisions.branches, self._model.files.repo), self._offer, self._failed, droppable=True)

    def _offer(self, branches: list[revisions.Branch]) -> None:
        names = {revisions.short_ref(branch.ref): branch.subject for branch in branches}
        choices = [Choice(name, name, subject) for name, subject in names.items()]
        if self._screen.is_active:
            self._screen.app.push_screen(
                Picker("Renew a ticket", choices, why="Which branch carries it?"), self._chosen
            )

    def _chosen(self, branch: str | None) -> None:
        if branch:
            self._jobs.start(partial(self._plan, branch), self._ask, self._failed, droppable=True)

    def _plan(self, branch: str) -> tuple[RenewalPlan, bool]:
        """The plan, and whether its key will prompt."""
        plan = plan_renewal(self._model.files.repo, branch, key=self._model.signing.key)
        return plan, needs_terminal(plan.key)

    def _ask(self, planned: tuple[RenewalPlan, bool]) -> None:
        plan, prompts = planned

        def answered(key: str | None) -> None:
            if key == _RENEW:
                work = partial(renew, plan)
                start_signing(self._screen, self._jobs, work, self._renewed, self._failed, prompts=prompts)

        if self._screen.is_active:
            self._screen.app.push_screen(Notice("Renew a ticket", _text(plan.lines()), {_RENEW: "renew it"}), answered)

    def _renewed(self, lines: list[str]) -> None:
        app = self._screen.app
        if isinstance(app, BoundApp):
            app.exit_messages += map(visible, lines)
        app.push_screen(Notice("Renewed", _text(lines)))

    def _failed(self, error: BoundError) -> None:
        self._model.warn(str(error))


def _text(lines: list[str]) -> Text:
    return Text("\n".join(map(visible, lines)))
