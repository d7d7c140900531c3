"""Which file uses which. Only the files asked about, and those that a text search points to, are parsed."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, get_args

from boundtui.codegraph.files import FileSource, ProgressCallback, SourceFiles, is_among, no_progress
from boundtui.codegraph.names import is_distinctive
from boundtui.codegraph.reexports import Reexports
from boundtui.codegraph.resolvers import Resolvers
from boundtui.languages.imports import ImportResolver, ImportTarget, any_of
from boundtui.languages.outline import Import, Outline, Symbol

# Surest first. "package" needs no import; "guess" is only the name of a method; the rest are kinds of import.
UseKind = Literal["import", "package", "lazy", "mod", "guess"]
_SUREST_FIRST = get_args(UseKind)
# How many rounds of re-exports the search for a file's users goes through.
_MOST_ROUNDS = 6

_ResolvedImports = list[tuple[Import, ImportTarget]]


@dataclass(frozen=True)
class Use:
    """`user` needs `names` from `used`. `through` is the file that re-exports them, if the use is not direct."""

    user: str
    used: str
    kind: UseKind
    names: frozenset[str] = frozenset()
    line: int = 0
    through: str = ""


class Codebase:
    """The import graph of one state of a repository, worked out as far as each question needs."""

    def __init__(self, source: FileSource, progress: ProgressCallback = no_progress) -> None:
        self.files = SourceFiles(source, progress)
        self._resolvers = Resolvers(self.files)
        self.reexports = Reexports(self.files, self._resolvers)

    def uses(self, paths: Iterable[str], among: Collection[str] | None = None) -> list[Use]:
        """What the paths use: everything in the repository, or only the files in `among`."""
        outlines = self.files.outlines(paths)
        resolved: dict[str, _ResolvedImports] = {}
        may_reexport: set[str] = set()
        for done, (path, outline) in enumerate(outlines.items()):
            self.files.progress("Following imports", done, len(outlines))
            resolved[path] = self._resolve_imports(path, outline, among)
            may_reexport.update(target.path for _, target in resolved[path] if target.name)
        self.reexports.load(may_reexport)
        uses = []
        for path, outline in outlines.items():
            merged = _one_for_each_file(self._uses_of(path, outline, resolved[path], among))
            uses += [use for use in merged if use.used != path and is_among(use.used, among)]
        return uses

    def consumers(self, paths: Collection[str], among: Collection[str] | None = None) -> list[Use]:
        """Who uses the paths: everyone in the repository, or only the files in `among`."""
        wanted = frozenset(paths)
        uses: list[Use] = []
        for resolver, group in self._resolvers.group(paths).items():
            uses += self._importers(resolver, group, wanted, among)
            # This takes a search for each file: worth it for the file in hand, not for a whole write set.
            if resolver.methods_in_any_file and len(wanted) == 1:
                uses += self._guessed_uses(group[0], among, known={use.user for use in uses})
        return sorted(uses, key=lambda use: (use.used, use.user))

    def method_callers(
        self, path: str, methods: Collection[Symbol], among: Collection[str] | None = None
    ) -> dict[str, frozenset[str]]:
        """The files that seem to call these methods of `path`, with the names that each calls."""
        owners = {symbol.name: symbol.owner for symbol in methods if symbol.owner and is_distinctive(symbol.name)}
        mentioning = self._search(self._resolvers.of(path), owners)
        candidates = sorted(other for other in mentioning if other != path and is_among(other, among))
        outlines = self.files.outlines(candidates, _any_word(owners))
        ambiguous = _methods_of_other_types(outlines.values(), owners)
        callers = {}
        for user, outline in outlines.items():
            # A method that another type has too counts only where its own type is mentioned.
            mentioned = outline.members & owners.keys()
            called = frozenset(name for name in mentioned if name not in ambiguous or owners[name] in outline.names)
            if called:
                callers[user] = called
        return callers

    def _resolve_imports(self, path: str, outline: Outline, among: Collection[str] | None) -> _ResolvedImports:
        resolver = self._resolvers.of(path)
        resolved = []
        for imported in outline.imports:
            resolved += [(imported, target) for target in resolver.resolve(path, imported, among)]
        return resolved

    def _uses_of(
        self, path: str, outline: Outline, resolved: _ResolvedImports, among: Collection[str] | None
    ) -> Iterator[Use]:
        for imported, target in resolved:
            taken = [ImportTarget(target.path, name) for name in self._names_taken(outline, target, among)]
            names = frozenset(self.reexports.defined_name(item, among) for item in taken)
            yield Use(path, target.path, imported.kind, names, line=imported.line)
            for item in taken:
                for origin in self.reexports.origins(item, among):
                    names = frozenset({origin.name} - {""})
                    yield Use(path, origin.path, imported.kind, names, line=imported.line, through=target.path)
        for target in self._resolvers.of(path).implicit_uses(path, outline, among):
            yield Use(path, target.path, "package", frozenset([target.name]))

    def _names_taken(self, user: Outline, target: ImportTarget, among: Collection[str] | None) -> Collection[str]:
        """The names that one import takes. For a `*`, those that the user mentions and does not define."""
        if target.name == "*":
            return (user.names - user.defines) & self.reexports.star_names(target.path, among)
        return [target.name] if target.name else []

    def _importers(
        self, resolver: ImportResolver, paths: list[str], wanted: frozenset[str], among: Collection[str] | None
    ) -> list[Use]:
        """The uses of `wanted` that are found by searching for `paths`, and then for the files that re-export them."""
        uses: dict[tuple[str, str], Use] = {}
        # For each file, the names under which it offers the code asked about.
        offered = {path: set(outline.defines) for path, outline in self.files.outlines(paths).items()}
        searched = paths
        for round_number in range(_MOST_ROUNDS):
            candidates, user_pattern = self._possible_users(resolver, searched)
            required = [user_pattern]
            if round_number > 0:
                # Most users of an index file take other names from it.
                required.append(_any_word(_all_offered(searched, offered)))
            users = self.files.outlines((path for path in candidates if is_among(path, among)), *required)
            for use in self.uses(users, wanted):
                uses[use.user, use.used] = use
            # Whoever imports a file that re-exports our names may use them, and never name our file.
            # Such a file need not be in `among` itself.
            reexported = self.reexports.reexported_names(list(users) if among is None else candidates, offered, wanted)
            searched = [path for path in reexported if path not in offered]
            offered = reexported | offered
            if not searched:
                break
        return list(uses.values())

    def _possible_users(self, resolver: ImportResolver, paths: list[str]) -> tuple[list[str], re.Pattern[str]]:
        """The files that may import one of the paths, and a pattern that matches the text of all that do."""
        words: set[str] = set()
        candidates: set[str] = set()
        for hints in map(resolver.search_hints, paths):
            words.update(word for word in hints.words if word)
            candidates.update(hints.paths)
        candidates.update(self._search(resolver, words))
        code = sorted(path for path in candidates if path.endswith(resolver.suffixes))
        return code, re.compile(resolver.user_pattern(paths, words))

    def _guessed_uses(self, path: str, among: Collection[str] | None, known: Collection[str]) -> list[Use]:
        callers = self.method_callers(path, self.files.outline(path).symbols, among)
        return [Use(user, path, "guess", names) for user, names in callers.items() if user not in known]

    def _search(self, resolver: ImportResolver, words: Collection[str]) -> set[str]:
        """The files of a language that may hold one of the words."""
        if not words:
            return set()
        self.files.progress("Searching for users", 0, 0)
        return set(self.files.search(words, resolver.suffixes))


def _any_word(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(words)}\b")


def _all_offered(paths: Iterable[str], offered: Mapping[str, set[str]]) -> set[str]:
    return set().union(*(offered[path] for path in paths))


def _methods_of_other_types(outlines: Iterable[Outline], owners: Mapping[str, str]) -> set[str]:
    """The names of the methods in these files that belong to another type than `owners` gives for them."""
    names: set[str] = set()
    for outline in outlines:
        for symbol in outline.symbols:
            if symbol.owner and symbol.owner != owners.get(symbol.name):
                names.add(symbol.name)
    return names


def _one_for_each_file(uses: Iterable[Use]) -> Iterator[Use]:
    """Of one user's uses of each file, the surest, with the names of them all."""
    by_used: dict[str, list[Use]] = {}
    for use in uses:
        by_used.setdefault(use.used, []).append(use)
    for _, group in sorted(by_used.items()):
        surest = min(group, key=lambda use: (_SUREST_FIRST.index(use.kind), bool(use.through), use.line))
        if len(group) > 1:
            surest = replace(surest, names=frozenset().union(*(use.names for use in group)))
        yield surest
