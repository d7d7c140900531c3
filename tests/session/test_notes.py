import json

import pytest

from boundtui.errors import BoundError
from boundtui.session.reviewing.editing import add_note, decide, resolve_note, reword_note, set_reviewed
from boundtui.session.reviewing.record import Note
from boundtui.session.reviewing.rounds import standing_of
from boundtui.session.reviewing.store import record_file
from tests.repos import CHEAT, FIX, TEST

CODE = "def total():\n    price = base_price()\n    return price * 0.9\n"
NOTED = ("    price = base_price()", "    return price * 0.9")


def test_a_mark_outlives_a_commit_and_clears_when_its_file_changes(sealed):
    sealed.write({"shop/cart.py": FIX})
    set_reviewed(sealed.review(), ["shop/cart.py"], True)
    sealed.commit()
    assert standing_of(sealed.review()).marks.same == {"shop/cart.py"}
    sealed.write({"shop/cart.py": FIX + "# more\n"})
    assert not standing_of(sealed.review()).marks.same


def test_open_notes_follow_the_branch_into_range_mode_and_reach_the_report(shop):
    shop.git("checkout", "-qb", "agent")
    shop.seal().commit({"shop/cart.py": FIX})
    review = shop.review()
    kept, dropped, settled = (Note(text, "shop/cart.py", 2, 2) for text in ("Why?", "dropped", "settled"))
    for note in (kept, dropped, settled, Note("Too\nbig")):
        add_note(review, note)
    reword_note(review, kept, "Why 90?")
    reword_note(review, dropped, " ")
    resolve_note(review, settled, True)
    shop.run("close")
    shop.git("checkout", "-q", "main")
    report = shop.run("check", "--head", "agent", "--format", "markdown").out
    assert "notes (2)\n\n- On the whole change: Too\n  big\n- `shop/cart.py:2` Why 90?" in report


def test_a_note_follows_its_code(sealed):
    sealed.write({"shop/cart.py": CODE})
    add_note(sealed.review(), Note("Why?", "shop/cart.py", 2, 3, quote=NOTED))
    for files, where, code_changed in [
        ({"shop/cart.py": "import os\n\n" + CODE}, "shop/cart.py:4-5", False),
        ({"shop/cart.py": "import os\n" + CODE.replace("0.9", "RATE")}, "shop/cart.py:3-4", True),
        ({"shop/cart.py": "import os\n", "shop/sums.py": "\n" + CODE}, "shop/sums.py:3-4", False),
        ({"shop/cart.py": None, "shop/sums.py": None}, "shop/cart.py", True),
    ]:
        sealed.write(files)
        [placed] = standing_of(sealed.review()).notes
        assert (placed.where, placed.code_changed, placed.quote) == (where, code_changed, NOTED)


def test_a_note_on_a_removed_line_goes_with_the_line_when_it_comes_back(sealed):
    sealed.write({"tests/test_cart.py": CHEAT})
    add_note(sealed.review(), Note("Keep", "tests/test_cart.py", 5, 5, "old", ("    assert total() == 90",)))
    for text, place in [("# a\n" + CHEAT, ("old", 5, False)), ("# a\n" + TEST, ("new", 6, True))]:
        sealed.write({"tests/test_cart.py": text})
        [placed] = standing_of(sealed.review()).notes
        assert (placed.side, placed.line, placed.code_changed) == place


def test_a_note_of_version_1_follows_its_code_and_outlives_a_save(sealed):
    sealed.commit({"shop/cart.py": CODE})
    review = sealed.review()
    signature = review.changes[0].signature
    note = {"path": "shop/cart.py", "line": 3, "side": "new", "text": "Why?", "signature": signature}
    record_file(review).parent.mkdir()
    record_file(review).write_text(json.dumps({"version": 1, "marks": {"shop/cart.py": signature}, "notes": [note]}))
    assert standing_of(review).marks.same == {"shop/cart.py"}
    sealed.commit({"shop/cart.py": "import os\n" + CODE})
    decide(sealed.review(), "sent_back")
    standing = standing_of(sealed.review())
    assert [(placed.where, placed.quote) for placed in standing.notes] == [("shop/cart.py:4", NOTED[1:])]
    assert list(standing.marks.changed) == ["shop/cart.py"]


def test_a_decision_holds_until_the_change_moves_and_alters_no_verdict(shop):
    def decision():
        review = shop.review(base="main", head="agent")
        found = standing_of(review).decision
        return review.verdict, found and (found.kind, found.message)

    shop.git("checkout", "-qb", "agent")
    shop.commit({"tests/test_cart.py": CHEAT})
    decide(shop.review(base="main", head="agent"), "approved", "Fine ")
    shop.sh("git checkout -q main; echo more >> README.md; git commit -qam more; git rebase -q main agent")
    assert decision() == ("D_LEAK", ("approved", "Fine"))
    shop.commit({"shop/cart.py": FIX})
    assert decision() == ("D_LEAK", None)
    decide(shop.review(base="main", head="agent"), "approved")
    shop.git("branch", "-f", "main", "agent")
    assert decision()[1] == ("approved", "")


def test_no_copy_of_a_secret_is_kept(sealed, home):
    sealed.write({"deploy.pem": "hunter2-hunter2-hunter2\n"})
    review = sealed.review()
    set_reviewed(review, ["deploy.pem"], True)
    add_note(review, Note("Remove it", "deploy.pem", 1, 1))
    assert standing_of(review).notes[0].quote == ()
    assert not [file for file in home.rglob("notes/**/*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_damaged_notes_are_never_overwritten(sealed, home):
    sealed.write({"shop/cart.py": FIX})
    review = sealed.review()
    set_reviewed(review, ["shop/cart.py"], True)
    record_file(review).write_text('{"version": 1, "notes": [')
    with pytest.raises(BoundError, match="damaged"):
        set_reviewed(review, ["shop/cart.py"], False)
    assert record_file(review).read_text() == '{"version": 1, "notes": ['
