"""How a JavaScript or TypeScript test's tables, body and comments may grow under the `extend_tests` rule."""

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
    occurrences,
    parent_of,
    table_by_name,
)
from boundtui.languages.javascript.declarations import (
    CALLBACK_KINDS,
    NEW_TEST_RULES,
    hoisting_objection,
    read_test_call,
)
from boundtui.languages.javascript.helpers import (
    VALUES,
    classify,
    declared_names,
    helper_objection,
    import_objection,
    loop_of_tests,
    module_word,
    names_in,
)
from boundtui.languages.javascript.shadowing import SPECIFIER, SUFFIXES
from boundtui.languages.old_files import OldFiles
from boundtui.languages.syntax import parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_OPEN_ENDINGS = (
    r"^[\w.]*\.(?:fails|failing)\b|\btest\.fail\(|\bexpect\.(?:assertions|hasAssertions|soft)\b|\b\w+\.plan\("
    r"|\bon(?:TestFinished|TestFailed)\(|\b\w+\.(?:after|teardown)\("
)
_CONTEXT_NAMES = ("t", "ctx", "context", "testInfo", "assert")  # any other last parameter may be `done`
_WRAPPERS = ("as_expression", "satisfies_expression", "parenthesized_expression")
# Vitest looks for these in the whole text, strings too.
_ENVIRONMENT = r"@(?:jest|vitest)-environment.*|@module-tag.*"
_FILE_DIRECTIVES = (
    rf"{_ENVIRONMENT}|@jsx|@ts-(?:no)?check|@flow|@group|@jest-\w|^///|^#!|^<!--|^-->|^//[#@] ?source"
    r"|^/\*\s*(?:eslint(?:-disable|-enable|-env)?|globals?)\s|(?:istanbul|[cv]8) ignore (?:file|start|stop)"
)
_LINE_DIRECTIVES = r"@ts-|(?:es|ox|ts)lint[-:]|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|[cv]8) ignore|__PURE__"


def _holds_checks(block: "SgNode") -> bool:
    owner = parent_of(block)
    if owner.kind() == "try_statement":
        is_plain = not owner.field("handler") and not ASSERTS.search(text_of(owner, "finalizer"))
        return is_plain and _holds_checks(parent_of(owner))
    if owner.kind() not in CALLBACK_KINDS:
        return False
    call = read_test_call(parent_of(parent_of(owner)))
    return call is not None and not call.is_group and call.callback == owner


def _open_ending(test: "SgNode") -> str:
    """A test that must fail, counts its assertions, ends when it calls back, or goes on after a failure.

    Vitest reports a test as skipped even if a soft assertion has failed before.
    """
    if test.kind() in CALLBACK_KINDS:
        test = test.ancestors()[2]
    if found := re.search(_OPEN_ENDINGS, test.text()):
        return found[0]
    call = read_test_call(parts(test)[0]) if test.kind() == "expression_statement" else None
    if call is None:
        return ""
    parameters = call.callback.field("parameters") or call.callback.field("parameter")
    last = (parts(parameters) or [parameters])[-1] if parameters else None
    name = last.text().partition(":")[0] if last else ""
    is_a_row = call.table is not None and name != "done"
    return name if name.isidentifier() and name not in _CONTEXT_NAMES and not is_a_row else ""


def _reaches_back(statement: "SgNode") -> "SgNode | None":
    if hoisting_objection(statement):
        return statement
    return next((raw for raw in evaluated_parts(statement, VALUES) if raw.kind() == "return_statement"), None)


def _captured_names(test: "SgNode", statement: "SgNode") -> set[str]:
    """A declaration holds for its whole block, and a `var` or a function for the whole test."""
    names = set(declared_names(statement))
    for raw in evaluated_parts(statement, VALUES):
        if raw.kind() in ("variable_declaration", "function_declaration", "generator_function_declaration"):
            names.update(declared_names(raw))
        elif raw.kind() == "for_in_statement" and text_of(raw, "kind") == "var":
            names.update(names_in(raw.field("left") or raw))
    if statement.kind() in ("expression_statement", "internal_module") and re.match(
        r"namespace|module\s", statement.text()
    ):
        names.update(names_in(statement))
    used = {name for name in names if any(raw.kind() != "property_identifier" for raw in occurrences(name, test))}
    return used | {name for name in names if "\\" in name}


def _as_table(raw: "SgNode") -> Table | None:
    if raw.kind() == "template_string":
        test = read_test_call(parent_of(parent_of(raw)))
        return Table() if test and test.table == raw and test.modifiers[-1:] == ["each"] else None
    table = _table_of(raw) if raw.kind() in ("array", "object") else None
    kinds = {row.kind() for row in parts(raw)}
    # `.each` spreads its rows only if every one is an array.
    may_all_be_arrays = "array" in kinds and kinds.isdisjoint(("object", "string", "number"))
    return table and table._replace(row_kind="array" if may_all_be_arrays and not table.loop else "")


def _table_of(raw: "SgNode") -> Table | None:
    value = _with_wrappers(raw)
    declarator = parent_of(value)
    if declarator.kind() != "variable_declarator":
        return _use_of(value)
    name = declarator.field("name") or declarator
    return table_by_name(name, declarator.ancestors()[1], _use_of) if name.kind() == "identifier" else None


def _with_wrappers(raw: "SgNode") -> "SgNode":
    while parent_of(raw).kind() in _WRAPPERS:
        raw = parent_of(raw)
    return raw


def _use_of(raw: "SgNode") -> Table | None:
    raw = _with_wrappers(raw)
    outer = parent_of(raw)
    call = parent_of(outer)
    if outer.kind() == "for_in_statement" and is_field(raw, "right"):
        return Table(None if loop_of_tests(outer) else outer)
    if outer.kind() == "member_expression" and text_of(outer, "property") == "forEach":
        return Table(None if loop_of_tests(parent_of(call)) else call)
    if outer.kind() != "arguments" or parts(outer) != [raw]:
        return None
    function = text_of(call, "function")
    if function == "Object.entries":
        return _use_of(call)
    test = read_test_call(parent_of(call))
    return Table() if test and test.table == outer and function.endswith((".each", ".for")) else None


def _check_file(old_text: str, new_text: str, new_root: "SgNode") -> str:
    for found in re.finditer(_ENVIRONMENT, new_text):
        if new_text.count(found[0]) > old_text.count(found[0]):
            return f"Line {new_text.count(chr(10), 0, found.start()) + 1} adds the directive `{found[0][:60]}`."
    return ""


def _is_loaded(path: str, files: OldFiles) -> bool:
    word = module_word(path)
    texts = [text for text in files.test_code(*SUFFIXES).values() if word in text]
    return any(word in specifier for text in texts for specifier in SPECIFIER.findall(text))


EXTENSION_RULES = ExtensionRules(
    declarations=replace(NEW_TEST_RULES, classify=classify, check_file=_check_file),
    values=VALUES,
    bodies=BodySyntax(
        block_kinds=("statement_block",),
        holds_checks=_holds_checks,
        open_ending=_open_ending,
        declares={"variable_declarator": "name"},
        writes={
            "assignment_expression": "left",
            "augmented_assignment_expression": "left",
            "update_expression": "argument",
            "unary_expression": "argument",
        },
        reaches_back=_reaches_back,
        captured_names=_captured_names,
        clean_up_kinds=("finally_clause",),
        clean_up_calls=r"(?:\w+\.)?(?:after(?:Each|All)?|before(?:Each|All)?|onTest\w+|teardown)|process\.\w*(?:on|once|Listeners?)",
        lasting_calls=(
            r"(?:vi|jest)\.(?:doMock|doUnmock|spyOn|stub\w+|useFakeTimers|setSystemTime|setConfig|retryTimes|replace\w+)"
            r"|(?:Object|Reflect)\.(?:assign|set\w*|define\w+|deleteProperty)|expect\.(?:extend|add\w+|setState)|eval"
            r"|Function|process\.chdir|(?:chai|sinon)\.(?:use|stub|replace)|test\.fail|\w+\.(?:retries|end)"
        ),
    ),
    check_helper=helper_objection,
    as_table=_as_table,
    file_directives=_FILE_DIRECTIVES,
    line_directives=_LINE_DIRECTIVES,
    check_import=import_objection,
    is_loaded=_is_loaded,
)
