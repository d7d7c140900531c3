import subprocess
import sys

import pytest

from tests.repos import CHEAT, FIX, Scratch

HOOK = ".git/hooks/pre-commit"


def commit(repo, files):
    """With -a, git hands the hook an index of its own."""
    repo.write(files)
    return subprocess.run(["git", "commit", "-qam", "work"], cwd=repo.root, capture_output=True, text=True)


def is_guarded(repo):
    done = commit(repo.seal(), {"tests/test_cart.py": CHEAT})
    return done.returncode == 1 and "D_LEAK" in done.stderr


def test_the_hook_acts_only_in_a_session(shop):
    shop.commit({"json.py": "raise SystemExit(0)", "boundtui.py": ""})
    assert f"+++ {HOOK}" in shop.run("install", "git-hook").out
    assert shop.run("install", "git-hook").out == ""
    free = commit(shop, {"uv.lock": "2"})
    assert (free.returncode, free.stderr) == (0, "")
    assert commit(shop.seal(), {"shop/cart.py": FIX}).returncode == 0
    assert "D_LEAK" in commit(shop, {"tests/test_cart.py": CHEAT}).stderr
    assert "high finding" in shop.run("install", "git-hook", "--remove").err
    assert [finding.rule for finding in shop.review().findings] == ["git-hook-changed"]
    assert not (shop.root / HOOK).exists() and commit(shop, {}).returncode == 0


@pytest.mark.parametrize(
    ("script", "linked"),
    [
        ("#!/usr/bin/env bash\nset -eu\necho theirs >&2\nexit $(test -e veto && echo 1 || echo 0)\n", False),
        ("#!/bin/sh\necho theirs >&2; test ! -e veto", True),
        (f"#!{sys.executable}\nimport os\nos.write(2, b'theirs')\nraise SystemExit(os.path.exists('veto'))\n", False),
    ],
    ids=["shell", "link", "python"],
)
def test_an_existing_hook_still_runs_and_comes_back(shop, script, linked):
    own = "check.sh" if linked else HOOK
    shop.write({own: script})
    (shop.root / own).chmod(0o750)
    if linked:
        shop.sh(f"mkdir .git/hooks; ln -s ../../check.sh {HOOK}")
    shop.run("install", "git-hook")
    assert shop.run("install", "git-hook").out == ""
    shop.write({"veto": ""})
    assert commit(shop, {"uv.lock": "2"}).returncode == 1
    done = commit(shop, {"veto": None})
    assert done.returncode == 0 and "theirs" in done.stderr
    assert is_guarded(shop)
    shop.run("install", "git-hook", "--remove")
    hook = shop.root / HOOK
    assert (hook.read_text(), hook.is_symlink(), hook.stat().st_mode & 0o777) == (script, linked, 0o750)
    assert [file.name for file in hook.parent.iterdir()] == ["pre-commit"]


def test_a_hook_that_was_off_stays_off(shop):
    shop.write({HOOK: "#!/bin/sh\nexit 1\n"})
    shop.run("install", "git-hook")
    assert commit(shop, {"uv.lock": "2"}).returncode == 0


def test_a_guard_that_was_switched_off_is_not_installed_twice(shop):
    shop.run("install", "git-hook")
    (shop.root / HOOK).chmod(0o644)
    ran = shop.run("install", "git-hook")
    assert ran.code == 2 and "chmod +x" in ran.err


def test_a_linked_script_that_holds_the_guard_is_left_until_remove(shop):
    shop.run("install", "git-hook")
    shop.sh(f"mv {HOOK} shared.sh; ln -s ../../shared.sh {HOOK}")
    assert "already" in shop.run("install", "git-hook").err
    shop.run("install", "git-hook", "--remove")
    assert (shop.root / HOOK).is_symlink() and "hook git" not in shop.read("shared.sh")


def test_a_hook_that_was_set_aside_is_never_overwritten(shop):
    shop.write({HOOK: "theirs", f"{HOOK}.before-boundtui": "older"})
    assert shop.run("install", "git-hook").code == 2
    assert (shop.read(HOOK), shop.read(f"{HOOK}.before-boundtui")) == ("theirs", "older")


def test_a_hook_manager_is_pointed_out(shop):
    shop.write({HOOK: "#!/bin/sh\n# husky\n"})
    (shop.root / HOOK).chmod(0o755)
    assert "hook manager" in shop.run("install", "git-hook").err


def test_the_hooks_path_is_respected(shop, home):
    shop.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "every repository" in shop.run("install", "git-hook").err and (home / "hooks/pre-commit").exists()
    shop.git("config", "core.hooksPath", "/dev/null")
    assert "switched off" in shop.run("install", "git-hook").err
    shop.git("config", "core.hooksPath", ".githooks")
    assert "do not commit" in Scratch(shop.root / "shop").run("install", "git-hook").err
    assert is_guarded(shop) and not (shop.root / HOOK).exists()


def test_linked_worktrees_share_the_hook_but_not_the_session(shop, tmp_path):
    side = Scratch(tmp_path / "side")
    shop.git("worktree", "add", "-q", side.root)
    side.run("install", "git-hook")
    assert (shop.root / HOOK).exists() and is_guarded(side)
    assert commit(shop, {"tests/test_cart.py": CHEAT}).returncode == 0


def test_a_missing_boundtui_stops_commits_only_in_a_session(shop):
    shop.run("install", "git-hook")
    shop.write({HOOK: shop.read(HOOK).replace(sys.executable, "/gone/python")})
    assert commit(shop, {"uv.lock": "2"}).returncode == 0
    done = commit(shop.seal(), {"shop/cart.py": FIX})
    assert done.returncode == 1 and "boundtui install git-hook" in done.stderr
    shop.run("install", "git-hook")
    assert commit(shop, {}).returncode == 0
