"""One writer at a time, per worktree."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.files import writing_state
from boundtui.storage.locations import worktree_folder


@contextmanager
def worktree_lock(root: Path, name: str, doing: str, wait: float = 0) -> Iterator[None]:
    """Hold the worktree's lock of that name, waiting up to `wait` seconds. `doing` says in the error who has it.

    The system drops the lock when its holder dies, so none is ever stale.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(worktree_folder(root) / f"{name}.lock", timeout=wait)
    with writing_state():
        worktree_folder(root).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise BoundError(
                f"Another boundtui is {doing} in this worktree.", "Wait for it to finish, then try again."
            ) from None
    try:
        yield
    finally:
        lock.release()
