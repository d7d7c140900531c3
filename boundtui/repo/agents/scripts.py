"""The scripts that an agent's hooks name."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boundtui.repo.agents.places import AgentPlaces

_COMMAND_KEYS = ("command", "bash", "powershell", "hook")
_PROJECT = re.compile(
    r"\$\{(?:\w+_PROJECT_DIR|PWD|workspaceFolder)(?::-[^}]*)?\}|\$(?:\w+_PROJECT_DIR|PWD)\b"
    r"|\$\(git rev-parse --show-toplevel\)|\$\(pwd\)"
)
_HOME = re.compile(r"\$\{HOME\}|\$HOME\b|(?<![^\s\"'])~(?=/)")
# Stand-ins for the two folders while a command is split into words, since their paths may hold spaces or quotes.
_PROJECT_MARK = "\ue000"
_HOME_MARK = "\ue001"
# After one of these, the program is still to come.
_LAUNCHER = re.compile(
    r"(?:ba|z|da|k|fi|pw)?sh|powershell|python[\d.]*|node|deno|bunx?|tsx|ts-node|ruby|perl|php|uvx?|poetry|pipenv|npx"
    r"|pnpm|yarn|go|run|exec|env|source|\.|command|timeout|nice|nohup|time|if|then|else|do|!|\{|\d+s?"
)
_SHELL_FLAG_FOR_A_COMMAND = re.compile(r"-[a-z]*c")


def scripts_named_in(value: Any, settings_file: Path, places: AgentPlaces) -> set[Path]:
    """The files that a setting's commands may run. Not those that they only work on, such as a file to lint."""
    scripts: set[Path] = set()
    for command, folder in _commands(value):
        marked = _HOME.sub(_HOME_MARK, _PROJECT.sub(_PROJECT_MARK, command))
        for word in _programs(marked, folder):
            path = word.replace(_PROJECT_MARK, str(places.root)).replace(_HOME_MARK, places.folders["home"])
            # Agents differ in which of the two a hook starts in.
            scripts.update(Path(os.path.normpath(start / path)) for start in (places.root, settings_file.parent))
    return scripts


def _commands(value: Any) -> Iterator[tuple[str, str]]:
    """Each command, with the folder that it says it starts in."""
    if isinstance(value, str):
        yield value, ""
    if not isinstance(value, dict):
        return
    arguments = value.get("args")
    tail = shlex.join(map(str, arguments)) if isinstance(arguments, list) else ""
    for key in _COMMAND_KEYS:
        for command, folder in _commands(value.get(key)):
            yield f"{command} {tail}", folder or str(value.get("cwd", ""))


def _programs(command: str, folder: str) -> Iterator[str]:
    """The words of a shell command that name a program, or the script of an interpreter."""
    expects_program = True
    previous = ""
    for word in _words(command):
        if not word.strip(";&|()"):
            expects_program = True
        elif previous == "cd":
            folder = _from_folder(folder, word)
        elif expects_program and _SHELL_FLAG_FOR_A_COMMAND.fullmatch(previous):
            yield from _programs(word, folder)
            expects_program = False
        elif expects_program and not re.match(r"-|\w+=", word):
            yield _from_folder(folder, word)
            expects_program = _LAUNCHER.fullmatch(os.path.basename(word)) is not None
        previous = word


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:  # an unclosed quote
        return command.split()


def _from_folder(folder: str, path: str) -> str:
    return path if path.startswith((_PROJECT_MARK, _HOME_MARK)) else os.path.join(folder, path)
