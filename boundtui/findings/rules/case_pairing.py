"""Which test became which, across renames, moves and files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from boundtui.findings.expressions import likeness, literals, names, words
from boundtui.findings.rules.escapes import marked
from boundtui.findings.rules.tables import cells_of, label_of, rows_of
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.checks import Body, Check, Escape
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node

_MOST_CANDIDATES = 200
_LEAST_LIKENESS = 0.72


class ChangeSide:
    """All the changed test code, before or after."""

    def __init__(self, suites: Sequence[Suite]) -> None:
        self.suites = suites

    @cached_property
    def helpers(self) -> dict[tuple[int, str], Case]:
        found = ((suite, case) for suite in self.suites for case in suite.helpers.values())
        return {(id(suite.language), case.name): case for suite, case in found if suite.is_for_tests(case)}


class CaseVersion:
    """A test, or a helper, as it is on one side of the change."""

    def __init__(self, case: Case, suite: Suite, pair: SuitePair, side: ChangeSide) -> None:
        self.case, self.suite, self.pair, self.side = case, suite, pair, side

    def _helper(self, name: str) -> Case | None:
        own = self.suite.helpers.get(name)
        if own:
            return own if self.suite.is_for_tests(own) else None
        return self.side.helpers.get((id(self.suite.language), name))

    @cached_property
    def body(self) -> Body:
        return read_body(self.case, self.suite, self._helper)

    @cached_property
    def text(self) -> str:
        return self.case.node.text

    @cached_property
    def tokens(self) -> set[str]:
        body = self.case.function.kids[1]
        return names(body) | literals(body) | self.table

    @cached_property
    def title(self) -> set[str]:
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", self.case.name)} - {"test", "should"}

    @cached_property
    def rows(self) -> list[Node]:
        return rows_of(self.case, self.suite.constants)

    @cached_property
    def table(self) -> frozenset[str]:
        return frozenset(text for row in self.rows for text in cells_of(row))

    @cached_property
    def marks(self) -> list[Escape]:
        return marked(self.case, self.suite.constants) if self.case.marks else []

    @property
    def escapes(self) -> list[Escape]:
        return self.marks + self.body.escapes


class CasePairing:
    def __init__(self, pairs: Sequence[SuitePair]) -> None:
        self.before, self.after = ChangeSide([pair.old for pair in pairs]), ChangeSide([pair.new for pair in pairs])
        self.lost = [CaseVersion(case, pair.old, pair, self.before) for pair in pairs for case in pair.old.tests]
        self.born = [
            CaseVersion(case, pair.new, pair, self.after) for pair in _collected(pairs) for case in pair.new.tests
        ]
        self.kept: list[tuple[CaseVersion, CaseVersion]] = []
        self._pair()
        changed = {pair: _changed_constants(pair) for pair in pairs if pair.old.tests}
        self.revised = {new: old for old, new in self.kept if _differs(old, new, changed.get(new.pair, set()))}
        self.touched = [*self.born, *self.revised]

    def _pair(self) -> None:
        keys: list[Callable[[CaseVersion], object]] = [
            lambda test: (test.pair, test.case.scope, test.case.name, test.text),
            lambda test: (test.pair, test.case.scope, test.case.name),
            lambda test: (test.case.name, test.case.function.key),
            lambda test: test.case.function.kids[1].key,
            lambda test: (test.pair, test.case.name),
        ]
        for key in keys:
            if not (self.lost and self.born):
                return
            waiting: dict[object, list[CaseVersion]] = defaultdict(list)
            for test in reversed(self.born):
                waiting[key(test)].append(test)
            self._keep([(test, waiting[key(test)].pop()) for test in self.lost if waiting[key(test)]])
        self._keep(list(self._by_likeness()))

    def _keep(self, pairs: Sequence[tuple[CaseVersion, CaseVersion]]) -> None:
        taken = {test for pair in pairs for test in pair}
        self.kept += pairs
        self.lost = [test for test in self.lost if test not in taken]
        self.born = [test for test in self.born if test not in taken]

    def _by_likeness(self) -> Iterator[tuple[CaseVersion, CaseVersion]]:
        nearby: dict[object, list[CaseVersion]] = defaultdict(list)
        for test in self.born:
            nearby[test.pair].append(test)
            nearby[test.case.name].append(test)
        everywhere = self.born if len(self.born) * len(self.lost) < _MOST_CANDIDATES**2 else []
        scored = [
            (score, old, new)
            for old in self.lost
            for new in everywhere or nearby[old.case.name][:10] + nearby[old.pair][:_MOST_CANDIDATES]
            if (score := _likeness(old, new)) >= _LEAST_LIKENESS
        ]
        taken: set[CaseVersion] = set()
        for _, old, new in sorted(scored, key=lambda each: -each[0]):
            if old not in taken and new not in taken:
                taken |= {old, new}
                yield old, new

    @cached_property
    def _arrivals(self) -> dict[str, list[CaseVersion]]:
        """Each assertion that is new to some test, and the tests that gained it."""
        found: dict[str, list[CaseVersion]] = defaultdict(list)
        for test in self.touched:
            earlier = self.revised.get(test)
            known = {check.resolved.key for check in earlier.body.checks} if earlier else set()
            for check in test.body.checks if not any(not mark.guards for mark in test.marks) else ():
                if check.resolved.key not in known and not check.place.dead and not check.place.swallowed:
                    found[check.claim.key].append(test)
                    found[check.resolved.key].append(test)
        return found

    def has_moved(self, check: Check, source: CaseVersion | None = None) -> bool:
        """Whether another test gained the same assertion, about the same inputs."""
        inputs = literals(check.resolved.subject)
        candidates = (
            test for key in (check.resolved.key, check.claim.key) for test in self._arrivals.get(key, ())[:50]
        )
        return any(test is not source and inputs <= test.tokens for test in candidates)

    @cached_property
    def new_rows(self) -> set[str]:
        """The labels of rows that are new to their test, and all that new tests mention."""
        found: set[str] = set()
        for test in self.touched:
            earlier = self.revised.get(test)
            found |= set(map(label_of, test.rows)) - set(map(label_of, earlier.rows)) if earlier else test.tokens
        return found


def _collected(pairs: Sequence[SuitePair]) -> list[SuitePair]:
    """A rename out of the runner's sight can also come as one file deleted and another added."""
    went = any(pair.edit.is_deleted and is_test_file(pair.edit.old_path) for pair in pairs)

    def is_hideout(pair: SuitePair) -> bool:
        is_by_name = pair.new.grammar not in ("rust", "java")
        return went and pair.edit.is_new and is_by_name and not is_test_file(pair.edit.path)

    return [pair for pair in pairs if pair.is_collected and not is_hideout(pair)]


def _likeness(old: CaseVersion, new: CaseVersion) -> float:
    carried = len(old.tokens & new.tokens) / max(len(old.tokens), 1)
    body = (likeness(old.tokens, new.tokens) + carried) / 2
    return body + 0.5 * likeness(old.title, new.title) + (0.15 if old.pair is new.pair else 0)


def _changed_constants(pair: SuitePair) -> set[str]:
    was, now = pair.old.constants, pair.new.constants
    doubles = {name for name in now.keys() - was.keys() if "mock" in now[name].path.lower()}
    return doubles | {name for name in was.keys() & now.keys() if was[name].key != now[name].key}


def _differs(old: CaseVersion, new: CaseVersion, constants: set[str]) -> bool:
    was, now = (" ".join(mark.text for mark in test.case.marks) for test in (old, new))
    return old.text != new.text or was != now or bool(constants and constants & words(f"{new.text} {now}"))
