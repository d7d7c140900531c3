"""Work in a second process, where a thread would hold up the screen: all threads share one interpreter.

`multiprocessing` is not used. It would put the repository under review on the new process's module path.
"""

import gc
import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import TypeVar

T = TypeVar("T")

# -P keeps the working directory off the path until the screen's own path is in place.
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import answer; answer()"


def in_another_process(work: Callable[[], T]) -> T:
    """Call this from a job. `work` and its result are pickled, and it must be safe to run twice.

    If it fails there it runs again here, so that its error is raised as itself.
    """
    command = [sys.executable, "-P", "-c", _CHILD, *sys.path]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        weakref.finalize(work, process.kill)  # quitting does not wait for a droppable job
        assert process.stdin and process.stdout
        # Through the pipes piece by piece, and not as one string, so that the screen's thread runs in between.
        with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
            with process.stdin:
                pickle.dump(work, process.stdin)
            result: T = pickle.load(process.stdout)
            return result
    return work()


def answer() -> None:
    """All that the second process does."""
    gc.set_threshold(100_000)
    work = pickle.load(sys.stdin.buffer)
    pickle.dump(work(), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # the screen waits for this, and nothing is left to clean up
