"""Whether the list shows the whole change, or only what is new since it was reviewed."""

from boundtui.session.reviewing.rounds import Standing
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.selection import FileSelection, NewSinceReview
from boundtui.verdict.review import Review


class RoundView:
    """What is new is worked out once for each state of the change, so that a file stays listed once it is marked."""

    def __init__(self, files: FileSelection, notebook: Notebook) -> None:
        self.new: NewSinceReview | None = None  # None until there is a reviewed round to compare with
        self._files = files
        self._signatures: dict[str, str] | None = None
        self._head: str | None = None
        notebook.on_loaded.append(self._use_standing)

    def toggle(self) -> None:
        self._files.use_round(None if self._files.since else self.new, self._files.withdrawn)

    def _use_standing(self, review: Review, standing: Standing) -> None:
        signatures = {change.path: change.signature for change in review.changes}
        if signatures == self._signatures:
            return
        # An edit to the files on disk may be the reviewer's own, and must not change the view.
        is_another_round = self._signatures is None or review.basis.head != self._head
        self._signatures = signatures
        self._head = review.basis.head
        self.new = _new_since_review(standing, signatures)
        shows_new = bool(self._files.since) or (is_another_round and standing.has_files_to_read)
        since = self.new if shows_new else None
        if since or self._files.since or standing.withdrawn or self._files.withdrawn:
            self._files.use_round(since, standing.withdrawn)


def _new_since_review(standing: Standing, signatures: dict[str, str]) -> NewSinceReview | None:
    marks = standing.marks
    since = standing.since
    if standing.was_decided and not marks.same and not marks.changed:  # some reviewers decide, and mark nothing
        return NewSinceReview({path: signatures[path] for path in since.same}, since.changed)
    if not (marks.changed or standing.withdrawn or (since.size and marks.same)):
        return None
    marked_this_round = {path: seen for path, seen in since.changed.items() if path in marks.same}
    settled = marks.same.difference(since.changed, since.unseen)
    return NewSinceReview({path: signatures[path] for path in settled}, {**marked_this_round, **marks.changed})
