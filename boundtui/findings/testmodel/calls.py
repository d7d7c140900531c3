"""What a call in a test does, when it is not an assertion: skip, exit, mock, retry, or run a helper."""

import re
from collections.abc import Sequence
from typing import Literal

from boundtui.findings.expressions import is_literal, negation
from boundtui.findings.testmodel.checks import RunContext
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.tree import Node, statements

CallKind = Literal["skip", "assume", "exit", "mock", "retry", "other"]

_SKIP_IF_NAME = re.compile(r"_?(?:maybe_?)?[sS]kip_?(?:[iI]f|[uU]nless|[oO]n|[wW]ithout|[wW]hen|[iI]n)")
_PRECONDITION_NAME = re.compile(r"_?(?:[rR]equires?|[nN]eeds?|[sS]kip|[aA]ssume)[A-Z_]")
_CHECKING_METHOD = r"(?i)(?:assert|verify|validate|expect|require|check)\w{3}"
_HELPER_OWNER = r"self|this|cls|super|s|h|\w*(?:[hH]elpers?|[uU]tils?|common)"


def kind_of_call(call: Node, suite: Suite, context: RunContext) -> CallKind:
    """What the test framework does with a call. An "assume" skips the test unless its argument holds."""
    language = suite.language
    path = call.path
    if re.fullmatch(language.skips, path) or re.fullmatch(language.skips, suite.unaliased(path)):
        return "other" if _skips_items(call, suite) else "skip"
    if re.fullmatch(language.assumes, path):
        return "assume"
    if re.fullmatch(language.exits, path) and not context.in_callback and _takes_at_most(call, "0"):
        return "exit"
    if re.fullmatch(language.mocks, path):
        return "mock"
    if call.last in ("retries", "retryTimes"):
        return "retry"
    return "other"


def _skips_items(call: Node, suite: Suite) -> bool:
    """As Go's `reader.Skip(4)` does. The test's own `t.Skip(4)` takes any reason, and still skips it."""
    callee = call.kids[0]
    if call.last != "Skip" or callee.kind != "attr" or not call.args or call.args[0].kind != "num":
        return False
    return not re.fullmatch(suite.language.test_argument, callee.kids[0].key)


def _takes_at_most(call: Node, key: str) -> bool:
    """Whether the call has no arguments, or only this one."""
    return [argument.key for argument in call.args] in ([], [key])


def skip_condition(call: Node) -> Node | None:
    """The condition that a skip carries in itself, as Playwright's `test.skip(isMobile)` does."""
    if call.last == "importorskip":
        return call
    if call.path.startswith(("test.", "testInfo.")) and call.args and call.args[0].kind != "str":
        return call.args[0]
    return None


def skip_option(subtest: Node) -> Node | None:
    """The `skip: ...` in `t.test("title", { skip: ... }, callback)`."""
    for options in subtest.args:
        for option in options.kids if options.kind == "seq" else ():
            if option.kind == "kw" and option.value in ("skip", "todo"):
                return option
    return None


def broken_assumption(call: Node) -> Node:
    """The condition under which a call such as JUnit's `assumeTrue(x)` skips the test."""
    assumed = next((argument for argument in call.args if argument.kind != "str"), call)
    if call.last == "assumeFalse":
        return assumed
    if call.last == "assumeTrue":
        return negation(assumed)
    return negation(call)


def is_named_like_a_skip(call: Node, is_before_checks: bool) -> bool:
    """Whether a helper that we cannot read probably skips, as `skipIfOffline()` and `requireDocker(t)` do."""
    if _SKIP_IF_NAME.match(call.last):
        return True
    if call.last.lower().startswith("skip") and [argument.key for argument in call.args[:1]] == ["t"]:
        return True
    return is_before_checks and bool(_PRECONDITION_NAME.match(call.last)) and _takes_at_most(call, "t")


def has_asserting_callback(call: Node) -> bool:
    return any(argument.kind == "func" and re.search("assert|expect", argument.text) for argument in call.args)


def may_call_helper(call: Node) -> bool:
    """Whether the callee could be one of the tests' own functions, and not a method of something else."""
    owner = call.path.rpartition(".")[0]
    return not owner or bool(re.fullmatch(_HELPER_OWNER, owner) or re.match(_CHECKING_METHOD, call.last))


def bind_arguments(function: Node, arguments: Sequence[Node]) -> dict[str, Node]:
    """The value of each of a function's parameters, in a call with these arguments."""
    parameters = [node for node in function.kids[0].kids if node.value not in ("self", "cls", "self_parameter")]
    values = {parameter.value: parameter.kids[0] for parameter in parameters if parameter.kind == "kw"}
    for parameter, argument in zip(parameters, arguments, strict=False):
        if argument.kind != "kw":
            values[parameter.value] = argument
    for argument in arguments:
        if argument.kind == "kw":
            values[argument.value] = argument.kids[0]
    return values


def replaces_method(assignment: Node) -> bool:
    """Whether an assignment puts a function or a mock in place of an attribute."""
    target, value = assignment.kids
    return target.kind == "attr" and (value.kind == "func" or bool(re.search(r"Mock$|^fn$", value.last)))


def sets_fixed_result(assignment: Node) -> bool:
    """Whether an assignment sets a mock's `return_value`, or defines a function that only returns a literal."""
    target, value = assignment.kids
    if target.value == "return_value":
        return True
    if value.kind != "func":
        return False
    body = statements(value.kids[1])
    if len(body) != 1:
        return False
    result = body[0]
    if result.kind == "return" and result.kids:
        result = result.kids[0]
    return is_literal(result)
