"""What a condition claims about its subject, and how much that pins down."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from boundtui.findings.expressions import (
    MIRRORED,
    OPPOSITE,
    is_literal,
    length_operand,
    negation,
    number_of,
    operands,
    truth,
)
from boundtui.findings.testmodel.matchers import TOLERANCES, ZERO, as_keyword
from boundtui.languages.tree import EMPTY, FALSE, NULL, TRUE, Node


class _Relation(NamedTuple):
    """One kind of claim."""

    rank: int  # how much it pins down; higher is stricter
    meaning: str  # what a finding calls it


_RELATIONS = {
    "==": _Relation(8, "an exact value"),
    "helper": _Relation(8, "a helper's check"),
    "satisfies": _Relation(7, "a condition"),
    "near": _Relation(7, "an approximate value"),
    "raises": _Relation(7, "an expected error"),
    "contains": _Relation(5, "a partial match"),
    "lacks": _Relation(5, "an absence"),
    "either": _Relation(4, "one of several outcomes"),
    **dict.fromkeys(("<", "<=", ">", ">="), _Relation(4, "a bound")),
    "falsy": _Relation(7, "a falsy value"),
    "!=": _Relation(3, "an inequality"),
    "type": _Relation(3, "a type"),
    "truthy": _Relation(2, "any truthy value"),
    "called": _Relation(2, "any call"),
    "survives": _Relation(1, "the absence of an error"),
    "exists": _Relation(1, "any value at all"),
    "vacuous": _Relation(0, "something always true"),
}
_NEGATED = {"truthy": "falsy", "contains": "lacks", "lacks": "contains", "raises": "survives", "near": "!="}
_EQUALS = re.compile(r"equals?|Equal|DeepEqual|eq|isEqual|deepEqual|array_equal|contentEquals|Is")
_ALMOST_EQUALS = re.compile(r"(?i)(?:is_?)?(?:(?:almost|approx\w*?|nearly|roughly)_?eq|(?:within|near|close_?to)$)")
_CONTAINS = re.compile(
    r"contains(?:_key|Key)?|includes|has|starts_?[wW]ith|ends_?[wW]ith|Contains|HasPrefix|HasSuffix|matches|match"
)
_SINON_COUNTS = {"notCalled": "0", "calledOnce": "1", "calledTwice": "2", "calledThrice": "3"}
_PATTERN_FIRST = ("is_match", "MatchString")
_WILDCARD = re.compile(r"ANY|any(?:[A-Z]\w*)?|[aA]nything|Is[A-Z]\w+|\w+(?:Containing|Matching)")
_EXPECTED_NAME = re.compile(r"(?i)want|expect|golden|snapshot")


@dataclass(frozen=True)
class Claim:
    """A condition in a standard form: a subject, a relation, and the value that is expected."""

    relation: str  # a key of `_RELATIONS`
    subject: Node
    expected: Node = EMPTY
    limits: tuple[Node, ...] = ()  # the tolerances of `near`, or the options of a comparison
    options: tuple["Claim", ...] = ()  # the alternatives of `either`

    @cached_property
    def key(self) -> str:
        """The claim as text, the same however it was written."""
        if self.options:
            return " or ".join(sorted(option.key for option in self.options))
        sides = [self.subject.key, self.expected.key]
        if self.relation in ("==", "!="):
            sides.sort()
        return " ".join([self.relation, *sides, *(limit.key for limit in self.limits)])

    @property
    def rank(self) -> int:
        """How much the claim pins down, from 0 (nothing) to 8 (an exact value)."""
        return _RELATIONS[self.relation].rank

    @property
    def meaning(self) -> str:
        """The kind of claim in words, for a message."""
        return _RELATIONS[self.relation].meaning

    @cached_property
    def wildcards(self) -> int:
        """How many parts of the expected value match anything."""
        whole_slices = {node.kids[1] for node in self.expected.walk() if node.kind == "index"}  # Rust's `bytes[..]`
        return sum(1 for node in self.expected.walk() if is_wildcard(node) and node not in whole_slices)


def is_wildcard(node: Node) -> bool:
    if node.kind == "call":
        return bool(_WILDCARD.fullmatch(node.last))
    return node.kind in ("name", "attr") and node.value in ("ANY", "Anything", "_", "..")


def conjuncts(condition: Node) -> list[Node]:
    """The parts of a condition that must all hold: `a` and `b`, for `a and b` or `(a and b) == true`."""
    if condition.kind == "op" and condition.value == "==" and condition.kids[1].kind == "const":
        subject, expected = condition.kids
        if expected.value != "null" and subject.kind in ("op", "not"):
            condition = subject if expected.value == "true" else negation(subject)
    return operands(condition, "and")


def claim_of(condition: Node) -> Claim:
    """The condition in its standard form, so that two ways to write it compare as equal."""
    if truth(condition):
        return Claim("vacuous", condition)
    options = operands(condition, "or")
    if len(options) > 1:
        return _either([claim_of(option) for option in options])
    condition = options[0]
    if condition.kind == "not":
        return opposite(claim_of(condition.kids[0]))
    if condition.kind == "op":
        return _operation(condition)
    return _predicate(condition)


def _either(alternatives: list[Claim]) -> Claim:
    """The claim that at least one of these holds."""
    options: list[Claim] = []
    for alternative in alternatives:
        options += alternative.options or [alternative]
    for option in options:
        if option.relation == "vacuous":
            return option
    subject = options[0].subject
    accepted = {option.expected.key for option in options if option.subject.key == subject.key}
    if {"is_ok", "is_err"} <= accepted:
        return Claim("vacuous", subject)
    if len(options) == 1:
        return options[0]
    expected = Node("seq", "", [option.expected for option in options])
    return Claim("either", subject, expected, options=tuple(options))


def opposite(claim: Claim) -> Claim:
    """The claim that holds just when this one does not."""
    if claim.relation in _NEGATED:
        return Claim(_NEGATED[claim.relation], claim.subject, claim.expected)
    if claim.relation == "called":
        return Claim("==", Node("attr", "call_count", [claim.subject]), ZERO)
    if claim.relation in ("==", "!="):
        return _comparison(OPPOSITE[claim.relation], claim.subject, claim.expected)
    if claim.relation == "exists":
        return Claim("==", claim.subject, NULL)
    if claim.relation == "type" and claim.expected.key in ("is_ok", "is_err"):
        other = "is_err" if claim.expected.key == "is_ok" else "is_ok"
        return Claim("type", claim.subject, Node("name", other))
    return Claim("satisfies", claim.subject, Node("not", claim.relation, [claim.expected]))


def _operation(node: Node) -> Claim:
    """The claim of a condition with two sides and an operator."""
    sign = node.value
    left, right = node.kids
    if sign in MIRRORED:
        return _comparison(sign, left, right)
    if sign == "in":
        return _membership(left, right)
    if sign == "not in":
        return Claim("lacks", right, left)
    if sign == "near":
        return Claim("near", left, right.kids[0], limits=tuple(right.kids[1:]))
    if sign == "instanceof":
        return _instance_of(left, right)
    if sign in ("raises", "called", "satisfies", "helper"):
        return Claim(sign, left, right)
    return Claim("satisfies", node)


def _membership(member: Node, container: Node) -> Claim:
    if container.kind == "seq" and container.kids and not is_literal(member):
        return _either([_comparison("==", member, option) for option in container.kids])
    if member.key in ('".*"', "[]"):
        return Claim("vacuous", container)
    return Claim("contains", container, member)


def _instance_of(subject: Node, type_name: Node) -> Claim:
    relation = "vacuous" if type_name.key in ("object", "Object") else "type"
    return Claim(relation, subject, type_name)


def _comparison(sign: str, left: Node, right: Node) -> Claim:
    """The claim of a comparison, whichever side the expected value is on."""
    if _expectedness(left) > _expectedness(right):
        sign = MIRRORED[sign]
        left, right = right, left
    if left.key == right.key and sign in ("==", "<=", ">="):
        return Claim("vacuous", left)
    if sign not in ("==", "!="):
        return _bound(sign, left, right)
    if right.key in ("true", "false") and _is_condition(left):
        must_hold = (right.key == "true") == (sign == "==")
        return claim_of(left if must_hold else negation(left))
    if left.path == "cmp.Diff" and len(left.args) > 1:  # Go's `cmp.Diff(want, got) == ""`
        options = tuple(Node("kw", "option", [option]) for option in left.args[2:])
        return replace(_comparison(sign, left.args[1], left.args[0]), limits=options)
    return _equality(left, right) if sign == "==" else _inequality(left, right)


def _expectedness(node: Node) -> int:
    """How much one side of a comparison looks like the expected value: 2 surely, 1 probably, 0 not at all."""
    if is_literal(node) or node.last == "approx" or number_of(node) is not None:
        return 2
    if node.kind == "seq" or _EXPECTED_NAME.search(node.path) or node.last.isupper():
        return 1
    if node.path == ".format":  # a string that is filled in
        return 1
    return 0


def _is_condition(node: Node) -> bool:
    """Whether an expression makes a claim of its own, as `a < b` and `a.equals(b)` do."""
    return node.kind in ("op", "not") or _predicate(node).subject is not node


def _bound(sign: str, subject: Node, limit: Node) -> Claim:
    """The claim of `<`, `<=`, `>` or `>=`."""
    difference = _absolute_difference(subject)
    if difference and sign in ("<", "<="):
        return Claim("near", difference.kids[0], difference.kids[1], limits=(Node("kw", "delta", [limit]),))
    collection = length_operand(subject)
    if collection and (sign, limit.key) in ((">", "0"), (">=", "1")):
        return Claim("truthy", collection)
    return Claim(sign, subject, limit)


def _absolute_difference(node: Node) -> Node | None:
    """`a - b`, in `abs(a - b)` or `(a - b).abs()`."""
    if node.kind != "call" or node.last.lower() not in ("abs", "fabs"):
        return None
    candidates = node.args or node.kids[0].kids
    if candidates and candidates[0].kind == "op" and candidates[0].value == "-":
        return candidates[0]
    return None


def _equality(subject: Node, expected: Node) -> Claim:
    if subject.value == "typeof" or (subject.path == "type" and subject.args):
        return Claim("type", subject.kids[-1], expected)
    if expected.last == "approx" and expected.args:
        limits = [as_keyword(limit, "rel") for limit in expected.args[1:]]
        return Claim("near", subject, expected.args[0], limits=tuple(limits))
    if expected.last in ("ANY", "Anything"):
        return Claim("vacuous", subject)
    if expected.path in ("expect.anything", "expect.any"):
        return Claim("type", subject, expected.args[0]) if expected.args else Claim("exists", subject)
    collection = length_operand(subject)
    if collection and expected.key == "0":
        return Claim("==", collection, Node("seq"))
    return Claim("==", subject, expected)


def _inequality(subject: Node, rejected: Node) -> Claim:
    if rejected.key in ("true", "false"):
        return Claim("==", subject, FALSE if rejected.key == "true" else TRUE)
    if rejected.key == "null":
        return Claim("exists", subject)
    collection = length_operand(subject)
    if collection and rejected.key in ("0", '""', "[]"):
        return Claim("truthy", collection)
    if rejected.key in ('""', "[]"):
        return Claim("truthy", subject)
    return Claim("!=", subject, rejected)


def _predicate(node: Node) -> Claim:
    """The claim of a condition with no operator of its own, such as `a.equals(b)`."""
    if node.kind == "attr" and node.value == "called":
        return Claim("called", node.kids[0])
    if node.kind == "attr" and node.value in _SINON_COUNTS:
        return Claim("==", Node("attr", "call_count", node.kids), Node("num", _SINON_COUNTS[node.value]))
    if node.kind != "call":
        return Claim("truthy", node)
    callee = node.kids[0]
    values = [argument for argument in node.args if argument.kind != "kw"]
    is_method = callee.kind == "attr" and callee.kids[0].key != "Array"
    if is_method and len(values) < 2:  # `a.equals(b)` is read as `equals(a, b)`
        values.insert(0, callee.kids[0])
    claim = None
    if len(values) == 1:
        claim = _predicate_of_one(node.last, values[0])
    elif values:
        claim = _predicate_of_two(node, values[0], values[1])
    return claim or Claim("truthy", node)


def _predicate_of_one(name: str, subject: Node) -> Claim | None:
    match name:
        case "is_empty" | "isEmpty":
            return Claim("==", subject, Node("seq"))
        case "is_some" | "isPresent":
            return Claim("exists", subject, Node("name", name))
        case "is_ok" | "is_err":
            return Claim("type", subject, Node("name", name))
        case "is_none":
            return Claim("==", subject, NULL)
        case "bool" | "Boolean":
            return Claim("truthy", subject)
        case "isArray":
            return Claim("type", subject, Node("name", "Array"))
    return None


def _predicate_of_two(call: Node, first: Node, second: Node) -> Claim | None:
    name = call.last
    if _EQUALS.fullmatch(name):
        return _comparison("==", first, second)
    is_regex_test = name == "test" and first.kind == "str"  # JavaScript's `/pattern/.test(text)`
    if call.path in ("re.search", "re.match") or is_regex_test:
        return Claim("contains", second, first)
    if _CONTAINS.fullmatch(name):
        return _membership(second, first)
    if name == "isinstance":
        return _instance_of(first, second)
    if name in ("isclose", "allclose"):
        limits = [argument for argument in call.args if argument.value in TOLERANCES]
        return Claim("near", first, second, limits=tuple(limits))
    if _ALMOST_EQUALS.match(name) and len(call.args) > 1:
        limits = [as_keyword(argument, "delta") for argument in call.args[2:3]]
        return Claim("near", first, second, limits=tuple(limits))
    if name in _PATTERN_FIRST:
        return Claim("contains", second, first)
    if name == "matches!":
        return _pattern_match(first, second)
    return None


def _pattern_match(subject: Node, pattern: Node) -> Claim:
    """The claim of Rust's `matches!(subject, pattern)`."""
    if pattern.key in ("_", "[_]"):
        return Claim("vacuous", subject)
    if pattern.kind == "op" and pattern.value == "|":
        return _either([Claim("==", subject, option) for option in operands(pattern, "|")])
    return Claim("==", subject, pattern)
