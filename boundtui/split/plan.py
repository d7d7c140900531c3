"""A proposed split: named parts in merge order, why each file is where it is, and the edits that a user can make."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.codegraph.links import CHANGED, Link
from boundtui.errors import BoundError
from boundtui.paths import folder_of, name_of
from boundtui.split.cycles import Cycle
from boundtui.split.file_kinds import unread_code_suffix
from boundtui.split.naming import LEAKS, candidate_names, choose_names, slug
from boundtui.split.partition import partition
from boundtui.text import count, some


@dataclass(frozen=True)
class Part:
    """Files that are reviewed together."""

    name: str
    files: tuple[str, ...]
    leak: bool = False  # the part that holds the leaks
    name_is_fixed: bool = False  # otherwise the name follows the files


@dataclass(frozen=True)
class SplitFacts:
    """All that is known about the files, whichever way they are divided."""

    cap: int
    links: Sequence[Link] = ()
    uncounted: Collection[str] = frozenset()  # companions, which do not count towards the cap
    old_names: Mapping[str, str] = field(default_factory=dict)  # of renamed files, which go by their new names
    status: Mapping[str, str] = field(default_factory=dict)  # such as "deleted" or "planned"
    tests: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each file
    notes: Sequence[str] = ()
    finished: bool = False  # a finished change, not a ticket

    @cached_property
    def links_of(self) -> dict[str, list[Link]]:
        """Each file's links, in both directions, the heaviest first."""
        links_of: dict[str, list[Link]] = {}
        for link in sorted(self.links, key=lambda link: -link.weight):
            if link.weight:
                links_of.setdefault(link.then, []).append(link)
                links_of.setdefault(link.first, []).append(link)
        return links_of


@dataclass(frozen=True)
class SplitPlan:
    """The parts, in merge order. A part is known by its index, and an edit returns a new plan."""

    parts: tuple[Part, ...]
    facts: SplitFacts
    cycles: tuple[Cycle, ...] = ()

    # What the parts hold, and what they need.

    @cached_property
    def part_of(self) -> dict[str, int]:
        part_of: dict[str, int] = {}
        for index, part in enumerate(self.parts):
            part_of.update(dict.fromkeys(part.files, index))
        return part_of

    @cached_property
    def backward_needs(self) -> list[Link]:
        """The links by which a file needs one in a later part."""
        part_of = self.part_of
        return [link for link in self.facts.links if link.is_need and part_of[link.first] > part_of[link.then]]

    @cached_property
    def needing_later_part(self) -> frozenset[str]:
        """The files that need a later part."""
        return frozenset(link.then for link in self.backward_needs)

    @cached_property
    def _cycle_of(self) -> dict[str, Cycle]:
        cycle_of: dict[str, Cycle] = {}
        for cycle in self.cycles:
            cycle_of.update(dict.fromkeys(cycle.files, cycle))
        return cycle_of

    def in_cycle(self, link: Link) -> bool:
        """Whether both ends of the link are in the same reported cycle."""
        cycle = self._cycle_of.get(link.first)
        return cycle is not None and cycle is self._cycle_of.get(link.then)

    def size(self, index: int) -> int:
        """How many of the part's files count towards the cap."""
        return sum(path not in self.facts.uncounted for path in self.parts[index].files)

    def excess(self, index: int) -> int:
        """By how many files the part is over the cap. Leaks stay together however many they are."""
        if self.parts[index].leak:
            return 0
        return max(0, self.size(index) - self.facts.cap)

    def require_within_cap(self) -> None:
        for index, part in enumerate(self.parts):
            if excess := self.excess(index):
                raise BoundError(
                    f"Part {index + 1}, {part.name}, is over the cap of {self.facts.cap} by {excess}.",
                    "Move some of its files to another part.",
                )

    def paths(self, index: int) -> list[str]:
        """The part's files, with both names of those that are renamed."""
        files = self.parts[index].files
        old_names = [self.facts.old_names[path] for path in files if path in self.facts.old_names]
        return sorted({*files, *old_names})

    def needs(self, index: int) -> dict[int, Link]:
        """The other parts that this one needs, each with its firmest reason."""
        firmest: dict[int, Link] = {}
        for path in self.parts[index].files:
            for link in self.facts.links_of.get(path, ()):
                other = self.part_of[link.first]
                if not link.is_need or other == index:
                    continue
                if other not in firmest or link.order > firmest[other].order:
                    firmest[other] = link
        return dict(sorted(firmest.items()))

    def tests(self, index: int) -> list[str]:
        """The tests of the part's files."""
        tests: set[str] = set()
        for path in self.parts[index].files:
            tests.update(self.facts.tests.get(path, ()))
        return sorted(tests)

    def cuts(self, cycle: Cycle) -> list[tuple[str, str]]:
        """Each file of the cycle that needs one in a later part, with that one."""
        return sorted({(link.then, link.first) for link in self._cut_links(cycle)})

    def _cut_links(self, cycle: Cycle) -> list[Link]:
        return [link for link in self.backward_needs if self._cycle_of.get(link.then) is cycle and self.in_cycle(link)]

    # The plan in words.

    def why(self, path: str) -> str:
        """Why a file is in its part."""
        part = self.parts[self.part_of[path]]
        if part.leak:
            return "outside the write set"
        links = self.facts.links_of.get(path, ())
        for link in links:
            if self.part_of[link.first] == self.part_of[link.then]:
                return _describe_link(link, path)
        if any(other != path and folder_of(other) == folder_of(path) for other in part.files):
            return "same folder"
        for link in links:
            if link.is_need:
                other = link.first if link.then == path else link.then
                return f"{_describe_link(link, path)} (part {self.part_of[other] + 1})"
        return "no tie to this part; placed where there was room"

    def about(self, path: str) -> str:
        """Why a file is in its part, and what is special about it."""
        remarks = [self.why(path)]
        if old_name := self.facts.old_names.get(path):
            remarks.append(f"was {old_name}")
        status = self.facts.status.get(path, "")
        if status in ("deleted", "planned"):
            remarks.append(status)
        if path in self.facts.uncounted:
            remarks.append("not counted")
        return "; ".join(remarks)

    def reason(self, index: int) -> str:
        """What holds a part together, in a sentence."""
        part = self.parts[index]
        if part.leak:
            return "Changed outside the write set. Splitting does not make these acceptable."
        if not part.files:
            return "Empty."
        if len(part.files) == 1:
            return f"{name_of(part.files[0])}: {self.why(part.files[0])}."
        folders = _short_folders([folder for folder, _ in Counter(map(folder_of, part.files)).most_common()])
        if ties := _describe_ties(self._links_within(index)):
            return f"In {some(folders, 2)}; held together by {', '.join(ties)}."
        return f"In {some(folders, 2)}; grouped by folder."

    def _links_within(self, index: int) -> set[Link]:
        within: set[Link] = set()
        for path in self.parts[index].files:
            links = self.facts.links_of.get(path, ())
            within.update(link for link in links if link.then == path and self.part_of[link.first] == index)
        return within

    def cycle_report(self, cycle: Cycle) -> str:
        """How large a cycle is, where it is cut, and whether that matters."""
        size = f"A cycle of imports has {count(len(cycle.files), 'file')}, more than the cap of {self.facts.cap}."
        cut_links = self._cut_links(cycle)
        if not cut_links:
            return size
        if self.facts.finished and all(link.order < CHANGED for link in cut_links):
            effect = "none of them takes a new or changed name"
        else:
            effect = "those parts may work only together"
        return f"{size} It is cut at {count(len(self.cuts(cycle)), 'import')}; {effect}."

    def warnings(self) -> list[str]:
        """One for each part that needs a later one, outside the reported cycles."""
        warnings: dict[tuple[int, int], str] = {}
        for link in self.backward_needs:
            if self.in_cycle(link):
                continue
            early = self.part_of[link.then]
            late = self.part_of[link.first]
            needed = "a leak" if self.parts[late].leak else f"the later part {late + 1}"
            warnings.setdefault((early, late), f"Part {early + 1} needs {needed}: {link.then} {link.why}.")
        return [warnings[pair] for pair in sorted(warnings)]

    # Edits.

    def moved(self, path: str, target: int) -> "SplitPlan":
        """The plan with a file in another part, and the parts reordered if that fixes the order."""
        source = self.part_of[path]
        if self.parts[source].leak:
            raise BoundError("A leak stays with the leaks.", "Splitting never makes one acceptable.")
        if self.parts[target].leak:
            raise BoundError("That part is for leaks only.", "Choose another, or add a part.")
        parts = list(self.parts)
        parts[source] = replace(parts[source], files=tuple(other for other in parts[source].files if other != path))
        parts[target] = replace(parts[target], files=tuple(sorted([*parts[target].files, path])))
        return replace(self, parts=_renamed(parts, (source, target), self.facts))._reordered()

    def with_new_part(self, index: int) -> "SplitPlan":
        parts = [*self.parts[:index], Part("", ()), *self.parts[index:]]
        return replace(self, parts=_renamed(parts, (index,), self.facts))

    def with_name(self, index: int, name: str) -> "SplitPlan":
        if self.parts[index].leak:
            raise BoundError("The leaks keep their name.", "It warns whoever sees the branch.")
        name = slug(name)
        if not name:
            raise BoundError("A name needs a letter or a digit.", "Type another.")
        if name == LEAKS or any(part.name == name for other, part in enumerate(self.parts) if other != index):
            raise BoundError(f"The name {name} is taken.", "Type another.")
        parts = list(self.parts)
        parts[index] = replace(parts[index], name=name, name_is_fixed=True)
        return replace(self, parts=tuple(parts))

    def without_empty_parts(self) -> "SplitPlan":
        return replace(self, parts=tuple(part for part in self.parts if part.files))

    def _reordered(self) -> "SplitPlan":
        """The plan in an order in which no part needs a later one; as it is, if there is no such order."""
        import networkx as nx

        if not any(map(self._decides_order, self.backward_needs)):
            return self
        graph = nx.DiGraph()
        graph.add_nodes_from(range(len(self.parts)))
        for link in self.facts.links:
            if self._decides_order(link) and self.part_of[link.first] != self.part_of[link.then]:
                graph.add_edge(self.part_of[link.first], self.part_of[link.then])
        if not nx.is_directed_acyclic_graph(graph):
            return self
        return replace(self, parts=tuple(self.parts[index] for index in nx.lexicographical_topological_sort(graph)))

    def _decides_order(self, link: Link) -> bool:
        """No order can keep every need within a cycle, and the leaks come last whoever needs them."""
        return link.is_need and not self.in_cycle(link) and not self.parts[self.part_of[link.first]].leak


def propose(
    paths: Sequence[str], facts: SplitFacts, leaks: Collection[str] = (), progress: ProgressCallback = no_progress
) -> SplitPlan:
    """Divide the files into parts. Those in `leaks` go into a last part of their own."""
    sizes = {path: 0 if path in facts.uncounted else 1 for path in paths if path not in leaks}
    divided = partition(sizes, facts.links, facts.cap, progress)
    parts = [Part("", tuple(files)) for files in divided.parts]
    if leaks:
        parts.append(Part(LEAKS, tuple(sorted(leaks)), leak=True, name_is_fixed=True))
    if note := _unread_languages_note(paths):
        facts = replace(facts, notes=(*facts.notes, note))
    return SplitPlan(_renamed(parts, range(len(parts)), facts), facts, tuple(divided.cycles))


def _unread_languages_note(paths: Sequence[str]) -> str | None:
    files_by_suffix = Counter(filter(None, map(unread_code_suffix, paths)))
    if not files_by_suffix:
        return None
    suffixes = some([suffix for suffix, _ in files_by_suffix.most_common()], 4)
    files = count(files_by_suffix.total(), "file")
    return f"Imports are not read in {suffixes} files: {files} placed by history and folder."


def _renamed(parts: Sequence[Part], indexes: Iterable[int], facts: SplitFacts) -> tuple[Part, ...]:
    """The parts, with those at `indexes` named after their files unless their name is fixed."""
    to_name = [index for index in sorted(indexes) if not parts[index].name_is_fixed]
    candidates = {index: candidate_names(parts[index].files, facts.links_of) for index in to_name}
    names = choose_names([part.name for part in parts], candidates)
    renamed = list(parts)
    for index in to_name:
        renamed[index] = replace(parts[index], name=names[index])
    return tuple(renamed)


def _describe_link(link: Link, path: str) -> str:
    """The link, as seen from the file at either end."""
    return link.why if link.then == path else link.back


def _describe_ties(links: Iterable[Link]) -> list[str]:
    kinds = Counter(link.kind for link in links)
    ties = []
    if kinds["import"]:
        ties.append(count(kinds["import"], "import"))
    if kinds["symbol"]:
        ties.append(f"{count(kinds['symbol'], 'call')} by name")
    if kinds["test"]:
        ties.append(count(kinds["test"], "test with its subject", "tests with their subjects"))
    if kinds["lock"]:
        ties.append("a manifest with its lock file")
    if kinds["history"]:
        ties.append("shared history")
    return ties


def _short_folders(folders: Sequence[str]) -> list[str]:
    """Those that end alike are given in full."""
    endings = Counter(map(_short_folder, folders))
    return [f"{folder}/" if endings[_short_folder(folder)] > 1 else _short_folder(folder) for folder in folders]


def _short_folder(folder: str) -> str:
    """Its last two names."""
    if not folder:
        return "the top folder"
    return "/".join(folder.split("/")[-2:]) + "/"
