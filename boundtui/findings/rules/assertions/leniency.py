"""Checks that cannot be ranked, such as a project's own helpers, but that show a new sign of accepting more."""

import re
from collections.abc import Iterable, Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.change import AssertionChange, weakened
from boundtui.findings.rules.assertions.traits import is_selection_from, only_differing_kid
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import Node, brief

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
# In a regular expression, or in the patterns of snapshot libraries and doctests.
_WILDCARD = r"\[\.\.\]|\.\.\.|(?:\.|\\+[dwsSDW]|\[[^\]\n]{1,30}\])[*+]|\)\?"
_MOST_COMPARED = 200


def added_leniency(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """For two assertions of which one surely became the other, even if they make the same claim."""
    if old.node.text == new.node.text and old.resolved.key == new.resolved.key:
        return None
    why = _new_sign(old, new) or _new_adjustment(old, new, test)
    return weakened(why, _severity(test)) if why else None


def _new_sign(old: Check, new: Check) -> str | None:
    old_marks = _marks_in(old)
    new_marks = _marks_in(new)
    if old.claim.subject.key == new.claim.subject.key:  # it may be a variable that is now made in another way
        old_marks |= _marks_of(old.resolved.subject.walk())
        new_marks |= _marks_of([new.resolved.subject, *new.resolved.subject.kids])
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


def _severity(test: CaseChange) -> Severity:
    return "low" if test.source_may_explain_values else "medium"


def added_wildcards(test: CaseChange) -> Iterator[Finding]:
    """At most one finding, for a text that has more wildcards and no new word, wherever in the test it stands."""
    old_texts = _texts(test.old)
    new_texts = _texts(test.new)
    lost = [(place, node) for (place, text), node in old_texts.items() if (place, text) not in new_texts]
    lost = lost[:_MOST_COMPARED]
    for (place, text), new in new_texts.items():
        if not re.search(_WILDCARD, text) or (place, text) in old_texts:
            continue
        kept_words = _words(new)
        candidates = [old for old_place, old in lost if old_place == place and kept_words <= _words(old)]
        if kept_words and candidates and all(_wildcards(old) < _wildcards(new) for old in candidates):
            before = candidates[0].text
            what = f"`{brief(before)}` became `{brief(new.text)}`: part of the expected value now matches anything"
            rule = catalog.ASSERTION_WEAKENED
            yield test.finding(rule, _severity(test), what, line=new.line, before=before, after=new.text)
            return


def _texts(test: CaseVersion) -> dict[tuple[str, str], Node]:
    """Each string, by the name of the call that it is given to and its text. Another call may read it another way."""
    found: dict[tuple[str, str], Node] = {}
    stack = [("", node) for node in (*test.rows, test.block)]
    while stack:
        place, node = stack.pop()
        if node.kind == "str":
            found.setdefault((place, node.value), node)
        if node.kind == "call" and not node.last.endswith("!"):
            place = node.last
        stack += [(place, kid) for kid in reversed(node.kids)]
    return found


def _wildcards(text: Node) -> int:
    return len(re.findall(_WILDCARD, text.value))


def _words(text: Node) -> set[str]:
    plain = re.sub(rf"{_WILDCARD}|\\n", " ", text.value)
    return set(re.findall(r"\w+", plain.lower()))
