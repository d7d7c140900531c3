"""Rust: `#[test]` and its relatives, in test files and inline."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.syntax import parse_as_written
from boundtui.languages.testing import Case, Declaration, TestingSyntax
from boundtui.languages.tree import EMPTY, Node, TreeBuilder, brief, parts, statements, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_PARSED_AGAIN = 500_000  # a macro's size times its depth, since each level parses all that it holds


def _arguments(reader: TreeBuilder, tokens: "SgNode") -> list[Node]:
    """The grammar leaves a macro's arguments as tokens, so they are parsed again as a call's."""
    if len(tokens.text()) * reader.depth > _MOST_PARSED_AGAIN:
        return _loose_arguments(reader, tokens)
    text = re.sub(r'(?<=[\s,])@(?=r?#*")', "", tokens.text()[1:-1])
    holds_items = tokens.text()[0] == "{" and re.search(r"\bfn\b", text)
    root = parse_as_written(text if holds_items else f"const _: () = f({text}\n);", "rust")
    outer = reader.offset
    reader.offset += tokens.range().start.line
    if holds_items:
        found = [reader.read(root)]
    elif root.find(kind="ERROR") or not (listed := root.find(kind="arguments")):
        reader.offset = outer
        return _loose_arguments(reader, tokens)
    else:
        found = reader.each(listed)
    reader.offset = outer
    return found


def _loose_arguments(reader: TreeBuilder, tokens: "SgNode") -> list[Node]:
    """Patterns and JSON are not expressions: each is kept as its tokens."""
    groups: list[list[Node]] = [[]]
    for token in tokens.children()[1:-1]:
        if token.kind() == ",":
            groups.append([])
        elif token.kind() not in tree.COMMENTS and (token.is_named() or token.kind() in ("|", "..", "_")):
            groups[-1].append(reader.read(token))
    return [each[0] if len(each) == 1 else Node("other", "tokens", each) for each in groups if each]


def _macro(reader: TreeBuilder, raw: "SgNode") -> Node:
    name = text_of(raw, "macro").rpartition(":")[2]
    found = parts(raw)
    given = _arguments(reader, found[-1]) if found[-1].kind() == "token_tree" else []
    return Node("seq", "", given) if name == "vec" else Node("call", "", [Node("name", name + "!"), *given])


def _attribute(reader: TreeBuilder, raw: "SgNode") -> Node:
    tokens, value = raw.field("arguments"), raw.field("value")
    given = _arguments(reader, tokens) if tokens else [reader.read(value)] if value else []
    given = [Node("kw", arg.kids[0].key, arg.kids[1:], arg) if arg.kind == "assign" else arg for arg in given]
    return Node("call", "", [tree.inner()(reader, raw), *given])


def _block(reader: TreeBuilder, raw: "SgNode") -> Node:
    """The block's marks are its inner attributes."""
    block = Node("block", "", found := [])
    marks: list[Node] = []
    for child in parts(raw):
        node = reader.read(child)
        if child.kind() == "inner_attribute_item":
            block.marks = [*block.marks, node]
        elif child.kind() == "attribute_item":
            marks.append(node)
        elif node is not EMPTY:
            if marks:
                node.marks, marks = marks, []
            found.append(node)
    return block


def _impl(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node(
        "group", text_of(raw, "type"), [Node("seq", "", [reader.field(raw, "trait")]), reader.field(raw, "body")]
    )


def _match(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("switch", "", [reader.field(raw, "value"), *reader.each(raw.field("body"))])


def _let(reader: TreeBuilder, raw: "SgNode") -> Node:
    node = Node("assign", "", [reader.field(raw, "pattern"), reader.field(raw, "value")])
    otherwise = raw.field("alternative")
    if not otherwise:
        return node
    mismatch = Node("not", "", [Node("call", "", [Node("name", "matches!"), *reversed(node.kids)])])
    branch = Node("if", "", [mismatch, reader.read(otherwise), EMPTY])
    branch.raw, branch.offset = raw, reader.offset
    return Node("block", "", [node, branch])


def _call(reader: TreeBuilder, raw: "SgNode") -> Node:
    """`(a..b).contains(&x)` is two bounds."""
    node = tree.call("function")(reader, raw)
    span = node.kids[0].kids[0] if node.kids[0].kind == "attr" and node.last == "contains" else EMPTY
    if span.value != "range_expression" or len(span.kids) != 2 or len(node.args) != 1:
        return node
    upper = Node("op", "<=" if "..=" in span.text else "<", [node.args[0], span.kids[1]])
    return Node("op", "and", [Node("op", ">=", [node.args[0], span.kids[0]]), upper])


def _index(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("index", "", [*reader.each(raw), EMPTY, EMPTY][:2])


_SHAPES = tree.table(
    {
        "source_file block declaration_list": _block,
        "identifier": lambda reader, raw: Node(*("const", "null") if raw.text() == "None" else ("name", raw.text())),
        "integer_literal float_literal": tree.number,
        "string_literal raw_string_literal char_literal": tree.string,
        "boolean_literal": lambda reader, raw: Node("const", raw.text()),
        "field_expression": tree.member("value", "field"),
        "scoped_identifier": tree.member("path", "name"),
        "call_expression": _call,
        "macro_invocation": _macro,
        "attribute": _attribute,
        "field_initializer": tree.pair("field", "value"),
        "index_expression": _index,
        "array_expression tuple_expression tuple_pattern field_initializer_list token_tree": tree.children("seq"),
        "binary_expression": tree.binary,
        "unary_expression negative_literal": tree.unary,
        "expression_statement parenthesized_expression await_expression try_expression else_clause": tree.inner(),
        "type_cast_expression generic_function attribute_item inner_attribute_item": tree.inner(),
        "parameter": lambda reader, raw: reader.field(raw, "pattern"),
        "match_pattern": lambda reader, raw: (
            tree.inner()(reader, raw) if len(parts(raw)) < 2 else Node("other", "guarded", reader.each(raw))
        ),
        "reference_expression": lambda reader, raw: (
            tree.unary(reader, raw) if len(parts(raw)) > 1 else tree.inner()(reader, raw)
        ),
        "let_declaration": _let,
        "const_item static_item": tree.assignment("name", "value"),
        "assignment_expression compound_assignment_expr": tree.assignment("left", "right"),
        "if_expression": tree.fields("if", "condition", "consequence", "alternative"),
        "for_expression": tree.fields("loop", "pattern", "value", "body"),
        "while_expression loop_expression": tree.fields("loop", "condition", "body"),
        "match_expression": _match,
        "match_arm": tree.fields("case", "pattern", "value"),
        "return_expression": tree.children("return"),
        "continue_expression": tree.children("return", "loop"),
        "function_item closure_expression": tree.function,
        "mod_item": tree.group(),
        "impl_item": _impl,
        "macro_definition": lambda reader, raw: Node("assign", "", [Node("name", text_of(raw, "name") + "!"), EMPTY]),
    }
)
_TEST_MARKS = ("test", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test", "traced_test")


def _marks(marks: Sequence[Node]) -> Iterator[Node]:
    for mark in marks:
        if mark.last == "cfg_attr":
            if any(arg.key == "ignore" or arg.value == "ignore" for arg in mark.args[1:]):
                yield Node("call", "", [Node("name", "skipIf"), _condition(mark.args[0])], mark)
        elif mark.last == "cfg" and mark.args:
            condition = _condition(mark.args[0])
            if condition.key != "true":
                yield Node("call", "", [Node("name", "runIf"), condition], mark)
        else:
            yield mark


def _condition(node: Node) -> Node:
    """A `cfg` predicate, given that tests are being built."""
    if node.key == "test":
        return Node("const", "true")
    if node.kind != "call":
        return Node("const", "false") if node.key == "FALSE" else node
    inside = [_condition(arg) for arg in node.args]
    if node.last == "not":
        return Node("not", "", inside[:1] or [EMPTY])
    inside = [each for each in inside if node.last == "any" or each.key != "true"]
    found = inside[0] if inside else Node("const", "false" if node.last == "any" else "true")
    for each in inside[1:30]:
        found = Node("op", "or" if node.last == "any" else "and", [found, each])
    return found


def _cases(root: Node, text: str) -> Iterator[Case]:
    return _members(root, (), ())


def _members(body: Node, scope: tuple[str, ...], marks: tuple[Node, ...]) -> Iterator[Case]:
    marks += tuple(_marks(body.marks))
    for node in statements(body):
        if node.kind == "func":
            is_test = any(mark.last in _TEST_MARKS for mark in node.marks)
            yield Case(node.value, scope, node, node, (*marks, *_marks(node.marks)) if is_test else (), is_test)
        elif node.kind == "group":
            for_tests = any(re.match(r"cfg\((?:all\()?test\b", mark.key) for mark in node.marks)
            name = "tests" if for_tests and "test" not in node.value else node.value
            yield from _members(node.kids[1], (*scope, name), (*marks, *_marks(node.marks)))
        elif node.kind == "call" and node.args and node.args[0].kind == "block":
            yield from _members(node.args[0], scope, marks)


_ALLOWED = (
    r"(?:(?:tokio|async_std|actix_rt|actix_web|test_log|sqlx)::)?test|(?:rstest::)?rstest|case(?:::\w+)?|test_case"
    r"|should_panic|allow|expect|serial|timeout"
)
_TRUSTED = r"test|tokio|async_std|actix_rt|actix_web|test_log|sqlx|rstest|case|test_case|serial|timeout"
_ESCAPES_THE_BODY = r"no_mangle|export_name|link_section|macro_export|ctor|global_allocator|used"


def _item(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    marks = ["".join(prefix.text()[2:-1].split()) for prefix in prefixes]
    name = text_of(raw, "name")
    if raw.kind() == "use_declaration" and set(marks) <= {"cfg(test)"} and raw.text().startswith("use"):
        bindings = dict(_used(raw.field("argument"), ""))
        disguised = [
            bound
            for bound, origin in bindings.items()
            if re.fullmatch(_TRUSTED, bound) and not re.fullmatch(rf"(?:(?:{_TRUSTED}|serial_test)::)?{bound}", origin)
        ]
        objection = f"an import that gives the well-known name `{disguised[0]}` to something else" if disguised else ""
        return Declaration("import", "", objection, bindings=bindings)
    if raw.kind() == "mod_item" and raw.field("body"):
        odd = [mark for mark in marks if mark != "cfg(test)"]
        return Declaration("group", name, f"`#[{brief(odd[0], 60)}]` on a module" if odd else "", raw.field("body"))
    if raw.kind() != "function_item":
        return Declaration("other")
    heads = [re.split(r"[(=\[{]", mark)[0] for mark in marks]
    if not any(head.rpartition(":")[2] in _TEST_MARKS for head in heads):
        return Declaration("other", name, f"`{name}`, a fixture or helper rather than a test")
    for mark, head in zip(marks, heads, strict=True):
        if not re.fullmatch(_ALLOWED, head) or re.search(r"=>(?:ignore|inconclusive)", mark):
            return Declaration("test", name, f"`#[{brief(mark, 60)}]`, which can skip a test or run code")
    if raw.find(
        any=[
            {"kind": "impl_item"},
            {"kind": "macro_definition"},
            {"kind": "macro_invocation", "regex": r"^include!|\bimpl\b[^\"]*\bfor\b"},
            {"kind": "attribute", "regex": rf"\b({_ESCAPES_THE_BODY})\b"},
        ]
    ):
        return Declaration(
            "test", name, f"`{name}`, which holds an `impl` or an attribute that reaches beyond the test"
        )
    return Declaration("test", name)


def _used(raw: "SgNode | None", prefix: str) -> Iterator[tuple[str, str]]:
    if raw is None:
        return
    if raw.kind() == "scoped_use_list":
        yield from _used(raw.field("list"), f"{prefix}{text_of(raw, 'path')}::")
    elif raw.kind() == "use_list":
        for each in parts(raw):
            yield from _used(each, prefix)
    else:
        origin = (prefix + (text_of(raw, "path") if raw.field("alias") else raw.text())).removesuffix("::self")
        name = text_of(raw, "alias") or origin.rpartition(":")[2]
        yield f"{name} {origin}" if name in "*_" else name, origin


TESTING = TestingSyntax(
    shapes=_SHAPES,
    cases=_cases,
    fails=r"(?:panic|unreachable|bail)!",
    skips=r"skip\w*!",
    mocks="(?!)",
    exits=r"(?:std\.)?process\.exit|libc\._?exit",
    detects_runner=r'^cfg!\((?:not\(|any\(|all\()*test\b|^cfg\(not\(test\)\)|"(?:NEXTEST\w*|RUST_TEST_\w+)"',
    framework=r"(?:debug_)?assert(?:_eq|_ne)?!|panic!",
    equality=r"eq|ne",
    item=_item,
    directives=r"^/[/*][/*!].*(?:```|~~~)",
    prefixes=frozenset({"attribute_item"}),
)
