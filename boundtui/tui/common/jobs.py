"""A screen whose slow work runs beside it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from textual.notifications import SeverityLevel
from textual.screen import Screen

from boundtui.errors import BoundError
from boundtui.text import visible_lines

T = TypeVar("T")
Result = TypeVar("Result")


class Working(Screen[Result]):
    def aside(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[BoundError], object] | None = None,
        *,
        droppable: bool = False,
    ) -> None:
        """Run `work` in a thread, and `then` back here. Quitting waits for it, unless it is `droppable`."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001 - raised again below, on the screen's thread
                future.set_exception(error)

        async def wait() -> None:
            threading.Thread(target=run, daemon=droppable).start()
            try:
                result = await asyncio.wrap_future(future)
            except (BoundError, OSError) as error:
                trouble = error if isinstance(error, BoundError) else BoundError(f"{error}.", "Mend that, and retry.")
                if self.is_open:
                    (failed or self.complain)(trouble)
            else:
                if self.is_open:
                    then(result)

        if self.is_open:
            job: Callable[[], Any] = wait  # not a coroutine yet: one cancelled before it starts would warn
            self.run_worker(job)

    @property
    def is_open(self) -> bool:
        return self.is_attached and self.is_running and not self._pruning

    def say(self, text: str, severity: SeverityLevel = "information", seconds: float = 4) -> None:
        self.app.clear_notifications()
        self.notify(visible_lines(text), severity=severity, markup=False, timeout=seconds)

    def complain(self, error: BoundError) -> None:
        self.say(str(error), "error", seconds=12)
