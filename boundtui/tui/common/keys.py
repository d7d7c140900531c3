"""Key bindings: the one way to declare a key, and to name it in a message as the user has mapped it.

A screen or a widget lists its keys:

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("split.undo", "u", "undo", "Undo", "Take back the last edit", show=True),
    ]

A message never spells a key out:

    say(self, f"Press {key_label(self, 'split.undo')} to undo.")
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode

from boundtui.tui.common.compat import keymap_of


def bind(
    id: str, keys: str, action: str, label: str, tooltip: str, *, show: bool = False, priority: bool = False
) -> Binding:
    """A key binding.

    id: What users' config files call it, so it never changes. The help groups keys by the part before the first dot.
    keys: The default keys, with commas between them. Hints name the first.
    action: `undo` calls the method `action_undo`.
    label: Its name in the bottom line and the command palette.
    tooltip: Its line in the help.
    show: Whether the bottom line lists it, room permitting.
    priority: Whether it comes before the keys of the focused widget.
    """
    return Binding(keys, action, label, show=show, priority=priority, id=id, tooltip=tooltip)


# The keys that move a cursor, the same in every pane.
MOVES = [
    bind("move.down", "j,down", "move(1)", "Down", "Move down one row"),
    bind("move.up", "k,up", "move(-1)", "Up", "Move up one row"),
    bind("move.half_down", "ctrl+d", "page(0.5)", "Half down", "Move down half a page"),
    bind("move.half_up", "ctrl+u", "page(-0.5)", "Half up", "Move up half a page"),
    bind("move.page_down", "pagedown", "page(1)", "Page down", "Move down a page"),
    bind("move.page_up", "pageup", "page(-1)", "Page up", "Move up a page"),
    bind("move.top", "g,home", "end(-1)", "Top", "Go to the first row"),
    bind("move.bottom", "G,end", "end(1)", "Bottom", "Go to the last row"),
]


@cache
def bindings_of(node_class: type) -> dict[str, Binding]:
    """A class's bindings by id: its own, and those that it inherits unless it takes over all of their keys."""
    found: dict[str, Binding] = {}
    taken: set[str] = set()
    for ancestor in node_class.__mro__:
        declared = dict(_declared_in(ancestor))
        for id, binding in declared.items():
            if not taken.issuperset(binding.key.split(",")):
                found.setdefault(id, binding)
        for binding in declared.values():
            taken.update(binding.key.split(","))
    return found


def _declared_in(node_class: type) -> Iterator[tuple[str, Binding]]:
    if node_class.__module__.startswith("textual."):
        return
    for binding in vars(node_class).get("BINDINGS", ()):
        if isinstance(binding, Binding) and binding.id:
            yield binding.id, binding


def key_labels(app: App[Any], binding: Binding) -> list[str]:
    """Every key of a binding, as the user has mapped it and as it is shown."""
    keys = keymap_of(app).get(binding.id or "", binding.key)
    return [app.get_key_display(binding.with_key(key)) for key in keys.split(",")]


def key_label(node: DOMNode, id: str) -> str:
    """The first key of the binding with this id, as the user has mapped it, wherever the focus is.

    The binding may belong to `node`, to what holds it (up to the app), or to a widget inside it.
    """
    for holder in _self_and_relatives(node):
        if binding := bindings_of(type(holder)).get(id):
            return key_labels(node.app, binding)[0]
    raise LookupError(f"{node} has no key with the id {id}")


def _self_and_relatives(node: DOMNode) -> Iterator[DOMNode]:
    yield from node.ancestors_with_self
    yield from node.walk_children(DOMNode)
