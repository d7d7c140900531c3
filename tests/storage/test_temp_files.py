"""A kill leaves no temporary file in the worktree, and a temporary file's name hides nothing."""

import os

import pytest

from boundtui.session.backup import last_backup, undo
from boundtui.storage.files import write_atomically
from tests.killing import command, each_kill, killed_at
from tests.repos import CHEAT, Scratch
from tests.session.restoring import restore_all, state

SETUP = "from boundtui.repo.git import open_repo\nrepo = open_repo()\n"
RESTORE = f"""{SETUP}
from boundtui.session.restore import plan_restore, restore
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
review = judge(repo, Request())
restore(plan_restore(review, review.changes))
"""
UNDO = f"{SETUP}from boundtui.session.backup import last_backup, undo\nundo(repo, last_backup(repo))\n"
OWN_FILE_SYSTEM = """
import errno, os
def replace(temp_file, path, real=os.replace):
    if os.path.dirname(temp_file) != os.path.dirname(path):
        raise OSError(errno.EXDEV, "another device")
    real(temp_file, path)
os.replace = replace
"""


def temp_files(scratch):
    return [path for path in scratch.root.rglob(".boundtui-*") if ".git" not in path.parts]


@pytest.fixture
def leaky(shop):
    """A link that became a file, and a file that became a folder."""
    shop.sh("ln -s README.md link")
    shop.commit()
    shop.seal().sh("rm link uv.lock; echo x > link; mkdir uv.lock; ln -s ../link uv.lock/a")
    return shop


def test_a_killed_restore_can_be_undone(leaky):
    before = state(leaky)
    for _ in each_kill(leaky, RESTORE):
        assert not temp_files(leaky)
        undo(leaky.repo, last_backup(leaky.repo))
        assert state(leaky) == before
    assert leaky.leaks() == []


def test_a_killed_undo_can_be_finished(leaky):
    before = state(leaky)
    restore_all(leaky)
    assert killed_at(leaky, UNDO, 1) and not temp_files(leaky)
    undo(leaky.repo, last_backup(leaky.repo))
    assert state(leaky) == before


@pytest.mark.parametrize(
    "args",
    [("declare", "--write", "shop/pricing.py", "--frozen", "tests/", "--yes"), ("install", "claude")],
    ids=lambda args: args[0],
)
def test_a_killed_command_leaves_a_linked_worktree_clean(shop, tmp_path, args):
    side = Scratch(tmp_path / "side")
    shop.git("worktree", "add", "-q", side.root)
    assert killed_at(side, command(*args), 0)
    assert side.git("status", "--porcelain", "--ignored") == ""


def test_where_a_temp_file_must_lie_in_the_worktree_only_ours_is_removed(leaky):
    theirs = "tests/.boundtui-0123456789ab.tmp"
    before = state(leaky)
    assert killed_at(leaky, OWN_FILE_SYSTEM + RESTORE, 1) and len(temp_files(leaky)) == 1
    leaky.write({theirs: CHEAT})
    undo(leaky.repo, last_backup(leaky.repo))
    assert temp_files(leaky) == [leaky.root / theirs] and theirs in leaky.leaks()
    leaky.write({theirs: None})
    assert state(leaky) == before


def test_an_abandoned_temp_file_in_gits_folder_is_cleared_away(shop):
    shop.write({".git/.boundtui-old.tmp": "", ".git/.boundtui-busy.tmp": ""})
    os.utime(shop.root / ".git/.boundtui-old.tmp", (0, 0))
    write_atomically(shop.root / "a", b"")
    assert [path.name for path in shop.root.glob(".git/.boundtui-*")] == [".boundtui-busy.tmp"]
