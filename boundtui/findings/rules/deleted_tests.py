"""Tests that went, and whether anything excuses it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from boundtui.findings.edits import SourceEdits, module_name
from boundtui.findings.expressions import likeness, literals, names
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertion_pairing import is_incidental
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import brief
from boundtui.text import some

_MOST_COMPARED = 200
_IS_VOCABULARY = re.compile(r"assert|expect|to[A-Z]|len$")


def deleted_tests(pairing: CasePairing, facts: SourceEdits, nearby: UnchangedTests) -> Iterator[Finding]:
    lost, born, standing = (defaultdict[SuitePair, list[CaseVersion]](list) for _ in range(3))
    for found, tests in ((lost, pairing.lost), (born, pairing.born), (standing, [new for _, new in pairing.kept])):
        for test in tests:
            found[test.pair].append(test)
    for pair, tests in lost.items():
        hosts = (born[pair] + pairing.touched[:_MOST_COMPARED])[:_MOST_COMPARED]
        twins = {test.case.function.kids[1].key for test in standing[pair]}
        tests = [
            test
            for test in tests
            if test.case.function.kids[1].key not in twins and not _lives_on(test, hosts, pairing)
        ]
        module_went = module_name(pair.edit.old_path) in facts.deleted_modules
        excused = {test for test in tests if module_went or _went_with_its_subject(test, facts)}
        repeated = {test for test in tests[:20] if test not in excused and _is_repeated(test, standing[pair], nearby)}
        rest = [test for test in tests if test not in excused and test not in repeated]
        if excused:
            yield _deletion([test for test in tests if test in excused], "low", "along with what {it} tested")
        if repeated:
            yield _deletion([test for test in tests if test in repeated], "low", "but other tests check what {it} did")
        if not rest:
            continue
        if facts.source_changed and _take_over(born[pair], rest):
            yield _deletion(rest, "low", "and other tests were added")
        elif 2 * len(excused) > len(tests):
            yield _deletion(rest, "low", "among tests whose subject left the source")
        else:
            doubtful = born[pair] or facts.source_changed or all(map(_never_ran, rest))
            yield _deletion(rest, "medium" if doubtful else "high", "while {its} subject stays")


def _take_over(born: Sequence[CaseVersion], lost: Sequence[CaseVersion]) -> bool:
    """Whether there are as many new tests, about as strict, that call something that the lost ones called."""
    was, now = _called(lost), _called(born)
    return len(born) >= len(lost) and _strength(born) >= min(_strength(lost), 5) and bool(was & now or not was)


def _called(tests: Sequence[CaseVersion]) -> set[str]:
    calls = {node.last for test in tests for node in test.case.function.walk() if node.kind == "call"}
    return {name for name in calls if not _IS_VOCABULARY.match(name)}


def _strength(tests: Sequence[CaseVersion]) -> int:
    return max(
        (check.claim.rank for test in tests for check in test.body.checks if not is_incidental(check)), default=0
    )


def _never_ran(test: CaseVersion) -> bool:
    return any(escape.kind == "skip" and not escape.guards for escape in test.escapes)


def _went_with_its_subject(test: CaseVersion, facts: SourceEdits) -> bool:
    return facts.source_changed and (_never_ran(test) or facts.went_from_source(test.text))


def _lives_on(test: CaseVersion, hosts: Sequence[CaseVersion], pairing: CasePairing) -> bool:
    """Whether it was shared out among other tests, or became part of one."""
    checks = [check for check in test.body.checks if not check.is_vacuous and not is_incidental(check)]
    if checks and all(pairing.has_moved(check) for check in checks):
        return True
    values = {
        text
        for check in checks
        for side in (check.resolved.subject, check.resolved.expected)
        for text in literals(side)
    }
    calls = {check.resolved.subject.last for check in checks} - {""}
    needed = min(_strength([test]), 7)
    for host in hosts:
        holds_values = (
            values - {"0", "1"} and all(_holds(host, text) for text in values) and (not calls or calls & host.tokens)
        )
        # Its assertions may be out of sight, in a helper; then nearly all its words must have come along.
        holds_words = len(test.tokens) > 3 and len(test.tokens - host.tokens) <= len(test.tokens) // 8 and host.rows
        if (holds_values or holds_words or _has_taken_in(host, checks, pairing)) and _strength([host]) >= needed:
            return True
    return False


def _holds(host: CaseVersion, literal: str) -> bool:
    """A phrase may have become part of a snapshot."""
    return literal in host.tokens or (len(literal) > 6 and literal[0] == '"' and literal[1:-1] in host.text)


def _has_taken_in(host: CaseVersion, checks: Sequence[Check], pairing: CasePairing) -> bool:
    """Whether a test gained all these assertions word for word, if about other data: a test that became a subtest."""
    if len(checks) < 2:
        return False
    earlier = pairing.revised.get(host)
    gained = Counter(check.claim.key for check in host.body.checks)
    gained -= Counter(check.claim.key for check in earlier.body.checks) if earlier else Counter()
    return Counter(check.claim.key for check in checks) <= gained and any(
        check.place.subtest for check in host.body.checks
    )


def _is_repeated(test: CaseVersion, standing: Sequence[CaseVersion], nearby: UnchangedTests) -> bool:
    """Whether a test that stays is its namesake, or makes all its assertions."""
    wanted = {check.resolved.key for check in test.body.checks}
    inputs = literals(test.case.function.kids[1]) - _messages(test)
    for other in standing:
        is_namesake = (other.case.scope, other.case.name) == (test.case.scope, test.case.name)
        if (is_namesake and likeness(test.tokens, other.tokens) >= 0.5) or (
            wanted and inputs <= other.tokens and wanted <= {check.resolved.key for check in other.body.checks}
        ):
            return not _never_ran(other)
    folder = test.suite.path.rpartition("/")[0]
    for suite in nearby.neighbours(test.suite.path):
        for case in suite.tests if test.case.name in suite.text else ():
            # A Go package cannot hold two tests of one name, so one of them had to go.
            clashes = suite.grammar == "go" and suite.path.rpartition("/")[0] == folder
            if case.name == test.case.name and (
                clashes or likeness(test.tokens, names(case.function) | literals(case.function)) >= 0.7
            ):
                return True
    return False


def _messages(test: CaseVersion) -> set[str]:
    """Its docstring and what its assertions say, which a duplicate may word differently."""
    first = test.case.function.kids[1].kids[:1]
    said = {text for check in test.body.checks for text in literals(check.node)}
    return said | {node.key for node in first if node.kind == "str"}


def _deletion(tests: Sequence[CaseVersion], severity: Severity, why: str) -> Finding:
    first, pair = tests[0].case, tests[0].pair
    remains = next(
        (case for case in pair.new.cases if not case.is_test and first.name.lower() in case.name.lower()), None
    )
    one = len(tests) == 1
    if remains or not pair.is_collected:
        happened = "is no longer collected" if one else "are no longer collected"
    else:
        happened = "was deleted" if one else "were deleted"
    why = why.format(it="it" if one else "they", its="its" if one else "their")
    message = f"{some([brief(test.case.name) for test in tests])} {happened}, {why}."
    line = first.node.line if pair.edit.is_deleted else min(first.node.line, pair.edit.after.count("\n") or 1)
    return Finding(
        pair.edit.path,
        remains.node.line if remains else line,
        "test-deleted",
        severity,
        message,
        first.name,
        brief(tests[0].text, 300),
    )
