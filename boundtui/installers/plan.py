"""What an installer would change: shown first, then applied."""

import difflib
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.files import write_atomically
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
            mode = stat.S_IMODE(self.file.stat().st_mode)
            write_atomically(self.file, encode(self.after), mode=mode)
            self.file.chmod(mode)  # exactly, whatever the umask


@dataclass(frozen=True)
class FileMove:
    """Rename a file, to a name that is free."""

    source: Path
    target: Path

    def diff_lines(self, root: Path) -> list[str]:
        return [f"rename {display_path(self.source, root)} to {display_path(self.target, root)}"]

    def apply(self) -> None:
        if os.path.lexists(self.target):
            raise _changed_meanwhile(self.target)
        self.source.rename(self.target)


@dataclass(frozen=True)
class InstallPlan:
    """The steps to take, in order, and what the user should know about them. With no steps, all is as asked."""

    steps: tuple[FileWrite | FileMove, ...] = ()
    notes: tuple[str, ...] = ()

    def as_diff(self, root: Path) -> str:
        lines = []
        for step in self.steps:
            lines += step.diff_lines(root)
        return "".join(f"{visible(line)}\n" for line in lines)

    def apply(self) -> None:
        """The user may have taken their time to agree, so each step checks that its file is still as it was."""
        for step in self.steps:
            step.apply()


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
