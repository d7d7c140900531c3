"""Approving a change, sending it back or rejecting it."""

from functools import partial

from textual.widget import Widget

from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.decision_dialog import DecisionAnswer, DecisionDialog
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.verdict.review import Review


class Decider:
    """Asks for the decision, and records it for the change that was on the screen when it asked."""

    def __init__(self, node: Widget, live: LiveReview, notebook: Notebook) -> None:
        self._node = node
        self._live = live
        self._notebook = notebook
        self._draft = ""  # kept after a cancel, so that it is not typed twice

    def ask(self) -> None:
        review = self._live.current
        standing = self._notebook.standing
        if review is None:
            say(self._node, "Nothing is decided without a current verdict.")
        elif not review.work and not standing.decision:
            say(self._node, "There is no change to decide on.")
        else:
            message = self._draft or (standing.decision.message if standing.decision else "")
            self._node.app.clear_notifications()
            self._node.app.push_screen(DecisionDialog(review, standing, message), partial(self._answered, review))

    def _answered(self, review: Review, answer: DecisionAnswer | None) -> None:
        if answer is None:
            return
        self._draft = "" if answer.kind else answer.message
        if answer.confirmed:
            self._notebook.decide(review, answer.kind, answer.message)
        if answer.kind == "sent_back":
            say(self._node, f"{key_label(self._node, 'review.feedback')} copies the prompt for the agent's next round.")
