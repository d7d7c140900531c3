import json

import pytest

from boundtui.storage.locations import worktree_folder
from tests.repos import CHEAT


def test_the_record_has_the_keys_of_version_1(sealed):
    sealed.write({"a.py": CHEAT})
    blob = sealed.git("hash-object", "a.py")
    sealed.run("close")
    record = json.loads((worktree_folder(sealed.root) / "closed.json").read_text())
    assert isinstance(record.pop("time"), float)
    leaks = {"a.py": {"before": None, "after": ["100644", blob]}}
    assert record == {"version": 1, "ticket": "CART-142", "verdict": "D_LEAK", "leaks": leaks}


@pytest.mark.parametrize(("text", "why"), [('{"version": 1, "leaks": [', "damaged"), ('{"version": 2}', "newer")])
def test_a_record_that_cannot_be_read_is_never_overwritten(sealed, text, why):
    record = worktree_folder(sealed.root) / "closed.json"
    record.write_text(text)
    for command in (["close"], ["declare", "--yes"]):
        ran = sealed.run(*command)
        assert (ran.code, why in ran.err, record.read_text()) == (2, True, text)
    record.unlink()
    assert sealed.run("close").out == "D_BOUND_OK\n"
