"""A test file as a list of declarations, which is how the `new_tests` rule reads it.

That rule decides a verdict. So a language names what it knows to be harmless, and calls everything else "other".
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from boundtui.languages.syntax import COMMENTS, MATCHES_NOTHING, line_of
from boundtui.languages.tree import brief

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from boundtui.languages.old_files import OldFiles


# A "group" is a class, module or `describe` block. A "preamble" belongs at the top of its file or group, as a
# docstring or a package clause does. An "other" may never be added. Only `extend_tests` knows a "helper", which does
# nothing until it is named, and a "setting", such as a mark or a constructor, which bears on its whole scope.
DeclarationKind = Literal["test", "group", "import", "preamble", "helper", "setting", "other"]


@dataclass(frozen=True)
class Declaration:
    """What a language makes of one statement of a file or a group."""

    kind: DeclarationKind
    name: str = ""
    # Why it may not be added, as the end of "Line 3 adds ...".
    objection: str = ""
    # A group's members, and the classes that it inherits from.
    body: "SgNode | None" = None
    bases: Sequence[str] = ()
    # An import's names, and where each comes from. What spells out no name, such as a star, has an `unnamed_binding`.
    bindings: Mapping[str, str] = field(default_factory=dict)
    # Those of the bindings that are imported only for their side effects.
    side_effect_bindings: frozenset[str] = frozenset()
    # For a preamble: whether it would mean something else with code above it.
    must_stay_first: bool = True
    # The names that a helper defines.
    names: Sequence[str] = ()


def unnamed_binding(symbol: str, origin: str) -> str:
    """The key in `Declaration.bindings` for a `*` or `_` import. It holds a space, which no real name does."""
    return f"{symbol} {origin}"


def is_unnamed_binding(name: str) -> bool:
    return " " in name


def disguised_import(name: str) -> str:
    """The objection to an import that binds a name that the rule trusts."""
    return f"an import that gives the well-known name `{name}` to something else"


def quoted(code: str) -> str:
    """Code as it is shown in an objection."""
    return f"`{brief(code, 60)}`"


@dataclass(frozen=True)
class ExitSyntax:
    """How a language ends the process and binds names. An exit is given as `module.function`, or a built-in's name."""

    ends: Sequence[str] = ()  # end or replace the process
    raises: Sequence[str] = ()  # end it by an exception, which a test may catch
    signals: Sequence[str] = ()  # end it unless they are aimed at a child
    builders: Sequence[str] = ()  # types whose methods return the same type, as in `Command::new(x).arg(y).exec()`
    same_object: Sequence[str] = ()  # members that lead back to their owner
    lookups: str = MATCHES_NOTHING  # a regular expression for the functions that take a name, or code, as a string
    import_kinds: Sequence[str] = ()
    argument_kinds: Sequence[str] = ()
    function_kinds: Sequence[str] = ()  # whatever has the field `parameters`, `parameter` or `alias`
    # For each kind of node that binds a name: the fields with the name and with its value, or "" for the whole node.
    assignments: Mapping[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Addition:
    """A name that a file gains: that of a test, a group or an import."""

    path: str
    old_text: str
    scope: tuple[str, ...]
    is_in_old_scope: bool
    name: str
    raw: "SgNode"


@dataclass(frozen=True)
class NewTestRules:
    """What the `new_tests` rule must be told about a language."""

    # Given a statement, the prefixes before it, and the names of the groups around it.
    classify: Callable[["SgNode", Sequence["SgNode"], Sequence[str]], Declaration]
    # A regular expression for the comments that a tool obeys.
    directives: str = MATCHES_NOTHING
    # The kinds of node that belong to the statement after them, as Rust's attributes do.
    prefix_kinds: frozenset[str] = frozenset()
    # A regular expression for the kinds of node that are names. A name that it misses could be redefined unnoticed.
    name_kinds: str = r"(?:type_|package_|shorthand_property_)?identifier(?:_pattern)?"
    # Given an added line: what in it can hide code from a reader, as the end of "Line 3 holds ...", or "".
    check_line: Callable[[str], str] | None = None
    # Given the old text, the new text and the new root: a sentence on why the tree cannot be trusted, or "".
    check_file: Callable[[str, str, "SgNode"], str] | None = None
    exits: ExitSyntax = field(default_factory=ExitSyntax)
    # What a new name could replace in another file, as the end of "Line 3 adds ...", or "".
    check_name: Callable[[Addition, "OldFiles"], str] | None = None
    # Given a new file's path: a sentence on what it could be loaded in place of, or "".
    check_path: Callable[[str, "OldFiles"], str] | None = None


@dataclass(frozen=True)
class Member:
    """One statement of a file or a group, with the attributes and directives that stand before it."""

    raw: "SgNode"
    prefixes: tuple["SgNode", ...]
    text: str  # of the prefixes and the statement
    declaration: Declaration

    @property
    def kind(self) -> DeclarationKind:
        return self.declaration.kind

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def line(self) -> int:
        return line_of(self.prefixes[0] if self.prefixes else self.raw)

    @property
    def prefix_texts(self) -> list[str]:
        return [prefix.text() for prefix in self.prefixes]

    @property
    def defines_name(self) -> bool:
        """False for `it("title", ...)`, whose title is only a string."""
        return bool(self.raw.field("name") or self.raw.field("definition"))

    @property
    def text_around_body(self) -> tuple[str, str]:
        """A group's text before and after its members."""
        assert self.declaration.body is not None
        text = self.raw.text()
        start = self.raw.range().start.index
        body = self.declaration.body.range()
        heading = "\n".join([*self.prefix_texts, text[: body.start.index - start]])
        # In Python, a comment above the first member is parsed as part of the heading.
        heading = re.sub(r"(?:\s*\n\s*#.*)*\s*$", "", heading)
        return heading, text[body.end.index - start :]


def members_of(body: "SgNode", scope: tuple[str, ...], rules: NewTestRules) -> list[Member]:
    """The statements directly in a file or a group. Comments are left out, unless they are directives."""
    members: list[Member] = []
    prefixes: list[SgNode] = []
    for raw in body.named_children():
        is_comment = raw.kind() in COMMENTS
        if is_comment and not re.search(rules.directives, raw.text(), re.DOTALL):
            continue
        if is_comment and not scope and all(member.kind == "preamble" for member in members):
            # At the top of a file, a directive applies to the whole file and not to the next statement.
            directive = Declaration("preamble", objection=f"the directive {quoted(raw.text())}")
            members.append(Member(raw, (), raw.text(), directive))
        elif is_comment or raw.kind() in rules.prefix_kinds:
            prefixes.append(raw)
        else:
            members.append(_member(raw, prefixes, scope, rules))
            prefixes = []
    # Prefixes that are left over belong to nothing.
    return members + [Member(raw, (), raw.text(), Declaration("other")) for raw in prefixes]


def members_at_any_depth(body: "SgNode", scope: tuple[str, ...], rules: NewTestRules) -> Iterator[Member]:
    for member in members_of(body, scope, rules):
        yield member
        if member.declaration.body is not None:
            yield from members_at_any_depth(member.declaration.body, (*scope, member.name), rules)


def _member(raw: "SgNode", prefixes: Sequence["SgNode"], scope: tuple[str, ...], rules: NewTestRules) -> Member:
    attributes = [prefix for prefix in prefixes if prefix.kind() not in COMMENTS]
    text = "\n".join([*(prefix.text() for prefix in prefixes), _without_trailing_comments(raw)])
    return Member(raw, tuple(prefixes), text, rules.classify(raw, attributes, scope))


def _without_trailing_comments(raw: "SgNode") -> str:
    """A statement's text. In Python, a comment above the next test is parsed as the end of this one."""
    last = raw
    while children := [child for child in last.children() if child.kind() not in COMMENTS]:
        if "string" in last.kind():
            break
        last = children[-1]
    return raw.text()[: last.range().end.index - raw.range().start.index]


def count_names(root: "SgNode", rules: NewTestRules) -> Counter[str]:
    """How often each name stands by itself: not after a dot, as an argument's label, or as the module after `from`."""
    is_name = re.compile(rules.name_kinds).fullmatch
    counts: Counter[str] = Counter()
    stack = [root]
    while stack:
        node = stack.pop()
        children = node.children()
        if node.kind() == "keyword_argument":
            children = children[1:]
        previous_kind = ""
        for child in children:
            kind = child.kind()
            if is_name(kind):
                if previous_kind != ".":
                    counts[child.text()] += 1
            elif not (previous_kind == "from" and kind == "dotted_name"):
                stack.append(child)
            previous_kind = kind
    return counts
