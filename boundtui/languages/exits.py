"""Finding the ways in which code can end the process, under whatever name it reaches them.

A name stands for all that it is ever given, and an expression for all that it mentions. So an exit is found whether it
is called, passed or stored. Only the exits and the paths that lead to them, such as `os`, are kept as meanings.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import ExitSyntax, NewTestRules, is_unnamed_binding
from boundtui.languages.syntax import COMMENTS, parts

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ACCESSORS = (".", "::", "?.", "optional_chain")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u+([0-9a-fA-F]{4})|x([0-9a-fA-F]{2}))")
# Arguments that aim a signal at a child: none, the name of a signal, or `child.pid`.
_AT_A_CHILD = re.compile(r"""\(\s*(?:\)|["']|-?(?P<owner>(?:\w+\.)+)[pP]id!?\s*[,)])""")
# Two keys among the names: all that is imported with a star, and all that is passed to a function.
_STAR = "*"
_PASSED = "()"


class ExitFinder:
    """Knows what a file's names stand for, given its statements outside the tests."""

    def __init__(self, rules: NewTestRules, statements: Sequence["SgNode"]) -> None:
        self._rules = rules
        self._syntax: ExitSyntax = rules.exits
        self._exits = frozenset((*self._syntax.ends, *self._syntax.raises, *self._syntax.signals))
        self._modules = frozenset(name.partition(".")[0] for name in self._exits if "." in name)
        self._meanings: dict[str, frozenset[str]] = {}  # by name; a member of any object is `.name`
        self._learn(statements, is_shared=True)

    def exit_in(self, nodes: Sequence["SgNode"]) -> str:
        """The usual name of an exit that the code can reach, or an empty string."""
        shared = self._meanings
        self._meanings = shared.copy()
        self._meanings.pop(_PASSED, None)
        self._learn(nodes, is_shared=False)
        found = self._mentioned_in(nodes) & self._exits
        self._meanings = shared
        return min(found, default="")

    def exit_imported_from(self, origin: str) -> str:
        return min(self._origin(origin) & self._exits, default="")

    def _learn(self, roots: Sequence["SgNode"], *, is_shared: bool) -> None:
        """Records the names that the code binds. One may be used above its binding, so this repeats."""
        imports = list(self._imports(roots))
        assignments = list(self._assignments(roots))
        parameters = [] if is_shared else list(self._parameters(roots))
        for target in [*parameters, *(target for target, _, _ in assignments)]:
            self._bind(target, set())  # a name of the file's own is no longer the built-in
        before = None
        while before != self._meanings:
            before = self._meanings.copy()
            for name, origin in imports:
                self._add(_STAR if is_unnamed_binding(name) else name, self._origin(origin))
            for target, value, is_function in assignments:
                meanings = self._mentioned_in([value])
                if is_shared and is_function:
                    meanings -= set(self._syntax.raises)  # tests expect these of the functions that they call
                self._bind(target, meanings)
                if is_shared and target.is_leaf():
                    self._add(f".{target.text()}", meanings)  # it may be a member of a class
            if parameters:
                self._bind_parameters(parameters, roots)

    def _bind_parameters(self, parameters: Sequence["SgNode"], roots: Sequence["SgNode"]) -> None:
        """Any parameter may be given any module that the code passes to a function."""
        self._mentioned_in(roots)
        harmless = {name.partition(".")[0] for name in self._syntax.raises}
        for parameter in parameters:
            self._bind(parameter, self._known(_PASSED) - self._exits - harmless)

    def _imports(self, roots: Sequence["SgNode"]) -> Iterator[tuple[str, str]]:
        for raw in _of_kinds(roots, self._syntax.import_kinds):
            yield from self._rules.classify(raw, (), ()).bindings.items()

    def _assignments(self, roots: Sequence["SgNode"]) -> Iterator[tuple["SgNode", "SgNode", bool]]:
        """Each target, its value, and whether that is a function's body."""
        for raw in _of_kinds(roots, self._syntax.assignments):
            target_field, value_field = self._syntax.assignments[raw.kind()]
            value = raw.field(value_field) if value_field else raw
            if value:
                for target in raw.field_children(target_field):
                    yield target, value, value_field == "body"

    def _parameters(self, roots: Sequence["SgNode"]) -> Iterator["SgNode"]:
        for raw in _of_kinds(roots, self._syntax.function_kinds):
            if parameters := raw.field("parameters") or raw.field("parameter") or raw.field("alias"):
                yield parameters

    def _known(self, name: str) -> set[str]:
        return set(self._meanings.get(name, ()))

    def _add(self, name: str, meanings: set[str]) -> None:
        self._meanings[name] = frozenset(self._known(name) | meanings)

    def _bind(self, target: "SgNode", meanings: set[str]) -> None:
        """Gives the meanings to each name in the target. In `{ key: name }` and `{ name }`, it gets that member."""
        children = target.children()
        key, pattern = target.field("key"), target.field("value")
        if key and pattern:
            self._bind(pattern, self._follow(meanings, key.text()))
        elif "shorthand" in target.kind():
            self._add(_as_read(target.text()), self._follow(meanings, target.text()))
        elif target.kind() == "property_identifier":
            self._add(f".{target.text()}", meanings)
        elif not children:
            self._add(_as_read(target.text()), meanings)
        elif len(children) == 3 and children[1].kind() in _ACCESSORS:
            self._add(f".{children[2].text()}", meanings)
        else:
            for part in parts(target):
                self._bind(part, meanings)

    def _mentioned_in(self, nodes: Iterable["SgNode"]) -> set[str]:
        """What a row of sibling nodes can stand for. A macro's arguments are such a row, with no tree above them."""
        row = [node for node in nodes if node.kind() not in COMMENTS]
        found: set[str] = set()
        current: set[str] = set()
        for at, node in enumerate(row):
            kind = node.kind()
            before = row[at - 1].kind() if at else ""
            if kind in _ACCESSORS or kind == "[":
                continue
            if before in _ACCESSORS and kind.endswith("identifier"):
                current = self._member(current, _as_read(node.text()))
            elif before == "[" and "string" in kind:
                current = self._follow(current, node.text()) | current | self._mentioned_in(node.children())
            elif at and kind in self._syntax.argument_kinds:
                current = self._called(current, row[at - 1].text(), node)
            else:
                found |= current
                is_label = at + 1 < len(row) and row[at + 1].kind() == "="
                current = self._value(node, is_label=is_label)
        return found | current

    def _value(self, node: "SgNode", *, is_label: bool) -> set[str]:
        if not node.kind().endswith("identifier") or not node.is_leaf():
            return self._mentioned_in(node.children())
        return set() if is_label else self._name(_as_read(node.text()))

    def _called(self, callee: set[str], callee_text: str, arguments: "SgNode") -> set[str]:
        aim = _AT_A_CHILD.match(arguments.text())
        if aim and not self._origin(aim["owner"] or ""):
            callee = callee - set(self._syntax.signals)
        passed = self._mentioned_in(arguments.children())
        if re.search(rf"\b(?:{self._syntax.lookups})$", callee_text[-40:]):
            for argument in parts(arguments):
                if "string" in argument.kind():
                    passed |= self._follow(callee | passed, argument.text())
        self._add(_PASSED, passed)
        return callee | passed

    def _name(self, name: str) -> set[str]:
        meanings = self._member(self._known(_STAR) - self._exits, name)
        if name in self._meanings:
            return meanings | self._meanings[name]
        return meanings | ({name} & self._exits)

    def _member(self, owners: set[str], name: str) -> set[str]:
        """What `owner.name` can stand for. A module counts wherever it hangs, as in `shutil.os`."""
        meanings = {f"{owner}.{name}" for owner in owners} & self._exits
        meanings |= {owner for owner in owners if owner in self._exits or owner in self._syntax.builders}
        meanings |= {name} & self._modules
        meanings |= self._known(f".{name}")
        return meanings | owners if name in self._syntax.same_object else meanings

    def _follow(self, owners: set[str], text: str) -> set[str]:
        """Takes each word of a string or a path as a member of the one before."""
        for word in re.findall(r"\w+", _as_read(text)):
            owners = self._member(owners, word)
        return owners

    def _origin(self, origin: str) -> set[str]:
        first, *rest = re.findall(r"\w+", _as_read(origin)) or [""]
        return self._follow(self._name(first), " ".join(rest))


def _of_kinds(roots: Sequence["SgNode"], kinds: Iterable[str]) -> Iterator["SgNode"]:
    """Unlike `nodes_of`, this takes kinds that only some of a language's grammars have."""
    wanted = set(kinds)
    stack = list(roots)
    while stack:
        node = stack.pop()
        if node.kind() in wanted:
            yield node
        stack += reversed(node.named_children())


def _as_read(text: str) -> str:
    """A name as the compiler reads it, without escapes, full-width letters or the mark of a raw name."""
    unescaped = _ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2] or escape[3], 16)), text)
    return unicodedata.normalize("NFKC", unescaped).removeprefix("r#")
