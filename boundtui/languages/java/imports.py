"""Java: imports, static and wildcard ones too, qualified names, and classes of the same package."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, SearchHints
from boundtui.languages.outline import Import, Outline, Symbol, pairs_of, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of
from boundtui.paths import folder_of, nearest, stem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TYPES = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
)
_QUALIFIED = re.compile(r"(?:[a-z_]\w*\.)+[A-Z][\w$]*")


class JavaImports(ImportResolver):
    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        imports: list[Import] = []
        package = ""
        for node in nodes_of(root, "package_declaration", "import_declaration"):
            names = [child for child in node.named_children() if child.kind().endswith("identifier")]
            name = "".join(names[0].text().split()) if names else ""
            if node.kind() == "package_declaration":
                package = name
            elif node.has(kind="asterisk"):
                imports.append(Import(name, "*", line_of(node)))
            else:
                imports.append(Import(name, "", line_of(node), name.rpartition(".")[2]))
        for head, rests in pairs_of(root, "field_access", "scoped_type_identifier").items():
            qualified = {f"{head}.{rest}": line for rest, line in rests.items()}
            imports += [Import(name, "", line) for name, line in qualified.items() if _QUALIFIED.fullmatch(name)]
        members = {text_of(node, "name") for node in nodes_of(root, "method_invocation")}
        members.update(text.rpartition(":")[2].strip() for text in texts_of(root, "method_reference"))
        mentioned = texts_of(root, "identifier", "type_identifier")
        return Outline(tuple(imports), tuple(_symbols(root)), mentioned, frozenset(members), package)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        parts = imported.module.split(".")
        for size in range(len(parts), 0, -1):
            if found := self._find(path, ".".join(parts[: size - 1]), parts[size - 1]):
                return [ImportTarget(found, parts[size - 1])]
        return self._from_package(path, imported.module, self.files.outline(path)) if imported.name == "*" else []

    def unimported(self, path: str, outline: Outline, among: Collection[str] | None) -> Iterable[ImportTarget]:
        return self._from_package(path, outline.package, outline)

    def leads(self, path: str) -> SearchHints:
        return SearchHints([stem_of(path)])

    def _from_package(self, path: str, package: str, outline: Outline) -> list[ImportTarget]:
        shadowed = outline.defines | outline.methods | {imported.binds for imported in outline.imports}
        classes = (name for name in outline.names - shadowed if name[:1].isupper())
        return [ImportTarget(found, name) for name in classes if (found := self._find(path, package, name))]

    def _find(self, path: str, package: str, name: str) -> str | None:
        named = self.files.named(f"{name}.java")
        ending = "/" + package.replace(".", "/")
        by_folder = [other for other in named if package and f"/{folder_of(other)}".endswith(ending)]
        if by_folder or not named:
            return nearest(path, by_folder)
        # Folders mirror packages only by convention; the declaration decides.
        return nearest(path, (other for other, found in self.files.outlines(named).items() if found.package == package))


def _symbols(root: "SgNode") -> Iterator[Symbol]:
    for node in nodes_of(root, *_TYPES, "method_declaration", "constructor_declaration"):
        owner = next((text_of(above, "name") for above in node.ancestors() if above.kind() in _TYPES), "")
        yield symbol_of(node, text_of(node, "name"), owner=owner, callable=node.kind() not in _TYPES)
