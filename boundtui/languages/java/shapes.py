"""How Java code becomes the common syntax tree."""

from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.syntax import parts
from boundtui.languages.tree import EMPTY, Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _annotated(shape: tree.Shape) -> tree.Shape:
    """The same shape, with the declaration's annotations as its marks."""

    def with_marks(builder: TreeBuilder, raw: "SgNode") -> Node:
        node = shape(builder, raw)
        annotations = []
        for child in parts(raw):
            if child.kind() == "modifiers":
                annotations += builder.each(child)
        node.marks = annotations
        return node

    return with_marks


def _annotation(builder: TreeBuilder, raw: "SgNode") -> Node:
    return Node("call", "", [builder.field(raw, "name"), *builder.each(raw.field("arguments"))])


def _invocation(builder: TreeBuilder, raw: "SgNode") -> Node:
    callee = tree.member("object", "name")(builder, raw)
    return Node("call", "", [callee, *builder.each(raw.field("arguments"))])


def _field_access(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`Boolean.TRUE` becomes `true`."""
    node = tree.member("object", "field")(builder, raw)
    return Node("const", node.value.lower()) if node.key in ("Boolean.TRUE", "Boolean.FALSE") else node


def _creation(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`new A(b)` becomes a call. The body of an anonymous class is its last argument."""
    body = [builder.read(child) for child in parts(raw) if child.kind() == "class_body"]
    return Node("call", "", [builder.field(raw, "type"), *builder.each(raw.field("arguments")), *body])


def _declaration(builder: TreeBuilder, raw: "SgNode") -> Node:
    return tree.only_or("block", [builder.read(child) for child in raw.field_children("declarator")])


def _catch(builder: TreeBuilder, raw: "SgNode") -> Node:
    caught = tree.inner()(builder, raw)
    return Node("catch", "", [caught, builder.field(raw, "body")])


def _try_with_resources(builder: TreeBuilder, raw: "SgNode") -> Node:
    """Becomes a block of the resources and then a plain `try`."""
    resources, *rest = builder.each(raw)
    return Node("block", "", [resources, Node("try", "", rest or [EMPTY], at=resources)])


def _instanceof(builder: TreeBuilder, raw: "SgNode") -> Node:
    return Node("op", "instanceof", tree.exactly(2, builder.each(raw)))


def _case(builder: TreeBuilder, raw: "SgNode") -> Node:
    label, *body = builder.each(raw) or [EMPTY]
    return Node("case", "", [label, Node("block", "", body)])


SHAPES = tree.table(
    {
        "program block class_body constructor_body resource_specification": tree.children("block"),
        "identifier this": tree.name,
        "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": tree.number,
        "string_literal character_literal": tree.string,
        "true": tree.constant("true"),
        "false": tree.constant("false"),
        "null_literal": tree.constant("null"),
        "field_access": _field_access,
        "scoped_identifier": tree.member("scope", "name"),
        "method_invocation": _invocation,
        "object_creation_expression": _creation,
        "annotation marker_annotation": _annotation,
        "element_value_pair": tree.pair("key", "value"),
        "array_access": tree.fields("index", "array", "index"),
        "array_initializer element_value_array_initializer": tree.children("seq"),
        "binary_expression": tree.binary,
        "instanceof_expression": _instanceof,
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
        "try_with_resources_statement": _try_with_resources,
        "catch_clause": _catch,
        "switch_expression": tree.switch("condition"),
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
