"""How a Python test's tables, body and comments may grow under the `extend_tests` rule."""

import ast
import posixpath
import re
import symtable
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from boundtui.languages.extension import (
    ASSERTS,
    BodySyntax,
    ChangedFile,
    ExtensionRules,
    Table,
    is_field,
    occurrences,
    parent_of,
    table_by_name,
)
from boundtui.languages.old_files import OldFiles
from boundtui.languages.python.declarations import (
    NEW_TEST_RULES,
    is_docstring,
    last_line_of_code,
    parse_with_python,
    without_decorators,
)
from boundtui.languages.python.helpers import VALUES, classify, helper_objection, import_objection, is_fixture
from boundtui.languages.python.shadowing import import_root, last_name, module_name
from boundtui.languages.syntax import nodes_of, parts, text_of, texts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Words in a `with` that waits for something to go wrong, or makes a check of its own when it ends.
_WATCHES_ITS_BLOCK = r"(?i)raise|warn|assert|expect|suppress|fail|error|exception|deprecat|catch|check|verif|must"
_EXPECTS_FAILURE = r"(?i)@.*(?:xfail|expected_?fail|raises|fails|retry|flaky)"
_TAKES_ROWS = r"(?:\w+\.)*(?:parametrize|parameterized(?:\.expand)?|named_parameters|parameters)"
_FIXTURE = re.compile(r"@[\w.]*fixture\b([^@]*?)def (\w+)\(")  # its options, and its name
_LINE_DIRECTIVES = r"(?i)#\s*(?:type:|noqa|pragma\b|nosec|(?:pyright|pylint|ty|pyre|doctest|fmt|isort|yapf)\s*[:-])"
_FILE_DIRECTIVES = (
    r"^#!|^#.*coding[:=]\s*(?i:utf-?8|ascii)\s*(?:-\*-|$)|^#\s*(?:mypy|ruff|flake8|cython)\s*:|^#\s*///"
    r"|pyright:\s*(?!ignore)\w"
)
# Packages that a runner or its plug-ins import late.
_LOADED_BY_TOOLS = ("pytest", "py", "pluggy", "coverage", "pygments", "colorama", "mock", "hypothesis", "anyio")


def _is_test(function: "SgNode") -> bool:
    if function.kind() != "function_definition" or not text_of(function, "name").startswith("test"):
        return False
    is_nested = any(raw.kind() == "function_definition" for raw in function.ancestors())
    return not is_nested and not is_fixture(parent_of(function))


def _holds_checks(block: "SgNode") -> bool:
    owner = parent_of(block)
    if owner.kind() == "with_statement":
        called = [text_of(call, "function") for call in nodes_of(parts(owner)[0], "call")] or [parts(owner)[0].text()]
        is_plain = not re.search(_WATCHES_ITS_BLOCK, " ".join(called))
    elif owner.kind() == "try_statement":
        handlers = parts(owner)[1:]
        is_plain = all(raw.kind() == "finally_clause" and not ASSERTS.search(raw.text()) for raw in handlers)
    else:
        return _is_test(owner)
    return is_plain and _holds_checks(parent_of(owner))


def _open_ending(test: "SgNode") -> str:
    """A mark that expects the test to fail, or a check that is put off until it ends."""
    for raw in (test, *test.ancestors()):
        for decorator in parts(raw) if raw.kind() == "decorated_definition" else ():
            if re.match(_EXPECTS_FAILURE, decorator.text().partition("(")[0]):
                return decorator.text()
    later = re.search(r"(?:addCleanup|addfinalizer|\.callback)\(.*(?:assert|check|verify).*", test.text())
    return later[0] if later else ""


def _reaches_back(statement: "SgNode") -> "SgNode | None":
    """A `yield` makes the test a generator, which runs none of its lines."""
    for raw in nodes_of(statement, "yield", "global_statement", "return_statement"):
        function = next(outer for outer in raw.ancestors() if outer.kind() in VALUES.closure_kinds)
        is_in_inner_body = not _is_test(function) and function.field("body") in raw.ancestors()
        if raw.kind() == "global_statement" or not is_in_inner_body:
            return raw
    return None


def _captured_names(test: "SgNode", statement: "SgNode") -> set[str]:
    """A name that is bound anywhere in a function is local in all of it."""
    try:
        bound = {symbol.get_name() for symbol in _scope_of(statement).get_symbols() if symbol.is_local()}
        scopes = [_scope_of(without_decorators(test))]
    except SyntaxError:
        return set(texts_of(statement, "identifier") & texts_of(test, "identifier"))
    for scope in scopes:  # grows as it is read
        scopes += scope.get_children()
    return bound & {symbol.get_name() for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()}


def _scope_of(code: "SgNode") -> symtable.SymbolTable:
    """The names that Python itself finds in a function at the margin, or in indented code as if it were one."""
    indent = " " * code.range().start.column
    source = f"async def _():\n{indent}{code.text()}" if indent else code.text()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return symtable.symtable(source, "<test>", "exec").get_children()[-1]


def _own_parameters(test: "SgNode", file: ChangedFile) -> set[str]:
    """The fixtures of a test that are defined among the tests, and never with a wider scope."""
    function = without_decorators(test)
    if not _is_test(function):
        return set()
    texts = [file.new_root.text(), *file.files.test_code(".py").values()]
    own = set()
    for parameter in parts(function.field("parameters")):
        name = re.split(r"\W", parameter.text())[0]
        options = [
            found for text in texts if f"def {name}(" in text for found, each in _FIXTURE.findall(text) if each == name
        ]
        if options and not any("scope" in found for found in options):
            own.add(name)
    return own


def _as_table(raw: "SgNode") -> Table | None:
    if raw.kind() not in ("list", "tuple", "dictionary"):
        return None
    assignment = parent_of(raw)
    name = assignment.field("left") if assignment.kind() == "assignment" and is_field(raw, "right") else None
    if name is None:
        return _use_of(raw)
    if name.kind() != "identifier" or parent_of(assignment).kind() != "expression_statement":
        return None
    functions = [outer for outer in raw.ancestors() if outer.kind() == "function_definition"]
    return table_by_name(name, functions[0] if functions else raw.get_root().root(), _use_of)


def _use_of(raw: "SgNode") -> Table | None:
    outer = parent_of(raw)
    if outer.kind() == "for_statement" and is_field(raw, "right"):
        return Table(outer)
    if outer.kind() == "attribute" and text_of(outer, "attribute") in ("items", "keys", "values"):
        return _use_of(parent_of(outer))
    keyword = text_of(outer, "name") if outer.kind() == "keyword_argument" else ""
    arguments = parent_of(outer) if keyword else outer
    call = parent_of(arguments)
    if arguments.kind() != "argument_list":
        return None
    function = text_of(call, "function")
    if function in ("enumerate", "list", "sorted", "tuple"):
        return _use_of(call)
    if not re.fullmatch(_TAKES_ROWS, function) or parent_of(call).kind() != "decorator":
        return None
    rows_at = 1 if function.endswith("parametrize") else 0
    is_rows = keyword in ("argvalues", "ids") or parts(arguments)[rows_at : rows_at + 1] == [raw]
    return Table() if is_rows else None


def _is_plain_docstring(statement: "SgNode") -> bool:
    """Whether it is a docstring that no runner runs, and no test could read."""
    if not is_docstring(statement) or re.search(r">>>|PYTEST_DONT_REWRITE|^\w*[fF]", statement.text()):
        return False
    block = parts(statement.parent())
    if any(is_docstring(later) and ">>>" in later.text() for later in block[block.index(statement) :]):
        return False  # it would take the place of a docstring that is run
    root = statement.get_root().root()
    if re.search(r"__doc__|getdoc|getsource", root.text()):
        return False
    owner = parent_of(parent_of(statement))
    if owner == root or _is_test(owner) or (is_fixture(parent_of(owner)) and owner.kind() == "function_definition"):
        return True
    return _is_only_called(owner, root)


def _is_only_called(owner: "SgNode", root: "SgNode") -> bool:
    """A helper's docstring may be what a test is about, unless the helper is only ever called."""
    if not owner.field("name") or any(raw.kind() == "function_definition" for raw in owner.ancestors()):
        return False
    outermost = [raw for raw in (owner, *owner.ancestors()) if raw.kind().endswith("_definition")][-1]
    outermost = without_decorators(outermost)
    is_decorated = parent_of(outermost).kind() == "decorated_definition"
    if classify(outermost, (), ()).kind == "group":
        return owner.kind() == "function_definition" or classify(owner, (), ("",)).kind == "group"
    uses = [raw for raw in occurrences(text_of(outermost, "name"), root) if not is_field(raw, "name")]
    is_plain_function = outermost.kind() == "function_definition" and not is_decorated
    return is_plain_function and all(is_field(raw, "function") for raw in uses)


def _check_file(old_text: str, new_text: str, new_root: "SgNode") -> str:
    """A test's body can grow too, so Python's own parser must see the same blocks as the grammar, at every depth."""
    assert NEW_TEST_RULES.check_file is not None
    if doubt := NEW_TEST_RULES.check_file(old_text, new_text, new_root):
        return doubt
    by_grammar: Counter[tuple[int, int]] = Counter()
    for block in nodes_of(new_root, "block"):
        statements = parts(block)
        by_grammar[len(statements), last_line_of_code(statements[-1]) if statements else 0] += 1
    module = parse_with_python(new_text)
    if module is None or Counter(_blocks_by_python(module)) != by_grammar:
        return "The file's layout can be read in two ways."
    return ""


def _blocks_by_python(module: ast.Module) -> Iterator[tuple[int, int]]:
    """How many statements each indented block has, and its last line."""
    waiting: list[ast.AST] = list(module.body)
    for node in waiting:  # grows as it is read
        waiting += getattr(node, "handlers", [])
        for field in ("body", "orelse", "finalbody", "cases"):
            block = getattr(node, field, [])
            waiting += block
            if block and not _is_elif(node, block):
                last = block[-1].body[-1] if field == "cases" else block[-1]
                yield len(block), last.end_lineno


def _is_elif(node: ast.AST, block: Sequence[ast.stmt]) -> bool:
    return isinstance(node, ast.If) and block is node.orelse and block[0].col_offset == node.col_offset


def _support_path_objection(path: str, files: OldFiles) -> str:
    """Whatever lies beside a test is on `sys.path`, ahead of the libraries and of the code under test."""
    folder = posixpath.dirname(path)
    if last_name(path) in ("conftest", "__main__") or path.endswith(".pyi"):
        return "The file is one that a test runner or a tool obeys."
    if path.endswith("/__init__.py") and any(other.startswith(f"{folder}/") for other in files.paths):
        return "A new `__init__.py` changes how the old files of its folder are imported."
    name = last_name(path)
    is_top_level = "." not in module_name(path, files)
    if is_top_level and name in {*sys.stdlib_module_names, *_LOADED_BY_TOOLS}:
        return f"The new file can be loaded in place of `{name}`; give it another name."
    readers = files.test_code(".py")
    if is_top_level:
        readers = files.texts(files.matching(lambda other: other.endswith(".py")))
    package = posixpath.basename(posixpath.dirname(path.removesuffix("/__init__.py")))
    absolute = rf"(?:from|import(?: [\w., ]*,)?) *(?:[\w.]*\b{re.escape(package)}\.)?{re.escape(name)}\b"
    from_package = rf"from [\w.]*\b{re.escape(package)} import (?:\([^)]*|.*)\b{re.escape(name)}\b"
    relative = rf"from \.+(?: import (?:\([^)]*|.*)\b)?{re.escape(name)}\b"
    for other, text in readers.items():
        is_near = other.startswith(import_root(path, files))
        forms = f"{absolute}|{from_package}|{relative}" if is_near else f"{absolute}|{from_package}"
        if name in text and re.search(rf"(?m)^[ \t]*(?:{forms})", text):
            return f"The new file can be loaded for the `{name}` that `{other}` imports; give it another name."
    return ""


def _is_loaded(path: str, files: OldFiles) -> bool:
    name = re.escape(last_name(path))
    imports_it = re.compile(rf"(?m)^[ \t]*(?:from|import) (?:.*|.*\([^)]*)\b{name}\b|pytest_plugins[^\]]*\b{name}\b")
    is_loaded_unasked = path.endswith(("conftest.py", "/__init__.py"))
    return is_loaded_unasked or any(map(imports_it.search, files.test_code(".py").values()))


EXTENSION_RULES = ExtensionRules(
    declarations=replace(NEW_TEST_RULES, classify=classify, check_file=_check_file),
    values=VALUES,
    bodies=BodySyntax(
        block_kinds=("block",),
        holds_checks=_holds_checks,
        open_ending=_open_ending,
        declares={"assignment": "left", "for_statement": "left", "for_in_clause": "left", "as_pattern_target": ""},
        writes={
            "assignment": "left",
            "augmented_assignment": "left",
            "for_statement": "left",
            "for_in_clause": "left",
            "as_pattern_target": "",
            "delete_statement": "",
        },
        reaches_back=_reaches_back,
        own_parameters=_own_parameters,
        captured_names=_captured_names,
        clean_up_kinds=("finally_clause",),
        clean_up_calls=r".*\b(?:add\w*Cleanup|doCleanups|addfinalizer|atexit\.register|add_?marker|applymarker)",
        lasting_calls=(
            r"(?:builtins\.)?(?:setattr|delattr|globals|vars|exec|eval)|.*\bpatch\b.*\.(?:start|__enter__)"
            r"|os\.(?:chdir|putenv|unsetenv|environ\.(?:update|pop|clear|setdefault))|sys\.set\w+|.*\b_outcome\b.*"
            r"|(?:importlib\.)?reload|.*MonkeyPatch\(\)\.\w+|.*\.(?:config|session|node)\.(?:pluginmanager|items)\b.*"
        ),
    ),
    check_helper=helper_objection,
    as_table=_as_table,
    file_directives=_FILE_DIRECTIVES,
    line_directives=_LINE_DIRECTIVES,
    is_plain_docstring=_is_plain_docstring,
    check_import=import_objection,
    check_support_path=_support_path_objection,
    is_loaded=_is_loaded,
)
