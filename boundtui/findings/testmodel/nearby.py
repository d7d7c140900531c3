"""The tests outside the change. Only those that might concern a suspect are read, and each only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property

from boundtui.findings.edits import module_name
from boundtui.findings.model import Surroundings
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.parsing import grammar_of

MOST_READ = 60
_LAYOUT = ("src", "lib", "main", "test", "tests", "__tests__")


class UnchangedTests:
    def __init__(self, around: Surroundings, changed: Set[str]) -> None:
        self._around = around
        self._changed = changed
        self._suites: dict[str, Suite | None] = {}

    @cached_property
    def _paths(self) -> Sequence[str]:
        return self._around.scoring_tests()

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[module_name(path)].append(path)
            found[_package(path)].append(path)
        return found

    def tests_of(self, path: str, *names: str, most: int = MOST_READ // 3) -> Iterator[Suite]:
        """As at the start: all the scoring tests if they are few, else those named or placed like this file."""
        if len(self._paths) <= MOST_READ:
            return self._read(self._paths)
        folder = path.rpartition("/")[0].rpartition("/")[2]
        keys = (module_name(path), *map(module_name, names), _package(path), module_name(folder))
        return self._read(each for key in keys for each in self._index.get(key, ())[:most])

    def neighbours(self, path: str) -> Iterator[Suite]:
        """The tests near a file that the change left alone."""
        return (suite for suite in self.tests_of(path, most=MOST_READ) if suite.path not in self._changed)

    def has_changed(self, module: str) -> bool:
        return module_name(module) in self._changed_modules

    @cached_property
    def _changed_modules(self) -> set[str]:
        return set(map(module_name, self._changed))

    def _read(self, paths: Iterable[str]) -> Iterator[Suite]:
        for path in dict.fromkeys(paths):
            if path not in self._suites:
                grammar = grammar_of(path)
                data = self._around.before(path) if grammar else None
                self._suites[path] = Suite(path, data.decode("utf-8", "replace"), grammar) if data and grammar else None
            if suite := self._suites[path]:
                yield suite


def _package(path: str) -> str:
    """The folder, without the parts in which source and tests differ."""
    return "/".join(part for part in path.split("/")[:-1] if part not in _LAYOUT) + "/"
