"""Driving the Review and Queue screens inside the real app."""

from contextlib import asynccontextmanager

from textual.widgets import TextArea

from boundtui.tui.app import BoundApp
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.verdict.request import Request


class Driver:
    def __init__(self, app, pilot, screen):
        self.app, self.pilot, self.screen = app, pilot, screen

    async def settle(self):
        """Until no worker but the app's route is left, twice running: one job often starts the next."""
        quiet = 0
        while quiet < 2:
            await self.pilot.pause(0)
            busy = [worker for worker in self.app.workers if worker.node is not self.app and not worker.is_finished]
            quiet = 0 if busy or self.app.screen._callbacks or self.app.screen._layout_required else quiet + 1
            if busy:
                await self.app.workers.wait_for_complete(busy)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def enter(self, text):
        """Replace what the focused input holds, and submit it."""
        field = self.app.focused
        setattr(field, "text" if isinstance(field, TextArea) else "value", text)
        await self.press("enter")

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        """The text, without the line breaks and borders that wrapping puts in a sentence."""
        return " ".join(self.text.replace("│", " ").split())

    @property
    def said(self):
        return " ".join(note.message for note in self.app._notifications)


@asynccontextmanager
async def driving(root, screen, size=(100, 30)):
    app = BoundApp(root, lambda app: app.push_screen_wait(screen))
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot, screen)
        while len(app.screen_stack) < 2:
            await pilot.pause(0)
        await driver.settle()
        yield driver


def reviewing(scratch, size=(100, 30), **request):
    return driving(scratch.root, ReviewScreen(scratch.repo, Request(**request)), size)
