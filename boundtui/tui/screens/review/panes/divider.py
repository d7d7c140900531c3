"""The two panes, side by side, with a divider that moves."""

from typing import Any
from weakref import WeakKeyDictionary

from textual import events
from textual.app import App
from textual.containers import Horizontal
from textual.widget import Widget

_NARROWEST = 20  # columns, of either pane
_STEP = 6

# So that the next branch of a queue opens as the last was left.
_chosen_widths: "WeakKeyDictionary[App[Any], int]" = WeakKeyDictionary()


class Panes(Horizontal):
    """Its last child is the right pane, and of the others one shows at a time. Drag the borders between them."""

    ALLOW_SELECT = False

    def on_resize(self) -> None:
        self.apply_width()

    def move_divider(self, steps: int) -> None:
        self._choose_width(self._divider + steps * _STEP)

    def apply_width(self) -> None:
        """Give the left panes the width that the user chose, if any."""
        if self.app in _chosen_widths and self.size:
            width = self._within_limits(_chosen_widths[self.app])
            for pane in self.children[:-1]:
                pane.styles.width = pane.styles.min_width = pane.styles.max_width = width

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._divider and event.screen_x - self.region.x in (self._divider - 1, self._divider):
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._choose_width(event.screen_x - self.region.x + 1)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    @property
    def _divider(self) -> int:
        """The first column of the right pane."""
        right: Widget = self.children[-1]
        return right.region.x - self.region.x

    def _choose_width(self, width: int) -> None:
        _chosen_widths[self.app] = self._within_limits(width)
        self.apply_width()

    def _within_limits(self, width: int) -> int:
        return max(_NARROWEST, min(width, self.size.width - _NARROWEST))
