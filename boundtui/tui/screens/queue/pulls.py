"""The queue of open pull requests."""

from collections.abc import Sequence
from dataclasses import replace

from boundtui.github.client import GitHub
from boundtui.github.draft import keys_of
from boundtui.github.posted import posted_keys
from boundtui.github.pulls import PullRequest, fetch_open_pulls
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch
from boundtui.session.queue.rows import QueueRow
from boundtui.tui.screens.queue.pull_review import PullReviewScreen
from boundtui.tui.screens.queue.screen import QueueScreen
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.verdict.request import Request


class PullQueueScreen(QueueScreen):
    """It starts with `pulls`, and fetches again on a reload."""

    def __init__(self, repo: Repo, request: Request, github: GitHub, pulls: Sequence[PullRequest]) -> None:
        super().__init__(repo, request, pulls[0].repository if pulls else "", pulls)
        self._github = github
        self.table.name_heading = "#"

    def list_branches(self) -> Sequence[Branch]:
        return fetch_open_pulls(self._repo, self._github)

    def request_of(self, branch: Branch) -> Request:
        assert isinstance(branch, PullRequest)
        return branch.request(self._request)

    def row_of(self, repo: Repo, branch: Branch) -> QueueRow:
        assert isinstance(branch, PullRequest)
        row = super().row_of(repo, branch)
        is_posted = keys_of(row.standing, branch.commit) <= posted_keys(repo, branch.number)
        return replace(row, awaits_post=bool(row.standing.decision) and not is_posted)

    def review_screen(self, branch: Branch, request: Request) -> ReviewScreen:
        assert isinstance(branch, PullRequest)
        return PullReviewScreen(self._repo, request, self._github, branch)
