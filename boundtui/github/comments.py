"""Which notes GitHub can show beside their lines. It refuses a whole review for one comment outside its diff."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from boundtui.session.reviewing.placing import PlacedNote
from boundtui.session.reviewing.record import Side

_HUNK_HEADING = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_SIDES_OF_MARK: dict[str, tuple[Side, ...]] = {"-": ("old",), "+": ("new",), " ": ("old", "new")}


class PatchLine(NamedTuple):
    """A line that GitHub's diff shows."""

    hunk: int
    text: str


Patches = Mapping[str, Mapping[tuple[Side, int], PatchLine]]  # by path, then by side and line number


def read_patches(files: Iterable[Any]) -> Patches:
    """From the pull request's files. A binary or very large one has no patch, and takes no comment on a line."""
    return {file["filename"]: _lines_of_patch(file.get("patch") or "") for file in files}


def _lines_of_patch(patch: str) -> dict[tuple[Side, int], PatchLine]:
    lines = {}
    hunk = 0
    numbers: dict[Side, int] = {"old": 0, "new": 0}
    for row in patch.split("\n"):
        if heading := _HUNK_HEADING.match(row):
            hunk += 1
            numbers = {"old": int(heading[1]), "new": int(heading[2])}
        for side in _SIDES_OF_MARK.get(row[:1], ()):
            lines[side, numbers[side]] = PatchLine(hunk, row[1:])
            numbers[side] += 1
    return lines


def inline_position(placed: PlacedNote, patches: Patches) -> dict[str, object] | None:
    """Where the note goes in GitHub's terms, or None unless all of its lines are in one hunk, as they were quoted."""
    if not placed.line or placed.code_changed:
        return None
    last_line = max(placed.line, placed.last_line)
    shown = patches.get(placed.path, {})
    lines = [shown.get((placed.side, number)) for number in range(placed.line, last_line + 1)]
    present = [line for line in lines if line]
    if len(present) < len(lines) or present[0].hunk != present[-1].hunk:
        return None
    # The new side is the same commit here and there. The old one differs if the reviewer chose another base.
    if placed.side == "old" and [line.text.strip() for line in present] != [text.strip() for text in placed.quote]:
        return None
    side = "LEFT" if placed.side == "old" else "RIGHT"
    position: dict[str, object] = {"path": placed.path, "line": last_line, "side": side}
    if last_line > placed.line:
        position |= {"start_line": placed.line, "start_side": side}
    return position
