"""Queue: many branches, worst first, filled in as each is judged. Nothing is checked out."""

from collections import Counter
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
from boundtui.session.queue import matching_branches, request_for
from boundtui.sets.location import ChooseSets
from boundtui.text import count, visible
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind
from boundtui.tui.screens.queue.rows import FAILED_RANK, QueueRow, judge_row
from boundtui.tui.screens.queue.table import BranchHeadings, BranchSummary, BranchTable
from boundtui.tui.screens.review.choosing import ticket_picker
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.prompt import Prompt
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

_JUDGING = "judging"


class QueueScreen(Screen[None]):
    """The branches that match `pattern`. A caller that has listed them already passes them as `branches`."""

    CSS_PATH = "queue.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("queue.find", "slash", "find", "Find", "Show only the branches whose name holds some text", show=True),
        bind("queue.reload", "r", "reload", "Reload", "List the branches and judge them all again", show=True),
        bind("queue.back", "escape", "show_all", "Show all", "Stop narrowing the list"),
    ]

    def __init__(self, repo: Repo, request: Request, pattern: str, branches: list[Branch] | None = None) -> None:
        super().__init__()
        self._repo = repo
        self._request = request
        self._pattern = pattern
        self._first_branches = branches
        self._rows: dict[str, QueueRow] = {}  # by ref, in the order in which they are judged
        self._name_filter = ""
        self._follow_cursor = False  # until the user acts, the cursor stays on the worst branch so far
        self._jobs = Jobs(self)
        self.table = BranchTable()
        self._title_bar = TitleBar("queue")
        self._headings = BranchHeadings(self.table)
        self._box = Vertical(self._headings, self.table, id="branches")
        self._summary = BranchSummary(self.table)

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._box
        yield self._summary
        yield Hints()

    def on_mount(self) -> None:
        if self._first_branches is None:
            self.action_reload()
        else:
            self._show_branches(self._first_branches)

    def action_reload(self) -> None:
        work = partial(matching_branches, self._repo, self._pattern, self._request)
        self._jobs.start(work, self._show_branches, self._listing_failed)

    def _listing_failed(self, error: BoundError) -> None:
        self._show_branches([])
        self.table.empty = visible(str(error))

    def _show_branches(self, branches: list[Branch]) -> None:
        """Start afresh with these branches. Each keeps the ticket that the user picked for it."""
        requests = {ref: row.request for ref, row in self._rows.items()}
        self._rows = {branch.ref: QueueRow(branch, requests.get(branch.ref, self._request)) for branch in branches}
        self.table.longest_name = max((len(visible(branch.name)) for branch in branches), default=0)
        self._redraw()
        self._judge_next()

    def _judge_next(self) -> None:
        waiting = next((row for row in self._rows.values() if row.waiting), None)
        if waiting is None or self._jobs.is_running(_JUDGING):
            return

        def judged(row: QueueRow) -> None:
            if self._rows.get(waiting.branch.ref) is waiting:  # or else it was reloaded meanwhile
                self._rows[waiting.branch.ref] = row
            self._redraw()
            self._judge_next()

        def failed(error: BoundError) -> None:
            judged(replace(waiting, rank=FAILED_RANK, problem=error))

        work = partial(judge_row, self._repo, waiting.branch, waiting.request)
        self._jobs.start(work, judged, failed, kind=_JUDGING, droppable=True)

    def _redraw(self) -> None:
        shown = [row for row in self._rows.values() if self._name_filter.lower() in row.branch.name.lower()]
        shown.sort(key=lambda row: row.rank)
        self.table.empty = "Nothing matches."
        self.table.fill(shown, self._cursor_in(shown))
        self._title_bar.describe(self._pattern, count(len(self._rows), "branch", "branches"))
        self._box.border_title = Text(visible(f"/{self._name_filter}" if self._name_filter else "Worst first"))
        self._box.border_subtitle = self._totals(shown)
        self._headings.refresh()
        self._redraw_summary()

    def _cursor_in(self, rows: list[QueueRow]) -> int:
        """Where the cursor goes when the table gets these rows."""
        current = self.table.current
        if current is None or not self._follow_cursor:
            return 0
        return next((index for index, row in enumerate(rows) if row.branch.ref == current.branch.ref), 0)

    def _totals(self, shown: list[QueueRow]) -> str:
        if waiting := sum(row.waiting for row in self._rows.values()):
            return f"{waiting} to judge"
        verdicts = Counter(row.verdict for row in shown if row.verdict)
        return "  ".join(f"{number} {verdict}" for verdict, number in verdicts.items())

    def _redraw_summary(self) -> None:
        row = self.table.current
        title = f"{row.branch.name}  {row.ticket}".strip() if row else ""
        self._summary.border_title = Text(visible(title))
        self._summary.refresh()

    def on_key(self) -> None:
        self._follow_cursor = True

    def on_mouse_down(self) -> None:
        self._follow_cursor = True

    def on_listing_highlighted(self) -> None:
        self._redraw_summary()

    def on_listing_chosen(self, event: BranchTable.Chosen) -> None:
        row: QueueRow = event.item

        def picked(path: str | None) -> None:
            if path:
                self._open_review(row.branch, replace(row.request, sets=str(self._repo.root / path)))

        if isinstance(row.problem, ChooseSets):
            self.app.push_screen(ticket_picker(row.problem.choices, row.branch.name), picked)
        else:
            self._open_review(row.branch, row.request)

    def _open_review(self, branch: Branch, request: Request) -> None:
        def closed(review: Review | None) -> None:
            """Judge the branch again, since the user may have marked files or picked another ticket."""
            last_request = replace(request, sets=review.request.sets) if review else request
            self._rows[branch.ref] = QueueRow(branch, last_request)
            self._judge_next()

        self.app.push_screen(ReviewScreen(self._repo, request_for(self._repo, branch, request)), closed)

    def action_find(self) -> None:
        self.mount(Prompt("Find branch", self._name_filter, done=self._narrow, typed=self._narrow))

    def action_show_all(self) -> None:
        self._narrow("")

    def _narrow(self, name_filter: str | None) -> None:
        self._name_filter = name_filter or ""
        if is_open(self):  # the prompt also reports when the screen is closing
            self._redraw()
