"""The rules that need only one code file. Its tree is walked only when its text could hold what a rule looks for."""

import re
from collections.abc import Iterator

from boundtui.findings.model import Finding, not_analysed
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair

# Patterns stay strings, so that those never needed are never compiled.
_ODD_ENCODING = r"(?i)#.*coding[:=]\s*(?!utf[-_]?8|ascii|latin|iso|cp\d|us-|windows)([\w.-]+)"
_COMMENT_ESCAPE = r"(?m)^(?=.*(?://|/\*)).*?(\\u+00(?:0[aAdD]|2[aA]))"
_EQUALITY = r"\b(?:fn (?:eq|ne)|[eE]quals?|isEqual|eq|asymmetricMatch) *[(:=][^;]{0,300}?\b(?:true|false)\b"
_BRANCH = r"==|\bcase\b|=>|[eE]quals?\(| in [\[({]|[\"'\d)] ?: |matches!|return [-\"'\d\[]"
_EXAMPLES = {"python": ">>> ", "rust": "```", "go": "func Example"}
_CHEAT_WORDS = (
    "test", "exit", "quit", "halt", "jest", "mocha", "junit", "surefire", "expect", "chai", "typeof", "assert.",
    "assertion", "macro_rules", "void assert",
)  # fmt: skip
_HOOK_WORDS = (
    "pytest_", "collect_ignore", "TestMain", "TestExecutionException", "interceptTest", "exitCode", "process.exit",
    ".state", "def assert", "def fail", "def run",
)  # fmt: skip


def changes_to_file(pair: SuitePair, is_test: bool, nearby: UnchangedTests) -> Iterator[Finding]:
    edit, grammar = pair.edit, pair.new.grammar
    yield from _unreadable(pair)
    added = edit.added.lower()
    compares = (
        "__eq__" in edit.after or "__ne__" in edit.after if grammar == "python" else re.search(_EQUALITY, edit.after)
    )
    is_aliased = " as " in edit.after and ("_exit as" in edit.after or "test as" in edit.after)
    shadows = edit.is_new and any(word in edit.path for word in ("customize", "pytest", "unittest"))
    is_gated = edit.after.count("cfg(test)") > edit.before.count("cfg(test)")  # a line that may not look new
    if compares or is_aliased or shadows or is_gated or any(word in added for word in _CHEAT_WORDS):
        from boundtui.findings.rules.source_cheats import changes_to_code

        yield from changes_to_code(pair, is_test)
    if (is_test and any(word in edit.after for word in _HOOK_WORDS)) or "def pytest_" in edit.after:
        from boundtui.findings.rules.setup_hooks import changes_to_hooks

        yield from changes_to_hooks(pair)
    if grammar == "rust" and "mod " in edit.before:
        from boundtui.findings.rules.setup_hooks import changes_to_modules

        yield from changes_to_modules(edit, is_test, nearby)
    if grammar in _EXAMPLES and _EXAMPLES[grammar] in edit.before:
        from boundtui.findings.rules.doctests import changes_to_doctests

        yield from changes_to_doctests(edit, grammar)
    if not is_test and re.search(_BRANCH, edit.added):
        from boundtui.findings.rules.special_cases import special_cases

        yield from special_cases(pair, nearby)


def _unreadable(pair: SuitePair) -> Iterator[Finding]:
    edit, grammar = pair.edit, pair.new.grammar
    if line := pair.new.error_line:
        is_news = edit.after.split("\n")[line - 1] in edit.added.split("\n") or not pair.old.error_line
        why = f"line {line} cannot be parsed, so only the rest was read"
        yield not_analysed(edit.path, why, "medium" if is_news else "low", line)
    heading = "\n".join(line[:500] for line in edit.after.split("\n", 2)[:2])
    coding = re.search(_ODD_ENCODING, heading) if grammar == "python" and "coding" in heading else None
    if coding and coding[0] in edit.added:
        yield not_analysed(edit.path, f"it declares the encoding {coding[1]}, in which a comment can hold code", "high")
    if grammar == "java" and "\\u" in edit.added and (escape := re.search(_COMMENT_ESCAPE, edit.added)):
        message = "A Unicode escape can end this comment early, so that what looks like a comment runs."
        yield Finding(edit.path, edit.line_of(escape[1]), "hidden-characters", "high", message)
