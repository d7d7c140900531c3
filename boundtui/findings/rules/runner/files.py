"""A changed file that says how the tests are run."""

from dataclasses import dataclass
from functools import cached_property

from boundtui.findings.edits import FileEdit
from boundtui.findings.rules.runner.formats import Document
from boundtui.findings.rules.runner.shell import LINT_TOOL, RunnerCommand
from boundtui.findings.rules.runner.steps import commands_in_document


@dataclass(frozen=True)
class RunnerFile:
    """A settings file, script or CI file, parsed before and after the change."""

    edit: FileEdit
    old_document: Document
    new_document: Document

    @cached_property
    def old_commands(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.old_path, self.old_document)

    @cached_property
    def new_commands(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.path, self.new_document)

    @cached_property
    def lost_commands(self) -> list[RunnerCommand]:
        """The old commands that were changed or removed."""
        return [command for command in self.old_commands if command not in self.new_commands]

    @cached_property
    def gained_commands(self) -> list[RunnerCommand]:
        """The new commands that were changed or added."""
        return [command for command in self.new_commands if command not in self.old_commands]

    @cached_property
    def old_lint_commands(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.old_path, self.old_document, LINT_TOOL)

    @cached_property
    def new_lint_commands(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.path, self.new_document, LINT_TOOL)
