"""How Go code becomes the common syntax tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.syntax import parts, text_of
from boundtui.languages.tree import EMPTY, Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _block(builder: TreeBuilder, raw: "SgNode") -> Node:
    """The grammar wraps a block's statements in a list of their own, which is dropped."""
    kids = builder.each(raw)
    if len(kids) == 1 and kids[0].kind == "block":
        return kids[0]
    return Node("block", "", kids)


def _expression_list(builder: TreeBuilder, raw: "SgNode") -> Node:
    return tree.only_or("seq", builder.each(raw))


def _if(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`if a := f(); b { ... }` becomes a block of two statements."""
    node = Node("if", "", [builder.field(raw, name) for name in ("condition", "consequence", "alternative")])
    node.raw = raw
    initializer = raw.field("initializer")
    return Node("block", "", [builder.read(initializer), node]) if initializer else node


def _keyed_element(builder: TreeBuilder, raw: "SgNode") -> Node:
    key_and_value = parts(raw)
    return Node("kw", key_and_value[0].text().strip('"'), [builder.read(key_and_value[-1])])


def _for(builder: TreeBuilder, raw: "SgNode") -> Node:
    kids = builder.each(raw) or [EMPTY]
    heading: Sequence[Node] = kids[:-1]
    if heading and heading[0].kind == "seq":  # a `range` clause: the variables, and what they range over
        heading = heading[0].kids
    return Node("loop", "", [*heading, kids[-1]])


def _switch(builder: TreeBuilder, raw: "SgNode") -> Node:
    cases = [builder.read(child) for child in parts(raw) if child.kind().endswith("_case")]
    return Node("switch", "", [builder.field(raw, "value"), *cases])


def _case(builder: TreeBuilder, raw: "SgNode") -> Node:
    kids = builder.each(raw)
    pattern = EMPTY
    if kids and raw.kind() != "default_case":
        pattern = kids.pop(0)
    return Node("case", "", [pattern, tree.only_or("block", kids)])


def _function(builder: TreeBuilder, raw: "SgNode") -> Node:
    """As `tree.function`, but one parameter can declare several names: `a, b int`."""

    def kids() -> list[Node]:
        names = []
        for parameter in parts(raw.field("parameters")):
            names += [builder.read(name) for name in parameter.field_children("name")]
        return [Node("seq", "", names), builder.field(raw, "body")]

    return Node("func", text_of(raw, "name")).defer(builder.later(kids))


SHAPES = tree.table(
    {
        "source_file block statement_list const_declaration var_declaration var_spec_list": _block,
        "identifier field_identifier": tree.name,
        "int_literal float_literal": tree.number,
        "interpreted_string_literal raw_string_literal rune_literal": tree.string,
        "true": tree.constant("true"),
        "false": tree.constant("false"),
        "nil": tree.constant("null"),
        "selector_expression": tree.member("operand", "field"),
        "call_expression": tree.call("function"),
        "keyed_element": _keyed_element,
        "index_expression": tree.fields("index", "operand", "index"),
        "literal_value": tree.children("seq"),
        "expression_list": _expression_list,
        "binary_expression": tree.binary,
        "unary_expression": tree.unary,
        "inc_statement dec_statement": tree.step,
        "expression_statement parenthesized_expression literal_element": tree.inner(),
        "composite_literal": tree.inner(-1),
        "short_var_declaration assignment_statement": tree.assignment("left", "right"),
        "const_spec var_spec": tree.assignment("name", "value"),
        "if_statement": _if,
        "for_statement": _for,
        "range_clause": tree.fields("seq", "left", "right"),
        "expression_switch_statement type_switch_statement select_statement": _switch,
        "expression_case type_case communication_case default_case": _case,
        "return_statement": tree.children("return"),
        "continue_statement": tree.children("return", "loop"),
        "function_declaration method_declaration func_literal": _function,
    }
)
