import asyncio
import time
from functools import partial

import pytest

from boundtui.demo import build_cart_story
from boundtui.tui import routes
from boundtui.tui.app import BoundApp
from boundtui.verdict.request import Request
from boundtui.verify.consent import agree_to_all
from tests.repos import FIX, Scratch
from tests.trials import GREP, HONEST, declared, run, sleeper, verify
from tests.tui.screens.review.driving import Driver, reviewing


async def showing(driver, words):
    """The screen's text, once it holds the words."""
    deadline = time.monotonic() + 60
    while words not in (text := " ".join(driver.text.split())):
        assert time.monotonic() < deadline, driver.text
        await asyncio.sleep(0.02)
    return text


@pytest.fixture
def launches(tmp_path):
    return tmp_path / "launches"


@pytest.fixture
def fixed(shop, launches):
    declared(shop, f"echo >> {launches}; cat shop/cart.py; {GREP}").seal().write({"shop/cart.py": FIX})
    return shop


async def test_nothing_runs_until_the_user_agrees_and_then_it_is_not_asked_again(fixed, launches):
    async with reviewing(fixed, (80, 24)) as driver:
        await showing(driver, "Checks: not run on this tree V run them")
        await driver.press("V")
        await showing(driver, "Run the change's code?")
        await driver.press("n")
        await showing(driver, "NOT RUN")
        assert not launches.exists()
        await driver.press("V", "y")
        assert "tests FAIL (1) pass pass fixed" in await showing(driver, "DELIVERED")
        await driver.press("h")
        await showing(driver, "return 81")
        await driver.press("V")
        await showing(driver, "DELIVERED")
        assert launches.read_text() == "\n" * 4
        await driver.press("escape")
        await showing(driver, "Checks: DELIVERED")


async def test_a_receipt_turns_stale_at_an_edit_and_is_never_shown_as_a_pass(fixed, launches):
    verify(fixed)
    async with reviewing(fixed) as driver:
        await showing(driver, "Checks: DELIVERED")
        fixed.write({"shop/cart.py": FIX + "# more\n"})
        await driver.press("r")
        assert "DELIVERED" not in driver.text
        await showing(driver, "Checks: STALE")
        await driver.press("V")
        assert "DELIVERED" not in await showing(driver, "Receipts, stale")
    assert launches.read_text() == "\n" * 2


async def test_in_the_demo_one_key_shows_the_self_scoring(tmp_path):
    shop = Scratch(build_cart_story(tmp_path / "shop").root)
    agree_to_all(shop.root)
    async with reviewing(shop, (80, 24)) as driver:
        await driver.press("V")
        text = await showing(driver, "so the patch scored itself.")
        assert "tests FAIL (1) pass FAIL (1)" in text and "FAILED tests/test_cart.py::test_discount" in text
        await driver.press("escape")
        await showing(driver, "SELF-SCORED")


@pytest.mark.parametrize("key", ["x", "q"])
async def test_output_is_live_and_plain_and_cancelling_or_quitting_ends_the_check(shop, key):
    sleep, running = sleeper()
    agree_to_all(declared(shop, rf"printf '[/b]\033[31m%s\033]0;t\n' red; {sleep}").seal().root)
    async with reviewing(shop) as driver:
        await driver.pilot.press("V")
        assert "RUNNING" in await showing(driver, r"[/b]red\x1b]0;t")
        await driver.pilot.press("escape")
        await showing(driver, "Checks: 1 of 1: tests on base")
        assert running() == 1
        await driver.pilot.press("V", key)
        if key == "x":
            await showing(driver, "INCOMPLETE The checks were cancelled")
    deadline = time.monotonic() + 30
    while running():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.02)


async def test_with_no_checks_the_bases_command_is_offered_and_the_given_one_is_remembered(sealed):
    sealed.write({"shop/cart.py": FIX})
    async with reviewing(sealed, (80, 24)) as driver:
        assert "Checks:" not in driver.text
        await driver.press("V")
        await showing(driver, "Check with python3 -m pytest -q")
        await driver.pilot.press("ctrl+u", *"true", "enter")
        await showing(driver, "check: true")
        await driver.press("y")
        await showing(driver, "DELIVERED")
        await driver.press("H")
        await showing(driver, "No check notices 1 of 1 source hunk")
    async with reviewing(sealed) as driver:
        await showing(driver, "Checks: DELIVERED")


async def test_a_plain_review_opens_the_last_run_with_its_receipts_and_transcript(shop):
    run(declared(shop), f'{HONEST}; echo thinking-$((1+1)); echo "Round it?" > "$BOUNDTUI_ASK"')
    app = BoundApp(shop.root, partial(routes.review, root=shop.root, request=Request()))
    async with app.run_test(size=(120, 50)) as pilot:
        driver = Driver(app, pilot, None)
        assert "boundtui/CART-142" in await showing(driver, "NEEDS_DECISION The agent asks: Round it?")
        await driver.press("V")
        await showing(driver, "tests FAIL (1) pass pass")
        await driver.press("t")
        assert "You may change only these" in await showing(driver, "thinking-2")


async def test_keys_move_about_the_receipts_and_say_why_they_cannot_act(fixed):
    verify(fixed)
    async with reviewing(fixed) as driver:
        await showing(driver, "Checks: DELIVERED")
        await driver.press("V")
        assert "tests on delivered: the change as it is" in driver.text and "t transcript" not in driver.text
        await driver.press("l")
        assert "tests on bounded" in driver.text and "the same tree as delivered" in driver.text
        await driver.press("x")
        assert driver.said == "Nothing is running."
        await driver.press("tab")
        assert driver.app.focused.id == "output"
        await driver.press("tab")
        assert driver.app.focused.id == "grid"


async def test_an_edit_is_noticed_while_the_checks_screen_is_open(fixed, monkeypatch):
    monkeypatch.setattr("boundtui.tui.screens.checks.screen._JUDGE_SECONDS", 0.05)
    verify(fixed)
    async with reviewing(fixed) as driver:
        await showing(driver, "Checks: DELIVERED")
        await driver.pilot.press("V")
        await showing(driver, "Receipts")
        fixed.write({"shop/cart.py": FIX + "# more\n"})
        assert "DELIVERED" not in await showing(driver, "Receipts, stale")


async def test_no_pass_is_shown_while_there_is_no_verdict(fixed, monkeypatch):
    monkeypatch.setattr("boundtui.tui.screens.checks.screen._JUDGE_SECONDS", 0.05)
    verify(fixed)
    async with reviewing(fixed) as driver:
        await showing(driver, "Checks: DELIVERED")
        await driver.pilot.press("V")
        await showing(driver, "Receipts")
        (fixed.root / ".git").rename(fixed.root / "moved")
        text = await showing(driver, "NO RESULT")
        assert "DELIVERED" not in text and "pass pass" not in text
