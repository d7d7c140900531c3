"""Every use of a private member of Textual. Check each one before raising the pin in pyproject.toml."""

from collections.abc import Mapping
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.keys import _character_to_key
from textual.widget import Widget
from textual.worker import WorkerFailed


def is_open(node: DOMNode) -> bool:
    """Whether a screen or widget is mounted and not being taken down, so that it is safe to update."""
    return node.is_attached and node.is_running and not node._pruning


def keymap_of(app: App[Any]) -> Mapping[str, str]:
    """The keys that the user has remapped, by binding id."""
    return app._keymap


def key_name_of(character: str) -> str:
    """The name of the key that types a character, such as "right_square_bracket"."""
    return _character_to_key(character)


def forget_cached_size(widget: Widget) -> None:
    """Make the next layout measure the widget again."""
    widget._layout_updates += 1


def start_in_theme(app: App[Any], name: str) -> None:
    """Set the theme of an app that has not read its styles yet. Textual would parse them all twice more."""
    waiting = list(app._next_callbacks)
    app.theme = name
    app._next_callbacks[:] = waiting
    app.stylesheet.set_variables(app.get_css_variables())


class QuietApp(App[None]):
    """An app that keeps the exception that ended it in `failure`, for the command line to report.

    Textual would print a traceback with local values, which may hold a secret.
    """

    failure: BaseException | None = None

    def _handle_exception(self, error: Exception) -> None:
        if self.failure is None:
            self.failure = error.error if isinstance(error, WorkerFailed) else error
        super()._handle_exception(error)
        self._exit_renderables.clear()
