"""Reading what was done in a folder. Its own `.git`, ignore files and attributes are never consulted."""

import os
import stat
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from boundtui.repo.attributes.convert import to_blob
from boundtui.repo.attributes.rules import Conversion, GitRuleMatcher, GitRules, conversions_under
from boundtui.repo.export.tree import ExportedTree, altered_files, entry_on_disk
from boundtui.repo.git import Repo
from boundtui.repo.objects import OTHER, SUBMODULE, TreeEntry, blob_id
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.repo.worktree.untracked import is_cache, walk
from boundtui.repo.writing import write_blob

_PATHS_A_CALL = 100


def changed_in(
    repo: Repo, laid: ExportedTree, rules: GitRules, *, lent: Collection[str], counts: Callable[[str], bool]
) -> tuple[dict[str, TreeEntry | None], list[str]]:
    """Each path that differs from what was laid out, with the id of its bytes. Nothing is written.

    An ignored file is no change, unless `counts` says so. Those that are none come second.
    """
    root = laid.root
    folders = {path[: at + 1] for path in laid.files for at, char in enumerate(path) if char == "/"}
    folders |= {f"{path}/" for path, entry in laid.files.items() if entry.mode == SUBMODULE}
    tops, stack = [], [""]
    while stack:
        for path in _children(root, stack.pop()):
            if path in folders:
                stack.append(path)
            elif path not in laid.files and path.rstrip("/") not in lent:
                tops.append(path)
    with shadow_repo(repo) as private:
        new, passed = walk(root, tops, GitRuleMatcher(private, rules))
    ignored: list[str] = []
    while passed:
        path = passed.pop()
        if not path.endswith("/"):
            (new if counts(path) else ignored).append(path)
        elif not is_cache(root, path):
            passed += _children(root, path)
    paths = [
        *altered_files(repo, laid),
        *(path for path in new if not path.startswith(tuple(f"{one}/" for one in lent))),
    ]
    found: dict[str, TreeEntry | None] = dict.fromkeys(path for path in paths if path in laid.files)
    for path, status in stat_paths(root, paths).items():
        if stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR:
            os.chmod(root / path, status.st_mode | stat.S_IRUSR)
        entry = entry_on_disk(repo, root, path, status)
        if entry == laid.files.get(path):
            del found[path]
        elif entry.mode != OTHER:
            found[path] = entry
    return found, ignored


def store_files(repo: Repo, root: Path, files: Mapping[str, TreeEntry], rules: GitRules) -> dict[str, TreeEntry]:
    """Write the files' blobs, with line endings and encodings as the rules have them. No filter is run."""
    conversions = conversions_under(repo, rules, files)
    stored, plain = {}, []
    for path, entry in files.items():
        conversion = replace(conversions[path], filter="", crlf_on_disk=False) if entry.is_file else Conversion()
        if entry.is_file and conversion == Conversion():
            plain.append(path)
            continue
        data = to_blob(read_file(root, path), conversion)
        if entry.is_file and blob_id(repo, data) == entry.id:
            plain.append(path)
        else:
            stored[path] = TreeEntry(entry.mode, write_blob(repo, data))
    for at in range(0, len(plain), _PATHS_A_CALL):
        batch = plain[at : at + _PATHS_A_CALL]
        ids = repo.line("hash-object", "-w", "--no-filters", "--", *(f"{root}/{path}" for path in batch)).split()
        stored |= {path: TreeEntry(files[path].mode, id) for path, id in zip(batch, ids, strict=True)}
    return stored


def ignored_among(repo: Repo, rules: GitRules, paths: Sequence[str]) -> set[str]:
    with shadow_repo(repo) as private:
        return GitRuleMatcher(private, rules).ignored(paths)


def _children(root: Path, folder: str) -> list[str]:
    try:
        with os.scandir(root / folder) as entries:
            return [
                folder + one.name + "/" * one.is_dir(follow_symlinks=False) for one in entries if one.name != ".git"
            ]
    except (FileNotFoundError, NotADirectoryError):
        return []
