"""Which files a tool call would touch, read from the tool's input."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from boundtui.errors import BoundError
from boundtui.guards.folders import FolderListing

Operation = Literal["read", "write", "remove", "search"]

_MOST_BRACE_GROUPS = 4  # their choices multiply
_PATCH_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.DOTALL)


class FileAccess(NamedTuple):
    """One thing that a tool would do to one file, or to search one folder."""

    operation: Operation
    path: str  # as the agent spelled it
    globs: tuple[str, ...] = ()  # of a search: the files that it is limited to


# From a tool's input and the agent's working directory.
InputReader = Callable[[Mapping[str, Any], str], Iterable[FileAccess]]


class UnreadableCall(BoundError):
    """The agent sent something other than the documented shape."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"The hook's input {problem}.", "The agent's hook format may have changed: upgrade boundtui.")


def file_named_by(operation: Operation, *keys: str) -> InputReader:
    """The reader for a tool that names its one file under any of `keys`."""

    def read(tool_input: Mapping[str, Any], cwd: str) -> list[FileAccess]:
        paths = [tool_input[key] for key in keys if key in tool_input]
        if not paths or not all(isinstance(path, str) and path for path in paths):
            raise UnreadableCall(f"has no path in {keys[0]}")
        if operation == "read":
            return [_read_or_search(path, cwd) for path in paths]
        return [FileAccess(operation, path) for path in paths]

    return read


def edited_files(tool_input: Mapping[str, Any], cwd: str) -> Iterable[FileAccess]:
    """Claude Code's `Edit`. Copilot CLI gives that name to its patch tool too, and to an editor that can also view."""
    if "file_path" not in tool_input and "path" not in tool_input:
        patch = tool_input.get("input") or tool_input.get("patch") or tool_input.get("command")
        if isinstance(patch, str):
            return patched_files({"command": patch}, cwd)
    only_views = tool_input.get("command") == "view" and "file_path" not in tool_input
    return file_named_by("read" if only_views else "write", "file_path", "path")(tool_input, cwd)


def replaced_files(tool_input: Mapping[str, Any], cwd: str) -> list[FileAccess]:
    """Gemini CLI's `replace`, which takes a relative path that leads nowhere for the end of a longer one."""
    [given] = file_named_by("write", "file_path")(tool_input, cwd)
    if os.path.isabs(given.path) or os.path.lexists(os.path.join(cwd, given.path)):
        return [given]
    found = [FileAccess("write", path) for path in FolderListing(cwd) if f"/{path}".endswith(f"/{given.path}")]
    may_create = not tool_input.get("old_string")
    return [given, *found] if may_create or not found else found


def searched_files(tool_input: Mapping[str, Any], cwd: str) -> list[FileAccess]:
    """A search of one file is a read. With no path, the working directory is searched."""
    globs = []
    for given in _strings_under(tool_input, "glob", "include_pattern", "include"):
        for word in given.split():
            if not word.startswith("!"):
                globs += _expand_braces(word)
    paths = _strings_under(tool_input, "path", "paths", "dir_path", "file_path") or ["."]
    return [_read_or_search(path, cwd, tuple(globs)) for path in paths]


def _read_or_search(path: str, cwd: str, globs: tuple[str, ...] = ()) -> FileAccess:
    if os.path.isdir(os.path.join(cwd, os.path.expanduser(path))):
        return FileAccess("search", path, globs)
    return FileAccess("read", path)


def _strings_under(tool_input: Mapping[str, Any], *keys: str) -> list[str]:
    """Each key may hold one string, or a list of them."""
    values: list[object] = []
    for key in keys:
        value = tool_input.get(key)
        values += value if isinstance(value, list) else [value]
    return [value for value in values if isinstance(value, str) and value]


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
