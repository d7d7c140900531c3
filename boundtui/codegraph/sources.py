"""Codebases over the files on disk, and over a tree. A secret is listed, but never read or searched."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import MOST_BYTES, FileSource, ProgressCallback, no_progress
from boundtui.languages.registry import GRAPH_SUFFIXES
from boundtui.repo.git import Repo
from boundtui.repo.history import files_holding, tracked_files
from boundtui.repo.objects import Tree, blob_id, read_blobs
from boundtui.repo.worktree.files import read_file, stat_paths

IsSecret = Callable[[str], bool]
# Past these, a search would be slower than reading, or its command line too long.
_MOST_WORDS = 400
_MOST_SKIPPED = 200


def codebase_on_disk(
    repo: Repo, paths: Iterable[str], is_secret: IsSecret, progress: ProgressCallback = no_progress
) -> Codebase:
    """`paths` may name planned files, which are not there yet."""
    blobs = _DiskBlobs(repo, paths, is_secret)
    untracked = cache(lambda: blobs.keys() - set(tracked_files(repo)))
    return Codebase(FileSource(blobs, blobs.read, _searcher(repo, None, blobs, is_secret, untracked)), progress)


def codebase_of_tree(
    tree: Tree,
    is_secret: IsSecret,
    edits: Mapping[str, bytes | None] | None = None,
    progress: ProgressCallback = no_progress,
) -> Codebase:
    """`edits` are laid over the tree: new content, or None for a file that is gone."""
    repo, laid = tree.repo, edits or {}
    ids = {path: entry.id if entry.is_file else "" for path, entry in tree.entries.items() if path not in laid}
    ids.update((path, blob_id(repo, data)) for path, data in laid.items() if data is not None)
    blobs = _Blobs(ids, is_secret)

    def read(paths: Sequence[str]) -> dict[str, bytes]:
        stored = read_blobs(repo, [blobs[path] for path in paths if path not in laid and blobs[path]], MOST_BYTES)
        found = {path: laid[path] if path in laid else stored.get(ids[path]) for path in paths if blobs[path]}
        return {path: data for path, data in found.items() if data is not None}

    return Codebase(FileSource(blobs, read, _searcher(repo, tree.id, blobs, is_secret, lambda: laid)), progress)


class _Blobs(Mapping[str, str]):
    """Asks whether a path is secret only when its content is wanted: most of a repository never is."""

    def __init__(self, ids: dict[str, str], is_secret: IsSecret) -> None:
        self._ids = ids
        self._is_secret = is_secret

    def __getitem__(self, path: str) -> str:
        return "" if not self._ids[path] or self._is_secret(path) else self._ids[path]

    def __contains__(self, path: object) -> bool:
        return path in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)


class _DiskBlobs(_Blobs):
    """A file's id is worked out from its bytes when first asked for, so no index can make it stale."""

    _UNKNOWN = "?"

    def __init__(self, repo: Repo, paths: Iterable[str], is_secret: IsSecret) -> None:
        super().__init__(dict.fromkeys(paths, self._UNKNOWN), is_secret)
        self._repo = repo
        self._real_folders: dict[str, bool] = {"": True}

    def __getitem__(self, path: str) -> str:
        if self._ids[path] == self._UNKNOWN:
            data = self._bytes(path)
            self._ids[path] = "" if data is None else blob_id(self._repo, data)
        return self._ids[path]

    def read(self, paths: Sequence[str]) -> dict[str, bytes]:
        # A file edited since its id was taken is left out, or the cache would hold it under the wrong id.
        found = ((path, self._bytes(path)) for path in paths)
        return {path: data for path, data in found if data is not None and blob_id(self._repo, data) == self[path]}

    def _bytes(self, path: str) -> bytes | None:
        root, folder = self._repo.root, path.rpartition("/")[0]
        try:
            if folder not in self._real_folders:
                self._real_folders[folder] = bool(stat_paths(root, [folder + "/."]))
            if self._is_secret(path) or not self._real_folders[folder]:
                return None
            status = os.lstat(f"{root}/{path}")
            return read_file(root, path) if stat.S_ISREG(status.st_mode) and status.st_size <= MOST_BYTES else None
        except OSError:
            return None


def _searcher(
    repo: Repo, tree: str | None, paths: Collection[str], is_secret: IsSecret, unsearched: Callable[[], Iterable[str]]
) -> Callable[[Collection[str], Collection[str], bool], list[str]]:
    secrets = cache(lambda: [path for path in paths if path.endswith(GRAPH_SUFFIXES) and is_secret(path)])

    def search(words: Collection[str], suffixes: Collection[str], any_case: bool) -> list[str]:
        found: Iterable[str] = paths
        if len(words) <= _MOST_WORDS and len(secrets()) <= _MOST_SKIPPED:
            found = {*files_holding(repo, words, suffixes, tree=tree, skip=secrets(), any_case=any_case), *unsearched()}
        endings = tuple(suffixes)
        return [path for path in found if path.endswith(endings) and path in paths]

    return search
