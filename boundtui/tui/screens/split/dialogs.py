"""The older name of a dialog, for the screens that still import it from here."""

from boundtui.tui.dialogs import Notice

__all__ = ["Notice"]
