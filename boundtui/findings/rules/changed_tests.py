"""Runs the rules that compare each test with what it became, wherever in the change it ended up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundtui.findings import catalog
from boundtui.findings.edits import SourceEdits
from boundtui.findings.model import Finding
from boundtui.findings.rules.added_tests import faults_in_added_test
from boundtui.findings.rules.assertions.compare import changes_to_assertions
from boundtui.findings.rules.assertions.traits import is_named_as_a_check
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.deleted_tests import deleted_tests
from boundtui.findings.rules.escapes import NewEscape, depends_on_machine, new_escapes, skips_whole_test
from boundtui.findings.rules.file_wide import changes_outside_tests, top_level_of
from boundtui.findings.rules.inherited_tests import skips_of_inherited_tests
from boundtui.findings.rules.mocks import new_mocks_in_test
from boundtui.findings.rules.moved_tests import moved_out_of_reach
from boundtui.findings.rules.retries import new_retries
from boundtui.findings.rules.shared_values import changes_to_constants, changes_to_returned_value
from boundtui.findings.rules.shortcuts import fewer_rounds, shortcuts_in
from boundtui.findings.rules.table_rows import changes_to_rows
from boundtui.findings.rules.tolerated_errors import newly_tolerated_errors
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Escape
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Case
from boundtui.languages.tree import statements


def changes_to_tests(files: Sequence[SuitePair], source: SourceEdits, nearby: UnchangedTests) -> Iterator[Finding]:
    """The files are taken together, since a test or an assertion can move from one to another."""
    pairing = CasePairing(files)
    for new, old in pairing.edited.items():
        if not any(map(skips_whole_test, old.escapes)):  # a test that never ran had nothing to lose
            yield from _edited_test(CaseChange(old, new, pairing, source, nearby))
    yield from _new_marks(pairing)

    stayed: dict[SuitePair, list[CaseVersion]] = defaultdict(list)
    for old, new in pairing.kept:
        if old.file is new.file:
            stayed[new.file].append(new)
    for file in files:
        yield from _changed_helpers(file, pairing, source, nearby)
        yield from _changed_script(file, pairing, source, nearby)
        yield from _deleted_hooks(file, pairing, source)
        yield from changes_to_constants(file)
        yield from changes_outside_tests(file, stayed[file], nearby)
        yield from skips_of_inherited_tests(file, pairing)

    yield from deleted_tests(pairing, source, nearby)
    yield from moved_out_of_reach(pairing, nearby.around)
    for test in pairing.added:
        yield from faults_in_added_test(test)


def _edited_test(test: CaseChange) -> Iterator[Finding]:
    """The rules for one edited test, or one edited helper."""
    findings = list(changes_to_assertions(test))
    yield from findings
    if all(finding.severity == "low" for finding in findings):
        shortcuts = list(new_retries(test))
        if not findings:
            shortcuts += shortcuts_in(test)
        yield from shortcuts or [*newly_tolerated_errors(test), *fewer_rounds(test)]
    reported_lines = {finding.line for finding in findings if finding.rule == catalog.FAILURE_SKIPPED.id}
    for found in _new_escapes_in_body(test):
        if found.escape.node.line not in reported_lines:
            yield found.finding(test.path, test.name)
    yield from new_mocks_in_test(test)
    yield from changes_to_rows(test)


def _new_escapes_in_body(test: CaseChange) -> Iterator[NewEscape]:
    old, new = test.old, test.new
    marks = {escape.node for escape in new.mark_escapes}
    for found in new_escapes(old.escapes, new.escapes, old.body.checks, new.body.checks):
        escape = found.escape
        if escape.node in marks:
            continue  # `_new_marks` reports it
        if escape.in_handler and found.severity == "high" and not _handles_old_code(escape, test):
            found = NewEscape(replace(escape, in_handler=False), "medium")
        is_return_from_helper = escape.kind == "return" and not new.case.is_test
        if not is_return_from_helper or _disarms_helper(escape, test):
            yield _allowing_for_old_guards(found, old, new)


def _handles_old_code(escape: Escape, test: CaseChange) -> bool:
    """False for a skip after a new `try` that only probes the machine."""
    old_calls = {node.last for node in test.old.block.walk() if node.kind == "call"}
    for node in test.new.block.walk():
        if node.kind == "try" and any(inner is escape.node for inner in node.walk()):
            return any(inner.kind == "assert" or inner.last in old_calls for inner in node.kids[0].walk())
    return True


def _disarms_helper(early_return: Escape, helper: CaseChange) -> bool:
    """Most returns from a helper are ordinary control flow."""
    if not helper.old.body.checks:
        return False
    skips_every_check = is_named_as_a_check(helper.name) and not early_return.checks_before
    if skips_every_check and not helper.source.source_changed:
        return True
    return not early_return.guards or depends_on_machine(early_return)


def _new_marks(pairing: CasePairing) -> Iterator[Finding]:
    """One finding for a mark, however many tests it covers."""
    by_mark: dict[object, list[tuple[CaseVersion, NewEscape]]] = defaultdict(list)
    for test, found in _newly_marked_tests(pairing):
        by_mark[test.file.edit.path, found.escape.node.line, found.escape.kind].append((test, found))
    for covered in by_mark.values():
        test, found = covered[0]
        yield found.finding(test.file.edit.path, test.case.name, other_tests=len(covered) - 1)


def _newly_marked_tests(pairing: CasePairing) -> Iterator[tuple[CaseVersion, NewEscape]]:
    for test in pairing.added:
        for escape in test.mark_escapes:
            if escape.kind == "only":  # even on a new test, it switches off old ones
                yield test, NewEscape(escape, "high")
    for old, new in pairing.kept:
        if new.mark_escapes and _keys_of_marks(old) != _keys_of_marks(new):
            for found in new_escapes(old.escapes, new.escapes):
                skips_nothing = found.escape.kind == "skip" and not statements(old.block)
                if found.escape in new.mark_escapes and not skips_nothing:
                    yield new, _allowing_for_old_guards(found, old, new)


def _allowing_for_old_guards(found: NewEscape, old: CaseVersion, new: CaseVersion) -> NewEscape:
    """An `if` around all of a test's assertions may have become a skip or a return."""
    was_guarded = bool(old.body.checks) and all(check.context.guards for check in old.body.checks)
    is_guarded = any(check.context.guards for check in new.body.checks)
    if found.escape.guards and was_guarded and not is_guarded:
        return found._replace(severity="low")
    return found


def _keys_of_marks(test: CaseVersion) -> list[str]:
    keys = []
    for escape in test.mark_escapes:
        keys.append(escape.node.key)
        keys += [guard.key for guard in escape.guards]
    return keys


def _changed_helpers(
    file: SuitePair, pairing: CasePairing, source: SourceEdits, nearby: UnchangedTests
) -> Iterator[Finding]:
    """Helpers and fixtures that were edited, and new set-up hooks."""
    old_helpers = {(case.scope, case.name): case for case in file.old.cases if not case.is_test}
    definitions = Counter((case.scope, case.name) for case in file.new.cases)
    for helper in file.new.cases:
        if helper.is_test or not file.new.is_for_tests(helper):
            continue
        new = CaseVersion(helper, file.new, file, pairing.after)
        old_helper = old_helpers.get((helper.scope, helper.name))
        is_overloaded = definitions[helper.scope, helper.name] > 1
        if old_helper is None:
            yield from _added_helper(new)
        elif old_helper.node.text != new.text and not is_overloaded:
            old = CaseVersion(old_helper, file.old, file, pairing.before)
            yield from changes_to_returned_value(old_helper, helper, file.edit.path, source)
            yield from _edited_helper(CaseChange(old, new, pairing, source, nearby))


def _edited_helper(helper: CaseChange) -> Iterator[Finding]:
    """As for a test, but a helper that only sets things up may lose an assertion for less."""
    declares_tests = any(node.path in ("it", "test") and len(node.args) > 1 for node in helper.old.block.walk())
    only_sets_up = not is_named_as_a_check(helper.name) and not declares_tests
    for finding in _edited_test(helper):
        if only_sets_up and finding.rule == catalog.ASSERTION_REMOVED.id and finding.severity != "low":
            is_routine = helper.source.source_changed or not _serves_a_test(helper.new) or _only_provides(helper.old)
            finding = replace(finding, severity="low" if is_routine else "medium")
        elif only_sets_up and finding.rule == catalog.ASSERTION_WEAKENED.id and _is_fake_for_new_tests(helper):
            finding = replace(finding, severity="low")
        yield finding


def _changed_script(
    file: SuitePair, pairing: CasePairing, source: SourceEdits, nearby: UnchangedTests
) -> Iterator[Finding]:
    """A test file that declares no tests, such as one of type assertions, is one test as a whole."""
    edit = file.edit
    if file.old.tests or file.new.tests or edit.is_new or edit.is_deleted or not is_test_file(edit.path):
        return
    old = CaseVersion(top_level_of(file.old), file.old, file, pairing.before)
    new = CaseVersion(top_level_of(file.new), file.new, file, pairing.after)
    yield from changes_to_assertions(CaseChange(old, new, pairing, source, nearby))


def _deleted_hooks(file: SuitePair, pairing: CasePairing, source: SourceEdits) -> Iterator[Finding]:
    """A hook that asserted something after every test, such as that nothing leaked, and is nowhere now."""
    if file.edit.is_deleted:
        return
    for hook in file.old.cases:
        if not hook.is_setup or pairing.after.helper(hook.name, file.new) or hook.node.text in file.edit.after:
            continue
        after_test = re.split(r"\byield\b", hook.node.text)[1:]
        if any("assert " in code and not source.mentions_removed_code(code) for code in after_test):
            message = f"{hook.name}, which checked something after every test, was removed."
            line = min(hook.node.line, file.edit.after.count("\n") or 1)
            rule = catalog.ASSERTION_REMOVED
            yield Finding(file.edit.path, line, rule.id, "medium", message, before=excerpt(hook.node.text))


def _is_fake_for_new_tests(helper: CaseChange) -> bool:
    """Whether it is a method of a class with no tests, in a file that gained tests."""
    file = helper.new.file
    scope = helper.new.case.scope
    is_in_fake = bool(scope) and not any(test.scope == scope for test in file.new.tests)
    return is_in_fake and len(file.new.tests) > len(file.old.tests)


def _only_provides(helper: CaseVersion) -> bool:
    """Whether it is a fixture that does nothing after the test."""
    return any(mark.last == "fixture" for mark in helper.case.marks) and "yield" not in helper.text


def _serves_a_test(helper: CaseVersion) -> bool:
    """Whether a test may call it. One that only fixtures call checks nothing for a test."""
    tests = helper.suite.tests
    return not tests or any(f"{helper.case.name}(" in test.node.text for test in tests)


def _added_helper(helper: CaseVersion) -> Iterator[Finding]:
    """A skip in a new set-up hook covers the tests that were there before it."""
    if helper.case.is_setup and _runs_before_old_tests(helper.case, helper.file):
        for found in new_escapes([], helper.body.escapes):
            yield found.finding(helper.file.edit.path, f"Every test after {helper.case.name}")


def _runs_before_old_tests(hook: Case, file: SuitePair) -> bool:
    """Whether an old test is in the hook's scope. A support file's hooks run before tests in other files."""
    if not file.new.tests:
        return True
    depth = len(hook.scope)
    return any(test.scope[:depth] == hook.scope for test in file.old.tests)
