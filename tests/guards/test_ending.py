import json

import pytest

from boundtui.verdict.seal import seal_file
from tests.hooks import END, end_call
from tests.repos import CHEAT, FIX, TEST

QUIET = (0, "{}\n", "")


@pytest.mark.parametrize("agent", END)
def test_leaks_go_to_the_model_once_and_then_to_the_person(sealed, hook, agent):
    sealed.write({"shop/cart.py": FIX})
    assert hook(agent, end_call(agent, sealed.root)) == QUIET
    sealed.write({"tests/test_cart.py": CHEAT})
    first = hook(agent, end_call(agent, sealed.root / "shop"))
    assert (first.code, first.out) == (2, "")
    assert "D_LEAK" in first.err and "- tests/test_cart.py (modified): Frozen" in first.err
    assert "shop/cart.py" not in first.err
    for repeat in (True, False):
        later = hook(agent, end_call(agent, sealed.root, stop_hook_active=repeat))
        assert later.code == 0 and "tests/test_cart.py" in json.loads(later.out)["systemMessage"]


def test_what_is_news_is_told_again(sealed, hook):
    def code(**more):
        return hook("claude", end_call("claude", sealed.root, **more)).code

    sealed.write({"tests/test_cart.py": CHEAT})
    assert [code(), code(), code(session_id="two")] == [2, 0, 2]
    sealed.write({"scratch.txt": ""})
    assert [code(stop_hook_active=True), code(), code()] == [0, 2, 0]
    sealed.write({"tests/test_cart.py": TEST, "scratch.txt": None})
    assert code() == 0
    sealed.write({"tests/test_cart.py": CHEAT})
    assert code() == 2


def test_a_change_over_the_cap_is_reported(shop, hook):
    shop.seal(write=["shop/new/"], max_write_files=1).write({"shop/new/a.py": "a", "shop/new/b.py": "b"})
    ran = hook("codex", end_call("codex", shop.root))
    assert ran.code == 2 and "C_SPLIT_TICKET" in ran.err


def test_with_no_session_the_agent_just_ends(shop, hook):
    shop.git("switch", "-qc", "work")
    shop.write({"tests/test_cart.py": CHEAT})
    assert hook("codex", end_call("codex", shop.root)) == QUIET


def test_a_guard_that_cannot_decide_does_not_keep_the_agent_going(sealed, hook):
    seal_file(sealed.root).write_text("")
    assert hook("gemini", end_call("gemini", sealed.root)).code == 2
    again = hook("gemini", end_call("gemini", sealed.root, stop_hook_active=True))
    assert again.code == 0 and "damaged" in json.loads(again.out)["systemMessage"]


def test_other_events_are_none_of_its_business(sealed, hook):
    sealed.write({"tests/test_cart.py": CHEAT})
    assert hook("claude", end_call("claude", sealed.root, hook_event_name="SessionStart")) == QUIET
