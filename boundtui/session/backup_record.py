"""The record of a backup, `backup.json`: what each path held before a restore, and what the restore put there."""

from dataclasses import dataclass

from boundtui.repo.objects import TreeEntry
from boundtui.session.stored_entry import entry_from_json, entry_to_json
from boundtui.storage.records import Fields, RecordFormat


@dataclass(frozen=True)
class SavedPath:
    """One path, before and after the restore. None is no file, or no index entry.

    A file goes by the blob id of its bytes. The copies of what was there before are named by those ids.
    """

    file_before: str | None
    permissions_before: int | None  # None for a symlink too
    file_after: str | None
    staged_before: TreeEntry | None
    staged_after: TreeEntry | None

    @property
    def changes_index(self) -> bool:
        return self.staged_before != self.staged_after


@dataclass(frozen=True)
class BackupRecord:
    """When a restore was made, and every path that it touched."""

    time: float
    saved: dict[str, SavedPath]


def _to_fields(record: BackupRecord) -> Fields:
    paths = {}
    for path, saved in record.saved.items():
        paths[path] = {
            "file": saved.file_before,
            "permissions": saved.permissions_before,
            "file_put": saved.file_after,
            "staged": entry_to_json(saved.staged_before),
            "staged_put": entry_to_json(saved.staged_after),
        }
    return {"time": record.time, "saved": paths}


def _from_fields(fields: Fields) -> BackupRecord:
    paths = {}
    for path, saved in fields["saved"].items():
        paths[path] = SavedPath(
            file_before=saved["file"],
            permissions_before=saved["permissions"],
            file_after=saved["file_put"],
            staged_before=entry_from_json(saved["staged"]),
            staged_after=entry_from_json(saved["staged_put"]),
        )
    return BackupRecord(time=fields["time"], saved=paths)


BACKUP_FORMAT = RecordFormat(
    title="The backup",
    remedy="Copy the files in its folder back by hand.",
    to_fields=_to_fields,
    from_fields=_from_fields,
    readable=True,
)
