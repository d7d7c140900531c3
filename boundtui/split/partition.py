"""Files into the fewest coherent parts within a cap, ordered so that none needs a later one.

This is bin packing with precedence, which is NP-hard: atoms are packed greedily from several starts, and
then traded between parts to keep related files together. The same input always gives the same parts.
"""

import heapq
import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.codegraph.links import PREFERRED, Link, family_of, module_name
from boundtui.languages.imports_registry import language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import folder_of, shared_depth
from boundtui.split.atoms import Cycle, FileGroups, group_files

PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_FOLDER_NEIGHBOURS = 7
_SEARCH_STEPS = 6000
_MOST_TRADES = 20_000


@dataclass(frozen=True)
class Partition:
    parts: list[list[str]]
    cycles: list[Cycle]


@dataclass(frozen=True)
class _Problem:
    """Atoms are numbered in the order in which they would best be read."""

    cap: int
    members: list[list[str]]
    size: list[int]
    before: list[list[int]]
    after: list[list[int]]
    ties: list[dict[int, float]]


def partition(
    sizes: Mapping[str, int], links: Sequence[Link], cap: int, progress: ProgressCallback = no_progress
) -> Partition:
    """`sizes` gives what each file counts towards the cap: 1, or 0 for a companion."""
    if not sizes:
        return Partition([], [])
    progress("Ordering the files", 0, 0)
    links = [link for link in links if link.first != link.then and link.first in sizes and link.then in sizes]
    atoms = group_files(sizes, links, cap)
    problem = _problem(atoms, sizes, links, cap)
    progress("Packing the parts", 0, 0)
    chance = random.Random(0)
    part_of = _trade(problem, _best_packing(problem, chance), chance)
    parts: dict[int, list[str]] = {}
    for atom, part in enumerate(part_of):
        parts.setdefault(part, []).extend(problem.members[atom])
    return Partition(_code_first([sorted(parts[part]) for part in sorted(parts)], links), atoms.cycles)


def _code_first(parts: list[list[str]], links: Sequence[Link]) -> list[list[str]]:
    """Where the order is free, parts that are mostly documents, data or tests follow the code that they are about."""
    import networkx as nx

    where = {path: index for index, files in enumerate(parts) for path in files}
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(parts)))
    pairs = ((where[link.first], where[link.then]) for link in links if link.order >= PREFERRED)
    graph.add_edges_from((early, late) for early, late in pairs if early < late)
    code = [sum(bool(language_of(path)) and not is_test_code(path) for path in files) for files in parts]
    order = nx.lexicographical_topological_sort(graph, key=lambda index: code[index] * 3 < len(parts[index]))
    return [parts[index] for index in order]


def _problem(atoms: FileGroups, sizes: Mapping[str, int], links: Sequence[Link], cap: int) -> _Problem:
    def reading_order(atom: int) -> tuple[bool, bool, str]:
        return min((path.endswith(PROSE), is_test_code(path), path) for path in atoms.members[atom])

    ordered = sorted(atoms.members, key=reading_order)
    number = {atom: index for index, atom in enumerate(ordered)}
    atom_of = {path: number[atom] for atom, group in atoms.members.items() for path in group}
    ties: list[dict[int, float]] = [{} for _ in ordered]

    def tie(one: str, other: str, weight: float) -> None:
        mine, theirs = atom_of[one], atom_of[other]
        if mine != theirs and weight:
            ties[mine][theirs] = ties[theirs][mine] = ties[mine].get(theirs, 0.0) + weight

    # A file that everything imports says little about where any one importer belongs.
    users = Counter(link.first for link in links if link.kind in ("import", "symbol"))
    for link in links:
        tie(
            link.first,
            link.then,
            link.weight / math.sqrt(users[link.first] if link.kind in ("import", "symbol") else 1),
        )
    paths = sorted(sizes, key=lambda path: (folder_of(path).split("/"), path))
    for index, path in enumerate(paths):
        for other in paths[index + 1 : index + 1 + (_FOLDER_NEIGHBOURS if len(paths) < 5000 else 1)]:
            tie(path, other, _nearness(path, other))
    return _Problem(
        cap,
        [atoms.members[atom] for atom in ordered],
        [sum(sizes[path] for path in atoms.members[atom]) for atom in ordered],
        [sorted(number[other] for other in atoms.graph.predecessors(atom)) for atom in ordered],
        [sorted(number[other] for other in atoms.graph.successors(atom)) for atom in ordered],
        ties,
    )


def _nearness(one: str, other: str) -> float:
    alike = 0.1 * (family_of(one) == family_of(other))
    if folder_of(one) == folder_of(other):
        return alike + (3.0 if module_name(one) == module_name(other) != "" else 0.6)
    return alike + 0.4 * shared_depth(one, other) / max(one.count("/"), other.count("/"))


def _best_packing(problem: _Problem, chance: random.Random) -> list[int]:
    atoms = range(len(problem.size))
    least = max(1, math.ceil(sum(problem.size) / problem.cap))
    best = _pack(problem, list(atoms), by_ties=True)
    # Large atoms first, and then at random: tried only while a part may still be saved.
    for attempt in range(min(200, _SEARCH_STEPS // len(atoms) + 1)):
        if max(best) + 1 == least:
            break
        noise = problem.cap * min(attempt, 4) / 2
        order = sorted(atoms, key=lambda atom: chance.random() * noise - problem.size[atom])
        best = min(best, _pack(problem, order, by_ties=False), key=max)
    return best


def _pack(problem: _Problem, order: list[int], *, by_ties: bool) -> list[int]:
    """Fill one part after another with atoms whose needs are met: the best tied to it, or the first in `order`."""
    rank = {atom: index for index, atom in enumerate(order)}
    waiting = [len(before) for before in problem.before]
    part_of = [-1] * len(order)
    ready: dict[int, list[int]] = {}
    for atom in order:
        if not waiting[atom]:
            ready.setdefault(problem.size[atom], []).append(rank[atom])
    part, room, left = 0, problem.cap, len(order)
    pull: dict[int, float] = {}
    while left:
        for heap in ready.values():
            while heap and part_of[order[heap[0]]] >= 0:
                heapq.heappop(heap)
        tied = [atom for atom in pull if not waiting[atom] and problem.size[atom] <= room]
        fitting = [heap[0] for size, heap in ready.items() if heap and size <= room]
        if not fitting:
            part, room, pull = part + 1, problem.cap, {}
            continue
        atom = max(tied, key=lambda atom: (pull[atom], -rank[atom])) if tied else order[min(fitting)]
        part_of[atom], room, left = part, room - problem.size[atom], left - 1
        pull.pop(atom, None)
        for other in problem.after[atom]:
            waiting[other] -= 1
            if not waiting[other]:
                heapq.heappush(ready.setdefault(problem.size[other], []), rank[other])
        for other, weight in problem.ties[atom].items() if by_ties else ():
            if part_of[other] < 0:
                pull[other] = pull.get(other, 0.0) + weight
    return part_of


def _trade(problem: _Problem, start: list[int], chance: random.Random) -> list[int]:
    """Simulated annealing over moves and swaps that keep the cap and the order."""
    part_of, size = list(start), problem.size
    held: list[list[int]] = [[] for _ in range(max(start) + 1)]
    for atom, part in enumerate(start):
        held[part].append(atom)
    load = [sum(size[atom] for atom in atoms) for atoms in held]
    # Costs a little for each pair in a part, so that 9 files become 5 and 4 unless there is a reason for 8 and 1.
    crowding = 0.3

    def move(atom: int, target: int) -> float:
        source = part_of[atom]
        gain = crowding * size[atom] * (load[source] - size[atom] - load[target])
        for other, weight in problem.ties[atom].items():
            gain += weight if part_of[other] == target else -weight if part_of[other] == source else 0.0
        part_of[atom] = target
        load[source] -= size[atom]
        load[target] += size[atom]
        return gain

    def in_order(atom: int, part: int) -> bool:
        early = all(part_of[other] <= part for other in problem.before[atom])
        return early and all(part_of[other] >= part for other in problem.after[atom])

    steps = min(_MOST_TRADES, 160 * len(start)) if len(held) > 1 else 0
    # With few steps for each atom, heat would only undo the packing.
    heat = 1.5 if steps >= 50 * len(start) else 0.0
    best, best_score, score = list(start), 0.0, 0.0
    neighbours = [list(ties) for ties in problem.ties]
    for step in range(steps):
        atom = chance.randrange(len(start))
        source = part_of[atom]
        near = neighbours[atom] and chance.random() < 0.7
        target = part_of[chance.choice(neighbours[atom])] if near else chance.randrange(len(held))
        if target == source or not held[target] or not in_order(atom, target):
            continue
        moved, gain = [(atom, source, target)], move(atom, target)
        swap = chance.random() < 0.3
        for other in chance.sample(held[target], min(3, len(held[target]))):
            if (swap or load[target] > problem.cap) and in_order(other, source):
                moved.append((other, target, source))
                gain, swap = gain + move(other, source), False
        allowed = -heat * (1 - step / steps) * chance.expovariate(1)
        if max(load[source], load[target]) > problem.cap or gain <= allowed:
            for other, was, _ in reversed(moved):
                move(other, was)
            continue
        for other, was, now in moved:
            held[was].remove(other)
            held[now].append(other)
        score += gain
        if heat and score > best_score + 1e-9:
            best, best_score = list(part_of), score
    return best if heat else part_of
