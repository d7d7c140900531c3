"""Ending a session, and remembering its leaks so that the next seal cannot absorb them."""

import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boundtui.errors import BoundError
from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry
from boundtui.repo.worktree.files import FileIdentity, same_file
from boundtui.repo.worktree.untracked import WatchList
from boundtui.storage.files import write_state, writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verdict.seal import DamagedSeal, load_seal, seal_file, store_folder

VERSION = 1


@dataclass(frozen=True)
class ClosedSession:
    review: Review | None  # None when the seal was damaged
    kept: Path | None  # the damaged seal; or the user's uncommitted files as sealed, where the session changed them


def close(repo: Repo) -> ClosedSession:
    with worktree_lock(repo.root, "session", "declaring or closing"):
        file = seal_file(repo.root)
        kept = file.parent / "kept" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        try:
            seal = load_seal(repo.root)
            if seal is None:
                raise BoundError("No session is open in this worktree.", "Open one with `boundtui declare`.")
            review = judge(repo, Request())
        except DamagedSeal:
            with writing_state():
                kept.mkdir(parents=True)
                for part in (*file.parent.glob("seal-*"), file):
                    part.rename(kept / part.name)
            return ClosedSession(None, kept)
        for change in review.changes:  # the seal may hold the only copy of the user's own edit
            if (data := review.contents.kept(change.path)) is not None:
                write_state(kept / change.path, data)
        leaks = {
            change.path: {"before": change.difference.before, "after": change.difference.after}
            for change in review.leaks
        }
        _save(repo, {"time": time.time(), "ticket": review.ticket, "verdict": review.verdict, "leaks": leaks})
        with writing_state():
            file.unlink()
        shutil.rmtree(store_folder(repo.root, seal.id), ignore_errors=True)
    return ClosedSession(review, kept if kept.exists() else None)


def lingering_leaks(repo: Repo) -> list[str]:
    """Recorded leaks that are neither put back nor committed."""
    leaks = _load(repo).get("leaks", {})
    if not leaks:
        return []
    start = snapshot(repo, WatchList(frozenset(leaks)))
    lingering = []
    for path, leak in leaks.items():
        before, after = (entry and TreeEntry(*entry) for entry in (leak["before"], leak["after"]))
        now = start.earlier.get(path)
        if now is None:  # as HEAD has it; but HEAD never had an untracked file, whose removal cannot be committed
            continue
        if path in start.ignored:  # it cannot be committed, and no copy was kept: any edit since is the person's word
            still = same_file(now.file, FileIdentity.of(after))
        else:
            on_disk = not (
                same_file(now.file, FileIdentity.of(before)) or same_file(now.file, FileIdentity.of(now.head))
            )
            still = on_disk or now.staged not in (now.head, before)
        if still:
            lingering.append(path)
    return lingering


def forget_leaks(repo: Repo) -> None:
    record = _load(repo)
    if record.get("leaks"):
        _save(repo, record | {"leaks": {}})


def _file(repo: Repo) -> Path:
    return worktree_folder(repo.root) / "closed.json"


def _save(repo: Repo, record: dict[str, Any]) -> None:
    write_state(_file(repo), json.dumps({"version": VERSION} | record, indent=1).encode())


def _load(repo: Repo) -> dict[str, Any]:
    if not os.path.exists(_file(repo)):
        return {}
    try:
        record: dict[str, Any] = json.loads(_file(repo).read_bytes())
        if record["version"] == VERSION and isinstance(record["leaks"], dict):
            return record
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise BoundError(
        f"The record of the last session ({_file(repo)}) is damaged, or from a newer boundtui.",
        "Upgrade boundtui; or check `git status` for that session's leaks, then delete the record.",
    )
