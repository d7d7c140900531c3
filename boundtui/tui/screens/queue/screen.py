"""Queue: many branches, worst first, filled in as each is judged. Nothing is checked out."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch
from boundtui.session.queue import matching_branches, request_for
from boundtui.sets.location import ChooseSets
from boundtui.text import count, visible
from boundtui.tui.common.jobs import Working
from boundtui.tui.screens.queue.entries import QueueRow, judge_entry
from boundtui.tui.screens.queue.table import About, Branches, Columns
from boundtui.tui.screens.review.choosing import ticket_picker
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.prompt import Prompt
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review


class QueueScreen(Working[None]):
    """`branches` spares the screen from listing them, for a caller that did so to refuse a bad pattern early."""

    CSS_PATH = "queue.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "find", "Find", id="queue.find", tooltip="Show only the branches whose name holds some text"),
        Binding("r", "reload", "Reload", id="queue.reload", tooltip="List the branches and judge them all again"),
        Binding("escape", "everything", "Show all", False, id="queue.back", tooltip="Stop narrowing the list"),
    ]

    def __init__(self, repo: Repo, request: Request, pattern: str, branches: list[Branch] | None = None) -> None:
        super().__init__()
        self.repo, self.request, self.pattern = repo, request, pattern
        self.entries: dict[str, QueueRow] = {}
        self.table = Branches()
        self._given = branches
        self._bar, self._columns, self._about = TitleBar("queue"), Columns(self.table), About(self.table)
        self._box = Vertical(self._columns, self.table, id="branches")
        self._judging = self._touched = False
        self._part = ""

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._box, self._about, Hints())

    def on_mount(self) -> None:
        if self._given is None:
            self.action_reload()
        else:
            self._listed(self._given)

    def action_reload(self) -> None:
        self.aside(partial(matching_branches, self.repo, self.pattern, self.request), self._listed, self._not_listed)

    def _not_listed(self, error: BoundError) -> None:
        self._listed([])
        self.table.empty = visible(str(error))

    def _listed(self, branches: list[Branch]) -> None:
        tickets = {ref: entry.request for ref, entry in self.entries.items()}
        self.entries = {branch.ref: QueueRow(branch, tickets.get(branch.ref, self.request)) for branch in branches}
        self.table.longest = max((len(visible(branch.name)) for branch in branches), default=0)
        self._draw()

    def _judge_next(self) -> None:
        entry = next((entry for entry in self.entries.values() if entry.waiting), None)
        if entry and not self._judging:
            self._judging = True
            done = partial(self._judged, entry)
            work = partial(judge_entry, self.repo, entry.branch, entry.request)
            self.aside(work, done, lambda error: done(replace(entry, rank=(0,), problem=error)), droppable=True)

    def _judged(self, asked: QueueRow, entry: QueueRow) -> None:
        self._judging = False
        if self.entries.get(asked.branch.ref) is asked:
            self.entries[asked.branch.ref] = entry
        self._draw()

    def _draw(self) -> None:
        current = self.table.current if self._touched else None
        shown = [entry for entry in self.entries.values() if self._part.lower() in entry.branch.name.lower()]
        shown.sort(key=lambda entry: entry.rank)
        refs = [entry.branch.ref for entry in shown]
        self.table.empty = "Nothing matches."
        self.table.fill(shown, refs.index(current.branch.ref) if current and current.branch.ref in refs else 0)
        verdicts = Counter(entry.verdict for entry in shown if entry.verdict)
        waiting = sum(entry.waiting for entry in self.entries.values())
        self._bar.describe(self.pattern, count(len(self.entries), "branch", "branches"))
        self._box.border_title = Text(visible(f"/{self._part}" if self._part else "Worst first"))
        tallies = [f"{number} {verdict}" for verdict, number in verdicts.items()]
        self._box.border_subtitle = f"{waiting} to judge" if waiting else "  ".join(tallies)
        self._columns.refresh()
        self.on_listing_highlighted()
        self._judge_next()

    def on_key(self) -> None:
        self._touched = True

    def on_mouse_down(self) -> None:
        self._touched = True

    def on_listing_highlighted(self) -> None:
        entry = self.table.current
        self._about.border_title = Text(visible(f"{entry.branch.name}  {entry.ticket}".strip()) if entry else "")
        self._about.refresh()

    def on_listing_chosen(self, event: Branches.Chosen) -> None:
        entry = event.item
        if isinstance(entry.problem, ChooseSets):
            self.app.push_screen(ticket_picker(entry.problem.choices, entry.branch.name), partial(self._picked, entry))
        else:
            self._review(entry.branch, entry.request)

    def _picked(self, entry: QueueRow, path: str | None) -> None:
        if path:
            self._review(entry.branch, replace(entry.request, sets=str(self.repo.root / path)))

    def _review(self, branch: Branch, request: Request) -> None:
        def back(review: Review | None) -> None:
            asked = replace(request, sets=review.request.sets) if review else request
            self.entries[branch.ref] = QueueRow(branch, asked)
            self._judge_next()

        self.app.push_screen(ReviewScreen(self.repo, request_for(self.repo, branch, request)), back)

    def action_find(self) -> None:
        self.mount(Prompt("Find branch", self._part, self._narrow, self._narrow))

    def action_everything(self) -> None:
        self._narrow("")

    def _narrow(self, part: str | None) -> None:
        self._part = part or ""
        if self.is_open:
            self._draw()
