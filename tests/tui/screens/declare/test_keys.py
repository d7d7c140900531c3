"""The keys of the Declare screen, as docs/declare.md lists them."""

from tests.repos import SETS, SETS_FILE
from tests.tui.opening import declaring


def row_under_cursor(ui):
    line = next(line for line in ui.text.splitlines() if "▸" in line)
    return " ".join(line.partition("▸")[2].partition("│")[0].split())


async def test_each_set_has_a_key_and_undo_and_redo_go_through_them(shop):
    async with declaring(shop) as ui:
        await ui.press("u")
        assert "Nothing to undo." in ui.text
        steps = [("r", "R", "is read only"), ("f", "F", "is frozen"), ("x", ".", "is out of scope")]
        for key, letter, words in [*steps, ("c", "C", "is a companion")]:
            await ui.press(key)
            assert row_under_cursor(ui) == f"cart.py {letter}" and f"shop/cart.py {words}" in ui.text
        assert "WRITE 0/8" in ui.text and "COMPANION 1" in ui.text
        await ui.press("u", "u")
        assert row_under_cursor(ui) == "cart.py F" and "Undone: shop/cart.py is out of scope." in ui.text
        await ui.press("U")
        assert row_under_cursor(ui) == "cart.py ." and "Redone: shop/cart.py is out of scope." in ui.text
        await ui.press("w", "ctrl+r")
        assert row_under_cursor(ui) == "cart.py W" and "Nothing to redo." in ui.text
        await ui.press("h", "c")
        assert "Only a file can be a companion" in ui.text
        assert "1 file writable" in ui.text and "1 file read only" in ui.text


async def test_a_pattern_stays_and_gets_an_exception(shop):
    async with declaring(shop) as ui:
        await ui.find("uv.lock")
        assert 'Frozen by "*.lock": lock file.' in ui.words
        await ui.press("w")
        assert "Taken out of frozen by name." in ui.words
        await ui.press("p")
        assert "*.lock 1 file lock file" in ui.words and "!uv.lock 1 file" in ui.words
        await ui.press("escape", "f", "p")
        assert "!uv.lock" not in ui.words


async def test_brackets_go_round_the_writable_files(shop):
    shop.commit({SETS_FILE: SETS | {"write": ["shop/cart.py", "README.md", "shop/new.py"]}})
    async with declaring(shop) as ui:
        visited = []
        for key in "]]][":
            await ui.press(key)
            visited.append(row_under_cursor(ui).split()[0])
        assert visited == ["new.py", "README.md", "cart.py", "README.md"]
        await ui.press("[")
        assert "Planned: it does not exist yet." in ui.text and "W shop/new.py new" in ui.words
        await ui.press("X", "]")
        assert "No file is writable yet." in ui.text
        await ui.press("n")
        assert "The write set is empty: pick the files" in ui.text


async def test_suggestions_are_added_once_and_new_tests_is_a_toggle(shop):
    shop.commit({SETS_FILE: {"write": ["shop/cart.py"], "frozen": ["!uv.lock"]}})
    async with declaring(shop) as ui:
        await ui.press("t")
        assert "No test" in ui.text and "Plan a new test file instead." in ui.text
        await ui.press("A")
        assert "Added 4 suggested entries." in ui.text and "uv.lock ." in ui.words
        await ui.press("A")
        assert "already" in ui.text and "or t to let it add test cases" in ui.words
        await ui.press("t")
        assert "tests, may gain cases" in ui.text and "tests may gain new cases" in ui.words
        await ui.press("t")
        assert "Frozen tests may not gain test cases." in ui.text and "may gain cases" not in ui.text


async def test_next_fixes_each_no_and_then_opens_the_preview(shop):
    shop.commit({SETS_FILE: SETS | {"write": ["shop/cart.py", "uv.lock"], "scoring_tests": ["gone/", "tests/"]}})
    async with declaring(shop) as ui:
        for action in ("take them out of the write set", "drop these entries"):
            assert f"NEXT n to {action}" in ui.words
            await ui.press("n")
            assert f"Done: {action}." in ui.text
        await ui.press("n")
        assert "Sealing rewrites the sets file" in ui.text and '"scoring_tests"' in ui.text and "gone/" not in ui.text


async def test_an_empty_repository_plans_a_file_and_has_no_scoring_test(empty):
    empty.commit()
    async with declaring(empty) as ui:
        assert "The repository has no files yet." in ui.text
        await ui.press("w")
        assert "There is no file here. Plan one with a." in ui.text
        assert "NEXT n to declare that no test scores" in ui.words
        await ui.press("n", "a")
        await ui.enter("app/main.py")
        assert row_under_cursor(ui) == "main.py W planned, new" and "NEXT ctrl+s" in ui.text


async def test_adding_shows_the_matches_and_spares_the_frozen_files_of_a_wide_pattern(shop):
    async with declaring(shop) as ui:
        await ui.press("a")
        assert "Matches 2 files: shop/cart.py, shop/pricing.py." in ui.words
        await ui.press("z")
        assert "Matches nothing yet. In write, it plans a new file." in ui.words
        await ui.press("*")
        assert "Matches nothing. " in ui.words
        await ui.press("escape", "a")
        await ui.enter("*.py")
        assert 'Added "*.py" to write.' in ui.text and "WRITE 2/8" in ui.text and "tests/ F" in ui.words
        await ui.press("a", *["tab"] * 7)
        await ui.enter("README.md")
        assert row_under_cursor(ui) == "README.md S never readable" and "Never readable, and never shown." in ui.text


async def test_the_entry_list_removes_and_undoes(shop):
    shop.commit({SETS_FILE: SETS | {"read": ["gone/"]}})
    async with declaring(shop) as ui:
        await ui.press("p")
        assert "gone/ no file" in ui.words and "tests/ 1 file tests" in ui.words
        await ui.press("j", "x")
        assert "gone/ no file" not in ui.words and 'Removed "gone/" from read.' in ui.text
        await ui.press("u")
        assert "gone/ no file" in ui.words and 'Undone: Removed "gone/"' in ui.text
        await ui.press("g", *"xxxx")
        assert "Every list is empty." in ui.text
        await ui.press("p")
        assert "WRITE 0/8" in ui.text and "NO: 1 scoring test is not frozen" in ui.text


async def test_one_visit_to_the_ticket_form_is_one_edit(shop):
    async with declaring(shop) as ui:
        await ui.press("e", "X", "down", *"Go", "down", "0")
        assert "The cap must be 1 or more; until then it stays 8." in ui.text
        await ui.press("2", "down", *"uv", "tab", *"ls", "escape")
        for words in ("X draft, not sealed", "goal Go", "WRITE 1/2", "setup uv", "check tests: ls"):
            assert words in ui.words
        await ui.press("u")
        assert "CART-142 draft" in ui.words and "goal none yet: e to edit" in ui.words and "WRITE 1/8" in ui.text
        await ui.press("e", "enter", "u")
        assert "Nothing to undo." in ui.text


async def test_a_short_terminal_drops_the_ticket_box_and_ignored_files_say_so(shop):
    shop.write({"debug.log": ""})
    async with declaring(shop) as ui:
        assert "goal none yet" in ui.words and "debug.log . ignored by git" in ui.words
        await ui.pilot.resize_terminal(80, 24)
        await ui.settle()
        assert "goal none yet" not in ui.words and "NEXT ctrl+s" in ui.text
        await ui.press("tab", "slash")
        await ui.enter("sets.json")
        assert row_under_cursor(ui) == "session_sets.json F sets file"


async def test_messages_and_dialogs_name_keys_as_they_are_mapped(shop, home):
    config = home / "config/boundtui/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('[keys]\ndeclare.seal = "f2"\ndeclare.undo = "Z"\nentries.remove = "D"\nseal.confirm = "S"\n')
    async with declaring(shop) as ui:
        assert "NEXT f2 to preview and seal" in ui.text
        await ui.press("p")
        assert "D remove u undo esc back" in ui.words
        shop.write({SETS_FILE: SETS | {"ticket": "THEIRS"}})
        await ui.press("escape", "f2", "S")
        assert "Press S to replace it; or go back and press Z to take its sets." in ui.words
