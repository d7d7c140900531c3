"""Which files a tool call would touch, read from the tool's input."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from boundtui.errors import BoundError

Operation = Literal["read", "write", "remove"]

_MOST_BRACE_GROUPS = 4  # their choices multiply
_PATCH_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.DOTALL)


class FileAccess(NamedTuple):
    """One thing that a tool would do to one file."""

    operation: Operation
    path: str  # as the agent spelled it


# From a tool's input and the agent's working directory.
InputReader = Callable[[Mapping[str, Any], str], Iterable[FileAccess]]


class UnreadableCall(BoundError):
    """The agent sent something other than the documented shape."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"The hook's input {problem}.", "The agent's hook format may have changed: upgrade boundtui.")


def file_named_by(key: str, operation: Operation) -> InputReader:
    """The reader for a tool that names its one file under `key`."""

    def read(tool_input: Mapping[str, Any], cwd: str) -> list[FileAccess]:
        path = tool_input.get(key)
        if not isinstance(path, str) or not path:
            raise UnreadableCall(f"has no path in {key}")
        return [FileAccess(operation, path)]

    return read


def searched_file(tool_input: Mapping[str, Any], cwd: str) -> list[FileAccess]:
    """A search of one file is a read. Which files a search of a folder will show cannot be known beforehand."""
    path = tool_input.get("path")
    if isinstance(path, str) and os.path.isfile(os.path.join(cwd, os.path.expanduser(path))):
        return [FileAccess("read", path)]
    return []


def globbed_files(tool_input: Mapping[str, Any], cwd: str) -> Iterator[FileAccess]:
    """The files of a tool that reads by a list of patterns."""
    for pattern in _patterns_in(tool_input):
        for path in _files_matching(pattern, cwd):
            yield FileAccess("read", path)


def _patterns_in(tool_input: Mapping[str, Any]) -> list[str]:
    lists = [tool_input[key] for key in ("include", "paths") if key in tool_input]
    if not lists or not all(map(_is_list_of_strings, lists)):
        raise UnreadableCall("has no list of paths in include")
    patterns = []
    for listed in lists:
        patterns += listed
    return patterns


def _is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _files_matching(pattern: str, cwd: str) -> Iterator[str]:
    """A pattern that names a file or folder is taken literally."""
    import glob  # here, since most calls have no pattern

    literal = os.path.join(cwd, pattern)
    if os.path.isdir(literal):
        pattern = glob.escape(pattern) + "/**"
    elif os.path.lexists(literal):
        pattern = glob.escape(pattern)
    for expanded in _expand_braces(pattern):
        for path in glob.iglob(expanded, root_dir=cwd, recursive=True, include_hidden=True):
            if os.path.isfile(os.path.join(cwd, path)) and ".git" not in path.split(os.sep):
                yield path


def _expand_braces(pattern: str) -> list[str]:
    """Python's glob does not know `{a,b}`."""
    if pattern.count("{") > _MOST_BRACE_GROUPS:
        raise UnreadableCall("has a pattern with more than four {a,b} groups")
    group = re.search(r"\{([^{}]*,[^{}]*)\}", pattern)
    if not group:
        return [pattern]
    expanded = []
    for choice in group[1].split(","):
        expanded += _expand_braces(pattern[: group.start()] + choice + pattern[group.end() :])
    return expanded


def patched_files(tool_input: Mapping[str, Any], cwd: str) -> list[FileAccess]:
    """The files of a patch in Codex's format."""
    patch = tool_input.get("command")
    lines = patch.split("\n") if isinstance(patch, str) else []
    accesses: list[FileAccess] = []
    for line in lines:
        header = _PATCH_HEADER.fullmatch(line.strip())  # Codex takes a header with any whitespace around it
        if not header:
            continue
        action, path = header.groups()
        if action == "Move to" and accesses:  # the header before it names the file that moves
            accesses[-1] = FileAccess("remove", accesses[-1].path)
        accesses.append(FileAccess("remove" if action == "Delete File" else "write", path))
    if not accesses:
        raise UnreadableCall("holds no patch that names a file")
    return accesses
