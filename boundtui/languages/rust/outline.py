"""What a Rust file imports and defines."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.outline import Import, Outline, Symbol, symbol_of
from boundtui.languages.syntax import line_of, nodes_of, text_of, texts_of, without_whitespace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ITEMS = frozenset(
    {
        "struct_item",
        "enum_item",
        "union_item",
        "trait_item",
        "type_item",
        "const_item",
        "static_item",
        "macro_definition",
    }
)
_FUNCTIONS = ("function_item", "function_signature_item")
_PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")
_MEMBER = re.compile(r"(?:\.|::)(\w+)")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//.*')
_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')


def read_outline(root: "SgNode") -> Outline:
    imports: list[Import] = []
    for node in nodes_of(root, "use_declaration", "mod_item"):
        imports += _module_declaration(node) if node.kind() == "mod_item" else _use_declaration(node)
    code_with_paths = list(_code_with_paths(root))
    members = set(texts_of(root, "field_identifier"))
    for _, text in code_with_paths:
        members.update(_MEMBER.findall(text))
    return Outline(
        imports=(*imports, *_qualified_paths(code_with_paths, imports)),
        symbols=tuple(_symbols(root)),
        names=texts_of(root, "identifier", "type_identifier"),
        members=frozenset(members),
    )


def _module_declaration(node: "SgNode") -> Iterator[Import]:
    """`mod name;` as an import. After a `#[path = "..."]`, its module is that file's path."""
    if node.field("body"):
        return
    previous = node.prev()
    attribute = _PATH_ATTRIBUTE.match(previous.text()) if previous else None
    module = attribute[1] if attribute else _relative_to_file(node, f"self::{text_of(node, 'name')}")
    yield Import(module, "", line_of(node), kind="mod")


def _use_declaration(node: "SgNode") -> Iterator[Import]:
    line = line_of(node)
    is_public = node.has(kind="visibility_modifier")
    for path, alias in _used_paths(node):
        if path.endswith("*"):
            yield Import(_relative_to_file(node, path.rstrip(":*")), "*", line, reexports=is_public)
        else:
            binds = alias or path.rpartition(":")[2]
            yield Import(_relative_to_file(node, path), "", line, binds=binds, reexports=is_public)


def _used_paths(declaration: "SgNode") -> Iterator[tuple[str, str]]:
    """Each whole path in a `use`, with its alias or an empty string."""
    argument = declaration.field("argument")
    stack = [("", argument)] if argument else []
    while stack:
        prefix, node = stack.pop()
        if node.kind() == "scoped_use_list":
            stack += [(f"{prefix}{text_of(node, 'path')}::", inner) for inner in node.field_children("list")]
        elif node.kind() == "use_list":
            stack += [(prefix, inner) for inner in node.named_children() if not inner.kind().endswith("comment")]
        else:
            alias = text_of(node, "alias")
            path = text_of(node, "path") if alias else node.text()
            yield without_whitespace(prefix + path).removesuffix("::self"), alias


def _code_with_paths(root: "SgNode") -> Iterator[tuple["SgNode", str]]:
    """Each whole `a::b` outside a `use`, and each macro's arguments, which are only tokens to the parser.

    Each comes with its text, without strings and comments.
    """
    for node in nodes_of(root, "scoped_identifier", "scoped_type_identifier", "token_tree"):
        parent = node.parent()
        parent_kind = parent.kind() if parent else ""
        if parent_kind != "token_tree" and not parent_kind.startswith(("scoped_", "use_")):
            yield node, _STRING_OR_COMMENT.sub("", node.text())


def _qualified_paths(code: Sequence[tuple["SgNode", str]], imports: Sequence[Import]) -> Iterator[Import]:
    """A path such as `cart::total` needs no `use`, but counts as an import. One that starts with a type does not."""
    modules_by_name = {imported.binds: imported.module for imported in imports if imported.binds}
    seen: set[str] = set()
    for node, text in code:
        for path in _PATH.findall(text):
            head, _, rest = path.partition("::")
            module = f"{modules_by_name[head]}::{rest}" if head in modules_by_name else _relative_to_file(node, path)
            if module not in seen and not head[0].isupper():
                seen.add(module)
                yield Import(module, "", line_of(node))


def _relative_to_file(node: "SgNode", path: str) -> str:
    """A path as the file's own module would spell it: inside `mod tests { }`, `super` is the file."""
    if not path.startswith(("self::", "super::")) and path not in ("self", "super"):
        return path
    inline_modules = [text_of(above, "name") for above in reversed(node.ancestors()) if above.kind() == "mod_item"]
    parts = path.removeprefix("self::").split("::")
    while inline_modules and parts and parts[0] == "super":
        inline_modules.pop()
        parts.pop(0)
    return "::".join(["self", *inline_modules, *parts])


def _symbols(root: "SgNode") -> Iterator[Symbol]:
    for item in root.named_children():
        kind = item.kind()
        if kind in _ITEMS or kind in _FUNCTIONS or (kind == "mod_item" and item.field("body")):
            yield symbol_of(item, text_of(item, "name"), callable=kind in _FUNCTIONS)
        if kind in ("impl_item", "trait_item"):
            yield from _methods(item)


def _methods(item: "SgNode") -> Iterator[Symbol]:
    """The functions of an `impl` or a trait."""
    body = item.field("body")
    if not body:
        return
    full_type = text_of(item, "type") or text_of(item, "name")
    owner = full_type.partition("<")[0].rpartition(":")[2] or "?"  # `Cart` for `shop::Cart<T>`
    for method in body.named_children():
        if method.kind() in _FUNCTIONS:
            yield symbol_of(method, text_of(method, "name"), owner=owner, callable=True)
