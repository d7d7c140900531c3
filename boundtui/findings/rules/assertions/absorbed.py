"""Decides whether a lost assertion seems to live on in other code. That cannot be proved, so it stays a low finding."""

import re
from collections.abc import Sequence

from boundtui.findings.expressions import (
    SCALARS,
    called_names,
    is_literal,
    length_operand,
    literals,
    names,
    negation,
    overlap,
    variables,
    words,
)
from boundtui.findings.reachable import reachable
from boundtui.findings.rules.assertions.traits import (
    CHECKS_NOTHING,
    LOOSE_NAME,
    LOOSE_RANK,
    TRIVIAL_LITERALS,
    call_statements,
    is_error_check,
    is_part_of,
    subject_key,
)
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.claims import claim_of, conjuncts
from boundtui.findings.testmodel.parts import has_calls
from boundtui.findings.testmodel.polling import is_sleep
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, statements

_UNRANKED = ("satisfies", "helper", "truthy")
_WAITS_FOR_OUTCOME = r"a?wait|await[A-Z]\w*|Wait|onSuccess|succeeding"
_STILL_RUNS = r"(?i)(?:is_?)?(?:alive|running)"
_HAS_ENDED = r"(?i)(?:is_?)?(?:done|finished|terminated|set)"
_MOST_HOSTS = 50
_LONGEST_COMMON_TEXT = 10  # a shorter one may recur by chance


def new_home_of(old: Check, fresh: Sequence[Check], test: CaseChange) -> str | None:
    """The code that took the assertion in, to quote. `fresh` holds the test's new and reworded assertions."""
    for new in fresh:
        if _compares_the_whole(new, old) or _holds_all_of(new, old) or _checks_in_its_place(new, old, test):
            return new.text
        if _is_new_helper_with_values(new, old, test) or _is_fuller_form(new, old, test):
            return new.text
    for find_home in (_new_call_with_text, _helper_that_gained, _awaiting_loop, _new_wait, _other_arm, _new_test_with):
        if home := find_home(old, test):
            return home
    return None


def _compares_the_whole(new: Check, old: Check) -> bool:
    """`cart.items` had a length, and now `cart` must equal a written-out value."""
    if new.claim.relation != "==" or new.resolved.expected.kind in SCALARS or old.claim.relation == "helper":
        return False
    is_spelled_out = length_operand(old.claim.subject) is not None or _has_values_of(old, new.resolved.expected.key)
    return is_spelled_out and is_part_of(subject_key(new.claim.subject), subject_key(old.claim.subject))


def _values_in(check: Check) -> set[str]:
    """What it expects. A helper may expect any of its arguments."""
    values = literals(check.resolved.expected)
    if check.claim.relation == "helper":
        values |= literals(check.resolved.subject)
    return values - TRIVIAL_LITERALS


def _has_values_of(old: Check, code: str) -> bool:
    return all(value.strip('"') in code for value in literals(old.resolved.expected) - TRIVIAL_LITERALS)


def _holds_all_of(new: Check, old: Check) -> bool:
    """Whether an assertion that cannot be ranked has all the values that the old one had, or else all its names."""
    if new.claim.relation == "raises":  # the details of an error went into the assertion that it is raised
        details = _values_in(old) or names(old.claim.expected)
        return bool(details) and details <= literals(new.claim.expected) | names(new.claim.expected)
    values = literals(old.resolved.expected) - TRIVIAL_LITERALS
    if new.claim.relation == "==" and new.resolved.expected.kind == "seq":  # a field went into a whole value
        is_inside = new.resolved.subject.key in old.resolved.subject.key
        return is_inside and old.claim.expected.kind in SCALARS and values <= literals(new.resolved.expected)
    if new.claim.relation not in _UNRANKED or old.claim.relation == "helper":
        return False
    if values:
        return values <= literals(new.node) | literals(new.resolved.expected)
    return names(old.claim.subject) | names(old.claim.expected) <= names(new.node)


def _checks_in_its_place(new: Check, old: Check, test: CaseChange) -> bool:
    """Whether a checking helper now makes the call, of whose result the test only asked that it went well."""
    checked = variables(old.claim.subject)
    is_gone = bool(checked) and checked.isdisjoint(test.new.tokens)
    if not is_gone or old.claim.rank > LOOSE_RANK or new.claim.relation != "helper":
        return False
    inputs = literals(old.resolved.subject)
    return bool(inputs) and inputs <= literals(new.node)


def _is_new_helper_with_values(new: Check, old: Check, test: CaseChange) -> bool:
    """Whether a helper that cannot be read, and is new to the test, has the old inputs and all that was expected."""
    if new.claim.relation != "helper" or new.node.last in test.old.tokens or re.search(LOOSE_NAME, new.node.last):
        return False
    values = literals(old.resolved.subject) | literals(old.resolved.expected)
    if old.claim.relation == "helper":
        values |= literals(old.node)
    values -= TRIVIAL_LITERALS | {'""'}
    return bool(values) and values <= literals(new.node)


def _is_fuller_form(new: Check, old: Check, test: CaseChange) -> bool:
    """`expectError()` became `expectErrorMessage("closed")`, or the check of one error became that of another."""
    if _is_about_an_error(old) and _is_about_an_error(new):
        return test.was_reworked
    if not new.claim.relation == old.claim.relation == "helper" or old.node.args or not new.node.args:
        return False
    return new.node.last.startswith(old.node.last) and not re.search(LOOSE_NAME, new.node.last)


def _is_about_an_error(check: Check) -> bool:
    """Whether it says only that some step went well: no error came, and no deadline passed."""
    if check.node.kind == "case":
        return bool(re.search(r"(?i)err|after\(|timeout", check.node.kids[0].key))
    return is_error_check(check) and check.claim.expected.key == "null"


def _new_wait(old: Check, test: CaseChange) -> str | None:
    """A new wait, which hangs or fails, in place of a flag that was asserted or of another wait."""
    flag_is_gone = _is_completion_flag(old) and variables(old.claim.subject).isdisjoint(test.new.tokens)
    was_wait = old.claim.relation == "helper" and re.search("(?i)wait", old.node.last)
    if not test.new.body.checks:
        return None
    old_calls = {node.key for node in test.old.block.walk() if node.kind == "call"}
    for call in test.new.block.walk():
        if call.kind != "call" or call.key in old_calls:
            continue
        if _waits_for_end_of(call, old):
            return call.text
        if (flag_is_gone or was_wait) and re.fullmatch(_WAITS_FOR_OUTCOME, call.last):
            return call.text
    return None


def _waits_for_end_of(call: Node, old: Check) -> bool:
    """`worker.join()`, with no time limit, in place of the assertion that `worker` is no longer alive."""
    owner, _, state = old.claim.subject.path.rpartition(".")
    must_be_false = old.claim.relation == "falsy" or old.claim.expected.key == "false"
    has_ended = re.fullmatch(_STILL_RUNS if must_be_false else _HAS_ENDED, state)
    return bool(has_ended) and not call.args and call.path in (f"{owner}.join", f"{owner}.wait", f"{owner}.await")


def _other_arm(old: Check, test: CaseChange) -> str | None:
    """What the other arm of its `if` asserted, if the `if` is gone and that must now always hold."""
    if not old.context.has_alternative or not old.context.guards:
        return None
    outer = _guard_keys(old)[:-1]
    other_guards = [*outer, negation(old.context.guards[-1]).key]
    other_arm = {check.claim.key for check in test.old.body.checks if _guard_keys(check) == other_guards}
    kept = [check for check in test.new.body.checks if check.claim.key in other_arm and _guard_keys(check) == outer]
    if not kept or {check.claim.key for check in kept} != other_arm:
        return None
    is_same_subject = any(names(check.claim.subject) & names(old.claim.subject) for check in kept)
    return kept[0].text if is_same_subject else None


def _guard_keys(check: Check) -> list[str]:
    return [guard.key for guard in check.context.guards]


def _is_completion_flag(check: Check) -> bool:
    """Whether it asks only that something happened: a variable that a callback sets, or a callback's own outcome."""
    if check.claim.relation != "truthy":
        return False
    if check.context.in_callback:
        return bool(re.search("(?i)succe", check.claim.subject.last))
    return check.claim.subject.kind == "name" and not has_calls(check.resolved.subject)


def _new_call_with_text(old: Check, test: CaseChange) -> str | None:
    """A statement that hands the expected text to a function that is new to the test, and may well check it."""
    texts = _values_in(old)
    if len("".join(texts)) <= _LONGEST_COMMON_TEXT:
        return None
    understood = {check.node for check in test.new.body.checks if check.claim.relation != "helper"}
    for call in call_statements(test.new.block):
        parts = list(call.walk(into_functions=False))
        calls_something_new = any(part.kind == "call" and part.last not in test.old.tokens for part in parts)
        if call in understood or CHECKS_NOTHING.match(call.last) or not calls_something_new:
            continue
        if texts <= {part.key for part in parts}:
            return call.text
    return None


def _helper_that_gained(old: Check, test: CaseChange) -> str | None:
    """The name of a function of the same file that now holds the assertion word for word, and runs for the test."""
    assertion = old.node.kids[0] if old.node.kind == "if" else old.node  # its message may be worded anew
    new_calls = test.new.body.calls - test.old.body.calls - test.new.body.helpers
    for name, helper in _helpers_run_for(test.new).items():
        was = test.old.suite.helpers.get(name)
        if name == test.name or not _holds(helper, assertion):
            continue
        if name in new_calls:
            return name
        if not (was and _holds(was, assertion)) and not is_error_check(old):
            return name
    return None


def _helpers_run_for(test: CaseVersion) -> dict[str, Case]:
    """The set-up hooks around it, and the functions of its file that it or they call, directly or not.

    For a helper, what its callers call runs too.
    """
    helpers = test.suite.helpers
    hooks = [name for name, helper in helpers.items() if helper.is_setup and test.case.is_in_scope_of(helper)]
    starts = hooks + sorted(test.body.calls)
    if not test.case.is_test:
        callers = [case for case in test.suite.cases if f"{test.case.name}(" in case.node.text]
        starts += [name for case in callers for name in sorted(called_names(case.function))]
    reached = reachable(starts, lambda name: sorted(called_names(helpers[name].function)) if name in helpers else [])
    return {name: helpers[name] for name in reached if name in helpers}


def _holds(helper: Case, code: Node) -> bool:
    return code.last in helper.node.text and any(node.key == code.key for node in helper.function.walk())


def _awaiting_loop(old: Check, test: CaseChange) -> str | None:
    """The condition, if a test that already looped or slept now loops until the assertion holds."""
    if _exit_conditions(test.old.block) or any(map(is_sleep, test.old.block.walk())):
        for condition in _exit_conditions(test.new.block):
            if any(_asks_the_same(part, old) for part in conjuncts(condition)):
                return condition.text
    return None


def _exit_conditions(block: Node) -> list[Node]:
    conditions = []
    for node in block.walk():
        if node.kind == "if" and any(step.text.startswith("break") for step in statements(node.kids[1])):
            conditions.append(node.kids[0])
    return conditions


def _asks_the_same(condition: Node, old: Check) -> bool:
    claim = claim_of(condition)
    if claim.key == old.claim.key:
        return True
    is_same_question = (claim.relation, claim.subject.key) == (old.resolved.relation, old.resolved.subject.key)
    return is_same_question and literals(claim.expected) == literals(old.resolved.expected)


def _new_test_with(old: Check, test: CaseChange) -> str | None:
    """The name of a test that was added to the file, and makes much the same assertion."""
    hosts = [host for host in test.pairing.added if host.file is test.new.file and not host.escapes]
    for host in hosts[:_MOST_HOSTS]:
        if any(_is_much_the_same(old, check) for check in host.body.checks) or _was_split_off(old, host, test):
            return host.case.name
    return None


def _was_split_off(old: Check, host: CaseVersion, test: CaseChange) -> bool:
    """Whether a new test took over steps that this one lost, and asserts something as strict."""
    lost_steps = test.old.body.calls - test.new.body.calls - names(old.node)
    if not lost_steps & host.body.calls:
        return False
    return any(check.claim.relation == old.claim.relation and not check.is_vacuous for check in host.body.checks)


def _is_much_the_same(old: Check, new: Check) -> bool:
    was, now = old.claim, new.claim
    if is_error_check(old) or new.context.dead or new.context.swallowed or was.relation != now.relation:
        return False
    if was.subject.key != now.subject.key and was.key != now.key:
        return False
    old_words = words(old.resolved.expected.key)
    is_about_text = bool(re.search(r"\w\W+\w", old.resolved.expected.key))
    if was.key == now.key and not is_literal(was.expected):
        return True
    return is_about_text and overlap(old_words, words(new.resolved.expected.key)) >= 0.4
