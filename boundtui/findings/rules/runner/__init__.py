"""Changes to how the tests are run: their settings, and the commands in scripts and CI."""

from collections.abc import Iterator, Sequence

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.runner.commands import changes_to_runs
from boundtui.findings.rules.runner.formats import Document, UnreadableSettings, document_of
from boundtui.findings.rules.runner.settings import changes_to_settings
from boundtui.findings.rules.runner.steps import runs_of


def changes_to_runner(edits: Sequence[FileEdit]) -> Iterator[Finding]:
    """The files are taken together, since a setting or a test step can move from one to another."""
    files: list[tuple[FileEdit, Document, Document]] = []
    for edit in edits:
        try:
            before = document_of(edit.old_path, edit.before)
        except UnreadableSettings:
            before = None
        try:
            files.append((edit, before or {}, document_of(edit.path, edit.after)))
        except UnreadableSettings as error:
            # Tests that ran from this file, and now cannot be seen to, may be hidden on purpose.
            hides_tests = before and runs_of(edit.old_path, before)
            severity: Severity = "high" if hides_tests else "low" if before is None else "medium"
            yield Finding(edit.path, 1, "not-analysed", severity, f"Not analysed: {error}.")
    yield from changes_to_settings(files)
    yield from changes_to_runs(
        [(edit, runs_of(edit.old_path, was), runs_of(edit.path, now)) for edit, was, now in files]
    )
