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

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|(ba|da|k|z)?sh|fish|node|deno|bun|npx|tsx|ruby|perl|env|uv|poetry")
_INTERPRETER_OPTION = re.compile(r"-.*|\w+=.*|run", re.DOTALL)


def find_program(name: str) -> str:
    """The absolute path of the agent's program. Raises an error if it could not be started."""
    if found := shutil.which(name):
        if interpreter := _missing_interpreter(found):
            raise BoundError(
                f"The first line of {name} names {interpreter}, which was not found, so nothing was launched.",
                "Install it, or fix that line; it must end as on Unix, with no carriage return.",
            )
        return os.path.abspath(found)
    if "/" in name and os.path.isfile(name):
        raise BoundError(f"{name} is not executable, so nothing was launched.", f"Run `chmod +x {shlex.quote(name)}`.")
    raise BoundError(
        f"The command {name} was not found, so nothing was launched.",
        "Install it, or give its path. The command and its arguments are separate words after --.",
    )


def command_for_workspace(workspace: Workspace, command: Sequence[str], bounds: Bounds) -> list[str]:
    """The command, with paths that work from the workspace.

    The program and its script are the agent itself, so it gets them wherever they lie. No other file is added.
    """
    script_index = _script_index(command)
    words = []
    for index, word in enumerate(command):
        if index == 0 or index == script_index:
            words.append(_make_available(workspace, os.path.abspath(word), bounds))
        else:
            words.append(_absolute_if_outside(workspace, word))
    return words


def _missing_interpreter(program: str) -> str | None:
    """The path on the program's `#!` line, if there is no such file."""
    with suppress(OSError), open(program, "rb") as file:
        shebang = re.match(rb"#![ \t]*(/[^ \t\n]+)", file.readline(4096))
        if shebang and not os.path.exists(shebang[1]):
            return os.fsdecode(shebang[1])
    return None


def _script_index(command: Sequence[str]) -> int | None:
    """Where the first word stands that is neither an interpreter nor one of its options, if that word is a file."""
    for index, word in enumerate(command):
        if not _INTERPRETER.fullmatch(os.path.basename(word)) and not _INTERPRETER_OPTION.fullmatch(word):
            return index if os.path.isfile(word) else None
    return None


def _make_available(workspace: Workspace, file: str, bounds: Bounds) -> str:
    """A path at which the agent finds the file. One that only the checkout has is copied beside the workspace."""
    redirected = workspace.path_map.redirect_path(file)
    if os.path.exists(redirected):
        return redirected
    real = Path(os.path.realpath(file))
    repo_paths = [real.relative_to(root).as_posix() for root in workspace.checkouts if real.is_relative_to(root)]
    if not repo_paths:
        return str(real)
    if any(map(bounds.is_secret, repo_paths)):
        raise BoundError(
            f"{file} is a secret, so the agent cannot have it and nothing was launched.",
            "Keep the agent's script outside the repository.",
        )
    copy = workspace.root.parent / "agent+script" / real.name  # no workspace's name has a plus
    copy.parent.mkdir(exist_ok=True)
    return str(shutil.copy(real, copy))


def _absolute_if_outside(workspace: Workspace, word: str) -> str:
    """A relative path that leads out of the checkout would lead nowhere from the workspace."""
    if not word.startswith("../") or not os.path.exists(word):
        return word
    absolute = os.path.abspath(word)
    is_outside = workspace.path_map.redirect_path(absolute) == absolute
    return absolute if is_outside else word
