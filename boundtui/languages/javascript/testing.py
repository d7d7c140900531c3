"""JavaScript and TypeScript: Jest, Vitest, Mocha, Jasmine, node:test, AVA and Playwright."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from boundtui.languages import tree
from boundtui.languages.testing import Case, Declaration, TestingSyntax
from boundtui.languages.tree import EMPTY, Node, TreeBuilder, brief, parts, statements, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _name(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("kw", raw.text(), [Node("name", raw.text())])


def _subscript(reader: TreeBuilder, raw: "SgNode") -> Node:
    owner, key = reader.field(raw, "object"), reader.field(raw, "index")
    return (
        Node("attr", key.value, [owner])
        if key.kind == "str" and key.value.isidentifier()
        else Node("index", "", [owner, key])
    )


def _switch(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("switch", "", [reader.field(raw, "value"), *reader.each(raw.field("body"))])


def _case(reader: TreeBuilder, raw: "SgNode") -> Node:
    body = [reader.read(child) for child in raw.field_children("body")]
    return Node("case", "", [reader.field(raw, "value"), Node("block", "", body)])


def _declarations(reader: TreeBuilder, raw: "SgNode") -> Node:
    found = reader.each(raw)
    return found[0] if len(found) == 1 else Node("block", "", found)


_SHAPES = tree.table(
    {
        "program statement_block class_body": tree.children("block"),
        "identifier property_identifier this shorthand_property_identifier_pattern": tree.name,
        "shorthand_property_identifier": _name,
        "number": tree.number,
        "string template_string": tree.string,
        "regex": lambda reader, raw: Node("str", text_of(raw, "pattern")),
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
        "catch_clause": lambda reader, raw: Node("catch", "", [EMPTY, reader.field(raw, "body")]),
        "switch_statement": _switch,
        "switch_case switch_default": _case,
        "return_statement": tree.children("return"),
        "continue_statement": tree.children("return", "loop"),
        "throw_statement": tree.children("raise"),
        "function_declaration function_expression arrow_function method_definition": tree.function,
        "class_declaration class": tree.group(),
    }
)
_TESTS = ("it", "test", "specify", "xit", "xtest", "xspecify", "fit", "Deno")
_GROUPS = ("describe", "context", "suite", "xdescribe", "xcontext", "fdescribe")
_BUILT_IN = ("Date", "Error", "Map", "Set", "URL")
_DATA = re.compile(
    r"\w*identifier|number|(?:template_)?string\w*|escape_sequence|template_substitution|regex\w*|true|false|null|undefined"
    r"|array|object|pair|arguments|spread_element|(?:member|binary|parenthesized|as)_expression|\w+_type|type_arguments"
)
_HOOKS = ("beforeEach", "beforeAll", "before", "afterEach", "afterAll", "after")


def _links(callee: Node, aliases: Mapping[str, Node], depth: int = 0) -> tuple[str, list[Node]]:
    """The word that starts `it.skipIf(x).each(rows)`, and the rest as marks."""
    marks: list[Node] = []
    while callee.kind in ("attr", "call"):
        if callee.kind == "attr" or callee.kids[0].kind == "attr":
            marks.append(Node("call", "", [Node("name", callee.last), *callee.args], callee))
            callee = callee.kids[0] if callee.kind == "attr" else callee.kids[0].kids[0]
        else:
            callee = callee.kids[0]
    if callee.kind == "if":
        condition, then, otherwise = callee.kids
        word, first = _links(then, aliases, depth + 1)
        second = _links(otherwise, aliases, depth + 1)[1]
        for found, mark in ((first, "skipIf"), (second, "runIf")):
            if any(each.last in ("skip", "todo") for each in found):
                marks.append(Node("call", "", [Node("name", mark), condition], callee))
        return word, marks
    word = callee.value if callee.kind == "name" else ""
    if word in aliases and depth < 5:
        word, more = _links(aliases[word], {k: v for k, v in aliases.items() if k != word}, depth + 1)
        return word or callee.value, marks + more
    if word in _TESTS + _GROUPS and word[0] in "xf":
        marks.append(Node("name", "skip" if word[0] == "x" else "only", at=callee))
    elif imported := re.match(r"(it|test|describe)(?:If|Unless|On|Skip|Unix|Posix|Win|Not|Except)", word):
        return imported[1], [*marks, Node("call", "", [Node("name", "skipIf"), callee], callee)]
    return word, marks


def _cases(root: Node, text: str) -> Iterator[Case]:
    return _members(root, (), (), {})


def _members(body: Node, scope: tuple[str, ...], marks: tuple[Node, ...], known: Mapping[str, Node]) -> Iterator[Case]:
    aliases = dict(known)
    for node in statements(body):
        if node.kind == "call" and node.last in ("retryTimes", "retries", "configure"):
            marks += (node,) if node.last != "configure" else tuple(_options(node))
    for node in statements(body):
        if node.kind == "func":
            yield Case(node.value, scope, node, node, is_test=False)
        elif node.kind == "assign" and node.kids[1].kind == "func":
            yield Case(node.kids[0].key, scope, node, node.kids[1], is_test=False)
        elif node.kind == "assign" and node.kids[0].kind == "name":
            if _links(node.kids[1], aliases)[0] in _TESTS + _GROUPS:
                aliases[node.kids[0].value] = node.kids[1]
        elif node.kind == "call":
            yield from _declared(node, scope, marks, aliases)
        elif node.kind == "if":
            condition = Node("call", "", [Node("name", "runIf"), node.kids[0]], node.kids[0])
            yield from _members(node.kids[1], scope, (*marks, condition), aliases)
            yield from _members(node.kids[2], scope, marks, aliases)
            if any(each.kind == "return" for each in statements(node.kids[1])):
                marks += (Node("call", "", [Node("name", "skipIf"), node.kids[0]], node.kids[0]),)
        elif node.kind == "return" and not node.kids:
            marks += (Node("name", "skip", at=node),)
        elif node.kind in ("loop", "block", "try"):
            for block in node.kids[-1:] if node.kind == "loop" else [node] if node.kind == "block" else node.kids:
                yield from _members(block, scope, marks, aliases)


def _declared(node: Node, scope: tuple[str, ...], marks: tuple[Node, ...], known: Mapping[str, Node]) -> Iterator[Case]:
    word, own = _links(node.kids[0], known)
    callback = next((arg for arg in node.args if arg.kind == "func"), None)
    title = node.args[0].value if node.args and node.args[0].kind == "str" else ""
    title = title or (brief(node.args[0].text) if node.args and node.args[0] is not callback else "")
    own += _options(node)
    if node.last in _HOOKS and callback:
        yield Case(node.last, scope, node, callback, is_test=False, is_setup=True)
    elif callback and (word in _GROUPS or any(mark.last == "describe" for mark in own)):
        yield from _members(callback.kids[1], (*scope, title), (*marks, *own), known)
    elif word in _TESTS and title and (callback or len(node.args) > 1 or node.args[0].kind == "str"):
        body = callback or Node("func", "", [EMPTY, Node("call", "", node.args[1:2] or [EMPTY], node)], node)
        yield Case(title, scope, node, body, (*marks, *own))
    elif callback:
        yield from _members(callback.kids[1], scope, marks, known)


def _options(node: Node) -> Iterator[Node]:
    """`{skip: true}` and `{retry: 3}`, as marks."""
    for option in (kid for arg in node.args if arg.kind == "seq" for kid in arg.kids if kid.kind == "kw"):
        if option.kids[0].key not in ("false", "0"):
            name = "skipIf" if option.value == "skip" else option.value
            yield Node("call", "", [Node("name", name), option.kids[0]], option)


def _is_inert(raw: "SgNode") -> bool:
    """Whether evaluating it, while the file is collected, can do nothing."""
    if raw.kind() in ("arrow_function", "function_expression"):
        return True
    builds_data = raw.kind() == "new_expression" and text_of(raw, "constructor") in _BUILT_IN
    negates = raw.kind() == "unary_expression" and text_of(raw, "operator") in ("-", "+", "!")
    return bool(builds_data or negates or _DATA.fullmatch(raw.kind())) and all(map(_is_inert, parts(raw)))


def _is_timeout(raw: "SgNode") -> bool:
    """Anything else beside the callback may be options, and options can single a test out."""
    if raw.kind() == "identifier":
        return bool(re.search(rf"(?m)^const {re.escape(raw.text())} = [\d_ *]+;?$", raw.get_root().root().text()))
    return bool(re.fullmatch(r"[\d_ *]+|\{\s*timeout:\s*[\w *]+,?\s*\}", raw.text()))


def _item(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    if raw.kind() == "import_statement":
        return _import(raw)
    if raw.kind() in ("lexical_declaration", "variable_declaration"):
        return _require(TreeBuilder(_SHAPES).read(raw))
    call = parts(raw)[0] if raw.kind() == "expression_statement" else raw
    if call.kind() == "string":
        return Declaration("preamble")
    callee = call.field("function") if call.kind() == "call_expression" else None
    given = parts(call.field("arguments"))
    callbacks = [arg for arg in given if arg.kind() in ("arrow_function", "function_expression")]
    if not callee or len(callbacks) != 1 or len(given) < 2:
        return Declaration("other")
    table = callee.field("arguments") if callee.kind() == "call_expression" else None
    spelled = text_of(callee, "function") if table else callee.text()
    word, *modifiers = spelled.split(".")
    if word not in _TESTS + _GROUPS or not set(modifiers).isdisjoint(_HOOKS):
        return Declaration("other")
    title, shown, objection = TreeBuilder(_SHAPES).read(given[0]), brief(raw.text(), 60), ""
    is_plain = word[0] not in "xf" and set(modifiers) <= {"describe", "concurrent", "each", "for", "test"}
    if not is_plain or not all(_is_timeout(arg) for arg in given[1:] if arg is not callbacks[0]):
        objection = f"`{shown}`, whose modifiers or options can skip, single out or retry tests"
    elif (
        title.kind != "str"
        or not _is_inert(given[0])
        or (table and not (spelled.endswith((".each", ".for")) and _is_inert(table)))
    ):
        objection = f"`{shown}`, whose arguments can run code while the file is collected"
    name = title.value if title.kind == "str" else title.key
    if word not in _GROUPS and "describe" not in modifiers:
        if hoisted := raw.find(
            kind="member_expression",
            has={"field": "property", "regex": "^(mock|unmock|hoisted|\\w*[aA]utomock)$"},
            inside={"kind": "call_expression", "field": "function"},
        ):
            objection = f"`{brief(hoisted.text(), 60)}`, which replaces a module for the whole file"
        return Declaration("test", name, objection)
    body = callbacks[0].field("body")
    if not body or body.kind() != "statement_block":
        return Declaration("other")
    if callbacks[0].field("name") or not re.fullmatch(r"[\w\s,:(){}]*", text_of(callbacks[0], "parameters")):
        objection = f"the block `{name}`, whose parameters can run code"
    elif set(re.findall(r"\w+", text_of(callbacks[0], "parameters") + text_of(callbacks[0], "parameter"))) & {
        *_TESTS,
        *_GROUPS,
        *_BUILT_IN,
        "require",
    }:
        objection = f"the block `{name}`, which gives a well-known name to something else"
    return Declaration("group", name, objection, body)


def _bound(bindings: Mapping[str, str], module: str) -> Declaration:
    objection = "" if bindings else f"an import of `{module}` that binds no name, and is there for its side effects"
    if module.startswith("data:"):
        objection = "an import that holds its own code"
    for name, origin in bindings.items():
        if name in ("require", *_BUILT_IN) or (
            name in _TESTS + _GROUPS and origin.rpartition(":")[2] not in (name, "default", "*")
        ):
            objection = f"an import that gives the well-known name `{name}` to something else"
    return Declaration("import", module, objection, bindings=bindings)


def _import(raw: "SgNode") -> Declaration:
    module = text_of(raw, "source")[1:-1]
    bindings = {}
    for clause in (part for child in parts(raw) if child.kind() == "import_clause" for part in parts(child)):
        if clause.kind() == "named_imports":
            for each in parts(clause):
                bindings[text_of(each, "alias") or text_of(each, "name")] = f"{module}:{text_of(each, 'name')}"
        else:
            bindings[clause.text().split()[-1]] = f"{module}:{'default' if clause.kind() == 'identifier' else '*'}"
    return _bound(bindings, module)


def _require(node: Node) -> Declaration:
    if node.kind != "assign":
        return Declaration("other")
    target, value = node.kids
    if value.kind != "call" or value.kids[0].key != "require" or [arg.kind for arg in value.args] != ["str"]:
        return Declaration("other")
    module = value.args[0].value
    if target.kind == "name":
        return _bound({target.value: f"{module}:*"}, module)
    if target.kind != "seq" or any(kid.kind != "name" for kid in target.kids):
        return Declaration("other")
    return _bound({kid.value: f"{module}:{kid.value}" for kid in target.kids}, module)


TESTING = TestingSyntax(
    shapes=_SHAPES,
    cases=_cases,
    fails=r"(?:(?:assert|expect|t|done)\.)?fail|expect\.unreachable",
    skips=r"(?:this|t|ctx|context|test|testInfo)\.(?:skip|todo|fixme)|skip|pending",
    mocks=r"(?:jest|vi)\.(?:mock|doMock|spyOn|unstable_mockModule)|sinon\.(?:stub|replace)|(?:t\.)?mock\.method|spyOn",
    exits=r"process\.(?:exit|reallyExit)|Deno\.exit",
    detects_runner=(
        r'env\.(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_\w+)\b|(?:NODE_ENV|env\.MODE) [!=]= "test"'
        r'|"test" [!=]= \S*NODE_ENV|typeof (?:jest|vi|describe|it|expect)>|global(?:This)?\.(?:jest|__vitest\w*)\b'
        r'|(?:argv|\.stack).*"[^"]*(?:jest|vitest|mocha|\.test\.|\.spec\.)'
    ),
    framework=(
        r"(?:global|globalThis|window)\.(?:expect|it|test|describe|assert)(?:\.\w+)*|(?:expect|chai|assert)\.[\w.]+"
        r'|require\("(?:node:)?(?:assert|chai|expect)[\w/]*"\)\.[\w.]+|Assertion\.prototype\.\w+'
    ),
    equality=r"equals?|isEqual|eq|asymmetricMatch",
    item=_item,
    directives=r"@(?:jest|vitest)-environment|@jsx|@ts-nocheck|@flow|^///|^<!--|^-->|(?:istanbul|[cv]8) ignore",
)
