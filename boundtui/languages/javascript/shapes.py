"""How JavaScript and TypeScript code becomes the common syntax tree."""

from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.syntax import text_of
from boundtui.languages.tree import EMPTY, Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _shorthand_property(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`{ a }` becomes `{ a: a }`."""
    return Node("kw", raw.text(), [Node("name", raw.text())])


def _subscript(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`a["b"]` becomes `a.b`."""
    owner = builder.field(raw, "object")
    key = builder.field(raw, "index")
    if key.kind == "str" and key.value.isidentifier():
        return Node("attr", key.value, [owner])
    return Node("index", "", [owner, key])


def _case(builder: TreeBuilder, raw: "SgNode") -> Node:
    body = [builder.read(child) for child in raw.field_children("body")]
    return Node("case", "", [builder.field(raw, "value"), Node("block", "", body)])


def _declarations(builder: TreeBuilder, raw: "SgNode") -> Node:
    return tree.only_or("block", builder.each(raw))


SHAPES = tree.table(
    {
        "program statement_block class_body": tree.children("block"),
        "identifier property_identifier this shorthand_property_identifier_pattern": tree.name,
        "shorthand_property_identifier": _shorthand_property,
        "number": tree.number,
        "string template_string": tree.string,
        "regex": lambda builder, raw: Node("str", text_of(raw, "pattern")),
        "true": tree.constant("true"),
        "false": tree.constant("false"),
        "null undefined": tree.constant("null"),
        "member_expression": tree.member("object", "property"),
        "call_expression": tree.call("function"),
        "new_expression": tree.call("constructor"),
        "pair": tree.pair("key", "value"),
        "subscript_expression": _subscript,
        "array object array_pattern object_pattern": tree.children("seq"),
        "binary_expression": tree.binary,
        "unary_expression": tree.unary,
        "update_expression": tree.step,
        "expression_statement parenthesized_expression await_expression as_expression": tree.inner(),
        "non_null_expression satisfies_expression else_clause finally_clause": tree.inner(),
        "required_parameter optional_parameter": tree.inner(),
        "export_statement": tree.inner(-1),
        "lexical_declaration variable_declaration": _declarations,
        "variable_declarator": tree.assignment("name", "value"),
        "assignment_expression augmented_assignment_expression": tree.assignment("left", "right"),
        "if_statement ternary_expression": tree.fields("if", "condition", "consequence", "alternative"),
        "for_in_statement": tree.fields("loop", "left", "right", "body"),
        "for_statement while_statement do_statement": tree.fields("loop", "condition", "increment", "body"),
        "try_statement": tree.children("try"),
        "catch_clause": lambda builder, raw: Node("catch", "", [EMPTY, builder.field(raw, "body")]),
        "switch_statement": tree.switch("value"),
        "switch_case switch_default": _case,
        "return_statement": tree.children("return"),
        "continue_statement": tree.children("return", "loop"),
        "throw_statement": tree.children("raise"),
        "function_declaration function_expression arrow_function method_definition": tree.function,
        "class_declaration class": tree.group(),
    }
)
