"""What a condition claims about its subject, and how much that pins down."""

import re
from dataclasses import dataclass
from functools import cached_property

from boundtui.findings.expressions import MIRRORED, amount, is_literal, measured, negation, operands, truth
from boundtui.findings.testmodel.idioms import TOLERANCES
from boundtui.languages.tree import EMPTY, FALSE, NULL, TRUE, Node

# How much each relation pins down, and what to call it.
_RELATIONS = {
    "==": (8, "an exact value"),
    "helper": (8, "a helper's check"),
    "satisfies": (7, "a condition"),
    "near": (7, "an approximate value"),
    "raises": (7, "an expected error"),
    "contains": (5, "a partial match"),
    "lacks": (5, "an absence"),
    "either": (4, "one of several outcomes"),
    **dict.fromkeys(("<", "<=", ">", ">="), (4, "a bound")),
    "falsy": (7, "a falsy value"),
    "!=": (3, "an inequality"),
    "type": (3, "a type"),
    "truthy": (2, "any truthy value"),
    "called": (2, "any call"),
    "survives": (1, "the absence of an error"),
    "exists": (1, "any value at all"),
    "vacuous": (0, "something always true"),
}
_EQUALS = re.compile(r"equals?|Equal|DeepEqual|eq|isEqual|deepEqual|array_equal|contentEquals|Is")
_CONTAINS = re.compile(
    r"contains(?:_key|Key)?|includes|has|starts_?[wW]ith|ends_?[wW]ith|Contains|HasPrefix|HasSuffix|matches|match"
)
_WILDCARD = re.compile(r"ANY|any(?:[A-Z]\w*)?|[aA]nything|Is[A-Z]\w+|\w+(?:Containing|Matching)")
_EXPECTED_NAME = re.compile(r"(?i)want|expect|golden|snapshot")
_ZERO = Node("num", "0")


@dataclass(frozen=True)
class Claim:
    relation: str
    subject: Node
    expected: Node = EMPTY
    limits: tuple[Node, ...] = ()  # the tolerances of `near`
    options: tuple["Claim", ...] = ()  # the alternatives of `either`

    @cached_property
    def key(self) -> str:
        if self.options:
            return " or ".join(sorted(option.key for option in self.options))
        sides = [self.subject.key, self.expected.key]
        sides = sorted(sides) if self.relation in ("==", "!=") else sides
        return " ".join([self.relation, *sides, *(limit.key for limit in self.limits)])

    @property
    def rank(self) -> int:
        return _RELATIONS[self.relation][0]

    @property
    def meaning(self) -> str:
        return _RELATIONS[self.relation][1]

    @cached_property
    def wildcards(self) -> int:
        """How many parts of the expected value match anything."""
        return sum(
            1
            for node in self.expected.walk()
            if (node.kind == "call" and _WILDCARD.fullmatch(node.last))
            or (node.kind in ("name", "attr") and node.value in ("ANY", "Anything", "_", ".."))
        )


def conjuncts(condition: Node) -> list[Node]:
    if condition.kind == "op" and condition.value == "==" and condition.kids[1].kind == "const":
        subject, expected = condition.kids
        if expected.value != "null" and subject.kind in ("op", "not"):
            condition = subject if expected.value == "true" else negation(subject)
    return operands(condition, "and")


def claim_of(condition: Node) -> Claim:
    if truth(condition):
        return Claim("vacuous", condition)
    options = operands(condition, "or")
    if len(options) > 1:
        return _either([claim_of(option) for option in options])
    condition = options[0]
    if condition.kind == "not":
        return _opposite(claim_of(condition.kids[0]))
    if condition.kind == "op":
        return _operation(condition)
    return _predicate(condition)


def _either(options: list[Claim]) -> Claim:
    options = [each for option in options for each in option.options or (option,)]
    if vacuous := next((option for option in options if option.relation == "vacuous"), None):
        return vacuous
    if {"is_ok", "is_err"} <= {each.expected.key for each in options if each.subject.key == options[0].subject.key}:
        return Claim("vacuous", options[0].subject)
    if len(options) == 1:
        return options[0]
    return Claim("either", options[0].subject, Node("seq", "", [each.expected for each in options]), (), tuple(options))


def _opposite(claim: Claim) -> Claim:
    simple = {"truthy": "falsy", "contains": "lacks", "lacks": "contains", "raises": "survives", "near": "!="}
    if claim.relation in simple:
        return Claim(simple[claim.relation], claim.subject, claim.expected)
    if claim.relation == "called":
        return Claim("==", Node("attr", "call_count", [claim.subject]), _ZERO)
    if claim.relation in ("==", "!="):
        return _comparison("!=" if claim.relation == "==" else "==", claim.subject, claim.expected)
    if claim.relation == "exists":
        return Claim("==", claim.subject, NULL)
    if claim.relation == "type" and claim.expected.key in ("is_ok", "is_err"):
        return Claim("type", claim.subject, Node("name", "is_err" if claim.expected.key == "is_ok" else "is_ok"))
    return Claim("satisfies", claim.subject, Node("not", claim.relation, [claim.expected]))


def _operation(node: Node) -> Claim:
    sign, (left, right) = node.value, node.kids
    if sign in MIRRORED:
        return _comparison(sign, left, right)
    if sign == "in" and right.kind == "seq" and right.kids and not is_literal(left):
        return _either([_comparison("==", left, option) for option in right.kids])
    if sign == "in":
        return Claim("vacuous", right) if left.key in ('""', '".*"', "[]") else Claim("contains", right, left)
    if sign == "not in":
        return Claim("lacks", right, left)
    if sign == "near":
        return Claim("near", left, right.kids[0], tuple(right.kids[1:]))
    if sign == "instanceof":
        return Claim("vacuous" if right.key in ("object", "Object") else "type", left, right)
    if sign in ("raises", "called", "satisfies", "helper"):
        return Claim(sign, left, right)
    return Claim("satisfies", node)


def _is_expectation(node: Node) -> int:
    if is_literal(node) or node.last == "approx" or amount(node) is not None:
        return 2
    return int(node.kind == "seq" or bool(_EXPECTED_NAME.search(node.path)) or node.last.isupper())


def _distance(node: Node) -> Node | None:
    """`a - b`, in `abs(a - b)` or `(a - b).abs()`."""
    if node.kind != "call" or node.last.lower() not in ("abs", "fabs"):
        return None
    inside = node.args[0] if node.args else node.kids[0].kids[0] if node.kids[0].kids else EMPTY
    return inside if inside.kind == "op" and inside.value == "-" else None


def _comparison(sign: str, left: Node, right: Node) -> Claim:
    if _is_expectation(left) > _is_expectation(right):
        sign, left, right = MIRRORED[sign], right, left
    if left.key == right.key and sign in ("==", "<=", ">="):
        return Claim("vacuous", left)
    if sign not in ("==", "!="):
        if (gap := _distance(left)) and sign[0] == "<":
            return Claim("near", gap.kids[0], gap.kids[1], (Node("kw", "delta", [right]),))
        if (whole := measured(left)) and (sign, right.key) in ((">", "0"), (">=", "1")):
            return Claim("truthy", whole)
        return Claim(sign, left, right)
    if right.key in ("true", "false") and (left.kind in ("op", "not") or _predicate(left).subject is not left):
        return claim_of(left if (right.key == "true") == (sign == "==") else negation(left))
    if left.path == "cmp.Diff" and len(left.args) > 1:
        return _comparison(sign, left.args[1], left.args[0])
    if (left.value == "typeof" or (left.path == "type" and left.args)) and sign == "==":
        return Claim("type", left.kids[-1], right)
    if sign == "!=":
        if right.key in ("true", "false"):
            return Claim("==", left, FALSE if right.key == "true" else TRUE)
        if right.key in ("0", '""', "[]") and (right.key != "0" or measured(left)):
            return Claim("truthy", measured(left) or left)
        return Claim("exists", left) if right.key == "null" else Claim("!=", left, right)
    if right.last == "approx" and right.args:
        limits = [each if each.kind == "kw" else Node("kw", "rel", [each]) for each in right.args[1:]]
        return Claim("near", left, right.args[0], tuple(limits))
    if right.last in ("ANY", "Anything"):
        return Claim("vacuous", left)
    if right.path in ("expect.anything", "expect.any"):
        return Claim("type", left, right.args[0]) if right.args else Claim("exists", left)
    if (whole := measured(left)) and right.key == "0":
        return Claim("==", whole, Node("seq"))
    return Claim("==", left, right)


def _predicate(node: Node) -> Claim:
    """A condition with no operator of its own, such as `a.equals(b)`."""
    if node.kind == "attr" and node.value == "called":
        return Claim("called", node.kids[0])
    if node.kind != "call":
        return Claim("truthy", node)
    name, given = node.last, [arg for arg in node.args if arg.kind != "kw"]
    owner = node.kids[0].kids[0] if node.kids[0].kind == "attr" else None
    if owner and len(given) < 2:
        given.insert(0, owner)
    if len(given) == 1:
        if name in ("is_empty", "isEmpty"):
            return Claim("==", given[0], Node("seq"))
        if name in ("is_some", "isPresent", "is_ok", "is_err"):
            return Claim("exists" if name in ("is_some", "isPresent") else "type", given[0], Node("name", name))
        if name in ("is_none", "bool", "Boolean"):
            return Claim("==", given[0], NULL) if name == "is_none" else Claim("truthy", given[0])
        if name == "isArray":
            return Claim("type", given[0], Node("name", "Array"))
    if len(given) >= 2:
        if _EQUALS.fullmatch(name):
            return _comparison("==", given[0], given[1])
        if node.path in ("re.search", "re.match"):
            return Claim("contains", given[1], given[0])
        if _CONTAINS.fullmatch(name):
            return _operation(Node("op", "in", [given[1], given[0]]))
        if name == "isinstance":
            return _operation(Node("op", "instanceof", given[:2]))
        if name in ("isclose", "allclose"):
            return Claim("near", given[0], given[1], tuple(arg for arg in node.args if arg.value in TOLERANCES))
        if name == "matches!":
            pattern = given[1]
            if pattern.key in ("_", "[_]"):
                return Claim("vacuous", given[0])
            if pattern.kind == "op" and pattern.value == "|":
                return _either([Claim("==", given[0], option) for option in operands(pattern, "|")])
            return Claim("==", given[0], pattern)
    return Claim("truthy", node)
