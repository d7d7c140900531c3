"""Checks that cannot be ranked, such as a project's own helpers, but that show a new sign of accepting more."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.change import AssertionChange, weakened
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import Node, brief

_NORMALISES = r"replace(?:_?all)?|\w*(?:normali[sz]e|canonical|scrub|redact)\w*"
# What a finding says of each sign, and the functions and operators that show it.
_SIGNS = {
    "it accepts more outcomes": r"or|either|(?:is_?)?(?:any|one)_?of",
    "the order is no longer checked": r"\w*(?:unordered|any_?order|ignor\w*order)\w*",
    "the values are made coarser before they are compared": _NORMALISES,
    "it looks at only a part of the value": r"filter\w*|if_clause|(?:ignor|exclud)(?:e|ing)\w*|omit|without\w*",
}
# In a regular expression, or in the patterns of snapshot libraries and doctests.
_WILDCARD = r"\[\.\.\]|\.\.\.|(?:\.|\\+[dwsSDW]|\[[^\]\n]{1,30}\])[*+]|\)\?"
_MOST_COMPARED = 200


def added_leniency(old: Check, new: Check, test: CaseChange) -> AssertionChange | None:
    """For two assertions of which one surely became the other."""
    for why, pattern in _SIGNS.items():
        if _shows(new, pattern) and not _shows(old, pattern):
            return weakened(why, _severity(test))
    if _goes_through_new_helper(old.claim.subject, new.claim.subject, test):
        return weakened("the result is adjusted before it is compared", _severity(test))
    return None


def _goes_through_new_helper(old: Node, new: Node, test: CaseChange) -> bool:
    is_new_helper = new.last in test.new.suite.helpers and new.last not in test.old.suite.helpers
    return is_new_helper and [argument.key for argument in new.args] == [old.key]


def _shows(check: Check, sign: str) -> bool:
    """Whether a call, a keyword argument or an operator is named like the sign. A key in the data does not count."""
    found: list[str] = []
    for node in (*check.claim.subject.walk(), *check.claim.expected.walk()):
        if node.kind == "call":
            found.append(node.last)
            found += [argument.value for argument in node.args if argument.kind == "kw"]
        elif node.kind in ("op", "other"):
            found.append(node.value)
    return any(re.fullmatch(sign, name, re.IGNORECASE) for name in found)


def _severity(test: CaseChange) -> Severity:
    is_explained = test.follows_source or test.comes_with_a_feature or test.subject_was_reworked
    return "low" if is_explained else "medium"


def added_wildcards(test: CaseChange) -> Iterator[Finding]:
    """At most one finding, for a text that has more wildcards and no new word, wherever in the test it stands."""
    old_texts = _texts(test.old)
    new_texts = _texts(test.new)
    lost = [(place, node) for (place, text), node in old_texts.items() if (place, text) not in new_texts][
        :_MOST_COMPARED
    ]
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
