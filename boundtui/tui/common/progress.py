"""Passing a job's progress to its screen."""

import time
from functools import partial

from boundtui.codegraph.files import ProgressCallback
from boundtui.tui.common.jobs import current_job

_REDRAW_SECONDS = 0.1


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
