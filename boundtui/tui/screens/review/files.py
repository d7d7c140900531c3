"""The worst-first list."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.message import Message

from boundtui.findings.model import SEVERITIES, Finding
from boundtui.sets.bounds import SET_LETTERS
from boundtui.text import visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette
from boundtui.tui.screens.review.items import Heading, Item
from boundtui.tui.widgets.listing import Listing, Parts, spread, tail, width_of

_STATUS_HUES = {"A": "green", "D": "red", "M": "orange", "R": "violet"}


class Facts(NamedTuple):
    """What is known of a row just now."""

    set: str
    findings: Sequence[Finding] = ()
    counts: tuple[int, int] | str = ""  # lines added and removed, or a word in their place
    reviewed: bool = False
    noted: bool = False


class FileList(Listing[Heading | Item]):
    class Scrolled(Message):
        """Other rows are in sight."""

    def __init__(self, facts: Callable[[Item], Facts], id: str | None = None) -> None:
        super().__init__(id=id)
        self._facts = facts

    def is_heading(self, item: Heading | Item) -> bool:
        return isinstance(item, Heading)

    def find(self, path: str) -> int | None:
        return next((at for at, row in enumerate(self.items) if isinstance(row, Item) and row.path == path), None)

    def near(self) -> list[Item]:
        """The rows in sight, and a page either way."""
        top, page = self.scroll_offset.y, max(self.size.height, 20)
        rows = [*self.items[top : top + 2 * page], *self.items[max(0, top - page) : top]]
        return [row for row in rows if isinstance(row, Item)]

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Scrolled())

    def draw(self, item: Heading | Item, width: int, palette: Palette) -> Parts:
        if isinstance(item, Heading):
            return [(item.text, palette.leak if item.alarming else palette.strong)]
        facts, change = self._facts(item), item.change
        status = " " if change is None else "R" if change.old_path or change.new_path else change.status[0].upper()
        left: Parts = [
            ("✓" if facts.reviewed else " ", palette.good),
            (f"{' ' if item.outside else SET_LETTERS[facts.set]} ", palette.sets[facts.set] + palette.strong),
            (f"{status} ", palette.hues.get(_STATUS_HUES.get(status, ""))),
        ]
        right: Parts = [("✎ ", palette.accent)] if facts.noted else []
        if facts.findings:
            worst = min((finding.severity for finding in facts.findings), key=SEVERITIES.index)
            right.append((SEVERITY_MARKS[worst] + " ", palette.severities[worst]))
        path = visible(item.path)
        must_fit = cell_len(path if facts.findings else path.rpartition("/")[2]) + 1
        counts = self._counts(facts, item, palette)
        if must_fit + width_of(left + right + counts) <= width or not change:
            right += counts
        folder, slash, name = tail(path, width - width_of(left + right) - 1).rpartition("/")
        ink = palette.muted if facts.reviewed else palette.bad if change and change.leak else None
        return spread([*left, (folder + slash, palette.muted), (name, ink)], right, width)

    def _counts(self, facts: Facts, item: Item, palette: Palette) -> Parts:
        if isinstance(facts.counts, str):
            return [(facts.counts + " ", palette.muted if item.change else palette.warning)]
        added, removed = facts.counts
        return [(f"+{added} " if added else "", palette.good), (f"-{removed} " if removed else "", palette.bad)]
