"""The one way to show the user a passing message or an error. The text is sanitised, and never read as markup.

From any screen or widget:

    say(self, "Nothing to undo.")
    show_error(self, error)
"""

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from boundtui.errors import BoundError
from boundtui.text import visible_lines


def say(
    node: DOMNode, text: str, severity: SeverityLevel = "information", seconds: float = 4, *, replace: bool = True
) -> None:
    """Show a message in the corner, in place of those already there unless `replace` is off."""
    if replace:
        node.app.clear_notifications()
    node.app.notify(visible_lines(text), severity=severity, markup=False, timeout=seconds)


def show_error(node: DOMNode, error: BoundError) -> None:
    """Show an error and its remedy, for long enough to read both."""
    say(node, str(error), "error", seconds=12)
