"""Checks that cannot be ranked, such as a project's own helpers, but that show a new sign of accepting more."""

import re
from collections.abc import Iterable

from boundtui.findings.expressions import SCALARS, names
from boundtui.findings.model import Severity
from boundtui.findings.rules.assertions.change import AssertionChange, weakened
from boundtui.findings.rules.assertions.traits import is_error_check, is_selection_from, only_differing_kid
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import Node

_NORMALISES = r"replace(?:_?all)?|(?:to_?)?(?:lower|upper)(?:_?case)?|\w*(?:normali[sz]e|canonical|scrub|redact)\w*"
_IGNORES_ORDER = r"\w*(?:unordered|any_?order|ignor\w*order)\w*|(?:to_?)?sort(?:ed|slices)?|(?:to_?|hash|frozen)?set"
# What a finding says of each sign, and the functions and operators that show it.
_SIGNS = {
    "it accepts more outcomes": r"or|either|(?:is_?)?(?:any|one)_?of",
    "the order is no longer checked": _IGNORES_ORDER,
    "the values are made coarser before they are compared": _NORMALISES,
    "it looks at only a part of the value": r"filter\w*|if_clause|(?:ignor|exclud)(?:e|ing)\w*|omit|without\w*",
    "one of its checks is switched off": r"(?:check|verify|strict|exact)\w*=false",
}
# Assertions that read alike, of which the second ignores a type, an identity or a missing key.
_LOOSER_MATCHERS = {
    "Exactly": "Equal", "Same": "Equal", "assertSame": "assertEquals", "isSameAs": "isEqualTo",
    "assertIs": "assertEqual", "toStrictEqual": "toEqual", "toBe": "toEqual", "strictEqual": "equal",
    "deepStrictEqual": "deepEqual", "strictSame": "same", "isExactlyInstanceOf": "isInstanceOf",
    "assertThrowsExactly": "assertThrows", "toEqualTypeOf": "toMatchTypeOf",
}  # fmt: skip
_KEEPS_EVERYTHING = r"(?i)(?:to_?|as_?)?(?:str(?:ing)?|list|tuple|bytes|vec|slice|ref|owned|dict|clone|unwrap)|\w+!"
_MAY_TAKE_CHOICES = r"(?i)fail|err|exception|status|state|code|message"


def added_leniency(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """For two assertions of which one surely became the other, even if they make the same claim."""
    if old.node.text == new.node.text and old.resolved.key == new.resolved.key:
        return None
    why = _new_sign(old, new) or _new_adjustment(old, new, test) or _looser_form(old, new)
    return weakened(why, severity_of_sign(test)) if why else None


def _new_sign(old: Check, new: Check) -> str | None:
    old_marks = _marks_in(old)
    new_marks = _marks_in(new)
    if old.claim.subject.key == new.claim.subject.key:  # it may be a variable that is now made in another way
        old_marks |= _marks_of(old.resolved.subject.walk())
        new_marks |= _marks_of([new.resolved.subject, *new.resolved.subject.kids])
    elif new.claim.subject.kind == "name" and old.resolved.subject.key in new.resolved.subject.key:
        old_marks |= _marks_of(old.resolved.subject.walk())  # the new step may be hidden in a variable
        new_marks |= _marks_of(new.resolved.subject.walk())
    for why, pattern in _SIGNS.items():
        if _shows(new_marks, pattern) and not _shows(old_marks, pattern):
            return why
    was, now = (check.resolved.expected.raw for check in (old, new))
    if old.claim.relation == "==" and was and now and (was.kind(), now.kind()) == ("list", "set"):
        return "the order is no longer checked"
    return None


def _new_adjustment(old: Check, new: Check, test: CaseChange) -> str | None:
    was, now = old.claim, new.claim
    if _goes_through_new_helper(was.subject, now.subject, test):
        return "the result is adjusted before it is compared"
    compares_parts = is_selection_from(now.subject, was.subject) and is_selection_from(now.expected, was.expected)
    if was.relation == now.relation == "==" and compares_parts:
        is_split_up = len(test.new.body.checks) > len(test.old.body.checks)
        return None if is_split_up else "only a part of the value is still checked"
    if was.relation == now.relation == "helper" and _lost_its_expectation(old.node, new.node):
        return "it is given nothing to compare with"
    if was.relation != "helper" and now.relation == "helper" and new.node.key == was.subject.key:
        return "the result of the call is no longer checked"
    return None


def _looser_form(old: Check, new: Check) -> str | None:
    was, now = old.claim, new.claim
    if _LOOSER_MATCHERS.get(old.node.last) == new.node.last and was.expected.kind not in SCALARS:
        return f"`{new.node.last}` compares more loosely"
    if was.relation == now.relation == "==" and _are_converted_alike(old, new):
        return "both values are converted before they are compared"
    if was.relation == now.relation == "helper" and _gained_a_choice(old.node, new.node):
        return "it seems to accept one more outcome"
    if _is_constant_made_vague(old, new):
        return f"{was.meaning} became {now.meaning}"
    return None


def _is_constant_made_vague(old: Check, new: Check) -> bool:
    """`toBe(true)` became `toBeTruthy()`, or `is None` became `not`. An error is either there or not."""
    was, now = old.claim, new.claim
    if was.relation != "==" or was.subject.key != now.subject.key or now.relation not in ("truthy", "falsy"):
        return False
    if was.expected.key == "null":
        return not is_error_check(old)
    return was.expected.kind == "const" and new.node.last.lower().endswith(now.relation)


def _are_converted_alike(old: Check, new: Check) -> bool:
    """`a == b` became `f(a) == f(b)` or `a.f() == b.f()`."""
    sides = (new.claim.subject, new.claim.expected)
    function = sides[0].last
    if any(side.kind != "call" or side.last != function for side in sides) or function in names(old.node):
        return False
    if re.fullmatch(_KEEPS_EVERYTHING, function):
        return False
    kept = names(new.resolved.subject) | names(new.resolved.expected) | names(new.node)
    return names(old.claim.subject) | names(old.claim.expected) <= kept


def _gained_a_choice(old: Node, new: Node) -> bool:
    """`assertFailure("closed")` became `assertFailure("closed", "reset")`."""
    old_keys = [kid.key for kid in old.kids]
    if not old.args or [kid.key for kid in new.kids[: len(old_keys)]] != old_keys or len(new.kids) == len(old_keys):
        return False
    are_texts = all(node.kind == "str" for node in new.kids[len(old_keys) - 1 :])
    return are_texts and bool(re.search(_MAY_TAKE_CHOICES, new.last))


def _lost_its_expectation(old: Node, new: Node) -> bool:
    """Whether all that changed in a call is that its last argument became null."""
    position = only_differing_kid(old, new)
    return old.kind == "call" and position == len(new.kids) - 1 and new.kids[-1].key == "null"


def _goes_through_new_helper(old: Node, new: Node, test: CaseChange) -> bool:
    is_new_helper = new.last in test.new.suite.helpers and new.last not in test.old.suite.helpers
    return is_new_helper and [argument.key for argument in new.args] == [old.key]


def _marks_in(check: Check) -> set[str]:
    parts = [*check.claim.subject.walk(), *check.claim.expected.walk()]
    for option in check.resolved.limits:
        parts += option.walk()
    if check.node.kind == "call":
        parts.append(check.node)
    return _marks_of(parts)


def _marks_of(parts: Iterable[Node]) -> set[str]:
    """The names of the calls, keyword arguments and operators. A key in the data does not count."""
    marks = set()
    for node in parts:
        if node.kind == "call":
            marks.add(node.last)
            options = [argument for argument in node.args if argument.kind == "kw"]
            marks.update(option.key if option.kids[0].key == "false" else option.value for option in options)
        elif node.kind in ("op", "other"):
            marks.add(node.value)
    return marks


def _shows(marks: set[str], sign: str) -> bool:
    return any(re.fullmatch(sign, mark, re.IGNORECASE) for mark in marks)


def severity_of_sign(test: CaseChange) -> Severity:
    return "low" if test.source_may_explain_values else "medium"
