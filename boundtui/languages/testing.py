"""What the findings must be told about a language: how its code and its tests are written."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from boundtui.languages.syntax import MATCHES_NOTHING
from boundtui.languages.tree import Node, Shape

if TYPE_CHECKING:
    from boundtui.languages.declarations import NewTestRules  # slow to load, and most checks never need it
    from boundtui.languages.extension import ExtensionRules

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

    def is_in_scope_of(self, hook: "Case") -> bool:
        return self.scope[: len(hook.scope)] == hook.scope


class Doctest(NamedTuple):
    """One example in documentation, and the output that it expects."""

    code: str
    expected: str
    is_run: bool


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
    new_tests: "NewTestRules"
    fails: str  # calls that fail the test
    skips: str  # calls that skip it
    exits: str  # calls that end the process
    detects_runner: str  # code that asks whether it is under test; searched for in an expression's `key`
    equality: str  # methods that decide whether two values are equal
    mocks: str = MATCHES_NOTHING  # calls that replace something with a mock
    assumes: str = MATCHES_NOTHING  # calls that skip the test unless their argument holds
    framework: str = MATCHES_NOTHING  # names that belong to the test framework, which source must not replace
    # Given the file's text, the full name of everything that it imports, by the name that it goes by.
    import_aliases: Callable[[str], Mapping[str, str]] | None = None

    # Without it, `extend_tests` admits only what `new_tests` does.
    load_extension: Callable[[], "ExtensionRules"] | None = None

    # Assertions. The names of the well-known ones are shared by all languages, and need not be given.

    expected_first: bool = False  # they take the expected value before the actual one
    message_may_come_first: bool = False  # an equality with three arguments starts with a message or has a tolerance
    raises_takes_function: bool = False  # as in `raises(Error, function, arguments...)`
    test_argument: str = MATCHES_NOTHING  # the test itself, where assertions take it as their first argument
    assertion_objects: tuple[str, ...] = ()  # variables whose methods are assertions
    mock_verifiers: tuple[str, ...] = ()  # functions that are used as in `verify(mock, times(2)).save(x)`
    overridable_assertions: str = MATCHES_NOTHING  # inherited methods that a test class could replace with its own
    catches_assertions: str = MATCHES_NOTHING  # searched for in a handler's types, besides names like `AssertionError`

    # Tests.

    subtests: tuple[str, ...] = ()  # methods that run a callback as a named part of the test
    redefinition_replaces: bool = False  # of two tests with one name, only the last runs
    names_unique_in_folder: bool = False  # two files of one folder cannot both have a test of some name

    # Source.

    test_only_marks: str = MATCHES_NOTHING  # matches the start of the `key` of a mark that builds code only for tests
    load_functions: tuple[str, ...] = ()  # names of functions that run when their file is loaded
    load_marks: tuple[str, ...] = ()  # marks that make a function run then
