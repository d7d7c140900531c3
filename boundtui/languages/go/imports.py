"""Go: packages by go.mod, and within a package the files that define the names used."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.outline import Import, Outline, Symbol, pairs_of, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of
from boundtui.paths import folder_of, join, nearest

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_DECLARING = ("parameter_declaration", "variadic_parameter_declaration", "var_spec", "const_spec", "type_spec")


class GoImports(ImportResolver):
    open_types = True

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._packages: dict[tuple[str, ...], dict[str, list[str]]] = {}
        self._folders: dict[tuple[str, str], str | None] = {}

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        dotted = pairs_of(root, "selector_expression", "qualified_type")
        imports = [found for node in nodes_of(root, "import_spec") for found in _imports(node, dotted)]
        symbols: list[Symbol] = []
        names: set[str] = set()
        package = ""
        for node in root.named_children():
            if node.kind() == "package_clause":
                package = node.text().split()[-1]
            elif node.kind() not in ("comment", "import_declaration"):
                symbols += _symbols(node)
                names |= _free_names(node)
        return Outline(tuple(imports), tuple(symbols), frozenset(names), texts_of(root, "field_identifier"), package)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        folder = self._folder(path, imported.module)
        if folder is None:
            return []
        sources = tuple(other for other in self._sources(folder, among) if not other.endswith("_test.go"))
        if not imported.name:
            return [ImportTarget(other) for other in sources]
        defined = self._defined(sources)
        names = self.files.outline(path).names if imported.name == "*" else [imported.name]
        return [ImportTarget(other, name) for name in names for other in defined.get(name, ())]

    def unimported(self, path: str, outline: Outline, among: Collection[str] | None) -> Iterable[ImportTarget]:
        defined = self._defined(self._sources(folder_of(path), among))
        for name in (outline.names - outline.defines) & defined.keys():
            for other in defined[name]:
                visible = path.endswith("_test.go") or not other.endswith("_test.go")
                if visible and self.files.outline(other).package == outline.package:
                    yield ImportTarget(other, name)

    def leads(self, path: str) -> SearchHints:
        folder = folder_of(path)
        own = [(root, module) for root, module in self._modules.items() if not root or path.startswith(root + "/")]
        words = [join(module, folder[len(root) :].strip("/")) + '"' for root, module in sorted(own)[-1:]]
        return SearchHints(() if path.endswith("_test.go") else words, self._sources(folder, None))

    def worth(self, paths: Collection[str], words: Collection[str]) -> str:
        names = {name for outline in self.files.outlines(paths).values() for name in outline.defines}
        return rf'\b{any_of(names)}\b|_\s+"{any_of(words)}'

    def _sources(self, folder: str, among: Collection[str] | None) -> tuple[str, ...]:
        return tuple(p for p in self.files.inside(folder) if (among is None or p in among) and p.endswith(".go"))

    def _defined(self, sources: tuple[str, ...]) -> dict[str, list[str]]:
        if sources not in self._packages:
            defined: dict[str, list[str]] = {}
            for path, outline in self.files.outlines(sources).items():
                for name in outline.defines - {"_", "init", "main"}:
                    defined.setdefault(name, []).append(path)
            self._packages[sources] = defined
        return self._packages[sources]

    def _folder(self, path: str, module: str) -> str | None:
        key = (folder_of(path), module)
        if key not in self._folders:
            options = [
                join(root, module[len(name) + 1 :]) + "/"
                for root, name in self._modules.items()
                if module == name or module.startswith(name + "/")
            ]
            best = nearest(path, (folder for folder in options if self.files.inside(folder[:-1])))
            self._folders[key] = best and best[:-1]
        return self._folders[key]

    @cached_property
    def _modules(self) -> dict[str, str]:
        texts = self.files.settings(*self.files.named("go.mod"))
        return {folder_of(path): found[1] for path, text in texts.items() if (found := _MODULE.search(text))}


def _imports(node: "SgNode", dotted: dict[str, dict[str, int]]) -> Iterator[Import]:
    module, alias, line = text_of(node, "path")[1:-1], text_of(node, "name"), line_of(node)
    last = re.sub(r"/v\d+$", "", module).rpartition("/")[2]
    used = {rest.partition(".")[0] for rest in dotted.get(alias or last, ())}
    # With no use in sight (a blank import, or a package not named like its folder), all of it may be meant.
    for name in ["*"] if alias == "." else sorted(used) or [""]:
        yield Import(module, name, line)


def _symbols(node: "SgNode") -> Iterator[Symbol]:
    if node.kind() == "function_declaration":
        yield symbol_of(node, text_of(node, "name"), callable=True)
    elif node.kind() == "method_declaration":
        receiver = node.field("receiver")
        owner = receiver.find(kind="type_identifier") if receiver else None
        yield symbol_of(node, text_of(node, "name"), owner=owner.text() if owner else "?", callable=True)
    else:
        children = node.named_children()
        for spec in [inner for child in children for inner in (child, *child.named_children())]:
            if spec.kind() in ("var_spec", "const_spec", "type_spec", "type_alias"):
                yield from (symbol_of(spec, name.text()) for name in spec.field_children("name") if name.is_named())
                if (shape := spec.field("type")) and shape.kind() == "interface_type":
                    for method in shape.named_children():
                        if name := text_of(method, "name"):
                            yield symbol_of(method, name, owner=text_of(spec, "name"), callable=True)


def _free_names(node: "SgNode") -> set[str]:
    """The names that a declaration uses, less its own variables, field keys and other packages' types."""
    # Counted and subtracted: asking each name for its parent is quadratic in a generated table.
    used = Counter(name.text() for name in nodes_of(node, "identifier", "type_identifier"))
    used.subtract(text_of(other, "name") for other in nodes_of(node, "qualified_type"))
    used.subtract(key.text() for pair in nodes_of(node, "keyed_element") if (key := pair.child(0)))
    local = {name.text() for spec in nodes_of(node, *_DECLARING) for name in spec.field_children("name")}
    for statement in nodes_of(node, "short_var_declaration", "range_clause"):
        local.update(name.strip() for name in text_of(statement, "left").split(","))
    return {name for name, times in used.items() if times > 0} - local
