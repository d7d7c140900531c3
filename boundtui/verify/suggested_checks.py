"""Check commands for a repository that has declared none."""

from functools import partial

from boundtui.repo.objects import Tree, read_blobs
from boundtui.sets.check_commands import suggest_checks
from boundtui.text import file_text

_MOST_BYTES = 1_000_000


def suggested_checks(tree: Tree) -> dict[str, str]:
    """The commands that a tree's manifests suggest. Pass the base: the change must not choose its own check."""
    return suggest_checks(tree.paths, partial(manifest_text, tree))


def manifest_text(tree: Tree, path: str) -> str:
    """Empty for a link, or a file too large to be a manifest."""
    entry = tree.entries.get(path)
    if entry is None or not entry.is_file:
        return ""
    return file_text(read_blobs(tree.repo, [entry.id], _MOST_BYTES).get(entry.id, b""))
