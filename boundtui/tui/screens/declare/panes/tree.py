"""The pane with the repository's tree, coloured by set."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from boundtui.paths import name_of
from boundtui.sets.ticket_edits import is_changing_test
from boundtui.text import count, some, visible
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.tree.model import parents, span
from boundtui.tui.widgets.tree.view import RepoTree

_MOST_OPENED = 30  # entries of the write set


class DraftTree(RepoTree):
    """The existing and planned files, with a remark beside those whose set needs explaining."""

    def __init__(self, model: DeclareModel) -> None:
        super().__init__(id="tree")
        self._model = model
        self._planned: frozenset[str] | None = None  # those now listed
        self.empty = "The repository has no files yet."

    def open_on_draft(self) -> None:
        """List the files, with the cursor on the write set or else on the largest folder of source."""
        self.border_title = Text(visible(self._model.files.repo.root.name))
        self.remark(self._remark_on)
        self.follow_sets()
        writable = [entry.path_with_slash for entry in self._model.bounds.write.literals()[:_MOST_OPENED]]
        self.open_around(writable)
        self.reveal_first([*writable, *self._source_folders()])

    def _source_folders(self) -> Sequence[str]:
        """The folders that are suggested as source, largest first."""
        files = self._model.files
        source = [suggestion.entry for suggestion in files.suggestions if suggestion.reason == "source"]
        folders = [entry for entry in source if entry.endswith("/")]
        return sorted(folders, key=lambda folder: -len(span(files.paths, folder)))

    def reveal_first(self, paths: Iterable[str]) -> bool:
        """Put the cursor on the first of these paths that the tree has, and return whether it has any."""
        return any(self.reveal(path) for path in paths)

    def follow_sets(self) -> None:
        """Colour the files by the edited sets. The folders keep their counts until `follow_path_sets`."""
        model = self._model
        if model.planned != self._planned:
            self._planned = model.planned
            self.show(model.files.tree_paths(model.planned))
        self.colour(model.bounds.set_of, self.letters)

    def follow_path_sets(self) -> None:
        """Count the folders' files afresh, if the model's letters are for the files that are listed."""
        path_sets = self._model.path_sets
        if path_sets and path_sets.planned == self._planned:
            self.colour(self._model.bounds.set_of, path_sets.letters)

    def _remark_on(self, path: str) -> str:
        remarks = (self._set_remark(path), self._neighbour_remark(path))
        return "; ".join(remark for remark in remarks if remark)

    def _set_remark(self, path: str) -> str:
        model = self._model
        if path in model.planned:
            return "planned, new"
        if not path.endswith("/") and model.bounds.is_secret(path):
            return "never readable"
        if model.bounds.is_sets_file(path):
            return "sets file"
        if path in model.files.ignored:
            return "ignored by git"
        if not path.endswith("/") and is_changing_test(model.bounds, path):
            return "may change, does not score"
        reason = self._reason_for(path)
        if reason == "tests" and model.bounds.may_extend_tests(path):
            return "tests, may grow"
        if reason == "tests" and model.bounds.may_gain_tests(path):
            return "tests, may gain cases"
        if reason in ("", "source"):
            return ""
        folders = parents(path)
        if folders and reason == self._reason_for(folders[-1]):
            return ""  # the folder's row says it
        return reason

    def _reason_for(self, path: str) -> str:
        return self._model.reason_for(path, self.counts_below(path))

    def counts_below(self, path: str | None) -> dict[str, int]:
        """How many of a folder's files are in each set. Empty for anything but a folder."""
        return self.counts(path) if path and path.endswith("/") else {}

    def _neighbour_remark(self, path: str) -> str:
        if used := self._model.neighbours.writable_used_by.get(path):
            return f"uses {some([name_of(other) for other in used], 2)}"
        if unreadable := self._model.consumers_out_of_scope(path):
            return f"! {count(len(unreadable), 'consumer')} out of scope"
        return ""
