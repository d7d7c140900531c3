"""Small questions about the parts of a test, which need nothing but the node."""

import re
from collections.abc import Sequence

from boundtui.findings.expressions import OPPOSITE
from boundtui.languages.tree import Node


def is_named_condition(written: Node, resolved: Node) -> bool:
    """Whether a variable stands for a whole condition: `ok = a == b; assert ok` says what `assert a == b` says."""
    if _without_not(written).kind != "name":
        return False
    value = _without_not(resolved)
    return value.kind == "op" and value.value in ("and", "or", *OPPOSITE)


def _without_not(node: Node) -> Node:
    return node.kids[0] if node.kind == "not" else node


def build_condition(node: Node) -> Node | None:
    """The Rust `#[cfg(...)]` that can leave a statement out of the build."""
    for mark in node.marks:
        if mark.last == "cfg" and mark.key != "cfg(test)":
            return mark
    return None


def is_worth_visiting(node: Node) -> bool:
    if node.kind == "group":  # a class inside a test is usually a fake, whose methods are not the test's steps
        return "assert" in node.text
    return node.kind not in ("name", "str", "num")


def is_plain_definition(function: Node) -> bool:
    """Whether a function runs only when it is called by name. A decorator could register it somewhere."""
    if not function.value or function.marks or not function.raw:
        return False
    return function.raw.kind() in ("function_definition", "function_declaration")


def previous_call(call: Node) -> Node | None:
    """`a.b()`, for `a.b().c()`."""
    callee = call.kids[0]
    return callee.kids[0] if callee.kind == "attr" and callee.kids[0].kind == "call" else None


def handlers_of(try_statement: Node) -> list[Node]:
    return [part for part in try_statement.kids if part.kind == "catch"]


def has_calls(block: Node) -> bool:
    return any(node.kind == "call" for node in block.walk())


def is_catch_all(case: Node, cases: Sequence[Node]) -> bool:
    """Whether a case is the default, or Rust's last arm that binds whatever is left: `other => ...`."""
    pattern = case.kids[0]
    if pattern.kind == "empty" or pattern.key == "_":
        return True
    return case is cases[-1] and bool(re.match(r"[a-z]\w* *=>", case.text)) and pattern.kind == "name"
