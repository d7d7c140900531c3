"""`make test` or `npm test` was rerouted, so that it runs fewer tests though every command is still there."""

import re
from collections.abc import Iterator, Mapping

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.commands import narrows, plain_target
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, leaves
from boundtui.findings.rules.runner.options import changes_to_options
from boundtui.findings.rules.runner.shell import TEST_TOOL, RunnerCommand, commands_in_script
from boundtui.languages.tree import brief

_ENTRY_POINTS = ("test", "tests", "check", "ci")
_CALLS_TARGET = r"(?:\$[({]MAKE[)}]|\bmake|\bjust|\b(?:npm|pnpm|yarn|bun)(?: run)?|\brun-[sp])((?: +[\w:-]+)+)"


def rerouted_targets(file: RunnerFile) -> Iterator[Finding]:
    """At most one finding, for the first of the usual targets that no longer reaches what it did."""
    old_targets = _targets(file.old_document)
    new_targets = _targets(file.new_document)
    for name in _ENTRY_POINTS:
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


def _targets(document: Document) -> dict[str, str]:
    """Each target's or script's shell code. A prerequisite is written as a call to make."""
    targets: dict[str, str] = {}
    for key, value in leaves(document):
        if match := re.fullmatch(r"scripts\.(.+)|targets\.(.+)\.(?:script|(needs))", key):
            name = match[1] or match[2]
            code = f"make {value}" if match[3] else value
            targets[name] = f"{targets.get(name, '')}\n{code}"
    return targets


def _commands_reached(start: str, targets: Mapping[str, str]) -> list[RunnerCommand]:
    reached = [start]
    commands = []
    for name in reached:
        called = " ".join(re.findall(_CALLS_TARGET, targets[name])).split()
        reached += [target for target in dict.fromkeys(called) if target in targets and target not in reached]
        for command in commands_in_script(targets[name], stops_on_error=True, tools=TEST_TOOL):
            if not command.muted_by and not re.match(_CALLS_TARGET, command.text):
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
