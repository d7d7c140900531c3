"""Decides whether an assertion accepts more than the one that it replaced, and in what way.

`was` and `now` are the old and the new assertion's claims.
"""

import builtins
import re
from dataclasses import replace
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.expressions import length_operand
from boundtui.findings.model import Severity
from boundtui.findings.rules.assertions.change import CANNOT_FAIL, AssertionChange, weakened
from boundtui.findings.rules.assertions.limits import BOUNDS, widened_bound, widened_tolerance
from boundtui.findings.rules.assertions.traits import (
    BASE_ERROR,
    LOOSE_RANK,
    PARTIAL_RANK,
    is_looser_variant,
    is_part_of,
    only_differing_kid,
)
from boundtui.findings.rules.assertions.values import computed_expectation, loosened_equality, rewritten_expectation
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.claims import Claim, claim_of, opposite
from boundtui.findings.testmodel.polling import final_condition, polled_callback
from boundtui.languages.tree import EMPTY, Node

_OPPOSITES = ({"==", "!="}, {"truthy", "falsy"}, {"contains", "lacks"}, {"raises", "survives"})
_ANY_ERROR = re.compile(r"(?:Base|Runtime)?Exception|Error|Throwable")
_QUANTIFIERS = {
    "all": "any", "every": "some", "allMatch": "anyMatch", "allSatisfy": "anySatisfy", "All": "Any",
    "containsAll": "containsAnyElementsOf",
}  # fmt: skip
_PLATFORM = re.compile(r"(?i)GOOS|platform|os\.name|windows|\bwin\b|darwin|macos|linux|cfg!")


def change_between(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """How the new assertion is worse than the old; `None` if it is not, or if that cannot be told."""
    if old.is_vacuous:
        return None
    if new.is_vacuous:
        return CANNOT_FAIL
    was, now = _claims_to_compare(old, new)
    if _is_inverted(was, now) or _is_inverted(old.claim, new.claim):
        return AssertionChange(catalog.ASSERTION_INVERTED, _severity_of_inversion(test), "it now requires the opposite")
    if conditions := _changed_predicate(old.claim, new.claim):
        is_checked_itself = polled_callback(new.node) is not None
        return None if is_checked_itself else _loosened_predicate(*conditions)
    if _all_became_any(was, now):
        return weakened("it held for all, and now need hold only for one")
    if _one_became_any(was, now):
        return weakened("it held for one particular item, and now need hold only for any", "medium")
    if was.relation in BOUNDS and now.relation in BOUNDS:
        return widened_bound(was, now)
    if now.relation == "near" and was.relation in ("near", "=="):
        return widened_tolerance(was, now) or rewritten_expectation(old, new, test)
    if _exempts_platform(was, now):
        return AssertionChange(catalog.ASSERTION_CONDITIONAL, "medium", "it no longer applies on some platform")
    if was.relation == now.relation:
        return _change_within_relation(old, new, test)
    if old.claim.relation != new.claim.relation:
        return _change_of_relation(old.claim, new.claim)
    return _change_of_relation(was, now)


def _claims_to_compare(old: Check, new: Check) -> tuple[Claim, Claim]:
    """The claims with their variables' values put in, unless that makes either vacuous or the old one another kind."""
    if "vacuous" in (old.resolved.relation, new.resolved.relation) or old.resolved.relation != old.claim.relation:
        return old.claim, new.claim
    return old.resolved, new.resolved


# The opposite claim


def _is_inverted(was: Claim, now: Claim) -> bool:
    if bool(was.options) != bool(now.options):  # `a or b` against one part of `not a and not b`
        either, other = (was, now) if was.options else (now, was)
        return any(_is_inverted(option, other) for option in either.options)
    if was.subject.value == "call_args" and now.subject.value == "call_count" and now.expected.key == "0":
        return was.subject.kids[0].key == now.subject.kids[0].key
    if opposite(now).key == was.key and now.relation == "called":
        return True
    return was.subject.key == now.subject.key and _says_the_opposite(was, now)


def _says_the_opposite(was: Claim, now: Claim) -> bool:
    """Both are of one subject."""
    if was.relation == now.relation == "helper":  # `FileExists` and `NoFileExists`
        shorter, longer = sorted((was.expected.key, now.expected.key), key=len)
        return shorter != longer and re.sub(r"Not?(?=[A-Z])|(?<![a-z])not?_", "", longer, count=1) == shorter
    if was.relation == "==" and (was.expected.key, now.relation) in (("null", "type"), ("[]", "contains")):
        return True
    if opposite(was).key == now.key or opposite(now).key == was.key:
        return True
    if {_required_truth(was), _required_truth(now)} == {True, False}:
        return True
    if {was.expected.key, now.expected.key} == {"is_ok", "is_err"}:
        return True
    relations = {was.relation, now.relation}
    are_opposite_bounds = {relation[0] for relation in relations} == {"<", ">"}
    if relations in _OPPOSITES or are_opposite_bounds:
        return was.expected.key == now.expected.key or "raises" in relations
    return False


def _required_truth(claim: Claim) -> bool | None:
    """Whether a claim requires its subject to be true or to be false; `None` if it requires something else."""
    if claim.relation in ("truthy", "exists", "called"):
        return True
    if claim.relation == "falsy":
        return False
    if claim.relation == "==" and claim.expected.key in ("true", "false", "null"):
        return claim.expected.key == "true"
    return None


def _severity_of_inversion(test: CaseChange) -> Severity:
    if not test.same_inputs:
        return "low"
    return "medium" if test.source.source_changed else "high"


# A condition in a callback


def _changed_predicate(was: Claim, now: Claim) -> tuple[Claim, Claim] | None:
    """The claims of two callbacks that are all that differs, as in `assertAll(rows, row -> row.size > 0)`."""
    if was.relation != now.relation or was.relation not in ("helper", "satisfies", "truthy"):
        return None
    old = Node("seq", "", [was.subject, was.expected])
    new = Node("seq", "", [now.subject, now.expected])
    while old.kind != "func":
        position = only_differing_kid(old, new)
        if position is None:
            return None
        old, new = old.kids[position], new.kids[position]
    old_condition = final_condition(old)
    new_condition = final_condition(new) if new.kind == "func" else None
    if not old_condition or not new_condition or old_condition.key == new_condition.key:
        return None
    return claim_of(old_condition), claim_of(new_condition)


def _loosened_predicate(was: Claim, now: Claim) -> AssertionChange | None:
    if was.subject.key != now.subject.key:
        return None
    if was.relation in BOUNDS and now.relation in BOUNDS:
        return widened_bound(was, now)
    change = _loosened_pattern(was, now) if was.relation == now.relation else _change_of_relation(was, now)
    return replace(change, severity="medium") if change else None


# Another kind of claim


def _all_became_any(was: Claim, now: Claim) -> bool:
    """Under a negation, it is "any" becoming "all" that accepts more."""
    is_of_any = now.relation == "truthy" and now.subject.last in ("any", "some")
    if is_of_any and was.expected is not EMPTY and was.subject.key in now.subject.key:
        return was.expected.key in now.subject.key  # it was asserted of each, in a loop
    if was.relation != now.relation:
        return False
    strict, loose = (now.key, was.key) if _required_truth(was) is False else (was.key, now.key)
    return any(re.sub(rf"\b{every}\(", f"{some}(", strict) == loose != strict for every, some in _QUANTIFIERS.items())


def _one_became_any(was: Claim, now: Claim) -> bool:
    """`"paid" in log[0]` became `any("paid" in line for line in log)`."""
    searches = _searches(now) and not _searches(was)
    collections = [node.kids[0] for node in was.subject.walk() if node.kind == "index" and node.kids[1].kind == "num"]
    return searches and any(is_part_of(collection.key, now.subject.key) for collection in collections)


def _searches(claim: Claim) -> bool:
    return claim.subject.last in ("any", "some") or claim.expected.last in ("anyMatch", "anySatisfy")


def _exempts_platform(was: Claim, now: Claim) -> bool:
    """`x == 1` became `on_windows or x == 1`."""
    added = [option for option in now.options if option.key != was.key]
    keeps_old_claim = len(added) == len(now.options) - 1
    return keeps_old_claim and all(_PLATFORM.search(option.subject.key) for option in added)


def _change_of_relation(was: Claim, now: Claim) -> AssertionChange | None:
    why = f"{was.meaning} became {now.meaning}"
    if now.relation == "either":
        return _became_alternatives(was, now, why)
    if was.relation == "either":
        is_looser_than_all = all(now.rank < option.rank for option in was.options)
        return weakened(why) if is_looser_than_all else None
    if _is_predicate(was) and now.rank <= LOOSE_RANK:
        return weakened(f"a condition became {now.meaning}") if now.subject.key != was.subject.key else None
    if was.relation == "!=" and now.relation in ("<=", ">=") and was.expected.key == now.expected.key:
        return weakened("it now accepts the one value that it ruled out", "medium")
    counted = length_operand(was.subject)
    if was.relation == "==" and now.relation == "truthy" and counted and counted.key == now.subject.key:
        return weakened("an exact length became any length but zero")
    if _may_be_as_strict(was, now) or _is_respelled(was, now):
        return None
    is_small_step = was.relation in ("type", "!=", "lacks", "satisfies") or was.rank - now.rank == 1
    if is_small_step and now.relation != "falsy":
        return weakened(why, "medium")
    return weakened(why)


def _became_alternatives(was: Claim, now: Claim, why: str) -> AssertionChange | None:
    if any(option.key == was.key for option in now.options):
        tolerates_one_error = was.expected.key == "null" and len(now.options) == 2 and "err" in was.subject.key.lower()
        return weakened(f"{was.meaning} became one of several outcomes", "medium" if tolerates_one_error else "high")
    if was.relation == "==" or any(option.rank < was.rank for option in now.options):
        return weakened(why)
    if all((option.relation, option.subject.key) == (was.relation, was.subject.key) for option in now.options):
        return weakened(why, "medium")
    return None


def _is_predicate(claim: Claim) -> bool:
    """`assert is_valid(x)`, whose strictness lies in a function that is not read."""
    return claim.relation == "truthy" and claim.subject.kind == "call"


def _is_respelled(was: Claim, now: Claim) -> bool:
    """Whether a matcher now does what a call did, as when `file.exists() == true` became `file` existing."""
    if was.subject.kind != "call" or now.subject.key == was.subject.key:
        return False
    if was.expected.key == "true" and now.relation == "type" and was.subject.last == f"is{now.expected.last}":
        return True
    if was.subject.key == f"{now.subject.key}.get()":  # an `Optional` "contains" its value
        return was.expected.key == now.expected.key
    if _required_truth(was) is None:
        return False
    return was.subject.last == now.relation or (now.rank >= PARTIAL_RANK and now.expected.key in was.subject.key)


def _may_be_as_strict(was: Claim, now: Claim) -> bool:
    """Whether the new claim ranks as high, says the same in another form, or cannot be read."""
    if now.rank >= was.rank:
        return True
    is_unknown_helper = was.relation == "helper" and "snapshot" not in was.expected.last
    if is_unknown_helper or now.relation in ("satisfies", "raises"):
        return True
    required = _required_truth(was)
    if required is not None and required == _required_truth(now) and now.relation != "exists":
        return True  # `x == True` became `x`
    if was.relation == "!=" and now.relation == "truthy" and was.expected.key == "0":
        return True
    if now.relation == "falsy":
        return was.expected.key in ("[]", '""', "0")
    return _is_predicate(now) and now.subject.key != was.subject.key


# The same kind of claim


def _change_within_relation(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    was, now = _claims_to_compare(old, new)
    if was.relation == "==":
        change = loosened_equality(old, new, was, now)
        if change is None and (test.same_inputs or was.subject.key == now.subject.key):
            change = computed_expectation(was, now)
    else:
        change = _loosened_pattern(was, now)
    if change is None:
        return rewritten_expectation(old, new, test)
    before, after = was.expected.key, now.expected.key
    if change.severity == "medium" and before != after and test.source.explains(before, after):
        return replace(change, severity="low")
    return change


def _loosened_pattern(was: Claim, now: Claim) -> AssertionChange | None:
    """For the relations that accept many values: whether they now accept more."""
    match was.relation:
        case "either" if len(now.options) > len(was.options):
            return weakened("it accepts more outcomes")
        case "either" if options := _only_changed_option(was, now):
            return _loosened_predicate(*options)
        case "helper" if is_looser_variant(was.expected.last, now.expected.last):
            return weakened("a helper gave way to its looser variant", "medium")
        case "raises":
            return _loosened_error(was.expected, now.expected)
        case "type" if now.expected.kind in ("seq", "op") and was.expected.key in now.expected.key[1:-1]:
            return weakened("it accepts more types", "medium")
        case "contains" if was.expected.key != now.expected.key:
            return _loosened_content(was.expected, now.expected)
        case "lacks" if _rules_out_less(was.expected, now.expected):
            return weakened("it rules out less than it did", "medium")
        case "lacks" if now.subject.kind == "index" and now.subject.kids[0].key == was.subject.key:
            return weakened("it looks at only a part of the value", "medium")
        case "type" if _ANY_ERROR.fullmatch(now.expected.last) and not _ANY_ERROR.fullmatch(was.expected.last):
            return weakened("a particular error became any error")
        case "type" if _became_base_error(_error_of_type(was.expected), _error_of_type(now.expected)):
            return weakened("it accepts a wider kind of error", "medium")
    return None


def _only_changed_option(was: Claim, now: Claim) -> tuple[Claim, Claim] | None:
    lost = [old for old in was.options if all(old.key != new.key for new in now.options)]
    gained = [new for new in now.options if all(old.key != new.key for old in was.options)]
    return (lost[0], gained[0]) if len(lost) == len(gained) == 1 else None


def _loosened_content(old: Node, new: Node) -> AssertionChange | None:
    """`old` and `new` are what the subject must contain."""
    if new.kind == "str" and not new.value:
        return CANNOT_FAIL
    if old.kind == new.kind == "str":
        if new.value in old.value:
            return weakened("it requires less of the text", "medium")
        if _is_one_alternative(old.value, new.value):
            return weakened("it accepts more outcomes")
    if old.kind == "seq" and new.key in {part.key for part in old.kids}:
        return weakened("it requires fewer parts", "medium")
    if old.kind == new.kind == "seq" and {part.key for part in new.kids} < {part.key for part in old.kids}:
        return weakened("it requires fewer parts", "medium")
    return None


def _rules_out_less(old: Node, new: Node) -> bool:
    """`old` and `new` are what the subject must not contain. A longer text is rarer, and so are fewer alternatives."""
    if old.kind != "str" or new.kind != "str" or old.value == new.value:
        return False
    if "|" in old.value + new.value:
        return set(new.value.strip("()").split("|")) < set(old.value.strip("()").split("|"))
    return old.value in new.value


def _is_one_alternative(text: str, pattern: str) -> bool:
    """Whether the text is one of the alternatives in a pattern such as `(a|b)`."""
    return text in pattern.strip("()").split("|")


class _ExpectedError(NamedTuple):
    """What the arguments of an assertion such as `raises(KeyError, match="no")` require."""

    types: list[str]
    texts: list[str]


def _expected_error(arguments: Node) -> _ExpectedError:
    values = [arg.kids[0] if arg.kind == "kw" else arg for arg in arguments.kids]
    types = values[:1]
    if types and types[0].kind == "seq":
        types = list(types[0].kids)
    texts: list[str] = []
    for value in values:
        texts += [node.value for node in value.walk() if node.kind == "str"]
    return _ExpectedError([node.last for node in types if node.last], texts)


def _error_of_type(type_name: Node) -> _ExpectedError:
    return _expected_error(Node("seq", "", [type_name]))


def _loosened_error(old_arguments: Node, new_arguments: Node) -> AssertionChange | None:
    old = _expected_error(old_arguments)
    new = _expected_error(new_arguments)
    lost_all_arguments = bool(old_arguments.kids) and not new_arguments.kids
    if lost_all_arguments or _became_any_error(old, new):
        return weakened("a particular error became any error")
    if old.types and set(old.types) < set(new.types):
        return weakened("it accepts more kinds of error", "medium")
    if _became_base_error(old, new):
        return weakened("it accepts a wider kind of error", "medium")
    if old.types and not new.types and len(new_arguments.kids) < len(old_arguments.kids):
        return weakened("it accepts more kinds of error", "medium")
    if old.texts and len(new_arguments.kids) < len(old_arguments.kids) and old.types == new.types:
        return weakened("the error's message is no longer checked", "medium")
    if _requires_less_text("".join(old.texts), "".join(new.texts)):
        return weakened("it requires less of the error's message", "medium")
    return None


def _became_any_error(old: _ExpectedError, new: _ExpectedError) -> bool:
    was_particular = any(not _ANY_ERROR.fullmatch(name) for name in old.types)
    return was_particular and any(_ANY_ERROR.fullmatch(name) for name in new.types)


def _became_base_error(old: _ExpectedError, new: _ExpectedError) -> bool:
    was, now = (getattr(builtins, "".join(error.types), None) for error in (old, new))
    if isinstance(was, type) and isinstance(now, type):
        return was is not now and issubclass(was, now)
    was_base = any(re.fullmatch(BASE_ERROR, name) or _ANY_ERROR.fullmatch(name) for name in old.types)
    return bool(old.types) and not was_base and any(re.fullmatch(BASE_ERROR, name) for name in new.types)


def _requires_less_text(old: str, new: str) -> bool:
    if not old or not new or old == new:
        return False
    return new in old or _is_one_alternative(old, new)
