"""Go: the testing package, testify, Ginkgo and Gomega."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.testing import Case, Declaration, TestingSyntax
from boundtui.languages.tree import EMPTY, Node, TreeBuilder, parts, statements, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _block(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = reader.each(raw)
    return found[0] if len(found) == 1 and found[0].kind == "block" else Node("block", "", found)


def _list(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = reader.each(raw)
    return found[0] if len(found) == 1 else Node("seq", "", found)


def _if(reader: TreeBuilder, raw: "SgNode") -> Node:
    node = Node("if", "", [reader.field(raw, name) for name in ("condition", "consequence", "alternative")])
    node.raw = raw
    first = raw.field("initializer")
    return Node("block", "", [reader.read(first), node]) if first else node


def _keyed(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = parts(raw)
    return Node("kw", found[0].text().strip('"'), [reader.read(found[-1])])


def _for(reader: TreeBuilder, raw: "SgNode") -> Node:
    *head, body = reader.each(raw) or [EMPTY]
    return Node("loop", "", [*(head[0].kids if head and head[0].kind == "seq" else head), body])


def _switch(reader: TreeBuilder, raw: "SgNode") -> Node:
    cases = [reader.read(child) for child in parts(raw) if child.kind().endswith("_case")]
    return Node("switch", "", [reader.field(raw, "value"), *cases])


def _case(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = reader.each(raw)
    pattern = found.pop(0) if found and raw.kind() != "default_case" else EMPTY
    return Node("case", "", [pattern, found[0] if len(found) == 1 else Node("block", "", found)])


def _function(reader: TreeBuilder, raw: "SgNode") -> Node:
    def kids() -> list[Node]:
        names = [name for each in parts(raw.field("parameters")) for name in each.field_children("name")]
        return [Node("seq", "", [reader.read(name) for name in names]), reader.field(raw, "body")]

    return Node("func", text_of(raw, "name")).defer(reader.later(kids))


_SHAPES = tree.table(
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
        "keyed_element": _keyed,
        "index_expression": tree.fields("index", "operand", "index"),
        "literal_value": tree.children("seq"),
        "expression_list": _list,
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
_TEST = r"(?!TestMain$)(?:Test|Fuzz|Example|Benchmark)(?![a-z])\w*"
_SPEC_MARKS = {"X": "skip", "P": "skip", "Pending": "skip", "F": "only", "Focus": "only", "FlakeAttempts": "retry"}


def _constraint(text: str) -> Node:
    for sign, connective in (("||", "or"), ("&&", "and")):
        left, found, right = text.partition(sign)
        if found and left.count("(") == left.count(")"):
            return Node("op", connective, [_constraint(left), _constraint(right)])
    return Node("name", text.strip())


def _cases(root: Node, text: str) -> Iterator[Case]:
    marks: tuple[Node, ...] = ()
    if tag := re.search(r"(?m)^//(?:go:build| \+build) (.{1,300})", text.partition("\npackage ")[0]):
        never = re.fullmatch(r"ignore|never|skip\w*|disabled?|false", tag[1].strip())
        condition = Node("const", "false") if never else _constraint(tag[1])
        marks = (Node("call", "", [Node("name", "go:build"), condition]),)
        marks[0].offset = text.count("\n", 0, tag.start())
    for node in root.kids:
        if node.kind == "func" and not node.value.startswith("Benchmark"):
            receiver = re.findall(r"\w+", text_of(node.raw, "receiver"))[-1:] if node.raw else []
            is_test = bool(re.fullmatch(_TEST, node.value))
            is_setup = node.value in ("TestMain", "init", "SetupTest", "SetupSuite")
            yield Case(node.value, tuple(receiver), node, node, marks if is_test else (), is_test, is_setup)
        for each in statements(node):
            if each.kind == "assign" and each.kids[0].key == "_":
                yield from _specs(each.kids[1], (), marks)


def _specs(node: Node, scope: tuple[str, ...], marks: tuple[Node, ...]) -> Iterator[Case]:
    """Ginkgo's `Describe` and `It`; `XIt` and `PIt` are skipped, and `FIt` is focused."""
    word = re.fullmatch(r"([XPF]?)(It|Specify|Describe|Context|When|(?:Just)?BeforeEach)", node.last)
    callback = next((arg for arg in node.args if arg.kind == "func"), None)
    if not (word and callback):
        return
    for label in (word[1], *(arg.last for arg in node.args)):
        if label in _SPEC_MARKS:
            marks += (Node("name", _SPEC_MARKS[label], at=node.kids[0]),)
    title = node.args[0].value
    if word[2] in ("It", "Specify"):
        yield Case(title, scope, node, callback, marks)
    elif word[2].endswith("Each"):
        yield Case(word[2], scope, node, callback, is_test=False, is_setup=True)
    else:
        for each in statements(callback.kids[1]):
            yield from _specs(each, (*scope, title), marks)


def _item(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() == "package_clause":
        return Declaration("preamble")
    if raw.kind() == "import_declaration":
        bindings, objection = {}, ""
        for spec in raw.find_all(kind="import_spec"):
            origin = text_of(spec, "path")[1:-1]
            name = text_of(spec, "name") or re.sub(r"[/.]v\d+$", "", origin).rpartition("/")[2]
            bindings[f"{name} {origin}" if name in "._" else name] = origin
            objection = "a cgo import, which compiles the comment above it" if origin == "C" else objection
        return Declaration("import", "", objection, bindings=bindings)
    name = text_of(raw, "name")
    if raw.kind() not in ("function_declaration", "method_declaration"):
        return Declaration("other")
    if not re.fullmatch(_TEST, name):
        return Declaration("other", name, f"`{name}`, a hook or helper rather than a test")
    if raw.kind() == "method_declaration" and (parts(raw.field("parameters")) or raw.field("result")):
        return Declaration("other", name, f"the method `{name}`, which is not a test")
    if raw.kind() == "function_declaration":
        takes = r"\(\s*\)" if name.startswith("Example") else r"\(\s*(?:\w+\s+)?\*\w+\.[TFB],?\s*\)"
        if not re.fullmatch(takes, text_of(raw, "parameters")) or raw.field("result"):
            return Declaration("other", name, f"`{name}`, which does not have the signature of a test")
    return Declaration("test", name)


_T = r"(?:\w+\.)?(?:t|tb|b|f|tt|st|T|t\d|subT)"

TESTING = TestingSyntax(
    shapes=_SHAPES,
    cases=_cases,
    fails=rf"{_T}\.(?:Errorf?|Fatalf?|Fail|FailNow)|(?:assert|require|s|suite)\.Fail(?:Now)?f?|panic|Fail",
    skips=r"(?:\w+\.)*Skip(?:f|Now)?",
    mocks=r"(?:\w+\.)?(?:ApplyFunc|ApplyMethod)|monkey\.Patch",
    exits=r"(?:os|syscall)\.Exit",
    detects_runner=r'testing\.Testing\(|flag\.Lookup\("test\.|os\.Args.*"[^"]*(?:\.test|-test\.)|Caller.*"_test\.go"',
    framework=r"(?:assert|require|testing)\.\w+",
    equality=r"Equals?",
    item=_item,
    directives=r"^//(?:go:|line |export )|^//\s*\+build|^/\*line |#cgo|#include",
    passes_context=True,
    expected_first=True,
)
