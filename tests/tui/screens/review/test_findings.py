from tests.repos import TEST
from tests.tui.screens.review.driving import reviewing

PATH = "tests/test_cart.py"


async def test_a_finding_is_explained_and_stays_dismissed_until_its_file_changes(shop):
    shop.git("checkout", "-qb", "agent")
    shop.commit({PATH: TEST.replace("== 90", ">= 0")})
    async with reviewing(shop, (80, 24), base="main", head="agent") as ui:
        await ui.press("F")
        assert "accepts results that it used to reject" in ui.words and "+ assert price(100) >= 0" in ui.words
        await ui.press("x")
        assert "1 dismissed" in ui.text and "became a bound" not in ui.words and "!!" not in ui.text
        assert "D_LEAK" in ui.text and len(ui.screen.review.findings) == 1
    async with reviewing(shop, (80, 24), base="main", head="agent") as ui:
        assert "Dismissed: assertion-weakened" in ui.text
        await ui.press("F", "x")
        assert "1 high" in ui.text
        await ui.press("F", "x")
        shop.commit({PATH: TEST.replace("== 90", ">= 0") + "# more\n"})
        await ui.press("r")
        assert "1 high" in ui.text and "ismissed" not in ui.text
