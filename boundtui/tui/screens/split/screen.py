"""Split: a proposal to adjust and save, for an oversized ticket or a finished change."""

import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import ProgressBar

from boundtui.codegraph.files import ProgressCallback
from boundtui.errors import BoundError
from boundtui.reports.split import summary
from boundtui.split.plan import SplitPlan
from boundtui.split.prepare import MOST_FILES
from boundtui.text import count, visible
from boundtui.tui.app import BoundApp
from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import palette_of
from boundtui.tui.dialogs import LineDialog, Notice
from boundtui.tui.screens.split import wording
from boundtui.tui.screens.split.board import Board
from boundtui.tui.screens.split.saving import Job, Offer, Saved, offer_for
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.title import TitleBar

T = TypeVar("T")


class _Abandoned(Exception):
    """The screen was left while work was under way."""


class _Done(Message):
    def __init__(self, then: Callable[[], object]) -> None:
        super().__init__()
        self.then = then


def _key(keys: str, action: str, label: str, tooltip: str, *, show: bool = False) -> Binding:
    return Binding(keys, action, label, show, id="split." + label.lower().replace(" ", "_"), tooltip=tooltip)


class SplitScreen(Screen[Saved | None]):
    """Closes with what was saved, if anything. `load` runs off the screen's thread."""

    CSS_PATH = "split.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("h,left,shift+tab", "part(-1)", "Previous part", "Go to the part on the left"),
        _key("l,right,tab", "part(1)", "Next part", "Go to the part on the right"),
        *MOVES,
        _key("ctrl+s", "save", "Save", "Write the sets files, or make the branches", show=True),
        _key("H,shift+left", "shift(-1)", "Move left", "Move the file to the part on the left", show=True),
        _key("L,shift+right", "shift(1)", "Move right", "Move the file to the part on the right", show=True),
        *(_key(str(n), f"put({n - 1})", f"Move to {n}", f"Move the file to part {n}") for n in range(1, 10)),
        _key("a", "add", "Add part", "Add an empty part after this one", show=True),
        _key("m", "rename", "Rename", "Name this part", show=True),
        _key("u", "undo", "Undo", "Take back the last edit", show=True),
        _key("U,ctrl+r", "redo", "Redo", "Make the undone edit again"),
        _key("slash", "find", "Find", "Go to a file by part of its path"),
        _key("enter", "details", "Why", "Every tie of this file and part, the warnings, and the cycles", show=True),
        _key("escape", "leave", "Back", "Leave this screen"),
        _key("q,ctrl+c", "leave(True)", "Quit", "Leave boundtui"),
    ]

    def __init__(self, load: Callable[[], Job]) -> None:
        super().__init__()
        self._load = load
        self.job: Job | None = None
        self.title_bar, self.board = TitleBar("split"), Board()
        self.saved: Saved | None = None
        self.refusal: BoundError | None = None
        self._past: list[tuple[SplitPlan, int, int]] = []
        self._future: list[tuple[SplitPlan, int, int]] = []
        self._kept: SplitPlan | None = None
        self._busy = False
        self._left = Event()

    @property
    def plan(self) -> SplitPlan | None:
        return self.board.plan

    def compose(self) -> ComposeResult:
        yield self.title_bar
        with Vertical(id="waiting"):
            yield Static(id="step")
            yield ProgressBar(show_eta=False, show_percentage=False)
        yield self.board
        yield Static(id="about")
        yield Hints()

    def on_mount(self) -> None:
        def propose(progress: ProgressCallback) -> tuple[Job, SplitPlan]:
            job = self._load()
            return job, job.propose(progress)

        def show(found: tuple[Job, SplitPlan]) -> None:
            self.job, self._kept = found
            self.board.show(self._kept, 0, 0)

        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_board_moved())
        self.on_board_moved()
        self._work("Reading the repository", propose, show)

    def on_unmount(self) -> None:
        self._left.set()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return True if action == "leave" or (self.plan and not self._busy) else None

    def on_board_moved(self) -> None:
        palette, plan = palette_of(self.app), self.plan
        if plan and self.job:
            state = "saved" if self.saved and plan is self._kept else "edited" if self._past else "proposed"
            self.title_bar.describe(self.job.name, f"{summary(plan)} {state}")
            lines = wording.under_cursor(plan, self.board.part, self.board.path, palette)
            self._fill_about(lines, wording.alerts(plan, palette))

    def on_resize(self) -> None:
        self.on_board_moved()

    def _fill_about(self, lines: list[Text], alerts: list[Text]) -> None:
        """The panel's height follows the terminal's alone, so that the board stays still as the cursor moves."""
        each = 2 if self.size.width < 140 and self.size.height >= 24 else 1
        width = max(10, self.size.width - 2)

        def wrapped(line: Text, most: int) -> list[Text]:
            rows = list(line.wrap(self.app.console, width)) or [Text()]
            return rows if len(rows) <= most else [*rows[: most - 1], Text(" ").join(rows[most - 1 :])]

        rows = [row for line in lines for row in wrapped(line, each)]
        rows += [Text()] * (2 * each - len(rows))
        warned = [row for line in alerts[:5] for row in wrapped(line, each)]
        if len(warned) > each + 1:
            warned[each].truncate(width - 16, overflow="ellipsis")
            warned[each].append(" enter shows all", palette_of(self.app).accent)
        about = self.query_one("#about", Static)
        about.styles.height = 3 * each + 1
        about.update(Text("\n").join(rows + warned[: each + 1]))

    def on_board_dropped(self, event: Board.Dropped) -> None:
        self.action_put(event.part)

    def action_part(self, step: int) -> None:
        self.board.go(self.board.part + step, self.board.row)

    def action_move(self, step: int) -> None:
        self.board.go(self.board.part, self.board.row + step)

    def action_page(self, pages: float) -> None:
        self.action_move(int(pages * max(2, self.board.page)))

    def action_end(self, step: int) -> None:
        self.action_move(step * MOST_FILES)

    def action_shift(self, step: int) -> None:
        self.action_put(self.board.part + step)

    def action_put(self, target: int) -> None:
        plan, path = self.plan, self.board.path
        if plan is None or path is None:
            self._say("This part has no file to move.")
        elif not 0 <= target < len(plan.parts):
            self._say("There is no part there. Press a to add one.")
        elif target == self.board.part:
            self._say("The file is in that part already.")
        elif moved := self._attempt(partial(plan.moved, path, target)):
            index = moved.part_of[path]
            self._edit(moved, index, moved.parts[index].files.index(path))
            if index != target:
                self._say(f"The parts were reordered, so that none needs a later one: this is now part {index + 1}.")

    def action_add(self) -> None:
        if plan := self.plan:
            leaks = plan.parts[self.board.part].leak  # they stay last
            self._edit(plan.with_new_part(self.board.part + (not leaks)), self.board.part + leaks, self.board.row)

    def action_rename(self) -> None:
        def rename(name: str | None) -> None:
            if name is not None and plan and (named := self._attempt(partial(plan.with_name, index, name))):
                self._edit(named, index, self.board.row)

        index = self.board.part
        if plan := self.plan:
            self.app.push_screen(LineDialog(f"Name part {index + 1}", plan.parts[index].name), rename)

    def action_undo(self) -> None:
        self._travel(self._past, self._future, "Nothing to undo.")

    def action_redo(self) -> None:
        self._travel(self._future, self._past, "Nothing to redo.")

    def action_find(self) -> None:
        def find(typed: str | None) -> None:
            if typed and (plan := self.plan):
                paths = list(plan.part_of)
                after = paths.index(self.board.path) + 1 if self.board.path else 0
                found = next((path for path in paths[after:] + paths[:after] if typed.lower() in path.lower()), None)
                if found is None:
                    self._say(f"No file here has {typed} in its path.")
                else:
                    self.board.go(plan.part_of[found], plan.parts[plan.part_of[found]].files.index(found))

        self.app.push_screen(LineDialog("Find a file"), find)

    def action_details(self) -> None:
        if plan := self.plan:
            self.app.push_screen(
                Notice("Why", wording.details(plan, self.board.part, self.board.path, palette_of(self.app)))
            )

    def action_save(self) -> None:
        def ask(offer: Offer[Saved]) -> None:
            self._offer(offer, done)

        def done(saved: Saved) -> None:
            self.saved, self._kept = saved, plan
            if isinstance(self.app, BoundApp):
                self.app.parting.append(visible(f"{saved.title}: {', '.join(saved.made)}"))
            self.on_board_moved()
            self._report(saved)

        plan, job, palette = self.plan, self.job, palette_of(self.app)
        if plan and job:
            self._work("Checking the parts", partial(offer_for, job, plan.without_empty_parts(), palette), ask)

    def action_leave(self, quit: bool = False) -> None:
        def leave(answer: str | None = "d") -> None:
            if answer == "d" and quit:
                self.app.exit()
            elif answer == "d":
                self.dismiss(self.saved)
            elif answer == "s":
                self.action_save()

        if self.plan is self._kept or self._busy:
            leave()
        else:
            edits = Text(f"{count(len(self._past), 'edit')} to the proposal would be lost.")
            self.app.push_screen(Notice("Not saved", edits, {"s": "save", "d": "discard"}), leave)

    def _offer(self, offer: Offer[T], then: Callable[[T], object]) -> None:
        def answered(key: str | None) -> None:
            if key:
                self._work(offer.title, offer.accept, then)

        self.app.push_screen(Notice(offer.title, offer.body, {offer.key: offer.verb}), answered)

    def _report(self, saved: Saved) -> None:
        def answered(key: str | None) -> None:
            if key == "enter":
                self.dismiss(self.saved)
            elif key and saved.verify:
                self._work("Verifying each part", partial(saved.verify, self._left), self._report)

        answers = {"v": "verify each part"} if saved.verify else {}
        self.app.push_screen(Notice(saved.title, saved.body, answers | {"enter": "done"}), answered)

    def _edit(self, plan: SplitPlan, part: int, row: int) -> None:
        if self.plan:
            self._past.append((self.plan, self.board.part, self.board.row))
        self._future.clear()
        self.board.show(plan, part, row)

    def _travel(
        self, source: list[tuple[SplitPlan, int, int]], sink: list[tuple[SplitPlan, int, int]], empty: str
    ) -> None:
        if source and self.plan:
            sink.append((self.plan, self.board.part, self.board.row))
            self.board.show(*source.pop())
        else:
            self._say(empty)

    def _attempt(self, edit: Callable[[], SplitPlan]) -> SplitPlan | None:
        try:
            return edit()
        except BoundError as error:
            self._say(str(error))
            return None

    def _say(self, words: str) -> None:
        self.app.clear_notifications()
        self.notify(visible(words), markup=False, timeout=4)

    def _work(self, title: str, work: Callable[[ProgressCallback], T], then: Callable[[T], object]) -> None:
        """Runs `work` in a thread, with its progress in place of the board. Leaving the screen ends it."""
        shown = "", 0.0

        def progress(step: str, done: int, total: int) -> None:
            nonlocal shown
            if self._left.is_set():
                raise _Abandoned
            if step != shown[0] or time.monotonic() > shown[1] + 0.1:
                shown = step, time.monotonic()
                self.post_message(_Done(partial(self._show_step, step, done, total)))

        def run() -> None:
            try:
                self.post_message(_Done(partial(finish, partial(then, work(progress)))))
            except BoundError as error:
                self.post_message(_Done(partial(finish, partial(self._failed, error))))
            except OSError as error:
                trouble = BoundError(f"{error}.", "Mend that, and try again.")
                self.post_message(_Done(partial(finish, partial(self._failed, trouble))))
            except _Abandoned:
                return

        def finish(last: Callable[[], object]) -> None:
            self._set_busy(False)
            last()

        self._set_busy(True)
        self._show_step(title, 0, 0)
        self.run_worker(run, thread=True)

    def on__done(self, event: _Done) -> None:
        event.then()

    def _set_busy(self, busy: bool) -> None:
        self._busy = self.query_one("#waiting").display = busy
        self.board.display = not busy
        self.refresh_bindings()

    def _show_step(self, step: str, done: int, total: int) -> None:
        self.query_one("#step", Static).update(Text(visible(step) + (f": {done:,} of {total:,}" if total else "")))
        self.query_one(ProgressBar).update(total=total or None, progress=done)

    def _failed(self, error: BoundError) -> None:
        def read(_: str | None) -> None:
            if self.plan is None:
                self.dismiss(None)

        self.refusal = None if self.plan else error
        body = Text.assemble((visible(error.message), palette_of(self.app).bad), "\n", visible(error.remedy))
        self.app.push_screen(Notice("Not done" if self.plan else "Cannot split", body), read)
