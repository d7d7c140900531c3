"""The keys of the Split screen."""

from textual.binding import BindingType

from boundtui.tui.common.keys import MOVES, bind

SPLIT_BINDINGS: list[BindingType] = [
    bind("split.previous_part", "h,left,shift+tab", "part(-1)", "Previous part", "Go to the part on the left"),
    bind("split.next_part", "l,right,tab", "part(1)", "Next part", "Go to the part on the right"),
    *MOVES,
    bind("split.save", "ctrl+s", "save", "Save", "Write the sets files, or make the branches", show=True),
    bind(
        "split.move_left",
        "H,shift+left",
        "shift(-1)",
        "Move left",
        "Move the file to the part on the left",
        show=True,
    ),
    bind(
        "split.move_right",
        "L,shift+right",
        "shift(1)",
        "Move right",
        "Move the file to the part on the right",
        show=True,
    ),
    *(
        bind(f"split.move_to_{n}", str(n), f"put({n - 1})", f"Move to {n}", f"Move the file to part {n}")
        for n in range(1, 10)
    ),
    bind("split.sign", "B", "sign", "Sign", "Save a ticket's parts as signed tickets, each on a new branch"),
    bind("split.add_part", "a", "add", "Add part", "Add an empty part after this one", show=True),
    bind("split.rename", "m", "rename", "Rename", "Name this part", show=True),
    bind("split.undo", "u", "undo", "Undo", "Take back the last edit", show=True),
    bind("split.redo", "U,ctrl+r", "redo", "Redo", "Make the undone edit again"),
    bind("split.find", "slash", "find", "Find", "Go to a file by part of its path"),
    bind(
        "split.why",
        "enter",
        "details",
        "Why",
        "Every link of this file and part, the warnings, and the cycles",
        show=True,
    ),
    bind("split.back", "escape", "leave", "Back", "Leave this screen"),
    bind("split.quit", "q,ctrl+c", "leave(True)", "Quit", "Leave boundtui"),
]
