"""Checks that are left to a helper which cannot be read, and are known only by its name."""

import re

from boundtui.findings.testmodel.idioms import matcher_condition
from boundtui.findings.testmodel.matchers import call_node, op_node
from boundtui.findings.testmodel.parts import previous_call
from boundtui.languages.tree import Node

_CHECKING_HELPER = re.compile(
    r"_?(?:assert|check|verify|expect|require|wait_?(?:[fF]or|[uU]ntil)|await|poll|until|eventually)(?:[A-Z_!]|$)"
    r"|(?:Assert|Expect)[A-Z]|\w+(?:Assert|Expect)$"
)
# The libraries' assertions that have no plain meaning, and no name that says "check".
_OTHER_ASSERTION = re.compile(
    r"t\.(?:resolve(?:s|Match\w*)|(?:notM|m)atch\w+|has(?:Own)?Prop\w*|emits)"  # tap
    r"|pytest\.(?:deprecated_call|RaisesGroup)|.*\.(?:no_)?(?:fn|re_)match_lines?\w*"  # pytest and pytester
    r"|c\.Check|So"  # gocheck, quicktest and GoConvey
    r"|\w+\.compile_fail"  # trybuild
    r"|expectTypeOf\.[\w.]*to[A-Z]\w*"  # expect-type
    r"|(?:\w+\.)*(?:\w*snapshot|\w+_assert)!"
)
# The last link of Gomega's `Eventually(x).Should(...)`, and of Cypress's `cy.get(x).should(...)`.
_SHOULD_LINKS = ("Should", "ShouldNot", "should")
# These count if they are given `t`, which the code under test is not.
_EXPORTED_CHECK = r"Assert|Check|Verify|Require|Await|Wait|[eE]nsure[A-Z]|test[A-Z]"
# As in `steps.verifyThenAssertThat().hasNoErrors()`.
_OPENS_CHECKS = r"(?i)assert|verify"
_FURTHER_CHECK = r"(?:has|is|contains)[A-Z_]"
_OUTPUT_CHECK = re.compile(r"(?:with_)?std(?:out|err)(?:_\w+)?")
_OUTPUT_COMPARISON = re.compile(r"\w*std(?:out|err)_(?:is|eq|only|contains|matches)\w*")


def delegated(call: Node) -> Node | None:
    """The condition for a call to a helper that we cannot read, if its name says that it checks something."""
    if _checks_response_or_output(call):
        return op_node("helper", call.args[0], call_node(call.last, *call.args[1:]))
    if call.last in _SHOULD_LINKS and call.args and (chain := previous_call(call)):
        if call.args[0].kind == "call":
            return matcher_condition(chain, call.args[0], negated=call.last == "ShouldNot")
        return op_node("helper", chain, call_node(call.last, *call.args))
    if not _is_named_like_a_check(call):
        return None
    arguments = [argument for argument in call.args if argument.key != "t"]
    subject = arguments[0] if arguments else _without_earlier_checks(call)
    return op_node("helper", subject, call_node(call.last, *arguments[1:]))


def _is_named_like_a_check(call: Node) -> bool:
    is_import = call.last == "require"
    is_rust_unwrap = call.last == "expect" and call.kids[0].kind == "attr"
    if is_import or is_rust_unwrap:
        return False
    if _CHECKING_HELPER.match(call.last) or re.fullmatch(r"(?:\w+\.)*(?:assert|require)\.\w+", call.path):
        return True
    if _OTHER_ASSERTION.fullmatch(call.path):
        return True
    if re.match(_EXPORTED_CHECK, call.last):
        return any(argument.key == "t" for argument in call.args)
    earlier = previous_call(call)
    follows_check = earlier is not None and re.search(_OPENS_CHECKS, earlier.path)
    return bool(follows_check and re.match(_FURTHER_CHECK, call.last))


def _without_earlier_checks(call: Node) -> Node:
    """The callee as if it came first among a chain's checks, so that each link is a claim of its own."""
    first = call
    while (earlier := previous_call(first)) and _is_named_like_a_check(earlier) and earlier.kids[0].kind == "attr":
        first = earlier
    return call.kids[0] if first is call else Node("attr", call.last, first.kids[0].kids, at=call)


def _checks_response_or_output(call: Node) -> bool:
    """Whether this is like SuperTest's `request(app).get("/").expect(200)` or assert_cmd's `.stdout("done")`."""
    if call.kids[0].kind != "attr" or not call.args:
        return False
    if call.last == "expect":
        return bool(re.match(r"(?:request|supertest|agent)\b", call.path)) and not call.text.endswith('")')
    if _OUTPUT_COMPARISON.fullmatch(call.last):
        return True
    may_redirect = call.last in ("stdout", "stderr") and '"' not in call.args[0].key
    return bool(_OUTPUT_CHECK.fullmatch(call.last)) and not may_redirect
