"""Above a diff: the untouched files that call a function which it changes."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from boundtui.text import count, some
from boundtui.tui.screens.review.items import Item
from boundtui.tui.screens.review.panes import Panes
from boundtui.tui.widgets.diff.model import LineAnnotation
from boundtui.verdict.review import Change, Review

if TYPE_CHECKING:
    from boundtui.codegraph.callers import ChangedFunction
    from boundtui.codegraph.codebase import Codebase

# The search starts only once the cursor rests, so that paging through files costs nothing.
DWELL_SECONDS = 0.4
_MOST_FUNCTIONS = 4
_MOST_CALLERS = 6


class Callers:
    def __init__(self, screen: Panes) -> None:
        self._screen = screen
        self._changes: frozenset[tuple[str, str]] = frozenset()
        self._found: dict[str, list[LineAnnotation]] = {}
        self._at_start: tuple[object, Codebase] | None = None
        self._busy = False
        screen.listeners.append(self._new_review)
        screen.annotators.append(self._annotations)

    def _new_review(self, review: Review) -> None:
        changes = frozenset((change.path, change.signature) for change in review.changes)
        if changes != self._changes:
            self._changes, self._found = changes, {}

    def _annotations(self, item: Item) -> Iterator[LineAnnotation]:
        if item.path in self._found:
            yield from self._found[item.path]
        elif item.change:
            self._screen.set_timer(DWELL_SECONDS, partial(self._search, item.path))

    def _search(self, path: str) -> None:
        screen, found = self._screen, self._found
        change = screen.item.change if screen.item and screen.item.path == path else None

        def done(annotations: list[LineAnnotation]) -> None:
            self._busy, found[path] = False, annotations
            if screen.item and (annotations or screen.item.path not in self._found):
                screen.annotate()

        if change and screen.review and path not in found and not self._busy:
            self._busy = True
            unknown = "The callers of what changed here could not be listed."
            screen.aside(
                partial(self._find, screen.review, change),
                done,
                lambda error: done([LineAnnotation(None, "callers", f"{unknown} {error}", "")]),
                droppable=True,
            )

    def _find(self, review: Review, change: Change) -> list[LineAnnotation]:
        from boundtui.codegraph.for_review import callers_left_alone, codebase_at_start, may_have_callers

        if not may_have_callers(change):
            return []
        start = review.basis, review.trusted
        if self._at_start is None or self._at_start[0] != start:
            self._at_start = start, codebase_at_start(review)
        functions = sorted(callers_left_alone(review, change, self._at_start[1]), key=lambda one: not one.removed)
        found = [_annotation(function) for function in functions[:_MOST_FUNCTIONS]]
        if rest := [function.name for function in functions[_MOST_FUNCTIONS:]]:
            found.append(
                LineAnnotation(None, "callers", f"Also called from untouched files: {some(rest, 8)}.", "violet")
            )
        return found


def _annotation(function: "ChangedFunction") -> LineAnnotation:
    places = some([f"{caller.path}:{caller.line}" for caller in function.callers], _MOST_CALLERS)
    files = count(len(function.callers), "untouched file")
    how = "used" if all(caller.sure for caller in function.callers) else "named"
    what = f"left this file, and is {how}" if function.removed else f"changed, and is {how}"
    return LineAnnotation(
        None, "callers", f"{function.name}() {what} in {files}: {places}", "orange" if function.removed else "violet"
    )
