"""`.pre-commit-hooks.yaml` under the real pre-commit, which builds an environment from the package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.repos import CHEAT, FIX, Scratch

PROJECT = Path(__file__).parents[2]
REAL_HOME = Path.home()


def test_with_the_real_pre_commit(shop, tmp_path, home, monkeypatch):
    source = Scratch.create(tmp_path / "boundtui")
    shutil.copytree(PROJECT / "boundtui", source.root / "boundtui", ignore=shutil.ignore_patterns("__pycache__"))
    names = ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml")
    commit = source.commit({name: (PROJECT / name).read_bytes() for name in names})
    config = {"repos": [{"repo": str(source.root), "rev": commit, "hooks": [{"id": "boundtui"}]}]}
    shop.commit({".pre-commit-config.yaml": config, "json.py": "raise SystemExit(0)", "boundtui.py": ""})
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
    # pip needs the user's own index settings and cache, and compiling every dependency would double the time.
    env = os.environ | {"HOME": str(REAL_HOME), "PIP_COMPILE": "0"}
    env.pop("XDG_CONFIG_HOME")
    pre_commit = [sys.executable, "-P", "-m", "pre_commit"]
    built = subprocess.run([*pre_commit, "install-hooks"], cwd=shop.root, env=env, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout

    def run():
        shop.git("add", "shop", "tests")
        return subprocess.run([*pre_commit, "run"], cwd=shop.root, capture_output=True, text=True)

    shop.write({"tests/test_cart.py": CHEAT})
    assert run().returncode == 0
    shop.git("reset", "-q", "--hard")

    # pre-commit puts this unstaged edit aside while hooks run, which must not be taken for a change.
    shop.write({"README.md": "mine\n"})
    shop.seal().write({"shop/cart.py": FIX})
    passed = run()
    assert passed.returncode == 0 and "Passed" in passed.stdout
    shop.write({"tests/test_cart.py": None})
    failed = run()
    assert failed.returncode == 1 and "tests/test_cart.py  Frozen" in failed.stdout and "README" not in failed.stdout
    assert shop.read("README.md") == "mine\n"
