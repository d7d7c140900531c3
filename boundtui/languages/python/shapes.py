"""How Python code becomes the common syntax tree."""

from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.syntax import parts
from boundtui.languages.tree import EMPTY, Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode


_MOST_CHAINED_COMPARISONS = 9
_MOST_NESTED_CLAUSES = tree.MAX_DEPTH // 2


def _comparison(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`a < b < c` becomes `a < b and b < c`."""
    values = builder.each(raw)
    operators = [child.kind() for child in raw.children() if not child.is_named()]
    comparisons = [
        tree.operation(operator, left, right)
        for operator, left, right in zip(operators, values, values[1:], strict=False)
    ]
    if not 0 < len(comparisons) <= _MOST_CHAINED_COMPARISONS:
        return Node("other", "comparison", values)
    joined = comparisons[0]
    for comparison in comparisons[1:]:
        joined = Node("op", "and", [joined, comparison])
    return joined


def _if(builder: TreeBuilder, raw: "SgNode") -> Node:
    otherwise = _else_branch(builder, raw.field_children("alternative"))
    return Node("if", "", [builder.field(raw, "condition"), builder.field(raw, "consequence"), otherwise])


def _else_branch(builder: TreeBuilder, clauses: list["SgNode"]) -> Node:
    """Each `elif` becomes an `if` inside an `else`, unless that would make the tree too deep."""
    if len(clauses) > _MOST_NESTED_CLAUSES:
        return Node("block", "", [builder.read(clause) for clause in clauses])
    branch = EMPTY
    for clause in reversed(clauses):
        node = builder.read(clause)
        if clause.kind() == "elif_clause":
            node = Node("if", "", [*node.kids[:2], branch], at=node)
        branch = node
    return branch


def _conditional(builder: TreeBuilder, raw: "SgNode") -> Node:
    then, condition, otherwise = tree.exactly(3, builder.each(raw))
    return Node("if", "", [condition, then, otherwise])


def _clause(kind: str) -> tree.Shape:
    """For `except`, `with` and `case`: the first thing after the keyword, if there is one, and the body."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        *heading, body = builder.each(raw) or [EMPTY]
        return Node(kind, "", [heading[0] if heading else EMPTY, body])

    return shape


def _decorated(builder: TreeBuilder, raw: "SgNode") -> Node:
    node = builder.field(raw, "definition")
    if node is not EMPTY:
        node.marks = [builder.read(child) for child in parts(raw) if child.kind() == "decorator"]
    return node


def _as(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`value as name`, in a `with` or an `except`, becomes an assignment."""
    kids = builder.each(raw) or [EMPTY]
    return Node("assign", "as", [kids[-1], kids[0]])


SHAPES = tree.table(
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
        "except_clause": _clause("catch"),
        "with_statement": _clause("with"),
        "match_statement": tree.switch("subject"),
        "case_clause": _clause("case"),
        "return_statement": tree.children("return"),
        "continue_statement break_statement": tree.children("return", "loop"),
        "raise_statement": tree.children("raise"),
        "assert_statement": tree.children("assert"),
        "function_definition lambda": tree.function,
        "class_definition": tree.group("superclasses"),
        "decorated_definition": _decorated,
    }
)
