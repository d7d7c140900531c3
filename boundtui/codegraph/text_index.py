"""A full-text index of a worktree's source, ranked by SQLite's BM25.

It is kept in the state folder, and only files with a new blob id are read again. It holds the files asked about and no
others, so a ranking never depends on earlier runs. An index that cannot be used costs time, never the answer.
"""

import hashlib
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from boundtui.codegraph.files import SourceFiles
from boundtui.codegraph.passages import passages_of, split_names
from boundtui.errors import BoundError
from boundtui.storage.files import writing_state
from boundtui.storage.locations import state_home
from boundtui.text import encode

T = TypeVar("T")

# Part of the file's name, so that versions never read or overwrite each other.
VERSION = 1
_BATCH = 500  # files in one transaction; a cancelled run keeps the batches that it finished
_WAIT_SECONDS = 5
_KEPT_SECONDS = 30 * 24 * 3600  # after an index was last used
# A passage's row id is its file's id times this, plus its position there. No file that is read has more passages.
_ROWS_PER_FILE = 1 << 12
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, blob TEXT NOT NULL, names TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(path, names, words, tokenize = porter);
"""
# The numbers are the weights of the columns. SQLite gives better matches lower scores.
_SCORES = "SELECT rowid, -bm25(passages, 1, 2, 1) * ? FROM passages WHERE passages MATCH ? LIMIT ?"


class TextIndex:
    """An open index. A term is a word, an identifier, or words that must follow each other."""

    def __init__(self, database: sqlite3.Connection, paths: Mapping[int, str]) -> None:
        self._database = database
        self._paths = paths  # by their ids

    def count(self, term: str) -> int:
        """How many passages hold the term."""
        query = "SELECT count(*) FROM passages WHERE passages MATCH ?"
        return int(self._database.execute(query, [_phrase(term)]).fetchone()[0])

    def hits(self, term: str, weight: float, most: int) -> dict[str, dict[int, float]]:
        """For each file that holds the term, its weighted score in each of those passages."""
        by_file: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for passage, score in self._database.execute(_SCORES, (weight, _phrase(term), most)):
            by_file[passage // _ROWS_PER_FILE][passage] = score
        # Another process may have added files meanwhile.
        return {self._paths[file_id]: scores for file_id, scores in by_file.items() if file_id in self._paths}

    def definers(self, names: Collection[str]) -> dict[str, list[str]]:
        """For each of the names that is defined, the files that define it."""
        wanted = frozenset(names)
        found: dict[str, list[str]] = {}
        if not wanted:
            return found
        for file_id, defined in self._database.execute("SELECT id, names FROM files"):
            if file_id in self._paths:
                for name in wanted.intersection(defined.split()):
                    found.setdefault(name, []).append(self._paths[file_id])
        return found


def index_file(root: Path) -> Path:
    """Where a worktree's index is kept."""
    name = hashlib.sha256(encode(str(root))).hexdigest()[:16]
    return state_home() / "cache" / f"text-{name}-v{VERSION}.sqlite"


def with_text_index(files: SourceFiles, paths: Sequence[str], kept_in: Path | None, ask: Callable[[TextIndex], T]) -> T:
    """Bring the index of these files up to date, and return what `ask` makes of it."""
    blobs = _blob_ids(files, paths)

    def ask_in(file: str) -> T:
        with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            _update(database, files, blobs)
            database.execute("BEGIN")  # so that the ids stay as they are until the last query
            return ask(TextIndex(database, _indexed(database, blobs)))

    if kept_in is not None and _make_room(kept_in):
        try:
            return ask_in(str(kept_in))
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    kept_in.unlink()  # it is damaged, and the next run builds it again
    try:
        return ask_in("")  # SQLite's name for a temporary database
    except sqlite3.Error as error:
        raise BoundError(
            f"The source could not be indexed: {error}.", "Check the free disk space, and that SQLite has FTS5."
        ) from error


def _make_room(file: Path) -> bool:
    """Mark the index as used, and remove those that have long been unused. False if it cannot be kept."""
    try:
        with writing_state():
            file.parent.mkdir(mode=0o700, exist_ok=True)
            file.touch(mode=0o600)
    except BoundError:
        return False
    for other in file.parent.glob("text-*.sqlite"):
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()
    return True


def _phrase(term: str) -> str:
    return '"' + split_names(term).replace('"', " ") + '"'


def _blob_ids(files: SourceFiles, paths: Sequence[str]) -> dict[str, str]:
    """A secret has no id, and so is left out."""
    blobs = {}
    for done, path in enumerate(paths):
        if done % _BATCH == 0:
            files.progress("Looking for changed files", done, len(paths))
        if blob := files.source.blobs[path]:
            blobs[path] = blob
    return blobs


def _indexed(database: sqlite3.Connection, blobs: Mapping[str, str]) -> dict[int, str]:
    """The paths that are indexed with the content that they have now, by their ids."""
    wanted = {(encode(path), blob): path for path, blob in blobs.items()}
    rows = database.execute("SELECT id, path, blob FROM files")
    return {file_id: wanted[path, blob] for file_id, path, blob in rows if (path, blob) in wanted}


def _update(database: sqlite3.Connection, files: SourceFiles, blobs: Mapping[str, str]) -> None:
    """Drop the files that have changed or gone, and add those that are missing."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        current = _indexed(database, blobs)
        for (file_id,) in database.execute("SELECT id FROM files").fetchall():
            if file_id not in current:
                first = file_id * _ROWS_PER_FILE
                database.execute("DELETE FROM files WHERE id = ?", [file_id])
                database.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", [first, first + _ROWS_PER_FILE])
    missing = sorted(blobs.keys() - current.values())
    for start in range(0, len(missing), _BATCH):
        files.progress("Indexing the source", start, len(missing))
        texts = dict(files.texts(missing[start : start + _BATCH]))
        with database:
            database.execute("BEGIN IMMEDIATE")
            for path, text in texts.items():
                _add(database, path, blobs[path], text)


def _add(database: sqlite3.Connection, path: str, blob: str, text: str) -> None:
    passages = list(passages_of(path, _storable(text)))
    names = " ".join(name for passage in passages for name in passage.names)
    statement = "INSERT OR IGNORE INTO files (path, blob, names) VALUES (?, ?, ?)"
    added = database.execute(statement, (encode(path), blob, names))
    if not added.rowcount:
        return  # another process was first
    first = (added.lastrowid or 0) * _ROWS_PER_FILE
    path_words = split_names(_storable(path.rpartition(".")[0]))
    rows = []
    for row_id, passage in enumerate(passages, first):
        rows.append((row_id, path_words, split_names(" ".join(passage.names)), passage.words))
    database.executemany("INSERT INTO passages (rowid, path, names, words) VALUES (?, ?, ?, ?)", rows)


def _storable(text: str) -> str:
    """SQLite takes only valid Unicode."""
    return text.encode(errors="replace").decode()
