from tests.repos import CHEAT, FIX
from tests.sign_offs import TEST_FILE, add_signer
from tests.tickets import open_ticket, start_team
from tests.tui.screens.review.driving import reviewing


async def test_one_leak_and_then_all_are_signed_with_a_reason_and_another_key(shop, home):
    add_signer(shop, home)
    shop.seal().write({TEST_FILE: CHEAT, "notes.txt": "one\n"})
    async with reviewing(shop, size=(80, 24)) as ui:
        assert "X puts it back, or O signs it off." in ui.text and "O sign off" in ui.text
        await ui.press("O")
        assert "Sign off 1 file of CART-142" in ui.text and "high line 5" in ui.words
        await ui.press("enter")
        assert "needs a reason" in ui.said
        await ui.enter("[b]agreed")
        await ui.press("enter", "O", "escape", "escape")
        assert not (shop.root / "review/signed").exists()
        await ui.press("O", "enter", "y", "escape")  # the reason was kept
        assert "D_LEAK" in ui.text and "SIGNED OFF by lead [b]agreed" in ui.words
        await ui.press("ctrl+o")
        await ui.enter("notes are fine")
        await ui.press("y", "escape")
        assert "D_SIGNED_OFF" in ui.text and "O sign off" not in ui.text
        assert "git add :/review/signed" in ui.app.exit_messages[-1]
        shop.write({"notes.txt": "two\n"})
        await ui.press("r", "ctrl+o")
        assert "Changed since lead signed off: notes.txt." in ui.text and "unchanged since then: 1 file" in ui.text


async def test_a_signed_ticket_is_no_file_to_review(shop, home):
    start_team(shop, home)
    open_ticket(shop)
    shop.git("switch", "-q", "fix")
    shop.commit({"shop/cart.py": FIX})
    async with reviewing(shop, size=(80, 24)) as ui:
        assert "SIGNED FILES (1)" in ui.text and "0/1 reviewed" in ui.text
        await ui.press("space")
        assert "1/1 reviewed" in ui.text and "Press D to decide" in ui.said
