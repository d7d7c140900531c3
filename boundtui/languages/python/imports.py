"""Python: absolute imports from any source root, relative imports, and names passed on by `__init__.py`."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.outline import Import, ImportKind, Outline, Symbol, pairs_of, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of
from boundtui.paths import folder_of, folders_above, join, name_of, nearest, stem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_BLOCKS = frozenset({"if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "block"})
_DYNAMIC = r"""^(importlib\.)?(import_module|__import__)\(\s*["'][\w.]+["']\s*\)$"""


class PythonImports(ImportResolver):
    forwarding = re.compile(r"\bimport\b")

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._found: dict[tuple[str, str], ImportTarget | None] = {}

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        dotted = pairs_of(root, "attribute")
        imports: list[Import] = []
        for node in nodes_of(root, "import_statement", "import_from_statement"):
            imports += _imports(node, dotted)
        for node in root.find_all(kind="call", regex=_DYNAMIC):
            imports.append(Import(re.split("[\"']", node.text())[1], "", line_of(node), kind="lazy"))
        members = frozenset(text_of(node, "attribute") for node in nodes_of(root, "attribute"))
        return Outline(tuple(imports), tuple(_symbols(root, "")), texts_of(root, "identifier"), members)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        key = (folder_of(path), imported.module)
        if key not in self._found:
            self._found[key] = self._find(path, imported.module)
        found = self._found[key]
        return [ImportTarget(found.path, found.name or imported.name)] if found else []

    def may_forward(self, path: str) -> bool:
        return stem_of(path) == "__init__"

    def leads(self, path: str) -> SearchHints:
        if stem_of(path) != "__init__":
            return SearchHints([stem_of(path)])
        return SearchHints([name_of(folder_of(path))], self.files.under(folder_of(path)))

    def worth(self, paths: Collection[str], words: Collection[str]) -> str:
        # The name is on an import's line, on a line of its own in a list, or follows a dot.
        word = any_of(words)
        relative = r"|\bfrom\s*\.+\s*import\b" if any(stem_of(path) == "__init__" for path in paths) else ""
        return rf"(?m)\b(?:from|import\w*)\b.*\b{word}\b|\b{word}\s*(?:[,)#\\]|as\b|$)|\.{word}\b{relative}"

    def _find(self, path: str, module: str) -> ImportTarget | None:
        parts = [part for part in module.split(".") if part]
        if dots := len(module) - len(module.lstrip(".")):
            above = list(folders_above(path))
            return self._descend(above[dots - 1], parts, least=0) if dots <= len(above) else None
        if not parts:
            return None
        # A script sees its own folder, and a test its root; neither is a package.
        own = [folder for folder in folders_above(path) if not folder or join(folder, "__init__.py") not in self.files]
        if parts[0] in sys.stdlib_module_names:
            return self._descend(own[0], parts) if own[0] == folder_of(path) else None
        for root in own:
            if found := self._descend(root, parts):
                return found
        options = {found.path: found for root in self._roots.get(parts[0], ()) if (found := self._descend(root, parts))}
        # Namespace packages spread one name over several roots: the deepest match is the one meant.
        best = nearest(path, [other for other, found in options.items() if not found.name] or options)
        return options[best] if best else None

    def _descend(self, root: str, parts: list[str], least: int = 1) -> ImportTarget | None:
        for size in range(len(parts), least - 1, -1):
            base = join(root, *parts[:size])
            modules = (f"{base}.py", f"{base}.pyi") if size else ()
            for candidate in (join(base, "__init__.py"), *modules, join(base, "__init__.pyi")):
                if candidate in self.files:
                    return ImportTarget(candidate, parts[size] if size < len(parts) else "")
        return None

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        """For each top-level name, the source roots that hold it."""
        roots: dict[str, list[str]] = {}
        projects = {folder_of(path) for name in _PROJECT_FILES for path in self.files.named(name)}
        code = [path for path in self.files.paths if path.endswith(self.suffixes)]
        folders = {above for folder in {folder_of(path) for path in code} for above in folders_above(folder + "/")}
        packages = {folder_of(path) for path in self.files.named("__init__.py")}
        sources = {f for f in folders if f in projects or name_of(f) in ("src", "lib", "python")} - packages
        for folder in sorted(folders - {""}):
            root = folder_of(folder)
            if root in sources or (folder in packages and root not in packages):
                roots.setdefault(name_of(folder), []).append(root)
        for path in code:
            if folder_of(path) in sources:
                roots.setdefault(stem_of(path), []).append(folder_of(path))
        return roots


def _imports(node: "SgNode", dotted: dict[str, dict[str, int]]) -> Iterator[Import]:
    line, kind = line_of(node), _kind(node)
    source = "".join(text_of(node, "module_name").split())
    prefix = source + "." if source.strip(".") else source
    if node.has(kind="wildcard_import"):
        yield Import(source, "*", line, kind=kind, forwards=True)
    for child in node.field_children("name"):
        alias = text_of(child, "alias")
        name = text_of(child, "name") if alias else child.text()
        binds = alias or name.partition(".")[0]
        yield Import(prefix + name, "", line, binds, kind, forwards=bool(source or alias))
        bound = prefix + (name if alias else binds)
        for rest in dotted.get(binds, ()):
            yield Import(f"{bound}.{rest}", "", line, kind=kind)


def _kind(node: "SgNode") -> ImportKind:
    for above in node.ancestors():
        kind = above.kind()
        if kind == "function_definition" or (kind == "if_statement" and "TYPE_CHECKING" in text_of(above, "condition")):
            return "lazy"
    return "import"


def _symbols(block: "SgNode", owner: str) -> Iterator[Symbol]:
    # A stack, not recursion: generated code nests deeper than Python's own limit.
    stack = [(node, owner) for node in reversed(block.named_children())]
    while stack:
        whole, owner = stack.pop()
        node = whole.field("definition") or whole
        kind = node.kind()
        if kind == "function_definition":
            yield symbol_of(whole, text_of(node, "name"), owner=owner, callable=True)
        elif kind == "class_definition":
            yield symbol_of(whole, text_of(node, "name"), owner=owner)
            if body := node.field("body"):
                stack.append((body, text_of(node, "name")))
        elif kind in _BLOCKS:
            stack += [(child, owner) for child in reversed(node.named_children())]
        elif not owner and kind in ("expression_statement", "assignment", "type_alias_statement"):
            first = node.child(0) if kind == "expression_statement" else node
            if first and first.kind() in ("assignment", "type_alias_statement"):
                names = (name.strip() for name in text_of(first, "left").split(","))
                yield from (symbol_of(node, name) for name in names if name.isidentifier())
