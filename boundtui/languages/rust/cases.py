"""Finds the tests and helpers in a Rust file."""

import re
from collections.abc import Iterator, Sequence

from boundtui.languages.testing import Case, Marks, Scope, call_mark
from boundtui.languages.tree import EMPTY, Node, statements

TEST_ATTRIBUTES = ("test", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test", "traced_test")
_ONLY_FOR_TESTS = r"cfg\((?:all\()?test\b"
_MOST_CONDITIONS = 30


def find_cases(root: Node, text: str) -> Iterator[Case]:
    return _cases_in(root, scope=(), marks=())


def _cases_in(body: Node, scope: Scope, marks: Marks) -> Iterator[Case]:
    marks += tuple(_marks_of(body))
    for node in statements(body):
        if node.kind == "func":
            if any(map(_marks_a_test, node.marks)):
                yield Case(node.value, scope, node, node, (*marks, *_marks_of(node)))
            else:
                yield Case(node.value, scope, node, node, is_test=False)
        elif node.kind == "group":
            yield from _cases_in(node.kids[1], (*scope, _scope_name(node)), (*marks, *_marks_of(node)))
        elif node.args and node.args[0].kind == "block":  # a macro that holds items, such as `proptest! { ... }`
            yield from _cases_in(node.args[0], scope, marks)


def _marks_a_test(attribute: Node) -> bool:
    """A project's own attribute, such as `#[db_test]`, counts for the findings, though not for `new_tests`."""
    is_from_template = attribute.last == "apply"  # of rstest_reuse
    return attribute.last in TEST_ATTRIBUTES or attribute.last.endswith("_test") or is_from_template


def _scope_name(module: Node) -> str:
    """The findings know test code by `test` in its scope, so a `#[cfg(test)]` module without it is called `tests`."""
    is_for_tests = any(re.match(_ONLY_FOR_TESTS, mark.key) for mark in module.marks)
    return "tests" if is_for_tests and "test" not in module.value else module.value


def _marks_of(node: Node) -> Iterator[Node]:
    """A node's attributes, with `cfg` and `cfg_attr(..., ignore)` given as `runIf` and `skipIf`."""
    for mark in node.marks:
        if mark.last == "cfg_attr":
            if any("ignore" in (argument.key, argument.value) for argument in mark.args[1:]):
                yield call_mark("skipIf", _condition(mark.args[0]), at=mark)
        elif mark.last == "cfg" and mark.args:
            condition = _condition(mark.args[0])
            if condition.key != "true":
                yield call_mark("runIf", condition, at=mark)
        else:
            yield mark


def _condition(predicate: Node) -> Node:
    """A `cfg` predicate as an expression, given that tests are being built."""
    if predicate.key == "test":
        return Node("const", "true")
    if predicate.kind == "kw":  # `feature = "a"` alone, which inside `all(...)` is read as an assignment
        return Node("assign", "", [Node("name", predicate.value), *predicate.kids], predicate)
    if predicate.kind != "call":
        return Node("const", "false") if predicate.key == "FALSE" else predicate
    operands = [_condition(argument) for argument in predicate.args]
    if predicate.last == "not":
        return Node("not", "", operands[:1] or [EMPTY])
    if predicate.last == "any":
        return _joined("or", operands, if_none="false")
    return _joined("and", [operand for operand in operands if operand.key != "true"], if_none="true")


def _joined(operator: str, operands: Sequence[Node], if_none: str) -> Node:
    if not operands:
        return Node("const", if_none)
    joined = operands[0]
    for operand in operands[1:_MOST_CONDITIONS]:
        joined = Node("op", operator, [joined, operand])
    return joined
