"""Which screen follows which. A screen is imported only when it is about to open."""

import asyncio
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING

from boundtui.repo.git import Repo
from boundtui.sets.location import ChooseSets
from boundtui.storage.locations import worktree_folder
from boundtui.tui.app import BoundApp
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.session.declare import DeclareFlags


async def review(
    app: BoundApp, repo: Repo, request: Request, judged: Future[Review] | None = None, *, bare: bool = False
) -> None:
    from boundtui.tui.screens.review.screen import ReviewScreen

    try:
        found = await (asyncio.wrap_future(judged) if judged else asyncio.to_thread(judge, repo, request))
    except ChooseSets as several:
        from boundtui.tui.screens.review.choosing import ticket_picker

        if path := await app.push_screen_wait(ticket_picker(several.choices)):
            await review(app, repo, replace(request, sets=str(repo.root / path)), bare=bare)
        return
    nothing = found.basis.mode == "none" or not (found.changes or found.findings)
    if nothing and request == Request() and (waiting := await asyncio.to_thread(_last_run, found)):
        await review(app, repo, waiting)
    elif bare and nothing:
        await declare(app, repo, request.sets)
    else:
        await app.push_screen_wait(ReviewScreen(repo, request, found))


def _last_run(found: Review) -> Request | None:
    if not (worktree_folder(found.repo.root) / "runs").is_dir():  # so that most starts never import the harness
        return None
    from boundtui.run.records import waiting_request

    return waiting_request(found)


async def declare(app: BoundApp, repo: Repo, given: str | None = None, flags: "DeclareFlags | None" = None) -> None:
    from boundtui.tui.screens.declare.flow import declare_sets

    if await declare_sets(app, repo, given, flags) == "review":
        await review(app, repo, Request())


async def queue(app: BoundApp, repo: Repo, request: Request, pattern: str) -> None:
    from boundtui.session.queue import matching_branches
    from boundtui.tui.screens.queue.screen import QueueScreen

    branches = await asyncio.to_thread(matching_branches, repo, pattern, request)
    await app.push_screen_wait(QueueScreen(repo, request, pattern, branches))
