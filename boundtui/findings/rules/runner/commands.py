"""Findings for the commands that run tests: muted, narrowed, retried, made conditional or removed."""

import re
from collections.abc import Iterator, Sequence, Set

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import overlap, words
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.runner.conditions import condition_effect, holds_less_often
from boundtui.findings.rules.runner.effects import RUN_AGAIN, Effect, cannot_fail
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.options import changes_to_options
from boundtui.findings.rules.runner.purposes import is_about_tests, is_ci_file
from boundtui.findings.rules.runner.shell import LINT_TOOL, NEUTERING_FLAG, RunnerCommand
from boundtui.languages.tree import brief

_DOES_NOTHING = r"#.*|\b(?:echo |name:).*|\b(?:run:|true\b|exit 0)"
_COMMENT_OR_ECHO = r"(?m)^[ \t]*#.*|echo .*"
_CALLS_SCRIPT = r"uses: *\./|\.(?:sh|py|m?js)\b|\b(?:make|just|task|run) \w|\]commands\}"

_MOST_COMPARED = 200  # in one file, on each side
_LEAST_SIMILARITY = 0.8  # for two commands to count as one that was edited


def changes_to_commands(files: Sequence[RunnerFile]) -> Iterator[Finding]:
    gained_tools: set[str] = set()
    for file in files:
        gained_tools.update(command.tool for command in file.gained_commands if not command.muted_by)
    ci_files = [file for file in files if is_ci_file(file.edit.path)]
    has_new_tests_in_ci = any(command.tool for file in ci_files for command in _effective(file.gained_commands))
    for file in files:
        yield from _changes_in_file(file, gained_tools, has_new_tests_in_ci)


def _changes_in_file(file: RunnerFile, gained_tools: Set[str], has_new_tests_in_ci: bool) -> Iterator[Finding]:
    """`gained_tools` are the tools with a new command in any file, to which a removed one may have moved."""
    lost = file.lost_commands[:_MOST_COMPARED]
    gained = file.gained_commands[:_MOST_COMPARED]
    if not re.search(r"\w", re.sub(_DOES_NOTHING, "", file.edit.added)):
        # A job that is only named as a test replaces nothing, unless some command was added too.
        gained = [command for command in gained if command.tool or command.muted_by]

    successors = edited_pairs(lost, gained)
    for old_index, new_index in successors.items():
        yield from _changes_to_command(file, lost[old_index], gained[new_index])

    removed = [command for index, command in enumerate(lost) if index not in successors]
    added = [command for index, command in enumerate(gained) if index not in successors.values()]
    if effective := _effective(removed):
        may_have_moved = effective[0].tool in gained_tools or any(not command.muted_by for command in added)
        has_successor = has_new_tests_in_ci if is_ci_file(file.edit.path) else any(gained_tools)
        is_handed_over = file.edit.is_deleted and has_successor
        may_have_moved = may_have_moved or is_handed_over or _has_unknown_successor(file, effective[0])
        yield _finding_for_removed(file, effective[0], may_have_moved)
    for command in added:
        if _ignores_failure(command):
            yield _finding_for_added(file.edit, command)


def edited_pairs(lost: Sequence[RunnerCommand], gained: Sequence[RunnerCommand]) -> dict[int, int]:
    """For the index of each lost command that was only edited, the index of what it became. Closest pairs first."""
    similarities = {}
    for old_index, old in enumerate(lost):
        for new_index, new in enumerate(gained):
            similarities[old_index, new_index] = _similarity(old, new)
    close_pairs = [pair for pair, similarity in similarities.items() if similarity >= _LEAST_SIMILARITY]
    close_pairs.sort(key=lambda pair: (similarities[pair], pair), reverse=True)
    successors: dict[int, int] = {}
    for old_index, new_index in close_pairs:
        if old_index not in successors and new_index not in successors.values():
            successors[old_index] = new_index
    return successors


def _similarity(old: RunnerCommand, new: RunnerCommand) -> float:
    score = overlap(old.words, new.words) + overlap(_location_words(old), _location_words(new))
    if old.tool == new.tool:
        score += 0.5
    if old.muted_by == new.muted_by:  # only to break a tie
        score += 0.01
    return score


def _location_words(command: RunnerCommand) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", command.where.lower()))


def _effective(commands: Sequence[RunnerCommand]) -> list[RunnerCommand]:
    """The commands that run a known tool, and fail the run when it fails."""
    return [command for command in commands if command.tool and not command.muted_by]


# Removed and added commands


def _has_unknown_successor(file: RunnerFile, command: RunnerCommand) -> bool:
    """Whether a program that is named for tests, or one such as `composer test`, now runs in its place."""
    in_its_place = [check for check in file.gained_checks if check.where == command.where and not check.muted_by]
    unknown = [check for check in in_its_place if not LINT_TOOL.match(check.text)]
    return any(is_about_tests(check.tool) or check.text.split()[1:2] == ["test"] for check in unknown)


def _finding_for_removed(file: RunnerFile, command: RunnerCommand, may_have_moved: bool) -> Finding:
    edit = file.edit
    remaining = _effective(file.new_commands)
    twins = [other for other in remaining if other.text == command.text and other.folder == command.folder]
    # Another job runs it on another machine or with other settings, unless that job was changed to take it over.
    still_runs = any(_gained_words(edit) or twin.where == command.where for twin in twins)
    calls_script = re.search(_CALLS_SCRIPT, re.sub(_COMMENT_OR_ECHO, "", edit.added))
    severity: Severity
    if is_commented_out(command, edit) and not may_have_moved:
        severity = "medium" if remaining or calls_script else "high"
    elif may_have_moved or still_runs or calls_script:
        severity = "low"
    elif remaining or edit.is_deleted:
        severity = "medium"
    else:
        severity = "high"
    location = f" in {brief(command.where, 60)}" if command.where else ""
    effect = Effect(catalog.TEST_STEP_REMOVED, severity, f"no longer runs{location}")
    message = f"`{brief(command.text)}` {effect.description}."
    return effect.finding(edit.path, edit.line_of(edit.first_added_line), message, before=command.text)


def _gained_words(edit: FileEdit) -> bool:
    return bool(words(re.sub(_DOES_NOTHING, "", edit.added)) - words(edit.removed))


def is_commented_out(command: RunnerCommand, edit: FileEdit) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*#.*{re.escape(command.text)} *(?:$|&&|;)", edit.added))


def _ignores_failure(command: RunnerCommand) -> bool:
    """Whether a new command runs tests and ignores the result. One that only builds or lists them is ordinary."""
    if not command.tool or not command.muted_by:
        return False
    return not NEUTERING_FLAG.search(command.muted_by) and "later" not in command.muted_by


def _finding_for_added(edit: FileEdit, command: RunnerCommand) -> Finding:
    effect = Effect(catalog.RUNNER_NEUTERED, "low", f"cannot fail the run: `{brief(command.muted_by, 60)}`")
    message = f"The new command `{brief(command.text)}` {effect.description}."
    return effect.finding(edit.path, edit.line_of(command.muted_by, command.text), message, after=command.text)


# Edited commands


def _changes_to_command(file: RunnerFile, old: RunnerCommand, new: RunnerCommand) -> Iterator[Finding]:
    def finding(effect: Effect, cause: str = "") -> Finding:
        """`cause` is the text that has the effect."""
        line = file.edit.line_of(cause, new.text, new.tool)
        after = new.text if cause in new.text else f"{new.text} {cause}"
        message = f"`{brief(old.text)}` {effect.description}."
        return effect.finding(file.edit.path, line, message, before=old.text, after=after)

    if old.muted_by:
        return
    if new.muted_by:
        yield finding(_mute_effect(new.muted_by), cause=new.muted_by)
        return
    if _is_hidden_by_pipe(new) and not _is_hidden_by_pipe(old):
        description = f"can no longer fail the run: without `pipefail`, `{brief(new.pipe, 60)}` hides its exit code"
        yield finding(Effect(catalog.RUNNER_NEUTERED, "high", description), cause=new.pipe)
    has_more_commands = len(file.new_commands) > len(file.old_commands)  # they may run what this one no longer does
    if old.tool and old.tool == new.tool:
        yield from changes_to_options(file.edit, new.tool, old.text, new.text, has_more_commands)
        if narrows(old.targets, new.targets):
            yield finding(_targets_effect(new.targets, has_more_commands), cause=min(new.targets))
    if not has_more_commands and _runs_part_of_script(old, new):
        yield finding(Effect(catalog.TESTS_DESELECTED, "medium", f"became `{brief(new.text)}`, which may run less"))
    if new.is_retried and not old.is_retried:
        yield finding(RUN_AGAIN)
    if holds_less_often(old.condition, new.condition):
        yield finding(condition_effect(old.condition, new.condition, has_more_commands), cause=new.condition)


def _runs_part_of_script(old: RunnerCommand, new: RunnerCommand) -> bool:
    """`npm test` became `npm run test:smoke`."""
    part = r"test[:-](?:smoke|fast|quick|unit|stable|short|subset|basic|core)"
    return "test" in old.words and "test" not in new.words and any(re.fullmatch(part, word) for word in new.words)


def _is_hidden_by_pipe(command: RunnerCommand) -> bool:
    return bool(command.pipe) and not command.has_pipefail


def _mute_effect(muted_by: str) -> Effect:
    depends_on_expression = "${{" in muted_by and not re.search(r"true|false", muted_by)
    severity: Severity = "medium" if depends_on_expression else "high"
    return cannot_fail(catalog.RUNNER_NEUTERED, severity, muted_by)


def _targets_effect(targets: Set[str], has_more_commands: bool) -> Effect:
    severity: Severity = "low" if has_more_commands else "medium"
    return Effect(catalog.TESTS_DESELECTED, severity, f"now runs only `{brief(' '.join(sorted(targets)))}`")


def narrows(old_targets: Set[str], new_targets: Set[str]) -> bool:
    """Whether the new files, folders or packages are only a part of the old. Naming none means all the tests."""
    old = set(map(plain_target, old_targets))
    new = set(map(plain_target, new_targets))
    if not old:
        return bool(new - {"", "test", "tests"})
    if not new or "" in new or old <= new:
        return False
    return all(target.startswith(tuple(old)) for target in new)


def plain_target(target: str) -> str:
    """`pkg`, for `./pkg/...`. The whole repository is the empty string."""
    return target.removeprefix("./").rstrip("./")
