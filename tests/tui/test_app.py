import string
import subprocess
import sys
from functools import partialmethod
from pathlib import Path

import pytest
from textual.keys import _character_to_key

from boundtui.errors import BoundError
from boundtui.session.declare_flags import BranchFlags, DeclareFlags
from boundtui.storage.locations import state_home
from boundtui.tui import launch, settings
from boundtui.tui.app import BoundApp
from boundtui.tui.help import every_binding
from boundtui.tui.screens.declare.screen import DeclareScreen
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.verdict.request import Request
from tests.repos import FIX, SETS, SETS_FILE
from tests.tui.opening import bare, configure, declaring


@pytest.fixture
def headless(monkeypatch):
    monkeypatch.setattr(BoundApp, "run", partialmethod(BoundApp.run, headless=True))


async def test_alone_it_opens_on_the_job_at_hand(shop):
    async with bare(shop) as ui:
        assert isinstance(ui.screen, DeclareScreen)
    shop.seal()
    async with bare(shop) as ui:
        assert isinstance(ui.screen, DeclareScreen) and "CART-142 is sealed, and nothing has changed" in ui.words
    shop.write({"shop/cart.py": FIX})
    async with bare(shop) as ui:
        assert isinstance(ui.screen, ReviewScreen) and "D_BOUND_OK" in ui.text


async def test_a_branch_with_several_tickets_offers_the_choice(shop):
    shop.commit({SETS_FILE: None, "review/sessions/A.json": SETS, "review/sessions/B.json": SETS | {"write": []}})
    shop.git("switch", "-qc", "agent")
    shop.commit({"shop/cart.py": FIX})
    async with bare(shop) as ui:
        await ui.press("down", "enter")
        assert "D_LEAK" in ui.text


def test_an_error_before_the_first_screen_reaches_the_command_line(shop, headless):
    with pytest.raises(BoundError, match="nowhere"):
        launch.open_review(shop.root, Request(base="nowhere"))
    with pytest.raises(BoundError, match="No branch matches"):
        launch.open_queue(shop.repo, Request(), "nothing/*")
    shop.write({SETS_FILE: "{"})
    with pytest.raises(BoundError, match="broken JSON"):
        launch.open_declare(shop.repo, None, DeclareFlags(), BranchFlags())


def test_a_crash_on_a_screen_is_raised_and_prints_no_values(shop, headless, monkeypatch, capfd):
    monkeypatch.setattr(DeclareScreen, "redraw", lambda screen: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        launch.open_declare(shop.repo, None, DeclareFlags(), BranchFlags())
    assert capfd.readouterr() == ("", "")


def test_launch_imports_no_textual():
    code = "import sys, boundtui.tui.launch; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_remapped_keys_act_and_show_in_the_hints_and_the_help(shop):
    configure('version = 1\n[keys]\ndeclare.clear = "Z"\n"declare.undo" = ["f2", "<"]\n')
    async with declaring(shop) as ui:
        await ui.press("x")
        assert "WRITE 1/8" in ui.text and "Z clear" in ui.text
        await ui.press("Z")
        assert "WRITE 0/8" in ui.text
        await ui.press("<", "question_mark")
        assert "WRITE 1/8" in ui.text and "Z Take it out of every set declare.clear" in ui.words


async def test_the_palette_runs_what_a_key_does(shop):
    async with declaring(shop) as ui:
        command = next(one for one in ui.app.get_system_commands(ui.screen) if one.title == "Empty the write set")
        await command.callback()
        assert ui.screen.sets.write == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[keys", "broken TOML"),
        (b"\xff\x00\xfe", "broken TOML"),
        ("version = 2", "only version = 1"),
        ("[key]", 'unknown setting "key"'),
        ("keys = 3", "not a table"),
        ('[keys]\napp.quit = "control-q"', "names no key"),
        ('[keys]\napp.quit = "solidus"', "names no key"),
        ('[keys]\napp.quit = "snow_man"', "names no key"),
        ('[keys]\napp.quit = [","]', "names no key"),
        ("[keys]\napp.quit = 3", "names no key"),
        ('[keys]\napp.quit = ""', "names no key"),
        ("[keys]\napp.quit = []", "names no key"),
    ],
)
def test_a_broken_config_says_where(shop, text, words):
    configure(text)
    with pytest.raises(BoundError, match=words):
        settings.load_keys(shop.root)


def test_every_default_key_and_every_punctuation_mark_can_be_named(shop):
    keys = {id: binding.key for id, binding in every_binding().items()}
    keys["punctuation"] = ",".join(
        f"{_character_to_key(mark)},alt+{_character_to_key(mark)}" for mark in string.punctuation
    )
    configure("[keys]\n" + "".join(f'"{id}" = "{names}"\n' for id, names in keys.items()))
    assert settings.load_keys(shop.root) == keys


async def test_a_key_that_is_named_in_words_acts(shop):
    configure('[keys]\ndeclare.empty = "right_curly_bracket"')
    async with declaring(shop) as ui:
        await ui.press("}")
        assert "WRITE 0/8" in ui.text


@pytest.mark.parametrize("stored", ["{", '{"version": 1}', '{"version": 1, "theme": 7}'])
def test_a_damaged_theme_is_reported_and_left_alone(shop, stored):
    file = state_home() / "theme.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(stored)
    with pytest.raises(BoundError, match="damaged"):
        settings.remember_theme("nord")
    assert file.read_text() == stored


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_from_a_windows_editor_reads_as_the_clean_one(shop, encoding):
    configure('[keys]\r\napp.quit = "Q"\r\n'.encode(encoding))
    assert settings.load_keys(shop.root) == {"app.quit": "Q"}


def test_the_repository_never_chooses_the_keys(shop, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(shop.root))
    configure('[keys]\napp.quit = "j"')
    with pytest.raises(BoundError, match="in the repository under review"):
        settings.load_keys(shop.root)


async def test_a_misspelt_id_is_named(shop):
    configure('[keys]\ndeclare.wirte = "W"')
    async with declaring(shop) as ui:
        ui.app._check_key_ids()
        await ui.app.workers.wait_for_complete([job for job in ui.app.workers if job.description == "job"])
        assert "Did you mean declare.write?" in ui.app.exit_messages[0]


async def test_the_theme_is_remembered_and_what_is_broken_is_left_alone(shop):
    config = configure("[keys")
    async with declaring(shop) as ui:
        assert "The default keys are in use" in ui.said
        ui.app.theme = "nord"
        await ui.settle()
    assert BoundApp(shop.root, None).theme == "nord" and config.read_text() == "[keys"
    (state_home() / "theme.json").write_text('{"version": 2}')
    async with declaring(shop) as ui:
        ui.app.theme = "gruvbox"
        await ui.settle()
        assert "from a newer boundtui" in ui.said
    assert (state_home() / "theme.json").read_text() == '{"version": 2}'


def test_every_key_has_words_for_the_help_and_the_manual_names_real_ids():
    bindings = every_binding()
    assert all(binding.tooltip for binding in bindings.values())
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    configure(manual.split("```toml\n")[1].split("```")[0])
    assert set() < settings.load_keys(Path("/nowhere")).keys() <= bindings.keys()
