"""What the Split screen shows in place of the board while a job runs."""

import time
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import ProgressBar

from boundtui.codegraph.files import ProgressCallback
from boundtui.text import visible
from boundtui.tui.common.jobs import current_job
from boundtui.tui.widgets.fitting import Static

_REDRAW_SECONDS = 0.1


class ProgressPanel(Vertical):
    """The step that a job is at, over a bar."""

    def compose(self) -> ComposeResult:
        yield Static()
        yield ProgressBar(show_eta=False, show_percentage=False)

    def show_step(self, step: str, done: int = 0, total: int = 0) -> None:
        """With no total, the bar only shows that something is going on."""
        words = f"{step}: {done:,} of {total:,}" if total else step
        self.query_one(Static).update(Text(visible(words)))
        self.query_one(ProgressBar).update(total=total or None, progress=done)


def progress_of_current_job(show_step: ProgressCallback) -> ProgressCallback:
    """A progress callback for a job's work. It passes steps to the screen, and ends the work once it is cancelled."""
    job = current_job()
    last_step = ""
    last_time = 0.0

    def progress(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        job.stop_if_cancelled()
        now = time.monotonic()
        if step != last_step or now > last_time + _REDRAW_SECONDS:
            last_step, last_time = step, now
            job.report(partial(show_step, step, done, total))

    return progress
