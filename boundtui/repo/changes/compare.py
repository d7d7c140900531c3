"""What has changed since a start."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from boundtui.repo.changes.start import PathLayers, Start
from boundtui.repo.changes.worktree_state import WorktreeState
from boundtui.repo.git import Repo
from boundtui.repo.objects import EntryPairs, TreeEntry, diff_trees
from boundtui.repo.worktree.files import FileIdentity, same_file

Where = Literal["file", "index", "commit"]


class PathVersion(NamedTuple):
    where: Where
    entry: TreeEntry | None


@dataclass(frozen=True)
class Difference:
    path: str
    before: TreeEntry | None
    versions: tuple[PathVersion, ...]  # each place where it differs from the start; the first is the one to show

    @property
    def after(self) -> TreeEntry | None:
        return self.versions[0].entry

    @property
    def where(self) -> Where:
        return self.versions[0].where


@dataclass(frozen=True)
class Baseline:
    """What is not the model's work."""

    start: Start
    pulled: EntryPairs  # for what came from upstream: the entry in the start's tree, and the one that came
    is_secret: Callable[[str], bool]

    def known(
        self, path: str, committed: TreeEntry | None
    ) -> tuple[TreeEntry | None, list[FileIdentity | None], list[TreeEntry | None]]:
        """What to show as before; the files, and the entries in HEAD or the index, that are no change."""
        was = self.start.earlier.get(path) or PathLayers.clean(committed)
        before = was.file and was.file.entry
        files, entries = [was.file], [was.head, was.staged]
        # Committing an earlier edit is no change, unless that is how a secret first enters git.
        if was.file is None or was.head or was.staged or not self.is_secret(path):
            entries += [before, was.file and TreeEntry(was.file.mode, was.file.raw)]
        if path not in self.pulled:
            return before, files, entries
        came = self.pulled[path][1]
        if path not in self.start.earlier:  # going back to the start's version would undo upstream's work
            files, entries = [], []
        return came, [*files, FileIdentity.of(came)], [*entries, came]


def differences_to_worktree(repo: Repo, baseline: Baseline, now: WorktreeState) -> list[Difference]:
    committed = {path: old for path, (old, _) in baseline.pulled.items()} | now.committed
    found = []
    for path in sorted(committed):
        layers = now.layers.get(path) or PathLayers.clean(committed[path])
        before, files, entries = baseline.known(path, committed[path])
        if path in baseline.start.absent and (path in now.vacant or not os.path.lexists(repo.root / path)):
            files.append(None)
        versions = []
        if not any(same_file(layers.file, file) for file in files):
            versions.append(PathVersion("file", layers.file and layers.file.entry))
        if layers.staged not in entries:
            versions.append(PathVersion("index", layers.staged))
        if layers.head not in entries:
            versions.append(PathVersion("commit", layers.head))
        if versions:
            found.append(Difference(path, before, tuple(versions)))
    return found


def differences_to_commit(repo: Repo, baseline: Baseline, head: str) -> list[Difference]:
    start = baseline.start
    pairs = {path: (old, old) for path, (old, _) in baseline.pulled.items()}
    found = []
    for path, (old, new) in sorted((pairs | diff_trees(start.reading(repo), start.tree, head)).items()):
        before, _, entries = baseline.known(path, old)
        if new not in entries:
            found.append(Difference(path, before, (PathVersion("commit", new),)))
    return found
