"""The agent's command as it was typed, made to work from a workspace."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.sets.bounds import Bounds
from boundtui.workspace.prepare import Workspace

_RUNS_A_SCRIPT = re.compile(r"(python|pypy)[\d.]*|(ba|da|k|z)?sh|fish|node|deno|bun|npx|tsx|ruby|perl|env|uv|poetry")
_BEFORE_THE_SCRIPT = re.compile(r"-.*|\w+=.*|run", re.DOTALL)


def find_program(name: str) -> str:
    if found := shutil.which(name):
        if interpreter := _missing_interpreter(found):
            raise BoundError(
                f"The first line of {name} names {interpreter}, which was not found, so nothing was launched.",
                "Install it, or mend that line; it must end as on Unix, with no carriage return.",
            )
        return os.path.abspath(found)
    if "/" in name and os.path.isfile(name):
        raise BoundError(f"{name} is not executable, so nothing was launched.", f"Run `chmod +x {shlex.quote(name)}`.")
    raise BoundError(
        f"The command {name} was not found, so nothing was launched.",
        "Install it, or give its path. The command and its arguments are separate words after --.",
    )


def as_seen_from(workspace: Workspace, command: Sequence[str], bounds: Bounds) -> list[str]:
    """The program and its script are the agent itself, so it gets them wherever they lie. No other file is added."""
    own = _own_files(command)
    return [
        _handed_over(workspace, os.path.abspath(word), bounds) if at in own else _if_outside(workspace, word)
        for at, word in enumerate(command)
    ]


def _missing_interpreter(program: str) -> str:
    with suppress(OSError), open(program, "rb") as file:
        if named := re.match(rb"#![ \t]*(/[^ \t\n]+)", file.readline(4096)):
            return "" if os.path.exists(named[1]) else os.fsdecode(named[1])
    return ""


def _own_files(command: Sequence[str]) -> list[int]:
    """Where the program stands, and the script if the program is an interpreter."""
    for at, word in enumerate(command):
        if not _RUNS_A_SCRIPT.fullmatch(os.path.basename(word)) and not _BEFORE_THE_SCRIPT.fullmatch(word):
            return [0, at] if os.path.isfile(word) else [0]
    return [0]


def _handed_over(workspace: Workspace, file: str, bounds: Bounds) -> str:
    if os.path.exists(moved := workspace.moves.path(file)):
        return moved
    real = Path(os.path.realpath(file))
    names = [real.relative_to(root).as_posix() for root in workspace.roots if real.is_relative_to(root)]
    if not names:
        return str(real)
    if any(map(bounds.is_secret, names)):
        raise BoundError(
            f"{file} is a secret, so the agent cannot have it and nothing was launched.",
            "Keep the agent's script outside the repository.",
        )
    copy = workspace.root.parent / "agent+script" / real.name  # no workspace's name has a plus
    copy.parent.mkdir(exist_ok=True)
    return str(shutil.copy(real, copy))


def _if_outside(workspace: Workspace, word: str) -> str:
    """A relative path that leads out of the checkout would lead nowhere from the workspace."""
    whole = os.path.abspath(word) if word.startswith("../") and os.path.exists(word) else None
    return whole if whole and workspace.moves.path(whole) == whole else word
