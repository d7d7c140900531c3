"""Snapshots and golden files that were recorded again."""

import re
from collections.abc import Iterator
from dataclasses import replace

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.model import Finding, Severity
from boundtui.languages.tree import brief


def changes_to_snapshot(edit: FileEdit, source: SourceEdits) -> Iterator[Finding]:
    """One finding for a snapshot that changed in more than whitespace."""
    output = replace(edit, before=_without_heading(edit.before), after=_without_heading(edit.after))
    if edit.is_new or output.before.split() == output.after.split():
        return
    before = brief(output.removed)
    after = brief(output.added)
    severity: Severity = "low"
    if edit.is_deleted:
        message = "A recorded snapshot was deleted."
    elif before:
        outcome = f"became `{after}`" if after else "was removed"
        message = f"The recorded output `{before}` {outcome}."
        if not _follows_from_source(output, source):
            severity = "medium"
    elif after:
        message = f"The recorded output gained `{after}`."
    else:
        message = "The recorded output was reordered."
    line = edit.line_of(output.added.partition("\n")[0])
    yield Finding(edit.path, line, catalog.SNAPSHOT_REWRITTEN.id, severity, message, before=before, after=after)


def _follows_from_source(output: FileEdit, source: SourceEdits) -> bool:
    """New output follows from new source, unless all that changed is a number that the source does not mention."""
    if not source.source_changed:
        return False
    only_numbers_changed = re.sub(r"\d+", "", output.removed) == re.sub(r"\d+", "", output.added)
    return not only_numbers_changed or source.explains(output.removed, output.added)


def _without_heading(text: str) -> str:
    """insta's heading describes the run, and is not compared."""
    return text.partition("\n---\n")[2] if text.startswith("---\nsource:") else text
