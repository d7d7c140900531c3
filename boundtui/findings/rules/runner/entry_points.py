"""`make test` or `npm test` was rerouted, so that it runs fewer tests though every command is still there."""

import re
from collections.abc import Iterator, Mapping

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.commands import narrows, plain_target
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.options import changes_to_options
from boundtui.findings.rules.runner.shell import TEST_TOOL, RunnerCommand, commands_in_script
from boundtui.findings.rules.runner.targets import CALLS_TARGET, ENTRY_POINTS, targets_reached
from boundtui.languages.tree import brief


def rerouted_targets(file: RunnerFile) -> Iterator[Finding]:
    """At most one finding, for the first of the usual targets that no longer reaches what it did."""
    old_targets = file.old_targets
    new_targets = file.new_targets
    for name in ENTRY_POINTS:
        if name not in old_targets or name not in new_targets:
            continue
        was = _commands_reached(name, old_targets)
        now = _commands_reached(name, new_targets)
        lost = [old for old in was if not any(_covers(new, old, file) for new in now)]
        is_still_written = any(command.text == old.text for command in file.new_commands for old in lost)
        has_successor = len(now) >= len(was) and not any(new.tool == old.tool for new in now for old in lost)
        if lost and is_still_written and not has_successor and len(now) <= len(was):
            instead = f", but `{brief(now[0].text)}`" if now else ""
            message = f"The target `{name}` no longer runs `{brief(lost[0].text)}`{instead}."
            line = file.edit.line_of(f'"{name}":', f"{name}:")
            yield Finding(file.edit.path, line, catalog.TESTS_DESELECTED.id, "medium", message, before=lost[0].text)
            return


def _commands_reached(start: str, targets: Mapping[str, str]) -> list[RunnerCommand]:
    commands = []
    for name in targets_reached(start, targets):
        for command in commands_in_script(targets[name], stops_on_error=True, tools=TEST_TOOL):
            if not command.muted_by and not re.match(CALLS_TARGET, command.text):
                commands.append(command)
    return commands


def _covers(new: RunnerCommand, old: RunnerCommand, file: RunnerFile) -> bool:
    if new.tool != old.tool or narrows(old.targets, new.targets):
        return False
    folders = tuple(map(plain_target, new.targets))
    if folders and not all(plain_target(target).startswith(folders) for target in old.targets):
        return False
    findings = changes_to_options(file.edit, new.tool, old.text, new.text)
    return not any(finding.rule == catalog.TESTS_DESELECTED.id and finding.severity != "low" for finding in findings)
