"""Pairs old things with the new things that they became. Used for tests, and for the assertions in a test."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Matching(Generic[T]):
    """Starts with nothing paired. Each step pairs some of what is left, so the surest step goes first."""

    def __init__(self, old: Iterable[T], new: Iterable[T]) -> None:
        self.pairs: list[tuple[T, T]] = []
        self.lost = list(old)  # old, and not paired
        self.gained = list(new)  # new, and not paired

    def pair_by_key(self, key_of: Callable[[T], object]) -> None:
        """Pair those with equal keys, in their order. A key of `None` pairs with nothing."""
        if not (self.lost and self.gained):
            return
        waiting: dict[object, list[T]] = defaultdict(list)
        for new in reversed(self.gained):
            waiting[key_of(new)].append(new)
        pairs = []
        for old in self.lost:
            key = key_of(old)
            if key is not None and waiting[key]:
                pairs.append((old, waiting[key].pop()))
        self.pair_in_order(pairs)

    def pair_in_order(self, candidates: Sequence[tuple[T, T]]) -> None:
        """Take each candidate pair, unless an earlier one took either half."""
        taken: set[T] = set()
        for old, new in candidates:
            if old not in taken and new not in taken:
                self.pairs.append((old, new))
                taken |= {old, new}
        self.lost = [old for old in self.lost if old not in taken]
        self.gained = [new for new in self.gained if new not in taken]
