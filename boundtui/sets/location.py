"""Which sets file is meant, and whether it lies in the repository."""

import os
from collections.abc import Iterable
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER


class ChooseSets(BoundError):
    """Several tickets, and no default file. `choices` are paths from the repository's root."""

    def __init__(self, choices: list[str]) -> None:
        super().__init__(
            f"There is no {DEFAULT_SETS_FILE}, but there are tickets: {', '.join(choices)}.",
            "Choose one with --sets PATH.",
        )
        self.choices = choices


def resolve_typed_path(root: Path, folder: Path, given: str) -> str:
    """A path typed in `folder`. One under review/, as messages print it, works from any subfolder."""
    from_root = given.startswith("review/") and not os.path.lexists(folder / "review") and folder.is_relative_to(root)
    return os.path.join(root if from_root else folder, given)


def locate_sets_file(root: Path, given: str) -> str | Path:
    """A path in the repository, from its root; or an absolute `Path` outside it.

    Links are followed only until they lead into the repository: those in it are the model's to point anywhere.
    """
    if not given:
        raise BoundError("--sets was given an empty path.", "Name a sets file, or leave the flag out.")
    given = given if os.path.isabs(given) else resolve_typed_path(root, Path.cwd(), given)
    place, *rest = Path(os.path.abspath(given)).parts
    here, hops = Path(place), 0
    while rest and not here.is_relative_to(root):
        here = here / rest.pop(0)
        if here.is_symlink() and (hops := hops + 1) < 40:
            place, *target = Path(os.path.normpath(here.parent / os.readlink(here))).parts
            here, rest = Path(place), target + rest
    if here.is_relative_to(root):
        return here.joinpath(*rest).relative_to(root).as_posix()
    return here if here.exists() else Path(os.path.abspath(given))  # a pipe's link leads to no name


def ticket_files(paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if path.rpartition("/")[0] == SESSIONS_FOLDER and path.endswith(".json"))


def sets_file_on_disk(root: Path, given: str | None) -> str | Path:
    """As `locate`, with the default file when none is given. It need not exist."""
    if given is not None:
        return locate_sets_file(root, given)
    others = ticket_files(f"{SESSIONS_FOLDER}/{path.name}" for path in (root / SESSIONS_FOLDER).glob("*.json"))
    if others and not (root / DEFAULT_SETS_FILE).exists():
        raise ChooseSets(others)
    return DEFAULT_SETS_FILE
