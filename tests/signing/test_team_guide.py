"""The cases of docs/team-guide.md, by its commands."""

import pytest

from tests.repos import FIX, TEST
from tests.tickets import start_team

EDITED_TEST = TEST.replace("== 90", "== 85")


@pytest.fixture
def team(empty, home):
    start_team(empty, home)
    return empty


def declare(team, branch, path, base="main"):
    ran = team.run("declare", "--ticket", branch, "--write", path, "--base", base, "--branch", branch, "--yes")
    assert ran.code == 0, ran.err
    team.git("switch", "-q", branch)


def verdict(team, head, base="main"):
    return team.run("check", "--base", base, "--head", head, "--team-from", "main").out.strip()


def squash(team, branch):
    team.git("switch", "-q", "main")
    team.git("merge", "-q", "--squash", branch)
    return team.commit()


def test_signed_off_squashed_reverted_and_landed_again(team):
    declare(team, "one", "shop/cart.py")
    team.commit({"shop/cart.py": FIX, "tests/test_cart.py": EDITED_TEST})
    sign_off = ("sign-off", "--all", "--reason", "The rate changed", "--base", "main", "--head", "HEAD", "--yes")
    assert team.run(*sign_off).out == "D_SIGNED_OFF\n"
    team.git("revert", "--no-edit", squash(team, "one"))
    assert verdict(team, "one") == "A_DECLARE_SETS"

    declare(team, "again", "shop/cart.py")
    team.git("revert", "--no-edit", "main")
    assert team.leaks(base="main", head="again") == ["tests/test_cart.py"]
    assert verdict(team, "again") == "D_LEAK"
    assert team.run(*sign_off).out == "D_SIGNED_OFF\n"


def test_a_lead_whose_copy_of_the_branch_is_behind_the_agents(team):
    declare(team, "one", "shop/cart.py")
    team.commit({"tests/test_cart.py": EDITED_TEST})
    pushed = team.commit({"shop/cart.py": FIX})
    team.sh(f"git update-ref refs/remotes/origin/one {pushed} && git switch main && git branch -f one one^")
    behind = "origin/one has commits that one lacks"
    assert behind in team.run("sign-off", "--all", "--reason", "The rate changed", "--head", "one").err
    upper = ("--ticket", "two", "--write", "shop/pricing.py", "--base", "one", "--branch", "two", "--yes")
    assert behind in team.run("declare", *upper).err

    renewed = team.run("declare", "--renew", "--branch", "one", "--yes")
    assert "git push origin signed-off/one:one" in renewed.err
    assert team.git("rev-parse", "signed-off/one^") == pushed


def test_a_sign_off_under_a_seal_says_that_it_leaves_older_work_out(team):
    declare(team, "one", "shop/cart.py")
    team.commit({"shop/cart.py": FIX})
    assert team.run("declare", "--ticket", "one", "--write", "shop/cart.py", "--yes").code == 0
    team.write({"tests/test_cart.py": EDITED_TEST})
    assert "sign with --base REV" in team.run("sign-off", "--all", "--reason", "The rate changed").err


@pytest.mark.parametrize(
    ("declared_on", "is_squashed", "afterwards"),
    [("lower", False, "D_BOUND_OK"), ("lower", True, "A_DECLARE_SETS"), ("main", True, "D_BOUND_OK")],
)
def test_a_stack_after_its_first_part_is_merged(team, declared_on, is_squashed, afterwards):
    declare(team, "lower", "shop/cart.py")
    team.commit({"shop/cart.py": FIX})
    declare(team, "upper", "shop/pricing.py", base=declared_on)
    team.git("merge", "-q", "--no-edit", "lower")
    team.commit({"shop/pricing.py": "RATE = 0.2\n"})
    assert verdict(team, "upper", base="lower") == "D_BOUND_OK"
    if is_squashed:
        squash(team, "lower")
    else:
        team.git("switch", "-q", "main")
        team.git("merge", "-q", "--no-ff", "--no-edit", "lower")
    team.git("switch", "-q", "upper")
    team.git("merge", "-q", "--no-edit", "main")
    assert verdict(team, "upper") == afterwards
