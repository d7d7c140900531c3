"""What can be known about an expression without running it."""

import operator
import re
from collections.abc import Callable, Mapping

from boundtui.languages.tree import Node

SCALARS = ("num", "str", "const")
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "in": "not in", "not in": "in"}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": operator.pow,
    "<<": lambda left, right: left * 2**right,
}  # fmt: skip
_SECONDS = {"nano": 1e-9, "micro": 1e-6, "milli": 1e-3, "sec": 1.0, "min": 60.0, "hour": 3600.0, "day": 86400.0}
_UNIT = re.compile(r"(?:from_|of)?(nano|micro|milli|sec|min|hour|day)(?:second|ond|ute)?s?(?:_f\d+)?", re.IGNORECASE)
_LENGTHS = frozenset({"len", "length", "size", "count", "Len"})
_WORD = re.compile(r"[^\W\d]\w*")
_LARGEST_SUBSTITUTE = 400


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def names(node: Node) -> set[str]:
    return {each.value for each in node.walk() if each.kind in ("name", "attr")}


def literals(node: Node) -> set[str]:
    return {each.key for each in node.walk() if each.kind in ("num", "str")}


def is_literal(node: Node) -> bool:
    """Data written out in full."""
    return node.kind in SCALARS or (node.kind in ("seq", "kw") and all(is_literal(kid) for kid in node.kids))


def substitute(node: Node, bindings: Mapping[str, Node]) -> Node:
    """The expression with variables replaced by their values."""
    if node.kind in ("name", "attr"):
        bound = bindings.get(node.key)
        if bound is not None and bound.size <= _LARGEST_SUBSTITUTE:
            return bound
    if node.kind == "func" or not node.kids or not bindings:
        return node
    kids = [substitute(kid, bindings) for kid in node.kids]
    if all(new is old for new, old in zip(kids, node.kids, strict=True)):
        return node
    return Node(node.kind, node.value, kids, node)


def amount(node: Node) -> float | None:
    """The number that an expression stands for; a duration is in seconds."""
    if node.kind == "num":
        return float(node.value)
    if node.kind == "op" and node.value in _ARITHMETIC:
        left, right = amount(node.kids[0]), amount(node.kids[1])
        if left is None or right is None:
            return None
        try:
            result = _ARITHMETIC[node.value](left, right)
        except ArithmeticError:
            return None
        return result if isinstance(result, float) else None
    if node.last.lower() in ("inf", "infinity", "max_value", "positive_infinity", "maxfloat64", "maxsize"):
        return float("inf")
    unit = _UNIT.fullmatch(node.value if node.kind == "kw" else node.last)
    scale = _SECONDS[unit[1].lower()] if unit else 1.0
    if node.kind == "attr":
        return scale if unit and node.kids[0].key == "time" else None
    if node.kind == "call" and node.last == "float" and [arg.key for arg in node.args] == ['"inf"']:
        return float("inf")
    converts = unit or node.last in ("timedelta", "Duration", "float", "float64", "int", "int64", "uint64")
    if (node.kind == "kw" and unit) or (converts and len(node.args) == 1):
        inside = amount(node.kids[-1])
        return None if inside is None else inside * scale
    return None


def measured(node: Node) -> Node | None:
    """`x`, if the expression is the length of `x`."""
    if node.last not in _LENGTHS:
        return None
    if node.kind == "call" and node.kids[0].kind == "name":
        return node.args[0] if len(node.args) == 1 else None
    callee = node.kids[0] if node.kind == "call" and not node.args else node
    return callee.kids[0] if callee.kind == "attr" else None


def truth(node: Node) -> bool | None:
    """True or false if the condition is always so, else `None`."""
    match node.kind:
        case "const":
            return node.value == "true"
        case "num":
            return float(node.value) != 0
        case "str":
            return bool(node.value)
        case "seq":
            return True if node.kids else None
        case "not":
            inside = truth(node.kids[0])
            return None if inside is None else not inside
        case "op" if node.value in ("and", "or"):
            return _connective(node)
        case "op" if node.value in _COMPARE:
            return _comparison(node.value, *node.kids)
    return None


def _connective(node: Node) -> bool | None:
    deciding = node.value == "or"
    left, right = node.kids
    sides = [truth(left), truth(right)]
    if deciding in sides or negation(left).key == right.key:
        return deciding
    return None if None in sides else not deciding


def _comparison(sign: str, left: Node, right: Node) -> bool | None:
    first, second = amount(left), amount(right)
    if first is not None and second is not None:
        return _COMPARE[sign](first, second)
    if left.kind in SCALARS and right.kind in SCALARS and sign in ("==", "!="):
        return (left.key == right.key) == (sign == "==")
    if first is not None:
        sign, left, second = MIRRORED[sign], right, first
    if second == float("inf") and sign in ("<", "<="):
        return True
    never_negative = left.last == "abs" or (measured(left) is not None and left.last != "count")
    if second is not None and never_negative and (second < 0 or (second == 0 and sign in (">=", "<"))):
        return sign in (">", ">=", "!=")
    return None


def negation(node: Node) -> Node:
    if node.kind == "not":
        return node.kids[0]
    if node.kind == "op" and node.value in OPPOSITE:
        return Node("op", OPPOSITE[node.value], node.kids, node)
    if node.kind == "op" and node.value in ("and", "or"):
        return Node("op", "or" if node.value == "and" else "and", [negation(kid) for kid in node.kids], node)
    return Node("not", "", [node], node)


def operands(node: Node, connective: str) -> list[Node]:
    """The parts of `a and b and c`, with negations pushed inwards."""
    while node.kind == "not" and (opposite := negation(node.kids[0])).kind != "not":
        node = opposite
    if node.kind == "op" and node.value == connective:
        return [part for kid in node.kids for part in operands(kid, connective)]
    return [node]


def likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0
