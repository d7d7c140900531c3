"""The files of the project under test, by which an installed copy of it is recognised."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from boundtui.repo.export.tree import ExportedTree
from boundtui.repo.git import Repo
from boundtui.repo.objects import diff_trees, read_blobs

_VENDORED = frozenset({"vendor", "vendored", "_vendor", "third_party", "thirdparty", "3rdparty", "node_modules"})


def is_vendored(path: str) -> bool:
    """Whether a file lies in a folder that is meant for other people's code."""
    return any(folder.lower().replace("-", "_") in _VENDORED for folder in path.split("/")[:-1])


class TestedProject:
    """A workspace's files, and those that the change deleted or added: an old copy is known by those too."""

    def __init__(self, tree: ExportedTree, objects: Repo, base: str, delivered: str) -> None:
        self.root = tree.root
        self.in_tree = tree.files
        self._objects = objects
        self._changes = diff_trees(objects, base, delivered)

    @property
    def changed(self) -> Collection[str]:
        return self._changes.keys()

    @cached_property
    def paths(self) -> set[str]:
        return {*self.in_tree, *self._changes}

    def read(self, path: str) -> bytes | None:
        """The file as the workspace has it now."""
        return read_if_file(self.root / path)

    def versions(self, path: str) -> list[bytes]:
        """The file's content in the workspace, before the change and after it."""
        ids = [entry.id for entry in self._changes.get(path, ()) if entry and entry.is_file]
        contents = [self.read(path), *read_blobs(self._objects, ids).values()]
        return [content for content in contents if content is not None]


def read_if_file(file: Path) -> bytes | None:
    with suppress(OSError):
        if file.is_file():
            return file.read_bytes()
    return None
