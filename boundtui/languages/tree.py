"""One small tree for every language, so that each rule is written once.

Leaves: `name`, `num`, `str`, `const` (true, false, null), `empty`. The rest, with their kids:

    attr    object; the value is the member     call    callee, arguments...
    kw      value; the value is the key         op      left, right; the value is the operator
    not     operand                             seq     elements...
    index   object, key                         assign  target, value
    func    parameters, body                    group   bases, body (a class or a module)
    if      condition, then, else               loop    header..., body
    try     body, catch or block...             catch   types, body
    with    items, body                         switch  subject, case...
    case    pattern, body                       block, return, raise, assert, other: any
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_DEPTH = 120


class Node:
    __slots__ = ("_key", "_kids", "_later", "_size", "kind", "marks", "offset", "raw", "value")

    def __init__(self, kind: str, value: str = "", kids: Sequence["Node"] = (), at: "Node | None" = None) -> None:
        self.kind = kind
        self.value = value
        self.marks: Sequence[Node] = ()  # decorators, annotations or attributes
        self.raw: SgNode | None = at.raw if at else None
        self.offset: int = at.offset if at else 0  # lines above the text that `raw` was parsed from
        self._kids = kids
        self._later: Callable[[], Sequence[Node]] | None = None
        self._key = ""
        self._size = 0

    @property
    def kids(self) -> Sequence["Node"]:
        if self._later:
            self._kids, self._later = self._later(), None
        return self._kids

    def defer(self, kids: Callable[[], Sequence["Node"]]) -> "Node":
        """Most functions in a changed file did not change, and are never looked into."""
        self._later = kids
        return self

    @property
    def key(self) -> str:
        """The meaning as text: the same whatever the layout, quotes, parentheses and comments."""
        if not self._key:
            self._key = self._spell()
        return self._key

    def _spell(self) -> str:
        kids = [kid.key for kid in self.kids]
        match self.kind:
            case "name" | "num" | "const":
                return self.value
            case "str":
                return f'"{self.value}"'
            case "attr":
                return f"{kids[0]}.{self.value}"
            case "call":
                return f"{kids[0]}({', '.join(kids[1:])})"
            case "kw":
                return f"{self.value}={kids[0]}"
            case "op":
                return f"({kids[0]} {self.value} {kids[1]})"
            case "index":
                return f"{kids[0]}[{kids[1]}]"
            case "seq":
                return f"[{', '.join(kids)}]"
        return f"<{self.kind}:{self.value} {'; '.join(kids)}>"

    @property
    def size(self) -> int:
        if not self._size:
            self._size = 1 + len(self.value) // 200 + sum([kid.size for kid in self.kids])
        return self._size

    @property
    def text(self) -> str:
        return self.raw.text() if self.raw else self.key

    @property
    def line(self) -> int:
        return (self.raw.range().start.line if self.raw else 0) + self.offset + 1

    @property
    def args(self) -> Sequence["Node"]:
        return self.kids[1:] if self.kind == "call" else ()

    @property
    def path(self) -> str:
        """The dotted name, without calls: `a.b(1).c` is `a.b.c`."""
        parts, node = [], self
        while node.kind in ("attr", "call"):
            if node.kind == "attr":
                parts.append(node.value)
            node = node.kids[0]
        parts.append(node.value if node.kind == "name" else "")
        return ".".join(reversed(parts))

    @property
    def last(self) -> str:
        """The last part of the dotted name."""
        node = self
        while node.kind == "call":
            node = node.kids[0]
        return node.value if node.kind in ("attr", "name") else ""

    def keyword(self, *names: str) -> "Node | None":
        return next((kid.kids[0] for kid in self.kids if kid.kind == "kw" and kid.value in names), None)

    def walk(self, into_functions: bool = True) -> Iterator["Node"]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if into_functions or node.kind != "func":
                stack.extend(reversed(node.kids))


EMPTY = Node("empty")
TRUE = Node("const", "true")
FALSE = Node("const", "false")
NULL = Node("const", "null")

Shape = Callable[["TreeBuilder", "SgNode"], Node]
COMMENTS = frozenset({"comment", "line_comment", "block_comment", "html_comment", "line_continuation"})


class TreeBuilder:
    """Turns a grammar's nodes into ours, by a language's table of shapes."""

    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.shapes = shapes
        self.depth = 0
        self.offset = 0
        self.too_deep = False

    def read(self, raw: "SgNode | None") -> Node:
        if raw is None:
            return EMPTY
        if self.depth >= MAX_DEPTH:
            self.too_deep = True
            node = Node("other", raw.text())
        else:
            self.depth += 1
            node = self.shapes.get(raw.kind(), _other)(self, raw)
            self.depth -= 1
        if node.raw is None and node is not EMPTY:
            node.raw, node.offset = raw, self.offset
        return node

    def field(self, raw: "SgNode", name: str) -> Node:
        return self.read(raw.field(name))

    def each(self, raw: "SgNode | None") -> list[Node]:
        return [self.read(child) for child in parts(raw)]

    def later(self, kids: Callable[[], Sequence[Node]]) -> Callable[[], Sequence[Node]]:
        depth, offset = self.depth, self.offset

        def resume() -> Sequence[Node]:
            saved = self.depth, self.offset
            self.depth, self.offset = depth, offset
            found = kids()
            self.depth, self.offset = saved
            return found

        return resume


def parts(raw: "SgNode | None") -> list["SgNode"]:
    return [child for child in raw.named_children() if child.kind() not in COMMENTS] if raw else []


def text_of(raw: "SgNode", name: str) -> str:
    child = raw.field(name)
    return child.text() if child else ""


def _other(reader: TreeBuilder, raw: "SgNode") -> Node:
    kids = reader.each(raw)
    return Node("other", raw.kind(), kids) if kids else Node("name", raw.text() or "?")


def name(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("name", raw.text() or "?")


def constant(value: str) -> Shape:
    return lambda reader, raw: Node("const", value)


def number(reader: TreeBuilder, raw: "SgNode") -> Node:
    text = raw.text().replace("_", "").lower()[:100]
    try:
        if text.startswith(("0x", "0o", "0b")):
            return Node("num", str(int(text.rstrip("ln"), 0)))
        text = re.sub(r"(?:[iuf](?:\d+|size)|[lfdn])$", "", text)
        value = int(text) if text.isdigit() else float(text)
    except ValueError:
        return Node("name", text or "?")
    return Node("num", repr(value).removesuffix(".0"))


def string(reader: TreeBuilder, raw: "SgNode") -> Node:
    text = raw.text().lstrip("rRbBuUfFc#")
    quote = text[:3] if text[:3] in ('"""', "'''") else text[:1]
    body = text.rstrip("#")[len(quote) : -len(quote)].replace('\\"', '"').replace("\\'", "'")
    if "{" in body:
        holes = [child for child in raw.named_children() if child.kind() in ("interpolation", "template_substitution")]
        if holes:
            pieces = [Node("str", piece) for piece in re.split(r"\$?\{[^{}]*\}", body) if piece]
            return Node("other", "template", pieces + [node for hole in holes for node in reader.each(hole)[:1]])
    return Node("str", body)


def children(kind: str, value: str = "") -> Shape:
    return lambda reader, raw: Node(kind, value, reader.each(raw))


def fields(kind: str, *names: str) -> Shape:
    return lambda reader, raw: Node(kind, "", [reader.field(raw, each) for each in names])


def inner(position: int = 0) -> Shape:
    """A wrapper that means nothing to us: parentheses, `await`, a cast."""

    def shape(reader: TreeBuilder, raw: "SgNode") -> Node:
        found = parts(raw)
        return reader.read(found[position]) if found else EMPTY

    return shape


def member(owner: str, field: str) -> Shape:
    def shape(reader: TreeBuilder, raw: "SgNode") -> Node:
        base = raw.field(owner)
        label = text_of(raw, field) or "?"
        return Node("attr", label, [reader.read(base)]) if base else Node("name", label)

    return shape


def call(callee: str, arguments: str = "arguments") -> Shape:
    def shape(reader: TreeBuilder, raw: "SgNode") -> Node:
        given = raw.field(arguments)
        listed = given is None or given.kind() in ("arguments", "argument_list")
        return Node("call", "", [reader.field(raw, callee), *(reader.each(given) if listed else [reader.read(given)])])

    return shape


def pair(key: str, value: str) -> Shape:
    return lambda reader, raw: Node("kw", text_of(raw, key).strip("\"'"), [reader.field(raw, value)])


_OPERATORS = {"===": "==", "!==": "!=", "&&": "and", "||": "or", "is": "==", "is not": "!="}


def operation(operator: str, left: Node, right: Node) -> Node:
    return Node("op", _OPERATORS.get(operator, operator), [left, right])


def binary(reader: TreeBuilder, raw: "SgNode") -> Node:
    return operation(text_of(raw, "operator"), reader.field(raw, "left"), reader.field(raw, "right"))


def unary(reader: TreeBuilder, raw: "SgNode") -> Node:
    operator, operand = raw.children()[0].text(), inner(-1)(reader, raw)
    if operator in ("!", "not"):
        return Node("not", "", [operand])
    if operator == "-" and operand.kind == "num":
        return Node("num", operand.value[1:] if operand.value[0] == "-" else "-" + operand.value)
    return operand if operator == "*" else Node("other", operator, [operand])


def assignment(target: str, value: str) -> Shape:
    """The node's value is empty for a plain assignment, and the operator for one like `+=`."""

    def shape(reader: TreeBuilder, raw: "SgNode") -> Node:
        operator = text_of(raw, "operator")
        return Node("assign", operator.rstrip(":="), [reader.field(raw, target), reader.field(raw, value)])

    return shape


def step(reader: TreeBuilder, raw: "SgNode") -> Node:
    return Node("assign", "+", [inner()(reader, raw), EMPTY])


def function(reader: TreeBuilder, raw: "SgNode") -> Node:
    def kids() -> list[Node]:
        single = raw.field("parameter")
        listed = raw.field("parameters")
        given = [reader.read(single)] if single else reader.each(listed)
        return [Node("seq", "", given), reader.field(raw, "body")]

    return Node("func", text_of(raw, "name")).defer(reader.later(kids))


def group(*bases: str) -> Shape:
    def shape(reader: TreeBuilder, raw: "SgNode") -> Node:
        parents = [node for each in bases for node in reader.each(raw.field(each))]
        return Node("group", text_of(raw, "name"), [Node("seq", "", parents), reader.field(raw, "body")])

    return shape


def table(shapes: Mapping[str, Shape]) -> dict[str, Shape]:
    """A table whose keys each list several of the grammar's kinds."""
    return {kind: shape for kinds, shape in shapes.items() for kind in kinds.split()}


def statements(node: Node) -> Sequence[Node]:
    return node.kids if node.kind == "block" else () if node.kind == "empty" else (node,)


def brief(text: str, most: int = 100) -> str:
    """Code on one short line, for a message."""
    line = " ".join(text[: most * 20].split())
    return line if len(line) <= most else line[: most - 1] + "…"
