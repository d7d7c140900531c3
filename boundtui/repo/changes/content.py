"""The bytes on either side of a change."""

from collections.abc import Sequence
from copy import copy as shallow_copy
from functools import cached_property
from typing import NamedTuple

from boundtui.repo.attributes.convert import to_blob
from boundtui.repo.attributes.rules import Conversion, conversions_under
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.start import Start
from boundtui.repo.git import MissingObjects, Repo
from boundtui.repo.objects import OTHER, SUBMODULE, Tree, TreeEntry, blob_id, blob_sizes, read_blobs
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.text import encode

_TOO_LARGE = "larger than"


class Content(NamedTuple):
    """One side of one path. `data` is None when it is not there, or when `unread` says why it was not read."""

    data: bytes | None = None
    size: int = 0
    unread: str = ""


class _Batch(NamedTuple):
    """What git and the disk said about all the paths of one `read`."""

    limit: int
    file_sizes: dict[str, int]  # by path
    blob_sizes: dict[str, int]  # by id
    blobs: dict[str, bytes]
    conversions: dict[str, Conversion]


class ContentReader:
    """Reads in batches, in the form that git would store. It knows nothing of secrets: its callers hold those back."""

    def __init__(self, repo: Repo, start: Start) -> None:
        self.repo = start.with_objects(repo)
        self.start = start
        self.tree = Tree(self.repo, start.tree)
        self.insists = False

    def insisting(self, insists: bool = True) -> "ContentReader":
        """A reader for what decides a verdict: content that git lacks is an error, not merely unread."""
        reader = shallow_copy(self)
        reader.insists = insists
        return reader

    @cached_property
    def paths(self) -> list[str]:
        """Every file at the start, sorted."""
        return self.start.paths(self.tree)

    def entry_at_start(self, path: str) -> TreeEntry | None:
        return self.entries_at_start([path])[path]

    def entries_at_start(self, paths: Sequence[str]) -> dict[str, TreeEntry | None]:
        earlier = self.start.earlier
        committed = self.tree.under(*(path for path in paths if path not in earlier))
        return {path: earlier[path].file_entry if path in earlier else committed.get(path) for path in paths}

    def kept(self, path: str) -> bytes | None:
        """The exact bytes of a file that was uncommitted at the start, if the seal has an undamaged copy."""
        layers = self.start.earlier.get(path)
        return self.copy_of(layers.file.raw) if layers and layers.file else None

    def copy_of(self, id: str) -> bytes | None:
        """The seal's copy of a blob, if it has an undamaged one."""
        if not self.start.store:
            return None
        copy = self.start.store / "files" / id
        if not copy.is_file():
            return None
        data = copy.read_bytes()
        return data if blob_id(self.repo, data) == id else None

    def read(self, wanted: Sequence[tuple[str, PathVersion]], limit: int) -> list[Content]:
        """Up to `limit` bytes of each version. Ask for a version of the start as one in a commit."""
        batch = self._prepare(wanted, limit)
        return [self._read_one(path, version, batch) for path, version in wanted]

    def _prepare(self, wanted: Sequence[tuple[str, PathVersion]], limit: int) -> _Batch:
        on_disk = []
        ids = []
        to_convert = set()
        for path, (where, entry) in wanted:
            if not entry or not entry.is_blob:
                continue
            if where == "file":
                on_disk.append(path)
            else:
                ids.append(entry.id)
            if where == "file" or path in self.start.earlier:
                to_convert.add(path)
        sizes = blob_sizes(self.repo, ids)
        return _Batch(
            limit=limit,
            file_sizes={path: status.st_size for path, status in stat_paths(self.repo.root, on_disk).items()},
            blob_sizes=sizes,
            blobs=read_blobs(self.repo, [id for id, size in sizes.items() if size <= limit]),
            conversions=conversions_under(self.repo, self.start.rules, to_convert) if to_convert else {},
        )

    def _read_one(self, path: str, version: PathVersion, batch: _Batch) -> Content:
        entry = version.entry
        if entry is None:
            return Content()
        if entry.mode == SUBMODULE:
            return _submodule_line(entry)
        if entry.mode == OTHER:
            return Content(unread="unmerged" if entry.is_unmerged else "not a readable file")
        conversion = batch.conversions.get(path, Conversion()) if entry.is_file else Conversion()
        if version.where == "file":
            return self._read_from_disk(path, conversion, batch)
        return self._read_stored(path, entry, conversion, batch)

    def _read_from_disk(self, path: str, conversion: Conversion, batch: _Batch) -> Content:
        size = batch.file_sizes.get(path, 0)
        if size > batch.limit:
            return _too_large(size, batch.limit)
        try:
            return Content(to_blob(read_file(self.repo.root, path), conversion), size)
        except OSError:
            return Content(unread="no longer readable")

    def _read_stored(self, path: str, entry: TreeEntry, conversion: Conversion, batch: _Batch) -> Content:
        """From the seal's copy if there is one, and otherwise from git."""
        was_uncommitted = path in self.start.earlier and entry == self.entry_at_start(path)
        copy = self.kept(path) if was_uncommitted else None
        size = batch.blob_sizes.get(entry.id) if copy is None else len(copy)
        if size is None and self.insists:
            raise MissingObjects(self.repo, f"the content of {path}")
        if size is None:
            return Content(unread="not in this clone")
        if size > batch.limit:
            return _too_large(size, batch.limit)
        if copy is None:
            return Content(batch.blobs[entry.id], size)
        return Content(to_blob(copy, conversion), size)


def _submodule_line(entry: TreeEntry) -> Content:
    """What `git diff` shows for a submodule."""
    dirty = "-dirty" if entry.is_dirty_submodule else ""
    line = encode(f"Subproject commit {entry.submodule_commit}{dirty}\n")
    return Content(line, len(line))


def _too_large(size: int, limit: int) -> Content:
    return Content(size=size, unread=f"{_TOO_LARGE} {limit / 1e6:.3g} MB")


def is_too_large(unread: str) -> bool:
    """Whether that is the reason why a side was not read."""
    return unread.startswith(_TOO_LARGE)
