"""Asking for a line of text."""

from collections.abc import Callable

from textual.widget import Widget


def prompt(
    node: Widget,
    label: str,
    text: str,
    done: Callable[[str | None], object],
    typed: Callable[[str], object] | None = None,
) -> None:
    """Open a `Prompt` on the screen. Its `done` is called even if the app quits, when widgets must be left alone."""
    from boundtui.tui.widgets.prompt import Prompt  # Textual's Input is not needed for the first frame

    node.screen.mount(Prompt(label, text, done, typed))
