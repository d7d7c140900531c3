import pytest

from tests.repos import CHEAT, FIX


@pytest.fixture
def leaky(sealed, monkeypatch):
    """Listed in this order: a frozen test that cheats, a file out of scope, and the fix."""
    monkeypatch.setattr("boundtui.tui.common.external.copy_with_tool", lambda text: False)  # not the real clipboard
    sealed.write({"tests/test_cart.py": CHEAT, "notes.txt": "one\ntwo\n", "shop/cart.py": FIX})
    return sealed
