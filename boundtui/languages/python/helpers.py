"""Which Python helpers, constants and fixtures the `extend_tests` rule lets a frozen file gain."""

import builtins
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
    occurrences,
    picked_up,
    runs_at_load,
    users_of,
)
from boundtui.languages.python.declarations import (
    NEW_TEST_RULES,
    RUNNER_NAMES,
    TRUSTED_NAMES,
    is_docstring,
    is_safe_decorator,
    signature_objection,
    skips_or_runs_code,
    without_decorators,
)
from boundtui.languages.python.shadowing import last_name
from boundtui.languages.syntax import nodes_of, parts, text_of, texts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CLASS_HOOKS = r"(?:async)?(?:[sS]etUp|[tT]earDown)(?:Class|TestData)?|(?:setup|teardown)(?:_method|_class)?"
_OBEYED_NAMES = rf"{RUNNER_NAMES}|collect_ignore\w*|suite|test_suite|runTest"
# What `TestCase` has, and what plug-ins look for on a class.
_TEST_CASE_MEMBERS = (
    r"(?:assert|fail|add|do|skip|enter)(?:[A-Z_]\w*)?|run|debug|id|subTest|shortDescription|countTestCases"
    r"|defaultTestResult|maxDiff|longMessage|failureException|_[a-z]+[A-Z]\w*|_(?:outcome|cleanups|subtest|pre_setup)"
    r"|_post_teardown|_fixture_\w+|(?:async_)?client_class|databases|fixtures|loop_factory"
)
# Fixtures that pytest and its usual plug-ins provide, and that their other fixtures ask for.
_PROVIDED_FIXTURES = (
    r"_\w*|request|cache|monkeypatch|pytestconfig|recwarn|subtests|testdir|pytester|cap(?:sys|fd|log|teesys)\w*"
    r"|tmp(?:_path|dir)\w*|record_\w+|doctest_namespace|\w*mocker|worker_id|testrun_uid|base_url|live_server\w*"
    r"|transactional_db|playwright|unused_\w+_port\w*|free_\w+_port\w*"
    r"|(?:event_loop|anyio|django|celery|aiohttp|docker|vcr|httpx|httpserver|faker|qapp|asyncio|trio)\w*"
)
# Everyday names, which are taken only where the tests mention the plug-in.
_FIXTURES_BY_PLUGIN = {"django": r"db|settings|rf", "playwright": r"browser\w*|context|page", "aiohttp": r"loop"}
_SAFE_DECORATORS = (
    r"pytest(?:_asyncio)?\.fixture|dataclasses\.dataclass|contextlib\.(?:async)?contextmanager|abc\.abstractmethod"
    r"|functools\.(?:cache|lru_cache|cached_property|total_ordering)"
    r"|typing(?:_extensions)?\.(?:overload|override|final|runtime_checkable)"
)
_BUILT_IN_DECORATORS = r"staticmethod|classmethod|property"
# pytest calls a scope or `ids` that is a function.
_FIXTURE_OPTIONS = r"""(?s)(?:loop_)?scope *= *["']\w+["']|params *=.*|ids *= *\[.*\]|autouse *= *False"""
_MAY_BE_ANYTHING = r"identifier|attribute|subscript|(?:parenthesized|conditional)_expression|boolean_operator"
# Special methods that nothing calls until an instance is made.
_INSTANCE_METHODS = (
    r"__(?:(?:post_)?init|a?(?:enter|exit|iter|next)|await|call|repr|str|bytes|format|hash|bool|len|int|float|index"
    r"|eq|ne|lt|le|gt|ge|contains|(?:get|set|del)(?:item|attr)|fspath|[ri]?(?:add|sub|mul|or|and)|(?:deep)?copy"
    r"|slots|test|tablename|name|doc)__"
)


def _is_unsafe(raw: "SgNode") -> bool:
    if raw.kind() == "lambda":
        parameters = raw.field("parameters")
        return parameters is not None and bool(nodes_of(parameters, "call", "named_expression", "for_in_clause"))
    parent = raw.parent()
    if raw.kind() == "dictionary_splat" and parent is not None and parent.kind() == "dictionary":
        return False
    if text_of(raw, "name") in ("default", "cls") and text_of(raw.ancestors()[1], "function").endswith("dumps"):
        return True
    return text_of(raw, "attribute") != "__name__" and skips_or_runs_code(raw)


VALUES = ValueSyntax(
    plain_kinds=(
        r"identifier|attribute|subscript|slice|integer|float|true|false|none|ellipsis|(?:concatenated_)?string\w*"
        r"|escape_\w+|interpolation|format_\w+|type_conversion|list|tuple|set|dictionary|pair|expression_list"
        r"|(?:list|dictionary)_splat|argument_list|keyword_argument|(?:parenthesized|conditional)_expression"
        r"|(?:binary|unary|boolean|not|comparison)_operator|(?:\w+_)?type|type_parameter"
    ),
    closure_kinds=("lambda", "function_definition"),
    callee=callee_in({"call": "function"}),
    pure_imports=(
        r"pytest\.(?:param|approx|raises)|re\.(?:compile|escape)|textwrap\.dedent|json\.dumps"
        r"|pathlib\.(?:Pure\w*)?Path|os\.path\.(?:join|dirname|abspath|realpath)|decimal\.Decimal|fractions\.Fraction"
        r"|datetime\.(?:date|time|datetime|timedelta|timezone)|uuid\.UUID|contextlib\.nullcontext|logging\.getLogger"
        r"|typing(?:_extensions)?\.(?:TypeVar|NewType|ParamSpec)|collections\.(?:namedtuple|OrderedDict)|enum\.auto"
        r"|dataclasses\.field|types\.SimpleNamespace|pydantic\.Field|(?:unittest\.)?mock\.(?:Magic|Async)?Mock"
    ),
    pure_builtins=r"range|list|tuple|set|frozenset|dict|float|int|str|bytes|bytearray|object|len|[A-Z]\w+Error|Exception",
    pure_methods=(
        r'(?:[rbf]*""|(?:\w+\.)?(?:Path|dedent)\(\))(?:\.parent|\.(?:join\w*|format|encode|[lr]?strip|split\w*'
        r"|replace|upper|lower|resolve|absolute|with_name)(?:\(\))?)+"
    ),
    is_unsafe=_is_unsafe,
)


def classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    """As for `new_tests`, with the functions, classes and variables that are no tests as helpers."""
    declaration = NEW_TEST_RULES.classify(raw, prefixes, scope)
    definition = without_decorators(raw)
    name = text_of(definition, "name")
    if is_fixture(raw) or (declaration.kind == "other" and definition.kind().endswith("_definition")):
        if scope and re.fullmatch(_CLASS_HOOKS, name):
            return hook(name)
        return Declaration("helper", name, names=[name])
    if declaration.kind == "group" and not _is_for_tests(definition):
        return Declaration("helper", name, names=[name])
    if assignment := _plain_assignment(raw):
        name = text_of(assignment, "left")
        return Declaration("setting" if name == "pytestmark" else "helper", name, names=[name])
    if not scope and raw.kind() == "if_statement":
        return _classify_type_imports(raw)
    return declaration


def is_fixture(raw: "SgNode") -> bool:
    return any(re.match(r"@\s*[\w.]*fixture\b", decorator.text()) for decorator in _decorators(raw))


def _decorators(raw: "SgNode") -> list["SgNode"]:
    return [part for part in parts(raw) if part.kind() == "decorator"]


def _is_for_tests(definition: "SgNode") -> bool:
    is_named_so = text_of(definition, "name").startswith("Test") or "TestCase" in text_of(definition, "superclasses")
    return is_named_so or "def test" in definition.text()


def _plain_assignment(raw: "SgNode") -> "SgNode | None":
    """`name = value`, `name: type = value` or `name: type`."""
    inside = parts(raw) if raw.kind() == "expression_statement" else []
    if len(inside) != 1 or inside[0].kind() != "assignment":
        return None
    return inside[0] if text_of(inside[0], "left").isidentifier() else None


def _classify_type_imports(raw: "SgNode") -> Declaration:
    """`if TYPE_CHECKING:` over nothing but imports is one import."""
    if not re.fullmatch(r"(?:\w+\.)?TYPE_CHECKING", text_of(raw, "condition")) or raw.field("alternative"):
        return Declaration("other")
    imports = [NEW_TEST_RULES.classify(statement, (), ()) for statement in parts(raw.field("consequence"))]
    if any(each.kind != "import" for each in imports):
        return Declaration("other")
    bindings = {name: origin for each in imports for name, origin in each.bindings.items()}
    objection = next((each.objection for each in imports if each.objection), "")
    return replace(imports[0], name="TYPE_CHECKING", objection=objection, bindings=bindings)


def helper_objection(arrival: Arrival, file: ChangedFile) -> str:
    member = arrival.member
    if member.name == "pytestmark":
        return _marks_objection(member.raw, file)
    return (
        _name_objection(arrival, file)
        or _statement_objection(member.raw, file)
        or (_fixture_objection(arrival, file) if is_fixture(member.raw) else "")
    )


def _marks_objection(statement: "SgNode", file: ChangedFile) -> str:
    assignment = parts(statement)[0]
    value = assignment.field("right") or assignment
    marks = parts(value) if value.kind() == "list" else [value]
    is_plain = all(re.match(r"pytest\.mark\.", mark.text()) and is_safe_decorator(mark) for mark in marks)
    if is_plain and file.is_test_file(file.path) and not assignment.field("type"):
        return ""
    return f"{quoted(statement.text())}, which can skip tests or run code when the file is imported"


def _name_objection(arrival: Arrival, file: ChangedFile) -> str:
    name = arrival.member.name
    if name == "__all__" and not file.existed:
        return ""
    if re.fullmatch(_OBEYED_NAMES, name) or re.fullmatch(TRUSTED_NAMES, name):
        return obeyed_name(name)
    if re.fullmatch(_TEST_CASE_MEMBERS, name) if arrival.scope else hasattr(builtins, name):
        return obeyed_name(name)
    if arrival.old_body is None:
        return ""
    tests = file.files.test_code(".py")
    for path, text in users_of(name, tests).items():
        if re.search(rf"\b(?:module|cls|instance)(?:\.|, *.){name}\b", text) and not file.is_test_file(path):
            return f"`{name}`, which `{path}` looks up on the test's module or class"
    if arrival.scope:
        is_used = occurrences(name, file.old_root)
        return f"`{name}`, a name that the file already uses" if is_used else ""
    if file.is_test_file(file.path) and "import *" not in file.old_root.text():
        tests = users_of(last_name(file.path), tests)
    return picked_up(name, tests, file.path)


def _statement_objection(raw: "SgNode", file: ChangedFile) -> str:
    """A definition or an assignment, in a file or in a helper class, must run nothing."""
    if is_docstring(raw) or raw.text() in ("pass", "..."):
        return ""
    if assignment := _plain_assignment(raw):
        evaluated = filter(None, (assignment.field("type"), assignment.field("right")))
        code = next(filter(None, map(file.running_code, evaluated)), None)
        return runs_at_load(text_of(assignment, "left"), code) or _alias_objection(assignment, file)
    definition = without_decorators(raw)
    if not definition.kind().endswith("_definition"):
        return f"{quoted(raw.text())}, which runs when the file is loaded"
    for decorator in _decorators(raw):
        if not _is_known_decorator(parts(decorator)[0], file):
            return f"{quoted(decorator.text())}, which can run code when the file is imported"
    if objection := signature_objection(definition):
        return objection
    return _class_objection(definition, file) if definition.kind() == "class_definition" else ""


def _alias_objection(assignment: "SgNode", file: ChangedFile) -> str:
    """A variable that holds a fixture brings it into the file, as an import does."""
    value = assignment.field("right")
    if value is None or not re.fullmatch(_MAY_BE_ANYTHING, value.kind()):
        return ""
    for name in sorted(texts_of(value, "identifier")):
        owner = file.full_name(value.text().partition("[")[0])
        if _is_a_fixture(name, owner.rpartition(".")[0], file):
            return f"another name for the fixture `{name}`, which old tests can get without asking for it"
    return ""


def _is_known_decorator(expression: "SgNode", file: ChangedFile) -> bool:
    name = text_of(expression, "function") or expression.text()
    is_built_in = re.fullmatch(_BUILT_IN_DECORATORS, name) and name not in {*file.bindings, *file.defined_names}
    is_renamed = name.rpartition(".")[2] != file.full_name(name).rpartition(".")[2]
    is_setter = name.endswith(".setter") and _follows_its_property(expression)
    if not (is_built_in or is_setter or (re.fullmatch(_SAFE_DECORATORS, file.full_name(name)) and not is_renamed)):
        return False
    arguments = expression.field("arguments")
    return arguments is None or file.running_code(arguments) is None


def _follows_its_property(expression: "SgNode") -> bool:
    getter = expression.ancestors()[1].prev()
    name = expression.text().removesuffix(".setter")
    return getter is not None and bool(re.match(rf"@property\s+def {re.escape(name)}\(", getter.text()))


def _class_objection(definition: "SgNode", file: ChangedFile) -> str:
    name = text_of(definition, "name")
    for base in parts(definition.field("superclasses")):
        if base.kind() == "keyword_argument" and text_of(base, "name") not in ("total", "frozen"):
            return runs_at_load(name, base)
        if base.text() in ("type", "ABCMeta", "abc.ABCMeta") or file.running_code(base):
            return runs_at_load(name, base)
    if _is_enum_with_code(definition, file):
        return f"`{name}`, whose members are made by its own code when the file is loaded"
    for statement in parts(definition.field("body")):
        assignment = _plain_assignment(statement)
        inner = text_of(assignment, "left") if assignment else text_of(without_decorators(statement), "name")
        is_special = re.fullmatch(r"__\w+__|_[a-z_]+[a-z]_|pytest\w+", inner)
        if is_special and not re.fullmatch(_INSTANCE_METHODS, inner):
            return obeyed_name(inner)
        if objection := _statement_objection(statement, file) or _options_objection(statement):
            return objection
    return ""


def _is_enum_with_code(definition: "SgNode", file: ChangedFile) -> bool:
    """An enumeration makes its members at once, with whatever methods it has or inherits."""
    imports_enum = any(origin.partition(".")[0] == "enum" for origin in file.bindings.values())
    has_members = any(map(_plain_assignment, parts(definition.field("body"))))
    if not imports_enum or not has_members:
        return False
    bases = [base.text() for base in parts(definition.field("superclasses"))]
    if file.defined_names.intersection(bases):
        return True
    is_enum = any(file.full_name(base).startswith("enum.") for base in bases)
    return is_enum and definition.find(kind="function_definition") is not None


def _options_objection(raw: "SgNode") -> str:
    """A fixture must be known by its own name, and be used only where it is asked for."""
    for decorator in _decorators(raw) if is_fixture(raw) else ():
        for option in parts(parts(decorator)[0].field("arguments")):
            if not re.fullmatch(_FIXTURE_OPTIONS, option.text()):
                return f"a fixture with {quoted(option.text())}, which can make it run without asking for it"
    return ""


def _fixture_objection(arrival: Arrival, file: ChangedFile) -> str:
    """An old test gets a fixture through any fixture that it uses, wherever that is defined."""
    name = arrival.member.name
    if objection := _options_objection(arrival.member.raw):
        return objection
    if arrival.old_body is None:
        return ""
    tests = file.files.test_code(".py")
    plugins = [plugin for plugin, names in _FIXTURES_BY_PLUGIN.items() if re.fullmatch(names, name)]
    if re.fullmatch(_PROVIDED_FIXTURES, name) or any(plugin in text for plugin in plugins for text in tests.values()):
        return f"the fixture `{name}`, which can replace one of pytest's or of a plug-in's; give it another name"
    asks_for_it = re.compile(rf"""def\s+{name}\b|def\s+\w+\s*\([^)]*\b{name}\b|["']{name}["']""")
    for path, text in users_of(name, tests).items():
        is_shared = not file.is_test_file(path) or last_name(path) in file.old_root.text()
        if is_shared and asks_for_it.search(text):
            return f"the fixture `{name}`, which `{path}` could pick up; give it another name"
    return ""


def import_objection(member: Member, name: str, file: ChangedFile) -> str:
    """pytest takes an imported fixture for one of the file's own."""
    origin = member.declaration.bindings[name]
    module, _, imported = origin.rpartition(".")
    if name != imported and re.fullmatch(r"pytest\.(?:raises|param|skip|xfail|mark)|json\.dumps", origin):
        return f"an import of `{origin}` under another name"
    if re.fullmatch(_OBEYED_NAMES, name) or (hasattr(builtins, name) and file.existed):
        return f"an import of {obeyed_name(name)}"
    if file.existed and not file.is_test_file(file.path):
        with_stars = {path: text for path, text in file.files.test_code(".py").items() if "import *" in text}
        if objection := picked_up(name, with_stars, file.path):
            return f"an import of {objection}"
    if not file.existed or name == origin:
        return ""
    is_from_a_plugin = re.match(r"_?pytest_|_pytest\b", module) and re.search(r"fixtures?$|plugin$|^\w+$", module)
    if (is_from_a_plugin and imported.islower() and imported != "fixture") or _is_a_fixture(imported, module, file):
        return f"an import of the fixture `{imported}`, which old tests can get without asking for it"
    return ""


def _is_a_fixture(name: str, module: str, file: ChangedFile) -> bool:
    """Whether a file that the import can reach has a fixture of this name, under any alias."""
    wanted = module.rpartition(".")[2] or posixpath.basename(posixpath.dirname(file.path))
    sources = file.files.matching(lambda path: path.endswith(".py") and last_name(path) == wanted)
    changed = file.changed_files.matching(lambda path: path.endswith(".py"))
    if re.search(r"fixture|conftest", wanted) and name.islower() and wanted not in map(last_name, [*sources, *changed]):
        return True  # it comes from outside the repository, and cannot be read
    texts = [*file.files.test_code(".py").values(), *file.files.texts(sources).values()]
    texts += file.changed_files.texts(changed).values()
    names = [name]
    for each in names:  # grows as it is read
        for text in (text for text in texts if each in text):
            if _defines_fixture(each, text):
                return True
            aliases = re.findall(rf"(?m)(\w+) as {each}\b|^{each}\b[^=\n]*= *(?:\w+\.)*(\w+) *$", text)
            names += [alias for alias in dict.fromkeys(map("".join, aliases)) if alias not in names]
    return False


def _defines_fixture(name: str, text: str) -> bool:
    if "fixture" not in text:
        return False
    marks = "|".join(["fixture", "autouse", *re.findall(r"fixture as (\w+)", text)])
    definitions = re.findall(rf"(?m)^((?:@.*\n(?:[ \t)#].*\n|\n)*)+)(?:async +)?def +{name}\b", text)
    definitions += re.findall(rf"(?m)^{name}\b[^=\n]*=(.*)", text)
    return any(re.search(marks, definition) for definition in definitions)
