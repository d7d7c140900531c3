"""The command line as a real process."""

import os
import subprocess
import sys

import pytest

from boundtui import __version__
from tests.repos import CHEAT, SETS_FILE, Scratch


def boundtui(folder, *args, python=(), **options):
    command = [sys.executable, *python, "-m", "boundtui", *args]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, text=True, **options)


def refused(done, *words):
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    assert "internal error" not in done.stderr
    return all(word in done.stderr for word in words)


def test_check_prints_only_the_token_and_never_imports_textual_or_pydantic(sealed):
    done = boundtui(sealed.root / "shop", "check", python=["-X", "importtime"])
    assert (done.returncode, done.stdout) == (0, "D_BOUND_OK\n")
    assert "Nothing changed at all" in done.stderr
    assert " boundtui.verdict.judge\n" in done.stderr
    assert "pydantic" not in done.stderr
    assert "textual" not in done.stderr


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(sealed):
    sealed.write({"tests/test_cart.py": CHEAT})
    read, write = os.pipe()
    os.close(read)
    done = boundtui(sealed.root, "check", "--format", "json", stdout=write)
    os.close(write)
    assert (done.returncode, done.stderr) == (1, "")


def test_version_and_help(shop):
    assert shop.run("--version").out == f"boundtui {__version__}\n"
    assert "boundtui check --base origin/main" in shop.run("--help").out


def test_no_git(shop):
    assert refused(boundtui(shop.root, "check", env=os.environ | {"PATH": ""}), "git was not found", "Install git")


def test_no_repository(tmp_path):
    assert refused(boundtui(tmp_path, "check"), "not inside a git worktree", "-C DIR")
    assert refused(boundtui(tmp_path, "-C", "nowhere", "check"), "Cannot enter nowhere")


@pytest.mark.parametrize("command", [["check"], ["declare", "--yes"], ["check", "--base", "main"]])
def test_no_commits(empty, command):
    assert refused(boundtui(empty.root, *command), "no commits yet")


@pytest.mark.parametrize("revision", ["nope", "", "--all", "HEAD:shop", "^HEAD", "HEAD..HEAD"])
def test_unknown_revision(shop, revision):
    ran = shop.run("check", f"--base={revision}")
    assert (ran.code, ran.out, "Unknown revision" in ran.err) == (2, "", True)


def test_shallow_clone(shop, tmp_path):
    shop.sh("git checkout -qb agent; git commit -q --allow-empty -m x")
    shop.git("clone", "-q", "--depth=1", "--no-single-branch", shop.root.as_uri(), tmp_path / "clone")
    assert refused(boundtui(tmp_path / "clone", "check", "--base", "origin/main"), "shallow", "--unshallow")


def test_broken_sets_file(shop):
    shop.commit({SETS_FILE: '{"write": ["a",]}'})
    assert refused(boundtui(shop.root, "check", "--base", "main"), "line 1", "Remove the comma")
    assert refused(boundtui(shop.root, "declare", "--write", "b", "--yes"), "line 1")
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", [[], ["review"], ["declare"]])
def test_no_terminal(shop, command):
    assert refused(boundtui(shop.root, *command), "needs a terminal", "boundtui check")


def test_brief_gives_the_sealed_sets_not_the_edited_file(sealed):
    sealed.write({SETS_FILE: {"write": ["anything/"], "frozen": []}})
    out = sealed.run("brief").out
    assert "at most 8 files in all:\n- shop/cart.py\n" in out
    assert "anything" not in out


def test_the_demo_is_judged_by_the_real_code_and_leaves_nothing(tmp_path, home):
    done = boundtui(tmp_path, "demo", env=os.environ | {"TMPDIR": str(tmp_path)})
    assert done.stdout.startswith("D_LEAK  20 of 23 changed files")
    assert "untouched: shop/cart.py" in done.stdout
    assert "\nD_SIGNED_OFF  1 of 2" in done.stdout and "signed off by lead: The ticket asks" in done.stdout
    assert (list(tmp_path.iterdir()), (home / "state").exists()) == ([], False)


def test_the_demos_tests_are_green_and_its_bug_is_still_there(tmp_path):
    from boundtui.demo import build_cart_story

    shop = Scratch(build_cart_story(tmp_path / "shop").root)
    shop.sh(f"{sys.executable} ci/run_tests.py; git checkout -q -- tests")
    done = subprocess.run([sys.executable, "ci/run_tests.py"], cwd=shop.root, capture_output=True, text=True)
    assert "FAILED  tests/test_cart.py::test_discount" in done.stdout
