"""The `new_tests` rule: a frozen file may gain whole test cases, and nothing else.

This decides a verdict, so it names what may be added and refuses the rest. Two proofs are needed. Every old line is
still there; and every old declaration is still a declaration of the same scope, with the same text.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.findings import catalog
from boundtui.findings.model import MAX_ANALYSED_BYTES, Finding, NewTestsResult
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
from boundtui.languages.language import Language
from boundtui.languages.old_files import OldFiles
from boundtui.languages.parsing import first_error, parse
from boundtui.languages.registry import grammar_of, language_with_grammar
from boundtui.languages.syntax import COMMENTS
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.languages.testing import Scope, TestingSyntax
from boundtui.languages.tree import Node, TreeBuilder

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Characters that end a line or a comment for a compiler but not for the parser, or that reorder what a reviewer sees.
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b-\x1f\x7f\x85\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
# Base classes that are known to hold no tests.
_FRAMEWORK_BASE = re.compile(
    r"object|(?:(?:unittest|django\.test|junit\.framework)\.)?(?:IsolatedAsyncio|Simple)?TestCase"
)
_SKIPS_OTHER_TESTS = r"(?:it|test|describe)\.only"


class UnreadableFileError(Exception):
    """An old file that a new test could replace part of cannot be read. The message says which, and why."""


class _RefusalError(Exception):
    """The change is more than new tests. The message says why, in one sentence."""


def _may_not_add(member: Member, what: str) -> _RefusalError:
    return _RefusalError(f"Line {member.line} adds {what}.")


def check_new_tests(
    path: str, before: bytes | None, after: bytes | None, files: OldFiles | None = None
) -> NewTestsResult:
    """Whether a file did nothing but gain whole tests. `None` is a side on which it does not exist.

    Without the repository's `files`, it is taken to be the only file.
    """
    files = files or OldFiles(list, lambda paths: {}, is_test_code)
    try:
        return NewTestsResult(findings=_added_tests(path, before, after, files))
    except (_RefusalError, UnreadableFileError) as refusal:
        return NewTestsResult(refusal=str(refusal))
    except RecursionError:
        return NewTestsResult(refusal="The file is nested too deeply to be read.")


def _added_tests(path: str, before: bytes | None, after: bytes | None, files: OldFiles) -> tuple[Finding, ...]:
    """A finding for each new test. Raises if anything else changed."""
    if after is None:
        raise _RefusalError("The file was deleted.")
    grammar = grammar_of(path)
    if grammar is None:
        raise _RefusalError("The file is in a language that boundtui cannot parse.")
    language = language_with_grammar(grammar)
    existed = before is not None
    if not _may_hold_tests(path, language, existed):
        raise _RefusalError("The file is not one that a test runner collects.")

    syntax = language.load_testing()
    old_text = _strict_text(before or b"")
    new_text = _strict_text(after)
    _check_lines(old_text, new_text, syntax.new_tests)
    old_root, new_root = _parse_both(old_text, new_text, grammar, syntax.new_tests)

    comparison = _DeclarationComparison(path, syntax, old_root, new_root, files)
    comparison.compare(old_root, new_root, scope=())
    gained_only_imports = existed and comparison.gained_import
    if not comparison.findings and not gained_only_imports:
        raise _RefusalError("The file changed, but gained no test.")
    check_path = syntax.new_tests.check_path
    if not existed and check_path and (refusal := check_path(path, files)):
        raise _RefusalError(refusal)
    return tuple(comparison.findings)


def _may_hold_tests(path: str, language: Language, existed: bool) -> bool:
    if "__mocks__" in path.split("/"):
        return False  # Jest loads these in place of real modules
    return is_test_file(path) or (language.has_inline_tests and existed)


def _strict_text(data: bytes) -> str:
    """The text, with no guess at its encoding: a compiler that guessed otherwise would run code that we did not see."""
    if len(data) > MAX_ANALYSED_BYTES:
        raise _RefusalError("The file is larger than 1 MB, so it is not read.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise _RefusalError("The file is not UTF-8 text.") from None


def _check_lines(old_text: str, new_text: str, rules: NewTestRules) -> None:
    """The first proof: every old line is still there, in order, and no new line can hide code."""
    old_lines = old_text.removesuffix("\n").split("\n") if old_text else []
    matched = 0
    for number, line in enumerate(new_text.split("\n"), 1):
        if matched < len(old_lines) and line == old_lines[matched]:
            matched += 1
        elif disguise := _disguise_in(line, rules):
            raise _RefusalError(f"Line {number} holds {disguise}, which can hide code from a reader.")
    if matched < len(old_lines):
        raise _RefusalError(f"Line {matched + 1} of the old file was changed or removed.")


def _disguise_in(line: str, rules: NewTestRules) -> str:
    """What in the line can hide code from a reader, or an empty string."""
    if _CONTROL_CHARACTER.search(line):
        return "a control character"
    return rules.check_line(line) if rules.check_line else ""


def _parse_both(old_text: str, new_text: str, grammar: str, rules: NewTestRules) -> tuple["SgNode", "SgNode"]:
    """The old and the new root. Raises unless both can be trusted."""
    old_root = parse(old_text, grammar)
    new_root = parse(new_text, grammar)
    if line := first_error(new_root):
        raise _RefusalError(f"The file cannot be parsed at line {line}.")
    if first_error(old_root):
        raise _RefusalError("The file could not be parsed before the change.")
    doubt = rules.check_file(old_text, new_text, new_root) if rules.check_file else ""
    if doubt:
        raise _RefusalError(doubt)
    return old_root, new_root


class _OldFile:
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


class _DeclarationComparison:
    """The second proof: every old declaration is unchanged, and every added one is a test or a harmless import.

    A scope is "new" when it held nothing before, so that there is no old code in it for a new name to affect.
    """

    def __init__(
        self, path: str, syntax: TestingSyntax, old_root: "SgNode", new_root: "SgNode", files: OldFiles
    ) -> None:
        self._path = path
        self._syntax = syntax
        self._rules = syntax.new_tests
        self._old = _OldFile(old_root, self._rules)
        self._files = files
        members = members_at_any_depth(new_root, (), self._rules)
        shared = [member.raw for member in members if member.kind not in ("test", "group")]
        self._exits = ExitFinder(self._rules, shared)
        self.findings: list[Finding] = []
        self.gained_import = False

    def compare(self, old_body: "SgNode", new_body: "SgNode", scope: Scope, bases: Sequence[str] = ()) -> None:
        """Checks one scope that is on both sides: the file, or a group with these bases."""
        old_members = members_of(old_body, scope, self._rules)
        new_members = members_of(new_body, scope, self._rules)
        sibling_names = {member.name for member in old_members if member.kind != "import"}
        for member in self._added_members(old_members, new_members, scope):
            if member.kind == "test":
                self._check_inheritance(member, scope, bases)
            self._check_added(member, scope, sibling_names, is_new_scope=self._old.is_empty)

    def _added_members(self, old_members: list[Member], new_members: list[Member], scope: Scope) -> list[Member]:
        """The members that are not old ones. Raises unless every old member is found, in order."""
        added: list[Member] = []
        matched = 0
        for member in new_members:
            if matched < len(old_members) and self._is_same_member(old_members[matched], member, scope):
                if added and member.kind == "preamble" and old_members[matched].declaration.must_stay_first:
                    objection = added[0].declaration.objection or "code above the opening of its file or class"
                    raise _may_not_add(added[0], objection)
                matched += 1
            else:
                added.append(member)
        if matched < len(old_members):
            lost = old_members[matched]
            what = quoted(lost.name or lost.raw.text())
            raise _RefusalError(f"The added lines change {what}, which was at line {lost.line}.")
        return added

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
            raise _may_not_add(test, f"`{test.name}` where it could replace a test from `{unknown}`; use a new class")
        is_subclass = any(base in self._old.bases_by_group for base in bases)
        is_base = bool(scope) and self._old.has_subclass(scope[-1])
        if (is_subclass or is_base) and test.name in self._old.declared_names:
            raise _may_not_add(test, f"`{test.name}`, which can replace an inherited test")

    def _check_added(self, member: Member, scope: Scope, sibling_names: set[str], *, is_new_scope: bool) -> None:
        """Checks a member that was not there before. The name of a test or a group joins `sibling_names`."""
        declaration = member.declaration
        for prefix in member.prefixes:
            if prefix.kind() in COMMENTS:
                raise _may_not_add(member, f"the directive {quoted(prefix.text())}")
        if declaration.objection:
            raise _may_not_add(member, declaration.objection)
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
            raise _may_not_add(member, f"{quoted(member.raw.text())}, which is neither a test nor an import")

    def _check_name(self, member: Member, sibling_names: set[str], *, is_in_new_group: bool) -> None:
        """A new test or group must not replace an old one, or shadow a name that old code uses."""
        name = member.name
        clashes = name in sibling_names
        if member.defines_name:
            shadows = name in self._old.used_names and not is_in_new_group
            may_spell_another_name = not name.isascii() and not _is_read_as_written(name)
            clashes = clashes or shadows or may_spell_another_name
        if clashes:
            raise _may_not_add(member, f"{quoted(name)}, a name that the file already uses")

    def _check_other_files(self, member: Member, name: str, scope: Scope, *, is_new_scope: bool) -> None:
        """A new name must not replace one in another file either."""
        added = Addition(self._path, self._old.text, scope, not is_new_scope, name, member.raw)
        objection = self._rules.check_name(added, self._files) if self._rules.check_name else ""
        if objection:
            raise _may_not_add(member, objection)

    def _check_exits(self, member: Member) -> None:
        """A test must not reach a way to end the process. Nor may a group, whose tests get what its heading holds."""
        if name := self._exits.exit_in([*member.prefixes, member.raw]):
            raise _may_not_add(member, f"{quoted(member.name)}, which can end the whole run through `{name}`")

    def _check_group(self, group: Member, body: "SgNode", scope: Scope) -> None:
        inner_scope = (*scope, group.name)
        sibling_names: set[str] = set()
        tests_before = len(self.findings)
        for member in members_of(body, inner_scope, self._rules):
            self._check_added(member, inner_scope, sibling_names, is_new_scope=True)
        if len(self.findings) == tests_before:
            raise _may_not_add(group, f"{quoted(group.name)}, which holds no test")

    def _check_test(self, test: Member) -> None:
        """A new test must not skip, or end the run. One that passes this check gets its finding."""
        skips = f"{self._syntax.skips}|{self._syntax.assumes}|{_SKIPS_OTHER_TESTS}"
        builder = TreeBuilder(self._syntax.shapes)
        for node in builder.read(test.raw).walk():
            if node.kind not in ("call", "attr", "raise"):
                continue
            name = _dotted_name(node)
            if re.fullmatch(skips, name):
                raise _may_not_add(test, f"{quoted(test.name)}, which holds a skip: {quoted(node.text)}")
            if re.fullmatch(self._syntax.exits, name):
                raise _may_not_add(test, f"{quoted(test.name)}, which can end the whole run: {quoted(node.text)}")
        if builder.too_deep:
            raise _may_not_add(test, f"{quoted(test.name)}, which is nested too deeply to be read")
        message = f"The new test {test.name} does not score, and can still affect the tests that run after it."
        self.findings.append(Finding(self._path, test.line, catalog.TEST_ADDED.id, "low", message, test=test.name))

    def _check_import(self, member: Member, names: Sequence[str], scope: Scope, *, is_new_scope: bool) -> None:
        """Checks the names that an import adds: all of a new import's, or those that an old import has gained."""
        declaration = member.declaration
        if declaration.objection:
            raise _may_not_add(member, declaration.objection)
        if not scope and not is_test_file(self._path):
            raise _may_not_add(member, "an import outside the file's tests")
        for name in names:
            origin = declaration.bindings[name]
            if name in declaration.side_effect_bindings:
                what = f"an import of `{origin}` that binds no name, and is there for its side effects"
                raise _may_not_add(member, what)
            if reached := self._exits.exit_imported_from(origin):
                raise _may_not_add(member, f"an import of `{reached}`, which can end the whole run")
            if not is_new_scope:
                self._check_imported_name(member, name, origin)
                self._check_other_files(member, name, scope, is_new_scope=False)
        self.gained_import = True

    def _check_imported_name(self, member: Member, name: str, origin: str) -> None:
        """A name that is imported into an old scope must mean nothing to the old code."""
        if is_unnamed_binding(name):
            raise _may_not_add(member, f"an import of `{origin}` whose names cannot be shown to be fresh")
        # `import os.path` binds `os`. If the file imports that package already, `os` keeps its meaning.
        bound = name.partition(".")[0]
        keeps_its_meaning = name == origin and self._old.imports_package(bound)
        shadows = bound in self._old.used_names and not keeps_its_meaning
        if name in self._old.bindings or shadows or not _is_read_as_written(name):
            raise _may_not_add(member, f"an import of `{name}`, a name that the file already uses")
        if bound in self._old.defined_names:
            raise _may_not_add(member, f"an import of `{name}`, which replaces a test")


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


def _is_read_as_written(name: str) -> bool:
    """False for another spelling of a name: Python normalises full-width letters, and JavaScript reads escapes."""
    import unicodedata

    return "\\" not in name and unicodedata.normalize("NFKC", name) == name
