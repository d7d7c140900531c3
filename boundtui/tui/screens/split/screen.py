"""Split: a proposal to adjust and save, for an oversized ticket or a finished change."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from boundtui.codegraph.files import ProgressCallback
from boundtui.errors import BoundError
from boundtui.reports.split import summary
from boundtui.split.plan import SplitPlan
from boundtui.split.prepare import MOST_FILES
from boundtui.split.ticket import OversizedTicket
from boundtui.text import count, visible
from boundtui.tui.app import BoundApp
from boundtui.tui.common.history import History, HistoryStep
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import palette_of
from boundtui.tui.common.progress import progress_of_current_job
from boundtui.tui.common.signing import SIGNING_JOB, start_signing
from boundtui.tui.screens.split import wording
from boundtui.tui.screens.split.bindings import SPLIT_BINDINGS
from boundtui.tui.screens.split.board import PartsBoard
from boundtui.tui.screens.split.explanation import ExplanationPanel
from boundtui.tui.screens.split.progress import ProgressPanel
from boundtui.tui.screens.split.saving import SavedSplit, SaveOffer, Splittable, offer_for, signed_report, signing_offer
from boundtui.tui.widgets.dialogs import LineDialog, Notice
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.title import TitleBar

if TYPE_CHECKING:
    from boundtui.session.signed_ticket import SignedBranch

T = TypeVar("T")

_JOB = "split"  # the screen's one kind of job: proposing, saving and verifying never overlap


class _BoardState(NamedTuple):
    """What undo brings back: the plan, and the cursor's place in it."""

    plan: SplitPlan
    part: int
    row: int


class SplitScreen(Screen[SavedSplit | None]):
    """Closes with what was saved, if anything. `load` runs in the background."""

    CSS_PATH = "split.tcss"
    BINDINGS: ClassVar[list[BindingType]] = SPLIT_BINDINGS

    def __init__(self, load: Callable[[], Splittable]) -> None:
        super().__init__()
        self.board = PartsBoard()
        self.refusal: BoundError | None = None  # why there could be no proposal at all
        self._load = load
        self._subject: Splittable | None = None
        self._saved: SavedSplit | None = None
        self._unedited: SplitPlan | None = None  # as proposed or last saved: leaving it loses nothing
        self._history: History[_BoardState] = History()
        self._jobs = Jobs(self)
        self._title_bar = TitleBar("split")
        self._progress = ProgressPanel()
        self._explanation = ExplanationPanel()

    @property
    def plan(self) -> SplitPlan | None:
        return self.board.plan

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._progress
        yield self.board
        yield self._explanation
        yield Hints()

    def on_mount(self) -> None:
        def propose(progress: ProgressCallback) -> tuple[Splittable, SplitPlan]:
            subject = self._load()
            return subject, subject.propose(progress)

        def show(proposed: tuple[Splittable, SplitPlan]) -> None:
            self._subject, self._unedited = proposed
            self.board.show(self._unedited, 0, 0)

        self.app.theme_changed_signal.subscribe(self, lambda _: self._describe())
        self._start_job("Reading the repository", propose, show)

    def on_unmount(self) -> None:
        self._jobs.cancel(_JOB)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Without a plan on show, the only thing to do is to leave."""
        if self._jobs.is_running(SIGNING_JOB):
            return None
        if action == "leave" or (self.plan and not self._jobs.is_running(_JOB)):
            return True
        return None

    def on_resize(self) -> None:
        self._describe()

    def on_parts_board_moved(self) -> None:
        self._describe()

    def on_parts_board_dropped(self, event: PartsBoard.Dropped) -> None:
        self.action_put(event.part)

    def _describe(self) -> None:
        """Bring the title bar and the panel under the board up to date."""
        plan = self.plan
        if plan is None or self._subject is None:
            return
        if self._saved and plan is self._unedited:
            state = "saved"
        elif self._history.edits:
            state = "edited"
        else:
            state = "proposed"
        self._title_bar.describe(self._subject.name, f"{summary(plan)} {state}")
        palette = palette_of(self.app)
        under_cursor = wording.under_cursor(plan, self.board.part, self.board.path, palette)
        self._explanation.show(under_cursor, wording.alerts(plan, palette))

    # Moving the cursor

    def action_part(self, step: int) -> None:
        self.board.go(self.board.part + step, self.board.row)

    def action_move(self, step: int) -> None:
        self.board.go(self.board.part, self.board.row + step)

    def action_page(self, pages: float) -> None:
        self.action_move(int(pages * max(2, self.board.page)))

    def action_end(self, step: int) -> None:
        self.action_move(step * MOST_FILES)

    def action_find(self) -> None:
        self.app.push_screen(LineDialog("Find a file"), self._find)

    def _find(self, typed: str | None) -> None:
        """Go to the next file whose path holds the text, starting again from the first after the last."""
        plan = self.plan
        if not typed or plan is None:
            return
        paths = list(plan.part_of)
        start = paths.index(self.board.path) + 1 if self.board.path else 0
        for path in paths[start:] + paths[:start]:
            if typed.lower() in path.lower():
                self.board.go(*_place_of(path, plan))
                return
        say(self, f"No file here has {typed} in its path.")

    def action_details(self) -> None:
        if self.plan:
            details = wording.details(self.plan, self.board.part, self.board.path, palette_of(self.app))
            self.app.push_screen(Notice("Why", details))

    # Editing the plan

    def action_shift(self, step: int) -> None:
        self.action_put(self.board.part + step)

    def action_put(self, target: int) -> None:
        """Move the file under the cursor to a part, counted from 0."""
        plan, path = self.plan, self.board.path
        if plan is None or path is None:
            say(self, "This part has no file to move.")
        elif not 0 <= target < len(plan.parts):
            say(self, f"There is no part there. Press {key_label(self, 'split.add_part')} to add one.")
        elif target == self.board.part:
            say(self, "The file is in that part already.")
        elif moved := self._attempt(partial(plan.moved, path, target)):
            part, row = _place_of(path, moved)
            self._edit(moved, part, row)
            if part != target:
                say(self, f"The parts were reordered, so that none needs a later one: this is now part {part + 1}.")

    def action_add(self) -> None:
        plan, part = self.plan, self.board.part
        if plan is None:
            return
        if plan.parts[part].leak:  # the leaks stay last, and the cursor stays on them
            self._edit(plan.with_new_part(part), part + 1, self.board.row)
        else:
            self._edit(plan.with_new_part(part + 1), part, self.board.row)

    def action_rename(self) -> None:
        plan, part = self.plan, self.board.part
        if plan is None:
            return

        def rename(name: str | None) -> None:
            if name is None:
                return
            if renamed := self._attempt(partial(plan.with_name, part, name)):
                self._edit(renamed, part, self.board.row)

        self.app.push_screen(LineDialog(f"Name part {part + 1}", plan.parts[part].name), rename)

    def action_undo(self) -> None:
        self._restore(self._history.undo(self._board_state()), "Nothing to undo.")

    def action_redo(self) -> None:
        self._restore(self._history.redo(self._board_state()), "Nothing to redo.")

    def _attempt(self, edit: Callable[[], SplitPlan]) -> SplitPlan | None:
        """The edited plan, or None once the user has been told why the edit is refused."""
        try:
            return edit()
        except BoundError as error:
            say(self, visible(str(error)))
            return None

    def _edit(self, plan: SplitPlan, part: int, row: int) -> None:
        self._history.record(self._board_state())
        self.board.show(plan, part, row)

    def _restore(self, step: HistoryStep[_BoardState] | None, otherwise: str) -> None:
        if step:
            self.board.show(*step.state)
        else:
            say(self, otherwise)

    def _board_state(self) -> _BoardState:
        assert self.plan, "check_action allows no edit before there is a plan"
        return _BoardState(self.plan, self.board.part, self.board.row)

    # Saving and leaving

    def action_save(self) -> None:
        if isinstance(self._subject, OversizedTicket) and self._subject.signing.branch is not None:
            self._plan_signing(self._subject, self._subject.signing.branch)
        elif self.plan and self._subject:
            work = partial(offer_for, self._subject, self.plan.without_empty_parts(), palette_of(self.app))
            self._start_job("Checking the parts", work, self._ask_to_save)

    def _ask_to_save(self, offer: SaveOffer) -> None:
        def answered(key: str | None) -> None:
            if key:
                self._start_job(offer.title, offer.save, self._note_saved)

        self.app.push_screen(Notice(offer.title, offer.body, {offer.key: offer.verb}), answered)

    def action_sign(self) -> None:
        ticket = self._subject
        if not isinstance(ticket, OversizedTicket):
            say(self, "Only a ticket's parts can be signed: a ticket comes before the work.")
            return
        dialog = LineDialog("Sign the parts onto NAME-1, NAME-2…", ticket.signing.branch or f"agent/{ticket.name}")
        self.app.push_screen(dialog, partial(self._plan_signing, ticket))

    def _plan_signing(self, ticket: OversizedTicket, name: str | None) -> None:
        from boundtui.reports.declare import warning_lines
        from boundtui.session.signed_ticket import TicketPlan, sign_tickets
        from boundtui.signing.keys import needs_terminal
        from boundtui.split.signed_parts import overlaps_of, plan_signed_parts

        if name is None or self.plan is None:
            return
        plan = self.plan.without_empty_parts()

        def check(progress: ProgressCallback) -> tuple[list[TicketPlan], bool, list[str]]:
            parts = plan_signed_parts(ticket, plan, name.strip(), progress)
            return parts, needs_terminal(parts[0].key), warning_lines(overlaps_of(ticket, parts))

        def ask(checked: tuple[list[TicketPlan], bool, list[str]]) -> None:
            parts, prompts, overlaps = checked
            body = signing_offer(plan, [part.branch for part in parts], overlaps, palette_of(self.app))
            notice = Notice(f"Sign {count(len(parts), 'ticket')}", body, {"s": "sign them"})
            self.app.push_screen(notice, partial(sign, parts, prompts))

        def sign(parts: list[TicketPlan], prompts: bool, key: str | None) -> None:
            def done(signed: "list[SignedBranch]") -> None:
                self._note_saved(signed_report(plan, signed))

            if key:
                work = partial(sign_tickets, ticket.repo, parts)
                start_signing(self, self._jobs, work, done, self._job_failed, prompts=prompts)

        self._start_job("Checking the parts", check, ask)

    def _note_saved(self, saved: SavedSplit) -> None:
        self._saved = saved
        self._unedited = self.plan
        if isinstance(self.app, BoundApp):
            self.app.exit_messages.append(visible(f"{saved.title}: {', '.join(saved.made)}"))
            self.app.exit_messages += map(visible, saved.advice)
        self._describe()
        self._report(saved)

    def _report(self, saved: SavedSplit) -> None:
        def answered(key: str | None) -> None:
            if key == "enter":
                self.dismiss(self._saved)
            elif key == "v" and saved.verify:
                self._start_job("Verifying each part", saved.verify, self._report)

        answers = {"v": "verify each part", "enter": "done"} if saved.verify else {"enter": "done"}
        self.app.push_screen(Notice(saved.title, saved.body, answers), answered)

    def action_leave(self, quit: bool = False) -> None:
        def leave() -> None:
            if quit:
                self.app.exit()
            else:
                self.dismiss(self._saved)

        def answered(key: str | None) -> None:
            if key == "d":
                leave()
            elif key == "s":
                self.action_save()

        if self.plan is self._unedited or self._jobs.is_running(_JOB):
            leave()
        else:
            warning = Text(f"{count(self._history.edits, 'edit')} to the proposal would be lost.")
            self.app.push_screen(Notice("Not saved", warning, {"s": "save", "d": "discard"}), answered)

    # Background work

    def _start_job(self, title: str, work: Callable[[ProgressCallback], T], done: Callable[[T], object]) -> None:
        """Run `work` with its progress in place of the board. Leaving the screen ends it at its next step."""
        show_step = self._progress.show_step

        def succeeded(result: T) -> None:
            self._show_board_or_progress()
            done(result)

        self._jobs.start(lambda: work(progress_of_current_job(show_step)), succeeded, self._job_failed, kind=_JOB)
        show_step(title)
        self._show_board_or_progress()

    def _show_board_or_progress(self) -> None:
        working = self._jobs.is_running(_JOB)
        self._progress.display = working
        self.board.display = not working
        self.refresh_bindings()

    def _job_failed(self, error: BoundError) -> None:
        self._show_board_or_progress()
        body = Text.assemble((visible(error.message), palette_of(self.app).bad), "\n", visible(error.remedy))
        if self.plan:
            self.app.push_screen(Notice("Not done", body))
        else:
            self.refusal = error
            self.app.push_screen(Notice("Cannot split", body), self._close_without_a_plan)

    def _close_without_a_plan(self, _answer: str | None) -> None:
        self.dismiss(None)


def _place_of(path: str, plan: SplitPlan) -> tuple[int, int]:
    """A file's part, and its row in that part."""
    part = plan.part_of[path]
    return part, plan.parts[part].files.index(path)
