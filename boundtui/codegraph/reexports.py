"""Follows a name through the files that only re-export it, such as `__init__.py` and `index.ts`.

Wherever it is given, `among` limits the files that are parsed for their definitions; None is no limit.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping

from boundtui.codegraph.files import SourceFiles, is_among
from boundtui.codegraph.resolvers import Resolvers
from boundtui.languages.imports import ImportTarget
from boundtui.languages.outline import Import, Outline
from boundtui.languages.registry import has_readable_imports

# How many files are tried for one name.
_MOST_FOLLOWED = 200


class Reexports:
    """What each file re-exports, and from where."""

    def __init__(self, files: SourceFiles, resolvers: Resolvers) -> None:
        self._files = files
        self._resolvers = resolvers
        self._outlines: dict[str, Outline | None] = {}  # None for a file that re-exports nothing

    def load(self, paths: Iterable[str]) -> None:
        """Reads these files in one batch, which is much faster than one at a time."""
        unknown = [path for path in paths if path not in self._outlines]
        loaded: dict[str, Outline | None] = dict.fromkeys(unknown)
        for resolver, group in self._resolvers.group(filter(has_readable_imports, unknown)).items():
            if resolver.reexport_pattern is None:
                continue
            candidates = filter(resolver.may_reexport, group)
            for path, outline in self._files.outlines(candidates, resolver.reexport_pattern).items():
                if any(imported.reexports for imported in outline.imports):
                    loaded[path] = outline
        self._outlines.update(loaded)

    def is_only_an_index(self, path: str) -> bool:
        """Whether a file re-exports names, and has no function of its own."""
        outline = self._outline(path)
        return outline is not None and not any(symbol.callable for symbol in outline.symbols)

    def star_names(self, path: str, among: Collection[str] | None) -> frozenset[str]:
        """The names that a `*` import of the file brings in."""
        names = self._files.outline(path).defines if is_among(path, among) else frozenset()
        for imported in self._reexports_of(path):
            if imported.name == "*":
                for target in self._targets(path, imported):
                    names |= self._files.outline(target.path).defines
            else:
                names |= {imported.binds}
        return names

    def defined_name(self, target: ImportTarget, among: Collection[str] | None) -> str:
        """The name that the target has in its own file, which differs only for a default export."""
        if target.name == "default" and is_among(target.path, among):
            return self._files.outline(target.path).default_export or target.name
        return target.name

    def origins(self, target: ImportTarget, among: Collection[str] | None) -> list[ImportTarget]:
        """The chain of files that a re-exported name comes through, ending with the one that defines it."""
        return self._follow(target, among, seen=set())

    def reexported_names(
        self, paths: Collection[str], offered: Mapping[str, set[str]], origins: Collection[str]
    ) -> dict[str, set[str]]:
        """Those of `paths` that re-export an offered name or anything of `origins`, with the names that they give."""
        self.load(paths)
        reexported: dict[str, set[str]] = {}
        for path in paths:
            for imported, target in self._resolved_reexports(path):
                names = offered.get(target.path, set())
                if target.name == "*" and names:
                    reexported.setdefault(path, set()).update(names)
                elif imported.binds and (target.path in origins or target.name in names):
                    reexported.setdefault(path, set()).add(imported.binds)
        return reexported

    def _follow(
        self, target: ImportTarget, among: Collection[str] | None, seen: set[ImportTarget]
    ) -> list[ImportTarget]:
        outline = self._outline(target.path)
        if outline is None or target.name in outline.defines or target in seen or len(seen) > _MOST_FOLLOWED:
            return []
        seen.add(target)
        for imported in outline.imports:
            if imported.reexports and imported.binds == target.name:
                for source in self._targets(target.path, imported):
                    named = ImportTarget(source.path, self.defined_name(source, among))
                    return [named, *self._follow(source, among, seen)]
        return self._follow_stars(target, among, seen)

    def _follow_stars(
        self, target: ImportTarget, among: Collection[str] | None, seen: set[ImportTarget]
    ) -> list[ImportTarget]:
        """As `_follow`, for a name that can only have come by `export * from`."""
        sources = []
        for imported in self._reexports_of(target.path):
            if imported.name == "*":
                sources += [source.path for source in self._targets(target.path, imported)]
        self.load(sources)
        outlines = self._files.outlines(path for path in sources if is_among(path, among))
        for path in sources:
            source = ImportTarget(path, target.name)
            further = self._follow(source, among, seen)
            if further or (path in outlines and target.name in outlines[path].defines):
                return [source, *further]
        return []

    def _outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            self.load([path])
        return self._outlines[path]

    def _reexports_of(self, path: str) -> list[Import]:
        outline = self._outline(path)
        if outline is None:
            return []
        return [imported for imported in outline.imports if imported.reexports]

    def _resolved_reexports(self, path: str) -> Iterator[tuple[Import, ImportTarget]]:
        for imported in self._reexports_of(path):
            for target in self._targets(path, imported):
                yield imported, target

    def _targets(self, path: str, imported: Import) -> Iterable[ImportTarget]:
        return self._resolvers.of(path).resolve(path, imported, None)
