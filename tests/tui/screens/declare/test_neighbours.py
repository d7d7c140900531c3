"""What the Declare screen reads from the imports: a file's neighbours, and a write set for the goal."""

import pytest

from boundtui.session.declare_flags import DeclareFlags
from boundtui.tui.screens.declare.dialogs.from_goal import PAUSE_SECONDS
from tests.repos import SETS_FILE
from tests.tui.opening import declaring

FILES = {
    "shop/money.py": "def cents(): ...",
    "shop/report.py": "from shop.money import cents\ndef report(): ...",
    "jobs/export.py": "from shop.report import report",
    "tests/test_report.py": "import shop.report",
    "notes.txt": "",
}


@pytest.fixture
def reports(empty):
    empty.commit(FILES | {SETS_FILE: {"write": ["shop/report.py"], "frozen": ["tests/"]}})
    return empty


async def test_consumers_out_of_scope_are_marked_and_can_be_added_from_anywhere(reports):
    async with declaring(reports, size=(140, 40)) as ui:
        assert "jobs/export.py uses the write set, out of the model's sight. R adds to read." in ui.text
        assert "report.py W ! 1 consumer out of scope" in ui.words and "d list R read T score" in ui.words
        await ui.press("h", "d")
        assert "Put the cursor on a file." in ui.text
        await ui.press("R")
        assert "Now readable: jobs/export.py." in ui.text and "consumer out of scope" not in ui.text
        await ui.press("R")
        assert "No consumer or dependency is out of scope." in ui.text
        await ui.find("export")
        assert "export.py R uses report.py" in ui.words


async def test_the_list_of_neighbours_lets_the_tests_score(reports):
    async with declaring(reports, size=(140, 40)) as ui:
        await ui.press("d")
        for words in ("Used by (1)", ". jobs/export.py report", ". shop/money.py cents", "F tests/test_report.py"):
            assert words in ui.words
        await ui.press("T")
        assert "Frozen and scoring: tests/test_report.py. Only named tests score now." in ui.text
        await ui.find("notes")
        await ui.press("T")
        assert "No test outside the write set reaches notes.txt." in ui.text
        assert "Imports are not read in this kind of file." in ui.words


async def test_a_new_secret_is_no_longer_read(reports):
    async with declaring(reports, size=(140, 40)) as ui:
        await ui.press("a", *["down"] * 7)
        await ui.enter("jobs/export.py")
        await ui.press("]")
        assert "Used by none" in ui.words and "uses report.py" not in ui.text


async def test_a_goal_that_matches_nothing_is_still_kept(reports):
    async with declaring(reports) as ui:
        await ui.press("s", *"zzz", "ctrl+s")
        assert "Nothing is ticked." in ui.text or "No path or symbol matches." in ui.text
        await ui.press("escape")
        assert "That text is now the goal." in ui.text and "goal zzz" in ui.words
        await ui.press("s")
        assert "No path or symbol matches." in ui.text


async def test_a_goal_outlives_a_quit_in_the_middle_of_typing_it(reports):
    async with declaring(reports) as ui:
        await ui.press("s", *"zzz")
        await ui.pilot.press("ctrl+q")
    async with declaring(reports) as ui:
        assert "goal zzz" in ui.words


async def test_history_and_other_tickets_warn_and_one_key_adds_the_partner(reports):
    for number in range(4):
        reports.commit({path: f"{FILES[path]}\n# {number}" for path in ("shop/report.py", "shop/money.py")})
    reports.commit({"review/sessions/other.json": {"ticket": "T-9", "write": ["shop/money.py"], "frozen": []}})
    warning = "4 of the last 4 changes to report.py also changed money.py"
    async with declaring(reports, size=(80, 24)) as ui:
        assert "! 4 of the last 4 changes" in ui.words and "adds it" in ui.words
        await ui.press("ctrl+s")
        assert warning in ui.words
        await ui.press("escape", "W")
        assert ui.screen.sets.write == ("shop/report.py", "shop/money.py")
        assert "! Overlaps T-9: shop/money.py" in ui.words and "4 changes" not in ui.words
    assert f"{warning}, which would leak. To allow it: --write shop/money.py" in reports.run("declare", "--yes").err


async def test_a_tick_outlives_a_change_of_the_goal(reports):
    async with declaring(reports) as ui:
        await ui.press("s")
        dialog = ui.screen
        for goal, first in (("cents", "shop/money.py"), ("export", "jobs/export.py")):
            dialog.text_area.text = goal
            await ui.pilot.pause(PAUSE_SECONDS * 2)
            await ui.press()
            dialog.suggestions.focus()
            await ui.press("space")
            if first not in dialog.suggestions.ticked:  # it was near certain, and came ticked
                await ui.press("space")
        await ui.press("enter")
        assert set(ui.screen.sets.write) == {"shop/report.py", "shop/money.py", "jobs/export.py"}


async def test_a_new_ticket_says_what_it_keeps(empty):
    ticket = {"ticket": "T-1", "write": ["shop/report.py"], "companions": ["shop/money.py"]}
    empty.commit(FILES | {"review/team_sets.json": {"frozen": ["tests/"]}, SETS_FILE: ticket})
    assert empty.run("declare", "--yes").code == 0
    async with declaring(empty, flags=DeclareFlags(ticket="T-2"), size=(80, 24)) as ui:
        assert "It keeps companions (shop/money.py). Undo brings back T-1. Sealing replaces the open seal." in ui.words
        await ui.press("N")
        assert "no name, goal or write set. It keeps companions (shop/money.py)." in ui.words
