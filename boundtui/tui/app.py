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

from boundtui.errors import BoundError
from boundtui.text import some, visible
from boundtui.tui import settings
from boundtui.tui.common.compat import QuietApp
from boundtui.tui.typeahead import TypeAhead
from boundtui.tui.widgets.fitting import Static

Route = Callable[["BoundApp"], Awaitable[object]]

DARK = Theme(
    "boundtui-dark",
    primary="#5b9bf5",
    secondary="#5fd0d8",
    accent="#7db5ff",
    warning="#f5a35c",
    error="#ff7b81",
    success="#6fd08c",
    foreground="#dfe3ea",
    background="#14161b",
    surface="#1e2129",
    panel="#262a33",
    variables={"border-blurred": "#3d434f"},
)
LIGHT = Theme(
    "boundtui-light",
    primary="#0a53b8",
    secondary="#00636e",
    accent="#0a53b8",
    warning="#944600",
    error="#b3172b",
    success="#11672f",
    foreground="#1f2328",
    background="#fbfbfa",
    surface="#eceef1",
    panel="#e3e6ea",
    dark=False,
    variables={"border-blurred": "#b9bfc7"},
)
_SPELLED = {"escape": "esc", "enter": "enter", "pageup": "pgup", "pagedown": "pgdn"}


class BoundApp(QuietApp):
    """`route` shows the screens, and the app ends when it returns. `root` is the repository's."""

    TITLE = "boundtui"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "help", "Help", id="app.help", tooltip="List the keys of this screen"),
        Binding("ctrl+p", "command_palette", "Commands", False, id="app.commands", tooltip="Find a command by name"),
        Binding("ctrl+t", "change_theme", "Theme", False, id="app.theme", tooltip="Pick a theme; it is remembered"),
        Binding("q,ctrl+c", "quit", "Quit", False, id="app.quit", tooltip="Leave boundtui"),
    ]

    def __init__(self, root: Path, route: Route) -> None:
        if not os.environ.get("NO_COLOR"):
            os.environ.pop("NO_COLOR", None)  # an empty one means nothing, but Textual would heed it
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._type_ahead = TypeAhead(self)
        self._route = route
        self.parting: list[str] = []  # for the normal terminal, once the app is gone
        self.sealed = False
        self._complaints: list[BoundError] = []
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        theme, self._keys = None, {}
        try:
            self._keys = settings.load_keys(root)
        except BoundError as error:
            self._complaints.append(BoundError(error.message, f"{error.remedy} The default keys are in use."))
        try:
            theme = settings.remembered_theme()
        except BoundError as error:
            self._complaints.append(error)
        light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        default = "ansi-dark" if self.no_color else LIGHT.name if light else DARK.name
        self.theme = self._kept_theme = theme if theme in self.available_themes and not self.no_color else default

    def compose(self) -> ComposeResult:
        yield Static("Reading the repository…", id="opening")

    def on_mount(self) -> None:
        if self._keys:
            self.set_keymap(self._keys)
            self.set_timer(0.5, lambda: self.run_worker(self._check_ids, thread=True))
        for error in self._complaints:
            self._complain(error)
        self.theme_changed_signal.subscribe(self, self._keep_theme)
        self.run_worker(self._follow_route())

    async def on_event(self, event: events.Event) -> None:
        if self.is_headless or not self._type_ahead.holds(event):  # a pilot does its own waiting
            await super().on_event(event)

    async def _follow_route(self) -> None:
        await self._route(self)
        self.exit()

    def _complain(self, error: BoundError) -> None:
        self.notify(visible(str(error)), severity="warning", markup=False, timeout=15)
        self.parting.append(visible(f"boundtui: {error}"))

    def _check_ids(self) -> None:
        from difflib import get_close_matches

        from boundtui.tui.help import every_binding

        known = every_binding()
        if unknown := sorted(self._keys.keys() - known.keys()):
            near = get_close_matches(unknown[0], known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else "The help lists the ids, from 100 columns up."
            self._complain(settings.config_error(f"no key has the id {some(unknown)}", remedy))

    def _keep_theme(self, theme: Theme) -> None:
        if theme.name != self._kept_theme:
            self._kept_theme = theme.name
            try:
                settings.remember_theme(theme.name)
            except BoundError as error:
                self._complain(error)

    def get_key_display(self, binding: Binding) -> str:
        if binding.key_display or "+" not in binding.key:
            return binding.key_display or _SPELLED.get(binding.key) or super().get_key_display(binding)
        return binding.key

    def action_help(self) -> None:
        from boundtui.tui.help import Help

        self.push_screen(Help(self.screen))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Whatever a key does on this screen, by name."""
        seen = {"app.commands"}
        for node, binding, enabled, _ in screen.active_bindings.values():
            if enabled and binding.id and binding.id not in seen and not binding.id.startswith("move."):
                seen.add(binding.id)
                about = f"{self.get_key_display(binding)}  {binding.tooltip}"
                yield SystemCommand(binding.description, about, partial(self.run_action, binding.action, node))
        if isinstance(screen, ModalScreen):
            yield SystemCommand("Quit", "Leave boundtui", self.action_quit)
