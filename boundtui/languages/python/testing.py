"""Python: pytest and unittest."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.testing import Case, Declaration, TestingSyntax
from boundtui.languages.tree import EMPTY, Node, TreeBuilder, brief, parts, statements, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _comparison(reader: TreeBuilder, raw: "SgNode") -> Node:
    values = reader.each(raw)
    signs = [child.kind() for child in raw.children() if not child.is_named()]
    links = [tree.operation(*each) for each in zip(signs, values, values[1:], strict=False)]
    if not 0 < len(links) < 10:
        return Node("other", "comparison", values)
    found = links[0]
    for link in links[1:]:
        found = Node("op", "and", [found, link])
    return found


def _if(reader: TreeBuilder, raw: "SgNode") -> Node:
    rest = EMPTY
    clauses = raw.field_children("alternative")
    if len(clauses) > tree.MAX_DEPTH // 2:
        rest, clauses = Node("block", "", [reader.read(clause) for clause in clauses]), []
    for clause in reversed(clauses):
        node = reader.read(clause)
        rest = Node("if", "", [*node.kids[:2], rest], node) if clause.kind() == "elif_clause" else node
    return Node("if", "", [reader.field(raw, "condition"), reader.field(raw, "consequence"), rest])


def _conditional(reader: TreeBuilder, raw: "SgNode") -> Node:
    then, condition, otherwise = [*reader.each(raw), EMPTY, EMPTY, EMPTY][:3]
    return Node("if", "", [condition, then, otherwise])


def _headed(kind: str) -> tree.Shape:
    def shape(reader: TreeBuilder, raw: "SgNode") -> Node:
        *head, body = reader.each(raw) or [EMPTY]
        return Node(kind, "", [head[0] if head else EMPTY, body])

    return shape


def _match(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("switch", "", [reader.field(raw, "subject"), *reader.each(raw.field("body"))])


def _decorated(reader: TreeBuilder, raw: "SgNode") -> Node:
    node = reader.field(raw, "definition")
    if node is not EMPTY:
        node.marks = [reader.read(child) for child in parts(raw) if child.kind() == "decorator"]
    return node


def _as(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = reader.each(raw) or [EMPTY]
    return Node("assign", "as", [found[-1], found[0]])


_SHAPES = tree.table(
    {
        "module block": tree.children("block"),
        "identifier": tree.name,
        "integer float": tree.number,
        "string": tree.string,
        "true": tree.constant("true"),
        "false": tree.constant("false"),
        "none": tree.constant("null"),
        "attribute": tree.member("object", "attribute"),
        "call": tree.call("function"),
        "keyword_argument default_parameter typed_default_parameter": tree.pair("name", "value"),
        "pair": tree.pair("key", "value"),
        "subscript": tree.fields("index", "value", "subscript"),
        "list tuple set dictionary expression_list pattern_list tuple_pattern with_clause": tree.children("seq"),
        "binary_operator boolean_operator": tree.binary,
        "comparison_operator": _comparison,
        "not_operator unary_operator": tree.unary,
        "expression_statement parenthesized_expression await decorator typed_parameter": tree.inner(),
        "else_clause finally_clause with_item as_pattern_target case_pattern": tree.inner(),
        "assignment augmented_assignment": tree.assignment("left", "right"),
        "as_pattern": _as,
        "if_statement": _if,
        "elif_clause": tree.fields("if", "condition", "consequence", "alternative"),
        "conditional_expression": _conditional,
        "for_statement": tree.fields("loop", "left", "right", "alternative", "body"),
        "while_statement": tree.fields("loop", "condition", "alternative", "body"),
        "try_statement": tree.children("try"),
        "except_clause": _headed("catch"),
        "with_statement": _headed("with"),
        "match_statement": _match,
        "case_clause": _headed("case"),
        "return_statement": tree.children("return"),
        "continue_statement break_statement": tree.children("return", "loop"),
        "raise_statement": tree.children("raise"),
        "assert_statement": tree.children("assert"),
        "function_definition lambda": tree.function,
        "class_definition": tree.group("superclasses"),
        "decorated_definition": _decorated,
    }
)
_SETUP = r"(?:async)?set_?up(?:_?(?:class|module|method|function))?"


def _cases(root: Node, text: str) -> Iterator[Case]:
    return _members(root, (), (), collected=True)


def _members(body: Node, scope: tuple[str, ...], marks: tuple[Node, ...], collected: bool) -> Iterator[Case]:
    members = list(statements(body))
    for node in members:
        if node.kind == "assign" and node.kids[0].key == "pytestmark":
            marks += tuple(node.kids[1].kids if node.kids[1].kind == "seq" else node.kids[1:])
        elif node.kind == "assign" and node.kids[0].key == "__test__" and node.kids[1].key == "false":
            marks += (Node("name", "skip", at=node),)
    for position, node in enumerate(members):
        if node.kind == "func":
            fixture = next((mark for mark in node.marks if mark.last == "fixture"), None)
            is_test = collected and node.value.startswith("test") and not fixture
            is_setup = bool(re.fullmatch(_SETUP, node.value.lower()) or (fixture and fixture.keyword("autouse")))
            is_test = is_test and not any(_unbinds(later, node.value) for later in members[position + 1 :][:200])
            yield Case(node.value, scope, node, node, (*marks, *node.marks), is_test, is_setup)
        elif node.kind == "group":
            is_suite = bool(node.kids[0].kids or re.search("^Test|Tests$|Mixin|Base", node.value))
            yield from _members(node.kids[1], (*scope, node.value), (*marks, *node.marks), collected and is_suite)
        elif node.kind == "if":
            condition = Node("call", "", [Node("name", "skipUnless"), node.kids[0]], node.kids[0])
            yield from _members(node.kids[1], scope, (*marks, condition), collected)
            yield from _members(node.kids[2], scope, marks, collected)
        elif node.kind in ("try", "with"):
            for block in node.kids:
                yield from _members(block, scope, marks, collected) if block.kind == "block" else ()


def _unbinds(node: Node, name: str) -> bool:
    if node.kind == "assign":
        return node.kids[0].key in (name, f"{name}.__test__") and f"({name}" not in node.kids[1].key
    return node.value == "delete_statement" and any(each.key == name for each in node.walk())


# What a new test may call while its file is imported, and the only places those names may come from.
_MARKS = r"(?:pytest\.)?mark\.(?!skip|xfail|flaky)\w+|(?:(?:unittest\.)?mock\.)?patch(?:\.(?:object|dict))?|given"
_PURE = (
    r"(?:pytest\.)?(?:param|approx|raises)|range|list|tuple|set|frozenset|dict|float|int|str|bytes|object|Path"
    r"|(?:decimal\.)?Decimal|Fraction|(?:datetime\.)?(?:date|datetime|timedelta)|(?:st|strategies)\.\w+|nullcontext"
    r"|(?:Value|Type|Key|Runtime|OS)Error"
)
_HOMES = ("pytest", "unittest", "mock", "hypothesis", "decimal", "fractions", "datetime", "pathlib", "contextlib")
_TRUSTED = rf"pytest|mark|unittest|mock|patch|given|st|strategies|decimal|{_PURE}"
_OBEYED = r"(?i)__\w+__|pytest_\w+|pytestmark|(?:set_?up|tear_?down)(?:_?(?:module|function))?|load_tests"


def _runs_code(decorator: "SgNode") -> bool:
    """Whether a decorator is, or evaluates, anything but a known mark over plain data."""
    expression = parts(decorator)[0]
    if not re.fullmatch(_MARKS, text_of(expression, "function") if expression.kind() == "call" else expression.text()):
        return True
    stack = [expression]
    while stack:
        raw = stack.pop()
        stack += parts(raw)
        callee, label = text_of(raw, "function"), text_of(raw, "name")
        given = [each for each in parts(raw.field("arguments")) if each.kind() != "keyword_argument"]
        if raw.kind() == "call" and raw is not expression and not re.fullmatch(_PURE, callee):
            return True
        if callee.endswith("raises") and (len(given) != 1 or "splat" in given[0].kind()):
            return True  # a second argument is called at once
        if label == "marks" or (
            label == "ids" and not re.match(r"[\[(]|lambda\b|(?:str|repr)$", text_of(raw, "value"))
        ):
            return True
        if re.search("named_expression|comprehension|generator|yield|await|dictionary_splat", raw.kind()):
            return True
        if re.match("skip|xfail|flaky|__", text_of(raw, "attribute")):
            return True
    return False


def _item(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() in ("import_statement", "import_from_statement"):
        return Declaration("other", objection="an import inside a class") if scope else _import(raw)
    is_text = [each.kind() for each in parts(raw)] == ["string"] and not raw.find(kind="interpolation")
    if raw.kind() == "future_import_statement" or (raw.kind() == "expression_statement" and is_text):
        return Declaration("preamble")
    definition = raw.field("definition") or raw
    name, objection = text_of(definition, "name"), ""
    if definition.kind() not in ("function_definition", "class_definition"):
        return Declaration("other")
    for decorator in (each for each in parts(raw) if each.kind() == "decorator" and _runs_code(each)):
        objection = f"`{brief(decorator.text(), 60)}`, which can skip a test or run code when the file is imported"
    heading = [definition.field(part) for part in ("parameters", "return_type", "type_parameters")]
    if any(part and part.find(any=[{"kind": "call"}, {"kind": "named_expression"}]) for part in heading):
        objection = f"`{name}`, whose signature runs code when the file is imported"
    if definition.kind() == "function_definition":
        if name.startswith("test"):
            return Declaration("test", name, objection)
        return Declaration("other", name, f"`{name}`, a fixture, hook or helper rather than a test")
    bases = [base.text() for base in parts(definition.field("superclasses"))]
    if not all(re.fullmatch(r"[\w.]+", base) for base in bases):
        objection = f"the class `{name}`, whose heading runs code when the file is imported"
    if not name.startswith("Test") and not any("Test" in base for base in bases):
        return Declaration("other", name, f"the class `{name}`, which is not a class of tests")
    return Declaration("group", name, objection, definition.field("body"), bases)


def _import(raw: "SgNode") -> Declaration:
    module = text_of(raw, "module_name")
    if raw.find(kind="wildcard_import"):
        return Declaration("other", objection="a star import, which can replace any name")
    bindings, objection = {}, ""
    for each in raw.field_children("name"):
        target = text_of(each, "name") if each.kind() == "aliased_import" else each.text()
        bound = text_of(each, "alias") or target
        origin = f"{module}.{target}" if module else target
        bindings[bound] = origin
        name = bound.partition(".")[0]
        if re.fullmatch(_OBEYED, name) or "__main__" in origin:
            objection = f"an import of `{bound}`, a name that the test runner obeys"
        elif re.fullmatch(_TRUSTED, name) and (
            origin.partition(".")[0] not in _HOMES or (bound != target and not target.endswith("strategies"))
        ):
            objection = f"an import that gives the well-known name `{name}` to something else"
    return Declaration("import", module, objection, bindings=bindings)


def _confirm(before: str, after: str, root: "SgNode") -> str:
    """Indentation is where grammars disagree, so Python's own parser must see the same declarations."""
    import ast
    import warnings

    def outline(body: Sequence[ast.stmt], depth: int) -> Iterator[tuple[int, int]]:
        for node in body:
            yield depth, node.end_lineno or 0
            if isinstance(node, ast.ClassDef):
                yield from outline(node.body, depth + 1)

    def ours(body: "SgNode | None", depth: int) -> Iterator[tuple[int, int]]:
        for raw in parts(body):
            last = raw
            while tail := [child for child in last.children() if child.kind() not in tree.COMMENTS]:
                last = tail[-1]
            yield depth, last.range().end.line + 1
            if (definition := raw.field("definition") or raw).kind() == "class_definition":
                yield from ours(definition.field("body"), depth + 1)

    if re.search(r"(?m)^from\s+\S*test\S*\s+import\s+\*", before):
        return "The file takes tests from a star import, so a new name cannot be shown to be fresh."
    headings = "\n".join(line[:500] for text in (before, after) for line in text.split("\n", 2)[:2])
    if re.search(r"(?i)#.*coding[:=][ \t]*+(?!(?:utf-?8|ascii)(?![\w.-]))", headings):
        return "The file declares an encoding other than UTF-8, in which a comment can hold code."
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(after)
    except (SyntaxError, ValueError, MemoryError):
        return "The file cannot be parsed by the Python that runs boundtui."
    return "" if list(outline(module.body, 0)) == list(ours(root, 0)) else "The file's layout can be read in two ways."


TESTING = TestingSyntax(
    shapes=_SHAPES,
    cases=_cases,
    fails=r"(?:pytest\.|self\.)?fail",
    skips=r"(?:pytest\.)?(?:skip|xfail|importorskip)|self\.skipTest|(?:\w+\.)*SkipTest",
    mocks=r"(?:\w+\.)*(?:patch(?:\.object|\.multiple)?|setattr)",
    exits=r"(?:sys\.|os\.|pytest\.)?_?exit|quit|SystemExit",
    detects_runner=(
        r'(?:environ|getenv).*"PYTEST_\w+"|"PYTEST_\w+" (?:not )?in |"PYTEST_CURRENT_TEST"|_called_from_test'
        r'|"_?(?:py\.?test|unittest|nose2?)" (?:not )?in .*(?:sys\.|modules|argv|environ|filename)'
        r'|modules(?:\.get\(|\[)"_?(?:pytest|unittest)"|argv.*"py\.?test"'
        r'|(?:inspect\.(?:stack|currentframe)|_getframe|extract_stack|format_stack).*"[^"]*test'
        r'|"test_?".*\.co_(?:file)?name|co_(?:file)?name.*"test_?"'
        r'|"[^"]*test[^"]*".*(?:inspect\.(?:stack|currentframe)|_getframe|extract_stack|format_stack)'
    ),
    framework=(
        r"_?pytest\.(?!\w*[A-Z]{3})[\w.]+|unittest\.[\w.]+|(?:\w+\.)*Test(?:Case|Result|Report)\.\w+"
        r'|builtins\.AssertionError|sys\.modules\["_?(?:pytest|unittest)[\w.]*"\]'
    ),
    equality=r"__(?:eq|ne)__",
    item=_item,
    directives="(?!)",
    redefinition_replaces=True,
    confirm=_confirm,
)
