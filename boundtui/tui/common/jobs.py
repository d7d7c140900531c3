"""Background work: the one way to run something slow without holding up the screen.

A screen or a widget makes one `Jobs`, and hands it to any model that needs it:

    self.jobs = Jobs(self)
    self.jobs.start(partial(judge, repo, request), self._show_review)

The work runs in a thread and never touches a widget. The callbacks run on the screen's thread, and only while the
owner is open. Jobs of one `kind` run one at a time, in the order in which they were started:

    jobs.start(partial(save_note, note), self._saved, kind="notes")
    jobs.start(partial(search, text), self._found, kind="search", newest_only=True, droppable=True)

Long work reports its progress, and notices that it was cancelled, through `current_job()`:

    for number, path in enumerate(paths):
        current_job().stop_if_cancelled()
        current_job().report(partial(show_progress, number))

A coroutine, such as a route, awaits `run_in_background(work)` instead.
"""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.dom import DOMNode

from boundtui.errors import BoundError
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.messages import show_error
from boundtui.tui.common.threads import WorkThread

T = TypeVar("T")


async def run_in_background(work: Callable[[], T]) -> T:
    """Run `work` in a thread, and return its result or raise its exception. Quitting waits for it."""
    thread = WorkThread(work)
    thread.start()
    return await asyncio.wrap_future(thread.future)


class _Cancelled(Exception):
    """Ends a job with no result and no error."""


class Job(WorkThread[T]):
    """One piece of background work, as the work itself sees it through `current_job()`."""

    def __init__(self, owner: DOMNode, work: Callable[[], T], after: "Job[Any] | None", droppable: bool) -> None:
        super().__init__(partial(self._run_in_turn, work, after), droppable=droppable)
        self._owner = owner
        self.cancelled = threading.Event()
        self.replaced = False  # by a newer job: it does not start, but it goes on if it has started
        self.ended = False  # as far as the screen's thread knows

    def _run_in_turn(self, work: Callable[[], T], after: "Job[Any] | None") -> T:
        # The waiting is done here, not on the event loop, so that the jobs in line still run once the app has quit.
        if after:
            after.join()
        if self.replaced:
            raise _Cancelled
        self.stop_if_cancelled()
        return work()

    def stop_if_cancelled(self) -> None:
        """End the work here if the job was cancelled. Neither of its callbacks is then called."""
        if self.cancelled.is_set():
            raise _Cancelled

    def report(self, show: Callable[[], object]) -> None:
        """Call `show` on the screen's thread, unless the job's result gets there first."""

        def show_if_running() -> None:
            if not self.ended and is_open(self._owner):
                show()

        if is_open(self._owner):
            self._owner.call_later(show_if_running)


def current_job() -> Job[Any]:
    """The job whose work is calling this."""
    thread = threading.current_thread()
    if not isinstance(thread, Job):
        raise RuntimeError("current_job() was called outside a job")
    return thread


class Jobs:
    """The background jobs of one screen or widget. Call its methods on the screen's thread, from `on_mount` on."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._unfinished: defaultdict[str, list[Job[Any]]] = defaultdict(list)  # by kind, oldest first

    def start(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[BoundError], object] | None = None,
        *,
        kind: str = "",
        newest_only: bool = False,
        droppable: bool = False,
    ) -> None:
        """Run `work` in a thread, then call `done` with its result.

        A BoundError or an OSError goes to `failed`, or is shown to the user. Any other exception ends the app.

        kind: The job waits for the earlier ones of this kind. With no kind, it runs at once.
        newest_only: It replaces the jobs of its kind that are still waiting. One that has started still delivers.
        droppable: Quitting does not wait for it, and it is cancelled when the owner closes. Any other job runs to its
            end, even one that is started while the owner is closing.
        """
        owner_is_open = is_open(self._owner)
        if droppable and not owner_is_open:
            return
        earlier = self._unfinished[kind] if kind else []
        if newest_only:
            for other in earlier:
                other.replaced = True
        job = Job(self._owner, work, earlier[-1] if earlier else None, droppable)
        self._unfinished[kind].append(job)
        job.start()
        if owner_is_open:
            # A function, not a coroutine: a coroutine that is cancelled before it starts would warn.
            deliver: Callable[[], Any] = partial(self._deliver, job, kind, done, failed or self._show_error)
            self._owner.run_worker(deliver, description=kind or "job")

    def is_running(self, kind: str) -> bool:
        """Whether a job of this kind is running or waiting. In a job's own callback: whether a newer one is."""
        return bool(self._unfinished[kind])

    def cancel(self, kind: str) -> None:
        """Drop the waiting jobs of this kind, and ask the running one to stop. If it returns anyway, it delivers."""
        for job in self._unfinished[kind]:
            job.cancelled.set()

    def is_cancelling(self, kind: str) -> bool:
        """Whether a job of this kind was cancelled, and has not ended yet."""
        return any(job.cancelled.is_set() for job in self._unfinished[kind])

    def wait(self, kind: str) -> None:
        """Block until the work of this kind has ended. It freezes the screen, so it is for one that is closing."""
        for job in self._unfinished[kind]:
            job.join()

    async def _deliver(
        self, job: Job[T], kind: str, done: Callable[[T], object], failed: Callable[[BoundError], object]
    ) -> None:
        callback: Callable[[], object] | None = None
        try:
            callback = partial(done, await asyncio.wrap_future(job.future))
        except BoundError as error:
            callback = partial(failed, error)
        except OSError as error:
            callback = partial(failed, BoundError(f"{error}.", "Fix that, and try again."))
        except _Cancelled:
            pass
        except asyncio.CancelledError:  # Textual cancels the workers of an owner that closes
            if job.daemon:
                job.cancelled.set()
            raise
        job.ended = True
        self._unfinished[kind].remove(job)
        if callback and is_open(self._owner):
            callback()

    def _show_error(self, error: BoundError) -> None:
        show_error(self._owner, error)
