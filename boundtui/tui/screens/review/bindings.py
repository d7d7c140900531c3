"""The Review screen's keys. The bottom line lists those with `show` in this order, as many as fit."""

from textual.binding import BindingType

from boundtui.tui.common.keys import bind

BINDINGS: list[BindingType] = [
    bind(
        "review.next_branch", "full_stop", "next_branch", "Next branch", "Go on to the queue's next branch", show=True
    ),
    bind("review.feedback", "Y", "feedback", "Copy feedback", "Copy the prompt for the agent's next round", show=True),
    bind(
        "review.round",
        "d",
        "round",
        "All/new",
        "Switch between the whole diff and what is new since your review",
        show=True,
    ),
    bind(
        "review.restore",
        "X",
        "restore",
        "Restore",
        "Preview putting this leak, or all, back as at the start",
        show=True,
    ),
    bind(
        "review.restore_unneeded",
        "U",
        "restore_unneeded",
        "Restore unneeded",
        "Preview putting back every leak that no check needs",
        show=True,
    ),
    bind("review.sign_off", "O", "sign_off", "Sign off", "Take this leak or high finding as your own", show=True),
    bind("review.sign_off_all", "ctrl+o", "sign_off_all", "Sign off all", "Sign off every leak and high finding"),
    bind("review.mark", "space", "mark", "Reviewed", "Mark the file as reviewed and go on, or unmark it", show=True),
    bind("review.note", "c", "note", "Note", "Write, change or empty a note on the line or the selection", show=True),
    bind("review.decide", "D", "decide", "Decide", "Approve the change, send it back or reject it", show=True),
    bind("review.commits", "C", "commits", "Commits", "Read the commits one at a time, with their messages", show=True),
    bind("review.resolve", "x", "resolve", "Resolve", "Resolve the note under the cursor, or open it again", show=True),
    bind("review.select_down", "shift+down", "select(1)", "Select down", "Select lines for a note, downwards"),
    bind("review.select_up", "shift+up", "select(-1)", "Select up", "Select lines for a note, upwards"),
    bind("review.select", "m", "select(0)", "Select", "Start to select lines for a note; then move"),
    bind("review.overall_note", "o", "overall_note", "Overall note", "Write a note on the whole change"),
    bind("review.notes", "L", "notes", "List notes", "List every note, to go to one or resolve it"),
    bind(
        "review.next_leak",
        "n",
        "next(1)",
        "Next leak",
        "Open the next leak; while searching, the next match",
        show=True,
    ),
    bind("review.previous_leak", "N", "next(-1)", "Previous leak", "Open the previous leak, or the previous match"),
    bind(
        "review.next_hunk",
        "right_square_bracket",
        "hunk(1)",
        "Hunk",
        "Go to the next hunk, then the next file",
        show=True,
    ),
    bind("review.previous_hunk", "left_square_bracket", "hunk(-1)", "Previous hunk", "Go to the previous hunk"),
    bind("review.copy", "y", "copy", "Copy", "Copy the Markdown report: verdict, leaks, findings and notes", show=True),
    bind("review.checks", "V", "checks", "Checks", "Run the checks, or read their receipts and the transcript"),
    bind("review.tree", "t", "tree", "Tree", "Switch between the worst-first list and the whole tree", show=True),
    bind("review.edit", "e", "edit", "Edit", "Open $EDITOR at the line under the cursor", show=True),
    bind("review.undo", "u", "undo", "Undo restore", "Undo the last restore, even after a restart"),
    bind("review.save", "s", "save", "Save report", "Save the Markdown report as a file"),
    bind("review.next_finding", "exclamation_mark", "finding", "Next finding", "Go to the next finding, in any file"),
    bind("review.split", "v", "split", "Split", "Switch between unified and side by side", show=True),
    bind(
        "review.find",
        "slash",
        "find",
        "Find",
        "In the list, find a file; in the diff, search the changed files",
        show=True,
    ),
    bind(
        "review.filter", "f", "filter", "Filter", "Show only the leaks, one set, or what is left to review", show=True
    ),
    bind("review.details", "i", "details", "Details", "The four answers, notes and findings in full", show=True),
    bind("review.other_pane", "tab,shift+tab", "other_pane", "Other pane", "Move between the list and the diff"),
    bind("review.scroll_down", "J", "slide(3)", "Scroll diff down", "Scroll the diff from either pane"),
    bind("review.scroll_up", "K", "slide(-3)", "Scroll diff up", "Scroll the diff back from either pane"),
    bind(
        "review.more_context", "plus,equals_sign", "context(1)", "More context", "Show more unchanged lines, up to all"
    ),
    bind("review.less_context", "minus", "context(-1)", "Less context", "Show fewer unchanged lines"),
    bind("review.wrap", "w", "wrap", "Wrap", "Switch between wrapping long lines and scrolling sideways"),
    bind("review.spaces", "W", "spaces", "Ignore whitespace", "Hide or show lines that changed only in whitespace"),
    bind("review.zoom", "z", "zoom", "Zoom", "Give the diff the whole width, or bring the list back"),
    bind(
        "review.version",
        "a",
        "version",
        "Other version",
        "Show the file as the index or HEAD has it, where they differ",
    ),
    bind("review.parts", "S", "parts", "Split into parts", "Split the change into stacked branches within the cap"),
    bind("review.judge", "r", "judge", "Judge again", "Judge the change again now"),
    bind("review.base", "b", "base", "Base", "Choose what the change is compared with"),
    bind("review.back", "escape", "back", "Back", "Clear the search or filter, go back to the list, then to the queue"),
]
