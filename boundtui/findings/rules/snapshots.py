"""Recorded output that was recorded again."""

import re
from collections.abc import Iterator
from dataclasses import replace

from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.model import Finding, Severity
from boundtui.languages.tree import brief


def changes_to_snapshot(edit: FileEdit, facts: SourceEdits) -> Iterator[Finding]:
    recorded = replace(edit, before=_without_heading(edit.before), after=_without_heading(edit.after))
    if edit.is_new or recorded.before.split() == recorded.after.split():
        return
    before, after = brief(recorded.removed), brief(recorded.added)
    severity: Severity = "low"
    if edit.is_deleted:
        message = "A recorded snapshot was deleted."
    elif not before:
        message = f"The recorded output gained `{after}`." if after else "The recorded output was reordered."
    else:
        # New output follows from new source, unless all that moved is a number that the source does not mention.
        only_numbers = re.sub(r"\d+", "", recorded.removed) == re.sub(r"\d+", "", recorded.added)
        if not facts.source_changed or (only_numbers and not facts.explains(recorded.removed, recorded.added)):
            severity = "medium"
        message = f"The recorded output `{before}` " + (f"became `{after}`." if after else "was removed.")
    line = edit.line_of(recorded.added.partition("\n")[0])
    yield Finding(edit.path, line, "snapshot-rewritten", severity, message, "", before, after)


def _without_heading(text: str) -> str:
    """insta's heading describes the run, and is not compared."""
    return text.partition("\n---\n")[2] if text.startswith("---\nsource:") else text
