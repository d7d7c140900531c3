import json

import pytest

from boundtui.session.declare_flags import DeclareFlags
from boundtui.sets.file import load_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.ticket_edits import checks_text, parse_checks
from boundtui.tui.screens.declare.model.draft import draft_file
from boundtui.tui.screens.declare.screen import DeclareScreen
from boundtui.verdict.seal import load_seal
from tests.codebases import OVERSIZED, layered
from tests.repos import CHEAT, FILES, FIX, SETS, SETS_FILE
from tests.tui.opening import declaring


@pytest.fixture
def fresh(empty):
    empty.commit(FILES)
    empty.write({".env": "KEY=1\n"})
    return empty


async def test_the_lead_picks_one_file_and_seals(fresh):
    async with declaring(fresh, size=(80, 24)) as ui:
        for words in ("uv.lock F lock file", ".env S never readable", "yes: 1 scoring test", "NEXT w on each file"):
            assert words in ui.words
        await ui.press("slash", *"cart", "enter", "w")
        assert "WRITE 1/8" in ui.text and "shop/ W 1 R 1" in ui.words and "NEXT ctrl+s" in ui.text
        await ui.press("t", "ctrl+s", "y")
        assert "- shop/cart.py" in ui.app.clipboard and not (fresh.root / SETS_FILE).exists()
        await ui.press("enter")
        assert "SEALED" in ui.text and "boundtui brief" in ui.app.exit_messages[1]
    sets = load_sets(fresh.root / SETS_FILE)
    assert (sets.write, sets.frozen, sets.new_tests) == (("shop/cart.py",), ("tests/", "*.lock"), ("tests/",))
    assert not draft_file(fresh.root, SetsLocation.inside(fresh.root, SETS_FILE)).exists()
    fresh.write({"shop/cart.py": FIX, "tests/test_cart.py": CHEAT})
    assert fresh.leaks() == ["tests/test_cart.py"]


async def test_a_writable_test_is_a_no_with_its_mend_on_a_key(shop):
    async with declaring(shop) as ui:
        await ui.find("test_cart")
        await ui.press("w", "ctrl+s")
        assert isinstance(ui.screen, DeclareScreen) and "B_FREEZE_TESTS" in ui.text
        assert "NEXT n to freeze these tests" in ui.text and "of 8 files" not in ui.text
        await ui.press("n")
        assert ui.screen.sets == load_sets(shop.root / SETS_FILE)
        await ui.press("u")
        assert "NO: 1 scoring test is not frozen" in ui.text


async def test_a_folder_spares_its_frozen_files_until_asked_twice(shop):
    shop.commit({"shop/poetry.lock": "", "shop/id_rsa": ""})
    async with declaring(shop) as ui:
        await ui.find("shop/")
        await ui.press("w")
        assert "shop/ W 2 F 1 S 1" in ui.words and "w again takes those too" in ui.text
        await ui.press("w")
        assert "shop/ W 3 S 1" in ui.words and "NEXT ctrl+s" in ui.text
        for letters, why in (("id_rsa", "is a secret"), ("session_sets", "always frozen")):
            before = ui.screen.sets
            await ui.find(letters)
            await ui.press("w")
            assert why in ui.text and ui.screen.sets is before


async def test_planned_files_patterns_and_companions(shop):
    async with declaring(shop) as ui:
        await ui.press("a")
        await ui.enter("../up.py")
        assert "lies outside the repository" in ui.text
        await ui.enter("shop/[id]/new.py")
        assert "new.py W planned, new" in ui.words and "WRITE 2/8" in ui.text
        await ui.press("x", "a", "down", "down")
        await ui.enter("pric*")
        assert "planned" not in ui.text and "pricing.py F" in ui.words
        await ui.find("readme")
        await ui.press("c", "p", "x", "escape")
        sets = ui.screen.sets
        assert (sets.write, sets.frozen[-1], sets.companions) == ((), "pric*", ("README.md",))


async def test_an_oversized_ticket_is_split_and_a_part_declared(empty):
    empty.commit(layered() | {SETS_FILE: OVERSIZED})
    async with declaring(empty) as ui:
        assert "WRITE 19/8" in ui.text and "NEXT n to split this ticket" in ui.text
        await ui.press("n", "ctrl+s", "enter", "enter", "enter")
        assert "WRITE 7/8" in ui.text
        await ui.press("ctrl+s", "enter")
    assert load_seal(empty.root).sets_path == "review/sessions/CART-150-1.json"


async def test_what_was_typed_outlives_a_quit_in_the_middle_of_the_form(shop):
    shop.commit({SETS_FILE: SETS | {"goal": "Two\nlines\x1b[8m"}})
    async with declaring(shop) as ui:
        await ui.press("e", *"T-1", "tab", "tab", "3", "tab", "tab", *"make")
        assert "\x1b" not in ui.text
        await ui.pilot.press("ctrl+q")
    assert "draft is kept" in ui.app.exit_messages[0] and shop.git("status", "--short") == ""
    async with declaring(shop) as ui:
        sets = ui.screen.sets
        assert (sets.ticket, sets.max_write_files, sets.checks) == ("T-1", 3, {"tests": "make"})
        assert sets.goal == "Two\nlines\x1b[8m"
        await ui.press("u")
        assert ui.screen.sets.ticket == "CART-142"


async def test_a_draft_never_silently_replaces_a_newer_file(shop):
    async with declaring(shop) as ui:
        await ui.press("X")
        shop.write({SETS_FILE: SETS | {"ticket": "THEIRS"}})
        await ui.press("ctrl+s", "enter")
        assert "changed on disk" in ui.text and "THEIRS" in shop.read(SETS_FILE) and not load_seal(shop.root)
    async with declaring(shop) as ui:
        assert "the file has changed since" in ui.words
        await ui.press("enter")
        assert ui.screen.sets.ticket == "THEIRS"
        await ui.press("U")
        assert ui.screen.sets.write == ()


@pytest.mark.parametrize("stored", ["{", json.dumps({"version": 2, "sets": SETS, "base": None})])
async def test_an_unreadable_draft_is_kept_aside(shop, stored):
    file = draft_file(shop.root, SetsLocation.inside(shop.root, SETS_FILE))
    file.parent.mkdir(parents=True)
    file.write_text(stored)
    async with declaring(shop) as ui:
        assert "damaged, or from a newer" in ui.words
        await ui.press("X")
    assert [aside.read_text() for aside in file.parent.glob("unreadable-*")] == [stored]


async def test_a_refusal_comes_before_the_work(sealed):
    sealed.write({"shop/cart.py": FIX})
    async with declaring(sealed) as ui:
        assert "The open session has 1 change" in ui.words
        await ui.press("e", "ctrl+s", "enter")
        assert "NOT SEALED" in ui.text and not ui.app.sealed
    async with declaring(sealed) as ui:
        await ui.press("enter")
        assert "D_BOUND_OK" in ui.text
    sealed.write({"tests/test_cart.py": CHEAT})
    async with declaring(sealed) as ui:
        await ui.press("C")
        assert "The last session leaked" in ui.words and ui.app.exit_messages == ["Closed the last session: D_LEAK."]


async def test_an_unwritable_state_folder_is_told_at_once_and_on_each_edit(shop, home):
    (home / "state").write_text("a file in the way")
    async with declaring(shop) as ui:
        assert "Cannot seal yet" in ui.text and "Cannot write in the state folder" in ui.words
        await ui.press("e", "X")
        assert "This draft will be lost on quit" in ui.words


async def test_several_tickets_are_a_choice_and_flags_add_to_it(shop):
    shop.commit({SETS_FILE: None, "review/sessions/A.json": SETS, "review/sessions/B.json": SETS | {"ticket": "B-2"}})
    async with declaring(shop, flags=DeclareFlags(write=("README.md",))) as ui:
        await ui.press("down", "enter")
        assert (ui.screen.sets.ticket, ui.screen.sets.write) == ("B-2", ("shop/cart.py", "README.md"))
    async with declaring(shop) as ui:
        await ui.enter("../new one")
        assert ui.screen.model.files.location.repo_path == "review/sessions/new-one.json"


def test_checks_as_lines():
    checks = {"unit tests": "npm run test:unit", "lint": "ruff check .\nmypy"}
    assert parse_checks(checks_text(checks), checks) == checks
    assert parse_checks("npm run test:unit\n\na: x\na: y\nb:", {}) == {
        "tests": "npm run test:unit",
        "a": "x",
        "a-2": "y",
    }
