"""What the findings must be told about a language: how its code and its tests are written."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from boundtui.languages.declarations import MATCHES_NOTHING, NewTestRules
from boundtui.languages.tree import Node, Shape

# The names of the classes, modules or `describe` blocks around a test, outermost first.
Scope = tuple[str, ...]
# Decorators, annotations and the like. A language that has other ways to say these things gives them as the names
# `skip`, `only` and `retry`, and as the calls `skipIf(condition)`, `runIf(condition)` and `should_panic(error)`.
Marks = tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Case:
    """A test, or a function that serves tests."""

    name: str
    scope: Scope
    node: Node  # the whole declaration
    function: Node
    marks: Marks = ()  # its own, and those of all that is around it
    is_test: bool = True
    is_setup: bool = False  # the runner calls it around the tests of its scope


def call_mark(name: str, *arguments: Node, at: Node | None) -> Node:
    """The mark `name(arguments)`, which is reported at the position of `at`."""
    return Node("call", "", [Node("name", name), *arguments], at)


@dataclass(frozen=True)
class TestingSyntax:
    """How one language is written and tested.

    The strings are regular expressions. Those for calls must match the whole dotted name.
    """

    shapes: Mapping[str, Shape]  # for each of the grammar's kinds of node, how it becomes a node of the common tree
    cases: Callable[[Node, str], Iterable[Case]]  # finds them, given the root and the file's text
    new_tests: NewTestRules
    fails: str  # calls that fail the test
    skips: str  # calls that skip it
    exits: str  # calls that end the process
    detects_runner: str  # code that asks whether it is under test; searched for in an expression's `key`
    equality: str  # methods that decide whether two values are equal
    mocks: str = MATCHES_NOTHING  # calls that replace something with a test double
    assumes: str = MATCHES_NOTHING  # calls that skip the test unless their argument holds
    framework: str = MATCHES_NOTHING  # names that belong to the test framework, which source must not replace
    passes_context: bool = False  # assertions and helpers take the test as their first argument
    expected_first: bool = False  # assertions take the expected value before the actual one
    redefinition_replaces: bool = False  # of two tests with one name, only the last runs
