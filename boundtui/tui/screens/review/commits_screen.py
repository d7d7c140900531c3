"""The commits of a change, read one at a time."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from boundtui.errors import BoundError
from boundtui.repo.commits import Commit
from boundtui.session.commits import changes_of_commit
from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import count, visible
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.keys import bind
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import Palette
from boundtui.tui.screens.review.model.claim import ChangeClaim
from boundtui.tui.screens.review.model.diffs import FileDiff, failure, notice, read_diff
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.panes.file_list import status_letter
from boundtui.tui.widgets.diff.model import LineAnnotation
from boundtui.tui.widgets.diff.view import DiffView
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.listing import Listing, Parts, tail
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.review import Change, Review


@dataclass(frozen=True)
class CommitRow:
    """A commit, or one of its files. With neither, it is the description of the whole change."""

    commit: Commit | None = None
    change: Change | None = None


class CommitList(Listing[CommitRow]):
    """Each commit's subject, and under it the files of those that have been opened."""

    shows_sets = False

    def draw(self, item: CommitRow, width: int, palette: Palette) -> Parts:
        if item.commit is None:
            return [("Description", palette.strong)]
        if item.change is None:
            style = palette.muted if item.commit.is_merge else palette.strong
            return [(f"{item.commit.id[:7]} ", palette.accent), (visible(item.commit.subject), style)]
        letter = f"{SET_LETTERS[item.change.set]} " if self.shows_sets else ""
        return [
            (f" {letter}", palette.sets[item.change.set] + palette.strong),
            (f"{status_letter(item.change)} ", palette.muted),
            (tail(visible(item.change.path), width - len(letter) - 3), None),
        ]


class CommitsScreen(Screen[None]):
    """It only reads. The verdict, marks and notes belong to the whole change."""

    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "#files"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012 - Textual's own attribute
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("commits.next", "n", "commit(1)", "Next commit", "Go to the next commit", show=True),
        bind("commits.previous", "N", "commit(-1)", "Previous", "Go to the previous commit", show=True),
        bind("commits.scroll_down", "J", "slide(3)", "Scroll", "Scroll the diff from either pane", show=True),
        bind("commits.scroll_up", "K", "slide(-3)", "Scroll up", "Scroll the diff back from either pane"),
        bind("commits.back", "escape,C", "back", "Back", "Go back to the list, then to the review", show=True),
    ]

    def __init__(self, review: Review, claim: ChangeClaim) -> None:
        super().__init__()
        self._review = review
        self._claim = claim
        self._commits = claim.commits
        self._opened: dict[Commit, Review] = {}  # each with only its own changes
        self._jobs = Jobs(self)
        self._list = CommitList(id="files")
        self._list.shows_sets = bool(review.trusted or review.team)
        self._diff_view = DiffView(id="diff")

    def compose(self) -> ComposeResult:
        title_bar = TitleBar("commits")
        title_bar.describe(self._claim.subjects(self._review)[0], self._review.basis.judged_branch or "", "")
        yield title_bar
        yield Horizontal(self._list, self._diff_view, id="panes")
        yield Hints(lambda key_id: len(self._commits) > 1 or key_id not in ("commits.next", "commits.previous"))

    def on_mount(self) -> None:
        self._list.border_title = f"{count(len(self._commits), 'commit')}, oldest first"
        self._relist()
        self._open_row()

    def on_listing_highlighted(self) -> None:
        self._open_row()

    def on_listing_chosen(self) -> None:
        self._diff_view.focus()

    def action_commit(self, step: int) -> None:
        rows = self._list.items
        onward = range(self._list.cursor + step, len(rows) if step > 0 else -1, step)
        index = next((at for at in onward if rows[at].change is None), None)
        if index is None:
            say(self, f"This is the {'last' if step > 0 else 'first'} commit.")
        else:
            self._list.place_cursor(index)
            self._open_row()

    def action_slide(self, lines: int) -> None:
        self._diff_view.slide(lines)

    def action_back(self) -> None:
        if self._diff_view.has_focus:
            self._list.focus()
        else:
            self.dismiss()

    def _relist(self) -> None:
        current = self._list.current
        rows = [CommitRow()] if self._claim.description.strip() else []
        for commit in self._commits:
            changes = self._opened[commit].changes if commit in self._opened else ()
            rows.append(CommitRow(commit))
            rows.extend(CommitRow(commit, change) for change in changes if not change.new_path)
        self._list.fill(rows, rows.index(current) if current else 0)

    def _open_row(self) -> None:
        row = self._list.current
        if row is None:
            return
        commit = row.commit
        if commit is None:
            self._show("Description", notice(), [LineAnnotation(None, "", _text(self._claim.description), "")])
        elif row.change is None:
            self._show(commit.id[:12], notice(), _about(commit))
            if len(commit.parents) == 1 and commit not in self._opened and not self._jobs.is_running("files"):
                work = partial(changes_of_commit, self._review, commit)
                self._jobs.start(work, partial(self._show_files, commit), kind="files", droppable=True)
        elif not self._jobs.is_running("diff"):
            read = partial(read_diff, self._opened[commit], ReviewFile(row.change.path, row.change))

            def failed(error: BoundError) -> None:
                self._show_diff(row, failure(error))

            self._jobs.start(read, partial(self._show_diff, row), failed, kind="diff", droppable=True)

    def _show_files(self, commit: Commit, changes: Review) -> None:
        self._opened[commit] = changes
        self._relist()
        if self._list.current != CommitRow(commit):
            self._open_row()

    def _show_diff(self, row: CommitRow, file_diff: FileDiff) -> None:
        if row.change and row == self._list.current:
            self._show(row.change.path, file_diff, [])
        else:
            self._open_row()

    def _show(self, title: str, file_diff: FileDiff, annotations: list[LineAnnotation]) -> None:
        view = self._diff_view
        view.border_title = Text(tail(visible(title), max(20, view.size.width - 5)))
        view.show(file_diff.diff, file_diff.colours, annotations)


def _about(commit: Commit) -> list[LineAnnotation]:
    when = commit.date[:16].replace("T", " ")
    annotations = [
        LineAnnotation(None, commit.author, f"<{commit.email}> {when}", "blue"),
        LineAnnotation(None, "", "\n" + _text(commit.message), ""),
    ]
    if len(commit.parents) != 1:
        kind = "A merge" if commit.is_merge else "A first commit"
        annotations.append(LineAnnotation(None, f"{kind}.", "Any work in it is in the whole diff.", "orange"))
    return annotations


def _text(message: str) -> str:
    return message.strip().replace("\r\n", "\n").expandtabs(4)
