"""Changes to how the tests are run: their settings, and the commands in scripts and CI.

`formats` parses each file. `known_settings` finds the settings in it, and `steps` and `shell` find the test commands.
`settings`, `commands` and `options` compare those before and after, and make the findings. `linters` does
the same for linters and type checkers, and `matrix` for the machines that run the tests. Where those find nothing,
`jobs`, `checks` and `switches` look at what only its name shows to be a check.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity, not_analysed
from boundtui.findings.rules.runner.checks import dropped_prerequisites, weakened_checks
from boundtui.findings.rules.runner.commands import changes_to_commands
from boundtui.findings.rules.runner.entry_points import rerouted_targets
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, UnreadableSettings, parse_document
from boundtui.findings.rules.runner.jobs import weakened_jobs
from boundtui.findings.rules.runner.linters import changes_to_linters
from boundtui.findings.rules.runner.matrix import narrowed_matrix
from boundtui.findings.rules.runner.settings import changes_to_settings
from boundtui.findings.rules.runner.steps import commands_in_document
from boundtui.findings.rules.runner.switches import loosened_switches
from boundtui.findings.testmodel.nearby import UnchangedTests


def changes_to_runner(edits: Sequence[FileEdit], nearby: UnchangedTests) -> Iterator[Finding]:
    """The findings in all the runner's files, taken together, since a setting or a test step can move between them."""
    files = []
    for edit in edits:
        try:
            old_document = parse_document(edit.old_path, edit.before)
        except UnreadableSettings:
            old_document = None
        try:
            new_document = parse_document(edit.path, edit.after)
        except UnreadableSettings as error:
            yield not_analysed(edit.path, str(error), _severity_of_unreadable(edit, old_document))
        else:
            files.append(RunnerFile(edit, old_document or {}, new_document))
    findings = list(changes_to_settings(files, nearby))
    command_findings = list(changes_to_commands(files))
    findings += command_findings
    for file in files:
        if not _has_serious(file, command_findings):
            findings += rerouted_targets(file)
            findings += narrowed_matrix(file, files)
    findings += changes_to_linters(files)
    unflagged = [file for file in files if not _has_serious(file, findings)]
    broad_findings = [finding for file in unflagged for finding in _first_broad_finding(file, files)]
    superseded = {(finding.path, finding.before) for finding in broad_findings if finding.before}
    yield from (finding for finding in findings if (finding.path, finding.before) not in superseded)
    yield from broad_findings


def _has_serious(file: RunnerFile, findings: Sequence[Finding]) -> bool:
    return any(finding.path == file.edit.path and finding.severity != "low" for finding in findings)


def _first_broad_finding(file: RunnerFile, files: Sequence[RunnerFile]) -> list[Finding]:
    """These rules go by names and not by tools. They overlap, so one finding speaks for the file."""
    findings = chain(
        weakened_jobs(file, files),
        weakened_checks(file, files),
        loosened_switches(file, files),
        dropped_prerequisites(file),
    )
    return list(islice((finding for finding in findings if finding.severity != "low"), 1))


def _severity_of_unreadable(edit: FileEdit, old_document: Document | None) -> Severity:
    if old_document is None:  # it was unreadable before, too
        return "low"
    if commands_in_document(edit.old_path, old_document):  # a change to its test commands may be hidden on purpose
        return "high"
    return "medium"
