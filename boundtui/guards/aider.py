"""The sets as aider's arguments. aider has no hooks, and takes files, not patterns."""

import os
import shlex
from pathlib import Path

from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.worktree.untracked import WatchList
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.text import visible
from boundtui.verdict.review import TrustedSets


def arguments(repo: Repo, trusted: TrustedSets, folder: Path) -> tuple[str, list[str]]:
    """One line for a shell in `folder`, and the files left out of it because a terminal would not show their names."""
    bounds = trusted.sets.bounds(trusted.path)
    start = snapshot(repo, WatchList())
    listed = {normalise_path(path): path for path in start.paths(Tree(repo, start.tree))}
    # A literal entry may name an ignored file, such as a log, or one that is yet to be written.
    for entries in (bounds.write, bounds.companions, bounds.read):
        for entry in entries.literals():
            file = repo.root / entry.path
            if not entry.folder and (file.is_file() or (entries is not bounds.read and not file.exists())):
                listed.setdefault(entry.path, entry.path)
    flags: dict[str, list[str]] = {"--file": [], "--read": []}
    unshown = []
    for path in sorted(listed.values()):
        flag = _flag(bounds, path)
        if not flag or not _stays_in_bounds(repo.root, bounds, path, flag):
            continue
        if visible(path) != path:
            unshown.append(path)
            continue
        name = os.path.relpath(repo.root / path, folder)
        flags[flag].append(f"./{name}" if name.startswith("-") else name)
    return shlex.join(word for flag, names in flags.items() for name in names for word in (flag, name)), unshown


def _flag(bounds: Bounds, path: str) -> str:
    """aider sends every file whole, so of the frozen ones it gets only the scoring tests and those named in `read`."""
    if bounds.is_writable(path):
        return "--file"
    if bounds.may_gain_tests(path) and any(entry.path == normalise_path(path) for entry in bounds.new_tests.literals()):
        return "--file"
    name = bounds.set_of(path)
    wanted = name == "read" or (name == "frozen" and (bounds.scores(path) or bounds.read.holder(normalise_path(path))))
    return "--read" if wanted else ""


def _stays_in_bounds(root: Path, bounds: Bounds, path: str, flag: str) -> bool:
    """A link or a submodule would hand over whatever lies behind it."""
    real = Path(os.path.realpath(root / path))
    if real == root / path:
        return not real.is_dir()
    return real.is_file() and real.is_relative_to(root) and _flag(bounds, real.relative_to(root).as_posix()) == flag
