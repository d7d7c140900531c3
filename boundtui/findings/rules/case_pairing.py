"""Works out which test became which, across renames, moves and files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from string import digits

from boundtui.findings.expressions import literals, names, overlap, words
from boundtui.findings.rules.marks import escapes_in_marks
from boundtui.findings.rules.matching import Matching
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
    """All the changed test code, before or after the change."""

    def __init__(self, suites: Sequence[Suite]) -> None:
        self._suites = suites

    def helper(self, name: str, caller: Suite) -> Case | None:
        """The helper that a name refers to: the caller's own, or one in another changed file of the same language."""
        own = caller.helpers.get(name)
        if own:
            return own if caller.is_for_tests(own) else None
        return self._helpers.get((id(caller.language), name))

    @cached_property
    def _helpers(self) -> dict[tuple[int, str], Case]:
        found = {}
        for suite in self._suites:
            for helper in filter(suite.is_for_tests, suite.helpers.values()):
                found[id(suite.language), helper.name] = helper
        return found


class CaseVersion:
    """A test, or a helper, as it is on one side of the change. Each part is worked out when first asked for."""

    def __init__(self, case: Case, suite: Suite, file: SuitePair, side: ChangeSide) -> None:
        self.case = case
        self.suite = suite
        self.file = file
        self._side = side

    @cached_property
    def body(self) -> Body:
        return read_body(self.case, self.suite, self.helper)

    def helper(self, name: str) -> Case | None:
        """The helper that it calls by this name, if a changed file has it."""
        return self._side.helper(name, self.suite)

    def version_of(self, helper: Case) -> "CaseVersion":
        """One of its helpers, on the same side of the change."""
        return CaseVersion(helper, self.suite, self.file, self._side)

    @property
    def block(self) -> Node:
        """The function's statements, without its name and parameters."""
        return self.case.function.kids[1]

    @cached_property
    def text(self) -> str:
        return self.case.node.text

    @cached_property
    def tokens(self) -> set[str]:
        """The names and literals in its statements and its rows."""
        return names(self.block) | literals(self.block) | self.row_values

    @cached_property
    def title_words(self) -> set[str]:
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", self.case.name)} - {"test", "should"}

    @cached_property
    def rows(self) -> list[Node]:
        return rows_of(self.case, self.suite.constants)

    @cached_property
    def row_values(self) -> frozenset[str]:
        return frozenset[str]().union(*map(cells_of, self.rows))

    @cached_property
    def mark_escapes(self) -> list[Escape]:
        """The escapes that come from its decorators, annotations and the like."""
        return escapes_in_marks(self.case, self.suite.constants) if self.case.marks else []

    @property
    def escapes(self) -> list[Escape]:
        return self.mark_escapes + self.body.escapes


class CasePairing:
    """What became of every test in the changed files."""

    def __init__(self, files: Sequence[SuitePair]) -> None:
        self.before = ChangeSide([file.old for file in files])
        self.after = ChangeSide([file.new for file in files])
        old_tests: list[CaseVersion] = []
        for file in files:
            old_tests += [CaseVersion(case, file.old, file, self.before) for case in file.old.tests]
        new_tests: list[CaseVersion] = []
        for file in _collected_files(files):
            new_tests += [CaseVersion(case, file.new, file, self.after) for case in file.new.tests]

        matching = _match_tests(old_tests, new_tests)
        self.kept = matching.pairs  # each old test, with what it became
        self.lost = matching.lost
        self.added = matching.gained
        self.edited = _edited_tests(self.kept, files)  # from each kept test that changed, to its old version
        self.added_or_edited = [*self.added, *self.edited]

    def has_moved(self, check: Check, away_from: CaseVersion | None = None) -> bool:
        """Whether another test gained the same assertion, about the same inputs."""
        inputs = literals(check.resolved.subject)
        for key in (check.resolved.key, check.claim.key):
            for test in self._tests_by_gained_check.get(key, ())[:50]:
                has_inputs = inputs <= test.tokens or (key == check.resolved.key and key != check.claim.key)
                if test is not away_from and has_inputs:
                    return True
        return False

    @cached_property
    def _tests_by_gained_check(self) -> dict[str, list[CaseVersion]]:
        found = defaultdict(list)
        for test in self.added_or_edited:
            for check in self._gained_checks(test):
                found[check.claim.key].append(test)
                found[check.resolved.key].append(test)
        return found

    def _gained_checks(self, test: CaseVersion) -> Iterator[Check]:
        """The assertions that are new to a test, and that can fail it."""
        if any(not escape.guards for escape in test.mark_escapes):
            return
        old = self.edited.get(test)
        known = {check.resolved.key for check in old.body.checks} if old else set()
        for check in test.body.checks:
            if check.resolved.key not in known and not check.context.dead and not check.context.swallowed:
                yield check

    @cached_property
    def new_row_labels(self) -> set[str]:
        """Where a row may have moved to: the labels of rows that are new to their test, and all that new tests hold."""
        found: set[str] = set()
        for test in self.added:
            found |= test.tokens
        for new, old in self.edited.items():
            found |= set(map(label_of, new.rows)) - set(map(label_of, old.rows))
        return found


def _collected_files(files: Sequence[SuitePair]) -> list[SuitePair]:
    """The files in which the runner still finds tests."""
    collected = [file for file in files if file.is_collected]
    # A rename to a name that the runner ignores can also come as one file deleted and another added.
    if any(file.edit.is_deleted and is_test_file(file.edit.old_path) for file in files):
        return [file for file in collected if not _is_new_and_ignored(file)]
    return collected


def _is_new_and_ignored(file: SuitePair) -> bool:
    runner_goes_by_file_name = not file.new.description.finds_tests_by_mark
    return file.edit.is_new and runner_goes_by_file_name and not is_test_file(file.edit.path)


def _match_tests(old_tests: Sequence[CaseVersion], new_tests: Sequence[CaseVersion]) -> Matching[CaseVersion]:
    matching = Matching(old_tests, new_tests)
    matching.pair_by_key(lambda test: (test.file, test.case.scope, test.case.name, test.text))  # untouched
    _pair_renumbered(matching)
    _pair_renamed_duplicates(matching)
    matching.pair_by_key(lambda test: (test.file, test.case.scope, test.case.name))  # edited
    matching.pair_by_key(lambda test: (test.case.name, test.case.function.key))  # moved
    matching.pair_by_key(lambda test: test.block.key)  # renamed
    matching.pair_by_key(lambda test: (test.file, test.case.name))  # edited, and put in another class or block
    matching.pair_in_order(_similar_tests(matching.lost, matching.gained))
    return matching


def _pair_renumbered(matching: Matching[CaseVersion]) -> None:
    """When `test_2` goes and `test_3` takes its name, it is the code that tells which is which."""
    matching.pair_by_key(lambda test: _numbered_code(test, test.case.name))
    matching.pair_by_key(lambda test: _numbered_code(test, test.case.name.rstrip(digits)))


def _pair_renamed_duplicates(matching: Matching[CaseVersion]) -> None:
    """A test that hid an earlier one of the same name was renamed. The one that reappears is not what it became."""
    pairs = []
    for old in matching.lost:
        if (old.case.scope, old.case.name) in old.suite.duplicate_names:
            pairs += [(old, new) for new in matching.gained if new.file is old.file and new.block.key == old.block.key]
    matching.pair_in_order(pairs)


def _numbered_code(test: CaseVersion, name: str) -> object:
    return (test.file, test.case.scope, name, test.block.key) if test.case.name[-1:].isdigit() else None


def _similar_tests(lost: Sequence[CaseVersion], added: Sequence[CaseVersion]) -> list[tuple[CaseVersion, CaseVersion]]:
    """The pairs that are alike enough to be one test, the most alike first."""
    scores: dict[tuple[CaseVersion, CaseVersion], float] = {}
    for old, candidates in _candidates(lost, added):
        for new in candidates:
            score = _likeness(old, new)
            if score >= _LEAST_LIKENESS:
                scores[old, new] = score
    return sorted(scores, key=lambda pair: -scores[pair])


def _candidates(
    lost: Sequence[CaseVersion], added: Sequence[CaseVersion]
) -> list[tuple[CaseVersion, Sequence[CaseVersion]]]:
    """For each lost test, every added one; or in a very large change, those with its name or in its file."""
    if len(lost) * len(added) < _MOST_CANDIDATES**2:
        return [(old, added) for old in lost]
    by_name = defaultdict(list)
    by_file = defaultdict(list)
    for test in added:
        by_name[test.case.name].append(test)
        by_file[test.file].append(test)
    return [(old, by_name[old.case.name][:10] + by_file[old.file][:_MOST_CANDIDATES]) for old in lost]


def _likeness(old: CaseVersion, new: CaseVersion) -> float:
    share_carried_over = len(old.tokens & new.tokens) / max(len(old.tokens), 1)
    score = (overlap(old.tokens, new.tokens) + share_carried_over) / 2
    score += 0.5 * overlap(old.title_words, new.title_words)
    if old.file is new.file:
        score += 0.15
    return score


def _edited_tests(
    kept: Sequence[tuple[CaseVersion, CaseVersion]], files: Sequence[SuitePair]
) -> dict[CaseVersion, CaseVersion]:
    constants = {file: _changed_constants(file) for file in files if file.old.tests}
    return {new: old for old, new in kept if _was_edited(old, new, constants.get(new.file, set()))}


def _changed_constants(file: SuitePair) -> set[str]:
    """The constants that have another value, and the new ones that hold a mock."""
    was, now = file.old.constants, file.new.constants
    new_mocks = {name for name in now.keys() - was.keys() if "mock" in now[name].path.lower()}
    return new_mocks | {name for name in was.keys() & now.keys() if was[name].key != now[name].key}


def _was_edited(old: CaseVersion, new: CaseVersion, changed_constants: set[str]) -> bool:
    """Whether a test's text changed, or its marks, or a constant that either names."""
    if old.text != new.text or _text_of_marks(old) != _text_of_marks(new):
        return True
    if not changed_constants:
        return False
    return bool(changed_constants & words(f"{new.text} {_text_of_marks(new)}"))


def _text_of_marks(test: CaseVersion) -> str:
    return " ".join(mark.text for mark in test.case.marks)
