"""The whole repository in place of the list."""

import time
from functools import partial

from rich.text import Text

from boundtui.sets.bounds import SET_LETTERS
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.border import BorderLabels
from boundtui.tui.widgets.tree.model import parents
from boundtui.tui.widgets.tree.view import FileMark, RepoTree
from boundtui.verdict.review import CombinedBounds, Review

_PATHS_AT_A_TIME = 200
_PAUSE_AFTER_KEY = 0.4  # seconds
_MOST_OPENED = 200  # changes whose folders start open


class WholeTree(RepoTree):
    """Every file, coloured by set, with changes and leaks marked. It does no work while the list is shown instead."""

    def __init__(self, files: FileSelection, notebook: Notebook, jobs: Jobs) -> None:
        super().__init__(id="tree")
        self.empty = "Listing the files…"
        self._files = files
        self._notebook = notebook
        self._screen_jobs = jobs
        self._labels = BorderLabels(self)
        self._last_key_time = 0.0
        self._bounds: CombinedBounds | None = None  # each judgement has its own, which its findings do not replace
        files.on_jump.append(self._follow)
        notebook.on_change.append(self._label)

    @property
    def file_under_cursor(self) -> str | None:
        """None on a folder."""
        return self.path if self.path and not self.path.endswith("/") else None

    @property
    def folder_under_cursor(self) -> str | None:
        """With its final slash."""
        return self.path if self.path and self.path.endswith("/") else None

    def use_review(self, review: Review) -> None:
        if not self._files.in_tree:
            return
        self._label()
        if review.bounds is self._bounds:
            self._follow_open_file()
        else:
            self._bounds = review.bounds
            self._screen_jobs.start(partial(_all_paths, review), partial(self._show_paths, review), droppable=True)

    def on_key(self) -> None:
        self._last_key_time = time.monotonic()

    def _label(self) -> None:
        self._labels.show(Text("Repository"), Text(self._notebook.progress()))

    def _follow(self, path: str) -> None:
        if not self._files.in_tree:
            return
        index = next((index for index, row in enumerate(self.items) if row.path == path), None)
        if index is None:
            self.reveal(path)
        else:
            self.place_cursor(index)  # quicker, since `reveal` lays the rows out again

    def _follow_open_file(self) -> None:
        if self._files.open_file:
            self._follow(self._files.open_file.path)

    def _show_paths(self, review: Review, paths: list[str]) -> None:
        if review.bounds is not self._bounds:
            return
        is_first = not self.paths
        if is_first:
            for change in review.changes[:_MOST_OPENED]:
                self.opened.update(parents(change.path))
        untouched = set(review.untouched)
        self.show(paths)
        self.colour(review.bounds.set_of, "")
        self.mark(
            {change.path: FileMark(change.status[0].upper(), change.is_unsigned_leak) for change in review.changes}
        )
        self.remark(lambda path: "untouched" if path in untouched else "")
        work = partial(self._letters_of, review.bounds, paths)
        self._screen_jobs.start(work, partial(self._show_letters, review.bounds), droppable=True)
        if is_first or not (self.path or "").endswith("/"):  # a cursor on a folder stays there
            self._follow_open_file()

    def _letters_of(self, bounds: CombinedBounds, paths: list[str]) -> str:
        """The letter of each path's set, for the folders' counts. This job pauses while keys are being pressed."""
        letters: list[str] = []
        for start in range(0, len(paths), _PATHS_AT_A_TIME):
            while start and time.monotonic() < self._last_key_time + _PAUSE_AFTER_KEY:
                time.sleep(_PAUSE_AFTER_KEY)
            if bounds is not self._bounds:
                break
            letters.extend(SET_LETTERS[bounds.set_of(path)] for path in paths[start : start + _PATHS_AT_A_TIME])
        return "".join(letters)

    def _show_letters(self, bounds: CombinedBounds, letters: str) -> None:
        if bounds is self._bounds:
            self.colour(bounds.set_of, letters)


def _all_paths(review: Review) -> list[str]:
    """Every file, sorted, including those that were planned and never created."""
    paths = review.paths()
    planned = set(review.untouched).difference(paths)
    return sorted([*paths, *planned]) if planned else paths
