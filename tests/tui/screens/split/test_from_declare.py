from contextlib import asynccontextmanager

from boundtui.session.repo_files import load_repo_files
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.tui.screens.declare.dialogs import from_goal
from boundtui.tui.screens.declare.model.draft import Draft, draft_file
from boundtui.tui.screens.declare.screen import DeclareScreen
from tests.codebases import OVERSIZED, layered
from tests.repos import SETS_FILE
from tests.tui.screens.review.driving import driving

FILES = {
    "shop/money.py": "def cents(): ...",
    "shop/report.py": "from shop.money import cents\nimport shop.keys\ndef report(): ...",
    "shop/keys.py": "import shop.report",
    "jobs/export.py": "from shop.report import report",
    "tests/test_report.py": "import shop.report",
    "tests/test_money.py": "",
    "checks/export_test.py": "import jobs.export",
}


@asynccontextmanager
async def declaring(scratch, files=FILES, **keys):
    scratch.commit(files)
    sets = validate_sets({"write": [], "frozen": ["tests/"], "secrets": ["shop/keys.py"]} | keys)
    location = SetsLocation.inside(scratch.root, SETS_FILE)
    draft = Draft(draft_file(scratch.root, location), None, sets)
    async with driving(scratch.root, DeclareScreen(load_repo_files(scratch.repo, location), draft), (140, 40)) as ui:
        yield ui


async def test_picking_a_file_shows_its_neighbours_and_keys_add_them(empty):
    async with declaring(empty) as ui:
        ui.screen.file_tree.reveal("shop/report.py")
        await ui.press("w")
        for words in ("1 consumer is out of scope", "Used by export.py", "Uses keys.py, money.py", "Tests test_report"):
            assert words in ui.text
        await ui.press("d")
        assert "checks/export_test.py  through export.py" in ui.text
        await ui.press("R")
        assert ui.screen.sets.read == ("jobs/export.py", "shop/money.py")
        assert "consumer is out of scope" not in ui.text
        await ui.press("T")
        assert ui.screen.sets.scoring_tests == ("tests/test_report.py", "checks/export_test.py")
        assert ui.screen.model.answered.answers.verdict is None
        await ui.press("ctrl+s")
        assert "shop/report.py is used by jobs/export.py\n" in ui.app.screen.brief


async def test_a_secret_is_not_looked_into(empty):
    async with declaring(empty) as ui:
        ui.screen.file_tree.reveal("shop/keys.py")
        await ui.press("d")
        assert "A secret is never read." in ui.text


async def test_the_goal_suggests_a_write_set(empty):
    async with declaring(empty, goal="cents() rounds down") as ui:
        assert "Press s for the files" in ui.text
        await ui.press("s")
        assert "[W] shop/money.py  defines cents" in ui.text
        await ui.press("space", "enter")
        assert "[ ] shop/money.py" in ui.text and "Nothing is ticked" in ui.text
        await ui.press("space", "enter")
        assert (ui.screen.sets.write, ui.screen.file_tree.path) == (("shop/money.py",), "shop/money.py")


async def test_a_pasted_traceback_is_used_and_kept(empty, monkeypatch):
    monkeypatch.setattr(from_goal, "PAUSE_SECONDS", 0.001)
    traceback = 'File "/ci/shop/keys.py", line 1\nFile "/ci/jobs/export.py", line 7'
    async with declaring(empty) as ui:
        await ui.press("s")
        ui.app.screen.text_area.insert(traceback)
        await ui.pilot.pause(0.05)
        await ui.press("tab")
        assert "jobs/export.py  in the traceback, line 7" in ui.text and ui.app.screen.suggestions.option_count == 1
        await ui.press("escape")
        assert (ui.screen.sets.write, ui.screen.sets.goal) == ((), traceback)


async def test_question_3_leads_to_the_split(empty):
    async with declaring(empty, layered(), secrets=[], **OVERSIZED) as ui:
        await ui.press("n")
        assert "3 parts proposed" in ui.text
        await ui.press("ctrl+s", "enter")
    assert len(list((empty.root / "review/sessions").iterdir())) == 3
