"""The change's subject and commits."""

from collections.abc import Callable
from functools import partial

from boundtui.repo.commits import Commit
from boundtui.tui.common.jobs import Jobs
from boundtui.verdict.review import Review


class ChangeClaim:
    """Read in the background. A pull request's `title` and `description` may be set, and then come first."""

    def __init__(self, jobs: Jobs) -> None:
        self.title = ""
        self.description = ""
        self.commits: list[Commit] = []
        self.on_change: list[Callable[[], object]] = []
        self._jobs = jobs
        self._first_subject = ""
        self._read_for: object = None

    def subjects(self, review: Review) -> list[str]:
        """What the change is about, the most telling first. Later commits tend to be fixes, so only the first counts.

        A signed ticket's goal leads, since the agent could have chosen another ticket than the one expected.
        """
        claimed = self.title or self._first_subject
        subjects = [review.short_goal, claimed] if review.signed_ticket else [claimed, review.short_goal]
        return list(dict.fromkeys(filter(None, subjects))) or [""]

    def use_review(self, review: Review) -> None:
        if review.contents is not self._read_for:  # each judgement has its own, which its findings do not replace
            self._read_for = review.contents
            self._jobs.start(partial(_read, review), self._show, kind="commits", newest_only=True, droppable=True)

    def _show(self, read: tuple[list[Commit], str]) -> None:
        self.commits, self._first_subject = read
        for callback in self.on_change:
            callback()


def _read(review: Review) -> tuple[list[Commit], str]:
    from boundtui.session.commits import commits_of, commits_of_work  # the first frame does without it

    commits = commits_of(review)
    return commits, next((commit.subject for commit in commits_of_work(review, commits)), "")
