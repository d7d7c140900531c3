"""`boundtui split` on a terminal."""

from collections.abc import Callable

from boundtui.repo.git import Repo
from boundtui.tui.launch import run_app
from boundtui.tui.screens.split.saving import Job
from boundtui.tui.screens.split.screen import SplitScreen


def open_split(repo: Repo, load: Callable[[], Job]) -> int:
    """A ticket or a change that could not be split at all is exit 2, as it is with no screen."""
    screen = SplitScreen(load)
    run_app(repo, lambda app: app.push_screen_wait(screen))
    if screen.refusal:
        raise screen.refusal
    return 0
