"""Which file a Python import means: from any source root, relative, or re-exported by an `__init__.py`."""

import re
import sys
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.outline import Import, Outline
from boundtui.languages.python.outline import read_outline
from boundtui.paths import folder_of, folders_above, join, name_of, nearest, stem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "python")


class PythonImports(ImportResolver):
    """A "root" is a folder that would be on `sys.path`. Which those are is guessed from the layout."""

    reexport_pattern = re.compile(r"\bimport\b")

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._resolved: dict[tuple[str, str], ImportTarget | None] = {}

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        return read_outline(root)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        key = (folder_of(path), imported.module)
        if key not in self._resolved:
            self._resolved[key] = self._find(path, imported.module)
        target = self._resolved[key]
        return [ImportTarget(target.path, target.name or imported.name)] if target else []

    def may_reexport(self, path: str) -> bool:
        return _is_package(path)

    def search_hints(self, path: str) -> SearchHints:
        if _is_package(path):
            return SearchHints(words=[name_of(folder_of(path))], paths=self.files.under(folder_of(path)))
        return SearchHints(words=[stem_of(path)])

    def user_pattern(self, paths: Collection[str], words: Collection[str]) -> str:
        word = any_of(words)
        patterns = [
            rf"\b(?:from|import\w*)\b.*\b{word}\b",  # on an import's line
            rf"\b{word}\s*(?:[,)#\\]|as\b|$)",  # on a later line of its list
            rf"\.{word}\b",
        ]
        if any(map(_is_package, paths)):
            patterns.append(r"\bfrom\s*\.+\s*import\b")
        return "(?m)" + "|".join(patterns)

    def _find(self, path: str, module: str) -> ImportTarget | None:
        parts = [part for part in module.split(".") if part]
        dots = len(module) - len(module.lstrip("."))
        if dots:
            return self._find_relative(path, dots, parts)
        if not parts:
            return None
        # A script sees its own folder, and a test its root; neither is a package.
        own_roots = [folder for folder in folders_above(path) if self._may_be_root(folder)]
        if parts[0] in sys.stdlib_module_names:
            # Only a file beside a script can shadow the standard library.
            return self._find_under(own_roots[0], parts) if own_roots[0] == folder_of(path) else None
        for root in own_roots:
            if target := self._find_under(root, parts):
                return target
        return self._find_in_other_roots(path, parts)

    def _may_be_root(self, folder: str) -> bool:
        return not folder or join(folder, "__init__.py") not in self.files

    def _find_relative(self, path: str, dots: int, parts: list[str]) -> ImportTarget | None:
        above = list(folders_above(path))
        if dots > len(above):
            return None
        return self._find_under(above[dots - 1], parts, fewest_parts=0)

    def _find_in_other_roots(self, path: str, parts: list[str]) -> ImportTarget | None:
        targets = {}
        for root in self._roots_by_name.get(parts[0], ()):
            if target := self._find_under(root, parts):
                targets[target.path] = target
        # Namespace packages spread one name over several roots: a match of the whole name is the one meant.
        whole_matches = [target.path for target in targets.values() if not target.name]
        best = nearest(path, whole_matches or targets)
        return targets[best] if best else None

    def _find_under(self, root: str, parts: list[str], fewest_parts: int = 1) -> ImportTarget | None:
        """The file for the longest run of leading parts. The part after them is a name in that file."""
        for size in range(len(parts), fewest_parts - 1, -1):
            base = join(root, *parts[:size])
            modules = (f"{base}.py", f"{base}.pyi") if size else ()
            for candidate in (join(base, "__init__.py"), *modules, join(base, "__init__.pyi")):
                if candidate in self.files:
                    return ImportTarget(candidate, parts[size] if size < len(parts) else "")
        return None

    @cached_property
    def _roots_by_name(self) -> dict[str, list[str]]:
        """For each top-level package or module, the roots that hold it."""
        code = [path for path in self.files.paths if path.endswith(self.suffixes)]
        folders = _folders_holding(code)
        packages = {folder_of(path) for path in self.files.named("__init__.py")}
        source_roots = self._source_roots(folders) - packages
        roots: dict[str, list[str]] = {}
        for folder in sorted(folders - {""}):
            parent = folder_of(folder)
            is_outermost_package = folder in packages and parent not in packages
            if parent in source_roots or is_outermost_package:
                roots.setdefault(name_of(folder), []).append(parent)
        for path in code:
            if folder_of(path) in source_roots:
                roots.setdefault(stem_of(path), []).append(folder_of(path))
        return roots

    def _source_roots(self, folders: set[str]) -> set[str]:
        """Those of the folders that are the top of a project, or have a name such as `src`."""
        projects: set[str] = set()
        for name in _PROJECT_FILES:
            projects.update(map(folder_of, self.files.named(name)))
        return {folder for folder in folders if folder in projects or name_of(folder) in _SOURCE_FOLDERS}


def _is_package(path: str) -> bool:
    return stem_of(path) == "__init__"


def _folders_holding(paths: Iterable[str]) -> set[str]:
    """Every folder that holds one of the files, at any depth."""
    folders = set(map(folder_of, paths))
    for folder in list(folders):
        folders.update(folders_above(folder))
    return folders
