"""Queue: many branches, worst first, filled in as each is judged. Nothing is checked out."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import Screen

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch
from boundtui.session.queue.branches import matching_branches, pick_ticket, request_for
from boundtui.session.queue.rows import AT_ONCE, STAGES, QueueRow, judge_row
from boundtui.text import visible
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind
from boundtui.tui.common.messages import say, show_error
from boundtui.tui.screens.queue.cells import verdict_words
from boundtui.tui.screens.queue.summary import BranchSummary
from boundtui.tui.screens.queue.table import BranchHeadings, BranchTable
from boundtui.tui.screens.review.choosing import ticket_picker
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.prompt import Prompt
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.request import Request

_REDRAW_AFTER = 0.2  # seconds; a frame for each verdict would cost as much as the verdicts


class QueueScreen(Screen[None]):
    """The branches that match `pattern`. A caller that has listed them already passes them as `branches`."""

    CSS_PATH = "queue.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("queue.ticket", "t", "ticket", "Ticket", "Pick or change the ticket that the branch is for", show=True),
        bind("queue.find", "slash", "find", "Find", "Narrow by branch, subject or ticket", show=True),
        bind("queue.reload", "r", "reload", "Reload", "List the branches and judge them all again", show=True),
        bind("queue.back", "escape", "show_all", "Show all", "Stop narrowing the list", show=True),
    ]

    def __init__(self, repo: Repo, request: Request, pattern: str, branches: Sequence[Branch] | None = None) -> None:
        super().__init__()
        self._repo = repo
        self._repo_of_pass = repo.remembering()
        self._request = request
        self._pattern = pattern
        self._first_branches = branches
        self._rows: dict[str, QueueRow] = {}  # by ref, in the order in which they are judged
        self._being_judged: list[QueueRow] = []
        self._filter = ""
        self._follow_cursor = False  # until the user acts, the cursor stays on the worst branch so far
        self._is_redraw_due = False
        self._jobs = Jobs(self)
        self.table = BranchTable()
        self._title_bar = TitleBar("queue")
        self._headings = BranchHeadings(self.table)
        self._box = Vertical(self._headings, self.table, id="branches")
        self._summary = BranchSummary(self.table)
        self._hints = Hints(self._can_act)

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._box
        yield self._summary
        yield self._hints

    def _can_act(self, key_id: str) -> bool:
        row = self.table.current
        conditions = {"queue.open": row, "queue.ticket": row and row.choices, "queue.back": self._filter}
        return bool(conditions.get(key_id, True))

    # What a queue of another kind replaces

    def list_branches(self) -> Sequence[Branch]:
        """It runs in the background."""
        return matching_branches(self._repo, self._pattern, self._request)

    def request_of(self, branch: Branch) -> Request:
        """Raises a BoundError for a branch that cannot be judged."""
        return self._request

    def row_of(self, repo: Repo, branch: Branch) -> QueueRow:
        """It runs in the background."""
        return judge_row(repo, branch, self.request_of(branch))

    def review_screen(self, branch: Branch, request: Request) -> ReviewScreen:
        return ReviewScreen(self._repo, request)

    # Listing and judging

    def on_mount(self) -> None:
        if self._first_branches is None:
            self.action_reload()
        else:
            self._show_branches(self._first_branches)

    def action_reload(self) -> None:
        if not self._jobs.is_running("listing"):
            self._box.border_subtitle = "listing…"
            work = self.list_branches
            self._jobs.start(work, self._show_branches, self._listing_failed, kind="listing", droppable=True)

    def _listing_failed(self, error: BoundError) -> None:
        """The rows that are there stay, since they can still be read."""
        self._redraw()
        if self._rows:
            show_error(self, error)
        else:
            self.table.empty = visible(str(error))

    def _show_branches(self, branches: Sequence[Branch]) -> None:
        self._repo_of_pass = self._repo.remembering()
        self._rows = {branch.ref: QueueRow(branch) for branch in branches}
        self._redraw()
        self._judge_waiting(at_once=1)  # the others reuse what git tells the first

    def _judge_waiting(self, at_once: int = AT_ONCE) -> None:
        for row in self._rows.values():
            if row.waiting and len(self._being_judged) < at_once and row not in self._being_judged:
                self._judge(row, self._repo_of_pass)

    def _judge(self, waiting: QueueRow, repo: Repo, then: Callable[[QueueRow], object] | None = None) -> None:
        branch = waiting.branch

        def judged(row: QueueRow) -> None:
            self._being_judged.remove(waiting)
            if self._rows.get(branch.ref) is waiting:  # or else it was reloaded meanwhile
                self._rows[branch.ref] = row
            self._judge_waiting()
            self._redraw_soon()
            if then:
                then(row)

        def failed(error: BoundError) -> None:
            judged(QueueRow(branch, problem=error))

        self._being_judged.append(waiting)
        self._jobs.start(partial(self.row_of, repo, branch), judged, failed, droppable=True)

    def _judge_afresh(self, branch: Branch, then: Callable[[QueueRow], object] | None = None) -> None:
        waiting = self._rows[branch.ref] = QueueRow(branch)
        self._judge(waiting, self._repo, then)

    # Drawing

    def _redraw_soon(self) -> None:
        if not self._being_judged:
            self._repo_of_pass = self._repo  # its answers are of no more use
            self._redraw()
        elif not self._is_redraw_due:
            self._is_redraw_due = True
            self.set_timer(_REDRAW_AFTER, self._redraw)

    def _redraw(self) -> None:
        self._is_redraw_due = False
        shown = sorted(filter(self._is_shown, _told_apart(self._rows.values())), key=lambda row: row.rank)
        self.table.empty = "Nothing matches." if self._rows else "Nothing is open."
        self.table.fill(shown, self._cursor_in(shown))
        stages = Counter(row.stage for row in self._rows.values() if not row.waiting)
        self._title_bar.describe(self._pattern, "  ".join(f"{stages[one]} {one}" for one in STAGES if stages[one]))
        self._box.border_title = Text(visible(f"/{self._filter}" if self._filter else "Worst first"))
        self._box.border_subtitle = self._totals(shown)
        self._headings.refresh()
        self._redraw_summary()

    def _is_shown(self, row: QueueRow) -> bool:
        return any(self._filter.lower() in text.lower() for text in (row.branch.label, row.subject, row.ticket))

    def _cursor_in(self, rows: list[QueueRow]) -> int:
        """Where the cursor goes when the table gets these rows."""
        current = self.table.current
        if current is None or not self._follow_cursor:
            return 0
        return next((index for index, row in enumerate(rows) if row.branch.ref == current.branch.ref), 0)

    def _totals(self, shown: list[QueueRow]) -> str:
        if waiting := sum(row.waiting for row in self._rows.values()):
            return f"{waiting} to judge"
        return "  ".join(f"{number} {words}" for words, number in Counter(map(verdict_words, shown)).items())

    def _redraw_summary(self) -> None:
        row = self.table.current
        self._summary.border_title = Text(visible(f"{row.branch.label}  {row.subject}".strip() if row else ""))
        self._summary.refresh()
        self._hints.refresh()

    def on_key(self) -> None:
        self._follow_cursor = True

    def on_mouse_down(self) -> None:
        self._follow_cursor = True

    def on_listing_highlighted(self) -> None:
        self._redraw_summary()

    # Opening a branch, and going on to the next

    def on_listing_chosen(self, event: BranchTable.Chosen) -> None:
        self._open(self._rows.get(event.item.branch.ref, event.item))

    def _open(self, row: QueueRow) -> None:
        if row.waiting:
            self._judge_afresh(row.branch, self._open)
        elif row.needs_ticket and row.state != "merged":
            self._ask_for_ticket(row, self._open_review)
        else:
            self._open_review(row)

    def _open_review(self, row: QueueRow) -> None:
        if not self.is_active:  # another was opened while this one was being judged
            return
        try:
            request = row.request or request_for(self._repo, row.branch, self.request_of(row.branch))
        except BoundError as error:
            show_error(self, error)
            return
        screen = self.review_screen(row.branch, request)

        def closed(_: object) -> None:
            screen.jobs.wait("notes")  # the row is about to be read from what they save
            following = self._next_to_read(row.branch) if screen.wants_next_branch else None
            self._judge_afresh(row.branch, None if following else partial(self._stay_put, row, self.table.cursor))
            if following:
                self.table.place_cursor(self.table.items.index(following))
                self._open(self._rows.get(following.branch.ref, following))
            elif screen.wants_next_branch:
                say(self, "No other branch is left to read.")

        self.app.clear_notifications()  # what was said of the last branch would be taken for this one's
        self.app.push_screen(screen, closed)

    def _stay_put(self, before: QueueRow, cursor: int, after: QueueRow) -> None:
        """A branch that was just decided on goes to the bottom, and the cursor does not follow it."""
        current = self.table.current
        if before.stage != after.stage and current and current.branch.ref == after.branch.ref:
            self._redraw()
            self.table.place_cursor(cursor)
            self._redraw_summary()

    def _next_to_read(self, after: Branch) -> QueueRow | None:
        """The first below it in the table, or else from the top. A ticket with no work yet has nothing to read."""
        rows = list(self.table.items)
        position = next((index for index, row in enumerate(rows) if row.branch.ref == after.ref), -1)
        others = rows[position + 1 :] + rows[: max(position, 0)]
        return next((row for row in others if row.stage == "to read" and (row.paths or row.waiting)), None)

    # Keys

    def action_ticket(self) -> None:
        row = self.table.current
        if row and row.choices:
            self._ask_for_ticket(row)
        else:
            say(self, "A ticket is picked only where the base holds several, in review/sessions/.")

    def _ask_for_ticket(self, row: QueueRow, then: Callable[[QueueRow], object] | None = None) -> None:
        branch = row.branch

        def picked(path: str | None) -> None:
            if path is not None:
                save = partial(pick_ticket, self._repo, branch, self.request_of(branch), path or None)
                self._jobs.start(save, lambda _: self._judge_afresh(branch, then))

        if self.is_active:
            self.app.push_screen(ticket_picker(row.choices, branch.label, row.picked, or_none=True), picked)

    def action_find(self) -> None:
        self.mount(Prompt("Find branch", self._filter, done=self._narrow, typed=self._narrow))

    def action_show_all(self) -> None:
        self._narrow("")

    def _narrow(self, text: str | None) -> None:
        self._filter = text or ""
        if is_open(self):  # the prompt also reports when the screen is closing
            self._redraw()


def _told_apart(rows: Collection[QueueRow]) -> list[QueueRow]:
    """The branches of a stack share their first commit, so there each goes by its last."""
    subjects = Counter(row.subject for row in rows)
    return [replace(row, subject=row.branch.subject) if subjects[row.subject] > 1 else row for row in rows]
