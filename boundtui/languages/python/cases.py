"""Finds the tests, fixtures and helpers in a Python file."""

import re
from collections.abc import Iterator, Sequence

from boundtui.languages.testing import Case, Marks, Scope, call_mark
from boundtui.languages.tree import Node, statements

_SETUP = r"(?:async)?set_?up(?:_?(?:class|module|method|function))?"
_TEST_CLASS = r"^Test|^test_|Tests$|Mixin|Base"
# How many statements after a test are searched for one that removes it.
_MOST_FOLLOWING = 200


def find_cases(root: Node, text: str) -> Iterator[Case]:
    return _cases_in(root, scope=(), marks=(), collected=True)


def _cases_in(body: Node, scope: Scope, marks: Marks, collected: bool) -> Iterator[Case]:
    """`collected` is false inside a class that the runner passes over."""
    members = statements(body)
    marks += tuple(_assigned_marks(members))
    if scope:
        marks += tuple(_skip_attributes(members))
    for position, node in enumerate(members, 1):
        following = members[position : position + _MOST_FOLLOWING]
        if node.kind == "func":
            is_test = collected and _is_test(node, following)
            own_marks = (*node.marks, *_later_marks(node.value, following)) if is_test else node.marks
            yield Case(node.value, scope, node, node, (*marks, *own_marks), is_test=is_test, is_setup=_is_setup(node))
        elif node.kind == "group":
            bases, class_body = node.kids
            may_hold_tests = bool(bases.kids or re.search(_TEST_CLASS, node.value))
            class_marks = (*marks, *node.marks, *_later_marks(node.value, following))
            is_collected = collected and may_hold_tests and not _is_removed_class(node.value, following)
            yield from _cases_in(class_body, (*scope, node.value), class_marks, is_collected)
        elif node.kind == "if":
            condition, then, otherwise = node.kids
            yield from _cases_in(then, scope, (*marks, call_mark("skipUnless", condition, at=condition)), collected)
            yield from _cases_in(otherwise, scope, marks, collected)
        elif node.kind in ("try", "with"):
            for block in node.kids:
                if block.kind == "block":
                    yield from _cases_in(block, scope, marks, collected)


def _assigned_marks(members: Sequence[Node]) -> Iterator[Node]:
    """The marks that `pytestmark = ...` and `__test__ = False` give to a whole file or class."""
    for node in members:
        if node.kind != "assign":
            continue
        target, value = node.kids
        if target.key == "pytestmark":
            yield from value.kids if value.kind == "seq" else [value]
        elif target.key == "__test__" and value.key == "false":
            yield Node("name", "skip", at=node)


def _skip_attributes(members: Sequence[Node]) -> Iterator[Node]:
    """The marks that `skip = "reason"` gives to a class under Twisted's runner, perhaps within an `if`."""
    for node in members:
        if node.kind == "if" and any(map(_sets_skip, statements(node.kids[1]))):
            yield call_mark("skipIf", node.kids[0], at=node)
        elif _sets_skip(node):
            value = node.kids[1]
            yield Node("name", "disabled", at=node) if value.kind == "str" else call_mark("skipIf", value, at=node)


def _sets_skip(statement: Node) -> bool:
    if statement.kind != "assign" or statement.kids[0].key != "skip":
        return False
    value = statement.kids[1]
    is_reason = value.kind == "str" and " " in value.value
    return is_reason or value.kind == "not"


def _later_marks(name: str, following: Sequence[Node]) -> Iterator[Node]:
    """The marks that `if old: del test_a` and `test_a = skip(test_a)` stand for."""
    for node in following:
        if node.kind == "if" and any(_removes(step, name) for step in statements(node.kids[1])):
            yield call_mark("skipIf", node.kids[0], at=node)
        elif node.kind == "assign" and node.kids[0].key == name and [arg.key for arg in node.kids[1].args] == [name]:
            yield node.kids[1].kids[0]


def _is_removed_class(name: str, following: Sequence[Node]) -> bool:
    """The tests of a base class still run in its subclasses."""
    if not any(_removes(statement, name) for statement in following):
        return False
    bases = [base.key for node in following if node.kind == "group" for base in node.kids[0].kids]
    return name not in bases


def _fixture_mark(function: Node) -> Node | None:
    return next((mark for mark in function.marks if mark.last == "fixture"), None)


def _is_test(function: Node, following: Sequence[Node]) -> bool:
    if not function.value.startswith("test") or _fixture_mark(function):
        return False
    return not any(_removes(statement, function.value) for statement in following)


def _is_setup(function: Node) -> bool:
    fixture = _fixture_mark(function)
    if fixture and fixture.keyword("autouse"):
        return True
    return bool(re.fullmatch(_SETUP, function.value.lower()))


def _removes(statement: Node, name: str) -> bool:
    """Whether a statement deletes the test, hides it, or replaces it with something that does not wrap it."""
    if statement.kind == "assign":
        target, value = statement.kids
        return target.key in (name, f"{name}.__test__") and f"({name}" not in value.key
    return statement.value == "delete_statement" and any(node.key == name for node in statement.walk())
