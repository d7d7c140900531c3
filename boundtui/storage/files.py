"""Writes that a kill cannot leave half done."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.locations import state_home
from boundtui.storage.temp_files import replace_from_beside, replace_from_outside


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666, durable: bool = True) -> None:
    """Replace a file in one step. `durable=False` skips the flush to disk, for caches."""
    with _writing(path):
        replace_from_outside(path, partial(_create, data=data, mode=mode, durable=durable))


def write_like(path: Path, data: bytes, model: os.stat_result) -> None:
    """As `write_atomically`. From its first instant the file has the model's permissions, and if allowed its owner."""

    def make(temp_file: Path) -> None:
        _create(temp_file, data, mode=0o600, durable=True)
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(temp_file, model.st_uid, model.st_gid)
        temp_file.chmod(stat.S_IMODE(model.st_mode))

    with _writing(path):
        replace_from_outside(path, make)


def link_atomically(path: Path, target: str) -> None:
    """Replace a file by a symlink in one step."""
    with _writing(path):
        replace_from_outside(path, partial(os.symlink, target))


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Have an OSError name this file. A failed write names none, and a failed rename names the temporary file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


def remedy_for(error: OSError, otherwise: str) -> str:
    """What to do about a failed write."""
    return "Free some disk space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else otherwise


@contextmanager
def writing_state() -> Iterator[None]:
    """Make the private state folder, and turn a failure to write in it into a clear error."""
    try:
        state_home().mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise BoundError(
            f"Cannot write in the state folder {state_home()}: {error.strerror or error}.",
            remedy_for(error, "Make it writable, or set XDG_STATE_HOME to a folder that is."),
        ) from error


def write_state(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace a file in the state folder, readable by the user alone."""
    with writing_state(), _writing(path):
        replace_from_beside(path, partial(_create, data=data, mode=0o600, durable=durable))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with naming(path):
        yield


def _create(temp_file: Path, data: bytes, *, mode: int, durable: bool) -> None:
    with open(temp_file, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())
