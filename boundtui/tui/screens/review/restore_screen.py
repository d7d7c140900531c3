"""The preview of a restore."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from boundtui.errors import BoundError
from boundtui.session.in_bounds import in_bounds_changes
from boundtui.session.restore import RestorePlan, plan_restore
from boundtui.text import count, visible
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.review.model.diffs import FileDiff, failure, notice, read_reverse_diff
from boundtui.tui.widgets.diff.model import LineAnnotation
from boundtui.tui.widgets.diff.view import DiffView
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.listing import Listing, Parts, spread, tail
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.review import Change, Review

RestoreDecision = RestorePlan | Literal["branch"] | None


@dataclass(frozen=True)
class RestoreRow:
    """A leak, or the old end of its rename, and what a restore would do with it."""

    change: Change
    verb: str
    why_not: str = ""  # empty when it would be restored


class RestoreList(Listing[RestoreRow]):
    """The leaks that were asked for, with those that would stay dimmed."""

    def draw(self, item: RestoreRow, width: int, palette: Palette) -> Parts:
        path = tail(visible(item.change.path), width - len(item.verb) - 2)
        verb = (item.verb + " ", palette.warning if item.why_not else palette.accent)
        return spread([(path, palette.muted if item.why_not else None)], [verb], width)


class RestoreScreen(Screen[RestoreDecision]):
    """Previews restoring the `chosen` leaks, or with none, all of them. It changes nothing itself.

    It closes with the plan that was confirmed, with "branch" for an in-bounds branch, or with None.
    """

    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "#files"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("restore.confirm", "y", "confirm", "Restore", "Restore what is listed, keeping a backup", show=True),
        bind("restore.scope", "a", "scope", "All or one", "Switch between this leak and every leak", show=True),
        bind("restore.branch", "b", "branch", "In-bounds branch", "Make a branch without the leaks", show=True),
        bind("restore.cancel", "escape", "dismiss", "Cancel", "Leave everything as it is", show=True),
    ]

    def __init__(self, review: Review, chosen: Sequence[Change], label: str = "This leak") -> None:
        super().__init__()
        self._review = review
        self._chosen = chosen
        self._label = label
        self._every_leak = not chosen
        self._plan: RestorePlan | None = None
        self._jobs = Jobs(self)
        self._explanation = Static(id="explanation")
        self._list = RestoreList(id="files")
        self._diff_view = DiffView(id="diff")

    def compose(self) -> ComposeResult:
        title_bar = TitleBar("restore")
        title_bar.describe(self._review.ticket, "a preview: nothing has been changed")
        yield title_bar
        yield self._explanation
        yield Horizontal(self._list, self._diff_view, id="panes")
        yield Hints()

    def on_mount(self) -> None:
        self._make_plan()

    def on_listing_highlighted(self) -> None:
        self._read_diff()

    def action_scope(self) -> None:
        if not self._chosen:
            say(self, "Every leak is listed. To restore one, open it before you come here.")
        else:
            self._every_leak = not self._every_leak
            self._make_plan()

    def action_confirm(self) -> None:
        if self._plan is None:
            say(self, "The preview is not ready yet.")
        elif not self._plan.steps:
            say(self, "Nothing listed can be restored.")
        else:
            self.dismiss(self._plan)

    def action_branch(self) -> None:
        if in_bounds_changes(self._review):
            self.dismiss("branch")
        else:
            say(self, "No change is in bounds, so the branch would be empty.")

    def _make_plan(self) -> None:
        self._plan = None
        self._explanation.update("Working out what would change…")
        leaks = self._review.unsigned_leaks if self._every_leak else self._chosen
        done = partial(self._show_plan, self._every_leak)
        self._jobs.start(partial(plan_restore, self._review, leaks), done, self._show_failure)

    def _show_failure(self, error: BoundError) -> None:
        self._explanation.update(Text(visible(str(error)), palette_of(self.app).bad))

    def _show_plan(self, for_every_leak: bool, plan: RestorePlan) -> None:
        if for_every_leak != self._every_leak:  # the scope was switched meanwhile
            return
        self._plan = plan
        self._list.fill(_rows_of(plan, self._review))
        self._list.border_title = "Every leak" if self._every_leak else self._label
        self._explanation.update(self._explain(plan, palette_of(self.app)))
        self._read_diff()

    def _explain(self, plan: RestorePlan, palette: Palette) -> Text:
        def offer(key_id: str, words: str) -> Text:
            return Text.assemble((f" {key_label(self, key_id)} ", palette.warning_badge), " ", words)

        lines = []
        if plan.steps:
            lines.append(offer("restore.confirm", f"restores {self._counted(plan.steps)}; a backup can undo it."))
        if plan.committed:
            committed = count(len(plan.committed), "leak is", "leaks are")
            lines.append(Text(f"{committed} committed: no commit is rewritten."))
            if kept := len(in_bounds_changes(self._review)):
                words = f"makes a new branch with only the {count(kept, 'in-bounds change')}."
                lines.append(offer("restore.branch", words))
        if plan.refused:
            lines.append(Text(f"{self._counted(plan.refused)} cannot be restored here.", palette.warning))
        if self._review.signed_off:
            lines.append(Text("A sign-off covers the whole diff, so it must then be signed again.", palette.warning))
        leaks = len(self._review.unsigned_leaks)
        if not self._every_leak and leaks > sum(row.change.is_unsigned_leak for row in self._list.items):
            lines.append(Text(f" {key_label(self, 'restore.scope')}  lists all {leaks:,} leaks.", palette.muted))
        return Text("\n").join(lines)

    def _counted(self, paths: Collection[str]) -> str:
        leaks = {leak.path for leak in self._review.unsigned_leaks}
        return count(len(paths), "leak" if leaks.issuperset(paths) else "file")

    def _read_diff(self) -> None:
        row = self._list.current
        if row and not self._jobs.is_running("diff"):
            work = partial(read_reverse_diff, self._review, row.change)
            done = partial(self._show_diff, row)
            self._jobs.start(work, done, lambda error: done(failure(error)), kind="diff", droppable=True)

    def _show_diff(self, row: RestoreRow, file_diff: FileDiff) -> None:
        if row != self._list.current:
            self._read_diff()
            return
        view = self._diff_view
        view.border_title = Text(tail(visible(row.change.path), max(20, view.size.width - 5)))
        if row.why_not:
            blank = notice()
            view.show(blank.diff, blank.colours, [LineAnnotation(None, "", visible(row.why_not), "orange")])
        else:
            view.show(file_diff.diff, file_diff.colours, [LineAnnotation(None, "", "What restoring would do:", "")])


def _rows_of(plan: RestorePlan, review: Review) -> list[RestoreRow]:
    changes = {change.path: change for change in review.changes}  # the old end of a rename may be no leak
    rows = [RestoreRow(changes[path], verb) for path, verb in plan.steps.items()]
    rows += [RestoreRow(changes[path], "stays", f"Not restored: {why}.") for path, why in plan.refused.items()]
    rows += [RestoreRow(changes[path], "committed", "Not restored: it is in a commit.") for path in plan.committed]
    return rows
