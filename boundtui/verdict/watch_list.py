"""What a seal watches beyond the files that git shows."""

from boundtui.repo.worktree.untracked import WatchList
from boundtui.sets.bounds import Bounds


def watch_list_for(bounds: Bounds) -> WatchList:
    """The files that a seal watches even where git ignores them."""
    named = {entry.path for entry in bounds.frozen.literals() + bounds.secrets.literals()}
    return WatchList(frozenset(named | bounds.sets_files), bounds.is_secret)
