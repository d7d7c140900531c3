"""How Rust code becomes the common syntax tree."""

import re
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.syntax import COMMENTS, parse_as_written, parts, text_of
from boundtui.languages.tree import EMPTY, Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_PARSED_AGAIN = 500_000  # a macro's size times its depth, since each level parses all that it holds
# insta writes `@` before an inline snapshot.
_SNAPSHOT_SIGN = r'(?<=[\s,])@(?=r?#*")'


def _macro_arguments(builder: TreeBuilder, tokens: "SgNode") -> list[Node]:
    """The grammar leaves a macro's arguments as tokens, so they are parsed again: as items, or as a call's."""
    if len(tokens.text()) * builder.depth > _MOST_PARSED_AGAIN:
        return _unparsed_arguments(builder, tokens)
    text = re.sub(_SNAPSHOT_SIGN, "", tokens.text()[1:-1])
    if tokens.text()[0] == "{" and re.search(r"\bfn\b", text):
        return _read_reparsed(builder, [parse_as_written(text, "rust")], tokens)
    root = parse_as_written(f"const _: () = f({text}\n);", "rust")
    has_error = any(error.text() != "!" for error in root.find_all(kind="ERROR"))  # see `_index`
    arguments = None if has_error else root.find(kind="arguments")
    if arguments is None:
        return _unparsed_arguments(builder, tokens)
    return _read_reparsed(builder, parts(arguments), tokens)


def _read_reparsed(builder: TreeBuilder, nodes: list["SgNode"], tokens: "SgNode") -> list[Node]:
    """Reads nodes that were parsed from the text of `tokens`, so that their lines are those of the file."""
    outer_offset = builder.offset
    builder.offset += tokens.range().start.line
    read = [builder.read(node) for node in nodes]
    builder.offset = outer_offset
    return read


def _unparsed_arguments(builder: TreeBuilder, tokens: "SgNode") -> list[Node]:
    """Patterns and JSON are not expressions: each argument is kept as its tokens."""
    arguments: list[list[Node]] = [[]]
    for token in tokens.children()[1:-1]:
        if token.kind() == ",":
            arguments.append([])
        elif token.kind() not in COMMENTS and (token.is_named() or token.kind() in ("|", "..", "_")):
            arguments[-1].append(builder.read(token))
    return [tree.only_or("other", argument, value="tokens") for argument in arguments if argument]


def _macro(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`name!(a)` becomes a call of `name!`, and `vec![a]` a list."""
    name = text_of(raw, "macro").rpartition(":")[2]
    tokens = parts(raw)[-1]
    arguments = _macro_arguments(builder, tokens) if tokens.kind() == "token_tree" else []
    if name == "vec":
        return Node("seq", "", arguments)
    return Node("call", "", [Node("name", name + "!"), *arguments])


def _macro_definition(builder: TreeBuilder, raw: "SgNode") -> Node:
    """Becomes an assignment to `name!`, so that a redefined `assert_eq!` is seen."""
    return Node("assign", "", [Node("name", text_of(raw, "name") + "!"), EMPTY])


def _attribute(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`name(a, key = b)` and `name = a` become calls."""
    arguments = []
    if tokens := raw.field("arguments"):
        arguments = _macro_arguments(builder, tokens)
    elif value := raw.field("value"):
        arguments = [builder.read(value)]
    name = tree.inner()(builder, raw)
    return Node("call", "", [name, *map(_assignment_as_keyword, arguments)])


def _assignment_as_keyword(argument: Node) -> Node:
    if argument.kind != "assign":
        return argument
    target, value = argument.kids
    return Node("kw", target.key, [value], at=argument)


def _block(builder: TreeBuilder, raw: "SgNode") -> Node:
    """Attributes become the marks of the item after them, and inner attributes those of the block."""
    items = []
    block_marks = []
    next_marks = []
    for child in parts(raw):
        node = builder.read(child)
        if child.kind() == "inner_attribute_item":
            block_marks.append(node)
        elif child.kind() == "attribute_item":
            next_marks.append(node)
        elif node is not EMPTY:
            if next_marks:
                node.marks = next_marks
                next_marks = []
            items.append(node)
    block = Node("block", "", items)
    block.marks = block_marks
    return block


def _impl(builder: TreeBuilder, raw: "SgNode") -> Node:
    """Becomes a class that is named after the type, with the trait as its base."""
    bases = Node("seq", "", [builder.field(raw, "trait")])
    return Node("group", text_of(raw, "type"), [bases, builder.field(raw, "body")])


def _let(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`let pattern = value else { ... }` becomes the assignment, and then `if !matches!(value, pattern) { ... }`."""
    pattern = builder.field(raw, "pattern")
    value = builder.field(raw, "value")
    assignment = Node("assign", "", [pattern, value])
    otherwise = raw.field("alternative")
    if not otherwise:
        return assignment
    mismatch = Node("not", "", [Node("call", "", [Node("name", "matches!"), value, pattern])])
    branch = Node("if", "", [mismatch, builder.read(otherwise), EMPTY])
    branch.raw = raw
    branch.offset = builder.offset
    return Node("block", "", [assignment, branch])


def _call(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`(a..b).contains(&x)` becomes `x >= a and x < b`. Any other call is a call."""
    call = tree.call("function")(builder, raw)
    callee = call.kids[0]
    if callee.kind != "attr" or callee.value != "contains" or len(call.args) != 1:
        return call
    span = callee.kids[0]
    if span.value != "range_expression" or len(span.kids) != 2:
        return call
    low, high = span.kids
    lower_bound = Node("op", ">=", [call.args[0], low])
    upper_bound = Node("op", "<=" if "..=" in span.text else "<", [call.args[0], high])
    return Node("op", "and", [lower_bound, upper_bound])


def _index(builder: TreeBuilder, raw: "SgNode") -> Node:
    """The grammar takes a macro that is named like a type, as `str![...]` is, for an index with a stray `!`."""
    name, *rest = parts(raw)
    if rest and rest[0].text() == "!":
        return Node("call", "", [Node("name", name.text() + "!"), *map(builder.read, rest[1:])])
    return Node("index", "", tree.exactly(2, builder.each(raw)))


def _identifier(builder: TreeBuilder, raw: "SgNode") -> Node:
    return Node("const", "null") if raw.text() == "None" else Node("name", raw.text())


def _match_pattern(builder: TreeBuilder, raw: "SgNode") -> Node:
    if len(parts(raw)) > 1:  # `pattern if guard`
        return Node("other", "guarded", builder.each(raw))
    return tree.inner()(builder, raw)


def _reference(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`&a` becomes `a`. `&mut a` stays, since it can change `a`."""
    if len(parts(raw)) > 1:
        return tree.unary(builder, raw)
    return tree.inner()(builder, raw)


SHAPES = tree.table(
    {
        "source_file block declaration_list": _block,
        "identifier": _identifier,
        "integer_literal float_literal": tree.number,
        "string_literal raw_string_literal char_literal": tree.string,
        "boolean_literal": lambda builder, raw: Node("const", raw.text()),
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
        "parameter": lambda builder, raw: builder.field(raw, "pattern"),
        "match_pattern": _match_pattern,
        "reference_expression": _reference,
        "let_declaration": _let,
        "const_item static_item": tree.assignment("name", "value"),
        "assignment_expression compound_assignment_expr": tree.assignment("left", "right"),
        "if_expression": tree.fields("if", "condition", "consequence", "alternative"),
        "for_expression": tree.fields("loop", "pattern", "value", "body"),
        "while_expression loop_expression": tree.fields("loop", "condition", "body"),
        "match_expression": tree.switch("value"),
        "match_arm": tree.fields("case", "pattern", "value"),
        "return_expression": tree.children("return"),
        "continue_expression": tree.children("return", "loop"),
        "function_item closure_expression": tree.function,
        "mod_item": tree.group(),
        "impl_item": _impl,
        "macro_definition": _macro_definition,
    }
)
