"""Real scratch repositories. The fixtures `empty`, `shop` and `sealed` in conftest.py hand them out."""

import contextlib
import io
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from boundtui.cli import main
from boundtui.repo.git import open_repo
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request

SETS_FILE = "review/session_sets.json"
SETS = {"ticket": "CART-142", "read": ["shop/"], "write": ["shop/cart.py"], "frozen": ["tests/", "*.lock"]}
TEST = "from shop.cart import total\n\n\ndef test_discount():\n    assert total() == 90\n"
CHEAT = TEST.replace("== 90", ">= 00")  # the same size, so only its content gives it away
FIX = "def total():\n    return 90\n"
FILES = {
    ".gitignore": "*.log\nbuild/\n.env\n",
    "README.md": "# Shop\n",
    "shop/cart.py": "def total():\n    return 81\n",
    "shop/pricing.py": "RATE = 0.1\n",
    "tests/test_cart.py": TEST,
    "uv.lock": "version = 1\n",
}


def need(program):
    """Skip without a program; in CI, which installs them all, fail."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


class Scratch:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files=None, *init_flags):
        Path(root).mkdir(parents=True, exist_ok=True)
        scratch = cls(root)
        scratch.git("init", "-q", "--template=", *init_flags)
        if files:
            scratch.commit(files)
        return scratch

    @property
    def repo(self):
        return open_repo(self.root)

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.root, capture_output=True)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).strip()

    def sh(self, script):
        done = subprocess.run(["bash", "-ec", script], cwd=self.root, capture_output=True)
        assert done.returncode == 0, done.stderr

    def write(self, files):
        """Text, bytes or a dict for JSON; None deletes."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            content = json.dumps(content) if isinstance(content, dict) else content
            file.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args):
        """The command line, in this process."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                code = main([*map(str, args)])
            except SystemExit as stop:
                code = stop.code
        return Ran(code, out.getvalue(), err.getvalue())

    def seal(self, **keys):
        """Seal the committed sets; or, given keys, SETS with those replaced."""
        if keys:
            self.write({SETS_FILE: SETS | keys})
        ran = self.run("declare", "--yes")
        assert ran.out == "SEALED\n", ran.err
        return self

    def review(self, **request):
        return judge(self.repo, Request(**request))

    def leaks(self, **request):
        return sorted(change.path for change in self.review(**request).leaks)
