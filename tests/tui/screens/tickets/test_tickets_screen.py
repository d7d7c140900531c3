from boundtui.tui import routes
from tests.repos import FIX
from tests.tickets import open_ticket, start_team
from tests.tui.opening import opening


async def test_tickets_are_opened_and_retired(empty, home):
    start_team(empty, home)
    empty.commit({"review/sessions/c.json": {"ticket": "DOCS-[b]7", "write": ["shop/"]}})
    open_ticket(empty)
    empty.commit({"shop/cart.py": FIX})
    empty.git("switch", "-q", "main")
    async with opening(empty.repo, routes.tickets, size=(80, 24)) as ui:
        assert "CART-142 signed Apply the discount once ! overlaps DOCS-[b]7" in ui.words
        await ui.press("enter")
        assert "D_BOUND_OK" in ui.words
        await ui.press("escape", "X")
        assert "Its signature holds, on the branch" in ui.words
        await ui.press("y")
        assert "1 ticket, 1 open" in ui.words and "overlaps" not in ui.words
        await ui.press("enter")
        assert ui.screen.sets.ticket == "DOCS-[b]7"


async def test_the_upper_part_of_a_stack_opens_on_its_own_work(empty, home):
    start_team(empty, home)
    open_ticket(empty, "lower")
    empty.commit({"shop/cart.py": FIX})
    open_ticket(empty, "upper", ticket="A-1", write=["shop/pricing.py"])
    empty.commit({"shop/pricing.py": "RATE = 0.2\n"})
    async with opening(empty.repo, routes.tickets, size=(80, 24)) as ui:
        await ui.press("enter")
        assert (ui.screen.review.verdict, ui.screen.review.basis.base_name) == ("D_BOUND_OK", "lower")
