"""The demo in the app: Review, with one more key, which goes from one story to the next."""

from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from boundtui.repo.git import Repo
from boundtui.tui.app import BoundApp
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.messages import say
from boundtui.tui.launch import run_app
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.verdict.request import Request


class DemoScreen(ReviewScreen):
    """One story under review. It closes to make way for the other."""

    CSS_PATH = "screens/review/review.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind(
            "demo.other_story",
            "ctrl+n",
            "dismiss",
            "Other story",
            "Switch between cheat and sign-off",
            show=True,
        )
    ]

    def __init__(self, repo: Repo, other_story: str) -> None:
        super().__init__(repo, Request())
        self._other_story = other_story

    def on_mount(self) -> None:
        say(self, f"Press {key_label(self, 'demo.other_story')} for {self._other_story}.", seconds=6)


def open_demo(cheat: Repo, signed_off: Repo) -> None:
    run_app(cheat.root, partial(show_in_turn, cheat=cheat, signed_off=signed_off))


async def show_in_turn(app: BoundApp, cheat: Repo, signed_off: Repo) -> None:
    """It ends only when the user quits."""
    while True:
        await app.push_screen_wait(DemoScreen(cheat, "a rightful test edit, signed off"))
        await app.push_screen_wait(DemoScreen(signed_off, "the cheat"))
