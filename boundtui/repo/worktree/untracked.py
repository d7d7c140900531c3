"""Untracked files that count: not ignored at the start, and not a tool's cache."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from boundtui.repo.attributes.rules import GitRuleMatcher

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
    name = path.rstrip("/").rpartition("/")[2]
    if not path.endswith("/"):
        return name in _CACHE_FILES or (name in ("node_modules", ".venv") and os.path.islink(root / path))
    if name in ("venv", "env", ".env"):
        return os.path.isfile(root / path / "pyvenv.cfg")
    return name in _CACHE_FOLDERS or name.endswith(".egg-info")


def walk(root: Path, tops: list[str], book: GitRuleMatcher, *, learn: bool = False) -> tuple[list[str], list[str]]:
    """The files that count at or below `tops`, and the top-most paths that were passed over."""
    files: list[str] = []
    passed: list[str] = []
    while tops:
        if learn:
            book.learn(tops)
        ignored = book.ignored(tops)
        level, tops = tops, []
        for path in level:
            if path in ignored or is_cache(root, path):
                passed.append(path)
            elif path.endswith("/"):
                tops += _children(root, path)
            else:
                files.append(path)
    return files, passed


def watched(root: Path, passed: list[str], watch: WatchList, *, search: bool = False) -> set[str]:
    """The watched files among paths passed over. `search` looks for secrets all through ignored folders."""
    literals = {unicodedata.normalize(form, path) for path in watch.literals for form in ("NFC", "NFD")}
    found: set[str] = set()
    for path in passed:
        if not path.endswith("/"):
            if path in literals or watch.is_secret(path):
                found.add(path)
        elif path[:-1] in literals or (watch.is_secret(path) and not is_cache(root, path)):
            found.update(_all_below(root, path, is_cache))
        else:
            for inner in (literal for literal in literals if literal.startswith(path)):
                found.update(_all_below(root, inner + "/", is_cache) if os.path.isdir(root / inner) else [inner])
            if search and not _is_generated(root, path):
                found.update(filter(watch.is_secret, _all_below(root, path, _is_generated)))
    return {path for path in found if os.path.lexists(root / path)}


def _is_generated(root: Path, path: str) -> bool:
    """Builds and installs copy certificates and keys about, and rewrite them."""
    if is_cache(root, path):
        return True
    return path.endswith("/") and (path.split("/")[-2] in _BUILD_FOLDERS or os.path.isfile(root / path / "pyvenv.cfg"))


def _all_below(root: Path, folder: str, skip: Callable[[Path, str], bool]) -> Iterator[str]:
    stack = [folder]
    while stack:
        for path in _children(root, stack.pop()):
            if not skip(root, path):
                if path.endswith("/"):
                    stack.append(path)
                else:
                    yield path


def _children(root: Path, folder: str) -> list[str]:
    try:
        with os.scandir(root / folder) as entries:
            return [
                folder + entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
                for entry in entries
                if entry.name != ".git" and (entry.is_symlink() or entry.is_file() or entry.is_dir())
            ]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except PermissionError:
        return [folder[:-1]]  # it could hold anything, so it counts as one unreadable file
