import json

import pytest

from boundtui.errors import BoundError
from boundtui.session.notes import load_notes, set_note, set_reviewed
from tests.repos import FIX


def test_a_mark_outlives_a_commit_and_clears_when_its_file_changes(sealed):
    def marked():
        review = sealed.review()
        return load_notes(review).is_reviewed(review.changes[0])

    sealed.write({"shop/cart.py": FIX})
    review = sealed.review()
    set_reviewed(review, review.changes[0], True)
    sealed.commit()
    assert marked()
    sealed.write({"shop/cart.py": FIX + "# more\n"})
    assert not marked()


def test_notes_follow_the_branch_into_range_mode_and_reach_the_report(shop):
    shop.git("checkout", "-qb", "agent")
    shop.seal().commit({"shop/cart.py": FIX})
    review = shop.review()
    set_note(review, review.changes[0], 2, "new", "Why 90?")
    set_note(review, review.changes[0], 1, "new", "dropped")
    set_note(review, review.changes[0], 1, "new", "")
    shop.run("close")
    shop.git("checkout", "-q", "main")
    assert "notes (1)\n\n- `shop/cart.py:2` Why 90?" in shop.run("check", "--head", "agent", "--format", "markdown").out


def test_damaged_notes_are_never_overwritten(sealed, home):
    sealed.write({"shop/cart.py": FIX})
    review = sealed.review()
    set_reviewed(review, review.changes[0], True)
    file = next(home.rglob("notes/*.json"))
    file.write_text('{"version": 1, "notes": [')
    with pytest.raises(BoundError, match="damaged"):
        set_reviewed(review, review.changes[0], False)
    assert file.read_text() == '{"version": 1, "notes": ['


def test_the_file_has_the_keys_of_version_1(sealed, home):
    sealed.write({"shop/cart.py": FIX})
    review = sealed.review()
    set_reviewed(review, review.changes[0], True)
    set_note(review, "README.md", 1, "new", "Unchanged")
    assert json.loads(next(home.rglob("notes/*.json")).read_text()) == {
        "version": 1,
        "marks": {"shop/cart.py": review.changes[0].signature},
        "notes": [{"path": "README.md", "line": 1, "side": "new", "text": "Unchanged", "signature": ""}],
    }
