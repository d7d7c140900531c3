"""The flags of `boundtui declare` that ask the code graph, which is slow to import."""

from functools import partial

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.neighbours import Neighbours, neighbours_of, with_further_tests
from boundtui.codegraph.sources import codebase_on_disk
from boundtui.codegraph.suggest import suggest_write_set
from boundtui.codegraph.text_index import index_file
from boundtui.errors import BoundError
from boundtui.repo.history import recent_commits
from boundtui.session.goal_files import could_be_writable
from boundtui.session.repo_files import RepoFiles
from boundtui.sets import ticket_edits
from boundtui.sets.editing import assign_path
from boundtui.sets.model import Sets


class GraphEdits:
    """Edits that the screen makes with one key, here for the whole write set."""

    def __init__(self, files: RepoFiles, sets: Sets) -> None:
        self._files = files
        self._codebase: Codebase = codebase_on_disk(files.repo, files.paths, sets.bounds().is_secret)

    def with_suggested_write_set(self, sets: Sets, most: int) -> Sets:
        if not sets.goal.strip():
            raise BoundError("--suggest-write needs a goal.", "Give one with --goal TEXT.")
        bounds = self._files.bounds(sets)
        suggested = suggest_write_set(
            sets.goal,
            self._codebase,
            partial(could_be_writable, bounds),
            history=recent_commits(self._files.repo, "HEAD"),
            index_file=index_file(self._files.repo.root),
        )
        if not suggested:
            raise BoundError("Nothing in the source matches the goal.", "Name the files with --write instead.")
        for file in suggested[:most]:
            sets = assign_path(sets, file.path, "write", self._files.names)
        return sets

    def with_neighbours_readable(self, sets: Sets) -> Sets:
        paths: set[str] = set()
        for neighbours in self._neighbours(sets):
            paths.update(use.user for use in neighbours.consumers)
            paths.update(use.used for use in neighbours.dependencies)
        bounds = self._files.bounds(sets)
        return ticket_edits.with_readable(sets, [path for path in sorted(paths) if bounds.set_of(path) == "none"])

    def with_neighbours_scoring(self, sets: Sets) -> Sets:
        reaching: list[str] = []
        for neighbours in self._neighbours(sets):
            reaching += [reach.test for reach in with_further_tests(neighbours, self._codebase).tests]
        tests = ticket_edits.tests_that_may_score(self._files.bounds(sets), reaching, self._files.facts.not_tests)
        if not tests:
            raise BoundError("No test outside the write set reaches it.", "Name the tests with --scoring-test instead.")
        return ticket_edits.with_scoring(sets, tests, self._files.names)

    def _neighbours(self, sets: Sets) -> list[Neighbours]:
        """A write set over the cap is refused anyway, so no more files than that are looked into."""
        bounds = self._files.bounds(sets)
        writable = [path for path in self._files.paths if bounds.set_of(path) == "write"]
        return [neighbours_of(path, self._codebase) for path in writable[: sets.merged.max_write_files]]
