"""Changing the user's files and index. Only a restore that the user confirmed, and its undo, come here."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from boundtui.repo.git import Repo, join_nul, split_nul
from boundtui.repo.objects import TreeEntry, empty_tree
from boundtui.repo.revisions import settings
from boundtui.storage.files import write_atomically


def index_entries(repo: Repo, paths: set[str]) -> dict[str, TreeEntry]:
    rows = (row.partition("\t") for row in split_nul(repo.git("ls-files", "-z", "--stage")))
    return {path: TreeEntry(*about.split()[:2]) for about, _, path in rows if path in paths}


def stage(repo: Repo, entries: Mapping[str, TreeEntry | None]) -> None:
    """Set index entries in one step. Writing an index makes git re-read young files, so its filters are turned off."""
    drivers = {key.rpartition(".")[0] for _, key, _ in settings(repo) if key.startswith("filter.")}
    off = [(f"{driver}.{key}", "") for driver in drivers for key in ("clean", "process", "required")]
    env = {"GIT_CONFIG_COUNT": str(len(off))}
    for at, (key, value) in enumerate(off):
        env |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value}
    nothing = TreeEntry("0", "0" * len(empty_tree(repo)))
    rows = [
        f"{' '.join(entry or nothing)}\t{path}" for path, entry in sorted(entries.items(), key=lambda e: bool(e[1]))
    ]
    if rows:
        repo.with_env(**env).git("update-index", "-z", "--index-info", stdin=join_nul(rows))


def remove_file(root: Path, path: str) -> None:
    """Folders that this empties go too, as in a checkout."""
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            if root / folder == Path.cwd():
                break
            (root / folder).rmdir()


def put_file(root: Path, path: str, data: bytes, permissions: int | None) -> None:
    """In one step, and never through a link at that path. With no permissions, `data` is a symlink's target."""
    file = root / path
    if file.is_dir() and not file.is_symlink():
        for folder, _, _ in os.walk(file, topdown=False):
            os.rmdir(folder)
    if permissions is not None:
        write_atomically(file, data, mode=permissions)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".boundtui-{os.urandom(6).hex()}.tmp")
    os.symlink(os.fsdecode(data), draft)
    os.replace(draft, file)
