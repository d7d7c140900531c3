"""Which Rust items the `new_tests` rule lets a frozen file gain."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, ExitSyntax, NewTestRules, disguised_import, unnamed_binding
from boundtui.languages.rust.cases import TEST_ATTRIBUTES
from boundtui.languages.rust.shadowing import file_objection, name_objection
from boundtui.languages.syntax import parts, text_of, without_whitespace
from boundtui.languages.tree import brief

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SAFE_ATTRIBUTES = (
    r"(?:(?:tokio|async_std|actix_rt|actix_web|test_log|sqlx)::)?test|(?:rstest::)?rstest|case(?:::\w+)?|test_case"
    r"|should_panic|allow|expect|serial|timeout"
)
# The names in that list that an import could give to something else.
TRUSTED_NAMES = r"test|tokio|async_std|actix_rt|actix_web|test_log|sqlx|rstest|case|test_case|serial|timeout"
_SKIPPED_CASE = r"=>(?:ignore|inconclusive)"
# Attributes whose effect is global, even on an item inside a function.
_GLOBAL_ATTRIBUTES = r"no_mangle|export_name|link_section|macro_export|ctor|global_allocator|used"
# A doc comment with a code block, which `cargo test` runs.
_DIRECTIVES = r"^/[/*][/*!].*(?:```|~~~)"


def _classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    attributes = [without_whitespace(prefix.text()[2:-1]) for prefix in prefixes]  # the text inside `#[...]`
    if raw.kind() == "use_declaration":
        return _classify_use(raw, attributes)
    if raw.kind() == "mod_item" and raw.field("body"):
        return _classify_module(raw, attributes)
    if raw.kind() == "function_item":
        return _classify_function(raw, attributes)
    return Declaration("other")


def _classify_use(raw: "SgNode", attributes: Sequence[str]) -> Declaration:
    bindings = dict(_bindings_of(raw.field("argument"), prefix=""))
    is_private = raw.text().startswith("use")
    if not is_private or any(attribute != "cfg(test)" for attribute in attributes):
        return Declaration("other", objection="a `use` that is public or has an attribute", bindings=bindings)
    disguised = [name for name, origin in bindings.items() if _is_disguised(name, origin)]
    objection = disguised_import(disguised[0]) if disguised else ""
    return Declaration("import", objection=objection, bindings=bindings)


def _bindings_of(raw: "SgNode | None", prefix: str) -> Iterator[tuple[str, str]]:
    """Each name that part of a `use` binds, with its full path."""
    if raw is None:
        return
    if raw.kind() == "scoped_use_list":
        yield from _bindings_of(raw.field("list"), f"{prefix}{text_of(raw, 'path')}::")
    elif raw.kind() == "use_list":
        for item in parts(raw):
            yield from _bindings_of(item, prefix)
    else:
        path = text_of(raw, "path") if raw.field("alias") else raw.text()
        origin = (prefix + path).removesuffix("::self")
        name = text_of(raw, "alias") or origin.rpartition(":")[2]
        if name in ("*", "_", ""):
            name = unnamed_binding(name, origin)
        yield name, origin


def _is_disguised(name: str, origin: str) -> bool:
    """Whether a trusted name is bound to anything but itself, from a trusted crate."""
    if not re.fullmatch(TRUSTED_NAMES, name):
        return False
    return not re.fullmatch(rf"(?:(?:{TRUSTED_NAMES}|serial_test)::)?{name}", origin)


def _classify_module(raw: "SgNode", attributes: Sequence[str]) -> Declaration:
    unsafe = [attribute for attribute in attributes if attribute != "cfg(test)"]
    objection = f"{_quoted_attribute(unsafe[0])} on a module" if unsafe else ""
    return Declaration("group", text_of(raw, "name"), objection, body=raw.field("body"))


def _classify_function(raw: "SgNode", attributes: Sequence[str]) -> Declaration:
    name = text_of(raw, "name")
    if not any(path_of(attribute).rpartition(":")[2] in TEST_ATTRIBUTES for attribute in attributes):
        return Declaration("other", name, f"`{name}`, a fixture or helper rather than a test")
    for attribute in attributes:
        if not re.fullmatch(_SAFE_ATTRIBUTES, path_of(attribute)) or re.search(_SKIPPED_CASE, attribute):
            return Declaration("test", name, f"{_quoted_attribute(attribute)}, which can skip a test or run code")
    if holds_global_item(raw):
        objection = f"`{name}`, which holds an `impl` or an attribute that reaches beyond the test"
        return Declaration("test", name, objection)
    if declares_an_exit(raw):
        return Declaration("test", name, f"`{name}`, which can end the whole run through a function that it declares")
    return Declaration("test", name)


def path_of(attribute: str) -> str:
    """An attribute without its arguments: `tokio::test` for `tokio::test(flavor="multi_thread")`."""
    return re.split(r"[(=\[{]", attribute)[0]


def _quoted_attribute(attribute: str) -> str:
    return f"`#[{brief(attribute, 60)}]`"


def declares_an_exit(function: "SgNode") -> bool:
    """Whether it takes one from C, or may import one among a macro's arguments, which are not parsed."""
    if not re.search(r"extern|use\s", function.text()):  # spares most functions the search, which is slow
        return False
    found = function.find(
        any=[
            {"kind": "foreign_mod_item", "regex": r"\b(_?exit|_Exit|quick_exit|exec[lv]\w*|link_name)\b"},
            {"kind": "token_tree", "regex": r"[{;]\s*use\s[^;\"]*\b(process|libc|unistd|exit)\b"},
        ]
    )
    return found is not None


def holds_global_item(function: "SgNode") -> bool:
    """Whether a function holds something that takes effect outside it, whether or not it is called."""
    if not re.search(r"impl|macro_rules|include!|#\s*[!\[/]", function.text()):
        return False
    found = function.find(
        any=[
            {"kind": "impl_item"},
            {"kind": "macro_definition"},
            {"kind": "macro_invocation", "regex": r"^include!|\bimpl\b[^\"]*\bfor\b"},
            {"kind": "attribute", "regex": rf"\b({_GLOBAL_ATTRIBUTES})\b"},
        ]
    )
    return found is not None


_C_EXITS = ("exit", "_exit", "_Exit", "quick_exit", "execl", "execlp", "execv", "execve", "execvp", "raise")
_EXITS = ExitSyntax(
    ends=(
        *("process.exit", "process.abort", "Command.exec", "CommandExt.exec", "_exit", "_Exit", "quick_exit"),
        *(f"{module}.{name}" for module in ("libc", "unistd") for name in _C_EXITS),
    ),
    signals=("libc.kill", "signal.kill"),
    builders=("Command",),
    import_kinds=("use_declaration",),
    argument_kinds=("arguments", "token_tree"),
    assignments={
        "let_declaration": ("pattern", "value"),
        "const_item": ("name", "value"),
        "static_item": ("name", "value"),
        "extern_crate_declaration": ("alias", "name"),
        "macro_definition": ("name", ""),
        "function_item": ("name", "body"),
    },
)

NEW_TEST_RULES = NewTestRules(
    classify=_classify,
    directives=_DIRECTIVES,
    prefix_kinds=frozenset({"attribute_item"}),
    exits=_EXITS,
    check_name=name_objection,
    check_path=file_objection,
)
