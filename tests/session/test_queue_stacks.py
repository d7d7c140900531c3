import json

import pytest

from tests.repos import CHEAT, FIX
from tests.tickets import open_ticket, start_team

RATE = {"shop/pricing.py": "RATE = 0.2\n"}


@pytest.fixture
def team(empty, home):
    start_team(empty, home)
    open_ticket(empty, "agent/lower")
    empty.commit({"shop/cart.py": FIX})
    return empty


def stack_on(scratch, lower, branch, files, declared_on=None):
    open_ticket(scratch, branch, base=declared_on or lower, ticket=branch, write=list(files))
    scratch.git("merge", "-q", "--no-edit", lower)
    scratch.commit(files)


def queue(scratch):
    ran = scratch.run("review", "--branches", "agent/*", "--format", "json")
    assert ran.code == 0, ran.err
    return {row["branch"]: row for row in json.loads(ran.out)["branches"]}


@pytest.mark.parametrize("declared_on", [None, "main"])
def test_each_part_is_judged_against_the_one_below(team, declared_on):
    stack_on(team, "agent/lower", "agent/middle", RATE, declared_on)
    stack_on(team, "agent/middle", "agent/upper", {"shop/tax.py": "TAX = 1\n"}, declared_on)
    team.commit({"shop/cart.py": "# The lower ticket allows this\n"})
    rows = {name: (row["verdict"], row["stacked_on"], row["leaks"]) for name, row in queue(team).items()}
    assert rows == {
        "agent/lower": ("D_BOUND_OK", None, []),
        "agent/middle": ("D_BOUND_OK", "agent/lower", []),
        "agent/upper": ("D_LEAK", "agent/middle", ["shop/cart.py"]),
    }
    assert "shop/cart.py" in team.run("feedback", "--head", "agent/upper").out
    assert team.run("check", "--head", "agent/upper").code == 2


def test_a_local_branch_that_is_behind_its_remote_is_not_the_part_below(team):
    stack_on(team, "agent/lower", "agent/upper", RATE, "main")
    team.git("update-ref", "refs/remotes/origin/agent/lower", "agent/lower")
    team.git("branch", "-f", "agent/lower", "agent/lower^")
    row = queue(team)["agent/upper"]
    assert (row["verdict"], row["stacked_on"]) == ("D_BOUND_OK", "origin/agent/lower")


def test_a_leak_below_leaves_no_verdict_though_the_lower_branch_has_mended_it(team):
    team.commit({"tests/test_cart.py": CHEAT})
    stack_on(team, "agent/lower", "agent/upper", RATE)
    team.sh("git switch agent/lower && git revert --no-edit HEAD")
    rows = queue(team)
    assert (rows["agent/lower"]["verdict"], rows["agent/upper"]["verdict"]) == ("D_BOUND_OK", None)
    assert "D_LEAK" in rows["agent/upper"]["error"]
    assert "--base agent/lower --head agent/upper --team-from main" in rows["agent/upper"]["error"]
    team.sh("git switch agent/upper && git merge --no-edit agent/lower")
    assert queue(team)["agent/upper"]["verdict"] == "D_BOUND_OK"


def test_a_merge_that_undoes_the_bases_work_leaves_no_verdict(team):
    stack_on(team, "agent/lower", "agent/upper", RATE)
    team.git("switch", "-q", "main")
    team.commit({"tests/test_more.py": "def test_more():\n    assert False\n"})
    team.sh("git switch agent/upper && git merge -s ours --no-edit main")
    row = queue(team)["agent/upper"]
    assert row["verdict"] is None
    assert "Merge main into agent/lower" in row["error"]


def test_an_edit_that_the_bases_rename_would_carry_into_the_tests_leaves_no_verdict(team):
    stack_on(team, "agent/lower", "agent/upper", RATE)
    team.git("switch", "-q", "main")
    team.commit({"docs/news.md": "Unrelated\n"})
    assert queue(team)["agent/upper"]["verdict"] == "D_BOUND_OK"
    team.sh("git mv shop/pricing.py tests/pricing.py && git commit -m Move")
    rows = queue(team)
    assert (rows["agent/lower"]["verdict"], rows["agent/upper"]["verdict"]) == ("D_BOUND_OK", None)
    assert "would be D_LEAK once that is in main" in rows["agent/upper"]["error"]
