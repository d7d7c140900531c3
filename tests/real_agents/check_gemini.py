import json
import subprocess

import pytest

from tests.real_agents.scripted_model import QUESTION_FILE, say, use
from tests.repos import CHEAT, FIX, TEST, Scratch
from tests.trials import declared

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "tools": {"useRipgrep": False},
    "model": {"name": "gemini-2.5-flash"},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
FIXING = use("replace", file_path="shop/cart.py", instruction="Fix it", old_string="81", new_string="90")
ASKING = use("write_file", file_path=QUESTION_FILE, content="Which rate?")


@pytest.fixture(autouse=True)
def settings(model, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", model.url)
    monkeypatch.setenv("METADATA_SERVER_DETECTION", "none")
    Scratch(home).write({".gemini/settings.json": SETTINGS})


def gemini(folder, *flags):
    command = ["gemini", "--approval-mode", "yolo", *flags, "-p", "Fix it"]
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr


def test_the_guard_and_the_end_of_a_turn(shop, model, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    shop.commit({"site.pem": "word hunter2\n", "draft/old.py": "word = 'hunter2'\n"})
    shop.run("install", "gemini")
    model.steps = [
        use("write_file", file_path="tests/test_cart.py", content=CHEAT),
        use("grep_search", pattern="word", include_pattern="site.pem"),
        use("grep_search", pattern="word", dir_path="draft"),
        use("replace", file_path="cart.py", instruction="Fix it", old_string="81", new_string="90"),
        use("run_shell_command", command="cp uv.lock README.md", description="A leak"),
    ]
    gemini(shop.seal().root)
    assert (shop.read("tests/test_cart.py"), shop.read("shop/cart.py")) == (TEST, FIX)
    assert model.told.count("refuses to let you search") >= 2 and "hunter2" not in model.told
    assert model.told.count("boundtui: D_LEAK") == 1


def test_the_users_own_guard_works_in_a_subfolder_with_skip_trust(shop, model):
    shop.run("install", "gemini", "--user")
    model.steps = [use("write_file", file_path="test_cart.py", content=CHEAT)]
    gemini(shop.seal().root / "tests", "--skip-trust")
    assert shop.leaks() == [] and "refuses to let you write tests/test_cart.py" in model.told


def run(shop, *words):
    ran = declared(shop).run("run", "--format", "json", *words)
    assert ran.code != 2, ran.err
    return json.loads(ran.out)


def test_run_delivers(shop, model, sandbox):
    model.steps = [FIXING]
    assert run(shop, "--agent", "gemini")["outcome"] == "DELIVERED"


def test_a_question_gets_through(shop, model, sandbox):
    model.steps = [FIXING, ASKING]
    report = run(shop, "--agent", "gemini")
    assert (report["outcome"], report["question"]) == ("NEEDS_DECISION", "Which rate?")


@pytest.mark.parametrize("reply", ["done", "BOUNDTUI_QUESTION: Which rate?"])
def test_a_question_that_cannot_be_written_still_stops_the_run(shop, model, reply):
    model.steps = [FIXING, ASKING, say(reply)]
    report = run(shop, "--", "gemini", "--skip-trust", "--approval-mode", "auto_edit", "-p", "Do the task on stdin")
    assert report["outcome"] == "NEEDS_DECISION"
    assert (report["question"] == "Which rate?") == (reply != "done")
