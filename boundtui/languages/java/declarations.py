"""Which Java declarations the `new_tests` rule lets a frozen file gain."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import (
    Declaration,
    ExitSyntax,
    NewTestRules,
    disguised_import,
    quoted,
    unnamed_binding,
)
from boundtui.languages.java.cases import is_annotated_as_test, marks_of
from boundtui.languages.java.shadowing import name_objection
from boundtui.languages.java.shapes import SHAPES
from boundtui.languages.syntax import parts, text_of
from boundtui.languages.tree import Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SAFE_ANNOTATIONS = (
    r"Test|ParameterizedTest|RepeatedTest|DisplayName|Nested|Tag|Timeout|SuppressWarnings"
    r"|(?:Value|Csv|CsvFile|Enum|Method|Null|Empty|NullAndEmpty)Source"
)
_SAFE_MARKS = rf"(?:org\.(?:junit|testng)\.[\w.]*)?(?:{SAFE_ANNOTATIONS})|should_panic"
_TRUSTED_PACKAGES = ("org.junit.", "org.testng.")
_TEST_CLASS = r"^Test|(?:Tests?|TestCase|IT|Spec)$"
_ASCII_ESCAPE = re.compile(r"\\u+00([0-7][0-9a-fA-F])")
# Characters that can begin or end a comment or a string.
_DELIMITERS = '\n\r"\\*/'


def _classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() == "package_declaration":
        return Declaration("preamble")
    if raw.kind() == "import_declaration":
        return _classify_import(raw)
    if raw.kind() == "class_declaration":
        return _classify_class(raw, is_nested=bool(scope))
    if raw.kind() == "method_declaration":
        return _classify_method(raw)
    return Declaration("other")


def _classify_import(raw: "SgNode") -> Declaration:
    origin = "".join(part.text() for part in parts(raw) if part.kind() != "asterisk")
    name = unnamed_binding("*", origin) if raw.find(kind="asterisk") else origin.rpartition(".")[2]
    objection = ""
    if re.fullmatch(SAFE_ANNOTATIONS, name) and not origin.startswith(_TRUSTED_PACKAGES):
        objection = disguised_import(name)
    return Declaration("import", objection=objection, bindings={name: origin})


def _classify_class(raw: "SgNode", is_nested: bool) -> Declaration:
    node = TreeBuilder(SHAPES).read(raw)
    if is_nested or re.search(_TEST_CLASS, node.value):
        objection = _annotation_objection(node)
    else:
        objection = f"the class `{node.value}`, which is not named as a class of tests"
    bases = [base.text() for base in parts(raw.field("superclass"))]
    for type_list in parts(raw.field("interfaces")):
        bases += [interface.text() for interface in parts(type_list)]
    return Declaration("group", node.value, objection, body=raw.field("body"), bases=bases)


def _classify_method(raw: "SgNode") -> Declaration:
    node = TreeBuilder(SHAPES).read(raw)
    if not is_annotated_as_test(node) or text_of(raw, "type") != "void":
        return Declaration("other", node.value, f"`{node.value}`, a hook or helper rather than a test")
    return Declaration("test", node.value, _annotation_objection(node))


def _annotation_objection(declaration: Node) -> str:
    for mark in marks_of(declaration):
        if not re.fullmatch(_SAFE_MARKS, mark.path):
            return f"{quoted(mark.text)}, which can skip a test or run code"
    return ""


def _check_line(line: str) -> str:
    """The compiler replaces Unicode escapes before it parses, so one can end a comment that the grammar reads on."""
    if any(chr(int(code, 16)) in _DELIMITERS for code in _ASCII_ESCAPE.findall(line)):
        return "a Unicode escape"
    return ""


_EXITS = ExitSyntax(
    ends=("System.exit", "Runtime.exit", "Runtime.halt"),
    builders=("Runtime",),
    same_object=("getMethod", "getDeclaredMethod"),
    lookups=r"forName|getMethod|getDeclaredMethod",
    import_kinds=("import_declaration",),
    argument_kinds=("argument_list",),
    function_kinds=("lambda_expression",),
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": ("left", "right"),
        "local_variable_declaration": ("declarator", "type"),
        "formal_parameter": ("name", "type"),
        "method_declaration": ("name", "body"),
    },
)

NEW_TEST_RULES = NewTestRules(classify=_classify, check_line=_check_line, exits=_EXITS, check_name=name_objection)
