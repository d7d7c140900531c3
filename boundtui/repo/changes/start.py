"""The state that a change is measured from."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.answer_cache import cached
from boundtui.repo.attributes.rules import ATTRIBUTES_FILE, IGNORE_FILE, GitRules, is_on, is_rule_file, user_file
from boundtui.repo.git import Repo
from boundtui.repo.objects import SUBMODULE, Tree, TreeEntry, read_blobs
from boundtui.repo.revisions import settings, tree_of
from boundtui.repo.worktree.files import FileIdentity
from boundtui.repo.worktree.sparse import left_out
from boundtui.text import decode


class PathLayers(NamedTuple):
    """One path in HEAD, in the index and on disk."""

    head: TreeEntry | None
    staged: TreeEntry | None
    file: FileIdentity | None

    @classmethod
    def clean(cls, entry: TreeEntry | None) -> "PathLayers":
        return cls(entry, entry, FileIdentity.of(entry))


@dataclass(frozen=True)
class Start:
    commit: str
    tree: str
    rules: GitRules = field(default_factory=GitRules)
    submodules: Mapping[str, str] = field(default_factory=dict)  # the tree's, with their commits
    absent: frozenset[str] = frozenset()  # not checked out: sparse files and empty submodules
    earlier: Mapping[str, PathLayers] = field(default_factory=dict)  # the paths that did not equal the tree
    ignored: frozenset[str] = frozenset()  # those of `earlier` that are there only because they are watched
    store: Path | None = None  # copies of what the repository may lose, or never held

    def reading(self, repo: Repo) -> Repo:
        """The handle through which the start's objects are found."""
        return repo.also_reading(self.store / "objects") if self.store else repo

    def paths(self, tree: Tree) -> list[str]:
        """Every file at the start, sorted."""
        there = [path for path, was in self.earlier.items() if was.file and path not in self.ignored]
        return sorted([path for path in tree.paths if path not in self.earlier] + there)

    def ids_of(self, choose: Callable[[Iterable[str]], list[str]], tree: Tree) -> list[str]:
        """The blob ids of some files, both as committed and as they were on disk."""
        on_disk = (self.earlier[path].file for path in choose(self.earlier))
        ids = [entry.id for entry in tree.under(*choose(tree.paths)).values()]
        return ids + [id for file in on_disk if file for id in (file.raw, file.clean)]

    def edits(self) -> list[str]:
        """What was uncommitted at the start."""
        return sorted(
            path
            for path, was in self.earlier.items()
            if path not in self.ignored and not was.head == was.staged == (was.file and was.file.entry)
        )


def submodules_and_rule_files(repo: Repo, tree: str) -> dict[str, TreeEntry]:
    """A tree's submodules and rule files."""

    def find() -> dict[str, TreeEntry]:
        near = Tree(repo, tree).holding(IGNORE_FILE, ATTRIBUTES_FILE, f"{SUBMODULE} commit")
        return {path: entry for path, entry in near.items() if entry.mode == SUBMODULE or is_rule_file(path)}

    found = cached(repo, "landmarks", tree, find)
    return {path: TreeEntry(*entry) for path, entry in found.items()}


def start_at(repo: Repo, commit: str) -> Start:
    """A commit as the start, under its committed rules and the user's own. Local ones may have come with the change."""
    tree = tree_of(repo, commit)
    marks = submodules_and_rule_files(repo, tree)
    rule_files = {path: entry.id for path, entry in marks.items() if entry.is_file}
    blobs = read_blobs(repo, rule_files.values())
    if lost := [path for path, id in rule_files.items() if id not in blobs]:
        raise missing_content(lost[0], commit)
    everything = settings(repo)
    config = {key: value for _, key, value in everything}
    users = {key: value for scope, key, value in everything if scope in ("system", "global", "unknown")}
    # Where files have no modes, git's own show as executable. Elsewhere these two settings could only hide a change.
    plain_disk = os.name == "nt" or all(
        os.path.exists(file) and os.stat(file).st_mode & 0o100
        for file in (repo.git_dir / "HEAD", repo.common_dir / "config")
    )
    rules = GitRules(
        files={path: decode(blobs[id]) for path, id in rule_files.items()},
        user_ignores=user_file(repo, users.get("core.excludesfile"), "ignore"),
        user_attributes=user_file(repo, users.get("core.attributesfile"), "attributes"),
        autocrlf=config.get("core.autocrlf", "false"),
        modes=not plain_disk or is_on(config.get("core.filemode", "true")),
        symlinks=not plain_disk or is_on(config.get("core.symlinks", "true")),
    )
    submodules = {path: entry.id for path, entry in marks.items() if entry.mode == SUBMODULE}
    empty = {path for path in submodules if os.path.isdir(repo.root / path)}
    return Start(commit, tree, rules, submodules, frozenset(left_out(repo, config) | empty))


def missing_content(path: str, commit: str) -> BoundError:
    return BoundError(
        f"This clone lacks the content of {path} at {commit[:7]}, and boundtui fetches nothing.",
        "If it is a partial clone, run `git fetch --refetch --no-filter`; otherwise `git fsck`.",
    )
