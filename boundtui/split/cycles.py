"""Cutting cycles of imports that are too large for one part."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from boundtui.codegraph.links import IMPORT, NEW

# A networkx DiGraph. The library is slow to load, so it is imported only inside functions.
Graph = Any


@dataclass(frozen=True)
class Cycle:
    """Files that all need each other, more than a part can hold."""

    files: tuple[str, ...]


def strong_components(graph: Graph) -> list[list[int]]:
    """The sets of nodes that can all reach each other, in an order that is the same on every run."""
    import networkx as nx

    return sorted(map(sorted, nx.strongly_connected_components(graph)))


def cut_large_cycles(needs: Graph, sizes: Sequence[int], cap: int, keep_from: int = IMPORT) -> list[list[int]]:
    """Remove edges from `needs` until every cycle fits the cap, and return the nodes of each cycle that was cut.

    An edge's "order" says how firm it is. Those below `keep_from` go first, and as few go as a greedy search finds.
    """
    too_large = [nodes for nodes in strong_components(needs) if sum(sizes[node] for node in nodes) > cap]
    for nodes in too_large:
        _cut_cycle(needs, nodes, sizes, cap, keep_from)
    return too_large


def _cut_cycle(needs: Graph, nodes: list[int], sizes: Sequence[int], cap: int, keep_from: int) -> None:
    """Put the nodes in an order that keeps the firm edges, and remove the edges that point backwards in it."""
    import networkx as nx

    edges = list(needs.subgraph(nodes).copy().edges(data="order"))
    firm = nx.DiGraph()
    firm.add_nodes_from(nodes)
    if keep_from <= NEW:
        firm.add_edges_from((first, then, {"order": order}) for first, then, order in edges if order >= keep_from)
        cut_large_cycles(firm, sizes, cap, keep_from + 1)  # the firm edges alone may form one

    # Each cycle that is left fits a part, and is ordered as one block.
    blocks = nx.condensation(firm, strong_components(firm))
    block_of = blocks.graph["mapping"]
    wanted = [(block_of[first], block_of[then]) for first, then, _ in edges if block_of[first] != block_of[then]]
    position = {block: index for index, block in enumerate(_order_blocks(blocks, wanted))}
    backward = [(first, then) for first, then, _ in edges if position[block_of[first]] > position[block_of[then]]]
    needs.remove_edges_from(backward)


class _NextBlock(NamedTuple):
    """A block that could be placed next. The least is the best."""

    breaks_edges: bool
    net_broken: int  # the edges into it that would point backwards, less those out of it that would be kept
    block: int


def _order_blocks(blocks: Graph, wanted: list[tuple[int, int]]) -> Iterator[int]:
    """An order that keeps every edge of `blocks` and, greedily, most of the edges in `wanted`."""
    followers: dict[int, list[int]] = {block: [] for block in blocks}
    unmet = dict.fromkeys(blocks, 0)  # wanted edges from blocks that are not placed yet
    for first, then in wanted:
        followers[first].append(then)
        unmet[then] += 1
    waiting_for = dict(blocks.in_degree())  # the same for firm edges; a placed block is taken out

    def candidate(block: int) -> _NextBlock:
        if not unmet[block]:
            return _NextBlock(False, 0, block)
        return _NextBlock(True, unmet[block] - len(followers[block]), block)

    heap = sorted(candidate(block) for block, firm_edges in waiting_for.items() if not firm_edges)
    while heap:
        block = heapq.heappop(heap).block
        if block not in waiting_for:  # placed already: a block is pushed again each time that it improves
            continue
        del waiting_for[block]
        yield block
        for follower in blocks.successors(block):
            waiting_for[follower] -= 1
        for follower in followers[block]:
            unmet[follower] -= 1
            if waiting_for.get(follower) == 0:
                heapq.heappush(heap, candidate(follower))
