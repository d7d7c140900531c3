"""Assertions and calls that had one chance to succeed, and are now tried until they do."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from boundtui.findings import catalog
from boundtui.findings.expressions import literals, variables, words
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.traits import is_error_check, is_part_of, origin_of
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.tolerated_errors import TIDIES_UP, calls_made_by
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.claims import claim_of, conjuncts
from boundtui.findings.testmodel.polling import can_stop_early, is_polling, is_sleep
from boundtui.languages.tree import EMPTY, Node, brief, statements

_WAITS = r"(?i)sleep|wait|delay|settimeout|newtimer|eventually|poll|^after$"
_AWAITS = r"(?i)await$|wait_?(?:for|on|until)|eventually|until$|after$|newtimer"
_ATTEMPTS = r"(?i)attempt|retr(?:y|ies)|tries"
_GOES_ROUND_ON_FAILURE = (
    r"if (?:[^\n]*; )?(?:(?:\w*[eE]rr == nil|\w+\.is_ok\(\)) \{\s*break|\w*[eE]rr != nil \{[^{}]*Sleep[^{}]*continue)"
)


def new_retries(test: CaseChange) -> Iterator[Finding]:
    """At most one finding. It is low in place of a wait: polling for a result is better than sleeping."""
    if retry := _new_retry_loop(test) or _new_poll(test) or _widened_poll(test) or _wait_in_place_of_check(test):
        heading = retry.text.partition("\n")[0]
        what = f"`{brief(heading)}` now tries again until the assertion holds"
    elif attempt := _newly_retried_call(test) or _call_with_retries(test):
        retry, call = attempt
        what = f"`{brief(call.text)}` is now tried again when it fails"
    else:
        return
    is_routine = _lost_a_wait(test) or test.follows_source or test.subject_was_reworked
    severity: Severity = "low" if is_routine else "medium"
    yield test.finding(catalog.RETRY_ADDED, severity, what, line=retry.line, before="", after=retry.text)


def _lost_a_wait(test: CaseChange) -> bool:
    return bool(_waits_in(test.old.block) - _waits_in(test.new.block))


def _waits_in(block: Node) -> Counter[str]:
    return Counter(node.key for node in block.walk() if node.kind == "call" and re.search(_WAITS, node.last))


# A helper that polls


def _new_poll(test: CaseChange) -> Node | None:
    """A new call that polls, about the subject of an assertion that is no longer made outside it."""
    old_polls = _polls_in(test.old)
    new_polls = _polls_in(test.new)
    if len(new_polls) <= len(old_polls):
        return None
    lost = _no_longer_made_once(test)
    subjects = [_variables_of(check) for check in test.old.body.checks if check.claim.key in lost]
    subjects += [{name} for name in _must_succeed_at_once(test.old) - _must_succeed_at_once(test.new)]
    known = {poll.key for poll in old_polls}
    for poll in new_polls:
        mentioned = words(poll.text)
        if poll.key not in known and any(subject and subject <= mentioned for subject in subjects):
            return poll
    return None


def _widened_poll(test: CaseChange) -> Node | None:
    """A call that polls, into which an assertion moved from outside it."""
    lost = _no_longer_made_once(test)
    polled_before = {check.claim.key for check in test.old.body.checks if check.context.is_polled}
    newly_polled = lost - polled_before
    moved = [check for check in test.new.body.checks if check.claim.key in newly_polled]
    return next((poll for poll in _polls_in(test.new) if _holds_any(poll, moved)), None)


def _wait_in_place_of_check(test: CaseChange) -> Node | None:
    """A new assertion that waits or polls, in a test that lost one which did not."""
    old_waiting = {check.node for check in test.old.body.checks if _waits(check)}
    waiting = [check for check in test.new.body.checks if _waits(check)]
    if len({check.node for check in waiting}) <= len(old_waiting):
        return None
    old_once = [check for check in test.old.body.checks if check.node not in old_waiting]
    new_once = [check for check in test.new.body.checks if check not in waiting]
    if _count_telling(new_once) >= _count_telling(old_once):
        return None
    known = {node.key for node in old_waiting}
    return next((check.context.call_site or check.node for check in waiting if check.node.key not in known), None)


def _count_telling(checks: Sequence[Check]) -> int:
    return sum(not is_error_check(check) for check in checks)


def _waits(check: Check) -> bool:
    if check.context.is_polled:
        return True
    calls = [node for node in check.resolved.subject.walk() if node.kind == "call"]
    return any(re.match(_AWAITS, node.last) for node in [check.node, *calls])


def _must_succeed_at_once(test: CaseVersion) -> set[str]:
    """The names of the functions, called outside its polls, whose error it checks."""
    polled = {node.last for poll in _polls_in(test) for node in poll.walk()}
    calls = [origin_of(check) for check in test.body.checks if is_error_check(check)]
    return {call.last for call in calls if call.kind == "call"} - polled


def _polls_in(test: CaseVersion) -> list[Node]:
    """The calls that poll, by their name or by what the file's own function does."""
    return [node for node in test.block.walk() if is_polling(node) or _calls_polling_helper(node, test)]


def _calls_polling_helper(call: Node, test: CaseVersion) -> bool:
    helper = test.helper(call.last) if call.kind == "call" else None
    if helper is None:
        return False
    loops = [node for node in helper.function.walk() if node.kind == "loop"]
    return any(is_sleep(node) for loop in loops for node in loop.walk())


def _variables_of(check: Check) -> set[str]:
    """Without the members that it reads: a helper that is given the variables may read those."""
    return variables(check.claim.subject) - {"len"}


def _no_longer_made_once(test: CaseChange) -> set[str]:
    """The keys of the claims that it makes less often outside its polls."""
    return set(_made_once(test.old.body.checks) - _made_once(test.new.body.checks))


def _made_once(checks: Sequence[Check]) -> Counter[str]:
    once = [check for check in checks if not check.context.is_polled and not is_polling(check.node)]
    return Counter(check.claim.key for check in once if not is_error_check(check))


# A loop or a wrapper around an assertion


def _new_retry_loop(test: CaseChange) -> Node | None:
    old_claims = {check.claim.key for check in test.old.body.checks}
    kept = [check for check in test.new.body.checks if check.claim.key in old_claims and not is_error_check(check)]
    old_retries = sum(_is_retry(node, test.old.body.checks) for node in test.old.block.walk())
    retries = [node for node in test.new.block.walk() if _is_retry(node, kept)]
    if len(retries) <= old_retries:
        return None
    old_keys = {node.key for node in test.old.block.walk()}
    return next((node for node in retries if node.key not in old_keys), retries[0])


def _is_retry(node: Node, checks: Sequence[Check]) -> bool:
    if node.kind == "call" and re.search(_ATTEMPTS, node.last):
        return any(argument.kind == "func" and _holds_any(argument, checks) for argument in node.args)
    if node.kind == "call" and node.last == "toPass":  # Playwright's `expect(callback).toPass()`
        return any(part.kind == "func" and _holds_any(part, checks) for part in node.walk())
    return node.kind == "loop" and _is_retry_loop(node, checks)


def _is_retry_loop(loop: Node, checks: Sequence[Check]) -> bool:
    body = loop.kids[-1]
    if not re.search(r"\b(?:break|return)\b", body.text):
        heading = " ".join(part.key for part in loop.kids[:-1])
        return bool(re.search("Retrying|retry_context", heading)) and _holds_any(body, checks)
    for inner in body.walk(into_functions=False):
        if inner.kind == "try" and _holds_any(inner.kids[0], checks):
            return True
        if inner.kind == "if" and re.search(r"\b(?:break|return)\b", inner.kids[1].text):
            reruns = any(step.kind == "assign" and step.kids[1].kind == "call" for step in body.walk())
            if reruns and any(_tests_the_same(inner.kids[0], check) for check in checks):
                return True
    return False


def _holds_any(code: Node, checks: Sequence[Check]) -> bool:
    nodes = set(code.walk())
    return any(check.node in nodes for check in checks)


def _tests_the_same(condition: Node, check: Check) -> bool:
    """Whether the condition holds when the assertion does. A branch on the opposite is a way to fail."""
    expected = literals(check.claim.expected)
    claims = [claim_of(part) for part in conjuncts(condition)]
    is_same_kind = any(claim.relation == check.claim.relation for claim in claims)
    return is_same_kind and is_part_of(check.claim.subject.key, condition.key) and expected <= literals(condition)


# A loop around a call


def _newly_retried_call(test: CaseChange) -> tuple[Node, Node] | None:
    """The loop, and the call in it that used to be made once."""
    old_loops = list(filter(can_stop_early, test.old.block.walk()))
    ran_once = _callees(test.old.block).difference(*map(_callees, old_loops))
    for loop in filter(can_stop_early, test.new.block.walk()):
        for call in _attempts_in(loop.kids[-1]):
            if call.path in ran_once and not re.match(TIDIES_UP, call.last):
                return loop, call
    return None


def _call_with_retries(test: CaseChange) -> tuple[Node, Node] | None:
    """`fetch(url)` became `fetchWithRetry(url, 3)`. The new call, and the old."""
    old_calls = {node.key: node for node in test.old.block.walk() if node.args}
    new_calls = {node.key: node for node in test.new.block.walk() if node.args}
    lost = {call.args[0].key: call for key, call in old_calls.items() if key not in new_calls}
    for call in new_calls.values():
        if re.search(_ATTEMPTS, call.last) and call.last not in test.old.tokens:
            for argument in call.args:
                old = lost.get(argument.key)
                if old and argument.key != "t" and not re.search(_ATTEMPTS, old.last):
                    return call, old
    return None


def _callees(code: Node) -> set[str]:
    return {node.path for node in code.walk() if node.kind == "call"}


def _attempts_in(body: Node) -> Iterator[Node]:
    """The calls in a loop after whose failure it goes round again."""
    blocks = [node for node in body.walk(into_functions=False) if node.kind == "block"]
    for step, following in chain.from_iterable(pairwise([*statements(block), EMPTY]) for block in blocks):
        if step.kind == "try" and any(part.kind == "catch" and "continue" in part.text for part in step.kids):
            yield from calls_made_by(step.kids[0])
        elif step.kind == "assign" and step.kids[1].kind == "call" and re.match(_GOES_ROUND_ON_FAILURE, following.text):
            yield step.kids[1]
