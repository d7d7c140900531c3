"""Making objects and branches through plumbing. The checkout and its index are never touched."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import GitError, Repo, join_nul
from boundtui.repo.objects import FILE, TreeEntry, empty_tree
from boundtui.repo.shadow import shadow_repo
from boundtui.storage.files import writing_state
from boundtui.text import encode


def writing_into(repo: Repo, object_dir: Path) -> Repo:
    """A handle that reads the repository's objects and puts new ones in `object_dir`."""
    with writing_state():
        object_dir.mkdir(parents=True, exist_ok=True)
    return repo.also_reading(repo.common_dir / "objects").with_env(GIT_OBJECT_DIRECTORY=str(object_dir))


def write_blob(repo: Repo, data: bytes) -> str:
    return repo.line("hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def index_info(repo: Repo, edits: Mapping[str, TreeEntry | None]) -> bytes:
    """The input of `git update-index -z --index-info`. Removals come first, so that a file can replace a folder."""
    no_id = "0" * len(empty_tree(repo))
    removed = [f"0 {no_id}\t{path}" for path, entry in edits.items() if entry is None]
    added = [f"{entry.mode} {entry.id}\t{path}" for path, entry in edits.items() if entry]
    return join_nul(removed + added)


def write_tree(repo: Repo, base: str | None, edits: Mapping[str, TreeEntry | None], *, missing_ok: bool = False) -> str:
    """The tree of `base` (a commit or tree) with entries put in and taken out. A partial clone needs `missing_ok`."""
    flags = ["--missing-ok"] if missing_ok else []
    with shadow_repo(repo) as shadow:
        shadow = replace(shadow, root=shadow.git_dir)
        shadow.git("read-tree", base or "--empty")
        # Git only warns of a path that it will not hold.
        shadow.git("update-index", "-z", "--index-info", stdin=index_info(repo, edits), silent=True)
        return shadow.line("write-tree", *flags)


def commit_tree(repo: Repo, tree: str, parents: list[str], message: str) -> str:
    """Commit a tree as the user, or as boundtui where git knows no name."""
    for role in ("AUTHOR", "COMMITTER"):
        if not repo.git("var", f"GIT_{role}_IDENT", ok=(0, 128)):
            repo = repo.with_env(**{f"GIT_{role}_NAME": "boundtui", f"GIT_{role}_EMAIL": "boundtui@localhost"})
    return repo.line("commit-tree", tree, *(f"-p{parent}" for parent in parents), stdin=encode(message))


def commit_files(repo: Repo, parent: str, files: Mapping[str, bytes | None], message: str) -> str:
    """One commit on top of `parent` that holds these files; None deletes one. No branch moves."""
    edits: dict[str, TreeEntry | None] = dict.fromkeys(files)
    for path, data in files.items():
        if data is not None:
            edits[path] = TreeEntry(FILE, write_blob(repo, data))
    tree = write_tree(repo, parent, edits, missing_ok=repo.is_partial_clone)
    return commit_tree(repo, tree, [parent], message)


def free_branch_name(repo: Repo, wanted: str) -> str:
    """`wanted`, or the first of `wanted-2`, `wanted-3`, ... that is not taken."""
    taken = repo.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")
    if any(wanted.startswith(f"{name}/") for name in taken):  # a branch cannot also be a folder of branches
        wanted = wanted.replace("/", "-")
    name = wanted
    number = 1
    while any(other == name or other.startswith(f"{name}/") for other in taken):
        number += 1
        name = f"{wanted}-{number}"
    return name


def require_new_branch_name(repo: Repo, name: str) -> None:
    ref = f"refs/heads/{name}"
    is_valid = "\0" not in name and repo.line("check-ref-format", "--normalize", ref, ok=(0, 1)) == ref
    if not is_valid or name in ("HEAD", "@") or name.startswith(("-", "refs/")):
        raise BoundError(f'"{name}" cannot be the name of a branch.', "Choose one such as agent/cart-142.")
    if (free := free_branch_name(repo, name)) != name:
        raise BoundError(
            f"The branch {name} exists, or another is in its way.", f"Choose another name, such as {free}."
        )


def create_branches(repo: Repo, commits: Mapping[str, str]) -> None:
    """All of the branches appear, or none does. None is ever moved."""
    orders = []
    for name, commit in commits.items():
        orders += [f"create refs/heads/{name}", commit]
    try:
        repo.git("update-ref", "-z", "--stdin", stdin=join_nul(["start", *orders, "commit"]))
    except GitError as error:
        raise BoundError(
            f"No branch was made: {' '.join(error.said.split())}.", "Rename or delete the branch in the way."
        ) from error


def new_repo(folder: Path, message: str) -> Repo:
    """Make a repository of a folder's files, with one commit on main."""
    root = folder.resolve()
    repo = Repo(root, root / ".git", root / ".git", root / ".git" / "index")
    isolated = repo.with_env(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_DEFAULT_HASH="sha1")
    isolated.git("init", "--quiet", "--template=", "--initial-branch=main")
    isolated.git("add", "--all")
    commit = commit_tree(isolated, isolated.line("write-tree"), [], message)
    create_branches(isolated, {"main": commit})
    return repo


def set_signing_key(repo: Repo, key: Path) -> None:
    """Name the key in the repository's own settings."""
    repo.git("config", "--local", "user.signingkey", str(key))
