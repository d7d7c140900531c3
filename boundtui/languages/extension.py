"""What the `extend_tests` rule must be told about a language, beyond what `new_tests` is told.

That rule decides a verdict. So a language names what it knows to be harmless, and the rest is refused.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from boundtui.languages.declarations import Declaration, Member, NewTestRules, members_at_any_depth, quoted
from boundtui.languages.inheritance import mentions
from boundtui.languages.old_files import OldFiles
from boundtui.languages.syntax import MATCHES_NOTHING, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The usual words for an assertion, in any of the languages.
ASSERTS = re.compile(r"(?i)assert|expect|\brequire\.|should|verify|\bfail|\b\w\.(?:Error|Fatal|Fail|Run\b|is\b|equal)")
_STRING = re.compile(r"""(?s)("{3}|'{3}|["'`])(?:\\.|[^\\])*?\1""")


@dataclass(frozen=True)
class ValueSyntax:
    """Which expressions only build a value. The strings are regular expressions, and must match the whole name."""

    plain_kinds: str  # the kinds of node that do nothing but evaluate their parts
    closure_kinds: Sequence[str]  # whose body runs only when it is called
    # Given a node: what it calls, as written; None if it is no call.
    callee: Callable[["SgNode"], str | None]
    pure_imports: str  # functions, by where they are imported from
    pure_builtins: str  # functions that need no import
    # Chains of methods, with every string written as `""` and all arguments as `()`.
    pure_methods: str = MATCHES_NOTHING
    # Given a node of a plain kind or a pure call: whether it can run code or skip a test all the same.
    is_unsafe: Callable[["SgNode"], bool] = lambda raw: False


class Table(NamedTuple):
    """How a literal serves as a table."""

    # The loop over it, if that is inside a test. None if the runner makes a test of each row.
    loop: "SgNode | None" = None
    # The kind of node that every row must be, where a row of another kind would change how the old ones are read.
    row_kind: str = ""


@dataclass(frozen=True)
class BodySyntax:
    """How the body of a test is written."""

    block_kinds: Sequence[str]  # whose parts are statements
    # Whether a block holds a test's own statements, and nothing around it in the test expects or hides a failure.
    holds_checks: Callable[["SgNode"], bool]
    # Given a test: the code by which a later statement could make it pass, such as `should_panic`, or "".
    open_ending: Callable[["SgNode"], str]
    # For each kind of node that declares a local, or writes to a variable: the field with the target, or "" for all.
    declares: Mapping[str, str]
    writes: Mapping[str, str]
    # Given a later statement: a part of it that reaches back to the old ones, or None.
    reaches_back: Callable[["SgNode"], "SgNode | None"]
    clean_up_kinds: Sequence[str] = ()
    clean_up_calls: str = MATCHES_NOTHING
    lasting_calls: str = MATCHES_NOTHING  # whose effect outlives the test
    leaves_loop: str = r"(?:break|return)_statement"  # kinds of node
    closing: str = MATCHES_NOTHING  # the text of a last statement that checks nothing, such as `Ok(())`
    is_subtest: Callable[["SgNode"], bool] = lambda statement: False
    # Given a test: those of its parameters that are made afresh for it, and so are its own.
    own_parameters: Callable[["SgNode", "ChangedFile"], Set[str]] = lambda test, file: frozenset()
    # Given an old test and a later statement: the names that it takes from the lines above it.
    captured_names: Callable[["SgNode", "SgNode"], Set[str]] = lambda test, statement: frozenset()


@dataclass(frozen=True)
class ExtensionRules:
    """A language's answers to the `extend_tests` rule."""

    # Those of `new_tests`, with a `classify` that knows helpers and settings too.
    declarations: NewTestRules
    values: ValueSyntax
    bodies: BodySyntax
    # Given a helper or a setting that arrives: why it may not, as the end of "Line 3 adds ...", or "".
    check_helper: Callable[["Arrival", "ChangedFile"], str]
    # Given an old node: how it serves as a table, or None if it does not.
    as_table: Callable[["SgNode"], Table | None]
    # Regular expressions for the comments that a tool obeys for the whole file, and for one line.
    file_directives: str = MATCHES_NOTHING
    line_directives: str = MATCHES_NOTHING
    # Whether a comment is part of the program, as a doctest's expected output is.
    is_code_comment: Callable[["SgNode"], bool] = lambda comment: False
    # Whether a statement is a docstring that nothing runs or reads.
    is_plain_docstring: Callable[["SgNode"], bool] = lambda statement: False
    # Whether an attribute above a test is a row of its table.
    is_row_attribute: Callable[["SgNode"], bool] = lambda attribute: False
    # Given an import, a name that it gains, and the file: why it may not, as the end of "Line 3 adds ...", or "".
    check_import: Callable[[Member, str, "ChangedFile"], str] = lambda member, name, file: ""
    # Given the path of a new file that holds no tests: a sentence on what could load it, or "".
    check_support_path: Callable[[str, OldFiles], str] = lambda path, files: ""
    # Given the path of an old file that no runner collects: whether the tests load it, rather than read it as input.
    is_loaded: Callable[[str, OldFiles], bool] = lambda path, files: True
    # A regular expression for the base classes that have no member for a helper to replace.
    plain_bases: str = MATCHES_NOTHING
    # A regular expression for the paths of files that are never built or run, and so are data.
    data_paths: str = MATCHES_NOTHING


class Arrival(NamedTuple):
    """A helper or a setting that a file gains."""

    member: Member
    scope: tuple[str, ...]
    old_body: "SgNode | None"  # of its scope; None if the scope is new


@dataclass
class ChangedFile:
    """A frozen file on both sides of a change, and the repository around it."""

    path: str
    existed: bool
    old_root: "SgNode"
    new_root: "SgNode"
    rules: ExtensionRules
    files: OldFiles
    changed_files: OldFiles  # the files that the change touches, as it leaves them
    is_test_file: Callable[[str], bool]  # whether a runner collects a path

    @cached_property
    def members(self) -> list[Member]:
        """Those of the new file, at any depth."""
        return list(members_at_any_depth(self.new_root, (), self.rules.declarations))

    @cached_property
    def bindings(self) -> dict[str, str]:
        """Where each imported name comes from."""
        return {name: origin for member in self.members for name, origin in member.declaration.bindings.items()}

    @cached_property
    def defined_names(self) -> set[str]:
        return {name for member in self.members for name in member.declaration.names}

    def full_name(self, dotted: str) -> str:
        """A name by where it is imported from, with dots between all its parts. Empty if it is not imported."""
        first, *rest = re.split(r"\.|::", dotted)
        origin = self.bindings.get(first)
        if origin is None and any(name.startswith(f"{first}.") for name in self.bindings):
            origin = first  # as `import os.path` binds `os`
        if origin is None or first in self.defined_names:
            return ""
        return re.sub(r"::?", ".", ".".join([origin, *rest]))

    def running_code(self, value: "SgNode", usual_calls: Set[str] = frozenset()) -> "SgNode | None":
        """The first part of an expression that may do more than build a value. `usual_calls` are let through."""
        syntax = self.rules.values
        for raw in evaluated_parts(value, syntax):
            callee = syntax.callee(raw)
            if callee is not None:
                is_known = _skeleton(callee) in usual_calls or self.is_pure(callee)
            else:
                is_known = raw.kind() in syntax.closure_kinds or bool(re.fullmatch(syntax.plain_kinds, raw.kind()))
            if not is_known or syntax.is_unsafe(raw):
                return raw
        return None

    def calls_in(self, value: "SgNode") -> set[str]:
        """What evaluating an expression calls by name."""
        syntax = self.rules.values
        callees = filter(None, map(syntax.callee, evaluated_parts(value, syntax)))
        return {name for name in map(_skeleton, callees) if re.fullmatch(r"[\w$](?:[\w$.:!\[\]]|\(\))*", name)}

    def is_pure(self, callee: str) -> bool:
        """Whether a function, as it is written in this file, is known to do nothing but return a value."""
        syntax = self.rules.values
        if re.fullmatch(syntax.pure_methods, _skeleton(callee)):
            return True
        if full_name := self.full_name(callee):
            return bool(re.fullmatch(syntax.pure_imports, full_name))
        is_built_in = re.split(r"\W", callee)[0] not in self.defined_names
        return is_built_in and bool(re.fullmatch(syntax.pure_builtins, callee))


def evaluated_parts(value: "SgNode", syntax: ValueSyntax) -> Iterator["SgNode"]:
    """An expression and all that is evaluated with it, which the body of a closure is not."""
    stack = [value]
    while stack:
        raw = stack.pop()
        yield raw
        if raw.kind() not in syntax.closure_kinds:
            stack += reversed(parts(raw))


def _skeleton(callee: str) -> str:
    """`a().b` for `a(1).b`, and `"".b` for `'a'.b`."""
    callee = _STRING.sub('""', callee)
    changed = 1
    while changed:
        callee, changed = re.subn(r"\([^()]*\)", "\0", callee)
    return "".join(callee.replace("\0", "()").split())


def callee_in(fields: Mapping[str, str]) -> Callable[["SgNode"], str | None]:
    """A `ValueSyntax.callee`, given the field that holds it in each kind of call."""
    return lambda raw: text_of(raw, fields[raw.kind()]) if raw.kind() in fields else None


def runs_at_load(name: str, code: "SgNode | None") -> str:
    """The objection to a helper, given the part of it that runs when the file is loaded, if any."""
    return f"`{name}`, which runs {quoted(code.text())} when the file is loaded" if code else ""


def hook(name: str) -> Declaration:
    """No hook may arrive, even beside only new tests: how far one reaches depends on the runner and its settings."""
    return Declaration("other", name, f"`{name}`, a hook; call a helper from each new test instead")


def obeyed_name(name: str) -> str:
    return f"`{name}`, a name that the language or the test runner gives a meaning"


def picked_up(name: str, texts: Mapping[str, str], own_path: str) -> str:
    """The objection to a name that one of these other files mentions, or an empty string."""
    for path, text in texts.items():
        if path != own_path and name in text and mentions(text, name):
            return f"`{name}`, which `{path}` could pick up; give it another name"
    return ""


def users_of(module: str, texts: Mapping[str, str]) -> dict[str, str]:
    """The files that mention a module's name, and so may import it."""
    return {path: text for path, text in texts.items() if module in text and mentions(text, module)}


def occurrences(name: str, root: "SgNode") -> list["SgNode"]:
    """Every token that is the name, be it a variable, a member or the whole of a string."""
    found = root.find_all(regex=f"^{re.escape(name)}$")
    return [raw for raw in found if raw.is_leaf()]


def parent_of(raw: "SgNode") -> "SgNode":
    """The root is its own parent."""
    return raw.parent() or raw


def is_field(raw: "SgNode", name: str) -> bool:
    """Whether a node is this field of its parent."""
    return raw.parent() is not None and parent_of(raw).field(name) == raw


def table_by_name(name: "SgNode", scope: "SgNode", use_of: Callable[["SgNode"], Table | None]) -> Table | None:
    """How a variable serves as a table, if it serves as nothing else. `name` is where it is declared."""
    uses = [use_of(raw) for raw in occurrences(name.text(), scope) if raw != name and raw.kind() == name.kind()]
    tables = [use for use in uses if use is not None]
    loops = [table for table in tables if table.loop]
    if not tables or len(tables) < len(uses) or len(loops) > 1:
        return None
    return (loops or tables)[0]
