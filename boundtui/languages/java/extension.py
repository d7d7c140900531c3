"""How a Java test's tables, body and comments may grow under the `extend_tests` rule."""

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
from boundtui.languages.java.declarations import NEW_TEST_RULES
from boundtui.languages.java.helpers import VALUES, classify, helper_objection, import_objection
from boundtui.languages.syntax import parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LISTS = r"(?:Stream|List)\.of|Arrays\.asList"
# JUnit 4 and TestNG can be told to wait for an exception, which a later statement could throw.
_EXPECTS_AN_EXCEPTION = r"@[\w.]*Test\s*\([^)]*\bexpected\w*|\b\w+\.expect(?:Message|Cause)?\("


def _holds_checks(block: "SgNode") -> bool:
    owner = parent_of(block)
    if owner.kind() in ("try_statement", "try_with_resources_statement"):
        clauses = [part for part in parts(owner) if part.kind().endswith("_clause")]
        is_plain = all(raw.kind() == "finally_clause" and not ASSERTS.search(raw.text()) for raw in clauses)
        return is_plain and not ASSERTS.search(text_of(owner, "resources")) and _holds_checks(parent_of(owner))
    return owner.kind() == "method_declaration" and NEW_TEST_RULES.classify(owner, (), ("",)).kind == "test"


def _open_ending(test: "SgNode") -> str:
    found = re.search(_EXPECTS_AN_EXCEPTION, test.text())
    found = found or re.search(r"\bExpectedException\b", test.get_root().root().text())
    return found[0] if found else ""


def _reaches_back(statement: "SgNode") -> "SgNode | None":
    return next((raw for raw in evaluated_parts(statement, VALUES) if raw.kind() == "return_statement"), None)


def _as_table(raw: "SgNode") -> Table | None:
    outer = parent_of(raw)
    if raw.kind() == "element_value_array_initializer":
        annotation = next(each for each in raw.ancestors() if each.kind() == "annotation")
        holds_rows = outer.kind() != "element_value_pair" or text_of(outer, "key") != "nullValues"
        return Table() if holds_rows and text_of(annotation, "name") in ("ValueSource", "CsvSource") else None
    if raw.kind() == "argument_list" and re.fullmatch(_LISTS, VALUES.callee(outer) or ""):
        return _table_of_value(outer)
    if raw.kind() == "array_initializer":
        return _table_of_value(outer if outer.kind() == "array_creation_expression" else raw)
    return None


def _table_of_value(value: "SgNode") -> Table | None:
    outer = parent_of(value)
    if outer.kind() == "argument_list" and VALUES.callee(parent_of(outer)) == "Arrays.asList":
        return _table_of_value(parent_of(outer)) if parts(outer) == [value] else None
    if outer.kind() == "return_statement":
        return Table() if _is_provider(outer.ancestors()[1]) else None
    if outer.kind() == "variable_declarator":
        is_field_of_class = parent_of(outer).kind() == "field_declaration"
        scope = value.get_root().root() if is_field_of_class else outer.ancestors()[1]
        return table_by_name(outer.field("name") or outer, scope, _use_of)
    return _use_of(value)


def _is_provider(method: "SgNode") -> bool:
    """Whether a method gives rows to tests, and is called by nothing else."""
    if method.kind() != "method_declaration":
        return False
    name = text_of(method, "name")
    root = method.get_root().root()
    if any(parent_of(raw).kind() in ("method_invocation", "method_reference") for raw in occurrences(name, root)):
        return False
    is_marked = re.search(r"@(?:DataProvider|(?:Parameterized\.)?Parameters)\b", parts(method)[0].text())
    is_named = re.search(rf'@MethodSource(?:\([^)]*"{name}"|\s+(?:\w+ )*void {name}\()', root.text())
    return bool(is_marked or is_named)


def _use_of(raw: "SgNode") -> Table | None:
    loop = parent_of(raw)
    return Table(loop) if loop.kind() == "enhanced_for_statement" and is_field(raw, "value") else None


EXTENSION_RULES = ExtensionRules(
    declarations=replace(NEW_TEST_RULES, classify=classify),
    values=VALUES,
    bodies=BodySyntax(
        block_kinds=("block",),
        holds_checks=_holds_checks,
        open_ending=_open_ending,
        declares={"variable_declarator": "name"},
        writes={"assignment_expression": "left", "update_expression": ""},
        reaches_back=_reaches_back,
        clean_up_kinds=("finally_clause",),
        clean_up_calls=r".*\baddShutdownHook",
        lasting_calls=r"System\.(?:set\w+|clearProperty)|.*\.(?:setAccessible|setDefault\w*)|(?:Mockito\.)?mockStatic",
    ),
    check_helper=helper_objection,
    as_table=_as_table,
    file_directives=r"^//(?:DEPS|JAVA|SOURCES)\b|CHECKSTYLE[:.]|(?:spotless|@formatter):o",
    line_directives=r"NOSONAR|NOPMD|noinspection",
    check_import=import_objection,
    plain_bases=r"(?:Auto)?Closeable|Serializable|Runnable",
    data_paths=r"(?:^|/)src/\w+/resources/",
)
