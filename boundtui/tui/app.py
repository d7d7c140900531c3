"""The shell around every screen: theme, keys, help, the command palette, and how it all ends."""

import os
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen, Screen
from textual.theme import Theme
from textual.types import CSSPathType

from boundtui.errors import BoundError
from boundtui.text import visible
from boundtui.tui import settings
from boundtui.tui.common.compat import QuietApp, start_in_theme
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind
from boundtui.tui.common.messages import say
from boundtui.tui.themes import COLOURLESS, DARK, LIGHT, default_theme
from boundtui.tui.typeahead import TypeAhead
from boundtui.tui.widgets.fitting import Static

Route = Callable[["BoundApp"], Awaitable[object]]

_KEY_NAMES = {"escape": "esc", "enter": "enter", "pageup": "pgup", "pagedown": "pgdn"}
_CHECK_IDS_AFTER = 0.5  # seconds: the check imports every screen, which must not delay the first one


class BoundApp(QuietApp):
    """The terminal app. `route` shows the screens, and the app ends when it returns. `root` is the repository root."""

    TITLE = "boundtui"
    # With Review's, since a screen that brings a new file has every style parsed again.
    CSS_PATH: ClassVar[CSSPathType] = ["app.tcss", "screens/review/review.tcss"]
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("app.help", "question_mark", "help", "Help", "List the keys of this screen", show=True),
        bind("app.commands", "ctrl+p", "command_palette", "Commands", "Find a command by name"),
        bind("app.theme", "ctrl+t", "change_theme", "Theme", "Pick a theme; it is remembered"),
        bind("app.quit", "q,ctrl+c", "quit", "Quit", "Leave boundtui"),
    ]

    def __init__(self, root: Path, route: Route) -> None:
        if not os.environ.get("NO_COLOR"):
            os.environ.pop("NO_COLOR", None)  # an empty one means nothing, but Textual would heed it
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.exit_messages: list[str] = []  # lines to print once the app has left the terminal
        self.sealed = False
        self.signed_branches: list[str] = []
        self.animation_level = "none"
        self._route = route
        self._waiting = Static("Reading the repository…", id="opening")
        self._type_ahead = TypeAhead(self)
        self._settings_errors: list[BoundError] = []  # shown once there is a screen
        self._user_keys = self._load_keys(root)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self._last_theme = self._first_theme()
        start_in_theme(self, self._last_theme)

    def _load_keys(self, root: Path) -> dict[str, str]:
        try:
            return settings.load_keys(root)
        except BoundError as error:
            self._settings_errors.append(BoundError(error.message, f"{error.remedy} The default keys are in use."))
            return {}

    def _first_theme(self) -> str:
        remembered = None
        try:
            remembered = settings.remembered_theme()
        except BoundError as error:
            self._settings_errors.append(error)
        if self.no_color:
            return COLOURLESS
        if remembered in self.available_themes:
            return remembered
        return default_theme()

    def compose(self) -> ComposeResult:
        yield self._waiting

    def show_waiting(self, words: str) -> None:
        """Say what the first screen is waiting for."""
        self._waiting.update(words)

    def on_mount(self) -> None:
        if self._user_keys:
            self.set_keymap(self._user_keys)
            self.set_timer(_CHECK_IDS_AFTER, self._check_key_ids)
        for error in self._settings_errors:
            self._warn(error)
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        self.run_worker(self._follow_route())

    async def on_event(self, event: events.Event) -> None:
        if self.is_headless or not self._type_ahead.holds(event):  # a test's pilot does its own waiting
            await super().on_event(event)

    async def _follow_route(self) -> None:
        await self._route(self)
        self.exit()

    def _warn(self, error: BoundError) -> None:
        """Report a problem with the settings, now and again after quitting."""
        say(self, visible(str(error)), "warning", seconds=15, replace=False)
        self.exit_messages.append(visible(f"boundtui: {error}"))

    def _check_key_ids(self) -> None:
        from boundtui.tui.help import every_binding

        def check() -> None:
            settings.require_known_ids(self._user_keys, every_binding())

        Jobs(self).start(check, lambda _: None, self._warn)

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name == self._last_theme:
            return
        self._last_theme = theme.name
        try:
            settings.remember_theme(theme.name)
        except BoundError as error:
            self._warn(error)

    def get_key_display(self, binding: Binding) -> str:
        """A key in words that any terminal can draw: `ctrl+s` and `enter`, where Textual has `^s` and a symbol."""
        if binding.key_display:
            return binding.key_display
        if "+" in binding.key:
            return binding.key
        return _KEY_NAMES.get(binding.key) or super().get_key_display(binding)

    def action_help(self) -> None:
        from boundtui.tui.help import Help

        self.push_screen(Help(self.screen))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The command palette's entries: whatever a key does on this screen, by name."""
        seen = {"app.commands"}
        for active in screen.active_bindings.values():
            binding = active.binding
            if not active.enabled or not binding.id or binding.id in seen or binding.id.startswith("move."):
                continue
            seen.add(binding.id)
            about = f"{self.get_key_display(binding)}  {binding.tooltip}"
            yield SystemCommand(binding.description, about, partial(self.run_action, binding.action, active.node))
        if isinstance(screen, ModalScreen):
            yield SystemCommand("Quit", "Leave boundtui", self.action_quit)
