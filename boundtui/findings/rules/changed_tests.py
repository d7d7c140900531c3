"""Runs the rules that compare each test with what it became, wherever in the change it ended up."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from boundtui.findings import catalog
from boundtui.findings.edits import SourceEdits
from boundtui.findings.expressions import called_names
from boundtui.findings.model import Finding
from boundtui.findings.rules.added_tests import faults_in_added_test
from boundtui.findings.rules.assertions.compare import changes_to_assertions
from boundtui.findings.rules.assertions.traits import is_error_check, is_named_as_a_check
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.deleted_tests import deleted_tests
from boundtui.findings.rules.early_exits import is_for_new_rows, unread_exits
from boundtui.findings.rules.escapes import NewEscape, depends_on_machine, new_escapes, skips_whole_test
from boundtui.findings.rules.fallbacks import fallback_findings
from boundtui.findings.rules.file_wide import changes_outside_tests, top_level_of
from boundtui.findings.rules.inherited_tests import lost_base_classes, skips_of_declared_tests, skips_of_inherited_tests
from boundtui.findings.rules.mocks import new_mocks_in_test
from boundtui.findings.rules.moved_tests import moved_out_of_reach
from boundtui.findings.rules.retries import new_retries
from boundtui.findings.rules.shared_values import changes_to_constants, changes_to_returned_value
from boundtui.findings.rules.shortcuts import fewer_rounds, shortcuts_in
from boundtui.findings.rules.skipping_fixtures import skips_in_new_fixtures
from boundtui.findings.rules.table_rows import changes_to_rows
from boundtui.findings.rules.tolerated_errors import newly_tolerated_errors
from boundtui.findings.rules.type_tests import deleted_type_tests
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Check, Escape
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Case
from boundtui.languages.tree import statements

_TEAR_DOWN = r"(?i)(?:async)?tear_?down\w*|after(?:each|all|method|class)?"


def changes_to_tests(files: Sequence[SuitePair], source: SourceEdits, nearby: UnchangedTests) -> Iterator[Finding]:
    """The files are taken together, since a test or an assertion can move from one to another."""
    pairing = CasePairing(files)
    edited: dict[SuitePair, list[CaseChange]] = {file: [] for file in files}
    for new, old in pairing.edited.items():
        if not any(map(skips_whole_test, old.escapes)):  # a test that never ran had nothing to lose
            edited[new.file].append(CaseChange(old, new, pairing, source, nearby))
    for file in files:
        edited[file] += _edited_helpers(file, pairing, source, nearby)

    known: dict[str, list[Finding]] = defaultdict(list)
    for finding in _exact_findings(edited, pairing, source, nearby):
        known[finding.path].append(finding)
        yield finding
    for file in files:
        yield from fallback_findings(file, edited[file], known[file.edit.path], pairing, source)


def _exact_findings(
    edited: Mapping[SuitePair, Sequence[CaseChange]], pairing: CasePairing, source: SourceEdits, nearby: UnchangedTests
) -> Iterator[Finding]:
    """`edited` holds every changed file, with its edited tests and helpers."""
    for change in chain.from_iterable(edited.values()):
        yield from _edited_test(change) if change.new.case.is_test else _edited_helper(change)
    yield from _new_marks(pairing)

    stayed: dict[SuitePair, list[CaseVersion]] = defaultdict(list)
    for old, new in pairing.kept:
        if old.file is new.file:
            stayed[new.file].append(new)
    for file in edited:
        yield from _added_helpers(file, pairing)
        yield from _changed_script(file, pairing, source, nearby)
        yield from _deleted_hooks(file, pairing, source)
        yield from changes_to_constants(file)
        yield from changes_outside_tests(file, stayed[file], nearby)
        yield from skips_of_inherited_tests(file, pairing)
        yield from lost_base_classes(file)

    yield from deleted_tests(pairing, source, nearby)
    yield from deleted_type_tests(edited.keys(), source)
    yield from moved_out_of_reach(pairing, nearby.around)
    for test in pairing.added:
        yield from faults_in_added_test(test)


def _edited_test(test: CaseChange) -> Iterator[Finding]:
    """The rules for one edited test, or one edited helper."""
    findings = list(changes_to_assertions(test))
    yield from findings
    escapes = list(_new_escapes_in_body(test))
    if all(finding.severity == "low" for finding in findings):
        shortcuts = list(new_retries(test))
        if not findings:
            shortcuts += shortcuts_in(test)
        has_new_way_out = any(found.severity != "low" for found in escapes)  # its finding speaks for the handler too
        tolerated = [] if has_new_way_out else newly_tolerated_errors(test)
        yield from shortcuts or [*tolerated, *fewer_rounds(test)]
    reported_lines = {finding.line for finding in findings if finding.rule == catalog.FAILURE_SKIPPED.id}
    for found in escapes:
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
        if is_for_new_rows(escape, old, new):
            continue
        if escape.in_handler and found.severity == "high" and not _handles_old_code(escape, test):
            found = NewEscape(replace(escape, in_handler=False), "medium")
        is_return_from_helper = escape.kind == "return" and not new.case.is_test
        if not is_return_from_helper or _disarms_helper(escape, test):
            yield _allowing_for_old_guards(found, old, new)
    if new.case.is_test:
        yield from unread_exits(old, new)
        yield from skips_in_new_fixtures(old, new)


def _handles_old_code(escape: Escape, test: CaseChange) -> bool:
    """False for a skip after a new `try` that only probes the machine."""
    old_calls = called_names(test.old.block)
    for node in test.new.block.walk():
        if node.kind == "try" and any(inner is escape.node for inner in node.walk()):
            return any(inner.kind == "assert" or inner.last in old_calls for inner in node.kids[0].walk())
    return True


def _disarms_helper(early_return: Escape, helper: CaseChange) -> bool:
    """Most returns from a helper are ordinary control flow."""
    if not helper.old.body.checks:
        return helper.name.lower().startswith("test") and depends_on_machine(early_return)
    skips_every_check = is_named_as_a_check(helper.name) and not early_return.checks_before
    if skips_every_check and not helper.source.source_changed:
        return True
    branching = [node for node in helper.new.block.walk() if node.kind in ("loop", "switch")]
    is_one_way_out = any(early_return.node in node.walk() for node in branching)
    return not (early_return.guards or is_one_way_out) or depends_on_machine(early_return)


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


def _edited_helpers(
    file: SuitePair, pairing: CasePairing, source: SourceEdits, nearby: UnchangedTests
) -> Iterator[CaseChange]:
    """Helpers and fixtures that were edited."""
    old_helpers = _helpers_by_name(file.old)
    for name, helpers in _helpers_by_name(file.new).items():
        for helper in filter(file.new.is_for_tests, helpers):
            if old_helper := _predecessor(helper, helpers, old_helpers[name]):
                old = CaseVersion(old_helper, file.old, file, pairing.before)
                new = CaseVersion(helper, file.new, file, pairing.after)
                yield CaseChange(old, new, pairing, source, nearby)


def _helpers_by_name(suite: Suite) -> dict[object, list[Case]]:
    helpers: dict[object, list[Case]] = defaultdict(list)
    for case in suite.cases:
        if not case.is_test:
            helpers[case.scope, case.name].append(case)
    return helpers


def _predecessor(helper: Case, new_namesakes: Sequence[Case], old_namesakes: Sequence[Case]) -> Case | None:
    """What an edited helper was. Of several overloads, it is the one with the same parameters."""
    if any(_written(old) == _written(helper) for old in old_namesakes):
        return None
    if len(new_namesakes) == len(old_namesakes) == 1:
        return old_namesakes[0]
    kept = set(map(_written, new_namesakes))
    parameters = helper.function.kids[0].text
    edited = [old for old in old_namesakes if _written(old) not in kept and old.function.kids[0].text == parameters]
    return edited[0] if len(edited) == 1 else None


def _written(helper: Case) -> tuple[str, ...]:
    return helper.node.text, *(mark.text for mark in helper.marks)


def _edited_helper(helper: CaseChange) -> Iterator[Finding]:
    """As for a test, but a helper that only sets things up may lose an assertion for less."""
    yield from changes_to_returned_value(helper.old.case, helper.new.case, helper.path, helper.source)
    yield from skips_of_declared_tests(helper.old, helper.new)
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
        if hook.is_test or pairing.after.helper(hook.name, file.new) or hook.node.text in file.edit.after:
            continue
        checks = _checks_after_test(CaseVersion(hook, file.old, file, pairing.before))
        lost = [check for check in checks if check.text not in file.edit.added and not pairing.has_moved(check)]
        if any(not source.mentions_removed_code(check.text) for check in lost):
            message = f"{hook.name}, which checked something after every test, was removed."
            line = file.edit.line_within_new_text(hook.node.line)
            rule = catalog.ASSERTION_REMOVED
            yield Finding(file.edit.path, line, rule.id, "medium", message, before=excerpt(hook.node.text))


def _checks_after_test(hook: CaseVersion) -> list[Check]:
    """The assertions in a tear-down hook, or after the `yield` of a fixture that every test gets."""
    if _is_tear_down(hook.case):
        checks = [check for check in hook.body.checks if not check.context.helpers]
        return [check for check in checks if check.claim.relation != "helper" and not is_error_check(check)]
    before_test, has_yield, _ = hook.text.partition("yield")
    if not hook.case.is_setup or not has_yield:
        return []
    line_of_yield = hook.case.node.line + before_test.count("\n")
    return [check for check in hook.body.checks if check.node.kind == "assert" and check.line > line_of_yield]


def _is_tear_down(hook: Case) -> bool:
    names = [hook.name, *(mark.last for mark in hook.function.marks)]
    return any(re.fullmatch(_TEAR_DOWN, name) for name in names)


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
    if _is_tear_down(helper.case):
        return True
    return not tests or any(f"{helper.case.name}(" in test.node.text for test in tests)


def _added_helpers(file: SuitePair, pairing: CasePairing) -> Iterator[Finding]:
    """A skip in a new set-up hook covers the tests that were there before it."""
    old_helpers = _helpers_by_name(file.old)
    for hook in file.new.cases:
        is_new_hook = hook.is_setup and not hook.is_test and (hook.scope, hook.name) not in old_helpers
        if is_new_hook and file.new.is_for_tests(hook) and _runs_before_old_tests(hook, file):
            escapes = CaseVersion(hook, file.new, file, pairing.after).body.escapes
            for found in new_escapes([], escapes):
                yield found.finding(file.edit.path, f"Every test after {hook.name}")


def _runs_before_old_tests(hook: Case, file: SuitePair) -> bool:
    """Whether an old test is in the hook's scope. A support file's hooks run before tests in other files."""
    if not file.new.tests:
        return True
    return any(test.is_in_scope_of(hook) for test in file.old.tests)
