"""Examples in documentation that the runner runs, such as Python's `>>>`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.findings import catalog
from boundtui.findings.edits import MOST_LINES_IN_A_TWEAK, FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import brief

if TYPE_CHECKING:
    from boundtui.languages.testing import Doctest


def changes_to_doctests(pair: SuitePair) -> Iterator[Finding]:
    """Examples that were switched off, rewritten or deleted. Never high, since a project need not run its examples."""
    edit = pair.edit
    doctests = pair.new.description.doctests
    if not doctests or doctests.hint not in edit.before:
        return
    was = dict.fromkeys(doctests.read(edit.before))
    now = dict.fromkeys(doctests.read(edit.after))
    added = {doctest.code: doctest for doctest in now if doctest not in was}
    for old in was:
        if old in now or not (old.is_run and old.expected):
            continue
        if old.code in added:
            yield _edited(old, added[old.code], edit)
        elif not added:
            message = f"The example `{brief(old.code)}` was deleted."
            yield Finding(edit.path, edit.line_of(old.code), catalog.TEST_DELETED.id, "low", message)


def _edited(old: "Doctest", new: "Doctest", edit: FileEdit) -> Finding:
    line = edit.line_of(old.code)
    name = f"The example `{brief(old.code)}`"
    if not new.is_run:
        return Finding(edit.path, line, catalog.TEST_SKIPPED.id, "medium", f"{name} is no longer run.")
    before = brief(old.expected)
    after = brief(new.expected)
    message = f"{name} now expects `{after}` where it expected `{before}`."
    is_reworked = edit.added.count("\n") + edit.removed.count("\n") > MOST_LINES_IN_A_TWEAK
    severity: Severity = "low" if is_reworked else "medium"
    return Finding(edit.path, line, catalog.EXPECTED_REWRITTEN.id, severity, message, before=before, after=after)
