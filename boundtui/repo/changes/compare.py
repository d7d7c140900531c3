"""What has changed since a start."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from boundtui.repo.changes.start import Layers, Start
from boundtui.repo.changes.worktree_state import Now
from boundtui.repo.git import Repo
from boundtui.repo.objects import Entry, Pairs, diff_trees
from boundtui.repo.worktree.files import Seen, same_file

Where = Literal["file", "index", "commit"]


class Version(NamedTuple):
    where: Where
    entry: Entry | None


@dataclass(frozen=True)
class Difference:
    path: str
    before: Entry | None
    versions: tuple[Version, ...]  # each place where it differs from the start; the first is the one to show

    @property
    def after(self) -> Entry | None:
        return self.versions[0].entry

    @property
    def where(self) -> Where:
        return self.versions[0].where


@dataclass(frozen=True)
class Baseline:
    """What is not the model's work."""

    start: Start
    pulled: Pairs  # for what came from upstream: the entry in the start's tree, and the one that came
    is_secret: Callable[[str], bool]

    def known(self, path: str, committed: Entry | None) -> tuple[Entry | None, list[Seen | None], list[Entry | None]]:
        """What to show as before; the files, and the entries in HEAD or the index, that are no change."""
        was = self.start.earlier.get(path) or Layers.clean(committed)
        before = was.file and was.file.entry
        files, entries = [was.file], [was.head, was.staged]
        # Committing an earlier edit is no change, unless that is how a secret first enters git.
        if was.file is None or was.head or was.staged or not self.is_secret(path):
            entries += [before, was.file and Entry(was.file.mode, was.file.raw)]
        if path not in self.pulled:
            return before, files, entries
        came = self.pulled[path][1]
        if path not in self.start.earlier:  # going back to the start's version would undo upstream's work
            files, entries = [], []
        return came, [*files, Seen.of(came)], [*entries, came]


def since(repo: Repo, baseline: Baseline, now: Now) -> list[Difference]:
    committed = {path: old for path, (old, _) in baseline.pulled.items()} | now.committed
    found = []
    for path in sorted(committed):
        layers = now.layers.get(path) or Layers.clean(committed[path])
        before, files, entries = baseline.known(path, committed[path])
        if path in baseline.start.absent and (path in now.vacant or not os.path.lexists(repo.root / path)):
            files.append(None)
        versions = []
        if not any(same_file(layers.file, file) for file in files):
            versions.append(Version("file", layers.file and layers.file.entry))
        if layers.staged not in entries:
            versions.append(Version("index", layers.staged))
        if layers.head not in entries:
            versions.append(Version("commit", layers.head))
        if versions:
            found.append(Difference(path, before, tuple(versions)))
    return found


def up_to(repo: Repo, baseline: Baseline, head: str) -> list[Difference]:
    start = baseline.start
    pairs = {path: (old, old) for path, (old, _) in baseline.pulled.items()}
    found = []
    for path, (old, new) in sorted((pairs | diff_trees(start.reading(repo), start.tree, head)).items()):
        before, _, entries = baseline.known(path, old)
        if new not in entries:
            found.append(Difference(path, before, (Version("commit", new),)))
    return found
