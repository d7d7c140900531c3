"""The lists as the sets file spells them: a dialog to add an entry, and one to look through and remove entries."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input

from boundtui.errors import BoundError
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.editing import inherited, parse_entry
from boundtui.sets.entries import SetEntry, entry_for
from boundtui.sets.typos import describe_typo
from boundtui.text import count, some, visible
from boundtui.tui.common.keys import bind
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.declare.model.editor import DraftEditor
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.dialogs import Choice, Choices, Dialog
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.listing import Listing, Parts, tail


class _ListLegend(NamedTuple):
    """How one list of the sets file is shown."""

    coloured_as: str  # the name of a set
    meaning: str


_LISTS = {
    "write": _ListLegend("write", "the model may change it"),
    "read": _ListLegend("read", "the model may only read it"),
    "frozen": _ListLegend("frozen", "readable, never writable"),
    "companions": _ListLegend("companion", "writable and not counted: files, or prose"),
    "new_tests": _ListLegend("frozen", "frozen, but may gain whole test cases"),
    "extend_tests": _ListLegend("frozen", "frozen, but may grow: cases, helpers, rows"),
    "scoring_tests": _ListLegend("frozen", "these score, in place of every test file"),
    "secrets": _ListLegend("secret", "never readable; !entry takes one out"),
}


class NewEntry(NamedTuple):
    """An entry, and the key of the list to add it to."""

    key: str
    entry: SetEntry


class AddEntryDialog(Dialog[NewEntry | None]):
    """Type an entry, see what it matches, and pick its list. It starts with the folder of `cursor_path`."""

    DEFAULT_CSS = f"AddEntryDialog Choices {{ height: {len(_LISTS)}; }} AddEntryDialog #matches {{ height: 3; }}"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("add.down", "down,tab", "move(1)", "Down", "The next list"),
        bind("add.up", "up,shift+tab", "move(-1)", "Up", "The previous list"),
        bind("add.cancel", "escape", "dismiss", "Cancel", "Add nothing"),
    ]
    HINTS = "{add.up} {add.down} list   ctrl+u clear   enter add   {add.cancel} cancel"

    def __init__(self, cursor_path: str, names: Sequence[str]) -> None:
        super().__init__("Add a path or pattern")
        self._names = names
        examples = "shop/new_file.py, docs/ or *.snap"
        self._input = Input(_folder_entry(cursor_path), examples, compact=True, select_on_focus=False)
        self._matches = Static(id="matches")
        self._lists = Choices()

    def compose_body(self) -> ComposeResult:
        yield self._input
        yield self._matches
        yield self._lists

    def on_mount(self) -> None:
        self._lists.column = max(map(len, _LISTS))
        self._lists.fill([Choice(key, key, legend.meaning) for key, legend in _LISTS.items()])
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if not self._input.value.strip():
            self._matches.update("")
        elif entry := self._typed_entry():
            self._matches.update(Text(visible(self._describe_matches(entry)), palette_of(self.app).muted))

    def _typed_entry(self) -> SetEntry | None:
        """What is typed, if it is a valid entry. If it is not, the dialog says why."""
        try:
            return parse_entry(self._input.value.strip())
        except BoundError as error:
            self._matches.update(Text(visible(str(error)), palette_of(self.app).bad))
            return None

    def _describe_matches(self, entry: SetEntry) -> str:
        if matches := list(entry.among(self._names)):
            return f"Matches {count(len(matches), 'file')}: {some(matches)}."
        if typo := describe_typo(entry, self._names):
            return f"Matches nothing. {typo}"
        if entry.literal:
            return "Matches nothing yet. In write, it plans a new file."
        return "Matches nothing."

    def on_input_submitted(self) -> None:
        self._lists.action_choose()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        if entry := self._typed_entry():
            self.dismiss(NewEntry(event.item.value, entry))

    def action_move(self, step: int) -> None:
        self._lists.action_move(step)


def _folder_entry(path: str) -> str:
    """The entry for a folder, or for a file's folder; empty if a text field could not show it safely."""
    entry = entry_for(path[: path.rfind("/") + 1])
    return entry if visible(entry) == entry else ""


class EntryRow(NamedTuple):
    """An entry of the list with this key or, with no `position`, that list's heading."""

    key: str
    position: int | None = None
    text: str = ""
    is_inherited: bool = False


class EntryRows(Listing[EntryRow]):
    """Entries, each with its number of files and the reason that it was suggested."""

    def __init__(self, files: RepoFiles) -> None:
        super().__init__()
        self._files = files
        self._match_counts: dict[str, int] = {}
        self.empty = "Every list is empty."

    def is_heading(self, item: EntryRow) -> bool:
        return item.position is None

    def draw(self, item: EntryRow, width: int, palette: Palette) -> Parts:
        legend = _LISTS[item.key]
        style = palette.sets[legend.coloured_as]
        if self.is_heading(item):
            return [(item.key, style + palette.strong), (f"  {legend.meaning}", palette.muted)]
        column = width // 2
        matches = self._count_matches(item.text)
        files = count(matches, "file") if matches else "no file"
        return [
            (f" {tail(visible(item.text), column):{column}}", style),
            (f"{files:>13}  ", palette.muted if matches else palette.warning),
            ("inherited" if item.is_inherited else self._files.reason_for_entry(item.key, item.text), palette.muted),
        ]

    def _count_matches(self, text: str) -> int:
        if text not in self._match_counts:
            self._match_counts[text] = sum(1 for _ in SetEntry(text).among(self._files.names))
        return self._match_counts[text]


class EntryListDialog(Dialog[None]):
    """Every entry of the draft. Removing one edits the draft at once."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("entries.remove", "x,delete", "remove", "Remove", "Remove this entry from its list"),
        bind("entries.undo", "u", "undo", "Undo", "Take back the last edit"),
        bind("entries.back", "escape,q,p", "dismiss", "Back", "Back to the tree"),
    ]
    HINTS = "{entries.remove} remove   {entries.undo} undo   {entries.back} back"

    def __init__(self, model: DeclareModel, editor: DraftEditor) -> None:
        super().__init__("Entries: in each list, the last match wins")
        self._model = model
        self._editor = editor
        self._rows = EntryRows(model.files)

    def compose_body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        self._fill()

    def _fill(self) -> None:
        rows = []
        sets = self._model.sets
        for key in _LISTS:
            entries = [EntryRow(key, at, text, is_inherited=True) for at, text in enumerate(inherited(sets, key))]
            entries += [EntryRow(key, at, text) for at, text in enumerate(getattr(sets, key) or ())]
            if entries:
                rows += [EntryRow(key), *entries]
        room = self.app.size.height * 9 // 10 - 2  # a dialog's greatest height, less its borders
        self._rows.styles.height = max(1, min(len(rows), room))
        self._rows.fill(rows, self._rows.cursor)

    def action_remove(self) -> None:
        row = self._rows.current
        if row and row.is_inherited:
            self._model.warn(f'That entry is in {TEAM_SETS_FILE}. For this ticket, add "!{row.text}" to {row.key}.')
        elif row and row.position is not None:
            self._editor.remove_entry(row.key, row.position)
            self._fill()

    def action_undo(self) -> None:
        self._model.undo()
        self._fill()
