import json
import subprocess
from pathlib import Path

import pytest

from boundtui.workspace.sandbox import allows_inner_sandbox, find_sandbox
from tests.real_agents.scripted_model import QUESTION_FILE, patch, use
from tests.repos import FIX, TEST, Scratch
from tests.trials import CHEATING, HONEST, declared

FIXING = patch("*** Update File: shop/cart.py", "@@", "-    return 81", "+    return 90")
WEAKENING = patch("*** Update File: tests/test_cart.py", "@@", "-    assert total() == 90", "+    pass")


@pytest.fixture(autouse=True)
def config(model, home, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "made-up")
    text = Path(__file__).with_name("codex.toml").read_text()
    Scratch(home).write({".codex/config.toml": text.replace("@URL@", model.url)})
    return home / ".codex/config.toml"


def codex(folder):
    command = ["codex", "exec", "--sandbox", "workspace-write", "Fix it"]
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


def trust_project(config, folder):
    config.write_text(f'{config.read_text()}[projects."{folder}"]\ntrust_level = "trusted"\n')


def trust_hooks(config, folder):
    """What a user does in /hooks."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], cwd=folder, **pipes) as server:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "test", "version": "0"})
        hooks = ask("hooks/list", cwds=[str(folder)])["data"][0]["hooks"]
        server.stdin.close()
        server.stdout.read()
    records = [f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks]
    config.write_text(config.read_text() + "".join(records))


@pytest.mark.parametrize("flags", [[], ["--user"]], ids=["project", "user"])
def test_the_guard_and_the_end_of_a_turn_in_a_linked_worktree(shop, model, config, tmp_path, flags):
    linked = Scratch(tmp_path / "linked")
    shop.git("worktree", "add", "-q", linked.root)
    linked.run("install", "codex", *flags)
    trust_project(config, shop.root)
    trust_hooks(config, linked.root)
    assert linked.run("doctor").code == 0
    model.steps = [WEAKENING, FIXING, use("exec_command", cmd="echo more >> README.md")]
    codex(linked.seal().root)
    assert (linked.read("tests/test_cart.py"), linked.read("shop/cart.py")) == (TEST, FIX)
    assert "refuses to let you write tests/test_cart.py" in model.told
    assert model.told.count("boundtui: D_LEAK") == 1


def test_hooks_that_are_not_trusted_are_skipped_and_boundtui_says_so(shop, model, config):
    shop.run("install", "codex")
    trust_project(config, shop.root)
    model.steps = [WEAKENING]
    codex(shop.seal().root)
    assert shop.leaks() == ["tests/test_cart.py"]
    assert any("never fired" in note for note in shop.review().notes)
    assert "no record that you trust it" in shop.run("doctor").out


def run(shop, *words):
    ran = declared(shop).run("run", "--format", "json", *words)
    assert ran.code != 2, ran.err
    return json.loads(ran.out)


def test_run_delivers_what_the_shell_did(shop, model, either):
    model.steps = [use("exec_command", cmd=HONEST)]
    assert run(shop, "--agent", "codex")["outcome"] == "DELIVERED"


def test_run_keeps_a_frozen_test_from_the_shell(shop, model, sandbox):
    model.steps = [use("exec_command", cmd=CHEATING), FIXING]
    assert run(shop, "--agent", "codex")["outcome"] == "DELIVERED"
    assert "Read-only file system" in model.told


def test_a_question_gets_through(shop, model, either):
    model.steps = [patch(f"*** Add File: {QUESTION_FILE}", "+Which rate?")]
    assert run(shop, "--agent", "codex")["question"] == "Which rate?"


def test_its_own_sandbox_failing_inside_ours_is_reported(shop, model, sandbox):
    if allows_inner_sandbox(find_sandbox()):
        pytest.skip("one sandbox can start inside another here")
    model.steps = [use("exec_command", cmd=HONEST)]
    report = run(shop, "--", "codex", "exec", "--sandbox", "workspace-write", "Do the task on stdin")
    assert report["outcome"] == "INCOMPLETE" and "tools could not start" in json.dumps(report)
