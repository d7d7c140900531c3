"""Dividing files into parts: group them, weigh what belongs together, pack the groups, and order the parts."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.codegraph.links import PREFERRED, Link
from boundtui.codegraph.names import family_of, module_name
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import folder_of, shared_depth
from boundtui.split.cycles import Cycle
from boundtui.split.file_kinds import is_document, is_main_code
from boundtui.split.groups import FileGroups, group_files
from boundtui.split.packing import PackingProblem, pack

# Each file is tied to so many of those that follow it in the tree; to only one, when there are very many files.
_FOLDER_NEIGHBOURS = 7
_MANY_FILES = 5000


@dataclass(frozen=True)
class Partition:
    """The files of each part, in merge order, and the cycles that had to be cut."""

    parts: list[list[str]]
    cycles: list[Cycle]


class _Tie(NamedTuple):
    """How strongly two files belong in one part."""

    path: str
    other: str
    weight: float


def partition(
    sizes: Mapping[str, int], links: Sequence[Link], cap: int, progress: ProgressCallback = no_progress
) -> Partition:
    """Divide the files in `sizes`, which gives what each counts towards the cap: 1, or 0 for a companion."""
    if not sizes:
        return Partition([], [])
    progress("Ordering the files", 0, 0)
    links = [link for link in links if link.first != link.then and link.first in sizes and link.then in sizes]
    groups = group_files(sizes, links, cap)
    ordered = sorted(groups.members, key=lambda group: min(map(_reading_order, groups.members[group])))
    problem = _packing_problem(groups, ordered, sizes, links, cap)

    progress("Packing the parts", 0, 0)
    files_of: dict[int, list[str]] = {}
    for group, part in zip(ordered, pack(problem), strict=True):
        files_of.setdefault(part, []).extend(groups.members[group])
    parts = [sorted(files_of[part]) for part in sorted(files_of)]
    return Partition(_code_first(parts, links), groups.cycles)


def _reading_order(path: str) -> tuple[bool, bool, str]:
    """A sort key: code, then tests, then documents."""
    return is_document(path), is_test_code(path), path


def _packing_problem(
    groups: FileGroups, ordered: list[int], sizes: Mapping[str, int], links: Sequence[Link], cap: int
) -> PackingProblem:
    """The groups, renumbered by their index in `ordered`."""
    index_of = {group: index for index, group in enumerate(ordered)}
    group_of = groups.group_of_each_file()
    ties: list[dict[int, float]] = [{} for _ in ordered]
    for tie in (*_link_ties(links), *_folder_ties(list(sizes))):
        index = index_of[group_of[tie.path]]
        other = index_of[group_of[tie.other]]
        if index != other and tie.weight:
            ties[index][other] = ties[other][index] = ties[index].get(other, 0.0) + tie.weight

    problem = PackingProblem(cap, sizes=[], before=[], after=[], ties=ties)
    for group in ordered:
        problem.sizes.append(sum(sizes[path] for path in groups.members[group]))
        problem.before.append(sorted(index_of[other] for other in groups.graph.predecessors(group)))
        problem.after.append(sorted(index_of[other] for other in groups.graph.successors(group)))
    return problem


def _link_ties(links: Sequence[Link]) -> Iterator[_Tie]:
    user_counts = Counter(link.first for link in links if link.kind in ("import", "symbol"))
    for link in links:
        weight = link.weight
        if link.kind in ("import", "symbol"):
            # A file that everything imports says little about where any one importer belongs.
            weight /= math.sqrt(user_counts[link.first])
        yield _Tie(link.first, link.then, weight)


def _folder_ties(paths: list[str]) -> Iterator[_Tie]:
    paths = sorted(paths, key=lambda path: (folder_of(path).split("/"), path))
    neighbours = _FOLDER_NEIGHBOURS if len(paths) < _MANY_FILES else 1
    for index, path in enumerate(paths):
        for other in paths[index + 1 : index + 1 + neighbours]:
            yield _Tie(path, other, _nearness(path, other))


def _nearness(path: str, other: str) -> float:
    """How strongly two files belong together, by their paths alone."""
    same_language = 0.1 if family_of(path) == family_of(other) else 0.0
    if folder_of(path) != folder_of(other):
        return same_language + 0.4 * shared_depth(path, other) / max(path.count("/"), other.count("/"))
    name = module_name(path)
    if name and name == module_name(other):  # such as cart.ts and cart.css
        return same_language + 3.0
    return same_language + 0.6


def _code_first(parts: list[list[str]], links: Sequence[Link]) -> list[list[str]]:
    """Where the order is free, parts that are mostly documents or data come last.

    A part with tests that did not fit beside their subjects comes as soon after those as it can.
    """
    import networkx as nx

    part_of: dict[str, int] = {}
    for index, files in enumerate(parts):
        part_of.update(dict.fromkeys(files, index))
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(parts)))
    for link in links:
        if link.order >= PREFERRED and part_of[link.first] < part_of[link.then]:
            graph.add_edge(part_of[link.first], part_of[link.then])
    has_little_code = [sum(map(is_main_code, files)) * 3 < len(files) for files in parts]
    parted = Counter(
        part_of[link.then] for link in links if link.kind == "test" and part_of[link.first] != part_of[link.then]
    )
    order = nx.lexicographical_topological_sort(graph, key=lambda index: (-parted[index], has_little_code[index]))
    return [parts[index] for index in order]
