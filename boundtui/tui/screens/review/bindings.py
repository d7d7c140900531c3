"""The Review screen's keys. Those that are shown stand in the order in which they deserve the bottom line."""

from textual.binding import Binding, BindingType


def _key(keys: str, action: str, name: str, label: str, tooltip: str, *, show: bool = False) -> Binding:
    return Binding(keys, action, label, show, id=f"review.{name}", tooltip=tooltip)


BINDINGS: list[BindingType] = [
    _key("n", "next(1)", "next_leak", "Next leak", "Open the next leak; while searching, the next match", show=True),
    _key("N", "next(-1)", "previous_leak", "Previous leak", "Open the previous leak, or the previous match"),
    _key("right_square_bracket", "hunk(1)", "next_hunk", "Hunk", "Go to the next hunk, then the next file", show=True),
    _key("left_square_bracket", "hunk(-1)", "previous_hunk", "Previous hunk", "Go to the previous hunk"),
    _key("space", "mark", "mark", "Reviewed", "Mark the file as reviewed and go on, or unmark it", show=True),
    _key("c", "note", "note", "Note", "Write, change or empty a note on the line under the cursor", show=True),
    _key("y", "copy", "copy", "Copy", "Copy the Markdown report: verdict, leaks, findings and notes", show=True),
    _key("X", "restore", "restore", "Restore", "Preview putting this leak, or all, back as at the start", show=True),
    _key("V", "checks", "checks", "Checks", "Run the checks, or read their receipts and the transcript"),
    _key("t", "tree", "tree", "Tree", "Switch between the worst-first list and the whole tree", show=True),
    _key("e", "edit", "edit", "Edit", "Open $EDITOR at the line under the cursor", show=True),
    _key("u", "undo", "undo", "Undo restore", "Undo the last restore, even after a restart"),
    _key("s", "save", "save", "Save report", "Save the Markdown report as a file"),
    _key("exclamation_mark", "finding", "next_finding", "Next finding", "Go to the next finding, in any file"),
    _key("v", "split", "split", "Split", "Switch between unified and side by side", show=True),
    _key("slash", "find", "find", "Find", "In the list, find a file; in the diff, search the changed files", show=True),
    _key("f", "filter", "filter", "Filter", "Show only the leaks, one set, or what is left to review", show=True),
    _key("i", "details", "details", "Details", "The four answers, notes and findings in full", show=True),
    _key("tab,shift+tab", "other_pane", "other_pane", "Other pane", "Move between the list and the diff"),
    _key("J", "slide(3)", "scroll_down", "Scroll diff down", "Scroll the diff from either pane"),
    _key("K", "slide(-3)", "scroll_up", "Scroll diff up", "Scroll the diff back from either pane"),
    _key("plus,equals_sign", "context(1)", "more_context", "More context", "Show more unchanged lines, up to all"),
    _key("minus", "context(-1)", "less_context", "Less context", "Show fewer unchanged lines"),
    _key("w", "wrap", "wrap", "Wrap", "Switch between wrapping long lines and scrolling sideways"),
    _key("W", "spaces", "spaces", "Ignore whitespace", "Hide or show lines that changed only in whitespace"),
    _key("z", "zoom", "zoom", "Zoom", "Give the diff the whole width, or bring the list back"),
    _key("a", "version", "version", "Other version", "Show the file as the index or HEAD has it, where they differ"),
    _key("S", "parts", "parts", "Split into parts", "Split the change into stacked branches within the cap"),
    _key("r", "judge", "judge", "Judge again", "Judge the change again now"),
    _key("b", "base", "base", "Base", "Choose what the change is compared with"),
    _key("escape", "back", "back", "Back", "Clear the search or filter, go back to the list, then to the queue"),
]
