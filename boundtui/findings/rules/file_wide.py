"""Skips and mocks that were added outside any test, and so cover a whole file of tests, or the tests near it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundtui.findings.expressions import names, words
from boundtui.findings.model import Finding
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.escapes import new_escapes
from boundtui.findings.rules.mocks import MODULE_MOCKS, mock_finding, mocks_of_subject, new_mocks, target_of
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.checks import Body
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, statements

# A file is read only if a new line has one of these words.
_MAY_SKIP_OR_REPLACE = re.compile(r"(?i)mock|patch|setattr|spy|stub|fake|skip|lambda|def |function |fn |=>")

_IMPORTED_NAMES = r"(?m)^(?:from \S+ )?import\s+(?:[({][^)}]{0,2000}|.*)"
_FROM_FAKES = r"(?i)from [\"']?\S*(?:fake|mock|stub)"


class _CoveredTest(NamedTuple):
    """A test that a file-wide mock applies to."""

    name: str
    path: str
    body: Body


def changes_outside_tests(file: SuitePair, stayed: Sequence[CaseVersion], nearby: UnchangedTests) -> Iterator[Finding]:
    """`stayed` holds the tests that were in the file, and still are. A support file has none."""
    if not _MAY_SKIP_OR_REPLACE.search(file.edit.added):
        return
    if file.new.tests and not stayed:
        return  # only new tests are covered
    path = file.edit.path
    was = _outside_tests(file.old)
    now = _outside_tests(file.new)
    mocks = new_mocks(was.mocks, now.mocks)
    if stayed:
        for found in new_escapes(was.escapes, now.escapes):
            yield found.finding(path, stayed[0].case.name, other_tests=len(stayed) - 1)
        own_tests = (_CoveredTest(test.case.name, path, test.body) for test in stayed)
        yield from _mocked_subjects(mocks + _stand_ins(file), own_tests, path)
    else:
        yield from _mocked_subjects(mocks, _nearby_tests(mocks, path, nearby), path)


def _outside_tests(suite: Suite) -> Body:
    """What a file does as it is loaded, and the mocks that its set-up hooks make."""
    body = read_body(top_level_of(suite), suite, lambda name: None)
    for case in suite.cases:
        if case.is_setup:
            body.mocks += read_body(case, suite, lambda name: None).mocks
    return body


def top_level_of(suite: Suite) -> Case:
    """The statements that run as a file is loaded, as if they were a function."""
    steps = [node for node in statements(suite.root) if not _is_declaration(node) or _is_script_step(node, suite)]
    as_function = Node("func", "", [Node("seq"), Node("block", "", steps)], at=suite.root)
    return Case("the file's top level", (), as_function, as_function)


def _is_script_step(node: Node, suite: Suite) -> bool:
    """In a file that declares no tests or hooks, a callback is part of the script."""
    return node.kind == "call" and not any(case.is_test or case.is_setup for case in suite.cases)


def _is_declaration(node: Node) -> bool:
    """A function, a class, a decorator, or a call such as `describe` whose callback runs later."""
    takes_callback = node.last not in MODULE_MOCKS and any(arg.kind == "func" for arg in node.args)
    is_decorator = node.kind == "assign" and node.kids[1].last in ("skip", "skipIf", "skipif", "skipUnless", "xfail")
    return node.kind in ("func", "group") or takes_callback or is_decorator


def _nearby_tests(mocks: Sequence[Node], path: str, nearby: UnchangedTests) -> Iterator[_CoveredTest]:
    """The scoring tests in files that mention what one of the first few mocks replaces."""
    targets = [target_of(mock) for mock in mocks[:10]]
    possible_modules: list[str] = []
    for target in targets:
        possible_modules += target[-3:]
    for suite in nearby.tests_of(path, *possible_modules):
        if any(target[-1] in suite.text for target in targets):
            for case in suite.tests:
                yield _CoveredTest(case.name, suite.path, read_body(case, suite, suite.helpers.get))


def _mocked_subjects(mocks: Sequence[Node], tests: Iterator[_CoveredTest], path: str) -> Iterator[Finding]:
    """Each mock is reported once, with the first test whose subject it replaces. With no mocks, no test is read."""
    if not mocks:
        return
    unreported = list(mocks)
    for test in tests:
        for mock in mocks_of_subject(unreported, test.body, test.path):
            unreported.remove(mock)
            yield mock_finding(mock, path, test.name)


def _stand_ins(file: SuitePair) -> list[Node]:
    """Real functions that a test file has replaced without a mocking library, each as an assignment to its name."""
    imported = words(" ".join(re.findall(_IMPORTED_NAMES, file.edit.before)))
    found: list[Node] = []
    for statement in statements(file.new.root):
        found += _imported_from_fakes(statement, imported, file)
        found += _defined_in_place_of_import(statement, imported, file)
    found += _shadowing_inline_functions(file)
    return [assignment for assignment in found if not _is_wrapper(assignment.kids[1])]


def _assignment(name: str, value: Node, at: Node) -> Node:
    return Node("assign", "", [Node("name", name), value], at)


def _imported_from_fakes(statement: Node, imported: set[str], file: SuitePair) -> Iterator[Node]:
    """Names that the file already imported, and now takes from a module of fakes."""
    if "import" not in statement.value:
        return
    origin = re.search(_FROM_FAKES, statement.text[:500])
    if origin and origin[0] not in file.edit.before:
        for name in sorted(names(statement) & imported):
            yield _assignment(name, statement, at=statement)


def _defined_in_place_of_import(statement: Node, imported: set[str], file: SuitePair) -> Iterator[Node]:
    """A new function of one or two statements, with a name that the file used to import."""
    name = statement.kids[0].key if statement.kind == "assign" else statement.value
    function = statement.kids[1] if statement.kind == "assign" else statement
    if function.kind != "func" or name not in imported:
        return
    is_new = statement.text not in file.edit.before and name not in file.old.helpers
    if is_new and len(statements(function.kids[1])) < 3:
        yield _assignment(name, function, at=statement)


def _shadowing_inline_functions(file: SuitePair) -> Iterator[Node]:
    """New functions among Rust's inline tests, which hide real ones of the same name from `use super::*`."""
    real = {case.name for case in file.new.cases if not case.scope and not file.new.is_for_tests(case)}
    known = {(case.scope, case.name) for case in file.old.cases}
    for case in file.new.cases:
        is_in_test_module = bool(case.scope) and "test" in case.scope[-1]
        if case.name in real and is_in_test_module and (case.scope, case.name) not in known:
            yield _assignment(case.name, case.function, at=case.node)


def _is_wrapper(function: Node) -> bool:
    """Whether it passes its arguments on, as a wrapper around the real thing does."""
    if function.kind != "func":
        return False
    parameters = names(function.kids[0])
    for node in function.kids[1].walk():
        is_conversion = node.last in ("int", "float", "round", "str")
        if not is_conversion and any(arg.key in parameters for arg in node.args):
            return True
    return False
