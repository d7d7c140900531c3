"""Which of the base's tickets each branch was made for. Only the reviewer says so: a branch's name is a hint."""

import re
from collections.abc import Sequence
from pathlib import Path

from boundtui.repo.git import Repo
from boundtui.storage.locations import worktree_folder
from boundtui.storage.lock import worktree_lock
from boundtui.storage.records import RecordFormat

_MOST_BRANCHES = 1000
_WORD = re.compile(r"[^\W\d_]+|\d+")


def ticket_name(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".json")


def ticket_named_like(branch: str, paths: Sequence[str]) -> str | None:
    """The one longest ticket whose words are in the branch's name, as CART-142 is in agent/cart_142-fix."""
    matching = [path for path in paths if _words(ticket_name(path)) in _words(branch)]
    lengths = {path: len(_words(ticket_name(path)).split()) for path in matching}
    longest = [path for path in matching if 0 < lengths[path] == max(lengths.values())]
    return longest[0] if len(longest) == 1 else None


def _words(name: str) -> str:
    return f" {' '.join(_WORD.findall(name.casefold()))} "


def picked_ticket(repo: Repo, branch: str) -> str | None:
    """The path of the sets file for a branch's full ref, or else for its twin."""
    picks = _FORMAT.load(_file(repo)) or {}
    return picks.get(branch) or picks.get(_twin_ref(branch))


def save_picked_ticket(repo: Repo, branch: str, path: str | None) -> None:
    with worktree_lock(repo.root, "picked-tickets", "saving a branch's ticket", wait=5):
        picks = _FORMAT.load(_file(repo)) or {}
        picks.pop(branch, None)
        picks.pop(_twin_ref(branch), None)
        if path:
            picks[branch] = path
        _FORMAT.save(_file(repo), dict(list(picks.items())[-_MOST_BRANCHES:]))


def _twin_ref(ref: str) -> str:
    """Origin's ref for a local branch, and the local one for origin's. Any other ref has only itself."""
    if ref.startswith("refs/heads/"):
        return ref.replace("refs/heads/", "refs/remotes/origin/", 1)
    return ref.replace("refs/remotes/origin/", "refs/heads/", 1)


def _file(repo: Repo) -> Path:
    return worktree_folder(repo.root) / "picked-tickets.json"


_FORMAT: RecordFormat[dict[str, str]] = RecordFormat(
    title="The list of each branch's ticket",
    remedy="Delete it, and pick the tickets again.",
    to_fields=lambda picks: {"tickets": picks},
    from_fields=lambda fields: dict(fields["tickets"]),
)
