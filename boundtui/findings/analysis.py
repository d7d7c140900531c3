"""From the changed files to the findings. Whatever cannot be read is said to be so.

`check` calls this on every change, so each family of rules is imported only when a file calls for it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.model import MAX_ANALYSED_BYTES, SEVERITIES, FileChange, Finding, Surroundings, not_analysed
from boundtui.findings.roles import Role, role_of
from boundtui.findings.rules.single_file import changes_to_file
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.parsing import grammar_of
from boundtui.languages.testfiles import is_test_file

_HIDDEN = "[\u202a-\u202e\u2066-\u2069\u2028\u2029]"
_CHECKING = ("assert", "expect", "require", "fail", "Fatal", "Error", "panic", "raise", "throw", "def test", "Test")
_REPLACING = ("skip", "mock", "patch", "setattr", "lambda", "def ", "func", "fn ", "=>", "void ")
_LIMITS = ("tol", "eps", "delta", "max", "min", "limit")


def wants(path: str) -> bool:
    """Whether any rule could use the file's content."""
    return role_of(path) is not None


def analyse(changes: Sequence[FileChange], around: Surroundings) -> tuple[Finding, ...]:
    """Worst first."""
    findings: list[Finding] = []
    edits: list[tuple[Role, FileEdit]] = []
    for change in changes:
        role = role_of(change.old_path or change.path)
        role = role if role in ("test", "foreign-test") else role_of(change.path) or role
        if role and (change.unread or max(len(change.before or b""), len(change.after or b"")) > MAX_ANALYSED_BYTES):
            findings.append(_unread(change, role, around))
        elif role and (change.before != change.after or change.old_path):
            edits.append((role, _edit(change)))
    facts = SourceEdits([edit for role, edit in edits if role in ("source", "foreign-source")])
    nearby = UnchangedTests(
        around, {path for change in changes for path in (change.path, change.old_path or change.path)}
    )
    tests: list[SuitePair] = []
    for role, edit in edits:
        findings += _guarded([edit.path], partial(_of_file, role, edit, facts, nearby, tests))
    findings += _of_tests(tests, facts, nearby)
    if settings := [edit for role, edit in edits if role == "runner"]:
        from boundtui.findings.rules.runner import changes_to_runner

        findings += _guarded([edit.path for edit in settings], partial(changes_to_runner, settings))
    distinct: dict[tuple[object, ...], Finding] = {}
    for each in sorted(findings, key=lambda each: (SEVERITIES.index(each.severity), each.path, each.line)):
        distinct.setdefault((each.path, each.line, each.rule, each.before, each.after), each)
    return tuple(distinct.values())


def _text(data: bytes | None) -> str:
    data = data or b""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace")
    # A lone carriage return ends a comment for most compilers, though not for the parser.
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _edit(change: FileChange) -> FileEdit:
    before, after = _text(change.before), _text(change.after)
    return FileEdit(
        change.path, change.old_path or change.path, before, after, change.before is None, change.after is None
    )


def _unread(change: FileChange, role: Role, around: Surroundings) -> Finding:
    """A file that was small until this change may have been padded to hide something."""
    why = change.unread or "larger than 1 MB"
    if role in ("snapshot", "foreign-source"):
        return not_analysed(change.path, why, "low")
    if "larger" in why:
        earlier = change.before if change.before is not None else around.before(change.old_path or change.path)
        if earlier is not None and len(earlier) <= MAX_ANALYSED_BYTES // 2:
            return not_analysed(change.path, f"{why}, though it was less than half that before", "high")
    return not_analysed(change.path, why, "medium")


def _guarded(paths: Sequence[str], rules: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """What the rules find, even if a tree that no compiler would accept stops them halfway."""
    found: list[Finding] = []
    try:
        for finding in rules():
            found.append(finding)
    except (RecursionError, LookupError, ValueError, ArithmeticError):
        found += [not_analysed(path, "its structure could not be followed", "medium") for path in paths]
    return found


def _of_file(
    role: Role, edit: FileEdit, facts: SourceEdits, nearby: UnchangedTests, tests: list[SuitePair]
) -> Iterator[Finding]:
    """The findings that one file shows by itself. If it may hold tests, it is added to `tests`."""
    if not edit.after.isascii() and role != "snapshot" and (hidden := re.search(_HIDDEN, edit.added)):
        message = f"A hidden character (U+{ord(hidden[0]):04X}) makes this line read differently from how it runs."
        yield Finding(edit.path, edit.line_of(hidden[0]), "hidden-characters", "high", message)
    old_grammar, grammar = grammar_of(edit.old_path), grammar_of(edit.path)
    if role == "snapshot":
        from boundtui.findings.rules.snapshots import changes_to_snapshot

        yield from changes_to_snapshot(edit, facts)
    elif role in ("foreign-test", "foreign-source"):
        lost_lines = role == "foreign-test" and edit.removed.strip()
        yield not_analysed(edit.path, "boundtui cannot read this language", "medium" if lost_lines else "low")
    elif role != "runner" and (either := grammar or old_grammar):
        old = Suite(edit.old_path, edit.before if old_grammar else "", old_grammar or either)
        pair = SuitePair(edit, old, Suite(edit.path, edit.after if grammar else "", either))
        if _may_hold_tests(role, edit):
            tests.append(pair)
        if pair.new.text and (edit.before != edit.after or not old_grammar):
            yield from changes_to_file(pair, role == "test", nearby)
        if pair.new.is_too_deep:
            yield not_analysed(edit.path, "part of it is nested too deeply", "medium")


def _may_hold_tests(role: Role, edit: FileEdit) -> bool:
    if role != "test":
        return edit.path.endswith(".rs") and bool(re.search(r"#\[[\w:]*test", edit.before + edit.after))
    # A support file matters if it asserted something, or can now skip or replace something.
    is_support = not (is_test_file(edit.path) or is_test_file(edit.old_path))
    if is_support and not any(word in edit.before for word in _CHECKING):
        return (
            edit.is_new or "fixture" in edit.before or any(word in edit.added.lower() for word in _REPLACING + _LIMITS)
        )
    return True


def _of_tests(pairs: Sequence[SuitePair], facts: SourceEdits, nearby: UnchangedTests) -> list[Finding]:
    if not pairs:
        return []
    from boundtui.findings.rules.changed_tests import changes_to_tests

    found = _guarded([""], partial(changes_to_tests, pairs, facts, nearby))
    if found and not found[-1].path:
        # One file stopped the comparison; it must not hide what happened in the others.
        alone = (_guarded([pair.edit.path], partial(changes_to_tests, [pair], facts, nearby)) for pair in pairs)
        found = [finding for each in alone for finding in each]
    deep = [pair.edit.path for pair in pairs if pair.new.is_too_deep]
    return found + [not_analysed(path, "part of it is nested too deeply", "medium") for path in deep]
