"""What git's merge would make of two trees. It runs in a shadow repository, and its objects are thrown away."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from boundtui.errors import BoundError
from boundtui.repo.git import GitError, Repo, split_nul
from boundtui.repo.objects import TreeEntry
from boundtui.repo.revisions import tree_of
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.writing import write_tree

# No rename goes unseen for being one of many, since a merge with a higher limit than git's default would follow it.
_SETTINGS = "[merge]\nrenameLimit = 1000000\ndirectoryRenames = conflict\n[diff]\nrenameLimit = 1000000\n"
_IDENTITY = {f"GIT_{role}_{part}": "boundtui" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_NO_DRIVER = "* !merge !diff !conflict-marker-size\n"


class GitCannotMerge(BoundError):
    """Git is older than 2.38, and so cannot merge without a worktree."""

    def __init__(self) -> None:
        super().__init__(
            "The base has moved on where the change touches it, and this git cannot show what a merge would change.",
            "Install git 2.38 or newer, or rebase the change onto the base.",
        )


@dataclass(frozen=True)
class MergeResult:
    """What a merge would leave in the worktree."""

    tree: str  # with conflict markers, where there are conflicts
    conflicts: frozenset[str]
    named_together: tuple[frozenset[str], ...]  # the paths of each of git's messages, such as both ends of a move


@contextmanager
def merging_repo(repo: Repo) -> Iterator[Repo]:
    """A handle that reads the repository's objects, but no setting or attribute, and keeps new objects apart."""
    with shadow_repo(repo) as shadow:
        folder = shadow.git_dir
        with (folder / "config").open("a") as config:
            config.write(_SETTINGS)
        with (folder / "info" / "attributes").open("a") as attributes:
            attributes.write(_NO_DRIVER)
        apart = shadow.also_reading(repo.common_dir / "objects").with_env(GIT_OBJECT_DIRECTORY=str(folder / "objects"))
        yield replace(apart.with_env(**_IDENTITY), root=folder)


def merge_trees(scratch: Repo, fork: str, base: str, change: str) -> MergeResult:
    """Merge the tree `change` into the tree `base`, which both come from the tree `fork`."""
    # Commits of our own, so that no history is walked: a shallow clone lacks some.
    root = scratch.line("commit-tree", fork, "-m", "fork")
    for name, tree in (("base", base), ("change", change)):
        # Git names a file that it has to move aside after the branch: `path~change`.
        commit = scratch.line("commit-tree", tree, "-p", root, "-m", name)
        scratch.git("update-ref", f"refs/heads/{name}", commit)
    try:
        output = scratch.git(
            "merge-tree", "--write-tree", "-z", "--name-only", "--messages", "base", "change", ok=(0, 1)
        )
    except GitError as error:
        if "usage: git merge-tree" in error.said:
            raise GitCannotMerge from error
        raise
    fields = iter(split_nul(output))
    merged = next(fields, None)
    if merged is None:
        raise GitError("merge-tree", "it gave no tree")
    conflicts = frozenset(iter(lambda: next(fields, ""), ""))
    return MergeResult(merged, conflicts, tuple(_paths_of_messages(fields)))


@contextmanager
def trial_merge_commit(repo: Repo, fork: str, base: str, change: str) -> Iterator[tuple[Repo, str]]:
    """A commit that merges the commit `change` into `base`, conflicts and all; and a handle that can read it."""
    with merging_repo(repo) as scratch:
        trees = [tree_of(repo, commit) for commit in (fork, base, change)]
        merged = merge_trees(scratch, *trees)
        commit = scratch.line("commit-tree", merged.tree, "-p", base, "-p", change, "-m", "trial")
        yield repo.also_reading(scratch.git_dir / "objects"), commit


def _paths_of_messages(fields: Iterator[str]) -> Iterator[frozenset[str]]:
    """Each message is a count, that many paths, a kind and a text. Free advice may follow the last."""
    for count in fields:
        if not count.isdigit():
            return
        *paths, _kind, _text = [next(fields) for _ in range(int(count) + 2)]
        yield frozenset(paths)


def removed_paths(repo: Repo, old: str, new: str) -> set[str]:
    """The files and the folders that `old` has and `new` has not."""
    flags = ("-r", "-t", "-z", "--name-only", "--no-renames", "--diff-filter=D", "--ignore-submodules=none")
    return set(split_nul(repo.git("diff-tree", *flags, old, new)))


def renames_between(scratch: Repo, old: Mapping[str, TreeEntry], new: Mapping[str, TreeEntry]) -> dict[str, str]:
    """The old path of each new file that git takes for a renamed one."""
    trees = [write_tree(scratch, None, files, missing_ok=True) for files in (old, new)]
    fields = split_nul(scratch.git("diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", *trees))
    return dict(zip(fields[2::3], fields[1::3], strict=True))
