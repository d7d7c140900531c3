"""HEAD, the index and the files as they are now, wherever they may differ from a start."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from boundtui.errors import BoundError
from boundtui.repo.attributes.rules import GitRuleMatcher, GitRules
from boundtui.repo.changes.start import PathLayers, Start, start_at
from boundtui.repo.git import Repo, open_repo
from boundtui.repo.objects import (
    FILE,
    OTHER,
    RAW_DIFF,
    SUBMODULE,
    SYMLINK,
    TreeEntry,
    begin_tree_diff,
    empty_tree,
    parse_raw,
)
from boundtui.repo.revisions import head_commit
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.worktree.files import FileIdentity, identify_files, same_file, stat_paths
from boundtui.repo.worktree.stat_cache import StatScan
from boundtui.repo.worktree.untracked import WatchList, walk, watched

_REFRESH_AFTER = 200  # files read in vain


@dataclass(frozen=True)
class WorktreeState:
    head: str | None
    committed: dict[str, TreeEntry | None]  # the start's tree, for the same paths
    layers: dict[str, PathLayers]  # any other path equals the start's tree in all three
    ignored: set[str]
    vacant: set[str]  # submodules that are not checked out
    rules: GitRules


class WorktreeReader:
    """Git reads the worktree from the moment that this is made; `finish` waits for it."""

    def __init__(self, repo: Repo, private: Repo, start: Start) -> None:
        self._repo, self._private, self._start = repo, private, start
        self._scan = StatScan(private, start.tree)
        self._head = head_commit(repo)
        self._commits = begin_tree_diff(repo, start.tree, self._head or empty_tree(repo))
        flags = ("--cached", "--ita-invisible-in-index", "--ignore-submodules=none")
        self._index = repo.start("diff-index", *RAW_DIFF, *flags, start.tree)

    def finish(self, watch: WatchList | None = None, *, sealing: bool = False) -> WorktreeState:
        """`sealing` takes the rules from the disk and reads every file whole."""
        start, root = self._start, self._repo.root
        commits, staged = parse_raw(self._commits.result()), parse_raw(self._index.result())
        unvouched, tops = self._scan.finish()
        committed: dict[str, TreeEntry | None] = {path: was.head for path, was in start.earlier.items()}
        committed |= {path: TreeEntry(SUBMODULE, id) for path, id in start.submodules.items()}
        committed |= {path: old for path, (old, _) in (commits | staged).items()} | unvouched
        stats = stat_paths(root, committed)

        def entries(path: str) -> tuple[TreeEntry | None, TreeEntry | None]:
            same = (None, committed.get(path))
            return commits.get(path, same)[1], staged.get(path, same)[1]

        folders = {path for path, status in stats.items() if stat.S_ISDIR(status.st_mode)}
        submodules = {
            path for path in folders if _linked(*entries(path), committed[path], self._was(path, committed).staged)
        }
        inside = tuple(f"{path}/" for path in submodules)
        tops = [*{*tops, *(f"{path}/" for path in folders & unvouched.keys())}]
        book = GitRuleMatcher(self._private, start.rules)
        files, passed = walk(root, [top for top in tops if not top.startswith(inside)], book, learn=sealing)
        hidden = watched(root, passed, watch or WatchList(), search=sealing) - committed.keys()
        untracked = [path for path in (*files, *hidden) if path not in committed and not path.startswith(inside)]
        committed |= dict.fromkeys(untracked)
        stats = {path: status for path, status in stats.items() if path not in folders} | stat_paths(root, untracked)
        new = set() if sealing else {p for p in stats if not self._was(p, committed).file and not any(entries(p))}
        seen: dict[str, FileIdentity | None] = {**identify_files(self._repo, book, stats, new)}
        seen |= {path: self._submodule(path) for path in submodules}
        vacant = {path for path in submodules if seen[path] is None}

        layers = {}
        for path in committed:
            head, index = entries(path)
            layers[path] = PathLayers(head, index, _as_git_sees(seen.get(path), index or committed[path], start.rules))
        in_vain = sum(1 for path, entry in unvouched.items() if (file := seen.get(path)) and file.raw == entry.id)
        if in_vain > _REFRESH_AFTER:
            self._scan.refresh()
        return WorktreeState(self._head, committed, layers, hidden, vacant, book.rules)

    def _was(self, path: str, committed: dict[str, TreeEntry | None]) -> PathLayers:
        return self._start.earlier.get(path) or PathLayers.clean(committed[path])

    def _submodule(self, path: str) -> FileIdentity | None:
        """Its commit, with a digest of whatever is uncommitted in it. None for an empty folder."""
        folder = self._repo.root / path
        if not os.path.lexists(folder / ".git"):
            return FileIdentity(OTHER, *[_digest(_stamps(folder))] * 2) if os.listdir(folder) else None
        try:
            inner = open_repo(folder)
            inner = replace(inner, index_file=inner.git_dir / "index")
            commit = head_commit(inner)
        except BoundError:
            commit = None
        if commit is None:
            return FileIdentity(OTHER, *[_digest(_stamps(folder))] * 2)
        start = start_at(inner, commit)
        # The outer start's rules, so that none that arrived since can hide anything in here.
        outer = self._start.rules
        start = replace(start, rules=replace(outer, files=start.rules.files, local_ignores="", local_attributes=""))
        with read_worktree(inner, start) as observation:
            now = observation.finish()
        dirty = sorted(
            (name, layers)
            for name, layers in now.layers.items()
            if layers.staged != layers.head
            or not (same_file(layers.file, FileIdentity.of(layers.head)) or (not layers.file and name in now.vacant))
        )
        return FileIdentity.of(
            TreeEntry.dirty_submodule(commit, _digest(dirty)) if dirty else TreeEntry(SUBMODULE, commit)
        )


@contextmanager
def read_worktree(repo: Repo, start: Start) -> Iterator[WorktreeReader]:
    reader = start.reading(repo)
    with shadow_repo(reader, modes=start.rules.modes) as private:
        yield WorktreeReader(reader, private, start)


def _linked(*entries: TreeEntry | None) -> bool:
    return any(entry and entry.mode == SUBMODULE for entry in entries)


def _as_git_sees(file: FileIdentity | None, entry: TreeEntry | None, rules: GitRules) -> FileIdentity | None:
    """Where the disk keeps no modes or no symlinks, a file has the mode of its entry."""
    if file is None or not file.entry.is_file:
        return file
    if entry and entry.mode == SYMLINK and not rules.symlinks:
        return FileIdentity(SYMLINK, file.raw, file.raw)
    if not rules.modes:
        return file._replace(mode=entry.mode if entry and entry.is_file else FILE)
    return file


def _stamps(folder: os.PathLike[str]) -> list[tuple[str, int]]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted((path, os.lstat(path).st_ctime_ns) for path in paths)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
