"""The bottom line: the keys worth knowing, as the user has mapped them."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widget import Widget

from boundtui.tui.common.palette import palette_of

_GAP = 2  # columns after each hint


class _Hint(NamedTuple):
    """A key and what it does."""

    key: str  # Textual's name for it, to press it on a click
    label: str
    words: str

    @property
    def width(self) -> int:
        return len(self.label) + 1 + len(self.words) + _GAP


class Hints(Widget):
    """As many of the screen's shown bindings as fit, then help. Lighter than Footer, which mounts a widget a key.

    `can_act` takes a binding's id. A key that it refuses is not listed, but still works, so that it can say why not.
    """

    DEFAULT_CSS = "Hints { dock: bottom; height: 1; padding: 0 1; background: $panel; }"

    def __init__(self, can_act: Callable[[str], bool] = lambda _: True) -> None:
        super().__init__()
        self._can_act = can_act
        self._drawn: list[_Hint] = []
        self.leading_ids: tuple[str, ...] = ()  # listed first; otherwise a subclass's keys would come last

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Text:
        palette = palette_of(self.app)
        self._drawn = self._hints_that_fit()
        line = Text(no_wrap=True)
        for hint in self._drawn:
            line.append(hint.label, palette.accent + palette.strong)
            line.append(f" {hint.words}" + " " * _GAP)
        return line

    def _hints_that_fit(self) -> list[_Hint]:
        by_action: dict[str, _Hint] = {}  # an action with several keys shows its first
        help_hints: list[_Hint] = []
        bindings = self.screen.active_bindings.values()
        for active in sorted(bindings, key=lambda active: active.binding.id not in self.leading_ids):
            binding = active.binding
            if not (binding.show and active.enabled and self._can_act(binding.id or "")):
                continue
            if active.node is not self.app:
                by_action.setdefault(binding.action, self._hint(binding))
            elif binding.action == "help" and not help_hints:
                help_hints.append(self._hint(binding))
        room = self.size.width + _GAP - sum(hint.width for hint in help_hints)
        fitting = []
        for hint in by_action.values():
            if hint.width <= room:
                fitting.append(hint)
                room -= hint.width
        return fitting + help_hints

    def _hint(self, binding: Binding) -> _Hint:
        return _Hint(binding.key, self.app.get_key_display(binding), binding.description.lower())

    def on_click(self, event: events.Click) -> None:
        end = 0
        for hint in self._drawn:
            end += hint.width
            if event.x < end:
                self.app.simulate_key(hint.key)
                return
