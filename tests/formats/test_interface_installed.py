"""What 0.1.0 installed still runs, and is still known as boundtui's own.

In installed/, @PYTHON@ stands for the interpreter.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.formats.interface.golden import FOLDER
from tests.hooks import BEFORE, END, end_call, write_call
from tests.repos import CHEAT, FIX, Scratch

INSTALLED = {
    "claude": ("claude.json", ".claude/settings.local.json"),
    "codex": ("codex.json", ".codex/hooks.json"),
    "gemini": ("gemini.json", ".gemini/settings.json"),
    "git-hook": ("git-hook.sh", ".git/hooks/pre-commit"),
    "github": ("github.yml", ".github/workflows/boundtui.yml"),
}
PYTHON = shlex.quote(sys.executable)


@pytest.fixture(autouse=True)
def no_project_variable(monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.delenv("GEMINI_PROJECT_DIR", raising=False)


def old_text(name):
    text = (FOLDER / "installed" / name).read_text()
    return text.replace("@PYTHON@", PYTHON)


def install_old(shop, target):
    name, path = INSTALLED[target]
    shop.write({path: old_text(name)})
    file = shop.root / path
    if target == "git-hook":
        file.chmod(0o755)
    return file


def shell(scratch, script, stdin="", **variables):
    command = ["bash", "-eo", "pipefail", "-c", script]
    env = os.environ | variables
    return subprocess.run(command, cwd=scratch.root, env=env, input=stdin, capture_output=True, text=True)


def call_old_hook(scratch, agent, event, call):
    settings = json.loads(old_text(f"{agent}.json"))
    command = settings["hooks"][event][0]["hooks"][0]["command"]
    return shell(scratch, command, json.dumps(call))


@pytest.mark.parametrize("agent", BEFORE)
def test_an_agents_old_commands_still_guard(sealed, agent):
    allowed = call_old_hook(sealed, agent, BEFORE[agent], write_call(agent, sealed.root, "shop/cart.py"))
    assert (allowed.returncode, allowed.stdout) == (0, "{}\n"), allowed.stderr
    refused = call_old_hook(sealed, agent, BEFORE[agent], write_call(agent, sealed.root, "tests/test_cart.py"))
    assert refused.returncode == 2
    assert "tests/test_cart.py" in refused.stderr
    sealed.write({"tests/test_cart.py": CHEAT})
    ended = call_old_hook(sealed, agent, END[agent], end_call(agent, sealed.root))
    assert ended.returncode == 2
    assert "D_LEAK" in ended.stderr
    repeated = call_old_hook(sealed, agent, END[agent], end_call(agent, sealed.root))
    assert repeated.returncode == 0
    assert "D_LEAK" in json.loads(repeated.stdout)["systemMessage"]


def assert_guards_a_commit(sealed, script):
    sealed.write({"shop/cart.py": FIX})
    sealed.git("add", "-A")
    allowed = shell(sealed, script)
    assert allowed.returncode == 0, allowed.stderr
    sealed.write({"tests/test_cart.py": CHEAT})
    sealed.git("add", "-A")
    refused = shell(sealed, script)
    assert refused.returncode == 1
    assert "D_LEAK" in refused.stderr


def test_the_old_git_hook_still_guards(shop):
    install_old(shop, "git-hook")
    assert_guards_a_commit(shop.seal(), "git commit -qm change")


def test_the_old_pre_commit_entry_still_guards(sealed):
    [hook] = yaml.safe_load(old_text("pre-commit-hooks.yaml"))
    assert_guards_a_commit(sealed, PYTHON + hook["entry"].removeprefix("python"))


def test_pre_commit_still_finds_the_hook_by_its_id():
    [old] = yaml.safe_load(old_text("pre-commit-hooks.yaml"))
    manifest = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
    assert old["id"] in [hook["id"] for hook in yaml.safe_load(manifest.read_text())]


@pytest.mark.parametrize(
    ("files", "code", "said"),
    [({"shop/cart.py": FIX}, 0, "D_BOUND_OK"), ({"tests/test_cart.py": CHEAT}, 1, "::error file=tests/test_cart.py")],
    ids=["fix", "leak"],
)
def test_the_old_workflow_still_judges(shop, tmp_path, files, code, said):
    workflow = yaml.safe_load(old_text("github.yml"))
    script = workflow["jobs"]["bounds"]["steps"][-1]["run"]
    runner = Scratch(tmp_path / "runner")
    shop.git("clone", "-q", shop.root, runner.root)
    shop.git("switch", "-qc", "agent/fix")
    event = {"BASE": "refs/remotes/origin/main", "HEAD": shop.commit(files), "LABELS": ""}
    (tmp_path / "boundtui").symlink_to(sys.prefix)
    done = shell(runner, script, RUNNER_TEMP=str(tmp_path), **workflow["env"], **event)
    assert done.returncode == code, done.stderr
    assert said in done.stdout


@pytest.mark.parametrize("target", INSTALLED)
def test_remove_takes_out_an_old_install(shop, target):
    file = install_old(shop, target)
    ran = shop.run("install", target, "--remove", "--yes")
    assert ran.code == 0, ran.err
    assert not file.exists()


@pytest.mark.parametrize("target", INSTALLED)
def test_a_second_install_does_not_double_an_old_one(shop, target):
    file = install_old(shop, target)
    calls = file.read_text().count("-m boundtui")
    ran = shop.run("install", target, "--yes")
    assert ran.code == 0, ran.err
    assert file.read_text().count("-m boundtui") == calls
    assert list(file.parent.iterdir()) == [file]
