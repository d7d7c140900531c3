"""Which open session a path belongs to, found without running git."""

import os
from pathlib import Path
from typing import NamedTuple

from boundtui.verdict.seal import Seal, load_seal


class OpenSession(NamedTuple):
    root: Path
    seal: Seal


def worktrees_around(path: Path) -> list[Path]:
    """Innermost first. A submodule is part of what holds it; a linked worktree stands alone, wherever it lies."""
    roots = []
    for folder in (path, *path.parents):
        if os.path.lexists(folder / ".git"):
            roots.append(folder)
            if _is_linked(folder):
                break
    return roots


def session_around(path: Path) -> OpenSession | None:
    """`path` has its links resolved, and need not exist."""
    return next((OpenSession(root, seal) for root in worktrees_around(path) if (seal := load_seal(root))), None)


def _is_linked(root: Path) -> bool:
    if not (root / ".git").is_file():
        return False
    git_dir = os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return os.path.isfile(os.path.join(root, git_dir, "commondir"))
