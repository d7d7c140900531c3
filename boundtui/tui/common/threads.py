"""The thread behind every background job. It is apart from `jobs`, so that one can start before Textual is imported."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")


class WorkThread(threading.Thread, Generic[T]):
    """Calls `work`, and leaves its result or exception in `future`.

    The process waits for the thread before it exits, unless the thread is `droppable`.
    """

    def __init__(self, work: Callable[[], T], *, droppable: bool = False) -> None:
        super().__init__(daemon=droppable)
        self._work = work
        self.future: Future[T] = Future()
        self.future.set_running_or_notify_cancel()  # so that a waiter who gives up cannot cancel it

    def run(self) -> None:
        try:
            self.future.set_result(self._work())
        except BaseException as error:  # noqa: BLE001 - raised again where the result is read
            self.future.set_exception(error)
        finally:
            del self._work  # it may hold a whole review, and the job before this one
