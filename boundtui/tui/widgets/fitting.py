"""Widgets whose height follows their content."""

from typing import Self

from textual import widgets
from textual.geometry import Region
from textual.widget import Widget

from boundtui.tui.common.compat import forget_cached_size


class Fitting(Widget):
    """A widget that is measured again each time that it asks for a layout."""

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        # While one request for a layout is pending, Textual 8.2 does not count the next. If the screen was laid out
        # between the two, the size that it cached then would stay, and cut the new content off.
        if layout:
            forget_cached_size(self)
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)


class Static(widgets.Static, Fitting):
    """Textual's Static, as a `Fitting`. The bases are in this order because styles come from the first alone."""
