"""How one assertion differs from the one that it replaced."""

import re
from dataclasses import dataclass, replace

from boundtui.findings.edits import SourceEdits
from boundtui.findings.expressions import amount, is_literal, literals, measured, names
from boundtui.findings.model import Severity
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.claims import Claim
from boundtui.languages.tree import Node

_BOUNDS = ("<", "<=", ">", ">=")
_OPPOSITES = {
    frozenset(pair) for pair in (("==", "!="), ("truthy", "falsy"), ("contains", "lacks"), ("raises", "survives"))
}
_ANY_ERROR = re.compile(r"(?:Base|Runtime)?Exception|Error|Throwable")
_PLATFORM = re.compile(r"(?i)GOOS|platform|os\.name|windows|\bwin\b|darwin|macos|linux|cfg!")
_DEFAULT_LIMITS = {
    "places": 7.0,
    "decimal": 7.0,
    "rel": 1e-6,
    "abs": 1e-12,
    "rtol": 1e-5,
    "atol": 1e-8,
    "rel_tol": 1e-9,
}
_COARSENING = re.compile(
    r"(?i)sort(?:ed)?|(?:hash|frozen)?set|round|floor|abs|int|bool|(?:to_?)?lower(?:_?case)?|tofixed"
)


@dataclass(frozen=True)
class AssertionChange:
    rule: str
    severity: Severity
    why: str
    before: str = ""  # the values, where the assertion's own text does not show them
    after: str = ""


def _weakened(why: str, severity: Severity = "high") -> AssertionChange:
    return AssertionChange("assertion-weakened", severity, why)


def change_between(old: Check, new: Check, facts: SourceEdits, same_inputs: bool) -> AssertionChange | None:
    """`same_inputs`: the test feeds its subject what it did before."""
    if old.is_vacuous:
        return None
    if new.is_vacuous:
        return AssertionChange("assertion-vacuous", "high", "it can no longer fail")
    was, now = old.resolved, new.resolved
    if "vacuous" in (was.relation, now.relation) or was.relation != old.claim.relation:
        was, now = old.claim, new.claim
    if _is_inverted(was, now) or _is_inverted(old.claim, new.claim):
        severity: Severity = "low" if not same_inputs else "medium" if facts.source_changed else "high"
        return AssertionChange("assertion-inverted", severity, "it now requires the opposite")
    if was.relation in _BOUNDS and now.relation in _BOUNDS:
        return _bound(was, now)
    if now.relation == "near" and was.relation in ("near", "=="):
        return _tolerance(was, now) or _rewritten(old, new, facts, same_inputs)
    if _is_exempted(was, now):
        return AssertionChange("assertion-conditional", "medium", "it no longer applies on some platform")
    if was.relation != now.relation:
        return _relation(old.claim, new.claim) if old.claim.relation != new.claim.relation else _relation(was, now)
    shift = _same_relation(old, new, was, now)
    if not shift and was.relation == "==" and (same_inputs or was.subject.key == now.subject.key):
        shift = _computed(was, now)
    if (
        shift
        and shift.severity == "medium"
        and facts.explains(was.expected.key, now.expected.key)
        and was.expected.key != now.expected.key
    ):
        return replace(shift, severity="low")
    return shift or _rewritten(old, new, facts, same_inputs)


def _polarity(claim: Claim) -> bool | None:
    if claim.relation in ("truthy", "exists", "called"):
        return True
    if claim.relation == "==" and claim.expected.key in ("true", "false", "null"):
        return claim.expected.key == "true"
    return False if claim.relation == "falsy" else None


def _is_inverted(was: Claim, now: Claim) -> bool:
    if was.subject.key != now.subject.key:
        return False
    if {_polarity(was), _polarity(now)} == {True, False} or {was.expected.key, now.expected.key} == {"is_ok", "is_err"}:
        return True
    opposed = frozenset((was.relation, now.relation)) in _OPPOSITES or {was.relation[0], now.relation[0]} == {"<", ">"}
    return opposed and (was.expected.key == now.expected.key or "raises" in (was.relation, now.relation))


def _is_exempted(was: Claim, now: Claim) -> bool:
    """`x == 1` became `on_windows or x == 1`."""
    others = [option for option in now.options if option.key != was.key]
    return len(others) == len(now.options) - 1 and all(_PLATFORM.search(option.subject.key) for option in others)


def _relation(was: Claim, now: Claim) -> AssertionChange | None:
    why = f"{was.meaning} became {now.meaning}"
    if now.relation == "either":
        if was.key in (option.key for option in now.options):
            return _weakened(f"{was.meaning} became one of several outcomes")
        if any(option.rank < was.rank for option in now.options) or was.relation == "==":
            return _weakened(why)
        return None
    if was.relation == "either":
        return _weakened(why) if now.rank < min(option.rank for option in was.options) else None
    if was.relation == "truthy" and was.subject.kind == "call" and now.rank <= 3 and now.relation != "truthy":
        return _weakened(f"a condition became {now.meaning}") if now.subject.key != was.subject.key else None
    if now.rank >= was.rank or "helper" in (was.relation, now.relation) or now.relation in ("satisfies", "raises"):
        return None
    if _polarity(was) is not None and _polarity(was) == _polarity(now) and now.relation != "exists":
        return None
    if now.relation == "falsy":
        return None if was.expected.key in ("[]", '""', "0") else _weakened(why)
    if now.relation == "truthy" and now.subject.kind == "call" and now.subject.key != was.subject.key:
        return None  # a predicate that we cannot read
    if was.relation in ("type", "!=", "lacks", "satisfies") or was.rank - now.rank == 1:
        return _weakened(why, "medium")
    return _weakened(why)


def _bound(was: Claim, now: Claim) -> AssertionChange | None:
    if was.relation[0] != now.relation[0]:
        return None
    change = growth(was.expected, now.expected)
    if change == 0 and now.subject.kind == "op" and (grown := growth(was.subject, now.subject)):
        change = -grown  # `a * 2 < b` became `a * 1.5 < b`
    if change is None:
        return None
    looser = change if was.relation[0] == "<" else -change
    if looser > 0 and len(now.relation) < len(was.relation) and looser == 1 and "." not in now.expected.key:
        return None  # `<= 4` and `< 5`
    if looser > 0 or (looser == 0 and len(now.relation) > len(was.relation)):
        return AssertionChange("limit-widened", "medium", "the limit is wider", was.expected.text, now.expected.text)
    return None


def growth(was: Node, now: Node) -> float | None:
    """Positive if the quantity grew, negative if it shrank."""
    if was.key == now.key:
        return 0
    first, second = amount(was), amount(now)
    if first is not None and second is not None:
        return second - first
    if now.kind == "op" and now.value in ("*", "+", "-", "/") and was.key in (kid.key for kid in now.kids):
        by = amount(now.kids[1] if now.kids[0].key == was.key else now.kids[0])
        if by is not None:
            return {"*": by - 1, "+": by, "-": -by, "/": 1 - by}[now.value]
    if was.value == now.value == "varies" and len(was.kids) != len(now.kids):
        return growth(was.kids[0], now.kids[0])
    if (now.kind == "if" and was.kind != "if") or (now.value == "varies" != was.value):
        changes = [change for branch in now.kids[now.kind == "if" :] if (change := growth(was, branch))]
        return changes[0] if changes else None
    if (was.kind, was.value, len(was.kids)) == (now.kind, now.value, len(now.kids)):
        differing = [i for i, (old, new) in enumerate(zip(was.kids, now.kids, strict=True)) if old.key != new.key]
        if len(differing) == 1 and (change := growth(was.kids[differing[0]], now.kids[differing[0]])):
            return -change if was.value in ("-", "/") and differing == [1] else change
    return None


def _tolerance(was: Claim, now: Claim) -> AssertionChange | None:
    earlier = {limit.value: limit.kids[0] for limit in was.limits}
    for limit in now.limits:
        counts_digits = limit.value in ("places", "decimal")
        if limit.value in earlier:
            before = earlier[limit.value]
        elif counts_digits:
            before = Node("num", "7")
        else:
            sizes = [
                0.1 ** min(abs(amount(each) or 0), 99) if name == "places" else amount(each) or 0
                for name, each in earlier.items()
            ]
            before = Node("num", str(max(sizes, default=_DEFAULT_LIMITS.get(limit.value, 1e-7))))
        change = growth(before, limit.kids[0]) or 0
        if change < 0 if counts_digits else change > 0:
            if was.relation == "==":
                return _weakened("an exact value became an approximate one")
            return AssertionChange(
                "tolerance-widened", "medium", "the tolerance is wider", before.text, limit.kids[0].text
            )
    if was.relation == "==":
        return AssertionChange("tolerance-widened", "medium", "an exact value became an approximate one")
    return None


def _same_relation(old: Check, new: Check, was: Claim, now: Claim) -> AssertionChange | None:
    if was.relation == "either":
        return _weakened("it accepts more outcomes") if len(now.options) > len(was.options) else None
    if was.relation == "raises":
        return _error(was.expected, now.expected)
    if was.relation == "type" and now.expected.kind in ("seq", "op") and was.expected.key in now.expected.key[1:-1]:
        return _weakened("it accepts more types", "medium")
    if was.relation == "contains" and was.expected.key != now.expected.key:
        if was.expected.kind == now.expected.kind == "str":
            if now.expected.value in was.expected.value:
                return _weakened("it requires less of the text", "medium")
            if was.expected.value in now.expected.value.strip("()").split("|"):
                return _weakened("it accepts more outcomes")
        elif was.expected.kind == now.expected.kind == "seq" and _keys(now.expected) < _keys(was.expected):
            return _weakened("it requires fewer parts", "medium")
    if was.relation != "==":
        return None
    loses_something = old.claim.subject.key == new.claim.subject.key or not literals(was.expected) <= literals(
        now.expected
    )
    if (
        loses_something
        and now.wildcards > was.wildcards
        and all(text.strip('"') in was.expected.key for text in literals(now.expected))
    ):
        return _weakened("part of the expected value now matches anything")
    # The same expression can give two values at two times, so this counts only where a value was written out.
    if new.resolved.relation == "vacuous":
        is_known = is_literal(old.resolved.expected) and old.resolved.relation == "=="
        return _weakened("the subject is now compared with itself") if is_known else None
    return _narrowed(old.claim, new.claim)


def _keys(node: Node) -> set[str]:
    return {kid.key for kid in node.kids}


def _narrowed(was: Claim, now: Claim) -> AssertionChange | None:
    whole = measured(now.subject)
    if whole and whole.key == was.subject.key and was.expected.key != "[]":
        return _weakened("an exact value became only its length")
    if (was.subject.value, now.subject.value) == ("call_args", "call_count") and was.expected.kids:
        return _weakened("the call's arguments are no longer checked")
    if was.expected.key == now.expected.key and _is_adjusted(was.subject, now.subject):
        return _weakened("the result is adjusted before it is compared", "medium")
    wrappers = names(now.subject) - names(was.subject) if was.subject.key in now.subject.key else set()
    if any(_COARSENING.fullmatch(name) for name in wrappers):
        return _weakened("the values are made coarser before they are compared", "medium")
    is_part = now.subject.kind in ("attr", "index") and now.subject.kids[0].key == was.subject.key
    if is_part and was.expected.kind in ("seq", "call") and literals(now.expected) < literals(was.expected):
        return _weakened("only a part of the value is still checked", "medium")
    return None


def _is_adjusted(was: Node, now: Node) -> bool:
    """`total` became `total + 10` or `max(total, 90)`."""
    given = now.kids if now.kind == "op" else now.args if now.last.lower() in ("min", "max") else ()
    return any(each.key == was.key for each in given) and any(each.kind == "num" for each in given)


def _unwrapped(first: Node, second: Node) -> tuple[Node, Node]:
    """Both sides, without the conversions that both go through."""
    while first.kind == second.kind and len(first.kids) == len(second.kids) == 2:
        if first.kind == "call" and first.kids[0].key == second.kids[0].key:
            first, second = first.kids[1], second.kids[1]
        elif first.kind == "index" and first.kids[1].key == second.kids[1].key:
            first, second = first.kids[0], second.kids[0]
        else:
            break
    return first, second


def _computed(was: Claim, now: Claim) -> AssertionChange | None:
    """An expectation that was written out, and is now worked out from the very thing under test."""
    written, computed = (
        side.kids[0] if side.value == "each" and side.kids else side for side in (was.expected, now.expected)
    )
    if not is_literal(written) or is_literal(computed) or literals(written) & literals(computed):
        return None
    sides = _unwrapped(computed, now.subject)
    variables = [{each.value for each in side.walk() if each.kind == "name"} for side in sides]
    called = {each.kids[0].key for each in computed.walk() if each.kind == "call"}
    shared = {name for name in variables[0] & variables[1] if not name[0].isupper()} - called - {"self", "t"}
    gathered = (
        len(written.kids) > 1 and called and ("comprehension" in computed.value or computed.last in ("map", "collect"))
    )
    if (shared and called) or gathered or now.subject.key in (each.key for each in computed.walk()):
        return _weakened("a written-out value is now computed from the code under test", "medium")
    return None


def _error(was: Node, now: Node) -> AssertionChange | None:
    def parts(node: Node) -> tuple[list[str], list[str]]:
        found = [kid.kids[0] if kid.kind == "kw" else kid for kid in node.kids]
        types = [each.last for kid in found[:1] for each in (kid.kids if kid.kind == "seq" else [kid]) if each.last]
        return types, [each.value for kid in found for each in kid.walk() if each.kind == "str"]

    (old_types, old_texts), (new_types, new_texts) = parts(was), parts(now)
    was_specific = any(not _ANY_ERROR.fullmatch(name) for name in old_types)
    if (was.kids and not now.kids) or (was_specific and any(_ANY_ERROR.fullmatch(name) for name in new_types)):
        return _weakened("a particular error became any error")
    if old_types and set(old_types) < set(new_types):
        return _weakened("it accepts more kinds of error", "medium")
    if old_texts and len(now.kids) < len(was.kids) and old_types == new_types:
        return _weakened("the error's message is no longer checked", "medium")
    old_text, new_text = "".join(old_texts), "".join(new_texts)
    if (
        old_text
        and new_text
        and old_text != new_text
        and (new_text in old_text or old_text in new_text.strip("()").split("|"))
    ):
        return _weakened("it requires less of the error's message", "medium")
    return None


def _rewritten(old: Check, new: Check, facts: SourceEdits, same_inputs: bool) -> AssertionChange | None:
    was, now = old.resolved, new.resolved
    if was.relation not in ("==", "near", "contains", "raises", "helper") or was.expected.key == now.expected.key:
        return None
    if amount(was.expected) is not None and amount(was.expected) == amount(now.expected):
        return None
    before, after = literals(was.expected), literals(now.expected)
    if not (before - after) or not (after - before or is_literal(now.expected)):
        return None
    stricter = was.relation != "==" and all(any(text[1:-1] in each for each in after) for text in before - after)
    if stricter and not any(text[0] != '"' for text in before - after):
        return None
    written_out = names(was.expected) == names(now.expected)
    same_subject = was.subject.key == now.subject.key
    explained = facts.explains(" ".join(before), " ".join(after))
    # One more item, when the source changed, is how a count follows a new feature.
    explained = explained or bool(
        facts.source_changed and measured(was.subject) and (growth(was.expected, now.expected) or 0) > 0
    )
    suspicious = written_out and same_subject and same_inputs and not explained
    why = "the expected value was rewritten" + ("" if facts.source_changed else ", and no source file changed")
    return AssertionChange(
        "expected-rewritten", "medium" if suspicious else "low", why, *_difference(was.expected, now.expected)
    )


def _difference(was: Node, now: Node) -> tuple[str, str]:
    """The smallest part in which two values differ."""
    while was.kids and (was.kind, was.value, len(was.kids)) == (now.kind, now.value, len(now.kids)):
        differing = [(old, new) for old, new in zip(was.kids, now.kids, strict=True) if old.key != new.key]
        if len(differing) != 1:
            break
        was, now = differing[0]
    return was.text, now.text
