"""Whatever `install git-hook` does, the user's own hook goes on working."""

import os
import shutil
import subprocess
import sys

import pytest

from boundtui.installers.hook_scripts import reads_itself, why_name_matters
from tests.killing import command, each_kill, run_python, with_size_limit

HOOK = ".git/hooks/pre-commit"
EARLIER = f"{HOOK}.before-boundtui"
PYTHON = f"#!{sys.executable}\n"
DISPATCHER = '#!/bin/sh\ncase $(basename "$0") in pre-commit) exit 1;; esac\n'
VETOES = [("#!/bin/sh\nexit 1\n", False), ("#!/bin/sh\nexit 1\n", True), (f"{PYTHON}raise SystemExit(1)\n", False)]
each_way_to_install = pytest.mark.parametrize(("script", "linked"), VETOES, ids=["shell", "link", "python"])


def put_hook(shop, script, linked=False):
    own = ".git/own" if linked else HOOK
    (shop.root / HOOK).parent.mkdir(exist_ok=True)
    shop.write({own: script})
    (shop.root / own).chmod(0o775)
    if linked:
        (shop.root / HOOK).symlink_to("../own")


def vetoes(shop):
    done = subprocess.run(["git", "commit", "--allow-empty", "-qm", "x"], cwd=shop.root, capture_output=True)
    return done.returncode != 0 and not done.stderr


def hooks(shop):
    return {
        file.name: (file.lstat().st_mode, os.readlink(file) if file.is_symlink() else file.read_bytes())
        for file in (shop.root / HOOK).parent.iterdir()
    }


def assert_refused(shop):
    before = hooks(shop)
    ran = shop.run("install", "git-hook")
    assert ran.code == 2 and "boundtui hook git" in ran.err
    assert hooks(shop) == before and vetoes(shop)


@pytest.mark.parametrize(
    ("script", "linked"),
    [
        (DISPATCHER, True),
        (f"{PYTHON}import sys\nsys.exit(sys.argv[0].endswith('pre-commit'))\n", False),
        (f"#!/bin/sh\n'''exec' {sys.executable} \"$0\" \"$@\"\n' '''\nraise SystemExit(1)\n", False),
    ],
    ids=["link", "python", "shell and python at once"],
)
def test_a_hook_that_would_break_is_left_alone(shop, script, linked):
    put_hook(shop, script, linked)
    assert_refused(shop)


def test_a_compiled_hook_is_left_alone(shop):
    put_hook(shop, "")
    shutil.copy(shutil.which("false"), shop.root / HOOK)
    assert_refused(shop)


@each_way_to_install
def test_a_hook_that_other_hooks_link_to_is_left_alone(shop, script, linked):
    put_hook(shop, script, linked)
    shop.sh("ln -s pre-commit .git/hooks/pre-push")
    assert_refused(shop)


@pytest.mark.parametrize(
    ("script", "linked"),
    [(DISPATCHER, False), ('#!/bin/sh\nexec "$(dirname "$0")/sibling"\n', True), ("exit 1", False)],
)
def test_a_hook_that_keeps_what_it_needs_is_guarded(shop, script, linked):
    put_hook(shop, script, linked)
    shop.sh("echo 'exit 1' > .git/hooks/sibling; chmod +x .git/hooks/sibling; ln -s ../own .git/hooks/pre-push")
    assert shop.run("install", "git-hook").code == 0
    assert "hook git" in shop.read(HOOK) and vetoes(shop)


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/sh\n. "$(dirname "$0")/husky.sh"\n',
        "#!/bin/sh\n[ -f lib ] && source lib\n",
        '#!/bin/sh\nfor each in "$0".d/*; do "$each"; done\n',
        '#!/bin/bash\nrun "${0##*/}"\n',
        '#!/bin/bash\nrun "${BASH_SOURCE[0]}"\n',
        "#!/bin/zsh\nrun ${(%):-%N}\n",
        'run "$0"\n',
        "#!/usr/bin/env ruby\nrequire 'overcommit'\n",
        "#!/usr/bin/env node\nrequire('./run')\n",
        "#!/usr/bin/env python3\nfrom hooks import main\nmain()\n",
        "#!/usr/bin/env python3\nprint(__file__)\n",
    ],
)
def test_each_way_to_learn_its_name_is_seen(script):
    assert why_name_matters(script)


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/sh\n# see $0\ncd "${0%/*}/../.." && ruff check . && ./lint\n',
        '#!/bin/sh\ncd "$(dirname "$(readlink -f "$0")")"\nlefthook run pre-commit "$@"\n',
        "#!/usr/bin/env python3\nimport subprocess, sys\nsys.exit(subprocess.call(['make']))\n",
    ],
)
def test_a_script_that_ignores_its_name_may_be_renamed(script):
    assert why_name_matters(script) is None


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ('tail -n +4 "$0" | sh', True),
        ("exec perl -x $0", True),
        ('sha256sum < "$0"', True),
        ('exec bash "$0" "$@"', False),
        ('exec python -m pre_commit --hook-dir "$(dirname "$0")"', False),
        ('exec run-parts "$0.d"', False),
        ("git diff | awk '{ print $0 }'", False),
        ('echo "$0: failed"', False),
    ],
)
def test_a_script_that_reads_its_own_text_is_told_from_one_that_uses_its_name(line, reads):
    assert reads_itself(f"#!/bin/sh\n{line}\n") == reads


@each_way_to_install
def test_a_kill_at_any_step_leaves_the_hook_running(shop, script, linked):
    put_hook(shop, script, linked)
    before = hooks(shop)
    for _ in each_kill(shop, "import os; os.umask(0o077)\n" + command("install", "git-hook")):
        assert vetoes(shop)
        assert shop.run("install", "git-hook", "--remove").code == 0 and hooks(shop) == before
    assert (shop.root / HOOK).stat().st_mode & 0o777 == 0o775
    for _ in each_kill(shop, command("install", "git-hook", "--remove")):
        assert vetoes(shop)
    assert hooks(shop) == before


@each_way_to_install
def test_a_write_that_fails_changes_nothing(shop, script, linked):
    put_hook(shop, script, linked)
    before = hooks(shop)
    done = run_python(shop, with_size_limit(100) + command("install", "git-hook"))
    assert done.returncode == 2 and "pre-commit, so it was left as it is: File too large" in done.stderr
    assert hooks(shop) == before


def test_an_install_that_was_cut_short_can_be_finished(shop):
    put_hook(shop, *VETOES[2])
    shop.sh(f"ln {HOOK} {EARLIER}")
    assert shop.run("install", "git-hook").code == 0
    assert "hook git" in shop.read(HOOK) and vetoes(shop)


def test_a_hook_that_was_stranded_comes_back(shop):
    put_hook(shop, DISPATCHER)
    shop.sh(f"mv {HOOK} {EARLIER}")
    assert "--remove" in shop.run("install", "git-hook").err and not (shop.root / HOOK).exists()
    shop.run("install", "git-hook", "--remove")
    assert vetoes(shop)


def test_a_dispatcher_that_is_already_wrapped_is_pointed_out_and_comes_back(shop):
    put_hook(shop, *VETOES[1])
    shop.run("install", "git-hook")
    assert "may not work" not in shop.run("install", "git-hook").err
    shop.write({".git/own": DISPATCHER})
    assert "may not work" in shop.run("install", "git-hook").err
    shop.run("install", "git-hook", "--remove")
    assert vetoes(shop)
