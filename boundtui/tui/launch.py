"""Opening the app. Textual takes as long to import as git takes to answer, so git is started first."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from boundtui.repo.git import Repo

if TYPE_CHECKING:
    from boundtui.session.declare import DeclareFlags
    from boundtui.tui.app import BoundApp, Route
    from boundtui.verdict.request import Request

T = TypeVar("T")


def open_review(repo: Repo, request: "Request", *, bare: bool = False) -> int:
    """With `bare`, Declare opens instead when there is nothing to review."""
    _tune_interpreter()
    from boundtui.verdict.judge import judge

    judged = in_background(partial(judge, repo, request))
    from boundtui.tui import routes

    run_app(repo, partial(routes.review, repo=repo, request=request, judged=judged, bare=bare))
    return 0


def open_declare(repo: Repo, given_sets: str | None, flags: "DeclareFlags") -> int:
    """1 when nothing was sealed, so that `boundtui declare && agent` never starts an unbound agent."""
    from boundtui.tui import routes

    return 0 if run_app(repo, partial(routes.declare, repo=repo, given=given_sets, flags=flags)).sealed else 1


def open_queue(repo: Repo, request: "Request", pattern: str) -> int:
    from boundtui.tui import routes

    run_app(repo, partial(routes.queue, repo=repo, request=request, pattern=pattern))
    return 0


def _tune_interpreter() -> None:
    # Each git command, and each frame drawn beside a worker, by default waits 5 ms to get the interpreter back.
    sys.setswitchinterval(0.001)


def in_background(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again where the result is read
            future.set_exception(error)

    threading.Thread(target=run).start()
    return future


def run_app(repo: Repo, route: "Route") -> "BoundApp":
    """Whatever ended the app is raised here, once the terminal is back as it was."""
    from boundtui.tui.app import BoundApp

    _tune_interpreter()
    app = BoundApp(repo.root, route)
    app.run()
    if app.parting:
        print(*app.parting, sep="\n", file=sys.stderr)
    if app.failure or app.return_code:
        raise app.failure or RuntimeError(f"the app ended with code {app.return_code}")
    return app
