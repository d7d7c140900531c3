"""Review: the verdict, the changes worst first, and the diff.

What the first frame does not need is imported by the key that needs it.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.widget import Widget

from boundtui.errors import BoundError
from boundtui.repo.changes.content import Content
from boundtui.repo.git import Repo
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review import bindings, offered_keys
from boundtui.tui.screens.review.actions import display, filtering, marking, navigation
from boundtui.tui.screens.review.actions.note_taking import NoteTaker
from boundtui.tui.screens.review.actions.reporting import Reporter
from boundtui.tui.screens.review.actions.requesting import RequestChooser
from boundtui.tui.screens.review.actions.search import DiffSearch
from boundtui.tui.screens.review.model import live
from boundtui.tui.screens.review.model.selection import ListFilter
from boundtui.tui.screens.review.model.state import ReviewModel
from boundtui.tui.screens.review.panes.banner import Banner
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.screens.review.panes.divider import Panes
from boundtui.tui.screens.review.panes.file_list import FileList
from boundtui.tui.screens.review.panes.title import ReviewTitle
from boundtui.tui.widgets.hints import Hints
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.tui.screens.review.actions.deciding import Decider
    from boundtui.tui.screens.review.actions.restoring import Restorer
    from boundtui.tui.screens.review.actions.signing_off import SignOffFlow
    from boundtui.tui.screens.review.panes.whole_tree import WholeTree

_TALL_FROM = 30  # lines


class ReviewScreen(Screen[Review | None]):
    """It judges by itself, and closes with the last review.

    Given a `review`, it draws that in its first frame; and given `first_sides`, the diff of its worst change too.
    """

    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "#files"
    VERTICAL_BREAKPOINTS = [(0, "short"), (_TALL_FROM, "tall")]  # noqa: RUF012 - Textual's own attribute
    BINDINGS: ClassVar[list[BindingType]] = bindings.BINDINGS

    def __init__(
        self,
        repo: Repo,
        request: Request,
        review: Review | None = None,
        first_sides: tuple[Content, Content] | None = None,
    ) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.model = model = ReviewModel(repo, request, review, self.jobs, self.set_timer)
        if review and first_sides:
            model.diffs.use_sides(review, review.changes[0], *first_sides)

        self.title_bar = ReviewTitle(model)
        self.file_list = FileList(model.files, model.notebook, model.diffs, model.checks)
        self.diff_pane = DiffPane(model)
        self._panes = Panes(self.file_list, self.diff_pane, id="panes")
        self.whole_tree: WholeTree | None = None  # until it is first asked for
        self.wants_next_branch = False  # it was closed for the next branch of the queue
        self._hints = Hints(self._can_act)

        self._search = DiffSearch(self.diff_pane, model.files, model.live, self.jobs)
        self._notes = NoteTaker(self.diff_pane, model)
        self._reporter = Reporter(self, model.live, model.notebook)
        self._chooser = RequestChooser(self, model.live, model.files, self.jobs)

        model.claim.on_change.append(self._hints.refresh)
        model.live.on_review.append(lambda _: self._hints.refresh())
        model.files.on_open.append(self._hints.refresh)
        model.notebook.on_change.append(self._hints.refresh)
        model.checks.on_evidence.append(self._hints.refresh)
        model.live.on_files_changed.append(self._announce_new_verdict)
        model.live.on_findings_error.append(self._announce_findings_error)
        model.diffs.on_read_ahead.append(self._read_ahead)

    @property
    def review(self) -> Review | None:
        """The last review, which may be stale."""
        return self.model.live.review

    def compose(self) -> ComposeResult:
        self.set_class(self.app.size.height >= _TALL_FROM, "tall")  # Textual would, but after the first frame
        yield self.title_bar
        yield Banner(self.model.live, self.model.checks, self.model.notebook)
        yield self._panes
        yield self._hints

    def _can_act(self, key_id: str) -> bool:
        return offered_keys.can_act(key_id, self.model, in_queue=self._is_in_queue)

    # Keeping the verdict up to date

    def on_mount(self) -> None:
        self.model.live.start()
        self.set_interval(live.POLL_SECONDS, self._poll)
        self.watch(self.app, "app_focus", self._terminal_focus_changed, init=False)

    def on_unmount(self) -> None:
        self.model.stop()

    def _poll(self) -> None:
        if self.is_active:
            self.model.live.poll()

    def _terminal_focus_changed(self, focused: bool) -> None:
        """Whoever comes back from another window has probably changed something there."""
        if focused and self.review:
            self.model.live.judge_again()

    def _announce_new_verdict(self, before: Review, after: Review) -> None:
        change = "still" if before.verdict == after.verdict else f"{before.verdict} became"
        say(self, f"The files changed and were judged again: {change} {after.verdict}.")

    def _announce_findings_error(self, error: BoundError) -> None:
        say(self, f"The findings could not be loaded. {error}", "error")

    # Messages from the panes

    def on_key(self) -> None:
        self.model.files.follows_worst = False

    def on_mouse_down(self) -> None:
        self.model.files.follows_worst = False

    def on_listing_highlighted(self) -> None:
        files = self.model.files
        if not files.in_tree:
            files.open_row(self.file_list.cursor)
        elif self.whole_tree and (path := self.whole_tree.file_under_cursor):
            files.open(files.file_at(path))

    def on_listing_chosen(self) -> None:
        if fold := self.model.files.open_fold:
            self.model.files.unfold(fold)
        else:
            self.diff_pane.focus()

    def on_file_list_scrolled(self) -> None:
        self.model.diffs.read_ahead(self.file_list.nearby_files())

    def on_diff_pane_drawn(self) -> None:
        self.model.live.load_findings()
        if self.review:
            self.model.claim.use_review(self.review)
        if self.review and self.review.analysed:  # the findings matter more, and would share the processor
            self.model.moves.search(self.review)
        self._read_ahead()

    def _read_ahead(self) -> None:
        self.model.diffs.read_ahead(self.file_list.nearby_files())
        self.diff_pane.prepare_next_file()

    # Keys: layout and focus

    @property
    def _left_pane(self) -> Widget:
        return self.whole_tree if self.whole_tree and self.model.files.in_tree else self.file_list

    def action_other_pane(self) -> None:
        self.remove_class("zoomed")
        self.set_focus(self._left_pane if self.diff_pane.has_focus else self.diff_pane)

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.diff_pane.focus()

    def action_divider(self, steps: int) -> None:
        if self.has_class("zoomed"):
            self.remove_class("zoomed")
        else:
            self._panes.move_divider(steps)

    async def action_tree(self) -> None:
        if self.review is None:
            say(self, "The tree comes with the verdict.")
            return
        tree = self.whole_tree or await self._mount_tree()
        files = self.model.files
        files.in_tree = not files.in_tree
        self.set_class(files.in_tree, "tree")
        self.remove_class("zoomed")
        self.set_focus(self._left_pane)
        if files.in_tree:
            tree.use_review(self.review)
        else:
            files.relist()

    async def _mount_tree(self) -> "WholeTree":
        from boundtui.tui.screens.review.panes.whole_tree import WholeTree

        tree = self.whole_tree = WholeTree(self.model.files, self.model.notebook, self.jobs)
        self.model.live.on_review.append(tree.use_review)
        await self._panes.mount(tree, before=self.diff_pane)
        self._panes.apply_width()
        return tree

    def action_back(self) -> None:
        if self.diff_pane.is_selecting:
            self.diff_pane.end_selection()
        elif self._search.is_active:
            self._search.clear()
        elif self.diff_pane.has_focus:
            self.action_other_pane()
        elif self.model.files.filter.describe():
            self.model.files.use_filter(ListFilter())
        elif self._is_in_queue:
            self.dismiss(self.review)
        else:
            say(self, "There is nothing to go back to.")

    def action_next_branch(self) -> None:
        if self._is_in_queue:
            self.wants_next_branch = True
            self.dismiss(self.review)
        else:
            say(self, "There is no next branch. `boundtui review --branches PATTERN` opens a queue of them.")

    @property
    def _is_in_queue(self) -> bool:
        return len(self.app.screen_stack) > 2  # the queue lies between this screen and the app's own

    # Keys: moving and finding

    def action_next(self, step: int) -> None:
        if self._search.is_active:
            self._search.next_match(step)
        else:
            navigation.next_leak(self.diff_pane, self.model.files, self.review, step)

    def action_hunk(self, step: int) -> None:
        navigation.next_hunk(self.diff_pane, self.model.files, step)

    def action_finding(self) -> None:
        navigation.next_finding(self.diff_pane, self.model.files, self.review)

    def action_explain(self) -> None:
        from boundtui.tui.screens.review.actions.explaining import explain_finding

        explain_finding(self.diff_pane, self.model.files, self.model.notebook, self.review)

    def action_slide(self, lines: int) -> None:
        self.diff_pane.slide(lines)

    def action_find(self) -> None:
        if self.diff_pane.has_focus:
            self._search.ask()
        else:
            filtering.ask_for_name(self, self.model.files)

    def action_filter(self) -> None:
        filtering.ask_for_kind(self, self.model.files, self.model.notebook)

    # Keys: how the diff is drawn

    def action_split(self) -> None:
        display.toggle_side_by_side(self.diff_pane)

    def action_wrap(self) -> None:
        display.toggle_wrap(self.diff_pane)

    def action_spaces(self) -> None:
        display.toggle_whitespace(self.diff_pane, self.model.diffs)

    def action_context(self, step: int) -> None:
        display.change_context(self.diff_pane, step)

    def action_version(self) -> None:
        display.show_other_version(self.diff_pane, self.model.files)

    def action_raw(self) -> None:
        display.toggle_raw(self.diff_pane, self.model.files)

    def action_round(self) -> None:
        display.toggle_round(self.diff_pane, self.model.rounds)

    # Keys: marks, notes, the decision and the report

    def action_mark(self) -> None:
        files = self.model.files
        folder = self.whole_tree.folder_under_cursor if self.whole_tree and self.whole_tree.has_focus else None
        if folder:
            paths = [file.path for file in files.all_files() if file.has_diff and file.path.startswith(folder)]
            marking.toggle_marks(self, self.model.notebook, self.review, paths, folder)
        else:
            marking.toggle_mark(self, files, self.model.notebook, self.review)

    def action_select(self, step: int) -> None:
        self.diff_pane.focus()
        self.diff_pane.start_selection()
        self.diff_pane.action_move(step)

    def action_note(self) -> None:
        self._notes.write_here()

    def action_overall_note(self) -> None:
        self._notes.write_on_whole_change()

    def action_resolve(self) -> None:
        self._notes.resolve_here()

    def action_notes(self) -> None:
        self._notes.list_all()

    def action_decide(self) -> None:
        self._decider.ask()

    @cached_property
    def _decider(self) -> "Decider":
        from boundtui.tui.screens.review.actions.deciding import Decider

        return Decider(self, self.model.live, self.model.notebook)

    def action_feedback(self) -> None:
        self._reporter.copy_feedback()

    def action_copy(self) -> None:
        self._reporter.copy()

    def action_save(self) -> None:
        self._reporter.ask_where_to_save()

    # Keys: changing the files, or what is judged

    def action_judge(self) -> None:
        self.model.live.judge_again(stale=True)

    def action_base(self) -> None:
        self._chooser.ask_for_base()

    def action_edit(self) -> None:
        from boundtui.tui.screens.review.actions.editing import edit_file

        edit_file(self.diff_pane, self.model.files.open_file, self.model.live)

    def action_restore(self) -> None:
        self._restorer().offer_restore(self.model.files.open_change)

    def action_restore_unneeded(self) -> None:
        self._restorer().offer_unneeded(self.model.checks)

    def action_undo(self) -> None:
        self._restorer().offer_undo()

    def _restorer(self) -> "Restorer":
        from boundtui.tui.screens.review.actions.restoring import Restorer

        return Restorer(self, self.model.live, self.jobs)

    def action_sign_off(self) -> None:
        self._sign_off_flow.offer_one(self.model.files.open_change)

    def action_sign_off_all(self) -> None:
        self._sign_off_flow.offer_all()

    @cached_property
    def _sign_off_flow(self) -> "SignOffFlow":
        from boundtui.tui.screens.review.actions.signing_off import SignOffFlow

        return SignOffFlow(self, self.model.live, self.model.checks, self.jobs)

    # Keys: other screens

    def action_details(self) -> None:
        from boundtui.tui.screens.review.details import VerdictDetails

        if review := self.model.live.current:
            self.app.push_screen(VerdictDetails(review))
        elif self.model.live.stale:
            say(self, "The verdict is stale. Its details come with the next one.")
        else:
            say(self, "There is no verdict to explain yet.")

    def action_commits(self) -> None:
        from boundtui.tui.screens.review.commits_screen import CommitsScreen

        claim = self.model.claim
        if self.review and (claim.commits or claim.description):
            self.app.push_screen(CommitsScreen(self.review, claim))
        else:
            say(self, "Nothing in this change is committed.")

    def action_checks(self) -> None:
        from boundtui.tui.screens.checks.screen import open_checks

        open_checks(self, self.model.checks)

    def action_parts(self) -> None:
        from boundtui.split.change import change_under_review
        from boundtui.tui.screens.split.screen import SplitScreen

        if self.review and self.review.changes:
            self.app.push_screen(SplitScreen(partial(change_under_review, self.review)))
        else:
            say(self, "There is no change to split.")
