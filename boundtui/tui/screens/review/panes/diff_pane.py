"""The pane that shows the open file."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.message import Message
from textual.timer import Timer

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import visible
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.review.model.diff_store import diff_key
from boundtui.tui.screens.review.model.diffs import FileDiff, notice
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.model.state import ReviewModel
from boundtui.tui.screens.review.panes import annotations, evidence_marks
from boundtui.tui.screens.review.panes.border import BorderLabels
from boundtui.tui.widgets.diff.model import Diff, LineAnnotation, LinePosition, ReadingPosition
from boundtui.tui.widgets.diff.view import DiffView
from boundtui.tui.widgets.listing import tail

_LINGER_SECONDS = 0.1  # for which the last file stays while the next is read, so that the pane does not flash
_MOST_FOLDED_NAMES = 200


class DiffPane(DiffView):
    """The diff of the model's open file, with its annotations. Each file reopens where it was left."""

    class Drawn(Message):
        """The open file is on the screen, so work that must not delay it can start."""

    def __init__(self, model: ReviewModel) -> None:
        super().__init__(id="diff")
        self._model = model
        self._labels = BorderLabels(self)
        self._shown_file: ReviewFile | None = None  # None while the open file is being read
        self._positions: dict[tuple[str, bool], ReadingPosition] = {}  # by `_position_key`
        self._when_shown: Callable[[], object] | None = None
        self._linger_timer: Timer | None = None
        self._match_number = ""
        model.files.on_open.append(self._show_open_file)
        model.diffs.on_new_base.append(self._forget_positions)
        model.diffs.on_read.append(self._show_if_open)
        model.diffs.on_idle.append(self._read_open_file)
        model.notebook.on_change.append(self._update_annotations)
        model.moves.on_change.append(self._update_annotations)
        model.callers.on_change.append(self._update_annotations)
        model.checks.on_evidence.append(self._update_annotations)

    @property
    def open_diff(self) -> Diff | None:
        """The open file's diff, once it has been read. Until then, `diff` is that of the last file."""
        return self.diff if self._shown_file else None

    def when_shown(self, callback: Callable[[], object]) -> None:
        """Call back once the open file is shown, unless another is opened first."""
        if self._shown_file:
            callback()
        else:
            self._when_shown = callback

    def show_match_number(self, number: str) -> None:
        """Say in the border which match of the search the cursor was put on, such as "2/11"."""
        self._match_number = number
        self._label()

    def toggle_whitespace(self) -> None:
        if self._shown_file and self.reading_position:
            self._positions[_position_key(self._shown_file)] = self.reading_position._replace(folded=True)
        self._shown_file = None
        self._model.diffs.toggle_whitespace()
        self._show_open_file()

    def prepare_next_file(self) -> None:
        """Colour the diff of the file below the cursor, so that it does not flash plain."""
        file = self._model.files.file_below_cursor()
        file_diff = self._model.diffs.cached(file) if file else None
        if file_diff:
            self.prepare(file_diff.diff, file_diff.colours)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._label())

    def on_diff_view_moved(self) -> None:
        self._label()

    def _show_open_file(self) -> None:
        file = self._model.files.open_file
        self._when_shown = None
        if file and self._shown_file and diff_key(file) == diff_key(self._shown_file):
            self._shown_file = file
            self._update_annotations()
            self.call_after_refresh(self.post_message, self.Drawn())
            return
        if self._shown_file and (position := self.reading_position):
            self._positions[_position_key(self._shown_file)] = position
        file_diff = self._model.diffs.cached(file) if file else self._about_fold()
        if file_diff:
            self._show_file(file, file_diff)
        else:
            self._wait_for_open_file()

    def _about_fold(self) -> FileDiff:
        """The names of the files that are folded under the cursor, if any are."""
        fold = self._model.files.open_fold
        if fold is None:
            return notice()
        unfold = key_label(self.screen, "list.open")
        mark = key_label(self, "review.mark")
        names = "\n".join(visible(file.path) for file in fold.folded[:_MOST_FOLDED_NAMES])
        return notice(f"{unfold} lists these, and {mark} marks them all.\n\n{names}")

    def _wait_for_open_file(self) -> None:
        self._shown_file = None
        if self.border_title:
            self.call_after_refresh(self._read_open_file)  # starting git would hold up the frame that moves the cursor
            self._linger_timer = self._linger_timer or self.set_timer(_LINGER_SECONDS, self._show_waiting)
        else:  # the pane is empty
            self._read_open_file()
            self._show_waiting()

    def _read_open_file(self) -> None:
        file = self._model.files.open_file
        if file and not self._shown_file:
            self._model.diffs.read(file)

    def _show_waiting(self) -> None:
        self._linger_timer = None
        file = self._model.files.open_file
        if file and not self._shown_file:
            waiting = notice("Reading…")
            self.show(waiting.diff, waiting.colours, self._about(file))
            self._label()

    def _show_if_open(self, file: ReviewFile, file_diff: FileDiff) -> None:
        open_file = self._model.files.open_file
        if open_file and diff_key(file) == diff_key(open_file):
            self._show_file(open_file, file_diff)

    def _show_file(self, file: ReviewFile | None, file_diff: FileDiff) -> None:
        self._shown_file = file
        self._match_number = ""
        if file:
            diff = file_diff.diff
            self.show(diff, file_diff.colours, self._all_annotations(file, diff), self._position_in(file, diff))
        else:
            self.show(file_diff.diff, file_diff.colours, [])
        self._label()
        callback = self._when_shown
        self._when_shown = None
        if callback:
            callback()
        self.call_after_refresh(self.post_message, self.Drawn())

    def _position_in(self, file: ReviewFile, diff: Diff) -> ReadingPosition | None:
        """Where the file was left. At first, an unchanged file opens at the top with nothing folded."""
        if file.has_diff or _position_key(file) in self._positions:
            return self._positions.get(_position_key(file))
        return ReadingPosition(LinePosition("new", 0), y=self.app.size.height, opened=(range(len(diff.new)),))

    def _forget_positions(self) -> None:
        self._shown_file = None
        self._positions = {}

    def _update_annotations(self) -> None:
        if not is_open(self):  # a half-typed note is saved as the screen closes
            return
        if self._shown_file:
            self.annotate(self._all_annotations(self._shown_file, self.diff))
        self._label()

    def _about(self, file: ReviewFile) -> list[LineAnnotation]:
        review = self._model.live.review
        return list(annotations.about_file(review, file, partial(key_label, self))) if review else []

    def _all_annotations(self, file: ReviewFile, diff: Diff) -> list[LineAnnotation]:
        found = [
            *self._about(file),
            *evidence_marks.annotations_for(
                self._model.checks, file.change, key_label(self, "review.restore_unneeded")
            ),
            *annotations.of_findings(self._model.files, file.path, diff, key_label(self, "review.next_finding")),
            *annotations.of_dismissed(self._model.files, file.path),
            *self._model.moves.annotations_for(file, diff),
            *self._model.callers.annotations_for(file),
        ]
        if diff.is_rendered:  # these count the lines of the file as it is stored
            found = [annotation._replace(place=None) for annotation in found]
            found.append(LineAnnotation(None, "", f"Its cells. {key_label(self, 'review.raw')} shows the JSON.", ""))
        return [*found, *annotations.of_notes(self._model.notebook, file.path, diff)]

    def _label(self) -> None:
        file = self._model.files.open_file
        self._labels.show(self._title_of(file) if file else Text(), Text("  ".join(self._whereabouts(file))))

    def _title_of(self, file: ReviewFile) -> Text:
        set_name = self._model.files.set_of(file)
        letter = "" if file.outside or not self._model.files.has_sets else SET_LETTERS[set_name] + " "
        path = tail(visible(file.path), max(20, (self.size.width or 80) - 7))
        return Text.assemble((letter, palette_of(self.app).sets[set_name]), path)

    def _whereabouts(self, file: ReviewFile | None) -> list[str]:
        """Which match, leak and hunk the cursor is on."""
        leak_numbers = self._model.files.leak_numbers
        parts = []
        if self.query_text:
            parts.append(f"/{tail(visible(self.query_text), 16)} {self._match_number}".rstrip())
        if file and file.seen:
            parts.append("since your review")
        if file and file.path in leak_numbers:
            parts.append(f"leak {leak_numbers[file.path]}/{len(leak_numbers)}")
        if self.rows.hunks:
            parts.append(f"hunk {self.hunk:,}/{len(self.rows.hunks):,}")
        return parts


def _position_key(file: ReviewFile) -> tuple[str, bool]:
    """A file's whole diff and its diff since a review are read apart."""
    return file.path, file.seen is not None
