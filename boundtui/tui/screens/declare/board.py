"""Declare's panes, kept in step with the draft. The keys that edit it are in `screen.py`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.signal import Signal

from boundtui.errors import BoundError
from boundtui.session.declare import DeclareResult
from boundtui.sets.editing import describe_fix
from boundtui.sets.model import Sets
from boundtui.text import visible
from boundtui.tui.common.jobs import Working
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare import panels
from boundtui.tui.screens.declare.draft import Draft
from boundtui.tui.screens.declare.panels import Panel
from boundtui.tui.screens.declare.repo_files import Census, RepoFiles, answers_for, planned_in, take_census
from boundtui.tui.widgets.hints import Hints, key_for
from boundtui.tui.widgets.listing import tail
from boundtui.tui.widgets.title import TitleBar
from boundtui.tui.widgets.tree.model import span
from boundtui.tui.widgets.tree.view import RepoTree

# Sealed; or on to the open session's review; or on to the parts that the ticket was split into.
Outcome = Literal["sealed", "review"] | list[str]

_TALL = 30  # rows from which the ticket has a box of its own
_MOST_OPENED = 30


class Board(Working[Outcome]):
    """Add to `remarkers` for words on a row, `describers` for lines about the path under the cursor, and `listeners`
    to hear of each answered draft. `edit` is the one way to change the sets, and `redraw` shows what has arrived.
    """

    VERTICAL_BREAKPOINTS = [(0, "short"), (_TALL, "tall")]  # noqa: RUF012 - Textual declares it so

    def __init__(self, ground: RepoFiles, draft: Draft, greeting: str = "") -> None:
        super().__init__()
        self.ground, self.draft = ground, draft
        self.bounds = draft.sets.bounds(ground.sets_path)
        self.asked: DeclareResult | None = None  # may trail the draft; see `answered`
        self.remarkers: list[Callable[[str], str]] = [self._remark]
        self.describers: list[Callable[[str], Iterable[Text]]] = [self._describe]
        self.listeners: list[Callable[[DeclareResult], object]] = []
        self.consumers: dict[str, list[str]] = {}  # of the writable files, for the brief
        self.consumers_signal: Signal[None] = Signal(self, "consumers")
        self.title_bar, self.view = TitleBar("declare"), RepoTree(id="tree")
        # Held, not queried: an answer can arrive while the screen is being taken down.
        self._panels = {name: Panel(id=name) for name in ("meter", "questions", "status")}
        self._panels |= {"here": Panel(), "ticket": Panel()}
        self._boxes = {name: VerticalScroll(self._panels[name], id=name) for name in ("here", "ticket")}
        self._planned = planned_in(ground, self.bounds)
        self._keys: dict[str, str] = {}
        self._asked_for: Sets | None = None
        self._census: Census | None = None
        self._asking = self._counting = False
        self._when_answered: Callable[[DeclareResult], object] | None = None
        self._status, self._alarming = greeting, False

    @property
    def sets(self) -> Sets:
        return self.draft.sets

    @property
    def answered(self) -> DeclareResult | None:
        """The answers, if they are those of the draft as it is now."""
        return self.asked if self._asked_for is self.sets else None

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield self._panels["meter"]
        with Horizontal(id="panes"):
            yield self.view
            with Vertical(id="side"):
                yield self._panels["questions"]
                yield from self._boxes.values()
        yield self._panels["status"]
        yield Hints()

    def on_mount(self) -> None:
        self.view.border_title = Text(visible(self.ground.repo.root.name))
        self._panels["questions"].border_title = "Four questions"
        self._boxes["ticket"].border_title = "Ticket"
        self.view.empty = "The repository has no files yet."
        self.view.show(sorted([*self.ground.shown, *self._planned]))
        self.view.remark(lambda path: "; ".join(filter(None, (remarker(path) for remarker in self.remarkers))))
        named = [entry.path + "/" * entry.folder for entry in self.bounds.write.literals()[:_MOST_OPENED]]
        source = [one.entry for one in self.ground.suggestions if one.reason == "source" and one.entry.endswith("/")]
        source.sort(key=lambda folder: -len(span(self.ground.paths, folder)))
        self.view.open_around(named)
        next((path for path in (*named, *source) if self.view.reveal(path)), None)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())
        self._follow_draft()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def on_listing_highlighted(self) -> None:
        self._draw_here()

    def edit(self, change: Callable[[Sets], Sets], what: str, *, amend: bool = False) -> bool:
        """`what` says what was done, on the status line and when it is undone. False when nothing changed."""
        try:
            changed = self.draft.change(change(self.sets), what, amend=amend)
        except BoundError as error:
            self.tell(str(error), alarming=True)
            return False
        self.tell(what)
        if changed:
            self.draft_changed()
        return changed

    def draft_changed(self) -> None:
        self._when_answered = None
        self._follow_draft()
        try:
            self.draft.keep()
        except BoundError as error:
            self.tell(f"This draft will be lost on quit. {error}", alarming=True)

    def tell(self, words: str, *, alarming: bool = False) -> None:
        self._status, self._alarming = words, alarming
        style = palette_of(self.app).warning if alarming else palette_of(self.app).muted
        self._panels["status"].show(Text(visible(words), style))

    def key(self, action: str) -> str:
        """As the user has mapped it."""
        if not self._keys.get(action):
            self._keys[action] = key_for(self, action)
        return self._keys[action]

    def once_answered(self, then: Callable[[DeclareResult], object]) -> None:
        if self.answered:
            then(self.answered)
        else:
            self._when_answered = then

    def _follow_draft(self) -> None:
        self.bounds = self.sets.bounds(self.ground.sets_path)
        planned = planned_in(self.ground, self.bounds)
        if planned != self._planned:
            self._planned = planned
            self.view.show(sorted([*self.ground.shown, *planned]))
        self.view.colour(self.bounds.set_of, self.view.letters)
        self._draw_here()
        self._ask()

    def _ask(self) -> None:
        """One question at a time: edits made meanwhile share the next."""
        if not self._asking:
            self._asking = True
            self.aside(partial(answers_for, self.ground, self.sets), partial(self._heard, self.sets), droppable=True)

    def _heard(self, sets: Sets, asked: DeclareResult) -> None:
        self._asking, self.asked, self._asked_for = False, asked, sets
        self.redraw()
        if sets is not self.sets:
            self._ask()
            return
        self._count()
        for listener in self.listeners:
            listener(asked)
        then, self._when_answered = self._when_answered, None
        if then and self.is_active:
            then(asked)

    def _count(self) -> None:
        if not self._counting:
            self._counting = True
            self.aside(partial(take_census, self.ground, self.sets, self._census), self._counted, droppable=True)

    def _counted(self, census: Census) -> None:
        self._counting, self._census = False, census
        if census.planned == self._planned:
            self.view.colour(self.bounds.set_of, census.letters)
            self._draw_meter()
            self._draw_here()
        if census.sets is not self.sets:
            self._count()

    def redraw(self) -> None:
        palette, asked, sets = palette_of(self.app), self.asked, self.sets
        writable, planned = (asked.facts.writable, asked.facts.planned) if asked else ([], [])
        used = len(writable) + len(planned)
        unnamed = "" if sets.ticket else f"no ticket yet ({self.key('details')})  "
        self.title_bar.describe(sets.ticket, f"{unnamed}draft, not sealed")
        self._draw_meter()
        step = [panels.next_step(*self._next_step(asked, used), palette)] if asked else []
        if asked and used and asked.facts.scoring and not asked.answers.verdict and not sets.new_tests:
            step.append(panels.next_step(self.key("new_tests"), "to let it add test cases", palette, "  or"))
        self._panels["questions"].show(Group(panels.questions(asked, palette), *step))
        width = self._panels["questions"].size.width
        ticket = panels.ticket(sets, writable, planned, self.key("details"), palette, max(20, width - 1))
        self._panels["ticket"].show(ticket, self._boxes["ticket"].size.height)
        self.tell(self._status, alarming=self._alarming)
        self.view.refresh()
        self._draw_here()

    def _draw_meter(self) -> None:
        used = len(self.asked.facts.writable) + len(self.asked.facts.planned) if self.asked else 0
        counts, width = self.view.counts(), self.size.width - 2
        meter = panels.meter(used, self.sets.max_write_files, counts, palette_of(self.app), width)
        self._panels["meter"].show(meter)

    def _next_step(self, asked: DeclareResult, used: int) -> tuple[str, str]:
        if asked.answers.verdict == "B_FREEZE_TESTS":
            return self.key("next"), f"to {describe_fix(asked.facts)}"
        if asked.answers.verdict:
            return self.key("next"), "to split this ticket"
        if not used:
            return self.key("assign('write')"), "on each file to change"
        return self.key("seal"), "to preview and seal"

    def _draw_here(self) -> None:
        box, path = self._boxes["here"], self.view.path
        box.border_title = Text(tail(visible(path or ""), max(8, box.size.width - 4)))
        lines = [line for describer in self.describers for line in describer(path)] if path else []
        self._panels["here"].show(Text("\n").join(lines), box.size.height)

    def _reason(self, path: str) -> str:
        if not path.endswith("/"):
            return self.ground.reason(path, self.bounds.set_of(path))
        counts = self.view.counts(path)
        return self.ground.reason(path, next(iter(counts))) if len(counts) == 1 else ""

    def _remark(self, path: str) -> str:
        if path in self._planned:
            return "planned, new"
        if not path.endswith("/") and self.bounds.is_secret(path):
            return "never readable"
        if self.bounds.is_sets_file(path):
            return "sets file"
        reason = "ignored by git" if path in self.ground.ignored else self._reason(path)
        if reason == "tests" and self.bounds.may_gain_tests(path):
            return "tests, may gain cases"
        parent = path[: path.rfind("/", 0, -1) + 1]
        return "" if reason == "source" or (parent and reason == self._reason(parent)) else reason

    def _describe(self, path: str) -> Iterable[Text]:
        palette = palette_of(self.app)
        if path.endswith("/"):
            return panels.about_folder(self.view.counts(path), self._reason(path), palette)
        lines = panels.about_file(path, self.bounds, self._reason(path), palette)
        return [*lines, Text("Planned: it does not exist yet.", palette.muted)] if path in self._planned else lines
