"""The Declare screen: the user picks the write set, the questions are answered after each edit, and one key seals.

The dialogs and the other screens are imported when they open, so that this one starts sooner.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.signal import Signal

from boundtui.errors import BoundError
from boundtui.session.declare_flags import BranchFlags
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.editing import Target
from boundtui.sets.model import Sets
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.bindings import DECLARE_BINDINGS
from boundtui.tui.screens.declare.model.answers import AnsweredDraft
from boundtui.tui.screens.declare.model.draft import Draft
from boundtui.tui.screens.declare.model.editor import DraftEditor
from boundtui.tui.screens.declare.model.state import DeclareModel, ModelChange
from boundtui.tui.screens.declare.neighbour_text import neighbour_listing
from boundtui.tui.screens.declare.panes.bars import DraftTitle, Meter, StatusLine
from boundtui.tui.screens.declare.panes.path import PathPane
from boundtui.tui.screens.declare.panes.questions import QuestionsPane
from boundtui.tui.screens.declare.panes.ticket import TicketPane
from boundtui.tui.screens.declare.panes.tree import DraftTree
from boundtui.tui.widgets.dialogs import LineDialog, Notice
from boundtui.tui.widgets.hints import Hints

if TYPE_CHECKING:
    from boundtui.codegraph.neighbours import Neighbours

T = TypeVar("T")

# Sealed or signed; or on to the open session's review; or the sets files of the parts that the ticket was split into.
DeclareOutcome = Literal["sealed", "signed", "review"] | list[str]

_NO_WRITE_SET = "The write set is empty: pick the files that the ticket must change."
_TALL = 30  # rows from which the ticket has a pane of its own


class DeclareScreen(Screen[DeclareOutcome]):
    """Binds the keys to the model, and redraws the panes when the model changes."""

    CSS_PATH = "declare.tcss"
    AUTO_FOCUS = "#tree"
    VERTICAL_BREAKPOINTS = [(0, "short"), (_TALL, "tall")]  # noqa: RUF012 - Textual declares it so
    BINDINGS: ClassVar[list[BindingType]] = DECLARE_BINDINGS

    def __init__(self, files: RepoFiles, draft: Draft, greeting: str = "", signing: BranchFlags | None = None) -> None:
        super().__init__()
        self._jobs = Jobs(self)
        self.model = DeclareModel(
            files,
            draft,
            self._jobs,
            on_change=self._model_changed,
            key_label=partial(key_label, self),
            greeting=greeting,
            signing=signing,
        )
        self._editor = DraftEditor(self.model)
        self._neighbours_found: Signal[None] = Signal(self, "neighbours found")
        self.file_tree = DraftTree(self.model)
        self._title_bar = DraftTitle(self.model)
        self._meter = Meter(self.model)
        self._questions_pane = QuestionsPane(self.model)
        self._path_pane = PathPane(self.model)
        self._ticket_pane = TicketPane(self.model)
        self._status_line = StatusLine(self.model)

    @property
    def sets(self) -> Sets:
        return self.model.sets

    # Drawing

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._meter
        with Horizontal(id="panes"):
            yield self.file_tree
            yield Vertical(self._questions_pane, self._path_pane, self._ticket_pane, id="side")
        yield self._status_line
        yield Hints()

    def on_mount(self) -> None:
        self.file_tree.open_on_draft()
        self._redraw_path()
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())
        self.model.ask_questions()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def on_listing_highlighted(self) -> None:
        self._redraw_path()

    def _model_changed(self, change: ModelChange) -> None:
        if not is_open(self):
            return
        match change:
            case ModelChange.STATUS:
                self._status_line.redraw()
            case ModelChange.SETS:
                self.file_tree.follow_sets()
                self._redraw_path()
            case ModelChange.PATH_SETS:
                self.file_tree.follow_path_sets()
                self._meter.redraw(self.file_tree.counts())
                self._redraw_path()
            case ModelChange.ANSWERS:
                self.redraw()
            case ModelChange.NEIGHBOURS | ModelChange.WARNINGS:
                self.redraw()
                self._neighbours_found.publish(None)

    def redraw(self) -> None:
        """Draw every pane again."""
        self._title_bar.redraw()
        self._meter.redraw(self.file_tree.counts())
        self._questions_pane.redraw()
        self._ticket_pane.redraw()
        self._status_line.redraw()
        self.file_tree.refresh()
        self._redraw_path()

    def _redraw_path(self) -> None:
        """Describe the path under the cursor, and look up what is not known about it yet."""
        path = self.file_tree.path
        self._path_pane.redraw(path, self.file_tree.counts_below(path))
        if path:
            self.model.neighbours.follow_cursor(path)

    def _while_active(self, act: Callable[[T], object]) -> Callable[[T], None]:
        """Wrap what a key does once a job ends, so that it is dropped if another screen has opened meanwhile."""

        def act_if_active(result: T) -> None:
            if self.is_active:
                act(result)

        return act_if_active

    # Moving the cursor

    def action_find(self) -> None:
        self.file_tree.focus()
        self.file_tree.action_find()

    def action_to_writable(self, step: int) -> None:
        def go(answered: AnsweredDraft) -> None:
            if self.file_tree.reveal_first(answered.writable_after(self.file_tree.path or "", step)):
                self._redraw_path()
            else:
                self.model.warn("No file is writable yet.")

        self.model.with_answers(self._while_active(go))

    # Editing

    def action_assign(self, target: Target) -> None:
        self._editor.assign(self.file_tree.path, target)

    def action_toggle_new_tests(self) -> None:
        self._editor.toggle_new_tests()

    def action_toggle_extend_tests(self) -> None:
        self._editor.toggle_extend_tests()

    def action_change_test(self) -> None:
        self._editor.toggle_changing_test(self.file_tree.path)

    def action_new_ticket(self) -> None:
        self._editor.start_new_ticket()

    def action_empty_write_set(self) -> None:
        self._editor.empty_write_set()

    def action_add_suggestions(self) -> None:
        self._editor.add_suggestions()

    def action_add_partner(self) -> None:
        self._editor.add_partner()

    def action_undo(self) -> None:
        self.model.undo()

    def action_redo(self) -> None:
        self.model.redo()

    def action_add_entry(self) -> None:
        from boundtui.tui.screens.declare.dialogs.entries import AddEntryDialog, NewEntry

        def add(new: NewEntry | None) -> None:
            if new is None:
                return
            changed = self._editor.add_entry(new.key, new.entry)
            if changed and new.entry.literal:
                self.file_tree.reveal_first([new.entry.path, new.entry.path + "/"])
                self._redraw_path()

        self.app.push_screen(AddEntryDialog(self.file_tree.path or "", self.model.files.names), add)

    def action_entries(self) -> None:
        from boundtui.tui.screens.declare.dialogs.entries import EntryListDialog

        self.app.push_screen(EntryListDialog(self.model, self._editor))

    def action_ticket(self) -> None:
        from boundtui.tui.screens.declare.dialogs.ticket import TicketForm

        self.app.push_screen(TicketForm(self.sets, partial(self._editor.edit_ticket, self.sets)))

    def action_suggest(self) -> None:
        from boundtui.tui.screens.declare.dialogs.from_goal import FromGoalDialog

        def make_writable(paths: list[str] | None) -> None:
            if paths:
                self._editor.make_writable(paths)
                self.file_tree.open_around(paths)
                self.file_tree.reveal(paths[0])
                self._redraw_path()

        self.app.push_screen(FromGoalDialog(self.model, self._editor), make_writable)

    # Neighbours

    def action_neighbours(self) -> None:
        def act(key: str | None) -> None:
            if key == "R":
                self.action_read_neighbours()
            elif key == "T":
                self.action_score_neighbours()

        def show(neighbours: "Neighbours") -> None:
            self.model.say("")
            listing = neighbour_listing(neighbours, self.model.bounds, palette_of(self.app))
            answers = {"R": "add to read", "T": "add to the scoring tests"}
            self.app.push_screen(Notice(neighbours.path, listing, answers), act)

        self._with_neighbours(show)

    def action_read_neighbours(self) -> None:
        path = self.file_tree.path
        if path and self.model.neighbours.covers(path):
            self._with_neighbours(self._editor.read_neighbours)
        else:
            self._editor.read_all_consumers()

    def action_score_neighbours(self) -> None:
        self._with_neighbours(self._editor.make_tests_score)

    def _with_neighbours(self, act: "Callable[[Neighbours], object]") -> None:
        self.model.with_neighbours(self.file_tree.path, self._while_active(act))

    # Splitting, sealing and signing

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "seal":
            return self.model.may_seal
        if action == "sign_branch":
            return not self.model.may_seal
        return True

    def action_next_step(self) -> None:
        def act(answered: AnsweredDraft) -> None:
            if answered.answers.verdict == "B_FREEZE_TESTS":
                self._editor.freeze_tests(answered.survey)
            elif answered.answers.verdict:
                self._open_split()
            elif answered.write_count and self.model.may_seal:
                self.action_seal()
            elif answered.write_count:
                self.action_sign()
            else:
                self.model.warn(_NO_WRITE_SET)

        self.model.with_answers(self._while_active(act))

    def _open_split(self) -> None:
        from boundtui.split.ticket import OversizedTicket
        from boundtui.tui.screens.split.saving import SavedSplit
        from boundtui.tui.screens.split.screen import SplitScreen

        def closed(saved: SavedSplit | None) -> None:
            if saved:
                self.dismiss(list(saved.made) if saved.are_sets_files else "signed")

        files = self.model.files
        ticket = OversizedTicket(
            files.repo, self.sets, files.paths, files.location.repo_path, signing=self.model.signing
        )
        self.app.push_screen(SplitScreen(lambda: ticket), closed)

    def action_seal(self) -> None:
        from boundtui.tui.screens.declare.preview import AfterSeal, SealPreview

        def closed(outcome: AfterSeal | None) -> None:
            if outcome:
                self.dismiss(outcome)

        if not self._warned_of_a_no():
            self.app.push_screen(SealPreview(self.model, self._neighbours_found), closed)

    def _warned_of_a_no(self) -> bool:
        answers = self.model.answered.answers if self.model.answered else None
        if answers is None or answers.first_no is None:
            return False
        self.model.warn(f"{answers.verdict}: {answers.first_no.detail} Press {key_label(self, 'declare.next')}.")
        return True

    def action_sign_branch(self) -> None:
        self.action_sign()

    def action_sign(self) -> None:
        from boundtui.signing.keys import require_signers

        def named(name: str | None) -> None:
            if name and name.strip():
                self._editor.name_ticket(name.strip())
                self._open_signing()

        team = self.model.files.team
        try:
            require_signers(team.signers if team else ())
        except BoundError as error:
            self.model.warn(str(error))
            return
        if not self.sets.write:
            self.model.warn(_NO_WRITE_SET)
        elif self._warned_of_a_no():
            return
        elif self.sets.ticket.strip():
            self._open_signing()
        else:
            self.app.push_screen(LineDialog("A signed ticket needs a name, such as CART-142"), named)

    def _open_signing(self) -> None:
        from boundtui.tui.screens.declare.sign_preview import AfterSigning, SignPreview

        def closed(outcome: AfterSigning | None) -> None:
            self.model.look_for_tickets_again()
            if outcome == "next":
                self._editor.start_after_signing()
            elif outcome:
                self.dismiss(outcome)

        self.app.push_screen(SignPreview(self.model, self._neighbours_found), closed)

    def action_renew(self) -> None:
        from boundtui.tui.screens.declare.renewing import RenewalFlow

        RenewalFlow(self, self.model, self._jobs).start()
