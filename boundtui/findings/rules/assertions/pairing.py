"""Works out which of a test's assertions became which."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from boundtui.findings.expressions import length_operand, literals, names, overlap, words
from boundtui.findings.rules.assertions.traits import (
    TRIVIAL_LITERALS,
    is_error_check,
    is_part_of,
    origin_of,
    subject_key,
)
from boundtui.findings.rules.matching import Matching
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.claims import Claim

MOST_COMPARED = 40_000  # pairs of leftover assertions; past it, only those with the same subject are paired

# What `affinity` starts from for each sign that one assertion replaced another. Shared words add up to 1 more.
_SAME_EXPECTATION = 5
SAME_SUBJECT = 4
_SAME_CALL_OR_WORDS = 3
RELATED_SUBJECT = 2
_SHARED_VALUE = 1


class CheckPairing(NamedTuple):
    """What became of a test's assertions."""

    pairs: Sequence[tuple[Check, Check]]  # each old one, with what it became
    lost: Sequence[Check]  # old, and not paired
    gained: Sequence[Check]  # new, and not paired
    fresh: Sequence[Check]  # new, and not a restatement of an old one: those gained, and those paired by a guess


def pair_checks(old: Sequence[Check], new: Sequence[Check]) -> CheckPairing:
    """First pair the assertions that say the same, and then the rest by how alike they are."""
    matching = Matching(old, new)
    matching.pair_by_key(lambda check: (check.resolved.key, _run_conditions(check)))
    matching.pair_by_key(lambda check: check.resolved.key)
    matching.pair_by_key(lambda check: (check.claim.key, _origin_name(check)))
    matching.pair_by_key(lambda check: None if is_error_check(check) else check.claim.key)
    matching.pair_by_key(lambda check: (check.claim.relation, check.resolved.subject.key, check.claim.expected.key))
    fresh = tuple(matching.gained)
    if len(matching.lost) * len(matching.gained) > MOST_COMPARED:
        matching.pair_by_key(lambda check: check.claim.subject.key)
    else:
        matching.pair_in_order(_likely_pairs(matching.lost, matching.gained))
    return CheckPairing(pairs=matching.pairs, lost=matching.lost, gained=matching.gained, fresh=fresh)


def _origin_name(check: Check) -> str:
    """The function that gave the subject. All of Go's error checks read the same, so this tells them apart."""
    return origin_of(check).last if is_error_check(check) else check.resolved.subject.last


def _run_conditions(check: Check) -> object:
    context = check.context
    return tuple(guard.key for guard in context.guards), context.swallowed, context.dead, context.is_polled


def _likely_pairs(lost: Sequence[Check], gained: Sequence[Check]) -> list[tuple[Check, Check]]:
    """The pairs with some affinity: the highest first, and among equals, the nearest in position and then the last."""
    order: dict[tuple[Check, Check], tuple[float, ...]] = {}
    for old_position, old in enumerate(lost):
        for new_position, new in enumerate(gained):
            score = affinity(old, new)
            if score:
                order[old, new] = (score, -abs(old_position - new_position), old_position, new_position)
    return sorted(order, key=lambda pair: order[pair], reverse=True)


def affinity(old: Check, new: Check) -> float:
    """How surely the new assertion took the old one's place; zero if there is no sign of it."""
    was, now = old.claim, new.claim
    if is_error_check(old) != is_error_check(new) and was.subject.key != now.subject.key:
        return 0
    alike = overlap(words(was.key) | literals(was.expected), words(now.key) | literals(now.expected))
    if _have_same_subject(old, new):
        return _affinity_on_same_subject(old, new, alike)
    old_values = literals(old.resolved.expected) - TRIVIAL_LITERALS
    expects_the_same = was.relation == now.relation and old.resolved.expected.key == new.resolved.expected.key
    if expects_the_same and (old_values or alike > 0.3):
        return _SAME_EXPECTATION + alike
    if _is_same_call(was, now) or _has_same_words(was, now):
        return _SAME_CALL_OR_WORDS + alike
    inner, outer = sorted((subject_key(was.subject), subject_key(now.subject)), key=len)
    if inner and is_part_of(inner, outer):
        return RELATED_SUBJECT + alike + _strictness(was, now)
    if was.relation == now.relation == "raises" and (
        not was.expected.kids or names(was.expected) & names(now.expected)
    ):
        return RELATED_SUBJECT + alike
    if old_values & (literals(new.resolved.expected) | literals(new.resolved.subject)):
        return _SHARED_VALUE + 0.9 * alike
    return alike if alike >= 0.5 else 0


def _have_same_subject(old: Check, new: Check) -> bool:
    subjects = {new.claim.subject.key, new.resolved.subject.key}
    subjects.update(option.subject.key for option in new.claim.options)
    if old.claim.relation == "==" and new.claim.relation == "contains":  # `total == want` became `total in wants`
        subjects.add(new.claim.expected.key)
    return old.claim.subject.key in subjects or old.resolved.subject.key in subjects


def _affinity_on_same_subject(old: Check, new: Check, alike: float) -> float:
    if is_error_check(old) and is_error_check(new):
        # Every one is about `err`, so it is the call behind it that counts.
        has_origin = bool(old.resolved.subject.kids)
        return alike if has_origin and origin_of(old).last == origin_of(new).last else 0
    score = SAME_SUBJECT + alike
    if old.claim.relation == new.claim.relation:
        score += 1
    return score + _strictness(old.claim, new.claim)


def _strictness(was: Claim, now: Claim) -> float:
    """From 0 to 1, so that of two candidates the stricter is taken as the replacement."""
    return min(was.rank, now.rank) / 8


def _is_same_call(was: Claim, now: Claim) -> bool:
    """Whether both subjects call one function, with no new literal: as when the arguments moved into a table."""
    old, new = was.subject, now.subject
    if not (old.kind == new.kind == "call" and old.kids[0].key == new.kids[0].key):
        return False
    return literals(new) <= literals(old) and not length_operand(old)


def _has_same_words(was: Claim, now: Claim) -> bool:
    """Whether it is the same words in another shape, as when a field becomes a getter."""
    return was.relation == now.relation and overlap(_split_words(was.key), _split_words(now.key)) >= 0.8


@lru_cache(maxsize=1024)
def _split_words(key: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", key)} - {"get"}
