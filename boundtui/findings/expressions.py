"""What can be known about an expression without running it."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from boundtui.languages.tree import Node

SCALARS = ("num", "str", "const")
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "in": "not in", "not in": "in"}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": operator.pow,
    "<<": lambda left, right: left * 2**right,
}  # fmt: skip
_SECONDS = {"nano": 1e-9, "micro": 1e-6, "milli": 1e-3, "sec": 1.0, "min": 60.0, "hour": 3600.0, "day": 86400.0}
_UNIT = re.compile(r"(?:from_|of)?(nano|micro|milli|sec|min|hour|day)(?:second|ond|ute)?s?(?:_f\d+)?", re.IGNORECASE)
_INFINITIES = ("inf", "infinity", "max_value", "positive_infinity", "maxfloat64", "maxsize")
_CONVERSIONS = ("timedelta", "Duration", "float", "float64", "int", "int64", "uint64")
_LENGTHS = frozenset({"len", "length", "size", "count", "Len"})
_WORD = re.compile(r"[^\W\d]\w*")
_LARGEST_SUBSTITUTE = 400  # in nodes; a chain of substitutions can otherwise grow exponentially


def words(text: str) -> set[str]:
    """Everything in the text that is spelled like an identifier."""
    return set(_WORD.findall(text))


def names(node: Node) -> set[str]:
    """The variables, functions and attributes that an expression mentions."""
    return {each.value for each in node.walk() if each.kind in ("name", "attr")}


def variables(node: Node) -> set[str]:
    """As `names`, but without the attributes."""
    return {each.value for each in node.walk() if each.kind == "name"}


def words_in_name(name: str) -> list[str]:
    """In lower case: "equals", "ignore" and "case", for `equalsIgnoreCase`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def called_names(node: Node) -> set[str]:
    """The last name of each function that some code calls."""
    return {each.last for each in node.walk() if each.kind == "call"}


def literals(node: Node) -> set[str]:
    """The keys of the numbers and strings in an expression."""
    return {each.key for each in node.walk() if each.kind in ("num", "str")}


def is_literal(node: Node) -> bool:
    """Whether the expression is data written out in full, with no name or call in it."""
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


def number_of(node: Node) -> float | None:
    """The number that an expression stands for; a duration is in seconds."""
    if node.kind == "num":
        return float(node.value)
    if node.kind == "op" and node.value in _ARITHMETIC:
        return _calculate(node)
    if node.last.lower() in _INFINITIES:
        return math.inf
    if node.kind == "attr":  # time.Second
        return _seconds_in(node.value) if node.kids[0].key == "time" else None
    if node.kind == "kw":  # minutes=5
        return _scaled(node.kids[-1], _seconds_in(node.value))
    if node.kind == "call" and len(node.args) == 1:
        return _converted(node.last, node.args[0])
    return None


def _calculate(operation: Node) -> float | None:
    left = number_of(operation.kids[0])
    right = number_of(operation.kids[1])
    if left is None or right is None:
        return None
    try:
        result = _ARITHMETIC[operation.value](left, right)
    except ArithmeticError:
        return None
    return result if isinstance(result, float) else None  # a power can be complex


def _converted(function: str, argument: Node) -> float | None:
    """The number that a call such as `int(5)` or `Duration::from_secs(5)` returns."""
    if function == "float" and argument.key == '"inf"':
        return math.inf
    if function in _CONVERSIONS:
        return number_of(argument)
    return _scaled(argument, _seconds_in(function))


def _seconds_in(name: str) -> float | None:
    """The length of the unit of time that a name such as `ofMillis` speaks of, if it does."""
    unit = _UNIT.fullmatch(name)
    return _SECONDS[unit[1].lower()] if unit else None


def _scaled(node: Node, scale: float | None) -> float | None:
    if scale is None:
        return None
    number = number_of(node)
    return None if number is None else number * scale


def length_operand(node: Node) -> Node | None:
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
        case "other" if node.value == "typeof":
            return True
        case "not":
            inside = truth(node.kids[0])
            return None if inside is None else not inside
        case "op" if node.value in ("and", "or"):
            return _truth_of_and_or(node)
        case "op" if node.value in COMPARE:
            return _truth_of_comparison(node.value, *node.kids)
    return None


def _truth_of_and_or(node: Node) -> bool | None:
    deciding = node.value == "or"  # one true side decides an `or`, and one false side an `and`
    left, right = node.kids
    sides = [truth(left), truth(right)]
    if deciding in sides or negation(left).key == right.key:
        return deciding
    return None if None in sides else not deciding


def _truth_of_comparison(sign: str, left: Node, right: Node) -> bool | None:
    left_amount = number_of(left)
    right_amount = number_of(right)
    if left_amount is not None and right_amount is not None:
        return COMPARE[sign](left_amount, right_amount)
    if left.kind in SCALARS and right.kind in SCALARS and sign in ("==", "!="):
        return (left.key == right.key) == (sign == "==")
    if left_amount is not None:
        return _truth_of_bound(right, MIRRORED[sign], left_amount)
    if right_amount is not None:
        return _truth_of_bound(left, sign, right_amount)
    return None


def _truth_of_bound(subject: Node, sign: str, bound: float) -> bool | None:
    """Decide comparisons that hold for any subject, such as `x < inf` and `len(x) >= 0`."""
    if bound == math.inf and sign in ("<", "<="):
        return True
    is_length = length_operand(subject) is not None and subject.last != "count"
    is_never_negative = is_length or subject.last == "abs"
    if is_never_negative and (bound < 0 or (bound == 0 and sign in (">=", "<"))):
        return sign in (">", ">=", "!=")
    return None


def negation(node: Node) -> Node:
    """The opposite condition, without a `not` where it can be avoided."""
    if node.kind == "not":
        return node.kids[0]
    if node.kind == "op" and node.value in OPPOSITE:
        return Node("op", OPPOSITE[node.value], node.kids, node)
    if node.kind == "op" and node.value in ("and", "or"):
        return Node("op", "or" if node.value == "and" else "and", [negation(kid) for kid in node.kids], node)
    return Node("not", "", [node], node)


def operands(node: Node, connective: str) -> list[Node]:
    """The parts of `a and b and c`, with negations pushed inwards."""
    while node.kind == "not":
        simplified = negation(node.kids[0])
        if simplified.kind == "not":
            break
        node = simplified
    if node.kind == "op" and node.value == connective:
        return [part for kid in node.kids for part in operands(kid, connective)]
    return [node]


def overlap(first: set[str], second: set[str]) -> float:
    """The share of their members that two sets have in common, from 0 to 1."""
    return len(first & second) / len(first | second) if first or second else 0.0
