"""Comparing the declarations of a frozen file before and after a change, for `new_tests` and `extend_tests`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.languages.declarations import (
    Addition,
    Member,
    NewTestRules,
    count_names,
    is_unnamed_binding,
    members_at_any_depth,
    members_of,
    quoted,
)
from boundtui.languages.exits import ExitFinder
from boundtui.languages.old_files import OldFiles
from boundtui.languages.syntax import COMMENTS
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Scope, TestingSyntax
from boundtui.languages.tree import Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Base classes that are known to hold no tests.
_FRAMEWORK_BASE = re.compile(
    r"object|(?:(?:unittest|django\.test|junit\.framework)\.)?(?:IsolatedAsyncio|Simple)?TestCase"
)
_SKIPS_OTHER_TESTS = r"(?:it|test|describe)\.only"


class RefusalError(Exception):
    """A frozen file gained more than it may. The message says why, in one sentence."""


def may_not_add(member: Member, what: str) -> RefusalError:
    return RefusalError(f"Line {member.line} adds {what}.")


class OldFile:
    """What the file declared and mentioned before the change, at any depth."""

    def __init__(self, root: "SgNode", rules: NewTestRules) -> None:
        members = list(members_at_any_depth(root, (), rules))
        self.text = root.text()
        self.is_empty = not self.text.strip()
        self.declared_names = {member.name for member in members}
        self.defined_names = {member.name for member in members if member.kind != "import"}
        self.bases_by_group = {member.name: member.declaration.bases for member in members if member.kind == "group"}
        self.bindings: dict[str, str] = {}
        for member in members:
            self.bindings.update(member.declaration.bindings)
        # A name that only ever names tests is free in another scope. Any other mention might come to mean the new one.
        test_names = Counter(member.name for member in members if member.kind == "test")
        self.used_names = set(count_names(root, rules) - test_names) | set(self.bindings)

    def imports_package(self, package: str) -> bool:
        """Whether the file has `import package` or `import package.module`, under that very name."""
        return any(name == origin and name.partition(".")[0] == package for name, origin in self.bindings.items())

    def unknown_base(self, bases: Sequence[str]) -> str | None:
        """A class among the bases, or among theirs, that is defined in another file and so may hold tests."""
        waiting = list(bases)
        seen = set()
        while waiting:
            base = waiting.pop()
            if base not in self.bases_by_group or base in self.bindings:
                if not _FRAMEWORK_BASE.fullmatch(self._full_name(base)):
                    return base
            elif base not in seen:
                seen.add(base)
                waiting += self.bases_by_group[base]
        return None

    def _full_name(self, name: str) -> str:
        """`unittest.TestCase` for `TestCase`, if that is where the file imports it from."""
        first, dot, rest = name.partition(".")
        return self.bindings.get(first, first) + dot + rest

    def has_subclass(self, name: str) -> bool:
        return any(name in bases for bases in self.bases_by_group.values())


class DeclarationComparison:
    """The second proof: every old declaration is unchanged, and every added one is a test or a harmless import.

    A scope is "new" when it held nothing before, so that there is no old code in it for a new name to affect.
    """

    def __init__(
        self, path: str, syntax: TestingSyntax, old_root: "SgNode", new_root: "SgNode", files: OldFiles
    ) -> None:
        self._path = path
        self._syntax = syntax
        self._rules = syntax.new_tests
        self._old = OldFile(old_root, self._rules)
        self._files = files
        members = members_at_any_depth(new_root, (), self._rules)
        shared = [member.raw for member in members if member.kind not in ("test", "group")]
        self._exits = ExitFinder(self._rules, shared)
        self.findings: list[Finding] = []
        self.gained_import = False

    def compare(self, old_body: "SgNode", new_body: "SgNode", scope: Scope, bases: Sequence[str] = ()) -> None:
        """Checks one scope that is on both sides: the file, or a group with these bases."""
        old_members = self._members_of(old_body, scope)
        new_members = self._members_of(new_body, scope)
        sibling_names = {member.name for member in old_members if member.kind != "import"}
        for member in self._added_members(old_members, new_members, scope):
            if member.kind == "test":
                self._check_inheritance(member, scope, bases)
            self._check_added(member, scope, sibling_names, is_new_scope=self._old.is_empty)

    def _members_of(self, body: "SgNode", scope: Scope) -> list[Member]:
        return members_of(body, scope, self._rules)

    def _added_members(self, old_members: list[Member], new_members: list[Member], scope: Scope) -> list[Member]:
        """The members that are not old ones. Raises unless every old member is found, in order."""
        added: list[Member] = []
        matched = 0
        for member in new_members:
            if matched < len(old_members) and self._is_same_member(old_members[matched], member, scope):
                if added and member.kind == "preamble" and old_members[matched].declaration.must_stay_first:
                    objection = added[0].declaration.objection or "code above the opening of its file or class"
                    raise may_not_add(added[0], objection)
                matched += 1
            else:
                added.append(member)
        if matched < len(old_members):
            raise RefusalError(self._describe_loss(old_members[matched], added))
        return added

    def _describe_loss(self, lost: Member, unmatched: Sequence[Member]) -> str:
        return f"The added lines change {quoted(lost.name or lost.raw.text())}, which was at line {lost.line}."

    def _is_same_member(self, old: Member, new: Member, scope: Scope) -> bool:
        """Whether `new` is `old`, unchanged or grown. What a group or an import has gained is checked here."""
        if old.text == new.text:
            return True
        if (old.kind, old.name) != (new.kind, new.name):
            return False
        old_body, new_body = old.declaration.body, new.declaration.body
        if old_body is not None and new_body is not None and old.text_around_body == new.text_around_body:
            self.compare(old_body, new_body, (*scope, old.name), old.declaration.bases)
            return True
        if _is_extended_import(old, new):
            gained = [name for name in new.declaration.bindings if name not in old.declaration.bindings]
            self._check_import(new, gained, scope, is_new_scope=False)
            return True
        return False

    def _check_inheritance(self, test: Member, scope: Scope, bases: Sequence[str]) -> None:
        """A method can replace an inherited test, so every class that it might come from must be in this file."""
        unknown = self._old.unknown_base(bases)
        if unknown is not None:
            raise may_not_add(test, f"`{test.name}` where it could replace a test from `{unknown}`; use a new class")
        is_subclass = any(base in self._old.bases_by_group for base in bases)
        is_base = bool(scope) and self._old.has_subclass(scope[-1])
        if (is_subclass or is_base) and test.name in self._old.declared_names:
            raise may_not_add(test, f"`{test.name}`, which can replace an inherited test")

    def _check_added(self, member: Member, scope: Scope, sibling_names: set[str], *, is_new_scope: bool) -> None:
        """Checks a member that was not there before. The name of a test or a group joins `sibling_names`."""
        declaration = member.declaration
        for prefix in member.prefixes:
            if prefix.kind() in COMMENTS:
                raise may_not_add(member, f"the directive {quoted(prefix.text())}")
        if declaration.objection:
            raise may_not_add(member, declaration.objection)
        if member.kind == "import":
            self._check_import(member, list(declaration.bindings), scope, is_new_scope=is_new_scope)
        elif member.kind in ("test", "group"):
            self._check_name(member, sibling_names, is_in_new_group=bool(scope) and is_new_scope)
            self._check_other_files(member, member.name, scope, is_new_scope=is_new_scope)
            sibling_names.add(member.name)
            if declaration.body is None:
                self._check_test(member)
            else:
                self._check_group(member, declaration.body, scope)
            self._check_exits(member)
        elif not (member.kind == "preamble" and is_new_scope):
            raise may_not_add(member, f"{quoted(member.raw.text())}, which is neither a test nor an import")

    def _check_name(self, member: Member, sibling_names: set[str], *, is_in_new_group: bool) -> None:
        """A new test or group must not replace an old one, or shadow a name that old code uses."""
        name = member.name
        clashes = name in sibling_names
        if member.defines_name:
            shadows = name in self._old.used_names and not is_in_new_group
            may_spell_another_name = not name.isascii() and not is_read_as_written(name)
            clashes = clashes or shadows or may_spell_another_name
        if clashes:
            raise may_not_add(member, f"{quoted(name)}, a name that the file already uses")

    def _check_other_files(self, member: Member, name: str, scope: Scope, *, is_new_scope: bool) -> None:
        """A new name must not replace one in another file either."""
        added = Addition(self._path, self._old.text, scope, not is_new_scope, name, member.raw)
        objection = self._rules.check_name(added, self._files) if self._rules.check_name else ""
        if objection:
            raise may_not_add(member, objection)

    def _check_exits(self, member: Member) -> None:
        """A test must not reach a way to end the process. Nor may a group, whose tests get what its heading holds."""
        if name := self._exits.exit_in([*member.prefixes, member.raw]):
            raise may_not_add(member, f"{quoted(member.name)}, which can end the whole run through `{name}`")

    def _check_group(self, group: Member, body: "SgNode", scope: Scope) -> None:
        inner_scope = (*scope, group.name)
        sibling_names: set[str] = set()
        tests_before = len(self.findings)
        for member in self._members_of(body, inner_scope):
            self._check_added(member, inner_scope, sibling_names, is_new_scope=True)
        if len(self.findings) == tests_before:
            raise may_not_add(group, f"{quoted(group.name)}, which holds no test")

    def _check_test(self, test: Member) -> None:
        """A new test must not skip, or end the run. One that passes this check gets its finding."""
        if objection := skip_or_exit_in(test.raw, self._syntax):
            raise may_not_add(test, f"{quoted(test.name)}, which {objection}")
        message = f"The new test {test.name} does not score, and can still affect the tests that run after it."
        self.findings.append(Finding(self._path, test.line, catalog.TEST_ADDED.id, "low", message, test=test.name))

    def _check_import(self, member: Member, names: Sequence[str], scope: Scope, *, is_new_scope: bool) -> None:
        """Checks the names that an import adds: all of a new import's, or those that an old import has gained."""
        declaration = member.declaration
        if declaration.objection:
            raise may_not_add(member, declaration.objection)
        if self._is_outside_the_tests(scope):
            raise may_not_add(member, "an import outside the file's tests")
        for name in names:
            origin = declaration.bindings[name]
            if name in declaration.side_effect_bindings:
                what = f"an import of `{origin}` that binds no name, and is there for its side effects"
                raise may_not_add(member, what)
            if reached := self._exits.exit_imported_from(origin):
                raise may_not_add(member, f"an import of `{reached}`, which can end the whole run")
            if not is_new_scope:
                self._check_imported_name(member, name, origin)
                self._check_other_files(member, name, scope, is_new_scope=False)
        self.gained_import = True

    def _is_outside_the_tests(self, scope: Scope) -> bool:
        return not scope and not is_test_file(self._path)

    def _check_imported_name(self, member: Member, name: str, origin: str) -> None:
        """A name that is imported into an old scope must mean nothing to the old code."""
        if is_unnamed_binding(name):
            raise may_not_add(member, f"an import of `{origin}` whose names cannot be shown to be fresh")
        # `import os.path` binds `os`. If the file imports that package already, `os` keeps its meaning.
        bound = name.partition(".")[0]
        keeps_its_meaning = name == origin and self._old.imports_package(bound)
        shadows = bound in self._old.used_names and not keeps_its_meaning
        if name in self._old.bindings or shadows or not is_read_as_written(name):
            raise may_not_add(member, f"an import of `{name}`, a name that the file already uses")
        if bound in self._old.defined_names:
            raise may_not_add(member, f"an import of `{name}`, which replaces a test")


def skip_or_exit_in(code: "SgNode", syntax: TestingSyntax) -> str:
    """The first call that skips a test or ends the run, as the end of "... which ...", or an empty string."""
    skips = f"{syntax.skips}|{syntax.assumes}|{_SKIPS_OTHER_TESTS}"
    builder = TreeBuilder(syntax.shapes)
    for node in builder.read(code).walk():
        if node.kind not in ("call", "attr", "raise"):
            continue
        name = _dotted_name(node)
        if re.fullmatch(skips, name):
            return f"holds a skip: {quoted(node.text)}"
        if re.fullmatch(syntax.exits, name):
            return f"can end the whole run: {quoted(node.text)}"
    return "is nested too deeply to be read" if builder.too_deep else ""


def _is_extended_import(old: Member, new: Member) -> bool:
    """Whether `new` is the import `old`, with all its names and perhaps more on later lines."""
    old_bindings, new_bindings = old.declaration.bindings, new.declaration.bindings
    keeps_its_names = bool(old_bindings) and old_bindings.items() <= new_bindings.items()
    same_first_line = old.text.partition("\n")[0] == new.text.partition("\n")[0]
    return keeps_its_names and same_first_line and old.prefix_texts == new.prefix_texts


def _dotted_name(node: Node) -> str:
    """The name of what a node calls, reads or raises."""
    if node.kind == "raise" and node.kids:
        return node.kids[0].path
    return node.path


def is_read_as_written(name: str) -> bool:
    """False for another spelling of a name: Python normalises full-width letters, and JavaScript reads escapes."""
    import unicodedata

    return "\\" not in name and unicodedata.normalize("NFKC", name) == name
