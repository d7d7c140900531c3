"""Lost tests that another test repeats."""

import re
from collections.abc import Mapping, Sequence

from boundtui.findings.expressions import literals, names, overlap, words_in_name
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.escapes import skips_whole_test
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.paths import name_of

_MOST_SOUGHT_ELSEWHERE = 20  # lost tests in a file for which a duplicate is looked for
ASSERTION_CALL = re.compile(r"assert|expect|to[A-Z]|len$")


def duplicated_tests(
    gone: Sequence[CaseVersion], obsolete: Sequence[CaseVersion], kept: Sequence[CaseVersion], nearby: UnchangedTests
) -> list[CaseVersion]:
    """Those that are not obsolete, and that a running test in the same file or a nearby one repeats."""
    duplicated = []
    for test in gone[:_MOST_SOUGHT_ELSEWHERE]:
        if test in obsolete:
            continue
        duplicate = _duplicate_among(kept, test)
        if duplicate:
            is_repeated = not never_ran(duplicate)
        else:
            is_repeated = any(_has_duplicate(suite, test) for suite in nearby.neighbours(test.suite.path))
        if is_repeated:
            duplicated.append(test)
    return duplicated


def copied_tests(gone: Sequence[CaseVersion], kept: Mapping[SuitePair, Sequence[CaseVersion]]) -> list[CaseVersion]:
    """Those that still run, word for word, in another changed file of the same name."""
    if not gone:
        return []
    name = name_of(gone[0].suite.path)
    copies: set[tuple[str, str]] = set()
    for file, tests in kept.items():
        if name_of(file.edit.path) == name:
            copies.update((test.case.name, test.block.key) for test in tests if not never_ran(test))
    return [test for test in gone if (test.case.name, test.block.key) in copies]


def _duplicate_among(others: Sequence[CaseVersion], test: CaseVersion) -> CaseVersion | None:
    """The first that is a similar test of the same name, or makes all its assertions about the same inputs."""
    claims = {check.resolved.key for check in test.body.checks}
    inputs = literals(test.block) - _messages(test)
    for other in others:
        if _runs_elsewhere(test, other):
            continue
        has_same_name = other.case.scope == test.case.scope and other.case.name == test.case.name
        if has_same_name and overlap(test.tokens, other.tokens) >= 0.5:
            return other
        has_its_claims = bool(claims) and claims <= {check.resolved.key for check in other.body.checks}
        if has_its_claims and inputs <= other.tokens and not _calls_another_method(test, other):
            return other
    return None


def _runs_elsewhere(test: CaseVersion, other: CaseVersion) -> bool:
    """Whether each is marked to run under a condition of its own, such as one for each database."""
    own, others = ({guard.key for mark in each.mark_escapes for guard in mark.guards} for each in (test, other))
    return bool(own - others) and bool(others - own)


def _calls_another_method(test: CaseVersion, other: CaseVersion) -> bool:
    """Whether it is named after something that it calls, and the other does not."""
    return any(set(words_in_name(name)) <= test.title_words for name in calls_of([test]) - calls_of([other]) - {""})


def _messages(test: CaseVersion) -> set[str]:
    """Its docstring and the literals in its assertions, which a duplicate may word differently."""
    found = {node.key for node in test.block.kids[:1] if node.kind == "str"}
    for check in test.body.checks:
        found |= literals(check.node)
    return found


def _has_duplicate(suite: Suite, test: CaseVersion) -> bool:
    """Whether another file has a similar test of the same name."""
    if test.case.name not in suite.text:
        return False
    # Where a folder cannot hold two tests of one name, as in Go, one of them had to go.
    same_folder = suite.path.rpartition("/")[0] == test.suite.path.rpartition("/")[0]
    names_clash = same_folder and suite.language.names_unique_in_folder
    for case in suite.tests:
        if case.name != test.case.name:
            continue
        is_alike = overlap(test.tokens, names(case.function) | literals(case.function)) >= 0.7
        if names_clash or (is_alike and _built_for(test, test.suite) <= _built_for(test, suite)):
            return True
    return False


def _built_for(test: CaseVersion, suite: Suite) -> set[str]:
    """What a file's set-up calls to make the things that a test uses. The same steps may test another class."""
    steps = [node for case in suite.cases if case.is_setup for node in case.function.walk() if node.kind == "assign"]
    return {step.kids[1].last for step in steps if step.kids[0].last in test.tokens and step.kids[1].kind == "call"}


def never_ran(test: CaseVersion) -> bool:
    return any(map(skips_whole_test, test.escapes))


def calls_of(tests: Sequence[CaseVersion]) -> set[str]:
    """The names of the functions that the tests call, other than to assert."""
    called: set[str] = set()
    for test in tests:
        called.update(node.last for node in test.case.function.walk() if node.kind == "call")
    return {name for name in called if not ASSERTION_CALL.match(name)}
