"""The whole repository in place of the list, coloured by set, with changes and leaks marked."""

import time
from functools import partial

from boundtui.sets.bounds import SET_LETTERS
from boundtui.tui.screens.review.panes import Panes
from boundtui.tui.widgets.listing import Listing
from boundtui.tui.widgets.tree.model import parents
from boundtui.tui.widgets.tree.view import FileMark, RepoTree
from boundtui.verdict.review import Review

_CHUNK = 200
_HUSH = 0.4  # seconds after a key
_MOST_OPENED = 200  # changes whose folders start open


class WholeTree(RepoTree):
    def __init__(self, panes: Panes) -> None:
        super().__init__(id="tree")
        self._panes = panes
        self._moved = 0.0
        self._of: object = None  # the judges of the review last asked for: each judgement has its own
        self.border_title, self.empty = "Repository", "Listing the files…"
        panes.listeners.append(lambda review: self.update(review) if panes.left_pane is self else None)

    def update(self, review: Review) -> None:
        if review.judges is not self._of:
            self._of = review.judges
            self._panes.aside(partial(_paths, review), partial(self._listed, review), droppable=True)
        elif self._panes.item:
            self.reveal(self._panes.item.path)

    def _listed(self, review: Review, paths: list[str]) -> None:
        if review.judges is not self._of:
            return
        first, untouched = not self.paths, set(review.untouched)
        if first:
            self.opened.update(folder for change in review.changes[:_MOST_OPENED] for folder in parents(change.path))
        self.show(paths)
        self.colour(review.judges.set_of, "")
        self._panes.aside(partial(self._letters_of, review, paths), partial(self._counted, review), droppable=True)
        self.mark({change.path: FileMark(change.status[0].upper(), change.leak) for change in review.changes})
        self.remark(lambda path: "untouched" if path in untouched else "")
        if self._panes.item and (first or not (self.path or "").endswith("/")):
            self.reveal(self._panes.item.path)

    def _letters_of(self, review: Review, paths: list[str]) -> str:
        """For the folders' counts, which can wait: it stands still while keys are being pressed."""
        chunks = []
        for start in range(0, len(paths), _CHUNK):
            while start and time.monotonic() < self._moved + _HUSH:
                time.sleep(_HUSH)
            if review.judges is not self._of:
                break
            chunks.append("".join(SET_LETTERS[review.judges.set_of(path)] for path in paths[start : start + _CHUNK]))
        return "".join(chunks)

    def _counted(self, review: Review, letters: str) -> None:
        if review.judges is self._of:
            self.colour(review.judges.set_of, letters)

    def on_key(self) -> None:
        self._moved = time.monotonic()

    def reveal(self, path: str) -> bool:
        """Without laying the rows out again, when it has one already."""
        at = next((at for at, row in enumerate(self.items) if row.path == path), None)
        if at is not None:
            self.place_cursor(at)
        return at is not None or super().reveal(path)

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        event.stop()
        if self.path and not self.path.endswith("/"):
            self._panes.open(self._panes.item_at(self.path))


def _paths(review: Review) -> list[str]:
    paths = review.paths()
    planned = set(review.untouched).difference(paths)
    return sorted([*paths, *planned]) if planned else paths
