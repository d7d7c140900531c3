"""A tree laid out in a folder of its own, as a repository that knows no other object and runs no filter or hook."""

import os
import shutil
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.attributes.convert import lfs_object, to_file
from boundtui.repo.attributes.rules import GitRules, conversions_under, text_of
from boundtui.repo.changes.start import start_at
from boundtui.repo.git import Repo, open_repo
from boundtui.repo.objects import EXECUTABLE, FILE, OTHER, SUBMODULE, SYMLINK, Tree, TreeEntry, blob_hasher, blob_id
from boundtui.repo.shadow import shadow_repo
from boundtui.repo.worktree.files import read_file, stat_paths
from boundtui.repo.worktree.stat_cache import YOUNG_SECONDS
from boundtui.repo.writing import commit_tree, create_branches, write_tree

_NO_CONVERSION = "* -text -eol -crlf -filter -ident !working-tree-encoding\n"
# The user's name may be set only in the checkout, and a commit made here counts for nothing.
_COMMITS_WORK = "[user]\nname = boundtui\nemail = boundtui@localhost\n[commit]\ngpgSign = false\n"
Stamp = tuple[int, int, int, int]


@dataclass
class ExportedTree:
    """What was put in a folder. Nothing here is read back from the folder's own `.git`, which its user may rewrite."""

    root: Path
    files: dict[str, TreeEntry]  # each id is that of the very bytes on disk
    stamps: dict[str, Stamp] = field(default_factory=dict)  # of the files too old to change and keep their times
    gaps: list[str] = field(default_factory=list)  # what is not there as a checkout would have it, and why


def tree_without(repo: Repo, tree: str, unwanted: Callable[[str], bool]) -> tuple[str, list[str]]:
    """A tree less some paths, and those paths."""
    dropped = [path for path in Tree(repo, tree).paths if unwanted(path)]
    return write_tree(repo, tree, dict.fromkeys(dropped)) if dropped else tree, dropped


def export_tree(repo: Repo, tree: str, folder: Path, rules: GitRules) -> ExportedTree:
    """`folder` gets one commit, of that tree. Submodules are left empty.

    `repo` comes from `writing_into`, with its objects on the folder's disk: git drafts the pack there.
    """
    folder.mkdir(parents=True, exist_ok=True)
    own = Repo(folder, folder / ".git", folder / ".git", folder / ".git" / "index", repo.object_format).with_env(
        GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_ATTR_NOSYSTEM="1"
    )
    own.git("init", "--quiet", "--template=", "--initial-branch=main", f"--object-format={repo.object_format}")
    with (own.git_dir / "config").open("a") as config:
        config.write(_COMMITS_WORK)
    with shadow_repo(repo) as private:
        pack = own.git_dir / "objects" / "pack" / "pack"
        private.git("pack-objects", "--revs", "--window=0", "-q", str(pack), stdin=f"{tree}\n".encode())
    create_branches(own, {"main": commit_tree(own, tree, [], "The files at the start")})
    attributes = own.git_dir / "info" / "attributes"
    attributes.parent.mkdir()
    attributes.write_text(_NO_CONVERSION)
    own.git("read-tree", "--reset", "-u", tree)
    attributes.unlink()
    laid = ExportedTree(folder, dict(Tree(repo, tree).entries))
    _convert(repo, laid, rules)
    settled = time.time() - YOUNG_SECONDS
    laid.stamps = {path: _stamp(now) for path, now in stat_paths(folder, laid.files).items() if now.st_ctime < settled}
    return laid


def fill_submodules(repo: Repo, laid: ExportedTree, is_secret: Callable[[str], bool], objects: Repo) -> None:
    """From those that are checked out in `repo`. `objects` is a handle that may write."""
    for path, entry in [item for item in laid.files.items() if item[1].mode == SUBMODULE]:
        try:
            if not os.path.lexists(repo.root / path / ".git"):
                raise BoundError("It is not checked out.", "")
            inner = open_repo(repo.root / path)
            start = start_at(inner, entry.id)
        except BoundError:
            laid.gaps.append(f"The submodule {path} is empty: this checkout lacks its commit {entry.id[:7]}.")
            continue

        def secret(name: str, folder: str = path) -> bool:
            return is_secret(f"{folder}/{name}")

        writer = inner.also_reading(inner.common_dir / "objects")
        writer = writer.with_env(GIT_OBJECT_DIRECTORY=objects.env["GIT_OBJECT_DIRECTORY"])
        below = export_tree(writer, tree_without(writer, start.tree, secret)[0], laid.root / path, start.rules)
        fill_submodules(inner, below, secret, objects)
        laid.files |= {f"{path}/{name}": file for name, file in below.files.items()}
        laid.gaps += below.gaps


def altered_files(repo: Repo, laid: ExportedTree) -> list[str]:
    """The files that are no longer as they were laid out."""
    files = {path: entry for path, entry in laid.files.items() if entry.mode != SUBMODULE}
    stats = stat_paths(laid.root, files)
    return sorted(
        path
        for path, entry in files.items()
        if path not in stats
        or (laid.stamps.get(path) != _stamp(stats[path]) and entry_on_disk(repo, laid.root, path, stats[path]) != entry)
    )


def entry_on_disk(repo: Repo, root: Path, path: str, status: os.stat_result) -> TreeEntry:
    """With the id of its very bytes."""
    if stat.S_ISLNK(status.st_mode):
        return TreeEntry(SYMLINK, blob_id(repo, read_file(root, path)))
    if not stat.S_ISREG(status.st_mode) or not os.access(root / path, os.R_OK):
        return TreeEntry(OTHER, "")
    digest = blob_hasher(repo, status.st_size)
    with open(f"{root}/{path}", "rb") as file:
        while chunk := file.read(min(status.st_size + 1, 2**20)):
            digest.update(chunk)
    return TreeEntry(EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE, digest.hexdigest())


def worktree_roots(repo: Repo) -> list[Path]:
    """Every worktree of the repository, this one first."""
    roots = [repo.root, *([repo.common_dir.parent] if repo.common_dir.name == ".git" else [])]
    for pointer in repo.common_dir.glob("worktrees/*/gitdir"):
        roots.append(Path(os.path.realpath(pointer.parent / text_of(pointer).rstrip("\r\n"))).parent)
    return [root for root in dict.fromkeys(roots) if os.path.lexists(root / ".git")]


def object_folders(repo: Repo) -> list[Path]:
    """The folders that hold the repository's objects."""
    objects = repo.common_dir / "objects"
    lines = text_of(objects / "info" / "alternates").splitlines()
    borrowed = [Path(os.path.realpath(objects / line)) for line in lines if line and not line.startswith("#")]
    return [Path(os.path.realpath(repo.common_dir)), *filter(Path.is_dir, borrowed)]


def _convert(repo: Repo, laid: ExportedTree, rules: GitRules) -> None:
    """Line endings, encodings and LFS content as a checkout has them."""
    plain = [path for path, entry in laid.files.items() if entry.is_file]
    raw: list[str] = []
    for path, conversion in conversions_under(repo, rules, plain).items():
        file = laid.root / path
        if conversion.filter == "lfs":
            oid = lfs_object(file.read_bytes()) if file.stat().st_size < 1024 else None
            kept = oid and repo.common_dir / "lfs" / "objects" / oid[:2] / oid[2:4] / oid
            if not kept or not kept.is_file():
                raw += [path] if oid else []
                continue
            shutil.copyfile(kept, file)
        elif conversion.crlf_on_disk or conversion.encoding:
            file.write_bytes(to_file(file.read_bytes(), conversion))
        else:
            raw += [path] if conversion.filter else []
            continue
        laid.files[path] = entry_on_disk(repo, laid.root, path, file.lstat())
    if raw:
        laid.gaps.append(f"No git filter is run, so {len(raw)} such as {raw[0]} are there as git stores them.")


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
