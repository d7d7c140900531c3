"""Every assertion library's way of saying a thing, as one plain condition.

`assertEqual(a, b)`, `assert_eq!(a, b)`, `expect(a).toBe(b)` and `assertThat(a).isEqualTo(b)` all become `a == b`.
Besides the usual operators, a condition may use `near`, `raises`, `called`, `instanceof` and `satisfies`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from textwrap import dedent

from boundtui.findings.expressions import is_literal, negation
from boundtui.languages.testing import TestingSyntax
from boundtui.languages.tree import EMPTY, FALSE, NULL, TRUE, Node

_FILLER = frozenset({
    "a", "an", "and", "assert", "be", "been", "debug", "deep", "does", "eventually", "has", "have", "is", "must", "of",
    "resolves", "self", "should", "soft", "strict", "strictly", "that", "the", "to", "value", "values",
})  # fmt: skip
_MEANINGS = {
    word: meaning
    for meaning, listed in {
        "==": "equal equals eq eql eqls same sameas exactly jsoneq yamleq listequal dictequal setequal tupleequal "
        "sequenceequal multilineequal arrayequal arrayequals iterableequals frameequal seriesequal containsexactly "
        "equivalent equalerror textequal",
        "!=": "ne",
        "unordered": "countequal elementsmatch containsexactlyinanyorder containsinanyorder members consist",
        "<": "less lessthan lt below before",
        "<=": "lessequal lessorequal lessthanorequal lte le atmost most",
        ">": "greater greaterthan gt above after",
        ">=": "greaterequal greaterorequal greaterthanorequal gte ge atleast least",
        "near": "almostequal almostequals close allclose indelta inepsilon approximately approxeq relativeeq absdiffeq "
        "withinduration arrayalmostequal",
        "contains": "contain contains containequal include includes match matches regex regexpmatches matchobject "
        "startswith endswith containsstring containsubstring textcontent containtext item items key subset like "
        "errorcontains messagecontaining containskey property attribute class prefix suffix",
        "in": "in oneof regexp",
        "true": "true",
        "false": "false",
        "truthy": "truthy ok",
        "falsy": "falsy",
        "null": "null none nil undefined nullvalue noerror succeed",
        "exists": "defined exist exists error occurred present indocument",
        "empty": "empty",
        "zero": "zero",
        "positive": "positive",
        "length": "len length size",
        "instanceof": "instance isinstance type",
        "raises": "throw throws throwerror raises raise raisesregex raisesregexp panics rejects throwsexactly warns "
        "thrownby",
        "called": "called awaited",
        "once": "calledonce awaitedonce",
        "times": "calledtimes",
        "with": "calledwith lastcalledwith nthcalledwith anycall awaitedwith",
        "oncewith": "calledoncewith calledexactlyoncewith awaitedoncewith",
        "snapshot": "snapshot matchsnapshot matchinlinesnapshot jsonsnapshot yamlsnapshot cmdsnapshot",
        "anything": "anything",
    }.items()
    for word in listed.split()
}
_UNARY = ("true", "false", "truthy", "falsy", "null", "exists", "empty", "zero", "positive", "called", "once")
_FLUENT = frozenset({"expect", "Expect", "assertThat", "assert_that", "assertThatThrownBy", "assertThatCode", "Ω"})
_NAMESPACE = re.compile(r"(?:\w+\.)*(?:assert|require|Require|Assert|should|must|is)|s|suite")
_AVA = frozenset(
    {"is", "not", "true", "false", "truthy", "falsy", "deepEqual", "notDeepEqual", "throws", "equal", "ok"}
)
_HELPER = re.compile(
    r"_?(?:assert|check|verify|expect|require|wait_?(?:[fF]or|[uU]ntil)|await|poll|eventually)(?:[A-Z_!]|$)"
)
_LABELS = ("as", "describedAs", "withFailMessage", "withMessage", "assertions", "hasAssertions")
TOLERANCES = (
    "abs",
    "rel",
    "atol",
    "rtol",
    "delta",
    "places",
    "decimal",
    "abs_tol",
    "rel_tol",
    "epsilon",
    "max_relative",
)


@lru_cache(maxsize=4096)
def _meaning(name: str) -> tuple[str | None, bool]:
    """What a name such as `assertNotIn` means, and whether it is negated. Only filler means the empty string."""
    said = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    negated = "not" in said
    rest = "".join(word for word in said if word not in _FILLER and word != "not")
    if not rest:
        return "", negated
    return _MEANINGS.get(rest) or _MEANINGS.get(rest.removesuffix("f")), negated


def _op(sign: str, left: Node, right: Node) -> Node:
    return Node("op", sign, [left, right])


def _call(name: str, *given: Node) -> Node:
    return Node("call", "", [Node("name", name), *given])


def _say(meaning: str, subject: Node, given: Sequence[Node], name: str) -> Node:
    first = given[0] if given else EMPTY
    listed = Node("seq", "", given)
    match meaning:
        case "" if not given:
            return subject
        case "" | "==" if len(given) > 1 and name.startswith("contains"):
            return _op("==", subject, listed)
        case "" | "==":
            return _op("==", subject, first)
        case "!=" | "<" | "<=" | ">" | ">=" | "in" | "instanceof":
            return _op(meaning, subject, first)
        case "unordered":
            return _op("==", _call("sorted", subject), first if len(given) == 1 else listed)
        case "near":
            label = "places" if name == "toBeCloseTo" or "almost" in name.lower() else "delta"
            limits = [
                each if each.kind == "kw" else Node("kw", label, [each]) for each in given[1:] if each.kind != "str"
            ]
            limits = [each for each in limits if each.value in TOLERANCES]
            if label == "places" and not limits:
                limits = [Node("kw", label, [Node("num", "2" if name == "toBeCloseTo" else "7")])]
            return _op("near", subject, Node("seq", "", [first, *limits]))
        case "contains" if len(given) == 2 and re.search("Property|Attribute|^property", name):
            return _op("==", Node("attr", first.value or first.key, [subject]), given[1])
        case "contains":
            return _op("in", first, subject)
        case "true" | "false" | "null" | "zero":
            return _op("==", subject, {"true": TRUE, "false": FALSE, "null": NULL}.get(meaning, Node("num", "0")))
        case "truthy":
            return subject
        case "falsy":
            return negation(subject)
        case "exists":
            return _op("!=", subject, NULL)
        case "empty" | "length":
            return _op("==", _call("len", subject), first if meaning == "length" else Node("num", "0"))
        case "positive":
            return _op(">", subject, Node("num", "0"))
        case "raises":
            return _op("raises", subject, listed)
        case "called":
            return _op("called", subject, EMPTY)
        case "once" | "times":
            return _op("==", Node("attr", "call_count", [subject]), first if meaning == "times" else Node("num", "1"))
        case "with" | "oncewith":
            return _op("==", Node("attr", "call_args", [subject]), listed)
        case "snapshot" if given and given[-1].kind == "str":  # its margins mean nothing to the libraries
            return _op("==", subject, Node("str", dedent(given[-1].value).strip(), at=given[-1]))
        case "snapshot":
            return _op("==", subject, Node("name", "snapshot"))
        case "anything":
            return TRUE
    return _op("satisfies", subject, _call(name, *given))


def _stated(name: str, subject: Node, given: Sequence[Node], negated: bool = False) -> Node:
    meaning, opposite = _meaning(name)
    if meaning in ("true", "false") and name.startswith(("assert", "True", "False")):
        meaning = "truthy" if meaning == "true" else "falsy"
    elif name in ("ErrorIs", "NotErrorIs"):
        meaning = "=="
    condition = _say("satisfies" if meaning is None else meaning, subject, given, name)
    return negation(condition) if negated != (opposite and meaning is not None) else condition


def _matcher(subject: Node, matcher: Node, negated: bool = False) -> Node:
    """Hamcrest's and Gomega's `is(not(equalTo(1)))`."""
    if matcher.kind != "call":
        return _stated("equal", subject, [matcher], negated)
    if matcher.last in ("is", "not", "Not") and len(matcher.args) == 1:
        return _matcher(subject, matcher.args[0], negated != (matcher.last != "is"))
    if matcher.last in ("anyOf", "allOf") and 0 < len(matcher.args) < 20:
        return _joined("or" if matcher.last == "anyOf" else "and", [_matcher(subject, each) for each in matcher.args])
    if matcher.last == "BeNumerically" and len(matcher.args) > 1 and matcher.args[0].value in ("<", "<=", ">", ">="):
        return _op(matcher.args[0].value, subject, matcher.args[1])
    return _stated(matcher.last, subject, matcher.args, negated)


def _joined(connective: str, conditions: Sequence[Node]) -> Node:
    found = conditions[0]
    for condition in conditions[1:40]:
        found = _op(connective, found, condition)
    return found


def _is_fluent(call: Node) -> bool:
    """Rust's `result.expect("why")` is not the start of an assertion."""
    if call.last == "expect":
        return call.kids[0].key in ("expect", "chai.expect")
    return call.last in _FLUENT or (call.last in ("soft", "poll") and call.path == f"expect.{call.last}")


def _chain(node: Node) -> tuple[Node, list[tuple[str, Sequence[Node] | None]]]:
    """The start of `a(x).b.c(y)`, and each later link with its arguments."""
    links: list[tuple[str, Sequence[Node] | None]] = []
    while node.kind == "attr" or (node.kind == "call" and node.kids[0].kind == "attr"):
        if node.kind == "call" and (_is_fluent(node) or node.path == "Mockito.verify"):
            break
        member = node if node.kind == "attr" else node.kids[0]
        links.append((member.value, node.args if node.kind == "call" else None))
        node = member.kids[0]
    return node, links[::-1]


def _fluent(start: Node, links: Sequence[tuple[str, Sequence[Node] | None]]) -> Node:
    subject, negated, conditions = start.args[0], False, []
    if not links and len(start.args) > 1 and start.last != "expect":
        return _matcher(start.args[-2], start.args[-1])
    if start.last == "assertThatThrownBy":
        return _op("raises", subject, Node("seq", "", [given[0] for _, given in links if given]))
    for name, given in links:
        if name == "not":
            negated = not negated
        elif name == "rejects":
            return _op("raises", subject, Node("seq", "", [each for _, later in links for each in later or ()]))
        elif name in ("To", "ToNot", "NotTo", "Should", "ShouldNot") and given:
            conditions.append(_matcher(subject, given[0], "Not" in name))
        elif name in _LABELS:
            continue
        elif given is not None or (not name.startswith("to") and _meaning(name)[0] in _UNARY):
            conditions.append(_stated(name, subject, given or (), negated))
    return _joined("and", conditions) if conditions else TRUE  # a matcher that is never called checks nothing


def _verified(start: Node, name: str, given: Sequence[Node]) -> Node:
    """Mockito's `verify(mock, times(2)).save(x)`."""
    subject = Node("attr", name, [start.args[0]])
    mode = start.args[1] if len(start.args) > 1 else _call("times", Node("num", "1"))
    if mode.last == "never":
        return negation(_op("called", subject, EMPTY))
    sign = {"times": "==", "atLeast": ">=", "atLeastOnce": ">=", "atMost": "<="}.get(mode.last, "==")
    times = _op(sign, Node("attr", "call_count", [subject]), mode.args[0] if mode.args else Node("num", "1"))
    return _op("and", times, _stated("calledWith", subject, given))


def _direct(node: Node, language: TestingSyntax) -> Node | None:
    """`assertEqual(a, b)` and `require.Equal(t, a, b)`."""
    name, given = node.last, list(node.args)
    owner = node.path.rpartition(".")[0]
    prefixed = name.lstrip("_").lower().startswith(("assert", "debug_assert", "prop_assert"))
    if not (
        prefixed
        or _NAMESPACE.fullmatch(owner)
        or (owner == "t" and name in _AVA)
        or node.path in ("pytest.raises", "pytest.warns")
    ):
        return None
    name = name.removeprefix("prop_")
    meaning, _ = _meaning(name)
    if meaning is None or (owner in ("s", "suite", "is") and not language.passes_context):
        return None
    if language.passes_context and given and re.fullmatch(r"t[tb\d]?|[bc]|\w+\.T\(\)|\w+\.t", given[0].key):
        del given[0]
    if meaning in ("called", "once", "with", "oncewith") and node.kids[0].kind == "attr" and prefixed:
        return _stated(name, node.kids[0].kids[0], given)
    if meaning == "raises":
        actions = [each for each in given if each.kind == "func"]
        said = [each for each in given if each.kind != "func" and not (language.expected_first and each.kind == "str")]
        if language.redefinition_replaces and len(given) > 1 and given[1].kind != "kw":
            said = given[: 2 if "Regex" in name else 1]  # Python's `raises(Error, function, arguments...)`
        return _stated(name, actions[0] if actions else EMPTY, said)
    if not given:
        return None
    if name == "assert!" or name == "assert_" or node.path == "assert":
        return given[0]
    if language.expected_first and len(given) > 1 and given[0].kind == "str" and meaning in _UNARY:
        del given[0]  # JUnit 4 puts the message first
    elif language.expected_first and meaning == "==" and len(given) > 2 and not language.passes_context:
        if given[0].kind == "str" and given[-1].kind not in ("str", "op", "func") and given[-1].last != "format":
            del given[0]
        if len(given) > 2 and (given[2].kind == "num" or re.search("(?i)delta|eps|tol", given[2].last)):
            return _stated("inDelta", given[1], [given[0], given[2]])
    if len(given) > 1 and language.expected_first and meaning in ("==", "near", "instanceof", "unordered"):
        given[:2] = given[1], given[0]
    if meaning == "snapshot" and len(given) > 1 and is_literal(given[0]):
        del given[0]
    return _stated(name, given[0], given[1:] if meaning in ("near", "snapshot") else given[1:2])


def asserted(node: Node, language: TestingSyntax) -> Node | None:
    """The condition that a call insists on, if it is a well-known assertion."""
    start, links = _chain(node)
    if start.kind == "call" and start.args:
        if _is_fluent(start):
            return _fluent(start, links)
        if start.last == "verify" and len(links) == 1 and links[0][1] is not None and language.expected_first:
            return _verified(start, links[0][0], links[0][1])
    said = [name for name, _ in links]
    if "should" in said[:-1]:
        subject = node
        while not (subject.kind == "attr" and subject.value == "should"):
            subject = subject.kids[0]
        return _fluent(_call("expect", subject.kids[0]), links[said.index("should") + 1 :])
    return _direct(node, language) if node.kind == "call" else None


def delegated(node: Node) -> Node | None:
    """A call to a helper that we cannot read, but whose name says that it checks something."""
    if node.kind != "call" or node.last == "require" or (node.last == "expect" and node.kids[0].kind == "attr"):
        return None
    if not (_HELPER.match(node.last) or re.fullmatch(r"(?:\w+\.)*(?:assert|require)\.\w+", node.path)):
        return None
    given = [arg for arg in node.args if arg.key != "t"]
    subject = given[0] if given else node.kids[0]
    return _op("helper", subject, _call(node.last, *given[1:]))
