"""The record store: every JSON file that boundtui stores for a user is written and read here.

A format spells out its keys in `to_fields` and `from_fields`, so that renaming an attribute changes nothing on disk.
To change a format, add a migration: that is what raises its version.

The guard reads the seal on every edit, so this module imports little.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from boundtui.errors import BoundError
from boundtui.storage.files import write_state

T = TypeVar("T")
Fields = dict[str, Any]
Migration = Callable[[Fields], Fields]


class DamagedRecord(BoundError):
    """The file is not what boundtui wrote."""


class NewerRecord(BoundError):
    """The file is from a later release. It must be left as it is."""


def digest(value: object) -> str:
    """A checksum of plain JSON, whatever the order of its keys. Stored files hold these, so it must never change."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class RecordFormat(Generic[T]):
    """One stored format.

    `title` begins a sentence in errors ("The seal"), and `remedy` says what to do about a damaged file.
    `migrations[0]` turns the fields of version 1 into those of version 2, and so on.
    With `checksum_key`, the fields are stored under that key, beside their checksum.
    `durable=False` skips the flush to disk, for what is saved on every keystroke.
    `readable=True` lays the file out for a person, whom an error may send to it.
    """

    def __init__(
        self,
        *,
        title: str,
        remedy: str,
        to_fields: Callable[[T], Fields],
        from_fields: Callable[[Fields], T],
        migrations: Sequence[Migration] = (),
        checksum_key: str | None = None,
        durable: bool = True,
        readable: bool = False,
    ) -> None:
        self._title = title
        self._remedy = remedy
        self._to_fields = to_fields
        self._from_fields = from_fields
        self._migrations = migrations
        self._checksum_key = checksum_key
        self._durable = durable
        self._readable = readable
        self.version = len(migrations) + 1

    def save(self, path: Path, value: T) -> None:
        """Replace the file in one step."""
        fields = self._to_fields(value)
        if self._checksum_key:
            fields = {"checksum": digest(fields), self._checksum_key: fields}
        stored = {"version": self.version, **fields}
        text = json.dumps(stored, indent=2, ensure_ascii=False) + "\n" if self._readable else json.dumps(stored)
        data = text.encode(errors="backslashreplace")  # a byte that is not UTF-8 becomes its JSON escape
        write_state(path, data, durable=self._durable)

    def load(self, path: Path) -> T | None:
        """None when there is no such file. An older version is migrated in memory; the file is never changed."""
        try:
            data = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except PermissionError as error:
            raise BoundError(f"{self._title} ({path}) cannot be read.", "Make it readable.") from error
        except OSError as error:
            raise self.damaged(path) from error
        try:
            return self.from_stored(json.loads(data), path)
        except (ValueError, RecursionError) as error:
            raise self.damaged(path) from error

    def require(self, path: Path) -> T:
        """As `load`, for a file that must be there."""
        value = self.load(path)
        if value is None:
            raise self.damaged(path)
        return value

    def from_stored(self, stored: Any, path: Path) -> T:
        """The value in the parsed JSON of the file at `path`."""
        version = stored.get("version") if isinstance(stored, dict) else None
        if not isinstance(version, int) or version < 1:
            raise self.damaged(path)
        if version > self.version:
            raise NewerRecord(f"{self._title} ({path}) is from a newer boundtui.", "Upgrade boundtui.")
        try:
            fields = self._checked_fields(stored)
            for migrate in self._migrations[version - 1 :]:
                fields = migrate(fields)
            return self._from_fields(fields)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self.damaged(path) from error

    def damaged(self, path: Path) -> DamagedRecord:
        return DamagedRecord(f"{self._title} ({path}) is damaged.", self._remedy)

    def _checked_fields(self, stored: Fields) -> Fields:
        if not self._checksum_key:
            return {key: value for key, value in stored.items() if key != "version"}
        fields: Fields = stored[self._checksum_key]
        if stored["checksum"] != digest(fields):
            raise ValueError("the checksum does not match")
        return fields
