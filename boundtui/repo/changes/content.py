"""The bytes on either side of a change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from boundtui.repo.attributes.convert import to_blob
from boundtui.repo.attributes.rules import Conversion, conversions_under
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.start import Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import OTHER, SUBMODULE, Tree, TreeEntry, blob_id, blob_sizes, read_blobs
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.text import encode


@dataclass(frozen=True)
class Content:
    """One side of one path. `data` is None when it is not there, or when `unread` says why it was not read."""

    data: bytes | None = None
    size: int = 0
    unread: str = ""


class ContentReader:
    """Reads in batches, in the form that git would store. It knows nothing of secrets: its callers hold those back."""

    def __init__(self, repo: Repo, start: Start) -> None:
        self.repo = start.reading(repo)
        self.start = start
        self.tree = Tree(self.repo, start.tree)

    @cached_property
    def paths(self) -> list[str]:
        """Every file at the start, sorted."""
        return self.start.paths(self.tree)

    def entry_at_start(self, path: str) -> TreeEntry | None:
        if was := self.start.earlier.get(path):
            return was.file and was.file.entry
        return self.tree.under(path).get(path)

    def kept(self, path: str) -> bytes | None:
        """The very bytes of a file that was uncommitted at the start, if they were kept."""
        was = self.start.earlier.get(path)
        if not (
            was and was.file and self.start.store and (copy := self.start.store / "files" / was.file.raw).is_file()
        ):
            return None
        data = copy.read_bytes()
        return data if blob_id(self.repo, data) == was.file.raw else None

    def read(self, wanted: Sequence[tuple[str, PathVersion]], limit: int) -> list[Content]:
        """A version of the start is asked for as one in a commit."""
        blobs = [(path, where, entry) for path, (where, entry) in wanted if entry and entry.is_blob]
        on_disk = stat_paths(self.repo.root, [path for path, where, _ in blobs if where == "file"])
        sizes = blob_sizes(self.repo, [entry.id for _, where, entry in blobs if where != "file"])
        stored = read_blobs(self.repo, [id for id, size in sizes.items() if size <= limit])
        loose = {path for path, where, _ in blobs if where == "file" or path in self.start.earlier}
        conversions = conversions_under(self.repo, self.start.rules, loose) if loose else {}

        def one(path: str, where: str, entry: TreeEntry | None) -> Content:
            if entry is None:
                return Content()
            if entry.mode == SUBMODULE:
                dirty = "-dirty" if entry.is_dirty_submodule else ""
                line = encode(f"Subproject commit {entry.submodule_commit}{dirty}\n")
                return Content(line, len(line))
            if entry.mode == OTHER:
                return Content(unread="unmerged" if entry.is_unmerged else "not a readable file")
            conversion = conversions.get(path, Conversion()) if entry.is_file else Conversion()
            if where == "file":
                size = on_disk[path].st_size if path in on_disk else 0
                try:
                    return _sized(size, limit) or Content(to_blob(read_file(self.repo.root, path), conversion), size)
                except OSError:
                    return Content(unread="no longer readable")
            kept = self.kept(path) if path in self.start.earlier and entry == self.entry_at_start(path) else None
            if kept is not None:
                return _sized(len(kept), limit) or Content(to_blob(kept, conversion), len(kept))
            if entry.id not in sizes:
                return Content(unread="not in this clone")
            return _sized(sizes[entry.id], limit) or Content(stored[entry.id], sizes[entry.id])

        return [one(path, *version) for path, version in wanted]


def _sized(size: int, limit: int) -> Content | None:
    return Content(size=size, unread=f"larger than {limit / 1e6:.3g} MB") if size > limit else None
