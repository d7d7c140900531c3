"""Which file a Java name means: by an import, a wildcard import or a qualified name, or in the same package."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, SearchHints
from boundtui.languages.java.outline import read_outline
from boundtui.languages.outline import Import, Outline
from boundtui.paths import folder_of, nearest, stem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class JavaImports(ImportResolver):
    """A class is looked for in the files that are named after it."""

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        return read_outline(root)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        # The name may go on past the class, to a nested class or a static member.
        parts = imported.module.split(".")
        while parts:
            name = parts.pop()
            if file := self._find_class(path, package=".".join(parts), name=name):
                return [ImportTarget(file, name)]
        if imported.name == "*":
            return self._classes_used(path, imported.module, self.files.outline(path))
        return []

    def implicit_uses(self, path: str, outline: Outline, among: Collection[str] | None) -> Iterable[ImportTarget]:
        return self._classes_used(path, outline.package, outline)

    def search_hints(self, path: str) -> SearchHints:
        return SearchHints(words=[stem_of(path)])

    def _classes_used(self, path: str, package: str, outline: Outline) -> list[ImportTarget]:
        """The classes of a package that a file mentions, without defining or importing them by name."""
        shadowed = outline.defines | outline.methods | {imported.binds for imported in outline.imports}
        targets = []
        for name in outline.names - shadowed:
            file = self._find_class(path, package, name) if name[:1].isupper() else None
            if file:
                targets.append(ImportTarget(file, name))
        return targets

    def _find_class(self, path: str, package: str, name: str) -> str | None:
        candidates = self.files.named(f"{name}.java")
        if not candidates:
            return None
        package_folder = "/" + package.replace(".", "/")
        matching = [file for file in candidates if package and f"/{folder_of(file)}".endswith(package_folder)]
        if not matching:
            # Folders mirror packages only by convention; the declaration decides.
            matching = [file for file, outline in self.files.outlines(candidates).items() if outline.package == package]
        return nearest(path, matching)
