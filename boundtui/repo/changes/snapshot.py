"""Making a start of the worktree as it is now, for a seal."""

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from boundtui.repo.attributes.rules import GitRules, conversions_under, is_on, read_git_file, user_file
from boundtui.repo.changes.secret_copies import identifying_ids
from boundtui.repo.changes.start import PathLayers, Start, submodules_and_rule_files
from boundtui.repo.changes.worktree_state import read_worktree
from boundtui.repo.git import GitError, Repo, split_nul
from boundtui.repo.objects import SUBMODULE, Tree, TreeEntry, blob_id, read_blobs
from boundtui.repo.revisions import require_head, settings, tree_of
from boundtui.repo.worktree.files import LARGE, FileIdentity, read_file
from boundtui.repo.worktree.sparse import sparse_paths
from boundtui.repo.worktree.untracked import WatchList, without_litter
from boundtui.storage.files import write_state, writing_state


def snapshot(repo: Repo, watch: WatchList) -> Start:
    """HEAD, with whatever is uncommitted, under all of git's rules as they are now."""
    commit = require_head(repo)
    tree = tree_of(repo, commit)
    entries = submodules_and_rule_files(repo, tree)
    config = {setting.key: setting.value for setting in settings(repo)}
    submodules = {path: entry.id for path, entry in entries.items() if entry.mode == SUBMODULE}
    start = Start(commit, tree, _rules_on_disk(repo, entries, config), submodules)
    with read_worktree(repo, start) as reader:
        now = reader.finish(watch, sealing=True)

    absent = set(now.empty_submodules)
    absent.update(path for path in sparse_paths(repo, config) if path in now.layers and not now.layers[path].file)
    earlier = {}
    for path, layers in now.layers.items():
        if path in absent:
            layers = layers._replace(file=FileIdentity.of(layers.staged))
        if not layers.is_clean:
            earlier[path] = layers
    earlier.update(_with_filtered_ids(repo, now.rules, earlier))
    return replace(start, rules=now.rules, absent=frozenset(absent), earlier=earlier, ignored=frozenset(now.ignored))


def _rules_on_disk(repo: Repo, entries: Mapping[str, TreeEntry], config: Mapping[str, str]) -> GitRules:
    return GitRules(
        files={path: read_git_file(repo.root / path) for path, entry in entries.items() if entry.is_file},
        user_ignores=user_file(repo, config.get("core.excludesfile"), "ignore"),
        local_ignores=read_git_file(repo.common_dir / "info" / "exclude"),
        user_attributes=user_file(repo, config.get("core.attributesfile"), "attributes"),
        local_attributes=read_git_file(repo.common_dir / "info" / "attributes"),
        autocrlf=config.get("core.autocrlf", "false"),
        modes=is_on(config.get("core.filemode", "true")),
        symlinks=is_on(config.get("core.symlinks", "true")),
    )


def _with_filtered_ids(repo: Repo, rules: GitRules, earlier: Mapping[str, PathLayers]) -> dict[str, PathLayers]:
    """The files under a filter, with the ids that it gives them. Only at sealing is a filter surely the user's own."""
    files = {path: layers.file for path, layers in earlier.items() if layers.file and layers.file.entry.is_file}
    filtered = {}
    for path, conversion in conversions_under(repo, rules, files).items():
        if not conversion.has_custom_filter:
            continue
        try:
            id = repo.line("hash-object", "--", path)
        except GitError:
            continue
        filtered[path] = earlier[path]._replace(file=files[path]._replace(clean=id))
    return filtered


def preserve(repo: Repo, start: Start, store: Path, secrets_among: Callable[[Iterable[str]], list[str]]) -> Start:
    """Copy into `store` the start's trees, which `git gc` could drop, and all uncommitted work but secrets."""
    _copy_trees(repo, start.tree, store / "objects")
    secret_ids = identifying_ids(repo, start.ids_of(secrets_among, Tree(repo, start.tree)))
    private = set()
    for path, (_, _, file) in start.earlier.items():
        if not file or not file.entry.is_blob or path in start.absent or file.raw in secret_ids:
            continue
        status = os.lstat(repo.root / path)
        if not status.st_mode & (stat.S_IRGRP | stat.S_IROTH):
            private.add(path)
        if status.st_size <= LARGE:
            data = read_file(repo.root, path)
            write_state(store / "files" / blob_id(repo, data), data, durable=False)
    staged = start.only_staged()
    for path in secrets_among(list(staged)):
        secret_ids.add(staged[path].id)
    staged_ids = {entry.id for entry in staged.values()} - secret_ids
    for id, data in read_blobs(repo, staged_ids, LARGE).items():
        write_state(store / "files" / id, data, durable=False)
    return replace(start, store=store, private=frozenset(private))


def _copy_trees(repo: Repo, top_tree: str, object_dir: Path) -> None:
    trees = [top_tree]
    for row in split_nul(repo.git("ls-tree", "-r", "-d", "-z", top_tree)):
        _, kind, id = row.partition("\t")[0].split()
        if kind == "tree":
            trees.append(id)
    listed = "".join(f"{id}\n" for id in trees)
    pack = repo.git("pack-objects", "--stdout", "--window=0", "-q", stdin=listed.encode())
    with writing_state():
        (object_dir / "pack").mkdir(parents=True)
    repo.with_env(GIT_OBJECT_DIRECTORY=str(object_dir)).git("index-pack", "--stdin", stdin=pack)


def list_files(repo: Repo) -> tuple[list[str], list[str]]:
    """The files that a seal would start with, and the ignored files beside them. Quick, since it trusts the index."""
    cached = repo.start("ls-files", "-z", "--cached")
    deleted = repo.start("ls-files", "-z", "--deleted")
    others = repo.start("ls-files", "-z", "--others", "--exclude-standard")
    ignored = repo.start("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    in_index = set(split_nul(cached.result()))
    tracked = in_index - set(split_nul(deleted.result()))
    untracked = [path.rstrip("/") for path in without_litter(repo.root, split_nul(others.result()), in_index)]
    ignored_files = [path for path in split_nul(ignored.result()) if not path.endswith("/")]
    return sorted(tracked.union(untracked)), ignored_files
