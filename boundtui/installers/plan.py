"""What an installer would change, shown before it is done."""

import difflib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.storage.files import write_atomically
from boundtui.text import decode, encode, visible


@dataclass(frozen=True)
class FileWrite:
    file: Path
    before: str | None  # None is no file
    after: str | None
    executable: bool = False  # if it is new


@dataclass(frozen=True)
class FileMove:
    source: Path
    target: Path


@dataclass(frozen=True)
class InstallPlan:
    steps: tuple[FileWrite | FileMove, ...] = ()
    notes: tuple[str, ...] = ()


def writing(file: Path, before: str | None, after: str | None, *notes: str, executable: bool = False) -> InstallPlan:
    return InstallPlan() if before == after else InstallPlan((FileWrite(file, before, after, executable),), notes)


def text_of(file: Path) -> str | None:
    if not os.path.lexists(file):
        return None
    if not file.is_file():
        raise BoundError(f"{file} is not a file, or is a link to nothing.", "Move it away, then install again.")
    return decode(file.read_bytes())


def in_worktree(root: Path, name: str) -> Path:
    """Where a file of the repository really lies. A link that came with a clone must not aim a write elsewhere."""
    file = Path(os.path.realpath(root / name))
    if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
        raise BoundError(
            f"{name} leads out of the worktree, to {file}.", "Replace the link with a file or folder of its own."
        )
    return file


def shown(file: Path, root: Path) -> str:
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def as_diff(plan: InstallPlan, root: Path) -> str:
    return "".join(f"{visible(line)}\n" for step in plan.steps for line in _lines(step, root))


def _lines(step: FileWrite | FileMove, root: Path) -> Iterator[str]:
    if isinstance(step, FileMove):
        yield f"rename {shown(step.source, root)} to {shown(step.target, root)}"
        return
    old, new = (os.devnull if text is None else shown(step.file, root) for text in (step.before, step.after))
    before, after = ((text or "").expandtabs(4).splitlines() for text in (step.before, step.after))
    yield from difflib.unified_diff(before, after, old, new, n=1, lineterm="")


def apply(plan: InstallPlan) -> None:
    """The person may have taken their time over the question, so each step checks that it still fits."""
    for step in plan.steps:
        if isinstance(step, FileMove):
            _require(not os.path.lexists(step.target), step.target)
            step.source.rename(step.target)
            continue
        _require(text_of(step.file) == step.before, step.file)
        if step.after is None:
            step.file.unlink()
            with suppress(OSError):
                step.file.parent.rmdir()
        elif step.before is None:
            write_atomically(step.file, encode(step.after), mode=0o777 if step.executable else 0o666)
        else:
            mode = stat.S_IMODE(step.file.stat().st_mode)
            write_atomically(step.file, encode(step.after), mode=mode)
            step.file.chmod(mode)


def _require(unchanged: bool, file: Path) -> None:
    if not unchanged:
        raise BoundError(f"{file} changed while the plan was shown, and was left as it is.", "Run the command again.")
