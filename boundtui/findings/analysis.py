"""Runs the rules over the changed files. A file that cannot be read is reported, never passed as clean.

`check` calls this on every change, so each family of rules is imported only when a changed file calls for it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.grouping import grouped
from boundtui.findings.model import SEVERITIES, FileChange, Finding, Surroundings, not_analysed
from boundtui.findings.roles import Role, role_of
from boundtui.findings.rules.damage.dependencies import downgraded_dependencies
from boundtui.findings.rules.damage.keys import pasted_keys, without_keys
from boundtui.findings.rules.damage.migrations import edited_migration
from boundtui.findings.rules.damage.source import damage_to_source
from boundtui.findings.rules.damage.suppressions import may_add_suppressions, new_suppressions
from boundtui.findings.rules.damage.text import corrupted_text, elided_code
from boundtui.findings.rules.damage.used_code import deleted_but_used, may_lose_definitions
from boundtui.findings.rules.excused_tests import newly_excused_tests
from boundtui.findings.rules.hidden_characters import invisible_controls
from boundtui.findings.rules.rust_modules import may_lose_modules
from boundtui.findings.rules.unreadable import too_deeply_nested, unread_file
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.findings.whole_change import (
    NONE_CLEARED,
    ClearedFiles,
    RoleAndEdit,
    WholeChange,
    is_unreadable,
    role_of_change,
)
from boundtui.languages.parsing import grammar_of
from boundtui.languages.registry import inline_tests_of
from boundtui.languages.testfiles import is_test_file

# What a rule raises on a syntax tree that no compiler would accept.
_MALFORMED_TREE = (RecursionError, LookupError, ValueError, ArithmeticError)

# Words that make a support file, such as a module of fixtures, worth comparing as tests.
_ASSERTING = ("assert", "expect", "require", "fail", "Fatal", "Error", "panic", "raise", "throw", "def test", "Test")
_REPLACING = ("skip", "mock", "patch", "setattr", "lambda", "def ", "func", "fn ", "=>", "void ")
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")  # where examples leave code out on purpose
_LIMITS = ("tol", "eps", "delta", "max", "min", "limit")


class Analysis(NamedTuple):
    """The findings, worst first, and the files that need no analysis again for as long as they stay as they are."""

    findings: tuple[Finding, ...]
    cleared: set[str]


def wants(path: str) -> bool:
    """Whether any rule could use the file's content."""
    return role_of(path) is not None


def analyse(changes: Sequence[FileChange], around: Surroundings, cleared: ClearedFiles = NONE_CLEARED) -> Analysis:
    """For one whole change: `changes`, and any files that an earlier analysis cleared."""
    whole = WholeChange(changes, cleared)
    findings = list(_findings_in_bytes(changes, whole, around))
    findings += _findings_in_edits(whole, UnchangedTests(around, whole.paths))
    findings += _damage_in_edits(whole, around)
    findings = _with_pasted_keys(findings, whole.edits)

    now_cleared = {change.path for change in changes if not change.unread}
    now_cleared -= {finding.path for finding in findings}
    now_cleared -= {edit.path for role, edit in whole.edits if _depends_on_other_files(role, edit)}
    return Analysis(_worst_first(findings), now_cleared)


def _depends_on_other_files(role: Role, edit: FileEdit) -> bool:
    """Whether another changed file could alter its findings. A rule that looks at the rest must be named here."""
    if role == "text":
        return False
    if role not in ("source", "test") or _may_hold_tests(role, edit):
        return True
    return may_add_suppressions(edit) or may_lose_definitions(edit) or may_lose_modules(edit)


def _findings_in_bytes(changes: Sequence[FileChange], whole: WholeChange, around: Surroundings) -> Iterator[Finding]:
    edited = {edit.path for _, edit in whole.edits}
    for change in changes:
        if change.path in edited:
            yield from corrupted_text(change)
        elif is_unreadable(change):
            role = role_of_change(change)
            if role and role != "text":
                yield unread_file(change, role, around)


def _with_pasted_keys(findings: list[Finding], edits: Sequence[RoleAndEdit]) -> list[Finding]:
    """This comes last, since the keys' values must be taken out of every other finding."""
    keys = [key for _, edit in edits for key in pasted_keys(edit)]
    if not keys:
        return findings
    values = {key.value for key in keys}
    return [without_keys(finding, values) for finding in findings] + [key.finding for key in keys]


def _damage_in_edits(whole: WholeChange, around: Surroundings) -> Iterator[Finding]:
    """The rules that need no syntax tree, most of which are for damage."""

    @cache
    def removed_lines() -> set[str]:
        return {line.strip() for edit in whole.all_edits() for line in edit.removed.split("\n")}

    for role, edit in whole.edits:
        if role not in ("snapshot", "text") and may_add_suppressions(edit):
            yield from new_suppressions(edit, role.endswith("test"), removed_lines())
        if role != "snapshot" and not edit.path.endswith(_PROSE):
            yield from elided_code(edit)
        if role == "text":
            yield from newly_excused_tests(edit)
        yield from edited_migration(edit, around)
        yield from downgraded_dependencies(edit)
    if any(role in ("source", "test") and may_lose_definitions(edit) for role, edit in whole.edits):
        yield from deleted_but_used(whole.all_edits("source", "test"), around)


def _findings_in_edits(whole: WholeChange, nearby: UnchangedTests) -> Iterator[Finding]:
    """First each file by itself, then all the tests together, then all the runner's files together."""
    edits = [(role, edit) for role, edit in whole.edits if role != "text"]
    source = SourceEdits(
        partial(whole.all_edits, "source", "foreign-source"), partial(whole.all_edits, "text", "runner")
    )
    test_files: list[SuitePair] = []
    for role, edit in edits:
        if role == "snapshot":
            from boundtui.findings.rules.snapshots import changes_to_snapshot

            yield from _guarded(changes_to_snapshot(edit, source), [edit.path])
            continue
        yield from invisible_controls(edit)
        if role in ("foreign-test", "foreign-source"):
            from boundtui.findings.rules.other_languages import changes_to_unparsed

            yield from changes_to_unparsed(edit, role == "foreign-test", source)
        elif role != "runner" and (pair := _suite_pair(edit)):
            from boundtui.findings.rules.single_file import changes_to_file

            found = list(_guarded(changes_to_file(pair, role == "test", nearby), [edit.path]))
            yield from found
            if role == "source":
                yield from _guarded(damage_to_source(pair, known=found), [edit.path])
            if _may_hold_tests(role, edit):
                test_files.append(pair)
    if test_files:
        yield from _findings_in_tests(test_files, source, nearby)
    runner_files = [edit for role, edit in edits if role == "runner"]
    if runner_files:
        from boundtui.findings.rules.runner import changes_to_runner

        yield from _guarded(changes_to_runner(runner_files, nearby), [edit.path for edit in runner_files])


def _suite_pair(edit: FileEdit) -> SuitePair | None:
    """Both versions of a code file. A version whose path is not in a supported language counts as empty."""
    old_grammar = grammar_of(edit.old_path)
    new_grammar = grammar_of(edit.path)
    grammar = new_grammar or old_grammar
    if not grammar:
        return None
    old = Suite(edit.old_path, edit.before if old_grammar else "", old_grammar or grammar)
    new = Suite(edit.path, edit.after if new_grammar else "", grammar)
    return SuitePair(edit, old, new)


def _may_hold_tests(role: Role, edit: FileEdit) -> bool:
    if role != "test":
        inline_tests = inline_tests_of(edit.path)
        return bool(inline_tests and re.search(inline_tests.test_mark, edit.before + edit.after))
    if is_test_file(edit.path) or is_test_file(edit.old_path):
        return True
    # A support file matters if it asserted something, or can now skip, replace or loosen something.
    if edit.is_new or "fixture" in edit.before or any(word in edit.before for word in _ASSERTING):
        return True
    added = edit.added.lower()
    return any(word in added for word in _REPLACING + _LIMITS)


def _findings_in_tests(pairs: Sequence[SuitePair], source: SourceEdits, nearby: UnchangedTests) -> list[Finding]:
    from boundtui.findings.rules.changed_tests import changes_to_tests

    try:
        findings = list(changes_to_tests(pairs, source, nearby))
    except _MALFORMED_TREE:
        # One file stopped the comparison; it must not hide what happened in the others.
        findings = []
        for pair in pairs:
            findings += _guarded(changes_to_tests([pair], source, nearby), [pair.edit.path])
    for pair in pairs:
        findings += too_deeply_nested(pair)
    return findings


def _guarded(findings: Iterator[Finding], paths: Sequence[str]) -> Iterator[Finding]:
    """Run a generator of findings. If a malformed tree stops it, keep what it found and report the paths."""
    try:
        yield from findings
    except _MALFORMED_TREE:
        for path in paths:
            yield not_analysed(path, "its structure could not be followed", "medium")


def _worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Sorted, and with only the worst of those that say the same about the same line."""
    ordered = sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), finding.path, finding.line))
    distinct: dict[object, Finding] = {}
    for finding in ordered:
        distinct.setdefault((finding.path, finding.line, finding.rule, finding.before, finding.after), finding)
    return tuple(grouped(distinct.values()))
