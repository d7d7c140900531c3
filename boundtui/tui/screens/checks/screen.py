"""Checks: the outcome in a sentence, a receipt for each check and subject, and the output, live or kept."""

import time
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from boundtui.run.records import read_transcript
from boundtui.text import count, visible
from boundtui.tui.common.jobs import Working
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.checks import wording
from boundtui.tui.screens.checks.checking import Checking, badge_of, has_checks, progress_in_words
from boundtui.tui.screens.checks.grid import Grid, Row
from boundtui.tui.screens.checks.output import Output, Passage
from boundtui.tui.screens.review.restoring import Confirm
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints, key_for
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.review import Review
from boundtui.verify.checks import SETUP, VerifyStep
from boundtui.verify.receipts import SUBJECTS, Receipt
from boundtui.verify.subjects import checks_of, setups_of

_LOOK_SECONDS = 3.0
_LONGEST_SUMMARY = 320  # an agent's question may run on; the transcript has it whole
_BAR = 12


class ChecksScreen(Working[None]):
    CSS_PATH = "checks.tcss"
    AUTO_FOCUS = "#grid"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("V", "verify", "Run", id="checks.run", tooltip="Run the checks on the change as it is now"),
        Binding("x", "cancel", "Cancel", id="checks.cancel", tooltip="End the running check, and all that it started"),
        Binding("t", "transcript", "Transcript", id="checks.transcript", tooltip="What the agent was told, and said"),
        Binding("tab,shift+tab", "other", "Other pane", id="checks.other_pane", tooltip="Go to the output, or back"),
        Binding("J", "slide(3)", "Scroll down", False, id="checks.down", tooltip="Scroll the output from either pane"),
        Binding("K", "slide(-3)", "Scroll up", False, id="checks.up", tooltip="Scroll the output back"),
        Binding("escape", "dismiss", "Back", id="checks.back", tooltip="Back to the diff; running checks go on"),
    ]

    def __init__(self, checking: Checking) -> None:
        super().__init__()
        self.checking = checking
        self.title_bar, self.headline = TitleBar("checks"), Static(id="headline")
        self.grid, self.output = Grid(), Output()
        self._transcript: list[Passage] | None = None  # while it is shown
        self._greeted = self._follow = False
        self._placed_for: object = None
        self._since: tuple[VerifyStep | None, float] = None, time.monotonic()

    @property
    def review(self) -> Review:
        assert self.checking.screen.review
        return self.checking.screen.review

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.headline, self.grid, self.output, Hints())

    def on_mount(self) -> None:
        self.checking.on_change = self.redraw
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())
        self.set_interval(_LOOK_SECONDS, self._look_again)
        self._follow = self.checking.running
        self.redraw()

    def on_unmount(self) -> None:
        if self.checking.on_change == self.redraw:
            self.checking.on_change = lambda: None

    def _look_again(self) -> None:
        """Review stops watching the files while it is covered, and a pass must not outlive an edit here either."""
        if not self.checking.running:
            self.checking.screen.judge_again()
            self.redraw()

    def on_grid_moved(self) -> None:
        self._follow = False
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        known = self.checking.known
        return bool(known and known.run) if action == "transcript" else True

    def action_verify(self) -> None:
        def answered(review: Review, yes: bool | None) -> None:
            if yes and not self.checking.running:
                self._transcript, self._follow = None, True
                self.checking.start(review)
                self.set_focus(self.grid)

        known, banner = self.checking.known, self.checking.screen.banner
        if self.checking.running:
            self.say(f"They are running. Press {key_for(self, 'cancel')} to cancel.")
        elif not has_checks(self.review):
            self.say("The sets declare no checks.")
        elif banner.error or banner.stale or known is None:
            self.say(str(banner.error or "The change is being judged; try again in a moment."))
        elif known.agreed:
            answered(self.review, True)
        else:
            question = Confirm("Run the change's code?", wording.asking(self.review))
            self.app.push_screen(question, partial(answered, self.review))

    def action_cancel(self) -> None:
        if self.checking.running:
            self.checking.stop()
        else:
            self.say("Nothing is running.")

    def action_transcript(self) -> None:
        def show(text: str) -> None:
            question = run.ending.question if run else ""
            asked = [Passage(f"The agent asks: {question}\n", "warning")] if question else []
            self._transcript = [*asked, *wording.of_transcript(text)]
            self.set_focus(self.output)
            self.redraw()

        run = self.checking.known.run if self.checking.known else None
        if self._transcript is not None:
            self._transcript = None
            self.redraw()
            self.set_focus(self.grid if self.grid.display else self.output)
        elif run:
            self.aside(partial(read_transcript, self.review.repo.root, run), show)

    def action_other(self) -> None:
        self.set_focus(self.grid if self.focused is self.output and self.grid.display else self.output)

    def action_slide(self, step: int) -> None:
        self.output.action_move(step)

    def redraw(self) -> None:
        if not self.is_open:
            return
        checking, review = self.checking, self.review
        verified = checking.verified
        self.title_bar.describe(review.ticket, review.basis.describe())
        self.headline.update(self._headline())
        self.grid.fill(self._rows(), faded=bool(verified and verified.stale))
        self.grid.display = bool(self.grid.rows) and self._transcript is None
        self.grid.border_title = "Receipts, stale" if self.grid.faded else "Receipts"
        self._place_cursor()
        self.grid.border_subtitle = self.grid.position
        self._fill_output()
        if checking.known and not self._greeted:
            self._greeted = True
            self.refresh_bindings()
            if checking.known.run and not (verified and verified.proof):
                self.action_transcript()
            elif not (checking.known.verified or checking.known.error or checking.running):
                self.call_later(self.action_verify)

    def _headline(self) -> RenderableType:
        palette, checking, verified = palette_of(self.app), self.checking, self.checking.verified
        error = checking.screen.banner.error or (checking.known.error if checking.known else None)
        run_them = f"Press {key_for(self, 'verify') or 'V'} to run the checks on it. That runs the change's code."
        label = "Next"
        if checking.running:
            if self._since[0] is not checking.step:
                self._since = checking.step, time.monotonic()
            done = _BAR * checking.step.done // checking.step.total if checking.step else 0
            token, style, label = "RUNNING", palette.warning_badge, ""
            said = "Cancelling…" if checking.cancel and checking.cancel.is_set() else progress_in_words(checking.step)
            action = f"[{'#' * done}{'.' * (_BAR - done)}] {time.monotonic() - self._since[1]:.0f} s"
        elif error:
            token, style, said, action = "NO RESULT", palette.warning_badge, error.message, error.remedy
        elif verified and verified.stale:
            token, style, action = "STALE", palette.warning_badge, run_them
            said = "These receipts describe an older tree, or other sets. They say nothing of this one."
        elif verified:
            token, style = verified.outcome, badge_of(verified, palette)
            said, action = verified.summary, verified.next_action
        else:
            token, style, action = "NOT RUN", palette.warning_badge, run_them
            said = "This tree has no receipts." if checking.known else "Looking for receipts…"
        said = " ".join(said.split())
        said = said if len(said) <= _LONGEST_SUMMARY else f"{said[:_LONGEST_SUMMARY]}…"
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True, justify="right", width=len(token) + 2)
        table.add_column(overflow="fold")
        table.add_row(Text.assemble((f" {token} ", style), justify="left"), Text(visible(said), palette.strong))
        table.add_row(Text(label, palette.accent), Text(visible(action)))
        return table

    def _rows(self) -> list[Row]:
        checking, verified = self.checking, self.checking.verified
        step = checking.step if checking.running else None
        proof = verified.proof if verified else None
        receipts: Sequence[Receipt] = checking.receipts if checking.running else proof.receipts if proof else ()
        readings = {reading.check: reading for reading in verified.readings} if verified else {}

        def row(name: str, found: Sequence[Receipt], setup: bool) -> Row:
            by_subject = {one.subject: one for one in found if one.check == name}
            running = SUBJECTS.index(step.subject) if step and (step.check, step.setup) == (name, setup) else None
            remark = wording.REMARKS[readings[name].kind] if name in readings and not setup else ("", "")
            return Row(name, [by_subject.get(subject) for subject in SUBJECTS], running, *remark, setup)

        set_up: Sequence[Receipt] = checking.setups if checking.running else ()
        if proof:
            pairs = ((one, subject) for one in proof.setups for subject in SUBJECTS if proof.trees[subject] == one.tree)
            set_up = [one.for_subject(subject) for one, subject in pairs]
        setups = [row(SETUP, set_up, True)] if setups_of(self.review) else []
        return [*setups, *(row(name, receipts, False) for name in checks_of(self.review))]

    def _place_cursor(self) -> None:
        """On what is running; then on the receipt that says the most."""
        verified, rows = self.checking.verified, self.grid.rows
        for at, row in enumerate(rows):
            if self._follow and row.running is not None:
                self.grid.place(at, row.running)
        if verified and verified.readings and verified is not self._placed_for:
            self._placed_for, worst = verified, verified.readings[0]
            at = next(at for at, row in enumerate(rows) if row.name == worst.check and not row.setup)
            column = SUBJECTS.index("bounded" if worst.kind == "self_scoring" else "delivered")
            self.grid.place(0 if rows[at].receipts[column] is None else at, column)

    def _fill_output(self) -> None:
        checking, verified, grid = self.checking, self.checking.verified, self.grid
        if self._transcript is not None and checking.known and (run := checking.known.run):
            how = "in the sandbox" if run.sandboxed else "with no sandbox"
            self.output.border_title = f"Transcript: {count(run.attempts, 'attempt')}, {how}"
            self.output.show(self._transcript)
            return
        if not grid.rows:
            self.output.border_title = ""
            self.output.show([Passage("The sets declare no checks.", "muted")])
            return
        row, subject = grid.rows[grid.row], SUBJECTS[grid.column]
        receipt = row.receipts[grid.column]
        self.output.border_title = Text(f"{visible(row.name)} on {subject}: {wording.MEANINGS[subject]}")
        if checking.step and row.running == grid.column:
            passages = [Passage(f"$ {checking.step.command}", "accent"), Passage(checking.live.rstrip("\n"))]
            self.output.show(passages, live=True)
        elif verified and verified.proof:
            reading = next((one for one in verified.readings if one.check == row.name and not row.setup), None)
            self.output.show([*wording.about(verified, reading, receipt)])
        elif receipt:
            self.output.show([*wording.of_receipt(receipt)])
        else:
            commands = setups_of(self.review) if row.setup else [checks_of(self.review)[row.name]]
            self.output.show([Passage(f"$ {command}", "muted") for command in commands])
