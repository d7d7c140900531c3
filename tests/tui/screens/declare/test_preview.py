"""The preview, sealing, and what comes before and after the Declare screen."""

import threading

import pytest

from boundtui.errors import BoundError
from boundtui.session import declare as session
from boundtui.sets.file import load_sets
from boundtui.verdict.seal import load_seal
from tests.repos import FIX, SETS, SETS_FILE
from tests.tui.opening import declaring


async def test_the_preview_warns_scrolls_and_writes_nothing(shop):
    shop.commit({SETS_FILE: SETS | {"write": [], "read": [f"gone{number}/" for number in range(30)]}})
    async with declaring(shop, size=(100, 24)) as ui:
        await ui.press("ctrl+s")
        for words in ("Sealing keeps the sets file", "any change at all will be a leak", "And 7 more notes."):
            assert words in ui.words
        assert "CART-142 preview, not sealed" in ui.words and '"*.lock"' not in ui.text
        await ui.press("v", "G")
        assert '"*.lock"' in ui.text and '"version"' not in ui.text
        await ui.press("g")
        assert '"version"' in ui.text
        await ui.press("escape")
        assert "draft, not sealed" in ui.text
    assert not load_seal(shop.root) and ui.app.exit_messages == []


async def test_once_sealed_there_is_no_way_back_but_the_review_opens(shop):
    shop.write({"README.md": "Edited before.\n"})
    async with declaring(shop) as ui:
        await ui.press("ctrl+s", "enter", "escape")
        assert "SEALED with review/session_sets.json. Writable: shop/cart.py." in ui.words
        assert "Edited before the seal, and not blamed: README.md." in ui.words
        shop.write({"shop/cart.py": FIX})
        await ui.press("v")
        assert "D_BOUND_OK" in ui.text and ui.app.sealed


async def test_a_file_that_changed_on_disk_can_be_taken_or_replaced(shop):
    async with declaring(shop) as ui:
        await ui.press("X")
        shop.write({SETS_FILE: SETS | {"ticket": "THEIRS"}})
        await ui.press("ctrl+s", "enter")
        assert "Press enter to replace it; or go back and press u to take its sets." in ui.words
        await ui.press("escape", "u")
        assert "THEIRS draft" in ui.words and "WRITE 1/8" in ui.text
        await ui.press("U", "ctrl+s", "enter")
        assert "SEALED" in ui.text and "NOT SEALED" not in ui.text
    sets = load_sets(shop.root / SETS_FILE)
    assert (sets.ticket, sets.write) == ("CART-142", ())


async def test_a_test_that_appears_after_the_screen_opened_stops_the_seal(shop):
    async with declaring(shop) as ui:
        shop.write({"shop/test_late.py": ""})
        await ui.press("ctrl+s", "enter")
        assert "NOT SEALED B_FREEZE_TESTS" in ui.words
    assert not load_seal(shop.root) and not ui.app.sealed


async def test_quitting_waits_for_a_seal_under_way_and_reports_it(shop, monkeypatch):
    started, may_finish = threading.Event(), threading.Event()
    save_seal = session.save_seal

    def slow_save(*arguments):
        started.set()
        may_finish.wait(30)
        save_seal(*arguments)

    monkeypatch.setattr(session, "save_seal", slow_save)
    async with declaring(shop) as ui:
        await ui.press("t", "ctrl+s")
        await ui.pilot.press("enter")
        while not started.is_set():
            await ui.pilot.pause(0.01)
        await ui.pilot.press("escape")
        assert "preview, not sealed" in ui.text
        threading.Timer(0.3, may_finish.set).start()
        await ui.pilot.press("q")
    assert ui.app.sealed and load_seal(shop.root)
    assert any(line.startswith("Sealed with") for line in ui.app.exit_messages)


async def test_the_draft_can_be_taken_over_a_newer_file(shop):
    async with declaring(shop) as ui:
        await ui.press("X")
    shop.write({SETS_FILE: SETS | {"ticket": "THEIRS"}})
    async with declaring(shop) as ui:
        await ui.press("d")
        assert "CART-142 draft" in ui.words and "WRITE 0/8" in ui.text and "Your last draft is back" in ui.text


async def test_leaving_the_refusal_raises_it(sealed):
    sealed.write({"shop/cart.py": FIX})
    with pytest.raises(Exception, match="The open session has 1 change"):
        async with declaring(sealed) as ui:
            await ui.pilot.press("escape")
            await ui.pilot.pause(0)
    assert isinstance(ui.app.failure, BoundError)


async def test_a_new_ticket_is_named_after_its_file(shop):
    shop.commit({SETS_FILE: None, "review/sessions/A.json": SETS})
    async with declaring(shop) as ui:
        await ui.enter("CART 7")
        assert "CART-7 draft" in ui.words and "Frozen and read are suggested." in ui.text
        await ui.press("ctrl+s")
        assert "Sealing writes the sets file" in ui.text and "review/sessions/CART-7.json" in ui.text


async def test_an_entry_that_protects_nothing_shows_on_both_screens(shop):
    idle = {"read": [f"gone{number}/" for number in range(30)], "secrets": ["*.{md,lock}"]}
    shop.commit({SETS_FILE: SETS | idle})
    async with declaring(shop, size=(80, 24)) as ui:
        assert '"*.{md,lock}" in secrets' in ui.text
        await ui.press("ctrl+s")
        assert 'write "*.md", "*.lock".' in ui.words
