"""Keys that arrive together are handled one after another.

Textual sends each key to whatever has the focus when it arrives. From a quick hand or a slow link, the letters meant
for a dialog would reach the screen under it as commands, because the key that opens the dialog is still on its way.
"""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode

_ROUNDS = 2  # one for the key, and one for the messages that its action posts
_LONGEST_WAIT = 0.25  # seconds; a widget that is closing may never answer


class TypeAhead:
    """Holds each key back until the one before it has been handled."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._held: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._settling: asyncio.Task[None] | None = None

    def holds(self, event: events.Event) -> bool:
        """Whether this input must wait. It is posted to the app again when its turn comes."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            return False
        if event is not self._released and self._settling:
            self._held.append(event)
            return True
        self._settling = asyncio.create_task(self._settle())
        return False

    async def _settle(self) -> None:
        """Wait until the last key has been handled, then release the next."""
        for _ in range(_ROUNDS):
            for node in self._path_of_a_key():
                await _drain(node)
        if self._held:
            self._released = self._held.popleft()
            self._app.post_message(self._released)
        else:
            self._settling = None

    def _path_of_a_key(self) -> list[DOMNode]:
        """The app, which forwards a key, and then everything from the focus back up to the app."""
        app = self._app
        if not app.screen_stack:
            return [app]
        return [app, *(app.focused or app.screen).ancestors_with_self]


async def _drain(node: DOMNode) -> None:
    """Wait until a node has handled the messages that are in its queue now."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), _LONGEST_WAIT)
