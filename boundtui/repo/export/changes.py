"""Reading what was changed in an exported tree. Its own `.git`, ignore files and attributes are never consulted."""

import os
import stat
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path

from boundtui.paths import folders_above
from boundtui.repo.attributes.convert import to_blob
from boundtui.repo.attributes.rules import Conversion, GitRuleMatcher, GitRules, conversions_under
from boundtui.repo.export.tree import ExportedTree, altered_files, entry_on_disk
from boundtui.repo.git import Repo
from boundtui.repo.objects import OTHER, PATHS_PER_COMMAND, SUBMODULE, TreeEntry, blob_id
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.worktree.files import list_folder, read_file, stat_paths
from boundtui.repo.worktree.untracked import is_cache, walk_untracked
from boundtui.repo.writing import write_blob


def changes_in_export(
    repo: Repo,
    exported: ExportedTree,
    rules: GitRules,
    *,
    dependencies: Collection[str],
    counts: Callable[[str], bool],
    asked_for_in: Callable[[str], Collection[str]],
) -> tuple[dict[str, TreeEntry | None], list[str]]:
    """Each path that differs from what was exported, with the id of its bytes; and the ignored files left out.

    An ignored file is a change only if `counts` says so. `asked_for_in` gives the files in a folder of litter that
    are like any other. Nothing in `dependencies` is a change. No object is written.
    """
    root = exported.root
    with shadow_repo(repo) as shadow:
        matcher = GitRuleMatcher(shadow, rules)
        new, skipped = walk_untracked(root, _new_top_paths(exported, dependencies), matcher)
        outside_caches, caches = _files_and_caches(root, skipped)
        wanted = {path for folder in caches for path in asked_for_in(folder)}
        unignored = wanted - matcher.ignored(wanted)
    ignored = []
    for path in [*outside_caches, *sorted(wanted)]:
        if path in unignored or counts(path):
            new.append(path)
        else:
            ignored.append(path)
    in_dependency = tuple(f"{folder}/" for folder in dependencies)
    new = [path for path in new if not path.startswith(in_dependency)]
    return _changed_entries(repo, exported, altered_files(repo, exported) + new), ignored


def _new_top_paths(exported: ExportedTree, dependencies: Collection[str]) -> list[str]:
    """The top-most files and folders that were not exported."""
    known_folders = {f"{folder}/" for path in exported.files for folder in folders_above(path)}
    known_folders.update(f"{path}/" for path, entry in exported.files.items() if entry.mode == SUBMODULE)
    new = []
    stack = [""]
    while stack:
        for path in list_folder(exported.root, stack.pop()):
            if path in known_folders:
                stack.append(path)
            elif path not in exported.files and path.rstrip("/") not in dependencies:
                new.append(path)
    return new


def _files_and_caches(root: Path, top_paths: list[str]) -> tuple[list[str], list[str]]:
    """The files outside folders of litter, and those folders."""
    files = []
    caches = []
    stack = list(top_paths)
    while stack:
        path = stack.pop()
        if not path.endswith("/"):
            files.append(path)
        elif is_cache(root, path):
            caches.append(path)
        else:
            stack += list_folder(root, path)
    return files, caches


def _changed_entries(repo: Repo, exported: ExportedTree, paths: list[str]) -> dict[str, TreeEntry | None]:
    """An exported file that is gone, or is now something that git cannot hold, counts as deleted."""
    root = exported.root
    changed: dict[str, TreeEntry | None] = {path: None for path in paths if path in exported.files}
    for path, status in stat_paths(root, paths).items():
        if stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR:
            os.chmod(root / path, status.st_mode | stat.S_IRUSR)
        entry = entry_on_disk(repo, root, path, status)
        if entry == exported.files.get(path):
            del changed[path]
        elif entry.mode != OTHER:
            changed[path] = entry
    return changed


def store_files(repo: Repo, root: Path, files: Mapping[str, TreeEntry], rules: GitRules) -> dict[str, TreeEntry]:
    """Write the files' blobs, with line endings and encodings as the rules have them. No filter is run."""
    conversions = conversions_under(repo, rules, files)
    stored = {}
    unconverted = []  # git stores these straight from the disk, many at a time
    for path, entry in files.items():
        conversion = replace(conversions[path], filter="", crlf_on_disk=False) if entry.is_file else Conversion()
        if entry.is_file and conversion == Conversion():
            unconverted.append(path)
            continue
        data = to_blob(read_file(root, path), conversion)
        if entry.is_file and blob_id(repo, data) == entry.id:
            unconverted.append(path)
        else:
            stored[path] = TreeEntry(entry.mode, write_blob(repo, data))
    for at in range(0, len(unconverted), PATHS_PER_COMMAND):
        batch = unconverted[at : at + PATHS_PER_COMMAND]
        ids = repo.line("hash-object", "-w", "--no-filters", "--", *(f"{root}/{path}" for path in batch)).split()
        for path, id in zip(batch, ids, strict=True):
            stored[path] = TreeEntry(files[path].mode, id)
    return stored
