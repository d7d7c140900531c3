"""Changing what is judged: the base, or the ticket whose sets apply."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.widget import Widget

from boundtui.errors import BoundError
from boundtui.sets.location import ChooseSets
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.tui.widgets.dialogs import Choice


class RequestChooser:
    """Asks for the base on request, and for the base or the ticket when the repository leaves it open."""

    def __init__(self, node: Widget, live: LiveReview, files: FileSelection, jobs: Jobs) -> None:
        self._node = node
        self._live = live
        self._files = files
        self._jobs = jobs
        self._has_offered_base = False
        live.on_review.append(self._ask_for_base_if_unclear)
        live.on_error.append(self._ask_for_ticket_if_unclear)

    def ask_for_base(self, why: str = "") -> None:
        from boundtui.tui.screens.review.choosing import base_choices, base_picker

        def offer(choices: "list[Choice]") -> None:
            if self._node.screen.is_active:
                self._node.app.push_screen(base_picker(choices, why), self._use_base)

        self._jobs.start(partial(base_choices, self._live.repo, self._live.request), offer)

    def _ask_for_base_if_unclear(self, review: Review) -> None:
        if review.basis.mode == "none" and not review.changes and not self._has_offered_base:
            self._has_offered_base = True
            self.ask_for_base("No session is sealed here and nothing is uncommitted. What should count as the start?")

    def _use_base(self, base: str | None) -> None:
        if base is not None:
            self._files.follows_worst = True
            self._live.change_request(replace(self._live.request, base=base or None))

    def _ask_for_ticket_if_unclear(self, error: BoundError) -> None:
        if isinstance(error, ChooseSets):
            from boundtui.tui.screens.review.choosing import ticket_picker

            self._node.app.push_screen(ticket_picker(error.choices), self._use_sets_file)

    def _use_sets_file(self, path: str | None) -> None:
        if path:
            self._live.change_request(replace(self._live.request, sets=str(self._live.repo.root / path)))
