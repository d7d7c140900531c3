"""`?`: every key of the screen underneath, read from its bindings, so the list cannot drift from them."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from boundtui import tui
from boundtui.sets.bounds import SET_LETTERS
from boundtui.tui.common.palette import SET_NAMES, palette_of
from boundtui.tui.dialogs import TextDialog
from boundtui.tui.widgets.fitting import Static

_HEADINGS = {"move": "Moving", "app": "Everywhere"}


def bindings_of(kind: type[DOMNode]) -> Iterator[Binding]:
    """Its own and those that it inherits from our classes, less any whose keys it takes over."""
    taken: set[str] = set()
    for one in kind.__mro__:
        if one.__module__.startswith("boundtui."):
            own = [binding for binding in vars(one).get("BINDINGS", ()) if isinstance(binding, Binding) and binding.id]
            yield from (binding for binding in own if not taken.issuperset(binding.key.split(",")))
            taken.update(key for binding in own for key in binding.key.split(","))


def every_binding() -> dict[str, Binding]:
    """By id. It imports every screen."""
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(tui.__path__, "boundtui.tui.")]
    kinds = [kind for module in modules for kind in vars(module).values() if isinstance(kind, type)]
    return {str(one.id): one for kind in kinds if issubclass(kind, DOMNode) for one in bindings_of(kind)}


class Help(TextDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "dismiss", "Back", id="help.close", tooltip="Close the help")
    ]

    def __init__(self, screen: Screen[Any], keymap: Mapping[str, str]) -> None:
        super().__init__()
        nodes: list[DOMNode] = [screen, *screen.query("*"), screen.app]
        self._listed = {str(binding.id): binding for node in nodes for binding in bindings_of(type(node))}
        self._keymap = keymap

    def compose(self) -> ComposeResult:
        palette, wide = palette_of(self.app), self.app.size.width >= 100
        groups: dict[str, list[Binding]] = {}
        for id, binding in self._listed.items():
            groups.setdefault(id.partition(".")[0], []).append(binding)
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", max_width=16)
        table.add_column()
        for group in sorted(groups, key=lambda name: (name == "app", name == "move")):
            table.add_row()
            table.add_row("", Text(_HEADINGS.get(group, group.capitalize()), palette.strong))
            for binding in groups[group]:
                keys = self._keymap.get(str(binding.id), binding.key).split(",")
                shown = " ".join(self.app.get_key_display(binding.with_key(key)) for key in keys)
                table.add_row(
                    Text(shown, palette.accent + palette.strong),
                    Text(binding.tooltip or binding.description),
                    *[Text(str(binding.id), palette.faint, no_wrap=True)] * wide,
                )
        legend = Text("  ").join(
            Text(f"{SET_LETTERS[name]} {SET_NAMES[name]}", palette.sets[name]) for name in SET_NAMES
        )
        with self.box:
            self.box.border_title = "Keys"
            self.box.border_subtitle = "j k scroll   esc back"
            yield Static(Group(legend, table))
