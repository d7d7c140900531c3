"""The lines above a diff that name the untouched files which call a function that it changes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from boundtui.errors import BoundError
from boundtui.text import count, some
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.checks.model import SetTimer
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.widgets.diff.model import LineAnnotation
from boundtui.verdict.review import Change, Review

if TYPE_CHECKING:
    from boundtui.codegraph.callers import ChangedFunction
    from boundtui.codegraph.codebase import Codebase

# The search starts only once the cursor rests, so that paging through files costs nothing.
DWELL_SECONDS = 0.4
_MOST_FUNCTIONS = 4
_MOST_OTHER_NAMES = 8
_MOST_CALLERS = 6


class CallerSearch:
    """Looks for the callers of the open file in the background, and remembers them until any change differs."""

    def __init__(self, files: FileSelection, jobs: Jobs, set_timer: SetTimer) -> None:
        self.on_change: list[Callable[[], object]] = []  # ask for the open file's annotations again
        self._files = files
        self._jobs = jobs
        self._set_timer = set_timer
        self._review: Review | None = None
        self._signatures: dict[str, str] = {}
        self._found: dict[str, list[LineAnnotation]] = {}
        self._codebase: Codebase | None = None
        self._codebase_key: object = None

    def use_review(self, review: Review) -> None:
        self._review = review
        signatures = {change.path: change.signature for change in review.changes}
        if signatures != self._signatures:
            self._signatures = signatures
            self._found = {}

    def annotations_for(self, file: ReviewFile) -> list[LineAnnotation]:
        """What is known of a file's callers. If nothing is, a search starts shortly."""
        if file.change and file.path not in self._found:
            self._set_timer(DWELL_SECONDS, partial(self._search_if_open, file.path))
        return self._found.get(file.path, [])

    def _search_if_open(self, path: str) -> None:
        file = self._files.open_file
        if self._review is None or file is None or file.change is None or file.path != path:
            return
        if path in self._found or self._jobs.is_running("callers"):
            return
        done = partial(self._searched, self._found, path)

        def failed(error: BoundError) -> None:
            done([_annotation(f"The callers of what changed here could not be listed. {error}", "")])

        self._jobs.start(partial(self._search, self._review, file.change), done, failed, kind="callers", droppable=True)

    def _searched(self, found: dict[str, list[LineAnnotation]], path: str, annotations: list[LineAnnotation]) -> None:
        found[path] = annotations  # after a new change, nothing reads this `found` any more
        file = self._files.open_file
        if file and (annotations or file.path not in self._found):
            for callback in self.on_change:
                callback()

    def _search(self, review: Review, change: Change) -> list[LineAnnotation]:
        """Runs in a job."""
        from boundtui.verdict.code_graph import callers_left_alone, may_have_callers

        if not may_have_callers(change):
            return []
        functions = callers_left_alone(review, change, partial(self._codebase_at_start, review))
        removed_first = sorted(functions, key=lambda function: not function.removed)
        annotations = [_describe(function) for function in removed_first[:_MOST_FUNCTIONS]]
        if others := [function.name for function in removed_first[_MOST_FUNCTIONS:]]:
            names = some(others, _MOST_OTHER_NAMES)
            annotations.append(_annotation(f"Also called from untouched files: {names}.", "violet"))
        return annotations

    def _codebase_at_start(self, review: Review) -> "Codebase":
        from boundtui.verdict.code_graph import codebase_at_start

        key = (review.basis, review.trusted)
        if self._codebase is None or self._codebase_key != key:
            self._codebase = codebase_at_start(review)
            self._codebase_key = key
        return self._codebase


def _describe(function: "ChangedFunction") -> LineAnnotation:
    places = some([f"{caller.path}:{caller.line}" for caller in function.callers], _MOST_CALLERS)
    files = count(len(function.callers), "untouched file")
    happened = "left this file" if function.removed else "changed"
    used = "used" if all(caller.sure for caller in function.callers) else "named"
    hue = "orange" if function.removed else "violet"
    return _annotation(f"{function.name}() {happened}, and is {used} in {files}: {places}", hue)


def _annotation(text: str, hue: str) -> LineAnnotation:
    return LineAnnotation(None, "callers", text, hue)
