"""The pane about the path under the cursor: its neighbours, its set, and the entries that decide it."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll

from boundtui.paths import name_of
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.sets.ticket_edits import is_changing_test
from boundtui.text import count, visible
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import SET_NAMES, Palette, palette_of
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.screens.declare.neighbour_text import NOT_PARSED, neighbour_groups
from boundtui.tui.screens.declare.panes.panel import TextPanel
from boundtui.tui.widgets.listing import tail

_IN_SET = SET_NAMES | {"write": "writable", "companion": "writable, not counted"}
_MOST_NAMED = 8  # neighbours of one kind
_NEIGHBOUR_KEYS = {"declare.neighbours": "list", "declare.read_neighbours": "read", "declare.score_neighbours": "score"}


class PathPane(VerticalScroll):
    """What is known about one file or folder."""

    def __init__(self, model: DeclareModel) -> None:
        super().__init__(id="path")
        self._model = model
        self._panel = TextPanel()

    def compose(self) -> ComposeResult:
        yield self._panel

    def redraw(self, path: str | None, counts: Mapping[str, int]) -> None:
        """For a folder, `counts` has the number of its files in each set."""
        self.border_title = Text(tail(visible(path or ""), max(8, self.size.width - 4)))
        lines = self._describe(path, counts, palette_of(self.app)) if path else ()
        self._panel.show(Text("\n").join(lines), self.size.height)

    def _describe(self, path: str, counts: Mapping[str, int], palette: Palette) -> Iterator[Text]:
        model = self._model
        reason = model.reason_for(path, counts)
        if path.endswith("/"):
            yield from _describe_folder(counts, reason, palette)
            return
        # The neighbours come first, since a small terminal shows only five lines.
        if unreadable := model.consumers_out_of_scope(path):
            consumers = count(len(unreadable), "consumer is", "consumers are")
            key = key_label(self, "declare.read_neighbours")
            yield Text(f"! {consumers} out of scope. {key} adds to read.", palette.warning)
        if model.neighbours.covers(path):
            yield from self._describe_neighbours(path, palette)
        yield from _describe_file(path, model.bounds, reason, palette)
        if model.is_inherited(path):
            yield Text("Inherited from the team sets.", palette.muted)
        if path in model.planned:
            yield Text("Planned: it does not exist yet.", palette.muted)

    def _describe_neighbours(self, path: str, palette: Palette) -> Iterator[Text]:
        neighbours = self._model.neighbours.found.get(path)
        if neighbours is None:
            yield Text("Looking for its consumers…", palette.faint)
            return
        if not neighbours.parsed and not neighbours.consumers:
            yield Text(NOT_PARSED, palette.muted)
        groups = neighbour_groups(neighbours)
        for label, paths in groups.items():
            if paths:
                yield self._group_line(label, paths, palette)
            elif neighbours.parsed:
                yield Text.assemble((f"{label} ", palette.strong), ("none", palette.muted))
        if any(groups.values()):
            hints = (f"{key_label(self, id)} {purpose}" for id, purpose in _NEIGHBOUR_KEYS.items())
            yield Text("  ".join(hints), palette.accent)

    def _group_line(self, label: str, paths: Sequence[str], palette: Palette) -> Text:
        """As many of the names as fit on one line, and the number of the rest."""
        set_of = self._model.bounds.set_of
        names = [Text(visible(name_of(path)), palette.sets[set_of(path)]) for path in paths[:_MOST_NAMED]]
        room = self.size.width - len(label) - 5  # less the scroll bar and the number
        while len(names) > 1 and sum(len(name) + 2 for name in names) > room:
            names.pop()
        line = Text.assemble((f"{label} ", palette.strong), Text(", ").join(names))
        if len(paths) > len(names):
            line.append(f" +{len(paths) - len(names):,}", palette.muted)
        return line


def _describe_folder(counts: Mapping[str, int], reason: str, palette: Palette) -> Iterator[Text]:
    for name, number in counts.items():
        yield Text(f"{count(number, 'file')} {_IN_SET[name]}", palette.sets[name])
    if reason:
        yield Text(f"Suggested: {reason}.", palette.muted)


def _describe_file(path: str, bounds: Bounds, reason: str, palette: Palette) -> Iterator[Text]:
    if is_changing_test(bounds, path):
        yield Text("May change, so it does not score.", palette.warning)
    placement = bounds.place(path)
    rule = placement.reason.replace(f'"{path}"', "name")
    sentence = f"{rule}: {reason}." if reason else f"{rule}."
    yield Text(visible(sentence), palette.sets[placement.set])
    for other_match in _other_matches(path, bounds, placement.set):
        yield Text(visible(other_match), palette.muted)
    if placement.set == "secret":
        yield Text("Never readable, and never shown.", palette.muted)
    if bounds.scores(path):
        yield Text("A scoring test.", palette.muted if placement.set == "frozen" else palette.bad)
    if bounds.may_extend_tests(path):
        yield Text("May grow; nothing old may change.", palette.muted)
    elif bounds.may_gain_tests(path):
        yield Text("May gain whole test cases.", palette.muted)


def _other_matches(path: str, bounds: Bounds, own_set: str) -> Iterator[str]:
    """A sentence for each other list that has an entry for the file."""
    lists = {"frozen": bounds.frozen, "write": bounds.write, "read": bounds.read}
    for key, entries in lists.items():
        entry = entries.last_match(normalise_path(path))
        if entry is None or key == own_set:
            continue
        if entry.text == f"!{path}":
            yield f"Taken out of {key} by name."
        elif entry.negated:
            yield f'Taken out of {key} by "{entry.text}".'
        else:
            yield f'Also matches {key} "{entry.text}".'
