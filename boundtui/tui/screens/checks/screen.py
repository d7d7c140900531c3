"""Checks: the outcome in a sentence, a receipt for each check and subject, and the output, live or kept."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.widget import Widget

from boundtui.run.records import RunRecord, read_transcript
from boundtui.text import count, visible
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.checks import wording
from boundtui.tui.screens.checks.grid import ReceiptGrid
from boundtui.tui.screens.checks.headline import ChecksHeadline
from boundtui.tui.screens.checks.model import ChecksModel, has_checks
from boundtui.tui.screens.checks.output import OutputPane, Passage
from boundtui.tui.screens.checks.rows import ReceiptRow, receipt_rows
from boundtui.tui.widgets.dialogs import Confirm
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.prompt import Prompt
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.review import Review
from boundtui.verify.commands import checks_of, declares_checks, setups_of, suggested_check, with_check
from boundtui.verify.outcome import Verification
from boundtui.verify.receipts import SUBJECTS

_JUDGE_SECONDS = 3.0


def open_checks(node: Widget, checks: ChecksModel) -> None:
    """Open the Checks screen, or say why it would be empty."""
    review = checks.source.review
    if review is None or checks.source.error:
        say(node, "The checks come after the verdict.")
    else:
        node.app.push_screen(ChecksScreen(checks))


class ChecksScreen(Screen[None]):
    """Draws a `ChecksModel`, which belongs to the Review screen and outlives this one."""

    CSS_PATH = "checks.tcss"
    AUTO_FOCUS = "#grid"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("checks.run", "V", "verify", "Run", "Run the checks on the change as it is now", show=True),
        bind("checks.hunks", "H", "hunks", "Hunks", "Run, and undo each source hunk to see what is noticed", show=True),
        bind("checks.evidence", "e", "evidence", "Evidence", "What the extra runs showed and printed", show=True),
        bind("checks.command", "c", "command", "Command", "Give the check, where the sets have none", show=True),
        bind("checks.cancel", "x", "cancel", "Cancel", "End the running check, and all that it started", show=True),
        bind("checks.transcript", "t", "transcript", "Transcript", "What the agent was told, and said", show=True),
        bind("checks.other_pane", "tab,shift+tab", "other", "Other pane", "Go to the output, or back", show=True),
        bind("checks.down", "J", "slide(3)", "Scroll down", "Scroll the output from either pane"),
        bind("checks.up", "K", "slide(-3)", "Scroll up", "Scroll the output back"),
        bind("checks.back", "escape", "dismiss", "Back", "Back to the diff; running checks go on", show=True),
    ]

    def __init__(self, checks: ChecksModel) -> None:
        super().__init__()
        self._checks = checks
        self._jobs = Jobs(self)
        self._title_bar = TitleBar("checks")
        self._headline = ChecksHeadline(checks)
        self._grid = ReceiptGrid()
        self._output = OutputPane()
        self._hints = Hints(self._can_act)
        self._transcript: list[Passage] | None = None  # while it is shown
        self._shows_evidence = False
        self._cursor_follows_run = checks.progress is not None
        self._cursor_placed_for: Verification | None = None
        self._has_seen_results = False

    @property
    def _review(self) -> Review:
        assert self._checks.source.review  # `open_checks` saw to that
        return self._checks.with_given_check(self._checks.source.review)

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._headline
        yield self._grid
        yield self._output
        yield self._hints

    def on_mount(self) -> None:
        self._checks.on_change.append(self._redraw)
        self._checks.on_tick.append(self._redraw)
        self.app.theme_changed_signal.subscribe(self, lambda _: self._redraw())
        self.set_interval(_JUDGE_SECONDS, self._judge_again)
        self._redraw()

    def on_unmount(self) -> None:
        for callbacks in (self._checks.on_change, self._checks.on_tick):
            if self._redraw in callbacks:
                callbacks.remove(self._redraw)

    def on_receipt_grid_moved(self) -> None:
        self._cursor_follows_run = False
        self._shows_evidence = False
        self._redraw()

    def _judge_again(self) -> None:
        """Review stops watching the files while it is covered, and a pass must not outlive an edit here either."""
        if not self._checks.progress:
            self._checks.source.judge_again()

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "transcript" or self._checks.agent_run is not None

    def _can_act(self, key_id: str) -> bool:
        is_running = self._checks.progress is not None
        if key_id == "checks.cancel":
            return is_running
        if key_id == "checks.evidence":
            return bool(self._checks.verification and self._checks.verification.checks)
        if key_id == "checks.command":
            return not is_running and not declares_checks(self._review)
        return not is_running or key_id not in ("checks.run", "checks.hunks")

    def action_verify(self) -> None:
        self._offer_run(hunks=False)

    def action_hunks(self) -> None:
        self._offer_run(hunks=True)

    def action_command(self) -> None:
        if declares_checks(self._review):
            say(self, "The sets declare checks, and no other can take their place.")
        elif self._can_run():
            self._ask_for_command(hunks=False)

    def action_evidence(self) -> None:
        if self._can_act("checks.evidence"):
            self._shows_evidence = not self._shows_evidence
            self._transcript = None
            self._redraw()
        else:
            say(self, "The evidence comes once the checks have run on this tree.")

    def _can_run(self) -> bool:
        """If not, it says why."""
        checks = self._checks
        if checks.progress:
            say(self, f"They are running. Press {key_label(self, 'checks.cancel')} to cancel.")
        elif checks.source.current is None or checks.results is None:
            say(self, str(checks.source.error or "The change is being judged; try again in a moment."))
        else:
            return True
        return False

    def _offer_run(self, *, hunks: bool) -> None:
        if not self._can_run():
            return
        if not has_checks(self._review):
            self._ask_for_command(hunks=hunks)
        elif self._checks.results and self._checks.results.agreed:
            self._run_checks(self._review, hunks, agreed=True)
        else:
            self._ask_for_consent(self._review, hunks)

    def _ask_for_command(self, *, hunks: bool) -> None:
        """It starts as the last one given, or else as the base suggests."""

        def ask(command: str) -> None:
            if not self.query(Prompt):
                self.mount(Prompt("Check with", command, partial(self._use_command, hunks)))

        if self._checks.given_check:
            ask(self._checks.given_check)
        else:
            self._jobs.start(partial(suggested_check, self._review), ask, droppable=True)

    def _use_command(self, hunks: bool, command: str | None) -> None:
        if command and command.strip() and is_open(self) and self.is_active and not declares_checks(self._review):
            # Later, since a dialog answers to whoever opened it, and the prompt is on its way out.
            self.call_later(self._ask_for_consent, with_check(self._review, command), hunks)

    def _ask_for_consent(self, review: Review, hunks: bool) -> None:
        question = Confirm("Run the change's code?", wording.consent_question(review))
        self.app.push_screen(question, partial(self._run_checks, review, hunks))

    def _run_checks(self, review: Review, hunks: bool, agreed: bool | None) -> None:
        if agreed and not self._checks.progress:
            self._transcript = None
            self._cursor_follows_run = True
            self._checks.run(review, hunks=hunks)
            self._grid.display = True
            self.set_focus(self._grid)

    def action_cancel(self) -> None:
        if self._checks.progress:
            self._checks.cancel()
        else:
            say(self, "Nothing is running.")

    def action_transcript(self) -> None:
        if self._transcript is not None:
            self._transcript = None
            self._redraw()
            self.set_focus(self._grid if self._grid.display else self._output)
        elif run := self._checks.agent_run:
            self._jobs.start(partial(read_transcript, self._review.repo.root, run), partial(self._show_transcript, run))

    def _show_transcript(self, run: RunRecord, text: str) -> None:
        self._transcript = list(wording.of_transcript(text, run.ending.question))
        self.set_focus(self._output)
        self._redraw()

    def action_other(self) -> None:
        self.set_focus(self._grid if self.focused is self._output and self._grid.display else self._output)

    def action_slide(self, step: int) -> None:
        self._output.action_move(step)

    # Drawing

    def _redraw(self) -> None:
        if not is_open(self):
            return
        self._title_bar.describe(self._review.ticket, self._review.basis.describe())
        self._headline.redraw()
        self._fill_grid()
        self._fill_output()
        self._hints.refresh()
        if not self._has_seen_results:
            self._act_on_first_results()

    def _act_on_first_results(self) -> None:
        """With no receipts to show, open the transcript if there is one, and otherwise run the checks."""
        results = self._checks.results
        verification = self._checks.verification
        if results is None:
            return
        self._has_seen_results = True
        self.refresh_bindings()
        if results.agent_run and not (verification and verification.proof):
            self.action_transcript()
        elif not (results.verification or results.error or self._checks.progress):
            self.call_later(self.action_verify)

    def _fill_grid(self) -> None:
        verification = self._checks.verification
        rows = receipt_rows(self._checks, self._review)
        self._grid.fill(rows, stale=bool(verification and verification.stale))
        self._grid.display = bool(rows) and self._transcript is None
        if self._cursor_follows_run:
            self._grid.go_to_running()
        if verification and verification.checks and verification is not self._cursor_placed_for:
            self._cursor_placed_for = verification
            self._grid.go_to_evidence(verification.checks[0])  # the worst
            self._shows_evidence = wording.leads_with_evidence(verification)

    def _fill_output(self) -> None:
        run = self._checks.agent_run
        verification = self._checks.verification
        if self._transcript is not None and run:
            sandbox = "in the sandbox" if run.sandboxed else "with no sandbox"
            self._output.border_title = f"Transcript: {count(run.attempts, 'attempt')}, {sandbox}"
            self._output.show(self._transcript)
        elif self._shows_evidence and verification:
            self._output.border_title = "Evidence"
            self._output.show(list(wording.of_evidence(verification)))
        elif self._grid.rows:
            self._show_receipt(self._grid.rows[self._grid.row], self._grid.column)
        else:
            self._output.border_title = ""
            self._output.show([Passage(wording.about_no_checks(self._review), "muted")])

    def _show_receipt(self, row: ReceiptRow, column: int) -> None:
        progress = self._checks.progress
        verification = self._checks.verification
        subject = SUBJECTS[column]
        receipt = row.receipts[column]
        self._output.border_title = Text(f"{visible(row.name)} on {subject}: {wording.SUBJECT_MEANINGS[subject]}")
        if progress and progress.step and row.running_column == column:
            command = Passage(f"$ {progress.step.command}", "accent")
            self._output.show([command, Passage(progress.output.rstrip("\n"))], live=True)
        elif verification and verification.proof:
            self._output.show(list(wording.of_result(verification, row.outcome, receipt)))
        elif receipt:
            self._output.show(list(wording.of_receipt(receipt)))
        else:
            commands = setups_of(self._review) if row.is_setup else [checks_of(self._review)[row.name]]
            self._output.show([Passage(f"$ {command}", "muted") for command in commands])
