"""Notes, marks, receipts, consent and runs, as version 1 stored them."""

import pytest

from tests.formats import stories
from tests.formats.storage import install
from tests.formats.stories import FIX, showing
from tests.tui.opening import bare
from tests.tui.screens.review.driving import reviewing

BRANCH = "boundtui/CART-142"
NOTE = "`tests/test_cart.py:5` (removed line) keep this check"


@pytest.fixture(autouse=True)
def unsandboxed(monkeypatch):
    monkeypatch.setenv("BOUNDTUI_SANDBOX", "off")


@pytest.fixture
def launches(home):
    """The file that the shop's check writes to."""
    return home / "launches"


def markdown(shop, *flags):
    return shop.run("check", "--format", "markdown", *flags).out


async def test_a_note_and_a_mark_show_in_review(empty):
    stories.with_sets(empty)
    install("v1/notes", empty)
    stories.cheat(empty)
    assert NOTE in markdown(empty)
    async with reviewing(empty) as ui:
        assert "1/2 reviewed" in ui.text
        await ui.press("n")
        assert "note keep this check" in ui.text


def test_notes_with_no_ticket_are_found_by_their_seal(empty):
    stories.without_sets(empty)
    install("v1/notes_on_unnamed_seal", empty)
    stories.cheat(empty)
    assert NOTE in markdown(empty)


def test_notes_with_no_sets_are_found_by_their_commit_or_their_branch(empty):
    stories.without_sets(empty)
    install("v1/notes_without_sets", empty)
    stories.cheat(empty)
    assert NOTE in markdown(empty)
    stories.cheat_on_a_branch(empty)
    assert NOTE in markdown(empty, "--base", "main")


async def test_receipts_are_recalled_and_nothing_is_run(empty, launches):
    stories.with_sets(empty)
    install("v1/receipts", empty)
    stories.cheat(empty)
    async with reviewing(empty, (120, 50)) as ui:
        await showing(ui, "Checks: SELF-SCORED")
        await ui.press("V")
        text = await showing(ui, "tests FAIL (1) pass FAIL (1)")
    assert "setup pass pass pass" in text
    assert "$ sh tests/check.sh <testsuites>" in text
    assert "stderr: the total is 81" in text
    assert "cart::discount" in text
    assert "Left out of every workspace as secrets: vault.txt" in text
    assert not launches.exists()


async def test_receipts_turn_stale_and_the_consent_to_run_again_stands(empty, launches):
    stories.with_sets(empty)
    install("v1/receipts", empty)
    empty.write({"shop/cart.py": FIX})
    async with reviewing(empty) as ui:
        await showing(ui, "Checks: STALE")
        await ui.press("V", "V")
        assert "Run the change's code?" not in ui.text
        await showing(ui, "DELIVERED")
    assert launches.exists()


async def test_receipts_are_found_by_their_sets_and_trees_under_any_name(empty):
    stories.with_sets(empty)
    install("v1/receipts_on_branch", empty)
    stories.cheat_on_a_branch(empty)
    empty.git("branch", "-m", "renamed")
    async with reviewing(empty, base="main") as ui:
        assert "is green as delivered" in await showing(ui, "Checks: SELF-SCORED")


@pytest.mark.parametrize("head", [None, "agent/fix"])
async def test_a_branchs_receipts_are_found_by_its_name(empty, head):
    stories.with_sets(empty)
    install("v1/receipts_on_branch", empty)
    stories.cheat_on_a_branch(empty)
    empty.commit({"shop/cart.py": FIX})
    async with reviewing(empty, base="main", head=head) as ui:
        assert "receipts are for an older tree" in await showing(ui, "Checks: STALE")


async def test_a_runs_work_opens_with_its_question_receipts_and_transcript(empty, launches):
    stories.with_sets(empty)
    install("v1/run", empty)
    async with bare(empty) as ui:
        text = await showing(ui, "NEEDS_DECISION The agent asks: Round it?")
        assert BRANCH in text
        assert "return 90" in text
        await ui.press("V")
        await showing(ui, "tests FAIL (1) pass pass")
        await ui.press("t")
        await showing(ui, "Transcript: 1 attempt, with no sandbox")
        await ui.press("end")
        await showing(ui, "thinking-2")
    assert not launches.exists()


async def test_a_run_is_judged_by_its_copy_of_sets_from_outside_the_repository(empty):
    stories.without_sets(empty)
    install("v1/run_with_outside_sets", empty)
    async with bare(empty) as ui:
        text = await showing(ui, "Checks: DELIVERED")
    assert "D_BOUND_OK" in text
    assert BRANCH in text


def test_a_run_that_was_cut_short_is_delivered_by_the_next(empty):
    stories.with_sets(empty)
    install("v1/run_cut_short", empty)
    ran = empty.run("run", "--", "sh", "-c", 'echo "What now?" > "$BOUNDTUI_ASK"')
    assert f"An earlier run was cut short. Its work is now on the branch {BRANCH}." in ran.err
    assert empty.git("diff", "--name-status", "--no-renames", "main", BRANCH).splitlines() == [
        "A\treview/sessions/set-aside/shop/copy.txt.aside",
        "M\tshop/cart.py",
        "D\tshop/old.py",
    ]
    assert empty.git("show", f"{BRANCH}:shop/cart.py") == FIX.strip()
