"""Follow the values of a test's variables, so that `total = price(100); assert total == 90` is about `price`."""

from collections import Counter
from collections.abc import Mapping

from boundtui.findings.expressions import is_literal, number_of, substitute
from boundtui.findings.testmodel.checks import RunContext
from boundtui.languages.tree import Node

_MOST_EARLIER_VALUES = 3


class Variables:
    """The values that a test's variables have at the statement that is being read.

    A value that may not hold is wrapped in a `varies` node, and an item of a loop in an `each` node, so that neither is
    taken for a constant.
    """

    def __init__(self, function: Node, constants: Mapping[str, Node]) -> None:
        self.values = _initial_values(function.kids[0], constants)
        self._mentions: Counter[str] = Counter()
        self._writes: Counter[str] = Counter()
        for node in function.walk():
            if node.kind == "name":
                self._mentions[node.value] += 1
            elif (node.kind == "assign" or node.value in ("&", "nonlocal_statement")) and node.kids:
                self._writes.update(target.value for target in node.kids[0].walk())

    def mentions(self, name: str) -> int:
        """How often a name occurs in the whole test."""
        return self._mentions[name]

    def resolve(self, expression: Node, context: RunContext) -> Node:
        """The expression with a helper's parameters, and then the variables, replaced by their values."""
        return substitute(substitute(expression, context.arguments), self.values)

    def assign(self, assignment: Node, context: RunContext) -> None:
        target, value = assignment.kids
        value = self.resolve(value, context)
        is_plain = assignment.value in ("", "as") and value.kind not in ("empty", "func")
        for variable, part in _unpack(target, value):
            if variable.kind not in ("name", "attr") or variable.key == "_":
                continue
            earlier = self.values.pop(variable.key, None)
            if is_plain and not _is_meant_to_change(variable, part):
                self._bind(variable, part, earlier, context)
            elif assignment.value == "*" and earlier:  # a limit that is scaled up
                latest = earlier.kids[0] if earlier.value == "varies" else earlier
                scaled = Node("op", "*", [latest, part], at=assignment)
                self.values[variable.key] = Node("other", "varies", [scaled, earlier], at=assignment)

    def enter_loop(self, target: Node, items: Node, context: RunContext) -> None:
        """Forget the old values of a loop's variables. In a helper, note what they range over."""
        for variable in target.walk():
            self.values.pop(variable.value, None)
            if variable.kind == "name" and context.helpers:
                source = _source_of(variable, target, self.resolve(items, context))
                self.values[variable.value] = Node("other", "each", [source], at=source)

    def _bind(self, variable: Node, value: Node, earlier: Node | None, context: RunContext) -> None:
        if self._is_in_doubt(variable, earlier, context) and (is_literal(value) or number_of(value) is not None):
            possible = [value]
            if earlier and earlier.value == "varies":
                possible += earlier.kids[:_MOST_EARLIER_VALUES]
            value = Node("other", "varies", possible, at=value)
        self.values[variable.key] = value

    def _is_in_doubt(self, variable: Node, earlier: Node | None, context: RunContext) -> bool:
        """Whether another write, in a branch, in a callback or through a reference, may be the one that counts."""
        writes = self._writes[variable.value]
        if writes < 2:
            return False
        if writes > 2 or context.guards or context.in_callback:
            return True
        return earlier is None or earlier.value == "varies"


def _initial_values(parameters: Node, constants: Mapping[str, Node]) -> dict[str, Node]:
    """The file's constants that no parameter hides, and the parameters' defaults."""
    hidden = {node.value for node in parameters.walk()}
    values = {name: value for name, value in constants.items() if name not in hidden}
    for parameter in parameters.kids:
        if parameter.kind == "kw":
            values[parameter.value] = Node("other", "varies", parameter.kids, at=parameter.kids[0])
    return values


def _unpack(target: Node, value: Node) -> list[tuple[Node, Node]]:
    """Each variable that an assignment sets, with its part of the value."""
    if target.kind != "seq":
        return [(target, value)]
    if value.kind == "seq" and len(value.kids) == len(target.kids) and all(kid.kind != "kw" for kid in value.kids):
        return list(zip(target.kids, value.kids, strict=True))
    return [
        (variable, Node("index", "", [value, Node("num", str(position))]))
        for position, variable in enumerate(target.kids)
    ]


def _is_meant_to_change(variable: Node, value: Node) -> bool:
    """Whether this is only a starting value: a literal in a field, or an empty collection."""
    return is_literal(value) and (variable.kind == "attr" or value.key == "[]")


def _source_of(variable: Node, target: Node, items: Node) -> Node:
    """What a loop variable ranges over: `ys`, for `y` in `for x, y in zip(xs, ys)`."""
    if items.last == "zip" and len(items.args) == len(target.kids):
        for name, argument in zip(target.kids, items.args, strict=True):
            if name is variable:
                return argument
    return items
