"""`boundtui split` on a terminal."""

from collections.abc import Callable

from boundtui.repo.git import Repo
from boundtui.tui.launch import run_app
from boundtui.tui.screens.split.saving import Splittable
from boundtui.tui.screens.split.screen import SplitScreen


def open_split(repo: Repo, load: Callable[[], Splittable]) -> int:
    """Open Split. If there can be no proposal at all, its error is raised, as it is without the screen."""
    screen = SplitScreen(load)
    run_app(repo, lambda app: app.push_screen_wait(screen))
    if screen.refusal:
        raise screen.refusal
    return 0
