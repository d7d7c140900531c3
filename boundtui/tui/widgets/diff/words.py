"""Which old line became which new one, and which words in it changed."""

import re
from collections.abc import Sequence
from itertools import accumulate

from boundtui.tui.widgets.diff.lines import common

Span = tuple[int, int]

_WORD = re.compile(r"\w+|[ \t]+|[=!<>&|]+|.", re.DOTALL)
_MOST_COMPARISONS = 2500


def align(short: Sequence[str], long: Sequence[str]) -> Sequence[int]:
    """For each line of the shorter side, in order, the line of the longer that it most resembles."""
    slack = len(long) - len(short)
    if not slack or not short or len(short) * (slack + 1) > _MOST_COMPARISONS:
        return range(len(short))
    long_words = [_words(line) for line in long]
    best = [[0.0] * (slack + 1)]  # best[i][s]: the first i lines placed, with at most s passed over
    for at, line in enumerate(short):
        words = _words(line)
        scores = (
            best[-1][skip] + len(words & other) / (len(words | other) or 1)
            for skip, other in enumerate(long_words[at : at + slack + 1])
        )
        best.append(list(accumulate(scores, max)))
    places = []
    for at in reversed(range(len(short))):
        slack = best[at + 1].index(best[at + 1][slack])
        places.append(at + slack)
    return places[::-1]


def _words(line: str) -> set[str]:
    return {word for word in _WORD.findall(line[:200]) if word.strip()}


def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The spans that differ on each side. None when the lines share so little that marks would be noise."""
    olds, news = _WORD.findall(old), _WORD.findall(new)
    pairs = list(common(olds, news))
    shared = sum(len(olds[left].strip()) for left, _ in pairs)
    sizes = [len("".join(line.split())) for line in (old, new)]
    if 2 * shared < min(sizes) or 5 * shared < max(sizes):
        return [], []
    return _unmatched(olds, {left for left, _ in pairs}), _unmatched(news, {right for _, right in pairs})


def _unmatched(words: list[str], matched: set[int]) -> list[Span]:
    spans: list[Span] = []
    start, bridge = 0, False
    for at, word in enumerate(words):
        if at not in matched:
            spans.append((spans.pop()[0] if bridge else start, start + len(word)))
        bridge = at not in matched or (bridge and word == " ")
        start += len(word)
    return spans
