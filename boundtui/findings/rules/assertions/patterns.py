"""Patterns in a test that now match more, wherever they stand: in an assertion, a row, a variable or a call."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.assertions.leniency import severity_of_sign
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.languages.tree import Node, brief

# In a regular expression, or in the patterns of snapshot libraries and doctests.
_WILDCARD = r"\[\.\.\]|\.\.\.|(?:\.|\\+[dwsSDW]|\[[^\]\n]{1,30}\])[*+]|\)\?"
_CHOICE = r"(?<![\\| ])\|(?![| ])|(?<![\\(*+?])\?(?!\w+=)"  # an alternative, or an optional part
_IS_REGEX = r"\\[dwsb.]|\.[*+]|\(\?:|^\^|\$$|\([^()|\s]{1,80}\|"
_TAKES_REGEX = r"(?i)match|regex|compile|pattern|^search$"
_MOST_COMPARED = 200
_LONGEST_CHOICE = 40


def wider_patterns(test: CaseChange) -> Iterator[Finding]:
    """At most one finding, for a text that has more wildcards and no new word, or more choices and no word less."""
    old_texts = _texts(test.old)
    new_texts = _texts(test.new)
    lost = [(place, node) for (place, text), node in old_texts.items() if (place, text) not in new_texts]
    gained = [(place, node) for (place, text), node in new_texts.items() if (place, text) not in old_texts]
    for place, new in gained[:_MOST_COMPARED]:
        candidates = [old for old_place, old in lost[:_MOST_COMPARED] if old_place == place]
        if old := _with_fewer_wildcards(candidates, new):
            why = "part of the expected value now matches anything"
        elif old := _with_fewer_choices(candidates, new, place):
            why = "it accepts more outcomes"
        else:
            continue
        what = f"`{brief(old.text)}` became `{brief(new.text)}`: {why}"
        rule = catalog.ASSERTION_WEAKENED
        yield test.finding(rule, severity_of_sign(test), what, line=new.line, before=old.text, after=new.text)
        return


def _with_fewer_wildcards(lost: list[Node], new: Node) -> Node | None:
    kept_words = _words(new)
    candidates = [old for old in lost if kept_words <= _words(old)]
    if kept_words and candidates and all(_count(_WILDCARD, old) < _count(_WILDCARD, new) for old in candidates):
        return candidates[0]
    return None


def _with_fewer_choices(lost: list[Node], new: Node, place: str) -> Node | None:
    if not (re.search(_IS_REGEX, new.value) or re.search(_TAKES_REGEX, place)):
        return None
    candidates = [old for old in lost if _is_spread_through(old.value, new.value)]
    if candidates and all(_count(_CHOICE, old) < _count(_CHOICE, new) for old in candidates):
        return max(candidates, key=lambda old: len(old.value))
    return None


def _is_spread_through(old: str, new: str) -> bool:
    """Whether the new text is the old one with some characters put in."""
    rest = iter(new)
    is_near_in_length = len(old) > 2 and len(new) < 2 * len(old) + _LONGEST_CHOICE
    return is_near_in_length and all(character in rest for character in old)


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


def _count(pattern: str, text: Node) -> int:
    return len(re.findall(pattern, text.value))


def _words(text: Node) -> set[str]:
    plain = re.sub(rf"{_WILDCARD}|\\n", " ", text.value)
    return set(re.findall(r"\w+", plain.lower()))
