"""Tickets: every sealed, committed and signed ticket, to open or to retire."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen

from boundtui.errors import BoundError
from boundtui.repo.git import Repo, open_repo
from boundtui.session.brief import brief
from boundtui.session.tickets.model import ListedTicket
from boundtui.session.tickets.overview import TicketOverview, ticket_overview
from boundtui.session.tickets.retiring import retire, what_retiring_does
from boundtui.text import count, visible, visible_lines
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.tickets.table import TicketTable, describe_row
from boundtui.tui.widgets.dialogs import Confirm, Notice
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verdict.stacks import judge_top_part

_JOB = "tickets"  # one kind, so that a new list is never read before a retirement has ended
_OPENING = "opening"
NEW_TICKET = ""


class TicketsScreen(Screen[str]):
    """It closes with the sets file to open in Declare, or with NEW_TICKET."""

    CSS_PATH = "tickets.tcss"
    AUTO_FOCUS = "TicketTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("tickets.open", "enter", "open", "Open", "Review its work, or declare it", show=True, priority=True),
        bind("tickets.brief", "b", "brief", "Brief", "Read its goal and its sets, as the agent gets them", show=True),
        bind("tickets.retire", "X", "retire", "Retire", "Take a finished ticket off the list", show=True),
        bind("tickets.new", "N", "new", "New", "Declare a new ticket", show=True),
        bind("tickets.reload", "r", "reload", "Reload", "List the tickets again", show=True),
    ]

    def __init__(self, repo: Repo) -> None:
        super().__init__()
        self._repo = repo
        self._jobs = Jobs(self)
        self._problems: list[str] = []
        self.table = TicketTable()
        self._title_bar = TitleBar("tickets")
        self._about = Static()

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self.table
        yield VerticalScroll(self._about, id="about")
        yield Hints()

    def on_mount(self) -> None:
        self.table.empty = "Looking for tickets…"
        self.table.border_title = "Open ones first"
        self.app.theme_changed_signal.subscribe(self, lambda _: self._describe())
        self.action_reload()

    def action_reload(self) -> None:
        self._jobs.start(partial(ticket_overview, self._repo), self._show, self._listing_failed, kind=_JOB)

    def _listing_failed(self, error: BoundError) -> None:
        self._show(TicketOverview([], [str(error)]))

    def _show(self, overview: TicketOverview) -> None:
        rows = overview.rows
        self._problems = overview.problems
        self.table.empty = f"No ticket is sealed, committed or signed. {key_label(self, 'tickets.new')} starts one."
        self.table.longest_name = max((len(visible(row.ticket.name)) for row in rows), default=0)
        self.table.fill(rows, self.table.cursor)
        still_open = sum(row.ticket.is_open for row in rows)
        self._title_bar.describe(self._repo.root.name, f"{count(len(rows), 'ticket')}, {still_open} open")
        self._describe()

    def on_listing_highlighted(self) -> None:
        self._describe()

    def _describe(self) -> None:
        palette = palette_of(self.app)
        row = self.table.current
        lines = [describe_row(row, palette)] if row else []
        lines += [Text(visible(f"Not listed: {problem}"), palette.warning) for problem in self._problems]
        self._about.update(Text("\n").join(lines))
        self.query_one("#about").border_title = Text(visible(row.ticket.name if row else ""))

    def _current(self) -> ListedTicket | None:
        """The ticket under the cursor. If there is none, the user is told."""
        if self.table.current is None:
            say(self, "There is no ticket here.")
            return None
        return self.table.current.ticket

    def on_listing_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        ticket = self._current()
        if ticket is None:
            return
        if ticket.worktree:
            self._jobs.start(partial(open_repo, ticket.worktree), lambda repo: self._review(repo, Request()))
        elif ticket.kind == "signed" and ticket.state != "spent":
            work = partial(judge_top_part, self._repo, Request(base=ticket.base, head=ticket.head))
            self._jobs.start(
                work, lambda review: self._review(self._repo, review.request, review), kind=_OPENING, newest_only=True
            )
        elif ticket.kind == "committed" and ticket.path and (self._repo.root / ticket.path).is_file():
            self.dismiss(str(self._repo.root / ticket.path))
        else:
            self.action_brief()

    def _review(self, repo: Repo, request: Request, review: Review | None = None) -> None:
        from boundtui.tui.screens.review.screen import ReviewScreen

        self.app.push_screen(ReviewScreen(repo, request, review), lambda _: self.action_reload())

    def action_brief(self) -> None:
        if ticket := self._current():
            self.app.push_screen(Notice(ticket.name, Text(visible_lines(brief(ticket.sets).rstrip()))))

    def action_new(self) -> None:
        self.dismiss(NEW_TICKET)

    def action_retire(self) -> None:
        ticket = self._current()
        if ticket is None:
            return

        def answered(agreed: bool | None) -> None:
            if agreed:
                self._jobs.start(partial(retire, self._repo, ticket), self._retired, kind=_JOB)
                self.action_reload()

        self.app.push_screen(Confirm("Retire this ticket?", "\n\n".join(what_retiring_does(ticket))), answered)

    def _retired(self, lines: list[str]) -> None:
        say(self, visible(" ".join(lines)), seconds=10)
