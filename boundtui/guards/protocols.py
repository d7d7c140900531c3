"""How each agent calls a hook, and which files a tool call would touch."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from boundtui.errors import BoundError

Use = Literal["read", "write", "remove"]
Reader = Callable[[Mapping[str, Any], str], Iterable["FileAccess"]]  # from a tool's input and the agent's folder


class FileAccess(NamedTuple):
    use: Use
    path: str  # as the agent spelled it


class AgentProtocol(NamedTuple):
    name: str
    title: str
    settings: str  # the file that `install` writes, from the repository's root
    other_settings: tuple[str, ...]  # these can turn a hook off too
    before_tool: str  # the names of its events
    at_end: str
    tools: Mapping[str, Reader]
    ticks_per_second: int = 1  # the unit of a timeout
    project_variable: str = ""
    own_files: str = "(?!)"  # a regex for where it keeps plans and memory, from the home folder
    to_enable: str = ""

    def groups(self, command: str) -> dict[str, dict[str, Any]]:
        """The guard's entries for the agent's settings, by event."""

        def hooks(command: str, seconds: int) -> list[dict[str, Any]]:
            return [{"type": "command", "command": command, "timeout": seconds * self.ticks_per_second}]

        # A missing interpreter exits 127, which lets an edit through. At the end, to refuse for that would never stop.
        return {
            self.before_tool: {"matcher": "|".join(self.tools), "hooks": hooks(f"{command} || exit 2", 30)},
            self.at_end: {"hooks": hooks(command, 120)},
        }


class UnreadableCall(BoundError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"The hook's input {problem}.", "The agent's hook format may have changed: upgrade boundtui.")


def _named(use: Use, *keys: str) -> Reader:
    def read(given: Mapping[str, Any], cwd: str) -> list[FileAccess]:
        paths = [given[key] for key in keys if key in given]
        if not paths or not all(isinstance(path, str) and path for path in paths):
            raise UnreadableCall(f"has no path in {keys[0]}")
        return [FileAccess(use, path) for path in paths]

    return read


def _searched(given: Mapping[str, Any], cwd: str) -> list[FileAccess]:
    """A search of one file is a read. Which files a search of a folder will show cannot be known beforehand."""
    path = given.get("path")
    is_file = isinstance(path, str) and os.path.isfile(os.path.join(cwd, os.path.expanduser(path)))
    return [FileAccess("read", str(path))] if is_file else []


def _globbed(given: Mapping[str, Any], cwd: str) -> Iterator[FileAccess]:
    import glob

    lists = [given[key] for key in ("include", "paths") if key in given]
    if not lists or not all(isinstance(some, list) and all(isinstance(one, str) for one in some) for some in lists):
        raise UnreadableCall("has no list of paths in include")
    for pattern in (one for some in lists for one in some):
        if os.path.lexists(os.path.join(cwd, pattern)):
            pattern = glob.escape(pattern) + ("/**" if os.path.isdir(os.path.join(cwd, pattern)) else "")
        for plain in _without_braces(pattern):
            for path in glob.iglob(plain, root_dir=cwd, recursive=True, include_hidden=True):
                if os.path.isfile(os.path.join(cwd, path)) and ".git" not in path.split(os.sep):
                    yield FileAccess("read", path)


def _without_braces(pattern: str) -> list[str]:
    """Python's glob does not know `{a,b}`."""
    if pattern.count("{") > 4:  # the choices multiply
        raise UnreadableCall("has a pattern with more than four {a,b} groups")
    group = re.search(r"\{([^{}]*,[^{}]*)\}", pattern)
    if not group:
        return [pattern]
    start, end = pattern[: group.start()], pattern[group.end() :]
    return [plain for choice in group[1].split(",") for plain in _without_braces(start + choice + end)]


_PATCH_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.DOTALL)


def _patched(given: Mapping[str, Any], cwd: str) -> list[FileAccess]:
    """Codex takes a header with any padding around it, so this does too."""
    patch = given.get("command")
    found: list[FileAccess] = []
    for line in patch.split("\n") if isinstance(patch, str) else ():
        if header := _PATCH_HEADER.fullmatch(line.strip()):
            if header[1] == "Move to" and found:
                found[-1] = found[-1]._replace(use="remove")
            found.append(FileAccess("remove" if header[1] == "Delete File" else "write", header[2]))
    if not found:
        raise UnreadableCall("holds no patch that names a file")
    return found


_WRITES, _READS = _named("write", "file_path"), _named("read", "file_path")
_AGENTS = (
    AgentProtocol(
        "claude",
        "Claude Code",
        settings=".claude/settings.local.json",
        other_settings=(".claude/settings.json",),
        before_tool="PreToolUse",
        at_end="Stop",
        tools={
            "Edit": _WRITES,
            "MultiEdit": _WRITES,
            "Write": _WRITES,
            "NotebookEdit": _named("write", "notebook_path"),
            "Read": _READS,
            "Grep": _searched,
        },
        project_variable="CLAUDE_PROJECT_DIR",
        own_files=r"\.claude/(plans|projects/[^/]+/memory)/",
        to_enable="Put that file in .gitignore: Claude Code saves your permission choices there, which would be a "
        "leak. Then start Claude Code afresh; /hooks lists the guard.",
    ),
    AgentProtocol(
        "codex",
        "Codex",
        settings=".codex/hooks.json",
        other_settings=(".codex/config.toml",),
        before_tool="PreToolUse",
        at_end="Stop",
        tools={"apply_patch": _patched},
        to_enable="Codex skips the guard until you trust the project, and both hooks in /hooks.",
    ),
    AgentProtocol(
        "gemini",
        "Gemini CLI",
        settings=".gemini/settings.json",
        other_settings=(),
        before_tool="BeforeTool",
        at_end="AfterAgent",
        tools={"write_file": _WRITES, "replace": _WRITES, "read_file": _READS, "read_many_files": _globbed},
        ticks_per_second=1000,
        project_variable="GEMINI_PROJECT_DIR",
        own_files=r"\.gemini/tmp/",
        to_enable="Start Gemini CLI afresh; /hooks lists the guard.",
    ),
)
AGENTS = {agent.name: agent for agent in _AGENTS}
