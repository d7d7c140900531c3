"""How a Go test's tables, body and comments may grow under the `extend_tests` rule."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from boundtui.languages.extension import (
    ASSERTS,
    BodySyntax,
    ExtensionRules,
    Table,
    evaluated_parts,
    is_field,
    parent_of,
    table_by_name,
)
from boundtui.languages.go.declarations import NEW_TEST_RULES
from boundtui.languages.go.helpers import VALUES, classify, helper_objection
from boundtui.languages.syntax import nodes_of, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_RUNS_A_SUBTEST = r"\w+(?:\.T\(\))?\.Run"
_SUBTEST_PARAMETERS = r"\((?:\w+ \*testing\.T)?\)"
# Statements that a loop over a table holds beside its subtest.
_COPIES_THE_ROW = r"(\w+(?:, \w+)*) := \1"


def _is_subtest_function(function: "SgNode") -> bool:
    call = parent_of(parent_of(function))
    is_run = function.kind() == "func_literal" and re.fullmatch(_RUNS_A_SUBTEST, text_of(call, "function"))
    return bool(is_run and re.fullmatch(_SUBTEST_PARAMETERS, text_of(function, "parameters")))


def _is_subtest(statement: "SgNode") -> bool:
    """`t.Run(...)`, or a loop that does nothing else."""
    if statement.kind() == "for_statement":
        inside = [each for block in parts(statement.field("body")) for each in parts(block)]
        return bool(inside) and all(_is_subtest(each) or re.fullmatch(_COPIES_THE_ROW, each.text()) for each in inside)
    arguments = parts(parts(statement)[0].field("arguments")) if statement.kind() == "expression_statement" else []
    return len(arguments) == 2 and _is_subtest_function(arguments[1]) and not arguments[0].find(kind="func_literal")


def _holds_checks(block: "SgNode") -> bool:
    function = parent_of(parent_of(block))
    if function.kind() == "func_literal":
        outermost = function.ancestors()[-2]
        return _is_subtest_function(function) and _is_test(outermost)
    return _is_test(function)


def _is_test(function: "SgNode") -> bool:
    return text_of(function, "name").startswith("Test") and classify(function, (), ()).kind == "test"


def _open_ending(test: "SgNode") -> str:
    """A check that is put off sees what later statements do, and one that recovers may be waiting for a panic."""
    cleanups = [call for call in nodes_of(test, "call_expression") if text_of(call, "function").endswith(".Cleanup")]
    for raw in (*nodes_of(test, "defer_statement"), *cleanups):
        code = re.sub(r"(?s)if err :?= .*|(?:require|assert)\.NoError\(", "", raw.text())
        if "recover()" in raw.text() or ASSERTS.search(code) or re.search(r"(?i)panic|\.Finish\(", code):
            return raw.text()
    return ""


def _reaches_back(statement: "SgNode") -> "SgNode | None":
    """`t.Parallel()` would put off the rest of the test, and `unsafe` can clear its failure."""
    for raw in evaluated_parts(statement, VALUES):
        if raw.kind() in ("goto_statement", "labeled_statement") or re.fullmatch(r"\w+\.Parallel", raw.text()):
            return raw
    return statement.find(kind="selector_expression", regex=r"^(?:unsafe\.|runtime\.Goexit|reflect\.NewAt)")


def _as_table(raw: "SgNode") -> Table | None:
    literal = parent_of(raw)
    if raw.kind() != "literal_value" or not re.match(r"\[|map\[", text_of(literal, "type")):
        return None
    declaration = parent_of(parent_of(literal))
    if declaration.kind() not in ("short_var_declaration", "var_spec"):
        return _use_of(literal)
    names = declaration.field_children("name") or parts(declaration.field("left"))
    scope = next(outer for outer in raw.ancestors() if outer.kind() in ("statement_list", "source_file"))
    return table_by_name(names[0], scope, _use_of) if len(names) == 1 else None


def _use_of(raw: "SgNode") -> Table | None:
    clause = parent_of(raw)
    return Table(parent_of(clause)) if clause.kind() == "range_clause" and is_field(raw, "right") else None


def _is_code_comment(comment: "SgNode") -> bool:
    """An example's comments are its expected output, and whichever comes last decides whether it runs."""
    outermost = comment.ancestors()[-2:-1]
    return bool(outermost) and text_of(outermost[0], "name").startswith("Example")


def _check_file(old_text: str, new_text: str, new_root: "SgNode") -> str:
    uses_cgo = new_root.find(kind="import_spec", regex='^"C"$')
    return "The file uses cgo, which compiles its comments." if uses_cgo else ""


EXTENSION_RULES = ExtensionRules(
    declarations=replace(NEW_TEST_RULES, classify=classify, check_file=_check_file),
    values=VALUES,
    bodies=BodySyntax(
        block_kinds=("statement_list",),
        holds_checks=_holds_checks,
        open_ending=_open_ending,
        declares={"short_var_declaration": "left", "var_spec": "name", "range_clause": "left"},
        writes={"assignment_statement": "left", "inc_statement": "", "dec_statement": ""},
        reaches_back=_reaches_back,
        clean_up_kinds=("defer_statement",),
        clean_up_calls=r".*\.Cleanup|recover",
        lasting_calls=r"(?:os|syscall)\.(?:Setenv|Unsetenv|Clearenv|Chdir)|flag\.Set|.*\.SetT",
        leaves_loop=r"(?:break|return|goto)_statement",
        is_subtest=_is_subtest,
    ),
    check_helper=helper_objection,
    as_table=_as_table,
    file_directives=NEW_TEST_RULES.directives,
    line_directives=r"^//\s*(?:nolint|lint:|#nosec|revive:)",
    is_code_comment=_is_code_comment,
    data_paths=r"(?:^|/)testdata/",
)
