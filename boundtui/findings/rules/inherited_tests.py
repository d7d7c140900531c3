"""Skips that reach the tests which a class inherits, and which may be written outside the change."""

import re
from collections.abc import Iterator

from boundtui.findings.model import Finding
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.escapes import NewEscape, new_escapes
from boundtui.findings.rules.marks import escapes_in_marks
from boundtui.findings.testmodel.checks import Escape
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, statements

_BASE_WITHOUT_TESTS = r"object|\w*TestCase"
_MAY_SKIP = re.compile(r"(?i)@|skip")


def skips_of_inherited_tests(file: SuitePair, pairing: CasePairing) -> Iterator[Finding]:
    """A mark on a subclass with no tests of its own, and an override that only skips."""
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
        for test in pairing.added:
            is_own = test.file is file and test.case.scope == (name,)
            if is_own and _is_empty_override(test, subclass) and not _is_new_to_base(test, pairing):
                for escape in [escape for escape in test.escapes if escape.kind == "skip"][:1]:
                    yield NewEscape(escape, "medium").finding(file.edit.path, f"The inherited {test.case.name}")


def _subclasses(suite: Suite) -> dict[str, Node]:
    return {node.value: node for node in statements(suite.root) if node.kind == "group" and node.kids[0].kids}


def _escapes_of(subclass: Node, suite: Suite) -> list[Escape]:
    return escapes_in_marks(Case(subclass.value, (), subclass, subclass, tuple(subclass.marks)), suite.constants)


def _is_empty_override(test: CaseVersion, subclass: Node) -> bool:
    if any(mark.last == "Override" for mark in test.case.function.marks):
        return True
    inherits_tests = not all(re.fullmatch(_BASE_WITHOUT_TESTS, base.last) for base in subclass.kids[0].kids)
    return inherits_tests and len(statements(test.block)) <= 1 and not test.body.checks


def _is_new_to_base(override: CaseVersion, pairing: CasePairing) -> bool:
    return any(
        test.case.name == override.case.name and test.body.checks for test in pairing.added if test is not override
    )
