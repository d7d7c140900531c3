"""The team's sets as they are on disk, for whatever happens before an agent starts.

A verdict never reads them from there: see verdict/trusted_sets.py.
"""

import os
from pathlib import Path

from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.errors import SetsError
from boundtui.sets.file import MOST_BYTES, parse_team_sets
from boundtui.sets.model import TeamSets


def team_sets_on_disk(root: Path) -> TeamSets | None:
    """None if the worktree has no such file."""
    file = root / TEAM_SETS_FILE
    if not os.path.lexists(file):
        return None
    if file.is_symlink() or file.parent.is_symlink() or not file.is_file():
        raise not_a_plain_file(TEAM_SETS_FILE)
    try:
        with file.open("rb") as opened:
            return parse_team_sets(opened.read(MOST_BYTES + 1), TEAM_SETS_FILE, root=root)
    except OSError as error:
        raise SetsError(TEAM_SETS_FILE, f"cannot be read ({error.strerror})", "Make it readable.") from error


def not_a_plain_file(name: str) -> SetsError:
    return SetsError(name, "a link or a folder, not a file", "Put the team's sets file itself there, and commit it.")
