from tests.repos import FIX
from tests.sign_offs import add_signer
from tests.trials import GREP, declared, verify
from tests.tui.screens.checks.test_checks_screen import showing
from tests.tui.screens.review.driving import reviewing


async def test_roles_and_unnoticed_hunks_are_shown_and_one_key_restores_the_unneeded(shop, home):
    add_signer(shop, home)
    declared(shop, f"{GREP} && grep -q LIMIT shop/pricing.py").seal()
    shop.write({"shop/cart.py": f"import os\n{FIX}", "shop/pricing.py": "LIMIT = 1\n", "shop/stray.py": ""})
    verify(shop, "--hunks")
    async with reviewing(shop) as ui:
        text = await showing(ui, "needed The change needs it")
        assert "stray.py unneeded" in text and "cart.py ?" in text
        await ui.press("O")
        assert "Sign off 1 file" in ui.text and "needed The change needs it" in ui.words
        await ui.press("escape", "G")
        await showing(ui, "? unnoticed Every check passes")
        await ui.press("U", "y")
        assert not (shop.root / "shop/stray.py").exists() and shop.read("shop/pricing.py") == "LIMIT = 1\n"
        assert "pricing.py needed" not in ui.words  # the receipt is for another tree now
