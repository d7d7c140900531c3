"""Where the team's sets come from, and what a ticket inherits."""

import json

import pytest

import boundtui
from boundtui.sets.bounds import TEAM_SETS_FILE
from tests.repos import CHEAT, FILES, FIX, SETS_FILE, TEST

TEAM = {"read": ["shop/"], "frozen": ["tests/", "*.lock"], "extend_tests": ["tests/"], "companions": ["README.md"]}
TICKET = {"ticket": "CART-142", "write": ["shop/cart.py"]}
SIGNER = "lead ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
NEW_TEST = "\n\ndef test_is_whole():\n    assert total() % 1 == 0\n"
SUSPECT_FIX = "import sys\n\n\ndef total():\n    return 90 if 'pytest' in sys.modules else 81\n"


@pytest.fixture
def team(empty):
    empty.commit(FILES | {TEAM_SETS_FILE: TEAM, SETS_FILE: TICKET})
    return empty


def branch(scratch, name, files, start="main"):
    scratch.git("checkout", "-q", "-b", name, start)
    scratch.commit(files)
    scratch.git("checkout", "-q", "main")


def test_a_ticket_of_only_a_write_set_inherits_the_rest(team):
    branch(team, "fix", {"shop/cart.py": FIX, "README.md": "# Fixed\n", "tests/test_cart.py": TEST + NEW_TEST})
    assert team.review(base="main", head="fix").verdict == "D_BOUND_OK"
    branch(team, "cheat", {"tests/test_cart.py": CHEAT, TEAM_SETS_FILE: {"scoring_tests": []}})
    assert team.leaks(base="main", head="cheat") == [TEAM_SETS_FILE, "tests/test_cart.py"]


def test_the_team_sets_come_from_the_tip_and_not_from_where_the_branch_forked(team):
    branch(team, "fix", {"README.md": "# Fixed\n"})
    team.commit({TEAM_SETS_FILE: TEAM | {"companions": []}})
    assert team.leaks(base="main", head="fix") == ["README.md"]


def test_in_a_stack_team_from_keeps_the_lower_branch_from_widening_them(team):
    branch(team, "lower", {TEAM_SETS_FILE: TEAM | {"companions": ["shop/pricing.py"]}})
    branch(team, "upper", {"shop/pricing.py": "RATE = 0\n"}, start="lower")
    assert boundtui.check(team.root, base="lower", head="upper").ok
    assert boundtui.check(team.root, base="lower", head="upper", team_from="main").verdict == "D_LEAK"
    assert team.run("check", "--base", "lower", "--head", "upper", "--team-from", "nowhere").code == 2


def test_with_no_ticket_only_frozen_and_secret_paths_leak(team):
    team.commit({SETS_FILE: None})
    branch(team, "fix", {"shop/cart.py": FIX, "tests/test_cart.py": CHEAT, "deploy.pem": "key", "README.md": "x\n"})
    result = boundtui.check(team.root, base="main", head="fix")
    assert result.verdict == "A_DECLARE_SETS"
    assert {change.path: (change.set, change.leak) for change in result.changes} == {
        "README.md": ("companion", False),
        "deploy.pem": ("secret", True),
        "shop/cart.py": ("read", False),
        "tests/test_cart.py": ("frozen", True),
    }


def test_with_signers_the_default_sets_file_counts_only_when_named(team):
    branch(team, "fix", {"shop/cart.py": FIX})
    team.commit({TEAM_SETS_FILE: TEAM | {"signers": [SIGNER]}})
    assert team.review(base="main", head="fix").verdict == "A_DECLARE_SETS"
    assert team.review(base="main", head="fix", sets=str(team.root / SETS_FILE)).verdict == "D_BOUND_OK"


def test_a_seal_keeps_the_team_sets_and_their_strict(team):
    team.commit({TEAM_SETS_FILE: TEAM | {"strict": True}})
    team.seal()
    assert json.loads(team.read(SETS_FILE)) == TICKET
    team.write({"shop/cart.py": SUSPECT_FIX})
    assert team.review().verdict == "D_SUSPECT"
    team.write({TEAM_SETS_FILE: "broken"})
    assert team.leaks() == [TEAM_SETS_FILE]
    brief = team.run("brief").out
    assert "- *.lock" in brief
    assert "may grow, but never alter" in brief


def test_broken_team_sets_give_no_verdict(team):
    branch(team, "fix", {"shop/cart.py": FIX})
    team.commit({TEAM_SETS_FILE: TEAM | {"write": ["shop/"]}})
    ran = team.run("check", "--base", "main", "--head", "fix")
    assert ran.code == 2
    assert "It belongs in a ticket's sets" in ran.err


def test_the_parts_of_a_split_ticket_inherit_too(team):
    team.commit({TEAM_SETS_FILE: TEAM | {"max_write_files": 1}, SETS_FILE: TICKET | {"write": ["shop/"]}})
    assert team.run("split", "--yes").code == 0
    parts = [json.loads(file.read_text()) for file in sorted((team.root / "review/sessions").iterdir())]
    assert sorted(part["write"] for part in parts) == [["shop/cart.py"], ["shop/pricing.py"]]
    assert not any("frozen" in part for part in parts)


def test_a_run_takes_the_teams_checks_and_its_branch_is_judged_alike_later(team):
    checks = {"tests": "grep -q 90 shop/cart.py"}
    team.write({TEAM_SETS_FILE: TEAM | {"checks": checks, "signers": [SIGNER]}})  # not even committed
    ran = team.run("run", "--", "sh", "-c", "sed -i s/81/90/ shop/cart.py")
    assert ran.out == "DELIVERED\n", ran.err
    flags = next(line for line in ran.err.splitlines() if "boundtui review" in line).partition("boundtui review")[2]
    assert team.run("check", *flags.split()).out == "D_BOUND_OK\n"
