"""How a Rust test's tables, body and comments may grow under the `extend_tests` rule."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from boundtui.languages.extension import (
    BodySyntax,
    ExtensionRules,
    Table,
    evaluated_parts,
    is_field,
    parent_of,
    table_by_name,
)
from boundtui.languages.rust.declarations import NEW_TEST_RULES, holds_global_item
from boundtui.languages.rust.helpers import DATA_FOLDERS, VALUES, classify, helper_objection
from boundtui.languages.syntax import COMMENTS, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DOC_COMMENT = r"///(?!/)|//!|/\*[*!]"
# Macros that are known to declare no item.
_PLAIN_MACROS = r"(?:\w+::)*(?:\w*assert\w*|e?print(?:ln)?|write(?:ln)?|panic|unreachable|dbg|ensure|bail|expect\w*)"
_ROW_ATTRIBUTE = r"#\[(?:case(?:::\w+)?|test_case)\((?!.*=>\s*(?:ignore|inconclusive)).*\)\]"


def _attributes_of(item: "SgNode") -> list["SgNode"]:
    attributes = []
    for earlier in item.prev_all():
        if earlier.kind() == "attribute_item":
            attributes.append(earlier)
        elif earlier.kind() not in COMMENTS:
            break
    return attributes


def _holds_checks(block: "SgNode") -> bool:
    function = parent_of(block)
    return function.kind() == "function_item" and classify(function, _attributes_of(function), ()).kind == "test"


def _open_ending(test: "SgNode") -> str:
    """A test that must panic would be satisfied by a later panic."""
    texts = [attribute.text() for attribute in _attributes_of(test)]
    return next((text for text in texts if re.search(r"should_panic|=>\s*panics", text)), "")


def _reaches_back(statement: "SgNode") -> "SgNode | None":
    """An item holds for its whole block, and an attribute for the statement after it."""
    if statement.kind().endswith("_item") or statement.kind() in ("use_declaration", "extern_crate_declaration"):
        return statement
    expression = parts(statement)[0] if statement.kind() == "expression_statement" else statement
    may_declare = expression.kind() == "macro_invocation" and not re.fullmatch(
        _PLAIN_MACROS, text_of(expression, "macro")
    )
    if may_declare or holds_global_item(statement):
        return statement
    return next((raw for raw in evaluated_parts(statement, VALUES) if raw.kind() == "return_expression"), None)


def _as_table(raw: "SgNode") -> Table | None:
    value = raw
    if raw.kind() == "token_tree" and text_of(parent_of(raw), "macro") == "vec":
        value = parent_of(raw)
    elif raw.kind() != "array_expression":
        return None
    if any(child.kind() == ";" for child in raw.children()):
        return None
    while parent_of(value).kind() == "reference_expression":
        value = parent_of(value)
    declaration = parent_of(value)
    if declaration.kind() not in ("let_declaration", "const_item", "static_item"):
        return _use_of(value)
    name = declaration.field("pattern") or declaration.field("name") or declaration
    return table_by_name(name, parent_of(declaration), _use_of) if name.kind() == "identifier" else None


def _use_of(raw: "SgNode") -> Table | None:
    outer = parent_of(raw)
    if outer.kind() == "reference_expression":
        return _use_of(outer)
    if outer.kind() == "field_expression" and text_of(outer, "field") in ("iter", "into_iter", "enumerate", "copied"):
        return _use_of(parent_of(outer))
    return Table(outer) if outer.kind() == "for_expression" and is_field(raw, "value") else None


def _is_code_comment(comment: "SgNode") -> bool:
    """A macro can read a doc comment, as clap does for its help. One on a field or in a macro is taken to be read."""
    return bool(re.match(_DOC_COMMENT, comment.text())) and parent_of(comment).kind() not in (
        "block",
        "declaration_list",
    )


def _check_file(old_text: str, new_text: str, new_root: "SgNode") -> str:
    old, new = _doctests(old_text), _doctests(new_text)
    for line, text in new.items():
        if text not in old.values():
            return f"Line {line} starts a doc comment with an example, which `cargo test` runs, and which changed."
    for line, text in old.items():
        if text not in new.values():
            return f"The doc comment with an example at line {line} was removed."
    return ""


def _doctests(text: str) -> dict[int, str]:
    """Each run of doc comments that holds a fenced or an indented example, by its first line."""
    runs = re.finditer(r"(?m)(?:^[ \t]*//[/!].*\n(?:\s*//(?![/!]).*\n|\s*\n)*)+|/\*[*!](?s:.*?)\*/", text)
    examples = [
        run for run in runs if re.search(r"```|~~~|(?m:^[ \t]*(?://[/!]|\*)\s*\n[ \t]*(?://[/!]|\*) {5})", run[0])
    ]
    return {text.count("\n", 0, run.start()) + 1: run[0].strip() for run in examples}


EXTENSION_RULES = ExtensionRules(
    declarations=replace(NEW_TEST_RULES, classify=classify, check_file=_check_file),
    values=VALUES,
    bodies=BodySyntax(
        block_kinds=("block",),
        holds_checks=_holds_checks,
        open_ending=_open_ending,
        declares={"let_declaration": "pattern"},
        writes={"assignment_expression": "left", "compound_assignment_expr": "left"},
        reaches_back=_reaches_back,
        clean_up_calls=r"(?:\w+::)*(?:forget|defer!)|ManuallyDrop::new|Box::leak",
        lasting_calls=r"(?:\w+::)*(?:set_var|remove_var|set_current_dir|set_hook|take_hook)",
        leaves_loop=r"(?:break|return)_expression",
        closing=r"Ok\(\(\)\)",
    ),
    check_helper=helper_objection,
    as_table=_as_table,
    file_directives=r"^//[@~]|^#!",
    is_code_comment=_is_code_comment,
    is_row_attribute=lambda attribute: bool(re.fullmatch(_ROW_ATTRIBUTE, attribute.text(), re.DOTALL)),
    data_paths=rf"(?:^|/)tests/(?:.*/)?(?:{DATA_FOLDERS})/(?!(?:main|mod)\.rs$)",
)
