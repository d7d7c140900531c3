"""The keys that move a cursor, the same in every pane."""

from textual.binding import Binding

MOVES = [
    Binding("j,down", "move(1)", "Down", False, id="move.down", tooltip="Move down one row"),
    Binding("k,up", "move(-1)", "Up", False, id="move.up", tooltip="Move up one row"),
    Binding("ctrl+d", "page(0.5)", "Half down", False, id="move.half_down", tooltip="Move down half a page"),
    Binding("ctrl+u", "page(-0.5)", "Half up", False, id="move.half_up", tooltip="Move up half a page"),
    Binding("pagedown", "page(1)", "Page down", False, id="move.page_down", tooltip="Move down a page"),
    Binding("pageup", "page(-1)", "Page up", False, id="move.page_up", tooltip="Move up a page"),
    Binding("g,home", "end(-1)", "Top", False, id="move.top", tooltip="Go to the first row"),
    Binding("G,end", "end(1)", "Bottom", False, id="move.bottom", tooltip="Go to the last row"),
]
