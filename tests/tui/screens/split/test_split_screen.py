import asyncio
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from boundtui.sets.file import load_sets
from boundtui.split.change import finished_change
from boundtui.split.ticket import OversizedTicket
from boundtui.tui.app import BoundApp
from boundtui.tui.screens.split.screen import SplitScreen
from boundtui.verdict.request import Request
from tests.codebases import OVERSIZED, layered
from tests.repos import SETS_FILE
from tests.tickets import open_ticket, start_team
from tests.tui.opening import configure


@pytest.fixture
def big(empty):
    empty.commit(layered() | {SETS_FILE: OVERSIZED})
    return empty


def ticket_of(scratch):
    paths = sorted(scratch.git("ls-files", "-z").split("\0")[:-1])
    return lambda: OversizedTicket(scratch.repo, load_sets(scratch.root / SETS_FILE), paths, SETS_FILE)


class Driver:
    def __init__(self, pilot, screen):
        self.pilot, self.screen, self.results = pilot, screen, []

    async def press(self, *keys):
        for key in keys or [None]:
            await (self.pilot.press(key) if key else self.pilot.pause())
            await asyncio.gather(*(job.wait() for job in self.pilot.app.workers if job.node is self.screen))
            await self.pilot.pause()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    @property
    def said(self):
        return " ".join(note.message for note in self.pilot.app._notifications)

    @property
    def sizes(self):
        return [len(part.files) for part in self.screen.plan.parts]


@asynccontextmanager
async def opened(load, size=(80, 24), wait=True):
    async with BoundApp(Path("/nowhere"), lambda app: asyncio.Event().wait()).run_test(size=size) as pilot:
        driver = Driver(pilot, SplitScreen(load))
        await pilot.app.push_screen(driver.screen, driver.results.append)
        if wait:
            await driver.press()
        yield driver


async def test_it_opens_on_a_proposal_and_saves_it(big):
    async with opened(ticket_of(big)) as split:
        for words in ("19 writable files, cap 8: 3 parts proposed", "1 shop  7/8", "needs 1: imports m06", "scored by"):
            assert words in split.text
        assert "shop/m00.py  imported by m01.py" in split.text
        await split.press("m", *"Core rules", "enter", "ctrl+s")
        assert "review/sessions/CART-150-3.json" in split.text and not (big.root / "review/sessions").exists()
        await split.press("enter", "enter")
        assert split.results[0].made == [f"review/sessions/CART-150-{n}.json" for n in (1, 2, 3)]
    assert load_sets(big.root / split.results[0].made[0]).goal.startswith("Bill twice\n\nPart 1 of 3: Core-rules.\n")


async def test_moving_updates_counts_warns_and_is_undone(big):
    async with opened(ticket_of(big)) as split:
        await split.press("L")
        assert split.sizes == [6, 7, 6] and "Part 1 needs the later part 2: shop/m01.py imports m00.py" in split.text
        await split.press("h", "L", "h", "L")
        assert "9/8" in split.text and "OVER BY 1" in split.text
        await split.press("ctrl+s")
        assert "over the cap of 8 by 1" in split.text
        await split.press("escape", "u", "u", "u")
        assert split.sizes == [7, 6, 6] and "none needs a later one" in split.text
        await split.press("U")
        assert split.sizes == [6, 7, 6]


async def test_a_new_part_takes_its_place_in_the_order(big):
    async with opened(ticket_of(big)) as split:
        await split.press("a", "L")
        assert split.sizes == [1, 6, 6, 6] and split.screen.board.part == 0
        await split.press("slash", *"m18", "enter")
        assert split.screen.board.path == "api/m18.py" and "← 1 more" in split.text


async def test_the_mouse_drags_a_file(big):
    async with opened(ticket_of(big)) as split:
        await split.pilot.mouse_down(split.screen.board, (5, 7))
        await split.pilot.mouse_up(split.screen.board, (30, 2))
        await split.press()
        assert split.screen.plan.part_of["shop/m06.py"] == 1


async def test_overwriting_takes_its_own_key_and_edits_are_not_lost_unasked(big):
    big.write({"review/sessions/CART-150-1.json": "mine"})
    async with opened(ticket_of(big)) as split:
        await split.press("G", "L", "escape")
        assert "1 edit to the proposal would be lost" in split.text
        await split.press("s", "enter")
        assert "REPLACES" in split.text and big.read("review/sessions/CART-150-1.json") == "mine"
        await split.press("o")
        assert len(load_sets(big.root / "review/sessions/CART-150-1.json").write) == 6


async def test_a_change_becomes_branches_and_its_leaks_stay_apart(big):
    big.write({"tests/test_api.py": "", "shop/[b]\x1b[2J.py": "x", "api/m18.py": ""})
    async with opened(lambda: finished_change(big.repo, Request(base="main"))) as split:
        assert "LEAK 1" in split.text and "[b]\\x1b[2J.py" in split.text
        await split.press("L", "l", "H")
        assert split.sizes == [2, 1]
        await split.press("ctrl+s", "enter")
        assert "equals the original's" in split.text
    assert big.git("branch", "--list", "split/*").split()[-1] == "split/CART-150/2-leaks"


async def test_verifying_shows_that_only_the_leak_turns_the_check_green(big):
    big.commit({SETS_FILE: OVERSIZED | {"max_write_files": 20, "checks": {"tests": "grep -q 90 tests/test_api.py"}}})
    big.write({"tests/test_api.py": "90", "api/m18.py": ""})
    async with opened(lambda: finished_change(big.repo, Request(base="main")), size=(160, 30)) as split:
        await split.press("ctrl+s", "enter", "v")
        assert split.text.count("NOT GREEN") == 2 and '"tests" is still red' in split.text
        assert "green as delivered and red with the frozen test put back" in split.text


async def test_a_cycle_is_listed(big):
    big.write({"shop/m00.py": "import billing.m09"})
    async with opened(ticket_of(big), size=(120, 50)) as split:
        assert "A cycle of imports has 10 files" in split.text
        await split.press("enter")
        assert "billing/m09.py  part" in split.text


async def test_an_error_is_shown_and_then_the_screen_closes(big):
    big.write({SETS_FILE: "{"})
    async with opened(ticket_of(big)) as split:
        assert "broken JSON" in split.text
        await split.press("escape")
        assert split.results == [None]


async def test_it_can_be_left_while_it_works(big):
    gate = threading.Event()
    async with opened(lambda: gate.wait() and ticket_of(big)(), wait=False) as split:
        try:
            await split.pilot.press("L", "ctrl+s")
            assert "Reading the repository" in split.text
            await split.pilot.press("escape")
            assert split.results == [None]
        finally:
            gate.set()


async def test_leaving_ends_the_work_at_its_next_step(big):
    reached, left, ended, steps = threading.Event(), threading.Event(), threading.Event(), []

    class SlowTicket:
        def propose(self, progress):
            try:
                progress("Reading imports", 1, 2)
                reached.set()
                left.wait(30)
                progress("Reading imports", 2, 2)
                steps.append("went on")
            finally:
                ended.set()

    async with opened(SlowTicket, wait=False) as split:
        assert await asyncio.to_thread(reached.wait, 30)
        await split.pilot.pause()
        assert "Reading imports: 1 of 2" in split.text
        await split.pilot.press("escape")
    left.set()
    assert ended.wait(30) and steps == []


async def test_undo_brings_the_cursor_back_and_an_edit_ends_redoing(big):
    async with opened(ticket_of(big)) as split:
        await split.press("G", "L", "l", "u")
        assert split.screen.board.path == "shop/m06.py" and "3 parts proposed" in split.text
        await split.press("a", "U")
        assert split.sizes == [7, 0, 6, 6] and split.said == "Nothing to redo."


async def test_messages_name_the_keys_as_they_are_mapped(big):
    configure('[keys]\nsplit.add_part = "n"\nsplit.move_left = "<"\nsplit.move_right = ">"')
    async with opened(ticket_of(big), size=(160, 30)) as split:
        await split.press("9")
        assert split.said == "There is no part there. Press n to add one."
        await split.press("n")
        assert "empty: < or > moves a file here" in split.text


async def test_a_tiny_terminal_does_not_break_it(big):
    async with opened(ticket_of(big), size=(12, 5)) as split:
        await split.press("l", "G", "L")
        assert split.sizes == [7, 5, 7]


async def test_the_parts_can_be_signed_onto_branches(big, home):
    start_team(big, home)
    async with opened(ticket_of(big)) as split:
        await split.press("B", "enter")
        assert "agent/CART-150-3" in split.text and big.git("branch", "--list", "agent/*") == ""
        await split.press("s")
        assert "agent/CART-150-2: after agent/CART-150-1" in split.text
    assert len(big.git("branch", "--list", "agent/*").split()) == 3


async def test_files_of_one_name_are_told_apart_in_a_narrow_column(big):
    files = [f"commands/a-long-name-for-the-{name}/main.go" for name in ("decoder", "encoder")]
    big.commit(
        dict.fromkeys(files, "package main\n") | {SETS_FILE: OVERSIZED | {"write": [*OVERSIZED["write"], *files]}}
    )
    async with opened(ticket_of(big), size=(80, 24)) as split:
        assert "decoder/main.go" in split.text and "encoder/main.go" in split.text


async def test_an_overlap_with_another_ticket_shows_before_signing(big, home):
    start_team(big, home)
    open_ticket(big, ticket="OTHER-1", write=["shop/m00.py"])
    big.git("switch", "-q", "main")
    async with opened(ticket_of(big)) as split:
        await split.press("B", "enter")
        assert "OTHER-1" in split.text
