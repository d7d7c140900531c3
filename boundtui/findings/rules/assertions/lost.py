"""Assertions that no new one was paired with: removed, or replaced by something else."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import literals, names, negation, words
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.absorbed import new_home_of
from boundtui.findings.rules.assertions.change import CANNOT_FAIL, AssertionChange, weakened
from boundtui.findings.rules.assertions.implied import is_implied
from boundtui.findings.rules.assertions.pairing import MOST_COMPARED, CheckPairing
from boundtui.findings.rules.assertions.traits import (
    CHECKS_NOTHING,
    LOOSE_RANK,
    PARTIAL_RANK,
    TRIVIAL_LITERALS,
    call_statements,
    is_error_check,
    is_looser_variant,
    is_named_as_a_check,
    only_guards_set_up,
)
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.wording import with_more
from boundtui.findings.testmodel.checks import Check, Escape
from boundtui.languages.tree import Node, brief

_ENVIRONMENT = r"process\.(?:env\.NODE_ENV|platform|version)|sys\.(?:platform|version)|runtime\.GOOS"
_CHECKS_SOMETHING = r"(?i)assert|check|verif|expect|valid|equal|match|should|must|ensure|compare|test|^self|^this"
_COMMON_WORDS = frozenset({"len", "null", "true", "false", "varies", "other", "self"})  # in the keys of any two claims


def lost_assertions(pairing: CheckPairing, test: CaseChange) -> Iterator[Finding]:
    """A finding for each failure that became a skip, and one for all the other lost assertions together."""
    lost = pairing.lost
    if len(lost) * len(test.new.body.checks) <= MOST_COMPARED:
        lost = [old for old in lost if not is_implied(old, pairing.fresh, test)]
    rest = []
    for old in lost:
        skip = _skip_in_place_of(old, test)
        if skip:
            what = f"the failure at `{brief(old.text)}` became `{brief(skip.node.text)}`"
            yield test.finding(
                catalog.FAILURE_SKIPPED, "high", what, line=skip.node.line, before=old.node.text, after=skip.node.text
            )
        else:
            rest.append(old)
    if rest:
        rest.sort(key=is_error_check)  # the finding quotes the first, so put one that says something there
        yield _what_became_of(rest, pairing, test)


def _skip_in_place_of(old: Check, test: CaseChange) -> Escape | None:
    """The skip, if `if broken: fail()` became `if broken: skip()`."""
    if old.node.kind != "if":
        return None
    condition = old.node.kids[0]
    same_condition = (condition.key, negation(condition).key)
    for escape in test.new.body.escapes:
        if escape.kind != "return" and escape.guards and escape.guards[-1].key in same_condition:
            return escape
    return None


def _what_became_of(lost: Sequence[Check], pairing: CheckPairing, test: CaseChange) -> Finding:
    """The first account of the lost assertions that fits."""
    gained = pairing.gained
    telling = [check for check in gained if not is_error_check(check)]
    return (
        _made_vacuous(lost, gained, test)
        or _made_to_require_error(lost, gained, test)
        or _removed_with_source(lost, test)
        or _error_made_optional(lost, gained, test)
        or _no_longer_requires_error(lost, gained, test)
        or _made_much_looser(lost, telling, test)
        or _replaced(lost, telling, test)
        or _absorbed(lost, pairing.fresh, test)
        or _removed(lost, telling, test)
    )


def _made_vacuous(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding | None:
    for new in gained:
        if new.is_vacuous:
            return CANNOT_FAIL.finding(lost[0], new, test)
    return None


def _made_to_require_error(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding | None:
    new = next((check for check in gained if check.claim.relation == "raises"), None)
    if new is None or any(check.claim.relation == "raises" for check in test.old.body.checks):
        return None
    was_about_an_error = all(_is_about_caught_error(old, test) for old in lost)
    errors = names(new.claim.expected)
    expected_same_error = bool(errors) and any(errors <= names(check.claim.expected) for check in lost)
    expected_same_error |= any(map(_reads_error_in_callback, lost))
    if expected_same_error or (was_about_an_error and new.claim.expected.kids):
        return None
    if was_about_an_error:
        return weakened("a particular error became any error", "medium").finding(lost[0], new, test)
    severity: Severity = "medium" if test.source.source_changed else "high"
    expected_failure = any(re.search("(?i)is_?err|fail", check.claim.subject.last) for check in lost)
    if test.follows_source or (test.source.source_changed and expected_failure):
        severity = "low"
    change = AssertionChange(catalog.ASSERTION_INVERTED, severity, "the test now requires an error")
    return change.finding(lost[0], new, test)


def _error_made_optional(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding | None:
    """A call that had to fail is now in a `try`, and only the handler checks anything new."""
    old = next((check for check in lost if check.claim.relation == "raises"), None)
    if old is None or not gained or re.search(r"expect\.(?:assertions|hasAssertions)|\.plan\(", test.new.text):
        return None
    if not all(check.context.needs_caught_error for check in gained):
        return None
    return weakened("the test passes if there is no error", "medium").finding(old, gained[0], test)


def _no_longer_requires_error(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding | None:
    """With the source as it was, a call that had to fail must now give a result."""
    old = next((check for check in lost if check.claim.relation == "raises"), None)
    if old is None or test.source.source_changed or not gained:
        return None
    if re.search(r"(?i)raise|throw|catch|except|err|fail|panic|warn|reject", test.new.block.key):
        return None
    change = AssertionChange(catalog.ASSERTION_INVERTED, "medium", "the test no longer requires an error")
    return change.finding(old, gained[0], test)


def _removed_with_source(lost: Sequence[Check], test: CaseChange) -> Finding | None:
    telling = [check for check in lost if not _is_slight(check)] or lost
    if not all(_went_with_source(check, test) for check in telling):
        return None
    what = f"{_quoted(lost)} was removed, along with what it checked in the source"
    return test.finding(catalog.ASSERTION_REMOVED, "low", what, line=test.line, before=lost[0].text)


def _went_with_source(check: Check, test: CaseChange) -> bool:
    """Whether the source lost what it was about: its subject, the member that it reads, or the text that it expects."""
    if test.source.mentions_removed_code(_code_behind(check)):
        return True
    members = [
        node.value for node in check.claim.subject.walk() if node.kind == "attr" and node.value not in test.new.tokens
    ]
    return test.source.dropped(" ".join([check.resolved.expected.key, *members]))


def _code_behind(check: Check) -> str:
    """Text that names what an assertion is about: its claim, the call behind its subject, and its helper's call."""
    helper_call = check.context.call_site.text if check.context.call_site else ""
    return f"{check.claim.key} {check.resolved.subject.last}() {helper_call}"


def _made_much_looser(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding | None:
    """A strict assertion went, and only loose ones came. A truthy one may be a strict predicate, so is not loose."""
    strictest = max(lost, key=lambda check: check.claim.rank)
    if not gained or strictest.claim.rank < PARTIAL_RANK:
        return None
    if not all(_is_looser(check, strictest, test) for check in gained):
        return None
    severity: Severity = "low" if test.follows_source else "medium"
    change = weakened(f"{strictest.claim.meaning} was replaced by {gained[0].claim.meaning}", severity)
    return change.finding(strictest, gained[0], test)


def _is_looser(new: Check, old: Check, test: CaseChange) -> bool:
    """With the source as it was, nothing but the test explains a bound in place of an exact value."""
    if new.claim.relation in ("truthy", "exists") and literals(new.claim.subject) - TRIVIAL_LITERALS:
        return False  # what it pins down is in its arguments, as in `findByText("paid")`
    if old.claim.relation == "falsy" and new.claim.relation == "!=":
        return False  # "not ok" became "not this status"
    if old.claim.relation == new.claim.relation == "helper":
        return is_looser_variant(old.claim.expected.last, new.claim.expected.last)
    if new.claim.rank <= LOOSE_RANK:
        return new.claim.relation != "truthy"
    is_bound_for_value = old.claim.relation == "==" and new.claim.rank <= PARTIAL_RANK
    is_choice_for_value = new.claim.relation == "either" and old.claim.relation != "either"
    return (is_bound_for_value or is_choice_for_value) and not test.source.source_changed and not test.was_retitled


def _replaced(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding | None:
    """Something may have taken their place: a function that cannot be read, rows, or enough new assertions."""
    delegate = _new_delegate(lost, test)
    has_other_rows = bool(test.row_values) and not test.same_inputs
    if delegate is None and not has_other_rows and not _are_plausible_replacements(lost, gained, test):
        return None
    if gained:
        line = gained[0].line
        after = gained[0].text
    else:
        line = test.line
        after = "its rows" if delegate is None else delegate
    what = f"{_quoted(lost)} became `{brief(after)}`"
    return test.finding(catalog.ASSERTION_REPLACED, "low", what, line=line, before=lost[0].text, after=after)


def _absorbed(lost: Sequence[Check], fresh: Sequence[Check], test: CaseChange) -> Finding | None:
    if len(lost) * len(fresh) > MOST_COMPARED:
        return None
    telling = [check for check in lost if not is_error_check(check)] or lost
    homes = [new_home_of(old, fresh, test) or "" for old in telling]
    if not all(homes):
        return None
    what = f"{_quoted(lost)} became part of `{brief(homes[0])}`"
    return test.finding(catalog.ASSERTION_REPLACED, "low", what, line=test.line, before=lost[0].text, after=homes[0])


def _new_delegate(lost: Sequence[Check], test: CaseChange) -> str | None:
    """A newly called function that cannot be read, and is given what the lost assertions were about."""
    new_calls = test.new.body.calls - test.old.body.calls - test.new.body.helpers
    if test.name in new_calls:  # an overload
        return test.name
    candidates = {name for name in new_calls if not CHECKS_NOTHING.match(name)}
    if not candidates:
        return None
    relevant = {"t"}  # a Go function that is given the test can fail it
    for check in lost:
        relevant |= literals(check.claim.expected) | names(check.claim.subject)
        relevant |= _variables_behind(check, test)
    delegates = []
    for call in call_statements(test.new.case.node):
        is_given_subject = any(relevant & (literals(arg) | names(arg)) for arg in call.args)
        if call.last in candidates and is_given_subject and (test.source.source_changed or _may_check(call)):
            delegates.append(call.last)
    return min(delegates, default=None)


def _may_check(call: Node) -> bool:
    """Whether a call is a plain function's, or a method's whose name suggests it. `rows.add(total)` is neither."""
    return call.kids[0].kind == "name" or bool(re.search(_CHECKS_SOMETHING, call.path)) or "t" in names(call)


def _variables_behind(check: Check, test: CaseChange) -> set[str]:
    """The variables from which the old test made the subject: `order`, for `path = receipt_of(order)`."""
    subject_names = names(check.claim.subject)
    found: set[str] = set()
    for node in test.old.block.walk():
        if node.kind == "assign" and node.kids[0].key in subject_names:
            found.update(argument.value for argument in node.kids[1].args if argument.kind == "name")
    return found


def _are_plausible_replacements(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> bool:
    """Whether half as many came as went, with a change to the source; or else as many, about the same things."""
    if test.source.source_changed:
        return 2 * len(gained) >= len(lost)
    telling = [check for check in lost if not _is_slight(check)]
    if not gained or len(gained) < len(telling):
        return False
    return bool(_words_of(lost) & _words_of(gained)) or _measures_anew(lost, gained, test)


def _measures_anew(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> bool:
    """Whether checks gave way to ones as strict, about something that the test has begun to record."""
    strictest = max(check.claim.rank for check in lost)
    was_renamed = len(gained) >= len(lost) and not any(check.claim.subject.key in test.new.text for check in lost)
    if strictest >= PARTIAL_RANK and not was_renamed:
        return False
    new_names = test.new.tokens - test.old.tokens
    return any(check.claim.rank >= strictest and names(check.claim.subject) & new_names for check in gained)


def _words_of(checks: Sequence[Check]) -> set[str]:
    found: set[str] = set()
    for check in checks:
        for claim in (check.claim, check.resolved):
            without_relation = claim.key.partition(" ")[2]
            found |= words(without_relation)
    return found - _COMMON_WORDS


def _removed(lost: Sequence[Check], gained: Sequence[Check], test: CaseChange) -> Finding:
    what = f"{_quoted(lost)} was removed"
    severity: Severity = "high"
    if not test.new.body.checks:
        what += ", and nothing is checked any more"
        if test.source.source_changed and all(check.claim.relation == "raises" for check in lost):
            severity = "medium"  # the call may have been made to succeed, which the test now requires
    elif test.follows_source or all(_is_precondition(check, test) for check in lost):
        severity = "low"
    elif gained or all(map(_is_slight, lost)) or test.source.source_changed or _calls_new_check(test):
        severity = "medium"
    line = _line_where_it_was(lost[0], test)
    return test.finding(catalog.ASSERTION_REMOVED, severity, what, line=line, before=lost[0].text)


def _calls_new_check(test: CaseChange) -> bool:
    """Whether it now calls a helper that is named as a check, and that asserts something."""
    helpers = {check.context.helpers[0] for check in test.new.body.checks if check.context.helpers}
    return any(map(is_named_as_a_check, helpers - test.old.body.helpers))


def _is_precondition(check: Check, test: CaseChange) -> bool:
    return only_guards_set_up(check, test.new.body) or bool(re.match(_ENVIRONMENT, check.claim.subject.key))


def _is_about_caught_error(check: Check, test: CaseChange) -> bool:
    """Whether it is in a handler, or requires a variable that a handler sets."""
    if check.context.needs_caught_error or "catchThrowable" in test.old.body.calls:
        return True
    if check.claim.relation == "falsy" or check.claim.expected.key in ("null", "false"):
        return False
    handlers = [node for node in test.old.block.walk() if node.kind == "catch"]
    set_there = {node.kids[0].key for handler in handlers for node in handler.kids[1].walk() if node.kind == "assign"}
    return not set_there.isdisjoint(names(check.claim.subject))


def _reads_error_in_callback(check: Check) -> bool:
    """As in `stream.on("error", err => t.is(err.message, "Not Found"))`."""
    return check.context.in_callback and bool(re.fullmatch(r"err(?:or)?\.(?:message|code)", check.claim.subject.key))


def _is_slight(check: Check) -> bool:
    return is_error_check(check) or check.claim.relation in ("type", "exists")


def _line_where_it_was(old: Check, test: CaseChange) -> int:
    """The line of the new test that is nearest to where an old assertion stood."""
    offset = old.line - test.old.case.node.line
    last_offset = test.new.text.count("\n")
    return test.line + max(0, min(offset, last_offset))


def _quoted(lost: Sequence[Check]) -> str:
    return f"`{brief(lost[0].text)}`{with_more(len(lost) - 1)}"
