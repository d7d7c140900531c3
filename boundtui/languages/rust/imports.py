"""Rust: `mod`, `use` and qualified paths, within a crate and across the crates of a workspace."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.outline import Import, Outline, Symbol, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of
from boundtui.paths import folder_of, folders_above, join, name_of, nearest, stem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ITEMS = frozenset(
    {"struct_item", "enum_item", "union_item", "trait_item", "type_item", "const_item", "static_item"}
    | {"macro_definition"}
)
_FUNCTIONS = ("function_item", "function_signature_item")
_PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")
_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"|//.*')
_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')
_TARGET_FOLDERS = ("tests", "examples", "benches", "src/bin")


class RustImports(ImportResolver):
    forwarding = re.compile(r"\bpub(?:\([^)]*\))?\s+use\b")
    open_types = True

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._parents: dict[str, str | None] = {}

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        imports = [found for node in nodes_of(root, "use_declaration", "mod_item") for found in _imports(node)]
        bound = {imported.binds: imported.module for imported in imports if imported.binds}
        seen: set[str] = set()
        members = set(texts_of(root, "field_identifier"))
        for node in root.find_all(
            any=[{"kind": "scoped_identifier"}, {"kind": "scoped_type_identifier"}, {"kind": "token_tree"}]
        ):
            above = node.parent()
            if above and (above.kind() == "token_tree" or above.kind().startswith(("scoped_", "use_"))):
                continue
            # A macro's arguments are only tokens to the parser.
            text = _LITERAL.sub("", node.text())
            members.update(re.findall(r"(?:\.|::)(\w+)", text))
            for path in _PATH.findall(text):
                head, _, rest = path.partition("::")
                module = f"{bound[head]}::{rest}" if head in bound else _from_file(node, path)
                if module not in seen and not head[0].isupper():
                    seen.add(module)
                    imports.append(Import(module, "", line_of(node)))
        names = texts_of(root, "identifier", "type_identifier")
        return Outline(tuple(imports), tuple(_symbols(root)), names, frozenset(members))

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        if imported.kind == "mod" and imported.module.endswith(".rs"):
            named = posixpath.normpath(join(folder_of(path), imported.module))
            return [ImportTarget(named)] if named in self.files else []
        head, *rest = imported.module.lstrip(":").split("::")
        here: str | None = path
        if head == "crate":
            here = self._root(path)
        elif head in ("self", "super") or self._child(path, head):
            rest.insert(0, head)
        else:
            here = nearest(path, self._crates.get(head, ()))
        for part in rest:
            if here is None:
                break
            if part == "super":
                here = self._parent(here)
            elif child := self._child(here, part):
                here = child
            elif part != "self":
                return [ImportTarget(here, part)]
        return [ImportTarget(here, imported.name)] if here else []

    def leads(self, path: str) -> SearchHints:
        if self._is_root(path):
            names = [name for name, roots in self._crates.items() if path in roots]
            return SearchHints(names, self.files.under(folder_of(path)))
        return SearchHints([name_of(self._home(path))], self.files.under(self._home(path)))

    def worth(self, paths: Collection[str], words: Collection[str]) -> str:
        inner = "super|crate" if any(map(self._is_root, paths)) else "super"
        word = any_of(words)
        return rf"\b(?:{inner})::|\b{word}(?:::|\.rs\b)|\b(?:use|mod)\b[^;]*\b{word}\b"

    def _home(self, path: str) -> str:
        """The folder that holds a module's children."""
        return folder_of(path) if name_of(path) == "mod.rs" or self._is_root(path) else path.removesuffix(".rs")

    def _child(self, path: str, name: str) -> str | None:
        base = join(self._home(path), name)
        found = next((child for child in (f"{base}.rs", f"{base}/mod.rs") if child in self.files), None)
        return found if found != path else None

    def _is_root(self, path: str) -> bool:
        folder = folder_of(path)
        if name_of(path) in ("lib.rs", "main.rs") or path in self._libraries:
            return True
        if name_of(path) == "build.rs":
            return join(folder, "Cargo.toml") in self.files
        return name_of(path) != "mod.rs" and any(
            f"/{folder}".endswith(f"/{kind}") and join(folder[: -len(kind)].rstrip("/"), "Cargo.toml") in self.files
            for kind in _TARGET_FOLDERS
        )

    def _parent(self, path: str) -> str | None:
        if path not in self._parents:
            self._parents[path] = None if self._is_root(path) else self._find_parent(path)
        return self._parents[path]

    def _find_parent(self, path: str) -> str | None:
        home = self._home(path)
        for folder in folders_above(home):
            for module in (join(folder, "mod.rs"), f"{folder}.rs"):
                if module in self.files and module != path:
                    return module
            # A library and its programs share a folder: the module belongs to the one that declares it.
            roots = [other for other in self.files.inside(folder) if other.endswith(".rs") and self._is_root(other)]
            for root, outline in self.files.outlines(roots if len(roots) > 1 else ()).items():
                if any(found.kind == "mod" and found.module == f"self::{name_of(home)}" for found in outline.imports):
                    return root
            if roots:
                return min(roots, key=lambda root: stem_of(root) != "lib")
        return None

    def _root(self, path: str) -> str:
        while parent := self._parent(path):
            path = parent
        return path

    @cached_property
    def _libraries(self) -> frozenset[str]:
        return frozenset(root for roots in self._crates.values() for root in roots)

    @cached_property
    def _crates(self) -> dict[str, list[str]]:
        crates: dict[str, list[str]] = {}
        for path, text in self.files.settings(*self.files.named("Cargo.toml")).items():
            try:
                manifest = tomllib.loads(text)
            except (tomllib.TOMLDecodeError, RecursionError):
                continue
            library, package = (t if isinstance(t := manifest.get(key), dict) else {} for key in ("lib", "package"))
            root = posixpath.normpath(join(folder_of(path), str(library.get("path", "src/lib.rs"))))
            if (name := library.get("name") or package.get("name")) and root in self.files:
                crates.setdefault(str(name).replace("-", "_"), []).append(root)
        return crates


def _from_file(node: "SgNode", path: str) -> str:
    """A path as the file's own module would spell it: inside `mod tests { }`, `super` is the file."""
    if not path.startswith(("self::", "super::")) and path not in ("self", "super"):
        return path
    inline = [text_of(above, "name") for above in reversed(node.ancestors()) if above.kind() == "mod_item"]
    parts = path.removeprefix("self::").split("::")
    while inline and parts and parts[0] == "super":
        inline.pop()
        parts.pop(0)
    return "::".join(["self", *inline, *parts])


def _imports(node: "SgNode") -> Iterator[Import]:
    line = line_of(node)
    if node.kind() == "mod_item":
        if not node.field("body"):
            before = node.prev()
            named = _PATH_ATTRIBUTE.match(before.text()) if before else None
            yield Import(
                named[1] if named else _from_file(node, f"self::{text_of(node, 'name')}"), "", line, kind="mod"
            )
        return
    public = node.has(kind="visibility_modifier")
    stack = [("", argument)] if (argument := node.field("argument")) else []
    while stack:
        prefix, tree = stack.pop()
        if tree.kind() == "scoped_use_list":
            stack += [(f"{prefix}{text_of(tree, 'path')}::", inner) for inner in tree.field_children("list")]
        elif tree.kind() == "use_list":
            stack += [(prefix, inner) for inner in tree.named_children() if not inner.kind().endswith("comment")]
        else:
            alias = text_of(tree, "alias")
            path = "".join((prefix + (text_of(tree, "path") if alias else tree.text())).split()).removesuffix("::self")
            if path.endswith("*"):
                yield Import(_from_file(node, path.rstrip(":*")), "*", line, forwards=public)
            else:
                yield Import(_from_file(node, path), "", line, alias or path.rpartition(":")[2], forwards=public)


def _symbols(root: "SgNode") -> Iterator[Symbol]:
    for node in root.named_children():
        kind = node.kind()
        if kind in _ITEMS or kind in _FUNCTIONS or (kind == "mod_item" and node.field("body")):
            yield symbol_of(node, text_of(node, "name"), callable=kind in _FUNCTIONS)
        if kind in ("impl_item", "trait_item") and (body := node.field("body")):
            owner = (text_of(node, "type") or text_of(node, "name")).partition("<")[0].rpartition(":")[2] or "?"
            for method in body.named_children():
                if method.kind() in _FUNCTIONS:
                    yield symbol_of(method, text_of(method, "name"), owner=owner, callable=True)
