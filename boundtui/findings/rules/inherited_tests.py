"""Skips that reach shared tests: those that a class inherits, and those that a function declares for its callers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.reachable import reachable
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.escapes import NewEscape, new_escapes
from boundtui.findings.rules.marks import escapes_in_marks
from boundtui.findings.testmodel.checks import Escape
from boundtui.findings.testmodel.parts import has_calls
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, statements
from boundtui.text import some

_BASE_WITHOUT_TESTS = r"object|\w*TestCase"
_MAY_SKIP = re.compile(r"(?i)@|skip|xfail|assum|def test|void test")


def skips_of_inherited_tests(file: SuitePair, pairing: CasePairing) -> Iterator[Finding]:
    """A mark on a subclass with no tests of its own, and an override that only skips or is empty."""
    if not _MAY_SKIP.search(file.edit.added) and file.edit.after.count("@") <= file.edit.before.count("@"):
        return
    old_classes = _subclasses(file.old)
    with_own_tests = {test.scope[0] for test in file.new.tests if test.scope}
    for name, subclass in _subclasses(file.new).items():
        if name not in old_classes:
            continue
        if name not in with_own_tests:
            for found in new_escapes(_escapes_of(old_classes[name], file.old), _escapes_of(subclass, file.new)):
                yield found.finding(file.edit.path, name)
        yield from _skipped_overrides(name, file, pairing)
        for test in pairing.added:
            is_own = test.file is file and test.case.scope == (name,)
            if is_own and _is_empty_override(test, subclass) and not _is_new_to_base(test, pairing):
                yield from _switched_off_by(test)


def _switched_off_by(override: CaseVersion) -> Iterator[Finding]:
    path = override.file.edit.path
    name = f"The inherited {override.case.name}"
    skips = [escape for escape in override.escapes if escape.kind in ("skip", "xfail")]
    if skips:
        yield NewEscape(skips[0], "medium").finding(path, name)
    elif not has_calls(override.block) and not override.body.checks:
        message = f"{name} seems to be replaced by a test that does nothing."
        yield Finding(path, override.case.node.line, catalog.TEST_SKIPPED.id, "medium", message, test=name)


def lost_base_classes(file: SuitePair) -> Iterator[Finding]:
    """A class that only lost a base, and with it the tests that the file still declares there."""
    old_classes = _subclasses(file.old)
    new_classes = _subclasses(file.new)
    for name in sorted(old_classes.keys() & new_classes.keys()):
        if not _bases_of(new_classes[name]) < _bases_of(old_classes[name]):
            continue
        had = _tests_of(name, old_classes, file.new)
        lost = sorted(had - _tests_of(name, new_classes, file.new))
        if lost:
            message = f"{name} lost a base class, and no longer runs {some(lost)}."
            yield Finding(file.edit.path, new_classes[name].line, catalog.TEST_DELETED.id, "medium", message, test=name)


def _bases_of(subclass: Node) -> set[str]:
    return {base.last for base in subclass.kids[0].kids}


def _tests_of(name: str, subclasses: Mapping[str, Node], suite: Suite) -> set[str]:
    """The names of a class's own tests, and of those that it inherits within the file."""
    family = set(reachable([name], lambda member: _bases_of(subclasses[member]) if member in subclasses else []))
    return {test.name for test in suite.tests if test.scope and test.scope[0] in family}


def skips_of_declared_tests(old: CaseVersion, new: CaseVersion) -> Iterator[Finding]:
    """For an edited helper that declares tests, as `function behavesLikeACart() { it(...) }` does."""
    old_tests = _declared_by(old)
    for name, test in _declared_by(new).items():
        if name in old_tests:
            was = escapes_in_marks(old_tests[name], old.suite.constants)
            for found in new_escapes(was, escapes_in_marks(test, new.suite.constants)):
                yield found.finding(new.file.edit.path, test.name)


def _declared_by(helper: CaseVersion) -> dict[object, Case]:
    cases = helper.suite.language.cases(helper.block, helper.text)
    return {(case.scope, case.name): case for case in cases if case.is_test and case.node.kind == "call"}


def _skipped_overrides(subclass: str, file: SuitePair, pairing: CasePairing) -> Iterator[Finding]:
    """An override that skips, or is marked to be skipped, and is not marked as a test itself."""
    known = {case.name for case in file.old.cases if case.scope == (subclass,)}
    for case in file.new.cases:
        marks = tuple(case.function.marks)
        is_new_method = case.scope == (subclass,) and not case.is_test and case.name not in known
        if is_new_method and not case.is_setup and any(mark.last == "Override" for mark in marks):
            override = CaseVersion(replace(case, marks=marks), file.new, file, pairing.after)
            for escape in [escape for escape in override.escapes if escape.kind != "return"][:1]:
                yield NewEscape(escape, "medium").finding(file.edit.path, f"The inherited {case.name}")


def _subclasses(suite: Suite) -> dict[str, Node]:
    return {node.value: node for node in statements(suite.root) if node.kind == "group" and node.kids[0].kids}


def _escapes_of(subclass: Node, suite: Suite) -> list[Escape]:
    return escapes_in_marks(Case(subclass.value, (), subclass, subclass, tuple(subclass.marks)), suite.constants)


def _is_empty_override(test: CaseVersion, subclass: Node) -> bool:
    if any(mark.last == "Override" for mark in test.case.function.marks):
        return True
    if any(node.path == f"super.{test.case.name}" for node in test.block.walk()):
        return True
    inherits_tests = not all(re.fullmatch(_BASE_WITHOUT_TESTS, base.last) for base in subclass.kids[0].kids)
    return inherits_tests and all(_does_no_work(step, test) for step in statements(test.block))


def _does_no_work(step: Node, test: CaseVersion) -> bool:
    """Whether a statement calls nothing, only skips, or hands over to the base class."""
    parts = list(step.walk())
    if any(escape.node in parts for escape in test.body.escapes) or "super" in step.key:
        return not test.body.checks
    return all(part.kind not in ("call", "assert") for part in parts)


def _is_new_to_base(override: CaseVersion, pairing: CasePairing) -> bool:
    return any(
        test.case.name == override.case.name and test.body.checks for test in pairing.added if test is not override
    )
