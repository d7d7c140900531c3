"""A changed file that says how the tests are run."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from boundtui.findings.edits import FileEdit
from boundtui.findings.rules.runner.formats import Document
from boundtui.findings.rules.runner.purposes import is_about_checks, is_chore, is_ci_file, may_check
from boundtui.findings.rules.runner.rows import Row, rows_in
from boundtui.findings.rules.runner.shell import ANY_TOOL, LINT_TOOL, TEST_TOOL, RunnerCommand
from boundtui.findings.rules.runner.steps import commands_in_document
from boundtui.findings.rules.runner.targets import targets_in

_SERVES_CI = r"(?:^|/)(?:tox\.(?:ini|toml)|noxfile\.py)$|(?:^|[/._-])(?:ci|travis|circleci|github)[/._-]"
_WORDS_THAT_NAME_A_COMMAND = 3


def without(commands: list[RunnerCommand], others: list[RunnerCommand]) -> list[RunnerCommand]:
    """Each of the others takes out one command that equals it, so a repeat counts."""
    return list((Counter(commands) - Counter(others)).elements())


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
        return without(self.old_commands, self.new_commands)

    @cached_property
    def gained_commands(self) -> list[RunnerCommand]:
        """The new commands that were changed or added."""
        return without(self.new_commands, self.old_commands)

    @cached_property
    def old_lint_commands(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.old_path, self.old_document, LINT_TOOL)

    @cached_property
    def new_lint_commands(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.path, self.new_document, LINT_TOOL)

    @cached_property
    def is_for_ci(self) -> bool:
        """Whether CI runs it to check the code: a workflow, tox's or nox's file, or a script kept for CI."""
        path = self.edit.old_path
        if is_ci_file(path):
            return may_check(path, self.old_document)
        return bool(re.search(_SERVES_CI, path)) and not is_chore(path)

    @cached_property
    def old_work(self) -> list[RunnerCommand]:
        """Every command and action, known or not, but for those that only prepare the machine."""
        return commands_in_document(self.edit.old_path, self.old_document, ANY_TOOL)

    @cached_property
    def new_work(self) -> list[RunnerCommand]:
        return commands_in_document(self.edit.path, self.new_document, ANY_TOOL)

    @cached_property
    def old_checks(self) -> list[RunnerCommand]:
        """The work that seems to check something."""
        return list(filter(self._is_check, self.old_work))

    @cached_property
    def new_checks(self) -> list[RunnerCommand]:
        return list(filter(self._is_check, self.new_work))

    @cached_property
    def gained_checks(self) -> list[RunnerCommand]:
        known = {check.text for check in self.old_checks}
        return [check for check in self.new_checks if check.text not in known]

    @cached_property
    def has_new_work(self) -> bool:
        """Whether it runs a command that it did not, or has a larger matrix."""
        known = {command.text for command in self.old_work}
        return self.has_new_rows or any(command.text not in known for command in self.new_work)

    @cached_property
    def old_targets(self) -> dict[str, str]:
        return targets_in(self.old_document)

    @cached_property
    def new_targets(self) -> dict[str, str]:
        return targets_in(self.new_document)

    @cached_property
    def old_rows(self) -> dict[str, list[Row]]:
        return rows_in(self.old_document)

    @cached_property
    def new_rows(self) -> dict[str, list[Row]]:
        return rows_in(self.new_document)

    @cached_property
    def has_new_rows(self) -> bool:
        """Whether a list of runs is new, or longer than it was."""
        return any(len(rows) > len(self.old_rows.get(key, [])) for key, rows in self.new_rows.items())

    def _is_check(self, command: RunnerCommand) -> bool:
        if is_ci_file(self.edit.path) and not self.edit.is_new and not self.is_for_ci:
            return False
        if TEST_TOOL.match(command.text) or LINT_TOOL.match(command.text):
            return True
        first_words = command.text.split()[:_WORDS_THAT_NAME_A_COMMAND]
        name = " ".join(word for word in first_words if word == "--check" or not word.startswith("-"))
        if is_chore(name) or is_chore(command.where):
            return False
        is_main_script = bool(re.search(r"travis.*\.ya?ml$", self.edit.path))
        owner = command.step if is_ci_file(self.edit.path) else command.where  # the step, or else the target
        return is_about_checks(name) or is_about_checks(owner) or is_main_script
