"""The state that a change is measured from."""

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from boundtui.repo.attributes.rules import ATTRIBUTES_FILE, IGNORE_FILE, GitRules, is_on, is_rule_file, user_file
from boundtui.repo.git import MissingObjects, Repo
from boundtui.repo.objects import SUBMODULE, SYMLINK, Tree, TreeEntry, read_blobs
from boundtui.repo.revisions import settings, tree_of
from boundtui.repo.worktree.files import FileIdentity, same_file
from boundtui.repo.worktree.sparse import sparse_paths
from boundtui.storage.answer_cache import cached
from boundtui.text import decode

_USER_SCOPES = ("system", "global", "unknown")


class PathLayers(NamedTuple):
    """One path in HEAD, in the index and on disk."""

    head: TreeEntry | None
    staged: TreeEntry | None
    file: FileIdentity | None

    @classmethod
    def clean(cls, entry: TreeEntry | None) -> "PathLayers":
        """A path that is the same in all three."""
        return cls(entry, entry, FileIdentity.of(entry))

    @property
    def is_clean(self) -> bool:
        return self.staged == self.head and same_file(self.file, FileIdentity.of(self.head))

    @property
    def file_entry(self) -> TreeEntry | None:
        """The file on disk, as git would store it."""
        return self.file.entry if self.file else None


@dataclass(frozen=True)
class Start:
    """A commit, and for a seal also whatever was uncommitted then."""

    commit: str
    tree: str
    rules: GitRules = field(default_factory=GitRules)
    submodules: Mapping[str, str] = field(default_factory=dict)  # the tree's, with their commits
    absent: frozenset[str] = frozenset()  # not checked out: sparse files and empty submodules
    earlier: Mapping[str, PathLayers] = field(default_factory=dict)  # the paths that did not equal the tree
    ignored: frozenset[str] = frozenset()  # those of `earlier` that are there only because they are watched
    ignored_tests: frozenset[str] = frozenset()  # scoring tests that git ignored, which are known only by name
    private: frozenset[str] = frozenset()  # those of `earlier` that only their owner could read
    store: Path | None = None  # the folder with copies of what the repository may lose, or never held

    @property
    def is_sparse(self) -> bool:
        """Whether a sparse checkout leaves files out."""
        return bool(self.absent.difference(self.submodules))

    def with_objects(self, repo: Repo) -> Repo:
        """The repository, able to find the start's objects even after `git gc`."""
        return repo.also_reading(self.store / "objects") if self.store else repo

    def layers(self, path: str, in_tree: TreeEntry | None) -> PathLayers:
        """A path at the start, given its entry in the start's tree."""
        return self.earlier.get(path) or PathLayers.clean(in_tree)

    def paths(self, tree: Tree) -> list[str]:
        """Every file at the start, sorted."""
        clean = [path for path in tree.paths if path not in self.earlier]
        uncommitted = [path for path, layers in self.earlier.items() if layers.file and path not in self.ignored]
        return sorted(clean + uncommitted)

    def ids_of(self, choose: Callable[[Iterable[str]], list[str]], tree: Tree) -> list[str]:
        """The blob ids of the files that `choose` picks, both as committed and as they were on disk."""
        ids = [entry.id for entry in tree.under(*choose(tree.paths)).values()]
        for path in choose(self.earlier):
            if file := self.earlier[path].file:
                ids += [file.raw, file.clean]
        return ids

    def only_staged(self) -> dict[str, TreeEntry]:
        """The versions that the index held, and that were neither committed nor on disk."""
        found = {}
        for path, layers in self.earlier.items():
            if layers.staged and layers.staged.is_blob and layers.staged not in (layers.head, layers.file_entry):
                found[path] = layers.staged
        return found

    def edits(self) -> list[str]:
        """The paths that were uncommitted at the start."""
        return sorted(
            path
            for path, layers in self.earlier.items()
            if path not in self.ignored and not layers.head == layers.staged == layers.file_entry
        )


def submodules_and_rule_files(repo: Repo, tree: str) -> dict[str, TreeEntry]:
    """A tree's submodules, `.gitignore` files and `.gitattributes` files."""
    entries = _special_entries(repo, tree)
    return {path: entry for path, entry in entries.items() if entry.mode == SUBMODULE or is_rule_file(path)}


def symlinks_in(repo: Repo, tree: str) -> dict[str, TreeEntry]:
    return {path: entry for path, entry in _special_entries(repo, tree).items() if entry.mode == SYMLINK}


def _special_entries(repo: Repo, tree: str) -> dict[str, TreeEntry]:
    """At least the submodules, links and rule files. They are found together, since listing a large tree is slow."""

    def find() -> dict[str, TreeEntry]:
        return Tree(repo, tree).holding(IGNORE_FILE, ATTRIBUTES_FILE, f"{SUBMODULE} commit", f"{SYMLINK} blob ")

    found = cached(repo.root, "special", tree, find)
    return {path: TreeEntry(*entry) for path, entry in found.items()}


def start_at(repo: Repo, commit: str) -> Start:
    """A commit as the start, under its committed rules and the user's own. Local ones may have come with the change."""
    tree = tree_of(repo, commit)
    entries = submodules_and_rule_files(repo, tree)
    all_settings = settings(repo)
    config = {setting.key: setting.value for setting in all_settings}
    user_config = {setting.key: setting.value for setting in all_settings if setting.scope in _USER_SCOPES}
    rules = GitRules(
        files=_read_rule_files(repo, commit, entries),
        user_ignores=user_file(repo, user_config.get("core.excludesfile"), "ignore"),
        user_attributes=user_file(repo, user_config.get("core.attributesfile"), "attributes"),
        autocrlf=config.get("core.autocrlf", "false"),
    )
    if _disk_keeps_no_modes(repo):  # on any other disk, these two settings could only hide a change
        modes = is_on(config.get("core.filemode", "true"))
        symlinks = is_on(config.get("core.symlinks", "true"))
        rules = replace(rules, modes=modes, symlinks=symlinks)
    submodules = {path: entry.id for path, entry in entries.items() if entry.mode == SUBMODULE}
    may_be_empty = {path for path in submodules if os.path.isdir(repo.root / path)}
    return Start(commit, tree, rules, submodules, absent=frozenset(sparse_paths(repo, config) | may_be_empty))


def _read_rule_files(repo: Repo, commit: str, entries: Mapping[str, TreeEntry]) -> dict[str, str]:
    ids = {path: entry.id for path, entry in entries.items() if entry.is_file}
    blobs = read_blobs(repo, ids.values())
    texts = {}
    for path, id in ids.items():
        if id not in blobs:
            raise MissingObjects(repo, f"the content of {path} at {commit[:7]}")
        texts[path] = decode(blobs[id])
    return texts


def _disk_keeps_no_modes(repo: Repo) -> bool:
    """Where files have no modes, git's own show as executable."""
    if os.name == "nt":
        return True
    own_files = (repo.git_dir / "HEAD", repo.common_dir / "config")
    return all(os.path.exists(file) and os.stat(file).st_mode & stat.S_IXUSR for file in own_files)
