"""Declare's draft, the theme and the keys, as version 1 stored them."""

import json

from tests.formats import stories
from tests.formats.storage import install
from tests.formats.stories import SETS, SETS_FILE
from tests.tui.opening import bare, declaring


async def test_a_draft_is_resumed_and_sealed(empty):
    stories.with_sets(empty)
    install("v1/draft", empty)
    async with declaring(empty) as ui:
        assert "Your last draft is back" in ui.words
        await ui.press("ctrl+s", "enter")
        assert "SEALED" in ui.text
    assert json.loads(empty.read(SETS_FILE)) == SETS | {"write": [*SETS["write"], "shop/pricing.py"]}


async def test_the_theme_is_applied(empty, monkeypatch):
    monkeypatch.delenv("COLORFGBG", raising=False)
    stories.with_sets(empty)
    install("v1/theme", empty)
    async with declaring(empty) as ui:
        assert ui.app.theme == "boundtui-light"


async def test_remapped_keys_act(empty):
    stories.with_sets(empty)
    install("v1/keys", empty)
    stories.cheat_on_a_branch(empty)
    async with bare(empty) as ui:
        await ui.press("space")
        assert "1/2 reviewed" not in ui.text
        await ui.press("ctrl+e")
        assert "1/2 reviewed" in ui.text
        assert "uv.lock" not in ui.text
        await ui.press("f3")
        assert "uv.lock" in ui.text
        assert "Is the write set reviewable?" not in ui.words
        await ui.press("f2")
        assert "Is the write set reviewable?" in ui.words
