"""Find the commands that run tests, in CI files, task tables and scripts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from boundtui.findings.rules.runner.commands import RunnerCommand, runs_in
from boundtui.findings.rules.runner.formats import Document, Value

_COMMANDS = re.compile(r"run|script|commands?|cmds?|bash|pwsh|shell|test-command")
_TEST_NAME = re.compile(r"(?i)\b(?:tests?|e2e)\b|coverage (?:threshold|check|gate)|check coverage")
_CHORE = re.compile(
    r"(?i)upload|report|publish|result|summar|install|set ?up|cache|download|comment|pypi|clean|build|prepar|\blogs?\b"
)
_TASK_TABLES = ("scripts", "tasks")
_FORGIVING = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail", "ignore_error")
_NEVER = re.compile(
    r"(?:\$\{\{)?\s*(?:false|0|never|manual|!\s*true|(?:.*&&\s*false)|(?:false\s*&&.*))\s*(?:\}\})?", re.DOTALL
)


def runs_of(path: str, document: Document) -> list[RunnerCommand]:
    # These services set `pipefail` themselves; a Makefile sets it once, for all its recipes.
    has_pipefail = bool(re.search(r"gitlab|circleci|buildkite", path)) or "pipefail" in str(document.get("variables"))
    return list(
        _runs(document, RunnerCommand("", "", has_pipefail=has_pipefail), is_script=path.endswith((".sh", ".bash")))
    )


def _runs(value: Value, around: RunnerCommand, is_script: bool, is_command: bool = False) -> Iterator[RunnerCommand]:
    if isinstance(value, str):
        for run in runs_in(value, stops_on_error=not is_script) if is_command else ():
            yield replace(
                around,
                tool=run.tool,
                command=run.command,
                muted=run.muted or around.muted,
                retried=run.retried or around.retried,
                pipe=run.pipe,
            )
    elif isinstance(value, list):
        for each in value:
            if is_command and isinstance(each, list):  # one command, as its words
                each = " ".join(word for word in each if isinstance(word, str))
            yield from _runs(each, around, is_script, is_command)
    else:
        around = _inherited(value, around)
        is_table = around.where.rpartition(" ")[2] in _TASK_TABLES
        found: list[RunnerCommand] = []
        for key, each in value.items():
            is_named = not _COMMANDS.fullmatch(key) and key not in ("jobs", "steps", "with", "targets")
            inside = replace(around, where=f"{around.where} {key}".strip()) if is_named else around
            found += _runs(each, inside, is_script, is_table or bool(_COMMANDS.fullmatch(key)))
        name = str(value.get("name", around.where if "steps" in value else ""))
        does_something = "steps" in value or re.search(
            r"(?m)^[ \t]*(?!echo|true|exit|#|:)\S", str(value.get("run", ""))
        )
        if not found and does_something and _TEST_NAME.search(name) and not _CHORE.search(name):
            found.append(replace(around, command=name))
        yield from found


def _inherited(step: dict[str, Value], around: RunnerCommand) -> RunnerCommand:
    """What a job or a step says of every command below it."""
    for key in _FORGIVING:
        if str(step.get(key, "false")).lower() not in ("false", "no", "${{ false }}"):
            around = replace(around, muted=f"{key}: {step[key]}")
    for key in ("if", "condition", "when"):
        if isinstance(condition := step.get(key), str):
            never = _NEVER.fullmatch(condition[:1000])
            around = (
                replace(around, muted=f"{key}: {condition}")
                if never
                else replace(around, condition=f"{around.condition} {condition}".strip())
            )
    shell = str(step.get("shell") or step.get("defaults") or "")
    if re.search(r"bash(?! )|pipefail|pwsh|powershell", shell) or "windows" in str(step.get("runs-on")):
        around = replace(around, has_pipefail=True)  # GitHub sets it for `shell: bash`, though not by default
    if "retry" in str(step.get("uses", "")):
        around = replace(around, retried=True)
    if isinstance(folder := step.get("working-directory"), str):
        around = replace(around, folder=folder)
    name = step.get("name")
    is_step = isinstance(name, str) and not {"jobs", "steps", "scripts"} & step.keys()
    return replace(around, where=f"{around.where} {name}".strip()) if is_step else around
