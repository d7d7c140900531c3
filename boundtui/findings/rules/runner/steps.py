"""Find the commands that run tests, in CI files, task tables and scripts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from boundtui.findings.rules.runner.conditions import both, never_holds
from boundtui.findings.rules.runner.formats import Document, Value
from boundtui.findings.rules.runner.shell import (
    ANY_TOOL,
    LINT_TOOL,
    RETRYING_WRAPPER,
    TEST_TOOL,
    RunnerCommand,
    commands_in_script,
)

_COMMAND_KEY = re.compile(
    r"run|(?:before_|(?:\w+_)?(?:tests?|check|lint)_)?script|commands?|cmds?|bash|pwsh|powershell|ps|sh|shell|test-command"
    r"|commands_pre|commands_post|CIBW_TEST_COMMAND"
)
_TEST_NAME = re.compile(r"(?i)\b(?:tests?|e2e|conformance|tck)\b|coverage (?:threshold|check|gate)|check coverage")
_CHECK_NAME = re.compile(r"(?i)\b(?:checks?|verify|validate|ensure|lint|audit|tests?|e2e|integration|smoke|fuzz)\b")
_CHORE_NAME = re.compile(
    r"(?i)upload|report|publish|result|summar|install|set ?up|cache|download|comment|pypi|clean|build|prepar|\blogs?\b"
    r"|^commit "
)
_BUILD_TOOL = r"\b(?:cargo|gradle|npm|yarn)\b"
_STRUCTURE_KEYS = ("jobs", "steps", "with", "targets")  # these say nothing about where a command is
_TASK_TABLES = ("scripts", "tasks")
_KEYS_THAT_IGNORE_FAILURE = (
    "continue-on-error",
    "allow_failure",
    "continueOnError",
    "soft_fail",
    "ignore_error",
    "allow_failures",
)
_KEYS_OF_ATTEMPTS = ("max_attempts", "attempt_limit", "retryCountOnTaskFailure", "max_auto_reruns")
_LINE_THAT_DOES_SOMETHING = r"(?m)^[ \t]*(?!echo|true|exit|#|:)\S"


class _Search(NamedTuple):
    """What is looked for in one file."""

    tools: re.Pattern[str]
    stops_on_error: bool  # whether its scripts start with `set -e` in effect


def commands_in_document(path: str, document: Document, tools: re.Pattern[str] = TEST_TOOL) -> list[RunnerCommand]:
    # These services set `pipefail` themselves; a Makefile sets it once, for all its recipes.
    has_pipefail = bool(re.search(r"gitlab|circleci|buildkite", path)) or "pipefail" in str(document.get("variables"))
    inherited = RunnerCommand(tool="", text="", has_pipefail=has_pipefail)
    search = _Search(tools, stops_on_error=not path.endswith((".sh", ".bash")))
    return _commands_in_mapping(document, inherited, search)


def how_it_runs(job: Document) -> RunnerCommand:
    """What a job's own keys say of every command in it, such as its condition."""
    return _inherit(job, RunnerCommand(tool="", text=""))


def _commands_in_mapping(mapping: Document, inherited: RunnerCommand, search: _Search) -> list[RunnerCommand]:
    """The commands in a job, a step or a table. `inherited` holds what the mappings around it say of them."""
    inherited = _inherit(mapping, inherited)
    is_task_table = inherited.where.rpartition(" ")[2] in _TASK_TABLES
    commands: list[RunnerCommand] = []
    for key, value in mapping.items():
        is_command_key = bool(_COMMAND_KEY.fullmatch(key))
        if search.tools is ANY_TOOL and (key == "shell" or "github-script" in str(mapping.get("uses"))):
            continue  # neither holds commands
        inside = inherited if is_command_key or key in _STRUCTURE_KEYS else _located_in(key, inherited)
        commands += _commands_in_value(value, inside, search, is_script=is_task_table or is_command_key)
    commands = commands or list(_commands_in_value(_command_of_action(mapping), inherited, search, is_script=True))
    if commands:
        return commands
    if search.tools is ANY_TOOL:
        action = str(mapping.get("uses") or mapping.get("task") or "").partition("@")[0]
        return [replace(inherited, tool=action, text=action)] if action else []
    if search.tools is LINT_TOOL:
        actions = list(_commands_in_value(f"uses {mapping.get('uses')}", inherited, search, is_script=True))
        return actions or _step_named_as_check(mapping, inherited)
    name = _name_of_test_step(mapping, inherited)
    is_retried = inherited.is_retried or bool(re.match(RETRYING_WRAPPER, str(mapping.get("run", ""))))
    return [replace(inherited, text=name, is_retried=is_retried)] if name else []


def _command_of_action(step: Document) -> str:
    """`cargo test`, for a step that uses an action named after a build tool, and gives it the arguments."""
    tool = re.search(_BUILD_TOOL, str(step.get("uses", "")))
    inputs = step.get("with")
    if not tool or not isinstance(inputs, dict):
        return ""
    return " ".join([tool[0], *(str(inputs[key]) for key in ("command", "args", "arguments") if key in inputs)])


def _commands_in_value(
    value: Value, inherited: RunnerCommand, search: _Search, is_script: bool
) -> Iterator[RunnerCommand]:
    """`is_script` says whether strings here are shell code."""
    if isinstance(value, dict):
        yield from _commands_in_mapping(value, inherited, search)
    elif isinstance(value, list):
        for item in value:
            if is_script and isinstance(item, list):  # one command, as its words
                item = " ".join(word for word in item if isinstance(word, str))
            yield from _commands_in_value(item, inherited, search, is_script)
    elif is_script:
        for command in commands_in_script(value, search.stops_on_error, search.tools):
            yield replace(
                inherited,
                tool=command.tool,
                text=command.text,
                muted_by=command.muted_by or inherited.muted_by,
                is_retried=command.is_retried or inherited.is_retried,
                pipe=command.pipe,
                condition=both(inherited.condition, command.condition),
                early_exits=command.early_exits,
            )


def _name_of_test_step(step: Document, inherited: RunnerCommand) -> str:
    """The name of a step or a job, if the name says that it tests and it does something. Otherwise empty."""
    is_job = "steps" in step
    if not is_job and not re.search(_LINE_THAT_DOES_SOMETHING, str(step.get("run", ""))):
        return ""
    name = str(step.get("name", inherited.where if is_job else ""))
    return name if _TEST_NAME.search(name) and not _CHORE_NAME.search(name) else ""


def _step_named_as_check(step: Document, inherited: RunnerCommand) -> list[RunnerCommand]:
    """A step that runs no known tool, but whose name or command says that it checks something."""
    script = step.get("run")
    if not isinstance(script, str) or any(commands_in_script(script, True, TEST_TOOL)):
        return []
    name = str(step.get("name", script.strip().partition("\n")[0]))
    if not _CHECK_NAME.search(name) or _CHORE_NAME.search(name) or not re.search(_LINE_THAT_DOES_SOMETHING, script):
        return []
    ignores_failure = re.search(r"\|\| *true$", script.strip())
    muted_by = ignores_failure[0] if ignores_failure else inherited.muted_by
    return [replace(inherited, tool=name, text=name, muted_by=muted_by, is_known_by_name=True)]


def _inherit(step: Document, command: RunnerCommand) -> RunnerCommand:
    """Add what a job or a step says of every command below it."""
    for key in _KEYS_THAT_IGNORE_FAILURE:
        value = step.get(key, "false")
        lists_rows = key == "allow_failures" and not isinstance(value, str)
        if not lists_rows and str(value).lower() not in ("false", "no", "${{ false }}"):
            command = replace(command, muted_by=f"{key}: {step[key]}")
    command = _inherit_conditions(step, command)
    if _has_pipefail(step):
        command = replace(command, has_pipefail=True)
    if "retry" in str(step.get("uses", "")):
        command = replace(command, is_retried=True)
    if attempts := _attempts(step):
        command = replace(command, attempts=attempts)
    folder = step.get("working-directory")
    if isinstance(folder, str):
        command = replace(command, folder=folder)
    name = step.get("name")
    is_single_step = step.keys().isdisjoint(("jobs", "steps", "scripts"))
    if is_single_step and isinstance(name, str):
        command = replace(_located_in(name, command), step=name)
    return command


def _inherit_conditions(step: Document, command: RunnerCommand) -> RunnerCommand:
    for key in ("if", "condition", "when", "only_if"):
        condition = step.get(key)
        if not isinstance(condition, str):
            continue
        if never_holds(condition):
            command = replace(command, muted_by=f"{key}: {condition}")
        else:
            command = replace(command, condition=both(command.condition, condition))
    return command


def _attempts(step: Document) -> int:
    counts = [str(step.get(key, "")) for key in _KEYS_OF_ATTEMPTS]
    return max((int(count) for count in counts if re.fullmatch(r"[0-9]{1,4}", count)), default=0)


def _has_pipefail(step: Document) -> bool:
    """Whether a pipe keeps a failure. GitHub sets `pipefail` for `shell: bash`, though not by default."""
    shell = str(step.get("shell") or step.get("defaults") or "")
    return bool(re.search(r"bash(?! )|pipefail|pwsh|powershell", shell)) or "windows" in str(step.get("runs-on"))


def _located_in(name: str, command: RunnerCommand) -> RunnerCommand:
    return replace(command, where=f"{command.where} {name}".strip())
