"""Finds the tests, setup methods and helpers in a Java file."""

import re
from collections.abc import Iterator

from boundtui.languages.syntax import parts
from boundtui.languages.testing import Case, Marks, Scope, call_mark
from boundtui.languages.tree import Node, statements

_TEST_MARKS = ("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "RetryingTest", "Property")
# An annotation that a project composed from one of those, such as `@SlowTest`.
_OWN_TEST_MARK = r"(?!Before|After|Prepare)\w+Test(?:[A-Z]\w*)?"
# A class that is named as a base has its tests run by its subclasses, even if it is abstract.
_BASE_CLASS = r"Abstract|Base|Contract|TestCase$"
_JUNIT3_TEST = r"public void test\w*\(\)"
_NEWER_ANNOTATION = r"@[\w.]*(?:Test|Before|After|Override\s+public void test)"


def find_cases(root: Node, text: str) -> Iterator[Case]:
    return _cases_in(root, scope=(), marks=(), is_junit3=False)


def _cases_in(body: Node, scope: Scope, marks: Marks, is_junit3: bool) -> Iterator[Case]:
    """`is_junit3` is true inside a `TestCase`, where a test is known by its name."""
    for node in statements(body):
        if node.kind == "func":
            yield _method_case(node, scope, marks, is_junit3)
        elif node.kind == "group":
            bases, class_body = node.kids
            class_marks = (*marks, *marks_of(node))
            if not re.search(_BASE_CLASS, node.value):
                class_marks += _skips_for_modifiers(node, "abstract")
            extends_test_case = any(base.last == "TestCase" for base in bases.kids)
            is_old_style = extends_test_case or (bool(bases.kids) and not scope and _has_only_named_tests(class_body))
            yield from _cases_in(class_body, (*scope, node.value), class_marks, is_old_style)


def _has_only_named_tests(class_body: Node) -> bool:
    """Whether it has a `public void testX()` and no JUnit 4 or 5 annotation. Its base then leads to `TestCase`."""
    text = class_body.text
    return bool(re.search(_JUNIT3_TEST, text)) and not re.search(_NEWER_ANNOTATION, text)


def _method_case(method: Node, scope: Scope, marks: Marks, is_junit3: bool) -> Case:
    name = method.value
    is_setup = name == "setUp" or any(mark.last.startswith("Before") for mark in method.marks)
    has_own_mark = any(re.fullmatch(_OWN_TEST_MARK, mark.last) for mark in method.marks)
    if is_annotated_as_test(method) or has_own_mark or (is_junit3 and name.startswith("test")):
        marks = (*marks, *marks_of(method), *_skips_for_modifiers(method, "private", "static"))
        return Case(name, scope, method, method, marks, is_setup=is_setup)
    return Case(name, scope, method, method, is_test=False, is_setup=is_setup)


def is_annotated_as_test(method: Node) -> bool:
    return any(mark.last in _TEST_MARKS for mark in method.marks)


def marks_of(declaration: Node) -> Iterator[Node]:
    """A declaration's annotations, and the marks that the arguments of `@Test` stand for."""
    for mark in declaration.marks:
        yield mark
        if mark.last != "Test":
            continue
        enabled = mark.keyword("enabled")
        if enabled and enabled.key == "false":
            yield Node("name", "skip", at=mark)
        if mark.keyword("retryAnalyzer"):
            yield Node("name", "retry", at=mark)
        if expected := mark.keyword("expected", "expectedExceptions"):
            yield call_mark("should_panic", expected, at=mark)


def _skips_for_modifiers(declaration: Node, *keywords: str) -> Marks:
    """A skip for each of these modifiers, which make the runner pass a declaration over."""
    marks = []
    for part in parts(declaration.raw):
        if part.kind() != "modifiers":
            continue
        for modifier in part.children():
            if modifier.kind() in keywords:
                mark = Node("name", "skip")
                mark.raw = modifier
                marks.append(mark)
    return tuple(marks)
