"""The common syntax tree: one small tree for every language, so that each rule is written once.

A `Node` has a `kind`, a `value` and its children, `kids`. A part that the code leaves out is the node `EMPTY`.

    kind     what it is                    value                   kids
    name     a variable or a type          the name
    num      a number                      its value, in decimal
    str      a string                      its text, unquoted
    const    a constant                    true, false or null
    empty    a part that is left out
    attr     a.b                           the member's name       object
    call     f(a), new F(a), f!(a)                                 callee, arguments...
    kw       key=a, or an entry of a map   the key                 value
    op       a + b                         the operator            left, right
    not      not a                                                 operand
    seq      a list, tuple, set or map                             elements...
    index    a[b]                                                  object, key
    assign   a = b, a += b                 empty, or the + of +=   target, value
    func     a function or a lambda        its name                parameters (a seq), body
    group    a class or a module           its name                bases (a seq), body
    block    a list of statements                                  statements...
    if       a statement or an expression                          condition, then, else
    loop     for, while                                            heading..., body
    try                                                            body, catch or block...
    catch                                                          types, body
    with                                                           items, body
    switch   switch, match                                         subject, case...
    case                                                           pattern, body
    return   return, or leaving a loop     "loop" for the latter   the result, if any
    raise    raise, throw                                          the error, if any
    assert   the assert statement                                  condition, message if any
    other    anything else                 usually its raw kind    its parts

A language says how its grammar's nodes become these with a table of shapes. The usual shapes are in this file.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.syntax import parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_DEPTH = 120  # code that is nested deeper is kept as text


class Node:
    """One node of the common tree. A node that is made `at` another has that node's position in the file."""

    __slots__ = ("_key", "_kids", "_later", "_size", "kind", "marks", "offset", "raw", "value")

    def __init__(self, kind: str, value: str = "", kids: Sequence["Node"] = (), at: "Node | None" = None) -> None:
        self.kind = kind
        self.value = value
        self.marks: Sequence[Node] = ()  # decorators, annotations or attributes
        self.raw: SgNode | None = at.raw if at else None  # ast-grep's node, for the text and the line
        self.offset: int = at.offset if at else 0  # lines above the text that `raw` was parsed from
        self._kids = kids
        self._later: Callable[[], Sequence[Node]] | None = None
        self._key = ""
        self._size = 0

    @property
    def kids(self) -> Sequence["Node"]:
        if self._later:
            self._kids = self._later()
            self._later = None
        return self._kids

    def defer(self, kids: Callable[[], Sequence["Node"]]) -> "Node":
        """Builds the kids only when they are asked for: most functions in a changed file are never looked into."""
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
        """How many nodes it holds, itself included. A long value counts as several."""
        if not self._size:
            self._size = 1 + len(self.value) // 200 + sum([kid.size for kid in self.kids])
        return self._size

    @property
    def text(self) -> str:
        """The code as it was written."""
        return self.raw.text() if self.raw else self.key

    @property
    def line(self) -> int:
        return (self.raw.range().start.line if self.raw else 0) + self.offset + 1

    @property
    def args(self) -> Sequence["Node"]:
        """A call's arguments. Any other node has none."""
        return self.kids[1:] if self.kind == "call" else ()

    @property
    def path(self) -> str:
        """The dotted name, without calls: `a.b(1).c` is `a.b.c`."""
        names = []
        node = self
        while node.kind in ("attr", "call"):
            if node.kind == "attr":
                names.append(node.value)
            node = node.kids[0]
        names.append(node.value if node.kind == "name" else "")
        return ".".join(reversed(names))

    @property
    def last(self) -> str:
        """The last part of the dotted name."""
        node = self
        while node.kind == "call":
            node = node.kids[0]
        return node.value if node.kind in ("attr", "name") else ""

    def keyword(self, *names: str) -> "Node | None":
        """The value of the first keyword argument, or entry, that has one of these names."""
        return next((kid.kids[0] for kid in self.kids if kid.kind == "kw" and kid.value in names), None)

    def walk(self, into_functions: bool = True) -> Iterator["Node"]:
        """This node and all below it, in the order of the code."""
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

# Turns one kind of ast-grep's nodes into a node of the common tree.
Shape = Callable[["TreeBuilder", "SgNode"], Node]


class TreeBuilder:
    """Turns ast-grep's nodes into those of the common tree, by a language's table of shapes."""

    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.shapes = shapes
        self.depth = 0
        self.offset = 0  # lines above the text being read, when that is only part of the file
        self.too_deep = False  # whether anything read so far went past MAX_DEPTH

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
            node.raw = raw
            node.offset = self.offset
        return node

    def field(self, raw: "SgNode", name: str) -> Node:
        """Reads one field of a node."""
        return self.read(raw.field(name))

    def each(self, raw: "SgNode | None") -> list[Node]:
        """Reads every part of a node."""
        return [self.read(child) for child in parts(raw)]

    def later(self, kids: Callable[[], Sequence[Node]]) -> Callable[[], Sequence[Node]]:
        """Wraps a reading that is put off, so that it runs at the present depth and offset."""
        depth, offset = self.depth, self.offset

        def resume() -> Sequence[Node]:
            saved = self.depth, self.offset
            self.depth, self.offset = depth, offset
            read = kids()
            self.depth, self.offset = saved
            return read

        return resume


def _other(builder: TreeBuilder, raw: "SgNode") -> Node:
    """The shape for a kind of node that is not in the table."""
    kids = builder.each(raw)
    return Node("other", raw.kind(), kids) if kids else Node("name", raw.text() or "?")


def name(builder: TreeBuilder, raw: "SgNode") -> Node:
    return Node("name", raw.text() or "?")


def constant(value: str) -> Shape:
    return lambda builder, raw: Node("const", value)


def number(builder: TreeBuilder, raw: "SgNode") -> Node:
    """Numbers that are equal get the same value, whatever their base, separators and type suffix."""
    text = raw.text().replace("_", "").lower()[:100]
    try:
        if text.startswith(("0x", "0o", "0b")):
            return Node("num", str(int(text.rstrip("ln"), 0)))
        text = re.sub(r"(?:[iuf](?:\d+|size)|[lfdn])$", "", text)
        value = int(text) if text.isdigit() else float(text)
    except ValueError:
        return Node("name", text or "?")
    return Node("num", repr(value).removesuffix(".0"))


def string(builder: TreeBuilder, raw: "SgNode") -> Node:
    """A string. One that has code interpolated becomes an `other` node of its pieces and that code."""
    text = raw.text().lstrip("rRbBuUfFc#")
    quote = text[:3] if text[:3] in ('"""', "'''") else text[:1]
    body = text.rstrip("#")[len(quote) : -len(quote)].replace('\\"', '"').replace("\\'", "'")
    if "{" not in body:
        return Node("str", body)
    holes = [child for child in raw.named_children() if child.kind() in ("interpolation", "template_substitution")]
    if not holes:
        return Node("str", body)
    kids = [Node("str", piece) for piece in re.split(r"\$?\{[^{}]*\}", body) if piece]
    for hole in holes:
        kids += builder.each(hole)[:1]
    return Node("other", "template", kids)


def children(kind: str, value: str = "") -> Shape:
    """A node whose kids are all its parts."""
    return lambda builder, raw: Node(kind, value, builder.each(raw))


def fields(kind: str, *names: str) -> Shape:
    """A node whose kids are these fields."""
    return lambda builder, raw: Node(kind, "", [builder.field(raw, field) for field in names])


def inner(position: int = 0) -> Shape:
    """A wrapper that means nothing to the rules, such as parentheses, `await` or a cast: only this part is kept."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        inside = parts(raw)
        return builder.read(inside[position]) if inside else EMPTY

    return shape


def member(owner: str, field: str) -> Shape:
    """`a.b`, given the names of the fields for `a` and `b`."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        base = raw.field(owner)
        label = text_of(raw, field) or "?"
        return Node("attr", label, [builder.read(base)]) if base else Node("name", label)

    return shape


def call(callee: str, arguments: str = "arguments") -> Shape:
    """A call, given the names of the fields for its callee and its arguments."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        kids = [builder.field(raw, callee)]
        given = raw.field(arguments)
        if given is None or given.kind() in ("arguments", "argument_list"):
            kids += builder.each(given)
        else:
            kids.append(builder.read(given))  # a lone generator, or a tagged template
        return Node("call", "", kids)

    return shape


def pair(key: str, value: str) -> Shape:
    """A keyword argument or an entry of a map, given the names of its two fields."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        label = re.sub(r"""^[bu]?["']+|["']+$""", "", text_of(raw, key))
        return Node("kw", label, [builder.field(raw, value)])

    return shape


_OPERATORS = {"===": "==", "!==": "!=", "&&": "and", "||": "or", "is": "==", "is not": "!="}


def operation(operator: str, left: Node, right: Node) -> Node:
    """An `op` node. Operators that mean the same in different languages get one spelling."""
    return Node("op", _OPERATORS.get(operator, operator), [left, right])


def binary(builder: TreeBuilder, raw: "SgNode") -> Node:
    return operation(text_of(raw, "operator"), builder.field(raw, "left"), builder.field(raw, "right"))


def unary(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`!a` becomes a `not`, `-1` a number, and `*a` plain `a`."""
    operator = raw.children()[0].text()
    operand = inner(-1)(builder, raw)
    if operator in ("!", "not"):
        return Node("not", "", [operand])
    if operator == "-" and operand.kind == "num":
        return Node("num", operand.value[1:] if operand.value[0] == "-" else "-" + operand.value)
    return operand if operator == "*" else Node("other", operator, [operand])


def assignment(target: str, value: str) -> Shape:
    """The node's value is empty for a plain assignment, and the operator for one like `+=`."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        operator = text_of(raw, "operator")
        return Node("assign", operator.rstrip(":="), [builder.field(raw, target), builder.field(raw, value)])

    return shape


def step(builder: TreeBuilder, raw: "SgNode") -> Node:
    """`a++` or `a--`."""
    return Node("assign", "+", [inner()(builder, raw), EMPTY])


def function(builder: TreeBuilder, raw: "SgNode") -> Node:
    def kids() -> list[Node]:
        single = raw.field("parameter")  # as in `a => a`
        parameters = [builder.read(single)] if single else builder.each(raw.field("parameters"))
        return [Node("seq", "", parameters), builder.field(raw, "body")]

    return Node("func", text_of(raw, "name")).defer(builder.later(kids))


def group(*bases: str) -> Shape:
    """A class or a module, given the names of the fields that list its bases."""

    def shape(builder: TreeBuilder, raw: "SgNode") -> Node:
        parents = []
        for field in bases:
            parents += builder.each(raw.field(field))
        return Node("group", text_of(raw, "name"), [Node("seq", "", parents), builder.field(raw, "body")])

    return shape


def switch(subject: str) -> Shape:
    """A `switch` or a `match`, given the name of the field for its subject."""
    return lambda builder, raw: Node("switch", "", [builder.field(raw, subject), *builder.each(raw.field("body"))])


def only_or(kind: str, nodes: Sequence[Node], value: str = "") -> Node:
    """The only node, or else a node of this kind that holds them all."""
    return nodes[0] if len(nodes) == 1 else Node(kind, value, nodes)


def exactly(count: int, nodes: Sequence[Node]) -> list[Node]:
    """That many nodes. Code with a syntax error can have too few, or too many."""
    padding = [EMPTY] * count
    return [*nodes, *padding][:count]


def table(shapes: Mapping[str, Shape]) -> dict[str, Shape]:
    """A table of shapes, from one whose keys each list several of the grammar's kinds."""
    by_kind: dict[str, Shape] = {}
    for kinds, shape in shapes.items():
        by_kind.update(dict.fromkeys(kinds.split(), shape))
    return by_kind


def statements(node: Node) -> Sequence[Node]:
    """The statements of a body, which need not be a block."""
    if node.kind == "block":
        return node.kids
    return () if node.kind == "empty" else (node,)


def brief(text: str, most: int = 100) -> str:
    """Code on one short line, for a message."""
    line = " ".join(text[: most * 20].split())
    return line if len(line) <= most else line[: most - 1] + "…"
