"""What the imports say: who uses the writable files, what they use, and which tests reach them.

The code graph is slow to import, so it is imported inside the jobs.
"""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from boundtui.errors import BoundError
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.model import Sets

if TYPE_CHECKING:
    from boundtui.codegraph.codebase import Codebase
    from boundtui.codegraph.neighbours import Neighbours
    from boundtui.tui.common.jobs import Jobs

T = TypeVar("T")

_CONSUMERS_JOB = "consumers"
_CURSOR_JOB = "neighbours under the cursor"
_REQUESTED_JOB = "requested neighbours"


class _SharedCodebase:
    """The code graph without the secrets, built on first use. It is not thread-safe, so jobs take turns."""

    def __init__(self, files: RepoFiles, sets: Sets) -> None:
        self.secrets = sets.secrets
        self._files = files
        self._sets = sets
        self._lock = threading.Lock()
        self._codebase: Codebase | None = None

    def run(self, work: "Callable[[Codebase], T]") -> T:
        with self._lock:
            from boundtui.codegraph.sources import codebase_on_disk

            if self._codebase is None:
                self._codebase = codebase_on_disk(self._files.repo, self._files.paths, self._sets.bounds().is_secret)
            return work(self._codebase)


class NeighbourIndex:
    """The neighbours that have been found so far, and the jobs that find more.

    A file's neighbours come in two steps: first those that are quick to find, and then the tests that reach it through
    other files. After the second they are complete.
    """

    def __init__(
        self,
        files: RepoFiles,
        sets: Sets,
        jobs: "Jobs",
        *,
        on_found: Callable[[], object],
        on_error: Callable[[BoundError], object],
    ) -> None:
        self.found: dict[str, Neighbours] = {}
        self.consumers: dict[str, list[str]] = {}  # for a writable file, the files that use it
        self.writable_used_by: dict[str, list[str]] = {}  # for one of those consumers, the writable files that it uses
        self._files = files
        self._jobs = jobs
        self._on_found = on_found
        self._on_error = on_error
        self._codebase = _SharedCodebase(files, sets)
        self._complete: set[str] = set()
        self._writable: Sequence[str] = []
        self._cursor_path: str | None = None  # of the newest job for the cursor

    def covers(self, path: str) -> bool:
        """Whether a file's neighbours are shown: it is writable, or they have been looked up."""
        return path in self.found or path in self._writable

    def complete(self, path: str) -> "Neighbours | None":
        """A file's neighbours, if both steps are done."""
        return self.found[path] if path in self._complete else None

    def search(self, kind: str, work: "Callable[[Codebase], T]", done: Callable[[T], object]) -> None:
        """Run `work` on the code graph in a job, in place of any waiting job of the same kind."""
        codebase = self._codebase

        def deliver(result: T) -> None:
            if codebase is self._codebase:  # otherwise it may come from a file that is now a secret
                done(result)

        job = partial(codebase.run, work)
        self._jobs.start(job, deliver, self._on_error, kind=kind, newest_only=True, droppable=True)

    def cancel(self, kind: str) -> None:
        self._jobs.cancel(kind)

    def follow_secrets(self, sets: Sets) -> None:
        """Start afresh if the secrets have changed, since they decide which files are read."""
        if sets.secrets != self._codebase.secrets:
            self._codebase = _SharedCodebase(self._files, sets)
            self.found = {}
            self._complete = set()
            self._writable = []
            self._cursor_path = None

    def follow_write_set(self, writable: Sequence[str], on_new_consumers: Callable[[list[str]], object]) -> None:
        """Find the consumers again if the write set has changed."""

        def arrived(consumers: dict[str, list[str]]) -> None:
            known = self.writable_used_by.keys()
            self.consumers = consumers
            self.writable_used_by = _inverted(consumers)
            on_new_consumers(sorted(self.writable_used_by.keys() - known))
            self._on_found()

        if writable != self._writable:
            self._writable = writable
            self.search(_CONSUMERS_JOB, partial(_find_consumers, writable), arrived)

    def follow_cursor(self, path: str) -> None:
        """Start the next step for the file under the cursor, if its neighbours are shown and are not complete."""
        under_way = path == self._cursor_path and self._jobs.is_running(_CURSOR_JOB)
        if under_way or path in self._complete or not self.covers(path):
            return
        self._cursor_path = path
        if path in self.found:
            self.search(_CURSOR_JOB, partial(_find_complete, path, self.found[path]), self._complete_arrived)
        else:
            self.search(_CURSOR_JOB, partial(_find_direct, path), self._direct_arrived)

    def find_complete(self, path: str, then: "Callable[[Neighbours], object]") -> None:
        """Do both steps for a file, and call `then` with the result."""

        def arrived(neighbours: "Neighbours") -> None:
            self._complete_arrived(neighbours)
            then(neighbours)

        self.search(_REQUESTED_JOB, partial(_find_complete, path, self.found.get(path)), arrived)

    def _direct_arrived(self, neighbours: "Neighbours") -> None:
        self.found.setdefault(neighbours.path, neighbours)  # the complete ones may have come first
        self._on_found()

    def _complete_arrived(self, neighbours: "Neighbours") -> None:
        self.found[neighbours.path] = neighbours
        self._complete.add(neighbours.path)
        self._on_found()


def _inverted(consumers: dict[str, list[str]]) -> dict[str, list[str]]:
    used_by: dict[str, list[str]] = {}
    for path, users in consumers.items():
        for user in users:
            used_by.setdefault(user, []).append(path)
    return used_by


def _find_consumers(writable: Sequence[str], codebase: "Codebase") -> dict[str, list[str]]:
    from boundtui.codegraph.neighbours import consumers_of

    return consumers_of(writable, codebase)


def _find_direct(path: str, codebase: "Codebase") -> "Neighbours":
    from boundtui.codegraph.neighbours import neighbours_of

    return neighbours_of(path, codebase)


def _find_complete(path: str, direct: "Neighbours | None", codebase: "Codebase") -> "Neighbours":
    from boundtui.codegraph.neighbours import with_further_tests

    return with_further_tests(direct or _find_direct(path, codebase), codebase)
