"""The top line of the Review screen."""

from boundtui.text import count
from boundtui.tui.screens.review.model.state import ReviewModel
from boundtui.tui.widgets.title import TitleBar


class ReviewTitle(TitleBar):
    """The ticket and the subject, then the branch, its commits and the round."""

    def __init__(self, model: ReviewModel) -> None:
        super().__init__("review")
        self._model = model
        model.live.on_status.append(self._update)
        model.claim.on_change.append(self._update)
        model.notebook.on_change.append(self._update)

    def _update(self) -> None:
        model = self._model
        review = model.live.review
        if review is None:
            return
        subject, *others = model.claim.subjects(review)
        ticket = "" if review.ticket in subject else review.ticket
        commits = model.claim.commits
        round_number = model.notebook.standing.round
        in_round = f"round {round_number}" if round_number > 1 else ""
        size = count(len(commits), "commit") if commits else ""
        branch = review.basis.judged_branch or ""
        longest_first = [
            (*others, review.basis.describe(), size, in_round),
            (*others, branch, size, in_round),
            (branch, size, in_round),
            (size, in_round),
            (in_round,),
        ]
        abouts = ["  ".join(filter(None, parts)) for parts in longest_first]
        self.describe(" ".join(filter(None, (ticket, subject))), *abouts)
