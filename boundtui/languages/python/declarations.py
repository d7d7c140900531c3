"""Which Python statements the `new_tests` rule lets a frozen file gain."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import (
    Declaration,
    ExitSyntax,
    NewTestRules,
    disguised_import,
    quoted,
    unnamed_binding,
)
from boundtui.languages.python.shadowing import file_objection, name_objection
from boundtui.languages.syntax import COMMENTS, nodes_of, parts, text_of, texts_of

if TYPE_CHECKING:
    import ast

    from ast_grep_py import SgNode

# The decorators that a new test may have, and what their arguments may call while the file is imported.
_SAFE_DECORATORS = (
    r"(?:pytest\.)?mark\.(?!skip|xfail|flaky)\w+|(?:(?:unittest\.)?mock\.)?patch(?:\.(?:object|dict))?|given"
)
_SAFE_CALLS = (
    r"(?:pytest\.)?(?:param|approx|raises)|range|list|tuple|set|frozenset|dict|float|int|str|bytes|object|Path"
    r"|(?:decimal\.)?Decimal|Fraction|(?:datetime\.)?(?:date|datetime|timedelta)|nullcontext"
    r"|(?:st|strategies)\.(?!register_)\w+|(?:Value|Type|Key|Runtime|OS)Error"
)
# The names in those two lists, and the only packages that a new import may take them from.
TRUSTED_NAMES = rf"pytest|mark|unittest|mock|patch|given|st|strategies|decimal|repr|{_SAFE_CALLS}"
_TRUSTED_PACKAGES = frozenset(
    {"pytest", "unittest", "mock", "hypothesis", "decimal", "fractions", "datetime", "pathlib", "contextlib"}
)
# Names that the runner acts on when it finds them in a test file.
RUNNER_NAMES = r"(?i)__\w+__|pytest_\w+|pytestmark|(?:set_?up|tear_?down)(?:_?(?:module|function))?|load_tests"
_UNSAFE_KINDS = r"named_expression|comprehension|generator|yield|await|dictionary_splat"
_UNSAFE_ATTRIBUTES = r"skip|xfail|flaky|__"
_TESTS_FROM_STAR_IMPORT = r"(?m)^from\s+\S*test\S*\s+import\s+\*"
_OTHER_ENCODING = r"(?i)#.*coding[:=][ \t]*+(?!(?:utf-?8|ascii)(?![\w.-]))"


def _classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() in ("import_statement", "import_from_statement"):
        if scope:
            return Declaration("other", objection="an import inside a class")
        return _classify_import(raw)
    if raw.kind() == "future_import_statement":
        return Declaration("preamble")
    if is_docstring(raw):
        return Declaration("preamble", must_stay_first=_is_docstring_in_use(raw))
    definition = without_decorators(raw)
    if definition.kind() == "function_definition":
        return _classify_function(raw, definition)
    if definition.kind() == "class_definition":
        return _classify_class(raw, definition, is_nested=bool(scope))
    return Declaration("other")


def is_docstring(raw: "SgNode") -> bool:
    if raw.kind() != "expression_statement":
        return False
    return [part.kind() for part in parts(raw)] == ["string"] and not raw.find(kind="interpolation")


def _is_docstring_in_use(raw: "SgNode") -> bool:
    """Whether the string opens its file or class, and holds doctests or may be read as `__doc__`."""
    if any(earlier.is_named() and earlier.kind() not in COMMENTS for earlier in raw.prev_all()):
        return False
    return ">>>" in raw.text() or "__doc__" in raw.get_root().root().text()


def without_decorators(raw: "SgNode") -> "SgNode":
    return raw.field("definition") or raw


def _classify_function(decorated: "SgNode", definition: "SgNode") -> Declaration:
    name = text_of(definition, "name")
    if not name.startswith("test"):
        return Declaration("other", name, f"`{name}`, a fixture, hook or helper rather than a test")
    return Declaration("test", name, signature_objection(definition) or _decorator_objection(decorated))


def _classify_class(decorated: "SgNode", definition: "SgNode", *, is_nested: bool) -> Declaration:
    name = text_of(definition, "name")
    bases = [base.text() for base in parts(definition.field("superclasses"))]
    if not name.startswith("Test") and not any("Test" in base for base in bases):
        return Declaration("other", name, f"the class `{name}`, which is not a class of tests")
    could_be_a_method = is_nested and "Test" not in name
    if could_be_a_method or re.fullmatch(RUNNER_NAMES, name) or re.fullmatch(TRUSTED_NAMES, name):
        objection = f"the class `{name}`, whose name can stand for something else; start it with `Test`"
    elif all(re.fullmatch(r"[\w.]+", base) for base in bases):
        objection = signature_objection(definition) or _decorator_objection(decorated)
    else:
        objection = f"the class `{name}`, whose heading runs code when the file is imported"
    return Declaration("group", name, objection, body=definition.field("body"), bases=bases)


def signature_objection(definition: "SgNode") -> str:
    for field in ("parameters", "return_type", "type_parameters"):
        part = definition.field(field)
        # A comprehension can assign to anything: `[0 for shop.total in [fake]]`.
        if part and nodes_of(part, "call", "named_expression", "for_in_clause"):
            return f"`{text_of(definition, 'name')}`, whose signature runs code when the file is imported"
    return ""


def _decorator_objection(decorated: "SgNode") -> str:
    for part in reversed(parts(decorated)):
        if part.kind() == "decorator" and not is_safe_decorator(parts(part)[0]):
            return f"{quoted(part.text())}, which can skip a test or run code when the file is imported"
    return ""


def is_safe_decorator(expression: "SgNode") -> bool:
    """Whether it is a known decorator that does not skip, applied to plain data."""
    name = text_of(expression, "function") if expression.kind() == "call" else expression.text()
    if not re.fullmatch(_SAFE_DECORATORS, name) or skips_or_runs_code(expression):
        return False
    if any(unicodedata.normalize("NFKC", word) != word for word in texts_of(expression, "identifier")):
        return False
    stack = parts(expression)
    while stack:
        raw = stack.pop()
        if raw.kind() == "call" and not re.fullmatch(_SAFE_CALLS, text_of(raw, "function")):
            return False
        if skips_or_runs_code(raw):
            return False
        stack += parts(raw)
    return True


def skips_or_runs_code(raw: "SgNode") -> bool:
    """Whether one node of a decorator can do either, even though everything that it calls by name is safe."""
    if re.search(_UNSAFE_KINDS, raw.kind()) or re.match(_UNSAFE_ATTRIBUTES, text_of(raw, "attribute")):
        return True
    keyword = text_of(raw, "name")
    if keyword == "marks":
        return True
    if keyword == "ids" and not _are_safe_ids(parts(raw)[-1]):
        return True
    if raw.kind() == "lambda_parameters":
        return any(re.fullmatch(TRUSTED_NAMES, name) for name in texts_of(raw, "identifier"))
    return raw.kind() == "call" and _is_given_a_function_to_call(raw)


def _are_safe_ids(ids: "SgNode") -> bool:
    """pytest calls whatever is given as `ids`, unless it is a list. A lambda's body is checked like any argument."""
    while ids.kind() == "parenthesized_expression":
        ids = parts(ids)[0]
    return ids.kind() in ("list", "tuple", "lambda", "none") or ids.text() in ("str", "repr")


def _is_given_a_function_to_call(call: "SgNode") -> bool:
    """`raises(Error, function)` calls the function at once, and the fourth argument of `parametrize` is `ids`."""
    function = text_of(call, "function")
    arguments = parts(call.field("arguments"))
    positional = [argument for argument in arguments if argument.kind() != "keyword_argument"]
    has_splat = any("splat" in argument.kind() for argument in positional)
    if function.endswith("raises"):
        return has_splat or len(positional) != 1 or any(text_of(each, "name") == "func" for each in arguments)
    return function.endswith("parametrize") and (has_splat or len(positional) > 3)


def _classify_import(raw: "SgNode") -> Declaration:
    module = text_of(raw, "module_name")
    if raw.find(kind="wildcard_import"):
        star = {unnamed_binding("*", module): module}
        return Declaration("other", objection="a star import, which can replace any name", bindings=star)
    bindings = {}
    objection = ""
    for item in raw.field_children("name"):
        imported = text_of(item, "name") if item.kind() == "aliased_import" else item.text()
        bound = text_of(item, "alias") or imported
        origin = f"{module}.{imported}" if module else imported
        bindings[bound] = origin
        objection = _import_objection(imported, bound, origin) or objection
    return Declaration("import", module, objection, bindings=bindings)


def _import_objection(imported: str, bound: str, origin: str) -> str:
    """In `from a import b as c`, `b` is imported, `c` is bound, and `a.b` is the origin."""
    name = bound.partition(".")[0]
    if re.fullmatch(RUNNER_NAMES, name) or "__main__" in origin:
        return f"an import of `{bound}`, a name that the test runner obeys"
    if re.fullmatch(TRUSTED_NAMES, name):
        # Hypothesis's `strategies as st` is the one usual renaming.
        is_renamed = bound != imported and not imported.endswith("strategies")
        if is_renamed or origin.partition(".")[0] not in _TRUSTED_PACKAGES:
            return disguised_import(name)
    return ""


def _check_file(old_text: str, new_text: str, new_root: "SgNode") -> str:
    if re.search(_TESTS_FROM_STAR_IMPORT, old_text):
        return "The file takes tests from a star import, so a new name cannot be shown to be fresh."
    if _declares_other_encoding(old_text) or _declares_other_encoding(new_text):
        return "The file declares an encoding other than UTF-8, in which a comment can hold code."
    # Indentation is where parsers disagree, so Python's own must see the same statements as the grammar.
    module = parse_with_python(new_text)
    if module is None:
        return "The file cannot be parsed by the Python that runs boundtui."
    if list(_layout_by_python(module.body, depth=0)) != list(_layout_by_grammar(new_root, depth=0)):
        return "The file's layout can be read in two ways."
    return ""


def _declares_other_encoding(text: str) -> bool:
    first_two_lines = text.split("\n", 2)[:2]
    return any(re.search(_OTHER_ENCODING, line[:500]) for line in first_two_lines)


def parse_with_python(text: str) -> "ast.Module | None":
    import ast
    import warnings

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (SyntaxError, ValueError, MemoryError):
        return None


def _layout_by_python(body: Sequence["ast.stmt"], depth: int) -> Iterator[tuple[int, int]]:
    """The depth and the last line of each statement of a file and of its classes."""
    import ast

    for statement in body:
        yield depth, statement.end_lineno or 0
        if isinstance(statement, ast.ClassDef):
            yield from _layout_by_python(statement.body, depth + 1)


def _layout_by_grammar(body: "SgNode | None", depth: int) -> Iterator[tuple[int, int]]:
    """The same as `_layout_by_python`, from ast-grep's tree."""
    for statement in parts(body):
        yield depth, last_line_of_code(statement)
        definition = without_decorators(statement)
        if definition.kind() == "class_definition":
            yield from _layout_by_grammar(definition.field("body"), depth + 1)


def last_line_of_code(raw: "SgNode") -> int:
    while children := [child for child in raw.children() if child.kind() not in COMMENTS]:
        raw = children[-1]
    return raw.range().end.line + 1


_OS_MODULES = ("os", "posix", "nt")
_OS_EXITS = ("_exit", "abort", "execl", "execle", "execlp", "execlpe", "execv", "execve", "execvp", "execvpe")
_EXITS = ExitSyntax(
    ends=(
        *(f"{module}.{name}" for module in _OS_MODULES for name in _OS_EXITS),
        *("pytest.exit", "outcomes.exit", "outcomes.Exit", "signal.raise_signal", "_thread.interrupt_main"),
        *("ctypes.exit", "ctypes._exit", "ctypes._Exit", "ctypes.Py_Exit"),
    ),
    raises=("sys.exit", "builtins.exit", "builtins.quit", "exit", "quit"),
    signals=("os.kill", "os.killpg", "posix.kill", "posix.killpg", "signal.pthread_kill"),
    builders=("ctypes",),
    same_object=("__dict__",),
    lookups=r"getattr|__import__|import_module|modules\.get|exec|eval",
    import_kinds=("import_statement", "import_from_statement"),
    argument_kinds=("argument_list",),
    function_kinds=("function_definition", "lambda", "as_pattern"),
    assignments={
        "assignment": ("left", "right"),
        "named_expression": ("name", "value"),
        "default_parameter": ("name", "value"),
        "typed_default_parameter": ("name", "value"),
        "for_statement": ("left", "right"),
        "for_in_clause": ("left", "right"),
        "function_definition": ("name", "body"),
    },
)

NEW_TEST_RULES = NewTestRules(
    classify=_classify, check_file=_check_file, exits=_EXITS, check_name=name_objection, check_path=file_objection
)
