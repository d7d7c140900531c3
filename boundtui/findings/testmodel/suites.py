"""One version of one file, read as tests, their helpers and their constants."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import substitute
from boundtui.findings.roles import role_of
from boundtui.languages.parsing import first_error, parse
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Case, TestingSyntax
from boundtui.languages.testing_registry import language_of
from boundtui.languages.tree import Node, TreeBuilder, statements

_WRITE = r"\b(\w+)(?: [-+]?= |\+\+)"


class Suite:
    """Each part is worked out when it is first asked for."""

    def __init__(self, path: str, text: str, grammar: str) -> None:
        self.path = path
        self.text = text
        self.grammar = grammar

    @cached_property
    def language(self) -> TestingSyntax:
        return language_of(self.grammar)

    @cached_property
    def reader(self) -> TreeBuilder:
        return TreeBuilder(self.language.shapes)

    @property
    def is_too_deep(self) -> bool:
        return "reader" in self.__dict__ and self.reader.too_deep

    @cached_property
    def root(self) -> Node:
        return self.reader.read(parse(self.text, self.grammar))

    @cached_property
    def error_line(self) -> int | None:
        return first_error(parse(self.text, self.grammar))

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        return tuple(self.language.cases(self.root, self.text))

    @cached_property
    def tests(self) -> tuple[Case, ...]:
        """Those that run."""
        if not self.language.redefinition_replaces:
            return tuple(case for case in self.cases if case.is_test)
        return tuple(case for case in {(case.scope, case.name): case for case in self.cases}.values() if case.is_test)

    @cached_property
    def helpers(self) -> dict[str, Case]:
        return {case.name: case for case in self.cases if not case.is_test}

    @cached_property
    def _is_test_code(self) -> bool:
        return role_of(self.path) == "test"

    def is_for_tests(self, case: Case) -> bool:
        """Whether a function belongs to the tests, in a file that may hold source too."""
        return self._is_test_code or any("test" in part for part in case.scope)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        found = {}
        for module, listed in re.findall(r"(?m)^[ \t]*(?:from ([\w.]+) )?import ([\w., ]+)$", self.text):
            for name, alias in re.findall(r"([\w.]+)(?: as (\w+))?", listed):
                found[alias or name] = f"{module}.{name}" if module else name
        return found

    def unaliased(self, dotted: str) -> str:
        """`os._exit`, for `done` after Python's `from os import _exit as done`."""
        head, dot, rest = dotted.partition(".")
        return self._aliases.get(head, head) + dot + rest

    @cached_property
    def constants(self) -> dict[str, Node]:
        """Names given a value once, outside any function."""
        found: dict[str, Node] = {}
        writes = Counter(re.findall(_WRITE, self.text))
        for node in _assignments(self.root):
            name, value = node.kids[0].value, node.kids[1]
            if value.kind not in ("func", "empty") and value.last != "require" and writes[name] < 2:
                found[name] = substitute(value, found)
        return found | {f"{owner}.{name}": value for name, value in found.items() for owner in ("self", "this")}


@dataclass(frozen=True, eq=False)
class SuitePair:
    edit: FileEdit
    old: Suite
    new: Suite

    @property
    def is_collected(self) -> bool:
        """False when the file was renamed to something that its runner passes over."""
        return is_test_file(self.edit.path) or not is_test_file(self.edit.old_path) or self.edit.path.endswith(".rs")


def _assignments(body: Node) -> Iterator[Node]:
    for node in statements(body):
        if node.kind == "assign" and node.kids[0].kind == "name" and not node.value:
            yield node
        elif node.kind == "block":
            yield from _assignments(node)
        elif node.kind == "group":
            yield from _assignments(node.kids[1])
        elif node.kind == "call" and node.path.startswith("describe") and node.args and node.args[-1].kind == "func":
            yield from _assignments(node.args[-1].kids[1])
