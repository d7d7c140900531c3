"""What a Go file imports and defines."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.languages.outline import DottedNames, Import, Outline, Symbol, dotted_names, members_used, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SPECS = ("var_spec", "const_spec", "type_spec", "type_alias")
_LOCAL_DECLARATIONS = ("parameter_declaration", "variadic_parameter_declaration", "var_spec", "const_spec", "type_spec")


def read_outline(root: "SgNode") -> Outline:
    dotted = dotted_names(root, "selector_expression", "qualified_type")
    imports: list[Import] = []
    for spec in nodes_of(root, "import_spec"):
        imports += _imports(spec, dotted)
    symbols: list[Symbol] = []
    names: set[str] = set()
    package = ""
    for declaration in root.named_children():
        if declaration.kind() == "package_clause":
            package = declaration.text().split()[-1]
        elif declaration.kind() not in ("comment", "import_declaration"):
            symbols += _symbols(declaration)
            names |= _free_names(declaration)
    return Outline(
        imports=tuple(imports),
        symbols=tuple(symbols),
        names=frozenset(names),
        members=texts_of(root, "field_identifier"),
        package=package,
    )


def _imports(spec: "SgNode", dotted: DottedNames) -> list[Import]:
    """One import for each name that the file takes from the package."""
    module = text_of(spec, "path")[1:-1]
    alias = text_of(spec, "name")
    line = line_of(spec)
    if alias == ".":
        return [Import(module, "*", line)]
    package = alias or re.sub(r"/v\d+$", "", module).rpartition("/")[2]
    # With no use in sight (a blank import, or a package not named like its folder), all of it may be meant.
    names = members_used(dotted, package) or [""]
    return [Import(module, name, line) for name in names]


def _symbols(declaration: "SgNode") -> Iterator[Symbol]:
    name = text_of(declaration, "name")
    if declaration.kind() == "function_declaration":
        yield symbol_of(declaration, name, callable=True)
    elif declaration.kind() == "method_declaration":
        receiver = declaration.field("receiver")
        owner = receiver.find(kind="type_identifier") if receiver else None
        yield symbol_of(declaration, name, owner=owner.text() if owner else "?", callable=True)
    else:
        for child in declaration.named_children():
            for spec in (child, *child.named_children()):  # `var ( ... )` has a list between
                if spec.kind() in _SPECS:
                    yield from _spec_symbols(spec)


def _spec_symbols(spec: "SgNode") -> Iterator[Symbol]:
    """The variables, constants or type that a spec declares, and an interface's methods."""
    for name in spec.field_children("name"):
        if name.is_named():
            yield symbol_of(spec, name.text())
    declared_type = spec.field("type")
    if declared_type and declared_type.kind() == "interface_type":
        for method in declared_type.named_children():
            if method_name := text_of(method, "name"):
                yield symbol_of(method, method_name, owner=text_of(spec, "name"), callable=True)


def _free_names(declaration: "SgNode") -> set[str]:
    """The names that a declaration uses, less its own variables, field keys and other packages' types."""
    # Counted and subtracted: asking each name for its parent is quadratic in a generated table.
    used = Counter(name.text() for name in nodes_of(declaration, "identifier", "type_identifier"))
    used.subtract(text_of(qualified, "name") for qualified in nodes_of(declaration, "qualified_type"))
    for element in nodes_of(declaration, "keyed_element"):
        if key := element.child(0):
            used[key.text()] -= 1
    return {name for name, times in used.items() if times > 0} - _local_names(declaration)


def _local_names(declaration: "SgNode") -> set[str]:
    names: set[str] = set()
    for local in nodes_of(declaration, *_LOCAL_DECLARATIONS):
        names.update(name.text() for name in local.field_children("name"))
    for statement in nodes_of(declaration, "short_var_declaration", "range_clause"):
        names.update(name.strip() for name in text_of(statement, "left").split(","))
    return names
