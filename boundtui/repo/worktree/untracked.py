"""Untracked files that count: not ignored at the start, and not litter."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from boundtui.paths import folder_of, folders_above, name_of
from boundtui.repo.attributes.rules import GitRuleMatcher
from boundtui.repo.worktree.editor_files import edited_file
from boundtui.repo.worktree.files import children, files_below
from boundtui.repo.worktree.litter import is_litter, strays_in

_BUILD_FOLDERS = frozenset({"build", "dist", "target", "out", "vendor", ".next", ".nuxt", ".terraform"})


@dataclass(frozen=True)
class WatchList:
    """What counts even where it is ignored."""

    literals: frozenset[str] = frozenset()
    is_secret: Callable[[str], bool] = lambda path: False


def is_cache(root: Path, path: str) -> bool:
    """Whether an untracked path (a folder ends in /) is litter. `walk_untracked` finds the strays in such a folder."""
    return is_litter(root, path)


def without_litter(root: Path, untracked: list[str], tracked: Collection[str]) -> list[str]:
    """The untracked files that `walk_untracked` would find. A folder with a tracked file in it is never litter."""
    if not untracked:
        return []
    parents = set(map(folder_of, tracked))
    tracked_folders = parents.union([""], *map(folders_above, parents))

    @cache
    def strays(folder: str) -> set[str] | None:
        """Those of the top-most litter that holds the folder. None if none does."""
        if folder in tracked_folders:
            return None
        found = strays(folder_of(folder))
        if found is None and is_litter(root, f"{folder}/"):
            return set(strays_in(root, f"{folder}/"))
        return found

    def counts(path: str) -> bool:
        found = strays(folder_of(path))
        return not is_litter(root, path) if found is None else path in found

    return list(filter(counts, untracked))


def walk_untracked(
    root: Path, top_paths: list[str], matcher: GitRuleMatcher, *, learn_rules: bool = False
) -> tuple[list[str], list[str]]:
    """The files that count at or below `top_paths`, and the top-most paths that were skipped.

    It goes level by level, so that git is asked once for each. With `learn_rules`, ignore files found on the way apply.
    """
    files: list[str] = []
    skipped: list[str] = []
    strays: list[str] = []
    level = top_paths
    while level:
        if learn_rules:
            matcher.learn(level)
        ignored = matcher.ignored(level)
        next_level: list[str] = []
        for path in level:
            if path in ignored:
                skipped.append(path)
            elif is_litter(root, path):
                skipped.append(path)
                strays += strays_in(root, path)
            elif path.endswith("/"):
                next_level += children(root, path)
            else:
                files.append(path)
        level = next_level
    ignored = matcher.ignored(strays) if strays else set()
    return files + [path for path in strays if path not in ignored], skipped


def watched_files(root: Path, skipped: list[str], watch: WatchList, *, search_for_secrets: bool = False) -> set[str]:
    """The watched files at or below the paths that `walk_untracked` skipped."""
    literals = {unicodedata.normalize(form, path) for path in watch.literals for form in ("NFC", "NFD")}
    found: set[str] = set()
    for path in skipped:
        if not path.endswith("/"):
            if path in literals or watch.is_secret(path):
                found.add(path)
        elif path.removesuffix("/") in literals or (watch.is_secret(path) and not is_litter(root, path)):
            found.update(counting_files_below(root, path, watch.is_secret))
        else:
            found.update(_named_below(root, path, literals))
            if search_for_secrets and not _is_generated(root, path):
                below = files_below(root, path, skip=lambda inner: _is_generated(root, inner))
                found.update(filter(watch.is_secret, below))
    return {path for path in found if os.path.lexists(root / path)}


def _named_below(root: Path, folder: str, literals: set[str]) -> Iterator[str]:
    """The files in a folder that the literal entries name, themselves or by a folder further down."""
    for literal in literals:
        if not literal.startswith(folder):
            continue
        if os.path.isdir(root / literal):
            yield from counting_files_below(root, f"{literal}/")
        else:
            yield literal


def _is_generated(root: Path, path: str) -> bool:
    """Builds and installs copy certificates and keys about, and rewrite them."""
    if is_litter(root, path):
        return edited_file(path) is None
    if not path.endswith("/"):
        return False
    return name_of(path.removesuffix("/")) in _BUILD_FOLDERS or os.path.isfile(root / path / "pyvenv.cfg")


def counting_files_below(root: Path, folder: str, is_secret: Callable[[str], bool] = lambda path: False) -> list[str]:
    """Every file in a folder, ignored or not, except litter. An editor's copy of a secret is not litter."""
    files = []
    stack = [folder]
    while stack:
        for path in children(root, stack.pop()):
            if is_litter(root, path) and not (edited_file(path) and is_secret(path)):
                files += strays_in(root, path)
            elif path.endswith("/"):
                stack.append(path)
            else:
                files.append(path)
    return files
