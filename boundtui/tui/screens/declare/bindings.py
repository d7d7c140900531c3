"""The keys of the Declare screen."""

from textual.binding import BindingType

from boundtui.tui.common.keys import bind

# The bottom line lists as many of the shown keys as fit, so the most useful come first.
DECLARE_BINDINGS: list[BindingType] = [
    bind("declare.write", "w", "assign('write')", "Write", "Let the model change this file or folder", show=True),
    bind("declare.read", "r", "assign('read')", "Read", "Let the model read it, and not change it", show=True),
    bind("declare.frozen", "f", "assign('frozen')", "Frozen", "Freeze it: readable, never writable", show=True),
    bind("declare.clear", "x", "assign('none')", "Clear", "Take it out of every set", show=True),
    bind("tree.find", "slash", "find", "Find", "Find a path by a few letters", show=True, priority=True),
    bind("declare.seal", "ctrl+s", "seal", "Seal", "Preview the file and the brief, then seal", show=True),
    bind("declare.sign_branch", "ctrl+s", "sign_branch", "Sign", "Preview the ticket, then sign it", show=True),
    bind("declare.add", "a", "add_entry", "Add", "Add a pattern, or plan a new file", show=True),
    bind("declare.ticket", "e", "ticket", "Ticket", "Edit the ticket, goal, cap, setup and checks", show=True),
    bind("declare.suggest", "s", "suggest", "Suggest", "Suggest a write set from the goal or a traceback", show=True),
    bind("declare.undo", "u", "undo", "Undo", "Take back the last edit", show=True),
    bind(
        "declare.new_tests",
        "t",
        "toggle_new_tests",
        "New tests",
        "Let frozen tests gain test cases, or stop that",
        show=True,
    ),
    bind("declare.entries", "p", "entries", "Patterns", "List every entry, with its reason; remove any", show=True),
    bind("declare.companion", "c", "assign('companion')", "Companion", "Make a file writable, and not counted"),
    bind(
        "declare.extend_tests",
        "E",
        "toggle_extend_tests",
        "Extend tests",
        "Let frozen tests grow in more ways, or stop",
    ),
    bind("declare.change_test", "m", "change_test", "Must change", "Make this test writable; it will not score"),
    bind("declare.sign", "B", "sign", "Sign onto a branch", "Sign the ticket onto a new branch, with no seal"),
    bind("declare.renew", "L", "renew", "Renew a ticket", "Give the signed ticket on a branch a later expiry"),
    bind("declare.new", "N", "new_ticket", "New ticket", "Start again with no name, goal or write set"),
    bind("declare.neighbours", "d", "neighbours", "Who uses it", "List the file's consumers, dependencies and tests"),
    bind(
        "declare.read_neighbours", "R", "read_neighbours", "Read around", "Add its consumers and dependencies to read"
    ),
    bind("declare.score_neighbours", "T", "score_neighbours", "Score", "Freeze its tests, and let them score"),
    bind("declare.partner", "W", "add_partner", "Add partner", "Add the file that usually changes with the write set"),
    bind("declare.next", "n", "next_step", "Next step", 'Do what the first "no" asks for'),
    bind(
        "declare.next_writable",
        "right_square_bracket",
        "to_writable(1)",
        "Next writable",
        "Go to the next writable file",
    ),
    bind(
        "declare.previous_writable",
        "left_square_bracket",
        "to_writable(-1)",
        "Previous writable",
        "Go to the one before",
    ),
    bind("declare.empty", "X", "empty_write_set", "Empty the write set", "Empty the write set, for a new ticket"),
    bind("declare.suggested", "A", "add_suggestions", "Add suggestions", "Add the suggested frozen and read entries"),
    bind("declare.redo", "U,ctrl+r", "redo", "Redo", "Make the undone edit again"),
    bind("declare.other_pane", "tab", "app.focus_next", "Other pane", "Move between the panes, to scroll them"),
]
