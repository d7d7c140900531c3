"""Which open session a path belongs to. A sealed one is found without running git."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.guards.ticket_memo import sets_of_signed_ticket
from boundtui.sets.bounds import Bounds
from boundtui.storage.locations import git_folder_of
from boundtui.verdict.seal import Seal, load_seal


class OpenSession(NamedTuple):
    """A worktree that is sealed, or has the branch of a signed ticket checked out."""

    root: Path
    sets: dict[str, Any]  # as plain JSON, with the team's merged in
    seal: Seal | None = None

    def bounds(self) -> Bounds:
        return self.seal.bounds() if self.seal else Bounds(self.sets)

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
        if session := session_at(root):
            return session
    return None


def session_at(root: Path) -> OpenSession | None:
    if seal := load_seal(root):
        return OpenSession(root, seal.sets, seal)
    if sets := sets_of_signed_ticket(root, git_folder_of(root)):
        return OpenSession(root, sets)
    return None


def _is_linked_worktree(root: Path) -> bool:
    """A submodule has a `.git` file too, but only a linked worktree's git folder has a `commondir`."""
    return (root / ".git").is_file() and os.path.isfile(git_folder_of(root) / "commondir")
