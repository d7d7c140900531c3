from boundtui.session.reviewing.rounds import standing_of
from boundtui.session.reviewing.store import load_record
from tests.repos import FIX
from tests.tui.screens.review.driving import reviewing

FIRST = "def total():\n    price = 100\n    return price * 0.9\n"
NEW_TEST = "def test_coupon():\n    assert coupon() == 1\n"


async def test_a_second_round_opens_on_what_is_new_and_shows_what_was_withdrawn(shop):
    shop.git("checkout", "-qb", "agent")
    shop.commit({"shop/cart.py": FIRST, "tests/test_new.py": NEW_TEST, "shop/pricing.py": "RATE = 0.2\n"})
    async with reviewing(shop, (80, 24), base="main", head="agent") as ui:
        await ui.press("shift+down", "c", "K", "ctrl+j", "t", "enter", "space", "space", "space", "D", "s")
        assert "Sent back by you." in ui.text and "3/3 reviewed" in ui.text and "D_LEAK" in ui.text
    [note] = load_record(shop.review(base="main", head="agent")).notes
    assert (note.text, note.line, note.last_line, "\n".join(note.quote) + "\n") == ("K\nt", 1, 2, NEW_TEST)

    shop.commit({"shop/cart.py": FIRST + "DONE = 1\n", "tests/test_new.py": None})
    async with reviewing(shop, (80, 24), base="main", head="agent") as ui:
        assert "1 leak gone, 1 file changed, 1 new test withdrawn" in ui.words and "Sent back" not in ui.text
        assert "Since your review" in ui.text and "1/3 reviewed" in ui.text
        assert "WITHDRAWN" in ui.text and "- def test_coupon" in ui.text and "✎ note on 2 lines" in ui.text
        await ui.press("x", "space")
        assert "+ DONE = 1" in ui.text and "+     price" not in ui.text and "2/3 reviewed" in ui.text
        await ui.press("d")
        assert "+     price" in ui.text and "Worst first" in ui.text
    assert not standing_of(shop.review(base="main", head="agent")).open_notes


async def test_a_note_on_the_whole_change_and_a_decision_reach_the_feedback(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("o")
        await ui.enter("Too broad")
        await ui.press("D", "m", "a", "s", "escape", "escape")
        assert "by you" not in ui.text and "✎ Too broad" in ui.text
        await ui.press("D", "r", "Y")
        assert "rejected\n\nas\n" in ui.app.clipboard and "whole change\n\nToo broad" in ui.app.clipboard
        await ui.press("L", "x", "escape", "D", "u")
        assert "by you" not in ui.text and "Too broad" not in ui.text
        await ui.press("D", "a")
        leaky.write({"shop/cart.py": FIX + "# more\n"})
        await ui.press("r")
        assert "by you" not in ui.text and "Since you looked: 1 file changed." in ui.text
        await ui.press("d", "G")
        assert "+ # more" in ui.text and "+     return 90" not in ui.text


async def test_space_on_a_folder_marks_its_files(leaky):
    leaky.write({"tests/test_more.py": NEW_TEST})
    async with reviewing(leaky) as ui:
        await ui.press("t", "h", "space")
        assert "2/4 reviewed" in ui.text and "Marked 2 files in tests/" in ui.said
