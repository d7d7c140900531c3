"""The tree pane. Only the rows in sight are classified when drawn; the folders' counts follow from a worker."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.worker import get_current_worker

from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import count, visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.listing import Listing, Parts, width_of
from boundtui.tui.widgets.tree.finder import Finder
from boundtui.tui.widgets.tree.fuzzy import PathIndex
from boundtui.tui.widgets.tree.model import TreeRow, parents, rows, span

_CHUNK = 1000
_MARKS_WIDTH = len("WR 20 LEAKS ")


class FileMark(NamedTuple):
    """What happened to a file. Its folders count their marks."""

    text: str  # such as "modified"
    leak: bool = False


class RepoTree(Listing[TreeRow]):
    """Give it paths with `show`, then any of `colour`, `mark` and `remark`.

    It posts `Listing.Highlighted` when the user moves the cursor and `Listing.Chosen` on a file; `item` is a `Row`.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open", False, id="tree.toggle", tooltip="Open or close the folder, or the file"),
        Binding("l,right", "unfold", "Open", False, id="tree.open", tooltip="Open the folder, or step into it"),
        Binding("h,left", "fold", "Close", False, id="tree.close", tooltip="Close the folder, or go to its parent"),
        Binding("slash", "find", "Find", False, id="tree.find", tooltip="Find a file or folder by a few letters"),
    ]

    @dataclass
    class Tallied(Message, bubble=False):
        set_of: Callable[[str], str]
        paths: Sequence[str]
        letters: str

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.paths: Sequence[str] = ()
        self.opened: set[str] = set()
        self._index = PathIndex(())
        self._longest = 0
        self._set_of: Callable[[str], str] = lambda path: "none"
        self.letters = ""  # one for each path, once known
        self._counts: dict[str, dict[str, int]] = {}
        self._remark: Callable[[str], str] = lambda path: ""
        self._marks: Mapping[str, FileMark] = {}
        self._changed_in: Counter[str] = Counter()
        self._leaks_in: Counter[str] = Counter()

    @property
    def path(self) -> str | None:
        """Under the cursor. A folder ends in /."""
        return self.current.path if self.current else None

    def show(self, paths: Sequence[str]) -> None:
        """`paths` are sorted files. Open folders stay open and the cursor stays on its path. Follow with `colour`."""
        self.paths, self._index = paths, PathIndex(paths)
        self.letters, self._counts = "", {}
        self._lay_out(self.path)

    def colour(self, set_of: Callable[[str], str], letters: str | None = None) -> None:
        """`set_of` gives a key of SET_LETTERS. A caller with a quicker way to every path's letter passes `letters`."""
        self._set_of = set_of
        if letters is None:
            paths = self.paths
            self.run_worker(lambda: self._tally(set_of, paths), group="tally", exclusive=True, thread=True)
        else:
            self.letters, self._counts = letters, {}
        self.refresh()

    def mark(self, marks: Mapping[str, FileMark]) -> None:
        self._marks = marks
        self._changed_in = Counter(folder for path in marks for folder in parents(path))
        self._leaks_in = Counter(folder for path, mark in marks.items() if mark.leak for folder in parents(path))
        self.refresh()

    def remark(self, about: Callable[[str], str]) -> None:
        """A few words beside a file or folder, asked for only when its row is drawn."""
        self._remark = about
        self.refresh()

    def open_around(self, paths: Iterable[str]) -> None:
        """Open the folders around these paths, and leave the cursor on its own."""
        self.opened.update(folder for path in paths for folder in parents(path))
        self._lay_out(self.path)

    def reveal(self, path: str) -> bool:
        """Put the cursor on a file or folder, posting nothing. False if there is none."""
        at = bisect_left(self.paths, path)
        first = self.paths[at] if at < len(self.paths) else None
        if first is None or not (first.startswith(path) if path.endswith("/") else first == path):
            return False
        self.opened.update(parents(path))
        self._lay_out(path)
        return True

    def counts(self, folder: str = "") -> dict[str, int]:
        """How many files below a folder are in each set. Empty until they have been counted."""
        if self.letters and folder not in self._counts:
            below = span(self.paths, folder)
            found = {name: self.letters.count(letter, below.start, below.stop) for name, letter in SET_LETTERS.items()}
            self._counts[folder] = {name: number for name, number in found.items() if number}
        return self._counts.get(folder, {})

    def _tally(self, set_of: Callable[[str], str], paths: Sequence[str]) -> None:
        chunks = []
        for start in range(0, len(paths), _CHUNK):
            if get_current_worker().is_cancelled:
                return
            chunks.append("".join(SET_LETTERS[set_of(path)] for path in paths[start : start + _CHUNK]))
        self.post_message(self.Tallied(set_of, paths, "".join(chunks)))

    def on_repo_tree_tallied(self, event: Tallied) -> None:
        if event.set_of is self._set_of and event.paths is self.paths:
            self.colour(event.set_of, event.letters)

    def _lay_out(self, wanted: str | None) -> None:
        items = rows(self.paths, self.opened)
        below = wanted if wanted and wanted.endswith("/") else "\0"  # it may be the first name of a joined row
        found = (at for at, row in enumerate(items) if row.path == wanted or row.path.startswith(below))
        self.fill(items, next(found, self.cursor) if wanted else 0)

    def action_choose(self) -> None:
        row = self.current
        if row and row.is_folder:
            self.opened ^= {row.path}
            after = range(self.cursor + 1, len(self.items))
            end = next((at for at in after if self.items[at].depth <= row.depth), len(self.items))
            inside = rows(self.paths, self.opened, row.path, row.depth + 1) if row.path in self.opened else []
            self.fill([*self.items[: after.start], *inside, *self.items[end:]], self.cursor)
        else:
            super().action_choose()

    def action_unfold(self) -> None:
        if self.path in self.opened:
            self.action_move(1)
        else:
            self.action_choose()

    def action_fold(self) -> None:
        if self.path in self.opened:
            self.action_choose()
        elif (row := self.current) and row.depth:
            parent = next(at for at in range(self.cursor, -1, -1) if self.items[at].depth < row.depth)
            self.action_move(parent - self.cursor)

    def action_find(self) -> None:
        def go(path: str | None) -> None:
            if path and self.reveal(path):
                self.post_message(self.Highlighted(self.current))

        self.app.push_screen(Finder(self._index, self._set_of), go)

    def on_click(self, event: events.Click) -> None:
        """A click on a folder's arrow opens it; elsewhere that takes two."""
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) < len(self.items):
            row = self.items[index]
            self.action_move(index - self.cursor)
            if event.chain > 1 or (row.is_folder and 0 <= offset.x - 2 * row.depth <= 2):
                self.action_choose()

    def fill(self, items: Sequence[TreeRow], cursor: int = 0) -> None:
        self._longest = max((2 * row.depth + len(row.name) for row in items), default=0)
        super().fill(items, cursor)

    def draw(self, item: TreeRow, width: int, palette: Palette) -> Parts:
        """The name, then in a column its letters and marks, its remark, and at the edge a plain folder's size."""
        sets = list(self.counts(item.path)) if item.is_folder else [self._set_of(item.path)]
        style = palette.sets[sets[0]] if len(sets) == 1 else None
        if item.is_folder or sets == ["write"]:
            style = palette.strong + style
        widest = width - _MARKS_WIDTH if self._marks else min(width - 14, max(34, width - 30))
        column = max(12, min(max(self._longest + 4, width // 4), widest, 56))
        indent = min(2 * item.depth, column - 8)
        facts = self._facts(item, sets, width - column, palette)
        name = _shortened(visible(item.name), max(column, width - width_of(facts) + 1) - indent - 3)
        arrow = "  " if not item.is_folder else "- " if item.path in self.opened else "+ "
        gap = max(1, column - indent - 2 - cell_len(name))
        parts: Parts = [(" " * indent + arrow, palette.muted), (name, style), (" " * gap, None), *facts]
        remark, room = visible(self._remark(item.path)), width - width_of(parts)
        if cell_len(remark) > room:
            remark = set_cell_size(remark, room - 1) + "…" if room > 3 else ""
        size = f"{len(span(self.paths, item.path)):,} " if item.is_folder and len(sets) < 2 else ""
        room -= cell_len(remark)
        return [*parts, (remark, palette.muted), (size.rjust(room) if len(size) < room else "", palette.faint)]

    def _facts(self, row: TreeRow, sets: list[str], room: int, palette: Palette) -> Parts:
        letters: Parts = [(SET_LETTERS[name], palette.sets[name] + palette.strong) for name in sets]
        changed, leaks = self._changed_in[row.path], self._leaks_in[row.path]
        if len(sets) > 1 and not changed:
            counted: Parts = []
            for letter, (name, number) in zip(letters, self.counts(row.path).items(), strict=True):
                counted += [letter, (f" {number:,}  ", palette.sets[name])]
            if width_of(counted) <= room + 2:
                return counted
            if sets[0] == "write":  # the one count that matters
                return [*counted[:2], *letters[1:], (" ", None)]
        parts = [*letters, (" " * max(1, 3 - len(sets)), None)]
        if mark := self._marks.get(row.path):
            return [*parts, ("LEAK " * mark.leak, palette.leak), (visible(mark.text) + " ", palette.strong)]
        if leaks:
            parts.append((count(leaks, "LEAK", "LEAKS") + " ", palette.leak))
        if changed > leaks and (not leaks or width_of(parts) + len(f"of {changed:,} changed") <= room):
            parts.append((f"{'of ' * bool(leaks)}{changed:,} changed ", palette.strong))
        return parts


def _shortened(name: str, room: int) -> str:
    """From the middle, since names that share a start differ at the end."""
    if cell_len(name) <= room:
        return name
    end = name[-max(1, room // 3) :]
    return set_cell_size(name, max(0, room - cell_len(end) - 1)) + "…" + end
