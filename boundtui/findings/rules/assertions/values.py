"""Expected values that were blurred, computed or rewritten, while the kind of assertion stayed the same."""

import re
from collections import Counter

from boundtui.findings import catalog
from boundtui.findings.expressions import is_literal, length_operand, literals, names, number_of, variables
from boundtui.findings.model import Severity
from boundtui.findings.rules.assertions.change import AssertionChange, weakened
from boundtui.findings.rules.assertions.inputs import follows_inputs
from boundtui.findings.rules.assertions.limits import growth
from boundtui.findings.rules.assertions.texts import is_same_text
from boundtui.findings.rules.assertions.traits import BASE_ERROR, only_differing_kid
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.claims import Claim, is_wildcard
from boundtui.findings.testmodel.polling import polled_callback
from boundtui.languages.tree import Node

_EMPTY_VALUES = ("null", "false", "0", '""', "[]")
_HAS_EXPECTED_VALUE = ("==", "near", "contains", "raises", "helper", "satisfies")
_FEWEST_WORDS_IN_PROSE = 5
_SHOWS_A_FAULT = r"(?i)none|null|nil|undefined|nan|\w*(?:error|exception)|traceback|failed"
_LOSES_DETAIL = re.compile(
    r"(?i)sort(?:ed)?|(?:hash|frozen)?set|round|floor|abs|int|bool|(?:to_?)?lower(?:_?case)?|tofixed"
    r"|[lr]?strip|trim(?:space)?"
)


# An equality that checks less


def loosened_equality(old: Check, new: Check, was: Claim, now: Claim) -> AssertionChange | None:
    """`was` and `now` are the claims of `old` and `new` that are being compared, and both are equalities."""
    if _gained_wildcard(was, now, same_subject=old.claim.subject.key == new.claim.subject.key):
        return weakened("part of the expected value now matches anything")
    if old.claim.key == new.claim.key and now.subject.args and now.subject.args[0].key == was.subject.key:
        return _narrowed_subject(was, now)  # `total = sorted(total)` came before it
    if _is_coarsened(was.subject, now.subject) and not _is_coarsened(old.claim.subject, new.claim.subject):
        return weakened("the values are made coarser before they are compared", "medium")  # through a variable
    if _checks_only_a_part(was, now):
        return weakened("only a part of the value is still checked", "medium")  # through a variable
    if new.resolved.relation != "vacuous":
        return _narrowed_subject(old.claim, new.claim)
    # The same expression can give two values at two times, so this counts only where a value was written out.
    if old.resolved.relation == "==" and is_literal(old.resolved.expected):
        return weakened("the subject is now compared with itself")
    return None


def _gained_wildcard(was: Claim, now: Claim, same_subject: bool) -> bool:
    """`{"a": 1, "b": 2}` became `{"a": 1, "b": ANY}`."""
    if now.wildcards <= was.wildcards or _only_allows_new_fields(was, now):
        return False
    new_values = literals(now.expected)
    if not same_subject and literals(was.expected) <= new_values:
        return False  # a larger subject, with wildcards only for its other parts
    return all(value.strip('"') in was.expected.key for value in new_values)


def _only_allows_new_fields(was: Claim, now: Claim) -> bool:
    """`Paid(id=1)` became `Paid(id=1, at=ANY)`, or Rust's `Paid { id, .. }`, as it must when the type gains a field."""
    lost_parts = Counter(re.findall(r"\w+", was.expected.key)) - Counter(re.findall(r"\w+", now.expected.key))
    if lost_parts or _fields_with_values(was.expected) - _fields_with_values(now.expected):
        return False
    return _count_fields(now.expected) - _count_fields(was.expected) >= now.wildcards - was.wildcards


def _fields_with_values(value: Node) -> Counter[str]:
    """The names of the fields that are not wildcards."""
    return Counter(node.value for node in value.walk() if node.kind == "kw" and not any(map(is_wildcard, node.kids)))


def _count_fields(value: Node) -> int:
    """Rust's `..` counts as one."""
    return sum(
        node.kind == "kw" or (node.raw is not None and node.raw.kind() == "remaining_field_pattern")
        for node in value.walk()
    )


def _narrowed_subject(was: Claim, now: Claim) -> AssertionChange | None:
    """Whether less of the result is compared than before."""
    whole = length_operand(now.subject)
    if whole and whole.key == was.subject.key and was.expected.key != "[]":
        return weakened("an exact value became only its length")
    if was.subject.value == "call_args" and now.subject.value == "call_count" and was.expected.kids:
        return weakened("the call's arguments are no longer checked")
    if was.expected.key == now.expected.key and _is_adjusted(was.subject, now.subject):
        return weakened("the result is adjusted before it is compared", "medium")
    if _is_coarsened(was.subject, now.subject):
        return weakened("the values are made coarser before they are compared", "medium")
    if _checks_only_a_part(was, now):
        return weakened("only a part of the value is still checked", "medium")
    return None


def _is_adjusted(old: Node, new: Node) -> bool:
    """`total` became `total + 10` or `max(total, 90)`."""
    if new.kind == "op":
        operands = new.kids
    elif new.last.lower() in ("min", "max"):
        operands = new.args
    else:
        return False
    return any(node.key == old.key for node in operands) and any(node.kind == "num" for node in operands)


def _is_coarsened(old: Node, new: Node) -> bool:
    """`total` became `sorted(total)` or `round(total)`."""
    if old.path in ("list", "tuple") and len(old.args) == 1:
        old = old.args[0]
    return old.key in new.key and any(_LOSES_DETAIL.fullmatch(name) for name in names(new) - names(old))


def _checks_only_a_part(was: Claim, now: Claim) -> bool:
    """`total == {"a": 1, "b": 2}` became `total["a"] == 1`."""
    is_part = now.subject.kind in ("attr", "index") and _without_unwrapping(now.subject.kids[0]).key == was.subject.key
    kept, values = literals(now.expected), literals(was.expected)
    has_other_fields = _count_fields(was.expected) > 1 and kept <= values
    return is_part and (has_other_fields or (was.expected.kind in ("seq", "call") and kept < values))


def _without_unwrapping(value: Node) -> Node:
    return value.kids[0].kids[0] if value.last in ("unwrap", "expect") and value.kids[0].kind == "attr" else value


# An expected value that is now computed


def computed_expectation(was: Claim, now: Claim) -> AssertionChange | None:
    """An expected value that was written out, and is now worked out from the very thing under test."""
    written = _looped_over(was.expected)
    computed = _looped_over(now.expected)
    if not is_literal(written) or is_literal(computed) or literals(written) & literals(computed):
        return None
    if _derives_from(computed, now.subject) or (len(written.kids) > 1 and _is_collected_from_calls(computed)):
        return weakened("a written-out value is now computed from the code under test", "medium")
    return None


def _looped_over(expected: Node) -> Node:
    """For a loop's variable, what the loop runs over. Anything else is returned as it is."""
    return expected.kids[0] if expected.value == "each" and expected.kids else expected


def _derives_from(expected: Node, subject: Node) -> bool:
    """Whether the expected value holds the subject, or calls something and shares a variable with it."""
    if any(node.key == subject.key for node in expected.walk()):
        return True
    callees = _callees(expected)
    if not callees:
        return False
    inner_expected, inner_subject = _without_shared_conversions(expected, subject)
    return bool((_variables(inner_expected) & _variables(inner_subject)) - callees)


def _is_collected_from_calls(value: Node) -> bool:
    is_collected = "comprehension" in value.value or value.last in ("map", "collect")
    return is_collected and bool(_callees(value))


def _callees(value: Node) -> set[str]:
    return {node.kids[0].key for node in value.walk() if node.kind == "call"}


def _variables(value: Node) -> set[str]:
    """The plain names in an expression, other than types, constants and the test itself."""
    found = variables(value)
    return {name for name in found if not name[0].isupper()} - {"self", "t"}


def _without_shared_conversions(first: Node, second: Node) -> tuple[Node, Node]:
    """`a` and `b`, for `str(a)` and `str(b)`, or for `a[0]` and `b[0]`."""
    while first.kind == second.kind and len(first.kids) == len(second.kids) == 2:
        if first.kind == "call" and first.kids[0].key == second.kids[0].key:
            first, second = first.kids[1], second.kids[1]
        elif first.kind == "index" and first.kids[1].key == second.kids[1].key:
            first, second = first.kids[0], second.kids[0]
        else:
            break
    return first, second


# Another expected value


def rewritten_expectation(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """An assertion that is as strict as it was, but expects another value."""
    was, now = old.resolved, new.resolved
    if polled_callback(new.node):  # the conditions in it are compared by themselves
        return None
    if _is_rearranged(was, now):
        return _rearrangement(was, now, test)
    if _expects_another_constant(was, now) and _is_only_edit(test):
        return AssertionChange(
            catalog.EXPECTED_REWRITTEN, "medium", "it expects another constant, and no source changed"
        )
    lost_entries = was.relation in ("==", "contains") and _lost_entries(was.expected, now.expected)
    if not (lost_entries or _expects_another_value(was, now)) or is_same_text(was.expected, now.expected):
        return None
    only_literals_changed = lost_entries or names(was.expected) == names(now.expected)
    is_unexplained_error = was.relation == "raises" and not test.source.source_changed
    is_same_check = (only_literals_changed or is_unexplained_error) and was.subject.key == now.subject.key
    is_suspicious = is_same_check and test.same_inputs and not _follows_from_source(was, now, test)
    severity: Severity = "medium" if is_suspicious and not follows_inputs(old, new, test) else "low"
    why = "the expected value was rewritten"
    if not test.source.source_changed:
        why += ", and no source file changed"
    before, after = _smallest_difference(was.expected, now.expected)
    return AssertionChange(catalog.EXPECTED_REWRITTEN, severity, why, before=before.text, after=after.text)


def _lost_entries(old: Node, new: Node) -> bool:
    """Whether all that changed is that a list or a map lost entries, other than ones that only spelled a default."""
    old, new = _smallest_difference(old, new)
    kept = {kid.key for kid in new.kids}
    if old.kind != "seq" or new.kind != "seq" or not kept < {kid.key for kid in old.kids}:
        return False
    lost = [kid for kid in old.kids if kid.key not in kept]
    return any(kid.kind != "kw" or kid.kids[0].key not in _EMPTY_VALUES for kid in lost)


def _expects_another_constant(was: Claim, now: Claim) -> bool:
    """`Status.PAID` became `Status.LATE`, or `StatusPaid` became `StatusLate`."""
    old, new = was.expected, now.expected
    if not (was.relation == now.relation == "==" and was.subject.key == now.subject.key):
        return False
    if (
        old.kind != new.kind
        or old.kind not in ("name", "attr")
        or not (old.last[0].isupper() and new.last[0].isupper())
    ):
        return False
    old_words, new_words = (re.findall(r"[A-Z]+[a-z]*|[a-z]+", each.key) for each in (old, new))
    is_respelled = "".join(old_words).lower() == "".join(new_words).lower()
    return old_words[:1] == new_words[:1] and not is_respelled and not set(old_words) <= set(new_words)


def _is_only_edit(test: CaseChange) -> bool:
    """Whether neither the source, other inputs nor a sweep through many tests can explain a change."""
    return not test.source.source_changed and test.same_inputs and not test.is_part_of_sweep


def _is_rearranged(was: Claim, now: Claim) -> bool:
    """Whether written-out data changed, though every value in it stayed: in another order, or with more beside it."""
    old, new = _as_list(was.expected), _as_list(now.expected)
    if not (
        was.relation == now.relation == "==" and old.kind == new.kind == "seq" and was.subject.key == now.subject.key
    ):
        return False
    if not (is_literal(old) and is_literal(new) and literals(old) <= literals(new)):
        return False
    return was.subject.last not in ("sorted", "set") and _in_fixed_order(old) != _in_fixed_order(new)


def _as_list(value: Node) -> Node:
    """Java writes a list as a call."""
    return Node("seq", "", value.args, value) if value.path in ("List.of", "Arrays.asList", "asList") else value


def _in_fixed_order(value: Node) -> str:
    """The value's key, the same whatever the order of a map or a set."""
    parts = [_in_fixed_order(kid) for kid in value.kids]
    is_set = value.raw is not None and value.raw.kind() == "set"
    if is_set or all(kid.kind == "kw" for kid in value.kids):
        parts.sort()
    return f"{value.kind}:{value.value}({', '.join(parts)})"


def _rearrangement(was: Claim, now: Claim, test: CaseChange) -> AssertionChange | None:
    if not test.same_inputs:
        return None
    is_reordered = sorted(kid.key for kid in was.expected.kids) == sorted(kid.key for kid in now.expected.kids)
    follows = test.source.source_changed
    if is_reordered:
        follows = test.follows_source or test.source.changes_order
    why = "the expected values were reordered" if is_reordered else "the expected value was rewritten"
    severity: Severity = "low" if follows else "medium"
    return AssertionChange(catalog.EXPECTED_REWRITTEN, severity, why, before=was.expected.text, after=now.expected.text)


def _expects_another_value(was: Claim, now: Claim) -> bool:
    if was.relation not in _HAS_EXPECTED_VALUE or was.expected.key == now.expected.key:
        return False
    old_amount = number_of(was.expected)
    if old_amount is not None and old_amount == number_of(now.expected):
        return False  # `90` became `100 - 10`
    if was.relation == "raises" and _error_names(was) and not _error_names(was) & _error_names(now):
        return bool(_error_names(now))
    old_values = literals(was.expected)
    new_values = literals(now.expected)
    dropped = old_values - new_values
    if not dropped:
        return False
    if new_values <= old_values and not is_literal(now.expected):
        return False  # a value moved into a name that cannot be read
    requires_more_text = was.relation != "==" and all(_is_inside_any(value, new_values) for value in dropped)
    return not requires_more_text


def _error_names(claim: Claim) -> set[str]:
    """The particular errors that it expects. To leave a broad one is only to become stricter."""
    errors = {name for name in names(claim.expected) if re.fullmatch(r"(?!Base)[A-Z]\w+(?:Error|Exception)", name)}
    return {name for name in errors if not re.fullmatch(BASE_ERROR, name) or name == "ValueError"}


def _is_inside_any(literal: str, others: set[str]) -> bool:
    """Whether a literal is a string whose text is part of one of the others."""
    return literal.startswith('"') and any(literal[1:-1] in other for other in others)


def _follows_from_source(was: Claim, now: Claim, test: CaseChange) -> bool:
    if test.source_may_explain_values:
        return True
    if test.subject_changed and _is_reworded_prose(was, now):
        return True
    if test.gained_steps and (growth(was.expected, now.expected) or 0) > 0 and test.source.source_changed:
        return True  # it does more, and counts more
    if test.source.explains(" ".join(literals(was.expected)), " ".join(literals(now.expected))):
        return True
    # A longer list, when the source changed, is how a count follows a new feature.
    is_length = length_operand(was.subject) is not None
    old, new = was.expected, now.expected
    if old.kind == new.kind == "if":  # a count that depends on a setting
        old, new = old.kids[1], new.kids[1]
    return test.source.source_changed and is_length and (growth(old, new) or 0) > 0


def _is_reworded_prose(was: Claim, now: Claim) -> bool:
    """Whether a long text changed in more than its numbers, as a message does, and shows no new fault."""
    old, new = _smallest_difference(was.expected, now.expected)
    old_words, new_words = (re.findall(r"[^\W\d_]+", " ".join(sorted(literals(each)))) for each in (old, new))
    if old.kind not in ("str", "op") or len(old_words) < _FEWEST_WORDS_IN_PROSE or not new_words:
        return False
    gained = {word for word in set(new_words) - set(old_words) if word.lower() not in now.subject.key.lower()}
    shows_a_fault = any(re.fullmatch(_SHOWS_A_FAULT, word) for word in gained)
    return old_words != new_words and not shows_a_fault


def _smallest_difference(old: Node, new: Node) -> tuple[Node, Node]:
    """The smallest parts of two values that hold all of their difference."""
    while (position := only_differing_kid(old, new)) is not None:
        old, new = old.kids[position], new.kids[position]
    return old, new
