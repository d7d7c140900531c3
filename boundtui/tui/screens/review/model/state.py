"""The parts of the model, joined."""

from boundtui.repo.git import Repo
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.checks.model import ChecksModel, SetTimer
from boundtui.tui.screens.review.model.callers import CallerSearch
from boundtui.tui.screens.review.model.claim import ChangeClaim
from boundtui.tui.screens.review.model.diff_store import DiffStore
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.moved_code import MovedCode
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.round_view import RoundView
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review


class ReviewModel:
    """Everything that the Review screen knows. Each new review is handed to the parts that a frame needs."""

    def __init__(self, repo: Repo, request: Request, review: Review | None, jobs: Jobs, set_timer: SetTimer) -> None:
        self.live = LiveReview(repo, request, review, jobs)
        self.files = FileSelection()
        self.notebook = Notebook(jobs)
        self.rounds = RoundView(self.files, self.notebook)
        self.claim = ChangeClaim(jobs)
        self.diffs = DiffStore(jobs)
        self.moves = MovedCode(self.files, jobs)
        self.callers = CallerSearch(self.files, jobs, set_timer)
        self.checks = ChecksModel(self.live, jobs, set_timer)
        self.live.on_review.append(self._use_review)
        self.notebook.on_change.append(lambda: self.files.use_dismissed(self.notebook.standing.dismissed))

    def stop(self) -> None:
        """End the work that quitting should not wait for."""
        self.live.stop()
        self.checks.cancel()

    def _use_review(self, review: Review) -> None:
        self.checks.use_review(review)
        self.diffs.use_review(review)
        self.notebook.use_review(review)
        self.callers.use_review(review)
        self.files.use_review(review)  # last, since it opens a file, and drawing that needs the rest
