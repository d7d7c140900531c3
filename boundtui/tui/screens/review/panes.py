"""The two panes of the Review screen, and keeping the open file in step with the cursor."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.timer import Timer
from textual.widget import Widget

from boundtui.findings.model import Finding
from boundtui.repo.git import Repo
from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import count, visible
from boundtui.tui.common.palette import SEVERITY_MARKS, palette_of
from boundtui.tui.screens.review import pages
from boundtui.tui.screens.review.files import Facts, FileList
from boundtui.tui.screens.review.items import Item, listed
from boundtui.tui.screens.review.judged import Judged
from boundtui.tui.screens.review.pages import Page, PageCache
from boundtui.tui.widgets.diff.model import Diff, LineAnnotation, LinePosition
from boundtui.tui.widgets.diff.view import DiffView, ReadingPosition
from boundtui.tui.widgets.hints import Hints, key_for
from boundtui.tui.widgets.listing import Listing, tail
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, Review

_SEVERITY_HUES = {"high": "red", "medium": "orange", "low": "blue"}
_SET_HUES = {"write": "green", "companion": "green"}
_READ_AHEAD = 40
_PATIENCE = 0.1  # seconds for which the last file stays while the next is read, so that the pane does not flash


class Panes(Judged):
    """Add to `annotators` to put words beside lines, and to `listeners` to hear of each new review."""

    def __init__(self, repo: Repo, request: Request, review: Review | None = None) -> None:
        super().__init__(repo, request, review)
        self.files, self.view = FileList(self.facts, id="files"), DiffView(id="diff")
        self.item: Item | None = None  # the one that is open
        self.changes: dict[str, Change] = {}
        self.findings: dict[str, list[Finding]] = {}
        self.annotators: list[Callable[[Item], Iterable[LineAnnotation]]] = [self._about, self._found]
        self.listeners: list[Callable[[Review], object]] = []
        self.keep: Callable[[Item], bool] = lambda item: True
        self.narrowed = ""  # the filter, in words
        self.left_pane: Widget = self.files
        self.match = ""  # which match of the search the cursor was put on
        self.touched = False  # until the user acts, the cursor follows the worst change
        self._leaks: dict[str, int] = {}
        self._base: str | None = None
        self._shelf = PageCache()
        self._page: Page | None = None  # None while the open item is being read
        self._spots: dict[str, ReadingPosition] = {}
        self._on_arrival: Callable[[], object] | None = None
        self._reading = self._reading_ahead = False
        self._labels: dict[tuple[Widget, str], Text] = {}
        self._waiting: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield Horizontal(self.files, self.view, id="panes")
        yield Hints()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.label_panes())
        self.banner.keys = key_for(self, "details"), key_for(self, "base")
        self.start()

    def on_key(self) -> None:
        self.touched = True

    def on_mouse_down(self) -> None:
        self.touched = True

    def facts(self, item: Item) -> Facts:
        findings = self.findings.get(item.path, ())
        if item.change:
            return Facts(item.change.set, findings, self._shelf.counts.get(pages.key_of(item), ""))
        if item.outside or self.review is None:
            return Facts("none", findings)
        return Facts(self.review.judges.set_of(item.path), findings, "untouched")

    def show_review(self, review: Review) -> None:
        if self._base not in (None, review.basis.base):  # an unchanged file is read from the base
            self._shelf, self._page, self._spots = PageCache(self._shelf.ignore_spaces), None, {}
        self._base = review.basis.base
        earlier, self.changes = self.changes, {change.path: change for change in review.changes}
        kept = [
            finding
            for path, findings in self.findings.items()
            for finding in findings
            if not review.analysed and path in earlier and path in self.changes
        ]
        self.findings = {}
        for finding in dict.fromkeys([*review.findings, *kept]):
            self.findings.setdefault(finding.path, []).append(finding)
        for listener in self.listeners:
            listener(review)
        self.relist()

    def relist(self) -> None:
        """Fill the list again, with the cursor on the same file if it is still there."""
        if self.review is None:
            return
        files = self.files
        rows = listed(self.review, self.findings, self.keep)
        leaks = (row.path for row in rows if isinstance(row, Item) and row.change and row.change.leak)
        self._leaks = {path: number for number, path in enumerate(leaks, 1)}
        files.empty = "Nothing matches." if self.narrowed else "Nothing changed."
        files.items = rows
        same = files.find(self.item.path) if self.item else None
        files.fill(rows, 0 if not self.touched else files.cursor if same is None else same)
        current = files.current
        if self.item and self.left_pane is not files:
            current = self.item_at(self.item.path)
        self.open(current if isinstance(current, Item) else None)

    def item_at(self, path: str) -> Item:
        return Item(path, self.changes.get(path), path not in self.changes and path in self.findings)

    def select(self, path: str, then: Callable[[], object] | None = None) -> None:
        """Move the cursor to a file and open it. `then` runs once its diff is there."""
        self.follow(path)
        self.open(self.item_at(path), then)

    def follow(self, path: str) -> None:
        if (index := self.files.find(path)) is not None:
            self.files.place_cursor(index)

    def open(self, item: Item | None, then: Callable[[], object] | None = None) -> None:
        previous, self.item, self._on_arrival = self.item, item, then
        if item and previous and self._page and pages.key_of(item) == pages.key_of(previous):
            self.annotate()
            self._arrived()
            return
        if previous and self._page and (spot := self.view.spot):
            self._spots[previous.path] = spot
        if page := (self._shelf.get(item) if item else pages.notice("")):
            self._show(page)
            return
        self._page = None
        if previous is None:
            self._read()
            self._show_waiting()
            return
        self.call_after_refresh(self._read)  # starting git would hold up the frame that moves the cursor
        self._waiting = self._waiting or self.set_timer(_PATIENCE, self._show_waiting)

    def _show_waiting(self) -> None:
        self._waiting = None
        if self.item and not self._page:
            waiting = pages.notice("Reading…")
            self.view.show(waiting.diff, waiting.colours, self._about(self.item))
            self.label_panes()

    def action_spaces(self) -> None:
        if self.item and self._page and (spot := self.view.spot):
            self._spots[self.item.path] = replace(spot, folded=True)
        self._shelf, self._page = PageCache(not self._shelf.ignore_spaces), None
        self.say(f"Changes of whitespace alone are {'hidden' if self._shelf.ignore_spaces else 'shown'}.")
        self.open(self.item)

    @property
    def diff(self) -> Diff | None:
        """The open file's, once it has been read."""
        return self._page.diff if self._page else None

    def annotate(self) -> None:
        if self._page:
            self.view.annotate(self._annotations())
        self.files.refresh()
        self.label_panes()

    def _annotations(self) -> list[LineAnnotation]:
        return [annotation for annotator in self.annotators for annotation in annotator(self.item)] if self.item else []

    def _read(self) -> None:
        """One at a time: a held key must not start a git for every file that it passes."""
        if self.review and self.item and not self._page and not self._reading:
            self._reading = True
            work, done = (
                partial(self._shelf.read, self.review, self.item),
                partial(self._was_read, self._shelf, self.item),
            )
            self.aside(work, done, lambda error: done(pages.failure(error)), droppable=True)

    def _was_read(self, shelf: PageCache, item: Item, page: Page) -> None:
        self._reading = False
        shelf.put(item, page)
        if shelf is self._shelf and self.item and pages.key_of(item) == pages.key_of(self.item):
            self.files.refresh_line(self.files.cursor)
            self._show(page)
        self._read()

    def _show(self, page: Page) -> None:
        self._page, item, self.match = page, self.item, ""
        spot = self._spots.get(item.path) if item else None
        if item and not item.change and not spot:
            spot = ReadingPosition(LinePosition("new", 0), y=self.size.height, opened=(range(len(page.diff.new)),))
        self.view.show(page.diff, page.colours, self._annotations(), spot)
        self.label_panes()
        self._arrived()

    def _arrived(self) -> None:
        then, self._on_arrival = self._on_arrival, None
        if then:
            then()
        self.call_after_refresh(self._catch_up)

    def _catch_up(self) -> None:
        if self.review is not self.banner.unanalysed:
            self.analyse()
        self._read_ahead()
        self._prepare_next()

    def _prepare_next(self) -> None:
        below = (
            row for row in self.files.items[self.files.cursor + 1 : self.files.cursor + 3] if isinstance(row, Item)
        )
        if (item := next(below, None)) and (page := self._shelf.get(item)):
            self.view.prepare(page.diff, page.colours)

    def _read_ahead(self) -> None:
        if self.review is None or self._reading_ahead:
            return
        unknown = (item for item in self.files.near() if pages.key_of(item) not in self._shelf.counts)
        if changes := [item.change for item in unknown if item.change][:_READ_AHEAD]:
            self._reading_ahead = True
            done = partial(self._was_read_ahead, self._shelf, changes)
            work = partial(self._shelf.read_ahead, self.review, changes)
            self.aside(work, done, lambda error: done([pages.failure(error)] * len(changes)), droppable=True)

    def _was_read_ahead(self, shelf: PageCache, changes: list[Change], read: list[Page]) -> None:
        self._reading_ahead = False
        for change, page in zip(changes, read, strict=True):
            shelf.put(Item(change.path, change), page)
        self.files.refresh()
        self._read_ahead()
        self._prepare_next()

    def on_file_list_scrolled(self) -> None:
        self._read_ahead()

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        if isinstance(current := self.files.current, Item):
            self.open(current)

    def on_listing_chosen(self) -> None:
        self.view.focus()

    def on_diff_view_moved(self) -> None:
        self.label_panes()

    def _about(self, item: Item) -> Iterator[LineAnnotation]:
        change = item.change
        if change:
            label = "LEAK" if change.leak else ""
            yield LineAnnotation(None, label, change.reason, "red" if change.leak else _SET_HUES.get(change.set, ""))
            if others := pages.other_versions(change):
                shown, other = pages.where(change.difference.versions[0]), pages.where(others[0])
                text = f"Shown as it is {shown}; it differs {other}. Press {key_for(self, 'version')} to see that."
                yield LineAnnotation(None, "!", text, "orange")
        elif self.review and not item.outside:
            name, reason = self.review.judges.place(item.path)
            label, reason = "Untouched." if name in _SET_HUES else "Unchanged.", reason if self.review.sets else ""
            yield LineAnnotation(None, label, reason, "orange" if name in _SET_HUES else "")

    def _found(self, item: Item) -> Iterator[LineAnnotation]:
        findings = self.findings.get(item.path, ())
        if findings and self.diff and len(self.diff.edits) > 2:
            text = f"{count(len(findings), 'finding')} below. Press {key_for(self, 'finding')} to go there."
            yield LineAnnotation(None, SEVERITY_MARKS[findings[0].severity], text, _SEVERITY_HUES[findings[0].severity])
        for finding in findings:
            label, hue = f"{SEVERITY_MARKS[finding.severity]} {finding.severity}", _SEVERITY_HUES[finding.severity]
            unsaid = ("" if side in finding.message else side for side in (finding.before, finding.after))
            yield LineAnnotation(self.place_of(finding), label, finding.message, hue, *unsaid)

    def place_of(self, finding: Finding) -> LinePosition:
        change = self.changes.get(finding.path)
        return LinePosition("old" if change and change.status == "deleted" else "new", finding.line - 1)

    def progress(self) -> str:
        return count(len(self.changes), "file")

    def label_panes(self) -> None:
        item, view, palette = self.item, self.view, palette_of(self.app)
        where = [f"leak {self._leaks[item.path]}/{len(self._leaks)}"] if item and item.path in self._leaks else []
        if hunks := view.rows.hunks:
            where.append(f"hunk {view.hunk:,}/{len(hunks):,}")
        if view.query_text:
            where.insert(0, f"/{tail(visible(view.query_text), 16)} {self.match}".rstrip())
        title = Text()
        if item:
            name = self.facts(item).set
            letter = "" if item.outside else SET_LETTERS[name] + " "
            path = tail(visible(item.path), max(20, (view.size.width or 80) - 7))
            title = Text.assemble((letter, palette.sets[name]), path)
        for pane, edge, text in (
            (self.files, "border_title", Text(visible(self.narrowed or "Worst first"))),
            (self.left_pane, "border_subtitle", Text(self.progress())),
            (view, "border_title", title),
            (view, "border_subtitle", Text("  ".join(where))),
        ):
            if self._labels.get((pane, edge)) != text:  # setting one redraws its whole pane
                self._labels[pane, edge] = text
                setattr(pane, edge, text)
