"""Reading HEAD, the index and the files as they are now, wherever they may differ from a start."""

import os
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.attributes.rules import GitRuleMatcher, GitRules
from boundtui.repo.changes.secret_backups import secret_backups
from boundtui.repo.changes.start import PathLayers, Start, start_at
from boundtui.repo.changes.submodules import identify_plain_folder, identify_submodule
from boundtui.repo.git import Repo, open_repo
from boundtui.repo.objects import FILE, RAW_DIFF, SUBMODULE, SYMLINK, TreeEntry, begin_tree_diff, empty_tree, parse_raw
from boundtui.repo.revisions import head_commit
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.worktree.editor_files import edited_file
from boundtui.repo.worktree.files import FileIdentity, identify_files, stat_paths
from boundtui.repo.worktree.litter import is_named_as_litter
from boundtui.repo.worktree.stat_cache import StatScan
from boundtui.repo.worktree.untracked import WatchList, walk_untracked, watched_files

_MOST_NEEDLESS_READS = 200  # past this many, refreshing the private index is cheaper than reading them again


@dataclass(frozen=True)
class WorktreeState:
    """The paths that may differ from the start. Any other equals the start's tree in HEAD, the index and on disk."""

    head: str | None
    at_start: dict[str, TreeEntry | None]  # each path's entry in the start's tree
    layers: dict[str, PathLayers]
    ignored: set[str]  # ignored files that are listed only because they are watched
    empty_submodules: set[str]  # not checked out
    rules: GitRules


class _GitEntries(NamedTuple):
    """One path in the start's tree, in HEAD and in the index."""

    at_start: TreeEntry | None = None
    head: TreeEntry | None = None
    staged: TreeEntry | None = None


class WorktreeReader:
    """Starts git on the worktree at once, so that the caller can do other work before it calls `finish`."""

    def __init__(self, repo: Repo, shadow: Repo, start: Start) -> None:
        self._repo = repo
        self._start = start
        self._matcher = GitRuleMatcher(shadow, start.rules)
        self._scan = StatScan(shadow, start.tree)
        self._head = head_commit(repo)
        self._head_diff = begin_tree_diff(repo, start.tree, self._head or empty_tree(repo))
        flags = ("--cached", "--ita-invisible-in-index", "--ignore-submodules=none")
        self._index_diff = repo.start("diff-index", *RAW_DIFF, *flags, start.tree)

    def finish(
        self, watch: WatchList | None = None, *, sealing: bool = False, is_secret: Callable[[str], bool] | None = None
    ) -> WorktreeState:
        """Wait for git, and read the files that it cannot vouch for.

        With `sealing`, new ignore and attribute files are believed, and even large new files are read.
        `is_secret` is for telling an editor's copy of a secret from litter; by default it is that of `watch`.
        """
        watch = watch or WatchList()
        root = self._repo.root
        scan = self._scan.finish()
        entries = self._entries_that_may_differ(scan.maybe_changed)

        stats = stat_paths(root, entries)
        folders = {path for path, status in stats.items() if stat.S_ISDIR(status.st_mode)}
        submodules = {path for path in folders if self._is_submodule(path, entries[path])}
        files_turned_folders = [f"{path}/" for path in folders if path in scan.maybe_changed]

        top_paths = list({*scan.untracked, *files_turned_folders})
        visible, watched = self._untracked_files(
            top_paths, submodules, watch, is_secret or watch.is_secret, sealing=sealing
        )
        for path in self._recorded_litter(entries, watch).difference(visible, watched):
            del entries[path]
            stats.pop(path, None)
        ignored = watched - entries.keys()
        untracked = [path for path in (*visible, *ignored) if path not in entries]
        entries.update(dict.fromkeys(untracked, _GitEntries()))

        file_stats = {path: status for path, status in stats.items() if path not in folders}
        file_stats.update(stat_paths(root, untracked))
        on_disk = self._identify(file_stats, entries, sealing=sealing)
        for path in submodules:
            if identity := self._read_submodule(root / path):
                on_disk[path] = identity

        self._refresh_scan_if_worthwhile(scan.maybe_changed, on_disk)
        return WorktreeState(
            head=self._head,
            at_start={path: entry.at_start for path, entry in entries.items()},
            layers={path: self._layers(entry, on_disk.get(path)) for path, entry in entries.items()},
            ignored=ignored,
            empty_submodules=submodules - on_disk.keys(),
            rules=self._matcher.rules,
        )

    def _entries_that_may_differ(self, maybe_changed: Mapping[str, TreeEntry]) -> dict[str, _GitEntries]:
        """Paths uncommitted at the start, submodules, and whatever differs in HEAD, in the index or maybe on disk."""
        head_diff = parse_raw(self._head_diff.result())
        index_diff = parse_raw(self._index_diff.result())
        at_start = {path: layers.head for path, layers in self._start.earlier.items()}
        for path, commit in self._start.submodules.items():
            at_start[path] = TreeEntry(SUBMODULE, commit)
        for path, (old, _) in (head_diff | index_diff).items():
            at_start[path] = old
        at_start.update(maybe_changed)

        entries = {}
        for path, old in at_start.items():
            _, head = head_diff.get(path, (old, old))
            _, staged = index_diff.get(path, (old, old))
            entries[path] = _GitEntries(old, head, staged)
        return entries

    def _is_submodule(self, path: str, entries: _GitEntries) -> bool:
        """Whether git has, or had at the start, a submodule where this folder is."""
        staged_at_start = self._start.layers(path, entries.at_start).staged
        return any(entry and entry.mode == SUBMODULE for entry in (*entries, staged_at_start))

    def _untracked_files(
        self,
        top_paths: list[str],
        submodules: set[str],
        watch: WatchList,
        is_secret: Callable[[str], bool],
        *,
        sealing: bool,
    ) -> tuple[list[str], set[str]]:
        """The files outside submodules that are not ignored, and those that are ignored but watched."""
        root = self._repo.root
        in_submodule = tuple(f"{path}/" for path in submodules)
        top_paths = [path for path in top_paths if not path.startswith(in_submodule)]
        files, skipped = walk_untracked(root, top_paths, self._matcher, learn_rules=sealing)
        watched = watched_files(root, skipped, watch, search_for_secrets=sealing)
        files += self._backups_of_secrets(skipped, is_secret)
        return (
            [path for path in files if not path.startswith(in_submodule)],
            {path for path in watched if not path.startswith(in_submodule)},
        )

    def _backups_of_secrets(self, skipped: list[str], is_secret: Callable[[str], bool]) -> list[str]:
        """The editors' files that hold a secret, and that git does not ignore: one `git add` would commit them."""
        backups = [path for path in skipped if not path.endswith("/") and edited_file(path)]
        if not backups:
            return []
        ignored = self._matcher.ignored(backups)
        return secret_backups(self._repo, self._start, [path for path in backups if path not in ignored], is_secret)

    def _recorded_litter(self, entries: Mapping[str, _GitEntries], watch: WatchList) -> set[str]:
        """Untracked files that an older seal holds, though they are litter. They may change or go."""
        earlier = self._start.earlier
        litter = set()
        for path, layers in earlier.items():
            is_in_git = layers.head or layers.staged or any(entries[path])
            if is_in_git or not is_named_as_litter(path, earlier):
                continue
            is_watched = path in self._start.ignored or path in watch.literals or watch.is_secret(path)
            if not is_watched:
                litter.add(path)
        return litter

    def _identify(
        self, stats: dict[str, os.stat_result], entries: Mapping[str, _GitEntries], *, sealing: bool
    ) -> dict[str, FileIdentity]:
        new: set[str] = set()
        if not sealing:
            new = {path for path in stats if self._is_new(path, entries[path])}
        return identify_files(self._repo, self._matcher, stats, new)

    def _is_new(self, path: str, entries: _GitEntries) -> bool:
        """Whether there is nothing to compare the file with: not at the start, in HEAD or in the index."""
        return not (self._start.layers(path, entries.at_start).file or entries.head or entries.staged)

    def _layers(self, entries: _GitEntries, file: FileIdentity | None) -> PathLayers:
        if file:
            file = _with_mode_as_git_sees_it(file, entries.staged or entries.at_start, self._start.rules)
        return PathLayers(entries.head, entries.staged, file)

    def _read_submodule(self, folder: Path) -> FileIdentity | None:
        """None when it is not checked out."""
        if not os.path.lexists(folder / ".git") and not os.listdir(folder):
            return None
        opened = _open_submodule(folder)
        if opened is None:
            return identify_plain_folder(folder)
        inner, commit = opened
        start = start_at(inner, commit)
        # The outer start's rules, so that none that arrived since can hide anything in here.
        rules = replace(self._start.rules, files=start.rules.files, local_ignores="", local_attributes="")
        with read_worktree(inner, replace(start, rules=rules)) as reader:
            state = reader.finish()
        return identify_submodule(commit, state.layers, state.empty_submodules)

    def _refresh_scan_if_worthwhile(
        self, maybe_changed: Mapping[str, TreeEntry], on_disk: Mapping[str, FileIdentity]
    ) -> None:
        unchanged = [path for path, entry in maybe_changed.items() if path in on_disk and on_disk[path].raw == entry.id]
        if len(unchanged) > _MOST_NEEDLESS_READS:
            self._scan.refresh()


@contextmanager
def read_worktree(repo: Repo, start: Start) -> Iterator[WorktreeReader]:
    with_stored_objects = start.with_objects(repo)
    with shadow_repo(with_stored_objects, modes=start.rules.modes) as shadow:
        yield WorktreeReader(with_stored_objects, shadow, start)


def _open_submodule(folder: Path) -> tuple[Repo, str] | None:
    """The repository in a folder, and its HEAD. None if there is no repository, or it has no commit."""
    if not os.path.lexists(folder / ".git"):
        return None
    try:
        repo = open_repo(folder)
        repo = replace(repo, index_file=repo.git_dir / "index")
        commit = head_commit(repo)
    except BoundError:
        return None
    return (repo, commit) if commit else None


def _with_mode_as_git_sees_it(file: FileIdentity, entry: TreeEntry | None, rules: GitRules) -> FileIdentity:
    """Where the disk keeps no modes or no symlinks, a file has the mode of its entry."""
    if not file.entry.is_file:
        return file
    if entry and entry.mode == SYMLINK and not rules.symlinks:
        return FileIdentity(SYMLINK, file.raw, file.raw)
    if rules.modes:
        return file
    return file._replace(mode=entry.mode if entry and entry.is_file else FILE)
