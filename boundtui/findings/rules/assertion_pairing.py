"""Which of a test's assertions became which."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from boundtui.findings.expressions import likeness, literals, measured, words
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import Node

MOST_COMPARED = 40_000  # pairs of leftover assertions; past it they count as removed
_ERROR = re.compile(r"(?i)\w*err\w*|ok")


def _take(lost: list[Check], gained: list[Check], key: Callable[[Check], object]) -> list[tuple[Check, Check]]:
    waiting: dict[object, list[Check]] = defaultdict(list)
    for check in reversed(gained):
        waiting[key(check)].append(check)
    pairs = [(check, waiting[found].pop()) for check in lost if (found := key(check)) and waiting[found]]
    taken = {check for pair in pairs for check in pair}
    lost[:] = [check for check in lost if check not in taken]
    gained[:] = [check for check in gained if check not in taken]
    return pairs


def pair_exactly(lost: list[Check], gained: list[Check]) -> list[tuple[Check, Check]]:
    def where(check: Check) -> object:
        return [guard.key for guard in check.place.guards], check.place.swallowed, check.place.dead

    keys: list[Callable[[Check], object]] = [
        lambda check: (check.resolved.key, str(where(check))),
        lambda check: check.resolved.key,
        lambda check: (check.claim.key, check.resolved.subject.last),
        lambda check: None if is_incidental(check) else check.claim.key,
        lambda check: (check.claim.relation, check.resolved.subject.key, check.claim.expected.key),
    ]
    return [pair for key in keys for pair in _take(lost, gained, key)]


def is_incidental(check: Check) -> bool:
    """Go's `if err != nil`, which says no more than that a step did not fail."""
    claim = check.claim
    plain = claim.relation == "truthy" or (claim.relation == "==" and claim.expected.key == "null")
    return plain and bool(_ERROR.fullmatch(claim.subject.key))


def affinity_of(old: Check, new: Check) -> float:
    """How surely the new assertion took the old one's place; zero if there is no sign of it."""
    was, now = old.claim, new.claim
    if is_incidental(old) != is_incidental(new) and was.subject.key != now.subject.key:
        return 0
    alike = likeness(words(was.key) | literals(was.expected), words(now.key) | literals(now.expected))
    subjects = {now.subject.key, new.resolved.subject.key, *(option.subject.key for option in now.options)}
    same_expectation = was.relation == now.relation and old.resolved.expected.key == new.resolved.expected.key
    if was.subject.key in subjects or old.resolved.subject.key in subjects:
        if is_incidental(old) and is_incidental(new):
            return alike if old.resolved.subject.kids[:1] and step_of(old) == step_of(new) else 0
        return 4 + alike + (was.relation == now.relation) + min(now.rank, was.rank) / 8
    if same_expectation and (literals(old.resolved.expected) - {"0", "1"} or alike > 0.3):
        return 5 + alike
    if was.subject.kind == now.subject.kind == "call" and was.subject.kids[0].key == now.subject.kids[0].key:
        is_row = not literals(now.subject) - literals(was.subject)
        if is_row and not measured(was.subject):
            return 3 + alike
    if was.relation == now.relation and likeness(_syllables(was.key), _syllables(now.key)) >= 0.8:
        return 3 + alike  # the same words in another shape, as when a field becomes a getter
    inner, outer = sorted((core_of(was.subject), core_of(now.subject)), key=len)
    if inner and re.search(rf"(?<![\w.]){re.escape(inner)}(?!\w)", outer):
        return 2 + alike + min(now.rank, was.rank) / 8
    if literals(old.resolved.expected) & (literals(new.resolved.expected) | literals(new.resolved.subject)) - {
        "0",
        "1",
    }:
        return 1 + 0.9 * alike
    return alike if alike >= 0.5 else 0


@lru_cache(maxsize=1024)
def _syllables(key: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", key)} - {"get"}


def step_of(check: Check) -> str:
    """The name of the call that the subject came from."""
    subject = check.resolved.subject
    return (subject.kids[0] if subject.kind == "index" else subject).last


def core_of(subject: Node) -> str:
    """The subject, without the differences in how it is reached."""
    key = re.sub(r"""\.get\(("[^"]*")\)""", r"[\1]", subject.key) if subject.kind != "empty" else ""
    return re.sub(r"\.call_(?:args|count)$|\.as_\w+\(\)$", "", key)


def pair_loosely(lost: list[Check], gained: list[Check]) -> list[tuple[Check, Check]]:
    if len(lost) * len(gained) > MOST_COMPARED:
        return _take(lost, gained, lambda check: check.claim.subject.key)
    scored = [(affinity_of(old, new), -abs(i - j), i, j) for i, old in enumerate(lost) for j, new in enumerate(gained)]
    pairs, taken = [], set[Check]()
    for score, _, i, j in sorted(scored, reverse=True):
        if score and lost[i] not in taken and gained[j] not in taken:
            pairs.append((lost[i], gained[j]))
            taken |= {lost[i], gained[j]}
    lost[:] = [check for check in lost if check not in taken]
    gained[:] = [check for check in gained if check not in taken]
    return pairs
