"""Editors' files that hold a secret, and so are not litter."""

from collections.abc import Callable

from boundtui.paths import folder_of, join, name_of
from boundtui.repo.changes.start import Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree, blob_id
from boundtui.repo.worktree.editor_files import edited_file
from boundtui.repo.worktree.files import LARGE, first_bytes

_VIM_SWAP = b"b0VIM "


def secret_backups(repo: Repo, start: Start, backups: list[str], is_secret: Callable[[str], bool]) -> list[str]:
    """Those that were made for a secret, or are exact copies of one that was there at the start."""
    found = []
    ids = {}
    for path in backups:
        data = first_bytes(repo.root, path, LARGE)
        if not data:  # a lock, or empty
            continue
        if any(map(is_secret, _names_behind(path))):
            found.append(path)
        elif not data.startswith(_VIM_SWAP):  # an open editor should not cost a listing of the whole tree
            ids[path] = blob_id(repo, data)
    if not ids:
        return found

    same_in_tree = Tree(repo, start.tree).holding(*ids.values())
    secret_ids = {entry.id for path, entry in same_in_tree.items() if is_secret(path)}
    for path, layers in start.earlier.items():
        if layers.file and is_secret(path):
            secret_ids.update((layers.file.raw, layers.file.clean))
    return found + [path for path, id in ids.items() if id in secret_ids]


def _names_behind(path: str) -> list[str]:
    """The paths whose content the file may hold. The swap file of `.env` is `.env.swp`, with no second dot."""
    edited = edited_file(path) or path
    if not name_of(path).startswith("."):
        return [edited]
    return [edited, join(folder_of(edited), f".{name_of(edited)}")]
