"""Outlines kept by blob id in the state folder. A cache that cannot be used costs time, never the answer."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.languages.outline import Import, Outline, Symbol
from boundtui.storage.files import writing_state
from boundtui.storage.locations import state_home

# Part of the file's name, so that versions never read or overwrite each other. Raise it when outlines change.
VERSION = 1
MOST_ROWS = 200_000
_BATCH = 500


class OutlineCache:
    """A SQLite table of outlines, shared by all repositories. Past `MOST_ROWS`, the oldest are dropped."""

    def __init__(self) -> None:
        self.path: Path = state_home() / "cache" / f"outlines-v{VERSION}.sqlite"
        self.trouble = ""  # why the cache cannot be used, for the user; once it is set, the cache is left alone

    def get(self, keys: Sequence[str]) -> dict[str, Outline]:
        found: dict[str, Outline] = {}
        if not keys or self.trouble:
            return found
        with self._noting_trouble(), closing(self._open()) as database:
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                placeholders = ",".join("?" * len(batch))
                query = f"SELECT key, outline FROM outlines WHERE key IN ({placeholders})"
                found.update((key, _load(text)) for key, text in database.execute(query, batch))
        return found

    def put(self, outlines: Mapping[str, Outline]) -> None:
        if not outlines or self.trouble:
            return
        rows = [(key, _dump(outline)) for key, outline in outlines.items()]
        with self._noting_trouble(), closing(self._open()) as database, database:
            database.executemany("INSERT OR IGNORE INTO outlines VALUES (?, ?)", rows)
            database.execute("DELETE FROM outlines WHERE rowid <= (SELECT max(rowid) FROM outlines) - ?", [MOST_ROWS])

    def _open(self) -> sqlite3.Connection:
        with writing_state():
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=2)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS outlines (key TEXT PRIMARY KEY, outline TEXT NOT NULL)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except BoundError as error:
            self.trouble = f"Imports are not cached. {error}"
        except (sqlite3.Error, ValueError, TypeError) as error:
            self.trouble = f"The import cache was not used ({error}). If this keeps happening, delete {self.path}."


def _dump(outline: Outline) -> str:
    """An outline as JSON lists. They hold no field names, so only the order of the fields is part of the format."""
    names = " ".join(sorted(outline.names))
    members = " ".join(sorted(outline.members))
    fields = [outline.imports, outline.symbols, names, members, outline.package, outline.default_export]
    return json.dumps(fields, separators=(",", ":"))


def _load(text: str) -> Outline:
    imports, symbols, names, members, package, default_export = json.loads(text)
    # On a damaged row `str.split` raises a TypeError, which is caught, where a method call would not.
    return Outline(
        imports=tuple(Import(*fields) for fields in imports),
        symbols=tuple(Symbol(*fields) for fields in symbols),
        names=frozenset(str.split(names)),
        members=frozenset(str.split(members)),
        package=package,
        default_export=default_export,
    )
