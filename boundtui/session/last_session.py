"""The record of the last closed session. It remembers the leaks, so that the next seal cannot absorb them."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.changes.start import Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry
from boundtui.repo.worktree.files import FileIdentity, same_file
from boundtui.repo.worktree.untracked import WatchList
from boundtui.session.stored_entry import entry_from_json, entry_to_json
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat
from boundtui.verdict.review import Review


@dataclass(frozen=True)
class RecordedLeak:
    """A leaked path at the seal and at the close. None is no file."""

    before: TreeEntry | None
    after: TreeEntry | None


@dataclass(frozen=True)
class LastSession:
    """How the last session in a worktree ended."""

    time: float
    ticket: str
    verdict: str
    leaks: dict[str, RecordedLeak]


def _to_fields(session: LastSession) -> Fields:
    leaks = {
        path: {"before": entry_to_json(leak.before), "after": entry_to_json(leak.after)}
        for path, leak in session.leaks.items()
    }
    return {"time": session.time, "ticket": session.ticket, "verdict": session.verdict, "leaks": leaks}


def _from_fields(fields: Fields) -> LastSession:
    leaks = {
        path: RecordedLeak(before=entry_from_json(leak["before"]), after=entry_from_json(leak["after"]))
        for path, leak in fields["leaks"].items()
    }
    return LastSession(time=fields["time"], ticket=fields["ticket"], verdict=fields["verdict"], leaks=leaks)


_FORMAT = RecordFormat(
    title="The record of the last session",
    remedy="Check `git status` for that session's leaks, then delete the record.",
    to_fields=_to_fields,
    from_fields=_from_fields,
)


def load_last_session(repo: Repo) -> LastSession | None:
    return _FORMAT.load(_record_file(repo))


def record_last_session(review: Review) -> None:
    leaks = {leak.path: RecordedLeak(leak.difference.before, leak.difference.after) for leak in review.unsigned_leaks}
    session = LastSession(time=time.time(), ticket=review.ticket, verdict=review.verdict, leaks=leaks)
    _FORMAT.save(_record_file(review.repo), session)


def forget_leaks(repo: Repo) -> None:
    session = load_last_session(repo)
    if session and session.leaks:
        _FORMAT.save(_record_file(repo), replace(session, leaks={}))


def lingering_leaks(repo: Repo) -> list[str]:
    """The last session's leaks that are neither put back nor committed."""
    session = load_last_session(repo)
    if session is None or not session.leaks:
        return []
    now = snapshot(repo, WatchList(frozenset(session.leaks)))
    return [path for path, leak in session.leaks.items() if _lingers(path, leak, now)]


def _lingers(path: str, leak: RecordedLeak, now: Start) -> bool:
    layers = now.earlier.get(path)
    if layers is None:
        # The path is as HEAD has it. That includes an untracked file that was removed, which cannot be committed.
        return False
    if path in now.ignored:
        # It cannot be committed, and no copy was kept to put back. So any edit since is taken as the user's approval.
        return same_file(layers.file, FileIdentity.of(leak.after))
    accepted = (leak.before, layers.head)  # put back, or committed
    file_is_accepted = any(same_file(layers.file, FileIdentity.of(entry)) for entry in accepted)
    return not file_is_accepted or layers.staged not in accepted


def _record_file(repo: Repo) -> Path:
    return worktree_folder(repo.root) / "closed.json"
