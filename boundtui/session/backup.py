"""Replacing files and index entries so that it can be undone, even after a kill or a restart.

A backup is a folder that holds a copy of all that is replaced, each named by its blob id, and a record of them.
The copies are written first, then the record, and only then is anything of the user's touched. So a folder with a
record is a whole backup, and one without is a restore that never began, or that was undone.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, blob_id, read_blobs
from boundtui.repo.worktree.editing import index_entries, index_obstacles, put_file, remove_file, stage
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.repo.writing import write_blob
from boundtui.session.backup_record import BACKUP_FORMAT, BackupRecord, SavedPath
from boundtui.storage.files import naming, remedy_for, write_state, writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.storage.temp_files import remove_leftover_temp_files
from boundtui.text import some

_RECORD = "backup.json"
_UNDONE_RECORD = "undone.json"


class FileContent(NamedTuple):
    """A file's bytes and permissions, or a symlink's target."""

    data: bytes
    permissions: int | None  # None for a symlink


# What to write at each path. None removes the file, or the index entry.
NewFiles = Mapping[str, FileContent | None]
NewIndexEntries = Mapping[str, TreeEntry | None]


@dataclass(frozen=True)
class Backup:
    """One restore that can be undone."""

    folder: Path
    time: float
    saved: dict[str, SavedPath]

    @property
    def paths(self) -> list[str]:
        return sorted(self.saved)


def replace_with_backup(repo: Repo, files: NewFiles, staged: NewIndexEntries) -> Backup:
    """Back up what is at these paths, then replace it."""
    with worktree_lock(repo.root, "restore", "restoring"):
        _require_room_in_index(repo, staged)
        backup = _make_backup(repo, files, staged)
        _require_no_edit_during_backup(repo, backup)
        _write_to_worktree(repo, files, staged)
    return backup


def last_backup(repo: Repo) -> Backup | None:
    """The newest backup that has not been undone."""
    newest = max(_backups_folder(repo).glob(f"*/{_RECORD}"), default=None)
    if newest is None:
        return None
    record = BACKUP_FORMAT.require(newest)
    return Backup(newest.parent, record.time, record.saved)


def undo(repo: Repo, backup: Backup) -> None:
    """Bring back what a restore replaced, even if that restore, or an earlier undo, was cut short.

    It changes nothing if that would overwrite newer work, or if a copy is damaged.
    """
    with worktree_lock(repo.root, "restore", "restoring"):
        remove_leftover_temp_files(repo.root)
        staged = {path: saved.staged_before for path, saved in backup.saved.items() if saved.changes_index}
        _require_no_newer_work(repo, backup, staged)
        files = _files_before(repo, backup)
        _return_blobs_to_git(repo, backup, staged)
        _write_to_worktree(repo, files, staged)
        _set_exact_permissions(repo, files)
        with writing_state():
            (backup.folder / _RECORD).rename(backup.folder / _UNDONE_RECORD)


def find_obstacle(root: Path, path: str, removed: set[str]) -> str | None:
    """A file or symlink that stands where `path` must go, and is not among those about to be `removed`."""
    for blocker in _blockers(root, path):
        if blocker not in removed:
            return blocker
    return None


# Making a backup


def _backups_folder(repo: Repo) -> Path:
    return worktree_folder(repo.root) / "backups"


def _require_room_in_index(repo: Repo, staged: NewIndexEntries) -> None:
    """The plan has seen to this, but something may have been staged since the preview."""
    if obstacles := sorted(set(index_obstacles(repo, staged).values())):
        raise BoundError(
            f"Nothing was restored: {some(obstacles)} is staged, and in the way.", "Unstage that, then try again."
        )


def _make_backup(repo: Repo, files: NewFiles, staged: NewIndexEntries) -> Backup:
    folder = _backups_folder(repo) / f"{time.time_ns():020}"  # padded, so that names sort by age
    try:
        return _fill_backup(repo, folder, files, staged)
    except BoundError as error:
        shutil.rmtree(folder, ignore_errors=True)  # half a backup is of no use, and may be what fills the disk
        raise BoundError(f"Nothing was restored. {error.message}", error.remedy) from error


def _fill_backup(repo: Repo, folder: Path, files: NewFiles, staged: NewIndexEntries) -> Backup:
    paths = {*files, *staged}
    index = index_entries(repo, paths)

    # Once a blob is out of the index, `git gc` may drop it.
    leaving_index = [index[path].id for path in staged if path in index]
    for blob in read_blobs(repo, leaving_index).values():
        _save_copy(repo, folder, blob)

    saved = {}
    for path in sorted(paths):
        before = _read_from_disk(repo, path)
        after = files.get(path, before)
        if before is not None:
            _save_copy(repo, folder, before.data)
        saved[path] = SavedPath(
            file_before=_id_of(repo, before),
            permissions_before=before.permissions if before else None,
            file_after=_id_of(repo, after),
            staged_before=index.get(path),
            staged_after=staged.get(path, index.get(path)),
        )

    record = BackupRecord(time.time(), saved)
    BACKUP_FORMAT.save(folder / _RECORD, record)
    return Backup(folder, record.time, record.saved)


def _save_copy(repo: Repo, folder: Path, data: bytes) -> None:
    write_state(folder / blob_id(repo, data), data)


def _require_no_edit_during_backup(repo: Repo, backup: Backup) -> None:
    """An edit made after a file was copied would be lost. The backup is then withdrawn."""
    edited = [path for path, saved in backup.saved.items() if _id_on_disk(repo, path) != saved.file_before]
    if edited:
        (backup.folder / _RECORD).unlink()
        raise BoundError(f"Nothing was restored: {some(edited)} changed just now.", "Stop the agent, then try again.")


# Undoing


def _require_no_newer_work(repo: Repo, backup: Backup, staged: NewIndexEntries) -> None:
    index = index_entries(repo, set(backup.saved))
    removed = {path for path, saved in backup.saved.items() if saved.file_before is None}
    newer = list(index_obstacles(repo, staged).values())
    for path, saved in backup.saved.items():
        if _has_changed_since(repo, path, saved, index.get(path)):
            newer.append(path)
        if path not in removed and find_obstacle(repo.root, path, removed):
            newer.append(path)
    if newer:
        raise BoundError(
            f"Nothing was undone: {some(sorted(set(newer)))} changed since the restore.",
            f"Move that work aside first, or take the copies from {backup.folder} by hand: "
            f'in {_RECORD} there, "file" names the copy of each path, and "staged" that of its index entry.',
        )


def _has_changed_since(repo: Repo, path: str, saved: SavedPath, staged_now: TreeEntry | None) -> bool:
    """Either side of the restore counts as unchanged, since a restore or an undo may have stopped part-way."""
    if _id_on_disk(repo, path) not in (saved.file_before, saved.file_after):
        return True
    return saved.changes_index and staged_now not in (saved.staged_before, saved.staged_after)


def _files_before(repo: Repo, backup: Backup) -> NewFiles:
    files: dict[str, FileContent | None] = {}
    for path, saved in backup.saved.items():
        if saved.file_before is None:
            files[path] = None
        else:
            files[path] = FileContent(_read_copy(repo, backup, saved.file_before), saved.permissions_before)
    return files


def _return_blobs_to_git(repo: Repo, backup: Backup, staged: NewIndexEntries) -> None:
    """Git may have dropped them while they were out of the index."""
    for entry in staged.values():
        if entry is not None and (backup.folder / entry.id).exists():
            write_blob(repo, _read_copy(repo, backup, entry.id))


def _read_copy(repo: Repo, backup: Backup, copy_id: str) -> bytes:
    file = backup.folder / copy_id
    if file.is_file():
        data = file.read_bytes()
        if blob_id(repo, data) == copy_id:
            return data
    raise BoundError(f"Nothing was undone: the copy {file} is damaged.", "Take the other copies there by hand.")


def _set_exact_permissions(repo: Repo, files: NewFiles) -> None:
    """The umask may have taken some away as the files were written."""
    for path, content in files.items():
        if content is not None and content.permissions is not None:
            os.chmod(repo.root / path, content.permissions)


# Reading and writing the worktree


def _read_from_disk(repo: Repo, path: str) -> FileContent | None:
    """None where there is nothing, or a folder."""
    status = stat_paths(repo.root, [path]).get(path)
    if status is None or stat.S_ISDIR(status.st_mode):
        return None
    permissions = None if stat.S_ISLNK(status.st_mode) else stat.S_IMODE(status.st_mode)
    return FileContent(read_file(repo.root, path), permissions)


def _id_of(repo: Repo, content: FileContent | None) -> str | None:
    return None if content is None else blob_id(repo, content.data)


def _id_on_disk(repo: Repo, path: str) -> str | None:
    return _id_of(repo, _read_from_disk(repo, path))


def _blockers(root: Path, path: str) -> Iterator[str]:
    """The file or symlink that stands in place of a folder above `path`; or else all that is in a folder at `path`."""
    for parent in reversed(Path(path).parents[:-1]):  # outermost first, without the root
        if os.path.lexists(root / parent) and not stat.S_ISDIR(os.lstat(root / parent).st_mode):
            yield parent.as_posix()
            return
    if os.path.islink(root / path):
        return
    for folder, subfolders, names in os.walk(root / path):
        links_to_folders = [name for name in subfolders if os.path.islink(Path(folder, name))]
        for name in names + links_to_folders:
            yield Path(folder, name).relative_to(root).as_posix()


def _write_to_worktree(repo: Repo, files: NewFiles, staged: NewIndexEntries) -> None:
    """Removals go before writes, since a removed file may stand in the way of a written one."""
    stage(repo, staged)
    removals_first = sorted(files, key=lambda path: files[path] is not None)
    try:
        for path in removals_first:
            with naming(path):
                _write_path(repo, path, files[path])
    except OSError as error:
        raise BoundError(
            f"Stopped part-way, at {error.filename}: {error.strerror}.",
            f"The backup is whole. {remedy_for(error, 'Fix that.')} Then undo.",
        ) from error


def _write_path(repo: Repo, path: str, content: FileContent | None) -> None:
    if _read_from_disk(repo, path) == content:
        return  # so that an undo needs no room for what a full disk kept the restore from replacing
    if content is None:
        remove_file(repo.root, path)
    else:
        put_file(repo.root, path, content.data, content.permissions)
