"""Rescuing the user's uncommitted work from a seal that is about to go: it may hold the only copy."""

from pathlib import Path

from boundtui.repo.objects import EXECUTABLE, Tree, TreeEntry
from boundtui.repo.revisions import head_commit
from boundtui.repo.worktree.editing import index_entries
from boundtui.storage.files import write_state, writing_state
from boundtui.text import some
from boundtui.verdict.review import Review


def rescue_own_work(review: Review, folder: Path) -> list[str]:
    """Copy into `folder` each version from before the seal that is now gone. Returns what to tell the user."""
    earlier = review.basis.start.earlier
    not_kept = []
    for change in review.changes:
        layers = earlier.get(change.path)
        if not layers or not layers.file_entry:
            continue
        data = review.contents.kept(change.path)
        if data is not None:
            _write(folder / change.path, data, layers.file_entry)
        elif change.difference.where == "file" and layers.file_entry.is_blob and layers.file_entry != layers.head:
            not_kept.append(change.path)
    for path, entry in _dropped_from_index(review).items():
        data = review.contents.copy_of(entry.id)
        if data is not None:
            _write(folder / f"{path} (staged)", data, entry)
        elif entry.is_blob:
            not_kept.append(f"{path} (staged)")

    lines = []
    if folder.exists():
        lines.append(f"The session changed files that you had not committed. Your versions are in {folder}.")
    if not_kept:
        lines.append(
            f"The session changed {some(not_kept, 8)}, and your uncommitted version was not kept: "
            "a seal copies no secret, and no file over 16 MB."
        )
    return lines


def _dropped_from_index(review: Review) -> dict[str, TreeEntry]:
    """The versions that were only staged at the seal, and are now neither staged nor in HEAD."""
    staged = review.basis.start.only_staged()
    if not staged:
        return {}
    in_index = index_entries(review.repo, set(staged))
    head = head_commit(review.repo)
    in_head = Tree(review.repo, head).under(*staged) if head else {}
    return {path: entry for path, entry in staged.items() if entry not in (in_index.get(path), in_head.get(path))}


def _write(file: Path, data: bytes, entry: TreeEntry) -> None:
    """A link is kept as a file that holds its target, so that no later copy is written through it."""
    write_state(file, data)
    if entry.mode == EXECUTABLE:
        with writing_state():
            file.chmod(0o700)
