"""Which old line became which new one, and which words in it changed."""

import re
from collections.abc import Sequence
from itertools import accumulate

from boundtui.line_diff import common

Span = tuple[int, int]  # a start and an end in a line

_WORD = re.compile(r"\w+|[ \t]+|[=!<>&|]+|.", re.DOTALL)
_MOST_COMPARISONS = 2500


def align(short: Sequence[str], long: Sequence[str]) -> Sequence[int]:
    """For each line of the shorter side, in order, the line of the longer that it most resembles."""
    slack = len(long) - len(short)  # how many of the longer side's lines are passed over
    if not slack or not short or len(short) * (slack + 1) > _MOST_COMPARISONS:
        return range(len(short))
    long_words = [_words(line) for line in long]
    best = [[0.0] * (slack + 1)]  # best[i][s]: the score of the first i lines placed, with at most s passed over
    for at, line in enumerate(short):
        words = _words(line)
        scores = [best[-1][skipped] + _likeness(words, long_words[at + skipped]) for skipped in range(slack + 1)]
        best.append(list(accumulate(scores, max)))
    places = []
    for at in reversed(range(len(short))):
        scores = best[at + 1]
        slack = scores.index(scores[slack])  # the fewest passed over that reach the same score
        places.append(at + slack)
    return places[::-1]


def _likeness(words: set[str], others: set[str]) -> float:
    return len(words & others) / max(1, len(words | others))


def _words(line: str) -> set[str]:
    return {word for word in _WORD.findall(line[:200]) if word.strip()}


def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The spans that differ on each side. There are none when the lines share so little that marks would be noise."""
    old_words = _WORD.findall(old)
    new_words = _WORD.findall(new)
    pairs = list(common(old_words, new_words))
    shared = sum(len(old_words[left].strip()) for left, _ in pairs)
    shorter, longer = sorted(len("".join(line.split())) for line in (old, new))
    if 2 * shared < shorter or 5 * shared < longer:
        return [], []
    return _unmatched(old_words, {left for left, _ in pairs}), _unmatched(new_words, {right for _, right in pairs})


def _unmatched(words: list[str], matched: set[int]) -> list[Span]:
    """The spans of the words whose indexes are not in `matched`. Those with only a space between them are joined."""
    spans: list[Span] = []
    start = 0
    joins_last_span = False
    for at, word in enumerate(words):
        end = start + len(word)
        if at not in matched:
            span_start = spans.pop()[0] if joins_last_span else start
            spans.append((span_start, end))
            joins_last_span = True
        elif word != " ":
            joins_last_span = False
        start = end
    return spans
