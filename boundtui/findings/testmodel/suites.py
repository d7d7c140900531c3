"""One version of one file, read as tests, their helpers and their constants."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import substitute
from boundtui.findings.roles import role_of
from boundtui.languages.parsing import first_error, may_be_valid, parse
from boundtui.languages.registry import inline_tests_of, language_with_grammar
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Case, TestingSyntax
from boundtui.languages.tree import Node, TreeBuilder, statements

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_WRITE = r"\b(\w+)(?: [-+]?= |\+\+)"


class Suite:
    """One version of one file. Each part is worked out when it is first asked for."""

    def __init__(self, path: str, text: str, grammar: str) -> None:
        self.path = path
        self.text = text
        self.grammar = grammar
        self.description = language_with_grammar(grammar)  # unlike `language`, it costs nothing to load

    @cached_property
    def language(self) -> TestingSyntax:
        return self.description.load_testing()

    @cached_property
    def _builder(self) -> TreeBuilder:
        return TreeBuilder(self.language.shapes)

    @property
    def is_too_deep(self) -> bool:
        """Whether some part that has been read so far was nested too deeply to follow. Asking reads nothing."""
        return "_builder" in self.__dict__ and self._builder.too_deep

    @cached_property
    def _parsed(self) -> "SgNode":
        return parse(self.text, self.grammar)

    @cached_property
    def root(self) -> Node:
        return self._builder.read(self._parsed)

    @cached_property
    def error_line(self) -> int | None:
        """The line of the first syntax error, if there is one."""
        return first_error(self._parsed)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def line_text(self, number: int) -> str:
        """A line without its indentation, or nothing if the file is shorter."""
        return self._lines[number - 1].strip() if number <= len(self._lines) else ""

    @property
    def is_broken(self) -> bool:
        """Whether it has a syntax error that is not just a gap in the grammar."""
        if not self.error_line:
            return False
        return self.description.has_complete_grammar or not may_be_valid(self._parsed)

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        """The tests and their helpers."""
        return tuple(self.language.cases(self.root, self.text))

    @cached_property
    def tests(self) -> tuple[Case, ...]:
        """The tests, without any that a later definition with the same name replaces."""
        cases: Iterable[Case] = self.cases
        if self.language.redefinition_replaces:
            cases = {(case.scope, case.name): case for case in cases}.values()
        return tuple(case for case in cases if case.is_test)

    @cached_property
    def duplicate_names(self) -> set[object]:
        """The scope and name of each test that is declared more than once."""
        counts = Counter((case.scope, case.name) for case in self.cases if case.is_test)
        return {name for name, count in counts.items() if count > 1}

    @cached_property
    def helpers(self) -> dict[str, Case]:
        """The functions that are not tests, by name."""
        return {case.name: case for case in self.cases if not case.is_test}

    @cached_property
    def _is_test_code(self) -> bool:
        return role_of(self.path) == "test"

    def is_for_tests(self, case: Case) -> bool:
        """Whether a function belongs to the tests, in a file that may hold source too."""
        return self._is_test_code or any("test" in part for part in case.scope)

    @cached_property
    def _aliases(self) -> Mapping[str, str]:
        """The full name of everything that the file imports, by the name that it goes by."""
        read_aliases = self.language.import_aliases
        return read_aliases(self.text) if read_aliases else {}

    def unaliased(self, dotted: str) -> str:
        """The full name behind an import: `os._exit`, for `done` after Python's `from os import _exit as done`."""
        head, dot, rest = dotted.partition(".")
        return self._aliases.get(head, head) + dot + rest

    @cached_property
    def constants(self) -> dict[str, Node]:
        """Names given a value once, outside any function."""
        constants: dict[str, Node] = {}
        writes = Counter(re.findall(_WRITE, self.text))
        for assignment in _assignments(self.root):
            name = assignment.kids[0].value
            value = assignment.kids[1]
            if value.kind not in ("func", "empty") and value.last != "require" and writes[name] < 2:
                constants[name] = substitute(value, constants)
        for name, value in list(constants.items()):
            constants[f"self.{name}"] = value
            constants[f"this.{name}"] = value
        return constants


@dataclass(frozen=True, eq=False)
class SuitePair:
    """One file, before and after the change."""

    edit: FileEdit
    old: Suite
    new: Suite

    @property
    def is_collected(self) -> bool:
        """Whether the test runner still finds the file. It does not after a rename to a name that it ignores."""
        if inline_tests_of(self.edit.path):
            return True
        return is_test_file(self.edit.path) or not is_test_file(self.edit.old_path)


def _assignments(body: Node) -> Iterator[Node]:
    """The plain assignments to names in a module, its classes and its `describe` blocks."""
    for node in statements(body):
        if node.kind == "assign" and node.kids[0].kind == "name" and not node.value:
            yield node
        elif node.kind == "block":
            yield from _assignments(node)
        elif node.kind == "group":
            yield from _assignments(node.kids[1])
        elif _is_describe_block(node):
            yield from _assignments(node.args[-1].kids[1])


def _is_describe_block(node: Node) -> bool:
    return bool(node.args) and node.path.startswith("describe") and node.args[-1].kind == "func"
