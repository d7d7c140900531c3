"""One line of progress, for a command whose own work may take a while."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from boundtui.cli.output import explain, wants_colour

if TYPE_CHECKING:
    from boundtui.repo.git import Repo

_TICK_SECONDS = 0.25
_CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    """On stderr, once the work has taken a while. A terminal gets one changing line; a log, one now and then."""

    def __init__(self) -> None:
        self._in_place = wants_colour()
        self._pause = 0.2 if self._in_place else 3.0
        self._next_time = time.monotonic() + (0.5 if self._in_place else self._pause)
        self._is_drawn = False

    def show(self, step: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_time:
            return
        self._next_time = time.monotonic() + self._pause
        words = f"{step}: {done:,} of {total:,}" if total else step
        explain(f"{_CLEAR_LINE}{words} (Ctrl-C cancels)" if self._in_place else f"{words}\n")
        self._is_drawn = self._in_place

    def clear(self) -> None:
        if self._is_drawn:
            explain(_CLEAR_LINE)


@contextmanager
def first_reading_progress(repo: "Repo", head: str | None = None) -> Iterator[None]:
    """If a worktree's files are about to be read for the first time, say so while it lasts. Git gives no count."""
    from boundtui.repo.worktree.stat_cache import FIRST_READING, has_been_read

    if head is not None or has_been_read(repo.root):
        yield
        return
    with ticking(lambda: FIRST_READING):
        yield


@contextmanager
def ticking(current_step: Callable[[], str]) -> Iterator[None]:
    """Show the step and the seconds so far, for work that gives no count."""
    line = ProgressLine()
    began = time.monotonic()
    finished = threading.Event()

    def tick() -> None:
        while not finished.wait(_TICK_SECONDS):
            line.show(f"{current_step()} {time.monotonic() - began:.0f} s", 0, 0)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
        line.clear()
