"""The app as the command line opens it, under a pilot."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial

from boundtui.tui import routes, settings
from boundtui.tui.app import BoundApp
from boundtui.verdict.request import Request
from tests.tui.screens.review.driving import Driver


def configure(data):
    """Write the user's config file."""
    file = settings.config_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data.encode() if isinstance(data, str) else data)
    return file


class Routed(Driver):
    async def settle(self):
        """Between two screens the route is at work, and only the app's own is showing."""
        async with asyncio.timeout(60):
            await super().settle()
            while self.app.return_code is None and not self._drawn:
                await asyncio.sleep(0.01)
                await super().settle()
        self.screen = self.app.screen if self.app.screen_stack else None

    @property
    def _drawn(self):
        return len(self.app.screen_stack) > 1 and self.app.screen.is_mounted and self.text.strip()

    async def find(self, letters):
        await self.press("slash")
        await self.enter(letters)

    @property
    def words(self):
        """The text, without the line breaks and borders that wrapping puts in a sentence."""
        return " ".join(self.text.replace("│", " ").split())


@asynccontextmanager
async def opening(repo, route, size=(120, 36), **arguments):
    place = {"root": repo.root} if route is routes.review else {"repo": repo}
    app = BoundApp(repo.root, partial(route, **place, **arguments))
    async with app.run_test(size=size) as pilot:
        driver = Routed(app, pilot, None)
        await driver.settle()
        yield driver


def declaring(scratch, size=(120, 36), **arguments):
    return opening(scratch.repo, routes.declare, size, **arguments)


def bare(scratch):
    return opening(scratch.repo, routes.review, request=Request(), bare=True)
