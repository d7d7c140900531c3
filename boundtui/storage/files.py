"""Writes that a kill cannot leave half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.locations import state_home


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666, durable: bool = True) -> None:
    """Replace a file in one step. `durable=False` skips the flush to disk, for caches."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".boundtui-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_state() -> Iterator[None]:
    """Make the private state folder, and turn a failure to write in it into a clear error."""
    try:
        state_home().mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise BoundError(
            f"Cannot write in the state folder {state_home()}: {error.strerror or error}.",
            "Make it writable, or set XDG_STATE_HOME to a folder that is.",
        ) from error


def write_state(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace a file in the state folder, readable by the user alone."""
    with writing_state():
        write_atomically(path, data, mode=0o600, durable=durable)
