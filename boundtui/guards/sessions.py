"""Which open session a path belongs to, found without running git."""

import os
from pathlib import Path
from typing import NamedTuple

from boundtui.verdict.seal import Seal, load_seal


class OpenSession(NamedTuple):
    """A sealed worktree."""

    root: Path
    seal: Seal

    def relative(self, file: Path) -> str:
        """A file's path from the repository root."""
        return file.relative_to(self.root).as_posix()


def worktrees_around(path: Path) -> list[Path]:
    """The roots of the worktrees that hold a path, innermost first.

    A submodule is part of the worktree that holds it. A linked worktree stands alone, wherever it lies.
    """
    roots = []
    for folder in (path, *path.parents):
        if os.path.lexists(folder / ".git"):
            roots.append(folder)
            if _is_linked_worktree(folder):
                break
    return roots


def session_around(path: Path) -> OpenSession | None:
    """The innermost open session that holds a path. The path has its links resolved, and need not exist."""
    for root in worktrees_around(path):
        if seal := load_seal(root):
            return OpenSession(root, seal)
    return None


def _is_linked_worktree(root: Path) -> bool:
    """A submodule has a `.git` file too, but only a linked worktree's git folder has a `commondir`."""
    if not (root / ".git").is_file():
        return False
    git_dir = os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return os.path.isfile(os.path.join(root, git_dir, "commondir"))
