"""Paths in a repository, which always use `/`."""

from collections.abc import Iterable, Iterator


def folder_of(path: str) -> str:
    """The folder that holds a path. The repository root is the empty string."""
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    """A file's name without its last suffix."""
    name = name_of(path)
    return name.rpartition(".")[0] or name


def join(*parts: str) -> str:
    """The parts as one path. Empty parts, such as the repository root, are left out."""
    return "/".join(part for part in parts if part)


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path: nearest first, ending with the repository root."""
    while path:
        path = folder_of(path)
        yield path


def shared_depth(path: str, other: str) -> int:
    """How many leading folders two paths share."""
    depth = 0
    for folder, other_folder in zip(path.split("/")[:-1], other.split("/")[:-1], strict=False):
        if folder != other_folder:
            break
        depth += 1
    return depth


def nearest(path: str, candidates: Iterable[str]) -> str | None:
    """The candidate that shares most folders with the path; of several, the shallowest, and then the first by name."""
    return min(candidates, key=lambda other: (-shared_depth(path, other), other.count("/"), other), default=None)
