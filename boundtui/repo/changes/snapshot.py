"""Taking the worktree as it is for a start, and keeping what the repository may not."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from boundtui.repo.attributes.rules import GitRules, conversions_under, is_on, text_of, user_file
from boundtui.repo.changes.start import PathLayers, Start, submodules_and_rule_files
from boundtui.repo.changes.worktree_state import read_worktree
from boundtui.repo.git import GitError, Repo, split_nul
from boundtui.repo.objects import SUBMODULE, Tree, blob_id
from boundtui.repo.revisions import require_head, settings, tree_of
from boundtui.repo.worktree.files import LARGE, FileIdentity, read_file, same_file
from boundtui.repo.worktree.sparse import left_out
from boundtui.repo.worktree.untracked import WatchList, is_cache
from boundtui.storage.files import write_state, writing_state


def snapshot(repo: Repo, watch: WatchList) -> Start:
    commit = require_head(repo)
    tree = tree_of(repo, commit)
    marks = submodules_and_rule_files(repo, tree)
    config = {key: value for _, key, value in settings(repo)}
    rules = GitRules(
        files={path: text_of(repo.root / path) for path, entry in marks.items() if entry.is_file},
        user_ignores=user_file(repo, config.get("core.excludesfile"), "ignore"),
        local_ignores=text_of(repo.common_dir / "info" / "exclude"),
        user_attributes=user_file(repo, config.get("core.attributesfile"), "attributes"),
        local_attributes=text_of(repo.common_dir / "info" / "attributes"),
        autocrlf=config.get("core.autocrlf", "false"),
        modes=is_on(config.get("core.filemode", "true")),
        symlinks=is_on(config.get("core.symlinks", "true")),
    )
    start = Start(commit, tree, rules, {path: entry.id for path, entry in marks.items() if entry.mode == SUBMODULE})
    with read_worktree(repo, start) as observation:
        now = observation.finish(watch, sealing=True)
    sparse = left_out(repo, config)
    absent = now.vacant | {path for path in sparse if path in now.layers and not now.layers[path].file}
    earlier = {}
    for path, layers in now.layers.items():
        if path in absent:
            layers = layers._replace(file=FileIdentity.of(layers.staged))
        if layers.staged != layers.head or not same_file(layers.file, FileIdentity.of(layers.head)):
            earlier[path] = layers
    earlier |= _through_filters(repo, now.rules, earlier)
    return replace(start, rules=now.rules, absent=frozenset(absent), earlier=earlier, ignored=frozenset(now.ignored))


def _through_filters(repo: Repo, rules: GitRules, earlier: dict[str, PathLayers]) -> dict[str, PathLayers]:
    """The ids that the user's own filters give. Only at sealing are those known not to be the model's."""
    files = {path: layers.file for path, layers in earlier.items() if layers.file and layers.file.entry.is_file}
    cleaned = {}
    for path, conversion in conversions_under(repo, rules, files).items():
        if conversion.filter not in ("", "lfs"):
            try:
                id = repo.line("hash-object", "--", path)
            except GitError:
                continue
            cleaned[path] = earlier[path]._replace(file=files[path]._replace(clean=id))
    return cleaned


def preserve(repo: Repo, start: Start, store: Path, secrets_among: Callable[[Iterable[str]], list[str]]) -> Start:
    """Copy the start's trees, which `git gc` could drop, and its uncommitted files, secrets apart."""
    packs = store / "objects" / "pack"
    folders = split_nul(repo.git("ls-tree", "-r", "-d", "-z", start.tree))
    trees = [start.tree, *(row.split()[2] for row in folders if row.split()[1] == "tree")]
    pack = repo.git("pack-objects", "--stdout", "--window=0", "-q", stdin="\n".join([*trees, ""]).encode())
    with writing_state():
        packs.mkdir(parents=True)
    repo.with_env(GIT_OBJECT_DIRECTORY=str(packs.parent)).git("index-pack", "--stdin", stdin=pack)
    files = {path: was.file for path, was in start.earlier.items() if was.file and path not in start.absent}
    secrets = set(start.ids_of(secrets_among, Tree(repo, start.tree)))
    for path, file in files.items():
        if file.entry.is_blob and file.raw not in secrets and os.lstat(repo.root / path).st_size <= LARGE:
            data = read_file(repo.root, path)
            write_state(store / "files" / blob_id(repo, data), data, durable=False)
    return replace(start, store=store)


def list_files(repo: Repo) -> tuple[list[str], list[str]]:
    """Quickly, for choosing from: the files that a seal would start with, and the ignored files beside them."""
    known = repo.start("ls-files", "-z", "--cached")
    gone = repo.start("ls-files", "-z", "--deleted")
    others = repo.start("ls-files", "-z", "--others", "--exclude-standard")
    ignored = repo.start("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    tracked = set(split_nul(known.result())) - set(split_nul(gone.result()))
    untracked = [path.rstrip("/") for path in split_nul(others.result()) if not _in_cache(repo.root, path)]
    return sorted(tracked.union(untracked)), [path for path in split_nul(ignored.result()) if not path.endswith("/")]


def _in_cache(root: Path, path: str) -> bool:
    folders = (path[: at + 1] for at, char in enumerate(path) if char == "/")
    return any(is_cache(root, place) for place in (*folders, path))
