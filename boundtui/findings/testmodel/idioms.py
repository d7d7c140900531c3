"""Recognise each library's assertions, and turn them into plain conditions.

`assertEqual(a, b)`, `assert_eq!(a, b)`, `expect(a).toBe(b)` and `assertThat(a).isEqualTo(b)` all become `a == b`.
This module finds an assertion's name, subject and arguments; `matchers` knows what the name means.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from boundtui.findings.expressions import COMPARE, is_literal, negation
from boundtui.findings.testmodel.matchers import ONE, UNARY_MEANINGS, call_node, condition_for, meaning_of, op_node
from boundtui.findings.testmodel.parts import previous_call
from boundtui.languages.testing import TestingSyntax
from boundtui.languages.tree import EMPTY, TRUE, Node, only_or

_FLUENT_STARTS = frozenset(
    {
        "expect",
        "Expect",
        "assertThat",
        "assert_that",
        "assertThatThrownBy",
        "assertThatExceptionOfType",
        "assertThatCode",
        "Ω",
    }
)
_TRUTH_STARTS = ("assertWithMessage", "assertAbout", "assert_")  # each is followed by `.that(subject)`
_ASSERTION_MODULE = re.compile(r"(?:\w+\.)*(?:assert|require|Require|Assert|should|must|is|check)")
# The methods of `t` in AVA, tap, tape and nodeunit.
_NAMES_OF_T = ("t", "tt", "st", "tap", "test")
_ASSERTIONS_OF_T = re.compile(
    r"is|not|true|false|truthy|falsy|ok|notOk|throws|rejects|match|notMatch|type|same|notSame|strictSame|strictNotSame"
    r"|(?:e|notE|deepE|notDeepE)quals?|error|ifError"
    r"|notThrows|doesNotThrow|regex|notRegex|doesNotMatch|like|notLike|snapshot|matchSnapshot|isNot"
)
# Their other names for the same.
_SYNONYMS_OF_T = {
    "throwsAsync": "throws", "notThrowsAsync": "notThrows", "has": "like", "hasStrict": "like", "notHas": "notLike",
    "looseEqual": "equal", "deepLooseEqual": "equal", "error": "NoError",
}  # fmt: skip
_OF_PYTEST = re.compile(r"(?:pytest\.)?(?:raises|warns)")
# These are `node:assert`'s, whatever they are imported as or called on.
_NODE_ASSERTION = re.compile(r"(?:s|notS|deepS|notDeepS)trictEqual|strictDeepEqual")
# A project's own small assertions, such as `requireEqual(t, a, b)`.
_HOME_MADE_ASSERTION = re.compile(
    r"(?:require|check|expect|must)_?(?=(?:Not)?(?:True|False|Equal|Len|Contains|Nil)$|NoError$)"
)
_ABOUT_AN_ERROR = {"ok": "NoError", "notok": "Error"}  # in Go; elsewhere, "ok" is any truthy value
_EXPECTED_EXCEPTION_RULE = r"(?:thrown|\w*[eE]xception\w*)\.expect"  # of JUnit 4
# Ordinary variables, unless a language lists them in its `assertion_objects`.
_AMBIGUOUS_OWNERS = ("s", "suite", "is")
_GOMEGA_LINKS = ("To", "ToNot", "NotTo", "Should", "ShouldNot")
_LINK_THAT_CHECKS_NOTHING = re.compile(
    r"as|describedAs|(?:with(?:Fail)?|overridingError)Message|assertions|hasAssertions|usingRecursiveComparison|ignoring[A-Z]\w*"
)
_COMBINING_MATCHERS = {"anyOf": "or", "SatisfyAny": "or", "Or": "or", "allOf": "and", "SatisfyAll": "and", "And": "and"}
_MOCKITO_SIGNS = {"times": "==", "atLeast": ">=", "atLeastOnce": ">=", "atMost": "<="}

# Each joined condition nests the tree one level deeper.
_MOST_JOINED = 40
_MOST_COMBINED_MATCHERS = 19


class _Link(NamedTuple):
    """One `.name` or `.name(arguments)` in a chain."""

    name: str
    arguments: Sequence[Node] | None  # `None` if it is not called


def asserted(node: Node, language: TestingSyntax) -> Node | None:
    """The condition that a call or an attribute asserts, if it is a well-known assertion."""
    start, links = _split_chain(node)
    if start.last in _TRUTH_STARTS and links and links[0].name == "that" and links[0].arguments:
        return _fluent_condition(call_node("assertThat", links[0].arguments[0]), links[1:])
    if start.args:
        if _starts_fluent_chain(start):
            return _fluent_condition(start, links)
        if start.path == "then" and links and language.mock_verifiers:
            return _then_condition(start, links)
        if start.last in language.mock_verifiers and len(links) == 1 and links[0].arguments is not None:
            return _mockito_condition(start, links[0].name, links[0].arguments)
    if node.args and re.fullmatch(_EXPECTED_EXCEPTION_RULE, node.path):
        return _raises(EMPTY, node.args)
    names = [link.name for link in links]
    if "should" in names[:-1]:  # chai's `x.should.equal(1)` is `expect(x).equal(1)`
        start = call_node("expect", _subject_of_should(node))
        return _fluent_condition(start, links[names.index("should") + 1 :])
    return _function_condition(node, language) if node.kind == "call" else None


# Chains, such as `expect(a).not.toBe(b)`


def _split_chain(node: Node) -> tuple[Node, list[_Link]]:
    """The start of `a(x).b.c(y)`, and the links after it."""
    links = []
    while True:
        if node.kind == "attr":
            links.append(_Link(node.value, None))
            node = node.kids[0]
        elif node.kind == "call" and node.kids[0].kind == "attr" and not _starts_assertion(node):
            method = node.kids[0]
            links.append(_Link(method.value, node.args))
            node = method.kids[0]
        else:
            return node, links[::-1]


def _starts_assertion(call: Node) -> bool:
    return _starts_fluent_chain(call) or call.path == "Mockito.verify"


def _starts_fluent_chain(call: Node) -> bool:
    name = call.last
    if name == "expect":  # Rust's `result.expect("why")` is not the start of an assertion
        return call.kids[0].key in ("expect", "chai.expect")
    if name in ("soft", "poll", "element"):
        return call.path == f"expect.{name}"
    return name in _FLUENT_STARTS


def _subject_of_should(node: Node) -> Node:
    while not (node.kind == "attr" and node.value == "should"):
        node = node.kids[0]
    return node.kids[0]


def _fluent_condition(start: Node, links: Sequence[_Link]) -> Node:
    subject = start.args[0]
    if not links and len(start.args) > 1 and start.last != "expect":  # Hamcrest's `assertThat(why, a, matcher)`
        return matcher_condition(start.args[-2], start.args[-1])
    if (raises := _fluent_raises(start, links)) is not None:
        return raises
    if [link.name for link in links if link.arguments] == ["isWithin", "of"]:
        tolerance, expected_value = (link.arguments[0] for link in links if link.arguments)
        return condition_for("inDelta", subject, [expected_value, tolerance])
    conditions = _link_conditions(subject, links)
    return _join("and", conditions) if conditions else TRUE  # a matcher that is never called checks nothing


def _fluent_raises(start: Node, links: Sequence[_Link]) -> Node | None:
    """The condition of a chain that expects an error."""
    subject = start.args[0]
    if start.last == "assertThatThrownBy":
        return _raises(subject, [only_or("seq", link.arguments) for link in links if link.arguments])
    if start.last == "assertThatExceptionOfType" and links and links[0].arguments:
        details = [link.arguments[0] for link in links[1:] if link.arguments]
        return _raises(links[0].arguments[0], [subject, *details])
    if any(link.name == "rejects" for link in links):
        expected: list[Node] = []
        for link in links:
            expected += link.arguments or ()
        return _raises(subject, expected)
    return None


def _link_conditions(subject: Node, links: Sequence[_Link]) -> list[Node]:
    conditions = []
    negated = False
    for name, arguments in links:
        if name == "not":
            negated = not negated
        elif name in _GOMEGA_LINKS and arguments:
            conditions.append(matcher_condition(subject, arguments[0], negated="Not" in name))
        elif _LINK_THAT_CHECKS_NOTHING.fullmatch(name):
            continue
        elif arguments is not None:
            conditions.append(condition_for(name, subject, arguments, negated))
        elif not name.startswith("to") and meaning_of(name) in UNARY_MEANINGS:  # chai's `.true` needs no call
            conditions.append(condition_for(name, subject, (), negated))
    return conditions


def matcher_condition(subject: Node, matcher: Node, negated: bool = False) -> Node:
    """The condition of a Hamcrest or Gomega matcher, such as `is(not(equalTo(1)))`."""
    if matcher.kind != "call":
        return condition_for("equal", subject, [matcher], negated)
    name = matcher.last
    arguments = matcher.args
    if name == "is" and len(arguments) == 1:
        return matcher_condition(subject, arguments[0], negated)
    if name in ("not", "Not") and len(arguments) == 1:
        return matcher_condition(subject, arguments[0], not negated)
    if name in _COMBINING_MATCHERS and 0 < len(arguments) <= _MOST_COMBINED_MATCHERS:
        parts = [matcher_condition(subject, argument) for argument in arguments]
        combined = _join(_COMBINING_MATCHERS[name], parts)
        return negation(combined) if negated else combined
    if name in ("BeNumerically", "BeTemporally") and len(arguments) > 1:
        sign = arguments[0].value
        if sign == "~":
            return condition_for("inDelta", subject, arguments[1:], negated)
        if sign in COMPARE:
            comparison = op_node(sign, subject, arguments[1])
            return negation(comparison) if negated else comparison
    return condition_for(name, subject, arguments, negated)


def _then_condition(start: Node, links: Sequence[_Link]) -> Node:
    """`then(x)` starts AssertJ's `assertThat(x)`, or with `should` Mockito's `verify(x)`, in other words."""
    if links[0].name == "should" and len(links) == 2:
        verify = call_node("verify", start.args[0], *(links[0].arguments or ()))
        return _mockito_condition(verify, links[1].name, links[1].arguments or ())
    return _fluent_condition(start, links)


def _mockito_condition(verify: Node, method: str, arguments: Sequence[Node]) -> Node:
    """The condition of Mockito's `verify(mock, times(2)).save(x)`."""
    subject = Node("attr", method, [verify.args[0]])
    mode = verify.args[1] if len(verify.args) > 1 else call_node("times", ONE)
    if mode.last == "never" or mode.key == "times(0)":
        return negation(op_node("called", subject, EMPTY))
    counts_calls = bool(mode.args) and mode.last not in ("timeout", "after")
    times = mode.args[0] if counts_calls else ONE
    how_often = op_node(_MOCKITO_SIGNS.get(mode.last, "=="), Node("attr", "call_count", [subject]), times)
    return op_node("and", how_often, condition_for("calledWith", subject, arguments))


def _raises(subject: Node, expected: Sequence[Node]) -> Node:
    return op_node("raises", subject, Node("seq", "", expected))


def _join(connective: str, conditions: Sequence[Node]) -> Node:
    joined = conditions[0]
    for condition in conditions[1:_MOST_JOINED]:
        joined = op_node(connective, joined, condition)
    return joined


# Single calls, such as `assertEqual(a, b)` and `require.Equal(t, a, b)`


def _function_condition(call: Node, language: TestingSyntax) -> Node | None:
    if not _is_assertion_function(call, language):
        return None
    name = _usual_name(call, language)
    meaning = meaning_of(name)
    if meaning is None or (meaning == "" and "Value" in name):  # `results.assertValues(1)` is about its owner
        return None
    arguments = _without_test_argument(call.args, language)
    callee = call.kids[0]
    if meaning in ("called", "once", "with", "oncewith") and callee.kind == "attr" and _has_assert_prefix(call):
        return condition_for(name, callee.kids[0], arguments)  # in `mock.assert_called()`, the subject is the mock
    if len(arguments) < 2 and _has_assert_prefix(call) and previous_call(call):
        return None  # a link such as `.assertError(type)` is about its chain
    if meaning == "raises":
        return _raises_condition(name, arguments, language)
    if not arguments:
        return None
    if name == "Assert":
        return _go_assert_condition(arguments)
    if name in ("assert!", "assert_") or call.path == "assert":
        return arguments[0]
    if language.expected_first:
        return _expected_first_condition(name, arguments, language)
    return _subject_first_condition(name, arguments)


def _usual_name(call: Node, language: TestingSyntax) -> str:
    """The name that most libraries have for the same assertion."""
    name = _HOME_MADE_ASSERTION.sub("", call.last.removeprefix("prop_"))
    if name == "ifError":
        return "NoError"
    if call.path == f"t.{name}":
        return _SYNONYMS_OF_T.get(name, name)
    if _is_given_the_test(call, language):
        return _ABOUT_AN_ERROR.get(name.lower(), name)
    return name


def _go_assert_condition(arguments: Sequence[Node]) -> Node | None:
    """`Assert(condition)`, or gocheck's `Assert(a, Equals, b)`. One that is given a mere value is some other helper."""
    subject, *rest = arguments
    if rest and rest[0].kind in ("name", "attr") and meaning_of(rest[0].last):
        return condition_for(rest[0].last, subject, rest[1:2])
    is_constant = subject.kind == "attr" and subject.kids[0].key == "icmd"
    return None if subject.kind == "seq" or is_constant else subject


def _is_assertion_function(call: Node, language: TestingSyntax) -> bool:
    path = call.path
    owner = path.rpartition(".")[0]
    if owner in language.assertion_objects:
        return True
    if _NODE_ASSERTION.fullmatch(call.last) or _HOME_MADE_ASSERTION.match(path):
        return True
    if call.last in ("ok", "deepEqual") and call.args and _is_statement(call):
        return True
    if _is_given_the_test(call, language) and _is_statement(call):
        return True
    if owner in _AMBIGUOUS_OWNERS:
        return False
    if owner in _NAMES_OF_T and (_ASSERTIONS_OF_T.fullmatch(call.last) or call.last in _SYNONYMS_OF_T):
        return True
    if _OF_PYTEST.fullmatch(path):
        return True
    return _has_assert_prefix(call) or bool(_ASSERTION_MODULE.fullmatch(owner))


def _is_statement(call: Node) -> bool:
    parent = call.raw.parent() if call.raw else None
    return parent is not None and parent.kind() == "expression_statement"


def _has_assert_prefix(call: Node) -> bool:
    return call.last.lstrip("_").lower().startswith(("assert", "debug_assert", "prop_assert"))


def _without_test_argument(arguments: Sequence[Node], language: TestingSyntax) -> Sequence[Node]:
    """The arguments without the test itself, such as the `t` that Go's assertions take first."""
    if arguments and re.fullmatch(language.test_argument, arguments[0].key):
        return arguments[1:]
    return arguments


def _is_given_the_test(call: Node, language: TestingSyntax) -> bool:
    """Whether it is like `anypackage.Equals(t, a, b)`, and so can fail the test."""
    is_exported = call.kids[0].kind == "attr" and call.last[:1].isupper()
    return is_exported and len(call.args) > 1 and call.args[0].key == "t" and language.expected_first


def _raises_condition(name: str, arguments: Sequence[Node], language: TestingSyntax) -> Node:
    if name in ("rejects", "throws") and arguments:  # the promise, or the function, comes first
        return condition_for(name, arguments[0], arguments[1:])
    action = next((argument for argument in arguments if argument.kind == "func"), EMPTY)
    if language.raises_takes_function and len(arguments) > 1 and arguments[1].kind != "kw":
        # Only the error is expected, and the pattern that `assertRaisesRegex` has after it.
        expected = arguments[:2] if "Regex" in name else arguments[:1]
        return condition_for(name, action, expected)
    expected = [argument for argument in arguments if argument.kind != "func"]
    if language.expected_first:  # there, a string is the message for a failure
        expected = [argument for argument in expected if argument.kind != "str"]
    return condition_for(name, action, expected)


def _expected_first_condition(name: str, arguments: Sequence[Node], language: TestingSyntax) -> Node:
    """The condition of an assertion in JUnit's or testify's order: `assertEquals(expected, actual)`."""
    meaning = meaning_of(name)
    if meaning in UNARY_MEANINGS and len(arguments) > 1 and (_is_text(arguments[0]) or _is_comparison(arguments[1])):
        arguments = arguments[1:]  # JUnit 4 puts the message first
    elif meaning == "==" and len(arguments) > 2 and language.message_may_come_first:
        if _starts_with_message(arguments):
            arguments = arguments[1:]
        if len(arguments) > 2 and _is_tolerance(arguments[2]):
            expected, actual, tolerance = arguments[:3]
            return condition_for("inDelta", actual, [expected, tolerance])
    if len(arguments) > 1 and meaning in ("==", "near", "instanceof", "unordered"):
        expected, actual, *rest = arguments
        arguments = [actual, expected, *rest]
    return _subject_first_condition(name, arguments)


def _is_text(argument: Node) -> bool:
    """Whether it is a string, or is put together from one."""
    if argument.kind == "op" and argument.value == "+":
        return any(map(_is_text, argument.kids))
    return argument.kind == "str" or argument.path == "String.format"


def _is_comparison(argument: Node) -> bool:
    return argument.kind == "op" and argument.value in COMPARE


def _starts_with_message(arguments: Sequence[Node]) -> bool:
    """Whether the message comes first, as in JUnit 4, and not last, as in JUnit 5."""
    last = arguments[-1]
    ends_with_message = last.kind in ("str", "op", "func") or last.last == "format"
    return arguments[0].kind == "str" and not ends_with_message


def _is_tolerance(argument: Node) -> bool:
    return argument.kind == "num" or bool(re.search("(?i)delta|eps|tol", argument.last))


def _subject_first_condition(name: str, arguments: Sequence[Node]) -> Node:
    meaning = meaning_of(name)
    if meaning == "snapshot" and len(arguments) > 1 and is_literal(arguments[0]):
        arguments = arguments[1:]  # the snapshot's name
    if meaning == "between" and len(arguments) > 2:  # the limits may come first
        subject = next((argument for argument in arguments[:3] if not is_literal(argument)), arguments[0])
        return condition_for(name, subject, [argument for argument in arguments[:3] if argument is not subject])
    subject, *rest = arguments
    if meaning not in ("near", "snapshot"):
        rest = rest[:1]  # whatever follows the expected value is a message
    return condition_for(name, subject, rest)
