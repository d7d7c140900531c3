"""Where a note is drawn in a diff. The old side of a diff since a review has no line numbers of its own."""

from boundtui.session.reviewing.placing import PlacedNote, find_quote
from boundtui.tui.widgets.diff.model import Diff, LinePosition


def lines_of_note(placed: PlacedNote, diff: Diff) -> list[LinePosition]:
    """From its first line to its last. With none, it is drawn above the file."""
    side = placed.side
    lines = range(placed.line - 1, placed.last_line)
    if not placed.line or diff.is_rendered or (side == "old" and placed.quote):
        starts = [LinePosition("old", at) for at in find_quote(placed.quote, diff.old)]
        if side == "new":
            starts = [LinePosition("new", at) for at in find_quote(placed.quote, diff.new)] or starts
        if starts:
            side, start = min(starts, key=lambda found: abs(found.line - lines.start))
            lines = range(start, start + len(placed.quote))
        elif not placed.line or any(map(str.strip, placed.quote)):
            return []
    return list(filter(None, (diff.settle(LinePosition(side, line)) for line in lines)))
