"""Work in a second process, where a thread would hold up the screen: all threads share one interpreter.

`multiprocessing` is not used. It would put the repository under review on the new process's module path.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE
from typing import TypeVar

T = TypeVar("T")

# -P keeps the working directory off the path until the screen's own path is in place.
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import answer; answer()"


def in_another_process(work: Callable[[], T]) -> T:
    """Call this from a job. `work` and its result are pickled, and it must be safe to run twice.

    If anything fails on the way it runs again here, so that its own error is raised as itself.
    """
    with suppress(Exception):  # even pickling can fail, if the screen's thread fills a cached property meanwhile
        return _ask_another_process(work)
    if not threading.main_thread().is_alive():
        raise SystemExit  # the app has quit
    return work()


def _ask_another_process(work: Callable[[], T]) -> T:
    command = [sys.executable, "-P", "-c", _CHILD, *sys.path]
    env = dict(os.environ)
    env.pop("PYTHONPATH", None)  # after -C, a relative entry would lead into the repository under review
    # In a group of its own, since it would take a Ctrl-C for a failure of the work.
    with subprocess.Popen(command, env=env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=0) as process:
        weakref.finalize(work, process.terminate)  # quitting does not wait for a droppable job
        assert process.stdin and process.stdout
        # Through the pipes piece by piece, and not as one string, so that the screen's thread runs in between.
        with process.stdin:
            pickle.dump(work, process.stdin)
        result: T = pickle.load(process.stdout)
        return result


def answer() -> None:
    """All that the second process does."""
    gc.set_threshold(100_000)
    with _stoppable():
        work = pickle.load(sys.stdin.buffer)
        pickle.dump(work(), sys.stdout.buffer)
        sys.stdout.flush()
    os._exit(0)  # the screen waits for this, and nothing is left to clean up


@contextmanager
def _stoppable() -> Iterator[None]:
    """Let SIGTERM unwind the work, which ends its git.

    The signal may come while the work makes or removes a temporary folder. So they all go inside one more, and
    nothing interrupts the making or removing of that one.
    """
    import tempfile  # the screen's process starts sooner without it

    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with tempfile.TemporaryDirectory(prefix="boundtui-", ignore_cleanup_errors=True) as scratch:
        tempfile.tempdir = scratch
        try:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
