"""The `extend_tests` rule: a frozen file may grow, but nothing in it may alter.

This decides a verdict, so it names what may arrive and refuses the rest. Code is compared token by token, in its
tree; members.py starts that. Everything else is data.
"""

import re
from dataclasses import replace

from boundtui.findings.model import Finding, NewTestsResult
from boundtui.findings.roles import role_of
from boundtui.languages.declarations import NewTestRules
from boundtui.languages.extension import ChangedFile, ExtensionRules
from boundtui.languages.language import Language
from boundtui.languages.old_files import OldFiles
from boundtui.languages.registry import grammar_of, language_with_grammar
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import name_of
from boundtui.verdict.declarations import RefusalError
from boundtui.verdict.extension.comments import check_comments
from boundtui.verdict.extension.data_files import check_new_data, check_not_obeyed, is_in_data_folder
from boundtui.verdict.extension.growth import extended
from boundtui.verdict.extension.members import ExtensionComparison
from boundtui.verdict.extension.snapshots import added_entries
from boundtui.verdict.new_tests import UnreadableFileError, check_new_line, check_new_tests, parse_both, strict_text


def check_extended_tests(
    path: str,
    before: bytes | None,
    after: bytes | None,
    files: OldFiles | None = None,
    changed_files: OldFiles | None = None,
) -> NewTestsResult:
    """Whether a file did nothing but grow. `None` is a side on which it does not exist.

    `files` are the repository's before the change. `changed_files` are those that it touches, as it leaves them.
    """
    no_files = OldFiles(list, lambda paths: {}, is_test_code)
    try:
        return _check(path, before, after, files or no_files, changed_files or no_files)
    except (RefusalError, UnreadableFileError) as refusal:
        return NewTestsResult(refusal=str(refusal))
    except RecursionError:
        return NewTestsResult(refusal="The file is nested too deeply to be read.")


def _check(
    path: str, before: bytes | None, after: bytes | None, files: OldFiles, changed_files: OldFiles
) -> NewTestsResult:
    if after is None:
        raise RefusalError("The file was deleted.")
    grammar = grammar_of(path)
    if grammar is None:
        return NewTestsResult(findings=_added_data(path, before, after, files))
    language = language_with_grammar(grammar)
    syntax = language.load_testing()
    if syntax.load_extension is None:
        return check_new_tests(path, before, after, files)
    rules = syntax.load_extension()
    existed = before is not None
    if not existed and re.search(rules.data_paths, path):
        check_not_obeyed(path)
        return NewTestsResult(findings=check_new_data(path, after, files))
    if "__mocks__" in path.split("/"):
        raise RefusalError("The file is one that a test runner obeys: it is loaded in place of a real module.")
    if not is_test_file(path) and not (language.has_inline_tests and existed and not is_in_data_folder(path)):
        _check_support_file(path, language, rules, files, existed=existed)

    old_text = strict_text(before or b"")
    new_text = strict_text(after)
    _check_changed_lines(old_text, new_text, rules.declarations)
    old_root, new_root = parse_both(old_text, new_text, grammar, rules.declarations)
    file = ChangedFile(path, existed, old_root, new_root, rules, files, changed_files, is_test_file)
    if _may_be_input(file):
        return check_new_tests(path, before, after, files)
    comparison = ExtensionComparison(file, replace(syntax, new_tests=rules.declarations))
    comparison.compare_file()
    if existed:
        check_comments(file, comparison.added_lines)
    check_path = rules.declarations.check_path
    if not existed and check_path and (refusal := check_path(path, files)):
        raise RefusalError(refusal)
    what = "A change to comments or layout" if existed else "A new file"
    return NewTestsResult(findings=tuple(comparison.findings) or (extended(path, 1, what),))


def _added_data(path: str, before: bytes | None, after: bytes, files: OldFiles) -> tuple[Finding, ...]:
    check_not_obeyed(path)
    entries = added_entries(path, before, after)
    if before is None:
        return check_new_data(path, after, files, is_known_text=entries is not None)
    if entries is None:
        raise RefusalError(f"Line {_first_changed_line(before, after)} changes data that old tests may read.")
    return entries or (extended(path, 1, "A change to layout"),)


def _first_changed_line(before: bytes, after: bytes) -> int:
    old_lines, new_lines = before.split(b"\n"), after.split(b"\n")
    differing = (number for number, (old, new) in enumerate(zip(old_lines, new_lines, strict=False), 1) if old != new)
    return next(differing, min(len(old_lines), len(new_lines)))


def _check_support_file(
    path: str, language: Language, rules: ExtensionRules, files: OldFiles, *, existed: bool
) -> None:
    """A file that no runner collects may grow only if it is code that serves the tests."""
    check_not_obeyed(path)
    if language.autoloaded_paths and re.search(language.autoloaded_paths, path):
        raise RefusalError("The file is one that is loaded unasked.")
    if role_of(path) != "test" and not is_in_data_folder(path):
        raise RefusalError("The file is neither a test nor among the tests.")
    if not existed:
        if refusal := rules.check_support_path(path, files):
            raise RefusalError(refusal)
    elif re.search(rules.data_paths, path) or not rules.is_loaded(path, files):
        raise RefusalError("No old test imports the file, so it may be input that they read.")


def _may_be_input(file: ChangedFile) -> bool:
    """Whether an old file counts as a test only by its folder, holds none, and is imported by none."""
    is_named_as_test = re.search(r"(?i)test|spec", name_of(file.path))
    if not file.existed or is_named_as_test or any(member.kind == "test" for member in file.members):
        return False
    return not file.rules.is_loaded(file.path, file.files)


def _check_changed_lines(old_text: str, new_text: str, rules: NewTestRules) -> None:
    """No line that came or went may be one that the grammar and the compiler could read differently."""
    for text, other in ((new_text, old_text), (old_text, new_text)):
        kept = set(other.split("\n"))
        for number, line in enumerate(text.split("\n"), 1):
            if line not in kept:
                check_new_line(number, line, rules)
