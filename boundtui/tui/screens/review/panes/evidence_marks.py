"""What the checks showed of a file, for its row in the list and for its diff."""

from collections.abc import Iterator

from boundtui.text import some
from boundtui.tui.common.palette import Palette
from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.tui.widgets.diff.model import LineAnnotation, LinePosition
from boundtui.tui.widgets.listing import Parts
from boundtui.verdict.review import Change

_ROLE_HUES = {"scoring": "red", "needed": "orange", "unneeded": "blue"}


def row_parts(checks: ChecksModel, path: str, palette: Palette) -> Parts:
    if leak := checks.roles.get(path):
        if leak.proves_change:
            return [("proves ", palette.good)]
        return [(f"{leak.role} ", palette.hues[_ROLE_HUES[leak.role]])]
    return [("? ", palette.warning)] if _unnoticed_lines(checks, path) else []


def annotations_for(checks: ChecksModel, change: Change | None, restore_key: str) -> Iterator[LineAnnotation]:
    """A leak's role, and a mark at each hunk that no check notices."""
    if change is None:
        return
    if leak := checks.roles.get(change.path):
        text = leak.sentence
        if leak.can_be_dropped and change.is_unsigned_leak:
            text += f" {restore_key} puts back all such."
        yield LineAnnotation(None, leak.role, text, "green" if leak.proves_change else _ROLE_HUES[leak.role])
    lines = _unnoticed_lines(checks, change.path)
    if lines and change.status == "modified":  # the marks themselves may be out of sight
        where = some([str(line) for line in lines], 6)
        yield LineAnnotation(None, "?", f"No check notices the change at line {where}.", "orange")
    for line in lines:
        place = LinePosition("old" if change.status == "deleted" else "new", line - 1)
        yield LineAnnotation(place, "? unnoticed", "Every check passes with this hunk undone.", "orange")


def _unnoticed_lines(checks: ChecksModel, path: str) -> list[int]:
    hunks = checks.verification.evidence.hunks if checks.verification else ()
    return [hunk.line for hunk in hunks if hunk.path == path and hunk.noticed is False]
