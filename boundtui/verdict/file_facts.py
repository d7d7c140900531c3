"""Reading what a survey needs besides the files' names: from a start, from a tree, or from the disk."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from boundtui.languages.testfiles import doubtful_tests, holds_tests
from boundtui.paths import folder_of, join
from boundtui.repo.attributes.rules import ignored_under
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.start import symlinks_in
from boundtui.repo.objects import SYMLINK, Tree, TreeEntry, blob_id, read_blobs
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.sets.bounds import Bounds
from boundtui.sets.survey import FileFacts
from boundtui.text import decode

_MOST_BYTES = 200_000


def facts_at_start(contents: ContentReader, bounds: Bounds) -> FileFacts:
    """The facts about a start, with whatever was uncommitted then."""
    start = contents.start
    doubtful = doubtful_tests(contents.paths)
    committed = _links_and(doubtful, contents.tree)
    entries = {path: entry for path, entry in committed.items() if path not in start.earlier}
    data = _read_committed(contents.tree, entries)
    for path, layers in start.earlier.items():
        if layers.file and (layers.file.entry.mode == SYMLINK or path in doubtful):
            entries[path] = layers.file.entry
            data[path] = contents.kept(path) or _read_if_unchanged(contents, path, layers.file.raw)
    links = [path for path, entry in entries.items() if entry.mode == SYMLINK]
    root = contents.repo.root
    ignored = [*start.ignored, *named_on_disk(root, bounds), *_writable_but_ignored(contents, bounds)]
    return _facts(root, links, data, ignored)


def _writable_but_ignored(contents: ContentReader, bounds: Bounds) -> set[str]:
    """The files here that `write` names literally, and that the start lacks because git ignores them."""
    repo = contents.repo
    on_disk = {entry.path for entry in bounds.write.literals() if os.path.isfile(repo.root / entry.path)}
    absent = on_disk.difference(contents.paths) if on_disk else on_disk
    return ignored_under(repo, contents.start.rules, absent) if absent else set()


def facts_of_tree(tree: Tree, bounds: Bounds) -> FileFacts:
    entries = _links_and(doubtful_tests(sorted(tree.paths)), tree)
    links = [path for path, entry in entries.items() if entry.mode == SYMLINK]
    root = tree.repo.root
    return _facts(root, links, _read_committed(tree, entries), named_on_disk(root, bounds))


def facts_on_disk(root: Path, paths: Sequence[str], ignored: Iterable[str] = ()) -> FileFacts:
    """The facts about the files as they are now. `paths` are sorted."""
    links = _links_on_disk(root, paths)
    return _facts(
        root, links, {path: _read_from_disk(root, path) for path in {*links, *doubtful_tests(paths)}}, ignored
    )


def named_on_disk(root: Path, bounds: Bounds) -> list[str]:
    """The paths that `secrets` or `frozen` names literally and that exist here, perhaps ignored by git."""
    named = {entry.path for entry in bounds.secrets.literals() + bounds.frozen.literals() if entry.path}
    return sorted(path for path in named if os.path.lexists(root / path))


def _facts(root: Path, links: Sequence[str], data: Mapping[str, bytes | None], ignored: Iterable[str]) -> FileFacts:
    """`data` holds the links and the doubtful tests. One of those that could not be read stays a test."""
    targets = {link: decode(data[link] or b"") or None for link in links}
    files = {path: content for path, content in data.items() if path not in targets and content is not None}
    not_tests = frozenset(path for path, content in files.items() if not holds_tests(path, content))
    return FileFacts(root, targets, frozenset(ignored), not_tests)


def _links_and(paths: Iterable[str], tree: Tree) -> dict[str, TreeEntry]:
    return symlinks_in(tree.repo, tree.id) | tree.under(*paths)


def _read_committed(tree: Tree, entries: Mapping[str, TreeEntry]) -> dict[str, bytes | None]:
    blobs = read_blobs(tree.repo, [entry.id for entry in entries.values()], _MOST_BYTES)
    return {path: blobs.get(entry.id) for path, entry in entries.items()}


def _read_if_unchanged(contents: ContentReader, path: str, id: str) -> bytes | None:
    """An uncommitted file of which there is no copy: none is made before the seal, and none of a secret."""
    data = _read_from_disk(contents.repo.root, path)
    if data is not None and blob_id(contents.repo, data) == id:
        return data
    return read_blobs(contents.repo, [id], _MOST_BYTES).get(id)


def _read_from_disk(root: Path, path: str) -> bytes | None:
    status = stat_paths(root, [path]).get(path)
    if status and status.st_size <= _MOST_BYTES:
        with suppress(OSError):
            return read_file(root, path)
    return None


def _links_on_disk(root: Path, paths: Sequence[str]) -> list[str]:
    """Listing each folder is much quicker than asking about each file."""
    links: set[str] = set()
    for folder in set(map(folder_of, paths)):
        with suppress(OSError), os.scandir(root / folder) as listing:
            links.update(join(folder, item.name) for item in listing if item.is_symlink())
    return [path for path in paths if path in links]
