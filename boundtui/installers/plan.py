"""What an installer would change: shown first, then applied."""

import difflib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.files import link_atomically, naming, remedy_for, write_atomically, write_like
from boundtui.text import decode, encode, visible


@dataclass(frozen=True)
class FileWrite:
    """Create, change or delete a file. None is no file."""

    file: Path
    before: str | None
    after: str | None
    executable: bool = False  # only for a new file: an old one keeps its permissions

    def diff_lines(self, root: Path) -> list[str]:
        name = display_path(self.file, root)
        diff = difflib.unified_diff(
            (self.before or "").expandtabs(4).splitlines(),
            (self.after or "").expandtabs(4).splitlines(),
            fromfile=os.devnull if self.before is None else name,
            tofile=os.devnull if self.after is None else name,
            n=1,
            lineterm="",
        )
        return list(diff)

    def apply(self) -> None:
        if read_text(self.file) != self.before:
            raise _changed_meanwhile(self.file)
        if self.after is None:
            self.file.unlink()
            with suppress(OSError):
                self.file.parent.rmdir()  # only if it is now empty
        elif self.before is None:
            write_atomically(self.file, encode(self.after), mode=0o777 if self.executable else 0o666)
        else:
            write_like(self.file, encode(self.after), self.file.stat())


@dataclass(frozen=True)
class FileWrap:
    """Put a script in a file's place, and keep the file under another name. The place is never empty."""

    file: Path
    kept_as: Path
    before: str  # the file's text, or its target's
    script: str

    def diff_lines(self, root: Path) -> list[str]:
        rename = f"rename {display_path(self.file, root)} to {display_path(self.kept_as, root)}"
        return [rename, *FileWrite(self.file, None, self.script).diff_lines(root)]

    def apply(self) -> None:
        if read_text(self.file) != self.before:
            raise _changed_meanwhile(self.file)
        if not os.path.lexists(self.kept_as):
            _duplicate(self.file, self.kept_as)
        elif not are_alike(self.file, self.kept_as):
            raise _changed_meanwhile(self.kept_as)
        try:
            if os.access(self.file, os.X_OK):  # whoever could run the file must be able to run the script
                write_like(self.file, encode(self.script), self.file.stat())
            else:
                write_atomically(self.file, encode(self.script), mode=0o777)
        finally:
            if are_alike(self.file, self.kept_as):  # the script never arrived
                self.kept_as.unlink()


@dataclass(frozen=True)
class FileUnwrap:
    """Put a file that was kept back in its place, in one step."""

    file: Path
    kept_as: Path
    script: str | None  # what is in that place now

    def diff_lines(self, root: Path) -> list[str]:
        rename = f"rename {display_path(self.kept_as, root)} to {display_path(self.file, root)}"
        return [*FileWrite(self.file, self.script, None).diff_lines(root), rename]

    def apply(self) -> None:
        if read_text(self.file) != self.script:
            raise _changed_meanwhile(self.file)
        os.replace(self.kept_as, self.file)


@dataclass(frozen=True)
class InstallPlan:
    """The steps to take, in order, and what the user should know about them. With no steps, all is as asked."""

    steps: tuple[FileWrite | FileWrap | FileUnwrap, ...] = ()
    notes: tuple[str, ...] = ()

    def as_diff(self, root: Path) -> str:
        lines = []
        for step in self.steps:
            lines += step.diff_lines(root)
        return "".join(f"{visible(line)}\n" for line in lines)

    def apply(self) -> None:
        """The user may have taken their time to agree, so each step checks that its file is still as it was."""
        for step in self.steps:
            try:
                with naming(step.file):
                    step.apply()
            except OSError as error:
                raise BoundError(
                    f"Cannot write {error.filename}, so it was left as it is: {error.strerror}.",
                    remedy_for(error, "Make its folder writable."),
                ) from error


def plan_write(file: Path, before: str | None, after: str | None, notes: Sequence[str] = ()) -> InstallPlan:
    """A plan of one write, or an empty one if that would change nothing."""
    if before == after:
        return InstallPlan()
    return InstallPlan((FileWrite(file, before, after),), tuple(notes))


def read_text(file: Path) -> str | None:
    """A file's text, or None if there is no file.

    This is not `text.file_text`, which drops a byte order mark and bad bytes: here every byte must be written back.
    """
    if not os.path.lexists(file):
        return None
    if not file.is_file():
        raise BoundError(f"{file} is not a file, or is a link to nothing.", "Move it away, then install again.")
    return decode(file.read_bytes())


def are_alike(file: Path, other: Path) -> bool:
    """Whether two names are links to the same place, or files with the same bytes and permissions."""
    if file.is_symlink() or other.is_symlink():
        return file.is_symlink() and other.is_symlink() and os.readlink(file) == os.readlink(other)
    if not file.is_file() or not other.is_file():
        return False
    return file.stat().st_mode == other.stat().st_mode and file.read_bytes() == other.read_bytes()


def _duplicate(file: Path, copy: Path) -> None:
    """A hard link keeps the owner, the times and the attributes too, but not every file system has them."""
    if file.is_symlink():
        link_atomically(copy, os.readlink(file))
        return
    try:
        os.link(file, copy)
    except OSError:
        write_like(copy, file.read_bytes(), file.stat())


def resolve_in_worktree(root: Path, name: str) -> Path:
    """Where a file of the repository really lies. A link that came with a clone must not aim a write elsewhere."""
    file = Path(os.path.realpath(root / name))
    if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
        raise BoundError(
            f"{name} leads out of the worktree, to {file}.", "Replace the link with a file or folder of its own."
        )
    return file


def display_path(file: Path, root: Path) -> str:
    """From the repository root if it lies inside, or else absolute."""
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def _changed_meanwhile(file: Path) -> BoundError:
    return BoundError(f"{file} changed while the plan was shown, and was left as it is.", "Run the command again.")
