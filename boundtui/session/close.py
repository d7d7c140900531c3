"""Ending a session."""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.session.last_session import load_last_session, record_last_session
from boundtui.storage.files import write_state, writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verdict.seal import DamagedSeal, load_seal, seal_file, store_folder


@dataclass(frozen=True)
class ClosedSession:
    """The last review of a session, and the folder of what was rescued from its seal."""

    review: Review | None  # None when the seal was damaged
    kept_folder: Path | None  # holds the damaged seal; or the user's uncommitted files, where the session changed them


def close(repo: Repo) -> ClosedSession:
    """Record the verdict and remove the seal. No file in the worktree is changed."""
    with worktree_lock(repo.root, "session", "declaring or closing"):
        try:
            seal = load_seal(repo.root)
            if seal is None:
                raise BoundError("No session is open in this worktree.", "Open one with `boundtui declare`.")
            review = judge(repo, Request())
        except DamagedSeal:
            return ClosedSession(review=None, kept_folder=_set_seal_aside(repo))
        load_last_session(repo)  # raises for a record that cannot be read, which must not be overwritten
        kept = _keep_uncommitted_work(review)
        record_last_session(review)
        with writing_state():
            seal_file(repo.root).unlink()
        shutil.rmtree(store_folder(repo.root, seal.id), ignore_errors=True)
    return ClosedSession(review, kept)


def _set_seal_aside(repo: Repo) -> Path:
    """Move a damaged seal and its store to a new folder, and return that."""
    folder = _new_kept_folder(repo)
    file = seal_file(repo.root)
    with writing_state():
        folder.mkdir(parents=True)
        for part in (*file.parent.glob("seal-*"), file):
            part.rename(folder / part.name)
    return folder


def _keep_uncommitted_work(review: Review) -> Path | None:
    """Copy out the user's own edits that the session changed: the seal may hold the only copy. None if no such edit."""
    folder = _new_kept_folder(review.repo)
    for change in review.changes:
        data = review.contents.kept(change.path)
        if data is not None:
            write_state(folder / change.path, data)
    return folder if folder.exists() else None


def _new_kept_folder(repo: Repo) -> Path:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    return worktree_folder(repo.root) / "kept" / name
