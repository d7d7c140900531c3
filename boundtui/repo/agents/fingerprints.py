"""Fingerprints of agents' settings and hook scripts. Only digests: a setting may hold a token."""

import hashlib
import json
import os
import shlex
import stat
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.repo.agents.places import AgentPlaces, Syntax, user_folders
from boundtui.repo.agents.scripts import scripts_named_in
from boundtui.repo.agents.settings import HOOKS, AgentSetting, watched_settings
from boundtui.repo.worktree.loadable import is_code
from boundtui.repo.worktree.untracked import counting_files_below

GUARD = "guard"
SCRIPT = "script"
DATA = "data"  # any other file in a hooks folder

_PREFIX = "agent:"
_FOLDER_PREFIX = "agent-folder:"
_GUARD_ARGUMENTS = ["-E", "-P", "-m", "boundtui", "hook"]
_LOG_SUFFIXES = (".log", ".jsonl", ".ndjson", ".lock", ".pid", ".tmp", ".md")
_MOST_BYTES = 2**26


class WatchedItem(NamedTuple):
    """One watched thing: a setting of a file, or a whole script."""

    name: str  # the setting's, or GUARD, SCRIPT or DATA
    kind: str  # see `settings.Kind`
    id: str  # tells it from the other settings of that name in the file
    path: str


class AgentSetup(NamedTuple):
    """All that is watched, as it is at one time."""

    digests: dict[WatchedItem, str]
    own_guards: set[WatchedItem]  # those of boundtui's guards that start the boundtui which is now running


def agent_fingerprints(root: Path) -> dict[str, str]:
    """What a seal stores. It names the user's folders too, since a later check may have another environment."""
    folders = user_folders()
    setup = read_setup(AgentPlaces(root, folders), ())
    stored = {_PREFIX + ":".join(item): digest for item, digest in setup.digests.items()}
    return stored | {_FOLDER_PREFIX + name: path for name, path in folders.items()}


def has_guard(stored: Mapping[str, str]) -> bool:
    """Whether boundtui's guard is among what `agent_fingerprints` stored."""
    return any(key.startswith(f"{_PREFIX}{GUARD}:") for key in stored)


def stored_setup(root: Path, stored: Mapping[str, str]) -> tuple[AgentPlaces, dict[WatchedItem, str]] | None:
    """What `agent_fingerprints` stored. None for a seal from before agents were watched."""
    folders = {key.removeprefix(_FOLDER_PREFIX): stored[key] for key in stored if key.startswith(_FOLDER_PREFIX)}
    if not folders:
        return None
    digests = {WatchedItem(*key.split(":", 4)[1:]): stored[key] for key in stored if key.startswith(_PREFIX)}
    return AgentPlaces(root, folders), digests


def read_setup(places: AgentPlaces, earlier: Collection[WatchedItem]) -> AgentSetup:
    """The scripts among `earlier` are read even if no hook names them any more."""
    setup = AgentSetup({}, set())
    settings_files = places.settings_files()
    named = {places.root / item.path for item in earlier if item.name == SCRIPT}
    for file, syntax in settings_files.items():
        named.update(_add_settings(setup, places, file, syntax, _read(file) or b""))

    in_folders = set(_files_in_hooks_folders(places)) - settings_files.keys()
    for file in named | in_folders:
        data = _read(file)
        # A compiled program that a hook names is a tool such as a linter, which the user upgrades.
        if data is None or (file not in in_folders and b"\0" in data[:80]):
            continue
        is_executable = bool(file.stat().st_mode & stat.S_IXUSR)
        _add_file(setup, places.name_of(file), data, is_executable=is_executable, is_named=file in named)
    return setup


def add_version(setup: AgentSetup, places: AgentPlaces, path: str, data: bytes, *, is_executable: bool) -> None:
    """Add one version of a settings file or of a file in a hooks folder, such as a committed one."""
    file = places.root / path
    if syntax := places.syntax_of(file):
        _add_settings(setup, places, file, syntax, data)
    elif any(map(file.is_relative_to, places.hooks_folders())):
        _add_file(setup, path, data, is_executable=is_executable, is_named=False)


def _add_file(setup: AgentSetup, path: str, data: bytes, *, is_executable: bool, is_named: bool) -> None:
    if is_named or is_executable or is_code(path) or data.startswith(b"#!"):
        item = WatchedItem(SCRIPT, "program", "", path)
    elif not path.endswith(_LOG_SUFFIXES):
        item = WatchedItem(DATA, "choice", "", path)
    else:
        return
    setup.digests[item] = hashlib.sha256(bytes([is_executable]) + data).hexdigest()


def _add_settings(setup: AgentSetup, places: AgentPlaces, file: Path, syntax: Syntax, data: bytes) -> set[Path]:
    """Add one file's settings, and return the scripts that they name."""
    scripts = set()
    for setting in watched_settings(data, syntax, places.root):
        digest = _digest(setting.value)
        if guard := _as_guard(setting):
            python, rest = guard
            item = WatchedItem(GUARD, setting.kind, _digest(rest), places.name_of(file))
            if _is_this_python(python) and item not in setup.digests:
                setup.own_guards.add(item)
            else:
                setup.own_guards.discard(item)
                digest = _digest([setup.digests[item], digest]) if item in setup.digests else digest
        else:
            item = WatchedItem(setting.name, setting.kind, digest, places.name_of(file))
            if setting.runs_scripts:
                scripts.update(scripts_named_in(setting.value, file, places))
        setup.digests[item] = digest
    return scripts


def _as_guard(setting: AgentSetting) -> tuple[str, Any] | None:
    """For a hook that is nothing but boundtui's guard: its interpreter, and all else about it."""
    hook = setting.value["hook"] if setting.name == HOOKS else None
    if not isinstance(hook, dict) or not isinstance(hook.get("command"), str):
        return None
    command = hook["command"].removesuffix(" || exit 2")
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    starts_the_guard = words[1:-1] == _GUARD_ARGUMENTS or words[:-1] == ["boundtui", "hook"]
    if not starts_the_guard or shlex.join(words) != command:
        return None
    return words[0], {**setting.value, "hook": {**hook, "command": words[-1]}}


def _is_this_python(path: str) -> bool:
    """The folder must be the same too: it chooses the virtualenv."""
    this = os.path.abspath(sys.executable)
    is_same_folder = os.path.realpath(os.path.dirname(path)) == os.path.realpath(os.path.dirname(this))
    return os.path.isabs(path) and is_same_folder and os.path.realpath(path) == os.path.realpath(this)


def _files_in_hooks_folders(places: AgentPlaces) -> Iterator[Path]:
    for folder in filter(os.path.isdir, places.hooks_folders()):
        yield from (folder / path for path in counting_files_below(folder, "") if path)


def _read(file: Path) -> bytes | None:
    """Through links, as an agent reads it. None for what is missing, unreadable or no regular file."""
    if not os.path.isfile(file):
        return None
    try:
        with file.open("rb") as stream:
            return stream.read(min(file.stat().st_size, _MOST_BYTES))
    except OSError:
        return None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
