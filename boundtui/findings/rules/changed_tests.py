"""Compare tests, not lines: what became of each test, wherever in the change it ended up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundtui.findings.edits import SourceEdits
from boundtui.findings.expressions import is_literal
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions import CaseChange, changes_to_checks
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.deleted_tests import deleted_tests
from boundtui.findings.rules.escapes import escape_finding, new_escapes
from boundtui.findings.rules.loosening import growth
from boundtui.findings.rules.mocks import (
    around_tests,
    called_doubles,
    fresh_mocks,
    mock_finding,
    mocked_subjects,
    stand_ins,
    target_of,
)
from boundtui.findings.rules.table_rows import changes_to_rows
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.checks import Escape
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief, statements

_MAY_REPLACE = re.compile(r"(?i)mock|patch|setattr|spy|stub|fake|skip|lambda|def |function |fn |=>")
_LIMIT = re.compile(r"(?i)tol(?:erance)?\b|eps|delta|\bmax|\bmin_|limit")
_IS_THERE_TO_CHECK = re.compile(r"(?i)assert|check|verif|expect|valid")


def changes_to_tests(pairs: Sequence[SuitePair], facts: SourceEdits, nearby: UnchangedTests) -> Iterator[Finding]:
    pairing = CasePairing(pairs)
    survivors: dict[SuitePair, list[CaseVersion]] = defaultdict(list)
    for old, new in pairing.kept:
        if old.pair is new.pair:
            survivors[new.pair].append(new)
    for new, old in pairing.revised.items():
        yield from _revised(old, new, pairing, facts)
    yield from _marks(pairing)
    for pair in pairs:
        yield from _helpers(pair, pairing, facts)
        yield from _shared_limits(pair)
        if _MAY_REPLACE.search(pair.edit.added):
            yield from _module_wide(pair, survivors[pair], nearby)
    yield from deleted_tests(pairing, facts, nearby)
    for test in pairing.born:
        yield from _born(test)


def _revised(old: CaseVersion, new: CaseVersion, pairing: CasePairing, facts: SourceEdits) -> Iterator[Finding]:
    path, name = new.pair.edit.path, new.case.name
    table = new.table if len(new.rows) > len(old.rows) else frozenset()
    revision = CaseChange(
        path,
        name,
        old.body,
        new.body,
        old.case.node,
        new.case.node,
        facts,
        table,
        lambda check: pairing.has_moved(check, new),
    )
    found = list(changes_to_checks(revision))
    yield from found
    told = {finding.line for finding in found if finding.rule == "failure-skipped"}
    marks = {mark.node for mark in new.marks}
    for escape, severity in new_escapes(old.escapes, new.escapes, revision):
        is_plain_return = escape.kind == "return" and not new.case.is_test and (escape.guards or not old.body.checks)
        if escape.node not in marks and escape.node.line not in told and not is_plain_return:
            yield escape_finding(escape, severity, path, name)
    replacing = list(mocked_subjects(fresh_mocks(_mocks(old), _mocks(new)), old.body, path))
    mocks = list(mocked_subjects(replacing, new.body, path))
    for mock in mocks or ([] if called_doubles(old.body) else called_doubles(new.body)[:1]):
        yield mock_finding(mock, path, name)
    if old.rows:
        yield from changes_to_rows(old.rows, new.rows, pairing.new_rows, revision)


def _mocks(test: CaseVersion) -> list[Node]:
    return test.body.mocks + [mark for mark in test.case.marks if re.fullmatch(test.suite.language.mocks, mark.path)]


def _marks(pairing: CasePairing) -> Iterator[Finding]:
    """One finding for a mark, however many tests it covers."""
    covered: dict[tuple[str, int, str], list[tuple[Escape, Severity, str]]] = defaultdict(list)

    def note(test: CaseVersion, escape: Escape, severity: Severity) -> None:
        covered[test.pair.edit.path, escape.node.line, escape.kind].append((escape, severity, test.case.name))

    for test in pairing.born:
        for escape in test.marks:
            if escape.kind == "only":
                note(test, escape, "high")
    for old, new in pairing.kept:
        was, now = ([node.key for mark in test.marks for node in (mark.node, *mark.guards)] for test in (old, new))
        for escape, severity in new_escapes(old.escapes, new.escapes) if now and was != now else ():
            if escape in new.marks:
                note(new, escape, severity)
    for (path, _, _), ((escape, severity, name), *others) in covered.items():
        yield escape_finding(escape, severity, path, name, len(others))


def _helpers(pair: SuitePair, pairing: CasePairing, facts: SourceEdits) -> Iterator[Finding]:
    earlier = {(case.scope, case.name): case for case in pair.old.cases if not case.is_test}
    namesakes = Counter((case.scope, case.name) for case in pair.new.cases)
    scopes = {test.scope[:depth] for test in pair.old.tests for depth in range(len(test.scope) + 1)}
    for case in pair.new.cases:
        if case.is_test or not pair.new.is_for_tests(case):
            continue
        old, new = earlier.get((case.scope, case.name)), CaseVersion(case, pair.new, pair, pairing.after)
        if old and old.node.text != new.text and namesakes[case.scope, case.name] == 1:
            yield from _fixed_value(old, case, pair.edit.path, facts)
            for finding in _revised(CaseVersion(old, pair.old, pair, pairing.before), new, pairing, facts):
                is_about_set_up = finding.rule == "assertion-removed" and not _IS_THERE_TO_CHECK.search(case.name)
                calm = facts.source_changed or finding.severity == "low"
                yield replace(finding, severity="low" if calm else "medium") if is_about_set_up else finding
        elif not old and case.is_setup and (case.scope in scopes or not pair.new.tests):
            for escape, severity in new_escapes([], new.body.escapes):
                yield escape_finding(escape, severity, pair.edit.path, f"Every test after {case.name}")


def _module_wide(pair: SuitePair, survivors: Sequence[CaseVersion], nearby: UnchangedTests) -> Iterator[Finding]:
    """Doubles and skips that arrived outside any test, and so cover all of its own, or all those around it."""
    if pair.new.tests and not survivors:
        return
    path, was, now = pair.edit.path, around_tests(pair.old), around_tests(pair.new)
    mocks = fresh_mocks(was.mocks, now.mocks)
    tests = ((test.case.name, test.body, path) for test in survivors)
    if survivors:
        mocks += stand_ins(pair)
        for escape, severity in new_escapes(was.escapes, now.escapes):
            yield escape_finding(escape, severity, path, survivors[0].case.name, len(survivors) - 1)
    elif mocks:
        targets = [target_of(mock) for mock in mocks[:10]]
        suites = nearby.tests_of(path, *(name for target in targets for name in target[-3:]))
        concerned = (suite for suite in suites if any(target[-1] in suite.text for target in targets))
        tests = (
            (case.name, read_body(case, suite, suite.helpers.get), suite.path)
            for suite in concerned
            for case in suite.tests
        )
    for name, body, test_path in tests if mocks else ():
        for mock in list(mocked_subjects(mocks, body, test_path)):
            mocks.remove(mock)
            yield mock_finding(mock, path, name)


def _shared_limits(pair: SuitePair) -> Iterator[Finding]:
    """A support file's constants are used by tests that we cannot see, so their names must speak for them."""
    if pair.new.tests or not _LIMIT.search(pair.edit.added):
        return
    for name, now in pair.new.constants.items():
        was = pair.old.constants.get(name)
        if was and "." not in name and _is_wider(name, was, now):
            yield _shared_value("limit-widened", name, was, now, pair.edit.path)


def _fixed_value(old: Case, new: Case, path: str, facts: SourceEdits) -> Iterator[Finding]:
    """A fixture or helper that only returns a literal is a constant by another name."""
    was, now = _answer(old), _answer(new)
    if not (was and now) or was.key == now.key:
        return
    if _is_wider(new.name, was, now):
        yield _shared_value("limit-widened", new.name, was, now, path)
    elif re.match("(?i)_?(?:expected|want|golden)", new.name) and not facts.explains(was.key, now.key):
        yield _shared_value("expected-rewritten", new.name, was, now, path)


def _answer(case: Case) -> Node | None:
    body = statements(case.function.kids[1])
    value = body[-1].kids[0] if body and body[-1].kind == "return" and body[-1].kids else None
    return value if value and is_literal(value) else None


def _is_wider(name: str, was: Node, now: Node) -> bool:
    if not _LIMIT.search(name) or re.search("(?i)time|wait|retr|attempt", name):
        return False
    change = growth(was, now) or 0
    return change < 0 if re.match("(?i)min", name) else change > 0


def _shared_value(rule: str, name: str, was: Node, now: Node, path: str) -> Finding:
    before, after = brief(was.text), brief(now.text)
    message = f"`{name}`, which the tests share, went from {before} to {after}."
    return Finding(path, now.line, rule, "medium", message, "", before, after)


def _born(test: CaseVersion) -> Iterator[Finding]:
    path, name = test.pair.edit.path, test.case.name
    if any(escape.kind in ("skip", "xfail") and not escape.guards for escape in test.marks):
        yield Finding(path, test.case.node.line, "test-skipped", "low", f"The new test {name} is not enforced.", name)
    elif test.body.checks and all(check.claim.relation == "vacuous" for check in test.body.checks):
        first = test.body.checks[0]
        # `assert f(1) == f(1)` can be a real check that a result is stable.
        severity: Severity = "low" if first.claim.subject.kind == "call" else "medium"
        message = f"The new test {name} cannot fail: `{brief(first.text)}`."
        yield Finding(path, first.line, "assertion-vacuous", severity, message, name, "", brief(first.text, 300))
