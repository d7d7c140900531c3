"""What an agent's output and its question tell of how it ended. It can write anything, so none improves an outcome."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from boundtui.run.known_agents import is_sandboxed_codex
from boundtui.text import file_text
from boundtui.workspace.process import CommandResult
from boundtui.workspace.sandbox import Sandbox, allows_inner_sandbox

QUESTION_MARKER = "BOUNDTUI_QUESTION"

_LONGEST_QUESTION = 2000
_QUESTION_BYTES = 8000
_QUESTION = re.compile(rf"^[ \t*`>#]*{QUESTION_MARKER}[*`]*:[*`]*\s*(\S.*?)(?:\n\s*\n|\Z)", re.MULTILINE | re.DOTALL)
_REFUSED_WRITE = re.compile(r"read-only file system|permission denied|not permitted|not in workspace", re.IGNORECASE)
_SANDBOX_FAILURE = re.compile(r"^(?:bwrap|sandbox-exec): .{1,200}", re.MULTILINE)


def read_question(file: Path) -> str:
    """The agent's question, or nothing. A symlink is never followed: it could lead to a secret."""
    if not os.path.lexists(file):
        return ""
    if file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
        return "(it left something other than a readable file in place of its question)"
    with file.open("rb") as opened:
        return file_text(opened.read(_QUESTION_BYTES)).strip()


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
