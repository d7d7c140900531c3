"""What a checkout has, or stands for, that no export of its tree holds."""

from collections.abc import Callable, Iterator
from pathlib import Path

from boundtui.repo.export.tree import open_submodule
from boundtui.repo.git import Repo, split_nul
from boundtui.repo.objects import SUBMODULE, Tree
from boundtui.repo.worktree.untracked import WatchList, watched_files, without_litter


def ignored_files(repo: Repo, wanted: Callable[[str], bool]) -> set[str]:
    """The wanted files that git ignores. Caches, virtual environments and ignored build folders are not searched."""
    ignored = split_nul(repo.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))
    watch = WatchList(is_secret=lambda path: not path.endswith("/") and wanted(path))
    found = watched_files(repo.root, ignored, watch, search_for_secrets=True)
    return set(without_litter(repo.root, sorted(found), tracked=()))


def submodule_contents(root: Path, tree: Tree) -> Iterator[tuple[str, list[str] | None]]:
    """Each submodule of a tree, at any depth, with its files. None for one that the checkout at `root` cannot fill."""
    for path, entry in tree.holding(f"{SUBMODULE} commit").items():
        if entry.mode != SUBMODULE:
            continue
        opened = open_submodule(root / path, entry.id)
        if opened is None:
            yield path, None
            continue
        repo, start = opened
        inner = Tree(repo, start.tree)
        yield path, [f"{path}/{name}" for name in inner.paths]
        for nested, files in submodule_contents(root / path, inner):
            yield f"{path}/{nested}", files and [f"{path}/{name}" for name in files]
