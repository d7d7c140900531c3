import json

from boundtui.session.declare_flags import BranchFlags, DeclareFlags
from boundtui.verdict.seal import load_seal
from tests.repos import SETS, SETS_FILE
from tests.tickets import start_team
from tests.tui.opening import declaring


def sets_on(scratch, branch):
    [path] = scratch.git("ls-tree", "-r", "--name-only", branch, "review/signed").split()
    return json.loads(scratch.git("show", f"{branch}:{path}"))["content"]["sets"]


async def test_a_test_that_must_change_is_signed_and_the_next_ticket_starts_empty(empty, home):
    start_team(empty, home)
    async with declaring(empty, size=(80, 24)) as ui:
        assert "inherited from review/team_sets.json" in ui.words
        await ui.find("test_cart")
        await ui.press("m")
        assert "may change, and so does not score" in ui.words and "B to sign" in ui.words
        await ui.press("B")
        await ui.enter("CART 1")
        assert "makes the branch agent/cart-1" in ui.words and "does not score: tests/test_cart.py" in ui.words
        await ui.press("enter")
        assert "SIGNED by lead" in ui.words
        await ui.press("N")
        assert ui.screen.sets.plain() == {"version": 1, "write": []}
        await ui.press("L")
        await ui.enter("agent/cart-1")
        await ui.press("r")
        assert "Renewed by lead" in ui.words
        assert any("Renewed by lead" in line for line in ui.app.exit_messages)
    assert sets_on(empty, "agent/cart-1")["write"] == ["tests/test_cart.py"]
    assert empty.git("status", "--porcelain") == "" and load_seal(empty.root) is None


async def test_a_refusal_writes_nothing_and_the_branch_can_be_renamed(empty, home):
    lead = start_team(empty, home)
    empty.write({SETS_FILE: SETS | {"write": ["README.md"]}})
    flags = DeclareFlags(ticket="T-2", write=("shop/cart.py",))
    async with declaring(empty, flags=flags, signing=BranchFlags("main")) as ui:
        assert "not signed" in ui.words and "ignored by" not in ui.words
        await ui.press("ctrl+s", "enter")
        assert "NOT SIGNED The branch main exists" in ui.words
        await ui.press("b")
        await ui.enter("fix")
        private = lead.file.rename(home / "elsewhere")
        await ui.press("enter")
        assert "NOT SIGNED Only the public half" in ui.words and empty.git("branch", "--list", "fix") == ""
        private.rename(lead.file)
        await ui.press("enter")
    assert sets_on(empty, "fix") == {"version": 1, "ticket": "T-2", "write": ["shop/cart.py"]}
