"""Which JavaScript and TypeScript statements the `new_tests` rule lets a frozen file gain."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, ExitSyntax, NewTestRules, disguised_import, quoted
from boundtui.languages.javascript.names import GROUPS, HOOKS, MARK_BY_FIRST_LETTER, TESTS_AND_GROUPS
from boundtui.languages.javascript.shadowing import file_objection
from boundtui.languages.javascript.shapes import SHAPES
from boundtui.languages.syntax import parts, text_of
from boundtui.languages.tree import Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode

CALLBACK_KINDS = ("arrow_function", "function_expression")
_SAFE_MODIFIERS = frozenset({"describe", "concurrent", "each", "for", "test"})
_SAFE_CONSTRUCTORS = ("Date", "Error", "Map", "Set", "URL")
# Besides the test functions, the names whose usual meaning this file relies on.
TRUSTED_NAMES = ("require", *_SAFE_CONSTRUCTORS)
_DATA_KINDS = re.compile(
    r"\w*identifier|number|(?:template_)?string\w*|escape_sequence|template_substitution|regex\w*"
    r"|true|false|null|undefined|array|object|pair|arguments|spread_element"
    r"|(?:member|binary|parenthesized|as)_expression|\w+_type|type_arguments"
)
# Members that are called when a value is converted or printed, as a row of a table is for its title.
CALLED_MEMBERS = r"\b(?:toString|valueOf|toJSON|inspect|toAsymmetricMatcher|__proto__)\b|\\"
# Jest and Vitest move these calls to the top of the file, even out of a test.
_HOISTED_CALLS = r"^(mock|unmock|hoisted|\w*[aA]utomock)$"
_DIRECTIVES = r"@(?:jest|vitest)-environment|@jsx|@ts-nocheck|@flow|^///|^<!--|^-->|(?:istanbul|[cv]8) ignore"


@dataclass(frozen=True)
class _TestCall:
    """A call that declares a test or a group, such as `it.concurrent.each(table)(title, callback, options)`."""

    function: str
    modifiers: Sequence[str]
    table: "SgNode | None"
    title: "SgNode"
    callback: "SgNode"
    options: Sequence["SgNode"]

    @property
    def is_group(self) -> bool:
        return self.function in GROUPS or "describe" in self.modifiers


def _classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() == "import_statement":
        return _classify_import(raw)
    if raw.kind() in ("lexical_declaration", "variable_declaration"):
        return _classify_variable(TreeBuilder(SHAPES).read(raw))
    expression = parts(raw)[0] if raw.kind() == "expression_statement" else raw
    if expression.kind() == "string":
        return Declaration("preamble", must_stay_first=expression.text()[1:].startswith("use "))  # "use strict"
    call = read_test_call(expression)
    if call is None:
        return Declaration("other")

    title = TreeBuilder(SHAPES).read(call.title)
    name = title.value if title.kind == "str" else title.key
    objection = _call_objection(raw, call, title)
    if not call.is_group:
        return Declaration("test", name, hoisting_objection(raw) or objection)
    body = call.callback.field("body")
    if not body or body.kind() != "statement_block":
        return Declaration("other")
    return Declaration("group", name, _parameter_objection(call.callback, name) or objection, body=body)


def read_test_call(expression: "SgNode") -> _TestCall | None:
    """The call's parts, or None if the expression does not declare a test or a group with one callback."""
    callee = expression.field("function") if expression.kind() == "call_expression" else None
    arguments = parts(expression.field("arguments"))
    callbacks = [argument for argument in arguments if argument.kind() in CALLBACK_KINDS]
    if not callee or len(callbacks) != 1 or len(arguments) < 2:
        return None
    table = callee.field("arguments") if callee.kind() == "call_expression" else None
    dotted_name = text_of(callee, "function") if table else callee.text()
    function, *modifiers = dotted_name.split(".")
    if function not in TESTS_AND_GROUPS or not set(modifiers).isdisjoint(HOOKS):
        return None
    options = [argument for argument in arguments[1:] if argument is not callbacks[0]]
    return _TestCall(function, modifiers, table, title=arguments[0], callback=callbacks[0], options=options)


def _call_objection(statement: "SgNode", call: _TestCall, title: Node) -> str:
    is_plain = call.function[0] not in MARK_BY_FIRST_LETTER and _SAFE_MODIFIERS.issuperset(call.modifiers)
    if not is_plain or not all(map(_is_timeout, call.options)):
        return f"{quoted(statement.text())}, whose modifiers or options can skip, single out or retry tests"
    if title.kind != "str" or not is_inert(call.title) or not _has_safe_table(call):
        return f"{quoted(statement.text())}, whose arguments can run code while the file is collected"
    return ""


def _has_safe_table(call: _TestCall) -> bool:
    """True if there is no table, or if it is plain data that is given to `.each` or `.for`."""
    if call.table is None:
        return True
    takes_table = bool(call.modifiers) and call.modifiers[-1] in ("each", "for")
    return takes_table and is_inert(call.table) and not _poses_as_array(call.table)


def _poses_as_array(raw: "SgNode") -> bool:
    """Whether the table may be an object literal, whose own `map` or `forEach` the runner would call."""
    if raw.kind() in ("array", "template_string"):
        parent = raw.parent()
        return parent is not None and parent.kind() == "member_expression"
    return raw.kind() == "object" or any(map(_poses_as_array, parts(raw)))


def is_inert(raw: "SgNode") -> bool:
    """Whether evaluating it, while the file is collected, can do nothing."""
    if raw.kind() in CALLBACK_KINDS:
        return True
    key = raw.text() if raw.kind() == "shorthand_property_identifier" else text_of(raw, "key")
    if re.search(CALLED_MEMBERS, key):
        return False
    builds_data = raw.kind() == "new_expression" and text_of(raw, "constructor") in _SAFE_CONSTRUCTORS
    negates = raw.kind() == "unary_expression" and text_of(raw, "operator") in ("-", "+", "!")
    if builds_data or negates or _DATA_KINDS.fullmatch(raw.kind()):
        return all(map(is_inert, parts(raw)))
    return False


def _is_timeout(option: "SgNode") -> bool:
    """Whether an argument only sets a timeout. Anything else may be options, and options can single a test out."""
    if option.kind() == "identifier":
        file_text = option.get_root().root().text()
        return bool(re.search(rf"(?m)^const {re.escape(option.text())} = [\d_ *]+;?$", file_text))
    return bool(re.fullmatch(r"[\d_ *]+|\{\s*timeout:\s*[\w *]+,?\s*\}", option.text()))


def hoisting_objection(test: "SgNode") -> str:
    hoisted = test.find(
        kind="member_expression",
        has={"field": "property", "regex": _HOISTED_CALLS},
        inside={"kind": "call_expression", "field": "function"},
    )
    return f"{quoted(hoisted.text())}, which replaces a module for the whole file" if hoisted else ""


def _parameter_objection(callback: "SgNode", group_name: str) -> str:
    """A group's callback runs while the file is collected, and its name and parameters are in scope in its tests."""
    if callback.field("name") or not re.fullmatch(r"[\w\s,:(){}]*", text_of(callback, "parameters")):
        return f"the block `{group_name}`, whose parameters can run code"
    parameters = re.findall(r"\w+", text_of(callback, "parameters") + text_of(callback, "parameter"))
    if any(name in TESTS_AND_GROUPS or name in TRUSTED_NAMES for name in parameters):
        return f"the block `{group_name}`, which gives a well-known name to something else"
    return ""


def _classify_import(raw: "SgNode") -> Declaration:
    module = text_of(raw, "source")[1:-1]
    bindings = {}
    for child in parts(raw):
        if child.kind() == "import_clause":
            for clause in parts(child):
                bindings.update(_bindings_of(clause, module))
        elif child.kind() == "import_require_clause":  # TypeScript's `import a = require("m")`
            module = text_of(child, "source")[1:-1]
            bindings[parts(child)[0].text()] = f"{module}:*"
    return _import_declaration(module, bindings)


def _bindings_of(clause: "SgNode", module: str) -> dict[str, str]:
    """The names that `{ a as b }`, `a` or `* as a` binds, each with its origin as `module:export`."""
    if clause.kind() == "named_imports":
        return {
            text_of(item, "alias") or text_of(item, "name"): f"{module}:{text_of(item, 'name')}"
            for item in parts(clause)
        }
    export = "default" if clause.kind() == "identifier" else "*"
    return {clause.text().split()[-1]: f"{module}:{export}"}


def _classify_variable(node: Node) -> Declaration:
    """`const a = require("m")` and `const { a, b } = require("m")` are imports. No other variable is allowed."""
    if node.kind != "assign":
        return Declaration("other")
    target, value = node.kids
    if not _is_plain_require(value):
        return Declaration("other")
    module = value.args[0].value
    if target.kind == "name":
        return _import_declaration(module, {target.value: f"{module}:*"})
    if target.kind == "seq" and all(kid.kind == "name" for kid in target.kids):
        return _import_declaration(module, {kid.value: f"{module}:{kid.value}" for kid in target.kids})
    return Declaration("other")


def _is_plain_require(value: Node) -> bool:
    if value.kind != "call" or value.kids[0].key != "require":
        return False
    return [argument.kind for argument in value.args] == ["str"]


def _import_declaration(module: str, bindings: Mapping[str, str]) -> Declaration:
    return Declaration("import", module, _import_objection(module, bindings), bindings=bindings)


def _import_objection(module: str, bindings: Mapping[str, str]) -> str:
    disguised = [name for name, origin in bindings.items() if _is_disguised(name, origin)]
    if disguised:
        return disguised_import(disguised[-1])
    if "".join(module.split()).lower().startswith("data:") or "\\" in module:
        return "an import that holds its own code"
    if not bindings:
        return f"an import of `{module}` that binds no name, and is there for its side effects"
    return ""


def _is_disguised(name: str, origin: str) -> bool:
    """Whether an import gives a trusted name to something else. A test function may come from any runner."""
    if name in TESTS_AND_GROUPS:
        export = origin.rpartition(":")[2]
        return export not in (name, "default", "*")
    return name in TRUSTED_NAMES


_EXITS = ExitSyntax(
    ends=("process.exit", "process.reallyExit", "process.abort", "process.execve", "Deno.exit"),
    signals=("process.kill", "process._kill", "Deno.kill"),
    same_object=("default",),
    lookups=r"require|import|importActual|requireActual|getBuiltinModule|Reflect\.get|eval|Function|runInThisContext",
    import_kinds=("import_statement",),
    argument_kinds=("arguments",),
    function_kinds=(*CALLBACK_KINDS, "function_declaration", "method_definition"),
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": ("left", "right"),
        "pair": ("key", "value"),
        "assignment_pattern": ("left", "right"),
        "required_parameter": ("pattern", "value"),
        "for_in_statement": ("left", "right"),
        "method_definition": ("name", "body"),
        "function_declaration": ("name", "body"),
    },
)

NEW_TEST_RULES = NewTestRules(classify=_classify, directives=_DIRECTIVES, exits=_EXITS, check_path=file_objection)
