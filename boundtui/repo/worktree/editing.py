"""Changing the user's files and index. Only a restore that the user confirmed, and its undo, come here."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from boundtui.paths import folders_above
from boundtui.repo.git import Repo, split_nul
from boundtui.repo.objects import TreeEntry
from boundtui.repo.revisions import settings
from boundtui.repo.writing import index_info
from boundtui.storage.files import link_atomically, write_atomically


def index_entries(repo: Repo, paths: set[str]) -> dict[str, TreeEntry]:
    """The entry of each of these paths that is in the index."""
    entries = {}
    for row in split_nul(repo.git("ls-files", "-z", "--stage")):
        about, _, path = row.partition("\t")
        if path in paths:
            mode, id, _ = about.split()
            entries[path] = TreeEntry(mode, id)
    return entries


def index_obstacles(repo: Repo, entries: Mapping[str, TreeEntry | None]) -> dict[str, str]:
    """For each path to be staged, an entry that git would drop to make room, and that `entries` does not remove."""
    added = {path for path, entry in entries.items() if entry is not None}
    if not added:
        return {}
    staying = [path for path in split_nul(repo.git("ls-files", "-z")) if path not in entries]
    return file_folder_clashes(added, staying)


def file_folder_clashes(paths: Collection[str], others: Collection[str]) -> dict[str, str]:
    """For each path, one of `others` that no tree can hold beside it: one is a file where the other needs a folder."""
    wanted = set(paths)
    taken = set(others)
    clashes = {}
    for path in wanted:
        for folder in taken.intersection(folders_above(path)):
            clashes[path] = folder
    for other in others:
        for path in wanted.intersection(folders_above(other)):
            clashes.setdefault(path, other)
    return clashes


def stage(repo: Repo, entries: Mapping[str, TreeEntry | None]) -> None:
    """Set index entries in one step. None removes one."""
    if entries:
        _without_filters(repo).git("update-index", "-z", "--index-info", stdin=index_info(repo, entries))


def _without_filters(repo: Repo) -> Repo:
    """Writing an index makes git read recently changed files again, which would run their filters."""
    drivers = {setting.key.rpartition(".")[0] for setting in settings(repo) if setting.key.startswith("filter.")}
    keys = [f"{driver}.{key}" for driver in drivers for key in ("clean", "process", "required")]
    env = {"GIT_CONFIG_COUNT": str(len(keys))}
    for number, key in enumerate(keys):
        env[f"GIT_CONFIG_KEY_{number}"] = key
        env[f"GIT_CONFIG_VALUE_{number}"] = ""
    return repo.with_env(**env)


def remove_file(root: Path, path: str) -> None:
    """Delete a file, and as git does, the folders that this leaves empty."""
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            if root / folder == Path.cwd():
                break
            (root / folder).rmdir()


def put_file(root: Path, path: str, data: bytes, permissions: int | None) -> None:
    """Write a file in one step, never through a link at that path. With no permissions, make a link to `data`."""
    file = root / path
    if file.is_dir() and not file.is_symlink():
        for folder, _, _ in os.walk(file, topdown=False):
            os.rmdir(folder)
    if permissions is not None:
        write_atomically(file, data, mode=permissions)
    else:
        link_atomically(file, os.fsdecode(data))
