"""Searching the text of the listed changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from boundtui.tui.common.compat import is_open
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.actions.prompting import prompt
from boundtui.tui.screens.review.model.diffs import first_file_holding
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.widgets.diff.model import Diff, LinePosition


class _Matches(NamedTuple):
    """The lines of one diff that hold the query, in order."""

    diff: Diff
    query: str
    places: list[LinePosition]


class DiffSearch:
    """Steps through the matches of a query. A `step` is 1 for forwards, -1 for backwards, or 0 to start here."""

    def __init__(self, pane: DiffPane, files: FileSelection, live: LiveReview, jobs: Jobs) -> None:
        self._pane = pane
        self._files = files
        self._live = live
        self._jobs = jobs
        self._matches: _Matches | None = None

    @property
    def is_active(self) -> bool:
        return bool(self._pane.query_text)

    def ask(self) -> None:
        prompt(self._pane, "Search", "", self._start, self._pane.highlight)

    def clear(self) -> None:
        self._start(None)

    def next_match(self, step: int, *, from_edge: bool = False) -> None:
        """With `from_edge`, take the file's first match, or its last when going backwards, wherever the cursor is."""
        diff = self._pane.open_diff
        query = self._pane.query_text
        if diff is None:
            return
        go_to_match = partial(self._go_to_match, step, from_edge)
        if self._matches and self._applies(self._matches):
            go_to_match(self._matches)
        else:
            self._jobs.start(lambda: _Matches(diff, query, diff.find(query)), go_to_match, droppable=True)

    def _start(self, query: str | None) -> None:
        if not is_open(self._pane):
            return
        self._pane.highlight(query or "")
        self._pane.show_match_number("")
        if query:
            self.next_match(0)

    def _applies(self, matches: _Matches) -> bool:
        return matches.diff is self._pane.open_diff and matches.query == self._pane.query_text

    def _go_to_match(self, step: int, from_edge: bool, matches: _Matches) -> None:
        pane = self._pane
        self._matches = matches
        if not self._applies(matches):
            return
        if from_edge or pane.place is None:
            index = len(matches.places) - 1 if step < 0 else 0
        else:
            index = _index_from_cursor(matches, pane.place, pane.rows[pane.cursor].places, step)
        if 0 <= index < len(matches.places):
            pane.go_to(matches.places[index])
            pane.show_match_number(f"{index + 1:,}/{len(matches.places):,}")
        elif not from_edge:
            self._search_other_files(step or 1, matches)

    def _search_other_files(self, step: int, here: _Matches) -> None:
        review = self._live.review
        origin = self._files.open_file
        if review is None or origin is None or self._jobs.is_running("search"):
            return

        def found(file: ReviewFile | None) -> None:
            if self._files.open_file is not origin or self._pane.query_text != here.query:
                return
            if file:
                self._files.jump_to(file.path)
                self._pane.when_shown(partial(self.next_match, step, from_edge=True))
            elif here.places:
                self.next_match(step, from_edge=True)
            else:
                say(self._pane, f"No changed file that is listed holds {here.query}.")

        others = [
            file for file in self._files.files_onward(step, folded=True) if file.has_diff and file.path != origin.path
        ]
        work = partial(first_file_holding, review, others, here.query)
        self._jobs.start(work, found, kind="search", droppable=True)


def _index_from_cursor(matches: _Matches, cursor: LinePosition, row: Sequence[LinePosition], step: int) -> int:
    """Which match is a `step` from the cursor; out of range if there is none in this file.

    `row` is the lines that the cursor's row shows: two when side by side, and none on a fold.
    """
    order = matches.diff.order
    places = matches.places
    if step < 0:
        index = bisect_left(places, order(cursor), key=order) - 1
        return index - 1 if index >= 0 and places[index] in row else index
    if step > 0 and row:
        return bisect_right(places, max(map(order, row)), key=order)
    index = bisect_left(places, min(map(order, row or [cursor])), key=order)
    if step == 0 and index == len(places):
        return 0  # a new search tries the top of this file before any other
    return index
