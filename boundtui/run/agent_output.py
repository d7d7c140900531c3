"""What an agent's output tells of how it ended. It can print anything, so none of this makes an outcome better."""

import re
from collections.abc import Sequence
from pathlib import Path

from boundtui.run.known_agents import is_sandboxed_codex
from boundtui.workspace.process import CommandResult
from boundtui.workspace.sandbox import Sandbox, allows_inner_sandbox

QUESTION_MARKER = "BOUNDTUI_QUESTION"

_LONGEST_QUESTION = 2000
_QUESTION = re.compile(rf"^[ \t*`>#]*{QUESTION_MARKER}[*`]*:[*`]*\s*(\S.*?)(?:\n\s*\n|\Z)", re.MULTILINE | re.DOTALL)
_REFUSED_WRITE = re.compile(r"read-only file system|permission denied|not permitted|not in workspace", re.IGNORECASE)
_SANDBOX_FAILURE = re.compile(r"^(?:bwrap|sandbox-exec): .{1,200}", re.MULTILINE)


def question_in_output(result: CommandResult, question_file: Path) -> str:
    """The question of an agent that could not write it to the file."""
    if asked := _QUESTION.search(result.stdout):
        return asked[1].strip()[:_LONGEST_QUESTION]
    for line in f"{result.stdout}\n{result.stderr}".splitlines():
        if str(question_file) in line and _REFUSED_WRITE.search(line):
            return "(its own sandbox kept it from writing the question: read the transcript, or use `run --agent`)"
    return ""


def why_tools_failed(result: CommandResult, command: Sequence[str], sandbox: Sandbox) -> str:
    """A sentence if the sandbox around the agent's commands did not start, or else nothing."""
    if failure := _SANDBOX_FAILURE.search(f"{result.stdout}\n{result.stderr}"):
        return (
            f"The agent's tools could not start ({failure[0].strip()}). Its own sandbox may not work inside "
            "boundtui's: use `run --agent`, or turn one of the two off."
        )
    if is_sandboxed_codex(command) and not allows_inner_sandbox(sandbox):  # Codex tells only its model
        return (
            "The agent's tools could not start, unless its config turns its sandbox off: here, Codex's sandbox does "
            "not work inside boundtui's. Use `run --agent codex`, with no --sandbox of your own."
        )
    return ""
