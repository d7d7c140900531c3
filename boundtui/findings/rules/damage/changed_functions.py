"""Pairs the functions of a source file with what they became."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import Node, statements


class FunctionEdit(NamedTuple):
    """A function whose text changed. A new one has no `old`."""

    name: str
    old: Node | None
    new: Node


def function_edits(pair: SuitePair) -> list[FunctionEdit]:
    """The outermost functions that are new or edited, other than inline tests."""
    was = _by_name(pair.old.root)
    edits = []
    for name, functions in _by_name(pair.new.root).items():
        old_texts = {function.text for function in was[name]}
        new_texts = {function.text for function in functions}
        lost = [function for function in was[name] if function.text not in new_texts]
        gained = [function for function in functions if function.text not in old_texts]
        are_paired = len(lost) == len(gained)  # several may share a name: overloads, or methods of Go's types
        for position, function in enumerate(gained):
            edits.append(FunctionEdit(name[-1], lost[position] if are_paired else None, function))
    return edits


def top_level_edit(pair: SuitePair) -> FunctionEdit:
    """The code that runs when the file is loaded, as if it were a function."""
    return FunctionEdit("", _as_function(pair.old.root), _as_function(pair.new.root))


def _as_function(root: Node) -> Node:
    steps = [step for step in statements(root) if step.kind in ("try", "with", "assign", "call")]
    steps = [step for step in steps if not any(node.kind == "func" for node in step.walk(into_functions=False))]
    return Node("func", "", [Node("seq"), Node("block", "", steps)])


def _by_name(root: Node) -> dict[tuple[str, ...], list[Node]]:
    functions = defaultdict(list)
    for name, function in _functions_in(root, ()):
        functions[name].append(function)
    return functions


def _functions_in(node: Node, scope: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Node]]:
    if any("test" in mark.key for mark in node.marks):
        return
    if node.kind == "func":
        yield ((*scope, node.value) if node.value or not scope else scope), node
        return
    if node.kind in ("group", "kw"):
        scope = (*scope, node.value)
    elif node.kind == "assign":
        scope = (*scope, node.kids[0].last)
    for kid in node.kids:
        yield from _functions_in(kid, scope)
