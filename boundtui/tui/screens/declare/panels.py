"""The words around the tree: the meter, the four questions, the path under the cursor and the ticket."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from boundtui.session.declare import DeclareResult
from boundtui.sets.bounds import SET_LETTERS, Bounds
from boundtui.sets.entries import normalise_path
from boundtui.sets.model import Sets
from boundtui.text import count, visible
from boundtui.tui.common.palette import SET_NAMES, Palette
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.listing import tail

_QUESTIONS = (
    "Sets out of the model's reach?",
    "Tests frozen, none writable?",
    "Write set reviewable?",
    "Diff inside the write set?",
)
_LONGEST_BAR = 12
_LONGEST_DETAIL = 150  # so that the next step stays in sight on 24 rows
_MOST_LISTED = 60


class Panel(Static):
    """Laying the screen out again costs ten times a repaint, so it is asked for only when the height changes."""

    _lines: object = None
    _rows = 0

    def show(self, content: RenderableType, least_rows: int = 0) -> None:
        console = self.app.console
        lines = console.render_lines(content, console.options.update_width(self.size.width or 40), pad=False)
        if lines != self._lines:
            rows = max(len(lines), least_rows)
            self.update(Group(content), layout=rows != self._rows)
            self._lines, self._rows = lines, rows


def meter(used: int, cap: int, counts: Mapping[str, int], palette: Palette, width: int) -> Text:
    style = palette.leak if used > cap else palette.sets["write"] + palette.strong
    length = min(cap, _LONGEST_BAR)
    full = min(length, -(-used * length // cap))
    line = Text.assemble(
        (f"WRITE {used:,}/{cap:,} ", style), ("■" * full, style), ("·" * (length - full), palette.faint)
    )
    names = {"read": "READ", "frozen": "FROZEN", "none": "OUT OF SCOPE", "companion": "COMPANION", "secret": "SECRET"}
    for name, label in names.items():
        part = f"   {label} {counts.get(name, 0):,}"
        if counts and (name in counts or name in ("read", "frozen")) and len(line) + len(part) <= width:
            line.append(part, palette.sets[name])
    return line


def questions(asked: DeclareResult | None, palette: Palette) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=1)
    grid.add_column(overflow="fold")
    for at, short in enumerate(_QUESTIONS):
        question = asked.answers.questions[at] if asked else None
        if question is None or question.answer == "not_reached":
            grid.add_row(Text(str(at + 1), palette.faint), Text(short, palette.faint))
            if asked and not asked.answers.verdict:
                grid.add_row("", Text("asked after generation", palette.faint))
            continue
        word = ("yes: ", palette.good + palette.strong) if question.answer == "yes" else ("NO: ", palette.leak)
        detail = visible(question.detail.removesuffix("."))
        detail = detail[0].lower() + detail[1:_LONGEST_DETAIL] + "…" * (len(detail) > _LONGEST_DETAIL)
        grid.add_row(Text(str(at + 1), palette.accent), Text(short))
        grid.add_row("", Text.assemble(word, (detail, palette.muted if question.answer == "yes" else "")))
    return grid


def next_step(key: str, action: str, palette: Palette, lead: str = "NEXT") -> Text:
    return Text.assemble((f"{lead} ", palette.strong), (key, palette.accent + palette.strong), f" {action}")


def about_file(path: str, bounds: Bounds, reason: str, palette: Palette) -> list[Text]:
    placement = bounds.place(path)
    rule = placement.reason.replace(f'"{path}"', "name")
    lines = [Text(visible(rule + (f": {reason}." if reason else ".")), palette.sets[placement.set])]
    lists = {"frozen": bounds.frozen, "write": bounds.write, "read": bounds.read}
    for key, entries in lists.items():
        if key != placement.set and (entry := entries.last_match(normalise_path(path))):
            words = f'Taken out of {key} by "{entry.text}".' if entry.negated else f'Also matches {key} "{entry.text}".'
            lines.append(Text(visible(words.replace(f'"!{path}"', "name")), palette.muted))
    if placement.set == "secret":
        lines.append(Text("Never readable, and never shown.", palette.muted))
    if bounds.scores(path):
        lines.append(Text("A scoring test.", palette.muted if placement.set == "frozen" else palette.bad))
    if bounds.may_gain_tests(path):
        lines.append(Text("May gain whole test cases.", palette.muted))
    return lines


def about_folder(counts: Mapping[str, int], reason: str, palette: Palette) -> list[Text]:
    lines = [Text(f"{count(number, 'file')} {_IN_SET[name]}", palette.sets[name]) for name, number in counts.items()]
    return [*lines, Text(f"Suggested: {reason}.", palette.muted)] if reason else lines


_IN_SET = SET_NAMES | {"write": "writable", "companion": "writable, not counted"}


def ticket(
    sets: Sets, writable: Sequence[str], planned: Sequence[str], key: str, palette: Palette, width: int
) -> Group:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style=palette.muted, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row("goal", Text(visible(sets.goal)) or Text(f"none yet: {key} to edit", palette.faint))
    if sets.setup:
        grid.add_row("setup", Text(visible(sets.setup)))
    for name, command in sets.checks.items():
        grid.add_row("check", Text(visible(f"{name}: {command}")))
    if sets.new_tests:
        grid.add_row("tests", "may gain new cases")
    rows = [(path, "") for path in writable[:_MOST_LISTED]] + [(path, " new") for path in planned]
    files = [
        Text.assemble(
            (f"{SET_LETTERS['write']} {tail(visible(path), width - 2 - len(note))}", palette.sets["write"]),
            (note, palette.muted),
        )
        for path, note in rows
    ]
    if len(writable) > _MOST_LISTED:
        files.append(Text(f"and {len(writable) - _MOST_LISTED:,} more", palette.muted))
    return Group(grid, *files)
