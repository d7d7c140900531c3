"""The ids of the tickets that were taken off the list. One record serves all the worktrees of a clone."""

from pathlib import Path

from boundtui.repo.git import Repo
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import RecordFormat

_FORMAT: RecordFormat[frozenset[str]] = RecordFormat(
    title="The list of retired tickets",
    remedy="Delete it, and the tickets that it names are listed again.",
    to_fields=lambda ids: {"retired": sorted(ids)},
    from_fields=lambda fields: frozenset(map(str, fields["retired"])),
)


def load_retired(repo: Repo) -> frozenset[str]:
    return _FORMAT.load(_file(repo)) or frozenset()


def add_retired(repo: Repo, id: str) -> None:
    _FORMAT.save(_file(repo), load_retired(repo) | {id})


def _file(repo: Repo) -> Path:
    return worktree_folder(repo.common_dir) / "retired-tickets.json"
