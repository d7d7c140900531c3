"""Comparing the worktree, or a commit, with a start."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from boundtui.repo.changes.start import PathLayers, Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import EntryPairs, TreeEntry, diff_trees
from boundtui.repo.worktree.files import FileIdentity, same_file

if TYPE_CHECKING:
    from boundtui.repo.changes.worktree_state import WorktreeState

Where = Literal["file", "index", "commit"]


class PathVersion(NamedTuple):
    """A path as it is on disk, in the index or in a commit. With no entry, it is not there."""

    where: Where
    entry: TreeEntry | None


@dataclass(frozen=True)
class Difference:
    """One changed path."""

    path: str
    before: TreeEntry | None
    versions: tuple[PathVersion, ...]  # each place where it differs from the start; the first is the one to show

    @property
    def after(self) -> TreeEntry | None:
        return self.versions[0].entry

    @property
    def where(self) -> Where:
        return self.versions[0].where


class UnchangedVersions(NamedTuple):
    """The versions of one path that do not count as a change. None among them stands for its absence."""

    before: TreeEntry | None  # the one to show as the old side
    on_disk: list[FileIdentity | None]
    in_git: list[TreeEntry | None]  # for HEAD and the index


class Baseline(NamedTuple):
    """What is not the model's work: the start, and what the user says came from upstream."""

    start: Start
    pulled: EntryPairs  # for each path from upstream: its entry in the start's tree, and the entry that came
    is_secret: Callable[[str], bool]

    def unchanged_versions(self, path: str, in_start_tree: TreeEntry | None) -> UnchangedVersions:
        at_start = self._versions_at_start(path, in_start_tree)
        if path not in self.pulled:
            return at_start
        _, pulled = self.pulled[path]
        if path not in self.start.earlier:
            # Going back to the start's version would undo upstream's work, so that is a change.
            return UnchangedVersions(pulled, [FileIdentity.of(pulled)], [pulled])
        return UnchangedVersions(pulled, [*at_start.on_disk, FileIdentity.of(pulled)], [*at_start.in_git, pulled])

    def _versions_at_start(self, path: str, in_start_tree: TreeEntry | None) -> UnchangedVersions:
        layers = self.start.layers(path, in_start_tree)
        in_git = [layers.head, layers.staged]
        if layers.file is None:
            in_git.append(None)
        elif layers.head or layers.staged or not self.is_secret(path):
            # Committing an earlier edit is no change, unless that is how a secret first enters git.
            in_git.append(layers.file.entry)
            in_git.append(TreeEntry(layers.file.mode, layers.file.raw))
        return UnchangedVersions(layers.file_entry, [layers.file], in_git)


def differences_to_worktree(repo: Repo, baseline: Baseline, now: "WorktreeState") -> list[Difference]:
    """Every path whose file, index entry or entry in HEAD is a change."""
    start_tree = {path: old for path, (old, _) in baseline.pulled.items()}
    start_tree.update(now.at_start)
    differences = []
    for path in sorted(start_tree):
        layers = now.layers.get(path) or PathLayers.clean(start_tree[path])
        unchanged = baseline.unchanged_versions(path, start_tree[path])
        if path in baseline.start.absent and _is_not_checked_out(repo, now, path):
            unchanged.on_disk.append(None)
        if versions := _changed_versions(layers, unchanged):
            differences.append(Difference(path, unchanged.before, versions))
    return differences


def differences_to_commit(repo: Repo, baseline: Baseline, head: str) -> list[Difference]:
    """Every path whose entry in the commit `head` is a change."""
    start = baseline.start
    pairs = {path: (old, old) for path, (old, _) in baseline.pulled.items()}
    pairs.update(diff_trees(start.with_objects(repo), start.tree, head))
    differences = []
    for path, (old, new) in sorted(pairs.items()):
        unchanged = baseline.unchanged_versions(path, old)
        if new not in unchanged.in_git:
            differences.append(Difference(path, unchanged.before, (PathVersion("commit", new),)))
    return differences


def _is_not_checked_out(repo: Repo, now: "WorktreeState", path: str) -> bool:
    return path in now.empty_submodules or not os.path.lexists(repo.root / path)


def _changed_versions(now: PathLayers, unchanged: UnchangedVersions) -> tuple[PathVersion, ...]:
    versions = []
    if not any(same_file(now.file, file) for file in unchanged.on_disk):
        versions.append(PathVersion("file", now.file_entry))
    if now.staged not in unchanged.in_git:
        versions.append(PathVersion("index", now.staged))
    if now.head not in unchanged.in_git:
        versions.append(PathVersion("commit", now.head))
    return tuple(versions)
