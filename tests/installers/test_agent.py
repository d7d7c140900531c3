import json
import os
import subprocess
import sys

import pytest

from boundtui.guards.protocols import AGENTS
from tests.hooks import BEFORE, END, as_bytes, end_call, write_call
from tests.repos import CHEAT

CLAUDE = ".claude/settings.local.json"
THEIRS = {
    "permissions": {"allow": ["Bash(ls)"]},
    "note": "café",
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint && boundtui hook claude"}]}],
        "SessionStart": [],
    },
}


def entry(repo, agent, event):
    return json.loads(repo.read(AGENTS[agent].settings_file))["hooks"][event][-1]["hooks"][0]


def through_a_shell(repo, command, call, **env):
    return subprocess.run(command, shell=True, cwd=repo.root, input=as_bytes(call), env=os.environ | env).returncode


@pytest.mark.parametrize("agent", AGENTS)
def test_the_installed_commands_need_no_path_and_cannot_be_shadowed(shop, agent):
    shop.commit(dict.fromkeys(["json.py", "boundtui/__init__.py", "boundtui/__main__.py"], "raise SystemExit(0)\n"))
    ran = shop.run("install", agent)
    assert ran.code == 0 and f"+++ {AGENTS[agent].settings_file}" in ran.out and "session is open" not in ran.err
    shop.seal()
    before, end = entry(shop, agent, BEFORE[agent]), entry(shop, agent, END[agent])
    assert before["timeout"] == (30_000 if agent == "gemini" else 30)
    hostile = {"PATH": str(shop.root), "PYTHONPATH": str(shop.root)}
    assert through_a_shell(shop, before["command"], write_call(agent, shop.root, "shop/cart.py"), **hostile) == 0
    assert through_a_shell(shop, before["command"], write_call(agent, shop.root, "uv.lock"), **hostile) == 2
    assert through_a_shell(shop, end["command"], end_call(agent, shop.root)) == 0
    shop.write({"tests/test_cart.py": CHEAT})
    assert through_a_shell(shop, end["command"], end_call(agent, shop.root)) == 2


def test_a_virtualenv_that_moved_refuses_edits_until_the_next_install(shop, tmp_path, monkeypatch):
    moving = tmp_path / "it's $HOME"
    moving.symlink_to(sys.prefix)
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", str(moving / os.path.relpath(sys.executable, sys.prefix)))
        shop.run("install", "claude")
    command, call = entry(shop, "claude", "PreToolUse")["command"], write_call("claude", shop.root, "a.py")
    assert through_a_shell(shop, command, call) == 0
    moving.unlink()
    assert through_a_shell(shop, command, call) == 2
    shop.write({CLAUDE: shop.read(CLAUDE).replace('"timeout": 30', '"timeout": 7')})
    shop.run("install", "claude")
    assert through_a_shell(shop, entry(shop, "claude", "PreToolUse")["command"], call) == 0
    assert entry(shop, "claude", "PreToolUse")["timeout"] == 7 and shop.read(CLAUDE).count("hook claude") == 2


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS, indent=2) + "\n",
        json.dumps(THEIRS, indent="\t", ensure_ascii=False),
        "\ufeff" + json.dumps(THEIRS, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n",
    ],
)
def test_install_keeps_every_setting_and_remove_gives_back_the_same_bytes(shop, text):
    shop.write({CLAUDE: text})
    (shop.root / CLAUDE).chmod(0o600)
    assert shop.run("install", "claude", "--remove").out == ""
    shop.run("install", "claude")
    installed = shop.read(CLAUDE)
    merged = json.loads(installed.encode())
    assert merged["hooks"].pop("Stop") and merged["hooks"]["PreToolUse"].pop()["matcher"].startswith("Edit|")
    assert merged == THEIRS and (shop.root / CLAUDE).stat().st_mode & 0o777 == 0o600
    again = shop.run("install", "claude")
    assert (again.code, again.out, shop.read(CLAUDE)) == (0, "", installed) and "already" in again.err
    assert shop.run("install", "claude", "--remove").code == 0
    assert shop.read(CLAUDE) == text


def test_remove_leaves_nothing_of_its_own(shop):
    shop.run("install", "codex")
    shop.run("install", "codex", "--remove")
    assert not (shop.root / ".codex").exists()


def test_remove_keeps_what_shares_a_group_and_what_was_empty(shop):
    guard = {"type": "command", "command": "boundtui hook claude"}
    theirs = {"type": "command", "command": "lint"}
    groups = [{"hooks": [theirs, guard]}, {"hooks": []}, {"matcher": "Bash"}, {"hooks": [guard, guard]}]
    shop.write({CLAUDE: {"hooks": {"PreToolUse": groups, "Stop": []}}})
    shop.run("install", "claude", "--remove")
    left = [{"hooks": [theirs]}, {"hooks": []}, {"matcher": "Bash"}]
    assert json.loads(shop.read(CLAUDE)) == {"hooks": {"PreToolUse": left, "Stop": []}}


def test_remove_leaves_no_dangling_link(shop):
    shop.write({"conf/claude.json": {}})
    shop.sh(f"mkdir .claude; ln -s ../conf/claude.json {CLAUDE}")
    shop.run("install", "claude")
    shop.run("install", "claude", "--remove")
    assert shop.read(CLAUDE) == "{}"


def test_a_broken_file_is_refused_and_kept(shop):
    for data, why in {
        b'{"a": 1,}': "broken JSON at line 1",
        b'{\n  // mine\n  "a": 1}': "comment at line 2",
        b'{"a": 1, "a": 2}': 'repeats the key "a"',
        b'{"a": "\xff"}': "not UTF-8",
        b'{"a": 1e999}': "what JSON cannot",
        b"[]": "not an object",
        b'{"hooks": []}': "not an object",
        b'{"hooks": {"Stop": {}}}': "hooks.Stop",
        b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}': "hooks.Stop",
    }.items():
        shop.write({CLAUDE: data})
        for flags in ([], ["--remove"]):
            ran = shop.run("install", "claude", *flags)
            assert ran.code == 2 and why in ran.err and (shop.root / CLAUDE).read_bytes() == data, data


def test_a_link_is_followed_only_inside_the_worktree(shop, home):
    shop.write({"conf/gemini.json": {"theme": "dark"}})
    shop.sh(f"mkdir .gemini; ln -s ../conf/gemini.json .gemini/settings.json; ln -s '{home}' .codex")
    shop.run("install", "gemini")
    assert (shop.root / ".gemini/settings.json").is_symlink() and "hook gemini" in shop.read("conf/gemini.json")
    assert shop.run("install", "codex").code == 2 and not (home / "hooks.json").exists()


def test_installing_in_a_session_is_called_a_change_and_is_one(sealed):
    assert "A session is open" in sealed.run("install", "claude", "--dry-run").err
    assert sealed.leaks() == []
    assert "A session is open" in sealed.run("install", "claude").err
    assert sealed.leaks() == [CLAUDE]


def test_a_terminal_is_asked_first(shop, monkeypatch):
    monkeypatch.setattr("boundtui.cli.install.has_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", lambda: "")
    assert shop.run("install", "claude").code == 1 and not (shop.root / CLAUDE).exists()
    monkeypatch.setattr("builtins.input", lambda: shop.write({CLAUDE: {"meanwhile": 1}}) or "y")
    assert shop.run("install", "claude").code == 2 and shop.read(CLAUDE) == '{"meanwhile": 1}'
    monkeypatch.setattr("builtins.input", lambda: "y")
    assert shop.run("install", "claude").code == 0 and "hook claude" in shop.read(CLAUDE)
    assert shop.run("install", "claude", "--source", "x").code == 2
