"""What a Python file imports and defines."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.languages.outline import DottedNames, Import, ImportKind, Outline, Symbol, dotted_names, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of, without_whitespace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Statements inside which a definition still belongs to the module or class around them.
_BLOCKS = frozenset({"if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "block"})
_DYNAMIC_IMPORT = r"""^(importlib\.)?(import_module|__import__)\(\s*["'][\w.]+["']\s*\)$"""


def read_outline(root: "SgNode") -> Outline:
    dotted = dotted_names(root, "attribute")
    imports: list[Import] = []
    for statement in nodes_of(root, "import_statement", "import_from_statement"):
        imports += _imports(statement, dotted)
    for call in root.find_all(kind="call", regex=_DYNAMIC_IMPORT):
        module = re.split("[\"']", call.text())[1]
        imports.append(Import(module, "", line_of(call), kind="lazy"))
    return Outline(
        imports=tuple(imports),
        symbols=tuple(_symbols(root)),
        names=texts_of(root, "identifier"),
        members=frozenset(text_of(node, "attribute") for node in nodes_of(root, "attribute")),
    )


def _imports(statement: "SgNode", dotted: DottedNames) -> Iterator[Import]:
    """Each name as a whole dotted path: only the resolver can tell where the module ends."""
    line = line_of(statement)
    kind = _import_kind(statement)
    source = without_whitespace(text_of(statement, "module_name"))
    prefix = source + "." if source.strip(".") else source
    if statement.has(kind="wildcard_import"):
        yield Import(source, "*", line, kind=kind, reexports=True)
    for item in statement.field_children("name"):
        alias = text_of(item, "alias")
        name = text_of(item, "name") if alias else item.text()
        binds = alias or name.partition(".")[0]
        yield Import(prefix + name, "", line, binds=binds, kind=kind, reexports=bool(source or alias))
        # After `import shop`, a mention of `shop.cart.total` uses more than `shop/__init__.py`.
        bound_module = prefix + (name if alias else binds)
        for rest in dotted.get(binds, ()):
            yield Import(f"{bound_module}.{rest}", "", line, kind=kind)


def _import_kind(statement: "SgNode") -> ImportKind:
    for above in statement.ancestors():
        kind = above.kind()
        if kind == "function_definition" or (kind == "if_statement" and "TYPE_CHECKING" in text_of(above, "condition")):
            return "lazy"
    return "import"


def _symbols(root: "SgNode") -> Iterator[Symbol]:
    # A stack, not recursion: generated code nests deeper than Python's own limit.
    stack = [(statement, "") for statement in reversed(root.named_children())]
    while stack:
        statement, owner = stack.pop()
        definition = statement.field("definition") or statement
        kind = definition.kind()
        if kind == "function_definition":
            yield symbol_of(statement, text_of(definition, "name"), owner=owner, callable=True)
        elif kind == "class_definition":
            name = text_of(definition, "name")
            yield symbol_of(statement, name, owner=owner)
            if body := definition.field("body"):
                stack.append((body, name))
        elif kind in _BLOCKS:
            stack += [(child, owner) for child in reversed(definition.named_children())]
        elif not owner:
            yield from _assigned_symbols(definition)


def _assigned_symbols(statement: "SgNode") -> Iterator[Symbol]:
    assignment = statement.child(0) if statement.kind() == "expression_statement" else statement
    if assignment and assignment.kind() in ("assignment", "type_alias_statement"):
        for target in text_of(assignment, "left").split(","):
            if target.strip().isidentifier():
                yield symbol_of(statement, target.strip())
