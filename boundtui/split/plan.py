"""A proposal: named parts in merge order, why each file sits where it does, and the edits that a lead can make."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.codegraph.links import CHANGED, Link, module_name
from boundtui.errors import BoundError
from boundtui.languages.imports_registry import language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import folder_of, name_of, stem_of
from boundtui.split.atoms import Cycle
from boundtui.split.partition import PROSE, partition
from boundtui.text import count, some

LEAKS = "leaks"
_PLAIN_FOLDERS = frozenset({"", "src", "lib", "pkg", "internal", "main", "java", "app", "source"})
_UNPARSED = frozenset(
    """astro bash c cc clj cpp cs cxx dart elm erl ex exs fs groovy h hpp hs jl kt kts lua m ml mm nim php pl proto ps1
    r rb scala sh sol sql svelte swift tf vue zig""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Part:
    """`named` is set once a person chose the name; until then it follows the files."""

    name: str
    files: tuple[str, ...]
    leak: bool = False
    named: bool = False


@dataclass(frozen=True)
class SplitFacts:
    """All that is known about the files, whichever way they are divided.

    A renamed file goes by its new name, with the old one in `renamed`. `free` files do not count towards the cap.
    """

    cap: int
    links: Sequence[Link] = ()
    free: Collection[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)
    status: Mapping[str, str] = field(default_factory=dict)
    tests: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()
    finished: bool = False

    @cached_property
    def links_of(self) -> dict[str, list[Link]]:
        """Each file's links, in both directions, the weightiest first."""
        found: dict[str, list[Link]] = {}
        for link in sorted((link for link in self.links if link.weight), key=lambda link: -link.weight):
            found.setdefault(link.then, []).append(link)
            found.setdefault(link.first, []).append(link)
        return found


@dataclass(frozen=True)
class SplitPlan:
    parts: tuple[Part, ...]
    facts: SplitFacts
    cycles: tuple[Cycle, ...] = ()

    @cached_property
    def part_of(self) -> dict[str, int]:
        return {path: index for index, part in enumerate(self.parts) for path in part.files}

    @cached_property
    def backward(self) -> list[Link]:
        """Needs that point to a later part."""
        where = self.part_of
        return [link for link in self.facts.links if link.is_need and where[link.first] > where[link.then]]

    @cached_property
    def waiting(self) -> frozenset[str]:
        """The files that need a later part."""
        return frozenset(link.then for link in self.backward)

    @cached_property
    def _cycle_of(self) -> dict[str, Cycle]:
        return {path: cycle for cycle in self.cycles for path in cycle.files}

    def in_cycle(self, link: Link) -> bool:
        return link.first in self._cycle_of and self._cycle_of[link.first] is self._cycle_of.get(link.then)

    def size(self, index: int) -> int:
        return sum(path not in self.facts.free for path in self.parts[index].files)

    def over(self, index: int) -> int:
        """Leaks stay together however many they are: no cap makes them acceptable."""
        return 0 if self.parts[index].leak else max(0, self.size(index) - self.facts.cap)

    def require_within_cap(self) -> None:
        for index, part in enumerate(self.parts):
            if over := self.over(index):
                raise BoundError(
                    f"Part {index + 1}, {part.name}, is over the cap of {self.facts.cap} by {over}.",
                    "Move some of its files to another part.",
                )

    def paths(self, index: int) -> list[str]:
        """The part's files, with both names of those that are renamed."""
        files = self.parts[index].files
        return sorted({*files, *(self.facts.renamed[path] for path in files if path in self.facts.renamed)})

    def needs(self, index: int) -> dict[int, Link]:
        """The other parts that this one needs, each with its firmest reason."""
        found: dict[int, Link] = {}
        for path in self.parts[index].files:
            for link in self.facts.links_of.get(path, ()):
                other = self.part_of[link.first]
                if link.is_need and other != index and (other not in found or link.order > found[other].order):
                    found[other] = link
        return dict(sorted(found.items()))

    def tests(self, index: int) -> list[str]:
        return sorted({test for path in self.parts[index].files for test in self.facts.tests.get(path, ())})

    def why(self, path: str) -> str:
        """Why a file sits in its part."""
        index = self.part_of[path]
        if self.parts[index].leak:
            return "outside the write set"
        links = self.facts.links_of.get(path, ())
        for link in links:
            if self.part_of[link.first] == self.part_of[link.then]:
                return link.why if link.then == path else link.back
        if any(other != path and folder_of(other) == folder_of(path) for other in self.parts[index].files):
            return "same folder"
        for link in links:
            if link.is_need:
                other, words = (link.first, link.why) if link.then == path else (link.then, link.back)
                return f"{words} (part {self.part_of[other] + 1})"
        return "no tie to this part; placed where there was room"

    def about(self, path: str) -> str:
        """Why a file is there, and what is special about it."""
        old, status = self.facts.renamed.get(path), self.facts.status.get(path)
        special = [f"was {old}"] * bool(old) + [str(status)] * (status in ("deleted", "planned"))
        return "; ".join([self.why(path), *special, *["not counted"] * (path in self.facts.free)])

    def reason(self, index: int) -> str:
        part = self.parts[index]
        if part.leak:
            return "Changed outside the write set. Splitting does not make these acceptable."
        if len(part.files) < 2:
            return f"{name_of(part.files[0])}: {self.why(part.files[0])}." if part.files else "Empty."
        inside = {link for path in part.files for link in self.facts.links_of.get(path, ()) if link.then == path}
        kinds = Counter(link.kind for link in inside if self.part_of[link.first] == index)
        ties = [
            words
            for number, words in (
                (kinds["import"], count(kinds["import"], "import")),
                (kinds["symbol"], count(kinds["symbol"], "call") + " by name"),
                (kinds["test"], count(kinds["test"], "test with its subject", "tests with their subjects")),
                (kinds["lock"], "a manifest with its lock file"),
                (kinds["history"], "shared history"),
            )
            if number
        ]
        used = Counter(map(folder_of, part.files)).most_common()
        folders = ["/".join(folder.split("/")[-2:]) + "/" if folder else "the top folder" for folder, _ in used]
        return f"In {some(folders, 2)}" + (f"; held together by {', '.join(ties)}." if ties else "; grouped by folder.")

    def _cut_links(self, cycle: Cycle) -> list[Link]:
        return [link for link in self.backward if self._cycle_of.get(link.then) is cycle and self.in_cycle(link)]

    def cuts(self, cycle: Cycle) -> list[tuple[str, str]]:
        """Each file of the cycle that needs one in a later part, with that one."""
        return sorted({(link.then, link.first) for link in self._cut_links(cycle)})

    def cycle_report(self, cycle: Cycle) -> str:
        cut, pairs = self._cut_links(cycle), len(self.cuts(cycle))
        head = f"A cycle of imports has {count(len(cycle.files), 'file')}, more than the cap of {self.facts.cap}."
        if not cut:
            return head
        harmless = self.facts.finished and all(link.order < CHANGED for link in cut)
        tail = "none of them takes a new or changed name" if harmless else "those parts may work only together"
        return f"{head} It is cut at {count(pairs, 'import')}; {tail}."

    def warnings(self) -> list[str]:
        """Each part that needs a later one, outside the reported cycles."""
        found: dict[tuple[int, int], str] = {}
        for link in self.backward:
            early, late = self.part_of[link.then], self.part_of[link.first]
            if not self.in_cycle(link):
                what = "a leak" if self.parts[late].leak else f"the later part {late + 1}"
                found.setdefault((early, late), f"Part {early + 1} needs {what}: {link.then} {link.why}.")
        return [found[pair] for pair in sorted(found)]

    def moved(self, path: str, target: int) -> "SplitPlan":
        """The plan with a file in another part, and the parts reordered if that mends the order."""
        source = self.part_of[path]
        if self.parts[source].leak:
            raise BoundError("A leak stays with the leaks.", "Splitting never makes one acceptable.")
        if self.parts[target].leak:
            raise BoundError("That part is for leaks only.", "Choose another, or add a part.")
        parts = list(self.parts)
        parts[source] = replace(parts[source], files=tuple(other for other in parts[source].files if other != path))
        parts[target] = replace(parts[target], files=tuple(sorted([*parts[target].files, path])))
        return replace(self, parts=_named(parts, self.facts, only=(source, target)))._reordered()

    def with_new_part(self, index: int) -> "SplitPlan":
        parts = [*self.parts[:index], Part("", ()), *self.parts[index:]]
        return replace(self, parts=_named(parts, self.facts, only=(index,)))

    def with_name(self, index: int, name: str) -> "SplitPlan":
        if self.parts[index].leak:
            raise BoundError("The leaks keep their name.", "It warns whoever sees the branch.")
        if not (name := slug(name)):
            raise BoundError("A name needs a letter or a digit.", "Type another.")
        if name == LEAKS or any(part.name == name for at, part in enumerate(self.parts) if at != index):
            raise BoundError(f"The name {name} is taken.", "Type another.")
        part = replace(self.parts[index], name=name, named=True)
        return replace(self, parts=(*self.parts[:index], part, *self.parts[index + 1 :]))

    def without_empty_parts(self) -> "SplitPlan":
        return replace(self, parts=tuple(part for part in self.parts if part.files))

    def _reordered(self) -> "SplitPlan":
        import networkx as nx

        where = self.part_of

        def binding(link: Link) -> bool:
            return link.is_need and not self.in_cycle(link) and not self.parts[where[link.first]].leak

        if not any(map(binding, self.backward)):
            return self
        graph = nx.DiGraph()
        graph.add_nodes_from(range(len(self.parts)))
        pairs = {(where[link.first], where[link.then]) for link in self.facts.links if binding(link)}
        graph.add_edges_from(pair for pair in pairs if pair[0] != pair[1])
        if not nx.is_directed_acyclic_graph(graph):
            return self
        return replace(self, parts=tuple(self.parts[index] for index in nx.lexicographical_topological_sort(graph)))


def propose(
    paths: Sequence[str], facts: SplitFacts, leaks: Collection[str] = (), progress: ProgressCallback = no_progress
) -> SplitPlan:
    sizes = {path: int(path not in facts.free) for path in paths if path not in leaks}
    divided = partition(sizes, facts.links, facts.cap, progress)
    parts = [Part("", tuple(files)) for files in divided.parts]
    if leaks:
        parts.append(Part(LEAKS, tuple(sorted(leaks)), leak=True, named=True))
    unparsed = Counter(suffix for path in paths if (suffix := path.rpartition(".")[2].lower()) in _UNPARSED)
    if unparsed:
        kinds = some([f".{suffix}" for suffix, _ in unparsed.most_common()], 4)
        note = f"Imports are not read in {kinds} files: {count(unparsed.total(), 'file')} placed by history and folder."
        facts = replace(facts, notes=(*facts.notes, note))
    return SplitPlan(_named(parts, facts, only=range(len(parts))), facts, tuple(divided.cycles))


def slug(text: str, longest: int = 40) -> str:
    """Safe in a file name and in a branch name, on every system."""
    name = re.sub(r"[\W_]+", "-", text).strip("-")
    return name if len(name) <= longest else name[: longest + 1].rpartition("-")[0] or name[:longest]


def _named(parts: list[Part], facts: SplitFacts, only: Collection[int]) -> tuple[Part, ...]:
    fresh = [index for index in sorted(only) if not parts[index].named]
    choices = {index: _names_for(parts[index].files, facts) for index in fresh}
    shared = Counter(names[0] for names in choices.values())
    taken = {LEAKS} | {part.name for index, part in enumerate(parts) if index not in choices}
    repeats: Counter[str] = Counter()
    for index, names in choices.items():
        # A folder's name tells nothing when several parts are in that folder.
        options = names[1:] or names if shared[names[0]] > 1 else names
        name = parts[index].name if parts[index].name in names else next((n for n in options if n not in taken), "")
        while not name or name in taken:
            repeats[options[0]] += 1
            name = f"{options[0]}-{repeats[options[0]] + 1}"
        taken.add(name)
        parts[index] = replace(parts[index], name=name)
    return tuple(parts)


def _names_for(files: Sequence[str], facts: SplitFacts) -> list[str]:
    """Best first: the folder that holds most of the part, and then its most central files."""
    if not files:
        return ["new"]
    code = [path for path in files if not path.endswith(PROSE)]
    main = [path for path in code if language_of(path) and not is_test_code(path)] or code or list(files)
    own = frozenset(files)

    def pull(path: str) -> float:
        return -sum(link.weight for link in facts.links_of.get(path, ()) if link.first == path and link.then in own)

    names = [slug(module_name(path) or stem_of(path), 24) for path in sorted(main, key=pull)[:3]]
    folder, held = Counter(map(folder_of, main)).most_common(1)[0]
    if len(code) * 2 < len(files) and not any(language_of(path) and not is_test_code(path) for path in code):
        names.insert(0, "docs")
    elif held > 1 and held * 2 > len(main) and name_of(folder) not in _PLAIN_FOLDERS:
        names.insert(0, name_of(folder))
    return [name for name in dict.fromkeys(map(slug, names)) if name] or ["part"]
