"""What the engine must be told about a language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from boundtui.languages.tree import Node, Shape

if TYPE_CHECKING:
    from ast_grep_py import SgNode


@dataclass(frozen=True, eq=False)
class Case:
    """A test, or a function that serves tests."""

    name: str
    scope: tuple[str, ...]  # the classes, modules or describe blocks around it
    node: Node  # the whole declaration
    function: Node
    marks: tuple[Node, ...] = ()  # its own, and those of all that is around it
    is_test: bool = True
    is_setup: bool = False  # the runner calls it around the tests of its scope


@dataclass(frozen=True)
class Declaration:
    """One declaration, as the `new_tests` rule sees it."""

    kind: Literal["test", "group", "import", "preamble", "other"]
    name: str = ""
    objection: str = ""  # why it may not arrive, as the end of "Line 3 adds ..."
    body: "SgNode | None" = None  # a group's members
    bases: Sequence[str] = ()
    bindings: Mapping[str, str] = field(default_factory=dict)  # an import's names, and where each comes from


@dataclass(frozen=True)
class TestingSyntax:
    """Patterns are regular expressions. Those for calls must match the whole dotted name."""

    shapes: Mapping[str, Shape]
    cases: Callable[[Node, str], Iterable[Case]]  # from the root and the file's text
    fails: str  # calls that fail the test
    skips: str  # calls that skip it
    mocks: str  # calls that replace something with a double
    exits: str  # calls that end the process
    detects_runner: str  # searched for in the key of an expression
    framework: str  # names that belong to the test framework
    equality: str  # methods that decide whether two values are equal
    item: Callable[
        ["SgNode", Sequence["SgNode"], Sequence[str]], Declaration
    ]  # from a node, its prefixes and its scope
    directives: str  # comments that a tool obeys
    assumes: str = "(?!)"  # calls that skip the test unless their argument holds
    prefixes: frozenset[str] = frozenset()  # kinds of node that belong to the declaration after them
    passes_context: bool = False  # assertions and helpers take the test as their first argument
    expected_first: bool = False
    redefinition_replaces: bool = False  # of two tests with one name, only the last runs
    confirm: Callable[[str, str, "SgNode"], str] | None = None  # a second opinion for `new_tests`: why not
