"""The words in a pane's border."""

from rich.text import Text
from textual.widget import Widget


class BorderLabels:
    """Sets a pane's title and subtitle only when they change, since setting either redraws the whole pane."""

    def __init__(self, pane: Widget) -> None:
        self._pane = pane
        self._title = Text()
        self._subtitle = Text()

    def show(self, title: Text, subtitle: Text) -> None:
        if title != self._title:
            self._pane.border_title = self._title = title
        if subtitle != self._subtitle:
            self._pane.border_subtitle = self._subtitle = subtitle
