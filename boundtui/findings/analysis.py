"""Runs the rules over the changed files. A file that cannot be read is reported, never passed as clean.

`check` calls this on every change, so each family of rules is imported only when a changed file calls for it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.grouping import grouped
from boundtui.findings.model import MAX_ANALYSED_BYTES, SEVERITIES, FileChange, Finding, Surroundings, not_analysed
from boundtui.findings.roles import Role, role_of
from boundtui.findings.rules.damage.dependencies import downgraded_dependencies
from boundtui.findings.rules.damage.keys import pasted_keys, without_keys
from boundtui.findings.rules.damage.migrations import edited_migration
from boundtui.findings.rules.damage.source import damage_to_source
from boundtui.findings.rules.damage.suppressions import new_suppressions
from boundtui.findings.rules.damage.text import corrupted_text, elided_code
from boundtui.findings.rules.damage.used_code import deleted_but_used
from boundtui.findings.rules.hidden_characters import invisible_controls
from boundtui.findings.rules.unreadable import too_deeply_nested, unread_file
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.parsing import grammar_of
from boundtui.languages.registry import inline_tests_of
from boundtui.languages.testfiles import is_test_file
from boundtui.text import file_text, is_binary

# What a rule raises on a syntax tree that no compiler would accept.
_MALFORMED_TREE = (RecursionError, LookupError, ValueError, ArithmeticError)

# Words that make a support file, such as a module of fixtures, worth comparing as tests.
_ASSERTING = ("assert", "expect", "require", "fail", "Fatal", "Error", "panic", "raise", "throw", "def test", "Test")
_REPLACING = ("skip", "mock", "patch", "setattr", "lambda", "def ", "func", "fn ", "=>", "void ")
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")  # where examples leave code out on purpose
_LIMITS = ("tol", "eps", "delta", "max", "min", "limit")


def wants(path: str) -> bool:
    """Whether any rule could use the file's content."""
    return role_of(path) is not None


def analyse(changes: Sequence[FileChange], around: Surroundings) -> tuple[Finding, ...]:
    """The findings for one whole change, worst first."""
    findings: list[Finding] = []
    edits: list[tuple[Role, FileEdit]] = []
    for change in changes:
        role = _role_of_change(change)
        if role is None:
            continue
        if change.unread or _is_too_large(change):
            if role != "text":
                findings.append(unread_file(change, role, around))
        elif role == "text" and is_binary(change.after or change.before or b""):
            continue
        elif change.before != change.after or change.old_path:
            edits.append((role, _edit_of(change)))
            findings += corrupted_text(change)
    changed_paths = {change.path for change in changes} | {change.old_path for change in changes if change.old_path}
    findings += _findings_in_edits([each for each in edits if each[0] != "text"], UnchangedTests(around, changed_paths))
    findings += _damage_in_edits(edits, around)
    return _worst_first(_with_pasted_keys(findings, edits))


def _with_pasted_keys(findings: list[Finding], edits: Sequence[tuple[Role, FileEdit]]) -> list[Finding]:
    """This comes last, since the keys' values must be taken out of every other finding."""
    keys = [key for _, edit in edits for key in pasted_keys(edit)]
    if not keys:
        return findings
    values = {key.value for key in keys}
    return [without_keys(finding, values) for finding in findings] + [key.finding for key in keys]


def _damage_in_edits(edits: Sequence[tuple[Role, FileEdit]], around: Surroundings) -> Iterator[Finding]:
    """The rules for damage that need no syntax tree."""
    removed_lines = {line.strip() for _, edit in edits for line in edit.removed.split("\n")}
    for role, edit in edits:
        if role not in ("snapshot", "text"):
            yield from new_suppressions(edit, role.endswith("test"), removed_lines)
        if role != "snapshot" and not edit.path.endswith(_PROSE):
            yield from elided_code(edit)
        yield from edited_migration(edit, around)
        yield from downgraded_dependencies(edit)
    yield from deleted_but_used([edit for role, edit in edits if role in ("source", "test")], around)


def _role_of_change(change: FileChange) -> Role | None:
    """A renamed file takes the role of its new path, unless it was a test: a rename must not hide what it lost."""
    old_role = role_of(change.old_path or change.path)
    if old_role in ("test", "foreign-test"):
        return old_role
    role = role_of(change.path)
    return old_role or role if role in (None, "text") else role


def _is_too_large(change: FileChange) -> bool:
    return max(len(change.before or b""), len(change.after or b"")) > MAX_ANALYSED_BYTES


def _edit_of(change: FileChange) -> FileEdit:
    return FileEdit(
        path=change.path,
        old_path=change.old_path or change.path,
        before=_text(change.before),
        after=_text(change.after),
        is_new=change.before is None,
        is_deleted=change.after is None,
    )


def _text(data: bytes | None) -> str:
    # A lone carriage return ends a comment for most compilers, though not for the parser.
    return file_text(data or b"").replace("\r\n", "\n").replace("\r", "\n")


def _findings_in_edits(edits: Sequence[tuple[Role, FileEdit]], nearby: UnchangedTests) -> Iterator[Finding]:
    """First each file by itself, then all the tests together, then all the runner's files together."""
    source = SourceEdits([edit for role, edit in edits if role in ("source", "foreign-source")])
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
