"""What a JavaScript or TypeScript file imports and defines: `import`, `export`, `require` and `import()`."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.outline import (
    DottedNames,
    Import,
    ImportKind,
    Outline,
    Symbol,
    dotted_names,
    members_used,
    symbol_of,
)
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Functions that load the module that their first argument names.
_LOADERS = r"^(require|import|require\.resolve|(jest|vi)\.(mock|doMock|requireActual|importActual))$"
_FUNCTIONS = frozenset(
    {
        "abstract_method_signature",
        "arrow_function",
        "function_declaration",
        "function_expression",
        "function_signature",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
        "method_signature",
    }
)
_COMMONJS_EXPORT = re.compile(r"(?:module\.)?exports\.([\w$]+)")


def read_outline(root: "SgNode", grammar: str) -> Outline:
    name_kinds = ["identifier", "shorthand_property_identifier"]
    dotted_kinds = ["member_expression"]
    if grammar != "javascript":  # ast-grep refuses a kind that its grammar does not have
        name_kinds.append("type_identifier")
        dotted_kinds.append("nested_type_identifier")
    dotted = dotted_names(root, *dotted_kinds)

    imports: list[Import] = []
    symbols: list[Symbol] = []
    export_specifiers: list[SgNode] = []
    default_export = ""
    for statement in root.named_children():
        if statement.kind() == "import_statement" or statement.field("source"):
            imports += _static_imports(statement, dotted)
        elif declaration := _without_export(statement):
            symbols += _symbols(declaration)
            if re.match(r"export\s+default\b", statement.text()):
                default_export = _default_export_name(declaration)
                if default_export == "default":
                    symbols.append(symbol_of(declaration, "default", callable=_is_function(declaration)))
        else:
            export_specifiers += nodes_of(statement, "export_specifier")
    imports += _reexported(imports, export_specifiers)
    for call in root.find_all(kind="call_expression", has={"field": "function", "regex": _LOADERS}):
        imports += _loader_imports(call, dotted)
    return Outline(
        imports=tuple(imports),
        symbols=tuple(symbols),
        names=texts_of(root, *name_kinds),
        members=texts_of(root, "property_identifier", "shorthand_property_identifier_pattern"),
        default_export=default_export,
    )


def _without_export(statement: "SgNode") -> "SgNode | None":
    """What follows `export` or `export default`, or the statement itself. None for `export { a, b }`."""
    if statement.kind() == "export_statement":
        return statement.field("declaration") or statement.field("value")
    return statement


def _default_export_name(exported: "SgNode") -> str:
    """`default` for a value that has no name of its own."""
    if exported.kind() == "identifier":
        return exported.text()
    return text_of(exported, "name") or "default"


def _reexported(imports: Sequence[Import], export_specifiers: Sequence["SgNode"]) -> list[Import]:
    """The imports that an `export { a as b }` exports again."""
    by_name = {imported.binds: imported for imported in imports}
    exported = map(_name_and_alias, export_specifiers)
    return [by_name[name]._replace(binds=alias, reexports=True) for name, alias in exported if name in by_name]


def _name_and_alias(specifier: "SgNode") -> tuple[str, str]:
    name = text_of(specifier, "name")
    return name, text_of(specifier, "alias") or name


def _with_members_used(whole: Import, dotted: DottedNames) -> Iterator[Import]:
    """The import of a whole module under one name, and one for each member that is taken from that name."""
    yield whole
    for name in members_used(dotted, whole.binds):
        yield Import(whole.module, name, whole.line, kind=whole.kind)


def _static_imports(statement: "SgNode", dotted: DottedNames) -> Iterator[Import]:
    """The imports of an `import` or an `export ... from`."""
    source = statement.field("source") or statement.find(kind="string")
    if not source:
        return
    is_for_types = re.match(r"\w+\s+type\s*[{*\w]", statement.text())
    kind: ImportKind = "lazy" if is_for_types else "import"
    reexports = statement.kind() == "export_statement"
    whole = Import(source.text()[1:-1], "", line_of(statement), kind=kind, reexports=reexports)
    clauses = [child for child in statement.named_children() if child.kind() not in ("string", "comment")]
    if not clauses:  # `export * from "a"`, or `import "a"`
        yield whole._replace(name="*") if reexports else whole
    for clause in clauses:
        parts = clause.named_children() if clause.kind() == "import_clause" else [clause]
        for part in parts:
            yield from _clause_imports(part, whole, dotted)


def _clause_imports(clause: "SgNode", whole: Import, dotted: DottedNames) -> Iterator[Import]:
    """The imports of `a`, `{ a as b }` or `* as a`. `whole` is the import of the module itself."""
    if clause.kind() == "identifier":
        yield whole._replace(name="default", binds=clause.text(), reexports=False)
    elif specifiers := nodes_of(clause, "import_specifier", "export_specifier"):
        for name, alias in map(_name_and_alias, specifiers):
            yield whole._replace(name=name, binds=alias)
    else:
        namespace = clause.find(kind="identifier")
        yield from _with_members_used(whole._replace(binds=namespace.text() if namespace else ""), dotted)


def _loader_imports(call: "SgNode", dotted: DottedNames) -> Iterator[Import]:
    """The imports of a call such as `require("a")`, by what is done with its result."""
    module = _literal_module(call)
    if module is None:
        return
    kind: ImportKind = "import" if text_of(call, "function") == "require" else "lazy"
    whole = Import(module, "", line_of(call), kind=kind)
    parent = call.parent()
    if parent and parent.kind() == "await_expression":
        parent = parent.parent()
    if parent and parent.kind() == "member_expression":
        yield whole._replace(name=text_of(parent, "property"))
    elif parent and parent.kind() == "variable_declarator":
        yield from _assigned_imports(parent, whole, dotted)
    else:
        yield whole


def _literal_module(call: "SgNode") -> str | None:
    """The call's first argument, if that is a plain string."""
    arguments = call.field("arguments")
    if not arguments:
        return None
    first = next((node for node in arguments.named_children() if node.kind() != "comment"), None)
    if not first or first.kind() not in ("string", "template_string") or "${" in first.text():
        return None
    return first.text()[1:-1]


def _assigned_imports(declarator: "SgNode", whole: Import, dotted: DottedNames) -> Iterator[Import]:
    """The imports of `const a = require("m")` or `const { a, b: c, d = 1 } = require("m")`."""
    target = declarator.field("name")
    if target and target.kind() == "object_pattern":
        for entry in target.named_children():
            name = text_of(entry, "key") or text_of(entry, "left") or entry.text()
            yield whole._replace(name=name, binds=text_of(entry, "value") or name)
    else:
        yield from _with_members_used(whole._replace(binds=text_of(declarator, "name")), dotted)


def _symbols(declaration: "SgNode") -> Iterator[Symbol]:
    kind = declaration.kind()
    if kind in ("lexical_declaration", "variable_declaration"):
        yield from _variables(declaration)
    elif kind == "expression_statement":
        yield from _commonjs_export(declaration)
    elif name := text_of(declaration, "name"):
        yield symbol_of(declaration, name, callable=kind in _FUNCTIONS)
        body = declaration.field("body")
        if body and ("class" in kind or "interface" in kind):
            yield from _methods(body, owner=name)


def _variables(declaration: "SgNode") -> Iterator[Symbol]:
    for declarator in declaration.named_children():
        name = declarator.field("name")
        value = declarator.field("value")
        is_import = value and value.text().startswith("require(")
        if name and name.kind() == "identifier" and not is_import:
            yield symbol_of(declarator, name.text(), callable=_is_function(value))


def _commonjs_export(statement: "SgNode") -> Iterator[Symbol]:
    """What `exports.name = ...` defines."""
    assignment = statement.child(0)
    if not assignment:
        return
    if exported := _COMMONJS_EXPORT.fullmatch(text_of(assignment, "left")):
        yield symbol_of(statement, exported[1], callable=_is_function(assignment.field("right")))


def _methods(body: "SgNode", owner: str) -> Iterator[Symbol]:
    """A class's or an interface's methods, and its fields that hold functions."""
    for member in body.named_children():
        if _is_function(member.field("value") or member):
            name = text_of(member, "name") or text_of(member, "property")
            yield symbol_of(member, name, owner=owner, callable=True)


def _is_function(node: "SgNode | None") -> bool:
    return node is not None and node.kind() in _FUNCTIONS
