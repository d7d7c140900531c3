"""The `new_tests` rule: a frozen file may gain whole test cases, and nothing else.

This decides a verdict, so it names what may be added and refuses the rest. Two proofs are needed. Every old line is
still there; and every old declaration is still a declaration of the same scope, with the same text.
"""

import re
from typing import TYPE_CHECKING

from boundtui.findings.model import MAX_ANALYSED_BYTES, Finding, NewTestsResult
from boundtui.languages.declarations import (
    NewTestRules,
)
from boundtui.languages.language import Language
from boundtui.languages.old_files import OldFiles
from boundtui.languages.parsing import first_error, parse
from boundtui.languages.registry import grammar_of, language_with_grammar
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.verdict.declarations import DeclarationComparison, RefusalError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Characters that end a line or a comment for a compiler but not for the parser, or that reorder what a reviewer sees.
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b-\x1f\x7f\x85\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")


class UnreadableFileError(Exception):
    """An old file that a new test could replace part of cannot be read. The message says which, and why."""


def check_new_tests(
    path: str, before: bytes | None, after: bytes | None, files: OldFiles | None = None
) -> NewTestsResult:
    """Whether a file did nothing but gain whole tests. `None` is a side on which it does not exist.

    Without the repository's `files`, it is taken to be the only file.
    """
    files = files or OldFiles(list, lambda paths: {}, is_test_code)
    try:
        return NewTestsResult(findings=_added_tests(path, before, after, files))
    except (RefusalError, UnreadableFileError) as refusal:
        return NewTestsResult(refusal=str(refusal))
    except RecursionError:
        return NewTestsResult(refusal="The file is nested too deeply to be read.")


def _added_tests(path: str, before: bytes | None, after: bytes | None, files: OldFiles) -> tuple[Finding, ...]:
    """A finding for each new test. Raises if anything else changed."""
    if after is None:
        raise RefusalError("The file was deleted.")
    grammar = grammar_of(path)
    if grammar is None:
        raise RefusalError("The file is in a language that boundtui cannot parse.")
    language = language_with_grammar(grammar)
    existed = before is not None
    if not _may_hold_tests(path, language, existed):
        raise RefusalError("The file is not one that a test runner collects.")

    syntax = language.load_testing()
    old_text = strict_text(before or b"")
    new_text = strict_text(after)
    _check_lines(old_text, new_text, syntax.new_tests)
    old_root, new_root = parse_both(old_text, new_text, grammar, syntax.new_tests)

    comparison = DeclarationComparison(path, syntax, old_root, new_root, files)
    comparison.compare(old_root, new_root, scope=())
    gained_only_imports = existed and comparison.gained_import
    if not comparison.findings and not gained_only_imports:
        raise RefusalError("The file changed, but gained no test.")
    check_path = syntax.new_tests.check_path
    if not existed and check_path and (refusal := check_path(path, files)):
        raise RefusalError(refusal)
    return tuple(comparison.findings)


def _may_hold_tests(path: str, language: Language, existed: bool) -> bool:
    if "__mocks__" in path.split("/"):
        return False  # Jest loads these in place of real modules
    return is_test_file(path) or (language.has_inline_tests and existed)


def strict_text(data: bytes) -> str:
    """The text, with no guess at its encoding: a compiler that guessed otherwise would run code that we did not see."""
    if len(data) > MAX_ANALYSED_BYTES:
        raise RefusalError("The file is larger than 1 MB, so it is not read.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise RefusalError("The file is not UTF-8 text.") from None


def _check_lines(old_text: str, new_text: str, rules: NewTestRules) -> None:
    """The first proof: every old line is still there, in order, and no new line can hide code."""
    old_lines = old_text.removesuffix("\n").split("\n") if old_text else []
    matched = 0
    for number, line in enumerate(new_text.split("\n"), 1):
        if matched < len(old_lines) and line == old_lines[matched]:
            matched += 1
        else:
            check_new_line(number, line, rules)
    if matched < len(old_lines):
        raise RefusalError(f"Line {matched + 1} of the old file was changed or removed.")


def check_new_line(number: int, line: str, rules: NewTestRules) -> None:
    """Raises if something in the line can hide code from a reader."""
    disguise = rules.check_line(line) if rules.check_line else ""
    if _CONTROL_CHARACTER.search(line):
        disguise = "a control character"
    if disguise:
        raise RefusalError(f"Line {number} holds {disguise}, which can hide code from a reader.")


def parse_both(old_text: str, new_text: str, grammar: str, rules: NewTestRules) -> tuple["SgNode", "SgNode"]:
    """The old and the new root. Raises unless both can be trusted."""
    old_root = parse(old_text, grammar)
    new_root = parse(new_text, grammar)
    if line := first_error(new_root):
        raise RefusalError(f"The file cannot be parsed at line {line}.")
    if first_error(old_root):
        raise RefusalError("The file could not be parsed before the change.")
    doubt = rules.check_file(old_text, new_text, new_root) if rules.check_file else ""
    if doubt:
        raise RefusalError(doubt)
    return old_root, new_root
