"""The worst-first list."""

import math

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.message import Message

from boundtui.findings.model import SEVERITIES
from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette
from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.tui.screens.review.model.diff_store import DiffStore
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.rows import GroupHeading, ListRow, ReviewFile, is_heading
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes import evidence_marks
from boundtui.tui.screens.review.panes.border import BorderLabels
from boundtui.tui.widgets.listing import Listing, Parts, spread, width_of
from boundtui.tui.widgets.short_paths import ShortPaths
from boundtui.verdict.review import Change

_STATUS_HUES = {"A": "green", "D": "red", "M": "orange", "R": "violet"}


class FileList(Listing[ListRow]):
    """A row for each listed file: its mark, set, kind of change, path, note, worst finding and line counts."""

    class Scrolled(Message):
        """Other rows are in sight."""

    def __init__(self, files: FileSelection, notebook: Notebook, diffs: DiffStore, checks: ChecksModel) -> None:
        super().__init__(id="files")
        self._files = files
        self._notebook = notebook
        self._diffs = diffs
        self._checks = checks
        self._paths = ShortPaths(())
        self._labels = BorderLabels(self)
        files.on_rows.append(self._show_rows)
        files.on_jump.append(lambda path: self.place_cursor(files.cursor))
        notebook.on_change.append(self._show_marks)
        diffs.on_read.append(lambda file, file_diff: self.refresh_line(self.cursor))
        diffs.on_read_ahead.append(self.refresh)
        checks.on_evidence.append(self.refresh)

    def nearby_files(self) -> list[ReviewFile]:
        """Those in sight, and at least a page either way.

        The ends move by whole pages. Otherwise each row that is scrolled would start git, and redraw the list again.
        """
        top = self.scroll_offset.y
        page = max(self.size.height, 20)
        first = max(0, top // page - 1) * page
        last = (math.ceil(top / page) + 2) * page
        rows = [*self.items[top:last], *self.items[first:top]]
        return [row for row in rows if isinstance(row, ReviewFile)]

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Scrolled())

    def _show_rows(self) -> None:
        self.empty = "Nothing matches." if self._files.filter.describe() else "Nothing changed."
        self._paths = ShortPaths(row.path for row in self._files.rows if isinstance(row, ReviewFile))
        self.fill(self._files.rows, self._files.cursor)
        self._label()

    def _show_marks(self) -> None:
        self.refresh()
        self._label()

    def _label(self) -> None:
        title = self._files.filter.describe() or ("Since your review" if self._files.since else "Worst first")
        self._labels.show(Text(visible(title)), Text(self._notebook.progress()))

    def is_heading(self, item: ListRow) -> bool:
        return is_heading(item)

    def draw(self, item: ListRow, width: int, palette: Palette) -> Parts:
        if isinstance(item, GroupHeading) and item.folded:
            mark = " " if any(map(self._notebook.awaits_review, item.folded)) else "✓"
            return spread([(mark, palette.good), (item.text, palette.strong)], [("folded ", palette.muted)], width)
        if isinstance(item, GroupHeading):
            return [(item.text, palette.leak if item.alarming else palette.strong)]
        left = self._letters(item, palette)
        right = self._flags(item, palette)
        counts = self._line_counts(item, palette)
        path = visible(item.path)
        # The counts give way to the file's name, or to its whole path if it has findings.
        must_fit = path if item.path in self._files.findings else self._paths.least_of(item.path)
        if not item.has_diff or cell_len(must_fit) + 1 + width_of(left + right + counts) <= width:
            right += counts
        room = width - width_of(left + right) - 1
        folder, slash, name = self._paths.shorten(item.path, room).rpartition("/")
        return spread([*left, (folder + slash, palette.muted), (name, self._name_style(item, palette))], right, width)

    def _letters(self, file: ReviewFile, palette: Palette) -> Parts:
        set_name = self._files.set_of(file)
        set_letter = " " if file.outside else SET_LETTERS[set_name]
        shows_set = self._files.has_sets or set_name == "secret"
        status = status_letter(file.change)
        return [
            ("✓" if self._notebook.is_reviewed(file.path) else " ", palette.good),
            (f"{set_letter} " if shows_set else "", palette.sets[set_name] + palette.strong),
            (f"{status} ", palette.hues.get(_STATUS_HUES.get(status, ""))),
        ]

    def _flags(self, file: ReviewFile, palette: Palette) -> Parts:
        parts = evidence_marks.row_parts(self._checks, file.path, palette)
        if any(not placed.note.resolved for placed in self._notebook.notes_on(file.path)):
            parts.append(("✎ ", palette.accent))
        if findings := self._files.findings.get(file.path):
            worst = min((finding.severity for finding in findings), key=SEVERITIES.index)
            parts.append((SEVERITY_MARKS[worst] + " ", palette.severities[worst]))
        return parts

    def _line_counts(self, file: ReviewFile, palette: Palette) -> Parts:
        if not file.has_diff:
            return [(" " if file.outside else "untouched ", palette.warning)]
        counts = self._diffs.counts_of(file)
        if isinstance(counts, str):
            return [(counts + " ", palette.muted)]
        added, removed = counts
        return [(f"+{added} " if added else "", palette.good), (f"-{removed} " if removed else "", palette.bad)]

    def _name_style(self, file: ReviewFile, palette: Palette) -> Style | None:
        if self._notebook.is_reviewed(file.path):
            return palette.muted
        return palette.bad if file.is_leak else None


def status_letter(change: Change | None) -> str:
    if change is None:
        return " "
    return "R" if change.old_path or change.new_path else change.status[0].upper()
