"""Signing off the open file, or all that waits for it."""

from functools import partial

from rich.text import Text
from textual.widget import Widget

from boundtui.session.sign_off import SignOffPlan, plan_sign_off, sign_off
from boundtui.signing.keys import needs_terminal
from boundtui.text import visible, visible_lines
from boundtui.tui.app import BoundApp
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say, show_error
from boundtui.tui.common.signing import SIGNING_JOB, start_signing
from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.sign_off_dialog import SignOffAnswer, SignOffDialog
from boundtui.tui.widgets.dialogs import Notice
from boundtui.verdict.review import Change, Review


class SignOffFlow:
    """Plans a sign-off, shows it, signs once that is confirmed, and has the result judged."""

    def __init__(self, node: Widget, live: LiveReview, checks: ChecksModel, jobs: Jobs) -> None:
        self._node = node
        self._live = live
        self._jobs = jobs
        self._checks = checks
        self._reason = ""  # kept after a cancel or a failure, so that it is not typed twice

    def offer_one(self, change: Change | None) -> None:
        if change is None:
            all_key = key_label(self._node, "review.sign_off_all")
            say(self._node, f"Open a leak to sign it off, or press {all_key} for all of them.")
        else:
            self._offer([change.path])

    def offer_all(self) -> None:
        self._offer(None)

    def _offer(self, paths: list[str] | None) -> None:
        review = self._live.current
        if review is None:
            say(self._node, "Nothing is signed without a current verdict.")
        elif not self._jobs.is_running(SIGNING_JOB):
            self._jobs.start(partial(_plan, review, paths), self._show, kind=SIGNING_JOB, droppable=True)

    def _show(self, planned: tuple[SignOffPlan, bool]) -> None:
        plan, prompts = planned
        if self._node.screen.is_active:
            dialog = SignOffDialog(plan, self._evidence(), self._checks.roles, self._reason)
            self._node.app.push_screen(dialog, partial(self._answered, plan, prompts))

    def _evidence(self) -> str:
        verification = self._checks.verification
        return verification.checks[0].sentence if verification and verification.checks else ""

    def _answered(self, plan: SignOffPlan, prompts: bool, answer: SignOffAnswer | None) -> None:
        if answer is None:
            return
        self._reason = answer.reason
        if answer.confirmed:
            say(self._node, "Signing…")
            work = partial(sign_off, plan, answer.reason)
            failed = partial(show_error, self._node)
            start_signing(self._node, self._jobs, work, partial(self._signed, plan), failed, prompts=prompts)

    def _signed(self, plan: SignOffPlan, lines: list[str]) -> None:
        self._reason = ""
        self._live.request = plan.request_afterwards
        self._live.judge_again(stale=True, expected=True)
        app = self._node.app
        if isinstance(app, BoundApp):
            app.exit_messages += map(visible, lines)  # the push can only be run once the app is left
        app.clear_notifications()
        app.push_screen(Notice("Signed off", Text(visible_lines("\n".join(lines)))))


def _plan(review: Review, paths: list[str] | None) -> tuple[SignOffPlan, bool]:
    """The plan, and whether its key will prompt."""
    plan = plan_sign_off(review, paths)
    return plan, needs_terminal(plan.key)
