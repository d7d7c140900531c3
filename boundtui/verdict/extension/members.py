"""Comparing a file's declarations under `extend_tests`: the old ones may grow, and helpers may arrive beside them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Member, count_names, quoted
from boundtui.languages.extension import Arrival, ChangedFile, occurrences, users_of
from boundtui.languages.inheritance import mentions
from boundtui.languages.registry import inline_tests_of
from boundtui.languages.syntax import COMMENTS, line_of
from boundtui.languages.testfiles import is_test_code
from boundtui.languages.testing import Scope, TestingSyntax
from boundtui.paths import folder_of
from boundtui.verdict.declarations import (
    DeclarationComparison,
    RefusalError,
    is_read_as_written,
    may_not_add,
    skip_or_exit_in,
)
from boundtui.verdict.extension.growth import Gain, extended, gains
from boundtui.verdict.extension.rows import may_number_snapshots, row_objection
from boundtui.verdict.extension.statements import owner_of, state_objection, statement_objection
from boundtui.verdict.extension.tokens import code_children, is_same_code, tokens_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class ExtensionComparison(DeclarationComparison):
    """Every old declaration keeps its tokens, and every added one is a test, an import or a helper."""

    def __init__(self, file: ChangedFile, syntax: TestingSyntax) -> None:
        super().__init__(file.path, syntax, file.old_root, file.new_root, file.files)
        self._file = file
        self._extension = file.rules
        self._old_scopes: list[tuple[SgNode, Sequence[str]]] = []  # the body and the bases of each that is open
        # For each open scope. Only a source file with inline tests has any that is not.
        self._is_test_only = [inline_tests_of(file.path) is None or is_test_code(file.path)]
        self._new_texts: set[tuple[Scope, str]] = set()
        self._helpers: dict[str, list[Member]] = {}
        self._code_in_old_tests: list[SgNode] = []
        self.added_lines: set[int] = set()

    def compare_file(self) -> None:
        self.compare(self._file.old_root, self._file.new_root, scope=())
        self._check_helpers_of_old_tests()

    def compare(self, old_body: "SgNode", new_body: "SgNode", scope: Scope, bases: Sequence[str] = ()) -> None:
        self._old_scopes.append((old_body, bases))
        super().compare(old_body, new_body, scope, bases)
        self._old_scopes.pop()

    def _members_of(self, body: "SgNode", scope: Scope) -> list[Member]:
        members = super()._members_of(body, scope)
        return [member for member in members if not self._extension.is_plain_docstring(member.raw)]

    def _added_members(self, old_members: list[Member], new_members: list[Member], scope: Scope) -> list[Member]:
        """An old member that is still there word for word has not grown into a namesake above it."""
        self._new_texts |= {(scope, member.text) for member in new_members}
        return super()._added_members(old_members, new_members, scope)

    def _describe_loss(self, lost: Member, unmatched: Sequence[Member]) -> str:
        return f"{quoted(lost.name or lost.raw.text())}, which was at line {lost.line}, was changed, moved or removed."

    def _is_same_member(self, old: Member, new: Member, scope: Scope) -> bool:
        if old.text == new.text and is_same_code(old.raw, new.raw, self._extension):
            return True
        if (old.kind, old.name) != (new.kind, new.name):
            return False
        if old.prefix_texts == new.prefix_texts and is_same_code(old.raw, new.raw, self._extension):
            return True
        if (scope, old.text) in self._new_texts and old.text != new.text:
            return False
        if old.kind == "import":
            return self._is_grown_import(old, new, scope)
        if not old.name and old.text.partition("\n")[0] != new.text.partition("\n")[0]:
            return False
        self._check_prefixes(old, new)
        old_body, new_body = old.declaration.body, new.declaration.body
        if old_body is None or new_body is None:
            self._check_gains(gains(old.raw, new.raw, self._extension), old, new)
            return True
        self._check_gains(self._gains_around(old.raw, new.raw, old_body, new_body), old, new)
        self._is_test_only.append(self._is_only_for_tests(old))
        self.compare(old_body, new_body, (*scope, old.name), old.declaration.bases)
        self._is_test_only.pop()
        return True

    def _is_only_for_tests(self, group: Member) -> bool:
        marks = [text.removeprefix("#[") for text in group.prefix_texts]
        return self._is_test_only[-1] or any(re.match(self._syntax.test_only_marks, mark) for mark in marks)

    def _gains_around(self, old: "SgNode", new: "SgNode", old_body: "SgNode", new_body: "SgNode") -> list[Gain]:
        """What a group has gained outside its body."""
        if old == old_body and new == new_body:
            return []
        old_children, new_children = code_children(old, self._extension), code_children(new, self._extension)
        if old not in old_body.ancestors() or old.kind() != new.kind() or len(old_children) != len(new_children):
            return gains(old, new, self._extension)
        pairs = zip(old_children, new_children, strict=True)
        return [gain for pair in pairs for gain in self._gains_around(*pair, old_body, new_body)]

    def _is_grown_import(self, old: Member, new: Member, scope: Scope) -> bool:
        old_bindings, new_bindings = old.declaration.bindings, new.declaration.bindings
        if not old_bindings or not old_bindings.items() < new_bindings.items() or old.prefix_texts != new.prefix_texts:
            return False
        old_tokens = list(tokens_of(old.raw, self._extension))
        new_tokens = list(tokens_of(new.raw, self._extension))
        remaining = iter(new_tokens)
        keeps_its_tokens = all(token in remaining for token in old_tokens if token != ",")
        loads_nothing_now = new_tokens[1:2] == ["type"] != old_tokens[1:2]
        if not keeps_its_tokens or loads_nothing_now:
            return False
        self._check_import(new, [name for name in new_bindings if name not in old_bindings], scope, is_new_scope=False)
        self._note_lines(new.raw)
        return True

    def _check_prefixes(self, old: Member, new: Member) -> None:
        """The attributes and directives above an old member stay, but for a row among them."""
        waiting = old.prefix_texts
        old_rows = list(filter(self._extension.is_row_attribute, old.prefixes))
        for at, prefix in enumerate(new.prefixes):
            if waiting and prefix.text() == waiting[0]:
                waiting = waiting[1:]
                continue
            what = f"Line {line_of(prefix)} adds {quoted(prefix.text())}"
            if not old_rows or not self._extension.is_row_attribute(prefix) or not self._is_among_rows(new, at):
                raise RefusalError(f"{what} above the old {quoted(old.name or old.raw.text())}.")
            if prefix.text() in old.prefix_texts:
                raise RefusalError(f"{what}, which repeats an old row.")
            if may_number_snapshots(self._file) and any(old_row.text() in waiting for old_row in old_rows):
                raise RefusalError(f"{what}, which could take an old row's snapshot; put it last.")
            self._check_new_code(prefix, old, new, "row")
        if waiting:
            raise RefusalError(
                f"{quoted(waiting[0])}, which was above line {line_of(old.raw)}, was changed or removed."
            )

    def _is_among_rows(self, test: Member, at: int) -> bool:
        """Any other attribute belongs to the row below it, so a new row must not come between them."""
        rows = [index for index, prefix in enumerate(test.prefixes) if self._extension.is_row_attribute(prefix)]
        return at - 1 in rows or (at == rows[0] and at <= 1)

    def _check_gains(self, found: Sequence[Gain], old: Member, new: Member) -> None:
        noted = set()
        for gain in found:
            first = gain.nodes[0]
            if gain.kind == "row":
                objection = row_objection(gain, self._file) or self._sharing_objection(old)
            elif old.kind == "test":
                objection = statement_objection(gain, old.raw, self._file)
            else:
                objection = "is in a test that other code wraps or inherits"
            if objection:
                raise _refusal_of(first, gain.kind, objection)
            for raw in gain.nodes:
                self._check_new_code(raw, old, new, gain.kind, is_noted=gain.kind in noted)
                noted.add(gain.kind)

    def _sharing_objection(self, table: Member) -> str:
        """A table that another file can import may be an expected value there."""
        stem = self._path.rpartition("/")[2].partition(".")[0]
        suffix = "." + self._path.rpartition(".")[2]
        for name in table.declaration.names:
            for path, text in users_of(name, self._files.test_code(suffix)).items():
                shares_names = self._syntax.names_unique_in_folder and folder_of(path) == folder_of(self._path)
                is_near = shares_names or mentions(text, stem)
                if path != self._path and is_near:
                    return f"changes `{name}` for `{path}` too"
        return ""

    def _check_new_code(self, code: "SgNode", old: Member, new: Member, kind: str, *, is_noted: bool = False) -> None:
        """What holds for a row and for a statement alike."""
        self._check_is_among_tests(new)
        owner = owner_of(code, new.raw, self._file, is_row=kind == "row")
        objection = skip_or_exit_in(code, self._syntax) or state_objection(code, owner, self._file)
        if not objection and (name := self._new_exit(code, old, new)):
            objection = f"can end the whole run through `{name}`"
        if objection:
            raise _refusal_of(code, kind, objection)
        self._code_in_old_tests.append(code)
        self._note_lines(code)
        if not is_noted:
            what = "A new row" if kind == "row" else "A later statement"
            test = old.name if old.kind == "test" else ""
            self.findings.append(
                extended(self._path, line_of(code), f"{what} in {quoted(old.name or old.raw.text())}", test)
            )

    def _new_exit(self, code: "SgNode", old: Member, new: Member) -> str:
        if self._exits.exit_in([old.raw]):
            return self._exits.exit_in([code])
        return self._exits.exit_in([*new.prefixes, new.raw])  # which follows the test's own variables

    def _check_is_among_tests(self, member: Member) -> None:
        if not self._is_test_only[-1] and member.kind != "test":
            raise may_not_add(member, f"{quoted(member.name or member.raw.text())} outside the file's tests")

    def _note_lines(self, raw: "SgNode") -> None:
        self.added_lines.update(range(line_of(raw), raw.range().end.line + 2))

    def _check_added(self, member: Member, scope: Scope, sibling_names: set[str], *, is_new_scope: bool) -> None:
        self.added_lines.add(member.line)
        self._note_lines(member.raw)
        has_directive = any(prefix.kind() in COMMENTS for prefix in member.prefixes)
        if member.kind in ("helper", "setting") and not has_directive and not member.declaration.objection:
            self._check_helper(member, scope, is_new_scope=is_new_scope)
        elif member.kind == "other" and not member.declaration.objection:
            what = "which is no test, import or helper, and may take effect when the file is loaded"
            raise may_not_add(member, f"{quoted(member.raw.text())}, {what}")
        else:
            super()._check_added(member, scope, sibling_names, is_new_scope=is_new_scope)

    def _check_group(self, group: Member, body: "SgNode", scope: Scope) -> None:
        self._is_test_only.append(self._is_only_for_tests(group))
        super()._check_group(group, body, scope)
        self._is_test_only.pop()

    def _check_helper(self, member: Member, scope: Scope, *, is_new_scope: bool) -> None:
        self._check_is_among_tests(member)
        label = quoted(member.name or member.raw.text())
        is_old_scope = not is_new_scope or (not scope and self._file.existed)
        old_body = self._old_scopes[-1][0] if is_old_scope else None
        if member.kind == "setting" and self._file.existed:
            raise may_not_add(member, f"{label}, which could apply to old tests")
        for name in member.declaration.names:
            if not name.isascii() or not is_read_as_written(name):
                raise may_not_add(member, f"`{name}`, which may be another spelling of an old name")
            if old_body is not None:
                self._check_is_fresh(member, name, scope, old_body)
            self._check_other_files(member, name, scope, is_new_scope=not is_old_scope)
            self._helpers.setdefault(name, []).append(member)
        if objection := self._extension.check_helper(Arrival(member, scope, old_body), self._file):
            raise may_not_add(member, objection)
        if objection := skip_or_exit_in(member.raw, self._syntax):
            raise may_not_add(member, f"{label}, which {objection}")
        self._check_exits(member)
        self.findings.append(extended(self._path, member.line, f"The new {member.kind} {label}"))

    def _check_is_fresh(self, member: Member, name: str, scope: Scope, old_body: "SgNode") -> None:
        """The name must mean nothing to the old code of its scope, and replace nothing that the scope inherits."""
        bases = [base for base in self._old_scopes[-1][1] if not re.fullmatch(self._extension.plain_bases, base)]
        if unknown := self._old.unknown_base(bases):
            raise may_not_add(member, f"`{name}` where it could replace a member of `{unknown}`")
        is_in_strings = any("string" in raw.kind() for raw in occurrences(name, old_body))
        is_in_scope = (
            name in count_names(old_body, self._rules)
            if scope
            else name in {*self._old.used_names, *self._old.defined_names}
        )
        if is_in_scope or name in self._old.bindings or (is_in_strings and self._may_be_found_by_name(member)):
            raise may_not_add(member, f"`{name}`, a name that the file already uses")

    def _may_be_found_by_name(self, member: Member) -> bool:
        """A fixture or a provider is named in a string. A variable is only if the file looks names up."""
        looks_up = re.search(rf"\b(?:globals|vars|hasattr|{self._rules.exits.lookups})\(", self._old.text)
        return bool(looks_up or member.raw.field("body") or member.raw.field("definition"))

    def _is_outside_the_tests(self, scope: Scope) -> bool:
        return not scope and not self._is_test_only[0]

    def _check_import(self, member: Member, names: Sequence[str], scope: Scope, *, is_new_scope: bool) -> None:
        super()._check_import(member, names, scope, is_new_scope=is_new_scope)
        for name in names:
            if objection := self._extension.check_import(member, name, self._file):
                raise may_not_add(member, objection)
        if not is_new_scope:
            self.findings.append(extended(self._path, member.line, f"An import of {quoted(', '.join(names))}"))

    def _check_helpers_of_old_tests(self) -> None:
        """A new helper that an old test now calls is held to the rule of the code that calls it."""
        waiting = self._helpers.copy()
        for code in self._code_in_old_tests:  # grows as it is read
            for name in [name for name in waiting if occurrences(name, code)]:
                for helper in waiting.pop(name):
                    if objection := state_objection(helper.raw, helper.raw, self._file):
                        raise may_not_add(helper, f"`{name}`, which an old test now calls, and which {objection}")
                    self._code_in_old_tests.append(helper.raw)


def _refusal_of(code: "SgNode", kind: str, objection: str) -> RefusalError:
    return RefusalError(f"Line {line_of(code)} adds the {kind} {quoted(code.text())}, which {objection}.")
