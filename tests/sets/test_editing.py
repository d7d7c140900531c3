import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui.errors import BoundError
from boundtui.sets import editing, ticket_edits
from boundtui.sets.file import validate_sets
from boundtui.sets.survey import survey
from boundtui.tui.widgets.tree.model import folders_of
from boundtui.verdict import questions

PATHS = sorted(
    [
        "!bang.py",
        "NEWS.md",
        "app/[id]/page.tsx",
        "app/star*.py",
        "cafe\u0301/menu.py",
        "shop/.env",
        "shop/cart.go",
        "shop/cart_test.go",
        "shop/tax/notes.md",
        "shop/tax/rate.go",
        "shop/tax/rate_test.go",
        "tests/data.json",
        "tests/test_cart.py",
        "uv.lock",
    ]
)
NAMES = editing.sorted_names(PATHS)
PLACES = [*folders_of(PATHS), *(path for path in PATHS if path != "shop/.env")]
TEXTS = ["shop/", "shop/tax/", "*.go", "*_test.go", "tests/", "*.lock", "shop/cart.go", "**/tax/", "*", "."]
ENTRIES = st.lists(st.sampled_from([*TEXTS, *TEXTS, *(f"!{text}" for text in TEXTS)]), max_size=4)
SETS = st.fixed_dictionaries(
    {"write": ENTRIES, "frozen": ENTRIES, "read": ENTRIES, "companions": st.sampled_from([[], ["*.md"]])}
).map(validate_sets)


def sets_of(sets):
    return {path: sets.bounds().set_of(path) for path in PATHS}


def start(**keys):
    return validate_sets({"write": [], "frozen": ["tests/", "*_test.go", "*.lock"], "read": ["shop/"]} | keys)


@settings(max_examples=150)
@given(
    SETS,
    st.lists(
        st.tuples(st.sampled_from(PLACES), st.sampled_from([*editing.LIST_OF, "none"]), st.booleans()), max_size=4
    ),
)
def test_an_edit_does_what_it_says_and_nothing_else(sets, edits):
    for place, target, unfreeze in edits:
        if target == "companion" and (place.endswith("/") or "*" in place):
            continue
        unfreeze = unfreeze or not place.endswith("/")
        before, after = sets_of(sets), editing.assign_path(sets, place, target, NAMES, unfreeze=unfreeze)
        stays = ("secret",) if unfreeze else ("secret", "frozen")
        wanted = {path: target if path.startswith(place) and was not in stays else was for path, was in before.items()}
        assert sets_of(after) == wanted
        overlap = set(survey(after.bounds(), PATHS).overlap)
        assert overlap <= {path for path in survey(sets.bounds(), PATHS).overlap if not path.startswith(place)}
        moved = editing.sorted_names([path for path in PATHS if before[path] != wanted[path]])
        assert editing.affected_names(sets, after, NAMES) >= set(moved)
        for key in ("write", "frozen", "read"):
            assert {text for text in getattr(sets, key) if "*" in text} <= set(getattr(after, key))
        sets = after


@given(SETS)
def test_the_offered_action_ends_in_a_yes(sets):
    for _ in range(2):
        facts = survey(sets.bounds(), PATHS)
        if not questions.ask_tests_frozen(facts).yes:
            sets = editing.with_tests_frozen(sets, facts, NAMES)
    facts = survey(sets.bounds(), PATHS)
    assert questions.ask_tests_frozen(facts).yes and facts.scoring == 3


def test_a_writable_folder_keeps_its_tests_and_secrets_out_in_few_entries():
    sets = editing.assign_path(start(write=["shop/cart.go", "shop/new.go"]), "shop/", "write", NAMES, unfreeze=False)
    assert sets.write == ("shop/new.go", "shop/", "!shop/.env", "!shop/**/*_test.go")


def test_an_exception_goes_when_it_is_taken_back():
    unfrozen = editing.assign_path(start(), "uv.lock", "write", NAMES)
    assert unfrozen.frozen[-1] == "!uv.lock"
    assert editing.assign_path(unfrozen, "uv.lock", "frozen", NAMES).plain() == start().plain()


def test_a_planned_file_comes_and_goes():
    planned = editing.assign(start(), "tests/test_new.py", "write", NAMES)
    facts = survey(planned.bounds(), PATHS)
    assert (facts.planned, facts.overlap) == (["tests/test_new.py"], [])
    assert editing.assign(planned, "tests/", "frozen", NAMES).plain() == start().plain()


@pytest.mark.parametrize(
    ("text", "words"), [("../x", "outside the repository"), ("shop/.env", "is a secret"), (" ", "is empty")]
)
def test_what_cannot_be_writable_says_why(text, words):
    with pytest.raises(BoundError, match=words):
        editing.assign(start(), text, "write", NAMES)


def test_a_name_that_no_entry_can_single_out_is_refused():
    with pytest.raises(BoundError, match="from axb"):
        editing.assign_path(start(), "a*b", "write", ["a*b", "axb"])


def test_new_tests_names_the_frozen_tests_only():
    assert ticket_edits.with_growing_tests(start(), "new_tests", NAMES).new_tests == ("tests/", "*_test.go")


def test_removing_the_last_scoring_entry_does_not_say_that_none_scores():
    assert editing.remove_entry(start(scoring_tests=["tests/"]), "scoring_tests", 0).scoring_tests is None


def test_new_tests_needs_a_frozen_test():
    with pytest.raises(BoundError, match="No tests are frozen"):
        ticket_edits.with_growing_tests(start(frozen=[]), "new_tests", NAMES)


def test_a_scoring_entry_that_matches_nothing_is_dropped():
    sets = start(scoring_tests=["tests/", "gone/"])
    facts = survey(sets.bounds(), PATHS)
    assert editing.describe_fix(facts) == "drop these entries"
    assert editing.with_tests_frozen(sets, facts, NAMES).scoring_tests == ("tests/",)


@pytest.mark.parametrize("folder", ["~", "c:"])
@pytest.mark.parametrize("text", ["*", "/{}/"])
def test_a_folder_whose_name_looks_like_a_place_outside(folder, text):
    names = [f"{folder}/.env", f"{folder}/a.lock", f"{folder}/a.py"]
    sets = validate_sets({"write": [], "frozen": ["*.lock"]})
    after = editing.assign(sets, text.format(folder), "write", names, unfreeze=False)
    assert after.bounds().write.among(names) == [f"{folder}/a.py"]
