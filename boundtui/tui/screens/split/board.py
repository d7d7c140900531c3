"""The parts side by side. Only the columns and rows in sight are drawn."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from boundtui.split.plan import SplitPlan
from boundtui.text import visible
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.split.wording import needs_line, tests_line

_NARROWEST = 26
_COMFORTABLE = 38
_FOOT_ROWS = 2
_MARKS = {"added": "A", "modified": "M", "deleted": "D", "renamed": "R", "planned": "+"}
_MARK_HUES = {"A": "green", "+": "green", "D": "red", "R": "violet"}


class Board(Widget, can_focus=True):
    class Moved(Message):
        """The cursor is on another file or part."""

    @dataclass
    class Dropped(Message):
        path: str
        part: int

    def __init__(self) -> None:
        super().__init__()
        self.plan: SplitPlan | None = None
        self.part = 0
        self.row = 0
        self._first = 0
        self._top = 0
        self._held: str | None = None
        self._lines: list[Strip] | None = None

    @property
    def path(self) -> str | None:
        files = self.plan.parts[self.part].files if self.plan else ()
        return files[self.row] if files else None

    @property
    def page(self) -> int:
        """How many files a column shows."""
        return max(1, (self.size.height - 2 - _FOOT_ROWS) // self._rows_per_file)

    @property
    def _columns(self) -> int:
        parts = len(self.plan.parts) if self.plan else 1
        fit = self.size.width // _NARROWEST
        return max(1, parts if parts <= fit else max(min(3, fit), self.size.width // _COMFORTABLE))

    @property
    def _rows_per_file(self) -> int:
        """Two where there is room for each file's reason under it."""
        return 2 if self.plan and 2 * self.plan.facts.cap <= self.size.height - 2 - _FOOT_ROWS else 1

    def show(self, plan: SplitPlan, part: int, row: int) -> None:
        self.plan = plan
        self.go(part, row)

    def go(self, part: int, row: int) -> None:
        if self.plan:
            self.part = max(0, min(part, len(self.plan.parts) - 1))
            self.row = max(0, min(row, len(self.plan.parts[self.part].files) - 1))
            self.redraw()
            self.post_message(self.Moved())

    def redraw(self, _: object = None) -> None:
        self._lines = None
        self.refresh()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, self.redraw)

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.plan:
            part = self._part_at(event.x)
            row = (event.y - 1) // self._rows_per_file + (self._top if part == self.part else 0)
            self.go(part, row)
            self._held = self.path if self.row == row else None

    def on_mouse_up(self, event: events.MouseUp) -> None:
        held, self._held = self._held, None
        if held and self._part_at(event.x) != self.part:
            self.post_message(self.Dropped(held, self._part_at(event.x)))

    def on_mouse_scroll_down(self) -> None:
        self.go(self.part, self.row + 1)

    def on_mouse_scroll_up(self) -> None:
        self.go(self.part, self.row - 1)

    def _part_at(self, x: int) -> int:
        return self._first + min(self._columns - 1, x // max(1, self.size.width // self._columns))

    def render_line(self, y: int) -> Strip:
        if self._lines is None:
            self._lines = self._draw(self.plan) if self.plan and self.size.width else []
        line = self._lines[y] if y < len(self._lines) else Strip.blank(self.size.width)
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _draw(self, plan: SplitPlan) -> list[Strip]:
        columns, palette = self._columns, palette_of(self.app)
        self._first = max(min(self._first, self.part, len(plan.parts) - columns), self.part - columns + 1, 0)
        last_page = len(plan.parts[self.part].files) - self.page
        self._top = max(min(self._top, self.row, last_page), self.row - self.page + 1, 0)
        each = self.size.width // columns
        widths = [each] * (columns - 1) + [self.size.width - each * (columns - 1)]
        drawn = [self._column(plan, self._first + n, max(8, width), palette) for n, width in enumerate(widths)]
        return [Strip(Text().join(row).render(self.app.console)) for row in zip(*drawn, strict=True)]

    def _column(self, plan: SplitPlan, index: int, width: int, palette: Palette) -> list[Text]:
        part, inner, here = plan.parts[index], width - 2, index == self.part
        wrong = part.leak or plan.over(index)
        edge = palette.bad if wrong else palette.accent if here else palette.faint
        top = self._top if here else 0
        rows: list[Text] = []
        for row, path in enumerate(part.files[top : top + self.page], top):
            lit = here and row == self.row
            lines = [self._file(plan, path, inner, lit, palette)]
            if self._rows_per_file == 2:
                lines.append(
                    _fitted(Text("   " + visible(plan.why(path)), palette.muted if lit else palette.faint), inner)
                )
            for line in lines if lit else ():
                line.stylize(palette.cursor)
            rows += lines
        if not part.files:
            rows.append(Text(" empty: H or L moves a file here", palette.muted))
        body = max(1, self.size.height - 2 - _FOOT_ROWS)
        rows = (rows + [Text()] * body)[:body]
        rows += [Text(" ") + needs_line(plan, index, palette), Text(" ") + tests_line(plan, index, palette)]
        side = Text("│", edge)
        return [
            self._title(plan, index, width, edge, palette),
            *(Text().join([side, _fitted(row, inner), side]) for row in rows),
            self._foot(plan, index, top, width, edge),
        ]

    def _file(self, plan: SplitPlan, path: str, width: int, lit: bool, palette: Palette) -> Text:
        mark = _MARKS.get(plan.facts.status.get(path, ""), "M" if plan.facts.finished else "")
        lead = Text(">" if lit else " ", palette.accent)
        if mark:
            lead.append(mark + " ", palette.hues[_MARK_HUES[mark]] if mark in _MARK_HUES else palette.muted)
        late = path in plan.waiting
        flag = Text(" !", palette.warning + palette.strong) if late else Text()
        folder, slash, name = _ending(visible(path), width - lead.cell_len - flag.cell_len).rpartition("/")
        return _fitted(Text.assemble(lead, (folder + slash, palette.muted), name, flag), width)

    def _title(self, plan: SplitPlan, index: int, width: int, edge: Style, palette: Palette) -> Text:
        part, over = plan.parts[index], plan.over(index)
        if part.leak:
            size = Text(f" LEAK {len(part.files)} ", palette.bad_badge)
        else:
            size = Text(f"{plan.size(index)}/{plan.facts.cap}", palette.bad if over else palette.good)
            if over:
                size = Text.assemble(size, " ", (f"OVER BY {over}", palette.bad_badge))
        name = Text(f"{index + 1} {visible(part.name)}", palette.strong)
        name.truncate(max(2, width - size.cell_len - 6), overflow="ellipsis")
        rule = "─" * max(0, width - name.cell_len - size.cell_len - 6)
        return _fitted(Text.assemble(("╭ ", edge), name, "  ", size, (f" {rule}╮", edge)), width)

    def _foot(self, plan: SplitPlan, index: int, top: int, width: int, edge: Style) -> Text:
        files = len(plan.parts[index].files)
        left = f" ← {self._first} more " if index == self._first and index else ""
        beyond = len(plan.parts) - self._first - self._columns
        right = f" {beyond} more → " if beyond and index == self._first + self._columns - 1 else ""
        if files > self.page:
            left += f" {top + 1}-{min(files, top + self.page)} of {files} "
        rule = "─" * max(0, width - 2 - len(left) - len(right))
        return _fitted(Text.assemble(("╰", edge), left, (rule, edge), right, ("╯", edge)), width)


def _fitted(text: Text, width: int) -> Text:
    # Wrapped, so that the text's own style does not spread over what is joined to it.
    fitted = Text.assemble(text)
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return fitted


def _ending(path: str, width: int) -> str:
    """A path's name says more than its folders, so they go first, and then the middle of the name."""
    if cell_len(path) <= width:
        return path
    *folders, name = path.split("/")
    for kept in range(len(folders) - 1, -1, -1):
        if cell_len(short := "/".join(["…", *folders[len(folders) - kept :], name])) <= width:
            return short
    size = min(len(name), width)
    while size > 1 and cell_len(name if size == len(name) else _elided(name, size)) > width:
        size -= 1
    return name if size == len(name) else _elided(name, size)


def _elided(name: str, size: int) -> str:
    return name[: (size - 1) // 2] + "…" + name[len(name) - size // 2 :]
