import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from rich.text import Text

from boundtui.tui.app import BoundApp
from boundtui.tui.common.keys import key_label
from boundtui.tui.help import Help
from boundtui.tui.widgets.dialogs import Choice, Confirm, LineDialog, Notice, Picker
from boundtui.tui.widgets.tree.finder import PathFinder
from boundtui.tui.widgets.tree.fuzzy import PathIndex
from tests.tui.opening import configure
from tests.tui.screens.review.driving import Driver

CHOICES = [Choice("refs/main", "main", "the default"), Choice("refs/mainline", "mainline"), Choice("refs/x", "x")]
DIALOGS = {
    "pick": lambda app: Picker("Base", CHOICES, free="any revision"),
    "line": lambda app: LineDialog("Name"),
    "notice": lambda app: Notice("[/b] \x1b[2J", Text("\n".join(f"row {n}." for n in range(99))), {"s": "save"}),
    "confirm": lambda app: Confirm("Sure?", "Delete a[/b]\x1b.py?"),
    "find": lambda app: PathFinder(PathIndex(["shop/cart.py", "shop/money.py"]), lambda path: "none"),
    "help": lambda app: Help(app.screen),
}


@asynccontextmanager
async def showing(name):
    app = BoundApp(Path("/nowhere"), lambda app: asyncio.Event().wait())
    async with app.run_test(size=(80, 24)) as pilot:
        ui = Driver(app, pilot, DIALOGS[name](app))
        ui.answers = []
        await app.push_screen(ui.screen, ui.answers.append)
        await ui.settle()
        yield ui


@pytest.mark.parametrize(
    ("name", "keys", "answer"),
    [
        ("pick", ["down", "enter"], "refs/mainline"),
        ("pick", [*"line", "down", "enter"], "refs/mainline"),
        ("pick", [*"v1", "enter"], "v1"),
        ("line", [*"qy", "enter"], "qy"),
        ("notice", ["enter", "s"], "s"),
        ("confirm", ["enter", "y"], True),
        ("confirm", ["n"], False),
        ("find", [*"mny", "enter"], "shop/money.py"),
    ],
)
async def test_a_dialog_closes_with_its_answer(name, keys, answer):
    async with showing(name) as ui:
        await ui.press(*keys)
        assert ui.answers == [answer]


@pytest.mark.parametrize(
    ("name", "cancel_id", "hints"),
    [
        ("pick", "pick.cancel", "↑ ↓ move   enter choose   {} cancel"),
        ("line", "split.line.cancel", "enter accept   {} cancel"),
        ("notice", "dialog.back", "s save   {} back"),
        ("confirm", "confirm.no", "y yes   {} cancel"),
        ("find", "find.cancel", "↑ ↓ move   enter go   {} cancel"),
        ("help", "dialog.back", "j k scroll   {} back"),
    ],
)
async def test_the_hints_name_the_keys_as_they_are_mapped(name, cancel_id, hints):
    async with showing(name) as ui:
        assert hints.format("esc") in ui.text
    configure(f'[keys]\n{cancel_id} = "f4,f5"')
    async with showing(name) as ui:
        assert hints.format("f4") in ui.text
        await ui.press("escape")
        assert ui.answers == []
        await ui.press("f4")
        assert ui.answers in ([None], [False])


async def test_a_notice_scrolls_and_its_answers_can_be_clicked():
    configure('[keys]\ndialog.back = "["')
    async with showing("notice") as ui:
        assert "[/b] \\x1b[2J" in ui.text and "[ back" in ui.text and "row 98." not in ui.text
        await ui.press("G")
        assert "row 98." in ui.text
        y, line = next((y, line) for y, line in enumerate(ui.text.split("\n")) if "s save" in line)
        await ui.pilot.click(offset=(line.index("s save"), y))
        await ui.settle()
        assert ui.answers == ["s"]


async def test_a_question_is_plain_text_and_an_unknown_key_id_is_a_bug():
    async with showing("confirm") as ui:
        assert "Delete a[/b]\\x1b.py?" in ui.text
        assert key_label(ui.screen, "app.quit") == "q"
        with pytest.raises(LookupError, match=r"confirm\.maybe"):
            key_label(ui.screen, "confirm.maybe")
