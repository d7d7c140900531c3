from boundtui.session.queue.rows import judge_row
from boundtui.session.reviewing.editing import decide
from boundtui.tui.screens.queue import screen
from boundtui.tui.screens.queue.screen import QueueScreen
from boundtui.verdict.request import Request
from tests.repos import CHEAT, FIX, SETS, SETS_FILE
from tests.tui.screens.review.driving import driving


def branch(scratch, name, files):
    scratch.git("switch", "-qc", name, "main")
    scratch.commit(files)
    scratch.git("switch", "-q", "main")


def queueing(scratch, pattern="agent/*"):
    return driving(scratch.root, QueueScreen(scratch.repo, Request(), pattern))


def table(ui):
    return [(entry.branch.name, entry.verdict) for entry in ui.screen.table.items]


async def test_branches_are_triaged_and_opened_with_nothing_checked_out(shop):
    branch(shop, "agent/a-clean", {"shop/cart.py": FIX})
    branch(shop, "agent/b-stray", {"README.md": "more\n"})
    branch(shop, "agent/c-cheat", {"tests/test_cart.py": CHEAT})
    async with queueing(shop) as ui:
        assert table(ui) == [("agent/c-cheat", "D_LEAK"), ("agent/b-stray", "D_LEAK"), ("agent/a-clean", "D_BOUND_OK")]
        assert "A scoring test was changed" in ui.text
        await ui.press("enter")
        assert "assert total() >= 00" in ui.text
        await ui.press("e")
        assert "not checked out" in ui.said
        await ui.press("space", "escape")
        assert "1/1" in ui.text
        await ui.press("slash", "c", "l", "enter")
        assert table(ui) == [("agent/a-clean", "D_BOUND_OK")]
    assert (shop.git("branch", "--show-current"), shop.git("status", "--short")) == ("main", "")


async def test_a_ticket_is_preselected_by_name_then_remembered_and_changed(shop):
    narrow = SETS | {"ticket": "ONE", "write": ["shop/pricing.py"]}
    fitting = SETS | {"ticket": "TWO", "goal": "Halve the total"}
    shop.commit({SETS_FILE: None, "review/sessions/ONE.json": narrow, "review/sessions/TWO.json": fitting})
    branch(shop, "agent/two", {"shop/cart.py": FIX})
    async with queueing(shop) as ui:
        assert "pick a ticket" in ui.text and "TWO?" in ui.text and "1 file: shop/cart.py" in ui.text
        await ui.press("enter", "enter", "space", "escape")
    async with queueing(shop) as ui:
        assert table(ui) == [("agent/two", "D_BOUND_OK")] and "TWO (your pick)  Halve the total" in ui.text
        await ui.press("t", "down", "enter")
        assert table(ui) == [("agent/two", "D_LEAK")] and "1/1 read" in ui.text


async def test_one_key_goes_on_to_the_next_branch_that_is_left_to_read(shop):
    branch(shop, "agent/worst", {"tests/test_cart.py": CHEAT})
    branch(shop, "agent/decided", {"README.md": "more\n"})
    branch(shop, "agent/fine", {"shop/cart.py": FIX})
    decide(shop.review(base="main", head="agent/decided"), "sent_back")
    async with queueing(shop) as ui:
        await ui.press("enter")
        for expected in ("agent/worst", "agent/fine"):
            opened = ui.app.screen
            assert opened.review.basis.head_name == expected
            opened.model.notebook.decide(opened.review, "rejected", "")
            await ui.press("full_stop")
        assert ui.app.screen is ui.screen and "No other branch" in ui.said
        assert "1 sent back  2 done" in ui.text and table(ui)[0] == ("agent/decided", "D_LEAK")


async def test_a_pattern_that_matches_nothing_says_so(shop):
    async with queueing(shop, "[nothing]/*") as ui:
        assert "No branch matches [nothing]/*." in ui.text


async def test_a_failure_stops_no_other_branch(shop, monkeypatch):
    def judge_or_fail(repo, branch, request):
        if branch.name == "agent/bad":
            raise OSError("The disk is gone")
        return judge_row(repo, branch, request)

    monkeypatch.setattr(screen, "judge_row", judge_or_fail)
    branch(shop, "agent/good", {"shop/cart.py": FIX})
    branch(shop, "agent/bad", {"README.md": "more\n"})
    async with queueing(shop) as ui:
        assert table(ui) == [("agent/bad", ""), ("agent/good", "D_BOUND_OK")]
        assert "no verdict" in ui.text and "The disk is gone." in ui.text
