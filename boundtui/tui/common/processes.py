"""Work in a second process, where a thread would hold up the screen: all threads share one interpreter.

`multiprocessing` is not used. It would put the repository under review on the new process's module path.
"""

import gc
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# -P keeps the working directory off the path until the screen's own path is in place.
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import answer; answer()"


def in_another_process(work: Callable[[], T]) -> T:
    """Call this from a job. `work` and its result are pickled, and it must be safe to run twice.

    If it fails there it runs again here, so that its error is raised as itself.
    """
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _CHILD, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    weakref.finalize(work, process.kill)  # quitting does not wait for a droppable job
    output, _ = process.communicate(pickle.dumps(work))
    if process.returncode != 0:
        return work()
    result: T = pickle.loads(output)
    return result


def answer() -> None:
    """All that the second process does."""
    gc.set_threshold(100_000)
    work = pickle.load(sys.stdin.buffer)
    pickle.dump(work(), sys.stdout.buffer)
    gc.freeze()  # skips the collection at exit
