import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundtui.line_diff import edits
from boundtui.session.reviewing.editing import add_note, set_reviewed
from boundtui.session.reviewing.interdiff import carried_over
from boundtui.session.reviewing.record import Note
from boundtui.session.reviewing.rounds import sides_since, standing_of
from boundtui.session.reviewing.store import record_file
from boundtui.verdict.findings import with_findings
from tests.repos import CHEAT, TEST

LONG = "".join(f"line_{number} = {number}\n" for number in range(30))
NEW_TEST = "def test_coupon():\n    assert coupon() == 1\n"


def difference(old, new):
    old, new = old.decode().splitlines(), new.decode().splitlines()
    lines = []
    for edit in edits(old, new):
        lines += [f"-{line}" for line in old[edit.old_start : edit.old_end]]
        lines += [f"+{line}" for line in new[edit.new_start : edit.new_end]]
    return lines


def shown(*versions):
    """Each version is a word, with a line to a letter."""
    files = ["".join(f"{letter}\n" for letter in version).encode() for version in versions]
    return "".join(difference(carried_over(*files), files[-1]))


@pytest.mark.parametrize(
    ("old_base", "reviewed", "new_base", "now", "new_work"),
    [
        ("abc", "aXc", "abc", "aXcY", "+Y"),
        ("abcd", "aXcd", "abcdB", "aXcdB", ""),
        ("abcd", "aXcd", "abc", "YaXc", "+Y"),
        ("ab", "aXb", "aBb", "aBXb", ""),  # both added at one place, in either order or mixed
        ("ab", "aXb", "aBb", "aXBb", ""),
        ("ab", "aXYb", "aBCb", "aXBYCZb", "+Z"),
        ("abc", "aXc", "aBc", "aBc", "-X"),  # a conflict, settled for the base
        ("abc", "aXc", "aBc", "aXc", "-B"),  # and for the author
        ("abcde", "aXcYe", "aXcde", "aXcYe", ""),  # a part was merged
        ("abcd", "acd", "abcdB", "abcdB", "+b"),  # a removal was taken back
    ],
)
def test_only_the_authors_new_work_is_shown(old_base, reviewed, new_base, now, new_work):
    assert shown(old_base, reviewed, new_base, now) == new_work


@given(st.lists(st.sets(st.sampled_from(["old", "gone", "reviewed", "base", "new"]), min_size=1), max_size=12))
def test_a_new_line_is_always_shown_and_a_line_of_the_base_never(slots):
    letters = {"old": 0x100, "gone": 0x200, "reviewed": 0x300, "base": 0x400, "new": 0x500}

    def version(*kinds):
        return "".join(chr(letters[kind] + at) for at, slot in enumerate(slots) for kind in kinds if kind in slot)

    seen = shown(
        version("old", "gone"),
        version("old", "gone", "reviewed"),
        version("old", "base"),
        version("old", "base", "new", "reviewed"),
    )
    assert seen == "".join(f"+{letter}" for letter in version("new"))


@pytest.mark.parametrize("catch_up", ["git rebase -q main", "git merge -q --no-edit main"])
def test_a_round_outlives_a_new_base_an_amend_and_gc(shop, catch_up):
    def review():
        return with_findings(shop.review(base="main", head="agent"))

    shop.commit({"shop/cart.py": LONG, "shop/pricing.py": LONG})
    shop.git("checkout", "-qb", "agent")
    first = LONG.replace("= 3\n", "= 'three'\n")
    shop.commit(
        {"shop/cart.py": first, "shop/pricing.py": first, "tests/test_cart.py": CHEAT, "tests/test_new.py": NEW_TEST}
    )
    set_reviewed(review(), [change.path for change in review().changes], True)
    add_note(review(), Note("Good", "tests/test_new.py", 2, 2, quote=("    assert coupon() == 1",)))
    add_note(review(), Note("Why?", "shop/cart.py", 4, 4))
    shop.sh("git checkout -q main; sed -i.bak 's/= 20/= -20/' shop/*.py; git commit -qam base; rm shop/*.bak")
    shop.sh(f"git checkout -q agent; {catch_up}")
    standing = standing_of(review())
    assert (standing.round, len(standing.marks.same), standing.news) == (1, 4, ())

    cart = shop.read("shop/cart.py") + "last = 1\n"
    shop.write({"shop/cart.py": cart, "tests/test_cart.py": TEST, "tests/test_new.py": None})
    shop.sh("git reset -q --soft main; git commit -qam again")
    shop.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    standing = standing_of(review())
    assert (standing.round, standing.marks.same) == (2, {"shop/pricing.py"})
    assert standing.news == (
        "2 leaks gone",
        "1 finding gone",
        "1 file changed",
        "1 new test withdrawn",
        "1 file withdrawn",
        "1 of 2 notes untouched",
    )
    since = {**standing.marks.changed, **standing.marks.withdrawn}
    assert {path: difference(*sides_since(review(), path, seen)) for path, seen in since.items()} == {
        "shop/cart.py": ["+last = 1"],
        "tests/test_cart.py": ["-    assert total() >= 00", "+    assert total() == 90"],
        "tests/test_new.py": ["-def test_coupon():", "-    assert coupon() == 1"],
    }
    set_reviewed(review(), since, True)
    standing = standing_of(review())
    assert (standing.round, standing.has_files_to_read, standing.since.size) == (2, False, 3)


def test_the_copies_of_a_forgotten_review_are_dropped_and_its_marks_stay(shop):
    shop.git("checkout", "-qb", "old")
    shop.commit({"shop/cart.py": LONG})
    old = shop.review(base="main")
    set_reviewed(old, ["shop/cart.py"], True)
    copies = record_file(old).with_suffix(".files")
    for name, are_kept in (("soon", True), ("much-later", False)):
        shop.git("checkout", "-qb", name)
        set_reviewed(shop.review(base="main"), ["shop/cart.py"], True)
        assert copies.exists() == are_kept
        os.utime(record_file(old), (0, 0))
    assert standing_of(old).marks.same == {"shop/cart.py"}
