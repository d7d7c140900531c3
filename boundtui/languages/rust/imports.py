"""Which file a Rust `mod`, `use` or qualified path means, within a crate and across the crates of a workspace."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of, table_in
from boundtui.languages.outline import Import, Outline
from boundtui.languages.rust.outline import read_outline
from boundtui.paths import folder_of, folders_above, join, name_of, nearest, stem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Beside a Cargo.toml, each file directly in one of these is a crate of its own.
_TARGET_FOLDERS = ("tests", "examples", "benches", "src/bin")


class RustImports(ImportResolver):
    """A module is known by its file. A "root" is the file at the top of a crate, such as lib.rs."""

    reexport_pattern = re.compile(r"\bpub(?:\([^)]*\))?\s+use\b")
    methods_in_any_file = True

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._parents: dict[str, str | None] = {}

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        return read_outline(root)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        if imported.kind == "mod" and imported.module.endswith(".rs"):  # from a `#[path]` attribute
            file = posixpath.normpath(join(folder_of(path), imported.module))
            return [ImportTarget(file)] if file in self.files else []
        head, *rest = imported.module.lstrip(":").split("::")
        if head == "crate":
            return self._follow(self._root_of(path), rest, imported.name)
        if head in ("self", "super") or self._child(path, head):
            return self._follow(path, [head, *rest], imported.name)
        library = nearest(path, self._libraries_by_name.get(head, ()))
        return self._follow(library, rest, imported.name)

    def search_hints(self, path: str) -> SearchHints:
        if self._is_root(path):
            crate_names = [name for name, roots in self._libraries_by_name.items() if path in roots]
            return SearchHints(words=crate_names, paths=self.files.under(folder_of(path)))
        folder = self._children_folder(path)
        return SearchHints(words=[name_of(folder)], paths=self.files.under(folder))

    def user_pattern(self, paths: Collection[str], words: Collection[str]) -> str:
        from_inside = "super|crate" if any(map(self._is_root, paths)) else "super"
        word = any_of(words)
        return rf"\b(?:{from_inside})::|\b{word}(?:::|\.rs\b)|\b(?:use|mod)\b[^;]*\b{word}\b"

    def _follow(self, module: str | None, parts: Sequence[str], name: str) -> list[ImportTarget]:
        """Follows a path from a module. The first part that is not a module is the name wanted, in place of `name`."""
        for part in parts:
            if module is None:
                break
            if part == "super":
                module = self._parent(module)
            elif child := self._child(module, part):
                module = child
            elif part != "self":
                return [ImportTarget(module, part)]
        return [ImportTarget(module, name)] if module else []

    def _children_folder(self, path: str) -> str:
        if name_of(path) == "mod.rs" or self._is_root(path):
            return folder_of(path)
        return path.removesuffix(".rs")

    def _child(self, path: str, name: str) -> str | None:
        base = join(self._children_folder(path), name)
        child = next((file for file in (f"{base}.rs", f"{base}/mod.rs") if file in self.files), None)
        return child if child != path else None

    def _is_root(self, path: str) -> bool:
        name = name_of(path)
        if name in ("lib.rs", "main.rs") or path in self._libraries:
            return True
        if name == "build.rs":
            return self._has_manifest(folder_of(path))
        return name != "mod.rs" and self._is_target_folder(folder_of(path))

    def _is_target_folder(self, folder: str) -> bool:
        for target in _TARGET_FOLDERS:
            if f"/{folder}".endswith(f"/{target}") and self._has_manifest(folder.removesuffix(target).rstrip("/")):
                return True
        return False

    def _has_manifest(self, folder: str) -> bool:
        return join(folder, "Cargo.toml") in self.files

    def _parent(self, path: str) -> str | None:
        if path not in self._parents:
            self._parents[path] = None if self._is_root(path) else self._find_parent(path)
        return self._parents[path]

    def _find_parent(self, path: str) -> str | None:
        own_folder = self._children_folder(path)
        for folder in folders_above(own_folder):
            for module in (join(folder, "mod.rs"), f"{folder}.rs"):
                if module in self.files and module != path:
                    return module
            roots = [file for file in self.files.inside(folder) if file.endswith(".rs") and self._is_root(file)]
            if roots:
                return self._declaring_root(roots, name_of(own_folder))
        return None

    def _declaring_root(self, roots: Sequence[str], name: str) -> str:
        """A library and its programs share a folder: a module belongs to whichever declares it, or else to lib.rs."""
        if len(roots) > 1:
            for root, outline in self.files.outlines(roots).items():
                if any(item.kind == "mod" and item.module == f"self::{name}" for item in outline.imports):
                    return root
        return next((root for root in roots if stem_of(root) == "lib"), roots[0])

    def _root_of(self, path: str) -> str:
        while parent := self._parent(path):
            path = parent
        return path

    @cached_property
    def _libraries(self) -> frozenset[str]:
        return frozenset().union(*self._libraries_by_name.values())

    @cached_property
    def _libraries_by_name(self) -> dict[str, list[str]]:
        """For each name by which a crate of the repository is imported, the roots of the crates that have it."""
        libraries: dict[str, list[str]] = {}
        for path, text in self.files.settings(*self.files.named("Cargo.toml")).items():
            try:
                manifest = tomllib.loads(text)
            except (tomllib.TOMLDecodeError, RecursionError):
                continue
            library = table_in(manifest, "lib")
            name = library.get("name") or table_in(manifest, "package").get("name")
            root = posixpath.normpath(join(folder_of(path), str(library.get("path", "src/lib.rs"))))
            if name and root in self.files:
                libraries.setdefault(str(name).replace("-", "_"), []).append(root)
        return libraries
