import json
import sys

import pytest

from tests.formats.interface.golden import FOLDER
from tests.hooks import write_call
from tests.repos import Scratch


@pytest.fixture(autouse=True)
def default_agent_folders(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


def problems(scratch):
    ran = scratch.run("doctor")
    found = [line for line in ran.out.splitlines() if line.startswith("problem")]
    assert ran.code == (1 if found else 0), ran.err
    return "\n".join(found)


def test_what_is_only_off_is_no_problem_and_a_guard_says_when_it_fired(shop, monkeypatch):
    shop.run("install", "claude")
    shop.run("install", "git-hook")
    assert problems(shop) == "" and "never fired" in shop.run("doctor").out
    call = json.dumps(write_call("claude", shop.root, "a.py"))
    shop.sh(f"echo '{call}' | {sys.executable} -m boundtui hook claude")
    assert "last fired" in shop.run("doctor").out


def test_an_old_git_and_a_missing_ssh_keygen(tmp_path, monkeypatch, shop):
    assert problems(shop) == ""
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.31.0\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    found = problems(Scratch(tmp_path))
    assert "2.31.0 is too old" in found and "ssh-keygen" in found and "not inside a git worktree" in found


def test_files_that_do_not_do_their_job(shop):
    def released(name):
        return (FOLDER / "installed" / name).read_text()

    shop.write(
        {
            "review/team_sets.json": "{",
            ".github/workflows/boundtui.yml": released("github.yml"),
            ".claude/settings.local.json": released("claude.json").replace("@PYTHON@", "/gone/python"),
            ".gemini/settings.json": released("gemini.json").replace("@PYTHON@", sys.executable),
            ".codex/hooks.json": released("codex.json") + ",",
        }
    )
    found = problems(shop)
    for words in ("team sets", "merge queue", "/gone/python, which is gone", "fewer tools", "not valid JSON"):
        assert words in found
    shop.run("install", "gemini")
    shop.run("install", "claude")
    shop.write({".claude/settings.json": {"disableAllHooks": True}})
    assert "gemini" not in problems(shop) and "disableAllHooks" in problems(shop)


def test_only_the_users_own_settings_guard_gemini_in_a_subfolder(shop, home):
    below = Scratch(shop.root / "shop")
    shop.run("install", "gemini")
    assert problems(shop) == "" and "subfolder" in problems(below)

    outside = Scratch(home)
    outside.write({"dotfiles/gemini.json": '{"theme": "mine"}\n'})
    outside.sh("mkdir .gemini; ln -s ../dotfiles/gemini.json .gemini/settings.json")
    assert outside.run("install", "gemini", "--user").code == 0
    assert problems(below) == "" and (home / ".gemini/settings.json").is_symlink()
    assert outside.run("install", "gemini", "--user", "--remove").code == 0
    assert json.loads(outside.read("dotfiles/gemini.json")) == {"theme": "mine"}
    assert shop.run("install", "git-hook", "--user").code == 2


def test_codex_needs_trust_and_reads_the_main_checkouts_hooks(shop, home, tmp_path):
    linked = Scratch(tmp_path / "linked")
    shop.git("worktree", "add", "-q", linked.root)
    linked.run("install", "codex")
    hooks = shop.root / ".codex/hooks.json"
    assert hooks.exists() and "trust" in problems(linked)
    trust = [f'[hooks.state."{hooks}:{event}:0:0"]\ntrusted_hash = "x"\n' for event in ("pre_tool_use", "stop")]
    Scratch(home).write({".codex/config.toml": "".join(trust)})
    assert problems(linked) == ""
    linked.run("install", "codex", "--remove")
    assert "no .codex folder" in problems(linked)
    hooks.parent.rename(linked.root / ".codex")
    assert "ignored in a linked worktree" in problems(linked)
