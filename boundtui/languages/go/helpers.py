"""Which Go helpers, types and constants the `extend_tests` rule lets a frozen file gain."""

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration
from boundtui.languages.extension import (
    Arrival,
    ChangedFile,
    ValueSyntax,
    callee_in,
    hook,
    obeyed_name,
    occurrences,
    parent_of,
    runs_at_load,
    users_of,
)
from boundtui.languages.go.declarations import NEW_TEST_RULES
from boundtui.languages.syntax import nodes_of, parse_as_written, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SUITE_HOOKS = r"(?:Setup|TearDown)(?:Test|SubTest|Suite)|(?:Before|After)Test"  # testify's
_TYPES = r"any|bool|byte|rune|string|error|comparable|u?int\d*|uintptr|float\d+|complex\d*"
# A name of the package comes before these, in the source too.
_RESERVED_NAMES = (
    rf"init|main|TestMain|{_TYPES}|true|false|nil|iota|append|cap|clear|close|copy|delete|imag|len|make|max|min|new"
    r"|panic|print|println|real|recover"
)
_DECLARING_KINDS = ("short_var_declaration", "range_clause", "parameter_declaration", "var_spec", "const_spec")


def _is_unsafe(raw: "SgNode") -> bool:
    """Formatting calls an argument's `String` method, which for a variable of the package is before any test."""
    if raw.kind() == "call_expression" and re.search(r"\.(?:Errorf|Sprint\w*)$", text_of(raw, "function")):
        has_only_literals = all(
            re.search(r"(?:string|int|float)_literal", each.kind()) for each in parts(raw.field("arguments"))
        )
        return not has_only_literals and raw.ancestors()[-2].kind() == "var_declaration"
    return raw.kind() == "unary_expression" and text_of(raw, "operator") == "<-"


VALUES = ValueSyntax(
    plain_kinds=(
        r"\w*identifier|\w+_literal\w*|escape_sequence|true|false|nil|iota|literal_(?:value|element)|keyed_element"
        r"|(?:selector|index|slice|binary|unary|parenthesized|type_conversion|type_instantiation)_expression"
        r"|(?:expression|argument|parameter)_list|\w+_type|type_\w+|(?:field|parameter)_declaration\w*|method_elem"
    ),
    closure_kinds=("func_literal",),
    callee=callee_in({"call_expression": "function"}),
    pure_imports=(
        r"errors\.(?:New|Join)|fmt\.(?:Errorf|Sprint\w*)|regexp\.MustCompile|time\.(?:Date|Unix|Duration|Now)"
        r"|strings\.(?:Repeat|Join|NewReader|TrimSpace)|path(?:/filepath)?\.(?:Join|FromSlash)|context\.Background"
        r"|encoding/json\.RawMessage|net/http\.HandlerFunc|.*\.(?:To)?Ptr"
    ),
    pure_builtins=rf"{_TYPES}|make|new|len|\(\*[\w.]+\)",
    is_unsafe=_is_unsafe,
)


def classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    """As for `new_tests`, with every other function, method, type, constant and variable as a helper."""
    declaration = NEW_TEST_RULES.classify(raw, prefixes, scope)
    if declaration.kind != "other":
        return declaration
    if raw.kind() == "method_declaration":
        name = text_of(raw, "name")
        if re.fullmatch(_SUITE_HOOKS, name):
            return hook(name)
        return Declaration("helper", f"{_receiver_type(raw)}.{name}")
    specs = [raw] if raw.kind() == "function_declaration" else _specs_of(raw)
    names = [name.text() for spec in specs for name in spec.field_children("name") if name.is_named()]
    if not names:
        return declaration
    return Declaration("helper", names[0], names=[name for name in names if name != "_"])


def _specs_of(raw: "SgNode") -> list["SgNode"]:
    if raw.kind() not in ("var_declaration", "const_declaration", "type_declaration"):
        return []
    return [spec for part in parts(raw) for spec in (parts(part) if part.kind() == "var_spec_list" else [part])]


def _receiver_type(method: "SgNode") -> str:
    name = (method.field("receiver") or method).find(kind="type_identifier")
    return name.text() if name else ""


def helper_objection(arrival: Arrival, file: ChangedFile) -> str:
    member = arrival.member
    if member.raw.kind() == "method_declaration":
        return _method_objection(member.raw, member.name, file)
    for name in member.declaration.names:
        if re.fullmatch(_RESERVED_NAMES, name):
            return obeyed_name(name)
        if path := _old_user_of(name, file):
            return f"`{name}`, which `{path}` could pick up; give it another name"
    values = filter(None, (spec.field("value") for spec in _specs_of(member.raw)))
    return runs_at_load(member.name, next(filter(None, map(file.running_code, values)), None))


def _method_objection(method: "SgNode", name: str, file: ChangedFile) -> str:
    """A method can make an old type satisfy an interface, and so change what `Equal`, `Error` or a suite does."""
    receiver = _receiver_type(method)

    def defines_it(root: "SgNode") -> bool:
        specs = [spec for raw in parts(root) for spec in _specs_of(raw) if spec.kind() == "type_spec"]
        return any(text_of(spec, "name") == receiver for spec in specs)

    if defines_it(file.new_root) and not defines_it(file.old_root):
        return ""
    own_name = text_of(method, "name")
    if own_name.isascii() and own_name[0].islower() and not users_of(own_name, _package_of(file)):
        return ""  # only the package's own interfaces could ask for it
    return f"the method `{name}` to a type that is not new in this file, where old code can pick it up"


def _package_of(file: ChangedFile) -> dict[str, str]:
    """The text of the old files in the file's folder."""
    folder = posixpath.dirname(file.path)
    paths = file.files.matching(lambda path: path.endswith(".go") and posixpath.dirname(path) == folder)
    return file.files.texts(paths) | {file.path: file.old_root.text()}


def _old_user_of(name: str, file: ChangedFile) -> str:
    """An old file that would take the name from the package: its own, or one that imports it."""
    for path, text in users_of(name, _package_of(file)).items():
        uses = occurrences(name, parse_as_written(text, "go"))
        if path != file.path and not all(map(_is_local_or_member, uses)):
            return path
    if name[0].isupper() and not file.path.endswith("_test.go"):
        qualified = f"{posixpath.basename(posixpath.dirname(file.path))}.{name}"
        return min(users_of(qualified, file.files.test_code(".go")), default="")
    return ""


def _is_local_or_member(use: "SgNode") -> bool:
    outer = parent_of(use)
    if use.kind() not in ("identifier", "type_identifier") or outer.kind() == "qualified_type":
        # `package.Name` in the package's external tests may mean the new name
        package = text_of(outer, "operand") or text_of(outer, "package")
        clause = use.get_root().root().find(kind="package_identifier")
        return not clause or f"{package}_test" != clause.text()
    if outer.kind() == "literal_element" and parts(parent_of(outer))[0] == outer:
        return parent_of(outer).kind() == "keyed_element"
    functions = [raw for raw in use.ancestors() if raw.kind() in ("function_declaration", "method_declaration")]
    declarations = nodes_of(functions[0], *_DECLARING_KINDS, "type_spec") if functions else []
    targets = [target for raw in declarations for target in (*raw.field_children("name"), *parts(raw.field("left")))]
    return any(target.text() == use.text() for target in targets)
