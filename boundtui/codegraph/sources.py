"""Codebases over the files on disk, and over a tree. A secret is listed, but never read or searched."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import MOST_BYTES, FileSource, ProgressCallback, no_progress
from boundtui.languages.registry import GRAPH_SUFFIXES
from boundtui.paths import folder_of
from boundtui.repo.git import Repo
from boundtui.repo.history import files_holding, tracked_files
from boundtui.repo.objects import Tree, blob_id, read_blobs
from boundtui.repo.worktree.files import read_chunks, stat_paths

IsSecret = Callable[[str], bool]
# Past these, a search would be slower than reading, or its command line too long.
_MOST_WORDS = 400
_MOST_SKIPPED = 200


def codebase_on_disk(
    repo: Repo, paths: Iterable[str], is_secret: IsSecret, progress: ProgressCallback = no_progress
) -> Codebase:
    """The codebase of these files of the working tree. They may include planned files, which are not there yet."""
    blobs = _DiskBlobs(repo, paths, is_secret)
    search = _GitSearch(repo, blobs, tree_id=None, not_in_git=cache(lambda: blobs.keys() - set(tracked_files(repo))))
    return Codebase(FileSource(blobs, blobs.read, search), progress)


def codebase_of_tree(
    tree: Tree,
    is_secret: IsSecret,
    edits: Mapping[str, bytes | None] | None = None,
    progress: ProgressCallback = no_progress,
) -> Codebase:
    """The codebase of a tree with `edits` applied to it: new content, or None for a file that is gone."""
    blobs = _TreeBlobs(tree, edits or {}, is_secret)
    search = _GitSearch(tree.repo, blobs, tree_id=tree.id, not_in_git=lambda: edits or ())
    return Codebase(FileSource(blobs, blobs.read, search), progress)


class _Blobs(Mapping[str, str]):
    """Each path's blob id, which is empty for a secret.

    Whether a path is secret is asked only when its content is wanted: most of a repository never is.
    """

    def __init__(self, ids: dict[str, str], is_secret: IsSecret) -> None:
        self._ids = ids
        self.is_secret = is_secret

    def __getitem__(self, path: str) -> str:
        if not self._ids[path] or self.is_secret(path):
            return ""
        return self._ids[path]

    def __contains__(self, path: object) -> bool:
        return path in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)


class _TreeBlobs(_Blobs):
    """The files of a tree, with edits applied."""

    def __init__(self, tree: Tree, edits: Mapping[str, bytes | None], is_secret: IsSecret) -> None:
        self._repo = tree.repo
        self._edited = {path: data for path, data in edits.items() if data is not None}
        ids = {path: entry.id if entry.is_file else "" for path, entry in tree.each_entry() if path not in edits}
        ids.update((path, blob_id(tree.repo, data)) for path, data in self._edited.items())
        super().__init__(ids, is_secret)

    def read(self, paths: Sequence[str]) -> dict[str, bytes]:
        readable = [path for path in paths if self[path]]
        stored = read_blobs(self._repo, [self._ids[path] for path in readable if path not in self._edited], MOST_BYTES)
        contents = {}
        for path in readable:
            data = self._edited[path] if path in self._edited else stored.get(self._ids[path])
            if data is not None:
                contents[path] = data
        return contents


class _DiskBlobs(_Blobs):
    """The files on disk. An id is worked out from the bytes when first asked for, so no index can make it stale."""

    _UNKNOWN = "?"

    def __init__(self, repo: Repo, paths: Iterable[str], is_secret: IsSecret) -> None:
        super().__init__(dict.fromkeys(paths, self._UNKNOWN), is_secret)
        self._repo = repo
        self._real_folders: dict[str, bool] = {"": True}

    def __getitem__(self, path: str) -> str:
        if self._ids[path] == self._UNKNOWN:
            data = self._content(path)
            self._ids[path] = "" if data is None else blob_id(self._repo, data)
        return self._ids[path]

    def read(self, paths: Sequence[str]) -> dict[str, bytes]:
        # A file edited since its id was taken is left out, or the cache would hold it under the wrong id.
        contents = {}
        for path in paths:
            data = self._content(path)
            if data is not None and blob_id(self._repo, data) == self[path]:
                contents[path] = data
        return contents

    def _content(self, path: str) -> bytes | None:
        """None for a secret, for a file that is too large, and for anything but a plain file in a real folder."""
        root = self._repo.root
        try:
            if not self._is_real_folder(folder_of(path)) or self.is_secret(path):
                return None
            status = os.lstat(f"{root}/{path}")
            if not stat.S_ISREG(status.st_mode) or status.st_size > MOST_BYTES:
                return None
            return b"".join(read_chunks(root, path, status.st_size))
        except OSError:
            return None

    def _is_real_folder(self, folder: str) -> bool:
        """Whether it exists, with no link on the way to it."""
        if folder not in self._real_folders:
            self._real_folders[folder] = bool(stat_paths(self._repo.root, [folder + "/."]))
        return self._real_folders[folder]


class _GitSearch:
    """A search by `git grep`, in a tree or else on disk. What git cannot see there is always in the answer."""

    def __init__(self, repo: Repo, blobs: _Blobs, tree_id: str | None, not_in_git: Callable[[], Iterable[str]]) -> None:
        self._repo = repo
        self._blobs = blobs
        self._tree_id = tree_id
        self._not_in_git = not_in_git

    def __call__(self, words: Collection[str], suffixes: Collection[str], any_case: bool) -> list[str]:
        found: Iterable[str] = self._blobs
        if len(words) <= _MOST_WORDS and len(self._secrets) <= _MOST_SKIPPED:
            hits = files_holding(self._repo, words, suffixes, tree=self._tree_id, skip=self._secrets, any_case=any_case)
            found = {*hits, *self._not_in_git()}
        endings = tuple(suffixes)
        return [path for path in found if path.endswith(endings) and path in self._blobs]

    @cached_property
    def _secrets(self) -> list[str]:
        return [path for path in self._blobs if path.endswith(GRAPH_SUFFIXES) and self._blobs.is_secret(path)]
