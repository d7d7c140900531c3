"""Restoring leaks, and undoing that. Each is shown first, and confirmed on another key."""

from functools import partial

from textual.widget import Widget

from boundtui.session.backup import Backup, last_backup, undo
from boundtui.session.in_bounds import in_bounds_branch
from boundtui.session.restore import restore
from boundtui.text import count, visible
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.tui.screens.review.choosing import age
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.restore_screen import RestoreDecision, RestoreScreen
from boundtui.tui.widgets.dialogs import Confirm
from boundtui.verdict.review import Change, Review


class Restorer:
    """Previews a restore or an undo, carries it out once it is confirmed, and has the result judged."""

    def __init__(self, node: Widget, live: LiveReview, jobs: Jobs) -> None:
        self._node = node
        self._live = live
        self._jobs = jobs

    def offer_restore(self, open_change: Change | None) -> None:
        """Preview restoring the open change if it is a leak, and otherwise every leak."""
        review = self._live.current
        if review is None:
            say(self._node, "Nothing is restored without a current verdict.")
        elif not review.unsigned_leaks:
            say(self._node, "There are no leaks to restore.")
        else:
            chosen = [open_change] if open_change and open_change.is_unsigned_leak else []
            self._node.app.push_screen(RestoreScreen(review, chosen), partial(self._carry_out, review))

    def offer_unneeded(self, checks: ChecksModel) -> None:
        """Preview restoring every leak that no check needs."""
        review = self._live.current
        if review is None or not review.unsigned_leaks:
            self.offer_restore(None)  # which says why not
        elif leaks := checks.unneeded_leaks:
            self._node.app.push_screen(RestoreScreen(review, leaks, "Unneeded"), partial(self._carry_out, review))
        elif checks.verification and checks.verification.checks:
            say(self._node, "The checks showed no leak that can go. A test that proves the change is spared.")
        else:
            say(
                self._node,
                f"Run the checks first, with {key_label(self._node, 'review.checks')}: they show what is needed.",
            )

    def offer_undo(self) -> None:
        self._jobs.start(partial(last_backup, self._live.repo), self._confirm_undo)

    def _carry_out(self, review: Review, decision: RestoreDecision) -> None:
        if decision == "branch":
            self._jobs.start(partial(in_bounds_branch, review), self._branched)
        elif decision:
            self._jobs.start(partial(restore, decision), self._restored)

    def _branched(self, name: str) -> None:
        message = f"Made the branch {name}, with only the in-bounds changes. Nothing else was touched."
        say(self._node, message, seconds=15)

    def _restored(self, backup: Backup) -> None:
        undo_key = key_label(self._node, "review.undo")
        self._files_changed(f"Restored {count(len(backup.paths), 'file')}. Press {undo_key} to undo.")

    def _confirm_undo(self, backup: Backup | None) -> None:
        if backup is None:
            say(self._node, "There is no restore to undo.")
        elif self._node.screen.is_active:
            self._node.app.push_screen(Confirm("Undo the restore", _undo_question(backup)), partial(self._undo, backup))

    def _undo(self, backup: Backup, confirmed: bool | None) -> None:
        if confirmed:
            work = partial(undo, self._live.repo, backup)
            self._jobs.start(work, lambda _: self._files_changed("The restore is undone."))

    def _files_changed(self, message: str) -> None:
        say(self._node, message, seconds=8)
        self._live.judge_again(stale=True, expected=True)


def _undo_question(backup: Backup) -> str:
    elapsed = age(int(backup.time))
    when = "just now" if elapsed == "now" else f"{elapsed} ago"
    paths = "\n".join(map(visible, backup.paths))
    return f"Bring back the change to {count(len(backup.paths), 'file')}, restored {when}?\n\n{paths}"
