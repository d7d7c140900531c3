"""Review: the verdict, the changes worst first, and the diff.

The screen is built in layers, each with one job: Judged, Panes, Reading, Noting, and here the keys that reach outside.
"""

import os
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.sets.location import ChooseSets
from boundtui.text import count, visible
from boundtui.tui.screens.checks.checking import Checking
from boundtui.tui.screens.review import bindings
from boundtui.tui.screens.review.callers import Callers
from boundtui.tui.screens.review.noting import Noting
from boundtui.tui.widgets.hints import key_for
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.session.backup import Backup
    from boundtui.tui.screens.review.restoring import Decision
    from boundtui.tui.screens.review.whole_tree import WholeTree


class ReviewScreen(Noting):
    """It judges by itself; given a `review`, it draws that in its first frame. It closes with the last review."""

    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "#files"
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "tall")]  # noqa: RUF012 - Textual's own attribute
    BINDINGS: ClassVar[list[BindingType]] = bindings.BINDINGS

    def __init__(self, repo: Repo, request: Request, review: Review | None = None) -> None:
        super().__init__(repo, request, review)
        self.whole_tree: WholeTree | None = None
        self._base_offered = False
        self.listeners.append(self._offer_base)
        Callers(self)
        self.checking = Checking(self)

    def on_unmount(self) -> None:
        self.checking.stop()

    def action_checks(self) -> None:
        self.checking.open()

    def action_details(self) -> None:
        from boundtui.tui.screens.review.details import Details

        if self.review and not self.banner.error:
            self.app.push_screen(Details(self.review))
        else:
            self.say("There is no verdict to explain yet.")

    def action_parts(self) -> None:
        from boundtui.split.change import change_under_review
        from boundtui.tui.screens.split.screen import SplitScreen

        if self.review and self.review.changes:
            self.app.push_screen(SplitScreen(partial(change_under_review, self.review)))
        else:
            self.say("There is no change to split.")

    def action_judge(self) -> None:
        self.judge_again(stale=True)

    async def action_tree(self) -> None:
        from boundtui.tui.screens.review.whole_tree import WholeTree

        if self.review is None:
            self.say("The tree comes with the verdict.")
            return
        if self.whole_tree is None:
            self.whole_tree = WholeTree(self)
            await self.query_one("#panes").mount(self.whole_tree, before=self.view)
        self.left_pane = self.whole_tree if self.left_pane is self.files else self.files
        self.set_class(self.left_pane is self.whole_tree, "tree")
        self.remove_class("zoomed")
        self.set_focus(self.left_pane)
        if self.left_pane is self.whole_tree:
            self.whole_tree.update(self.review)
        else:
            self.relist()

    def follow(self, path: str) -> None:
        super().follow(path)
        if self.whole_tree and self.left_pane is self.whole_tree:
            self.whole_tree.reveal(path)

    def _offer_base(self, review: Review) -> None:
        if review.basis.mode == "none" and not review.changes and not self._base_offered:
            self._base_offered = True
            self.action_base("No session is sealed here and nothing is uncommitted. What should count as the start?")

    def action_base(self, why: str = "") -> None:
        from boundtui.tui.dialogs import Choice, Picker
        from boundtui.tui.screens.review.choosing import base_choices

        def offer(choices: list[Choice]) -> None:
            if self.is_active:
                self.app.push_screen(Picker("Compare with", choices, why=why, free="any revision"), chosen)

        def chosen(base: str | None) -> None:
            if base is not None:
                self.touched = False
                self.judge_anew(replace(self.request, base=base or None))

        self.aside(partial(base_choices, self.repo, self.request), offer)

    def judging_failed(self, error: BoundError) -> None:
        from boundtui.tui.screens.review.choosing import ticket_picker

        def chosen(path: str | None) -> None:
            if path:
                self.judge_anew(replace(self.request, sets=str(self.repo.root / path)))

        if isinstance(error, ChooseSets):
            self.app.push_screen(ticket_picker(error.choices), chosen)

    def action_edit(self) -> None:
        from boundtui.tui.common.external import editor_command

        if self.review is None or self.item is None:
            self.say("Open a file to edit it.")
            return
        basis, file, place = self.review.basis, self.repo.root / self.item.path, self.view.place
        if basis.head and basis.head_name not in ("HEAD", basis.branch):
            self.say(f"{basis.head_name} is not checked out, so its files are not on disk.")
        elif os.path.islink(file) or not os.path.isfile(file):
            self.say("There is no plain file of that name on disk.")
        else:
            try:
                command = editor_command(file, self.view.diff.order(place)[0] + 1 if place else 1)
                with nullcontext() if self.app.is_headless else self.app.suspend():
                    failure = _run_editor(command)
            except BoundError as error:
                self.complain(error)
                return
            if failure:
                self.say(failure, "warning")
            self.judge_again(stale=not basis.head)

    def action_restore(self) -> None:
        from boundtui.tui.screens.review.restoring import RestoreScreen

        review, change = self.review, self.changes.get(self.item.path) if self.item else None
        if review is None or self.banner.stale or self.banner.error:
            self.say("Nothing is restored without a current verdict.")
        elif not review.leaks:
            self.say("There are no leaks to restore.")
        else:
            preview = RestoreScreen(review, change if change and change.leak else None)
            self.app.push_screen(preview, partial(self._decided, review))

    def _decided(self, review: Review, decision: "Decision") -> None:
        from boundtui.session.restore import in_bounds_branch, restore

        def branched(name: str) -> None:
            self.say(f"Made the branch {name}, with only the in-bounds changes. Nothing else was touched.", seconds=15)

        def restored(backup: "Backup") -> None:
            self._files_moved(f"Restored {count(len(backup.paths), 'file')}. Press {key_for(self, 'undo')} to undo.")

        if decision == "branch":
            self.aside(partial(in_bounds_branch, review), branched)
        elif decision:
            self.aside(partial(restore, decision), restored)

    def action_undo(self) -> None:
        from boundtui.session.backup import last_backup, undo
        from boundtui.tui.screens.review.choosing import age
        from boundtui.tui.screens.review.restoring import Confirm

        def offer(backup: "Backup | None") -> None:
            if backup is None:
                self.say("There is no restore to undo.")
            elif self.is_active:
                when = "just now" if age(int(backup.time)) == "now" else f"{age(int(backup.time))} ago"
                text = f"Bring back the change to {count(len(backup.paths), 'file')}, restored {when}?\n\n"
                listing = "\n".join(map(visible, backup.paths))
                self.app.push_screen(Confirm("Undo the restore", text + listing), partial(confirmed, backup))

        def confirmed(backup: "Backup", yes: bool | None) -> None:
            if yes:
                self.aside(partial(undo, self.repo, backup), lambda _: self._files_moved("The restore is undone."))

        self.aside(partial(last_backup, self.repo), offer)

    def _files_moved(self, message: str) -> None:
        self.say(message, seconds=8)
        self.judge_again(stale=True, expected=True)


def _run_editor(command: list[str]) -> str:
    """What went wrong, if anything. It must not raise while the terminal is lent out."""
    try:
        code = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"The editor did not start: {error}."
    return f"The editor ended with exit code {code}." if code else ""
