"""Which JavaScript and TypeScript helpers and constants the `extend_tests` rule lets a frozen file gain."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, Member, quoted
from boundtui.languages.extension import (
    Arrival,
    ChangedFile,
    ValueSyntax,
    callee_in,
    hook,
    obeyed_name,
    picked_up,
    runs_at_load,
    users_of,
)
from boundtui.languages.javascript.declarations import (
    CALLBACK_KINDS,
    CALLED_MEMBERS,
    NEW_TEST_RULES,
    TRUSTED_NAMES,
    hoisting_objection,
    is_inert,
    read_test_call,
)
from boundtui.languages.javascript.names import HOOKS, TESTS_AND_GROUPS
from boundtui.languages.javascript.shadowing import SUFFIXES
from boundtui.languages.syntax import parse_as_written, parts, text_of, texts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTION_KINDS = ("function_declaration", "generator_function_declaration", "function_signature")
_TYPE_KINDS = ("interface_declaration", "type_alias_declaration")
_CLASS_KINDS = ("class_declaration", "abstract_class_declaration")
_VARIABLE_KINDS = ("lexical_declaration", "variable_declaration")
_RESERVED_NAMES = (*TESTS_AND_GROUPS, *HOOKS, *TRUSTED_NAMES, "vi", "jest", "expect", "module", "exports", "React")
_OBEYED_EXPORTS = r"mocha\w+|then|default|__esModule|(?:global)?(?:[sS]etup|[tT]eardown)"
# What a runner calls on a table, what `await` calls on a module, and the option that singles a test out.
_OBEYED_MEMBERS = rf"{CALLED_MEMBERS}|^\W?(?:every|some|forEach|map|flatMap|reduce|then|only)\W?$|^\["
_MODULE_MOCKS = r"(?:vi|jest)\.(?:mock|unstable_mockModule)"
_HOOK_CALL = rf"(?:(?:test\.)?(?:{'|'.join(HOOKS)})|{_MODULE_MOCKS})\b"


def _is_unsafe(raw: "SgNode") -> bool:
    kind = raw.kind()
    if text_of(raw, "function") == "JSON.stringify":  # its second argument is called
        return [argument.text() for argument in parts(raw.field("arguments"))[1:2]] not in (
            [],
            ["null"],
        ) or "..." in raw.text()
    if kind == "unary_expression":
        return text_of(raw, "operator") == "delete"
    if kind == "method_definition" and any(child.kind() in ("get", "set", "decorator") for child in raw.children()):
        return True
    if kind == "member_expression":
        return text_of(raw, "property") in ("only", "skip")
    if kind == "shorthand_property_identifier":
        return bool(re.search(_OBEYED_MEMBERS, raw.text()))
    key = text_of(raw, "name" if kind == "method_definition" else "key")
    is_plain_entry = kind == "pair" and key.strip("'\"") != "only" and _is_literal(raw.field("value"))
    if is_plain_entry and re.fullmatch(r"\[[\w.]+\]|\W?\w+\W?", key):
        return "__proto__" in key
    return bool(re.search(_OBEYED_MEMBERS, key))


def _is_literal(value: "SgNode | None") -> bool:
    return value is not None and value.kind() in ("string", "number", "array", "object", "false", "null")


VALUES = ValueSyntax(
    plain_kinds=(
        r"\w*identifier|number|(?:template_)?string\w*|escape_sequence|template_substitution|regex\w*|true|false|null"
        r"|undefined|array|object|pair|arguments|spread_element|computed_property_name|meta_property|optional_chain"
        r"|(?:member|subscript|binary|unary|ternary|parenthesized|as|satisfies|non_null)_expression|\w+_type|type_\w+"
        r"|property_signature|index_signature|formal_parameters|(?:required|optional)_parameter"
    ),
    closure_kinds=(*CALLBACK_KINDS, "generator_function", "method_definition", "function_declaration"),
    callee=callee_in({"call_expression": "function", "new_expression": "constructor"}),
    pure_imports=(
        r"(?:node\.)?(?:path(?:\.default|\.\*)?\.(?:join|resolve|dirname|basename)|url\.fileURLToPath"
        r"|os(?:\.default|\.\*)?\.tmpdir|util\.promisify|buffer\.Buffer\.from)"
        r"|(?:vitest\.vi|@jest/globals\.jest)\.(?:fn|mocked)|(?:vitest|@jest/globals)\.expect\.(?:any\w*|\w+ing)"
    ),
    pure_builtins=(
        r"Date|\w*Error|(?:Weak)?(?:Map|Set)|URL|RegExp|Symbol|BigInt|Uint8Array|Text(?:En|De)coder|Buffer\.from"
        r"|JSON\.stringify|Object\.(?:keys|values|entries)|String\.raw|process\.cwd|(?:vi|jest)\.(?:fn|mocked)"
        r"|expect\.(?:any\w*|\w+ing)"
    ),
    pure_methods=r'""(?:\.(?:repeat|trim\w*|padStart|padEnd)(?:\(\))?)+|newDate\(\)\.(?:toISOString|getTime)',
    is_unsafe=_is_unsafe,
)


def classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    """As for `new_tests`, with helpers, and loops that declare tests."""
    declaration = NEW_TEST_RULES.classify(raw, prefixes, scope)
    if declaration.kind in ("test", "group"):
        return _with_computed_title(raw, declaration)
    if declaration.kind != "other":
        return declaration
    if names := declared_names(_unexported(raw)):
        return Declaration("helper", names[0], names=names)
    if loop := loop_of_tests(raw):
        return _classify_loop(*loop)
    expression = parts(raw)[0] if raw.kind() == "expression_statement" else raw
    function = text_of(expression, "function")
    if function.removeprefix("test.") in HOOKS:
        return hook(function)
    if re.fullmatch(_MODULE_MOCKS, function):
        return Declaration("other", function, f"`{function}`, which replaces a module when the file is loaded")
    if expression.kind() == "assignment_expression" and text_of(expression, "left") == "module.exports":
        return Declaration("setting")
    return declaration


def _with_computed_title(raw: "SgNode", declaration: Declaration) -> Declaration:
    """Inside a loop, a title is put together from the row."""
    call = read_test_call(parts(raw)[0])
    if call is None or call.table is not None or not declaration.objection.endswith("while the file is collected"):
        return declaration
    is_plain = call.title.kind() not in CALLBACK_KINDS and is_inert(call.title)
    return replace(declaration, objection="") if is_plain else declaration


def _unexported(raw: "SgNode") -> "SgNode":
    is_named_export = raw.kind() == "export_statement" and [child.kind() for child in raw.children()][1:2] != [
        "default"
    ]
    declaration = raw.field("declaration") if is_named_export and len(parts(raw)) == 1 else None
    return declaration or raw


def declared_names(raw: "SgNode") -> list[str]:
    if raw.kind() in (*_FUNCTION_KINDS, *_TYPE_KINDS, *_CLASS_KINDS, "enum_declaration"):
        return [text_of(raw, "name")]
    if raw.kind() not in _VARIABLE_KINDS:
        return []
    patterns = filter(None, (declarator.field("name") for declarator in parts(raw)))
    return [name for pattern in patterns for name in names_in(pattern)]


def names_in(pattern: "SgNode") -> list[str]:
    return sorted(texts_of(pattern, "identifier", "shorthand_property_identifier_pattern"))


def loop_of_tests(statement: "SgNode") -> tuple["SgNode", "SgNode", "SgNode"] | None:
    """The variables, the rows and the body of a `for ... of` or a `.forEach` that declares tests."""
    variables, rows, body = statement.field("left"), statement.field("right"), statement.field("body")
    if statement.kind() == "expression_statement":
        call = parts(statement)[0]
        callee, arguments = call.field("function"), parts(call.field("arguments"))
        if not callee or text_of(callee, "property") != "forEach" or len(arguments) != 1:
            return None
        callback = arguments[0]
        variables = callback.field("parameters") or callback.field("parameter")
        rows, body = callee.field("object"), None if callback.field("name") else callback.field("body")
    elif statement.kind() != "for_in_statement" or text_of(statement, "kind") not in ("const", "let"):
        return None
    if not variables or not rows or not body or body.kind() != "statement_block":
        return None
    return (variables, rows, body) if any(map(_declares_tests, parts(body))) else None


def _declares_tests(statement: "SgNode") -> bool:
    is_call = statement.kind() == "expression_statement" and read_test_call(parts(statement)[0]) is not None
    return is_call or loop_of_tests(statement) is not None


def _classify_loop(variables: "SgNode", rows: "SgNode", body: "SgNode") -> Declaration:
    first = next(filter(_declares_tests, parts(body)))
    name = classify(first, (), ()).name
    if text_of(rows, "function") in ("Object.entries", "Object.keys", "Object.values"):
        rows = rows.field("arguments") or rows
    elif rows.find(kind="object", regex=r"forEach") and rows.kind() != "array":
        return Declaration("group", name, f"{quoted(rows.text())}, which poses as a table", body=body)
    is_plain = re.fullmatch(r"[\w\s,:(){}\[\]]*", variables.text()) and set(names_in(variables)).isdisjoint(
        _RESERVED_NAMES
    )
    objection = "" if is_plain and is_inert(rows) else "a loop whose heading can run code while the file is collected"
    return Declaration("group", f"each {name}", objection, body=body)


def helper_objection(arrival: Arrival, file: ChangedFile) -> str:
    member = arrival.member
    if member.kind == "setting":
        return _exports_objection(arrival, file)
    for name in member.declaration.names:
        if name in _RESERVED_NAMES or re.fullmatch(VALUES.pure_builtins, name) or name in ("Object", "JSON", "Buffer"):
            return obeyed_name(name)
        if member.raw.kind() == "export_statement" and (objection := _export_objection(name, file)):
            return objection
    declaration = _unexported(member.raw)
    if declaration.kind() in ("variable_declaration", *_FUNCTION_KINDS) and _is_in_a_loop(declaration):
        return f"`{member.name}`, a `var` or a function that reaches beyond its loop"
    return hoisting_objection(member.raw) or runs_at_load(member.name, _running_code(declaration, file))


def _is_in_a_loop(raw: "SgNode") -> bool:
    return raw.ancestors()[1].kind() == "for_in_statement" if len(raw.ancestors()) > 1 else False


def _export_objection(name: str, file: ChangedFile) -> str:
    if re.fullmatch(_OBEYED_EXPORTS, name):
        return obeyed_name(name)
    if not file.existed:
        return ""
    tests = file.files.test_code(*SUFFIXES)
    if file.is_test_file(file.path) and not any("export *" in text for text in tests.values()):
        tests = users_of(module_word(file.path), tests)
    return picked_up(name, tests, file.path)


def module_word(path: str) -> str:
    """The word that every import of the file holds."""
    return posixpath.basename(re.sub(r"(?:/index)?\.\w+$", "", path))


def _running_code(declaration: "SgNode", file: ChangedFile) -> "SgNode | None":
    kind = declaration.kind()
    evaluated: list[SgNode | None] = []
    if kind in _VARIABLE_KINDS:
        for declarator in parts(declaration):
            pattern = declarator.field("name") or declarator
            if "=" in pattern.text() or pattern.find(kind="computed_property_name"):
                return pattern
            evaluated.append(declarator.field("value"))
    elif kind == "enum_declaration":
        evaluated += [member.field("value") for member in parts(declaration.field("body"))]
    elif kind in _CLASS_KINDS:
        return _running_code_of_class(declaration)
    return next(filter(None, (file.running_code(raw) for raw in evaluated if raw)), None)


def _running_code_of_class(declaration: "SgNode") -> "SgNode | None":
    """A class runs its decorators, its bases, its computed names and all that is static."""
    for part in parts(declaration):
        if part.kind() == "decorator" or (part.kind() == "class_heritage" and re.search(r"[(`=\[]", part.text())):
            return part
    for member in parts(declaration.field("body")):
        name = text_of(member, "name") or text_of(member, "property")
        is_static = member.kind() == "class_static_block" or bool(re.match(r"(?:\w+\s+)?static\b", member.text()))
        is_plain_static = member.kind() == "method_definition" and not _is_unsafe(member)
        is_computed = name.startswith("[") and not re.fullmatch(r"\[Symbol\.\w+\]", name)
        if is_computed or (is_static and not is_plain_static) or re.search(r"(?:^|[(,]\s*)@\w", member.text()):
            return member
    return None


def _exports_objection(arrival: Arrival, file: ChangedFile) -> str:
    """For `module.exports = ...` in a new file."""
    statement = arrival.member.raw
    assignment = parts(statement)[0]
    value = assignment.field("right") or assignment
    names = texts_of(value, "property_identifier", "shorthand_property_identifier", "string_fragment")
    if arrival.scope or any(re.fullmatch(_OBEYED_EXPORTS, name) for name in names):
        return f"{quoted(statement.text())}, an export that a test runner obeys"
    return runs_at_load("module.exports", file.running_code(value))


def import_objection(member: Member, name: str, file: ChangedFile) -> str:
    module, _, export = member.declaration.bindings[name].rpartition(":")
    if name in (*HOOKS, "vi", "jest", "expect") and export not in (name, "default", "*"):
        return f"an import that gives the well-known name `{name}` to something else"
    if not file.existed and any(each.kind == "test" for each in file.members):
        return ""
    if re.search(r"(?i)(?:^|[/.-])(?:setup|register)(?:\.\w+)?$", module) or _sets_hooks(module, file):
        return f"an import of `{module}`, which may set hooks as it loads"
    return ""


def _sets_hooks(module: str, file: ChangedFile) -> bool:
    """Whether a file that the import could mean has a hook or a mock of its own, which the importer would get."""
    word = module_word(module if module.endswith(SUFFIXES) else f"{module}.js")
    for files in (file.files, file.changed_files):
        paths = files.matching(lambda path: word in path and path.endswith(SUFFIXES) and module_word(path) == word)
        for path, text in files.texts(paths).items():
            grammar = "typescript" if path.endswith("ts") else "tsx"
            statements = parts(parse_as_written(text, grammar)) if re.search(_HOOK_CALL, text) else []
            if path != file.path and any(map(_is_hook, statements)):
                return True
    return False


def _is_hook(statement: "SgNode") -> bool:
    return statement.kind() == "expression_statement" and bool(re.match(_HOOK_CALL, statement.text()))
