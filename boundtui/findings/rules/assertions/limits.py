"""Bounds and tolerances that grew wider."""

import re
from collections.abc import Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import number_of
from boundtui.findings.rules.assertions.change import AssertionChange, weakened
from boundtui.findings.rules.assertions.traits import only_differing_kid
from boundtui.findings.testmodel.claims import Claim
from boundtui.languages.tree import Node

BOUNDS = ("<", "<=", ">", ">=")

_ALLOWANCE = r"(?i)slack|margin|toler|leeway|fudge|jitter|grace|slop|epsilon|delta|allowance|wiggle|multiplier"
_STRETCHES = r"(?i)scale|slow|dilat|stretch"

# Tolerances that count decimal places, so that a smaller number is wider.
_DIGIT_COUNTS = ("places", "decimal")
_DEFAULT_DIGITS = 7
# What pytest, numpy and `math.isclose` use when a tolerance is not given.
_DEFAULT_TOLERANCES = {"rel": 1e-6, "abs": 1e-12, "rtol": 1e-5, "atol": 1e-8, "rel_tol": 1e-9}
_DEFAULT_TOLERANCE = 1e-7


def widened_bound(was: Claim, now: Claim) -> AssertionChange | None:
    """For two claims that are both bounds."""
    widened_by = _widening(was, now)
    if widened_by is None:
        return None
    was_inclusive = was.relation.endswith("=")
    is_inclusive = now.relation.endswith("=")
    is_integer = "." not in now.expected.key
    if widened_by == 1 and was_inclusive and not is_inclusive and is_integer:
        return None  # `<= 4` became `< 5`
    if widened_by > 0 or (widened_by == 0 and is_inclusive and not was_inclusive):
        why = "the limit is wider"
        return AssertionChange(catalog.LIMIT_WIDENED, "medium", why, before=was.expected.text, after=now.expected.text)
    return None


def _widening(was: Claim, now: Claim) -> float | None:
    """How far a bound moved outwards; `None` if that cannot be told, or if it changed direction."""
    is_upper = was.relation.startswith("<")
    if now.relation.startswith("<") != is_upper:
        return None
    raised_by = growth(was.expected, now.expected)
    if raised_by is None or _is_chosen(now.expected):
        raised_by = _widest_choice(was.expected, now.expected, is_upper)
    if raised_by is None:
        return None
    if raised_by == 0 and now.subject.kind == "op":
        # `a * 2 < b` became `a * 1.5 < b`: a smaller subject comes to the same as a higher bound.
        raised_by = -(growth(was.subject, now.subject) or 0)
    return raised_by if is_upper else -raised_by


def _is_chosen(limit: Node) -> bool:
    return len(_choices(limit)) > 1


def _choices(limit: Node) -> list[Node]:
    """The values that a limit may have: the arms of a conditional, or the entries of a table and its default."""
    if limit.kind == "if":
        options = list(limit.kids[1:])
    elif limit.value == "varies" or limit.kind == "kw":
        options = list(limit.kids)
    elif limit.kind == "index" and limit.kids[0].kind == "seq":
        options = list(limit.kids[0].kids)
    elif limit.kind == "call" and limit.last in ("get", "getOrDefault") and limit.kids[0].kids:
        options = [*limit.kids[0].kids[0].kids, *limit.args[1:]]
    else:
        return [limit]
    return [choice for option in options for choice in _choices(option)]


def _widest_choice(was: Node, now: Node, is_upper: bool) -> float | None:
    """How far the most lenient of a limit's values was raised."""
    old_amounts = _amounts(was)
    new_amounts = _amounts(now)
    if not old_amounts or not new_amounts:
        return growth(was, now)
    widest = max if is_upper else min
    return widest(new_amounts) - widest(old_amounts) or growth(was, now)


def _amounts(limit: Node) -> list[float]:
    return [amount for amount in map(number_of, _choices(limit)) if amount is not None]


def widened_tolerance(was: Claim, now: Claim) -> AssertionChange | None:
    """For an approximate claim that used to be approximate or exact."""
    old_limits = {limit.value: limit.kids[0] for limit in was.limits}
    for limit in now.limits:
        old = old_limits.get(limit.value) or _implied_limit(limit.value, old_limits)
        new = limit.kids[0]
        grew_by = growth(old, new) or 0
        is_wider = grew_by < 0 if limit.value in _DIGIT_COUNTS else grew_by > 0
        if is_wider and was.relation == "==":
            return weakened("an exact value became an approximate one")
        if is_wider:
            why = "the tolerance is wider"
            return AssertionChange(catalog.TOLERANCE_WIDENED, "medium", why, before=old.text, after=new.text)
    is_still_exact = bool(now.limits) and all(limit.key == "delta=0" for limit in now.limits)
    if was.relation == "==" and not is_still_exact:
        return AssertionChange(catalog.TOLERANCE_WIDENED, "medium", "an exact value became an approximate one")
    return None


def _implied_limit(name: str, given: dict[str, Node]) -> Node:
    """What stood for a tolerance that was not given by this name: the widest of the others, or else the default."""
    if name in _DIGIT_COUNTS:
        return Node("num", str(_DEFAULT_DIGITS))
    sizes = []
    for other_name, value in given.items():
        size = number_of(value) or 0
        if other_name == "places":
            size = 0.1 ** min(abs(size), 99)
        sizes.append(size)
    widest = max(sizes, default=_DEFAULT_TOLERANCES.get(name, _DEFAULT_TOLERANCE))
    return Node("num", str(widest))


def growth(was: Node, now: Node) -> float | None:
    """Positive if a quantity grew, negative if it shrank, and `None` if that cannot be told.

    A node whose value is "varies" stands for a variable that may hold any of its kids, the latest first.
    """
    if was.key == now.key:
        return 0
    old_amount = number_of(was)
    new_amount = number_of(now)
    if old_amount is not None and new_amount is not None:
        return new_amount - old_amount
    if [argument.key for argument in now.args] == [was.key] and re.search(_STRETCHES, now.last):
        return 1  # any amount that widens will do
    by_arithmetic = _growth_by_arithmetic(was, now)
    if by_arithmetic is not None:
        return by_arithmetic
    if was.value == now.value == "varies" and len(was.kids) != len(now.kids):
        return growth(was.kids[0], now.kids[0])
    if now.kind == "if" and was.kind != "if":
        return _growth_in_any(was, now.kids[1:])
    if now.value == "varies" and was.value != "varies":
        return _growth_in_any(was, now.kids)
    return _growth_of_one_part(was, now)


def _growth_by_arithmetic(was: Node, now: Node) -> float | None:
    """`limit` became `limit * 2`, `limit + 5` or the like."""
    if now.kind != "op" or now.value not in ("*", "+", "-", "/"):
        return None
    left, right = now.kids
    if was.key not in (left.key, right.key):
        return None
    other = right if left.key == was.key else left
    operand = number_of(other)
    if operand is None and re.search(_ALLOWANCE, other.key):
        operand = 2  # any amount that widens will do
    if operand is None:
        return None
    return {"*": operand - 1, "+": operand, "-": -operand, "/": 1 - operand}[now.value]


def _growth_in_any(was: Node, alternatives: Sequence[Node]) -> float | None:
    """`5` became `50 if CI else 5`: the first alternative that differs decides."""
    for alternative in alternatives:
        if grew_by := growth(was, alternative):
            return grew_by
    return None


def _growth_of_one_part(was: Node, now: Node) -> float | None:
    """`base * 2` became `base * 3`."""
    position = only_differing_kid(was, now)
    if position is None:
        return None
    grew_by = growth(was.kids[position], now.kids[position])
    if not grew_by:
        return None
    is_subtracted_or_divisor = was.value in ("-", "/") and position == 1
    return -grew_by if is_subtracted_or_divisor else grew_by
