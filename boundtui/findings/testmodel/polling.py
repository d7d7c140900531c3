"""Helpers that call a callback until it reports success, so that the callback's conditions are the assertions."""

import re

from boundtui.languages.tree import Node, statements

_POLLS = re.compile(
    r"(?i)_?(?:eventually|until|poll|retry|wait_?(?:for|until|or)|(?:check|assert)_?(?:for|until|eventual))"
)
_MAKES_ERROR = r"(?:fmt|errors|xerrors)\.(?:Errorf|New|Wrapf?)|Err"


def polled_callback(call: Node) -> Node | None:
    """The callback, in a call such as `require.Eventually(t, func() bool { ... }, timeout, tick)`."""
    if not _POLLS.match(call.last):
        return None
    return next((argument for argument in call.args if argument.kind == "func"), None)


def refusal_in(block: Node) -> Node | None:
    """The statement with which a branch of such a callback says "not yet"."""
    for statement in statements(block):
        if statement.kind == "return" and statement.kids:
            result = statement.kids[0]
            if result.key in ("false", "err") or re.fullmatch(_MAKES_ERROR, result.path):
                return statement
    return None


def final_condition(callback: Node) -> Node | None:
    """The comparison with which the callback ends, if it ends with one."""
    for last in statements(callback.kids[1])[-1:]:
        result = last.kids[0] if last.kind == "return" and last.kids else last
        if result.kind in ("op", "not") or result.last in ("equals", "contains", "includes", "isEmpty"):
            return result
    return None
