"""A tree written to a folder of its own, as a repository that knows no other object and runs no filter or hook."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.attributes.convert import lfs_object, to_file
from boundtui.repo.attributes.rules import GitRules, conversions_under, read_git_file
from boundtui.repo.changes.start import Start, start_at
from boundtui.repo.git import Repo, open_repo
from boundtui.repo.objects import OTHER, SUBMODULE, SYMLINK, Tree, TreeEntry, blob_hasher, blob_id
from boundtui.repo.shadow import NO_CONVERSION, shadow_repo
from boundtui.repo.worktree.files import mode_of, read_chunks, read_file, stat_paths
from boundtui.repo.worktree.stat_cache import YOUNG_SECONDS
from boundtui.repo.writing import commit_tree, create_branches, write_tree

# The user's name may be set only in the checkout, and a commit made here counts for nothing.
_CONFIG_FOR_COMMITS = "[user]\nname = boundtui\nemail = boundtui@localhost\n[commit]\ngpgSign = false\n"
_LARGEST_LFS_POINTER = 1024


@dataclass
class ExportedTree:
    """What was put in a folder. Nothing here is read back from the folder's own `.git`, which its user may rewrite."""

    root: Path
    files: dict[str, TreeEntry]  # each id is that of the exact bytes on disk
    stamps: dict[str, str] = field(default_factory=dict)  # size and times of the files too old to change and keep them
    gaps: list[str] = field(default_factory=list)  # what is not there as a checkout would have it, and why


def tree_without(repo: Repo, tree: str, unwanted: Callable[[str], bool]) -> tuple[str, list[str]]:
    """A tree with some paths taken out, and those paths."""
    dropped = [path for path in Tree(repo, tree).paths if unwanted(path)]
    if dropped:
        tree = write_tree(repo, tree, dict.fromkeys(dropped))
    return tree, dropped


def export_tree(repo: Repo, tree: str, folder: Path, rules: GitRules) -> ExportedTree:
    """Make `folder` a repository with one commit, of that tree. Submodules are left empty.

    `repo` comes from `writing_into`, with its objects on the folder's disk: git drafts the pack there.
    """
    new = _init_repo(folder, repo.object_format)
    with shadow_repo(repo) as shadow:
        pack = new.git_dir / "objects" / "pack" / "pack"
        shadow.git("pack-objects", "--revs", "--window=0", "-q", str(pack), stdin=f"{tree}\n".encode())
    create_branches(new, {"main": commit_tree(new, tree, [], "The files at the start")})
    _check_out_unconverted(new, tree)
    exported = ExportedTree(folder, dict(Tree(repo, tree).entries))
    _convert(repo, exported, rules)
    old_enough = time.time() - YOUNG_SECONDS
    for path, status in stat_paths(folder, exported.files).items():
        if status.st_ctime < old_enough:
            exported.stamps[path] = _stamp(status)
    return exported


def _init_repo(folder: Path, object_format: str) -> Repo:
    folder.mkdir(parents=True, exist_ok=True)
    git_dir = folder / ".git"
    repo = Repo(folder, git_dir, git_dir, git_dir / "index", object_format)
    repo = repo.with_env(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_ATTR_NOSYSTEM="1")
    repo.git("init", "--quiet", "--template=", "--initial-branch=main", f"--object-format={object_format}")
    with (git_dir / "config").open("a") as config:
        config.write(_CONFIG_FOR_COMMITS)
    return repo


def _check_out_unconverted(repo: Repo, tree: str) -> None:
    attributes = repo.git_dir / "info" / "attributes"
    attributes.parent.mkdir()
    attributes.write_text(NO_CONVERSION)
    repo.git("read-tree", "--reset", "-u", tree)
    attributes.unlink()


def fill_submodules(repo: Repo, exported: ExportedTree, is_secret: Callable[[str], bool], objects: Repo) -> None:
    """Export each submodule that is checked out in `repo`. New objects go where the handle `objects` puts its own."""
    for path, entry in list(exported.files.items()):
        if entry.mode != SUBMODULE:
            continue
        opened = open_submodule(repo.root / path, entry.id)
        if opened is None:
            exported.gaps.append(f"The submodule {path} is empty: this checkout lacks its commit {entry.id[:7]}.")
            continue
        inner, start = opened

        def is_secret_inside(name: str, folder: str = path) -> bool:
            return is_secret(f"{folder}/{name}")

        writer = inner.also_reading(inner.common_dir / "objects")
        writer = writer.with_env(GIT_OBJECT_DIRECTORY=objects.env["GIT_OBJECT_DIRECTORY"])
        tree, _ = tree_without(writer, start.tree, is_secret_inside)
        submodule = export_tree(writer, tree, exported.root / path, start.rules)
        fill_submodules(inner, submodule, is_secret_inside, objects)
        exported.files.update({f"{path}/{name}": file for name, file in submodule.files.items()})
        exported.gaps += submodule.gaps


def open_submodule(folder: Path, commit: str) -> tuple[Repo, Start] | None:
    """The repository in a folder, and its start at a commit. None when it is not checked out, or lacks the commit."""
    if not os.path.lexists(folder / ".git"):
        return None
    try:
        repo = open_repo(folder)
        return repo, start_at(repo, commit)
    except BoundError:
        return None


def altered_files(repo: Repo, exported: ExportedTree) -> list[str]:
    """The files that are no longer as they were exported."""
    files = {path: entry for path, entry in exported.files.items() if entry.mode != SUBMODULE}
    stats = stat_paths(exported.root, files)

    def is_unchanged(path: str) -> bool:
        if path not in stats:
            return False
        if exported.stamps.get(path) == _stamp(stats[path]):
            return True
        return entry_on_disk(repo, exported.root, path, stats[path]) == files[path]

    return sorted(path for path in files if not is_unchanged(path))


def entry_on_disk(repo: Repo, root: Path, path: str, status: os.stat_result) -> TreeEntry:
    """A file's mode, and the id of its exact bytes."""
    mode = mode_of(status)
    if mode == SYMLINK:
        return TreeEntry(SYMLINK, blob_id(repo, read_file(root, path)))
    if mode == OTHER or not os.access(root / path, os.R_OK):
        return TreeEntry(OTHER, "")
    digest = blob_hasher(repo, status.st_size)
    for chunk in read_chunks(root, path, status.st_size):
        digest.update(chunk)
    return TreeEntry(mode, digest.hexdigest())


def worktree_roots(repo: Repo) -> list[Path]:
    """Every worktree of the repository, this one first."""
    roots = [repo.root]
    if repo.common_dir.name == ".git":
        roots.append(repo.common_dir.parent)
    for pointer in repo.common_dir.glob("worktrees/*/gitdir"):
        dot_git = pointer.parent / read_git_file(pointer).rstrip("\r\n")
        roots.append(Path(os.path.realpath(dot_git)).parent)
    return [root for root in dict.fromkeys(roots) if os.path.lexists(root / ".git")]


def object_folders(repo: Repo) -> list[Path]:
    """The folders that hold the repository's objects."""
    objects = repo.common_dir / "objects"
    lines = read_git_file(objects / "info" / "alternates").splitlines()
    borrowed = [Path(os.path.realpath(objects / line)) for line in lines if line and not line.startswith("#")]
    return [Path(os.path.realpath(repo.common_dir)), *filter(Path.is_dir, borrowed)]


def _convert(repo: Repo, exported: ExportedTree, rules: GitRules) -> None:
    """Give the files the line endings, encodings and LFS content that a checkout has."""
    regular_files = [path for path, entry in exported.files.items() if entry.is_file]
    unfiltered = []
    for path, conversion in conversions_under(repo, rules, regular_files).items():
        file = exported.root / path
        if conversion.filter == "lfs":
            content = _lfs_content(repo, file)
            if content is None:
                continue
            if not content.is_file():
                unfiltered.append(path)
                continue
            shutil.copyfile(content, file)
        elif conversion.crlf_on_disk or conversion.encoding:
            file.write_bytes(to_file(file.read_bytes(), conversion))
        else:
            if conversion.filter:
                unfiltered.append(path)
            continue
        exported.files[path] = entry_on_disk(repo, exported.root, path, file.lstat())
    if unfiltered:
        exported.gaps.append(
            f"No git filter is run, so {len(unfiltered)} such as {unfiltered[0]} are there as git stores them."
        )


def _lfs_content(repo: Repo, file: Path) -> Path | None:
    """Where the repository would keep the content that a file points to. None if the file is no LFS pointer."""
    if file.stat().st_size >= _LARGEST_LFS_POINTER:
        return None
    id = lfs_object(file.read_bytes())
    if id is None:
        return None
    return repo.common_dir / "lfs" / "objects" / id[:2] / id[2:4] / id


def _stamp(status: os.stat_result) -> str:
    return TreeEntry.unread(mode_of(status), status).id
