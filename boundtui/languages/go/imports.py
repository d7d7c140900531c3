"""Which files a Go import means: the package by go.mod, and within a package the files that define the names used."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.languages.go.outline import read_outline
from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.outline import Import, Outline
from boundtui.paths import folder_of, join, nearest

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
# Names that many files may define, and none can use.
_UNUSABLE_NAMES = frozenset({"_", "init", "main"})


class GoImports(ImportResolver):
    """A package is a folder, and its files see each other's names without an import."""

    methods_in_any_file = True

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._definers_by_sources: dict[tuple[str, ...], dict[str, list[str]]] = {}
        self._package_folders: dict[tuple[str, str], str | None] = {}

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        return read_outline(root)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        folder = self._package_folder(path, imported.module)
        if folder is None:
            return []
        sources = tuple(source for source in self._sources(folder, among) if not _is_test(source))
        if not imported.name:
            return [ImportTarget(source) for source in sources]
        definers = self._definers(sources)
        names = self.files.outline(path).names if imported.name == "*" else [imported.name]
        targets = []
        for name in names:
            targets += [ImportTarget(definer, name) for definer in definers.get(name, ())]
        return targets

    def implicit_uses(self, path: str, outline: Outline, among: Collection[str] | None) -> Iterable[ImportTarget]:
        definers = self._definers(self._sources(folder_of(path), among))
        for name in (outline.names - outline.defines) & definers.keys():
            for definer in definers[name]:
                is_visible = _is_test(path) or not _is_test(definer)
                if is_visible and self.files.outline(definer).package == outline.package:
                    yield ImportTarget(definer, name)

    def search_hints(self, path: str) -> SearchHints:
        folder = folder_of(path)
        same_package = self._sources(folder, None)
        roots = [root for root in self._modules if not root or path.startswith(root + "/")]
        if not roots or _is_test(path):
            return SearchHints(paths=same_package)
        root = max(roots)  # the innermost
        import_path = join(self._modules[root], folder[len(root) :].strip("/"))
        return SearchHints(words=[import_path + '"'], paths=same_package)

    def user_pattern(self, paths: Collection[str], words: Collection[str]) -> str:
        # A user mentions a name that the files define, or has a blank import of their package.
        names: set[str] = set()
        for outline in self.files.outlines(paths).values():
            names |= outline.defines
        return rf'\b{any_of(names)}\b|_\s+"{any_of(words)}'

    def _sources(self, folder: str, among: Collection[str] | None) -> tuple[str, ...]:
        paths = self.files.inside(folder)
        return tuple(path for path in paths if (among is None or path in among) and path.endswith(self.suffixes))

    def _definers(self, sources: tuple[str, ...]) -> dict[str, list[str]]:
        """For each name, those of the sources that define it."""
        if sources not in self._definers_by_sources:
            definers: dict[str, list[str]] = {}
            for path, outline in self.files.outlines(sources).items():
                for name in outline.defines - _UNUSABLE_NAMES:
                    definers.setdefault(name, []).append(path)
            self._definers_by_sources[sources] = definers
        return self._definers_by_sources[sources]

    def _package_folder(self, path: str, import_path: str) -> str | None:
        key = (folder_of(path), import_path)
        if key not in self._package_folders:
            self._package_folders[key] = self._find_package_folder(path, import_path)
        return self._package_folders[key]

    def _find_package_folder(self, path: str, import_path: str) -> str | None:
        candidates = []
        for root, module in self._modules.items():
            if import_path == module or import_path.startswith(module + "/"):
                folder = join(root, import_path[len(module) + 1 :])
                if self.files.inside(folder):
                    candidates.append(folder + "/")  # `nearest` compares the folders above a path
        best = nearest(path, candidates)
        return None if best is None else best.removesuffix("/")

    @cached_property
    def _modules(self) -> dict[str, str]:
        """For each folder that has a go.mod, its module's path."""
        modules = {}
        for path, text in self.files.settings(*self.files.named("go.mod")).items():
            if line := _MODULE_LINE.search(text):
                modules[folder_of(path)] = line[1]
        return modules


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")
