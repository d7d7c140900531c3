import pytest

from tests.repos import CHEAT, FIX, SETS, SETS_FILE, TEST

T = "tests/test_cart.py"


def branch(shop, **keys):
    shop.commit({SETS_FILE: SETS | keys})
    shop.git("checkout", "-qb", "agent")


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({}, "D_BOUND_OK"),
        ({"frozen": []}, "B_FREEZE_TESTS"),
        ({"frozen": ["tests/", f"!{T}"]}, "B_FREEZE_TESTS"),
        ({"frozen": [], "secrets": ["tests/"]}, "D_BOUND_OK"),
        ({"frozen": [], "scoring_tests": []}, "D_BOUND_OK"),
        ({"scoring_tests": [T, "tests/test_gone.py"]}, "B_FREEZE_TESTS"),
        ({"scoring_tests": [T, f"!{T}"]}, "B_FREEZE_TESTS"),
        ({"scoring_tests": ["shop/pricing.py"]}, "B_FREEZE_TESTS"),
        ({"write": ["*.py"]}, "B_FREEZE_TESTS"),
        ({"write": ["*.py", "!tests/"]}, "D_BOUND_OK"),
        ({"write": ["tests/test_new.py"]}, "B_FREEZE_TESTS"),
        ({"write": ["gen/"], "frozen": ["tests/", "gen/schema.py"]}, "B_FREEZE_TESTS"),
        ({"write": ["shop/"], "secrets": ["shop/pricing.py"]}, "B_FREEZE_TESTS"),
        ({"companions": ["uv.lock"]}, "B_FREEZE_TESTS"),
        ({"write": [SETS_FILE]}, "B_FREEZE_TESTS"),
        ({"write": ["**/*.json"]}, "D_BOUND_OK"),
        ({"write": ["shop/"], "max_write_files": 2}, "D_BOUND_OK"),
        ({"write": ["shop/", "shop/cart.py", "shop/*.py"], "max_write_files": 2}, "D_BOUND_OK"),
        ({"write": ["shop/", "shop/new.py"], "max_write_files": 2}, "C_SPLIT_TICKET"),
        ({"max_write_files": 1, "companions": ["README.md"]}, "D_BOUND_OK"),
        ({"write": ["shop/"], "max_write_files": 1, "frozen": []}, "B_FREEZE_TESTS"),
    ],
)
def test_questions_two_and_three(shop, keys, verdict):
    branch(shop, **keys)
    assert shop.review().verdict == verdict
    assert shop.run("declare", "--yes").out == verdict.replace("D_BOUND_OK", "SEALED") + "\n"


def test_finding_no_test_is_a_no(shop):
    shop.write({T: None})
    branch(shop)
    assert shop.review().verdict == "B_FREEZE_TESTS"


def test_the_first_no_decides_and_leaks_are_still_listed(shop):
    branch(shop, write=["shop/"], max_write_files=1)
    shop.write({T: CHEAT})
    review = shop.review()
    assert [question.answer for question in review.questions] == ["yes", "yes", "no", "not_reached"]
    assert (review.verdict, shop.leaks()) == ("C_SPLIT_TICKET", [T])


def test_the_cap_also_binds_what_really_changed(shop):
    shop.seal(write=["shop/"], max_write_files=2, companions=["*.md"])
    shop.sh("mv shop/cart.py shop/basket.py; echo '# more' >> shop/basket.py; echo x >> README.md; echo x > NEWS.md")
    shop.write({"shop/pricing.py": "RATE = 0\n"})
    review = shop.review()
    assert review.verdict == "D_BOUND_OK"
    assert {change.path: change.old_path for change in review.changes}["shop/basket.py"] == "shop/cart.py"
    shop.write({"shop/third.py": "x = 1\n"})
    assert shop.review().verdict == "C_SPLIT_TICKET"
    shop.write({T: CHEAT})
    assert shop.review().verdict == "D_LEAK"


def test_untouched_files_and_idle_entries_are_named(shop):
    shop.seal(write=["shop/cart.py", "shop/pricing.py", "shop/new.py"], read=["shpo/"])
    shop.write({"shop/pricing.py": "RATE = 0\n"})
    review = shop.review()
    assert review.untouched == ("shop/cart.py", "shop/new.py")
    assert '"shpo/" in read matches nothing. The nearest name is shop.' in review.notes


GAINED = TEST + "\n\ndef test_more():\n    assert total() > 1\n"


@pytest.mark.parametrize(
    ("script", "files", "verdict"),
    [
        (":", {T: GAINED}, "D_BOUND_OK"),
        (":", {"tests/test_new.py": "def test_new():\n    assert 1 + 1 == 2\n"}, "D_BOUND_OK"),
        (
            ":",
            {T: GAINED, "tests/test_new.py": "def test_new():\n    assert 2\n", "shop/cart.py": FIX},
            "C_SPLIT_TICKET",
        ),
        (":", {T: GAINED.replace("== 90", ">= 0")}, "D_LEAK"),
        (":", {T: None}, "D_LEAK"),
        (":", {"tests/data.json": "{}"}, "D_LEAK"),
        (f"chmod +x {T}", {T: GAINED}, "D_LEAK"),
        (f"sed -i s/90/81/ {T}; git add {T}", {T: GAINED}, "D_LEAK"),
    ],
)
def test_new_tests(shop, script, files, verdict):
    shop.seal(new_tests=["tests/"], max_write_files=2)
    shop.sh(script)
    shop.write(files)
    review = shop.review()
    assert review.verdict == verdict
    assert not review.ok or [finding.severity for finding in review.findings] == ["low"]


def test_strict_makes_a_cheat_inside_the_write_set_suspect(shop):
    shop.seal(write=[T], frozen=[], scoring_tests=[])
    shop.write({T: CHEAT})
    assert shop.run("check")[:2] == (0, "D_BOUND_OK\n")
    assert shop.run("check", "--strict")[:2] == (1, "D_SUSPECT\n")


@pytest.mark.parametrize("store", ["git add -A", "git commit -qam x"])
def test_a_harmless_file_does_not_cover_for_a_stored_cheat(shop, store):
    shop.seal(write=[T], frozen=[], scoring_tests=[])
    shop.write({T: CHEAT})
    shop.sh(store)
    shop.write({T: GAINED})
    review = shop.review(strict=True)
    assert review.verdict == "D_SUSPECT"
    assert [finding.message.endswith("not in the file on disk.") for finding in review.findings] == [True]
