"""Which Go declarations the `new_tests` rule lets a frozen file gain."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, ExitSyntax, NewTestRules, unnamed_binding
from boundtui.languages.go.cases import TEST_NAME
from boundtui.languages.go.shadowing import name_objection, package_name
from boundtui.languages.syntax import parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEST_PARAMETERS = r"\(\s*(?:\w+\s+)?\*\w+\.[TFB],?\s*\)"
_NO_PARAMETERS = r"\(\s*\)"
# A blank import, a dot import, and what is left of a path that ends in no name.
_NOT_A_NAME = r"\.?_?"
_DIRECTIVES = r"^//(?:go:|line |export )|^//\s*\+build|^/\*line |#cgo|#include"


def _classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() == "package_clause":
        return Declaration("preamble")
    if raw.kind() == "import_declaration":
        return _classify_imports(raw)
    if raw.kind() in ("function_declaration", "method_declaration"):
        return _classify_function(raw)
    return Declaration("other")


def _classify_imports(raw: "SgNode") -> Declaration:
    bindings = {}
    objection = ""
    for spec in raw.find_all(kind="import_spec"):
        origin = text_of(spec, "path")[1:-1]
        name = text_of(spec, "name") or package_name(origin)
        if re.fullmatch(_NOT_A_NAME, name):
            name = unnamed_binding(name, origin)
        bindings[name] = origin
        if origin == "C":
            objection = "a cgo import, which compiles the comment above it"
    blank = frozenset(name for name in bindings if name.startswith(unnamed_binding("_", "")))
    return Declaration("import", objection=objection, bindings=bindings, side_effect_bindings=blank)


def _classify_function(raw: "SgNode") -> Declaration:
    name = text_of(raw, "name")
    if not re.fullmatch(TEST_NAME, name):
        return Declaration("other", name, f"`{name}`, a hook or helper rather than a test")
    if raw.kind() == "method_declaration":
        if parts(raw.field("parameters")) or raw.field("result"):
            return Declaration("other", name, f"the method `{name}`, which is not a test")
        return Declaration("test", name)
    expected = _NO_PARAMETERS if name.startswith("Example") else _TEST_PARAMETERS
    if not re.fullmatch(expected, text_of(raw, "parameters")) or raw.field("result"):
        return Declaration("other", name, f"`{name}`, which does not have the signature of a test")
    return Declaration("test", name)


_SYSTEM_PACKAGES = ("syscall", "unix", "windows")
_SYSTEM_EXITS = ("Exit", "Exec", "ExitProcess", "SYS_EXIT", "SYS_EXIT_GROUP", "SYS_EXECVE")
_EXITS = ExitSyntax(
    ends=("os.Exit", *(f"{package}.{name}" for package in _SYSTEM_PACKAGES for name in _SYSTEM_EXITS)),
    signals=("syscall.Kill", "syscall.Tgkill", "unix.Kill", "unix.Tgkill"),
    import_kinds=("import_declaration",),
    argument_kinds=("argument_list",),
    assignments={
        "var_spec": ("name", "value"),
        "short_var_declaration": ("left", "right"),
        "assignment_statement": ("left", "right"),
        "method_declaration": ("name", "body"),
        "function_declaration": ("name", "body"),
    },
)

NEW_TEST_RULES = NewTestRules(classify=_classify, directives=_DIRECTIVES, exits=_EXITS, check_name=name_objection)
