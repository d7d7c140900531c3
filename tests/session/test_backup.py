import errno
import itertools
import json

import pytest

from boundtui.errors import BoundError
from boundtui.session import backup
from boundtui.session.backup import last_backup, undo
from boundtui.session.restore import restore
from boundtui.storage.lock import worktree_lock
from tests.repos import CHEAT, TEST
from tests.session.restoring import MESS, T, plan_all, restore_all, state

WRITES = [
    (backup, "write_state"),
    (backup.BACKUP_FORMAT, "save"),
    (backup, "stage"),
    (backup, "remove_file"),
    (backup, "put_file"),
]


def assert_undo_is_refused(scratch, why):
    before = state(scratch)
    with pytest.raises(BoundError, match=why):
        undo(scratch.repo, last_backup(scratch.repo))
    assert state(scratch) == before


def test_a_kill_at_any_step_loses_nothing(sealed, monkeypatch):
    sealed.sh(MESS)
    before = state(sealed)
    for allowed in itertools.count():
        steps = itertools.count()
        with monkeypatch.context() as patch:
            for owner, name in WRITES:

                def step(*args, real=getattr(owner, name), steps=steps, allowed=allowed):  # noqa: B008
                    if next(steps) == allowed:
                        raise KeyboardInterrupt
                    return real(*args)

                patch.setattr(owner, name, step)
            try:
                restore_all(sealed)
                break
            except KeyboardInterrupt:
                pass
        if cut_short := last_backup(sealed.repo):
            undo(sealed.repo, cut_short)
        assert state(sealed) == before
    assert allowed > 10


def test_undo_never_overwrites_newer_work(sealed):
    sealed.write({T: CHEAT})
    restore_all(sealed)
    sealed.write({T: "mine, since"})
    with pytest.raises(BoundError, match="changed since the restore"):
        undo(sealed.repo, last_backup(sealed.repo))
    assert sealed.read(T) == "mine, since"


def test_undo_never_overwrites_what_was_staged_since(sealed):
    sealed.sh(f"echo leak >> {T}; git add {T}")
    restore_all(sealed)
    sealed.sh(f"echo mine >> {T}; git add {T}; git show HEAD:{T} > {T}")
    assert_undo_is_refused(sealed, f"{T} changed since the restore")


def test_undo_leaves_an_index_entry_that_the_restore_did_not_touch(sealed):
    sealed.write({T: CHEAT})
    restore_all(sealed)
    sealed.sh(f"echo mine >> {T}; git add {T}; git show HEAD:{T} > {T}")
    undo(sealed.repo, last_backup(sealed.repo))
    assert sealed.read(T) == CHEAT and sealed.git("show", f":{T}").endswith("mine")


@pytest.mark.parametrize("in_the_way", ["new", "new/a.py/mine"])
def test_undo_removes_nothing_that_stands_in_its_way(sealed, in_the_way):
    sealed.write({"new/a.py": "leak"})
    restore_all(sealed)
    sealed.write({in_the_way: "mine"})
    assert_undo_is_refused(sealed, "new/a.py changed since the restore")


@pytest.mark.parametrize("version", [f":{T}", None], ids=["staged", "on disk"])
def test_a_damaged_copy_stops_the_undo_before_it_starts(sealed, version):
    sealed.sh(MESS)
    blob = sealed.git("rev-parse", version) if version else sealed.git("hash-object", T)
    restore_all(sealed)
    (last_backup(sealed.repo).folder / blob).write_text("damaged")
    assert_undo_is_refused(sealed, "copy .* is damaged")


def test_a_lost_copy_stops_the_undo(sealed):
    sealed.write({T: CHEAT})
    blob = sealed.git("hash-object", T)
    restore_all(sealed)
    (last_backup(sealed.repo).folder / blob).unlink()
    assert_undo_is_refused(sealed, "copy .* is damaged")


@pytest.mark.parametrize(
    ("text", "why"), [("{", "damaged"), ('{"version": 1, "time": 0}', "damaged"), ('{"version": 2}', "newer")]
)
def test_a_record_that_cannot_be_read_is_left_as_it_is(sealed, text, why):
    sealed.write({T: CHEAT})
    restore_all(sealed)
    record = last_backup(sealed.repo).folder / "backup.json"
    record.write_text(text)
    assert_undo_is_refused(sealed, why)
    assert record.read_text() == text


def test_the_record_has_the_keys_of_version_1(sealed):
    sealed.sh(f"echo leak >> {T}; chmod 640 {T}; git add {T}")
    leaked, original = sealed.git("rev-parse", f":{T}", f"HEAD:{T}").split()
    made = restore(plan_all(sealed))
    saved = {
        "file": leaked,
        "permissions": 0o640,
        "file_put": original,
        "staged": ["100644", leaked],
        "staged_put": ["100644", original],
    }
    record = json.loads((made.folder / "backup.json").read_text())
    assert record == {"version": 1, "time": made.time, "saved": {T: saved}}


def test_restores_are_undone_newest_first(sealed):
    for text in ("first", "second"):
        sealed.write({f"{text}.py": text})
        restore_all(sealed)
    for text in ("second", "first"):
        assert not (sealed.root / "first.py").exists()
        undo(sealed.repo, last_backup(sealed.repo))
        assert sealed.read(f"{text}.py") == text


def test_an_edit_made_during_the_backup_stops_the_restore(sealed, monkeypatch):
    def write_while_the_agent_edits(file, data, write=backup.write_state):
        write(file, data)
        sealed.write({T: "newer"})

    sealed.write({T: CHEAT})
    monkeypatch.setattr(backup, "write_state", write_while_the_agent_edits)
    with pytest.raises(BoundError, match=f"{T} changed just now"):
        restore_all(sealed)
    assert (sealed.read(T), last_backup(sealed.repo)) == ("newer", None)


def test_a_restore_that_fails_part_way_can_be_undone(sealed, monkeypatch):
    def full_disk(root, path, data, permissions):
        raise OSError(errno.ENOSPC, "No space left", path)

    sealed.sh(MESS)
    before = state(sealed)
    with monkeypatch.context() as patch, pytest.raises(BoundError, match=r"Stopped part-way, at .*: No space left"):
        patch.setattr(backup, "put_file", full_disk)
        restore_all(sealed)
    assert state(sealed) != before
    undo(sealed.repo, last_backup(sealed.repo))
    assert state(sealed) == before


def test_one_restore_or_undo_runs_at_a_time(sealed):
    sealed.write({T: CHEAT})
    restore_all(sealed)
    sealed.write({"a.py": "leak"})
    with worktree_lock(sealed.root, "restore", "restoring"):
        with pytest.raises(BoundError, match="Another boundtui is restoring"):
            restore_all(sealed)
        assert_undo_is_refused(sealed, "Another boundtui is restoring")
    assert (sealed.read("a.py"), sealed.read(T)) == ("leak", TEST)
