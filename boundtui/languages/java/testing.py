"""Java: JUnit 3 to 5, TestNG, AssertJ, Hamcrest and Mockito."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.testing import Case, Declaration, TestingSyntax
from boundtui.languages.tree import EMPTY, Node, TreeBuilder, brief, parts, statements, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _annotations(raw: "SgNode") -> list["SgNode"]:
    return [each for child in parts(raw) if child.kind() == "modifiers" for each in parts(child)]


def _annotated(shape: tree.Shape) -> tree.Shape:
    def read(reader: TreeBuilder, raw: "SgNode") -> Node:
        node = shape(reader, raw)
        node.marks = [reader.read(each) for each in _annotations(raw)]
        return node

    return read


def _annotation(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("call", "", [reader.field(raw, "name"), *reader.each(raw.field("arguments"))])


def _invocation(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("call", "", [tree.member("object", "name")(reader, raw), *reader.each(raw.field("arguments"))])


def _field(reader: TreeBuilder, raw: "SgNode") -> Node:
    node = tree.member("object", "field")(reader, raw)
    return Node("const", node.value.lower()) if node.key in ("Boolean.TRUE", "Boolean.FALSE") else node


def _creation(reader: TreeBuilder, raw: "SgNode") -> Node:
    body = [reader.read(child) for child in parts(raw) if child.kind() == "class_body"]
    return Node("call", "", [reader.field(raw, "type"), *reader.each(raw.field("arguments")), *body])


def _declaration(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = [reader.read(child) for child in raw.field_children("declarator")]
    return found[0] if len(found) == 1 else Node("block", "", found)


def _catch(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("catch", "", [tree.inner()(reader, raw), reader.field(raw, "body")])


def _try(reader: TreeBuilder, raw: "SgNode") -> Node:
    resources, *rest = reader.each(raw)
    return Node("block", "", [resources, Node("try", "", rest or [EMPTY], resources)])


def _switch(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("switch", "", [reader.field(raw, "condition"), *reader.each(raw.field("body"))])


def _case(reader: TreeBuilder, raw: "SgNode") -> Node:
    label, *body = reader.each(raw) or [EMPTY]
    return Node("case", "", [label, Node("block", "", body)])


_SHAPES = tree.table(
    {
        "program block class_body constructor_body resource_specification": tree.children("block"),
        "identifier this": tree.name,
        "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": tree.number,
        "string_literal character_literal": tree.string,
        "true": tree.constant("true"),
        "false": tree.constant("false"),
        "null_literal": tree.constant("null"),
        "field_access": _field,
        "scoped_identifier": tree.member("scope", "name"),
        "method_invocation": _invocation,
        "object_creation_expression": _creation,
        "annotation marker_annotation": _annotation,
        "element_value_pair": tree.pair("key", "value"),
        "array_access": tree.fields("index", "array", "index"),
        "array_initializer element_value_array_initializer": tree.children("seq"),
        "binary_expression": tree.binary,
        "instanceof_expression": lambda reader, raw: Node("op", "instanceof", [*reader.each(raw), EMPTY][:2]),
        "unary_expression": tree.unary,
        "update_expression": tree.step,
        "expression_statement parenthesized_expression finally_clause switch_label class_literal": tree.inner(),
        "cast_expression formal_parameter array_creation_expression static_initializer": tree.inner(-1),
        "local_variable_declaration field_declaration": _annotated(_declaration),
        "variable_declarator resource": tree.assignment("name", "value"),
        "assignment_expression": tree.assignment("left", "right"),
        "if_statement ternary_expression": tree.fields("if", "condition", "consequence", "alternative"),
        "enhanced_for_statement": tree.fields("loop", "name", "value", "body"),
        "for_statement while_statement do_statement": tree.fields("loop", "condition", "update", "body"),
        "try_statement": tree.children("try"),
        "try_with_resources_statement": _try,
        "catch_clause": _catch,
        "switch_expression": _switch,
        "switch_block_statement_group switch_rule": _case,
        "return_statement": tree.children("return"),
        "continue_statement": tree.children("return", "loop"),
        "throw_statement": tree.children("raise"),
        "assert_statement": tree.children("assert"),
        "method_declaration constructor_declaration": _annotated(tree.function),
        "lambda_expression": tree.function,
        "class_declaration record_declaration interface_declaration": _annotated(tree.group("superclass")),
    }
)
_TEST_MARKS = ("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "RetryingTest", "Property")


def _marks(marks: Sequence[Node]) -> Iterator[Node]:
    for mark in marks:
        yield mark
        if mark.last == "Test":
            if (enabled := mark.keyword("enabled")) and enabled.key == "false":
                yield Node("name", "skip", at=mark)
            if mark.keyword("retryAnalyzer"):
                yield Node("name", "retry", at=mark)
            if expected := mark.keyword("expected", "expectedExceptions"):
                yield Node("call", "", [Node("name", "should_panic"), expected], mark)


def _cases(root: Node, text: str) -> Iterator[Case]:
    return _members(root, (), (), by_name=False)


def _members(body: Node, scope: tuple[str, ...], marks: tuple[Node, ...], by_name: bool) -> Iterator[Case]:
    for node in statements(body):
        if node.kind == "func":
            labels = [mark.last for mark in node.marks]
            is_test = any(label in _TEST_MARKS for label in labels) or (by_name and node.value.startswith("test"))
            is_setup = node.value == "setUp" or any(label.startswith("Before") for label in labels)
            own = list(_marks(node.marks))
            own += _hidden_by(node, "private|static") if is_test else []
            yield Case(node.value, scope, node, node, (*marks, *own) if is_test else (), is_test, is_setup)
        elif node.kind == "group":
            inherits = any(base.last == "TestCase" for base in node.kids[0].kids)
            own = list(_marks(node.marks))
            # A class that is named as a base has its tests run by its heirs.
            own += [] if re.search("Abstract|Base|Contract|TestCase$", node.value) else _hidden_by(node, "abstract")
            yield from _members(node.kids[1], (*scope, node.value), (*marks, *own), inherits)


def _hidden_by(node: Node, keywords: str) -> list[Node]:
    """A modifier that makes the runner pass a declaration over, as a mark."""
    lists = [child for child in parts(node.raw) if child.kind() == "modifiers"]
    found = [word for each in lists for word in each.children() if re.fullmatch(keywords, word.kind())]
    marks = [Node("name", "skip") for _ in found]
    for mark, word in zip(marks, found, strict=True):
        mark.raw = word
    return marks


_ALLOWED = (
    r"Test|ParameterizedTest|RepeatedTest|DisplayName|Nested|Tag|Timeout|SuppressWarnings"
    r"|(?:Value|Csv|CsvFile|Enum|Method|Null|Empty|NullAndEmpty)Source"
)


def _item(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() == "package_declaration":
        return Declaration("preamble")
    if raw.kind() == "import_declaration":
        origin = "".join(part.text() for part in parts(raw) if part.kind() != "asterisk")
        name = f"* {origin}" if raw.find(kind="asterisk") else origin.rpartition(".")[2]
        disguised = re.fullmatch(_ALLOWED, name) and not origin.startswith(("org.junit.", "org.testng."))
        objection = f"an import that gives the well-known name `{name}` to something else" if disguised else ""
        return Declaration("import", "", objection, bindings={name: origin})
    if raw.kind() not in ("class_declaration", "method_declaration"):
        return Declaration("other")
    node = TreeBuilder(_SHAPES).read(raw)
    odd = [
        mark
        for mark in _marks(node.marks)
        if not re.fullmatch(rf"(?:org\.(?:junit|testng)\.[\w.]*)?(?:{_ALLOWED})|should_panic", mark.path)
    ]
    objection = f"`{brief(odd[0].text, 60)}`, which can skip a test or run code" if odd else ""
    if node.kind == "group":
        if not scope and not re.search(r"^Test|(?:Tests?|TestCase|IT|Spec)$", node.value):
            objection = f"the class `{node.value}`, which is not named as a class of tests"
        bases = [base.text() for base in parts(raw.field("superclass"))]
        bases += [base.text() for listed in parts(raw.field("interfaces")) for base in parts(listed)]
        return Declaration("group", node.value, objection, raw.field("body"), bases)
    if not any(mark.last in _TEST_MARKS for mark in node.marks) or text_of(raw, "type") != "void":
        return Declaration("other", node.value, f"`{node.value}`, a hook or helper rather than a test")
    return Declaration("test", node.value, objection)


TESTING = TestingSyntax(
    shapes=_SHAPES,
    cases=_cases,
    fails=r"(?:[\w.]*Assert(?:ions)?\.)?fail",
    skips=r"(?:[\w.]*Assumptions\.)?abort|SkipException|TestAbortedException|AssumptionViolatedException",
    assumes=r"(?:[\w.]*Assum\w+\.)?assum(?:e[A-Z]\w*|ingThat)(?:\.\w+)*",
    mocks=r"(?:Mockito\.)?(?:mockStatic|when)|(?:Mockito\.)?doReturn\.when\.\w+",
    exits=r"System\.exit|Runtime\.getRuntime\.(?:halt|exit)",
    detects_runner=r'(?:forName|startsWith|contains|getProperty|equals)\("[^"]*(?:org\.junit|junit\.|org\.testng|surefire)',
    framework="(?!)",
    equality=r"equals",
    item=_item,
    directives="(?!)",
    expected_first=True,
)
