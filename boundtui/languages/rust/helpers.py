"""Which Rust helpers, types and constants the `extend_tests` rule lets a frozen file gain."""

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, quoted
from boundtui.languages.extension import Arrival, ChangedFile, ValueSyntax, obeyed_name, occurrences, picked_up
from boundtui.languages.rust.declarations import (
    NEW_TEST_RULES,
    TRUSTED_NAMES,
    declares_an_exit,
    holds_global_item,
    path_of,
)
from boundtui.languages.syntax import COMMENTS, parts, text_of, without_whitespace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

DATA_FOLDERS = r"ui|fixtures?|testdata|compile[-_]fail"
_TYPE_KINDS = ("struct_item", "enum_item")
_HELPER_KINDS = ("function_item", "const_item", "static_item", "type_item", "mod_item", *_TYPE_KINDS)
_SAFE_ATTRIBUTES = r"derive|allow|expect|inline|must_use|track_caller|serde|repr|cfg|(?:rstest::)?fixture|async_trait"
_RESERVED_NAMES = rf"{TRUSTED_NAMES}|main|std|core|alloc|Some|None|Ok|Err|Vec|String|Box|Option|Result|drop|_"


def _callee(raw: "SgNode") -> str | None:
    """Among a macro's arguments nothing is parsed, and a call is a name with parentheses after it."""
    if raw.kind() == "call_expression":
        return text_of(raw, "function")
    if raw.kind() == "macro_invocation":
        return f"{text_of(raw, 'macro')}!"
    if raw.kind() != "token_tree" or (parent := raw.parent()) is None or parent.kind() != "token_tree":
        return None
    name = ""
    for earlier in raw.prev_all():
        if earlier.kind() not in ("identifier", "primitive_type", "::", ".", "!"):
            break
        name = earlier.text() + name
    is_call = name.endswith("!") or (raw.text().startswith("(") and name)
    return name if is_call and name != "!" else None


def _is_unsafe(raw: "SgNode") -> bool:
    """Among a macro's arguments, a block can hold any statement."""
    tokens = [child.text() for child in raw.children()] if raw.kind() == "token_tree" else []
    return not {";", "=", "unsafe", "return", "break", "impl", "?"}.isdisjoint(tokens) and tokens[0] != "["


VALUES = ValueSyntax(
    plain_kinds=(
        r"\w*identifier|\w+_literal|string_content|escape_sequence|self|super|crate|arguments|token_tree|\w+_type"
        r"|(?:array|tuple|unit|struct|field|reference|unary|binary|parenthesized|range|type_cast)_expression"
        r"|(?:\w+_)?field_initializer\w*|field_initializer\w*|type_arguments|generic_function|mutable_specifier"
    ),
    closure_kinds=("closure_expression",),
    callee=_callee,
    pure_imports=r"std\.(?:path\.Path(?:Buf)?\.(?:new|from)|time\.Duration\.from_\w+)|serde_json\.json!|.*\.[A-Z]\w*",
    pure_builtins=(
        r"(?:\w+::)*[A-Z]\w*|(?:String|Vec|Box)::(?:new|from)|(?:vec|format|concat|json)!"
        r"|[\w.]*\.(?:to_string|to_owned|into|clone|to_vec|as_bytes)"
    ),
    pure_methods=r'""(?:\.(?:to_string|to_owned|into|repeat|as_bytes|parse|unwrap)(?:\(\))?)+',
    is_unsafe=_is_unsafe,
)


def classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    """As for `new_tests`, with every other function, type, constant, `impl` and `mod name;` as a helper."""
    declaration = NEW_TEST_RULES.classify(raw, prefixes, scope)
    if declaration.kind == "other" and raw.kind() in _HELPER_KINDS:
        name = text_of(raw, "name")
        return Declaration("helper", name, names=[name.removeprefix("r#")])
    if raw.kind() == "impl_item":
        return Declaration("helper", " ".join(raw.text().partition("{")[0].split()))
    return declaration


def helper_objection(arrival: Arrival, file: ChangedFile) -> str:
    member = arrival.member
    for prefix in member.prefixes:
        if not re.fullmatch(_SAFE_ATTRIBUTES, path_of(without_whitespace(prefix.text()[2:-1]))):
            return f"{quoted(prefix.text())}, which can run code or reach beyond its item"
    items = parts(member.raw.field("body")) if member.raw.kind() == "impl_item" else [member.raw]
    if any(holds_global_item(item) or declares_an_exit(item) for item in items):
        return f"`{member.name}`, which holds an `impl` or an attribute that reaches beyond it"
    if member.raw.kind() == "impl_item":
        return _impl_objection(member.raw, member.name, file)
    name = member.declaration.names[0]
    if re.fullmatch(_RESERVED_NAMES, name):
        return obeyed_name(name)
    if member.raw.kind() == "function_item" and name[0].isupper():
        return f"the function `{name}`, which is named like a constructor"
    if member.raw.kind() == "mod_item" and (arrival.scope or re.fullmatch(DATA_FOLDERS, name)):
        return f"`mod {name}`, whose file may be one that is taken for data"
    if member.raw.kind() == "mod_item" and (old := _old_file_of_module(name, file)):
        return f"`mod {name}`, which would start to build the old `{old}`"
    if arrival.old_body is None:
        return ""
    if occurrences(name, arrival.old_body):
        return f"`{name}`, a name that the file already uses"
    return picked_up(name, _files_that_can_see(member.raw, file), file.path)


def _impl_objection(item: "SgNode", name: str, file: ChangedFile) -> str:
    """An `impl` holds wherever its type is used, so the type must be a new one from just beside it."""
    target = text_of(item, "type").partition("<")[0]
    siblings = [raw for raw in (*item.prev_all(), *item.next_all()) if raw.kind() not in COMMENTS]
    is_beside = any(raw.kind() in _TYPE_KINDS and text_of(raw, "name") == target for raw in siblings)
    parameters = item.field("type_parameters")
    is_new = is_beside and not occurrences(target, file.old_root)
    if is_new and not (parameters and occurrences(target, parameters)):
        return ""
    return f"{quoted(name)}, for a type that is not new here, where old code can pick it up"


def _old_file_of_module(name: str, file: ChangedFile) -> str:
    folder = posixpath.dirname(file.path)
    stem = file.path.removesuffix(".rs")
    paths = [posixpath.join(place, each) for place in (folder, stem) for each in (f"{name}.rs", f"{name}/mod.rs")]
    return min(file.files.paths.intersection(paths), default="")


def _files_that_can_see(item: "SgNode", file: ChangedFile) -> dict[str, str]:
    """Those of the file's own modules, and for a public item those that name the file's."""
    tests = file.files.test_code(".rs")
    module = posixpath.basename(file.path.removesuffix(".rs").removesuffix("/mod"))
    has_children = re.search(r"\bmod\s+\w+\s*;", file.old_root.text())
    folder = posixpath.dirname(file.path)
    return {
        path: text
        for path, text in tests.items()
        if (item.text().startswith("pub") and f"{module}::" in text)
        or (has_children and path.startswith(folder) and re.search(r"\b(?:super|crate)::(?:\{[^}]*)?\*", text))
    }
