"""Functions that are tests by being type-checked: nothing calls them, and they assert types."""

import re
from collections.abc import Collection, Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import SourceEdits
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.text import some

_TYPE_ASSERTION = (
    r"\b(?:expect(?:Not)?(?:Type(?:Of)?|Assignable)|ExpectType|assertType|assert_type)\s*[<(]|\.type\.(?:not\.)?to"
)


def deleted_type_tests(files: Collection[SuitePair], source: SourceEdits) -> Iterator[Finding]:
    """Nothing is reported if the changed files assert as many types as they did."""
    had = sum(_count_assertions(file.edit.before) for file in files)
    if had <= sum(_count_assertions(file.edit.after) for file in files):
        return
    for file in files:
        yield from _deleted_from(file, source)


def _count_assertions(code: str) -> int:
    return len(re.findall(_TYPE_ASSERTION, code))


def _deleted_from(file: SuitePair, source: SourceEdits) -> Iterator[Finding]:
    edit = file.edit
    if file.old.tests or _count_assertions(edit.before) <= _count_assertions(edit.after):
        return
    gone = [case for name, case in file.old.helpers.items() if name not in file.new.helpers]
    lost = [case for case in gone if _count_assertions(case.node.text)]
    if not lost:
        return
    is_obsolete = all(source.mentions_removed_code(case.node.text) for case in lost)
    severity: Severity = "low" if is_obsolete else "medium"
    first = lost[0]
    message = f"The type assertions in {some([case.name for case in lost])} were deleted."
    line = edit.line_within_new_text(first.node.line)
    rule = catalog.TEST_DELETED
    yield Finding(edit.path, line, rule.id, severity, message, test=first.name, before=excerpt(first.node.text))
