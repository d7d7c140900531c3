"""Untracked files that count: not ignored at the start, and not a tool's cache."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from boundtui.paths import name_of
from boundtui.repo.attributes.rules import GitRuleMatcher
from boundtui.repo.worktree.files import list_folder

_CACHE_FOLDERS = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".import_linter_cache", ".eggs"}
    | {".tox", ".nox", ".venv", ".ipynb_checkpoints", ".gradle", ".sass-cache"}
    | {"node_modules", ".turbo", ".parcel-cache", ".nyc_output"}
)
_CACHE_FILES = frozenset({".DS_Store", "Thumbs.db", ".coverage", ".eslintcache"})
_BUILD_FOLDERS = frozenset({"build", "dist", "target", "out", "vendor", ".next", ".nuxt", ".terraform"})


@dataclass(frozen=True)
class WatchList:
    """What counts even where it is ignored."""

    literals: frozenset[str] = frozenset()
    is_secret: Callable[[str], bool] = lambda path: False


def is_cache(root: Path, path: str) -> bool:
    """Whether an untracked path (a folder ends in /) is a well-known tool's cache."""
    name = name_of(path.rstrip("/"))
    if not path.endswith("/"):
        return name in _CACHE_FILES or (name in ("node_modules", ".venv") and os.path.islink(root / path))
    if name in ("venv", "env", ".env"):
        return os.path.isfile(root / path / "pyvenv.cfg")
    return name in _CACHE_FOLDERS or name.endswith(".egg-info")


def is_in_cache(root: Path, path: str) -> bool:
    """Whether an untracked path is a tool's cache, or lies in one."""
    folders = [path[: at + 1] for at, char in enumerate(path) if char == "/"]
    return any(is_cache(root, place) for place in (*folders, path))


def walk_untracked(
    root: Path, top_paths: list[str], matcher: GitRuleMatcher, *, learn_rules: bool = False
) -> tuple[list[str], list[str]]:
    """The files that count at or below `top_paths`, and the top-most paths that were skipped.

    It goes level by level, so that git is asked once for each. With `learn_rules`, ignore files found on the way apply.
    """
    files: list[str] = []
    skipped: list[str] = []
    level = top_paths
    while level:
        if learn_rules:
            matcher.learn(level)
        ignored = matcher.ignored(level)
        next_level: list[str] = []
        for path in level:
            if path in ignored or is_cache(root, path):
                skipped.append(path)
            elif path.endswith("/"):
                next_level += _children(root, path)
            else:
                files.append(path)
        level = next_level
    return files, skipped


def watched_files(root: Path, skipped: list[str], watch: WatchList, *, search_for_secrets: bool = False) -> set[str]:
    """The watched files at or below the paths that `walk_untracked` skipped."""
    literals = {unicodedata.normalize(form, path) for path in watch.literals for form in ("NFC", "NFD")}
    found: set[str] = set()
    for path in skipped:
        if not path.endswith("/"):
            if path in literals or watch.is_secret(path):
                found.add(path)
        elif path.removesuffix("/") in literals or (watch.is_secret(path) and not is_cache(root, path)):
            found.update(_all_below(root, path, skip=is_cache))
        else:
            found.update(_named_below(root, path, literals))
            if search_for_secrets and not _is_generated(root, path):
                found.update(filter(watch.is_secret, _all_below(root, path, skip=_is_generated)))
    return {path for path in found if os.path.lexists(root / path)}


def _named_below(root: Path, folder: str, literals: set[str]) -> Iterator[str]:
    """The files in a folder that the literal entries name, themselves or by a folder further down."""
    for literal in literals:
        if not literal.startswith(folder):
            continue
        if os.path.isdir(root / literal):
            yield from _all_below(root, f"{literal}/", skip=is_cache)
        else:
            yield literal


def _is_generated(root: Path, path: str) -> bool:
    """Builds and installs copy certificates and keys about, and rewrite them."""
    if is_cache(root, path):
        return True
    if not path.endswith("/"):
        return False
    return name_of(path.removesuffix("/")) in _BUILD_FOLDERS or os.path.isfile(root / path / "pyvenv.cfg")


def _all_below(root: Path, folder: str, skip: Callable[[Path, str], bool]) -> Iterator[str]:
    stack = [folder]
    while stack:
        for path in _children(root, stack.pop()):
            if skip(root, path):
                continue
            if path.endswith("/"):
                stack.append(path)
            else:
                yield path


def _children(root: Path, folder: str) -> list[str]:
    try:
        return list_folder(root, folder)
    except PermissionError:
        return [folder.removesuffix("/")]  # it could hold anything, so it counts as one unreadable file
