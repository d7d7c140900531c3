"""Paths in a repository, which always use `/`."""

from collections.abc import Iterable, Iterator


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    name = name_of(path)
    return name.rpartition(".")[0] or name


def join(*parts: str) -> str:
    return "/".join(part for part in parts if part)


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, ending with the root, which is the empty string."""
    while path:
        path = folder_of(path)
        yield path


def shared_depth(one: str, other: str) -> int:
    """How many leading folders two paths share."""
    depth = 0
    for mine, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth


def nearest(path: str, candidates: Iterable[str]) -> str | None:
    return min(candidates, key=lambda other: (-shared_depth(path, other), other.count("/"), other), default=None)
