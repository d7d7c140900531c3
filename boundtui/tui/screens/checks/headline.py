"""The top of the Checks screen."""

import time
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.tui.screens.checks.summary import badge_style, describe_step, headline_table
from boundtui.tui.widgets.fitting import Static
from boundtui.verify.runner import VerifyStep

_LONGEST_SUMMARY = 320  # an agent's question may run on; the transcript has it whole
_BAR_WIDTH = 12


class _HeadlineWords(NamedTuple):
    token: str
    style: Style
    summary: str
    action: str
    action_label: str = "Next"


class ChecksHeadline(Static):
    """The outcome in a sentence, and the next action; or the progress, while the checks run."""

    def __init__(self, checks: ChecksModel) -> None:
        super().__init__(id="headline")
        self._checks = checks
        self._step: VerifyStep | None = None
        self._step_began = time.monotonic()

    def redraw(self) -> None:
        palette = palette_of(self.app)
        progress = self._checks.progress
        words = self._while_running(progress.step, palette) if progress else self._at_rest(palette)
        summary = " ".join(words.summary.split())
        if len(summary) > _LONGEST_SUMMARY:
            summary = f"{summary[:_LONGEST_SUMMARY]}…"
        badge = Text(f" {words.token} ", words.style)
        self.update(headline_table(badge, summary, words.action, palette, words.action_label))

    def _while_running(self, step: VerifyStep | None, palette: Palette) -> _HeadlineWords:
        if step is not self._step:
            self._step = step
            self._step_began = time.monotonic()
        filled = _BAR_WIDTH * step.done // step.total if step else 0
        bar = f"[{'#' * filled:.<{_BAR_WIDTH}}] {time.monotonic() - self._step_began:.0f} s"
        summary = "Cancelling…" if self._checks.is_cancelling else describe_step(step)
        return _HeadlineWords("RUNNING", palette.warning_badge, summary, bar, action_label="")

    def _at_rest(self, palette: Palette) -> _HeadlineWords:
        results = self._checks.results
        verification = self._checks.verification
        error = self._checks.source.error or (results.error if results else None)
        run_them = f"Press {key_label(self, 'checks.run')} to run the checks on it. That runs the change's code."
        if error:
            return _HeadlineWords("NO RESULT", palette.warning_badge, error.message, error.remedy)
        if verification is None:
            summary = "This tree has no receipts." if results else "Looking for receipts…"
            return _HeadlineWords("NOT RUN", palette.warning_badge, summary, run_them)
        if verification.stale:
            summary = "These receipts describe an older tree, or other sets. They say nothing of this one."
            return _HeadlineWords("STALE", palette.warning_badge, summary, run_them)
        style = badge_style(verification, palette)
        return _HeadlineWords(verification.outcome, style, verification.summary, verification.next_action)
