"""From files and links to atoms: groups that no part may divide, with no cycle left between them."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from boundtui.codegraph.links import CHANGED, IMPORT, NEW, PREFERRED, Link

# Past this many nodes, a tangle of preferences is dropped whole instead of being tried one by one.
_SMALL = 150
_USES = ("import", "symbol", "test", "lock")


@dataclass(frozen=True)
class Cycle:
    """Files that all need each other, more than a part can hold."""

    files: tuple[str, ...]


@dataclass(frozen=True)
class FileGroups:
    """`graph` has an edge from each atom to those that must not come before it."""

    members: dict[int, list[str]]
    graph: Any
    cycles: list[Cycle]


def group_files(sizes: Mapping[str, int], links: Sequence[Link], cap: int) -> FileGroups:
    import networkx as nx

    # Numbers, not names: sets of strings change their order from run to run, and a proposal must not.
    paths = sorted(sizes)
    number = {path: index for index, path in enumerate(paths)}
    size = [sizes[path] for path in paths]
    needs = nx.DiGraph()
    needs.add_nodes_from(range(len(paths)))
    for link in sorted((link for link in links if link.is_need), key=lambda link: link.order):
        needs.add_edge(number[link.first], number[link.then], order=link.order)

    cycles = []
    for tangle in sorted(map(sorted, nx.strongly_connected_components(needs))):
        if sum(size[node] for node in tangle) > cap:
            cycles.append(Cycle(tuple(paths[node] for node in tangle)))
            _untangle(needs, tangle, size, cap, IMPORT)

    # Files that use only each other, and fit one part, are never divided to save a part.
    used = nx.Graph((number[link.first], number[link.then]) for link in links if link.is_need or link.kind in _USES)
    for group in map(sorted, nx.connected_components(used)):
        if sum(size[node] for node in group) <= cap:
            nx.add_cycle(needs, group)

    graph = nx.condensation(needs, sorted(map(sorted, nx.strongly_connected_components(needs))))
    members = {atom: [paths[node] for node in nodes] for atom, nodes in graph.nodes(data="members")}
    atom_of = {path: atom for atom, group in members.items() for path in group}
    ranked = sorted(links, key=lambda link: -link.weight)
    for link in ranked:
        one, other = atom_of[link.first], atom_of[link.then]
        if link.kind not in ("test", "lock") or one == other:
            continue
        if sum(sizes[path] for path in members[one] + members[other]) <= cap and _merge(graph, one, other):
            atom_of.update(dict.fromkeys(members[other], one))
            members[one] += members.pop(other)
    _prefer(graph, [(atom_of[link.first], atom_of[link.then]) for link in ranked if link.order == PREFERRED])
    return FileGroups(members, graph, cycles)


def _untangle(needs: Any, tangle: list[int], size: list[int], cap: int, floor: int) -> None:
    """Remove needs until every cycle fits a part: those weaker than `floor` first, and as few as can be."""
    import networkx as nx

    inner = needs.subgraph(tangle).copy()
    edges = list(inner.edges(data="order"))
    firm = nx.DiGraph()
    firm.add_nodes_from(tangle)
    if floor <= NEW:
        firm.add_edges_from((one, other, {"order": order}) for one, other, order in edges if order >= floor)
        for smaller in sorted(map(sorted, nx.strongly_connected_components(firm))):
            if sum(size[node] for node in smaller) > cap:
                _untangle(firm, smaller, size, cap, {IMPORT: CHANGED, CHANGED: NEW}.get(floor, NEW + 1))
    blocks = nx.condensation(firm, sorted(map(sorted, nx.strongly_connected_components(firm))))
    block_of = blocks.graph["mapping"]
    pairs = [(block_of[one], block_of[other]) for one, other, _ in edges if block_of[one] != block_of[other]]
    place = {block: index for index, block in enumerate(_fewest_backward(blocks, pairs))}
    needs.remove_edges_from((one, other) for one, other, _ in edges if place[block_of[one]] > place[block_of[other]])


def _fewest_backward(blocks: Any, pairs: list[tuple[int, int]]) -> Iterable[int]:
    """An order that keeps the edges of `blocks`, and greedily most of `pairs`: next is whoever misses least."""
    after: dict[int, list[int]] = {block: [] for block in blocks}
    missing = dict.fromkeys(blocks, 0)
    for one, other in pairs:
        after[one].append(other)
        missing[other] += 1
    waiting = dict(blocks.in_degree())

    def entry(block: int) -> tuple[bool, int, int]:
        return missing[block] > 0, missing[block] - len(after[block]) if missing[block] else 0, block

    heap = sorted(entry(block) for block, degree in waiting.items() if not degree)
    while heap:
        block = heapq.heappop(heap)[-1]
        if waiting.pop(block, None) is None:
            continue
        yield block
        for other in blocks.successors(block):
            waiting[other] -= 1
        for other in after[block]:
            missing[other] -= 1
            if waiting.get(other) == 0:
                heapq.heappush(heap, entry(other))


def _merge(graph: Any, one: int, other: int) -> bool:
    """Join two atoms, unless a third must come between them."""
    import networkx as nx

    direct = [edge for edge in ((one, other), (other, one)) if graph.has_edge(*edge)]
    graph.remove_edges_from(direct)
    if nx.has_path(graph, one, other) or nx.has_path(graph, other, one):
        graph.add_edges_from(direct)
        return False
    graph.add_edges_from([(before, one) for before in graph.predecessors(other)])
    graph.add_edges_from([(one, after) for after in graph.successors(other)])
    graph.remove_node(other)
    return True


def _prefer(graph: Any, wishes: list[tuple[int, int]]) -> None:
    """Add the wished-for edges, best first, that close no cycle."""
    import networkx as nx

    wishes = [(one, other) for one, other in dict.fromkeys(wishes) if one != other]
    whole = nx.DiGraph([*graph.edges, *wishes])
    tangle_of = {atom: tangle for tangle in nx.strongly_connected_components(whole) for atom in tangle}
    for one, other in wishes:
        tangle = tangle_of[one]
        if other not in tangle or (len(tangle) <= _SMALL and not nx.has_path(graph, other, one)):
            graph.add_edge(one, other)
