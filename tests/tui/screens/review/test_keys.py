"""Review's keys, checked by what the screen shows."""

import os

import pytest

from boundtui.findings import catalog
from tests.repos import CHEAT, FIX, TEST
from tests.tui.screens.review.driving import reviewing

LONG = "".join(f"rate_{at} = {at}\n" for at in range(100))


@pytest.fixture
def two_hunks(shop):
    shop.commit({"shop/cart.py": LONG})
    shop.seal().write({"shop/cart.py": LONG.replace("= 20\n", "= -20\n").replace("= 80\n", "= -80\n")})
    return shop


def open_file(ui):
    """The path in the title of the diff pane."""
    return ui.screen.query_one("#diff").border_title.rpartition(" ")[2].rpartition("]")[2]


async def test_hunks_are_counted_and_both_ends_are_named(two_hunks):
    async with reviewing(two_hunks) as ui:
        assert "hunk 1/2" in ui.text
        await ui.press("[")
        assert ui.said == "This is the first hunk of the change."
        await ui.press("]")
        assert "hunk 2/2" in ui.text
        await ui.press("]")
        assert ui.said == "This is the last hunk of the change."
        await ui.press("!")
        assert ui.said == "There are no findings."


async def test_context_grows_to_the_whole_file_and_shrinks_to_nothing(two_hunks):
    async with reviewing(two_hunks) as ui:
        await ui.press("minus")
        assert ui.said == "Context: 0 lines." and "rate_19" not in ui.text
        await ui.press("minus")
        assert ui.said == "Only changed lines are shown already."
        await ui.press("plus", "plus")
        assert ui.said == "Context: 10 lines." and "rate_25" in ui.text
        await ui.press("plus", "plus")
        assert ui.said == "Context: the whole file."
        await ui.press("plus")
        assert ui.said == "The whole file is shown already."
        before = ui.text
        await ui.press("J")
        assert ui.text != before and ui.app.focused.id == "files"


async def test_side_by_side_wrap_and_zoom(leaky):
    async with reviewing(leaky, size=(140, 30)) as ui:
        await ui.press("v")
        assert any("== 90" in line and ">= 00" in line for line in ui.text.splitlines())
        await ui.press("v", "j", "v")
        assert ui.said == "Side by side from now on, but this file has only one side to show."
        await ui.press("w")
        assert ui.said == "Long lines scroll sideways, in the diff pane."
        await ui.press("a")
        assert ui.said == "Neither the index nor HEAD holds another version of this change."
        await ui.press("z")
        assert "Worst first" not in ui.text and ui.app.focused.id == "diff"
        await ui.press("escape")
        assert "Worst first" in ui.text and ui.app.focused.id == "files"
        await ui.press("escape")
        assert ui.said == "There is nothing to go back to."


async def test_a_file_reopens_where_it_was_left(two_hunks):
    two_hunks.write({"notes.txt": "one\n"})
    async with reviewing(two_hunks) as ui:
        await ui.press("n")
        assert ui.said == "This is the only leak listed."
        await ui.press("j", "]", "k", "j")
        assert "hunk 2/2" in ui.text


async def test_filters_count_their_files_and_follow_marks_and_notes(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("space", "c")
        await ui.enter("why?")
        await ui.press("f")
        for choice in ["Everything 3", "Leaks 2", "With findings 1", "Not reviewed 2", "With notes 1"]:
            assert f"{choice} file" in ui.words
        await ui.enter("With notes")
        assert open_file(ui) == "notes.txt" and "cart.py" not in ui.text
        await ui.press("!")
        assert ui.said == "The filter hides every finding."
        await ui.press("slash", "z", "enter")
        assert "With notes  /z" in ui.text and "Nothing matches." in ui.text
        await ui.press("c")
        assert ui.said == "Open a file to write a note on it."
        await ui.press("e")
        assert ui.said == "Open a file to edit it."
        await ui.press("escape")
        assert "Worst first" in ui.text and "shop/cart.py" in ui.text


async def test_marking_goes_on_to_the_end_and_can_be_taken_back(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("space", "space", "space")
        assert ui.said == "Every file listed is reviewed. Press D to decide." and ui.text.count("✓") == 3
        await ui.press("space")
        assert "2/3 reviewed" in ui.text and open_file(ui) == "shop/cart.py"


async def test_a_note_says_when_its_file_has_changed_and_escape_keeps_it(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("j", "c")
        assert "Note on line 1" in ui.text
        await ui.enter("why?")
        await ui.press("c", "x", "escape")
        assert "✎ note why?" in ui.text and "why?x" not in ui.text
        leaky.write({"notes.txt": "three\n"})
        await ui.press("r")
        assert "note, code changed: why?" in ui.text and "was one" in ui.text


async def test_a_note_survives_a_click_elsewhere(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("c", "o", "k")
        await ui.pilot.click("#diff", offset=(5, 10))
        await ui.settle()
        assert "✎ note ok" in ui.text


@pytest.mark.parametrize("keys", [("slash", "x"), ("tab", "slash", "x"), ("s",)])
async def test_quitting_in_a_prompt_is_quiet_and_saves_no_report(leaky, home, keys):
    async with reviewing(leaky) as ui:
        await ui.press(*keys, "ctrl+q")
    assert ui.app.failure is None and not list(home.glob("*.md"))


async def test_keys_with_nothing_to_act_on_say_why(sealed):
    async with reviewing(sealed) as ui:
        for key, why in [
            ("space", "Only a changed file can be marked as reviewed."),
            ("X", "There are no leaks to restore."),
            ("u", "There is no restore to undo."),
            ("S", "There is no change to split."),
        ]:
            await ui.press(key)
            assert ui.said == why


async def test_nothing_acts_on_a_verdict_that_could_not_be_renewed(leaky):
    async with reviewing(leaky) as ui:
        os.rename(leaky.root / ".git", leaky.root / "moved")
        await ui.press("r")
        for key, why in [
            ("X", "Nothing is restored without a current verdict."),
            ("y", "There is no current verdict to report."),
            ("i", "There is no verdict to explain yet."),
            ("V", "The checks come after the verdict."),
        ]:
            await ui.press(key)
            assert ui.said == why


async def test_the_editor_is_refused_for_a_deleted_file_and_for_another_branch(shop):
    shop.git("switch", "-qc", "agent")
    shop.commit({"README.md": None})
    async with reviewing(shop, base="main") as ui:
        await ui.press("e")
        assert ui.said == "There is no plain file of that name on disk."
    shop.git("switch", "-q", "main")
    async with reviewing(shop, base="main", head="agent") as ui:
        await ui.press("e")
        assert ui.said == "agent is not checked out, so its files are not on disk."


async def test_the_restore_preview_explains_each_leak(leaky):
    leaky.write({".env": "KEY=hunter2\n"})
    async with reviewing(leaky) as ui:
        await ui.press("G", "X")
        assert "Every leak" in ui.text and "restores 2 leaks" in ui.text and "1 leak cannot be restored" in ui.text
        await ui.press("a")
        assert ui.said.startswith("Every leak is listed.")
        await ui.press("G")
        assert "Not restored:" in ui.text and "hunter2" not in ui.text
        await ui.press("escape", "k", "X")
        assert "This leak" in ui.text and "a  lists all 3 leaks." in ui.text
        await ui.press("y")
        assert ui.said == "Restored 1 file. Press u to undo."
        await ui.press("u")
        assert "Bring back the change to 1 file, restored just now?" in ui.words
        await ui.press("escape")
    assert not (leaky.root / "notes.txt").exists() and leaky.read("tests/test_cart.py") == CHEAT


async def test_the_tree_follows_a_new_verdict(sealed):
    sealed.write({"shop/cart.py": FIX})
    async with reviewing(sealed) as ui:
        await ui.press("t")
        assert "0/1 reviewed" in ui.text and "LEAK" not in ui.text
        sealed.write({"tests/test_cart.py": TEST + "# more\n"})
        await ui.press("r")
        assert "1 LEAK" in ui.text and "0/2 reviewed" in ui.text and open_file(ui) == "shop/cart.py"


async def test_search_wraps_backwards_through_the_files(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("tab", "slash")
        await ui.enter("total")
        assert "/total 2/3" in ui.text
        await ui.press("N", "N")
        assert open_file(ui) == "shop/cart.py" and "/total 1/1" in ui.text
        await ui.press("n")
        assert open_file(ui) == "tests/test_cart.py" and "/total 1/3" in ui.text


async def test_details_say_why_a_finding_matters(leaky):
    async with reviewing(leaky, size=(120, 40)) as ui:
        await ui.press("i")
        assert "!! high tests/test_cart.py:5" in ui.words
        assert f"Assertion weakened. {catalog.ASSERTION_WEAKENED.why}" in ui.words
