"""JavaScript and TypeScript: `import`, `export from`, `require` and `import()`."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.javascript.specifiers import SpecifierResolver
from boundtui.languages.outline import Import, ImportKind, Outline, Symbol, pairs_of, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of
from boundtui.paths import folder_of, name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LOADER = r"^(require|import|require\.resolve|(jest|vi)\.(mock|doMock|requireActual|importActual))$"
_FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "function_signature", "method_definition"}
    | {"arrow_function", "function_expression", "generator_function", "method_signature", "abstract_method_signature"}
)
_EXPORTS = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_Dotted = dict[str, dict[str, int]]


class JavaScriptImports(ImportResolver):
    forwarding = re.compile(r"\bexport\s*(?:type\s*)?[{*]")

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._paths = SpecifierResolver(files, suffixes)

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        typed = grammar != "javascript"
        dotted = pairs_of(root, "member_expression", *(["nested_type_identifier"] if typed else []))
        imports: list[Import] = []
        symbols: list[Symbol] = []
        exported: list[tuple[str, str]] = []
        default = ""
        for node in root.named_children():
            if node.kind() == "import_statement" or node.field("source"):
                imports += _static_imports(node, dotted)
                continue
            inner = node.field("declaration") or node.field("value") if node.kind() == "export_statement" else node
            found = list(_symbols(inner)) if inner else []
            symbols += found
            if inner and re.match(r"export\s+default\b", node.text()):
                default = inner.text() if inner.kind() == "identifier" else text_of(inner, "name") or "default"
                if default == "default":
                    symbols.append(symbol_of(inner, default, callable=inner.kind() in _FUNCTIONS))
            elif not inner:
                exported += [_renaming(specifier) for specifier in nodes_of(node, "export_specifier")]
        bound = {imported.binds: imported for imported in imports}
        imports += [bound[name]._replace(binds=alias, forwards=True) for name, alias in exported if name in bound]
        for call in root.find_all(kind="call_expression", has={"field": "function", "regex": _LOADER}):
            imports += _loaded(call, dotted)
        names = texts_of(root, "identifier", "shorthand_property_identifier", *(["type_identifier"] if typed else []))
        members = texts_of(root, "property_identifier", "shorthand_property_identifier_pattern")
        return Outline(tuple(imports), tuple(symbols), names, members, default=default)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        found = self._paths.find(folder_of(path), imported.module)
        return [ImportTarget(found, imported.name)] if found else []

    def leads(self, path: str) -> SearchHints:
        stem = name_of(path).lstrip(".").partition(".")[0]
        aliases = self._paths.aliases_of(path)
        if stem != "index":
            return SearchHints([stem, *aliases])
        return SearchHints([name_of(folder_of(path)), *aliases], self.files.under(folder_of(path)))

    def worth(self, paths: Collection[str], words: Collection[str]) -> str:
        index = r"""|["'`][./]+(?:index[\w.]*)?["'`]""" if any(name_of(p).startswith("index.") for p in paths) else ""
        before, after = (
            r"""(?:/|(?:from|import|\()\s*["'`])\.?""",
            r"""(?:\.[\w.-]+|/(?:index[\w.]*)?)?(?:\?\w+)?["'`]""",
        )
        return before + any_of(words) + after + index


def _renaming(specifier: "SgNode") -> tuple[str, str]:
    name = text_of(specifier, "name")
    return name, text_of(specifier, "alias") or name


def _whole(module: str, binds: str, line: int, kind: ImportKind, dotted: _Dotted) -> Iterator[Import]:
    """A module bound to one name, and what is taken from it with a dot."""
    yield Import(module, "", line, binds, kind)
    for name in sorted({rest.partition(".")[0] for rest in dotted.get(binds, ())}):
        yield Import(module, name, line, kind=kind)


def _static_imports(node: "SgNode", dotted: _Dotted) -> Iterator[Import]:
    source = node.field("source") or node.find(kind="string")
    if not source:
        return
    module, line, forwards = source.text()[1:-1], line_of(node), node.kind() == "export_statement"
    kind: ImportKind = "lazy" if re.match(r"\w+\s+type\s*[{*\w]", node.text()) else "import"
    clauses = [child for child in node.named_children() if child.kind() not in ("string", "comment")]
    if not clauses:
        yield Import(module, "*" if forwards else "", line, kind=kind, forwards=forwards)
    for clause in [c for top in clauses for c in (top.named_children() if top.kind() == "import_clause" else [top])]:
        if clause.kind() == "identifier":
            yield Import(module, "default", line, clause.text(), kind)
        elif specifiers := nodes_of(clause, "import_specifier", "export_specifier"):
            for name, alias in map(_renaming, specifiers):
                yield Import(module, name, line, alias, kind, forwards)
        else:
            binds = clause.find(kind="identifier")
            first, *taken = _whole(module, binds.text() if binds else "", line, kind, dotted)
            yield first._replace(forwards=forwards)
            yield from taken


def _loaded(call: "SgNode", dotted: _Dotted) -> Iterator[Import]:
    arguments = call.field("arguments")
    first = next((node for node in arguments.named_children() if node.kind() != "comment"), None) if arguments else None
    if not first or first.kind() not in ("string", "template_string") or "${" in first.text():
        return
    module, line = first.text()[1:-1], line_of(call)
    kind: ImportKind = "import" if text_of(call, "function") == "require" else "lazy"
    above = call.parent()
    if above and above.kind() == "await_expression":
        above = above.parent()
    pattern = above.field("name") if above and above.kind() == "variable_declarator" else None
    if pattern and pattern.kind() == "object_pattern":
        for taken in pattern.named_children():
            name = text_of(taken, "key") or text_of(taken, "left") or taken.text()
            yield Import(module, name, line, text_of(taken, "value") or name, kind)
    elif above and above.kind() == "member_expression":
        yield Import(module, text_of(above, "property"), line, kind=kind)
    else:
        yield from _whole(module, pattern.text() if pattern else "", line, kind, dotted)


def _symbols(node: "SgNode") -> Iterator[Symbol]:
    kind = node.kind()
    if kind in ("lexical_declaration", "variable_declaration"):
        for declarator in node.named_children():
            name, value = declarator.field("name"), declarator.field("value")
            if name and name.kind() == "identifier" and not (value and value.text().startswith("require(")):
                yield symbol_of(declarator, name.text(), callable=bool(value and value.kind() in _FUNCTIONS))
    elif kind == "expression_statement":
        first = node.child(0)
        if first and (assigned := _EXPORTS.fullmatch(text_of(first, "left"))):
            value = first.field("right")
            yield symbol_of(node, assigned[1], callable=bool(value and value.kind() in _FUNCTIONS))
    elif title := text_of(node, "name"):
        yield symbol_of(node, title, callable=kind in _FUNCTIONS)
        if ("class" in kind or "interface" in kind) and (body := node.field("body")):
            for member in body.named_children():
                value = member.field("value")
                if (value or member).kind() in _FUNCTIONS:
                    called = text_of(member, "name") or text_of(member, "property")
                    yield symbol_of(member, called, owner=title, callable=True)
