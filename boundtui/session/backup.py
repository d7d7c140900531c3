"""Replacing files and index entries so that it can be undone, even after a kill or a restart."""

import json
import os
import stat
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, blob_id, read_blobs
from boundtui.repo.worktree.editing import index_entries, put_file, remove_file, stage
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.repo.writing import write_blob
from boundtui.storage.files import write_state, writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.text import some

VERSION = 1


class FileContent(NamedTuple):
    data: bytes
    permissions: int | None  # None for a symlink


@dataclass(frozen=True)
class SavedPath:
    """One path. `file` and `staged` name copies in the backup's folder."""

    file: str | None
    permissions: int | None
    file_put: str | None  # what replaced it
    staged: TreeEntry | None
    staged_put: TreeEntry | None


@dataclass(frozen=True)
class Backup:
    folder: Path
    time: float
    saved: dict[str, SavedPath]

    @property
    def paths(self) -> list[str]:
        return sorted(self.saved)


def replace_with_backup(
    repo: Repo, files: Mapping[str, FileContent | None], staged: Mapping[str, TreeEntry | None]
) -> Backup:
    """Nothing is touched until every copy, and then the record of them, is on disk."""
    with worktree_lock(repo.root, "restore", "restoring"):
        folder = worktree_folder(repo.root) / "backups" / f"{time.time_ns():020}"

        def keep(data: bytes) -> str:
            write_state(folder / blob_id(repo, data), data)
            return blob_id(repo, data)

        paths = {*files, *staged}
        index = index_entries(repo, paths)
        for data in read_blobs(repo, [index[path].id for path in staged if path in index]).values():
            keep(data)  # once out of the index, `git gc` may drop it
        saved = {}
        for path in paths:
            old = _on_disk(repo, path)
            new = files.get(path, old)
            saved[path] = SavedPath(
                old and keep(old.data),
                old and old.permissions,
                new and blob_id(repo, new.data),
                index.get(path),
                staged.get(path, index.get(path)),
            )
        backup = Backup(folder, time.time(), saved)
        record = {"version": VERSION, "time": backup.time, "saved": {path: asdict(one) for path, one in saved.items()}}
        write_state(folder / "backup.json", json.dumps(record, indent=1).encode())
        if edited := [path for path, one in saved.items() if _id_on_disk(repo, path) != one.file]:
            (folder / "backup.json").unlink()
            raise BoundError(
                f"Nothing was restored: {some(edited)} changed just now.", "Stop the agent, then try again."
            )
        _apply(repo, files, staged)
    return backup


def last_backup(repo: Repo) -> Backup | None:
    """The newest one that has not been undone."""
    file = max((worktree_folder(repo.root) / "backups").glob("*/backup.json"), default=None)
    if file is None:
        return None
    try:
        record = json.loads(file.read_bytes())
        if record["version"] == VERSION:
            saved = {
                path: SavedPath(**one | {key: one[key] and TreeEntry(*one[key]) for key in ("staged", "staged_put")})
                for path, one in record["saved"].items()
            }
            return Backup(file.parent, record["time"], saved)
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise BoundError(
        f"The backup {file} is damaged, or from a newer boundtui.", "Upgrade boundtui, or copy its files back by hand."
    )


def undo(repo: Repo, backup: Backup) -> None:
    """Also finishes a restore, or an undo, that was cut short. It refuses to overwrite anything newer."""
    with worktree_lock(repo.root, "restore", "restoring"):
        index = index_entries(repo, set(backup.saved))
        newer = [
            path
            for path, one in backup.saved.items()
            if _id_on_disk(repo, path) not in (one.file, one.file_put)
            or (one.staged != one.staged_put and index.get(path) not in (one.staged, one.staged_put))
        ]
        removed = {path for path, one in backup.saved.items() if not one.file}
        newer += [path for path, one in backup.saved.items() if one.file and obstacle(repo.root, path, removed)]
        if newer:
            raise BoundError(
                f"Nothing was undone: {some(sorted(newer))} changed since the restore.",
                f"Move that work aside first, or take the copies from {backup.folder} by hand (see backup.json).",
            )
        files = {
            path: FileContent(_copy(repo, backup, one.file), one.permissions) if one.file else None
            for path, one in backup.saved.items()
        }
        staged = {path: one.staged for path, one in backup.saved.items() if one.staged != one.staged_put}
        for entry in staged.values():
            if entry and (backup.folder / entry.id).exists():
                write_blob(repo, _copy(repo, backup, entry.id))
        _apply(repo, files, staged)
        for path, file in files.items():
            if file and file.permissions is not None:
                os.chmod(repo.root / path, file.permissions)  # exactly, whatever the umask
        with writing_state():
            (backup.folder / "backup.json").rename(backup.folder / "undone.json")


def obstacle(root: Path, path: str, removed: set[str]) -> str | None:
    """What stands where a file must go, and is not about to be removed."""
    for parent in Path(path).parents[-2::-1]:
        if os.path.lexists(root / parent) and not stat.S_ISDIR(os.lstat(root / parent).st_mode):
            return None if parent.as_posix() in removed else parent.as_posix()
    if not os.path.islink(root / path):
        for folder, folders, names in os.walk(root / path):
            links = [name for name in folders if os.path.islink(Path(folder, name))]
            inside = (Path(folder, name).relative_to(root).as_posix() for name in names + links)
            if left := next((other for other in inside if other not in removed), None):
                return left
    return None


def _copy(repo: Repo, backup: Backup, id: str) -> bytes:
    file = backup.folder / id
    if not file.is_file() or blob_id(repo, data := file.read_bytes()) != id:
        raise BoundError(f"Nothing was undone: the copy {file} is damaged.", "Take the other copies there by hand.")
    return data


def _on_disk(repo: Repo, path: str) -> FileContent | None:
    status = stat_paths(repo.root, [path]).get(path)
    if status is None or stat.S_ISDIR(status.st_mode):
        return None
    return FileContent(
        read_file(repo.root, path), None if stat.S_ISLNK(status.st_mode) else stat.S_IMODE(status.st_mode)
    )


def _id_on_disk(repo: Repo, path: str) -> str | None:
    file = _on_disk(repo, path)
    return file and blob_id(repo, file.data)


def _apply(repo: Repo, files: Mapping[str, FileContent | None], staged: Mapping[str, TreeEntry | None]) -> None:
    stage(repo, staged)
    try:
        for path in [path for path, file in files.items() if file is None and _on_disk(repo, path)]:
            remove_file(repo.root, path)
        for path, file in files.items():
            if file:
                put_file(repo.root, path, *file)
    except OSError as error:
        raise BoundError(
            f"Stopped part-way, at {error.filename}: {error.strerror}.", "The backup is whole: mend that, then undo."
        ) from error
