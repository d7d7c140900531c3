"""Which file uses which. Only the files asked about, and those that a text search points to, are parsed."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from boundtui.codegraph.files import FileSource, ProgressCallback, SourceFiles, no_progress
from boundtui.codegraph.names import is_distinctive
from boundtui.languages.imports import ImportResolver, ImportTarget, any_of
from boundtui.languages.outline import Import, Outline, Symbol
from boundtui.languages.registry import has_readable_imports, importing_language

# Surest first. "package" needs no import; "guess" is only the name of a method.
UseKind = Literal["import", "package", "lazy", "mod", "guess"]
_KINDS: tuple[UseKind, ...] = ("import", "package", "lazy", "mod", "guess")
_MOST_HOPS = 6


@dataclass(frozen=True)
class Use:
    """`user` needs `names` from `used`. `through` is the file that passes them on, if it is not direct."""

    user: str
    used: str
    kind: UseKind
    names: frozenset[str] = frozenset()
    line: int = 0
    through: str = ""


class Codebase:
    def __init__(self, source: FileSource, progress: ProgressCallback = no_progress) -> None:
        self.files = SourceFiles(source, progress)
        self._languages: dict[str, ImportResolver] = {}
        self._forwarders: dict[str, Outline | None] = {}

    def uses(self, paths: Iterable[str], among: Collection[str] | None = None) -> list[Use]:
        """What the paths use: everything in the repository, or only the files in `among`."""
        outlines = self.files.outlines(paths)
        direct: dict[str, list[tuple[Import, ImportTarget]]] = {}
        for done, (path, outline) in enumerate(outlines.items()):
            self.files.progress("Following imports", done, len(outlines))
            language = self._language(path)
            direct[path] = [(item, to) for item in outline.imports for to in language.resolve(path, item, among)]
        self._load_forwarders({to.path for found in direct.values() for _, to in found if to.name})
        return [
            use
            for path, outline in outlines.items()
            for use in _merged(self._uses(path, outline, direct[path], among))
            if use.used != path and (among is None or use.used in among)
        ]

    def consumers(self, paths: Collection[str], among: Collection[str] | None = None) -> list[Use]:
        """Who uses the paths: everyone in the repository, or only the files in `among`."""
        wanted = frozenset(paths)
        found: list[Use] = []
        for resolver, own in self._by_resolver(paths).items():
            found += self._consumers(resolver, own, wanted, among)
        return sorted(found, key=lambda use: (use.used, use.user))

    def method_callers(
        self, path: str, methods: Collection[Symbol], among: Collection[str] | None = None
    ) -> dict[str, frozenset[str]]:
        """Files that seem to call these methods of `path`. A name that another type has too needs the type in sight."""
        rare = {symbol.name: symbol.owner for symbol in methods if symbol.owner and is_distinctive(symbol.name)}
        candidates = self._holding(self._language(path), rare, among) - {path}
        outlines = self.files.outlines(sorted(candidates), re.compile(rf"\b{any_of(rare)}\b"))
        others = (symbol for outline in outlines.values() for symbol in outline.symbols)
        shared = {symbol.name for symbol in others if symbol.owner and symbol.owner != rare.get(symbol.name)}
        called = {
            user: frozenset(n for n in outline.members & rare.keys() if n not in shared or rare[n] in outline.names)
            for user, outline in outlines.items()
        }
        return {user: names for user, names in called.items() if names}

    def only_passes_on(self, path: str) -> bool:
        """An index of other files' names, with no function of its own."""
        self._load_forwarders([path])
        outline = self._forwarders[path]
        return outline is not None and not any(symbol.callable for symbol in outline.symbols)

    def _language(self, path: str) -> ImportResolver:
        language = importing_language(path)
        assert language and language.load_resolver
        if language.name not in self._languages:
            self._languages[language.name] = language.load_resolver()(self.files, language.suffixes)
        return self._languages[language.name]

    def _by_resolver(self, paths: Iterable[str]) -> dict[ImportResolver, list[str]]:
        groups: dict[ImportResolver, list[str]] = {}
        for path in filter(importing_language, paths):
            groups.setdefault(self._language(path), []).append(path)
        return groups

    def _uses(
        self, path: str, outline: Outline, direct: list[tuple[Import, ImportTarget]], among: Collection[str] | None
    ) -> Iterator[Use]:
        for item, target in direct:
            names: Collection[str] = [target.name] if target.name else []
            if target.name == "*":
                names = self._starred(outline, target.path, among)
            yield Use(
                path, target.path, item.kind, frozenset(self._real(target.path, n, among) for n in names), item.line
            )
            for name in names:
                for origin in self._origins(ImportTarget(target.path, name), among, set()):
                    yield Use(path, origin.path, item.kind, frozenset({origin.name} - {""}), item.line, target.path)
        for target in self._language(path).unimported(path, outline, among):
            yield Use(path, target.path, "package", frozenset([target.name]))

    def _starred(self, outline: Outline, path: str, among: Collection[str] | None) -> frozenset[str]:
        """The names that a file may be taking through a `*` import."""
        offered = self.files.outline(path).defines if among is None or path in among else frozenset()
        if forwarder := self._forwarders.get(path):
            for item in forwarder.imports:
                if item.forwards and item.name == "*":
                    for target in self._language(path).resolve(path, item, None):
                        offered |= self.files.outline(target.path).defines
                elif item.forwards:
                    offered |= {item.binds}
        return (outline.names - outline.defines) & offered

    def _real(self, path: str, name: str, among: Collection[str] | None) -> str:
        if name == "default" and (among is None or path in among):
            return self.files.outline(path).default or name
        return name

    def _origins(
        self, target: ImportTarget, among: Collection[str] | None, seen: set[ImportTarget]
    ) -> list[ImportTarget]:
        """The chain of files behind one that only passes a name on."""
        path, name = target
        self._load_forwarders([path])
        outline = self._forwarders[path]
        if outline is None or name in outline.defines or target in seen or len(seen) > 200:
            return []
        seen.add(target)
        language = self._language(path)
        for item in outline.imports:
            if item.forwards and item.binds == name:
                for inner in language.resolve(path, item, None):
                    real = ImportTarget(inner.path, self._real(inner.path, inner.name, among))
                    return [real, *self._origins(inner, among, seen)]
        stars = [item for item in outline.imports if item.forwards and item.name == "*"]
        sources = [inner.path for item in stars for inner in language.resolve(path, item, None)]
        self._load_forwarders(sources)
        defined = self.files.outlines(source for source in sources if among is None or source in among)
        for source in sources:
            behind = self._origins(ImportTarget(source, name), among, seen)
            if behind or (source in defined and name in defined[source].defines):
                return [ImportTarget(source, name), *behind]
        return []

    def _load_forwarders(self, paths: Iterable[str]) -> None:
        fresh = [path for path in paths if path not in self._forwarders]
        loaded: dict[str, Outline | None] = dict.fromkeys(fresh)
        for resolver, own in self._by_resolver(filter(has_readable_imports, fresh)).items():
            if resolver.forwarding is None:
                continue
            for path, outline in self.files.outlines(filter(resolver.may_forward, own), resolver.forwarding).items():
                if any(item.forwards for item in outline.imports):
                    loaded[path] = outline
        self._forwarders.update(loaded)

    def _consumers(
        self, language: ImportResolver, paths: list[str], wanted: frozenset[str], among: Collection[str] | None
    ) -> list[Use]:
        found: dict[tuple[str, str], Use] = {}
        # For each file, the names under which it offers the code asked about.
        offered = {path: set(outline.defines) for path, outline in self.files.outlines(paths).items()}
        frontier = paths
        for _ in range(_MOST_HOPS):
            leads = [language.leads(path) for path in frontier]
            words = {word for lead in leads for word in lead.words if word}
            candidates = self._holding(language, words, None) | {path for lead in leads for path in lead.paths}
            code = sorted(path for path in candidates if path.endswith(language.suffixes))
            names = {name for path in frontier for name in offered.get(path, ())}
            worth = [language.worth(frontier, words), *([] if frontier is paths else [rf"\b{any_of(names)}\b"])]
            users = self.files.outlines((p for p in code if among is None or p in among), *map(re.compile, worth))
            found.update(((use.user, use.used), use) for use in self.uses(users, wanted))
            # Whoever imports a file that passes our names on may use them, and never name our file.
            passed = self._passed_on(language, code if among is not None else list(users), offered, wanted)
            frontier = [path for path in passed if path not in offered]
            offered = passed | offered
            if not frontier:
                break
        # One search for each file: worth it for the file in hand, not for a whole write set.
        if language.open_types and len(wanted) == 1:
            for user, called in self.method_callers(paths[0], self.files.outline(paths[0]).symbols, among).items():
                found.setdefault((user, paths[0]), Use(user, paths[0], "guess", called))
        return list(found.values())

    def _passed_on(
        self, language: ImportResolver, paths: list[str], offered: dict[str, set[str]], origins: frozenset[str]
    ) -> dict[str, set[str]]:
        self._load_forwarders(paths)
        passed: dict[str, set[str]] = {}
        for path in paths:
            for item in outline.imports if (outline := self._forwarders[path]) else ():
                for target in language.resolve(path, item, None) if item.forwards else ():
                    names = offered.get(target.path, set())
                    if target.name == "*" and names:
                        passed.setdefault(path, set()).update(names)
                    elif item.binds and (target.path in origins or target.name in names):
                        passed.setdefault(path, set()).add(item.binds)
        return passed

    def _holding(self, language: ImportResolver, words: Collection[str], among: Collection[str] | None) -> set[str]:
        if not words:
            return set()
        self.files.progress("Searching for users", 0, 0)
        found = self.files.source.search(words, language.suffixes, False)
        return {path for path in found if among is None or path in among}


def _merged(uses: Iterable[Use]) -> Iterable[Use]:
    """One use for each pair of files: the surest, with all the names."""
    groups: dict[str, list[Use]] = {}
    for use in uses:
        groups.setdefault(use.used, []).append(use)
    for used, group in sorted(groups.items()):
        best = min(group, key=lambda use: (_KINDS.index(use.kind), bool(use.through), use.line))
        names = frozenset().union(*(use.names for use in group))
        yield Use(best.user, used, best.kind, names, best.line, best.through)
