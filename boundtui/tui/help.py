"""The help: every key of the screen underneath, read from its bindings so that the list cannot drift from them."""

import importlib
import pkgutil
from collections import defaultdict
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
from boundtui.tui.common.keys import bind, bindings_of, key_labels
from boundtui.tui.common.palette import SET_NAMES, Palette, palette_of
from boundtui.tui.widgets.dialogs import TextDialog
from boundtui.tui.widgets.fitting import Static

_HEADINGS = {"move": "Moving", "app": "Everywhere"}
_IDS_FROM = 100  # columns


def every_binding() -> dict[str, Binding]:
    """The bindings of the whole app, by id. It imports every screen."""
    found: dict[str, Binding] = {}
    for module in pkgutil.walk_packages(tui.__path__, "boundtui.tui."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, DOMNode):
                found.update(bindings_of(value))
    return found


class Help(TextDialog):
    """The keys of a screen, of its widgets and of the app, under a legend of the sets' letters."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("help.close", "question_mark", "dismiss", "Back", "Close the help")]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Keys")
        self._listed: dict[str, Binding] = {}
        nodes: list[DOMNode] = [screen, *screen.query("*"), screen.app]
        for node in nodes:
            self._listed.update(bindings_of(type(node)))

    def compose_body(self) -> ComposeResult:
        palette = palette_of(self.app)
        letters = (Text(f"{SET_LETTERS[name]} {words}", palette.sets[name]) for name, words in SET_NAMES.items())
        yield Static(Group(Text("  ").join(letters), self._table(palette)))

    def _table(self, palette: Palette) -> Table:
        groups: defaultdict[str, list[Binding]] = defaultdict(list)
        for id, binding in self._listed.items():
            groups[id.partition(".")[0]].append(binding)
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", max_width=16)
        table.add_column()
        for group in sorted(groups, key=lambda name: (name == "app", name == "move")):  # the screen's own keys first
            table.add_row()
            table.add_row("", Text(_HEADINGS.get(group, group.capitalize()), palette.strong))
            for binding in groups[group]:
                table.add_row(*self._cells(binding, palette))
        return table

    def _cells(self, binding: Binding, palette: Palette) -> list[Text]:
        keys = " ".join(key_labels(self.app, binding))
        cells = [Text(keys, palette.accent + palette.strong), Text(binding.tooltip or binding.description)]
        if self.app.size.width >= _IDS_FROM:
            cells.append(Text(str(binding.id), palette.faint, no_wrap=True))
        return cells
