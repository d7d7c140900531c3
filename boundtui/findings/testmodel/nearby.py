"""The tests outside the change. Only those that might concern a suspect are read, and each only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property

from boundtui.findings.edits import package_of
from boundtui.findings.model import Surroundings
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.registry import grammar_of
from boundtui.languages.testfiles import is_test_file, subject_name
from boundtui.text import file_text

MOST_READ = 60  # with no more scoring tests than this, all of them are read


class UnchangedTests:
    """The repository's scoring tests, as they were before the change."""

    def __init__(self, around: Surroundings, changed: Set[str]) -> None:
        self.around = around
        self._changed_paths = changed
        self._suites: dict[str, Suite | None] = {}

    def tests_of(self, path: str, *names: str, most: int = MOST_READ // 3) -> Iterator[Suite]:
        """The test files that may test a file: all of them if they are few, else those named or placed like it.

        `names` are more module names to look for. `most` limits the files for each name and folder.
        """
        if len(self._paths) <= MOST_READ:
            return self._suites_at(self._paths)
        folder = path.rpartition("/")[0].rpartition("/")[2]
        related: list[str] = []
        for key in (subject_name(path), *map(subject_name, names), package_of(path), subject_name(folder)):
            related += self._paths_by_module_or_package.get(key, [])[:most]
        return self._suites_at(related)

    def neighbours(self, path: str) -> Iterator[Suite]:
        """The test files near a file, without those that the change touched."""
        return (suite for suite in self.tests_of(path, most=MOST_READ) if suite.path not in self._changed_paths)

    def is_untested(self, folder: str) -> bool:
        """Whether a folder, other than the repository's root, held no test file before the change."""
        paths = self.around.paths()
        return bool(folder) and not any(path.startswith(f"{folder}/") and is_test_file(path) for path in paths)

    def subject_text(self, test_path: str) -> str:
        """The code of the first few source files that a test file is named after."""
        suffix = test_path.rpartition(".")[2]
        name = subject_name(test_path)
        named = [path for path in self.around.paths() if path.endswith(suffix) and subject_name(path) == name]
        sources = [path for path in named if not is_test_file(path)][:3]
        return "\n".join(file_text(self.around.before(path) or b"") for path in sources)

    def has_changed(self, module: str) -> bool:
        """Whether the change touched a file that is named like this module."""
        return subject_name(module) in self._changed_modules

    @cached_property
    def _paths(self) -> Sequence[str]:
        return self.around.scoring_tests()

    @cached_property
    def _paths_by_module_or_package(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._paths:
            index[subject_name(path)].append(path)
            index[package_of(path)].append(path)
        return index

    @cached_property
    def _changed_modules(self) -> set[str]:
        return set(map(subject_name, self._changed_paths))

    def _suites_at(self, paths: Iterable[str]) -> Iterator[Suite]:
        for path in dict.fromkeys(paths):
            if path not in self._suites:
                self._suites[path] = self._read(path)
            if suite := self._suites[path]:
                yield suite

    def _read(self, path: str) -> Suite | None:
        grammar = grammar_of(path)
        if not grammar:
            return None
        data = self.around.before(path)
        return Suite(path, file_text(data), grammar) if data else None
