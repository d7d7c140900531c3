"""Opening the app. Textual takes as long to import as a verdict takes, so a second process judges meanwhile."""

import gc
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from boundtui.repo.git import Repo
from boundtui.tui.common.processes import in_another_process
from boundtui.tui.common.threads import WorkThread
from boundtui.tui.opening import read_opening
from boundtui.verdict.request import Request

if TYPE_CHECKING:
    from boundtui.github.client import GitHub
    from boundtui.github.pulls import PullRequest
    from boundtui.session.declare_flags import BranchFlags, DeclareFlags
    from boundtui.tui.app import BoundApp, Route
    from boundtui.tui.screens.split.saving import Splittable


def open_review(root: Path, request: Request, *, bare: bool = False) -> int:
    """Open Review. With `bare`, Declare opens instead when there is nothing to review."""
    _switch_threads_sooner()
    judging = WorkThread(partial(in_another_process, partial(read_opening, root, request)), droppable=True)
    judging.start()
    from boundtui.tui import routes

    run_app(root, partial(routes.review, root=root, request=request, judged=judging.future, bare=bare))
    return 0


def open_declare(repo: Repo, given_sets: str | None, flags: "DeclareFlags", signing: "BranchFlags") -> int:
    """Open Declare. Returns 1 if nothing was sealed, so that `boundtui declare && agent` starts no unbound agent.

    With --branch, it returns 1 if that branch was not made.
    """
    from boundtui.tui import routes

    app = run_app(repo.root, partial(routes.declare, repo=repo, given=given_sets, flags=flags, signing=signing))
    return 0 if app.sealed or signing.branch in app.signed_branches else 1


def open_queue(repo: Repo, request: Request, pattern: str) -> int:
    """Open the queue of the branches that match `pattern`."""
    from boundtui.tui import routes

    run_app(repo.root, partial(routes.queue, repo=repo, request=request, pattern=pattern))
    return 0


def open_pulls(repo: Repo, request: Request, github: "GitHub", pulls: "list[PullRequest]", *, as_queue: bool) -> int:
    """Open pull requests that have been fetched: their queue, or Review on the only one."""
    from boundtui.tui import routes

    if as_queue:
        run_app(repo.root, partial(routes.pull_queue, repo=repo, request=request, github=github, pulls=pulls))
    else:
        run_app(repo.root, partial(routes.pull_review, repo=repo, request=request, github=github, pull=pulls[0]))
    return 0


def open_tickets(repo: Repo) -> int:
    from boundtui.tui import routes

    run_app(repo.root, partial(routes.tickets, repo=repo))
    return 0


def open_split(repo: Repo, load: "Callable[[], Splittable]") -> int:
    """Open Split. If there can be no proposal at all, its error is raised, as it is without the screen."""
    from boundtui.tui.screens.split.screen import SplitScreen

    screen = SplitScreen(load)
    run_app(repo.root, lambda app: app.push_screen_wait(screen))
    if screen.refusal:
        raise screen.refusal
    return 0


def _switch_threads_sooner() -> None:
    # By default each git command, and each frame drawn beside a job, waits 5 ms to get the interpreter back.
    sys.setswitchinterval(0.001)


def _keep_collections_short() -> None:
    # A collection stalls a frame. These never look at the modules again, and come before much has piled up.
    gc.freeze()
    gc.set_threshold(20_000)


def run_app(root: Path, route: "Route") -> "BoundApp":
    """Run the app until it ends. An exception that ended it is raised here, once the terminal is back as it was."""
    from boundtui.tui.app import BoundApp

    _switch_threads_sooner()
    _keep_collections_short()
    app = BoundApp(root, route)
    app.run()
    for line in app.exit_messages:
        print(line, file=sys.stderr)
    if app.failure:
        raise app.failure
    if app.return_code:
        raise RuntimeError(f"the app ended with code {app.return_code}")
    return app
