"""The code that moved within the change, found in the background."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from boundtui.text import count
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.review.model.diff_store import diff_key
from boundtui.tui.screens.review.model.diffs import read_small_diffs
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.widgets.diff.model import Diff, LineAnnotation, LinePosition
from boundtui.tui.widgets.diff.moves import MovedBlock, find_moves
from boundtui.verdict.review import Review

_MOST_FILES = 100  # in a larger change, only the moves within the open file are found


class MovedCode:
    """It compares the diffs as they are listed: whole, or since a review."""

    def __init__(self, files: FileSelection, jobs: Jobs) -> None:
        self.on_change: list[Callable[[], object]] = []
        self._files = files
        self._jobs = jobs
        self._searched: dict[str, Hashable] = {}  # the `diff_key` of each file that the moves were found in
        self._moves: list[MovedBlock] = []

    def search(self, review: Review) -> None:
        """Start a search, unless these diffs have been searched."""
        files = self._files_to_compare()
        keys = {file.path: diff_key(file) for file in files}
        if keys != self._searched and not self._jobs.is_running("moves"):
            done = partial(self._found, keys)
            # A file that cannot be read says so when it is opened.
            self._jobs.start(partial(_search, review, files), done, lambda _: done([]), kind="moves", droppable=True)

    def annotations_for(self, file: ReviewFile, diff: Diff) -> Iterator[LineAnnotation]:
        if self._searched.get(file.path) != diff_key(file) or diff.is_rendered:
            return
        for move in self._moves:
            how = count(len(move.new_lines), "line") + (", reindented," if move.is_reindented else "")
            is_within = move.old_path == move.new_path
            if move.old_path == file.path:
                where = _where(move.new_path, move.new_lines, is_within)
                yield _annotation(LinePosition("old", move.old_lines.start), move, f"{how} to {where}")
            if move.new_path == file.path:
                where = _where(move.old_path, move.old_lines, is_within)
                yield _annotation(LinePosition("new", move.new_lines.start), move, f"{how} from {where}")

    def _files_to_compare(self) -> list[ReviewFile]:
        """The old end of a rename has the same diff as the new."""
        selection = self._files
        if len(selection.changes) > _MOST_FILES:
            files = [selection.open_file] if selection.open_file else []
        else:
            files = [file for file in selection.all_files() if selection.is_new(file)]
        return [file for file in files if file.has_diff and not (file.change and file.change.new_path)]

    def _found(self, keys: dict[str, Hashable], moves: list[MovedBlock]) -> None:
        self._searched = keys
        self._moves = moves
        for callback in self.on_change:
            callback()


def _search(review: Review, files: Sequence[ReviewFile]) -> list[MovedBlock]:
    diffs = {file.path: read.diff for file, read in zip(files, read_small_diffs(review, files), strict=True)}
    return find_moves({path: diff for path, diff in diffs.items() if not diff.is_rendered})


def _where(path: str, lines: range, is_within: bool) -> str:
    return f"line {lines.start + 1}" if is_within else f"{path}:{lines.start + 1}"


def _annotation(start: LinePosition, move: MovedBlock, text: str) -> LineAnnotation:
    return LineAnnotation(start, "moved", text, "cyan", moved_lines=len(move.new_lines))
