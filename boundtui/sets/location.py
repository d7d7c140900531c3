"""Which sets file is meant, and whether it lies in the repository."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.paths import folder_of
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER

_MOST_HOPS = 40


class SetsLocation(NamedTuple):
    """Where a sets file lies."""

    file: Path  # absolute
    repo_path: str | None = None  # from the repository's root; None for a file outside it

    @classmethod
    def inside(cls, root: Path, repo_path: str) -> "SetsLocation":
        return cls(root / repo_path, repo_path)

    def __str__(self) -> str:
        """As messages name it."""
        return self.repo_path or str(self.file)


class ChooseSets(BoundError):
    """Several tickets, and no default file. `choices` are paths from the repository's root."""

    def __init__(self, choices: list[str]) -> None:
        super().__init__(
            f"There is no {DEFAULT_SETS_FILE}, but there are tickets: {', '.join(choices)}.",
            "Choose one with --sets PATH.",
        )
        self.choices = choices


def resolve_typed_path(root: Path, folder: Path, given: str) -> str:
    """The full path for one typed in `folder`. One under review/, as messages print it, works from any subfolder."""
    from_root = given.startswith("review/") and not os.path.lexists(folder / "review") and folder.is_relative_to(root)
    return os.path.join(root if from_root else folder, given)


def locate_sets_file(root: Path, given: str) -> SetsLocation:
    """Where the file named by --sets lies.

    Links are followed only until they lead into the repository: those in it are the model's to point anywhere.
    """
    if not given:
        raise BoundError("--sets was given an empty path.", "Name a sets file, or leave the flag out.")
    typed = Path(os.path.abspath(given if os.path.isabs(given) else resolve_typed_path(root, Path.cwd(), given)))
    followed = _follow_links_outside(root, typed)
    if followed.is_relative_to(root):
        return SetsLocation.inside(root, followed.relative_to(root).as_posix())
    return SetsLocation(followed if followed.exists() else typed)  # a pipe's link leads to no name


def _follow_links_outside(root: Path, path: Path) -> Path:
    here = Path(path.anchor)
    ahead = list(path.parts[1:])
    hops = 0
    while ahead and not here.is_relative_to(root):
        here = here / ahead.pop(0)
        if not here.is_symlink():
            continue
        hops += 1
        if hops < _MOST_HOPS:
            target = Path(os.path.normpath(here.parent / os.readlink(here)))
            here = Path(target.anchor)
            ahead = [*target.parts[1:], *ahead]
    return here.joinpath(*ahead)


def ticket_files(paths: Iterable[str]) -> list[str]:
    """The sets files of named tickets among these paths."""
    return sorted(path for path in paths if folder_of(path) == SESSIONS_FOLDER and path.endswith(".json"))


def sets_file_on_disk(root: Path, given: str | None) -> SetsLocation:
    """As `locate_sets_file`, with the default file when none is given. It need not exist."""
    if given is not None:
        return locate_sets_file(root, given)
    others = ticket_files(f"{SESSIONS_FOLDER}/{path.name}" for path in (root / SESSIONS_FOLDER).glob("*.json"))
    if others and not (root / DEFAULT_SETS_FILE).exists():
        raise ChooseSets(others)
    return SetsLocation.inside(root, DEFAULT_SETS_FILE)
