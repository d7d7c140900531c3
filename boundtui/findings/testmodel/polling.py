"""Polling: a loop with a deadline, or a helper that calls a callback, whose conditions are then the assertions."""

import re
from collections.abc import Sequence

from boundtui.findings.expressions import names
from boundtui.findings.testmodel.checks import Check, Escape
from boundtui.languages.tree import Node, statements

_POLLS = re.compile(
    r"(?i)_?(?:eventually|until|poll|retry|wait_?(?:for|until|or|on$|at_?most)|(?:check|assert)_?(?:for|until|eventual))"
    r"|(?:assert|try|repeat|run)\w*?(?:busy|eventually|until|retr)"
)
MAKES_ERROR = r"(?:fmt|errors|xerrors)\.(?:Errorf|New|Wrapf?)|Err"
_COMPARES = r"equals|contains|includes|isEmpty|starts_?[wW]ith|ends_?[wW]ith|matches"
_READS_CLOCK = r"(?i)(?:\btime|now|since|elapsed|monotonic|perf_counter|nanoTime|currentTimeMillis)\("


def is_deadline(check: Check, block: Node) -> bool:
    """Whether it only ends a loop that sleeps and looks again. A loop that restarts its clock measures something."""
    if not _reads_clock(check):
        return False
    mentioned = names(check.claim.subject) | names(check.claim.expected)
    for loop in block.walk():
        if loop.kind != "loop":
            continue
        inside = list(loop.kids[-1].walk())
        sleeps = any(is_sleep(node) for node in inside)
        restarts = any(node.kind == "assign" and node.kids[0].key in mentioned for node in inside)
        if check.node in inside and sleeps and not restarts:
            return True
    return False


def is_harmless_break(escape: Escape, checks: Sequence[Check]) -> bool:
    """At the end of a loop: whether a `break` or `continue` gets past nothing but deadlines and handlers."""
    if escape.node.value != "loop":
        return False
    later = [check for check in checks[escape.checks_before :] if not _reads_clock(check)]
    return all(check.context.needs_caught_error for check in later)


def _reads_clock(check: Check) -> bool:
    return bool(re.search(_READS_CLOCK, check.claim.key))


def can_stop_early(node: Node) -> bool:
    return node.kind == "loop" and bool(re.search(r"\bbreak\b", node.text))


def is_sleep(node: Node) -> bool:
    return node.kind == "call" and node.last.lower() == "sleep"


def is_polling(node: Node) -> bool:
    """Whether it is a call that polls a callback, or a method that it is given by reference."""
    if node.kind != "call" or not _POLLS.match(node.last):
        return False
    if node.path in ("Eventually", "g.Eventually", "poll.WaitOn"):  # these are often given a function's name
        return True
    return any(argument.kind == "func" or argument.value == "method_reference" for argument in node.args)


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
            if result.key in ("false", "err") or re.fullmatch(MAKES_ERROR, result.path):
                return statement
    return None


def final_condition(callback: Node) -> Node | None:
    """The comparison with which the callback ends, if it ends with one."""
    for last in statements(callback.kids[1])[-1:]:
        result = last.kids[0] if last.kind == "return" and last.kids else last
        if result.kind in ("op", "not") or re.fullmatch(_COMPARES, result.last):
            return result
    return None
