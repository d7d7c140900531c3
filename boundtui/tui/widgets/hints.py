"""The bottom line: the keys worth knowing, as they are mapped, or a line to type in."""

from typing import Any

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget

from boundtui.tui.common.palette import palette_of


def key_for(screen: Screen[Any], action: str) -> str:
    """The key that does an action, as the user has mapped it."""
    bindings = (active.binding for active in screen.active_bindings.values())
    return next((screen.app.get_key_display(binding) for binding in bindings if binding.action == action), "")


class Hints(Widget):
    """As many of the screen's shown bindings as fit, then help. Lighter than Footer, which mounts a widget a key."""

    DEFAULT_CSS = "Hints { dock: bottom; height: 1; padding: 0 1; background: $panel; }"

    def __init__(self) -> None:
        super().__init__()
        self._ends: list[tuple[int, str]] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Text:
        palette = palette_of(self.app)
        shown: dict[tuple[bool, str], Binding] = {}
        for node, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and (node is not self.app or binding.action == "help"):
                shown.setdefault((node is self.app, binding.action), binding)
        hints = [
            (last, binding.key, self.app.get_key_display(binding), binding.description.lower())
            for (last, _), binding in sorted(shown.items(), key=lambda pair: pair[0][0])
        ]
        room = self.size.width + 2 - sum(len(key) + len(words) + 3 for last, _, key, words in hints if last)
        line = Text(no_wrap=True)
        self._ends = []
        for last, name, key, words in hints:
            if last or len(line) + len(key) + len(words) + 3 <= room:
                line.append(key, palette.accent + palette.strong).append(f" {words}  ")
                self._ends.append((len(line), name))
        return line

    def on_click(self, event: events.Click) -> None:
        if key := next((key for end, key in self._ends if event.x < end), None):
            self.app.simulate_key(key)
