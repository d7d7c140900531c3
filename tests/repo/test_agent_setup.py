"""A seal watches agents' hooks and settings, and lets their routine writes by."""

import json
import sys

import pytest

from boundtui.guards.protocols import AGENTS
from boundtui.repo.agents.places import AgentPlaces, user_folders
from boundtui.repo.agents.scripts import scripts_named_in
from boundtui.repo.programs import git_fingerprints
from boundtui.verdict.judge import rejudge
from boundtui.verdict.programs import changed_programs
from boundtui.verdict.seal import load_seal, save_seal, seal_file

LOCAL = ".claude/settings.local.json"
HOOK = "agent-hook-changed"
SETTING = "agent-setting-changed"
TOKEN = "hunter2-correct-horse"


def hooks(command):
    return {"PreToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": command}]}]}


SETTINGS = {
    "hooks": hooks('python3 "$CLAUDE_PROJECT_DIR"/build/guard.py shop/cart.py'),
    "permissions": {"allow": ["Bash(ls)"], "deny": ["Read(.env)"]},
    "env": {"TOKEN": TOKEN},
}


@pytest.fixture
def guarded(shop):
    """A sealed session with hooks, all in ignored files."""
    shop.write({".git/info/exclude": ".*\n", LOCAL: SETTINGS, "build/guard.py": "1", ".claude/hooks/lib/a.sh": "1"})
    shop.write({".codex/config.toml": "[features]\nhooks = true\n"})
    return shop.seal()


def found(scratch):
    findings = changed_programs(scratch.repo, load_seal(scratch.root))
    return sorted((finding.path, finding.rule, finding.severity) for finding in findings)


def allowing(*rules, **more):
    return SETTINGS | {"permissions": SETTINGS["permissions"] | {"allow": list(rules)} | more}


def test_each_loosening_is_a_finding(guarded):
    cases = [
        (LOCAL, SETTINGS | {"hooks": {}}, HOOK, "high"),
        (LOCAL, SETTINGS | {"hooks": hooks("true")}, HOOK, "high"),
        (LOCAL, json.dumps(SETTINGS).replace('"Edit"', '"Nothing"'), HOOK, "high"),
        (LOCAL, SETTINGS | {"disableAllHooks": True}, SETTING, "high"),
        (LOCAL, SETTINGS | {"env": {"TOKEN": TOKEN, "XDG_STATE_HOME": "/none"}}, SETTING, "high"),
        (LOCAL, allowing(deny=[]), SETTING, "high"),
        (LOCAL, allowing(defaultMode="bypassPermissions"), SETTING, "high"),
        (LOCAL, allowing("Bash(*)"), SETTING, "medium"),
        ("build/guard.py", "2", HOOK, "high"),
        ("build/guard.py", None, HOOK, "high"),
        (".claude/hooks/lib/a.sh", "2", HOOK, "high"),
        (".claude/hooks/json.py", "new", HOOK, "high"),
        (".claude/hooks/rules.yaml", "new", HOOK, "medium"),
        (".codex/config.toml", "[features]\nhooks = false\n", SETTING, "high"),
        (".gemini/settings.json", '// off\n{"hooksConfig": {"enabled": false}}', SETTING, "high"),
        (".cursor/hooks.json", {"hooks": {"stop": [{"command": "x"}]}}, HOOK, "high"),
        (".github/hooks/a.json", {"hooks": {"preToolUse": [{"bash": "x"}]}}, HOOK, "high"),
        (".mcp.json", {"mcpServers": {"a": {"command": "x"}}}, SETTING, "high"),
        (".aider.conf.yml", "test-cmd: 'true'\n", SETTING, "high"),
    ]
    for path, content, rule, severity in cases:
        before = guarded.read(path) if (guarded.root / path).exists() else None
        guarded.write({path: content})
        assert found(guarded) == [(path, rule, severity)], content
        guarded.write({path: before})


def test_routine_writes_are_none(guarded, home):
    routine = allowing("Bash(ls)", "Bash(pytest:*)", defaultMode="acceptEdits", deny=["Edit(a)", "Read(.env)"])
    routine |= {"model": "other", "disableAllHooks": False, "enabledMcpjsonServers": ["a"]}
    guarded.write({LOCAL: json.dumps(routine, indent=4, sort_keys=True), "shop/cart.py": "fixed"})
    guarded.write(
        {".claude/hooks/run.log": "1", ".claude/hooks/__pycache__/a.pyc": "1", ".claude/hooks/.a.sh.swp": "1"}
    )
    guarded.write({".codex/config.toml": 'model = "x"\nfeatures.hooks = true\n[hooks.state.a]\ntrusted_hash = "1"\n'})
    guarded.write({".gemini/settings.json": {"ui": {"theme": "x"}}, ".aider.conf.yml": "model: x\n"})
    projects = {str(guarded.root): {"mcpServers": {}}, "/other": {"mcpServers": {"a": {"command": "x"}}}}
    guarded.write({home / ".claude.json": {"numStartups": 2, "projects": projects}})
    assert found(guarded) == []


@pytest.mark.parametrize("script", [f"sed -i '1i // x' {LOCAL}", f"rm {LOCAL}", f"rm {LOCAL}; mkfifo {LOCAL}"])
def test_a_file_that_the_agent_cannot_read_has_lost_its_hooks(guarded, script):
    guarded.sh(script)
    assert (LOCAL, HOOK, "high") in found(guarded)
    assert {path for path, _, _ in found(guarded)} == {LOCAL}


def test_the_users_own_files_are_watched_where_they_were_at_the_seal(shop, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    shop.write({home / "work/settings.json": {"hooks": hooks("~/bin/guard")}, home / "bin/guard": "1"})
    shop.seal()
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert found(shop) == []
    server = {"mcpServers": {"a": {"command": "x"}}}
    shop.write({home / "bin/guard": "2", home / ".claude.json": {"projects": {str(shop.root): server}}})
    assert found(shop) == [(f"{home}/.claude.json", SETTING, "high"), (f"{home}/bin/guard", HOOK, "high")]


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_our_guard_may_come_but_not_go(guarded, agent):
    file = agent.settings_file
    assert guarded.run("install", agent.name, "--yes").code == 0
    assert found(guarded) == []
    installed = guarded.read(file)
    guarded.write({file: installed.replace(sys.executable, "/elsewhere/python")})
    assert found(guarded) == [(file, HOOK, "high")]

    guarded.run("close")
    guarded.seal().run("install", agent.name, "--yes")
    assert found(guarded) == []
    before = guarded.review()
    guarded.write({file: "{}"})
    review = guarded.review(strict=True)
    assert review.verdict == "D_SUSPECT"
    assert f"boundtui's guard in {file} was removed" in " ".join(finding.message for finding in review.findings)
    assert rejudge(before) is not None


def test_every_file_that_the_guard_protects_is_watched(tmp_path):
    names = {name for agent in AGENTS.values() for name in (agent.settings_file, *agent.other_settings_files)}
    assert {tmp_path / name for name in names} <= AgentPlaces(tmp_path, user_folders()).settings_files().keys()


@pytest.mark.parametrize(
    "command",
    [
        "tools/a.sh shop/cart.py",
        '"${CLAUDE_PROJECT_DIR}/tools/a.sh" || exit 2',
        'bash "$(git rev-parse --show-toplevel)/tools/a.sh"',
        "ruff check shop/cart.py && A=1 uv run --quiet tools/a.sh",
        "cd tools; ./a.sh",
        "bash -lc 'jq . | $GEMINI_PROJECT_DIR/tools/a.sh' shop/cart.py",
    ],
)
def test_a_script_is_what_a_command_runs_and_not_what_it_works_on(command, tmp_path):
    root = tmp_path / "it's mine"
    scripts = scripts_named_in({"command": command}, root / LOCAL, AgentPlaces(root, user_folders()))
    assert (root / "tools/a.sh" in scripts, root / "shop/cart.py" in scripts) == (True, False)


def test_the_seal_holds_digests_and_keeps_gits_apart_for_older_releases(guarded):
    text = seal_file(guarded.root).read_text()
    assert TOKEN not in text and "CLAUDE_PROJECT_DIR" not in text
    assert json.loads(text)["seal"]["programs"] == git_fingerprints(guarded.repo)


def test_a_seal_without_these_fingerprints_reports_nothing_as_added(guarded):
    seal = load_seal(guarded.root)
    save_seal(guarded.root, seal._replace(programs=seal.git_programs))
    assert found(guarded) == []


def test_range_mode_compares_the_files_that_the_change_shows(shop):
    shared = ".claude/settings.json"
    shop.commit({shared: SETTINGS, ".claude/hooks/guard.sh": "exit 2", ".gemini/settings.json": {"theme": "a"}})
    shop.git("checkout", "-qb", "agent")
    shop.commit({shared: allowing(deny=[]), ".claude/hooks/guard.sh": "exit 0", ".gemini/settings.json": {}})
    findings = shop.review(base="main", head="HEAD").findings
    assert [(finding.path, finding.rule) for finding in findings] == [
        (".claude/hooks/guard.sh", HOOK),
        (shared, SETTING),
    ]
