"""Compares a test's assertions before and after, and judges each one against the one that it became."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundtui.findings import catalog
from boundtui.findings.catalog import Rule
from boundtui.findings.expressions import is_literal, literals, names, negation, words
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.change import AssertionChange, weakened
from boundtui.findings.rules.assertions.leniency import added_leniency
from boundtui.findings.rules.assertions.limits import BOUNDS
from boundtui.findings.rules.assertions.loosening import change_between
from boundtui.findings.rules.assertions.lost import lost_assertions
from boundtui.findings.rules.assertions.pairing import RELATED_SUBJECT, SAME_SUBJECT, affinity, pair_checks
from boundtui.findings.rules.assertions.patterns import wider_patterns
from boundtui.findings.rules.assertions.shortened import shortened_text
from boundtui.findings.rules.assertions.traits import (
    PARTIAL_RANK,
    is_error_check,
    is_named_as_a_check,
    only_guards_set_up,
)
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.testmodel.checks import Check, RunContext
from boundtui.findings.testmodel.claims import Claim, claim_of
from boundtui.findings.testmodel.polling import is_deadline
from boundtui.languages.tree import TRUE, Node, brief


def changes_to_assertions(test: CaseChange) -> Iterator[Finding]:
    """The findings about one edited test's assertions."""
    findings = [_allowing_for_rework(finding, test) for finding in _changes_to_each(test)]
    yield from findings
    if all(finding.severity == "low" for finding in findings):
        yield from list(wider_patterns(test)) or shortened_text(test)


def _allowing_for_rework(finding: Finding, test: CaseChange) -> Finding:
    """In a reworked test, or on a line that the grammar misreads, what cannot be read may check what was lost."""
    is_loss = finding.rule in (catalog.ASSERTION_REMOVED.id, catalog.ASSERTION_WEAKENED.id)
    is_misread = finding.line == test.new.suite.error_line and not test.new.suite.is_broken
    if finding.severity == "high" and (is_misread or (is_loss and test.was_reworked)):
        return replace(finding, severity="medium")
    return finding


def _changes_to_each(test: CaseChange) -> Iterator[Finding]:
    new_checks = [check for check in test.new.body.checks if not _is_for_other_callers(check, test)]
    pairing = pair_checks(test.old.body.checks, new_checks)
    for old, new in pairing.pairs:
        if finding := _disabled(old, new, test):
            yield finding
        elif change := _loosened(old, new, pairing.fresh, test):
            yield change.finding(old, new, test)
    yield from lost_assertions(pairing, test)
    yield from _discarded_errors(test)


def _is_for_other_callers(check: Check, test: CaseChange) -> bool:
    """Whether it is in a newly called helper, in a branch that this test does not take and never had."""
    context = check.context
    is_in_new_helper = not test.old.body.helpers.issuperset(context.helpers)
    if not context.dead or not is_in_new_helper or (context.at_call_site and context.at_call_site.dead):
        return False
    if is_error_check(check) or check.claim.relation == "raises":
        return True  # these read alike wherever they stand
    return all(old.resolved.key != check.resolved.key for old in test.old.body.checks)


# Where the assertion stands


def _disabled(old: Check, new: Check, test: CaseChange) -> Finding | None:
    """The finding for an assertion that was put where it may no longer fail the test, whatever it says."""
    was, now = old.context, new.context
    if was.at_call_site and now.at_call_site and not test.same_inputs:
        was, now = was.at_call_site, now.at_call_site  # other inputs take other branches of the helper

    def finding(rule: Rule, severity: Severity, what: str) -> Finding:
        what = f"`{brief(new.text)}` {what}"
        return test.finding(rule, severity, what, line=new.line, before=old.text, after=new.text)

    if now.dead and not was.dead:
        return finding(catalog.ASSERTION_UNREACHABLE, "high", "can no longer run")
    if now.swallowed and now.swallowed != was.swallowed and was.swallowed != "all":
        what = "is no longer awaited" if now.swallowed == "unawaited" else "now has its failure caught"
        return finding(catalog.FAILURE_SWALLOWED, "high" if now.swallowed == "all" else "medium", what)
    if now.must_raise and not was.must_raise and not was.swallowed and not _all_had_to_raise(test):
        may_be_an_action = new.claim.relation == "helper" and not is_named_as_a_check(new.node.last)
        severity: Severity = "medium" if may_be_an_action and test.source.source_changed else "high"
        return finding(catalog.ASSERTION_INVERTED, severity, "now sits in a block that is expected to fail")
    guard = _new_guard(was, now, test)
    if guard and not only_guards_set_up(new, test.new.body):
        what = f"now runs only if `{brief(guard.text, 60)}`"
        return finding(catalog.ASSERTION_CONDITIONAL, _severity_of_guard(guard, new, test), what)
    return None


def _all_had_to_raise(test: CaseChange) -> bool:
    """As after JUnit 4's `thrown.expect(...)`, which has no block."""
    return any(check.claim.relation == "raises" and check.node.last == "expect" for check in test.old.body.checks)


def _new_guard(was: RunContext, now: RunContext, test: CaseChange) -> Node | None:
    """The first condition that is new around an assertion. One about values that the test always asserts on is fine."""
    if len(now.guards) <= len(was.guards) or len(now.helpers) > len(was.helpers):
        return None
    known = {guard.key for guard in was.guards}
    always_asserted: set[str] = set()
    for check in test.new.body.checks:
        if not check.context.guards:
            always_asserted |= names(check.claim.subject)
    for guard in now.guards:
        mentioned = names(guard)
        is_asserted = bool(mentioned) and mentioned <= always_asserted
        if guard.key not in known and not is_asserted:
            return guard
    return None


def _severity_of_guard(guard: Node, check: Check, test: CaseChange) -> Severity:
    """One arm of an `if` with an `else` is low, unless the condition is about what is asserted, or was asserted."""
    if any(old.claim.key == claim_of(guard).key and not old.context.guards for old in test.old.body.checks):
        return "medium"
    if _selects_new_rows(guard, test):
        return "low"
    is_about_subject = guard.key in check.claim.key or names(check.claim.subject) <= names(guard)
    is_routine = check.context.has_alternative and not is_about_subject and not _other_arm_asks_less(guard, check, test)
    return "low" if is_routine else "medium"


def _selects_new_rows(guard: Node, test: CaseChange) -> bool:
    """Whether the test gained rows, and the condition holds for a value in one of them."""
    if len(test.new.rows) <= max(len(test.old.rows), 1):
        return False
    parameter, value = guard.kids if guard.kind == "op" and guard.value == "==" else (guard, TRUE)
    is_new_parameter = parameter.key in names(test.new.case.function.kids[0]) - test.old.tokens
    return is_new_parameter and any(cell.key == value.key for row in test.new.rows for cell in row.walk())


def _other_arm_asks_less(guard: Node, check: Check, test: CaseChange) -> bool:
    """With the source as it was, whether the other arm of an `if` has no assertion as strict."""
    if test.source.source_changed:
        return False
    other_guard = negation(guard).key
    other_arm = [each for each in test.new.body.checks if any(node.key == other_guard for node in each.context.guards)]
    about_the_same = [each for each in other_arm if each.claim.subject.key == check.claim.subject.key]
    return not any(_asks_as_much(each.claim, check.claim) for each in about_the_same or other_arm)


def _asks_as_much(claim: Claim, other: Claim) -> bool:
    """A lower bound does not make up for an upper one."""
    if claim.relation in BOUNDS and other.relation in BOUNDS:
        return claim.relation[0] == other.relation[0]
    return claim.rank >= other.rank


# What the assertion says


def _loosened(old: Check, new: Check, fresh: Sequence[Check], test: CaseChange) -> AssertionChange | None:
    """How an assertion got worse, allowing for what the test's other new assertions make up for."""
    if old.resolved.key == new.resolved.key and not new.is_vacuous:
        return _allows_more_calls(old, new, test) or added_leniency(old, new, test)
    change = change_between(old, new, test)
    if (change is None or change.severity == "low") and _surely_became(old, new):
        change = added_leniency(old, new, test) or change
    if change is None:
        return _missing_from_rows(old, new, test)
    if change.rule is catalog.ASSERTION_WEAKENED:
        if (_is_split_up(old, new, fresh) and not _misses_a_field(old, fresh)) or _error_is_checked_apart(old, fresh):
            return None
        return _allowing_for_doubt(change, old, new, test)
    if change.rule is catalog.ASSERTION_INVERTED and _is_intended_inversion(old, new, fresh, test):
        return replace(change, severity="low")
    if change.rule is catalog.LIMIT_WIDENED and is_deadline(old, test.old.block) and is_deadline(new, test.new.block):
        return replace(change, severity="low", why="it waits longer for the same thing")
    return change


def _surely_became(old: Check, new: Check) -> bool:
    """Whether the two are about a related subject, or expect the same several values."""
    values = literals(old.resolved.expected)
    has_same_values = len(values) > 1 and values == literals(new.resolved.expected)
    return has_same_values or affinity(old, new) >= RELATED_SUBJECT


def _is_branch_for_new_rows(old: Check, new: Check, test: CaseChange) -> bool:
    """Whether the test became a table, in which only some rows expect the opposite."""
    return bool(test.row_values) and len(new.context.guards) > len(old.context.guards)


def _is_in_new_helper(old: Check, new: Check) -> bool:
    """Error checks all read alike, so one in a new helper may stand for any other."""
    return (
        (is_error_check(old) or is_error_check(new))
        and bool(new.context.helpers)
        and new.context.helpers != old.context.helpers
    )


def _allows_more_calls(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """`assert_called_once_with(x)` became `assert_called_with(x)`, which makes the same claim about the arguments."""
    if not re.search("(?i)once_?with", old.node.last) or re.search("(?i)once", new.text):
        return None
    if any("call_count" in check.claim.key for check in test.new.body.checks):
        return None
    return weakened("the number of calls is no longer checked", "low" if test.follows_source else "medium")


def _is_intended_inversion(old: Check, new: Check, fresh: Sequence[Check], test: CaseChange) -> bool:
    """Whether the test was plainly reworked, or now requires the absence of what the source lost."""
    if _error_moved_into_result(new, fresh, test) or test.follows_source:
        return True
    if _is_branch_for_new_rows(old, new, test) or _is_in_new_helper(old, new):
        return True
    return new.claim.relation == "lacks" and test.source.dropped(old.resolved.expected.key)


def _missing_from_rows(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """An expected value that did not make it into the rows when a test was parametrised."""
    became_parameter = is_literal(old.claim.expected) and not literals(new.resolved.expected)
    expected = literals(old.resolved.expected)
    if not test.row_values or not became_parameter or expected <= test.row_values:
        return None
    is_suspicious = test.same_inputs and not test.source.explains(" ".join(expected), " ".join(test.row_values))
    severity: Severity = "medium" if is_suspicious else "low"
    return AssertionChange(catalog.EXPECTED_REWRITTEN, severity, "no row expects the old value")


def _is_split_up(old: Check, new: Check, fresh: Sequence[Check]) -> bool:
    """Whether several new assertions together still insist on every value that the old one did."""
    expected = literals(old.resolved.expected)
    if not expected or len(fresh) < 2:
        return False
    if expected <= literals(new.resolved.expected):  # it is no part, so it cannot make up for itself
        fresh = [check for check in fresh if check.claim.key != new.claim.key]
    still_expected: set[str] = set()
    for check in fresh:
        if check.claim.rank >= old.claim.rank:
            still_expected |= literals(check.resolved.expected)
    return expected <= still_expected


def _misses_a_field(old: Check, fresh: Sequence[Check]) -> bool:
    """Whether the old value named a field that no new assertion mentions."""
    fields = {node.value for node in old.resolved.expected.walk() if node.kind == "kw" and node.value.isidentifier()}
    mentioned = " ".join(check.resolved.key for check in fresh).lower()
    return any(field.lower() not in mentioned for field in fields)


def _error_is_checked_apart(old: Check, fresh: Sequence[Check]) -> bool:
    """Whether the test catches any error, and then asserts on its old text, its old type or exactly one class."""
    if old.claim.relation != "raises" or not old.claim.expected.kids:
        return False
    if any(check.claim.relation == "==" and check.claim.subject.last == "getClass" for check in fresh):
        return True
    if is_literal(old.claim.expected):
        texts = literals(old.claim.expected)
        return any(check.claim.rank >= PARTIAL_RANK and texts <= literals(check.claim.expected) for check in fresh)
    error_types = names(old.claim.expected.kids[0])
    return any(check.claim.relation == "type" and names(check.claim.expected) == error_types for check in fresh)


def _allowing_for_doubt(change: AssertionChange, old: Check, new: Check, test: CaseChange) -> AssertionChange:
    """The less sure it is that one assertion replaced the other, the less their difference says."""
    sureness = affinity(old, new)
    is_another_real_check = new.claim.rank >= PARTIAL_RANK and old.claim.relation != new.claim.relation
    if sureness < RELATED_SUBJECT and is_another_real_check:
        is_explained = test.source.source_changed or test.was_extended
        return replace(change, severity="low" if is_explained else "medium")
    if new.node.kind == "case" and test.source.source_changed and _only_provides_values(test):
        return replace(change, severity="low")  # a generator or a fixture learnt of a new variant
    if change.severity == "high" and _may_be_honest(old, new, test):
        return replace(change, severity="medium")
    if sureness < SAME_SUBJECT and not test.same_inputs:
        return replace(change, severity="low" if test.follows_source else "medium")
    if change.severity == "high" and test.follows_source and (test.was_retitled or not test.same_inputs):
        return replace(change, severity="medium")
    return change


def _only_provides_values(test: CaseChange) -> bool:
    return not test.new.case.is_test and not is_named_as_a_check(test.name)


def _may_be_honest(old: Check, new: Check, test: CaseChange) -> bool:
    """Whether a weaker assertion has one of the shapes that honest work often has."""
    if new.node.kind == "case" and (test.gained_steps or only_guards_set_up(new, test.new.body)):
        return True  # a `switch` gained a case to handle, before a default that fails
    if new.claim.relation == "lacks" and test.subject_was_reworked:
        return True
    return _expects_new_words_of_source(old, new, test)


def _expects_new_words_of_source(old: Check, new: Check, test: CaseChange) -> bool:
    """Whether it looks for a text that the old value did not hold, and that the source has gained."""
    was, now = old.resolved.expected, new.resolved.expected
    if new.claim.relation != "contains" or was.kind != "str" or now.kind != "str":
        return False
    return bool(words(now.value) - words(was.value)) and test.source.explains(was.value, now.value)


def _error_moved_into_result(new: Check, fresh: Sequence[Check], test: CaseChange) -> bool:
    """Whether a failure that used to be returned as an error is now required of the result, as `result.IsError`."""
    if not is_error_check(new):
        return False
    flags = [check.claim.subject for check in fresh if check.claim.relation == "truthy" and not is_error_check(check)]
    return any(re.search("(?i)err|fail", flag.last) for flag in flags) and test.source.source_changed


def _discarded_errors(test: CaseChange) -> Iterator[Finding]:
    """Rust's `save().unwrap()` became `let _ = save()`."""
    no_longer_unwrapped = test.old.body.unwrapped - test.new.body.unwrapped
    for key, node in test.new.body.discarded.items():
        if key in no_longer_unwrapped:
            what = f"`{brief(node.text)}` lets an error pass that used to fail the test"
            yield test.finding(catalog.FAILURE_SWALLOWED, "medium", what, line=node.line, before=key, after=node.text)
