"""Which screen follows which. A screen is imported only when it is about to open."""

import asyncio
import time
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from boundtui.repo.git import Repo
from boundtui.repo.worktree.stat_cache import FIRST_READING, has_been_read
from boundtui.sets.location import ChooseSets
from boundtui.storage.locations import worktree_folder
from boundtui.tui.app import BoundApp
from boundtui.tui.common.jobs import run_in_background
from boundtui.tui.opening import Opening, read_opening
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.github.client import GitHub
    from boundtui.github.pulls import PullRequest
    from boundtui.session.declare_flags import BranchFlags, DeclareFlags

_TICK_SECONDS = 0.5


async def review(
    app: BoundApp, root: Path, request: Request, judged: Future[Opening] | None = None, *, bare: bool = False
) -> None:
    """Judge a change and show it. `judged` is a judgement of `request` that is already under way.

    If there is nothing to review, a run that waits for review is shown instead; or else, with `bare`, Declare.
    """
    from boundtui.tui.screens.review.screen import ReviewScreen

    try:
        opening = await _wait_for_opening(app, root, request, judged)
    except ChooseSets as several:
        from boundtui.tui.screens.review.choosing import ticket_picker

        if path := await app.push_screen_wait(ticket_picker(several.choices, request.head or "")):
            await review(app, root, replace(request, sets=str(root / path)), bare=bare)
        return
    found = opening.review
    nothing_to_review = found.basis.mode == "none" or not (found.changes or found.findings)
    waiting_run = None
    if nothing_to_review and request == Request():
        waiting_run = await run_in_background(partial(_waiting_run, found))
    if waiting_run:
        await review(app, root, waiting_run)
    elif bare and nothing_to_review:
        await declare(app, found.repo, request.sets)
    else:
        await app.push_screen_wait(ReviewScreen(found.repo, request, found, opening.first_sides))


async def _wait_for_opening(app: BoundApp, root: Path, request: Request, judged: Future[Opening] | None) -> Opening:
    began = time.monotonic()

    def show_progress() -> None:
        if request.head is None and not has_been_read(root):
            app.show_waiting(f"{FIRST_READING} {time.monotonic() - began:.0f} s")

    timer = app.set_interval(_TICK_SECONDS, show_progress)
    try:
        if judged:
            return await asyncio.wrap_future(judged)
        return await run_in_background(partial(read_opening, root, request))
    finally:
        timer.stop()


def _waiting_run(found: Review) -> Request | None:
    """The request that shows the last `boundtui run`, if its work waits for review."""
    if not (worktree_folder(found.repo.root) / "runs").is_dir():  # so that most starts never import `run`
        return None
    from boundtui.run.records import unmerged_run_request

    return unmerged_run_request(found)


async def declare(
    app: BoundApp,
    repo: Repo,
    given: str | None = None,
    flags: "DeclareFlags | None" = None,
    signing: "BranchFlags | None" = None,
) -> None:
    """Show Declare, and then Review if the user asks for it. `given` is the path from `--sets`."""
    from boundtui.tui.screens.declare.flow import declare_sets

    if await declare_sets(app, repo, given, flags, signing) == "review":
        await review(app, repo.root, Request())


async def queue(app: BoundApp, repo: Repo, request: Request, pattern: str) -> None:
    """Show the queue. A pattern that matches no branch ends the app with an error."""
    from boundtui.session.queue.branches import matching_branches
    from boundtui.tui.screens.queue.screen import QueueScreen

    branches = await run_in_background(partial(matching_branches, repo, pattern, request))
    await app.push_screen_wait(QueueScreen(repo, request, pattern, branches))


async def pull_queue(app: BoundApp, repo: Repo, request: Request, github: "GitHub", pulls: "list[PullRequest]") -> None:
    from boundtui.tui.screens.queue.pulls import PullQueueScreen

    await app.push_screen_wait(PullQueueScreen(repo, request, github, pulls))


async def pull_review(app: BoundApp, repo: Repo, request: Request, github: "GitHub", pull: "PullRequest") -> None:
    """Show one pull request. Where the base holds several tickets, the reviewer first picks or confirms one."""
    from boundtui.session.queue.branches import judge_branch, pick_ticket
    from boundtui.tui.screens.queue.pull_review import PullReviewScreen
    from boundtui.tui.screens.review.choosing import ticket_picker

    request = pull.request(request)
    judged = await run_in_background(partial(judge_branch, repo, pull, request))
    if judged.choices:
        path = await app.push_screen_wait(ticket_picker(judged.choices, pull.label, judged.picked, or_none=True))
        if path is None:
            return
        await run_in_background(partial(pick_ticket, repo, pull, request, path or None))
        judged = await run_in_background(partial(judge_branch, repo, pull, request))
    if judged.problem:
        raise judged.problem
    if judged.review:
        await app.push_screen_wait(PullReviewScreen(repo, judged.review.request, github, pull))


async def tickets(app: BoundApp, repo: Repo) -> None:
    """Show the tickets, and then Declare if one is opened there."""
    from boundtui.session.declare_flags import DeclareFlags
    from boundtui.tui.screens.tickets.screen import NEW_TICKET, TicketsScreen

    sets_file = await app.push_screen_wait(TicketsScreen(repo))
    if sets_file == NEW_TICKET:
        await declare(app, repo, flags=DeclareFlags(new=True))
    else:
        await declare(app, repo, sets_file)
