import json
import re
import shlex

import pytest

from tests.repos import CHEAT, FILES, FIX, SETS_FILE

TEAM = {"read": ["shop/"], "frozen": ["tests/", "*.lock"], "extend_tests": ["tests/"], "checks": {"tests": "pytest -q"}}
OTHER_TEST = {"tests/test_other.py": "def test_other():\n    assert 1\n"}


@pytest.fixture
def team(empty):
    empty.commit(FILES | OTHER_TEST | {"review/team_sets.json": TEAM})
    return empty


def declare(scratch, flags):
    return scratch.run("declare", "--yes", *shlex.split(flags))


def saved(scratch):
    return json.loads((scratch.root / SETS_FILE).read_text())


def test_beside_team_sets_a_ticket_is_a_name_a_goal_and_a_write_set(team):
    done = declare(team, "--ticket T-1 --goal 'Apply it once' --write shop/cart.py shop/new.py")
    assert done.out == "SEALED\n" and "frozen: tests/, *.lock" in done.err and "checks: tests: pytest -q" in done.err
    assert saved(team) == {
        "version": 1,
        "ticket": "T-1",
        "goal": "Apply it once",
        "write": ["shop/cart.py", "shop/new.py"],
    }
    team.write({"shop/cart.py": FIX, "tests/test_cart.py": CHEAT})
    assert team.leaks() == ["tests/test_cart.py"]


def test_flags_do_what_the_screen_does(empty):
    empty.commit(FILES)
    flags = "--write shop/cart.py --suggest --companion README.md --extend-tests --new-tests tests/ --setup 'uv sync'"
    checks = "--check 'CI=1 pytest' --check 'lint: ruff .' --check types=mypy --check 'CI=1 pytest'"
    assert declare(empty, f"{flags} {checks} --max-write-files 3").code == 0
    sets = saved(empty)
    assert (sets["frozen"], sets["extend_tests"], sets["new_tests"]) == (["tests/", "*.lock"], ["tests/"], ["tests/"])
    assert sets["checks"] == {"tests": "CI=1 pytest", "lint": "ruff .", "types": "mypy"}
    assert (sets["companions"], sets["setup"], sets["max_write_files"]) == (["README.md"], "uv sync", 3)


def test_a_new_name_warns_of_what_is_kept_and_new_starts_clean(team):
    declare(
        team,
        "--ticket T-1 --goal First --write shop/cart.py uv.lock --frozen !uv.lock --change-test tests/test_cart.py",
    )
    done = declare(team, "--ticket T-2 --write README.md")
    assert re.search(r"WARNING: T-2 kept T-1's write set \(shop/cart.py, .*\) and goal \(\"First\"\)", done.err)
    assert declare(team, "--ticket T-3 --new").out == "A_DECLARE_SETS\n"
    done = declare(team, "--ticket T-3 --new --write README.md")
    assert "WARNING" not in done.err and saved(team) == {"version": 1, "ticket": "T-3", "write": ["README.md"]}


def test_new_says_which_of_the_last_tickets_settings_it_keeps(team):
    declare(team, "--ticket T-1 --write README.md --companion shop/cart.py --max-write-files 30 --no-scoring-tests")
    done = declare(team, "--new --ticket T-2 --write README.md")
    assert "kept T-1's scoring_tests (none), max_write_files (30), companions (shop/cart.py)." in done.err
    done = declare(team, "--new --ticket T-3 --write README.md --drop companions shop/cart.py --max-write-files 8")
    assert "kept T-2's scoring_tests (none)." in done.err


def test_a_test_that_must_change_does_not_score_and_the_others_still_do(team):
    done = declare(team, "--write shop/cart.py --change-test tests/test_cart.py")
    assert "1 scoring test, all frozen" in done.err and "does not score: tests/test_cart.py" in done.err
    team.write({"tests/test_cart.py": CHEAT, "tests/test_other.py": ""})
    assert team.leaks() == ["tests/test_other.py"]


def test_the_advice_on_a_writable_test_leads_to_a_seal(team):
    flags = "--write shop/cart.py tests/test_cart.py"
    refused = declare(team, flags)
    assert refused.out == "B_FREEZE_TESTS\n" and "add --change-test tests/test_cart.py," in refused.err
    assert declare(team, f"{flags} --change-test tests/test_cart.py").out == "SEALED\n"


def test_the_goal_and_the_imports_can_choose_the_sets(empty):
    code = {"a/money.py": "def cents(): ...", "b/report.py": "import a.money", "tests/test_money.py": "import a.money"}
    empty.commit(code | OTHER_TEST)
    assert "needs a goal" in declare(empty, "--suggest-write").err
    assert declare(empty, "--goal 'cents() rounds down' --suggest-write --read-neighbours --score-neighbours").code == 0
    sets = saved(empty)
    assert (sets["write"], sets["scoring_tests"]) == (["a/money.py"], ["tests/test_money.py"])
    assert "b/report.py" in sets["read"]


def test_dropping_an_entry_that_is_not_the_tickets_own_is_an_error(team):
    assert "give --frozen '!tests/'" in declare(team, "--write shop/cart.py --drop frozen tests/").err
    assert "It holds shop/cart.py" in declare(team, "--write shop/cart.py --drop write shop/crat.py").err
    assert not (team.root / SETS_FILE).exists()


def test_tests_beside_their_source_leave_the_write_set_by_one_pattern(empty):
    empty.commit({f"{name}{end}.go": "package x\n" for name in ("lex", "parse", "meta") for end in ("", "_test")})
    flags = ["declare", "--write", "*.go", "--frozen", "*_test.go", "--yes"]
    assert "add --write '!*_test.go'\n" in empty.run(*flags).err
    assert empty.run(*flags, "--write", "!*_test.go").out == "SEALED\n"
