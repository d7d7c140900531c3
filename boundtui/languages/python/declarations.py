"""Which Python statements the `new_tests` rule lets a frozen file gain."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, NewTestRules, disguised_import, quoted
from boundtui.languages.syntax import COMMENTS, parts, text_of

if TYPE_CHECKING:
    import ast

    from ast_grep_py import SgNode

# The decorators that a new test may have, and what their arguments may call while the file is imported.
_SAFE_DECORATORS = (
    r"(?:pytest\.)?mark\.(?!skip|xfail|flaky)\w+|(?:(?:unittest\.)?mock\.)?patch(?:\.(?:object|dict))?|given"
)
_SAFE_CALLS = (
    r"(?:pytest\.)?(?:param|approx|raises)|range|list|tuple|set|frozenset|dict|float|int|str|bytes|object|Path"
    r"|(?:decimal\.)?Decimal|Fraction|(?:datetime\.)?(?:date|datetime|timedelta)|(?:st|strategies)\.\w+|nullcontext"
    r"|(?:Value|Type|Key|Runtime|OS)Error"
)
# The names in those two lists, and the only packages that a new import may take them from.
_TRUSTED_NAMES = rf"pytest|mark|unittest|mock|patch|given|st|strategies|decimal|{_SAFE_CALLS}"
_TRUSTED_PACKAGES = frozenset(
    {"pytest", "unittest", "mock", "hypothesis", "decimal", "fractions", "datetime", "pathlib", "contextlib"}
)
# Names that the runner acts on when it finds them in a test file.
_RUNNER_NAMES = r"(?i)__\w+__|pytest_\w+|pytestmark|(?:set_?up|tear_?down)(?:_?(?:module|function))?|load_tests"
_UNSAFE_KINDS = r"named_expression|comprehension|generator|yield|await|dictionary_splat"
_UNSAFE_ATTRIBUTES = r"skip|xfail|flaky|__"
# pytest calls whatever is given as `ids`, unless it is a list.
_SAFE_IDS = r"[\[(]|lambda\b|(?:str|repr)$"
_TESTS_FROM_STAR_IMPORT = r"(?m)^from\s+\S*test\S*\s+import\s+\*"
_OTHER_ENCODING = r"(?i)#.*coding[:=][ \t]*+(?!(?:utf-?8|ascii)(?![\w.-]))"


def _classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() in ("import_statement", "import_from_statement"):
        if scope:
            return Declaration("other", objection="an import inside a class")
        return _classify_import(raw)
    if raw.kind() == "future_import_statement" or _is_docstring(raw):
        return Declaration("preamble")
    definition = _without_decorators(raw)
    if definition.kind() == "function_definition":
        return _classify_function(raw, definition)
    if definition.kind() == "class_definition":
        return _classify_class(raw, definition)
    return Declaration("other")


def _is_docstring(raw: "SgNode") -> bool:
    if raw.kind() != "expression_statement":
        return False
    return [part.kind() for part in parts(raw)] == ["string"] and not raw.find(kind="interpolation")


def _without_decorators(raw: "SgNode") -> "SgNode":
    return raw.field("definition") or raw


def _classify_function(decorated: "SgNode", definition: "SgNode") -> Declaration:
    name = text_of(definition, "name")
    if not name.startswith("test"):
        return Declaration("other", name, f"`{name}`, a fixture, hook or helper rather than a test")
    return Declaration("test", name, _signature_objection(definition) or _decorator_objection(decorated))


def _classify_class(decorated: "SgNode", definition: "SgNode") -> Declaration:
    name = text_of(definition, "name")
    bases = [base.text() for base in parts(definition.field("superclasses"))]
    if not name.startswith("Test") and not any("Test" in base for base in bases):
        return Declaration("other", name, f"the class `{name}`, which is not a class of tests")
    if all(re.fullmatch(r"[\w.]+", base) for base in bases):
        objection = _signature_objection(definition) or _decorator_objection(decorated)
    else:
        objection = f"the class `{name}`, whose heading runs code when the file is imported"
    return Declaration("group", name, objection, body=definition.field("body"), bases=bases)


def _signature_objection(definition: "SgNode") -> str:
    for field in ("parameters", "return_type", "type_parameters"):
        part = definition.field(field)
        if part and part.find(any=[{"kind": "call"}, {"kind": "named_expression"}]):
            return f"`{text_of(definition, 'name')}`, whose signature runs code when the file is imported"
    return ""


def _decorator_objection(decorated: "SgNode") -> str:
    for part in reversed(parts(decorated)):
        if part.kind() == "decorator" and not _is_safe_decorator(part):
            return f"{quoted(part.text())}, which can skip a test or run code when the file is imported"
    return ""


def _is_safe_decorator(decorator: "SgNode") -> bool:
    """Whether it is a known decorator that does not skip, applied to plain data."""
    expression = parts(decorator)[0]
    name = text_of(expression, "function") if expression.kind() == "call" else expression.text()
    if not re.fullmatch(_SAFE_DECORATORS, name) or _skips_or_runs_code(expression):
        return False
    stack = parts(expression)
    while stack:
        raw = stack.pop()
        if raw.kind() == "call" and not re.fullmatch(_SAFE_CALLS, text_of(raw, "function")):
            return False
        if _skips_or_runs_code(raw):
            return False
        stack += parts(raw)
    return True


def _skips_or_runs_code(raw: "SgNode") -> bool:
    """Whether one node of a decorator can do either, even though everything that it calls by name is safe."""
    if re.search(_UNSAFE_KINDS, raw.kind()) or re.match(_UNSAFE_ATTRIBUTES, text_of(raw, "attribute")):
        return True
    keyword = text_of(raw, "name")
    if keyword == "marks":
        return True
    if keyword == "ids" and not re.match(_SAFE_IDS, text_of(raw, "value")):
        return True
    if text_of(raw, "function").endswith("raises"):
        # `raises(Error, function)` calls the function at once.
        positional = [argument for argument in parts(raw.field("arguments")) if argument.kind() != "keyword_argument"]
        return len(positional) != 1 or "splat" in positional[0].kind()
    return False


def _classify_import(raw: "SgNode") -> Declaration:
    if raw.find(kind="wildcard_import"):
        return Declaration("other", objection="a star import, which can replace any name")
    module = text_of(raw, "module_name")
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
    if re.fullmatch(_RUNNER_NAMES, name) or "__main__" in origin:
        return f"an import of `{bound}`, a name that the test runner obeys"
    if re.fullmatch(_TRUSTED_NAMES, name):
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
    module = _parse_with_python(new_text)
    if module is None:
        return "The file cannot be parsed by the Python that runs boundtui."
    if list(_layout_by_python(module.body, depth=0)) != list(_layout_by_grammar(new_root, depth=0)):
        return "The file's layout can be read in two ways."
    return ""


def _declares_other_encoding(text: str) -> bool:
    first_two_lines = text.split("\n", 2)[:2]
    return any(re.search(_OTHER_ENCODING, line[:500]) for line in first_two_lines)


def _parse_with_python(text: str) -> "ast.Module | None":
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
        yield depth, _last_line_of_code(statement)
        definition = _without_decorators(statement)
        if definition.kind() == "class_definition":
            yield from _layout_by_grammar(definition.field("body"), depth + 1)


def _last_line_of_code(raw: "SgNode") -> int:
    while children := [child for child in raw.children() if child.kind() not in COMMENTS]:
        raw = children[-1]
    return raw.range().end.line + 1


NEW_TEST_RULES = NewTestRules(classify=_classify, check_file=_check_file)
