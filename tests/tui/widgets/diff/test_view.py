from contextlib import asynccontextmanager

from textual.app import App

from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.model import LineAnnotation, LinePosition, compare
from boundtui.tui.widgets.diff.view import DiffView

OLD = "".join(f"value_{at} = {at}\n" for at in range(200))
NEW = OLD.replace("= 50\n", "= 5000\n").replace("= 150\n", "= 0\n")


def show(view, before, after, annotations=(), position=None):
    diff = compare(*(side.encode() if isinstance(side, str) else side for side in (before, after)))
    view.show(diff, SyntaxColours("a.py", diff), annotations, position)


@asynccontextmanager
async def viewing(before, after, annotations=(), size=(70, 12)):
    app, view = App(), DiffView()
    async with app.run_test(size=size) as pilot:
        await app.mount(view)
        view.focus()
        show(view, before, after, annotations)
        await pilot.pause()
        yield view, pilot


def rows(view):
    return [strip.text.rstrip() for strip in view.render_lines(view.size.region)]


def under_cursor(view):
    return next(row for row in rows(view) if row.startswith("▸"))


async def test_it_opens_on_the_first_change_and_jumps_by_hunk():
    async with viewing(OLD, NEW) as (view, pilot):
        assert "47 lines" in rows(view)[0]
        assert under_cursor(view).endswith("- value_50 = 50")
        assert view.jump_hunk(1) and under_cursor(view).endswith("- value_150 = 150")
        assert not view.jump_hunk(1)
        await pilot.press("g", "enter")
        assert "32 lines" in under_cursor(view)
        await pilot.press("G")
        assert "46 lines" in under_cursor(view)


async def test_a_wide_terminal_puts_the_sides_together_and_the_cursor_stays():
    async with viewing(OLD, NEW) as (view, pilot):
        view.go_to(LinePosition("new", 150))
        await pilot.resize_terminal(170, 12)
        await pilot.pause()
        left, right = under_cursor(view).split("│")
        assert (left.split()[-3:], right.split()[-3:]) == (["value_150", "=", "150"], ["value_150", "=", "0"])


async def test_controls_bidi_and_a_missing_newline_are_spelled_out():
    nasty = "a\r\n\x1b[8mhidden [/b] \u202e\n\tx\n".encode() + b"\xff"
    async with viewing("a\n    x\n", nasty) as (view, _):
        screen = "\n".join(rows(view))
        for shown in ["a\\r", "\\x1b[8mhidden [/b] <U+202E>", "\\xff [no final newline]"]:
            assert shown in screen
        assert not set("\r\x1b\u202e\t") & set(screen)


async def test_wrapping_loses_nothing_even_in_a_row_taller_than_the_pane():
    words = [f"w{at}語" for at in range(250)]
    async with viewing(None, " ".join(words) + "\nend\n", size=(40, 8)) as (view, pilot):
        seen = set()
        while view.place.line == 0:
            seen.update(" ".join(rows(view)).split())
            view.action_move(1)
        assert seen >= set(words)
        view.wrap = False
        view.restyle()
        await pilot.press("g", "l")
        assert under_cursor(view).endswith("»") and "w0語" not in under_cursor(view)


async def test_a_giant_line_is_cut_around_its_difference():
    filler = "x" * 2_500_000
    async with viewing(f"{filler} true {filler}\n", f"{filler} false {filler}\n") as (view, _):
        screen = " ".join(" ".join(rows(view)).split())
        assert "false" in screen and "[column 2,499,962]" in screen and "5.0 MB]" in screen


async def test_an_annotation_unfolds_its_line_and_sits_under_it():
    notes = [
        LineAnnotation(LinePosition("new", 10), "note", "why [this]?", "blue"),
        LineAnnotation(None, "LEAK", "Frozen", "red"),
    ]
    async with viewing(OLD, NEW, notes, size=(70, 20)) as (view, _):
        screen = rows(view)
        assert "LEAK Frozen" in screen[0]
        assert screen[2].endswith("value_10 = 10") and screen[3].endswith("note why [this]?")


async def test_the_cursor_keeps_its_line_when_the_file_grows_above_it():
    async with viewing(OLD, NEW) as (view, _):
        view.go_to(LinePosition("new", 151))
        y = rows(view).index(under_cursor(view))
        show(view, OLD, "import a\nimport b\n" + NEW, position=view.reading_position)
        assert view.place == LinePosition("new", 153) and rows(view).index(under_cursor(view)) == y


async def test_the_mouse_and_the_scrollbar_move_the_cursor():
    async with viewing(None, OLD) as (view, pilot):
        await pilot.click(view, offset=(10, 4))
        assert view.place == LinePosition("new", 4)
        view.scroll_to(y=100, animate=False)
        await pilot.pause()
        assert rows(view)[0].endswith("value_99 = 99") and view.place == LinePosition("new", 99)
