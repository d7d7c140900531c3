"""From files and links to groups of files that no part may divide, with no cycle left between the groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from boundtui.codegraph.links import PREFERRED, Link
from boundtui.split.cycles import Cycle, Graph, cut_large_cycles, strong_components

# In a cycle of more groups than this, the preferences are all dropped instead of being tried one by one.
_LARGEST_CYCLE_TRIED = 150
_KINDS_OF_USE = ("import", "symbol", "test", "lock")


@dataclass(frozen=True)
class FileGroups:
    """Numbered groups of files, and their order."""

    members: dict[int, list[str]]
    graph: Graph  # an edge leads from each group to those that must not come before it
    cycles: list[Cycle]  # those that had to be cut

    def group_of_each_file(self) -> dict[str, int]:
        group_of: dict[str, int] = {}
        for group, paths in self.members.items():
            group_of.update(dict.fromkeys(paths, group))
        return group_of


def group_files(sizes: Mapping[str, int], links: Sequence[Link], cap: int) -> FileGroups:
    """Group the files in `sizes`, so that no group is over the cap."""
    groups = _groups_by_needs(sizes, links, cap)
    heaviest_first = sorted(links, key=lambda link: -link.weight)
    _join_tests_and_locks(groups, heaviest_first, sizes, cap)
    _add_preferred_order(groups, heaviest_first)
    return groups


def _groups_by_needs(sizes: Mapping[str, int], links: Sequence[Link], cap: int) -> FileGroups:
    """A group for each set of files that all need each other, or that use only each other."""
    import networkx as nx

    # Nodes are numbers, not names: sets of strings change their order from run to run, and a proposal must not.
    paths = sorted(sizes)
    node_of = {path: node for node, path in enumerate(paths)}
    node_sizes = [sizes[path] for path in paths]
    needs = nx.DiGraph()
    needs.add_nodes_from(range(len(paths)))
    for link in sorted(links, key=lambda link: link.order):  # so that the firmest link of a pair is the one kept
        if link.is_need:
            needs.add_edge(node_of[link.first], node_of[link.then], order=link.order)
    cycles = [Cycle(_paths_of(nodes, paths)) for nodes in cut_large_cycles(needs, node_sizes, cap)]

    # Files that use only each other, and fit one part, are never divided to save a part. A cycle keeps them together.
    uses = [link for link in links if link.is_need or link.kind in _KINDS_OF_USE]
    use_graph = nx.Graph((node_of[link.first], node_of[link.then]) for link in uses)
    for nodes in nx.connected_components(use_graph):
        if sum(node_sizes[node] for node in nodes) <= cap:
            nx.add_cycle(needs, sorted(nodes))

    graph = nx.condensation(needs, strong_components(needs))
    members = {group: list(_paths_of(nodes, paths)) for group, nodes in graph.nodes(data="members")}
    return FileGroups(members, graph, cycles)


def _paths_of(nodes: Sequence[int], paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(paths[node] for node in nodes)


def _join_tests_and_locks(groups: FileGroups, links: Sequence[Link], sizes: Mapping[str, int], cap: int) -> None:
    """Put a test with its subject, and a lock file with its manifest, where the cap and the order allow."""
    members = groups.members
    group_of = groups.group_of_each_file()
    for link in links:
        group = group_of[link.first]
        other = group_of[link.then]
        if link.kind not in ("test", "lock") or group == other:
            continue
        fits = sum(sizes[path] for path in members[group] + members[other]) <= cap
        if fits and _merge_nodes(groups.graph, group, other):
            group_of.update(dict.fromkeys(members[other], group))
            members[group] += members.pop(other)


def _merge_nodes(graph: Graph, node: int, other: int) -> bool:
    """Merge `other` into `node`, unless a third must come between them. Returns whether it did."""
    import networkx as nx

    direct = [edge for edge in ((node, other), (other, node)) if graph.has_edge(*edge)]
    graph.remove_edges_from(direct)
    if nx.has_path(graph, node, other) or nx.has_path(graph, other, node):
        graph.add_edges_from(direct)
        return False
    graph.add_edges_from([(before, node) for before in graph.predecessors(other)])
    graph.add_edges_from([(node, after) for after in graph.successors(other)])
    graph.remove_node(other)
    return True


def _add_preferred_order(groups: FileGroups, links: Sequence[Link]) -> None:
    """Add an edge for each link that only prefers an order, unless it would close a cycle. Earlier links win."""
    import networkx as nx

    graph = groups.graph
    group_of = groups.group_of_each_file()
    pairs = dict.fromkeys((group_of[link.first], group_of[link.then]) for link in links if link.order == PREFERRED)
    preferred = [(first, then) for first, then in pairs if first != then]

    # Only an edge that is in a cycle when all are added needs the slower test.
    component_of: dict[int, set[int]] = {}
    for component in nx.strongly_connected_components(nx.DiGraph([*graph.edges, *preferred])):
        component_of.update(dict.fromkeys(component, component))
    for first, then in preferred:
        component = component_of[first]
        if then not in component or (len(component) <= _LARGEST_CYCLE_TRIED and not nx.has_path(graph, then, first)):
            graph.add_edge(first, then)
