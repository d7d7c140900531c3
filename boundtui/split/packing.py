"""Packing groups of files into the fewest parts within a cap, so that no part needs a later one.

This is bin packing with precedence, which is NP-hard. Groups are packed greedily from several starts, and then traded
between parts to keep related files together. The same input always gives the same parts.
"""

import heapq
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_PACKING_STEPS = 6000  # groups placed, over all the restarts
_MOST_RESTARTS = 200
_MOST_TRADES = 20_000
_TRADES_FOR_EACH_GROUP = 160
# With fewer trades than this for each group, accepting worse ones would only undo the packing.
_FEWEST_TRADES_TO_ANNEAL = 50
_START_TEMPERATURE = 1.5
# The cost of each pair of files in a part, so that 9 files become 5 and 4 unless there is a reason for 8 and 1.
_CROWDING_COST = 0.3
_CHANCE_OF_TIED_TARGET = 0.7
_CHANCE_OF_SWAP = 0.3
_UNPLACED = -1


@dataclass(frozen=True)
class PackingProblem:
    """Each list has an item for each group. Groups are numbered in the order in which they would best be read."""

    cap: int
    sizes: list[int]
    before: list[list[int]]  # the groups that must not come after it
    after: list[list[int]]  # the groups that must not come before it
    ties: list[dict[int, float]]  # how strongly it belongs with other groups


def pack(problem: PackingProblem) -> list[int]:
    """The part of each group. Parts are numbered in merge order, and a number may be left unused."""
    rng = random.Random(0)
    return _Trader(problem, _fewest_parts(problem, rng), rng).improve()


def _fewest_parts(problem: PackingProblem, rng: random.Random) -> list[int]:
    """Pack along the ties. Then, while a part may still be saved, try large groups first, ever more at random."""
    groups = range(len(problem.sizes))
    fewest_possible = max(1, math.ceil(sum(problem.sizes) / problem.cap))
    best = _GreedyPacker(problem, groups, follow_ties=True).pack()
    for restart in range(min(_MOST_RESTARTS, _PACKING_STEPS // len(groups) + 1)):
        if _part_count(best) == fewest_possible:
            break
        noise = problem.cap * min(restart, 4) / 2
        order = sorted(groups, key=lambda group: rng.random() * noise - problem.sizes[group])
        packing = _GreedyPacker(problem, order, follow_ties=False).pack()
        if _part_count(packing) < _part_count(best):
            best = packing
    return best


def _part_count(part_of: list[int]) -> int:
    return max(part_of) + 1


class _GreedyPacker:
    """Fills one part after another with groups that are ready: those whose needs are all placed.

    The next group is the one most tied to the part, with `follow_ties`, or else the first in `order` that fits.
    """

    def __init__(self, problem: PackingProblem, order: Sequence[int], *, follow_ties: bool) -> None:
        self._problem = problem
        self._order = order
        self._follow_ties = follow_ties
        self._rank = {group: rank for rank, group in enumerate(order)}
        self._part_of = [_UNPLACED] * len(order)
        self._unmet_needs = [len(before) for before in problem.before]
        self._ready_by_size: dict[int, list[int]] = {}  # heaps of ranks
        for group in order:
            if not self._unmet_needs[group]:
                self._mark_ready(group)
        self._part = 0
        self._room = problem.cap
        self._ties_to_part: dict[int, float] = {}

    def pack(self) -> list[int]:
        unplaced = len(self._order)
        while unplaced:
            group = self._next_group()
            if group is None:
                self._start_next_part()
            else:
                self._place(group)
                unplaced -= 1
        return self._part_of

    def _next_group(self) -> int | None:
        """None when no group that is ready fits in the part."""
        sizes = self._problem.sizes
        tied = [group for group in self._ties_to_part if not self._unmet_needs[group] and sizes[group] <= self._room]
        if tied:
            return max(tied, key=lambda group: (self._ties_to_part[group], -self._rank[group]))
        ranks = []
        for size, heap in self._ready_by_size.items():
            while heap and self._part_of[self._order[heap[0]]] != _UNPLACED:
                heapq.heappop(heap)
            if heap and size <= self._room:
                ranks.append(heap[0])
        return self._order[min(ranks)] if ranks else None

    def _start_next_part(self) -> None:
        self._part += 1
        self._room = self._problem.cap
        self._ties_to_part = {}

    def _place(self, group: int) -> None:
        self._part_of[group] = self._part
        self._room -= self._problem.sizes[group]
        for other in self._problem.after[group]:
            self._unmet_needs[other] -= 1
            if not self._unmet_needs[other]:
                self._mark_ready(other)
        if self._follow_ties:
            self._ties_to_part.pop(group, None)
            for other, weight in self._problem.ties[group].items():
                if self._part_of[other] == _UNPLACED:
                    self._ties_to_part[other] = self._ties_to_part.get(other, 0.0) + weight

    def _mark_ready(self, group: int) -> None:
        heap = self._ready_by_size.setdefault(self._problem.sizes[group], [])
        heapq.heappush(heap, self._rank[group])


class _Trade(NamedTuple):
    """A group that goes from the part `source` to `target`, and those that go the other way in exchange."""

    group: int
    source: int
    target: int
    exchanged: list[int]
    gain: float


class _Trader:
    """Improves a packing by simulated annealing, with moves and swaps that keep the cap and the order."""

    def __init__(self, problem: PackingProblem, start: list[int], rng: random.Random) -> None:
        self._problem = problem
        self._rng = rng
        self._part_of = list(start)
        self._tied_groups = [list(ties) for ties in problem.ties]
        # The groups in each part, and its size. A trade that is being tried shows in the sizes, but not yet here.
        self._members: list[list[int]] = [[] for _ in range(_part_count(start))]
        self._loads = [0] * len(self._members)
        for group, part in enumerate(start):
            self._members[part].append(group)
            self._loads[part] += problem.sizes[group]

    def improve(self) -> list[int]:
        """The best packing that was seen."""
        if len(self._members) == 1:
            return self._part_of
        groups = len(self._part_of)
        steps = min(_MOST_TRADES, _TRADES_FOR_EACH_GROUP * groups)
        temperature = _START_TEMPERATURE if steps >= _FEWEST_TRADES_TO_ANNEAL * groups else 0.0
        best = list(self._part_of)
        best_score = 0.0
        score = 0.0
        for step in range(steps):
            trade = self._try_random_trade()
            if trade is None:
                continue
            acceptable_loss = temperature * (1 - step / steps) * self._rng.expovariate(1)
            is_over_cap = max(self._loads[trade.source], self._loads[trade.target]) > self._problem.cap
            if is_over_cap or trade.gain <= -acceptable_loss:
                self._undo(trade)
                continue
            self._keep(trade)
            score += trade.gain
            if temperature and score > best_score + 1e-9:
                best = list(self._part_of)
                best_score = score
        return best if temperature else self._part_of  # with no temperature, every trade kept was a gain

    def _try_random_trade(self) -> _Trade | None:
        """Make a trade that keeps the order, to be kept or undone. None if the one drawn is not possible."""
        rng = self._rng
        group = rng.randrange(len(self._part_of))
        source = self._part_of[group]
        tied = self._tied_groups[group]
        if tied and rng.random() < _CHANCE_OF_TIED_TARGET:
            target = self._part_of[rng.choice(tied)]
        else:
            target = rng.randrange(len(self._members))
        in_target = self._members[target]
        if target == source or not in_target or not self._keeps_order(group, target):
            return None

        gain = self._move(group, target)
        exchanged = []
        wants_swap = rng.random() < _CHANCE_OF_SWAP
        for other in rng.sample(in_target, min(3, len(in_target))):
            if (wants_swap or self._loads[target] > self._problem.cap) and self._keeps_order(other, source):
                gain += self._move(other, source)
                exchanged.append(other)
                wants_swap = False
        return _Trade(group, source, target, exchanged, gain)

    def _keep(self, trade: _Trade) -> None:
        self._members[trade.source].remove(trade.group)
        self._members[trade.target].append(trade.group)
        for other in trade.exchanged:
            self._members[trade.target].remove(other)
            self._members[trade.source].append(other)

    def _undo(self, trade: _Trade) -> None:
        self._assign(trade.group, trade.source)
        for other in trade.exchanged:
            self._assign(other, trade.target)

    def _keeps_order(self, group: int, part: int) -> bool:
        part_of = self._part_of
        if any(part_of[other] > part for other in self._problem.before[group]):
            return False
        return all(part_of[other] >= part for other in self._problem.after[group])

    def _move(self, group: int, target: int) -> float:
        """Move a group, and return how much better that makes the packing."""
        part_of = self._part_of
        source = part_of[group]
        size = self._problem.sizes[group]
        gain = _CROWDING_COST * size * (self._loads[source] - size - self._loads[target])
        for other, weight in self._problem.ties[group].items():
            if part_of[other] == target:
                gain += weight
            elif part_of[other] == source:
                gain -= weight
        self._assign(group, target)
        return gain

    def _assign(self, group: int, part: int) -> None:
        size = self._problem.sizes[group]
        self._loads[self._part_of[group]] -= size
        self._loads[part] += size
        self._part_of[group] = part
