import pytest

from boundtui.tui.screens.review.model import callers
from tests.repos import CHEAT, FIX
from tests.tui.screens.review.driving import reviewing

EXPORT = "from shop.cart import total\n\n\ndef export():\n    return total()\n"


@pytest.fixture(autouse=True)
def no_dwell(monkeypatch):
    monkeypatch.setattr(callers, "DWELL_SECONDS", 0.001)


async def rested(ui):
    for _ in range(3):
        await ui.pilot.pause(0.02)
        await ui.settle()
    return " ".join(ui.text.replace("│", " ").split())


async def test_a_changed_function_lists_its_untouched_callers(shop):
    shop.commit({"shop/export.py": EXPORT, "shop/keys.py": EXPORT})
    shop.write({"shop/mail.py": EXPORT})  # uncommitted at the seal, and so part of the start
    shop.seal(secrets=["shop/keys.py"]).write({"shop/cart.py": FIX})
    async with reviewing(shop, size=(200, 30)) as ui:
        expected = (
            "total() changed, and is used in 3 untouched files: shop/export.py:5, shop/mail.py:5, tests/test_cart"
        )
        assert expected in await rested(ui)
        shop.write({"shop/cart.py": "def amount(): ...\n"})
        await ui.press("r")
        assert "total() left this file, and is used in 3" in await rested(ui)


async def test_a_sealed_change_is_split_from_its_review(shop):
    shop.seal(goal="Uncommitted sets").write({"shop/cart.py": FIX, "tests/test_cart.py": CHEAT})
    async with reviewing(shop, size=(150, 30)) as ui:
        await ui.press("S")
        assert ui.app.screen.plan.parts[-1].files == ("tests/test_cart.py",)
        assert "Changed before the seal" in ui.text
        await ui.press("escape")
        assert "D_LEAK" in ui.text
