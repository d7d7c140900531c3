"""What the name of an assertion means: `assertIn`, `toContain` and `ErrorContains` each become a plain condition.

Besides the usual operators, a condition may use `near`, `raises`, `called`, `instanceof` and `satisfies`.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

from boundtui.findings.expressions import negation, words_in_name
from boundtui.languages.tree import EMPTY, FALSE, NULL, TRUE, Node, exactly

ZERO = Node("num", "0")
ONE = Node("num", "1")
_MOST_OPTIONS = 20
TOLERANCES = (
    "abs", "rel", "atol", "rtol", "delta", "places", "decimal", "abs_tol", "rel_tol", "epsilon", "max_relative",
)  # fmt: skip

# Words in a name that add nothing to its meaning.
_FILLER = frozenset({
    "a", "an", "and", "assert", "be", "been", "debug", "deep", "does", "eventually", "has", "have", "is", "must", "of",
    "resolves", "self", "should", "soft", "strict", "strictly", "that", "the", "to", "value", "values",
})  # fmt: skip
# For each meaning, the names that have it: in lower case, and without filler words or "not".
_SPELLINGS = {
    "==": "equal equals eq eql eqls same sameas exactly jsoneq yamleq listequal dictequal setequal tupleequal "
    "sequenceequal multilineequal arrayequal arrayequals iterableequals frameequal seriesequal containsexactly "
    "equivalent equalerror textequal identical matcherror containsexactlyelements",
    "!=": "ne",
    "unordered": "countequal elementsmatch containsexactlyinanyorder containsinanyorder members consist containsonly "
    "itemsequal sameelementsas containsexactlyinanyorderelements",
    "<": "less lessthan lt below before",
    "<=": "lessequal lessorequal lessthanorequal lte le atmost most",
    ">": "greater greaterthan gt above after",
    ">=": "greaterequal greaterorequal greaterthanorequal gte ge atleast least",
    "near": "almostequal almostequals close allclose indelta inepsilon approximately approxeq relativeeq absdiffeq "
    "withinduration arrayalmostequal",
    "contains": "contain contains containequal include includes match matches regex regexpmatches matchobject "
    "startswith endswith startwith endwith "
    "containsstring containsubstring textcontent containtext item items key subset like "
    "errorcontains containskey containskeys property attribute class prefix suffix "
    "containsubset containsall containspattern containelement containelements matchregexp say errormatches",
    "in": "in regexp",
    "containsany": "containsany containsanyelements",
    "anycase": "equalignoringcase equalignoringwhitespace",
    "message": "message",
    "inmessage": "messagecontaining messagestartingwith messageendingwith messagematching",
    "cause": "causeinstance rootcauseinstance",
    "anytype": "instanceany",
    "true": "true",
    "false": "false",
    "truthy": "truthy ok",
    "falsy": "falsy",
    "null": "null none nil undefined nullvalue noerror nilerror succeed",
    "exists": "defined exist exists error occurred present indocument",
    "empty": "empty",
    "zero": "zero",
    "one": "one",
    "positive": "positive",
    "negative": "negative",
    "length": "len length size",
    "between": "between within",
    "longer": "sizegreaterthan",
    "nolonger": "sizelessthanorequal",
    "noshorter": "sizegreaterthanorequal",
    "sizebetween": "sizebetween",
    "instanceof": "instance isinstance type assignabletype",
    "raises": "throw throws throwerror raises raise raisesregex raisesregexp panics rejects throwsexactly warns "
    "thrownby throwexception rejected rejectedwith throwerrormatchinginlinesnapshot",
    "called": "called awaited",
    "once": "calledonce awaitedonce",
    "times": "calledtimes",
    "with": "calledwith lastcalledwith nthcalledwith anycall awaitedwith",
    "oncewith": "calledoncewith calledexactlyoncewith awaitedoncewith",
    "snapshot": "snapshot matchsnapshot matchinlinesnapshot jsonsnapshot yamlsnapshot cmdsnapshot",
    "anything": "anything",
}
_MEANING_BY_SPELLING = {spelling: meaning for meaning in _SPELLINGS for spelling in _SPELLINGS[meaning].split()}
# The meanings that need no expected value.
UNARY_MEANINGS = (
    "true", "false", "truthy", "falsy", "null", "exists", "empty", "zero", "positive", "called", "once",
)  # fmt: skip


class _ParsedName(NamedTuple):
    """What an assertion's name says, apart from any "not" in it."""

    meaning: str | None
    has_not: bool


class _Assertion(NamedTuple):
    """One use of an assertion, with its subject set apart from its other arguments."""

    name: str
    subject: Node
    arguments: Sequence[Node]

    @property
    def expected(self) -> Node:
        return self.arguments[0] if self.arguments else EMPTY

    @property
    def all_expected(self) -> Node:
        return Node("seq", "", self.arguments)


def meaning_of(name: str) -> str | None:
    """What a name such as `assertIn` means: a key of `_SPELLINGS`, "" if it is only filler, or `None` if unknown."""
    return _parse_name(name).meaning


def condition_for(name: str, subject: Node, arguments: Sequence[Node], negated: bool = False) -> Node:
    """The condition that the assertion with this name puts on its subject."""
    meaning, has_not = _parse_name(name)
    if meaning in ("true", "false") and name.startswith(("assert", "True", "False")):
        meaning = "truthy" if meaning == "true" else "falsy"
    elif name in ("ErrorIs", "NotErrorIs"):
        meaning = "=="
    elif name.lower().endswith("oneof"):  # "of" is filler
        meaning = "in"
    if meaning is None:
        positive_name = re.sub(r"Not(?![a-z])|(?<![a-z])not_", "", name)
        has_not = positive_name != name
        condition = op_node("satisfies", subject, call_node(positive_name, *arguments))
    else:
        condition = _condition(meaning, _Assertion(name, subject, arguments))
    if has_not:
        negated = not negated
    return negation(condition) if negated else condition


def op_node(sign: str, left: Node, right: Node) -> Node:
    return Node("op", sign, [left, right])


def call_node(name: str, *arguments: Node) -> Node:
    return Node("call", "", [Node("name", name), *arguments])


def as_keyword(argument: Node, name: str) -> Node:
    """The argument as a keyword argument. It gets this name unless it has one."""
    return argument if argument.kind == "kw" else Node("kw", name, [argument])


@lru_cache(maxsize=4096)
def _parse_name(name: str) -> _ParsedName:
    words = words_in_name(name)
    has_not = "not" in words
    spelling = "".join(word for word in words if word not in _FILLER and word != "not")
    if not spelling:
        return _ParsedName("", has_not)
    if spelling not in _MEANING_BY_SPELLING:
        spelling = spelling.removesuffix("f")  # Go's `Equalf` is `Equal` with a formatted message
    return _ParsedName(_MEANING_BY_SPELLING.get(spelling), has_not)


def _condition(meaning: str, assertion: _Assertion) -> Node:
    if meaning == "in" and len(assertion.arguments) > 1:  # isIn(1, 2)
        return op_node("in", assertion.subject, assertion.all_expected)
    if meaning in ("!=", "<", "<=", ">", ">=", "in", "instanceof"):
        return op_node(meaning, assertion.subject, assertion.expected)
    return _CONDITIONS[meaning](assertion)


def _truthy_or_equal(assertion: _Assertion) -> Node:
    """A name that is only filler, such as `assert(x)` or `expect(x).toBe(1)`."""
    return _equal(assertion) if assertion.arguments else assertion.subject


def _equal(assertion: _Assertion) -> Node:
    if assertion.name == "containsExactly":  # containsExactly(1, 2)
        return op_node("==", assertion.subject, assertion.all_expected)
    return op_node("==", assertion.subject, assertion.expected)


def _equal_in_any_order(assertion: _Assertion) -> Node:
    expected = assertion.expected if len(assertion.arguments) == 1 else assertion.all_expected
    return op_node("==", call_node("sorted", assertion.subject), expected)


def _near(assertion: _Assertion) -> Node:
    """`subject near [expected, tolerances...]`, with the library's default tolerance filled in."""
    is_jest = assertion.name == "toBeCloseTo"
    unit = "places" if is_jest or "almost" in assertion.name.lower() else "delta"
    before_message = takewhile(lambda argument: argument.kind != "str", assertion.arguments[1:])
    keywords = [as_keyword(argument, unit) for argument in before_message]
    tolerances = [keyword for keyword in keywords if keyword.value in TOLERANCES]
    if unit == "places" and not tolerances:
        default_places = "2" if is_jest else "7"
        tolerances = [as_keyword(Node("num", default_places), unit)]
    return op_node("near", assertion.subject, Node("seq", "", [assertion.expected, *tolerances]))


def _between(assertion: _Assertion) -> Node:
    least, most = exactly(2, assertion.arguments)
    return op_node("and", op_node(">=", assertion.subject, least), op_node("<=", assertion.subject, most))


def _contains(assertion: _Assertion) -> Node:
    if len(assertion.arguments) == 2 and re.search("Property|Attribute|^property", assertion.name):
        name, value = assertion.arguments
        return _attribute_equals(assertion, name.value or name.key, value)
    if len(assertion.arguments) > 1 and assertion.name in ("contains", "containsKeys"):
        return op_node("in", assertion.all_expected, assertion.subject)
    return op_node("in", assertion.expected, assertion.subject)


def _contains_any(assertion: _Assertion) -> Node:
    first, *others = [op_node("in", option, assertion.subject) for option in assertion.arguments or [EMPTY]]
    for other in others[:_MOST_OPTIONS]:
        first = op_node("or", first, other)
    return first


def _of_part(getter: str, assertion: _Assertion) -> _Assertion:
    """The same assertion about a part of the subject, such as its length."""
    if getter == "len":
        return assertion._replace(subject=call_node("len", assertion.subject))
    return assertion._replace(subject=Node("call", "", [Node("attr", getter, [assertion.subject])]))


def _matches_snapshot(assertion: _Assertion) -> Node:
    if assertion.arguments and assertion.arguments[-1].kind == "str":
        inline = assertion.arguments[-1]
        text = dedent(inline.value).strip()  # the libraries ignore an inline snapshot's indentation
        return op_node("==", assertion.subject, Node("str", text, at=inline))
    return op_node("==", assertion.subject, Node("name", "snapshot"))


def _attribute_equals(assertion: _Assertion, attribute: str, value: Node) -> Node:
    return op_node("==", Node("attr", attribute, [assertion.subject]), value)


def _length_equals(assertion: _Assertion, length: Node) -> Node:
    return op_node("==", call_node("len", assertion.subject), length)


# The condition for each meaning that is not itself an operator.
_CONDITIONS: dict[str, Callable[[_Assertion], Node]] = {
    "": _truthy_or_equal,
    "==": _equal,
    "unordered": _equal_in_any_order,
    "near": _near,
    "contains": _contains,
    "snapshot": _matches_snapshot,
    "true": lambda assertion: op_node("==", assertion.subject, TRUE),
    "false": lambda assertion: op_node("==", assertion.subject, FALSE),
    "null": lambda assertion: op_node("==", assertion.subject, NULL),
    "zero": lambda assertion: op_node("==", assertion.subject, ZERO),
    "exists": lambda assertion: op_node("!=", assertion.subject, NULL),
    "positive": lambda assertion: op_node(">", assertion.subject, ZERO),
    "negative": lambda assertion: op_node("<", assertion.subject, ZERO),
    "one": lambda assertion: op_node("==", assertion.subject, ONE),
    "containsany": _contains_any,
    "anycase": lambda assertion: _equal(_of_part("toLowerCase", assertion)),
    "message": lambda assertion: _equal(_of_part("getMessage", assertion)),
    "inmessage": lambda assertion: _contains(_of_part("getMessage", assertion)),
    "cause": lambda assertion: _condition("instanceof", _of_part("getCause", assertion)),
    "anytype": lambda assertion: op_node("instanceof", assertion.subject, assertion.all_expected),
    "nolonger": lambda assertion: _condition("<=", _of_part("len", assertion)),
    "noshorter": lambda assertion: _condition(">=", _of_part("len", assertion)),
    "sizebetween": lambda assertion: _between(_of_part("len", assertion)),
    "truthy": lambda assertion: assertion.subject,
    "falsy": lambda assertion: negation(assertion.subject),
    "empty": lambda assertion: _length_equals(assertion, ZERO),
    "length": lambda assertion: _length_equals(assertion, assertion.expected),
    "between": _between,
    "longer": lambda assertion: op_node(">", call_node("len", assertion.subject), assertion.expected),
    "raises": lambda assertion: op_node("raises", assertion.subject, assertion.all_expected),
    "called": lambda assertion: op_node("called", assertion.subject, EMPTY),
    "once": lambda assertion: _attribute_equals(assertion, "call_count", ONE),
    "times": lambda assertion: _attribute_equals(assertion, "call_count", assertion.expected),
    "with": lambda assertion: _attribute_equals(assertion, "call_args", assertion.all_expected),
    "oncewith": lambda assertion: _attribute_equals(assertion, "call_args", assertion.all_expected),
    "anything": lambda assertion: TRUE,
}
