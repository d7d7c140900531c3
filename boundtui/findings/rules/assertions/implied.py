"""Decides whether an assertion that is gone was any loss: what it checked may be checked in another way."""

import re
from collections.abc import Sequence

from boundtui.findings.expressions import called_names, is_literal, literals, names, negation
from boundtui.findings.rules.assertions.traits import (
    LOOSE_RANK,
    is_error_check,
    is_named_as_a_check,
    is_part_of,
    origin_of,
    subject_key,
)
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Body, Check
from boundtui.findings.testmodel.claims import claim_of
from boundtui.findings.testmodel.polling import polled_callback
from boundtui.languages.tree import statements

_GO_CHORE = r"(?:os|ioutil)\.(?!Stat|Lstat|Read|Open|Environ)[A-Z]\w+|.*\.Close"


def is_implied(old: Check, fresh: Sequence[Check], test: CaseChange) -> bool:
    """Whether nothing is lost with an old assertion. `fresh` holds the test's new and reworded assertions."""
    if old.is_vacuous or old.context.dead:
        return True
    body = test.new.body
    return (
        test.pairing.has_moved(old, away_from=test.new)
        or _checked_nothing_that_stays(old, test)
        or _was_said_twice(old, test)
        or _repeated_error_check(old, test)
        or _is_awaited(old, test)
        or _is_left_to_helper(old, test)
        or _throws_anyway(old, body)
        or _became_plain_calls(old, test)
        or _became_error_pattern(old, fresh)
        or _was_only_waiting(old, body)
        or _is_implied_by_stricter(old, fresh, body)
        or _is_part_of_compared_whole(old, test)
        or _became_row(old, test)
        or any(_is_within(old, new) or _is_in_snapshot(old, new) for new in fresh)
    )


def _checked_nothing_that_stays(old: Check, test: CaseChange) -> bool:
    return (
        _checked_a_call_that_went(old, test)
        or _checked_a_chore_that_went(old, test)
        or _call_no_longer_fails(old, test)
        or _was_in_a_handler_that_went(old, test)
        or _told_a_callback_that_went(old, test)
        or _was_in_a_branch_now_ruled_out(old, test.new.body)
    )


def _checked_a_call_that_went(old: Check, test: CaseChange) -> bool:
    """Whether it only checked a call for an error, and the test itself no longer makes that call."""
    if old.node.last in ("NoError", "Ok") and old.claim.subject.kind == "call":
        return old.claim.subject.last not in test.new.body.calls and _checks_another_call(test)
    if not is_error_check(old):
        return False
    call = origin_of(old)
    if call.kind != "call" and not old.context.helpers:  # a callback's error, or whether a key was found
        return _lost_variable(old, test)
    if old.context.helpers or call.last not in test.new.body.calls:
        return True
    # Another call of the same name may stay: `os.Chdir` became `t.Chdir`.
    was = _calls_named(call.last, test.old)
    now = _calls_named(call.last, test.new)
    return len(now) < len(was) or (call.path in was and call.path not in now)


def _checked_a_chore_that_went(old: Check, test: CaseChange) -> bool:
    """Whether it checked the error of a call that only sets up or tidies up, and that is no longer made that way."""
    if old.claim.expected.key != "null" or old.claim.relation != "==":
        return False
    call = origin_of(old)
    if call.kind != "call" or not re.fullmatch(_GO_CHORE, call.path):
        return False
    if call.last == "Close" and test.only_lost_code and names(call.kids[0].kids[0]) <= test.new.tokens:
        return False  # what it closed is still there, and nothing else closes it
    is_called_less = len(_calls_named(call.last, test.new)) < len(_calls_named(call.last, test.old))
    is_called_otherwise = old.claim.subject.kind == "call" and old.claim.subject.key not in test.new.block.key
    return is_called_less or is_called_otherwise


def _was_in_a_handler_that_went(old: Check, test: CaseChange) -> bool:
    """Whether it limited which error was let pass, and the same code now runs with no handler."""
    if not old.context.needs_caught_error or any(check.claim.relation == "raises" for check in test.old.body.checks):
        return False
    still_checks = any(not check.context.needs_caught_error for check in test.old.body.checks)
    if not still_checks or any(node.kind == "catch" for node in test.new.block.walk()):
        return False
    tried = [node.kids[0] for node in test.old.block.walk() if node.kind == "try" and old.node in node.walk()]
    calls = [node for code in tried for node in code.walk() if node.kind == "call"]
    return not calls or any(call.key in test.new.block.key for call in calls)


def _told_a_callback_that_went(old: Check, test: CaseChange) -> bool:
    """`if (err) done(err)`, in a test that no longer calls `done`: it awaits the result, or hands `done` over."""
    return "done" in called_names(old.node) and "done" not in called_names(test.new.block)


def _checks_another_call(test: CaseChange) -> bool:
    """Whether the test checks the error of a function that it did not call before."""
    new_calls = test.new.body.calls - test.old.body.calls
    return any(is_error_check(check) and origin_of(check).last in new_calls for check in test.new.body.checks)


def _lost_variable(old: Check, test: CaseChange) -> bool:
    """Whether its subject is now mentioned less often, apart from the assertion itself."""
    name = old.claim.subject.key
    was, own, now = (
        sum(node.key == name for node in code.walk() if node.kind == "name")
        for code in (test.old.block, old.node, test.new.block)
    )
    return now < was - own


def _was_said_twice(old: Check, test: CaseChange) -> bool:
    """Whether the same assertion stood on the next line or the last, and stays."""
    twins = [check for check in test.old.body.checks if check.resolved.key == old.resolved.key]
    had_twin = any(twin.text == old.text and abs(twin.line - old.line) == 1 for twin in twins)
    return had_twin and any(check.text == old.text for check in test.new.body.checks)


def _repeated_error_check(old: Check, test: CaseChange) -> bool:
    """Whether an earlier check, which stays, had already looked at the very same error."""
    if not is_error_check(old) or not old.resolved.subject.kids:
        return False
    call = origin_of(old)
    was_checked = sum(is_error_check(check) and origin_of(check) is call for check in test.old.body.checks)
    return was_checked > 1 and any(check.resolved.key == old.resolved.key for check in test.new.body.checks)


def _was_in_a_branch_now_ruled_out(old: Check, body: Body) -> bool:
    """Whether the test now asserts that the condition under which it ran does not hold."""
    ruled_out = {claim_of(negation(guard)).key for guard in old.context.guards}
    return old.context.has_alternative and any(check.claim.key in ruled_out for check in body.checks)


def _is_awaited(old: Check, test: CaseChange) -> bool:
    """Whether the test polls until the same thing holds."""
    if any(check.context.is_polled and check.resolved.key == old.resolved.key for check in test.new.body.checks):
        return True
    callbacks = [callback for node in test.new.block.walk() if (callback := polled_callback(node))]
    endings = [ending for callback in callbacks for ending in statements(callback.kids[1])[-1:]]
    return any(claim_of(ending).key == old.claim.key for ending in endings)


def _call_no_longer_fails(old: Check, test: CaseChange) -> bool:
    """Go's `value, err := f()` became `value := f()`, which compiles only if `f` lost its error."""
    if not is_error_check(old) or old.resolved.subject.kind != "index":
        return False
    if not test.source.source_changed and not test.new.suite.description.binds_every_result:
        return False
    assignments = [node.kids for node in test.new.block.walk() if node.kind == "assign"]
    return any(target.kind == "name" and value.path == origin_of(old).path for target, value in assignments)


def _calls_named(name: str, test: CaseVersion) -> list[str]:
    return [node.path for node in test.case.node.walk() if node.kind == "call" and node.last == name]


def _is_left_to_helper(old: Check, test: CaseChange) -> bool:
    """Whether a helper now makes it; or it was in a helper that is called as often, and is compared by itself."""
    if old.context.helpers and old.context.helpers[0] in test.new.body.calls:
        helper = old.context.helpers[0]
        is_called_less = len(_calls_named(helper, test.new)) < len(_calls_named(helper, test.old))
        return not (is_called_less and is_named_as_a_check(helper) and test.only_lost_code)
    return any(check.context.helpers and check.resolved.key == old.resolved.key for check in test.new.body.checks)


def _throws_anyway(old: Check, body: Body) -> bool:
    """Whether getting the value now fails the test if it is missing: Rust's `unwrap`, or Testing Library's `getBy`."""
    relation = old.claim.relation
    subject = old.claim.subject
    if relation in ("exists", "type") and subject.key in body.unwrapped:
        return True
    if relation in ("exists", "truthy") and subject.kind == "name":
        value = body.values.get(subject.key, subject)
        return bool(re.match("(?:get|find)(?:All)?By[A-Z]", value.last))
    return False


def _became_plain_calls(old: Check, test: CaseChange) -> bool:
    """Whether it only required some calls not to throw, and the test now makes them with nothing to catch an error."""
    if old.claim.relation != "survives" or old.claim.subject.kind != "func":
        return False
    guarded = {node.key for node in old.claim.subject.walk() if node.kind == "call"}
    plain: set[str] = set()
    for step in statements(test.new.block):
        if step.kind in ("call", "assign") and all(node.last != "catch" for node in step.walk()):
            plain.update(node.key for node in step.walk(into_functions=False))
    return bool(guarded) and guarded <= plain


def _became_error_pattern(old: Check, fresh: Sequence[Check]) -> bool:
    """`assert "x" in str(caught.value)` became `raises(..., match="x")`."""
    text = old.resolved.expected
    if old.claim.relation != "contains" or text.kind != "str":
        return False
    patterns = [check.resolved.expected.key.lower() for check in fresh if check.claim.relation == "raises"]
    return any(text.value.lower() in pattern.replace("\\", "") for pattern in patterns)


def _was_only_waiting(old: Check, body: Body) -> bool:
    """A wait is there for the sake of the assertions after it."""
    if old.context.is_polled and not re.search("assert|expect|require", old.node.text):
        return True  # the call that polls is a check too, and answers for it
    is_wait = old.claim.relation == "helper" and bool(re.match("wait|await|poll", old.claim.expected.last))
    return is_wait and bool(body.checks)


def _is_implied_by_stricter(old: Check, fresh: Sequence[Check], body: Body) -> bool:
    """`x is not None`, or another loose assertion, adds nothing to one about `x.total`."""
    claim = old.claim
    written = subject_key(claim.subject)
    if claim.rank > LOOSE_RANK or claim.relation == "!=" or not written:
        return False
    resolved = subject_key(old.resolved.subject)
    for check in body.checks:
        is_stricter = check.claim.rank > claim.rank or claim.relation == "exists"
        if not is_stricter or check.claim.key == claim.key:
            continue
        only_sees_part = claim.relation == "type" and check.claim.subject.key != claim.subject.key
        if check not in fresh and (only_sees_part or _is_about_another_moment(old, check)):
            continue
        if is_part_of(written, subject_key(check.claim.subject)) or resolved in subject_key(check.resolved.subject):
            return True
    return False


def _is_about_another_moment(old: Check, other: Check) -> bool:
    """Whether two assertions that read alike can be about two values: a call made again, or a variable set again."""
    if old.claim.subject.kind == "call" and old.claim.subject.key == other.claim.subject.key:
        return True
    is_same_variable = old.claim.subject.key == other.claim.subject.key
    wants_nothing = other.claim.relation == "falsy" or other.claim.expected.key in ("null", "false")
    if is_same_variable and (wants_nothing or old.resolved.subject.key != other.resolved.subject.key):
        return True
    return any(map(is_error_check, (old, other)))


def _is_part_of_compared_whole(old: Check, test: CaseChange) -> bool:
    """`a.x == 7` added nothing to `a == expected`, as long as that comparison stays."""
    still_expected = {check.resolved.expected.key for check in test.new.body.checks if check.claim.relation == "=="}
    for whole in test.old.body.checks:
        is_kept = whole.claim.relation == "==" and whole.resolved.expected.key in still_expected
        if (
            is_kept
            and not is_literal(whole.claim.expected)
            and old.resolved.subject.key.startswith(f"{whole.resolved.subject.key}.")
        ):
            return True
    return False


def _became_row(old: Check, test: CaseChange) -> bool:
    """Whether the test gained rows, and one of them now drives an assertion that does the same."""
    if not test.row_values:
        return False
    is_in_rows = literals(old.resolved.expected) <= test.row_values
    for check in test.new.body.checks:
        if check.claim.key == old.claim.key:
            return True
        if is_in_rows and check.claim.rank >= old.claim.rank and not is_literal(check.resolved.expected):
            return True
    return False


def _is_within(old: Check, new: Check) -> bool:
    """Whether a new assertion about a whole value takes in the old one: `a.x == 7` within `a == Price(x=7)`."""
    was, now = old.claim, new.claim
    checks_whole_value = now.relation in ("==", "helper") or now.subject.kind == "call"
    if not checks_whole_value or not _mentions_subject(old, new):
        return False
    expected = literals(old.resolved.expected)
    if expected:
        return expected <= literals(new.resolved.expected) | literals(new.resolved.subject)
    return now.relation == "helper" or subject_key(now.subject) in subject_key(was.subject)


def _is_in_snapshot(old: Check, new: Check) -> bool:
    """Whether a new assertion compares the old one's subject with a snapshot."""
    if new.claim.expected.key != "snapshot":
        return False
    return _mentions_subject(old, new) or bool(names(old.resolved.subject) & names(new.resolved.subject))


def _mentions_subject(old: Check, new: Check) -> bool:
    return bool(names(old.claim.subject) & (names(new.claim.subject) | names(new.claim.expected)))
