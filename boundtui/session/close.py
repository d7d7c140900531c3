"""Ending a session."""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.session.last_session import load_last_session, record_last_session
from boundtui.session.own_work import rescue_own_work
from boundtui.storage.files import writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verdict.seal import DamagedSeal, load_seal, seal_file, store_folder


@dataclass(frozen=True)
class ClosedSession:
    """The last review of a session, and what to tell the user of what its seal held."""

    review: Review | None  # None when the seal was damaged
    notes: list[str]


def close(repo: Repo) -> ClosedSession:
    """Record the verdict and remove the seal. No file in the worktree is changed."""
    with worktree_lock(repo.root, "session", "declaring or closing"):
        try:
            seal = load_seal(repo.root)
            if seal is None:
                raise BoundError("No session is open in this worktree.", "Open one with `boundtui declare`.")
            review = judge(repo, Request())
        except DamagedSeal:
            folder = _set_seal_aside(repo)
            note = f"The seal was damaged, so the session ends with no verdict. It is kept in {folder}."
            return ClosedSession(None, [note])
        load_last_session(repo)  # raises for a record that cannot be read, which must not be overwritten
        notes = rescue_own_work(review, _new_kept_folder(repo))
        record_last_session(review)
        with writing_state():
            seal_file(repo.root).unlink()
        shutil.rmtree(store_folder(repo.root, seal.id), ignore_errors=True)
    return ClosedSession(review, notes)


def _set_seal_aside(repo: Repo) -> Path:
    """Move a damaged seal and its store to a new folder, and return that."""
    folder = _new_kept_folder(repo)
    file = seal_file(repo.root)
    with writing_state():
        folder.mkdir(parents=True)
        for part in (*file.parent.glob("seal-*"), file):
            part.rename(folder / part.name)
    return folder


def _new_kept_folder(repo: Repo) -> Path:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    return worktree_folder(repo.root) / "kept" / name
