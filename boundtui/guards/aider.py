"""The sets as aider's arguments. aider has no hooks, and takes files, not patterns."""

import os
import shlex
from pathlib import Path
from typing import Literal, NamedTuple

from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.worktree.untracked import WatchList
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.text import visible
from boundtui.verdict.review import TrustedSets

_Flag = Literal["--file", "--read"]


class AiderArguments(NamedTuple):
    """One line for a shell, and the files left out of it because a terminal would not show their names."""

    line: str
    left_out: list[str]


def aider_arguments(repo: Repo, trusted: TrustedSets, folder: Path, *, planned: bool = True) -> AiderArguments:
    """The arguments for an aider that is started in `folder`. It creates each `planned` file at once, empty."""
    bounds = trusted.sets.bounds(trusted.path)
    words: dict[_Flag, list[str]] = {"--file": [], "--read": []}
    left_out = []
    for path in _candidate_paths(repo, bounds):
        flag = _flag_for(bounds, path)
        if flag is None or not _stays_in_bounds(repo.root, bounds, path, flag):
            continue
        if not planned and not (repo.root / path).exists():
            continue
        if visible(path) != path:
            left_out.append(path)
            continue
        name = os.path.relpath(repo.root / path, folder)
        if name.startswith("-"):
            name = f"./{name}"
        words[flag] += [flag, name]
    return AiderArguments(shlex.join(words["--file"] + words["--read"]), left_out)


def _candidate_paths(repo: Repo, bounds: Bounds) -> list[str]:
    """The files that git sees, and those that an entry names: an ignored one, or one that is yet to be written."""
    start = snapshot(repo, WatchList())
    paths = {normalise_path(path): path for path in start.paths(Tree(repo, start.tree))}
    for entry in (*bounds.write.literals(), *bounds.companions.literals()):
        file = repo.root / entry.path
        if not entry.folder and (file.is_file() or not file.exists()):
            paths.setdefault(entry.path, entry.path)
    for entry in bounds.read.literals():
        if not entry.folder and (repo.root / entry.path).is_file():
            paths.setdefault(entry.path, entry.path)
    return sorted(paths.values())


def _flag_for(bounds: Bounds, path: str) -> _Flag | None:
    """aider sends every file whole, so of the frozen ones it gets only the scoring tests and those named in `read`."""
    if bounds.is_writable(path) or _is_named_as_growing(bounds, path):
        return "--file"
    set_name = bounds.set_of(path)
    if set_name == "read":
        return "--read"
    if set_name == "frozen" and (bounds.scores(path) or bounds.read.holder(normalise_path(path))):
        return "--read"
    return None


def _is_named_as_growing(bounds: Bounds, path: str) -> bool:
    if not bounds.may_gain_tests(path):
        return False
    named = [*bounds.new_tests.literals(), *bounds.extend_tests.literals()]
    return any(entry.path == normalise_path(path) for entry in named)


def _stays_in_bounds(root: Path, bounds: Bounds, path: str, flag: _Flag) -> bool:
    """A link or a submodule would hand over whatever lies behind it."""
    target = Path(os.path.realpath(root / path))
    if target == root / path:
        return not target.is_dir()
    if not target.is_file() or not target.is_relative_to(root):
        return False
    return _flag_for(bounds, target.relative_to(root).as_posix()) == flag
