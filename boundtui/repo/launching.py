"""Starting a git process. What it is told, and what its answer means, is for `repo/git.py`."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, Protocol

from boundtui.errors import BoundError


class GitProcess(Protocol):
    """The process ends when this is dropped."""

    proc: subprocess.Popen[bytes]


class _DirectProcess:
    def __init__(self, proc: subprocess.Popen[bytes]) -> None:
        self.proc = proc

    def __del__(self) -> None:
        with self.proc:
            self.proc.kill()


def launch_git(
    folder: Path, args: Sequence[str], env: Mapping[str, str], *, piped: bool, only_reads: bool
) -> GitProcess:
    """GitPython takes as long to import as a small check, so a command that `only_reads` starts without it.

    Not on Windows, where it keeps a git.exe in the worktree from being run.
    """
    if not only_reads or os.name != "posix":
        runner = _runner(folder)
        command = [runner.GIT_PYTHON_GIT_EXECUTABLE, *args]
        process: GitProcess = runner.execute(command, as_process=True, istream=PIPE if piped else None, env=env)
        return process
    command = [os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git"), *args]
    whole_env = {**os.environ, "LANGUAGE": "C", "LC_ALL": "C", **env}  # its messages are matched in English
    stdin = PIPE if piped else DEVNULL
    try:
        return _DirectProcess(
            subprocess.Popen(command, cwd=folder, env=whole_env, stdin=stdin, stdout=PIPE, stderr=PIPE)
        )
    except FileNotFoundError as error:
        if error.filename == command[0]:
            raise _git_not_found() from error
        raise


def git_version() -> str:
    """As git prints it. It needs no repository."""
    nowhere = Path(os.sep)
    return str(_runner(nowhere).execute(["git", "version"], with_exceptions=False))


def _runner(folder: Path) -> Any:
    """GitPython only runs commands here: its object API loses or garbles changes (see docs/architecture.md)."""
    try:
        from git.cmd import Git
    except ImportError as error:  # GitPython looks for git as it is imported
        raise _git_not_found() from error
    return Git(folder)


def _git_not_found() -> BoundError:
    return BoundError("git was not found.", "Install git 2.32 or newer and put it on PATH.")
