import asyncio
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from functools import partial

import pytest
from textual.app import App
from textual.screen import Screen
from textual.worker import WorkerFailed

from boundtui.errors import BoundError
from boundtui.tui.common.jobs import Jobs, current_job, run_in_background

PATIENCE = 30  # seconds; reached only when a test fails


class Gate:
    """Work that says when it has started, and goes on when it is let through."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def work(self, then=lambda: "gated"):
        self.reached.set()
        assert self.opened.wait(PATIENCE)
        return then()

    def wait_until_reached(self):
        assert self.reached.wait(PATIENCE)


@asynccontextmanager
async def screen_with_jobs():
    app = App()
    async with app.run_test():
        await app.push_screen(Screen())
        yield app, Jobs(app.screen)


def fail(error):
    raise error


async def test_the_work_runs_in_a_thread_and_the_callback_on_the_screens():
    threads = []
    async with screen_with_jobs() as (app, jobs):
        jobs.start(threading.get_ident, lambda worker: threads.extend([worker, threading.get_ident()]))
        await app.workers.wait_for_complete()
    assert threads[0] != threads[1] == threading.get_ident()


async def test_an_error_goes_to_its_callback_or_to_the_user():
    errors = []
    async with screen_with_jobs() as (app, jobs):
        jobs.start(partial(fail, OSError("Disk full")), pytest.fail, errors.append)
        jobs.start(partial(fail, BoundError("No [/b] \x1b.", "Retry.")), pytest.fail)
        await app.workers.wait_for_complete()
        shown = await messages_of(app)
    assert [str(error) for error in errors] == ["Disk full. Fix that, and try again."]
    assert len(shown) == 1 and shown[0].startswith("No [/b] ") and "\x1b" not in shown[0]


async def messages_of(app):
    handled = asyncio.Event()
    app.call_later(handled.set)
    await handled.wait()
    return [note.message for note in app._notifications]


async def test_a_bug_in_the_work_ends_the_app():
    with pytest.raises(WorkerFailed, match="ZeroDivisionError"):
        async with screen_with_jobs() as (app, jobs):
            jobs.start(lambda: 1 / 0, pytest.fail, pytest.fail)
            await app.workers.wait_for_complete()


async def test_jobs_of_one_kind_run_in_order_and_hold_up_no_others():
    gate, results = Gate(), []

    def note(result):
        results.append((result, jobs.is_running("save")))

    async with screen_with_jobs() as (app, jobs):
        jobs.start(gate.work, note, kind="save")
        jobs.start(lambda: "second", note, kind="save")
        jobs.start(lambda: "other", lambda result: (note(result), gate.opened.set()))
        await app.workers.wait_for_complete()
    assert results == [("other", True), ("gated", True), ("second", False)]


async def test_the_newest_job_replaces_those_that_wait():
    gate, results = Gate(), []
    async with screen_with_jobs() as (app, jobs):
        jobs.start(gate.work, results.append, kind="find", newest_only=True)
        gate.wait_until_reached()
        for letters in ("a", "ab", "abc"):
            jobs.start(letters.upper, results.append, kind="find", newest_only=True)
        gate.opened.set()
        await app.workers.wait_for_complete()
        assert results == ["gated", "ABC"] and not jobs.is_running("find")


@pytest.mark.parametrize(
    ("ending", "delivered"),
    [(lambda: current_job().stop_if_cancelled(), []), (lambda: current_job().cancelled.is_set(), [True])],
    ids=["stops", "returns"],
)
async def test_cancelling_drops_the_waiting_jobs_and_tells_the_running_one(ending, delivered):
    gate, results = Gate(), []
    async with screen_with_jobs() as (app, jobs):
        jobs.start(partial(gate.work, ending), results.append, kind="checks")
        jobs.start(lambda: "waiting", results.append, kind="checks")
        gate.wait_until_reached()
        jobs.cancel("checks")
        assert jobs.is_cancelling("checks")
        gate.opened.set()
        await app.workers.wait_for_complete()
        assert results == delivered and not jobs.is_running("checks") and not jobs.is_cancelling("checks")


async def test_progress_arrives_on_the_screens_thread():
    gate, seen = Gate(), []

    def show():
        seen.append(threading.get_ident())
        gate.opened.set()

    def work():
        current_job().report(show)
        return gate.work()

    async with screen_with_jobs() as (app, jobs):
        jobs.start(work, seen.append)
        await app.workers.wait_for_complete()
    assert seen == [threading.get_ident(), "gated"]


async def test_once_the_screen_is_closed_saving_goes_on_in_order_and_nothing_is_delivered():
    gate, saved, delivered = Gate(), [], []
    async with screen_with_jobs() as (app, jobs):
        jobs.start(partial(gate.work, partial(saved.append, 1)), delivered.append, kind="save")
        await app.pop_screen()
        jobs.start(partial(saved.append, 2), delivered.append, kind="save")
        jobs.start(partial(saved.append, "dropped"), delivered.append, kind="save", droppable=True)
        gate.opened.set()
        jobs.wait("save")
    assert saved == [1, 2] and delivered == []


def test_quitting_waits_for_a_job_unless_it_is_droppable():
    program = """
import threading
from textual.app import App
from boundtui.tui.common.jobs import Jobs

class Quits(App):
    def on_mount(self):
        jobs = Jobs(self)
        jobs.start(threading.Event().wait, print, droppable=True)
        jobs.start(threading.main_thread().join, print, kind="save")
        jobs.start(lambda: print("saved"), print, kind="save")
        self.exit()

Quits().run(headless=True)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=2 * PATIENCE)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "saved\n", "")


async def test_a_coroutine_awaits_the_result_or_the_error():
    assert await run_in_background(threading.get_ident) != threading.get_ident()
    with pytest.raises(BoundError, match="No branch"):
        await run_in_background(partial(fail, BoundError("No branch.", "Name one.")))
