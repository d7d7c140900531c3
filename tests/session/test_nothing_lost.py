"""Restore, undo and the in-bounds branch where files and folders clash, or the disk is full."""

import errno
import os

import pytest

from boundtui.errors import BoundError
from boundtui.session.backup import last_backup, undo
from boundtui.session.in_bounds import in_bounds_branch
from boundtui.session.restore import plan_restore, restore
from tests.repos import CHEAT, FIX
from tests.session.restoring import T, plan_all, restore_all, state

STAGE_BELOW = "git rm -q uv.lock; mkdir uv.lock; echo mine > uv.lock/k; git add uv.lock/k; rm -r uv.lock"
STAGE_ABOVE = "git rm -qr tests; echo mine > tests; git add tests; rm tests"


def plan_one(scratch, path):
    review = scratch.review()
    return plan_restore(review, [change for change in review.changes if change.path == path])


@pytest.mark.parametrize(
    ("script", "path", "staged"), [(STAGE_BELOW, "uv.lock", "uv.lock/k"), (STAGE_ABOVE, T, "tests")]
)
def test_a_staged_entry_in_the_way_is_kept_unless_it_is_restored_too(sealed, script, path, staged):
    sealed.sh(script)
    before = state(sealed)
    plan = plan_one(sealed, path)
    assert (plan.steps, plan.refused) == ({}, {path: f"{staged} is staged, and in the way"})
    assert not restore_all(sealed).refused and sealed.leaks() == []
    undo(sealed.repo, last_backup(sealed.repo))
    assert state(sealed) == before


def test_an_entry_staged_since_the_preview_is_kept(sealed):
    sealed.git("rm", "-q", "uv.lock")
    plan = plan_all(sealed)
    sealed.sh(STAGE_BELOW.partition(";")[2])
    with pytest.raises(BoundError, match=r"uv.lock/k is staged"):
        restore(plan)
    assert sealed.git("show", ":uv.lock/k") == "mine"


def test_undo_keeps_an_entry_staged_since_the_restore(sealed):
    sealed.sh("echo leak > a; git add a")
    restore_all(sealed)
    sealed.sh("mkdir a; echo mine > a/k; git add a; rm -r a")
    with pytest.raises(BoundError, match="a/k changed since"):
        undo(sealed.repo, last_backup(sealed.repo))
    assert sealed.git("show", ":a/k") == "mine"


def test_the_new_end_of_a_rename_stays_if_the_old_end_cannot_come_back(sealed):
    sealed.sh("mv shop/cart.py cart.py; mkdir shop/cart.py; echo x > shop/cart.py/x.log")
    plan = plan_one(sealed, "cart.py")
    assert not plan.steps and "renamed from shop/cart.py" in plan.refused["cart.py"]


def test_the_branch_never_drops_a_leaked_file_to_make_room(shop):
    shop.commit({"notes": "kept\n"})
    shop.seal(write=["shop/cart.py", "**/new.py"]).write({"notes": None, "notes/new.py": "1", "shop/cart.py": FIX})
    assert shop.leaks() == ["notes"]
    assert shop.git("diff", "--name-only", "HEAD", in_bounds_branch(shop.review())) == "shop/cart.py"


def fill_disk(monkeypatch, is_full):
    def fsync(descriptor):
        if is_full():
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_full_disk_names_the_file_and_undo_needs_no_room(sealed, monkeypatch):
    sealed.write({T: CHEAT})
    before = state(sealed)
    plan = plan_all(sealed)
    fill_disk(monkeypatch, lambda: last_backup(sealed.repo))
    with pytest.raises(BoundError, match=f"at {T}: No space left on device. The backup is whole. Free some"):
        restore(plan)
    undo(sealed.repo, last_backup(sealed.repo))
    assert state(sealed) == before


def test_a_backup_that_does_not_fit_is_withdrawn(sealed, home, monkeypatch):
    sealed.write({T: CHEAT})
    plan = plan_all(sealed)
    fill_disk(monkeypatch, iter([False, True]).__next__)
    with pytest.raises(BoundError, match=r"Nothing was restored.*No space left on device. Free some"):
        restore(plan)
    assert sealed.read(T) == CHEAT and not list(home.glob("state/**/backups/*"))


def test_a_person_can_read_the_record(sealed):
    names = ["café.py", os.fsdecode(b"\xff.py")]
    sealed.write(dict.fromkeys(names, "leak"))
    made = restore(plan_all(sealed))
    assert '    "café.py": {' in (made.folder / "backup.json").read_text(encoding="utf-8").splitlines()
    assert last_backup(sealed.repo).paths == names
