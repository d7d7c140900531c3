"""Question 2, when a frozen path leads through a link."""

import pytest

from boundtui.errors import BoundError
from boundtui.session.repo_files import load_repo_files
from boundtui.sets import editing
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.tui.screens.declare.model.answers import answer_questions
from tests.repos import SETS, SETS_FILE, TEST

OPEN = [
    ("ln -s ../shop/cart.py tests/data.py", {}),
    ('ln -s "$PWD/shop/cart.py" tests/data.py', {}),
    ('ln -s "$PWD" ../alias; ln -s "$PWD/../alias/shop/cart.py" tests/data.py', {}),
    ("ln -s ../../repo/shop/cart.py tests/data.py", {}),
    ("ln -s shop/cart.py hop; ln -s ../hop tests/data.py", {}),
    ("ln -s ../README.md shop/hop; ln -s ../shop/hop tests/data.md", {"write": ["shop/hop"]}),
    ("ln -s qa hop; ln -s ../hop/check.py tests/data.py", {"write": ["hop"]}),
    ("ln -s ../shop/../qa/check.py tests/data.py", {"write": ["shop/"]}),
    ("ln -s ../gen/new.py tests/data.py", {"write": ["gen/", "!gen/new.py"]}),
    ("ln -s ../shop/cart.py tests/data.py", {"write": ["shop/"]}),
    ("touch shop/cafe\u0301; ln -s ../shop/cafe\u0301 tests/data", {"write": ["shop/caf\u00e9"]}),
    ("ln -s ../shop tests/data", {}),
    ("ln -s ../qa tests/data; ln -s ../shop/cart.py qa/inner", {}),
    ("ln -s ../qa tests/data", {"write": ["qa/new.py"]}),
    ("ln -s ../qa tests/data", {"write": ["*.json"]}),
    ("ln -s ../qa tests/data", {"write": ["q*/**/sub/*.json"]}),
    ("ln -s ../qa tests/data", {"companions": ["*.md"]}),
    ("ln -s ../shop/new.py tests/data.py", {"write": ["shop/new.py"]}),
    ("ln -s ../gen/new.py tests/data.py", {"write": ["gen/"]}),
    ("ln -s ../gen tests/data", {"write": ["gen/new.py"]}),
    ("ln -s ../gen.d tests/data", {"write": ["gen.d/*.py"]}),
    ("ln -s ../README.md tests/data.md", {"companions": ["*.md"]}),
    ("ln -s tests/test_cart.py test_root.py", {"frozen": ["test*"], "new_tests": ["tests/"]}),
    ("ln -s qa suite", {"write": ["qa/check.py"], "frozen": ["tests/", "suite/check.py"]}),
    ("ln -s qa suite", {"write": ["qa/check.py"], "frozen": ["tests/", "suite/*.py"]}),
    ("ln -s qa suite", {"write": ["suite", "!suite/check.py"], "frozen": ["tests/", "suite/check.py"]}),
    ("ln -s ../qa shop/golden", {"write": ["qa/new.txt"], "frozen": ["tests/", "**/golden/"]}),
    ("mkdir js; touch js/a.js; ln -s js __tests__", {"write": ["js/a.js"]}),
    ("ln -s ../shop/cart.py tests/test_b.py", {"frozen": [], "secrets": ["tests/"]}),
]
CLOSED = [
    ("ln -s ../shop/pricing.py tests/data.py", {}),
    ("ln -s ../qa tests/data", {"write": ["shop/", "/*.json"]}),
    ("ln -s ../qa tests/data", {"write": ["*.json"], "frozen": ["tests/", "qa/"]}),
    ("ln -s ../shop/pricing.py tests/data.py", {"write": ["shop/", "!shop/pricing.py"]}),
    ("ln -s ../gone.py tests/data.py", {"companions": ["*.md"]}),
    ("ln -s /nowhere/shop/cart.py tests/data.py", {}),
    ("ln -s b tests/a; ln -s a tests/b; ln -s . tests/self", {}),
    ("ln -s test_cart.py tests/test_again.py", {"new_tests": ["tests/"]}),
    ("ln -s shop/cart.py cart.py; ln -s shop current", {}),
    ("ln -s tests latest", {"new_tests": ["tests/"]}),
    ("ln -s shop/cart.py .env", {}),
    ("ln -s ../shop tests/data", {"frozen": ["tests/", "!tests/data"]}),
]


def link(shop, script, keys):
    shop.write({"qa/check.py": TEST, SETS_FILE: SETS | keys})
    shop.sh(script)
    return load_repo_files(shop.repo, SetsLocation.inside(shop.root, SETS_FILE))


@pytest.mark.parametrize(("script", "keys"), OPEN)
def test_a_link_to_something_writable_is_a_no_that_one_key_fixes(shop, script, keys):
    files = link(shop, script, keys)
    sets = validate_sets(SETS | keys)
    assert shop.run("declare", "--yes").out == "B_FREEZE_TESTS\n"
    shop.commit()
    review = shop.review(base="HEAD", head="HEAD")
    assert review.verdict == "B_FREEZE_TESTS"
    assert review.summary.startswith("A frozen link to something writable is not frozen")
    assert "any~new" not in review.summary

    survey = answer_questions(files, sets).survey
    fixed = editing.with_tests_frozen(sets, survey, files.names)
    assert answer_questions(files, fixed).answers.verdict is None
    assert fixed.frozen == sets.frozen


@pytest.mark.parametrize(("script", "keys"), CLOSED)
def test_any_other_link_is_no_reason_to_refuse(shop, script, keys):
    link(shop, script, keys)
    assert shop.seal().review().verdict == "D_BOUND_OK"
    shop.commit()
    assert shop.review(base="HEAD", head="HEAD").verdict == "D_BOUND_OK"


@pytest.mark.parametrize("target", ["..", "../.."])
def test_a_link_to_the_whole_repository_has_no_fix(shop, target):
    files = link(shop, f"ln -s {target} tests/root", {})
    sets = validate_sets(SETS)
    with pytest.raises(BoundError, match="tests/root leads to the whole repository"):
        editing.with_tests_frozen(sets, answer_questions(files, sets).survey, files.names)


def test_a_link_that_cannot_be_read_gives_no_verdict(shop):
    link(shop, "ln -s ../shop/cart.py tests/data.py", {})
    shop.commit()
    shop.sh("id=$(git rev-parse HEAD:tests/data.py); rm -f .git/objects/$(echo $id | sed 's|..|&/|')")
    with pytest.raises(BoundError, match=r"tests/data\.py"):
        shop.review(base="HEAD", head="HEAD")


def test_split_refuses_it_too(shop):
    link(shop, "ln -s ../shop/cart.py tests/data.py", {"write": ["shop/"], "max_write_files": 1})
    assert "tests/data.py leads to shop/cart.py" in shop.run("split", "--yes").err
