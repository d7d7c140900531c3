"""The tree pane. Only the rows in sight are classified when drawn; the folders' counts follow from a job."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual import events
from textual.binding import BindingType

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import count, visible
from boundtui.tui.common.jobs import Jobs, current_job
from boundtui.tui.common.keys import bind
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.listing import Listing, Parts, width_of
from boundtui.tui.widgets.tree.finder import PathFinder
from boundtui.tui.widgets.tree.fuzzy import PathIndex
from boundtui.tui.widgets.tree.model import TreeRow, parents, rows, span

_COUNTING = "counting"  # the kind of job
_CHUNK = 1000  # paths classified between two looks at whether the job was cancelled
_MARKS_WIDTH = len("WR 20 LEAKS ")


class FileMark(NamedTuple):
    """What happened to a file. Its folders count their marks."""

    text: str  # such as "modified"
    leak: bool = False


class RepoTree(Listing[TreeRow]):
    """A tree of files. Give it paths with `show`, then call any of `colour`, `mark` and `remark`.

    It posts `Listing.Highlighted` when the user moves the cursor, and `Listing.Chosen` on a file, with a `TreeRow`.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("tree.toggle", "enter", "choose", "Open", "Open or close the folder, or the file"),
        bind("tree.open", "l,right", "unfold", "Open", "Open the folder, or step into it"),
        bind("tree.close", "h,left", "fold", "Close", "Close the folder, or go to its parent"),
        bind("tree.find", "slash", "find", "Find", "Find a file or folder by a few letters"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.paths: Sequence[str] = ()
        self.opened: set[str] = set()
        self._index = PathIndex(())
        self._counting = Jobs(self)
        self._widest_name = 0  # with its indentation
        self._set_of: Callable[[str], str] = lambda path: "none"
        self.letters = ""  # the letter of each path's set, once they are known
        self._counts: dict[str, dict[str, int]] = {}
        self._remark: Callable[[str], str] = lambda path: ""
        self._marks: Mapping[str, FileMark] = {}
        self._changed_in: Counter[str] = Counter()
        self._leaks_in: Counter[str] = Counter()

    @property
    def path(self) -> str | None:
        """The path under the cursor. A folder's ends in a slash."""
        return self.current.path if self.current else None

    def show(self, paths: Sequence[str]) -> None:
        """Show these sorted files, and then call `colour`. Open folders stay open, and the cursor stays on its path."""
        self._counting.cancel(_COUNTING)
        self.paths = paths
        self._index = PathIndex(paths)
        self._set_letters("")
        self._lay_out(self.path)

    def colour(self, set_of: Callable[[str], str], letters: str | None = None) -> None:
        """Colour each file by its set, which `set_of` names with a key of SET_LETTERS.

        The folders' counts need every path's letter. A job works them out, unless the caller passes `letters`.
        """

        def counted(found: str) -> None:
            if set_of is self._set_of and paths is self.paths:
                self._set_letters(found)

        paths = self.paths
        self._set_of = set_of
        self._counting.cancel(_COUNTING)
        if letters is None:
            self._counting.start(partial(_letters_of, paths, set_of), counted, kind=_COUNTING, droppable=True)
            self.refresh()
        else:
            self._set_letters(letters)

    def _set_letters(self, letters: str) -> None:
        self.letters = letters
        self._counts = {}
        self.refresh()

    def mark(self, marks: Mapping[str, FileMark]) -> None:
        """Say what happened to each changed file."""
        self._marks = marks
        self._changed_in = Counter()
        self._leaks_in = Counter()
        for path, mark in marks.items():
            folders = parents(path)
            self._changed_in.update(folders)
            if mark.leak:
                self._leaks_in.update(folders)
        self.refresh()

    def remark(self, about: Callable[[str], str]) -> None:
        """Show a few words beside each file or folder. `about` is called only for the rows that are drawn."""
        self._remark = about
        self.refresh()

    def open_around(self, paths: Iterable[str]) -> None:
        """Open the folders around these paths, and leave the cursor on its own."""
        for path in paths:
            self.opened.update(parents(path))
        self._lay_out(self.path)

    def reveal(self, path: str) -> bool:
        """Put the cursor on a file or folder, posting nothing. False if there is none."""
        if not self._holds(path):
            return False
        self.opened.update(parents(path))
        self._lay_out(path)
        return True

    def _holds(self, path: str) -> bool:
        at = bisect_left(self.paths, path)
        if at == len(self.paths):
            return False
        return self.paths[at].startswith(path) if path.endswith("/") else self.paths[at] == path

    def counts(self, folder: str = "") -> dict[str, int]:
        """How many files below a folder are in each set. Empty until they have been counted."""
        if self.letters and folder not in self._counts:
            below = span(self.paths, folder)
            found = {name: self.letters.count(letter, below.start, below.stop) for name, letter in SET_LETTERS.items()}
            self._counts[folder] = {name: number for name, number in found.items() if number}
        return self._counts.get(folder, {})

    def _lay_out(self, wanted: str | None) -> None:
        """Work the rows out again, with the cursor on the wanted path if it has a row."""
        items = rows(self.paths, self.opened)
        if not wanted:
            cursor = 0
        elif wanted.endswith("/"):  # it may be the first of several folders in one row
            cursor = next((at for at, row in enumerate(items) if row.path.startswith(wanted)), self.cursor)
        else:
            cursor = next((at for at, row in enumerate(items) if row.path == wanted), self.cursor)
        self.fill(items, cursor)

    def action_choose(self) -> None:
        row = self.current
        if row and row.is_folder:
            self._toggle(row)
        else:
            super().action_choose()

    def _toggle(self, folder: TreeRow) -> None:
        """Open or close the folder under the cursor. The rows outside it are kept."""
        if folder.path in self.opened:
            self.opened.remove(folder.path)
            inside = []
        else:
            self.opened.add(folder.path)
            inside = rows(self.paths, self.opened, folder.path, folder.depth + 1)
        start = self.cursor + 1
        end = next(
            (at for at in range(start, len(self.items)) if self.items[at].depth <= folder.depth), len(self.items)
        )
        self.fill([*self.items[:start], *inside, *self.items[end:]], self.cursor)

    def action_unfold(self) -> None:
        if self.path in self.opened:
            self.action_move(1)
        else:
            self.action_choose()

    def action_fold(self) -> None:
        row = self.current
        if self.path in self.opened:
            self.action_choose()
        elif row and row.depth:
            parent = next(at for at in range(self.cursor, -1, -1) if self.items[at].depth < row.depth)
            self.action_move(parent - self.cursor)

    def action_find(self) -> None:
        def go(path: str | None) -> None:
            if path and self.reveal(path):
                self.post_message(self.Highlighted(self.current))

        self.app.push_screen(PathFinder(self._index, self._set_of), go)

    def on_click(self, event: events.Click) -> None:
        """A click on a folder's arrow opens it; elsewhere that takes two."""
        event.prevent_default()
        index = self.clicked_row(event)
        if index is None:
            return
        row = self.items[index]
        x = event.get_content_offset_capture(self).x
        on_arrow = row.is_folder and 0 <= x - 2 * row.depth <= 2
        self.action_move(index - self.cursor)
        if event.chain > 1 or on_arrow:
            self.action_choose()

    def fill(self, items: Sequence[TreeRow], cursor: int = 0) -> None:
        self._widest_name = max((2 * row.depth + len(row.name) for row in items), default=0)
        super().fill(items, cursor)

    def draw(self, item: TreeRow, width: int, palette: Palette) -> Parts:
        """The name; then, in a column, its sets and marks; its remark; and at the edge the size of a one-set folder."""
        sets = list(self.counts(item.path)) if item.is_folder else [self._set_of(item.path)]
        column = self._status_column(width)
        status = self._status(item, sets, width - column, palette)
        indent = min(2 * item.depth, column - 8)
        name = _shortened(visible(item.name), max(column, width - width_of(status) + 1) - indent - 3)
        gap = max(1, column - indent - 2 - cell_len(name))
        parts: Parts = [
            (" " * indent + self._arrow(item), palette.muted),
            (name, _name_style(item, sets, palette)),
            (" " * gap, None),
            *status,
        ]
        parts.append((_cut_remark(visible(self._remark(item.path)), width - width_of(parts)), palette.muted))
        if item.is_folder and len(sets) < 2:
            size = f"{len(span(self.paths, item.path)):,} "
            room = width - width_of(parts)
            if len(size) < room:
                parts.append((size.rjust(room), palette.faint))
        return parts

    def _status_column(self, width: int) -> int:
        """Where the letters of the sets start: after the longest name, as far as that leaves room for them."""
        furthest = width - _MARKS_WIDTH if self._marks else min(width - 14, max(34, width - 30))
        wanted = max(self._widest_name + 4, width // 4)
        return max(12, min(wanted, furthest, 56))

    def _arrow(self, row: TreeRow) -> str:
        if not row.is_folder:
            return "  "
        return "- " if row.path in self.opened else "+ "

    def _status(self, row: TreeRow, sets: list[str], room: int, palette: Palette) -> Parts:
        """The letters of a row's sets, and what changed there. An unchanged folder of several sets has their counts."""
        letters: Parts = [(SET_LETTERS[name], palette.sets[name] + palette.strong) for name in sets]
        if len(sets) > 1 and not self._changed_in[row.path]:
            counted: Parts = []
            for letter, (name, number) in zip(letters, self.counts(row.path).items(), strict=True):
                counted += [letter, (f" {number:,}  ", palette.sets[name])]
            if width_of(counted) <= room + 2:
                return counted
            if sets[0] == "write":  # the one count that matters
                return [*counted[:2], *letters[1:], (" ", None)]
        letters.append((" " * max(1, 3 - len(sets)), None))
        if mark := self._marks.get(row.path):
            return letters + _file_mark(mark, palette)
        return letters + self._folder_marks(row.path, room - width_of(letters), palette)

    def _folder_marks(self, folder: str, room: int, palette: Palette) -> Parts:
        changed = self._changed_in[folder]
        leaks = self._leaks_in[folder]
        if not leaks:
            return [(f"{changed:,} changed ", palette.strong)] if changed else []
        parts: Parts = [(count(leaks, "LEAK", "LEAKS") + " ", palette.leak)]
        total = f"of {changed:,} changed"
        if changed > leaks and width_of(parts) + len(total) <= room:
            parts.append((total + " ", palette.strong))
        return parts


def _letters_of(paths: Sequence[str], set_of: Callable[[str], str]) -> str:
    """The letter of each path's set. It runs as a job."""
    chunks = []
    for start in range(0, len(paths), _CHUNK):
        current_job().stop_if_cancelled()
        chunks.append("".join(SET_LETTERS[set_of(path)] for path in paths[start : start + _CHUNK]))
    return "".join(chunks)


def _name_style(row: TreeRow, sets: list[str], palette: Palette) -> Style | None:
    colour = palette.sets[sets[0]] if len(sets) == 1 else None
    if row.is_folder or sets == ["write"]:
        return palette.strong + colour
    return colour


def _file_mark(mark: FileMark, palette: Palette) -> Parts:
    text = (visible(mark.text) + " ", palette.strong)
    return [("LEAK ", palette.leak), text] if mark.leak else [text]


def _cut_remark(remark: str, room: int) -> str:
    if cell_len(remark) <= room:
        return remark
    return set_cell_size(remark, room - 1) + "…" if room > 3 else ""


def _shortened(name: str, room: int) -> str:
    """A name that fits. It is cut in the middle, since names that share a start differ at the end."""
    if cell_len(name) <= room:
        return name
    end = name[-max(1, room // 3) :]
    return set_cell_size(name, max(0, room - cell_len(end) - 1)) + "…" + end
