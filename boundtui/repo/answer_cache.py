"""Answers kept between runs. Losing one costs time and nothing else."""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder

T = TypeVar("T")
_VERSION = 1
_MOST_ANSWERS = 16  # of each kind


def cache_folder(repo: Repo) -> Path | None:
    """None when the state folder lies inside the worktree, where the change under review could write it."""
    folder = worktree_folder(repo.root) / f"cache-{_VERSION}"
    return None if Path(os.path.realpath(folder)).is_relative_to(repo.root) else folder


def cached_answer(repo: Repo, kind: str, key: str) -> Any:
    """What `cache_answer` stored for the key, or None."""
    if folder := cache_folder(repo):
        with suppress(OSError, ValueError, TypeError):
            stored_key, value = json.loads(_file(folder, kind, key).read_bytes())
            return value if stored_key == key else None
    return None


def cache_answer(repo: Repo, kind: str, key: str, value: object) -> None:
    if folder := cache_folder(repo):
        with suppress(BoundError, OSError):
            write_state(_file(folder, kind, key), json.dumps([key, value]).encode(), durable=False)
            for old in newest_first(folder, f"{kind}-*.json")[_MOST_ANSWERS:]:
                old.unlink()


def _file(folder: Path, kind: str, key: str) -> Path:
    return folder / f"{kind}-{zlib.crc32(key.encode()):08x}.json"


def newest_first(folder: Path, pattern: str) -> list[Path]:
    dated = []
    for path in folder.glob(pattern):
        with suppress(OSError):
            dated.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(dated, reverse=True)]


def cached(repo: Repo, kind: str, key: str, compute: Callable[[], T]) -> T:
    """`compute()`, which must be plain JSON, or what it gave the last time that the key was the same."""
    value: T | None = cached_answer(repo, kind, key)
    if value is None:
        value = compute()
        cache_answer(repo, kind, key, value)
    return value
