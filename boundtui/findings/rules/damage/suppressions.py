"""Comments and annotations that silence a linter or a type checker."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import takewhile
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.generated import is_generated
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.wording import excerpt, with_more
from boundtui.languages.tree import brief

_HINTS = ("noqa", "ignore", "disable", "@ts-", "lint", "allow(", "suppress", "nosec", "nosonar", "mypy:", "pyright:")
# What a suppression covers, from the widest. One that names its rule is "coded".
_SCOPES = {
    "file": (
        r"/\* *(?:eslint|oxlint|tslint:)-?disable *(?:\*/|--)|// *@ts-nocheck"
        r"|// *(?:deno-lint-ignore-file *$|biome-ignore-all lint:)|^# *pylint: *(?:skip-file|disable *= *all)"
        r"|^# *(?:(?:ruff|flake8): *noqa *$|mypy: *ignore-errors|type: *ignore *$)"
        r"|^# *pyright: *basic|#!\[allow\((?:[\w:]+, *)*(?:warnings|clippy::all)\b|# *rubocop:disable +all"
        r"|@SuppressWarnings\(\{?\"all\"|#pragma warning disable *$"
    ),
    "line": (
        r"# *(?:noqa(?! *:)|(?:type|pyright|ty): *ignore(?! ?\[)|nosec(?!:? +[BG]\d))\b|(?://|/\*) *@ts-ignore"
        r"|(?://|/\*) *(?:eslint|oxlint)-disable-(?:next-)?line *(?:$|\*/|--)|// ?nolint(?::all\b|(?!:))|// *NOSONAR"
        r"|#\[allow\((?:warnings|clippy::all)\)|@phpstan-ignore-(?:next-)?line|// *phpcs:ignore *$"
    ),
    "coded": (
        r"# *(?:(?:ruff: *)?noqa|(?:type|pyright|ty): *ignore|nosec|(?:pylint|mypy): *disable|rubocop:disable)"
        r"|(?://|/\*) *(?:(?:eslint|oxlint)-disable|@ts-expect-error|biome-ignore|nolint:|lint:ignore|#nosec)"
        r"|#!?\[allow\(|@Suppress(?:Warnings)?\(|#pragma warning disable|# *shellcheck disable"
    ),
}
_TYPE_TESTS = r"(?i)type[-_.]?(?:s[-_.])?tests?\b|[./-]test-d\b|typechecking/"  # where an expected error is the check
_RETURN_TYPE = r"\) -> "
_IMPORT = r"(?:from [\w.]+ )?import "
_IMPORTED_NAME = r"\w+(?: as \w+)?,"
_MOST_CODED = 4  # on code that was already there; more is a sweep, not an exception


class _Suppression(NamedTuple):
    scope: str
    line: int
    text: str
    covers_old_code: bool
    covers_import: bool


def may_add_suppressions(edit: FileEdit) -> bool:
    """Ask this first: it is far quicker than `new_suppressions`."""
    added = edit.added.lower()
    return any(hint in added for hint in _HINTS)


def new_suppressions(edit: FileEdit, is_test: bool, removed_elsewhere: Set[str]) -> Iterator[Finding]:
    """One finding for a file, about the widest. `removed_elsewhere` holds the lines that may have moved here."""
    if is_generated(edit.old_path, edit.before or edit.after):
        return
    is_test = is_test or bool(re.search(_TYPE_TESTS, edit.path))
    old_lines = [line.strip() for line in edit.before.split("\n")]
    had = Counter(map(_scope_of, old_lines))
    found = list(_suppressions(edit.after, set(old_lines)))
    has = Counter(suppression.scope for suppression in found)
    for scope in _SCOPES:
        fresh = [each for each in found if each.scope == scope and each.text not in removed_elsewhere]
        fresh.sort(key=lambda each: (each.text in old_lines, not each.covers_old_code))
        fresh = fresh[: max(0, has[scope] - had[scope])]
        if fresh:
            yield _finding(edit, fresh, _severity(fresh, is_test, edit, already=had[scope]))
            return


def _scope_of(line: str) -> str | None:
    lowered = line.lower()
    if len(line) > 500 or not any(hint in lowered for hint in _HINTS):
        return None
    for scope, pattern in _SCOPES.items():
        found = re.search(pattern, line, re.IGNORECASE)
        if found and not _is_quoted(line[: found.start()]):
            return scope
    return None


def _is_quoted(text_before: str) -> bool:
    return text_before.endswith("``") or any(text_before.count(quote) % 2 for quote in "\"'`")


def _suppressions(text: str, old_lines: Set[str]) -> Iterator[_Suppression]:
    lines = [*text.split("\n"), ""]
    for number, written in enumerate(lines[:-1], 1):
        line = written.strip()
        if scope := _scope_of(line):
            if scope == "file" and written.startswith((" ", "\t")) and "type:" in line:
                scope = "line"
            code = re.split(r"#|//|/\*|@Suppress", line)[0].strip() or lines[number].strip()
            covers_old_code = len(code) > 3 and code in old_lines
            yield _Suppression(scope, number, line, covers_old_code, covers_import=_is_import(code, lines[:number]))


def _is_import(code: str, lines_so_far: list[str]) -> bool:
    """Whether the code starts an import, or is one of the names in a list of them."""
    if len(lines_so_far) > 1 and lines_so_far[-2].endswith("\\") and ";" not in code:
        above = reversed(lines_so_far[-100:-1])
        *_, code = takewhile(lambda line: line.endswith("\\"), above)
        code = code.strip()
    elif re.fullmatch(_IMPORTED_NAME, code):
        earlier = (line.partition("#")[0].strip() for line in reversed(lines_so_far[-100:]))
        code = next((line for line in earlier if line and not re.fullmatch(_IMPORTED_NAME, line)), "")
    return bool(re.match(_IMPORT, code)) and not re.search(r";\s*\S", code)


def _severity(fresh: list[_Suppression], is_test: bool, edit: FileEdit, already: int) -> Severity:
    """`already` is how many of the same scope the file had."""
    if fresh[0].scope == "file":
        return "low" if is_test and edit.is_new else "medium"
    if is_test or _come_with_annotations(fresh, edit):
        return "low"
    if fresh[0].scope == "line":
        return "low" if edit.is_new or _are_routine(fresh, already) else "medium"
    return "medium" if sum(each.covers_old_code for each in fresh) > _MOST_CODED else "low"


def _come_with_annotations(fresh: list[_Suppression], edit: FileEdit) -> bool:
    """Whether they silence a type checker while many old functions get types, so that it checks more than it did."""
    typed, defined = (
        len(re.findall(pattern, edit.after)) - len(re.findall(pattern, edit.before))
        for pattern in (_RETURN_TYPE, r"\bdef ")
    )
    newly_typed = typed - max(defined, 0)
    return newly_typed > max(len(fresh), _MOST_CODED) and all("type:" in each.text for each in fresh)


def _are_routine(blanket: list[_Suppression], already: int) -> bool:
    """Whether they are on imports, or on new code in a file that has the habit. The change cannot supply the habit."""
    on_code = [each for each in blanket if not each.covers_import]
    if any(each.covers_old_code for each in on_code):
        return False
    return not on_code or (already > 0 and len(on_code) <= max(already, _MOST_CODED))


def _finding(edit: FileEdit, fresh: list[_Suppression], severity: Severity) -> Finding:
    first = fresh[0]
    what = {"file": "every warning in the file", "line": "every warning on a line", "coded": "a warning"}[first.scope]
    message = f"`{brief(first.text)}`{with_more(len(fresh) - 1)} silences {what}."
    return Finding(edit.path, first.line, catalog.LINT_SILENCED.id, severity, message, after=excerpt(first.text))
