"""Answers about one worktree, kept between runs. Losing one costs time and nothing else."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from boundtui.errors import BoundError
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder

T = TypeVar("T")
_VERSION = 1
_MOST_ANSWERS = 16  # of each kind


def cache_folder(root: Path) -> Path | None:
    """None when the state folder lies inside the worktree, where the change under review could write it."""
    folder = worktree_folder(root) / f"cache-{_VERSION}"
    return None if Path(os.path.realpath(folder)).is_relative_to(root) else folder


def cached_answer(root: Path, kind: str, key: str) -> Any:
    """What `cache_answer` stored for the key, or None."""
    if folder := cache_folder(root):
        with suppress(OSError, ValueError, TypeError):
            stored_key, value = json.loads(_file(folder, kind, key).read_bytes())
            return value if stored_key == key else None
    return None


def cache_answer(root: Path, kind: str, key: str, value: object) -> None:
    if folder := cache_folder(root):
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


def cached(root: Path, kind: str, key: str, compute: Callable[[], T]) -> T:
    """`compute()`, which must be plain JSON, or what it gave the last time that the key was the same."""
    value: T | None = cached_answer(root, kind, key)
    if value is None:
        value = compute()
        cache_answer(root, kind, key, value)
    return value


@cache
def code_version(*packages: str) -> str:
    """Changes with the code of these packages of boundtui. In a key, it lets no answer outlive an upgrade."""
    stamps = []
    for package in packages:
        for folder, subfolders, names in os.walk(Path(__file__).parents[1] / package):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            files = [os.path.join(folder, name) for name in names if name.endswith(".py")]
            stamps += [(file, os.stat(file).st_mtime_ns) for file in files]
    return hashlib.sha256(ascii(sorted(stamps)).encode()).hexdigest()
