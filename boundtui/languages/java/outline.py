"""What a Java file imports and defines."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.languages.outline import Import, Outline, Symbol, dotted_names, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of, without_whitespace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TYPES = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
)
_QUALIFIED_CLASS = re.compile(r"(?:[a-z_]\w*\.)+[A-Z][\w$]*")


def read_outline(root: "SgNode") -> Outline:
    imports: list[Import] = []
    package = ""
    for declaration in nodes_of(root, "package_declaration", "import_declaration"):
        name = _declared_name(declaration)
        if declaration.kind() == "package_declaration":
            package = name
        elif declaration.has(kind="asterisk"):
            imports.append(Import(name, "*", line_of(declaration)))
        else:
            imports.append(Import(name, "", line_of(declaration), binds=name.rpartition(".")[2]))
    return Outline(
        imports=(*imports, *_qualified_classes(root)),
        symbols=tuple(_symbols(root)),
        names=texts_of(root, "identifier", "type_identifier"),
        members=_called_methods(root),
        package=package,
    )


def _declared_name(declaration: "SgNode") -> str:
    """The dotted name after `package` or `import`."""
    for child in declaration.named_children():
        if child.kind().endswith("identifier"):
            return without_whitespace(child.text())
    return ""


def _qualified_classes(root: "SgNode") -> Iterator[Import]:
    """A class that is written with its package needs no import, but counts as one."""
    for head, rests in dotted_names(root, "field_access", "scoped_type_identifier").items():
        for rest, line in rests.items():
            name = f"{head}.{rest}"
            if _QUALIFIED_CLASS.fullmatch(name):
                yield Import(name, "", line)


def _called_methods(root: "SgNode") -> frozenset[str]:
    called = [text_of(call, "name") for call in nodes_of(root, "method_invocation")]
    referenced = [text.rpartition(":")[2].strip() for text in texts_of(root, "method_reference")]
    return frozenset(called + referenced)


def _symbols(root: "SgNode") -> Iterator[Symbol]:
    for node in nodes_of(root, *_TYPES, "method_declaration", "constructor_declaration"):
        owner = next((text_of(above, "name") for above in node.ancestors() if above.kind() in _TYPES), "")
        yield symbol_of(node, text_of(node, "name"), owner=owner, callable=node.kind() not in _TYPES)
