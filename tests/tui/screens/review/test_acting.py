import pytest

from boundtui.session.reviewing.store import load_record
from boundtui.tui.common.external import editor_command
from tests.repos import CHEAT, FIX, TEST
from tests.session.restoring import state
from tests.tui.screens.review.driving import reviewing


async def test_marks_outlive_a_restart_and_clear_when_the_file_changes(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("space", "space")
        assert ui.screen.model.files.open_file.path == "shop/cart.py"
    async with reviewing(leaky) as ui:
        assert "2/3 reviewed" in ui.text
        leaky.write({"notes.txt": "three\n"})
        await ui.press("r")
        assert "1/3 reviewed" in ui.text


async def test_a_note_is_shown_copied_saved_and_removed(leaky, home):
    async with reviewing(leaky) as ui:
        await ui.press("c")
        await ui.enter("keep [this] check")
        assert "note keep [this] check" in ui.text
        await ui.press("y", "s", "enter")
        assert "`tests/test_cart.py:5` (removed line) keep [this] check" in ui.app.clipboard
        assert (home / "review-CART-142.md").read_text() == ui.app.clipboard
        for name, refusal in [(home / "review-CART-142.md", "exists"), (leaky.root / "r.md", "itself be a change")]:
            await ui.press("s")
            await ui.enter(str(name))
            assert refusal in ui.said
        await ui.press("c")
        await ui.enter("")
        assert "keep [this]" not in ui.text and not load_record(leaky.review()).notes


async def test_a_half_typed_note_on_an_untouched_file_survives_quitting(sealed):
    async with reviewing(sealed) as ui:
        await ui.press("c", "b", "u", "g", "ctrl+q")
    ui.screen.jobs.wait("notes")
    assert "`shop/cart.py:1` bug" in sealed.run("check", "--format", "markdown").out


async def test_restore_needs_another_key_and_is_undone_after_a_restart(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("X", "X", "enter")
        assert "+     assert total() == 90" in ui.text
        await ui.press("escape")
        assert leaky.read("tests/test_cart.py") == CHEAT
        await ui.press("X", "y")
        assert leaky.read("tests/test_cart.py") == TEST and "1 of 2 changed files" in ui.text
    async with reviewing(leaky) as ui:
        await ui.press("u", "u")
        assert leaky.read("tests/test_cart.py") == TEST
        await ui.press("y")
        assert leaky.read("tests/test_cart.py") == CHEAT
        await ui.press("X", "a", "y")
        assert "D_BOUND_OK" in ui.text and leaky.read("shop/cart.py") == FIX


async def test_a_committed_leak_is_left_behind_on_a_new_branch(leaky):
    head = leaky.commit()
    async with reviewing(leaky) as ui:
        await ui.press("X", "y")
        assert ui.said == "Nothing listed can be restored."
        await ui.press("b")
        assert "in-bounds/main" in ui.said
    assert leaky.git("rev-parse", "HEAD") == head
    assert leaky.git("diff", "--name-only", "HEAD~1", "in-bounds/main") == "shop/cart.py"


async def test_the_editor_opens_at_the_line_and_its_edit_is_judged(leaky, home, monkeypatch):
    editor = home / "my editor"
    editor.write_text('#!/bin/sh\necho "$1" > "$HOME/line"\nsed -i.bak "s/>= 00/== 90/" "$2"\nrm "$2.bak"\n')
    editor.chmod(0o755)
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.delenv("EDITOR", raising=False)
    async with reviewing(leaky) as ui:
        await ui.press("e")
        assert "No editor is set" in ui.said
        monkeypatch.setenv("EDITOR", f"'{editor}'")
        await ui.press("e")
        assert (home / "line").read_text() == "+5\n"
        assert [change.path for change in ui.screen.review.leaks] == ["notes.txt"]


@pytest.mark.parametrize(
    ("name", "tail"), [("vim", ["+7", "/r/-a b"]), ("code", ["--goto", "/r/-a b:7"]), ("hx", ["/r/-a b:7"])]
)
def test_each_editor_is_told_the_line_in_its_own_way(name, tail, home, monkeypatch):
    (home / name).touch(0o755)
    monkeypatch.setenv("VISUAL", f"{home / name} --wait")
    assert editor_command(home.parents[-1] / "r/-a b", 7)[1:] == ["--wait", *tail]


@pytest.mark.parametrize(
    "rename",
    [
        "mv shop/cart.py cart.py",
        "git mv shop/cart.py tests/cart.py",
        "mv shop store",
        "git mv uv.lock new.lock",
        "git mv tests/test_cart.py shop/new.py",
    ],
)
async def test_each_kind_of_rename_is_previewed_restored_and_undone(shop, rename):
    shop.seal(write=["shop/cart.py", "shop/new.py"]).sh(rename)
    before = state(shop)
    async with reviewing(shop) as ui:
        await ui.press("X", "j", "a", "j", "j", "j", "b", "y")
        assert shop.leaks() == [] and (shop.root / "shop/cart.py").exists()
        await ui.press("u", "y")
    assert state(shop) == before


async def test_a_committed_rename_out_of_the_write_set_is_left_off_the_branch(shop):
    shop.seal(write=["shop/cart.py", "shop/pricing.py"]).git("mv", "shop/pricing.py", "pricing.py")
    shop.commit({"shop/cart.py": FIX})
    async with reviewing(shop) as ui:
        await ui.press("X", "b")
    assert shop.git("diff", "--name-only", "HEAD~1", "in-bounds/main") == "shop/cart.py"


async def test_a_stale_verdict_has_no_details(leaky, monkeypatch):
    async with reviewing(leaky) as ui:
        live = ui.screen.model.live
        monkeypatch.setattr(live, "poll", lambda: None)
        live.stale = True
        await ui.press("i")
        assert ui.app.screen is ui.screen and "stale" in ui.said
