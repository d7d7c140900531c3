"""One part of a plan, drawn as a box of files."""

from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from boundtui.split.plan import Part, SplitPlan
from boundtui.text import visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.screens.split.wording import needs_line, tests_line
from boundtui.tui.widgets.short_paths import ShortPaths

FRAME_ROWS = 4  # the rows that hold no file: two borders, what the part needs, and its tests
_MARKS = {"added": "A", "modified": "M", "deleted": "D", "renamed": "R", "planned": "+"}
_MARK_HUES = {"A": "green", "+": "green", "D": "red", "R": "violet"}


@dataclass(frozen=True, kw_only=True)
class PartColumn:
    """What is needed to draw the part at `index`."""

    plan: SplitPlan
    index: int
    parts_in_sight: range
    files_in_sight: range  # it may reach past the part's last file
    cursor: int | None  # the file under the cursor, if the cursor is in this part
    width: int
    height: int
    with_reasons: bool  # whether a second row under each file says why it is here
    move_keys: str  # to name in an empty part
    short_paths: ShortPaths
    palette: Palette

    @property
    def _part(self) -> Part:
        return self.plan.parts[self.index]

    @property
    def _inner_width(self) -> int:
        return self.width - 2

    def draw(self) -> list[Text]:
        """The rows, each exactly `width` cells wide."""
        body_height = max(1, self.height - FRAME_ROWS)
        rows = self._file_rows()[:body_height]
        rows += [Text()] * (body_height - len(rows))
        rows.append(Text(" ") + needs_line(self.plan, self.index, self.palette))
        rows.append(Text(" ") + tests_line(self.plan, self.index, self.palette))
        border = self._border_style()
        side = Text("│", border)
        framed = [Text().join([side, _fitted(row, self._inner_width), side]) for row in rows]
        return [self._top_border(border), *framed, self._bottom_border(border)]

    def _border_style(self) -> Style:
        if self._part.leak or self.plan.excess(self.index):
            return self.palette.bad
        return self.palette.faint if self.cursor is None else self.palette.accent

    def _file_rows(self) -> list[Text]:
        if not self._part.files:
            return [Text(f" empty: {self.move_keys} moves a file here", self.palette.muted)]
        rows = []
        first, end = self.files_in_sight.start, self.files_in_sight.stop
        for row, path in enumerate(self._part.files[first:end], first):
            under_cursor = row == self.cursor
            lines = [self._path_row(path, under_cursor)]
            if self.with_reasons:
                lines.append(self._reason_row(path, under_cursor))
            if under_cursor:
                for line in lines:
                    line.stylize(self.palette.cursor)
            rows += lines
        return rows

    def _path_row(self, path: str, under_cursor: bool) -> Text:
        palette = self.palette
        lead = Text(">" if under_cursor else " ", palette.accent)
        if mark := self._status_mark(path):
            lead.append(mark + " ", palette.hues[_MARK_HUES[mark]] if mark in _MARK_HUES else palette.muted)
        flag = Text(" !", palette.warning + palette.strong) if path in self.plan.needing_later_part else Text()
        shown = self.short_paths.shorten(path, self._inner_width - lead.cell_len - flag.cell_len)
        folder, slash, name = shown.rpartition("/")
        return _fitted(Text.assemble(lead, (folder + slash, palette.muted), name, flag), self._inner_width)

    def _status_mark(self, path: str) -> str:
        facts = self.plan.facts
        otherwise = "M" if facts.finished else ""
        return _MARKS.get(facts.status.get(path, ""), otherwise)

    def _reason_row(self, path: str, under_cursor: bool) -> Text:
        style = self.palette.muted if under_cursor else self.palette.faint
        return _fitted(Text("   " + visible(self.plan.why(path)), style), self._inner_width)

    def _top_border(self, border: Style) -> Text:
        size = self._size_label()
        room = self.width - size.cell_len - 6  # less the corners and the spaces
        name = Text(f"{self.index + 1} {visible(self._part.name)}", self.palette.strong)
        name.truncate(max(2, room), overflow="ellipsis")
        rule = "─" * max(0, room - name.cell_len)
        return _fitted(Text.assemble(("╭ ", border), name, "  ", size, (f" {rule}╮", border)), self.width)

    def _size_label(self) -> Text:
        palette = self.palette
        if self._part.leak:
            return Text(f" LEAK {len(self._part.files)} ", palette.bad_badge)
        size = f"{self.plan.size(self.index)}/{self.plan.facts.cap}"
        if excess := self.plan.excess(self.index):
            return Text.assemble((size, palette.bad), " ", (f"OVER BY {excess}", palette.bad_badge))
        return Text(size, palette.good)

    def _bottom_border(self, border: Style) -> Text:
        """It says how many parts, and which files, are out of sight."""
        parts_before = self.parts_in_sight.start
        parts_after = len(self.plan.parts) - self.parts_in_sight.stop
        files = len(self._part.files)
        left = right = ""
        if parts_before and self.index == self.parts_in_sight[0]:
            left = f" ← {parts_before} more "
        if parts_after and self.index == self.parts_in_sight[-1]:
            right = f" {parts_after} more → "
        if files > len(self.files_in_sight):
            left += f" {self.files_in_sight.start + 1}-{min(files, self.files_in_sight.stop)} of {files} "
        rule = "─" * max(0, self._inner_width - len(left) - len(right))
        return _fitted(Text.assemble(("╰", border), left, (rule, border), right, ("╯", border)), self.width)


def _fitted(text: Text, width: int) -> Text:
    """The text, cut or padded to a width."""
    fitted = Text.assemble(text)  # wrapped, so that the text's own style does not spread over what is joined to it
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return fitted
